//! One row of a log, or one live event, to an [`Event`].

use std::borrow::Cow;

use serde::de::IgnoredAny;
use xxhash_rust::xxh3::xxh3_64;

use super::types::{Kind, look_up, may_decide};
use super::wire::{self, Block, Data, Envelope, Members, Raw, has_text};
use super::{markers, tools};
use crate::model::{
    AbortCause, AssistantMessage, Body, Content, EndReason, Event, Failure, FailureCode, Finish, Header, JobEnded,
    Route, Stamp, StepId, Stream, Time, Todo, TurnEnding, UserMessage,
};
use crate::source::json::{self, describe, read, word};

/// The plugin that gives notice of a job's end.
const JOBS: &str = "tool-jobs";

pub enum Row {
    /// `cut_in_log`: the header does not say how many events are inherited; the last [`Row::ForkCut`] does.
    Header {
        header: Box<Header>,
        cut_in_log: bool,
    },
    Event(Event),
    ForkCut(Event),
}

/// Without `with_reasoning`, the model's reasoning is left undecoded.
pub fn decode(line: &str, with_reasoning: bool) -> Result<Row, String> {
    if let Some(event) = super::packed::decode(line) {
        return Ok(Row::Event(event));
    }
    let row = match serde_json::from_str::<Envelope<Data>>(line) {
        Ok(row) => row,
        // The data of a type that no figure depends on may have any shape.
        Err(error) => match serde_json::from_str::<Envelope<IgnoredAny>>(line) {
            Ok(bare)
                if look_up(&bare.type_name).is_none_or(|(kind, _)| {
                    matches!(
                        kind,
                        Kind::LogOnly
                            | Kind::Continued
                            | Kind::DeveloperMessage
                            | Kind::Title
                            | Kind::Descriptor
                            | Kind::JobSettled
                            | Kind::ApprovalPolicy
                            | Kind::PlanMode
                    )
                }) =>
            {
                Envelope {
                    type_name: bare.type_name,
                    seq: bare.seq,
                    time: bare.time,
                    data: None,
                    surface_op: None,
                    source_event_seqs: None,
                    ignorable: bare.ignorable,
                }
            }
            _ => return Err(describe(&error)),
        },
    };
    if row.type_name == "session" {
        return header(line);
    }
    let (Some(seq), Some(time)) = (row.seq, row.time) else { return Err("it has no seq or no time".into()) };
    let at = Stamp { seq, time: json::time(time) };
    let event = |type_name, width, body| Event { at, width, type_name, row_hash: xxh3_64(line.as_bytes()), body };
    let Some((kind, name)) = look_up(&row.type_name) else {
        let names_folder = row.data.is_some_and(|data| data.cwd.is_some());
        let decides = !json::is_true(row.ignorable) && (names_folder || may_decide(&row.type_name));
        let body = if decides { Body::UnknownButDeciding } else { Body::Unknown };
        return Ok(Row::Event(event(Cow::Owned(row.type_name.into_owned()), 1, body)));
    };
    let data = row.data.unwrap_or_default();
    let is_fork_cut = kind == Kind::EndSeed && data.inherited;
    let width = if kind == Kind::PackedChunks { data.texts.map_or(1, |members| members.count.max(1)) } else { 1 };
    let replaces = row.surface_op.is_some_and(|operation| operation.get().starts_with('{'));
    let body = match kind {
        // A pruned result is logged again; the first one stands.
        Kind::Result if replaces => Body::LogOnly,
        Kind::Result => {
            tools::result(data, false, read::<Vec<u64>>(row.source_event_seqs).and_then(|seqs| seqs.first().copied()))
        }
        kind => body(kind, data, at.time, with_reasoning),
    };
    let event = event(Cow::Borrowed(name), width, body);
    Ok(if is_fork_cut { Row::ForkCut(event) } else { Row::Event(event) })
}

fn header(line: &str) -> Result<Row, String> {
    let wire: wire::Header = serde_json::from_str(line).map_err(|error| describe(&error))?;
    let header = Header {
        id: wire.id,
        format_version: wire.version,
        created_at: wire.created_at.map(json::time),
        cwd: wire.cwd,
        parent: wire.parent_session,
        is_subagent: wire.origin.as_deref() == Some("subagent"),
        // A live root has none, and its log says 0.
        delegation_depth: wire.delegation_depth.or(Some(0)),
        agent_preset: wire.agent_preset,
        inherited_events: wire.seed_length.unwrap_or_default(),
    };
    Ok(Row::Header { header: Box::new(header), cut_in_log: wire.is_seeded && wire.seed_length.is_none() })
}

