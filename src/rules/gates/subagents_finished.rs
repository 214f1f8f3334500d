use serde::{Deserialize, Serialize};

use super::{Gate, Judge};
use crate::analysis::was_cut_off;
use crate::model::{Phrase, phrase};
use crate::options::GateId;
use crate::redact::Redacted;
use crate::rules::Facts;
use crate::rules::{Cause, Fired, Level};

pub const RULE: Gate = Gate {
    id: GateId::SubagentsFinished,
    default: Level::Fail,
    explanation: "A subagent's turn was still open, or was cut off by shutdown, when the run ended.",
    judge: Judge::Log(judge),
    restore: Fired::again::<CutOff>,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
enum CutOff {
    StillWorking { subagent: Redacted },
}

impl Cause for CutOff {
    fn message(&self) -> Phrase {
        let name = self.subject();
        phrase!("subagent `{name}` was still working when the run ended", "运行结束时子 Agent `{name}` 仍在工作")
    }

    fn subject(&self) -> String {
        let Self::StillWorking { subagent } = self;
        subagent.to_string()
    }
}

fn judge(facts: &Facts) -> Vec<Fired> {
    let cut_off = facts.run.subagents().iter().filter(|subagent| !facts.run.is_running() && was_cut_off(subagent));
    let findings = cut_off.map(|subagent| {
        CutOff::StillWorking { subagent: facts.name_of(subagent) }.at(facts.at(subagent, subagent.last_event))
    });
    findings.collect()
}

#[cfg(test)]
#[test]
fn cases() {
    use serde_json::json;

    use crate::rules::tester::{Log, Rule};

    let (root, child) = (|| Log::started().done(), || Log::subagent("kid", "session-root01", 5));
    let aborted_by = |cause| child().end(json!({"kind": "aborted", "reason": {"kind": cause}}));
    RULE.fires(root().with(child()), "subagent `kid` was still working when the run ended");
    RULE.fires(root().with(aborted_by("disposed")), "subagent `kid` was still working when the run ended");
    RULE.is_quiet(root().with(aborted_by("parent")));
    RULE.is_quiet(root().with(child().done()));
}
