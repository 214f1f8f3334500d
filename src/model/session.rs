//! Everything that the fold knows of one session.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Millis, Route, Stamp, StepId, Stream, Text, Time, ToolCall, TurnEnding, Usage};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Header {
    pub id: String,
    pub format_version: Option<u32>,
    pub created_at: Option<Time>,
    pub cwd: Option<String>,
    pub parent: Option<String>,
    /// A parent alone makes a user's fork, which is no subagent.
    pub is_subagent: bool,
    pub delegation_depth: Option<u32>,
    pub agent_preset: Option<String>,
    /// Events with a lower seq were copied from the parent.
    pub inherited_events: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Session {
    pub header: Header,
    pub title: Option<Text>,
    pub label: Option<Text>,
    /// The start of the first prompt from a person.
    pub task: Option<Text>,
    /// The start of the last text that the model wrote.
    pub answer: Option<Text>,
    /// The messages with which we sent the agent back to its work.
    pub sent_back: Vec<Stamp>,
    /// The start of each send-back, and of each prompt if events are kept.
    pub messages: Vec<Message>,
    pub route: Option<Route>,
    pub last_event: Option<Stamp>,
    /// Events that a report could list.
    pub listed_events: u64,
    pub events_by_type: BTreeMap<Cow<'static, str>, u64>,
    pub user_messages: u64,
    pub assistant_messages: u64,
    pub turns: Vec<Turn>,
    pub steps: Vec<Step>,
    pub requests: Vec<Request>,
    pub compactions: Vec<Compaction>,
    /// By model: tokens that belong to no request or compaction.
    pub other_usage: BTreeMap<Arc<str>, Usage>,
    pub calls: Vec<ToolCall>,
    pub timing: Timing,
    pub announced_subagents: Vec<(Option<String>, Stamp)>,
    /// The ids of calls whose subagent could only look, and gave its result.
    pub read_only_delegations: HashSet<String>,
    /// A call was denied because no sandbox could be set up, whatever it would have done.
    pub lacks_sandbox: bool,
    /// The checkouts that it moved to, resolved.
    pub later_roots: Vec<String>,
    /// Paths that the text mentions, and how often.
    pub artifacts: IndexMap<String, u64>,
    pub quality: Quality,
    /// It stands for a command that left no log, or for a change that was read from git.
    pub has_no_log: bool,
    /// The agent may only plan, and change nothing.
    pub is_planning: bool,
    /// Only for a root whose workspace was watched.
    pub watched: Option<Arc<super::Watched>>,
}

impl Session {
    pub fn open_turn(&self) -> Option<&Turn> {
        self.turns.last().filter(|turn| turn.end.is_none())
    }

    /// The resolved workspace; empty if the log does not name it.
    pub fn workspace(&self) -> String {
        super::path::resolve("", self.header.cwd.as_deref().unwrap_or_default())
    }

    pub fn top_level_calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.calls.iter().filter(|call| !call.nested)
    }
}

/// What a person typed, or what we sent the agent back with.
#[derive(Clone, Debug)]
pub struct Message {
    pub at: Stamp,
    pub turn: u32,
    /// The step that was open, if any.
    pub step: Option<u32>,
    pub text: Text,
    pub sends_back: bool,
}

#[derive(Clone, Debug)]
pub struct Turn {
    pub number: u32,
    pub start: Stamp,
    pub end: Option<(Stamp, TurnEnding)>,
    /// A person's message is in it, as opposed to a notice alone.
    pub prompted: bool,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub id: StepId,
    pub start: Stamp,
    pub end: Option<Stamp>,
}

/// One model request. It holds no content.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub step: StepId,
    /// From 1 within the step.
    pub attempt: u32,
    pub start: Stamp,
    pub ended_at: Option<Time>,
    pub prefix: Prefix,
    pub context_window: Option<u64>,
    pub stream: Stream,
}

/// What a provider's prompt cache depends on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prefix {
    pub route: Route,
    pub tools_hash: u64,
    pub system_hash: u64,
    /// How often the history had been rewritten.
    pub rewrites: u64,
}

#[derive(Clone, Debug)]
pub struct Compaction {
    pub at: Stamp,
    pub usage: Option<Usage>,
}

/// The same figures as dsh's own `sessionStats`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Timing {
    pub llm_ms: Millis,
    pub tool_ms: Millis,
    pub ttft_ms: Millis,
    pub ttft_steps: u64,
    pub decode_ms: Millis,
    pub decode_tokens: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Quality {
    pub unrecorded: std::collections::BTreeSet<Unrecorded>,
    pub torn_tail: bool,
    pub skipped_rows: u64,
    pub unknown_event_types: BTreeMap<String, u64>,
    pub problems: Vec<Problem>,
}

/// Something that a log's format does not record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unrecorded {
    pub what: &'static str,
    /// A gate needs it, so the verdict cannot be a pass.
    pub decides: bool,
}

/// It keeps a session whose gate was refused from passing.
pub const GATE_REFUSED: Unrecorded =
    Unrecorded { what: "a verdict by its gate, whose config was refused; stderr or `/gate` says why", decides: true };

impl Quality {
    const MAX_PROBLEMS: usize = 100;

    pub fn report(&mut self, problem: Problem) {
        self.skipped_rows += u64::from(matches!(problem.kind, ProblemKind::BadRow | ProblemKind::RowOverLimit));
        match self.problems.len() {
            ..Self::MAX_PROBLEMS => self.problems.push(problem),
            Self::MAX_PROBLEMS => self
                .problems
                .push(Problem { message: format!("{}; later problems are not listed", problem.message), ..problem }),
            _ => {}
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub kind: ProblemKind,
    /// Such as `line 12`, `byte 4096` or `seq 40`.
    pub at: String,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ProblemKind {
    Corruption,
    BadRow,
    RowOverLimit,
    Gap,
    Repeat,
    Overlap,
    UnknownVersion,
    /// The plugin failed on an event of a live run.
    Internal,
}
