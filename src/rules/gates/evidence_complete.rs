use super::{Fired, Gate, Judge};
use crate::model::{Session, Stamp, ToolKind, counted, phrase};
use crate::options::GateId;
use crate::rules::{Facts, Level};

pub const RULE: Gate = Gate {
    id: GateId::EvidenceComplete,
    default: Level::Unknown,
    explanation: "A subagent's log is missing, a log's tail is torn, the turn is still running, or the input lacks what a gate needs.",
    judge: Judge::Log(judge),
};

fn judge(facts: &Facts) -> Vec<Fired> {
    let mut fired = Vec::new();
    if facts.run.is_running() {
        fired.push((
            phrase!("the turn is still running", "当前轮次仍在运行"),
            facts.at(facts.run.root, facts.run.root.open_turn().map(|turn| turn.start)),
        ));
    }
    for session in facts.run.sessions() {
        if session.quality.torn_tail {
            let id = facts.redactor.name(&session.header.id);
            fired.push((
                phrase!("the end of a log is torn (session {id})", "日志末尾不完整（会话 {id}）"),
                facts.at(session, session.last_event),
            ));
        }
        for what in session.quality.unrecorded.iter().filter(|lacking| lacking.decides).map(|lacking| lacking.what) {
            fired.push((
                phrase!("the log does not record {what}", "日志没有记录：{what}"),
                facts.at(session, session.last_event),
            ));
        }
        let (count, at) = missing_subagents(session, facts);
        if count > 0 {
            let subagents = counted(count, "subagent");
            fired.push((
                phrase!("no log was found for {subagents}", "{count} 个子 Agent 的日志缺失"),
                facts.at(session, at),
            ));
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
