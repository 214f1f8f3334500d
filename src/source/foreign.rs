//! Logs of agents that we do not read. Some look enough like ours to get a verdict that means nothing.

use std::io;
use std::path::PathBuf;

use serde_json::Value;

use super::{Emit, Glance, Log, Sample, Source};

pub struct Foreign {
    agent: &'static str,
    /// For its stored sessions, and for what it prints when it runs headless.
    starts_so: fn(&Sample) -> bool,
}

pub static FOREIGN: [Foreign; 6] = [
    Foreign {
        agent: "Pi",
        starts_so: |row| row.type_name() == "session" && row.has("timestamp") && !row.has("createdAt"),
    },
    Foreign {
        agent: "GitHub Copilot CLI",
        starts_so: |row| row.type_name().starts_with("session.") || row.has("parentId") && row.has("data"),
    },
    Foreign {
        agent: "Qwen Code",
        starts_so: |row| row.has("qwen_code_version") || row.has("systemPayload") || has_message_in_parts(row),
    },
    Foreign {
        agent: "Gemini CLI",
        starts_so: |row| row.has("projectHash") || row.type_name() == "init" && row.has("session_id"),
    },
    Foreign {
        agent: "OpenCode",
        starts_so: |row| {
            let is_export = row.has("info") && row.text.contains("\"projectID\"");
            is_export || row.has("sessionID") || row.text.starts_with("SQLite format 3")
        },
    },
    Foreign {
        agent: "mini-swe-agent",
        starts_so: |row| row.has("trajectory_format") || row.has("info") && row.text.contains("\"model_stats\""),
    },
];

/// Claude Code's envelope, around Gemini's message.
fn has_message_in_parts(row: &Sample) -> bool {
    let has_parts = |row: Value| row["message"]["parts"].is_array();
    row.text.contains("\"parts\"") && serde_json::from_str(row.text).is_ok_and(has_parts)
}

impl Source for Foreign {
    fn name(&self) -> &'static str {
        self.agent
    }

    fn homes(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    fn recognises(&self, sample: &Sample) -> bool {
        (self.starts_so)(sample)
    }

    fn glance(&self, _: &Log) -> Option<Glance> {
        None
    }

    fn neighbours(&self, _: &Log) -> Vec<PathBuf> {
        Vec::new()
    }

    fn read(&self, _: &Log, _: Emit) -> io::Result<()> {
        let refusal = format!(
            "this looks like a log of {}, which dsh-inquest does not read; to judge that agent's work, start it with `dsh-inquest run -- COMMAND`",
            self.agent
        );
        Err(io::Error::new(io::ErrorKind::InvalidData, refusal))
    }
}
