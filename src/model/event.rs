//! The one event type. Every source decodes to it, live or from a file.

use std::borrow::Cow;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CallEnded, CallStarted, Stamp, StepId, Text, Time, Usage};

#[derive(Clone, Debug)]
pub struct Event {
    pub at: Stamp,
    /// How many seqs the row uses: more than one for a packed run of chunks.
    pub width: u64,
    /// The source's own name for the event.
    pub type_name: Cow<'static, str>,
    /// Tells a repeated row from a different one with the same seq.
    pub row_hash: u64,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub enum Body {
    TurnStart {
        turn: u32,
    },
    TurnEnd {
        turn: u32,
        ending: Box<TurnEnding>,
    },
    StepStart(StepId),
    StepEnd(StepId),
    UserMessage(Box<UserMessage>),
    AssistantMessage(Box<AssistantMessage>),
    /// A part of the running request's stream.
    Chunks(Stream),
    /// A whole request that gave no message.
    Attempt(Stream),
    RetryScheduled(Option<Box<Failure>>),
    RetryStarted,
    /// What later requests will be sent with. `None` leaves a part as it was.
    RequestHeader {
        route: Option<Route>,
        tools_hash: Option<u64>,
        system_hash: Option<u64>,
    },
    RequestContext {
        route: Route,
        context_window: Option<u64>,
    },
    CallStarted(Box<CallStarted>),
    CallEnded(Box<CallEnded>),
    ApprovalAsked {
        id: String,
        call_id: String,
    },
    ApprovalRefused {
        id: String,
    },
    /// A hook stopped the newest call before it ran.
    HookBlocked,
    Todos(Vec<Todo>),
    /// A summary replaced a part of the history.
    Compaction(Option<Usage>),
    /// Pruning replaced a part of the history.
    Pruning,
    Title(Text),
    /// The task's name, in a subagent's own log.
    Label(Text),
    /// `id` is absent for a subagent that keeps no log.
    SubagentAnnounced {
        id: Option<String>,
    },
    DirectoryChanged(String),
    /// A documented type that changes no figure.
    LogOnly,
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Route {
    pub provider: Arc<str>,
    pub model: Arc<str>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Failure {
    pub code: Option<String>,
    pub message: Text,
    pub status: Option<u16>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TurnEnding {
    /// `completed`, `error`, `max-tokens`, `blocked`, `aborted`, `interrupted`, `forked`, or a newer kind.
    pub reason: String,
    /// Who aborted the turn: `user`, `parent`, `hook` or `disposed`.
    pub cause: Option<String>,
    pub error: Option<Failure>,
}

impl TurnEnding {
    pub fn completed(&self) -> bool {
        self.reason == "completed"
    }
}

/// How many content blocks of each kind a message has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Blocks {
    pub text: u32,
    pub reasoning: u32,
    pub image: u32,
    pub other: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Content {
    pub text: Text,
    pub reasoning: Text,
    pub blocks: Blocks,
}

#[derive(Clone, Debug)]
pub struct UserMessage {
    pub content: Content,
    /// False for text that the host injected.
    pub from_person: bool,
}

#[derive(Clone, Debug, Default)]
pub struct AssistantMessage {
    pub step: StepId,
    pub route: Option<Route>,
    pub content: Content,
    pub usage: Option<Usage>,
    pub interrupted: bool,
    pub stream: Stream,
}

/// What a run of stream chunks tells, without their text.
#[derive(Clone, Debug, Default)]
pub struct Stream {
    pub chunks: u64,
    pub first_at: Option<Time>,
    pub last_at: Option<Time>,
    pub first_token_at: Option<Time>,
    pub usage: Option<Usage>,
    pub finish: Option<Finish>,
}

impl Stream {
    pub fn extend(&mut self, later: Stream) {
        self.chunks += later.chunks;
        self.first_at = self.first_at.or(later.first_at);
        self.last_at = later.last_at.or(self.last_at);
        self.first_token_at = self.first_token_at.or(later.first_token_at);
        self.usage = later.usage.or(self.usage);
        self.finish = later.finish.or(self.finish.take());
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finish {
    Stop,
    ToolCalls,
    MaxTokens,
    Aborted,
    Failed(FailureCode),
}

/// What may be kept of a failed request: no text that a provider wrote.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FailureCode {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<Box<str>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
}

impl FailureCode {
    /// Keeps the code only if it is a short upper-case identifier, which leaves no room for prose.
    pub fn new(code: Option<&str>, status: Option<u16>) -> Self {
        let is_identifier = |code: &&str| {
            code.len() <= 40
                && code.starts_with(|first: char| first.is_ascii_uppercase())
                && code.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
        };
        Self { code: code.filter(is_identifier).map(Box::from), status }
    }
}

impl From<&Failure> for FailureCode {
    fn from(failure: &Failure) -> Self {
        Self::new(failure.code.as_deref(), failure.status)
    }
}

#[derive(Clone, Debug)]
pub struct Todo {
    pub content: Text,
    pub status: String,
}
