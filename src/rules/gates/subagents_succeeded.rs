use super::{Fired, Gate, Judge};
use crate::model::phrase;
use crate::options::GateId;
use crate::rules::{Facts, Level};

pub const RULE: Gate = Gate {
    id: GateId::SubagentsSucceeded,
    default: Level::Warn,
    explanation: "A subagent's last turn ended in an error or ran out of tokens.",
    judge: Judge::Log(judge),
};

fn judge(facts: &Facts) -> Vec<Fired> {
    let findings = facts.run.subagents().iter().filter_map(|subagent| {
        let (at, ending) = subagent.turns.last()?.end.as_ref()?;
        let name = facts.name_of(subagent);
        let message = match ending.reason.as_str() {
            "error" => phrase!("subagent `{name}` ended in an error", "子 Agent `{name}` 因错误而结束"),
            "max-tokens" => phrase!("subagent `{name}` ran out of output tokens", "子 Agent `{name}` 用尽了输出 token"),
            _ => return None,
        };
        Some((message, facts.at(subagent, [*at])))
    });
    findings.collect()
}

#[cfg(test)]
#[test]
fn cases() {
    use serde_json::json;

    use crate::rules::tester::{Log, Rule};

    let child =
        || Log::subagent("kid", "session-root01", 5).event("subagent/descriptor", json!({"label": "Run tests"}));
    RULE.fires(Log::started().with(child().ended("error")), "subagent `Run tests` ended in an error");
    RULE.is_quiet(Log::started().with(child().ended("max-tokens").turn().done()));
}
