//! Code mode, where the model calls `exec` with JavaScript. Items record what a script ran, but only when that ends,
//! and not at all if a hook or the sandbox stopped it. The script's text and its output fill those holes,
//! and are all there is in the first versions, which write no item for a command.

use super::items::{self, Item};
use super::printout::{self, Chunk, Printout};
use super::{results, spelled};
use crate::model::{CallEnded, CallStarted, Denial, Dialect, JobEnded, Process, Time, ToolKind, Unrecorded};
use crate::source::patch::{self, Changes};
use crate::source::printed::sandbox_did_not_start;
use crate::source::transcript::Transcript;

const UNNAMED_FAILURE: Unrecorded =
    Unrecorded { what: "a command that a script put together, and that failed", decides: true };
const UNSPELLED: Unrecorded = Unrecorded { what: "the commands that scripts in code mode put together", decides: true };
const MAX_COMMANDS: usize = 256;

#[derive(Default)]
pub struct Scripts {
    /// The log has an item for each command.
    pub has_items: bool,
    /// A script may have run a command or a patch that it does not spell out.
    may_hide_work: bool,
    /// Of the scripts that still run, what they have printed so far, and their text.
    printed: Vec<String>,
    text: String,
    /// When the scripts that still run began.
    began_at: Option<Time>,
    /// What they spell out, and no item has shown yet.
    awaited_commands: Vec<spelled::Command>,
    awaited_patch: Changes,
    saw_patch: bool,
    polls_jobs: bool,
    /// The exit codes of their items.
    seen_codes: Vec<i64>,
    /// Only the script's output will tell who refused them.
    refused: Vec<Item>,
    running: Vec<Running>,
    made_calls: u64,
}

/// A command that was left running.
struct Running {
    job: String,
    line: String,
    /// So far. An item has all of it again.
    output: String,
}

impl Scripts {
    pub fn new(has_items: bool) -> Self {
        Self { has_items, ..Self::default() }
    }

    pub fn begin(&mut self, time: Time, script: &str) {
        self.began_at.get_or_insert(time);
        let commands = spelled::commands(script);
        if !self.has_items {
            self.may_hide_work |= commands.len() > MAX_COMMANDS || !spelled::names_every_command(script, &commands);
            self.text.push_str(script);
        }
        self.awaited_commands.extend(commands.into_iter().take(MAX_COMMANDS));
        self.polls_jobs |= script.contains("write_stdin");
        if script.contains("apply_patch") {
            self.awaited_patch.extend(patch::changes(&script.replace("\\n", "\n")));
        }
    }

