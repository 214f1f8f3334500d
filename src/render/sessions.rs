//! The list of stored sessions.

use schemars::JsonSchema;
use serde::Serialize;

use super::document::{Document, Format};
use super::json;
use crate::analysis::Status;
use crate::model::{Language, Millis, Time, counted, duration, say, wire_name};
use crate::redact::Redacted;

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
        let outcome = session.outcome.map(|status| wire_name(&status));
        let parts = [
            Some(session.id.to_string()),
            age.map(|age| say!(language, "{age} ago", "{age} 前")),
            outcome.filter(|_| *session.reason != *"incomplete").or(Some(session.reason.to_string())),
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
