//! An entry of `events`, which is also a line of `events.ndjson`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::analysis::{ErrorDetail, shown_reason};
use crate::fold::Entry;
use crate::model::{Blocks, Body, Millis, Session, StepId, Time, Usage};
use crate::options::ArgsMode;
use crate::redact::{Redacted, Redactor};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EventRecord {
    /// The event's number in the session's log.
    pub seq: u64,
    pub time: Time,
    #[serde(flatten)]
    pub detail: EventDetail,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum EventDetail {
    TurnStart {
        turn: u32,
    },
    TurnEnd {
        turn: u32,
        reason: Redacted,
        error: Option<ErrorDetail>,
        /// Who aborted the turn.
        cause: Option<Redacted>,
        latency_ms: Option<Millis>,
        /// Whether `reason` is `completed`.
        #[serde(default)]
        complete: bool,
    },
    StepStart {
        turn: u32,
        step: u32,
    },
    StepEnd {
        turn: u32,
        step: u32,
        latency_ms: Option<Millis>,
    },
    UserMessage {
        turn: Option<u32>,
        step: Option<u32>,
        text: Redacted,
        reasoning: Option<Redacted>,
        #[serde(default)]
        blocks: Blocks,
    },
    AssistantMessage {
        turn: Option<u32>,
        step: Option<u32>,
        provider: Option<Redacted>,
        model: Option<Redacted>,
        latency_ms: Option<Millis>,
        usage: Option<Usage>,
        text: Redacted,
        reasoning: Option<Redacted>,
        #[serde(default)]
        blocks: Blocks,
        stream: Option<StreamRecord>,
    },
    /// In `events.ndjson` this is written before its result, so `latency_ms` and `undelivered` are provisional.
    ToolCall {
        turn: Option<u32>,
        step: Option<u32>,
        call_id: Redacted,
        tool: Redacted,
        args_mode: ShownArgs,
        /// Null unless `args_mode` is `full`.
        #[serde(default)]
        args: Value,
        args_summary: Redacted,
        latency_ms: Option<Millis>,
        #[serde(default)]
        undelivered: bool,
    },
    ToolResult {
        turn: Option<u32>,
        step: Option<u32>,
        call_id: Redacted,
        /// Null for a result whose call is not in the log.
        tool: Option<Redacted>,
        /// `error` if the host flagged one; a command that exits non-zero is not flagged.
        status: ResultStatus,
        latency_ms: Option<Millis>,
        text: Redacted,
        #[serde(default)]
        blocks: Blocks,
        error: Option<ErrorDetail>,
        exit_code: Option<i32>,
        signal: Option<Redacted>,
        #[serde(default)]
        timed_out: bool,
        #[serde(default)]
        denied: bool,
    },
    TodoWrite {
        count: u64,
        todos: Vec<TodoRecord>,
    },
    RequestContext {
        provider: Option<Redacted>,
        model: Option<Redacted>,
        context_window: Option<u64>,
    },
    /// Only with `events.include_log_only`.
    Other {
        #[serde(rename = "type")]
        type_name: Redacted,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ShownArgs {
    Full,
    Truncate,
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ResultStatus {
    Success,
    Error,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StreamRecord {
    pub chunk_count: u64,
    pub first_chunk_at: Option<Time>,
    pub last_chunk_at: Option<Time>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TodoRecord {
    pub content: Redacted,
    pub status: Redacted,
}

impl EventDetail {
    pub const KINDS: [&str; 11] = [
        "turn_start",
        "turn_end",
        "step_start",
        "step_end",
        "user_message",
        "assistant_message",
        "tool_call",
        "tool_result",
        "todo_write",
        "request_context",
        "other",
    ];
}

impl EventRecord {
    pub fn of(entry: &Entry, session: &Session, redactor: &Redactor) -> Self {
        let numbers = |id: StepId| (Some(id.turn).filter(|turn| *turn > 0), Some(id.step).filter(|step| *step > 0));
        let call = entry.call.and_then(|index| session.calls.get(index));
        let ((turn, step), latency_ms) = (numbers(call.map_or(entry.step, |call| call.step)), entry.latency);
        let name = |name: &str| redactor.name(name);
        let detail = match &entry.event.body {
            Body::TurnStart { turn } => EventDetail::TurnStart { turn: *turn },
            Body::TurnEnd { turn, ending } => EventDetail::TurnEnd {
                turn: *turn,
                reason: shown_reason(ending, redactor),
                error: ending.error.as_ref().map(|error| ErrorDetail::of(error, redactor)),
                cause: ending.cause.as_ref().map(|cause| name(cause.word())),
                latency_ms,
                complete: ending.completed(),
            },
            Body::StepStart(id) => EventDetail::StepStart { turn: id.turn, step: id.step },
            Body::StepEnd(id) => EventDetail::StepEnd { turn: id.turn, step: id.step, latency_ms },
            Body::UserMessage(message) => {
                let content = &message.content;
                EventDetail::UserMessage {
                    turn,
                    step,
                    text: redactor.text(&content.text),
                    reasoning: Some(redactor.text(&content.reasoning)),
                    blocks: content.blocks,
                }
            }
            Body::AssistantMessage(message) => EventDetail::AssistantMessage {
                turn,
                step,
                provider: message.route.as_ref().map(|route| name(&route.provider)),
                model: message.route.as_ref().map(|route| name(&route.model)),
                latency_ms,
                usage: message.stream.usage,
                text: redactor.text(&message.content.text),
                reasoning: Some(redactor.text(&message.content.reasoning)),
                blocks: message.content.blocks,
                stream: Some(StreamRecord {
                    chunk_count: message.stream.chunks,
                    first_chunk_at: message.stream.first_at,
                    last_chunk_at: message.stream.last_at,
                }),
            },
            Body::CallStarted(started) => {
                let (args, args_summary) = redactor.arguments(&started.arguments);
                let args_mode = match redactor.args_mode() {
                    ArgsMode::Full => ShownArgs::Full,
                    ArgsMode::Truncate => ShownArgs::Truncate,
                    ArgsMode::Hide => ShownArgs::Hidden,
                };
                let latency_ms = call.and_then(|call| call.latency());
                let (call_id, tool, args) = (name(&started.id), name(&started.name), args.unwrap_or_default());
                EventDetail::ToolCall {
                    turn,
                    step,
                    call_id,
                    tool,
                    args_mode,
                    args,
                    args_summary,
                    latency_ms,
                    undelivered: latency_ms.is_none(),
                }
            }
            Body::CallEnded(ended) => {
                let process = call.and_then(|call| call.result.as_ref()?.process.as_ref());
                EventDetail::ToolResult {
                    turn,
                    step,
                    call_id: name(&ended.id),
                    tool: call.map(|call| name(&call.name)),
                    status: if ended.is_error { ResultStatus::Error } else { ResultStatus::Success },
                    latency_ms,
                    text: redactor.text(&ended.content.text),
                    blocks: ended.content.blocks,
                    error: ended.error.as_ref().map(|error| ErrorDetail::of(error, redactor)),
                    exit_code: process.and_then(|process| process.exit_code),
                    signal: process.and_then(|process| process.signal.as_deref()).map(name),
                    timed_out: process.is_some_and(|process| process.timed_out),
                    denied: call.and_then(|call| call.denial()).or(ended.denial).is_some(),
                }
            }
            Body::Todos(todos) => EventDetail::TodoWrite {
                count: todos.len() as u64,
                todos: todos
                    .iter()
                    .map(|todo| TodoRecord { content: redactor.text(&todo.content), status: name(&todo.status) })
                    .collect(),
            },
            Body::RequestContext { route, context_window } => EventDetail::RequestContext {
                provider: Some(name(&route.provider)),
                model: Some(name(&route.model)),
                context_window: *context_window,
            },
            _ => EventDetail::Other { type_name: name(&entry.event.type_name) },
        };
        Self { seq: entry.event.at.seq, time: entry.event.at.time, detail }
    }

    /// The line for `events.ndjson`. A call is not undelivered there: its result has not had its chance.
    pub fn streamed(entry: &Entry, session: &Session, redactor: &Redactor) -> Self {
        let mut record = Self::of(entry, session, redactor);
        if let EventDetail::ToolCall { undelivered, .. } = &mut record.detail {
            *undelivered = false;
        }
        record
    }
}
