//! The one event type. Every source decodes to it, live or from a file.

use std::borrow::Cow;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CallEnded, CallStarted, JobEnded, Stamp, StepId, Text, Time, Usage};

/// How the message starts with which we send an agent back to its work.
pub const SEND_BACK_MARK: &str = "[dsh-inquest] ";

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
    JobEnded(Box<JobEnded>),
    /// Who answers from now on when a call needs approval.
    ApprovalPolicy {
        asks_person: bool,
    },
    PlanMode {
        is_on: bool,
    },
    ApprovalAsked {
        id: String,
        call_id: String,
    },
    ApprovalRefused {
        id: String,
        /// False if there was nobody to ask.
        was_answered: bool,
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
    /// The subagent that this call started could only look, and has given its result.
    ReadOnlySubagentReturned {
        call_id: String,
    },
    /// Tokens that belong to no request of the log, such as an advisor's, or a total that only the end gives.
    Billed {
        model: Arc<str>,
        usage: Usage,
    },
    DirectoryChanged(String),
    /// The session goes on in another checkout, such as a worktree.
    RootMoved(String),
    /// A person has asked for a failed turn to go on, with no message.
    ContinuedByPerson,
    /// A documented type that changes no figure.
    LogOnly,
    Unknown,
    /// Its name or its fields suggest that a gate needs it.
    UnknownButDeciding,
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TurnEnding {
    pub reason: EndReason,
    pub cause: Option<AbortCause>,
    pub error: Option<Failure>,
}

impl TurnEnding {
    pub fn completed(&self) -> bool {
        self.reason == EndReason::Completed
    }

    pub fn failed(error: Failure) -> Self {
        Self { error: Some(error), ..EndReason::Error.into() }
    }

    pub fn aborted_by(cause: AbortCause) -> Self {
        Self { cause: Some(cause), ..EndReason::Aborted.into() }
    }
}

impl From<EndReason> for TurnEnding {
    fn from(reason: EndReason) -> Self {
        Self { reason, cause: None, error: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EndReason {
    Completed,
    Error,
    MaxTokens,
    Blocked,
    Aborted,
    /// The process died, and the host closed the turn later.
    Interrupted,
    /// A fork closes the turn that it copied half of.
    Forked,
    /// A word that this release does not know.
    Other(String),
}

impl EndReason {
    pub fn named(word: &str) -> Self {
        let known = [
            Self::Completed,
            Self::Error,
            Self::MaxTokens,
            Self::Blocked,
            Self::Aborted,
            Self::Interrupted,
            Self::Forked,
        ];
        known.into_iter().find(|reason| reason.word() == Ok(word)).unwrap_or_else(|| Self::Other(word.to_owned()))
    }

    /// As reports spell it. The error is a word from the log, which may need masking.
    pub fn word(&self) -> Result<&'static str, &str> {
        Ok(match self {
            Self::Completed => "completed",
            Self::Error => "error",
            Self::MaxTokens => "max-tokens",
            Self::Blocked => "blocked",
            Self::Aborted => "aborted",
            Self::Interrupted => "interrupted",
            Self::Forked => "forked",
            Self::Other(word) => return Err(word),
        })
    }
}

/// Who aborted a turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AbortCause {
    User,
    Parent,
    Hook,
    /// The host shut down.
    Disposed,
    Other(String),
}

impl AbortCause {
    pub fn named(word: &str) -> Self {
        let known = [Self::User, Self::Parent, Self::Hook, Self::Disposed];
        known.into_iter().find(|cause| cause.word() == word).unwrap_or_else(|| Self::Other(word.to_owned()))
    }

    pub fn word(&self) -> &str {
        match self {
            Self::User => "user",
            Self::Parent => "parent",
            Self::Hook => "hook",
            Self::Disposed => "disposed",
            Self::Other(word) => word,
        }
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

#[derive(Clone, Debug, Default)]
pub struct UserMessage {
    pub content: Content,
    /// False for text that the host injected.
    pub from_person: bool,
    /// The end of a job, if the message is the host's notice of that.
    pub job: Option<JobEnded>,
}

impl UserMessage {
    /// A source takes the host's own wrapping off a Stop hook's words, so the mark comes first.
    pub fn sends_back(&self) -> bool {
        self.content.text.kept.starts_with(SEND_BACK_MARK)
    }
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