fn body(kind: Kind, data: Data, time: Time, with_reasoning: bool) -> Body {
    let step = StepId { turn: data.turn.unwrap_or_default(), step: data.step.unwrap_or_default() };
    let text = |raw: Raw| read::<String>(raw).unwrap_or_default();
    match kind {
        Kind::Chunk => Body::Chunks(chunk(&data.chunk.unwrap_or_default(), time)),
        Kind::PackedChunks => Body::Chunks(packed(time, &data.dt, data.texts.unwrap_or_default(), data.name)),
        Kind::Attempt => Body::Attempt(stream(&data.stream)),
        Kind::TurnStart => Body::TurnStart { turn: step.turn },
        Kind::TurnEnd => Body::TurnEnd { turn: step.turn, ending: Box::new(ending(data.reason)) },
        Kind::StepStart => Body::StepStart(step),
        Kind::StepEnd => Body::StepEnd(step),
        Kind::UserMessage => {
            let (blocks, source) = message_parts(data);
            let content = content(&blocks, with_reasoning);
            let from_person = source.as_ref().is_none_or(|source| source.kind == "user");
            let is_about_job = source.is_some_and(|source| source.kind == JOBS || word(source.plugin) == JOBS);
            let job = if is_about_job { markers::job_notice(&content.text.kept) } else { None };
            Body::UserMessage(Box::new(UserMessage { content, from_person, job }))
        }
        Kind::AssistantMessage => {
            let (usage, interrupted, stream) = (data.usage.map(Into::into), data.interrupted, stream(&data.stream));
            let (blocks, source) = message_parts(data);
            let (route, content) = (source.and_then(|source| route(*source)), content(&blocks, with_reasoning));
            Body::AssistantMessage(Box::new(AssistantMessage { step, route, content, usage, interrupted, stream }))
        }
        Kind::SystemMessage => {
            let system_hash = Some(
                message_parts(data).0.iter().fold(0, |hash: u64, block| hash.rotate_left(1) ^ raw_hash(block.text)),
            );
            Body::RequestHeader { route: None, tools_hash: None, system_hash }
        }
        Kind::RequestHeader => {
            let header = data.header.unwrap_or_default();
            let system_hash = header.system.map(|system| raw_hash(Some(system)));
            Body::RequestHeader {
                route: header.config.and_then(route),
                tools_hash: Some(raw_hash(header.tools)),
                system_hash,
            }
        }
        Kind::RequestContext => Body::RequestContext {
            route: Route { provider: text(data.provider).into(), model: text(data.model).into() },
            context_window: data.context_window,
        },
        Kind::Call | Kind::NestedCall => tools::call(data, kind == Kind::NestedCall),
        Kind::Result | Kind::NestedResult => tools::result(data, kind == Kind::NestedResult, None),
        Kind::Retry => Body::RetryScheduled(failure(data.error).map(Box::new)),
        Kind::RetryStarted => Body::RetryStarted,
        Kind::Todos => Body::Todos(
            data.todos.into_iter().map(|todo| Todo { content: todo.content.into(), status: todo.status }).collect(),
        ),
        Kind::Summary => Body::Compaction(data.usage.map(Into::into)),
        Kind::Prune => Body::Pruning,
        Kind::Title if data.title.is_some() => Body::Title(text(data.title).into()),
        Kind::Descriptor if data.label.is_some() => Body::Label(text(data.label).into()),
        Kind::Child => Body::SubagentAnnounced { id: read(data.child_id).filter(|_| text(data.mode) != "external") },
        Kind::ApprovalAsked => Body::ApprovalAsked { id: text(data.id), call_id: data.call_id.unwrap_or_default() },
        Kind::ApprovalDecided if matches!(text(data.outcome).as_str(), "rejected" | "unavailable") => {
            Body::ApprovalRefused { id: text(data.id), was_answered: word(data.outcome) == "rejected" }
        }
        Kind::PlanMode => Body::PlanMode { is_on: data.active },
        Kind::ApprovalPolicy => Body::ApprovalPolicy { asks_person: word(data.policy) == "ask" },
        // A job that the host's shutdown ended has no result of its own.
        Kind::JobSettled if word(data.cause) != "teardown" => {
            let status = markers::job_status(word(data.status), &text(data.detail));
            Body::JobEnded(Box::new(JobEnded { id: text(data.job_id).into(), status, output: None }))
        }
        Kind::HookResult
            if text(data.point) == "PreToolUse" && matches!(text(data.outcome).as_str(), "block" | "deny") =>
        {
            Body::HookBlocked
        }
        Kind::Directory if data.cwd.is_some() => Body::DirectoryChanged(text(data.cwd)),
        Kind::Root if data.cwd.is_some() => Body::RootMoved(text(data.cwd)),
        Kind::Root => Body::UnknownButDeciding,
        Kind::Continued => Body::ContinuedByPerson,
        Kind::Title
        | Kind::Descriptor
        | Kind::JobSettled
        | Kind::ApprovalDecided
        | Kind::HookResult
        | Kind::Directory
        | Kind::DeveloperMessage
        | Kind::EndSeed
        | Kind::LogOnly => Body::LogOnly,
    }
}

