//! What `codex exec --json` prints: items as they start and end, with no times.

use std::collections::HashSet;
use std::io;

use super::items::Item;
use super::row::failure;
use super::wire::Payload;
use crate::model::{Body, CallEnded, CallStarted, Denial, EndReason, Header, ToolKind, TurnEnding, Unrecorded, Usage};
use crate::source::json::{describe, read as field, string, word};
use crate::source::transcript::{LastAnswer, Transcript, each_row};
use crate::source::{Emit, Log};

const LEFT_OUT: Unrecorded = Unrecorded {
    what: "the prompt, times, the folders of commands, and calls that a hook or the sandbox stopped",
    decides: false,
};

enum Event {
    Thread(String),
    TurnStarted,
    /// With the thread's tokens so far.
    TurnCompleted(Usage),
    TurnFailed(TurnEnding),
    Text(String),
    Reasoning(String),
    Call {
        item: Box<Item>,
        is_over: bool,
    },
    Bookkeeping,
    Unknown(String),
}

pub fn is_event(type_name: &str) -> bool {
    ["thread.", "turn.", "item."].iter().any(|start| type_name.starts_with(start))
}

pub fn thread_id(line: &str) -> Option<String> {
    if let Ok(Event::Thread(id)) = parse(line) { Some(id) } else { None }
}

fn parse(line: &str) -> Result<Event, String> {
    let event: Payload = serde_json::from_str(line).map_err(|error| describe(&error))?;
    Ok(match word(event.type_name) {
        "thread.started" => Event::Thread(string(event.thread_id)),
        "turn.started" => Event::TurnStarted,
        "turn.completed" => Event::TurnCompleted(event.usage.objects().map(Usage::from).sum()),
        "turn.failed" => Event::TurnFailed(TurnEnding::failed(failure(&event.error.into_object().unwrap_or_default()))),
        stage @ ("item.started" | "item.completed") => {
            item(&event.item.into_object().unwrap_or_default(), stage == "item.completed")
        }
        "item.updated" | "error" => Event::Bookkeeping,
        _ => Event::Unknown(string(event.type_name)),
    })
}

fn item(item: &Payload, is_over: bool) -> Event {
    let call = match word(item.type_name) {
        "agent_message" if is_over => return Event::Text(string(item.text)),
        "reasoning" if is_over => return Event::Reasoning(string(item.text)),
        "command_execution" => Item::command(item, None, None),
        "file_change" => Item::patch(item, None).map(|mut patch| {
            // A patch that does not fit makes no item, and one that was refused is only called failed.
            patch.ended.denial = patch.ended.is_error.then_some(Denial::Approval);
            patch
        }),
        "collab_tool_call" | "mcp_tool_call" => Some(tool(item)),
        _ => None,
    };
    call.map_or(Event::Bookkeeping, |item| Event::Call { item: Box::new(item), is_over })
}

fn tool(item: &Payload) -> Item {
    let name: String = field(item.tool).unwrap_or_default();
    let kind = if name == "spawn_agent" { ToolKind::Delegate } else { ToolKind::Other };
    let arguments = item.arguments.map_or("", |arguments| arguments.get());
    let arguments_hash = xxhash_rust::xxh3::xxh3_64(arguments.as_bytes());
    let call = CallStarted { name, kind, arguments: arguments.into(), arguments_hash, ..CallStarted::default() };
    Item::new(string(item.id), call, CallEnded { is_error: word(item.status) == "failed", ..CallEnded::default() })
}

pub fn read(log: &Log, emit: Emit) -> io::Result<()> {
    let mut thread = None;
    each_row(log, &parse, emit, |event, emit| {
        let thread = thread.get_or_insert_with(|| Thread::new(&event));
        thread.take(event);
        thread.transcript.flush(0, emit);
    })?;
    if let Some(Thread { mut transcript, .. }) = thread {
        transcript.finish(LastAnswer::LeavesTurnOpen);
        transcript.flush(0, emit);
    }
    Ok(())
}

struct Thread {
    transcript: Transcript,
    open_calls: HashSet<String>,
    /// A result has come, so what follows is taken for a new response.
    response_ended: bool,
}

impl Thread {
    fn new(first: &Event) -> Self {
        let id = if let Event::Thread(id) = first { id.clone() } else { String::new() };
        let mut transcript = Transcript::new(Header { id, ..Header::default() });
        transcript.lack(LEFT_OUT);
        Self { transcript, open_calls: HashSet::new(), response_ended: false }
    }

    fn take(&mut self, event: Event) {
        let Self { transcript, open_calls, response_ended } = self;
        match event {
            Event::TurnStarted => transcript.start_turn(0),
            Event::TurnCompleted(total) => {
                transcript.bill("".into(), total.beyond(transcript.billed()));
                transcript.end_turn(None, EndReason::Completed.into());
            }
            Event::TurnFailed(ending) => transcript.end_turn(None, ending),
            Event::Text(text) => transcript.respond(0, std::mem::take(response_ended)).content.append_text(text),
            Event::Reasoning(text) => {
                transcript.respond(0, std::mem::take(response_ended)).content.append_reasoning(text)
            }
            Event::Call { item, is_over } => {
                let Item { call, ended, .. } = *item;
                if open_calls.insert(call.id.clone()) {
                    transcript.respond(0, std::mem::take(response_ended)).content.blocks.other += 1;
                    transcript.call(0, call);
                }
                if is_over {
                    open_calls.remove(&ended.id);
                    *response_ended = true;
                    transcript.result(0, ended);
                }
            }
            Event::Unknown(type_name) => transcript.note(type_name, Body::Unknown),
            Event::Thread(_) | Event::Bookkeeping => {}
        }
    }
}
