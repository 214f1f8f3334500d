//! Codex's rollout files. A subagent has a rollout of its own, which names its parent.

use serde_json::Value;

use super::arguments;
use super::transcript::{Decoder, Piece, Transcript, ending, string, text_of, timestamp, tokens};
use crate::model::{
    Body, CallEnded, CallStarted, Denial, Dialect, Failure, Header, Process, Route, Time, ToolKind, TurnEnding,
    Unrecorded, Usage,
};

const SCRIPTED_CALLS: Unrecorded = Unrecorded { what: "the commands that scripts in code mode ran", decides: true };
/// A fork writes its parent's rows again in one burst, under new times.
const REPLAY_MS: Time = 1000;

pub fn header(row: &Value) -> Option<Header> {
    let meta = Some(&row["payload"]).filter(|_| row["type"] == "session_meta")?;
    let spawned = &meta["source"]["subagent"];
    let parent = [&spawned["thread_spawn"]["parent_thread_id"], &meta["parent_thread_id"], &meta["forked_from_id"]]
        .into_iter()
        .find_map(Value::as_str)
        .map(str::to_owned);
    let (is_subagent, cwd) = (!spawned.is_null() && parent.is_some(), meta["cwd"].as_str().map(str::to_owned));
    Some(Header { id: string(&meta["id"]), created_at: timestamp(row), cwd, parent, is_subagent, ..Header::default() })
}

/// The time at the start of a version 7 UUID.
fn minted_at(id: &Value) -> Option<Time> {
    let id = id.as_str().filter(|id| id.len() == 36 && id.get(14..15) == Some("7"))?;
    Time::from_str_radix(&id.get(..13)?.replace('-', ""), 16).ok()
}

#[derive(Default)]
pub struct Codex {
    transcript: Option<Transcript>,
    route: Route,
    /// While a fork replays its parent: when its file and its id were made.
    replay: Option<(Time, Option<Time>)>,
    total: Value,
    /// The next item from the model belongs to a new response.
    response_ended: bool,
    billed: bool,
    marks_turns: bool,
    error: Option<Failure>,
}

impl Decoder for Codex {
    fn row(&mut self, row: &Value, emit: &mut dyn FnMut(usize, Piece)) {
        let payload = &row["payload"];
        let mut transcript = self.transcript.take().unwrap_or_else(|| {
            self.route.provider = payload["model_provider"].as_str().unwrap_or("openai").into();
            self.replay = payload["forked_from_id"]
                .is_string()
                .then(|| (timestamp(row).unwrap_or_default(), minted_at(&payload["id"])));
            Transcript::new(header(row).unwrap_or_default())
        });
        let time = transcript.time_of(row);
        self.replay.take_if(|(written, minted)| {
            minted.zip(minted_at(&payload["turn_id"])).map_or(time > *written + REPLAY_MS, |(fork, turn)| turn >= fork)
        });
        match row["type"].as_str().unwrap_or_default() {
            "turn_context" => self.route.model = payload["model"].as_str().map_or(self.route.model.clone(), Into::into),
            _ if self.replay.is_some() => drop(self.usage(&payload["info"])),
            "event_msg" => self.event(&mut transcript, payload, time),
            "response_item" => self.item(&mut transcript, payload, time),
            "compacted" => transcript.add(time, "compaction/summary", Body::Compaction(None)),
            "session_meta" | "world_state" | "inter_agent_communication_metadata" => {}
            other => transcript.note(other, Body::Unknown),
        }
        transcript.pieces.drain(..).for_each(|piece| emit(0, piece));
        self.transcript = Some(transcript);
    }

    fn finish(&mut self, emit: &mut dyn FnMut(usize, Piece)) {
        if let Some(mut transcript) = self.transcript.take() {
            transcript.finish(self.marks_turns);
            transcript.pieces.into_iter().for_each(|piece| emit(0, piece));
        }
    }
}

impl Codex {
    /// The same count is written again whenever a rate limit changes; only a new total is a new request.
    fn usage(&mut self, info: &Value) -> Option<Usage> {
        let total = Some(&info["total_token_usage"]).filter(|total| total.is_object() && **total != self.total)?;
        let earlier = std::mem::replace(&mut self.total, total.clone());
        let count = |key: &str| {
            info["last_token_usage"]
                .get(key)
                .map_or_else(|| tokens(&total[key]).saturating_sub(tokens(&earlier[key])), tokens)
        };
        let [input, cache_read, cache_write, output, reasoning] = [
            "input_tokens",
            "cached_input_tokens",
            "cache_write_input_tokens",
            "output_tokens",
            "reasoning_output_tokens",
        ]
        .map(count);
        // Its input includes what was cached, and its output the reasoning.
        Some(Usage {
            input: input.saturating_sub(cache_read + cache_write),
            output,
            cache_read,
            cache_write,
            reasoning,
        })
        .filter(|usage| usage.total() > 0)
    }

