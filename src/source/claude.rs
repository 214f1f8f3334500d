//! Claude Code's transcripts. A subagent's rows are side chains, in the same file or in files of their own.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::arguments;
use super::transcript::{Decoder, Piece, Transcript, ending, string, text_of, timestamp, tokens};
use crate::model::{
    Body, CallEnded, Denial, Dialect, Failure, Header, Process, Route, Time, ToolKind, TurnEnding, Unrecorded, Usage,
    lists,
};

const BOOKKEEPING: &str = "agent-name attachment bridge-session file-history-snapshot frame-link last-prompt mode permission-mode pr-link progress queue-operation relocated result started system worktree-state";
/// How the permission system's answers start.
const REFUSALS: [&str; 7] = [
    "The user doesn't want to",
    "Claude requested permissions to",
    "Permission to use ",
    "This command requires approval",
    "This Bash command contains multiple operations",
    "Output redirection to '",
    "<tool_use_error>File is in a directory that is denied by your permission settings",
];
const NO_EXIT_CODE: Unrecorded =
    Unrecorded { what: "the exit code of some failed commands, which is shown as 1", decides: false };

/// The files that hold a session's subagents.
pub fn subagent_files(transcript: &Path) -> Vec<PathBuf> {
    let mut files = super::logs_under(&transcript.with_extension("").join("subagents"));
    files.retain(|file| is_subagent_file(file));
    files
}

pub fn is_subagent_file(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.to_string_lossy().starts_with("agent-"))
}

struct Lane {
    transcript: Transcript,
    response_id: String,
    /// Set by a row that ends the turn, once the rest of its response has come.
    stop: Option<&'static str>,
}

#[derive(Default)]
pub struct Claude {
    /// The session that the file is named after. A resumed one begins with copies of another's rows.
    own_id: Option<String>,
    lanes: Vec<Lane>,
    /// By the hash of a subagent's id, or of a row's, since older side chains are linked only from row to row.
    lane_of: HashMap<u64, usize>,
    seen: HashSet<u64>,
    title: Option<String>,
}

impl Claude {
    pub fn new(file: Option<&Path>) -> Self {
        let stem = file.and_then(Path::file_stem).and_then(|stem| stem.to_str());
        Self { own_id: stem.filter(|stem| is_uuid(stem)).map(str::to_owned), ..Self::default() }
    }

    fn lane(&mut self, row: &Value) -> usize {
        let key = |field: &str| row[field].as_str().map(|id| xxh3_64(id.as_bytes()));
        let is_side_chain = row["isSidechain"] == true;
        let chain = if is_side_chain { key("agentId").or(key("parentUuid")).or(key("uuid")).unwrap_or(1) } else { 0 };
        let index = *self.lane_of.entry(chain).or_insert(self.lanes.len());
        if index == self.lanes.len() {
            let session = row["sessionId"].as_str().map(str::to_owned).or(self.own_id.clone()).unwrap_or_default();
            let is_subagent = index > 0;
            let agent = row["agentId"]
                .as_str()
                .or(row["uuid"].as_str())
                .filter(|_| is_side_chain)
                .map(|id| format!("agent-{id}"));
            let parent = self.own_id.get_or_insert_with(|| agent.clone().unwrap_or(session.clone())).clone();
            let (id, parent) = if is_subagent { (agent.unwrap_or(session), Some(parent)) } else { (parent, None) };
            let header = Header {
                id,
                parent,
                is_subagent,
                created_at: timestamp(row),
                cwd: row["cwd"].as_str().map(str::to_owned),
                ..Header::default()
            };
            self.lanes.push(Lane { transcript: Transcript::new(header), response_id: String::new(), stop: None });
        }
        self.lane_of
            .extend(key("uuid").filter(|_| is_side_chain && row.get("agentId").is_none()).map(|row| (row, index)));
        index
    }

    fn is_copy(&mut self, row: &Value) -> bool {
        let is_other_session = self.lanes.is_empty()
            && row["sessionId"].as_str().zip(self.own_id.as_deref()).is_some_and(|(id, own)| id != own && is_uuid(id));
        is_other_session
            || row.get("forkedFrom").is_some()
            || row["uuid"].as_str().is_some_and(|id| !self.seen.insert(xxh3_64(id.as_bytes())))
    }
}

