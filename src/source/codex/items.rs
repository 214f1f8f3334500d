//! Codex's own record of a command or a patch, whoever asked for it.

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use super::wire::{Change, Duration, Payload};
use super::{results, words};
use crate::model::{CallEnded, CallStarted, ChangeKind, Denial, Dialect, Time, ToolKind};
use crate::source::json::{read, string, word};
use crate::source::patch::{self, Changes};

/// A refused one is taken to be a policy's doing, until something tells otherwise.
pub struct Item {
    pub call: CallStarted,
    pub ended: CallEnded,
    pub started_at: Option<Time>,
    /// What the model was told to poll it by.
    pub job: Option<String>,
}

impl Item {
    /// `None` for a command that a person typed.
    pub fn command(item: &Payload, started_at: Option<Time>, ended_at: Option<Time>) -> Option<Self> {
        if word(item.source) == "user_shell" {
            return None;
        }
        let list = read::<Vec<String>>(item.command).or_else(|| Some(words::split(&read::<String>(item.command)?)))?;
        let (line, dialect) = words::command_line(&list);
        let call = CallStarted { workdir: read::<String>(item.cwd).map(folder), ..command_call(line, dialect) };
        let exit_code = read::<i64>(item.exit_code);
        let is_refused = word(item.status) == "declined" || (word(item.status) == "failed" && exit_code.is_none());
        let ended = if is_refused {
            refused(Denial::Approval)
        } else {
            results::ran(exit_code, string(item.aggregated_output))
        };
        let took = read::<Duration>(item.duration)
            .map(|took| Time::from(took.secs) * 1000 + Time::from(took.nanos) / 1_000_000);
        let started_at = started_at.or_else(|| Some(ended_at?.saturating_sub(took?).max(0)));
        Some(Self { started_at, job: read(item.process_id), ..Self::of(item, call, ended) })
    }

    pub fn patch(item: &Payload, started_at: Option<Time>) -> Option<Self> {
        let by_path = read::<IndexMap<String, Change>>(item.changes).map(|changes| changes.into_iter().collect());
        let listed = || {
            read::<Vec<Change>>(item.changes)?
                .into_iter()
                .map(|mut change| Some((change.path.take()?, change)))
                .collect()
        };
        let files: Vec<(String, Change)> = by_path.or_else(listed)?;
        let mut changes: Changes = files.into_iter().flat_map(|(file, change)| file_changes(file, change)).collect();
        // Codex writes them in no fixed order.
        changes.sort_by(|a, b| a.0.cmp(&b.0));
        let ended = match word(item.status) {
            "declined" => refused(Denial::Approval),
            status => CallEnded { is_error: status == "failed", ..CallEnded::default() },
        };
        Some(Self { started_at, ..Self::of(item, patch_call(changes), ended) })
    }

    fn of(item: &Payload, call: CallStarted, ended: CallEnded) -> Self {
        Self::new(string(item.id.or(item.call_id)), call, ended)
    }

    pub fn new(id: String, call: CallStarted, ended: CallEnded) -> Self {
        let (call, ended) = (CallStarted { id: id.clone(), ..call }, CallEnded { id, ..ended });
        Self { call, ended, started_at: None, job: None }
    }
}

pub fn refused(denial: Denial) -> CallEnded {
    CallEnded { is_error: true, denial: Some(denial), ..CallEnded::default() }
}

pub fn command_call(line: String, dialect: Dialect) -> CallStarted {
    CallStarted {
        name: "exec_command".into(),
        kind: ToolKind::Shell(dialect),
        arguments: json!({ "cmd": line }).to_string().into(),
        arguments_hash: xxh3_64(line.as_bytes()),
        command: Some(line),
        ..CallStarted::default()
    }
}

/// An item's patch is not at hand, so its files stand for its arguments.
pub fn patch_call(changes: Changes) -> CallStarted {
    let files: Vec<_> = changes.iter().map(|(file, _)| file).collect();
    let arguments = json!({ "files": files }).to_string();
    let mut call = CallStarted {
        name: "apply_patch".into(),
        kind: ToolKind::Edit,
        arguments_hash: xxh3_64(arguments.as_bytes()),
        arguments: arguments.into(),
        ..CallStarted::default()
    };
    patch::set_changes(&mut call, changes);
    call
}

fn file_changes(file: String, change: Change) -> Changes {
    match (change.kind.as_str(), change.move_path) {
        ("add", _) => vec![(file.into(), ChangeKind::Added)],
        ("delete", _) => vec![(file.into(), ChangeKind::Removed)],
        (_, Some(moved_to)) => vec![(file.into(), ChangeKind::Removed), (moved_to.into(), ChangeKind::Added)],
        (_, None) => vec![(file.into(), ChangeKind::Modified)],
    }
}

/// Newer versions give a `file://` URL.
fn folder(cwd: String) -> String {
    let Some(path) = cwd.strip_prefix("file://") else { return cwd };
    let path = percent_decode_str(path).decode_utf8_lossy();
    match path.as_bytes() {
        [b'/', _, b':', ..] => path[1..].to_owned(),
        [b'/', ..] => path.into_owned(),
        _ => format!("//{path}"),
    }
}
