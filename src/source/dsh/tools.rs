//! dsh's tool calls and results.

use serde_json::Value;

use super::decode::{content, failure};
use super::markers;
use super::wire::{Data, Meta};
use crate::model::{Body, CallEnded, CallStarted, Dialect, Process, ToolKind};
use crate::source::arguments;
use crate::source::json::read;

fn kind_of(name: &str, arguments: &Value) -> ToolKind {
    match name {
        "bash" | "shell" => ToolKind::Shell(Dialect::Bash),
        "pwsh" => ToolKind::Shell(Dialect::PowerShell),
        "read" | "read_file" | "Read" => ToolKind::Read,
        "grep" | "glob" => ToolKind::Search,
        "str_replace_editor" if arguments["command"] == "view" => ToolKind::Read,
        "write" | "edit" | "str_replace_editor" => ToolKind::Edit,
        "job_output" => ToolKind::JobOutput,
        "subagent" | "subagent_fork" => ToolKind::Delegate,
        _ => ToolKind::Other,
    }
}

pub fn call(data: Data, nested: bool) -> Body {
    // A model's call has its arguments as a string, and a program's as parsed JSON.
    let arguments = read::<String>(data.arguments).or(data.arguments.map(|raw| raw.get().to_owned()));
    let (id, name) = (data.call_id.unwrap_or_default(), read(data.name).unwrap_or_default());
    Body::CallStarted(Box::new(CallStarted {
        nested,
        ..arguments::call(id, name, arguments.unwrap_or_default(), kind_of)
    }))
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
        changed: Vec::new(),
        cwd: read::<Meta>(data.meta.filter(|meta| meta.get().starts_with(r#"{"cwd""#))).and_then(|meta| meta.cwd),
        content,
        error,
    }))
}
