//! The calls that the model makes itself.

use serde::Deserialize;
use serde_json::Value;

use super::wire::Payload;
use super::words;
use crate::model::{CallStarted, Dialect, ToolKind};
use crate::source::json::{read, string};
use crate::source::{arguments, patch};

pub struct Request {
    pub call: CallStarted,
    /// It runs a command in the platform's usual shell, which only the session's folder tells.
    pub uses_default_shell: bool,
}

fn kind_of(name: &str, arguments: &Value) -> ToolKind {
    match name {
        _ if name == "apply_patch" || arguments["command"][0] == "apply_patch" => ToolKind::Edit,
        "shell" | "shell_command" | "exec_command" | "container.exec" => ToolKind::Shell(Dialect::Bash),
        "read_file" => ToolKind::Read,
        "write_stdin" => ToolKind::JobOutput,
        "spawn_agent" => ToolKind::Delegate,
        _ => ToolKind::Other,
    }
}

pub fn request(item: &Payload) -> Request {
    let raw = read(item.arguments.or(item.input)).or(item.action.map(|action| action.get().to_owned()));
    let name = read(item.name).unwrap_or_else(|| "shell".to_owned());
    let (mut call, arguments) = arguments::call(string(item.call_id), name, raw.unwrap_or_default(), kind_of);
    call.job_id = arguments.get("session_id").map(|id| id.to_string().replace('"', ""));
    let mut uses_default_shell = false;
    if call.kind == ToolKind::Edit {
        let patch = arguments["input"].as_str().or(arguments["command"][1].as_str()).unwrap_or(&call.arguments.kept);
        let changes = patch::changes(patch);
        patch::set_changes(&mut call, changes);
    } else if let ToolKind::Shell(_) = call.kind {
        if let Ok(list) = Vec::<String>::deserialize(&arguments["command"]) {
            let (line, dialect) = words::command_line(&list);
            (call.command, call.kind) = (Some(line), ToolKind::Shell(dialect));
        } else {
            let named = arguments["shell"].as_str().and_then(words::dialect_of);
            call.command = arguments["cmd"].as_str().map(str::to_owned).or(call.command);
            (call.kind, uses_default_shell) = (ToolKind::Shell(named.unwrap_or(Dialect::Bash)), named.is_none());
        }
    }
    Request { call, uses_default_shell }
}

/// A session whose folder has a drive, or is a share, runs on Windows.
pub fn default_dialect(cwd: &str) -> Dialect {
    let is_windows = cwd.starts_with(r"\\") || cwd.as_bytes().get(1) == Some(&b':');
    if is_windows { Dialect::PowerShell } else { Dialect::Bash }
}
