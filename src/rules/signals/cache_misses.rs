use super::{Found, Severity, SignalRule};
use crate::flight::CacheMiss;
use crate::model::{grouped, phrase, wire_name};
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
    let misses: Vec<_> = requests
        .iter()
        .zip(CacheMiss::of_each(requests))
        .filter_map(|(request, miss)| Some((request, miss?, request.stream.usage?)))
        .collect();
    // After a compaction most of the shortfall is simply gone, and not billed again.
    let billed_again: u64 =
        misses.iter().map(|(_, miss, usage)| miss.tokens.min(usage.sent() - usage.cache_read)).sum();
    let sent: u64 = requests.iter().filter_map(|request| request.stream.usage).map(|usage| usage.sent()).sum();
    let percent = (billed_again * 100).checked_div(sent).unwrap_or_default();
    let largest = misses
        .iter()
        .map(|(_, miss, _)| miss)
        .max_by_key(|miss| miss.tokens)
        .filter(|_| billed_again >= LEAST_TOKENS && percent >= LEAST_PERCENT);
    Vec::from_iter(largest.map(|largest| {
        let (tokens, cause) = (grouped(billed_again), wire_name(&largest.cause));
        Found {
            subject: None,
            severity: Severity::Warning,
            title: phrase!(
                "cache misses billed {percent}% of the input again",
                "缓存未命中使 {percent}% 的输入被重复计费"
            ),
            detail: phrase!(
                "That is {tokens} tokens. The cause of the largest miss: {cause}.",
                "共 {tokens} 个 token。最大一次未命中的原因：{cause}。"
            ),
            at: facts.at(facts.run.root, misses.iter().map(|(request, ..)| request.start)),
        }
    }))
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