/// A message lies under `message`, or is the data itself.
fn message_parts(data: Data) -> (Vec<Block>, Option<Box<wire::Source>>) {
    data.message.map_or((data.content, data.source), |message| (message.content, message.source))
}

fn raw_hash(raw: Raw) -> u64 {
    raw.map_or(0, |raw| xxh3_64(raw.get().as_bytes()))
}

fn route(source: wire::Source) -> Option<Route> {
    Some(Route {
        provider: read::<String>(source.provider).unwrap_or_default().into(),
        model: read::<String>(source.model)?.into(),
    })
}

pub fn failure(raw: Raw) -> Option<Failure> {
    read::<wire::Failure>(raw).map(Into::into)
}

pub fn content(blocks: &[Block], with_reasoning: bool) -> Content {
    let mut content = Content::default();
    for block in blocks {
        let (count, text) = match block.type_name {
            "text" => (&mut content.blocks.text, Some(&mut content.text.kept)),
            "reasoning" => (&mut content.blocks.reasoning, with_reasoning.then_some(&mut content.reasoning.kept)),
            "image" => (&mut content.blocks.image, None),
            _ => (&mut content.blocks.other, None),
        };
        *count += 1;
        if let Some(text) = text {
            let more: String = read(block.text).unwrap_or_default();
            if text.is_empty() { *text = more } else { text.extend(["\n", &more]) }
        }
    }
    content
}

fn ending(raw: Raw) -> TurnEnding {
    let Some(reason) = read::<wire::Reason>(raw) else {
        return EndReason::named(&read::<String>(raw).unwrap_or_else(|| "unknown".into())).into();
    };
    let cause = read::<wire::Reason>(reason.reason).map(|cause| AbortCause::named(&cause.kind));
    match reason.kind.as_str() {
        // The earliest logs have this as a kind of its own.
        "disposed" => TurnEnding::aborted_by(AbortCause::Disposed),
        kind => TurnEnding { reason: EndReason::named(kind), cause, error: reason.error.map(Into::into) },
    }
}

fn chunk(chunk: &wire::Chunk, time: Time) -> Stream {
    let is_token = chunk.type_name.ends_with("-delta") && (has_text(chunk.text) || chunk.name.is_some());
    let finish = read::<wire::Reason>(chunk.reason).map(|reason| match reason.kind.as_str() {
        "tool-calls" => Finish::ToolCalls,
        "max-tokens" => Finish::MaxTokens,
        "aborted" => Finish::Aborted,
        "error" => {
            Finish::Failed(reason.error.map(|error| FailureCode::from(&Failure::from(error))).unwrap_or_default())
        }
        _ => Finish::Stop,
    });
    let (at, usage) = (Some(time), chunk.usage.map(Into::into));
    Stream { chunks: 1, first_at: at, last_at: at, first_token_at: at.filter(|_| is_token), usage, finish }
}

fn packed(start: Time, gaps: &[f64], members: Members, tool_name: Raw) -> Stream {
    let time_of = |member: usize| json::time(start as f64 + gaps.iter().take(member).sum::<f64>());
    let first_token = if tool_name.is_some() { Some(0) } else { members.first_token };
    Stream {
        chunks: members.count,
        first_at: Some(start),
        last_at: Some(time_of(gaps.len())),
        first_token_at: first_token.map(time_of),
        ..Stream::default()
    }
}

fn stream(entries: &[wire::StreamEntry]) -> Stream {
    let mut stream = Stream::default();
    for entry in entries {
        stream.extend(match &entry.chunk {
            Some(single) => chunk(single, json::time(entry.time)),
            None => packed(json::time(entry.time), &entry.dt, entry.texts.unwrap_or_default(), entry.name),
        });
    }
    stream
}
