use super::{Found, Severity, SignalRule};
use crate::model::{grouped, phrase};
use crate::rules::Facts;

pub const RULE: SignalRule =
    SignalRule { id: "context-near-window", explanation: "A request filled 80% of the model's context window.", find };

const NEAR_PERCENT: u64 = 80;

fn find(facts: &Facts) -> Vec<Found> {
    let filled = facts.run.root.requests.iter().filter_map(|request| {
        let (sent, window) = (request.stream.usage?.sent(), request.context_window?);
        Some((sent.saturating_mul(100).checked_div(window)?, sent, window, request.start))
    });
    let fullest = filled.max_by_key(|(percent, ..)| *percent).filter(|(percent, ..)| *percent >= NEAR_PERCENT);
    Vec::from_iter(fullest.map(|(percent, sent, window, at)| {
        let (sent, window) = (grouped(sent), grouped(window));
        Found {
            subject: None,
            severity: Severity::Warning,
            title: phrase!("the context reached {percent}% of its window", "上下文达到了窗口的 {percent}%"),
            detail: phrase!(
                "One request sent {sent} tokens, and the window is {window}.",
                "一次请求发送了 {sent} 个 token，窗口为 {window}。"
            ),
            at: facts.at(facts.run.root, [at]),
        }
    }))
}

#[cfg(test)]
#[test]
fn cases() {
    use serde_json::json;

    use crate::rules::tester::{Log, Rule};

    let sent = |cached| Log::started().event("request/context", json!({"contextWindow": 1000})).billed(100, cached);
    RULE.fires(sent(700), "context-near-window Warning: the context reached 80% of its window");
    RULE.is_quiet(sent(699));
}
