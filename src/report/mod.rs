//! The versioned wire types. Every output is a pure function of a [`Report`].
//!
//! Stored files must open in every later release: add fields with defaults, and never rename or remove one.

mod again;
mod audit;
mod build;
mod comparison;
mod events;
mod messages;
mod own_output;
mod requests;
mod scan;
mod send_back;
mod trace;
mod turning_points;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use audit::Audit;
pub use build::{Build, Listing};
pub use comparison::{Changed, Comparison};
pub use events::{EventDetail, EventRecord, ResultStatus};
pub use messages::{MessageKind, MessageRecord};
pub use requests::{RequestRecord, flight_records};
pub use scan::{
    Digest, Failure, Group, Grouping, ScanRow, ScanSummary, Search, tell_projects_apart, worst, worst_first,
};
pub use trace::{Lane, Trace, TracedCall, TracedRequest};
pub use turning_points::TurningPoint;

use crate::analysis::{At, Context, Cost, ErrorDetail, Outcome, Stats, Totals};
use crate::model::{Language, Millis, ProblemKind, Time};
use crate::options::{CustomCheck, GateSettings, Globs, Prices};
use crate::records::{AttemptRecord, Changes, Check, ProofRecord, TableRecord};
use crate::redact::{Redacted, Redactor};
use crate::rules::{Signal, Verdict};

pub const SCHEMA_VERSION: u32 = 1;

/// `report.json`. Times are Unix milliseconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub schema_version: u32,
    pub plugin: Plugin,
    /// The time of the last event, never the clock's.
    pub generated_at: Time,
    /// The agent that ran: `dsh`, `claude-code` or `codex`. Null in a report of release 0.1.0.
    #[serde(default)]
    pub source: Option<Redacted>,
    /// The `labels` option.
    #[serde(default)]
    pub labels: BTreeMap<Redacted, Redacted>,
    pub session: SessionInfo,
    pub outcome: Outcome,
    pub stats: Stats,
    pub events: Vec<EventRecord>,
    pub events_truncated: Option<Truncation>,
    /// The first 500 results with the status `error` among those that `events` leaves out, with the start of their text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dropped_errors: Vec<EventRecord>,
    #[serde(default)]
    pub artifacts: Vec<Artifact>,
    /// The start of every prompt and every send-back, however `events` is trimmed. Null before release 0.3.0.
    #[serde(default)]
    pub messages: Option<Vec<MessageRecord>>,
    /// The calls around each change of a check's state, and around each edit that a failure followed.
    #[serde(default)]
    pub turning_points: Vec<TurningPoint>,
    pub turns: Vec<TurnRecord>,
    pub subagents: Vec<Subagent>,
    pub totals: Totals,
    pub overview: Overview,
    /// Null if no request reported its usage.
    pub context: Option<Context>,
    pub data_quality: DataQuality,
    pub requests: Vec<RequestRecord>,
    pub requests_truncated: Option<Truncation>,
    pub checks: Vec<Check>,
    /// Runs of checks that count for none: on stashed code, of a scratch file, or with no tests. Bounded like a `history`.
    #[serde(default, serialize_with = "crate::records::bounded")]
    #[schemars(with = "Vec<AttemptRecord>")]
    pub uncounted_attempts: Vec<AttemptRecord>,
    /// Null in a report of release 0.1.0.
    #[serde(default)]
    pub changes: Option<Changes>,
    /// What became of each test in our own runs. Absent if we ran none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<TableRecord>,
    /// Whether a test shows the change. Absent unless code changed and we ran the gate's commands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof: Option<ProofRecord>,
    /// What `verify` judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub git: Option<GitInfo>,
    /// The name of the file beside this report that holds the output of our own runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub own_runs_file: Option<String>,
    /// What goes into that file. Only the process that made the runs has it.
    #[serde(skip)]
    pub own_runs_output: Option<Redacted>,
    /// The session is of dsh's web profile, where `/gate accept` accepts a finding.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub accepts_in_chat: bool,
    /// How often the agent was sent back to its work.
    #[serde(default)]
    pub sent_back: u64,
    pub signals: Vec<Signal>,
    pub verdict: Verdict,
    /// The settings that the verdict was reached under.
    pub gate: GateSettings,
    #[serde(default)]
    pub audit: AuditSettings,
    /// The prices that `totals.cost` was reached under.
    #[serde(default)]
    pub prices: Prices,
    /// Only in a report that was built from a log with its evidence.
    #[serde(skip)]
    pub trace: Option<Trace>,
}

impl Report {
    /// What `check` exits with.
    pub fn exit_code(&self) -> u8 {
        self.verdict.exit_code(&self.outcome)
    }

    /// False for a command that left no log, or a change that was read from git. Such a run has no steps or tokens.
    pub fn has_log(&self) -> bool {
        !matches!(self.source.as_deref(), Some("run" | "verify"))
    }

    pub fn is_of_verify(&self) -> bool {
        self.source.as_deref() == Some("verify")
    }

    /// The working time and that of our own runs.
    pub fn total_time(&self) -> Millis {
        Millis(self.working_time().0 + self.overview.own_runs_ms.unwrap_or_default().0)
    }

    /// How long the run worked, without the time that a session lay idle between turns.
    pub fn working_time(&self) -> Millis {
        self.overview.turn_time_ms.unwrap_or(self.overview.run_duration_ms)
    }

    /// The run's cost for people, such as `1.25` or `at least 1.25 (unpriced: m2)`. `None` if no price is set.
    pub fn cost_text(&self, language: Language) -> Option<String> {
        Some(self.totals.cost.as_ref()?.phrase().get(language).to_owned())
    }
}

