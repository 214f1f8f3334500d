use serde::{Deserialize, Serialize};

use super::{Gate, Judge};
use crate::model::{Phrase, counted, phrase};
use crate::options::GateId;
use crate::rules::Facts;
use crate::rules::{Cause, Fired, Level};

pub const RULE: Gate = Gate {
    id: GateId::ChecksRun,
    default: Level::Warn,
    explanation: "Code changed and no check was observed in the workspace.",
    judge: Judge::Log(judge),
    restore: Fired::again::<Unchecked>,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
enum Unchecked {
    NoCheck { denied_commands: usize },
}

impl Cause for Unchecked {
    fn message(&self) -> Phrase {
        let Self::NoCheck { denied_commands: refused } = *self;
        let commands = counted(refused, "command");
        match refused {
            0 => phrase!("code changed and no check was observed", "代码被修改，但未观察到任何检查"),
            _ => phrase!(
                "code changed and no check was observed; the sandbox or a permission denied {commands}",
                "代码被修改，但未观察到任何检查；有 {refused} 条命令被沙箱或权限拒绝"
            ),
        }
    }

    fn advice(&self) -> Option<Phrase> {
        Some(phrase!("Run the project's tests, with no pipe.", "不带管道运行项目的测试。"))
    }
}

fn judge(facts: &Facts) -> Vec<Fired> {
    let code: Vec<_> = facts.ledger.changes.files.iter().filter(|file| file.code).collect();
    // With no log no check can be seen, and under `gate.verify` the agent need run none.
    let expects_checks = !facts.run.root.has_no_log && !facts.gate.verify;
    if code.is_empty() || !expects_checks || facts.ledger.checks.iter().any(|check| !check.detail.outside) {
        return Vec::new();
    }
    let mut at: Vec<_> = code.iter().filter_map(|file| file.at.clone()).take(20).collect();
    at.sort_by_key(|at| at.seq);
    at.dedup();
    let denied = facts.calls.iter().filter(|(_, call)| call.command_hash.is_some() && call.denial().is_some());
    vec![Unchecked::NoCheck { denied_commands: denied.count() }.at(at)]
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