fn is_uuid(id: &str) -> bool {
    id.len() == 36 && id.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

impl Decoder for Claude {
    fn row(&mut self, row: &Value, emit: &mut dyn FnMut(usize, Piece)) {
        let kind = row["type"].as_str().unwrap_or_default();
        self.title = ["customTitle", "aiTitle", "summary"]
            .iter()
            .find_map(|key| row[key].as_str())
            .map(str::to_owned)
            .or(self.title.take());
        let is_message = matches!(kind, "user" | "assistant");
        if self.is_copy(row) || !is_message && self.lanes.is_empty() {
            return;
        }
        let index = if is_message || row["isSidechain"] == true { self.lane(row) } else { 0 };
        let lane = &mut self.lanes[index];
        let time = lane.transcript.time_of(row);
        match (kind, row["subtype"].as_str()) {
            ("assistant", _) => lane.assistant(row, time),
            ("user", _) => lane.user(row, time),
            ("system", Some("compact_boundary")) => {
                lane.transcript.add(time, "compaction/summary", Body::Compaction(None))
            }
            ("system", Some("turn_duration")) => {
                lane.transcript.end_turn(Some(time), ending(lane.stop.take().unwrap_or("completed")))
            }
            _ if kind.ends_with("title") || kind == "summary" || lists(BOOKKEEPING, kind) => {
                lane.transcript.note(kind, Body::LogOnly)
            }
            _ => lane.transcript.note(kind, Body::Unknown),
        }
        lane.transcript.pieces.drain(..).for_each(|piece| emit(index, piece));
    }

    fn finish(&mut self, emit: &mut dyn FnMut(usize, Piece)) {
        for (index, lane) in self.lanes.iter_mut().enumerate() {
            lane.end_if_stopped();
            lane.transcript.finish(false);
            if let Some(title) = self.title.take() {
                lane.transcript.note("session/title", Body::Title(title.into()));
            }
            lane.transcript.pieces.drain(..).for_each(|piece| emit(index, piece));
        }
    }
}

impl Lane {
    fn end_if_stopped(&mut self) {
        if let Some(reason) = self.stop.take() {
            self.transcript.end_turn(None, ending(reason));
        }
    }

    fn assistant(&mut self, row: &Value, time: Time) {
        let message = &row["message"];
        let id = message["id"].as_str().or(row["uuid"].as_str()).unwrap_or_default();
        let is_new = id.is_empty() || id != std::mem::replace(&mut self.response_id, id.to_owned());
        if is_new {
            self.end_if_stopped();
        }
        if row["isApiErrorMessage"] == true {
            let error = Failure {
                code: row["error"].as_str().map(str::to_uppercase),
                message: text_of(&message["content"]).into(),
                status: None,
            };
            return self.transcript.end_turn(Some(time), TurnEnding { error: Some(error), ..ending("error") });
        }
        if message["model"] == "<synthetic>" {
            return;
        }
        self.stop = match message["stop_reason"].as_str() {
            Some("end_turn" | "stop_sequence") => Some("completed"),
            Some("max_tokens" | "model_context_window_exceeded") => Some("max-tokens"),
            Some("refusal") => Some("blocked"),
            _ => self.stop,
        };
        let response = self.transcript.respond(time, is_new);
        response.route =
            message["model"].as_str().map(|model| Route { provider: "anthropic".into(), model: model.into() });
        // Each row of a response repeats its usage, and the output grows from row to row.
        let [input, output, cache_read, cache_write] =
            ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"]
                .map(|key| tokens(&message["usage"][key]));
        if message["usage"].is_object() && response.usage.is_none_or(|earlier| output >= earlier.output) {
            response.usage = Some(Usage { input, output, cache_read, cache_write, reasoning: 0 });
        }
        if let Some(text) = message["content"].as_str() {
            response.content.append(text, false);
        }
        for block in message["content"].as_array().into_iter().flatten() {
            let content = &mut self.transcript.respond(time, false).content;
            match block["type"].as_str() {
                Some("text") => content.append(&string(&block["text"]), false),
                Some("thinking") => content.append(&string(&block["thinking"]), true),
                Some("tool_use") => {
                    content.blocks.other += 1;
                    let mut call = arguments::call(
                        string(&block["id"]),
                        string(&block["name"]),
                        block["input"].to_string(),
                        kind_of,
                    );
                    // The shell keeps its folder from call to call, and each row has it.
                    call.workdir = row["cwd"].as_str().map(str::to_owned);
                    call.job_id =
                        ["bash_id", "task_id"].iter().find_map(|key| block["input"][key].as_str()).map(str::to_owned);
                    self.transcript.add(time, "tool/call", Body::CallStarted(Box::new(call)));
                }
                _ => content.blocks.other += 1,
            }
        }
    }

    fn user(&mut self, row: &Value, time: Time) {
        let content = &row["message"]["content"];
        let mut results =
            content.as_array().into_iter().flatten().filter(|block| block["type"] == "tool_result").peekable();
        let has_results = results.peek().is_some();
        for block in results {
            let result = self.result(block, row);
            self.transcript.add(time, "tool/result", Body::CallEnded(Box::new(result)));
        }
        let text = text_of(content);
        if text.starts_with("[Request interrupted by user") {
            self.stop = None;
            self.transcript.end_turn(Some(time), ending("aborted"));
        } else if !has_results {
            self.end_if_stopped();
            // Slash commands, their output and notices come in tags.
            let from_person = row["isMeta"] != true && row["isCompactSummary"] != true && !text.starts_with('<');
            self.transcript.input(time, text, from_person);
        }
    }

    fn result(&mut self, block: &Value, row: &Value) -> CallEnded {
        let (text, details, flagged) = (text_of(&block["content"]), &row["toolUseResult"], block["is_error"] == true);
        let denial = match flagged {
            true if text.starts_with("PreToolUse") || text.contains("blocked by hook") => Some(Denial::Hook),
            true if row.get("toolDenialKind").is_some() || REFUSALS.iter().any(|refusal| text.starts_with(refusal)) => {
                Some(Denial::Approval)
            }
            _ => None,
        };
        let between =
            |start: &str, end: char| text.split_once(start).and_then(|(_, rest)| rest.split([end, '\n']).next());
        let exit_code = text
            .trim_start_matches("Error: ")
            .strip_prefix("Exit code ")
            .and_then(|rest| rest.lines().next()?.trim().parse().ok());
        let backgrounded = (text.starts_with("Command running in background")
            || text.starts_with("Command did not complete"))
        .then(|| between("ID: ", '.'))
        .flatten();
        let background_job =
            details["backgroundTaskId"].as_str().or(backgrounded).map(|id| id.trim_end_matches(')').into());
        let timed_out = flagged && text.lines().take(2).any(|line| line.starts_with("Command timed out"));
        let stopped = details["interrupted"] == true || flagged && text.contains("[Request interrupted by user");
        let never_ran = denial.is_some() || text.starts_with("<tool_use_error>");
        let exit_code = match () {
            () if never_ran || timed_out || stopped || background_job.is_some() => None,
            () if flagged && exit_code.is_none() => {
                self.transcript.pieces.push(Piece::Unrecorded(NO_EXIT_CODE));
                Some(1)
            }
            () if flagged => exit_code,
            // A search that found nothing is not flagged, and has this instead.
            () => Some(details["returnCodeInterpretation"].is_string().into()),
        };
        let job = between("<status>", '<').map(|status| Process {
            exit_code: between("<exit_code>", '<').and_then(|code| code.parse().ok()),
            stopped: status == "killed",
            ..Process::default()
        });
        let output_lacks_end = text.starts_with("<persisted-output>");
        let process = Process { exit_code, timed_out, stopped, output_lacks_end, background_job, ..Process::default() };
        let mut ended = CallEnded {
            id: string(&block["tool_use_id"]),
            is_error: flagged,
            denial,
            process,
            job,
            ..CallEnded::default()
        };
        if text.trim_start_matches("Error: ").starts_with("Exit code ") && flagged {
            ended.markers.push(0..text.find('\n').map_or(text.len(), |end| end + 1));
        } else if text == "(Bash completed with no output)" {
            ended.markers.push(0..text.len());
        }
        ended.content.append(&text, false);
        ended
    }
}

fn kind_of(name: &str, _: &Value) -> ToolKind {
    match name {
        "Bash" => ToolKind::Shell(Dialect::Bash),
        "PowerShell" => ToolKind::Shell(Dialect::PowerShell),
        "Read" => ToolKind::Read,
        "Grep" | "Glob" => ToolKind::Search,
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => ToolKind::Edit,
        "BashOutput" | "TaskOutput" => ToolKind::JobOutput,
        "Task" | "Agent" => ToolKind::Delegate,
        _ => ToolKind::Other,
    }
}
