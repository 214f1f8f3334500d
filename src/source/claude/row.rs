//! One row, as far as it can be understood without the others.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::results::{self, ToolResult};
use super::tools::{self, Call};
use super::wire;
use crate::model::{AbortCause, Content, EndReason, Failure, SEND_BACK_MARK, Time, TurnEnding, Usage};
use crate::source::json::{Raw, describe, is_true, optional_string, read, string, timestamp, word};
use crate::source::shape::Shape;

const BOOKKEEPING: &str = "agent-color agent-name agent-setting ai-title api-request api-request-blob api-request-route \
    api-request-shape atis-latch attachment attribution-snapshot auth_status bridge-session call-started \
    content-replacement control_request control_response cost-state custom-title file-history-delta \
    file-history-snapshot fork-context-ref frame-link last-prompt mode permission-mode pr-link progress \
    prompt_suggestion queue-operation rate_limit_event relocated result started stream_event summary system tag \
    tool_progress tool_use_summary tools-used worktree-state";

pub struct Row {
    pub type_name: String,
    pub said: Said,
    pub time: Option<Time>,
    pub uuid: Option<u64>,
    pub session: Option<String>,
    pub cwd: Option<String>,
    pub version: Option<String>,
    /// Printed by `claude -p`, and not stored.
    pub is_streamed: bool,
    /// It says that a fork copied it.
    pub is_copy: bool,
    /// `None` for the session's own rows.
    pub subagent: Option<Subagent>,
}

/// What a row tells of the subagent that it belongs to.
pub struct Subagent {
    pub id: Option<String>,
    pub started_by: Option<String>,
    /// The oldest side chains are linked only from row to row.
    pub parent_row: Option<u64>,
    /// The row is a `progress` row of the parent.
    pub is_relayed: bool,
}

pub enum Said {
    Response(Box<Response>),
    Results {
        results: Vec<ToolResult>,
        ends_turn: bool,
        interruption: Option<Interruption>,
    },
    Input(Input),
    Interrupted(Interruption),
    /// A request failed for good.
    Error(Failure),
    /// A request failed, and is made again.
    Retry(Failure),
    TaskStarted {
        task: String,
        call: String,
    },
    TaskEnded(Notice),
    Compacted,
    /// One of them is running or has run, and may still refuse.
    StopHookSeen,
    StopHooksRan,
    TurnOver,
    Title(String),
    /// The first row of a stream.
    Init {
        model: Arc<str>,
    },
    /// The row that ends a stream's turn.
    Outcome {
        ending: TurnEnding,
        total: Total,
    },
    Bookkeeping,
    Unknown,
}

impl Said {
    /// Whether it can begin a session.
    pub fn is_message(&self) -> bool {
        matches!(
            self,
            Self::Response(_)
                | Self::Results { .. }
                | Self::Input(_)
                | Self::Interrupted(_)
                | Self::Error(_)
                | Self::Init { .. }
        )
    }
}

/// A part of one. Each of its rows repeats its id and usage.
#[derive(Default)]
pub struct Response {
    pub id: Option<u64>,
    /// The same for a copy of this row under another uuid.
    pub fingerprint: Option<u64>,
    pub model: Option<Arc<str>>,
    pub stop: Option<EndReason>,
    pub usage: Option<Usage>,
    pub advisors: Vec<(Arc<str>, Usage)>,
    pub content: Content,
    pub calls: Vec<Call>,
}

