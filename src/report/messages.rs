//! An entry of `messages`: what the agent was asked and told.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EventDetail, EventRecord, Report};
use crate::model::{Message, Session};
use crate::redact::{Redacted, Redactor};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MessageRecord {
    pub seq: u64,
    pub turn: u32,
    /// Null if it came between two steps.
    pub step: Option<u32>,
    pub kind: MessageKind,
    pub text: Redacted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MessageKind {
    /// A person typed it. What the host adds is not listed.
    Prompt,
    SendBack,
}

impl MessageRecord {
    pub(super) fn list(session: &Session, redactor: &Redactor) -> Vec<Self> {
        let record = |message: &Message| Self {
            seq: message.at.seq,
            turn: message.turn,
            step: message.step,
            kind: if message.sends_back { MessageKind::SendBack } else { MessageKind::Prompt },
            text: redactor.text(&message.text),
        };
        session.messages.iter().map(record).collect()
    }

    /// A report from before release 0.3.0 has only its events, where a turn's first input is taken for its prompt.
    pub fn of_report(report: &Report) -> Vec<Self> {
        if let Some(messages) = &report.messages {
            return messages.clone();
        }
        let mut prompted = HashSet::new();
        let record = |event: &EventRecord| {
            let EventDetail::UserMessage { turn, step, text, .. } = &event.detail else { return None };
            let (seq, turn) = (event.seq, turn.unwrap_or_default());
            let sends_back = report.overview.sent_back_at.iter().any(|at| at.seq == seq);
            let kind = if sends_back { MessageKind::SendBack } else { MessageKind::Prompt };
            let is_listed = sends_back || step.unwrap_or(1) == 1 && prompted.insert(turn);
            is_listed.then(|| Self { seq, turn, step: *step, kind, text: text.clone() })
        };
        report.events.iter().filter_map(record).collect()
    }
}
