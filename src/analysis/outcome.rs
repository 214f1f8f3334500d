//! How a session ended.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Liveness, Run, was_cut_off};
use crate::model::{EndReason, Failure, Session, TurnEnding};
use crate::options::ExitCodes;
use crate::redact::{Redacted, Redactor};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Outcome {
    pub status: Status,
    pub exit_code: u8,
    /// The last turn's own reason, `incomplete` if it never ended, or `empty`.
    pub reason: Redacted,
    /// Whether the last turn ended, in any way.
    #[serde(default)]
    pub complete: bool,
    /// The ids of calls that got no result.
    #[serde(default)]
    pub undelivered_tool_calls: Vec<Redacted>,
    pub error: Option<ErrorDetail>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Success,
    Error,
    Timeout,
    Blocked,
    Empty,
    Aborted,
    Interrupted,
}

impl Status {
    fn of_reason(reason: &EndReason) -> Self {
        match reason {
            EndReason::Completed => Self::Success,
            EndReason::MaxTokens => Self::Timeout,
            EndReason::Blocked => Self::Blocked,
            EndReason::Aborted => Self::Aborted,
            EndReason::Interrupted => Self::Interrupted,
            EndReason::Error | EndReason::Forked | EndReason::Other(_) => Self::Error,
        }
    }

    pub fn exit_code(self, codes: &ExitCodes) -> u8 {
        match self {
            Self::Success => codes.success,
            Self::Error => codes.error,
            Self::Timeout => codes.timeout,
            Self::Blocked => codes.blocked,
            Self::Empty => codes.empty,
            Self::Aborted => codes.aborted,
            Self::Interrupted => codes.interrupted,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ErrorDetail {
    pub code: Option<Redacted>,
    pub message: Redacted,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
}

impl ErrorDetail {
    pub fn of(failure: &Failure, redactor: &Redactor) -> Self {
        Self {
            code: failure.code.as_deref().map(|code| redactor.name(code)),
            message: redactor.text(&failure.message),
            status: failure.status,
        }
    }
}

/// The host's own words are never masked, since readers branch on them.
pub fn shown_reason(ending: &TurnEnding, redactor: &Redactor) -> Redacted {
    ending.reason.word().map_or_else(|unknown| redactor.name(unknown), Redacted::from)
}

impl Outcome {
    pub fn of_session(session: &Session, codes: &ExitCodes, redactor: &Redactor) -> Self {
        let ending = session.turns.last().and_then(|turn| turn.end.as_ref()).map(|(_, ending)| ending);
        let is_empty = session.turns.is_empty()
            && session.steps.is_empty()
            && session.calls.is_empty()
            && session.user_messages + session.assistant_messages == 0;
        let (status, reason) = match ending {
            Some(ending) => (Status::of_reason(&ending.reason), shown_reason(ending, redactor)),
            None if is_empty => (Status::Empty, "empty".into()),
            None => (Status::Error, "incomplete".into()),
        };
        Self {
            status,
            exit_code: status.exit_code(codes),
            reason,
            complete: ending.is_some(),
            undelivered_tool_calls: session
                .top_level_calls()
                .filter(|call| call.result.is_none())
                .map(|call| redactor.name(&call.id))
                .collect(),
            error: ending.and_then(|ending| ending.error.as_ref()).map(|error| ErrorDetail::of(error, redactor)),
        }
    }

    /// A signal aborts the run, unless it came when all work was over.
    pub fn of_run(run: &Run, codes: &ExitCodes, redactor: &Redactor) -> Self {
        let outcome = Self::of_session(run.root, codes, redactor);
        if run.liveness == Liveness::Signalled && run.sessions().any(was_cut_off) {
            return Self { status: Status::Aborted, exit_code: codes.aborted, reason: "aborted".into(), ..outcome };
        }
        outcome
    }
}