    pub fn take_item(&mut self, transcript: &mut Transcript, time: Time, mut item: Item) {
        let command = item.call.command.as_ref();
        let by_job = self.running.iter().position(|running| Some(&running.job) == item.job.as_ref());
        let awaited = self.awaited_commands.iter().position(|awaited| Some(&awaited.line) == command);
        let by_command = || {
            self.running.iter().position(|running| running.job.starts_with(UNNAMED) && Some(&running.line) == command)
        };
        let running = if awaited.is_some() { by_job } else { by_job.or_else(by_command) };
        self.seen_codes.extend(item.ended.process.exit_code.map(i64::from));
        if let Some(running) = running {
            return end_job(transcript, &self.running.remove(running).job, item);
        }
        if let Some(awaited) = awaited {
            self.awaited_commands.remove(awaited);
        }
        if item.call.kind == ToolKind::Edit {
            self.awaited_patch.clear();
            self.saw_patch = true;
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
        if self.began_at.is_none() {
            return;
        }
        if blocks.first().is_some_and(|head| head.starts_with("Script running")) {
            return self.printed.extend(blocks[1..].iter().cloned());
        }
        let error = blocks.iter().find_map(|block| block.split_once("Script error:\n")).map(|(_, error)| error);
        let denial = error.and_then(|error| results::refusal(error, is_unattended));
        // A refusal is thrown, so it belongs to the first thing that is not accounted for.
        let mut unplaced = if self.refused.is_empty() { denial } else { None };
        for mut item in std::mem::take(&mut self.refused) {
            item.ended.denial = denial.or(item.ended.denial);
            add(transcript, time, item);
        }
        let is_told_by_text =
            !self.has_items && denial.is_none() && !blocks.iter().any(|block| sandbox_did_not_start(block));
        if is_told_by_text {
            self.read_printout(transcript, time, blocks, dialect, error.is_some());
        }
        let mut chunks = if is_told_by_text { Vec::new() } else { self.unaccounted_chunks(blocks) }.into_iter();
        for command in std::mem::take(&mut self.awaited_commands) {
            let line = &command.line;
            let ended = match chunks.next() {
                Some(Chunk { session_id: Some(job), output, .. }) => self.leave_running(job.to_string(), line, output),
                Some(chunk) => results::ran(chunk.exit_code, chunk.output),
                None if error.is_some() => match unplaced.take() {
                    Some(denial) => items::refused(denial),
                    None => continue,
                },
                None if blocks.iter().any(|block| comes_from_sandbox(block)) => items::refused(Denial::Sandbox),
                None => self.leave_running(format!("{UNNAMED}{}", self.made_calls), line, String::new()),
            };
            self.add_own(transcript, time, call_of(command, dialect), ended);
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
        (self.began_at, self.polls_jobs, self.saw_patch) = (None, false, false);
        (self.seen_codes, self.printed, self.text) = Default::default();
    }

    /// Settles the commands, the poll and the patch of a script in a log without items.
    fn read_printout(
        &mut self,
        transcript: &mut Transcript,
        time: Time,
        blocks: &[String],
        dialect: Dialect,
        threw: bool,
    ) {
        // The last wait's time is not the commands', so the head of a script that yielded is left out.
        let blocks = match &self.printed[..] {
            [] => blocks.to_vec(),
            earlier => [&[String::new()], earlier, blocks.get(1..).unwrap_or_default()].concat(),
        };
        let commands = std::mem::take(&mut self.awaited_commands);
        if commands.is_empty() {
            self.read_poll(transcript, &blocks);
        }
        let printouts = printout::of_each(&self.text, &blocks, commands.len());
        for (command, printout) in commands.into_iter().zip(printouts) {
            let ended = match printout {
                Printout::Chunk(Chunk { session_id: Some(job), output, .. }) => {
                    self.leave_running(job.to_string(), &command.line, output)
                }
                Printout::Chunk(chunk) => results::ran(chunk.exit_code, chunk.output),
                Printout::Output(output) => results::ran(None, output),
                Printout::Ended => CallEnded {
                    process: Process { output_lacks_end: true, ..Process::default() },
                    ..CallEnded::default()
                },
                Printout::MayStillRun => {
                    self.leave_running(format!("{UNNAMED}{}", self.made_calls), &command.line, String::new())
                }
            };
            self.add_own(transcript, time, call_of(command, dialect), ended);
        }
        let changes = std::mem::take(&mut self.awaited_patch);
        if !changes.is_empty() {
            self.add_own(
                transcript,
                time,
                items::patch_call(changes),
                CallEnded { is_error: threw, ..CallEnded::default() },
            );
        } else if self.text.contains("tools.apply_patch") && !self.saw_patch && !threw {
            self.may_hide_work = true;
        }
    }

    fn read_poll(&mut self, transcript: &mut Transcript, blocks: &[String]) {
        let polled = spelled::polled_job(&self.text);
        let Some(place) = self.running.iter().position(|running| Some(&running.job) == polled.as_ref()) else { return };
        for chunk in printout::chunks(blocks) {
            self.running[place].output.push_str(&chunk.output);
            if chunk.exit_code.is_some() {
                let Running { job, output, .. } = self.running.remove(place);
                let status = results::ran(chunk.exit_code, String::new()).process;
                return transcript.end_job(JobEnded { id: job.into(), status, output: Some(output) });
            }
        }
    }

    pub fn finish(&self, transcript: &mut Transcript) {
        if self.may_hide_work && !self.has_items {
            transcript.lack(UNSPELLED);
        }
    }

    /// Those of commands that have just been left running, and of failures that have no item.
    fn unaccounted_chunks(&mut self, blocks: &[String]) -> Vec<Chunk> {
        let mut chunks = printout::chunks(blocks);
        chunks.retain(|chunk| match (chunk.session_id, chunk.exit_code) {
            (Some(id), _) => !self.running.iter().any(|running| running.job == id.to_string()),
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
        let ended = CallEnded { process: Process::running_as(&job), ..results::ran(None, output.clone()) };
        if self.running.len() == MAX_COMMANDS {
            self.running.remove(0);
        }
        self.running.push(Running { job, line: line.to_owned(), output });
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

fn call_of(command: spelled::Command, dialect: Dialect) -> CallStarted {
    CallStarted { workdir: command.workdir, ..items::command_call(command.line, dialect) }
}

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
