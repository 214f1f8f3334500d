use super::{Fired, Gate, Judge};
use crate::analysis::At;
use crate::model::phrase;
use crate::options::GateId;
use crate::rules::{Facts, Level};

pub const RULE: Gate = Gate {
    id: GateId::ChecksRun,
    default: Level::Warn,
    explanation: "Code changed and no check was observed.",
    judge: Judge::Log(judge),
};

fn judge(facts: &Facts) -> Vec<Fired> {
    if !facts.checks.is_empty() || facts.changes.code().next().is_none() {
        return Vec::new();
    }
    let at = At::list(facts.changes.code().map(|change| (change.session, change.call.at)), facts.redactor);
    vec![(phrase!("code changed and no check was observed", "代码被修改，但未观察到任何检查"), at)]
}

#[cfg(test)]
#[test]
fn cases() {
    use serde_json::json;

    use crate::rules::tester::{Log, Rule};

    RULE.fires(Log::started().edit("a.js").passes("./ci.sh"), "code changed and no check was observed");
    RULE.is_quiet(
        Log::started()
            .edit("a.js")
            .passes("bash ci.sh")
            .under(json!({"audit": {"checks": [{"command": "./ci.sh", "type": "test"}]}})),
    );
    RULE.is_quiet(Log::started().edit("README.md"));
}