pub struct Input {
    pub text: String,
    pub origin: Origin,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Person,
    /// A slash command of the host's own, its output, or a notice.
    Tagged,
    /// A note that the host adds, such as the one after the output limit.
    Meta,
    StopHook,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Interruption {
    OfAnswer,
    AtCall,
}

/// A background command or subagent is over.
#[derive(Clone)]
pub struct Notice {
    pub task: String,
    pub status: String,
    pub summary: String,
}

/// The tokens that a `result` row reports.
pub enum Total {
    SinceLastResult(Usage),
    SinceStart(Usage),
}

pub fn parse(line: &str) -> Result<Row, String> {
    let mut wire: wire::Row = serde_json::from_str(line).map_err(|error| describe(&error))?;
    let (session, cwd, version) = (wire.session_id.or(wire.stream_session_id), wire.cwd, wire.version);
    let is_of_other_session =
        wire.request_session_id.is_some() && word(wire.request_session_id) != word(wire.session_id);
    let is_streamed = wire.session_id.is_none() && wire.stream_session_id.is_some();
    let is_of_subagent = is_true(wire.is_sidechain) || (is_streamed && wire.parent_call.is_some());
    let mut row = Row {
        type_name: string(wire.type_name),
        said: Said::Unknown,
        time: timestamp(wire.timestamp),
        uuid: hash(wire.uuid),
        session: None,
        cwd: None,
        version: None,
        is_streamed,
        is_copy: wire.forked_from.is_some() || is_of_other_session,
        subagent: is_of_subagent.then(|| Subagent {
            id: read(wire.agent_id),
            started_by: read(wire.parent_call),
            parent_row: hash(wire.parent_uuid),
            is_relayed: false,
        }),
    };
    let progress = std::mem::take(&mut wire.data).into_object();
    if progress.as_ref().is_some_and(|data| word(data.hook_event) == "Stop") {
        return Ok(Row { said: Said::StopHookSeen, ..row });
    }
    if let Some(progress) = progress.filter(|data| word(data.type_name) == "agent_progress")
        && let Some(relayed) = progress.message.into_object()
    {
        let (id, started_by) = (read(progress.agent_id), read(wire.parent_call));
        row.subagent = Some(Subagent { id, started_by, parent_row: None, is_relayed: true });
        row.uuid = hash(relayed.uuid).or(row.uuid);
        wire = relayed;
    }
    row.said = said(&mut wire, is_streamed);
    // Half of all rows are bookkeeping, whose place nobody asks for.
    if row.said.is_message() {
        [row.session, row.cwd, row.version] = [session, cwd, version].map(optional_string);
    }
    Ok(row)
}

fn hash(id: Raw) -> Option<u64> {
    id.map(|id| xxh3_64(id.get().as_bytes()))
}

fn said(row: &mut wire::Row, is_streamed: bool) -> Said {
    let first_notice = |text: &str| notices(text).pop().map_or(Said::Bookkeeping, Said::TaskEnded);
    match word(row.type_name) {
        "assistant" => assistant(row),
        "user" => user(row),
        "system" => system(row),
        "result" if is_streamed => outcome(row),
        "queue-operation" if word(row.content).starts_with(NOTICE) => first_notice(&string(row.content)),
        "attachment" => match std::mem::take(&mut row.attachment).into_object() {
            Some(queued) if word(queued.type_name) == "queued_command" => first_notice(&queued.prompt.into_words()),
            Some(hook) if word(hook.type_name) == "hook_success" && word(hook.hook_event) == "Stop" => {
                Said::StopHookSeen
            }
            _ => Said::Bookkeeping,
        },
        "custom-title" | "ai-title" | "summary" => {
            read(row.custom_title.or(row.ai_title).or(row.summary)).map_or(Said::Bookkeeping, Said::Title)
        }
        other if is_bookkeeping(other) => Said::Bookkeeping,
        _ => Said::Unknown,
    }
}

fn is_bookkeeping(type_name: &str) -> bool {
    static NAMES: LazyLock<HashSet<&str>> = LazyLock::new(|| BOOKKEEPING.split_ascii_whitespace().collect());
    NAMES.contains(type_name)
}

fn system(row: &wire::Row) -> Said {
    match word(row.subtype) {
        "init" => Said::Init { model: word(row.model).into() },
        "compact_boundary" => Said::Compacted,
        "turn_duration" => Said::TurnOver,
        "stop_hook_summary" => Said::StopHooksRan,
        "api_error" | "api_retry" => Said::Retry(failure(row, String::new())),
        "task_started" => Said::TaskStarted { task: string(row.task_id), call: string(row.tool_use_id) },
        "task_notification" => Said::TaskEnded(Notice {
            task: string(row.task_id),
            status: string(row.status),
            summary: string(row.summary),
        }),
        _ => Said::Bookkeeping,
    }
}

fn failure(row: &wire::Row, message: String) -> Failure {
    let status = row.api_error_status.or_else(|| read::<wire::RequestError>(row.error)?.status);
    Failure {
        code: read::<String>(row.error).map(|code| code.to_uppercase()),
        message: message.into(),
        status: read(status),
    }
}

fn stop(stop_reason: Raw) -> Option<EndReason> {
    match word(stop_reason) {
        "end_turn" | "stop_sequence" => Some(EndReason::Completed),
        "max_tokens" | "model_context_window_exceeded" => Some(EndReason::MaxTokens),
        "refusal" => Some(EndReason::Blocked),
        _ => None,
    }
}

fn outcome(row: &wire::Row) -> Said {
    let ending = if word(row.terminal_reason).starts_with("aborted") {
        TurnEnding::aborted_by(AbortCause::User)
    } else if word(row.subtype) != "success" {
        TurnEnding::failed(Failure { code: Some(word(row.subtype).to_uppercase()), ..failure(row, string(row.result)) })
    } else if is_true(row.is_error) {
        TurnEnding::failed(failure(row, string(row.result)))
    } else {
        stop(row.stop_reason).unwrap_or(EndReason::Completed).into()
    };
    // `usage` leaves out the subagents, and `modelUsage` of a resumed session has its earlier runs.
    let total = match (wire::sum_over_models(row.new_model_usage), wire::sum_over_models(row.model_usage)) {
        (Some(new), _) => Total::SinceLastResult(new),
        (None, Some(all)) if row.new_model_usage.is_none() => Total::SinceStart(all),
        (None, _) => Total::SinceLastResult(row.usage.objects().map(Usage::from).sum()),
    };
    Said::Outcome { ending, total }
}

fn assistant(row: &mut wire::Row) -> Said {
    let message = std::mem::take(&mut row.message).into_object().unwrap_or_default();
    let is_made_up = word(message.model) == "<synthetic>";
    // An older stream has no flag, only the error's kind.
    if is_true(row.is_api_error_message) || (is_made_up && row.error.is_some()) {
        return Said::Error(failure(row, message.content.into_words()));
    }
    if is_made_up {
        return Said::Bookkeeping;
    }
    let usage = message.usage.objects().next();
    let iterations = usage.into_iter().flat_map(|usage| usage.iterations.objects());
    let advisors = iterations.filter(|iteration| word(iteration.type_name) == "advisor_message");
    let id = hash(message.id).map(|id| xxh3_64_with_seed(word(row.request_id).as_bytes(), id));
    let mut response = Response {
        id,
        // A side question's copy has a request id of its own.
        fingerprint: hash(message.id).map(|id| message.content.objects().fold(id, fingerprint)),
        model: optional_string(message.model).map(Into::into),
        stop: stop(message.stop_reason),
        usage: usage.map(Usage::from),
        advisors: advisors.map(|advisor| (word(advisor.model).into(), advisor.into())).collect(),
        ..Response::default()
    };
    for block in message.content.objects() {
        match word(block.type_name) {
            "text" => response.content.append_text(string(block.text)),
            "thinking" => response.content.append_reasoning(string(block.thinking)),
            other => {
                response.content.blocks.other += 1;
                response.calls.extend((other == "tool_use").then(|| tools::call(block)));
            }
        }
    }
    if let Shape::Text(text) = message.content {
        response.content.append_text(text);
    }
    Said::Response(Box::new(response))
}

fn fingerprint(so_far: u64, block: &wire::Block) -> u64 {
    let parts = [block.id, block.input, block.text, block.thinking].into_iter().flatten();
    parts.fold(so_far, |hash, part| xxh3_64_with_seed(part.get().as_bytes(), hash))
}

fn user(row: &mut wire::Row) -> Said {
    let content = std::mem::take(&mut row.message).into_object().unwrap_or_default().content;
    let (results, text) = match content {
        Shape::List(blocks) => {
            let is_result =
                |block: &Shape<wire::Block>| block.objects().any(|block| word(block.type_name) == "tool_result");
            let (results, others): (Vec<_>, _) = blocks.into_iter().partition(is_result);
            (results, Shape::List(others).into_words())
        }
        other => (Vec::new(), other.into_words()),
    };
    let interruption = text
        .strip_prefix("[Request interrupted by user")
        .map(|rest| if rest.starts_with(" for tool use") { Interruption::AtCall } else { Interruption::OfAnswer });
    if !results.is_empty() {
        let results = results.into_iter().filter_map(Shape::into_object).map(|block| results::result(block, row));
        return Said::Results { results: results.collect(), ends_turn: is_true(row.tool_ends_turn), interruption };
    }
    if let Some(interruption) = interruption {
        return Said::Interrupted(interruption);
    }
    if let Some(feedback) =
        text.strip_prefix("Stop hook feedback:").or(text.strip_prefix("SubagentStop hook feedback:"))
    {
        let text = hooks_own_words(feedback).map(str::to_owned).unwrap_or(text);
        return Said::Input(Input { text, origin: Origin::StopHook, notices: Vec::new() });
    }
    if let Some(text) = typed_command(&text).filter(|_| !is_true(row.is_meta)) {
        return Said::Input(Input { text, origin: Origin::Person, notices: Vec::new() });
    }
    let origin = if text.starts_with(SEND_BACK_MARK) {
        Origin::StopHook
    } else if text.starts_with('<') || is_true(row.is_compact_summary) {
        Origin::Tagged
    } else if is_true(row.is_meta) {
        Origin::Meta
    } else {
        Origin::Person
    };
    Said::Input(Input { notices: notices(&text), text, origin })
}

/// A slash command that is a prompt, as in `claude -p "/review 12"`. The host's own, such as `/clear`, put the name first.
fn typed_command(text: &str) -> Option<String> {
    let tags = text.strip_prefix("<command-message>")?;
    let name = results::tag(tags, "command-name").filter(|name| name.starts_with('/'))?;
    Some(format!("{name} {}", results::tag(tags, "command-args").unwrap_or_default()).trim_end().to_owned())
}

/// Our own feedback. A hook that exits with 2 has its command put first, and older versions begin with a dash.
fn hooks_own_words(feedback: &str) -> Option<&str> {
    let at = feedback.find(SEND_BACK_MARK)?;
    let before = feedback[..at].trim().trim_start_matches('-').trim_start();
    let is_command = before.starts_with('[') && before.ends_with("]:");
    (before.is_empty() || is_command).then(|| &feedback[at..])
}

const NOTICE: &str = "<task-notification>";

fn notices(text: &str) -> Vec<Notice> {
    let notice = |body: &str| {
        let field = |name| results::tag(body, name).map(str::to_owned);
        Some(Notice {
            task: field("task-id")?,
            status: field("status")?,
            summary: field("summary").unwrap_or_default(),
        })
    };
    text.strip_prefix(NOTICE).into_iter().flat_map(|all| all.split(NOTICE)).filter_map(notice).collect()
}
