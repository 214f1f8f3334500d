use serde::{Deserialize, Serialize};

use super::{Gate, Judge};
use crate::analysis::{Outcome, Status, shown_reason};
use crate::model::{Language, Phrase, phrase};
use crate::options::GateId;
use crate::redact::Redacted;
use crate::rules::Facts;
use crate::rules::signals::terms;
use crate::rules::{Cause, Fired, Level};

pub const RULE: Gate = Gate {
    id: GateId::RunCompleted,
    default: Level::Fail,
    explanation: "The outcome is not `success`, or the last turn that a person prompted did not complete.",
    judge: Judge::Log(judge),
    restore: Fired::again::<Unfinished>,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum Unfinished {
    NeverEnded,
    Error { error: Redacted, status: Option<u16> },
    OutOfTokens,
    Blocked,
    Empty,
    OnlyInherited,
    Aborted,
    Crashed,
    PromptedTurn { turn: u32, reason: Redacted },
}

impl Unfinished {
    pub fn of(outcome: &Outcome) -> Option<Self> {
        let error = outcome.error.as_ref();
        Some(match outcome.status {
            Status::Success => return None,
            Status::Error if *outcome.reason == *"incomplete" => Self::NeverEnded,
            Status::Error => Self::Error {
                error: error.and_then(|error| error.code.as_ref()).unwrap_or(&outcome.reason).clone(),
                status: error.and_then(|error| error.status),
            },
            Status::Timeout => Self::OutOfTokens,
            Status::Blocked => Self::Blocked,
            Status::Empty => Self::Empty,
            Status::Aborted => Self::Aborted,
            Status::Interrupted => Self::Crashed,
        })
    }
}

impl Cause for Unfinished {
    fn message(&self) -> Phrase {
        match self {
            Self::NeverEnded => phrase!("the last turn never ended", "最后一个轮次没有结束"),
            Self::Error { error, status } => {
                let status = status.map(|status| format!(" {status}")).unwrap_or_default();
                phrase!("the run ended in an error ({error}{status})", "运行因错误而结束（{error}{status}）")
            }
            Self::OutOfTokens => phrase!("the model ran out of output tokens", "模型用尽了输出 token"),
            Self::Blocked => phrase!("the last turn was blocked before it began", "最后一个轮次在开始前被阻止"),
            Self::Empty => phrase!("the session is empty", "会话为空"),
            Self::OnlyInherited => phrase!(
                "this branch has no work of its own yet, and the history that it inherited is not judged",
                "此分支还没有自己的工作，继承的历史不参与判定"
            ),
            Self::Aborted => phrase!("the run was aborted", "运行被中止"),
            Self::Crashed => phrase!("the run was interrupted by a crash", "运行因崩溃而中断"),
            Self::PromptedTurn { turn, reason } => {
                let in_chinese = terms::ending(reason, Language::Zh);
                phrase!(
                    "turn {turn}, the last one prompted, did not complete ({reason})",
                    "最后一个由用户发起的轮次 {turn} 未完成（{in_chinese}）"
                )
            }
        }
    }

    fn level(&self) -> Option<Level> {
        matches!(self, Self::OnlyInherited).then_some(Level::Unknown)
    }
}

fn judge(facts: &Facts) -> Vec<Fired> {
    let root = facts.run.root;
    if facts.run.is_running() {
        return Vec::new();
    }
    if facts.outcome.status == Status::Empty && root.header.inherited_events > 0 {
        return vec![Unfinished::OnlyInherited.at(Vec::new())];
    }
    if let Some(unfinished) = Unfinished::of(&facts.outcome) {
        let end = root.turns.last().and_then(|turn| turn.end.as_ref()).map(|(at, _)| *at);
        return vec![unfinished.at(facts.at(root, end.or(root.last_event)))];
    }
    // A subagent's notice can start a turn that completes after the prompted one has failed.
    let prompted = root
        .turns
        .iter()
        .rfind(|turn| turn.prompted)
        .filter(|turn| !turn.end.as_ref().is_some_and(|(_, ending)| ending.completed()));
    Vec::from_iter(prompted.map(|turn| {
        let (at, reason) = match &turn.end {
            Some((at, ending)) => (*at, shown_reason(ending, facts.redactor)),
            None => (turn.start, "incomplete".into()),
        };
        Unfinished::PromptedTurn { turn: turn.number, reason }.at(facts.at(root, [at]))
    }))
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
    RULE.fires(
        Log::with_header(json!({"version": 0, "parentSession": "other", "seedLength": 5})).turn().ended("error"),
        "this branch has no work of its own yet, and the history that it inherited is not judged",
    );
    RULE.is_quiet(Log::started().ended("error").turn().done());
}