/// A limit with no prices needs it too, to say what is unpriced.
fn cost_if_wanted(root: &Stats, subagents: &[Subagent], options: &crate::options::Options) -> Option<Cost> {
    let is_wanted = !options.prices.is_empty() || options.gate.max_cost.is_some();
    let sessions = [root].into_iter().chain(subagents.iter().map(|subagent| &subagent.stats));
    is_wanted.then(|| Cost::of(sessions, &options.prices))
}

fn shown_labels(options: &crate::options::Options, redactor: &Redactor) -> BTreeMap<Redacted, Redacted> {
    let shown = |(name, value): (&String, &String)| (redactor.name(name), redactor.name_under(name, value));
    options.labels.iter().map(shown).collect()
}

/// The audit's options that decided what a check and a change are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AuditSettings {
    pub checks: Vec<CustomCheck>,
    pub ignore_changes: Globs,
}

impl AuditSettings {
    fn of(options: &crate::options::Audit, redactor: &Redactor) -> Self {
        let masked = |check: &CustomCheck| CustomCheck { command: redactor.name(&check.command).to_string(), ..*check };
        Self { checks: options.checks.iter().map(masked).collect(), ignore_changes: options.ignore_changes.clone() }
    }
}

impl Default for AuditSettings {
    fn default() -> Self {
        Self { checks: Vec::new(), ignore_changes: crate::options::Audit::default().ignore_changes }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GitInfo {
    /// Null if HEAD is detached.
    pub branch: Option<Redacted>,
    /// HEAD. What the working tree has beyond it is judged too.
    pub commit: Redacted,
    /// `--base`, as it was typed.
    pub base: Redacted,
    pub merge_base: Redacted,
    /// The workspace's path from the repository's top; empty if it is the top.
    pub folder: Redacted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Plugin {
    pub name: Redacted,
    pub version: Redacted,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SessionInfo {
    pub id: Redacted,
    pub cwd: Option<Redacted>,
    pub cwd_name: Option<Redacted>,
    pub created_at: Option<Time>,
    /// When its first turn began; null if it has none.
    pub started_at: Option<Time>,
    /// When its last turn ended, or the last event of a turn that is open.
    pub ended_at: Option<Time>,
    /// The length of `events` before any trimming.
    pub event_count: u64,
    pub parent_session: Option<Redacted>,
    pub agent_preset: Option<Redacted>,
    pub delegation_depth: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Truncation {
    pub kept: u64,
    pub total: u64,
    pub dropped: u64,
}

impl Truncation {
    pub fn of<T>(window: &crate::fold::Window<T>) -> Option<Self> {
        let (total, dropped) = (window.total(), window.dropped());
        (dropped > 0).then_some(Self { kept: total - dropped, total, dropped })
    }
}

/// A path that a message or a tool result mentions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Artifact {
    pub path: Redacted,
    pub kind: ArtifactKind,
    pub size: Option<u64>,
    pub references: u64,
}

/// `unknown` if the path was not looked up, which only a live run does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ArtifactKind {
    File,
    Dir,
    Missing,
    Unknown,
}

/// Every turn is listed, however `events` is trimmed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TurnRecord {
    pub turn: u32,
    pub started_at: Time,
    /// Null, like `reason`, for a turn that never ended.
    pub latency_ms: Option<Millis>,
    pub reason: Option<Redacted>,
    pub error: Option<ErrorDetail>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Subagent {
    pub id: Redacted,
    pub parent: Option<Redacted>,
    pub label: Option<Redacted>,
    pub outcome: Outcome,
    pub stats: Stats,
    pub turns: Vec<TurnRecord>,
}

/// What an audit shows beyond `stats`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Overview {
    pub title: Option<Redacted>,
    /// The start of the first prompt.
    pub task: Option<Redacted>,
    /// The start of the agent's closing words.
    pub answer: Option<Redacted>,
    /// The messages with which the agent was sent back.
    pub sent_back_at: Vec<At>,
    /// Of the last request, like `model`.
    pub provider: Option<Redacted>,
    pub model: Option<Redacted>,
    /// Turns with a step that ended, as dsh counts them.
    pub closed_turns: u64,
    pub closed_steps: u64,
    pub steps_with_usage: u64,
    pub failures_by_tool: BTreeMap<Redacted, u64>,
    /// From the start of the first turn to the end of the last, subagents included.
    pub run_duration_ms: Millis,
    /// The time in which a turn of any session was open. Null in a report of release 0.1.0.
    pub turn_time_ms: Option<Millis>,
    /// The time of our own runs, which `turn_time_ms` leaves out. Absent if there were none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_runs_ms: Option<Millis>,
    /// False if the input does not record checks, so that an empty `checks` proves nothing.
    pub knows_checks: bool,
}

/// Of the session and its subagents.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DataQuality {
    pub format_version: Option<u32>,
    pub torn_tail: bool,
    pub unknown_event_types: BTreeMap<Redacted, u64>,
    pub problems: Vec<ProblemRecord>,
    /// Rows that could not be read, and results that belong to no call.
    pub skipped_rows: u64,
    /// What the format of another agent's log does not record.
    #[serde(skip_serializing_if = "std::collections::BTreeSet::is_empty")]
    pub not_recorded: std::collections::BTreeSet<Redacted>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ProblemRecord {
    pub kind: ProblemKind,
    /// Such as `line 12`, `byte 4096` or `seq 40`.
    pub at: Redacted,
    pub message: Redacted,
}
