use super::{Fired, Gate, Judge};
use crate::model::phrase;
use crate::options::GateId;
use crate::rules::{Facts, Level};

pub const RULE: Gate = Gate {
    id: GateId::LogIntact,
    default: Level::Fail,
    explanation: "A log is damaged: corruption, a gap, an overlap, or an unknown format version.",
    judge: Judge::Log(judge),
};

fn judge(facts: &Facts) -> Vec<Fired> {
    let damaged = facts.run.sessions().filter_map(|session| Some((session, session.quality.problems.first()?)));
    let findings = damaged.map(|(session, first)| {
        let (place, problem) = (&first.at, facts.redactor.name(&first.message));
        let message = if std::ptr::eq(session, facts.run.root) {
            phrase!("the log is damaged at {place}: {problem}", "日志在 {place} 处损坏：{problem}")
        } else {
            let name = facts.name_of(session);
            phrase!(
                "the log of subagent `{name}` is damaged at {place}: {problem}",
                "子 Agent `{name}` 的日志在 {place} 处损坏：{problem}"
            )
        };
        (message, Vec::new())
    });
    findings.collect()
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
