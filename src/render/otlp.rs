//! A run as OpenTelemetry spans, named by the GenAI conventions. Ids derive from the session, so a second export repeats them.

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value::Value;
use opentelemetry_proto::tonic::common::v1::{AnyValue, InstrumentationScope, KeyValue};
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;
use opentelemetry_proto::tonic::trace::v1::status::StatusCode;
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, ScopeSpans, Span, Status};
use serde_json::json;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::analysis::Status as Outcome;
use crate::model::{PLUGIN_NAME, PLUGIN_VERSION, Time, Usage, wire_name};
use crate::report::{EventDetail, Lane, Report, Trace, TracedCall, TracedRequest};
use crate::rules::{Level, VerdictStatus};

fn attribute(key: &str, value: Value) -> KeyValue {
    KeyValue { key: key.into(), value: Some(AnyValue { value: Some(value) }), ..KeyValue::default() }
}

fn text(key: &str, value: impl ToString) -> KeyValue {
    attribute(key, Value::StringValue(value.to_string()))
}

/// dsh's routes to DeepSeek have names such as `deepseek-official`, and the conventions have one name for it.
fn provider(request: &TracedRequest) -> KeyValue {
    let name = if request.provider.starts_with("deepseek-") { "deepseek" } else { &request.provider };
    text("gen_ai.provider.name", name)
}

/// The conventions count cached tokens as input.
fn tokens(usage: Option<Usage>) -> impl Iterator<Item = KeyValue> {
    let counts = usage.into_iter().flat_map(|usage| {
        [
            ("input", usage.sent()),
            ("output", usage.output),
            ("cache_read.input", usage.cache_read),
            ("cache_write.input", usage.cache_write),
            // The conventions' earlier name for it, which backends still read.
            ("cache_creation.input", usage.cache_write),
            ("reasoning.output", usage.reasoning),
        ]
    });
    counts.map(|(bucket, count)| attribute(&format!("gen_ai.usage.{bucket}_tokens"), Value::IntValue(count as i64)))
}

fn span_id(session: &str, part: &str) -> Vec<u8> {
    xxh3_64(format!("{session}/{part}").as_bytes()).to_be_bytes().into()
}

fn failed(mut span: Span, error_type: Option<String>) -> Span {
    if let Some(error_type) = error_type {
        span.attributes.push(text("error.type", &error_type));
        span.status = Some(Status { code: StatusCode::Error.into(), message: error_type });
    }
    span
}

struct Spans<'a> {
    report: &'a Report,
    with_content: bool,
}

pub fn spans(report: &Report, with_content: bool) -> Vec<Span> {
    let from_events = if report.trace.is_none() { Trace::of_events(report) } else { Trace::default() };
    let (maker, mut spans) = (Spans { report, with_content }, Vec::new());
    for lane in &report.trace.as_ref().unwrap_or(&from_events).lanes {
        spans.push(maker.agent(lane));
        spans.extend(lane.requests.iter().map(|request| maker.chat(lane, request)));
        for (at, usage) in lane.compactions.iter().filter(|(_, usage)| usage.is_some()) {
            let mut span = maker.span(lane, &format!("compaction {}", at.seq), "chat", "", (at.time, at.time));
            span.attributes.extend(tokens(*usage).chain([text("dsh_inquest.purpose", "compaction")]));
            spans.push(span);
        }
        let mut outer = None;
        for call in &lane.calls {
            let span = maker.tool(lane, call);
            outer = outer.filter(|_| call.nested);
            spans.push(Span { parent_span_id: outer.clone().unwrap_or(span.parent_span_id.clone()), ..span.clone() });
            outer.get_or_insert(span.span_id);
        }
    }
    spans
}

