//! Edits and attempts at checks in columns, by their order. On a time axis, a quick rerun would cover a failure.

use std::collections::{BTreeSet, HashMap};

use super::MAX_ROWS;
use super::steps::is_failure;
use crate::analysis::At;
use crate::model::Time;
use crate::records::{Check, CheckState, Effect, Weight};
use crate::redact::Redacted;
use crate::render::review::Review;
use crate::report::{Report, Trace};

/// As many as fit side by side.
const MAX_COLUMNS: usize = 26;

pub struct Marks<'a> {
    pub columns: Vec<Column<'a>>,
}

pub enum Column<'a> {
    /// Edits with no check between them, and the call of the last one.
    Edits { at: At, files: Vec<&'a Redacted> },
    /// Attempts with no edit between them, each at another check.
    Attempts(Vec<Attempt<'a>>),
}

#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    /// Its check's place in [`Review::checks`].
    pub row: usize,
    pub at: &'a At,
    pub state: CheckState,
    /// The command of another check, whose pass cleared this one.
    pub cleared_by: Option<&'a Redacted>,
    pub decides: bool,
}

enum Event<'a> {
    Edit(At, &'a Redacted),
    Attempt(Attempt<'a>),
}

impl Column<'_> {
    fn attempts(&self) -> &[Attempt<'_>] {
        match self {
            Self::Edits { .. } => &[],
            Self::Attempts(attempts) => attempts,
        }
    }
}

fn attempts(row: usize, check: &Check) -> Vec<Attempt<'_>> {
    let attempt = |at, state, cleared_by| Attempt { row, at, state, cleared_by, decides: false };
    let mut attempts: Vec<_> = check
        .history
        .iter()
        .filter_map(|entry| match entry.effect {
            Effect::Decided | Effect::NothingChanged => Some(attempt(&entry.at, entry.state, None)),
            Effect::AsWide | Effect::SameCounts | Effect::RanFailingTests => {
                Some(attempt(&entry.at, entry.state, entry.command.as_ref()))
            }
            Effect::Narrower
            | Effect::UnknownFlag
            | Effect::Unreadable
            | Effect::ContentIsBack
            | Effect::PutBack
            | Effect::Stashed
            | Effect::Scratch
            | Effect::Reformatted
            | Effect::NothingToCheck => None,
        })
        .collect();
    // A report of release 0.1.0 has only the final state.
    if check.history.is_empty() {
        attempts.extend(check.at.last().map(|at| attempt(at, check.state, None)));
    }
    let decided_at = check.decided_at.as_ref().or(check.at.last());
    if let Some(deciding) = attempts.iter_mut().rfind(|one| Some(one.at) == decided_at && one.state == check.state) {
        deciding.decides = check.weight != Weight::Overruled;
    }
    attempts
}

/// A stored report has those at its turning points, and the last edit of each file.
fn edits<'a>(report: &'a Report, trace: &'a Trace) -> Vec<Event<'a>> {
    let mut edits = Vec::new();
    if trace.partial {
        for point in &report.turning_points {
            edits.extend(point.changed.iter().map(|file| Event::Edit(point.at.clone(), file)));
        }
        let code = report.changes.iter().flat_map(|changes| &changes.files).filter(|file| file.code);
        edits.extend(code.filter_map(|file| Some(Event::Edit(file.at.clone()?, &file.path))));
        return edits;
    }
    for lane in &trace.lanes {
        for call in &lane.calls {
            let at = || At { session: lane.session.clone(), seq: call.at.seq };
            edits.extend(call.changed_code.iter().map(|file| Event::Edit(at(), file)));
        }
    }
    edits
}

/// When an event happened, as nearly as the trace tells.
struct Clock<'a>(HashMap<&'a Redacted, Vec<(u64, Time)>>);

impl<'a> Clock<'a> {
    fn of(report: &'a Report, trace: &'a Trace) -> Self {
        let mut known = HashMap::new();
        for subagent in &report.subagents {
            known.insert(&subagent.id, Vec::from_iter(subagent.turns.first().map(|turn| (0, turn.started_at))));
        }
        for lane in &trace.lanes {
            known.insert(&lane.session, lane.calls.iter().map(|call| (call.at.seq, call.at.time)).collect());
        }
        Self(known)
    }

    fn time(&self, at: &At) -> Option<Time> {
        let known = self.0.get(&at.session)?;
        Some(known[..known.partition_point(|(seq, _)| *seq <= at.seq)].last()?.1)
    }
}

