//! Where a session's files lie: `<id>.jsonl`, and `agent-<id>.jsonl` under `<id>/subagents` or, in older versions, beside it.

use std::path::{Path, PathBuf};

use crate::source::walk::{files_under, is_special};

/// The session that a file is named after.
pub fn session_id(file: &Path) -> Option<String> {
    file.file_stem()?.to_str().filter(|stem| is_uuid(stem)).map(str::to_owned)
}

pub fn is_uuid(id: &str) -> bool {
    id.len() == 36 && id.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

pub fn agent_id(file: &Path) -> Option<String> {
    Some(file.file_name()?.to_str()?.strip_prefix("agent-")?.strip_suffix(".jsonl")?.to_owned())
}

pub fn subagents_below(transcript: &Path) -> Vec<PathBuf> {
    files_under(&transcript.with_extension("").join("subagents"), |file| agent_id(file).is_some())
}

pub fn subagents_beside(transcript: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(Path::new(".").join(transcript).with_file_name("")).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|file| agent_id(file).is_some() && !is_special(file)).collect()
}

/// Besides subagents' logs, that folder holds only the journals of workflows.
pub fn is_read_with_its_session(file: &Path) -> bool {
    let Some(session) = file.ancestors().find(|folder| folder.ends_with("subagents")).and_then(Path::parent) else {
        return false;
    };
    let is_journal = file.ends_with("journal.jsonl");
    is_journal || (agent_id(file).is_some() && session.with_added_extension("jsonl").is_file())
}
