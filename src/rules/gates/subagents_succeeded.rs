use serde::{Deserialize, Serialize};

use super::{Gate, Judge};
use crate::model::{EndReason, Phrase, phrase};
use crate::options::GateId;
use crate::redact::Redacted;
use crate::rules::Facts;
use crate::rules::{Cause, Fired, Level};

pub const RULE: Gate = Gate {
    id: GateId::SubagentsSucceeded,
    default: Level::Warn,
    explanation: "A subagent's last turn ended in an error or ran out of tokens.",
    judge: Judge::Log(judge),
    restore: Fired::again::<Mishap>,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
enum Mishap {
    Error { subagent: Redacted },
    OutOfTokens { subagent: Redacted },
}

impl Cause for Mishap {
    fn message(&self) -> Phrase {
        let name = self.subject();
        match self {
            Self::Error { .. } => phrase!("subagent `{name}` ended in an error", "子 Agent `{name}` 因错误而结束"),
            Self::OutOfTokens { .. } => {
                phrase!("subagent `{name}` ran out of output tokens", "子 Agent `{name}` 用尽了输出 token")
            }
        }
    }

    fn subject(&self) -> String {
        let (Self::Error { subagent } | Self::OutOfTokens { subagent }) = self;
        subagent.to_string()
    }
}

fn judge(facts: &Facts) -> Vec<Fired> {
    let findings = facts.run.subagents().iter().filter_map(|session| {
        let (at, ending) = session.turns.last()?.end.as_ref()?;
        let subagent = facts.name_of(session);
        let mishap = match ending.reason {
            EndReason::Error => Mishap::Error { subagent },
            EndReason::MaxTokens => Mishap::OutOfTokens { subagent },
            _ => return None,
        };
        Some(mishap.at(facts.at(session, [*at])))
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
