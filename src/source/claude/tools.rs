//! Claude Code's tool calls.

use serde_json::Value;

use super::wire::Block;
use crate::model::{CallStarted, Dialect, ToolKind, path};
use crate::source::arguments;
use crate::source::json::string;

/// The built-in subagents that are given no tool to edit with.
const READ_ONLY_AGENTS: [&str; 3] = ["Explore", "Plan", "claude-code-guide"];

pub struct Call {
    pub started: CallStarted,
    pub purpose: Purpose,
}

/// What its result is read for.
#[derive(Clone, Default, PartialEq)]
pub enum Purpose {
    Command {
        /// The folders that it changes to, in order.
        enters: Vec<String>,
        /// It only prints the end of a job's output file.
        shows_job: bool,
    },
    /// A person who says no to it has only chosen another way.
    Proposal,
    Delegation {
        is_read_only: bool,
        description: Option<String>,
    },
    /// It gives more work to a subagent that has returned.
    Resumption {
        agent: String,
    },
    /// `TaskOutput`, which gives all of the output in tags, and the older `BashOutput`, which gives what is new.
    PollsJob {
        gives_all: bool,
    },
    ReadsJobFile {
        has_limit: bool,
    },
    StopsJob,
    #[default]
    Other,
}

fn kind_of(name: &str, input: &Value) -> ToolKind {
    match name {
        "Bash" => ToolKind::Shell(Dialect::Bash),
        "PowerShell" => ToolKind::Shell(Dialect::PowerShell),
        "Read" => ToolKind::Read,
        "Grep" | "Glob" => ToolKind::Search,
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => ToolKind::Edit,
        "BashOutput" | "TaskOutput" => ToolKind::JobOutput,
        "Task" | "Agent" | "Workflow" if !input["resume"].is_string() => ToolKind::Delegate,
        _ => ToolKind::Other,
    }
}

pub fn call(block: &Block) -> Call {
    let input = block.input.map_or("null", |input| input.get()).to_owned();
    let (mut started, input) = arguments::call(string(block.id), string(block.name), input, kind_of);
    let job = match started.kind {
        ToolKind::Shell(_) => started.command.as_deref().and_then(printed_file).and_then(job_of_file),
        ToolKind::Read => input["file_path"].as_str().and_then(job_of_file),
        _ => ["task_id", "bash_id", "shell_id"].iter().find_map(|key| input[key].as_str()),
    };
    let purpose = match (started.kind, started.name.as_str()) {
        (ToolKind::Shell(_), _) => Purpose::Command {
            enters: entered_folders(started.command.as_deref().unwrap_or_default()),
            shows_job: job.is_some(),
        },
        (ToolKind::Edit, _) | (_, "ExitPlanMode" | "EnterPlanMode" | "AskUserQuestion") => Purpose::Proposal,
        (ToolKind::Delegate, _) => Purpose::Delegation {
            is_read_only: READ_ONLY_AGENTS.iter().any(|agent| input["subagent_type"] == *agent),
            description: input["description"].as_str().map(str::to_owned),
        },
        (_, "Task" | "Agent") => Purpose::Resumption { agent: input["resume"].as_str().unwrap_or_default().to_owned() },
        (ToolKind::JobOutput, name) => Purpose::PollsJob { gives_all: name == "TaskOutput" },
        (ToolKind::Read, _) if job.is_some() => Purpose::ReadsJobFile { has_limit: !input["limit"].is_null() },
        (_, "TaskStop" | "KillShell" | "KillBash") => Purpose::StopsJob,
        _ => Purpose::Other,
    };
    started.job_id = job.map(str::to_owned);
    Call { started, purpose }
}

/// A background command writes to `<id>.output`.
fn job_of_file(file: &str) -> Option<&str> {
    path::file_name(file).strip_suffix(".output")
}

/// The file that a line such as `tail -20 FILE` or `cat FILE | tail -20` prints to its end.
fn printed_file(command: &str) -> Option<&str> {
    if !command.contains(".output") || command.contains([';', '\n']) || command.contains("&&") {
        return None;
    }
    let keeps_end = |stage: &str| matches!(stage.split_whitespace().next(), Some("cat" | "tail"));
    let mut files = command.split_whitespace().map(unquoted).filter(|word| word.ends_with(".output"));
    let only_file = files.next()?;
    (command.split('|').all(keeps_end) && files.next().is_none()).then_some(only_file)
}

/// Only plain `cd` commands: a subshell's do not last, and a variable's value is not known.
fn entered_folders(command: &str) -> Vec<String> {
    if !command.contains("cd ") || command.contains("(cd ") || command.contains("<<") {
        return Vec::new();
    }
    let folders = command.split(['&', ';', '\n']).filter_map(|part| part.trim().strip_prefix("cd "));
    let folders: Vec<_> = folders.map(|folder| unquoted(folder.trim()).to_owned()).collect();
    let is_plain = |folder: &String| folder != "-" && !folder.contains(['$', '~', '`', '|', '>', '"', '\'', ')']);
    if folders.iter().all(is_plain) { folders } else { Vec::new() }
}

fn unquoted(word: &str) -> &str {
    word.trim_matches(['"', '\''])
}
