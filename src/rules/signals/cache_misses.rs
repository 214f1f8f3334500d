use super::{Found, Severity, SignalRule, terms};
use crate::flight::CacheMiss;
use crate::model::{Language, grouped, phrase};
use crate::rules::Facts;

pub const RULE: SignalRule = SignalRule {
    id: "cache-misses",
    explanation: "Cache misses billed at least 10,000 tokens again, and at least a fifth of all input.",
    find,
};

const LEAST_TOKENS: u64 = 10_000;
const LEAST_PERCENT: u64 = 20;

fn find(facts: &Facts) -> Vec<Found> {
    let requests = &facts.run.root.requests;
    let mut misses: Vec<_> = requests
        .iter()
        .zip(CacheMiss::of_each(requests))
        .filter_map(|(request, miss)| Some((miss?.tokens, miss?.cause, request)))
        .collect();
    // Those who show only some of a signal's events show the last.
    misses.sort_by_key(|(tokens, ..)| *tokens);
    let billed_again: u64 = misses.iter().map(|(tokens, ..)| tokens).sum();
    let sent: u64 = requests.iter().filter_map(|request| request.stream.usage).map(|usage| usage.sent()).sum();
    let percent = (billed_again * 100).checked_div(sent).unwrap_or_default();
    let Some((largest, cause, _)) = misses.last() else { return Vec::new() };
    if billed_again < LEAST_TOKENS || percent < LEAST_PERCENT {
        return Vec::new();
    }
    let (tokens, largest) = (grouped(billed_again), grouped(*largest));
    let [cause_en, cause_zh] = [Language::En, Language::Zh].map(|language| terms::miss_cause(*cause, language));
    vec![Found {
        subject: None,
        severity: Severity::Warning,
        title: phrase!("cache misses billed {percent}% of the input again", "缓存未命中使 {percent}% 的输入被重复计费"),
        detail: phrase!(
            "That is {tokens} tokens. The largest miss billed {largest}: {cause_en}.",
            "共 {tokens} 个 token。最大的一次为 {largest} 个：{cause_zh}。"
        ),
        at: facts.at(facts.run.root, misses.iter().map(|(.., request)| request.start)),
    }]
}

#[cfg(test)]
#[test]
fn cases() {
    use crate::rules::tester::{Log, Rule};

    let warm = || Log::started().billed(20_000, 0).billed(0, 20_000);
    RULE.fires(warm().billed(20_000, 0), "cache-misses Warning: cache misses billed 33% of the input again");
    RULE.is_quiet(warm().billed(500, 20_000));
    RULE.is_quiet(Log::started().times(3, |log, _| log.billed(20_000, 0)));
}
