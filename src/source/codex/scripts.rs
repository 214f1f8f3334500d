//! Code mode, where the model calls `exec` with JavaScript. Items record what a script ran, but only when that ends,
//! and not at all if a hook or the sandbox stopped it. The script's text and its output fill those holes.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::items::{self, Item};
use super::results;
use crate::model::{CallEnded, CallStarted, Denial, Dialect, JobEnded, Process, Time, ToolKind, Unrecorded};
use crate::source::patch::{self, Changes};
use crate::source::printed::sandbox_did_not_start;
use crate::source::transcript::Transcript;

const UNNAMED_FAILURE: Unrecorded =
    Unrecorded { what: "a command that a script put together, and that failed", decides: true };
const MAX_COMMANDS: usize = 256;

/// What `tools.exec_command` returns, if the script prints that as it is.
#[derive(Deserialize)]
struct Chunk {
    exit_code: Option<i64>,
    session_id: Option<u64>,
    output: String,
    #[serde(rename = "wall_time_seconds")]
    _wall_time: f64,
}

#[derive(Default)]
pub struct Scripts {
    /// When the scripts that still run began.
    began_at: Option<Time>,
    /// What they spell out, and no item has shown yet.
    awaited_commands: Vec<String>,
    awaited_patch: Changes,
    polls_jobs: bool,
    /// The exit codes of their items.
    seen_codes: Vec<i64>,
    /// Only the script's output will tell who refused them.
    refused: Vec<Item>,
    /// The commands that were left running, with their jobs' ids.
    running: Vec<(String, String)>,
    made_calls: u64,
}

impl Scripts {
    pub fn begin(&mut self, time: Time, script: &str) {
        self.began_at.get_or_insert(time);
        self.awaited_commands.extend(spelled_commands(script).take(MAX_COMMANDS));
        self.polls_jobs |= script.contains("write_stdin");
        if script.contains("apply_patch") {
            self.awaited_patch.extend(patch::changes(&script.replace("\\n", "\n")));
        }
    }

    pub fn take_item(&mut self, transcript: &mut Transcript, time: Time, mut item: Item) {
        let command = item.call.command.as_ref();
        let by_job = self.running.iter().position(|(job, _)| Some(job) == item.job.as_ref());
        let awaited = self.awaited_commands.iter().position(|awaited| Some(awaited) == command);
        let by_command =
            || self.running.iter().position(|(job, line)| job.starts_with(UNNAMED) && Some(line) == command);
        let running = if awaited.is_some() { by_job } else { by_job.or_else(by_command) };
        self.seen_codes.extend(item.ended.process.exit_code.map(i64::from));
        if let Some(running) = running {
            let (job, _) = self.running.remove(running);
            return end_job(transcript, &job, item);
        }
        if let Some(awaited) = awaited {
            self.awaited_commands.remove(awaited);
        }
        if item.call.kind == ToolKind::Edit {
            self.awaited_patch.clear();
        }
        if was_ended_by_shutdown(transcript, &item) {
            item.ended.process = Process::running_as(&item.call.id);
        }
        if item.ended.denial == Some(Denial::Approval) && self.began_at.is_some() {
            self.refused.push(item);
        } else {
            add(transcript, time, item);
        }
    }

    /// Takes the output of `exec` or `wait`. A script that yields goes on, and is settled by a later output.
    pub fn end(
        &mut self,
        transcript: &mut Transcript,
        time: Time,
        blocks: &[String],
        dialect: Dialect,
        is_unattended: bool,
    ) {
        if self.began_at.is_none() || blocks.first().is_some_and(|head| head.starts_with("Script running")) {
            return;
        }
        let error = blocks.iter().find_map(|block| block.split_once("Script error:\n")).map(|(_, error)| error);
        let denial = error.and_then(|error| results::refusal(error, is_unattended));
        // A refusal is thrown, so it belongs to the first thing that is not accounted for.
        let mut unplaced = if self.refused.is_empty() { denial } else { None };
        for mut item in std::mem::take(&mut self.refused) {
            item.ended.denial = denial.or(item.ended.denial);
            add(transcript, time, item);
        }
        let mut chunks = self.unaccounted_chunks(blocks).into_iter();
        for line in std::mem::take(&mut self.awaited_commands) {
            let ended = match chunks.next() {
                Some(Chunk { session_id: Some(job), output, .. }) => self.leave_running(job.to_string(), &line, output),
                Some(chunk) => results::ran(chunk.exit_code, chunk.output),
                None if error.is_some() => match unplaced.take() {
                    Some(denial) => items::refused(denial),
                    None => continue,
                },
                None if blocks.iter().any(|block| comes_from_sandbox(block)) => items::refused(Denial::Sandbox),
                None => self.leave_running(format!("{UNNAMED}{}", self.made_calls), &line, String::new()),
            };
            self.add_own(transcript, time, items::command_call(line, dialect), ended);
        }
        if chunks.any(|chunk| chunk.exit_code.is_some()) {
            transcript.lack(UNNAMED_FAILURE);
        }
        let changes = std::mem::take(&mut self.awaited_patch);
        if !changes.is_empty()
            && let Some(denial) = unplaced
        {
            self.add_own(transcript, time, items::patch_call(changes), items::refused(denial));
        }
        (self.began_at, self.polls_jobs, self.seen_codes) = (None, false, Vec::new());
    }

