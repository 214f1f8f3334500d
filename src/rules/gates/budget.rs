use super::Summary;
use super::{Fired, Gate, Judge};
use crate::model::{grouped, phrase};
use crate::options::GateId;
use crate::options::GateSettings;
use crate::rules::Level;

pub const RULE: Gate = Gate {
    id: GateId::Budget,
    default: Level::Fail,
    explanation: "The run with its subagents passed `gate.max_tokens`, `gate.max_steps` or `gate.max_seconds`.",
    judge: Judge::Settings(judge),
};

fn judge(summary: &Summary, settings: &GateSettings) -> Vec<Fired> {
    let over = |used: u64, limit: Option<u64>| {
        limit.filter(|limit| used > *limit).map(|limit| (grouped(used), grouped(limit)))
    };
    let seconds = summary.duration.seconds();
    let messages = [
        over(summary.totals.tokens.total(), settings.max_tokens).map(|(used, limit)| {
            phrase!("{used} tokens were used, and the limit is {limit}", "使用了 {used} 个 token，上限为 {limit}")
        }),
        over(summary.totals.steps, settings.max_steps).map(|(used, limit)| {
            phrase!("{used} steps were taken, and the limit is {limit}", "执行了 {used} 步，上限为 {limit}")
        }),
        settings.max_seconds.filter(|limit| seconds > *limit).map(|limit| {
            phrase!("the run took {seconds} seconds, and the limit is {limit}", "运行了 {seconds} 秒，上限为 {limit}")
        }),
    ];
    messages.into_iter().flatten().map(|message| (message, Vec::new())).collect()
}

#[cfg(test)]
#[test]
fn cases() {
    use serde_json::json;

    use crate::rules::tester::{Log, Rule};

    let limited = |gate| Log::started().say("a").next_step().say("b").done().under(json!({"gate": gate}));
    RULE.fires(limited(json!({"max_tokens": 219})), "220 tokens were used, and the limit is 219");
    RULE.fires(limited(json!({"max_steps": 1})), "2 steps were taken, and the limit is 1");
    RULE.fires(limited(json!({"max_seconds": 0.05})), "the run took 0.08 seconds, and the limit is 0.05");
    RULE.is_quiet(limited(json!({"max_tokens": 220, "max_steps": 2, "max_seconds": 1})));
}
