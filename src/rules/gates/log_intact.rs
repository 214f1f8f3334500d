use serde::{Deserialize, Serialize};

use super::{Gate, Judge};
use crate::model::{Phrase, phrase};
use crate::options::GateId;
use crate::redact::Redacted;
use crate::rules::Facts;
use crate::rules::{Cause, Fired, Level};

pub const RULE: Gate = Gate {
    id: GateId::LogIntact,
    default: Level::Fail,
    explanation: "A log is damaged: corruption, a gap, an overlap, or an unknown format version.",
    judge: Judge::Log(judge),
    restore: Fired::again::<Damage>,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum Damage {
    Log { place: Redacted, problem: Redacted },
    SubagentLog { subagent: Redacted, place: Redacted, problem: Redacted },
    Stream { place: Redacted, problem: Redacted },
}

impl Cause for Damage {
    fn message(&self) -> Phrase {
        match self {
            Self::Log { place, problem } => {
                phrase!("the log is damaged at {place}: {problem}", "日志在 {place} 处损坏：{problem}")
            }
            Self::SubagentLog { subagent, place, problem } => phrase!(
                "the log of subagent `{subagent}` is damaged at {place}: {problem}",
                "子 Agent `{subagent}` 的日志在 {place} 处损坏：{problem}"
            ),
            Self::Stream { place, problem } => {
                phrase!("the stream is damaged at {place}: {problem}", "事件流在 {place} 处损坏：{problem}")
            }
        }
    }

    fn subject(&self) -> String {
        match self {
            Self::SubagentLog { subagent, .. } => subagent.to_string(),
            Self::Log { .. } | Self::Stream { .. } => String::new(),
        }
    }
}

fn judge(facts: &Facts) -> Vec<Fired> {
    let damaged = facts.run.sessions().filter_map(|session| Some((session, session.quality.problems.first()?)));
    let findings = damaged.map(|(session, first)| {
        let (place, problem) = (facts.redactor.name(&first.at), facts.redactor.name(&first.message));
        if std::ptr::eq(session, facts.run.root) {
            Damage::Log { place, problem }
        } else {
            Damage::SubagentLog { subagent: facts.name_of(session), place, problem }
        }
    });
    findings.map(|damage| damage.at(Vec::new())).collect()
}

#[cfg(test)]
#[test]
fn cases() {
    use serde_json::json;

    use crate::rules::tester::{Log, Rule};

    let mut log = Log::started().say("hi").done();
    RULE.is_quiet(log.clone().event("from/the-future", json!({"turn": "any shape"})));
    log.rows.remove(3);
    RULE.fires(log, "the log is damaged at seq 2: events 2 to 2 are missing");
}
