//! dsh's tool calls and results.

use serde_json::Value;
use serde_json::value::RawValue;

use super::decode::{content, failure};
use super::markers;
use super::wire::{Data, Meta};
use crate::model::{Body, CallEnded, CallStarted, ChangeKind, Dialect, Process, ToolKind};
use crate::source::arguments;
use crate::source::json::read;
use crate::source::patch::{self, Changes};

fn kind_of(name: &str, arguments: &Value) -> ToolKind {
    match name {
        "bash" | "shell" => ToolKind::Shell(Dialect::Bash),
        "pwsh" => ToolKind::Shell(Dialect::PowerShell),
        "read" | "read_file" | "Read" => ToolKind::Read,
        "grep" | "glob" => ToolKind::Search,
        "str_replace_editor" if arguments["command"] == "view" => ToolKind::Read,
        "write" | "edit" | "str_replace_editor" => ToolKind::Edit,
        _ if is_patch_tool(name) && arguments["dry_run"] != true && arguments["dryRun"] != true => ToolKind::Edit,
        "job_output" => ToolKind::JobOutput,
        "subagent" | "subagent_fork" => ToolKind::Delegate,
        _ => ToolKind::Other,
    }
}

/// Whether a call is known to change no file. `command` is its argument of that name; a shell's is for the caller to read.
pub fn changes_no_file(name: &str, command: Option<&str>) -> bool {
    const TOOLS: &str = "read_image todo_write ask_user_question exit_plan_mode web_search web_fetch skill job_list \
        create_goal get_goal update_goal output_status output_events set_options session_audit";
    let kind = kind_of(name, &serde_json::json!({ "command": command }));
    matches!(kind, ToolKind::Read | ToolKind::Search | ToolKind::JobOutput) || crate::model::lists(TOOLS, name)
}

pub fn is_bash(name: &str) -> bool {
    kind_of(name, &Value::Null) == ToolKind::Shell(Dialect::Bash)
}

/// dsh 0.3 has `apply_patch`, and plugins spell theirs in several ways.
fn is_patch_tool(name: &str) -> bool {
    let letters = name.replace(['_', '-'], "").to_ascii_lowercase();
    letters == "patch"
        || ["applypatch", "applydiff", "patchfile", "patchfiles"].iter().any(|end| letters.ends_with(end))
}

/// The patch is one of the arguments, or all of them. One that names no file may have changed any.
fn add_patched_files(call: &mut CallStarted, arguments: &Value) {
    let texts = arguments.as_object().into_iter().flatten().map(|(_, value)| value).chain([arguments]);
    let changes: Changes =
        texts.filter_map(Value::as_str).chain([&*call.arguments.kept]).flat_map(patch::changes).collect();
    if !changes.is_empty() {
        patch::set_changes(call, changes);
    } else if call.paths.is_empty() {
        call.paths.push(("path".into(), ".".into()));
    }
}

/// A file that `write` made has no diff, and only the text tells.
fn changed(meta: &Meta, text: &str) -> Changes {
    let Some(diffs) = &meta.diffs else { return Changes::new() };
    let written = text.strip_prefix("<path>").and_then(|rest| rest.split_once("</path>"));
    if let Some((file, _)) = written.filter(|(_, rest)| rest.contains("\nCreated file\n")) {
        return vec![(file.into(), ChangeKind::Added)];
    }
    let mut changes: Changes = diffs.iter().map(|diff| (diff.path.as_str().into(), ChangeKind::Modified)).collect();
    changes.dedup();
    changes
}

pub fn call(data: Data, nested: bool) -> Body {
    // A model's call has its arguments as a string, and a program's as parsed JSON.
    let arguments = read::<String>(data.arguments).or(data.arguments.map(|raw| raw.get().to_owned()));
    let (id, name) = (data.call_id.unwrap_or_default(), read(data.name).unwrap_or_default());
    let (mut call, parsed) = arguments::call(id, name, arguments.unwrap_or_default(), kind_of);
    if call.kind == ToolKind::Edit && is_patch_tool(&call.name) {
        add_patched_files(&mut call, &parsed);
    }
    Body::CallStarted(Box::new(CallStarted { nested, ..call }))
}

pub fn result(data: Data, nested: bool, call_seq: Option<u64>) -> Body {
    let (mut id, mut blocks, mut is_error) = (data.call_id, data.content, data.is_error);
    if let Some(message) = data.message {
        id = message.source.and_then(|source| source.call_id).or(message.tool_call_id).or(id);
        (blocks, is_error) = (message.content, is_error || message.is_error);
    }
    if blocks.first().is_some_and(|block| block.type_name == "tool-result") {
        let wrapper = blocks.swap_remove(0);
        (id, blocks, is_error) = (id.or(wrapper.tool_call_id), wrapper.content, is_error || wrapper.is_error);
    }
    let (content, error) = (content(&blocks, true), failure(data.error));
    let is_error = is_error || error.is_some();
    let (text, code) = (content.text.kept.as_str(), error.as_ref().and_then(|error| error.code.as_deref()));
    let process = match (is_error, content.blocks.text) {
        (true, _) => markers::aborted_process(code),
        // Only a text without a marker shows status 0. dsh gives even a silent command one.
        (false, 0) => Process::default(),
        (false, _) => markers::process(text),
    };
    // Other tools keep whole files in theirs.
    let is_wanted =
        |meta: &&RawValue| ["{\"cwd\"", "{\"diffs\"", "{\"operation\""].iter().any(|key| meta.get().starts_with(key));
    let meta = read::<Meta>(data.meta.filter(is_wanted)).unwrap_or_default();
    Body::CallEnded(Box::new(CallEnded {
        id: id.unwrap_or_default(),
        nested,
        call_seq,
        is_error,
        synthetic: matches!(code, Some("TOOL_OUTCOME_UNKNOWN" | "TOOL_NOT_STARTED")),
        denial: markers::denial(text, code).filter(|_| is_error),
        process,
        job: markers::job(text),
        markers: markers::spans(text),
        changed: changed(&meta, text),
        cwd: meta.cwd,
        subagent: None,
        content,
        error,
    }))
}
