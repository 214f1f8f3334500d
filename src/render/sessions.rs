//! The list of stored sessions.

use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Document, Format};
use super::json;
use super::words::{outcome, status_word};
use crate::analysis::Status;
use crate::model::{Language, Millis, Time, counted, duration, say, wire_name};
use crate::redact::Redacted;
use crate::rules::VerdictStatus;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Listed {
    pub id: Redacted,
    pub title: Option<Redacted>,
    /// The name of the workspace's folder.
    pub cwd_name: Option<Redacted>,
    pub created_at: Option<Time>,
    pub ended_at: Option<Time>,
    /// Null if the log cannot be read.
    pub outcome: Option<Status>,
    /// The last turn's reason, or why the log cannot be read.
    pub reason: Redacted,
    pub damaged: bool,
    /// Null if the log cannot be read, the session is empty, or its turn has not ended.
    pub verdict: Option<VerdictStatus>,
}

impl Listed {
    fn is_in_turn(&self) -> bool {
        *self.reason == *"incomplete"
    }

    /// How it ended, unless it just completed. "success" beside a failing verdict would only mislead.
    fn ending(&self) -> Option<String> {
        match self.outcome {
            Some(Status::Success) => None,
            Some(status) if !self.is_in_turn() => Some(wire_name(&status)),
            _ => Some(self.reason.to_string()),
        }
    }
}

pub fn sessions(listed: &[Listed], now: Time, format: Format, language: Language) -> String {
    let (count, sessions) = (listed.len(), counted(listed.len(), "session"));
    let mut document = Document::new(match count {
        0 => say!(language, "No stored sessions were found.", "没有找到已存储的会话。"),
        _ => say!(language, "{sessions}, newest first", "最近的 {count} 个会话"),
    });
    let line = |session: &Listed| {
        let age = session.ended_at.or(session.created_at).map(|time| match Millis::between(time, now) {
            Millis(age @ 172_800_000.0..) => format!("{:.0}d", age / 86_400_000.0),
            age => duration(age),
        });
        let parts = [
            Some(session.id.to_string()),
            session.verdict.map(|verdict| status_word(verdict, language).to_owned()),
            age.map(|age| say!(language, "{age} ago", "{age} 前")),
            session.ending().map(|ending| outcome(&ending, language).to_owned()),
            session.damaged.then(|| say!(language, "damaged", "已损坏")),
            session.cwd_name.as_ref().map(Redacted::to_string),
            session.title.as_ref().map(Redacted::to_string),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    };
    document.section("", listed.iter().map(line));
    match format {
        Format::Text => document.text(false),
        Format::Markdown => document.markdown(),
        Format::Json => json::text(&listed, true),
    }
}
