//! Tool calls: the two events, and the facts that outlive their text.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Content, Failure, Millis, ShellFacts, Stamp, StepId, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Bash,
    PowerShell,
}

/// What a tool does, whatever its vendor calls it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ToolKind {
    Shell(Dialect),
    Read,
    /// Searches files.
    Search,
    Edit,
    /// Reads a background job's output.
    JobOutput,
    /// Starts a subagent that keeps a log of its own.
    Delegate,
    #[default]
    Other,
}

#[derive(Clone, Debug, Default)]
pub struct CallStarted {
    pub id: String,
    pub name: String,
    pub kind: ToolKind,
    /// Made by a program in code mode, inside another call.
    pub nested: bool,
    /// Written to the log only when it ended, so its time tells its place in the run, and its seq does not.
    pub logged_late: bool,
    /// As the model wrote them, so maybe not JSON.
    pub arguments: Text,
    /// The same for arguments that differ only in key order or spacing.
    pub arguments_hash: u64,
    pub command: Option<String>,
    pub workdir: Option<String>,
    /// The background job that it reads or stops.
    pub job_id: Option<String>,
    /// Arguments that name a file or might, as (key, value).
    pub paths: Vec<(Box<str>, Box<str>)>,
    /// What a patch says that it will do to each file.
    pub changes: Vec<(Box<str>, ChangeKind)>,
}

#[derive(Clone, Debug, Default)]
pub struct CallEnded {
    pub id: String,
    pub nested: bool,
    /// The seq of the call, where the source records it. Call ids alone can repeat.
    pub call_seq: Option<u64>,
    pub content: Content,
    pub is_error: bool,
    pub error: Option<Failure>,
    /// Made up by crash repair: the real result never came.
    pub synthetic: bool,
    pub denial: Option<Denial>,
    /// The status that the text reports. It means something only if the call ran a command.
    pub process: Process,
    /// It means something only if the call named a job.
    pub job: Option<JobReport>,
    /// The id of the session that a delegating call started, where the result tells.
    pub subagent: Option<Box<str>>,
    pub cwd: Option<String>,
    /// The parts of the text that the host wrote and no command printed, in order.
    pub markers: Vec<Range<usize>>,
    /// What an edit did to each file, where the result tells.
    pub changed: Vec<(Box<str>, ChangeKind)>,
}

/// What a result tells of a background job. The result's output is the job's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct JobReport {
    /// The default while the job runs, or if the result does not say.
    pub status: Process,
    pub output: JobOutput,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum JobOutput {
    /// What was printed since the last report.
    #[default]
    New,
    /// All that was printed so far.
    Whole,
    NotShown,
}

/// The host's own word that a background job is over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JobEnded {
    pub id: Box<str>,
    pub status: Process,
    /// All that it printed, if the host gives that too.
    pub output: Option<String>,
}

impl CallEnded {
    /// What the command itself printed.
    pub fn output(&self) -> Cow<'_, str> {
        let text = self.content.text.kept.as_str();
        let starts = [0].into_iter().chain(self.markers.iter().map(|marker| marker.end));
        let ends = self.markers.iter().map(|marker| marker.start).chain([text.len()]);
        let parts: Vec<_> =
            starts.zip(ends).filter_map(|(start, end)| text.get(start..end)).filter(|part| !part.is_empty()).collect();
        match parts[..] {
            [only] => only.into(),
            _ => parts.concat().into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    Modified,
    Removed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Denial {
    Sandbox,
    Approval,
    Hook,
    /// By a person who was asked, as opposed to a policy.
    Declined,
}

/// How a command ended. The fields are independent: a command can time out and still exit 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Process {
    pub exit_code: Option<i32>,
    pub signal: Option<Box<str>>,
    pub timed_out: bool,
    /// Ended from outside, by no signal that the log names.
    pub stopped: bool,
    pub sandbox_denied: bool,
    /// The log holds only the start of its output.
    pub output_lacks_end: bool,
    /// The host found failed tests in a part of the output that the log does not hold.
    pub hides_failed_tests: bool,
    /// Still running, as this job.
    pub background_job: Option<Box<str>>,
}

impl Process {
    pub fn exited(code: i32) -> Self {
        Self { exit_code: Some(code), ..Self::default() }
    }

    pub fn stopped() -> Self {
        Self { stopped: true, ..Self::default() }
    }

    pub fn running_as(job: &str) -> Self {
        Self { background_job: Some(job.into()), ..Self::default() }
    }

    pub fn killed(&self) -> bool {
        self.timed_out || self.stopped || self.signal.is_some()
    }

    pub fn has_ended(&self) -> bool {
        self.killed() || self.exit_code.is_some()
    }

    pub fn failed(&self) -> bool {
        self.killed() || self.exit_code.is_some_and(|code| code != 0)
    }
}

#[derive(Clone, Debug)]
pub struct ToolCall {
    pub id: Box<str>,
    pub name: Arc<str>,
    pub kind: ToolKind,
    pub nested: bool,
    /// See [`CallStarted::logged_late`].
    pub logged_late: bool,
    pub at: Stamp,
    pub step: StepId,
    pub arguments_hash: u64,
    /// The same for one command line, whatever the other arguments.
    pub command_hash: Option<u64>,
    /// The folder that relative paths start from.
    pub dir: Arc<str>,
    /// The start of the command line, or of the arguments.
    pub preview: Text,
    pub paths: Box<[(Box<str>, Box<str>)]>,
    pub shell: Option<Box<ShellFacts>>,
    pub result: Option<CallResult>,
}

#[derive(Clone, Debug)]
pub struct CallResult {
    pub at: Stamp,
    pub is_error: bool,
    pub denial: Option<Denial>,
    pub process: Option<Process>,
    pub output_bytes: u64,
    pub changed: Box<[(Box<str>, ChangeKind)]>,
    pub subagent: Option<Box<str>>,
    /// The end of the output, kept as evidence for checks and failures.
    pub excerpt: Option<Box<str>>,
}

impl CallResult {
    pub fn failed(&self) -> bool {
        self.is_error || self.denial.is_some() || self.process.as_ref().is_some_and(Process::failed)
    }
}

impl ToolCall {
    pub fn failed(&self) -> bool {
        self.result.as_ref().is_some_and(CallResult::failed)
    }

    /// Failed, and not as a search or comparison does to say "no".
    pub fn went_wrong(&self) -> bool {
        self.failed() && !self.shell.as_ref().is_some_and(|shell| shell.answered_no)
    }

    pub fn denial(&self) -> Option<Denial> {
        self.result.as_ref()?.denial
    }

    pub fn latency(&self) -> Option<Millis> {
        self.result.as_ref().map(|result| Millis::between(self.at.time, result.at.time))
    }
}
