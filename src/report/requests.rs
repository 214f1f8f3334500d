//! An entry of `requests`. No field can hold content.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::flight::{CacheMiss, Ending, Outcome, OutcomeKind, Record, RecordedMiss, Settled};
use crate::fold::Window;
use crate::model::{FailureCode, Finish, Millis, Request, Session, StepId, Time, Usage};
use crate::options::Events;
use crate::redact::{Redacted, Redactor};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RequestRecord {
    pub turn: u32,
    pub step: u32,
    /// From 1 within the step.
    pub attempt: u32,
    pub provider: Redacted,
    pub model: Redacted,
    /// `incomplete` if the request was cancelled, or the log stops inside it.
    pub outcome: OutcomeKind,
    pub failure: Option<FailureCode>,
    /// The time to the first token; null if none came.
    pub first_chunk_ms: Option<Millis>,
    pub total_ms: Option<Millis>,
    /// Null if the provider reported none, which is not zero.
    pub usage: Option<Usage>,
    pub cache_miss: Option<CacheMiss>,
    #[serde(skip)]
    pub started_at: Option<Time>,
    #[serde(skip)]
    pub finish: Option<Finish>,
}

impl RequestRecord {
    pub fn list(session: &Session, limits: &Events, redactor: &Redactor) -> Window<Self> {
        let mut window = Window::new(limits);
        for listed in session.requests.iter().zip(CacheMiss::of_each(&session.requests)) {
            window.push(listed);
        }
        window.map(|(request, cache_miss)| Self::of(request, cache_miss, redactor))
    }

    /// A report of 0.3.0 or before also counts the tokens that a compaction removed, which nobody is billed for.
    pub fn billed_miss(&self) -> Option<CacheMiss> {
        let (miss, usage) = self.cache_miss.zip(self.usage)?;
        Some(CacheMiss { tokens: miss.tokens.min(usage.sent().saturating_sub(usage.cache_read)), ..miss })
    }

    fn of(request: &Request, cache_miss: Option<CacheMiss>, redactor: &Redactor) -> Self {
        let (outcome, failure) = match &request.stream.finish {
            Some(Finish::Stop | Finish::ToolCalls | Finish::MaxTokens) => (OutcomeKind::Finished, None),
            Some(Finish::Failed(failure)) => (OutcomeKind::Threw, Some(failure.clone())),
            Some(Finish::Aborted) | None => (OutcomeKind::Incomplete, None),
        };
        let since_start = |time: Time| Millis::between(request.start.time, time);
        Self {
            turn: request.step.turn,
            step: request.step.step,
            attempt: request.attempt,
            provider: redactor.name(&request.prefix.route.provider),
            model: redactor.name(&request.prefix.route.model),
            outcome,
            failure,
            first_chunk_ms: request.stream.first_token_at.map(since_start),
            total_ms: request.ended_at.map(since_start),
            usage: request.stream.usage,
            cache_miss,
            started_at: Some(request.start.time),
            finish: request.stream.finish.clone(),
        }
    }
}

/// The requests as flight records, marked as derived.
pub fn flight_records(session_id: &str, requests: &[RequestRecord]) -> Vec<Record> {
    let mut previous_end = None;
    let derive = |request: &RequestRecord| {
        let ending = match (request.outcome, &request.finish) {
            (OutcomeKind::Finished, Some(Finish::ToolCalls)) => Ending::finished("tool-calls"),
            (OutcomeKind::Finished, Some(Finish::MaxTokens)) => Ending::finished("max-tokens"),
            (OutcomeKind::Finished, Some(_)) => Ending::finished("stop"),
            (OutcomeKind::Finished, None) => Ending::finished("unknown"),
            (OutcomeKind::Threw, _) => Ending::threw("error", request.failure.clone()),
            (_, Some(Finish::Aborted)) => Ending::Incomplete { reason: "consumer-returned" },
            (OutcomeKind::Incomplete | OutcomeKind::Running, _) => {
                Ending::Incomplete { reason: "stream-ended-without-finish" }
            }
        };
        let whole = |span: Option<Millis>| span.map(|span| span.0.round() as u64);
        let (first_chunk_ms, total_ms) = (whole(request.first_chunk_ms), whole(request.total_ms));
        let idle_ms = whole(previous_end.zip(request.started_at).map(|(end, start)| Millis::between(end, start)));
        if request.usage.is_some() {
            previous_end = request.started_at.zip(total_ms).map(|(start, total)| start.saturating_add(total as Time));
        }
        Record {
            started_at: request.started_at.unwrap_or_default(),
            outcome: Outcome::Settled(Settled {
                ending,
                first_chunk_ms,
                total_ms,
                usage: request.usage.map(Into::into),
            }),
            cache_miss: request.cache_miss.map(|CacheMiss { cause, tokens }| RecordedMiss {
                cause,
                tokens,
                name: None,
                idle_ms,
            }),
            derived: true,
            ..Record::at(
                session_id,
                StepId { turn: request.turn, step: request.step },
                request.attempt,
                &request.provider,
                &request.model,
            )
        }
    };
    requests.iter().map(derive).collect()
}
