//! Folds listed events again, for inputs that have events and no verdict: a stream cut short, or an older tool's files.

use std::borrow::Cow;
use std::sync::Arc;

use crate::analysis::{ErrorDetail, Liveness, Run};
use crate::fold::{Fold, Keep};
use crate::model::{
    AbortCause, AssistantMessage, Body, CallEnded, CallStarted, Content, Denial, EndReason, Event, Failure, Header,
    Process, Route, Stamp, StepId, Stream, TurnEnding, UserMessage,
};
use crate::options::Options;
use crate::redact::{KnownSecrets, Redacted};
use crate::report::{Build, EventDetail, EventRecord, Report, ResultStatus};

pub struct Replay {
    fold: Fold,
    replayed: u64,
}

impl Replay {
    pub fn new(options: &Arc<Options>) -> Self {
        let header = Header { id: "unknown".into(), ..Header::default() };
        Self { fold: Fold::new(header, options.clone(), &KnownSecrets::default(), Keep::FIGURES), replayed: 0 }
    }

    pub fn apply(&mut self, record: &EventRecord) {
        let (type_name, body) = body(&record.detail);
        // A list leaves out most seqs, so its gaps mean nothing.
        self.fold.continue_at(record.seq);
        self.replayed += 1;
        self.fold.apply(
            Event {
                at: Stamp { seq: record.seq, time: record.time },
                width: 1,
                type_name,
                row_hash: self.replayed,
                body,
            },
            None,
        );
    }

    /// The figures that the events give. The report claims nothing about what they leave out.
    pub fn report(self) -> Report {
        let options = self.fold.options().clone();
        let (session, _) = self.fold.finish();
        let run = Run::new(&session, [], Liveness::Over);
        let mut report = Build::of(&run, &options, &KnownSecrets::default()).report();
        let stats = &mut report.stats;
        (stats.nested_tool_calls, stats.retries, stats.tokens_compaction, stats.timing) = (None, None, None, None);
        (report.session.event_count, report.overview.knows_checks, report.signals) = (self.replayed, false, Vec::new());
        report.source = None;
        report
    }
}

fn body(detail: &EventDetail) -> (Cow<'static, str>, Body) {
    let failure = |error: &ErrorDetail| Failure {
        code: error.code.as_deref().map(str::to_owned),
        message: (&*error.message).into(),
        status: error.status,
    };
    let route = |provider: &Option<Redacted>, model: &Option<Redacted>| Route {
        provider: provider.as_deref().unwrap_or_default().into(),
        model: model.as_deref().unwrap_or_default().into(),
    };
    let (name, body) = match detail {
        EventDetail::TurnStart { turn } => ("turn/start", Body::TurnStart { turn: *turn }),
        EventDetail::TurnEnd { turn, reason, error, cause, .. } => {
            let ending = TurnEnding {
                reason: EndReason::named(reason),
                cause: cause.as_deref().map(AbortCause::named),
                error: error.as_ref().map(failure),
            };
            ("turn/end", Body::TurnEnd { turn: *turn, ending: Box::new(ending) })
        }
        EventDetail::StepStart { turn, step } => ("step/start", Body::StepStart(StepId { turn: *turn, step: *step })),
        EventDetail::StepEnd { turn, step, .. } => ("step/end", Body::StepEnd(StepId { turn: *turn, step: *step })),
        EventDetail::UserMessage { text, .. } => {
            let content = Content { text: (&**text).into(), ..Content::default() };
            ("user/message", Body::UserMessage(Box::new(UserMessage { content, ..UserMessage::default() })))
        }
        EventDetail::AssistantMessage { turn, step, provider, model, usage, stream, .. } => {
            let step = StepId { turn: turn.unwrap_or_default(), step: step.unwrap_or_default() };
            let stream = Stream { chunks: stream.as_ref().map_or(0, |stream| stream.chunk_count), ..Stream::default() };
            (
                "assistant/message",
                Body::AssistantMessage(Box::new(AssistantMessage {
                    step,
                    route: Some(route(provider, model)),
                    usage: *usage,
                    stream,
                    ..Default::default()
                })),
            )
        }
        // An empty command makes the fold take the result's exit status.
        EventDetail::ToolCall { call_id, tool, .. } => (
            "tool/call",
            Body::CallStarted(Box::new(CallStarted {
                id: call_id.to_string(),
                name: tool.to_string(),
                command: Some(String::new()),
                ..Default::default()
            })),
        ),
        EventDetail::ToolResult { call_id, status, exit_code, signal, timed_out, denied, .. } => {
            let process = Process {
                exit_code: *exit_code,
                signal: signal.as_deref().map(Box::from),
                timed_out: *timed_out,
                ..Process::default()
            };
            let (is_error, denial) = (*status == ResultStatus::Error, denied.then_some(Denial::Approval));
            (
                "tool/result",
                Body::CallEnded(Box::new(CallEnded {
                    id: call_id.to_string(),
                    is_error,
                    denial,
                    process,
                    ..Default::default()
                })),
            )
        }
        EventDetail::TodoWrite { .. } => ("todo/write", Body::Todos(Vec::new())),
        EventDetail::RequestContext { provider, model, context_window } => {
            ("request/context", Body::RequestContext { route: route(provider, model), context_window: *context_window })
        }
        EventDetail::Other { type_name } => return (type_name.to_string().into(), Body::LogOnly),
    };
    (name.into(), body)
}
