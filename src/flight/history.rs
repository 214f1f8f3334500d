//! One session's requests, from its log and from the ring.

use std::collections::HashMap;

use super::Record;
use crate::model::Time;

/// All are oldest first. The log supplies what came before the ring's oldest record, which a restart or the ring's
/// capacity took away, and the cache misses that only such a request can show.
pub fn history(mut derived: Vec<Record>, mut live: Vec<Record>) -> Vec<Record> {
    let Some(ring_began_at) = live.first().map(|oldest| oldest.started_at) else { return derived };
    let places: HashMap<_, _> = live.iter().enumerate().map(|(place, record)| (record.id.clone(), place)).collect();
    derived.retain_mut(|logged| match places.get(&logged.id) {
        Some(&place) => {
            live[place].cache_miss = live[place].cache_miss.take().or(logged.cache_miss.take());
            false
        }
        None => ended_at(logged) <= ring_began_at,
    });
    derived.extend(live);
    derived
}

fn ended_at(record: &Record) -> Time {
    let took = record.outcome.settled().and_then(|settled| settled.total_ms).unwrap_or_default();
    record.started_at.saturating_add(took as Time)
}
