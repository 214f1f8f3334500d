use serde::{Deserialize, Serialize};

use super::{Gate, Judge};
use crate::model::{Phrase, Session, Stamp, ToolKind, counted, phrase};
use crate::options::GateId;
use crate::redact::Redacted;
use crate::rules::Facts;
use crate::rules::{Cause, Fired, Level};

pub const RULE: Gate = Gate {
    id: GateId::EvidenceComplete,
    default: Level::Unknown,
    explanation: "A subagent's log is missing, a log's tail is torn, the turn is still running, or the input lacks what a gate needs.",
    judge: Judge::Log(judge),
    restore: Fired::again::<Gap>,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum Gap {
    StillRunning,
    TornLog {
        session: Redacted,
    },
    TornStream,
    NotRecorded {
        what: Redacted,
    },
    MissingSubagents {
        count: usize,
    },
    /// A report or a stream that dsh-headless-json wrote, or a stream with no last line.
    EventsOnly,
    /// A stored report was judged under a setting that needs more than it holds.
    SettingNeedsLog {
        setting: Redacted,
    },
}

impl Cause for Gap {
    fn message(&self) -> Phrase {
        match self {
            Self::StillRunning => phrase!("the turn is still running", "当前轮次仍在运行"),
            Self::TornLog { session } => {
                phrase!("the end of a log is torn (session {session})", "日志末尾不完整（会话 {session}）")
            }
            Self::TornStream => phrase!("the stream's last line is torn", "事件流的最后一行不完整"),
            Self::NotRecorded { what } => phrase!("the log does not record {what}", "日志没有记录：{what}"),
            Self::MissingSubagents { count } => {
                let subagents = counted(*count, "subagent");
                phrase!("no log was found for {subagents}", "{count} 个子 Agent 的日志缺失")
            }
            Self::EventsOnly => phrase!(
                "this input records no checks, denials or subagents; judge the session's log instead",
                "该输入没有记录检查、拒绝和子 Agent；请改用会话日志"
            ),
            Self::SettingNeedsLog { setting } => phrase!(
                "this report does not hold what `{setting}` needs; set it for the run, or judge the session's log",
                "该报告缺少 `{setting}` 所需的内容；请在运行时设置，或改用会话日志"
            ),
        }
    }

    fn subject(&self) -> String {
        match self {
            Self::NotRecorded { what: subject } | Self::SettingNeedsLog { setting: subject } => subject.to_string(),
            _ => String::new(),
        }
    }
}

fn judge(facts: &Facts) -> Vec<Fired> {
    let mut fired = Vec::new();
    if facts.run.is_running() {
        fired.push(Gap::StillRunning.at(facts.at(facts.run.root, facts.run.root.open_turn().map(|turn| turn.start))));
    }
    for session in facts.run.sessions() {
        let at_end = || facts.at(session, session.last_event);
        if session.quality.torn_tail {
            fired.push(Gap::TornLog { session: facts.redactor.name(&session.header.id) }.at(at_end()));
        }
        for lacking in session.quality.unrecorded.iter().filter(|lacking| lacking.decides) {
            fired.push(Gap::NotRecorded { what: lacking.what.into() }.at(at_end()));
        }
        let (count, at) = missing_subagents(session, facts);
        if count > 0 {
            fired.push(Gap::MissingSubagents { count }.at(facts.at(session, at)));
        }
    }
    fired
}

/// From format 3 a parent names its children. Before that, only its calls tell how many there were.
fn missing_subagents(parent: &Session, facts: &Facts) -> (usize, Vec<Stamp>) {
    let children: Vec<_> =
        facts.run.subagents().iter().filter(|child| child.header.parent.as_ref() == Some(&parent.header.id)).collect();
    let is_found = |id: &Option<String>| children.iter().any(|child| Some(&child.header.id) == id.as_ref());
    let announced: Vec<_> =
        parent.announced_subagents.iter().filter(|(id, _)| !is_found(id)).map(|(_, at)| *at).collect();
    if !announced.is_empty() {
        return (announced.len(), announced);
    }
    let started: Vec<_> = parent
        .calls
        .iter()
        .filter(|call| call.kind == ToolKind::Delegate && call.result.is_some() && !call.failed())
        .map(|call| call.at)
        .collect();
    (started.len().saturating_sub(children.len()), started)
}

#[cfg(test)]
#[test]
fn cases() {
    use serde_json::json;

    use crate::rules::tester::{Log, Rule};

    let delegating = || Log::started().call("subagent", json!({})).result("All done", None).done();
    let child = || Log::subagent("kid", "session-root01", 35).done();
    RULE.fires(delegating(), "no log was found for 1 subagent");
    RULE.fires(
        Log::started().event("subagent/catalog", json!({"childId": "other"})).with(child()),
        "no log was found for 1 subagent",
    );
    RULE.is_quiet(delegating().with(child()));
    RULE.is_quiet(Log::started().call("subagent", json!({})).result("Error: no", Some("INVALID_ARGS")));
}
