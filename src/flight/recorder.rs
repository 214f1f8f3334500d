//! The ring buffer, its counters and its queries.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::projection::Projection;
use super::record::{Outcome, OutcomeKind, Record, RecordedMiss, Settled};
use super::{CacheMiss, MissCause, diff};
use crate::model::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MissReason {
    MissingSignal,
    MissingPending,
    AgentMismatch,
    SessionMismatch,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    pub captured: u64,
    pub completed: u64,
    pub active: u64,
    pub retained: u64,
    pub evicted: u64,
    pub truncated_records: u64,
    pub correlation_misses: u64,
    pub correlation_misses_by_reason: BTreeMap<MissReason, u64>,
    pub projection_failures: u64,
    pub subscriber_failures: u64,
}

/// A record must match every field that is given. Numbers are JavaScript's, so any of them may be asked for.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Query {
    pub session_id: Option<String>,
    pub turn: Option<f64>,
    pub step: Option<f64>,
    pub provider: Option<String>,
    pub model: Option<String>,
    pub outcome: Option<String>,
    pub limit: Option<usize>,
}

pub struct Recorder {
    capacity: usize,
    /// Oldest first. The last one's ticket is `health.captured - 1`.
    ring: VecDeque<Record>,
    health: Health,
    revision: u64,
    caching_providers: HashSet<Arc<str>>,
}

impl Recorder {
    pub fn new(capacity: usize) -> Self {
        let reasons = [
            MissReason::MissingSignal,
            MissReason::MissingPending,
            MissReason::AgentMismatch,
            MissReason::SessionMismatch,
        ];
        let health =
            Health { correlation_misses_by_reason: reasons.map(|reason| (reason, 0)).into(), ..Health::default() };
        Self { capacity, ring: VecDeque::new(), health, revision: 0, caching_providers: HashSet::new() }
    }

    /// Returns the ticket to settle the request with, once.
    pub fn begin(&mut self, projection: &str) -> serde_json::Result<u64> {
        let mut record = Record::from(serde_json::from_str::<Projection>(projection)?);
        if self.ring.iter().rev().take(64).any(|earlier| earlier.id == record.id) {
            record.id = Record::at(&record.id, Default::default(), self.health.captured as u32, "", "").id;
        }
        self.health.truncated_records += u64::from(record.omissions.any());
        if self.ring.len() == self.capacity {
            self.ring.pop_front();
            self.health.evicted += 1;
        }
        self.ring.push_back(record);
        self.health.captured += 1;
        self.revision += 1;
        Ok(self.health.captured - 1)
    }

    pub fn settle(&mut self, ticket: u64, settled: Settled) {
        let index = ticket.checked_sub(self.health.evicted).map(|index| index as usize);
        if ticket >= self.health.captured
            || index.is_some_and(|index| self.ring[index].outcome.kind() != OutcomeKind::Running)
        {
            return;
        }
        self.health.completed += 1;
        self.revision += 1;
        let Some(index) = index else { return };
        self.ring[index].outcome = Outcome::Settled(settled);
        if self.ring[index].usage().is_some_and(|usage| usage.cache_read > 0) {
            self.caching_providers.insert(self.ring[index].prefix.route.provider.clone());
        }
        self.ring[index].cache_miss = self.cache_miss(index);
    }

    fn cache_miss(&self, index: usize) -> Option<RecordedMiss> {
        let billed = |record: &Record| record.usage().filter(|usage| usage.sent() > 0);
        let current =
            Some(&self.ring[index]).filter(|record| self.caching_providers.contains(&record.prefix.route.provider))?;
        let previous = self
            .ring
            .range(..index)
            .rfind(|earlier| earlier.session_id == current.session_id && billed(earlier).is_some())?;
        let CacheMiss { cause, tokens } =
            CacheMiss::between((&previous.prefix, billed(previous)?), (&current.prefix, billed(current)?))?;
        let parts = |record: &'_ Record| -> Vec<(String, u32)> {
            match cause {
                MissCause::Tools => record.request.tools.iter().map(|tool| (tool.name.clone(), tool.hash)).collect(),
                MissCause::System => record
                    .prompt_assembly
                    .iter()
                    .flat_map(|assembly| &assembly.sections)
                    .map(|part| (part.name.clone(), part.hash))
                    .collect(),
                MissCause::Model | MissCause::History | MissCause::None => Vec::new(),
            }
        };
        let (before, after) = (parts(previous), parts(current));
        let changed = after
            .iter()
            .find(|part| !before.contains(part))
            .or_else(|| before.iter().find(|part| !after.contains(part)));
        let ended_at = previous.started_at + previous.outcome.settled()?.total_ms? as Time;
        Some(RecordedMiss {
            cause,
            tokens,
            name: changed.map(|(name, _)| name.clone()),
            idle_ms: Some((current.started_at - ended_at).max(0) as u64),
        })
    }

    pub fn miss_correlation(&mut self, reason: MissReason) {
        self.health.correlation_misses += 1;
        *self.health.correlation_misses_by_reason.entry(reason).or_default() += 1;
        self.revision += 1;
    }

    pub fn fail_projection(&mut self) {
        self.health.projection_failures += 1;
        self.revision += 1;
    }

    pub fn fail_subscriber(&mut self) {
        self.health.subscriber_failures += 1;
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn health(&self) -> Health {
        Health {
            active: self.health.captured.saturating_sub(self.health.completed),
            retained: self.ring.len() as u64,
            ..self.health.clone()
        }
    }

    /// Newest first.
    pub fn list(&self, query: &Query) -> Vec<&Record> {
        let is = |wanted: &Option<String>, value: &str| wanted.as_deref().is_none_or(|wanted| wanted == value);
        let matches = |record: &&Record| {
            is(&query.session_id, &record.session_id)
                && is(&query.provider, &record.request.provider)
                && is(&query.model, &record.request.model)
                && query.turn.is_none_or(|turn| turn == f64::from(record.turn))
                && query.step.is_none_or(|step| step == f64::from(record.step))
                && query
                    .outcome
                    .as_ref()
                    .is_none_or(|outcome| *outcome == crate::model::wire_name(&record.outcome.kind()))
        };
        self.ring.iter().rev().filter(matches).take(query.limit.unwrap_or(usize::MAX)).collect()
    }

    pub fn get(&self, id: &str) -> Option<&Record> {
        self.ring.iter().rfind(|record| record.id == id)
    }

    pub fn diff(&self, from_id: &str, to_id: &str) -> Value {
        match (self.get(from_id), self.get(to_id)) {
            (Some(from), Some(to)) => {
                let changes = diff::changes(from, to);
                json!({"kind": "ok", "diff": {"fromId": from_id, "toId": to_id, "changed": !changes.is_empty(), "changes": changes}})
            }
            _ => {
                json!({"kind": "missing", "ids": ([from_id, to_id].iter().filter(|id| self.get(id).is_none()).collect::<Vec<_>>())})
            }
        }
    }

    /// A session's live records, oldest first.
    pub fn of_session(&self, session_id: &str) -> Vec<Record> {
        self.ring.iter().filter(|record| record.session_id == session_id).cloned().collect()
    }
}
