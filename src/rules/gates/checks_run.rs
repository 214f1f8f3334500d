use super::{Gate, Judge};
type Fired = (crate::model::Phrase, Vec<crate::analysis::At>);
use crate::analysis::At;
use crate::model::{counted, phrase};
use crate::options::GateId;
use crate::rules::{Facts, Level};

pub const RULE: Gate = Gate {
    id: GateId::ChecksRun,
    default: Level::Warn,
    explanation: "Code changed and no check was observed.",
    judge: Judge::Log(|facts| super::worded(judge(facts))),
    restore: crate::rules::Fired::again::<super::Worded>,
};

fn judge(facts: &Facts) -> Vec<Fired> {
    if !facts.checks.is_empty() || facts.changes.code().next().is_none() {
        return Vec::new();
    }
    let at = At::list(facts.changes.code().map(|change| (change.session, change.call.at)), facts.redactor);
    let refused = facts.calls.iter().filter(|(_, call)| call.command_hash.is_some() && call.denial().is_some()).count();
    let commands = counted(refused, "command");
    let message = match refused {
        0 => phrase!("code changed and no check was observed", "代码被修改，但未观察到任何检查"),
        _ => phrase!(
            "code changed and no check was observed; the sandbox or a permission denied {commands}",
            "代码被修改，但未观察到任何检查；有 {refused} 条命令被沙箱或权限拒绝"
        ),
    };
    vec![(message, at)]
}

#[cfg(test)]
#[test]
fn cases() {
    use serde_json::json;

    use crate::rules::tester::{Log, Rule};

    RULE.fires(Log::started().edit("a.js").passes("./ci.sh"), "code changed and no check was observed");
    let rejected = "Error: the user rejected tool \"bash\"";
    RULE.fires(
        Log::started().edit("a.js").call("bash", json!({"command": "npm test"})).result(rejected, Some("")),
        "code changed and no check was observed; the sandbox or a permission denied 1 command",
    );
    RULE.is_quiet(
        Log::started()
            .edit("a.js")
            .passes("bash ci.sh")
            .under(json!({"audit": {"checks": [{"command": "./ci.sh", "type": "test"}]}})),
    );
    RULE.is_quiet(Log::started().edit("README.md"));
}
