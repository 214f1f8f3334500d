use super::{Fired, Gate, Judge};
use crate::analysis::{Outcome, Status};
use crate::model::{Phrase, phrase};
use crate::options::GateId;
use crate::rules::{Facts, Level};

pub const RULE: Gate = Gate {
    id: GateId::RunCompleted,
    default: Level::Fail,
    explanation: "The outcome is not `success`, or the last turn that a person prompted did not complete.",
    judge: Judge::Log(judge),
};

fn judge(facts: &Facts) -> Vec<Fired> {
    let root = facts.run.root;
    if facts.run.is_running() {
        return Vec::new();
    }
    if let Some(message) = message(&facts.outcome) {
        let end = root.turns.last().and_then(|turn| turn.end.as_ref()).map(|(at, _)| *at);
        return vec![(message, facts.at(root, end.or(root.last_event)))];
    }
    // A subagent's notice can start a turn that completes after the prompted one has failed.
    let prompted = root
        .turns
        .iter()
        .rfind(|turn| turn.prompted)
        .filter(|turn| !turn.end.as_ref().is_some_and(|(_, ending)| ending.completed()));
    Vec::from_iter(prompted.map(|turn| {
        let (number, (at, reason)) =
            (turn.number, turn.end.as_ref().map_or((turn.start, "incomplete"), |(at, ending)| (*at, &ending.reason)));
        let reason = facts.redactor.name(reason);
        (
            phrase!(
                "turn {number}, the last one prompted, did not complete ({reason})",
                "最后一个由用户发起的轮次 {number} 未完成（{reason}）"
            ),
            facts.at(root, [at]),
        )
    }))
}

pub fn message(outcome: &Outcome) -> Option<Phrase> {
    Some(match outcome.status {
        Status::Success => return None,
        Status::Error if *outcome.reason == *"incomplete" => {
            phrase!("the last turn never ended", "最后一个轮次没有结束")
        }
        Status::Error => {
            let code = outcome.error.as_ref().and_then(|error| error.code.as_ref()).unwrap_or(&outcome.reason);
            let status = outcome
                .error
                .as_ref()
                .and_then(|error| error.status)
                .map(|status| format!(" {status}"))
                .unwrap_or_default();
            phrase!("the run ended in an error ({code}{status})", "运行因错误而结束（{code}{status}）")
        }
        Status::Timeout => phrase!("the model ran out of output tokens", "模型用尽了输出 token"),
        Status::Blocked => phrase!("the last turn was blocked before it began", "最后一个轮次在开始前被阻止"),
        Status::Empty => phrase!("the session is empty", "会话为空"),
        Status::Aborted => phrase!("the run was aborted", "运行被中止"),
        Status::Interrupted => phrase!("the run was interrupted by a crash", "运行因崩溃而中断"),
    })
}

#[cfg(test)]
#[test]
fn cases() {
    use serde_json::json;

    use crate::rules::tester::{Log, Rule};

    RULE.fires(Log::started().done().turn(), "the last turn never ended");
    RULE.fires(
        Log::started().end(json!({"kind": "error", "error": {"code": "AUTH", "status": 401}})),
        "the run ended in an error (AUTH 401)",
    );
    RULE.fires(
        Log::started().ended("max-tokens").turn_from("subagent-notice").done(),
        "turn 1, the last one prompted, did not complete (max-tokens)",
    );
    RULE.fires(Log::with_header(json!({})), "the session is empty");
    RULE.is_quiet(Log::started().ended("error").turn().done());
}