    fn event(&mut self, transcript: &mut Transcript, event: &Value, time: Time) {
        let failure = |error: &Value| Failure {
            code: error["codex_error_info"].as_str().map(str::to_uppercase),
            message: string(&error["message"]).into(),
            status: None,
        };
        match event["type"].as_str().unwrap_or_default() {
            "task_started" | "turn_started" => {
                (self.marks_turns, self.error) = (true, None);
                transcript.start_turn(time);
            }
            "user_message" => transcript.input(time, string(&event["message"]), !self.marks_turns),
            "error" => self.error = Some(failure(event)),
            "task_complete" | "turn_complete" => {
                let error = event
                    .get("error")
                    .filter(|error| error.is_object())
                    .map(failure)
                    .or(self.error.take().filter(|_| event["last_agent_message"].is_null()));
                let reason = if error.is_some() { "error" } else { "completed" };
                transcript.end_turn(Some(time), TurnEnding { error, ..ending(reason) });
            }
            "turn_aborted" => transcript.end_turn(Some(time), ending("aborted")),
            "token_count" => {
                if let Some(usage) = self.usage(&event["info"]) {
                    let response = transcript.respond(time, std::mem::replace(&mut self.billed, true));
                    (response.usage, response.route, self.response_ended) =
                        (Some(usage), Some(self.route.clone()), true);
                }
            }
            _ => {}
        }
    }

    fn item(&mut self, transcript: &mut Transcript, item: &Value, time: Time) {
        let kind = item["type"].as_str().unwrap_or_default();
        if matches!(kind, "function_call_output" | "custom_tool_call_output") {
            self.response_ended = true;
            return transcript.add(time, "tool/result", Body::CallEnded(Box::new(result(item))));
        }
        let is_call = matches!(kind, "function_call" | "custom_tool_call" | "local_shell_call");
        if !is_call && kind != "reasoning" && item["role"] != "assistant" {
            return;
        }
        let is_new = std::mem::take(&mut self.response_ended);
        self.billed &= !is_new;
        let response = transcript.respond(time, is_new);
        response.route = Some(self.route.clone());
        if !is_call {
            return response
                .content
                .append(&text_of(&item[if kind == "reasoning" { "summary" } else { "content" }]), kind == "reasoning");
        }
        response.content.blocks.other += 1;
        transcript.pieces.extend((item["name"] == "exec").then_some(Piece::Unrecorded(SCRIPTED_CALLS)));
        transcript.add(time, "tool/call", Body::CallStarted(Box::new(call(item))));
    }
}

fn call(item: &Value) -> CallStarted {
    let raw =
        item["arguments"].as_str().or(item["input"].as_str()).map_or_else(|| item["action"].to_string(), str::to_owned);
    let parsed: Value = serde_json::from_str(&raw).unwrap_or_default();
    let patch = parsed["input"]
        .as_str()
        .or(parsed["command"][1].as_str().filter(|_| parsed["command"][0] == "apply_patch"))
        .unwrap_or(&raw)
        .to_owned();
    let mut call =
        arguments::call(string(&item["call_id"]), item["name"].as_str().unwrap_or("shell").to_owned(), raw, kind_of);
    call.job_id = parsed.get("session_id").map(|id| id.to_string().replace('"', ""));
    if call.kind == ToolKind::Edit {
        let files = patch.lines().filter_map(|line| {
            ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "]
                .iter()
                .find_map(|action| line.strip_prefix(action))
        });
        call.paths = files.map(|file| ("file_path".into(), file.trim().into())).collect();
    } else if let ToolKind::Shell(_) = call.kind {
        let quoted = |word: &Value| format!("'{}'", string(word).replace('\'', r"'\''"));
        let words = parsed["command"].as_array().map(|words| words.iter().map(quoted).collect::<Vec<_>>().join(" "));
        call.command = words.or(parsed["cmd"].as_str().map(str::to_owned)).or(call.command);
    }
    call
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

/// The status is in a JSON wrapper, or in header lines before `Output:`. Without either it is unknown.
fn result(item: &Value) -> CallEnded {
    const FAILURES: [&str; 4] = [
        "apply_patch verification failed",
        "failed to parse function arguments",
        "unsupported call",
        "execution error",
    ];
    let whole = text_of(&item["output"]);
    let wrapper = serde_json::from_str::<Value>(&whole).ok().filter(|wrapper| wrapper["metadata"].is_object());
    let (head, output) = match &wrapper {
        Some(wrapper) => ("", wrapper["output"].as_str().unwrap_or_default()),
        None => whole
            .split_once("\nOutput:")
            .filter(|(head, _)| head.contains("Wall time: "))
            .map_or(("", whole.as_str()), |(head, output)| (head, output.strip_prefix('\n').unwrap_or(output))),
    };
    let field = |name: &str| head.lines().find_map(|line| line.strip_prefix(name));
    let stated: Option<i64> =
        field("Exit code: ").or(field("Process exited with code ")).and_then(|code| code.trim().parse().ok());
    let process = Process {
        exit_code: stated
            .or(wrapper.as_ref().and_then(|wrapper| wrapper["metadata"]["exit_code"].as_i64()))
            .map(|code| code as i32),
        timed_out: output.starts_with("command timed out after "),
        stopped: output.lines().take(2).any(|line| line.starts_with("aborted")) && head.is_empty() && wrapper.is_none(),
        // Its sandbox mounts folders read-only, and adds no line of its own.
        sandbox_denied: output.starts_with("failed in sandbox")
            || stated.is_some_and(|code| code != 0) && output.contains(": Read-only file system"),
        background_job: field("Process running with session ID ").map(Box::from),
        ..Process::default()
    };
    let is_bare = head.is_empty() && wrapper.is_none();
    let denial = (is_bare && (output.contains("rejected by user") || output.starts_with("patch rejected")))
        .then_some(Denial::Approval);
    let is_error = denial.is_some()
        || is_bare && FAILURES.iter().any(|failure| output.starts_with(failure))
        || process.failed() && output.starts_with("Failed to ");
    let mut ended = CallEnded {
        id: string(&item["call_id"]),
        is_error,
        denial,
        job: Some(process.clone()),
        process,
        ..CallEnded::default()
    };
    ended.content.append(output, false);
    ended
}
