//! A session's figures, and their sums over a run.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Cost, Run, work_span};
use crate::model::{Millis, Session, Timing, ToolCall, Usage};
use crate::redact::{Redacted, Redactor};

/// The optional figures are absent only where the input, such as an older report, does not have them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Stats {
    /// From the start of the first turn to the end of the last.
    pub duration_ms: Millis,
    /// Turns that started.
    pub turns: u64,
    /// Steps that started.
    pub steps: u64,
    pub assistant_messages: u64,
    /// Text that the host injected counts too.
    pub user_messages: u64,
    /// Calls that the model made itself.
    pub tool_calls: u64,
    /// Calls that the host flagged as errors.
    pub tool_errors: u64,
    /// Calls that errored, exited non-zero, were killed, timed out or were denied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_failures: Option<u64>,
    /// Calls that programs made in code mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nested_tool_calls: Option<u64>,
    pub undelivered_tool_calls: u64,
    /// Requests repeated within a step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retries: Option<u64>,
    pub chunk_count: u64,
    /// Everything that the session was billed, failed requests and compaction included.
    pub tokens: Usage,
    /// The part of `tokens` whose model is known. Compaction is put to the model of the request that follows it.
    pub tokens_by_model: BTreeMap<Redacted, Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens_compaction: Option<Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timing: Option<Timing>,
    /// By the log's own type names.
    pub events_by_type: BTreeMap<Redacted, u64>,
    pub by_tool: BTreeMap<Redacted, ToolStats>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ToolStats {
    pub calls: u64,
    pub errors: u64,
    pub latency_ms_total: Millis,
    pub latency_ms_max: Millis,
}

fn is_error(call: &ToolCall) -> bool {
    call.result.as_ref().is_some_and(|result| result.is_error)
}

impl Stats {
    pub fn of(session: &Session, redactor: &Redactor) -> Self {
        let count = |test: fn(&ToolCall) -> bool| session.top_level_calls().filter(|call| test(call)).count() as u64;
        let tokens_compaction: Usage = session.compactions.iter().filter_map(|compaction| compaction.usage).sum();
        let mut events_by_type = BTreeMap::new();
        for (name, count) in &session.events_by_type {
            *events_by_type.entry(redactor.name(name)).or_default() += count;
        }
        Self {
            duration_ms: span([session]),
            turns: session.turns.len() as u64,
            steps: session.steps.len() as u64,
            assistant_messages: session.assistant_messages,
            user_messages: session.user_messages,
            tool_calls: count(|_| true),
            tool_errors: count(is_error),
            tool_failures: Some(count(ToolCall::failed)),
            nested_tool_calls: Some(session.calls.iter().filter(|call| call.nested).count() as u64),
            undelivered_tool_calls: count(|call| call.result.is_none()),
            retries: Some(session.requests.iter().filter(|request| request.attempt > 1).count() as u64),
            chunk_count: session.requests.iter().map(|request| request.stream.chunks).sum(),
            tokens: Self::billed(session),
            tokens_by_model: Self::tokens_by_model(session, redactor),
            tokens_compaction: Some(tokens_compaction),
            timing: Some(session.timing),
            events_by_type,
            by_tool: Self::per_tool(session, redactor, |tool: &mut ToolStats, call| {
                let latency = call.latency().unwrap_or_default();
                tool.calls += 1;
                tool.errors += u64::from(is_error(call));
                tool.latency_ms_total = tool.latency_ms_total + latency;
                tool.latency_ms_max = Millis(tool.latency_ms_max.0.max(latency.0));
            }),
        }
    }

    pub fn billed(session: &Session) -> Usage {
        let requests = session.requests.iter().filter_map(|request| request.stream.usage);
        let compactions = session.compactions.iter().filter_map(|compaction| compaction.usage);
        requests.chain(compactions).chain(session.other_usage.values().copied()).sum()
    }

    pub fn tokens_by_model(session: &Session, redactor: &Redactor) -> BTreeMap<Redacted, Usage> {
        let model_at = |seq: u64| {
            let next = session.requests.iter().find(|request| request.start.seq >= seq);
            next.or(session.requests.last()).map_or("", |request| &request.prefix.route.model)
        };
        let requests = session.requests.iter().map(|request| (&*request.prefix.route.model, request.stream.usage));
        let compactions = session.compactions.iter().map(|compaction| (model_at(compaction.at.seq), compaction.usage));
        let others = session.other_usage.iter().map(|(model, usage)| (&**model, Some(*usage)));
        let (mut shown_names, mut sums) = (BTreeMap::new(), BTreeMap::new());
        for (model, usage) in requests.chain(compactions).chain(others).filter(|(model, _)| !model.is_empty()) {
            let Some(usage) = usage else { continue };
            let name = shown_names.entry(model).or_insert_with(|| redactor.name(model));
            sums.entry(name.clone()).and_modify(|sum| *sum = *sum + usage).or_insert(usage);
        }
        sums
    }

    /// In a report of release 0.1.0, that is all of them.
    pub fn tokens_of_no_model(&self) -> Usage {
        self.tokens.beyond(self.tokens_by_model.values().copied().sum())
    }

    /// Adds up something of each top-level call, under its tool's name.
    pub fn per_tool<T: Default>(
        session: &Session,
        redactor: &Redactor,
        add: impl Fn(&mut T, &ToolCall),
    ) -> BTreeMap<Redacted, T> {
        let (mut shown_names, mut sums) = (BTreeMap::new(), BTreeMap::new());
        for call in session.top_level_calls() {
            let name = shown_names.entry(&*call.name).or_insert_with(|| redactor.name(&call.name));
            add(sums.entry(name.clone()).or_default(), call);
        }
        sums
    }
}

fn span<'a>(sessions: impl IntoIterator<Item = &'a Session>) -> Millis {
    let whole = sessions.into_iter().filter_map(work_span).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    whole.map(|(start, end)| Millis::between(start, end)).unwrap_or_default()
}

/// Over a session and its subagents.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Totals {
    pub steps: u64,
    pub tool_calls: u64,
    pub tool_failures: u64,
    pub tokens: Usage,
    /// Only if `prices` or `gate.max_cost` is set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
}

impl Totals {
    pub fn of<'a>(all: impl IntoIterator<Item = &'a Stats>) -> Self {
        all.into_iter().fold(Self::default(), |sum, stats| Self {
            steps: sum.steps + stats.steps,
            tool_calls: sum.tool_calls + stats.tool_calls,
            tool_failures: sum.tool_failures + stats.tool_failures.unwrap_or(stats.tool_errors),
            tokens: sum.tokens + stats.tokens,
            cost: None,
        })
    }
}

impl Run<'_> {
    /// From the first turn of any session to the end of the last.
    pub fn duration(&self) -> Millis {
        span(self.sessions())
    }
}
