//! One row of a rollout, as far as it can be understood without the others.

use std::sync::Arc;

use serde_json::Value;

use super::calls::{self, Request};
use super::items::Item;
use super::wire::{self, Block, Payload};
use crate::model::{Failure, Header, Time, Usage};
use crate::source::json::{describe, read, string, timestamp, word};
use crate::source::shape::Shape;

pub struct Row {
    pub time: Option<Time>,
    pub ordinal: Option<u64>,
    /// When the id of its turn was made.
    pub turn_minted_at: Option<Time>,
    pub said: Said,
}

pub enum Said {
    Meta(Box<Meta>),
    Settings {
        model: Option<Arc<str>>,
        cwd: Option<String>,
    },
    TurnStarted {
        context_window: Option<u64>,
    },
    TurnCompleted {
        error: Option<Failure>,
        has_answer: bool,
    },
    TurnAborted,
    Error(Failure),
    Prompt(String),
    /// What a Stop hook told the model, so that the turn went on.
    HookPrompts(Vec<String>),
    Text {
        text: String,
        phase: Phase,
    },
    Reasoning(String),
    Call(Box<Request>),
    /// The texts of a result's blocks.
    Output {
        call_id: String,
        blocks: Vec<String>,
    },
    Item(Box<Item>),
    /// The tokens of one response.
    Billed {
        response_id: String,
        usage: Usage,
    },
    /// The thread's tokens so far, written again whenever a rate limit changes.
    Counted {
        total: Usage,
        last: Option<Usage>,
        context_window: Option<u64>,
    },
    Compacted {
        summary: String,
        response_id: Option<String>,
    },
    Bookkeeping,
    Unknown(String),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Phase {
    Commentary,
    FinalAnswer,
    #[default]
    Unstated,
}

#[derive(Default)]
pub struct Meta {
    pub header: Header,
    pub provider: Option<Arc<str>>,
    pub is_fork: bool,
    /// A fork's rows before this one are its parent's.
    pub first_own_ordinal: Option<u64>,
    /// It has an item for each command and patch, those of scripts too.
    pub has_items: bool,
    /// Nobody could be asked for an approval.
    pub is_unattended: bool,
}

/// The time at the start of a version 7 UUID.
pub fn minted_at(id: &str) -> Option<Time> {
    if id.len() != 36 || id.get(14..15) != Some("7") {
        return None;
    }
    Time::from_str_radix(&id.get(..13)?.replace('-', ""), 16).ok()
}

pub fn parse(line: &str) -> Result<Row, String> {
    let row: wire::Row = serde_json::from_str(line).map_err(|error| describe(&error))?;
    let (time, payload) = (timestamp(row.timestamp), row.payload.into_object().unwrap_or_default());
    let turn_minted_at = minted_at(word(payload.turn_id));
    let said = match word(row.type_name) {
        "event_msg" => event(payload, time),
        "response_item" => response_item(payload),
        "session_meta" => Said::Meta(Box::new(meta(&payload, time))),
        "turn_context" => {
            Said::Settings { model: read::<String>(payload.model).map(Into::into), cwd: read(payload.cwd) }
        }
        "token_usage_record" => Said::Billed {
            response_id: string(payload.response_id),
            usage: payload.usage.objects().map(Usage::from).sum(),
        },
        "compacted" => Said::Compacted { summary: string(payload.message), response_id: read(payload.response_id) },
        "world_state" | "inter_agent_communication" | "inter_agent_communication_metadata" => Said::Bookkeeping,
        _ => Said::Unknown(string(row.type_name)),
    };
    Ok(Row { time, ordinal: read(row.ordinal), turn_minted_at, said })
}

fn meta(payload: &Payload, created_at: Option<Time>) -> Meta {
    let source: Value = read(payload.source).unwrap_or_default();
    let spawned_by = source["subagent"]["thread_spawn"]["parent_thread_id"].as_str().map(str::to_owned);
    let header = Header {
        id: string(payload.id),
        created_at,
        cwd: read(payload.cwd),
        parent: spawned_by.or(read(payload.parent_thread_id)).or(read(payload.forked_from_id)),
        is_subagent: !source["subagent"].is_null(),
        ..Header::default()
    };
    Meta {
        header,
        provider: read::<String>(payload.model_provider).map(Into::into),
        is_fork: payload.forked_from_id.is_some(),
        first_own_ordinal: read(payload.subagent_history_start_ordinal),
        has_items: word(payload.history_mode) == "paginated",
        is_unattended: source == "exec",
    }
}

pub fn failure(error: &Payload) -> Failure {
    let code = read::<String>(error.codex_error_info).map(|code| code.to_uppercase());
    Failure { code, message: string(error.message).into(), status: None }
}

fn event(event: Payload, time: Option<Time>) -> Said {
    let item = |item: Option<Item>| item.map_or(Said::Bookkeeping, |item| Said::Item(Box::new(item)));
    match word(event.type_name) {
        "task_started" | "turn_started" => Said::TurnStarted { context_window: read(event.model_context_window) },
        "task_complete" | "turn_complete" => Said::TurnCompleted {
            error: event.error.objects().next().map(failure),
            has_answer: event.last_agent_message.is_some(),
        },
        "turn_aborted" => Said::TurnAborted,
        "error" => Said::Error(failure(&event)),
        "user_message" => Said::Prompt(string(event.message)),
        "token_count" => match event.info.into_object() {
            Some(wire::Counts { total_token_usage: Some(total), last_token_usage, model_context_window }) => {
                Said::Counted {
                    total: (&total).into(),
                    last: last_token_usage.as_ref().map(Into::into),
                    context_window: read(model_context_window),
                }
            }
            _ => Said::Bookkeeping,
        },
        "exec_command_end" => item(Item::command(&event, None, time)),
        "patch_apply_end" => item(Item::patch(&event, None)),
        "item_completed" => {
            let (started_at, done) = (read(event.started_at_ms), event.item.into_object().unwrap_or_default());
            match word(done.type_name) {
                "UserMessage" => Said::Prompt(done.content.into_text(Block::words)),
                "CommandExecution" => item(Item::command(&done, started_at, time)),
                "FileChange" => item(Item::patch(&done, started_at)),
                _ => Said::Bookkeeping,
            }
        }
        _ => Said::Bookkeeping,
    }
}

fn response_item(item: Payload) -> Said {
    match (word(item.type_name), word(item.role)) {
        ("function_call" | "custom_tool_call" | "local_shell_call", _) => Said::Call(Box::new(calls::request(&item))),
        ("function_call_output" | "custom_tool_call_output", _) => {
            let blocks = match item.output {
                Shape::Text(text) => vec![text],
                other => other.objects().filter_map(Block::words).collect(),
            };
            Said::Output { call_id: string(item.call_id), blocks }
        }
        ("reasoning", _) => Said::Reasoning(item.summary.into_text(Block::words)),
        (_, "assistant") => {
            let phase = match word(item.phase) {
                "commentary" => Phase::Commentary,
                "final_answer" => Phase::FinalAnswer,
                _ => Phase::Unstated,
            };
            Said::Text { text: item.content.into_text(Block::words), phase }
        }
        // The item for it is missing from logs that are not paginated, and this row never is.
        ("message", "user") => {
            let prompts: Vec<_> = item.content.objects().filter_map(|block| hook_prompt(&block.words()?)).collect();
            if prompts.is_empty() { Said::Bookkeeping } else { Said::HookPrompts(prompts) }
        }
        _ => Said::Bookkeeping,
    }
}

fn hook_prompt(text: &str) -> Option<String> {
    let escaped = text.strip_prefix("<hook_prompt ")?.split_once("\">")?.1.strip_suffix("</hook_prompt>")?;
    Some(quick_xml::escape::unescape(escaped).unwrap_or(escaped.into()).into_owned())
}