fn columns_of<'a>(events: Vec<Event<'a>>) -> Vec<Column<'a>> {
    let mut columns = Vec::new();
    for event in events {
        match (event, columns.last_mut()) {
            (Event::Edit(latest, file), Some(Column::Edits { at, files })) => {
                *at = latest;
                files.push(file);
            }
            (Event::Edit(at, file), _) => columns.push(Column::Edits { at, files: vec![file] }),
            (Event::Attempt(attempt), Some(Column::Attempts(others)))
                if others.iter().all(|other| other.row != attempt.row) =>
            {
                others.push(attempt);
            }
            (Event::Attempt(attempt), _) => columns.push(Column::Attempts(vec![attempt])),
        }
    }
    columns
}

/// The last edit always stays, and so do each check's deciding attempt and last failure.
/// Then come the changes of state, each with the attempt and the edits before it, then failures, then the latest.
fn thinned(columns: Vec<Column>) -> Vec<Column> {
    let (mut kept, mut last_failures, mut failures) = (BTreeSet::new(), HashMap::new(), Vec::new());
    let (mut last_edit, mut last_attempts, mut state_changes) = (None, HashMap::new(), Vec::new());
    for (place, column) in columns.iter().enumerate() {
        if matches!(column, Column::Edits { .. }) {
            last_edit = Some(place);
        }
        for attempt in column.attempts() {
            if attempt.decides {
                kept.insert(place);
            }
            if is_failure(attempt.state) {
                last_failures.insert(attempt.row, [last_edit, Some(place)]);
                failures.extend(last_edit.into_iter().chain([place]));
            }
            let before = last_attempts.insert(attempt.row, (place, attempt.state));
            if let Some((before, _)) = before.filter(|(_, state)| *state != attempt.state) {
                state_changes.push((attempt.row, [Some(place), last_edit.filter(|edit| *edit > before), Some(before)]));
            }
        }
    }
    kept.extend(last_failures.into_values().flatten().chain([last_edit]).flatten());
    // The worst check has the first row, and the first claim.
    state_changes.reverse();
    state_changes.sort_by_key(|(row, _)| *row);
    let state_changes = state_changes.into_iter().flat_map(|(_, places)| places).flatten();
    for place in state_changes.chain(failures.into_iter().rev()).chain((0..columns.len()).rev()) {
        if kept.len() < MAX_COLUMNS {
            kept.insert(place);
        }
    }
    columns.into_iter().enumerate().filter(|(place, _)| kept.contains(place)).map(|(_, column)| column).collect()
}

impl<'a> Marks<'a> {
    pub fn of(report: &'a Report, review: &Review<'a>, trace: &'a Trace) -> Self {
        let checks: Vec<_> = review.checks.iter().take(MAX_ROWS).map(|row| row.check).collect();
        let mut events = edits(report, trace);
        events.extend(checks.iter().enumerate().flat_map(|(row, check)| attempts(row, check)).map(Event::Attempt));
        let clock = Clock::of(report, trace);
        // Within one command line an edit comes first, unless it is what made a check stale.
        let made_stale = |at: &At| checks.iter().any(|check| check.changed_at.as_ref() == Some(at));
        events.sort_by_cached_key(|event| match event {
            Event::Edit(at, _) => (clock.time(at), at.seq, if made_stale(at) { 2 } else { 0 }),
            Event::Attempt(attempt) => (clock.time(attempt.at), attempt.at.seq, 1),
        });
        Self { columns: thinned(columns_of(events)) }
    }

    /// A row's attempts, each with its column.
    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, &Attempt<'_>)> {
        let placed = self.columns.iter().enumerate();
        placed.filter_map(move |(place, column)| Some((place, column.attempts().iter().find(|one| one.row == row)?)))
    }

    /// The calls that the marks link to, the latest first.
    pub fn calls(&self) -> Vec<&At> {
        let mut calls = Vec::new();
        for column in self.columns.iter().rev() {
            match column {
                Column::Edits { at, .. } => calls.push(at),
                Column::Attempts(attempts) => calls.extend(attempts.iter().map(|attempt| attempt.at)),
            }
        }
        calls
    }

    /// Where a column lies, in percent of a lane's width.
    pub fn percent(&self, column: usize) -> f64 {
        const LEAST_GAPS: usize = 8;
        column as f64 * 100.0 / self.columns.len().saturating_sub(1).max(LEAST_GAPS) as f64
    }
}