    /// Those of commands that have just been left running, and of failures that have no item.
    fn unaccounted_chunks(&mut self, blocks: &[String]) -> Vec<Chunk> {
        let lines = blocks.iter().flat_map(|block| block.lines()).filter(|line| line.starts_with('{'));
        let mut chunks: Vec<Chunk> = lines.filter_map(|line| serde_json::from_str(line).ok()).collect();
        chunks.retain(|chunk| match (chunk.session_id, chunk.exit_code) {
            (Some(id), _) => !self.running.iter().any(|(job, _)| *job == id.to_string()),
            (None, Some(0) | None) => false,
            (None, Some(code)) => match self.seen_codes.iter().position(|seen| *seen == code) {
                Some(seen) => {
                    self.seen_codes.remove(seen);
                    false
                }
                // A poll repeats the status of a job whose item came earlier.
                None => !self.polls_jobs,
            },
        });
        chunks
    }

    fn leave_running(&mut self, job: String, line: &str, output: String) -> CallEnded {
        let ended = CallEnded { process: Process::running_as(&job), ..results::ran(None, output) };
        if self.running.len() == MAX_COMMANDS {
            self.running.remove(0);
        }
        self.running.push((job, line.to_owned()));
        ended
    }

    fn add_own(&mut self, transcript: &mut Transcript, time: Time, call: CallStarted, ended: CallEnded) {
        self.made_calls += 1;
        let item = Item::new(format!("script-{}", self.made_calls), call, ended);
        add(transcript, time, Item { started_at: self.began_at, ..item });
    }

    /// A turn's end leaves no script running.
    pub fn abandon(&mut self, transcript: &mut Transcript, time: Time, dialect: Dialect) {
        self.end(transcript, time, &[], dialect, true);
    }
}

/// Starts the made-up id of a job whose own the script did not print.
const UNNAMED: &str = "unnamed-";

fn comes_from_sandbox(output: &str) -> bool {
    sandbox_did_not_start(output) || results::was_denied_a_write(output)
}

/// Codex kills what still runs when it exits. That is no result of the command's.
fn was_ended_by_shutdown(transcript: &Transcript, item: &Item) -> bool {
    !transcript.in_turn() && item.ended.process.stopped
}

pub fn end_job(transcript: &mut Transcript, job: &str, item: Item) {
    if !was_ended_by_shutdown(transcript, &item) {
        let output = Some(item.ended.output().into_owned());
        transcript.end_job(JobEnded { id: job.into(), status: item.ended.process, output });
    }
}

fn add(transcript: &mut Transcript, time: Time, Item { call, ended, started_at, .. }: Item) {
    transcript.call(started_at.unwrap_or(time), CallStarted { nested: true, logged_late: true, ..call });
    transcript.result(time, CallEnded { nested: true, ..ended });
}

/// The values of `cmd` that are plain strings.
fn spelled_commands(script: &str) -> impl Iterator<Item = String> {
    static CMD: LazyLock<Regex> = LazyLock::new(|| {
        let literal = r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`"#;
        Regex::new(&format!(r#"(?s)[{{,]\s*["']?cmd["']?\s*:\s*({literal})\s*[,}}]"#)).expect("the pattern is valid")
    });
    let searched = if script.contains("exec_command") { script } else { "" };
    CMD.captures_iter(searched).filter_map(|found| string_value(&found[1]))
}

/// `None` for a template, and for escapes that only an interpreter would get right.
fn string_value(literal: &str) -> Option<String> {
    if let Ok(value) = serde_json::from_str(literal) {
        return Some(value);
    }
    if literal.starts_with('`') && literal.contains("${") {
        return None;
    }
    let (mut value, mut letters) = (String::new(), literal[1..literal.len() - 1].chars());
    while let Some(letter) = letters.next() {
        value.push(match (letter == '\\').then(|| letters.next()) {
            None => letter,
            Some(Some('n')) => '\n',
            Some(Some('t')) => '\t',
            Some(escaped) => escaped.filter(char::is_ascii_punctuation)?,
        });
    }
    Some(value)
}

#[cfg(test)]
#[test]
fn only_commands_that_are_spelled_out_are_taken_from_a_script() {
    let script = r#"tools.exec_command({"cmd":"a \"b\""}); f({ tty: true, cmd: 'c\'d\n' }); f({cmd: `e`});
        f({cmd: `g ${h}`}); f({cmd: "i" + j}); f({cmd})"#;
    assert_eq!(spelled_commands(script).collect::<Vec<_>>(), ["a \"b\"", "c'd\n", "e"]);
}