impl Spans<'_> {
    fn span(&self, lane: &Lane, part: &str, operation: &str, subject: &str, (start, end): (Time, Time)) -> Span {
        let nanos = |time: Time| time.unsigned_abs().saturating_mul(1_000_000);
        let session = &self.report.session;
        Span {
            trace_id: xxh3_128(format!("{}/{:?}", session.id, session.created_at).as_bytes()).to_be_bytes().into(),
            span_id: span_id(&lane.session, &format!("{part}/{:?}", session.created_at)),
            parent_span_id: self.agent_id(&lane.session),
            name: format!("{operation} {subject}").trim_end().into(),
            kind: if operation == "chat" { SpanKind::Client } else { SpanKind::Internal }.into(),
            start_time_unix_nano: nanos(start),
            end_time_unix_nano: nanos(end.max(start)),
            attributes: vec![text("gen_ai.operation.name", operation), text("gen_ai.conversation.id", &lane.session)],
            ..Span::default()
        }
    }

    fn agent_id(&self, session: &str) -> Vec<u8> {
        span_id(session, &format!("agent/{:?}", self.report.session.created_at))
    }

    /// It has no token counts of its own, since a backend that adds up a trace would count them twice.
    fn agent(&self, lane: &Lane) -> Span {
        let Report { verdict, session, .. } = self.report;
        let subagent = self.report.subagents.iter().find(|subagent| subagent.id == lane.session);
        let (outcome, stats) = subagent
            .map_or((&self.report.outcome, &self.report.stats), |subagent| (&subagent.outcome, &subagent.stats));
        let start = subagent
            .map_or(session.started_at, |subagent| Some(subagent.turns.first()?.started_at))
            .unwrap_or(self.report.generated_at);
        let program = self.report.source.as_deref().unwrap_or("agent");
        let name = &if subagent.is_some() { format!("{program} subagent") } else { program.to_owned() };
        let mut span =
            self.span(lane, "agent", "invoke_agent", name, (start, start.saturating_add(stats.duration_ms.0 as Time)));
        span.parent_span_id = subagent
            .and_then(|subagent| subagent.parent.as_deref())
            .map(|parent| self.agent_id(parent))
            .unwrap_or_default();
        span.attributes
            .extend([text("gen_ai.agent.name", name), text("dsh_inquest.outcome", wire_name(&outcome.status))]);
        span.attributes.extend(lane.requests.last().map(provider));
        let description = subagent.map_or(&self.report.overview.title, |subagent| &subagent.label);
        span.attributes.extend(
            description
                .iter()
                .filter(|_| self.with_content)
                .map(|description| text("gen_ai.agent.description", description)),
        );
        if subagent.is_some() {
            return failed(span, (outcome.status != Outcome::Success).then(|| wire_name(&outcome.status)));
        }
        let findings = || verdict.findings.iter().filter(|finding| finding.level != Level::Off);
        let gates: indexmap::IndexSet<_> = findings().map(|finding| wire_name(&finding.gate)).collect();
        span.attributes.extend([
            text("dsh_inquest.verdict", wire_name(&verdict.status)),
            text("dsh_inquest.gates", Vec::from_iter(gates.iter().cloned()).join(",")),
        ]);
        // A finding's message quotes commands and paths.
        span.attributes
            .extend(self.with_content.then(|| text("dsh_inquest.findings", json!(findings().collect::<Vec<_>>()))));
        failed(span, gates.first().cloned().filter(|_| verdict.status == VerdictStatus::Fail))
    }

    fn chat(&self, lane: &Lane, request: &TracedRequest) -> Span {
        let mut span = self.span(
            lane,
            &format!("chat {}", request.at.seq),
            "chat",
            &request.model,
            (request.at.time, request.end),
        );
        span.attributes.extend(
            [provider(request), text("gen_ai.request.model", &request.model)].into_iter().chain(tokens(request.usage)),
        );
        let mut events = self
            .report
            .events
            .iter()
            .filter(|_| self.with_content && request.failure.is_none() && lane.session == self.report.session.id);
        let answer = events.find_map(|event| match &event.detail {
            EventDetail::AssistantMessage { turn, step, text, .. }
                if (*turn, *step) == (Some(request.step.turn), Some(request.step.step)) && !text.is_empty() =>
            {
                Some(text)
            }
            _ => None,
        });
        span.attributes.extend(answer.map(|answer| {
            text(
                "gen_ai.output.messages",
                json!([{"role": "assistant", "parts": [{"type": "text", "content": answer}], "finish_reason": "stop"}]),
            )
        }));
        failed(span, request.failure.as_ref().map(|failure| failure.code.as_deref().unwrap_or("_OTHER").to_owned()))
    }

    fn tool(&self, lane: &Lane, call: &TracedCall) -> Span {
        let mut span = self.span(
            lane,
            &format!("tool {}", call.at.seq),
            "execute_tool",
            &call.tool,
            (call.at.time, call.end.unwrap_or(call.at.time)),
        );
        span.attributes.extend([text("gen_ai.tool.name", &call.tool), text("gen_ai.tool.call.id", &call.id)]);
        if self.with_content {
            // The conventions ask for an object, and keep the result for calls that succeeded.
            let whole = serde_json::from_str(&call.preview).ok().filter(serde_json::Value::is_object);
            span.attributes.push(text("gen_ai.tool.call.arguments", whole.unwrap_or(json!({"preview": call.preview}))));
            let key = if call.failure.is_none() { "gen_ai.tool.call.result" } else { "dsh_inquest.tool.output" };
            span.attributes.extend(call.excerpt.iter().map(|excerpt| text(key, excerpt)));
        }
        failed(span, call.failure.clone().or(call.end.is_none().then(|| "no result".into())))
    }
}

/// `resource` adds to, or replaces, the service's name.
pub fn request(spans: Vec<Span>, resource: &[(String, String)]) -> ExportTraceServiceRequest {
    let attributes: indexmap::IndexMap<_, _> = [("service.name", PLUGIN_NAME)]
        .into_iter()
        .chain(resource.iter().map(|(key, value)| (key.as_str(), value.as_str())))
        .collect();
    let resource = Some(Resource {
        attributes: attributes.into_iter().map(|(key, value)| text(key, value)).collect(),
        ..Resource::default()
    });
    let scope = Some(InstrumentationScope {
        name: PLUGIN_NAME.into(),
        version: PLUGIN_VERSION.into(),
        ..InstrumentationScope::default()
    });
    ExportTraceServiceRequest {
        resource_spans: vec![ResourceSpans {
            resource,
            scope_spans: vec![ScopeSpans { scope, spans, ..ScopeSpans::default() }],
            ..ResourceSpans::default()
        }],
    }
}
