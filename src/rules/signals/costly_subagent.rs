use super::{Found, Severity, SignalRule};
use crate::analysis::{Context, Stats};
use crate::flight::CacheMiss;
use crate::model::{Session, grouped, phrase};
use crate::rules::Facts;

pub const RULE: SignalRule = SignalRule {
    id: "costly-subagent",
    explanation: "One subagent used at least 100,000 tokens, and at least 80% of the run's.",
    find,
};

const LEAST_TOKENS: u64 = 100_000;
const LEAST_PERCENT: u64 = 80;

fn find(facts: &Facts) -> Vec<Found> {
    let tokens_of = |session: &Session| Stats::billed(session).total();
    let Some(subagent) = facts.run.subagents().iter().copied().max_by_key(|subagent| tokens_of(subagent)) else {
        return Vec::new();
    };
    let (tokens, all) = (tokens_of(subagent), facts.run.sessions().map(tokens_of).fold(0, u64::saturating_add));
    let percent = tokens.saturating_mul(100).checked_div(all).unwrap_or_default();
    let is_costly = tokens >= LEAST_TOKENS && percent >= LEAST_PERCENT;
    let Some(context) = Context::of(subagent, facts.redactor).filter(|_| is_costly) else { return Vec::new() };
    let billed_again = CacheMiss::of_each(&subagent.requests).into_iter().flatten().map(|miss| miss.tokens);
    let [tokens, peak, billed_again] = [tokens, context.peak_tokens, billed_again.sum()].map(grouped);
    let name = facts.name_of(subagent);
    vec![Found {
        subject: None,
        severity: Severity::Info,
        title: phrase!(
            "the subagent `{name}` used {percent}% of the tokens",
            "子 Agent `{name}` 用掉了 {percent}% 的 token"
        ),
        detail: phrase!(
            "That is {tokens} tokens. Its context peaked at {peak}, and its cache misses billed {billed_again} again.",
            "共 {tokens} 个 token。其上下文峰值为 {peak}，缓存未命中使 {billed_again} 个被重复计费。"
        ),
        at: context.at,
    }]
}

#[cfg(test)]
#[test]
fn cases() {
    use crate::rules::tester::{Log, Rule};

    let run = |own, delegated| {
        Log::started().billed(own, 0).with(Log::subagent("kid", "session-root01", 5).billed(delegated, 0))
    };
    RULE.fires(run(10_000, 190_000), "costly-subagent Info: the subagent `kid` used 94% of the tokens");
    RULE.is_quiet(run(100_000, 190_000));
    RULE.is_quiet(run(100, 19_000));
}
