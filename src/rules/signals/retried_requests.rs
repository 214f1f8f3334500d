use super::{Found, Severity, SignalRule};
use crate::model::{counted, phrase};
use crate::rules::Facts;

pub const RULE: SignalRule = SignalRule {
    id: "retried-requests",
    explanation: "A model request was repeated within its step; a warning from three times in the session.",
    find,
};

const WARNING_FROM: usize = 3;

fn find(facts: &Facts) -> Vec<Found> {
    let retries: Vec<_> =
        facts.run.root.requests.iter().filter(|request| request.attempt > 1).map(|request| request.start).collect();
    let (count, requests) = (retries.len(), counted(retries.len(), "model request"));
    Vec::from_iter((count > 0).then(|| Found {
        subject: None,
        severity: Severity::warning_if(count >= WARNING_FROM),
        title: phrase!("{requests} retried", "模型请求重试了 {count} 次"),
        detail: phrase!("`/flight list failed` shows why.", "用 `/flight list failed` 查看原因。"),
        at: facts.at(facts.run.root, retries),
    }))
}

#[cfg(test)]
#[test]
fn cases() {
    use serde_json::json;

    use crate::rules::tester::{Log, Rule};

    let scheduled = || Log::started().event("llm/retry", json!({"failure": {"code": "SERVER"}}));
    RULE.fires(
        scheduled().event("llm/retry-started", json!({})).say("ok"),
        "retried-requests Info: 1 model request retried",
    );
    RULE.is_quiet(scheduled().ended("aborted"));
}
