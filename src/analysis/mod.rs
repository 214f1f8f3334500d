//! Facts about a run, with no opinion on them.

mod context;
mod cost;
mod outcome;
mod stats;

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use context::{Context, LargeResult};
pub use cost::{Cost, amount};
pub use outcome::{ErrorDetail, Outcome, Status, shown_reason};
pub use stats::{Stats, ToolStats, Totals};

use crate::model::{AbortCause, EndReason, Millis, Session, Stamp, Time, ToolCall};
use crate::redact::{Redacted, Redactor};

/// A session with its subagents, to any depth.
#[derive(Clone, Debug)]
pub struct Run<'a> {
    pub root: &'a Session,
    /// Oldest first.
    subagents: Vec<&'a Session>,
    pub liveness: Liveness,
    /// Its subagents were left out on purpose, so none is missing.
    pub is_alone: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Liveness {
    /// Judged as if nothing more will happen.
    Over,
    /// Asked about from inside, so an open turn is no failure.
    Running,
    /// The process got SIGINT or SIGTERM, which no log records.
    Signalled,
}

impl<'a> Run<'a> {
    pub fn new(root: &'a Session, subagents: impl IntoIterator<Item = &'a Session>, liveness: Liveness) -> Self {
        let mut subagents: Vec<_> = subagents.into_iter().collect();
        subagents.sort_by_key(|session| (session.header.created_at, &session.header.id));
        Self { root, subagents, liveness, is_alone: false }
    }

    /// One session's own work.
    pub fn alone(root: &'a Session) -> Self {
        Self { is_alone: true, ..Self::new(root, [], Liveness::Over) }
    }

    /// Takes only those of `sessions` that descend from `root`.
    pub fn below(root: &'a Session, sessions: impl IntoIterator<Item = &'a Session>, liveness: Liveness) -> Self {
        // Of several copies of one session, the last stands.
        let by_id: HashMap<&str, &Session> =
            sessions.into_iter().map(|session| (session.header.id.as_str(), session)).collect();
        let mut children = by_parent(by_id.into_values().filter(|session| session.header.id != root.header.id));
        let (mut descendants, mut parents) = (Vec::new(), vec![root]);
        while let Some(parent) = parents.pop() {
            let found = children.remove(parent.header.id.as_str()).unwrap_or_default();
            descendants.extend(found.iter().filter(|child| child.header.is_subagent));
            parents.extend(found);
        }
        Self::new(root, descendants, liveness)
    }

    /// Each parent's subagents, by the parent's id.
    pub fn children(&self) -> HashMap<&'a str, Vec<&'a Session>> {
        by_parent(self.subagents.iter().copied())
    }

    pub fn subagents(&self) -> &[&'a Session] {
        &self.subagents
    }

    pub fn sessions(&self) -> impl Iterator<Item = &'a Session> {
        [self.root].into_iter().chain(self.subagents.iter().copied())
    }

    pub fn is_running(&self) -> bool {
        self.liveness == Liveness::Running && self.root.open_turn().is_some()
    }

    /// The time in which a turn of any session was open.
    pub fn time_in_turns(&self) -> Millis {
        let mut spans = Vec::new();
        for session in self.sessions() {
            for (index, turn) in session.turns.iter().enumerate() {
                spans.push((turn.start.time, last_work_of(session, index).unwrap_or(turn.start.time)));
            }
        }
        spans.sort_unstable();
        let (mut total, mut counted_until) = (Millis::default(), Time::MIN);
        for (start, end) in spans {
            if end > counted_until {
                total.0 += Millis::between(start.max(counted_until), end).0;
                counted_until = end;
            }
        }
        // Our own runs hold a turn open, and are not the agent's time.
        let ours = self.root.watched.as_ref().map_or(0, |watched| watched.own_millis());
        Millis((total.0 - ours as f64).max(0.0))
    }

    /// Every call in the order that they began. Within a session the log's order wins over its clock.
    pub fn calls(&self) -> Vec<(&'a Session, &'a ToolCall)> {
        let mut calls: Vec<(Time, _)> = Vec::new();
        for session in self.sessions() {
            let mut clock = Time::MIN;
            calls.extend(session.calls.iter().map(|call| {
                if call.logged_late {
                    return (call.at.time, (session, call));
                }
                clock = clock.max(call.at.time);
                (clock, (session, call))
            }));
        }
        calls.sort_by_key(|(clock, _)| *clock);
        calls.into_iter().map(|(_, call)| call).collect()
    }
}

/// When the first turn began and the last one ended. Opening a session or typing a command is logged too, and is no work.
pub fn work_span(session: &Session) -> Option<(Time, Time)> {
    let first_step = session.steps.first().map(|step| step.start.time);
    // A log that has lost its start has steps before its first turn.
    let start = session.turns.first().map(|turn| turn.start.time).into_iter().chain(first_step).min()?;
    let end = match session.turns.len().checked_sub(1) {
        Some(last) => last_work_of(session, last).unwrap_or(session.turns[last].start.time),
        None => session.last_event?.time,
    };
    Some((start, end))
}

/// dsh closes a crashed turn when the session is opened again, which may be days later.
fn last_work_of(session: &Session, turn_index: usize) -> Option<Time> {
    let turn = &session.turns[turn_index];
    match &turn.end {
        Some((at, ending)) if ending.reason != EndReason::Interrupted => Some(at.time),
        None if turn_index + 1 == session.turns.len() => session.last_event.map(|last| last.time),
        _ => {
            let up_to_turn = &session.steps[..session.steps.partition_point(|step| step.id.turn <= turn.number)];
            up_to_turn.last().filter(|step| step.id.turn == turn.number).map(|step| step.start.time)
        }
    }
}

fn by_parent<'a>(sessions: impl Iterator<Item = &'a Session>) -> HashMap<&'a str, Vec<&'a Session>> {
    let mut children: HashMap<_, Vec<_>> = HashMap::new();
    for session in sessions {
        if let Some(parent) = session.header.parent.as_deref() {
            children.entry(parent).or_default().push(session);
        }
    }
    children
}

/// An event that shows a fact.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct At {
    pub session: Redacted,
    pub seq: u64,
}

impl At {
    /// A long list of events proves no more than its two ends do.
    const MAX_LISTED: usize = 20;

    pub fn list<'a>(events: impl IntoIterator<Item = (&'a Session, Stamp)>, redactor: &Redactor) -> Vec<Self> {
        let mut events: Vec<_> = events.into_iter().collect();
        if events.len() > Self::MAX_LISTED {
            events.drain(Self::MAX_LISTED / 2..events.len() - Self::MAX_LISTED / 2);
        }
        let mut list = Vec::new();
        for of_one_session in events.chunk_by(|a, b| std::ptr::eq(a.0, b.0)) {
            let session = redactor.name(&of_one_session[0].0.header.id);
            list.extend(of_one_session.iter().map(|(_, at)| Self { session: session.clone(), seq: at.seq }));
        }
        list.dedup();
        list
    }
}

/// Its last turn is open, or ended only because the process did.
pub fn was_cut_off(session: &Session) -> bool {
    match session.turns.last().and_then(|turn| turn.end.as_ref()) {
        Some((_, ending)) => ending.reason == EndReason::Interrupted || ending.cause == Some(AbortCause::Disposed),
        None => true,
    }
}
