//! Which command is behind a change that a look at the workspace found.

use std::ops::Range;

use super::edits::Edit;
use super::{Calls, Moment};
use crate::model::{Look, ShellFacts, Time, ToolCall, ToolKind, Watched, path};

/// A file's time of change can lag the clock by one tick of the kernel.
const CLOCK_LAG_MS: Time = 10;

#[derive(Clone, Copy, Debug)]
pub struct Author {
    pub since: Moment,
    pub call: Option<usize>,
    pub is_check: bool,
}

pub struct Authors<'r, 'a> {
    calls: &'r Calls<'a>,
    /// The calls before this place ran before the watch began.
    pub first_watched: usize,
    /// For each look, the calls that began or were still running after the look before it.
    suspects: Vec<Range<usize>>,
}

impl<'r, 'a> Authors<'r, 'a> {
    pub fn new(calls: &'r Calls<'a>, watched: &Watched) -> Self {
        let had_ended = |call: &ToolCall, time: Time| call.result.as_ref().is_some_and(|result| result.at.time < time);
        let first_watched = calls.partition_point(|(_, call)| call.at.time < watched.started_at);
        let (mut suspects, mut start, mut previous) = (Vec::new(), first_watched, watched.started_at);
        for look in &watched.looks {
            let end = begun_before(calls, look).max(start);
            start += calls[start..end].iter().take_while(|(_, call)| had_ended(call, previous)).count();
            suspects.push(start..end);
            previous = look.time;
        }
        Self { calls, first_watched, suspects }
    }

    /// `edits` are those that the log shows of this file, or of a folder that holds it.
    pub fn of(&self, file: &str, edits: &[&Edit], look: usize, changed_at: Option<Time>) -> Author {
        let suspects = self.suspects[look].clone();
        let named = edits.iter().rfind(|edit| suspects.contains(&edit.moment.0));
        let is_within = |call: &ToolCall| match (changed_at, &call.result) {
            (Some(time), Some(result)) => time <= result.at.time,
            // A removal leaves no time behind.
            (None, _) | (_, None) => true,
        };
        let had_begun = |call: &ToolCall| changed_at.is_none_or(|time| call.at.time <= time + CLOCK_LAG_MS);
        let last_able =
            || suspects.clone().rfind(|index| may_write(self.calls[*index].1) && had_begun(self.calls[*index].1));
        let named = named.map(|edit| edit.moment.0);
        let call = named.filter(|index| is_within(self.calls[*index].1)).or_else(|| last_able().max(named));
        match call {
            Some(index) => self.within_call(index, file, edits),
            None => {
                let since = suspects.end.checked_sub(1).map_or((0, 0), |last| (last, usize::MAX));
                Author { since, call: None, is_check: false }
            }
        }
    }

    /// In `python fix.py && pytest` the change came first. In `pytest` alone it is the check's own.
    fn within_call(&self, index: usize, file: &str, edits: &[&Edit]) -> Author {
        let call = self.calls[index].1;
        let author = |position, is_check| Author { since: (index, position), call: Some(index), is_check };
        let Some(facts) = call.shell.as_deref() else { return author(0, false) };
        let named = edits.iter().filter(|edit| edit.moment.0 == index).map(|edit| edit.moment.1);
        let unnamed = facts.writers.iter().copied().filter(|position| !names_other_files(call, facts, *position, file));
        let first_check = facts.checks.iter().chain(&facts.empty_runs).map(|check| check.position).min();
        match (named.chain(unnamed).max(), first_check) {
            (Some(position), _) => author(position, false),
            (None, Some(position)) => author(position, true),
            (None, None) => author(0, false),
        }
    }
}

fn begun_before(calls: &Calls, look: &Look) -> usize {
    let logged = calls.partition_point(|(_, call)| call.at.time <= look.time);
    let waiting =
        look.waiting_call.as_deref().and_then(|id| calls[..logged].iter().rposition(|(_, call)| *call.id == *id));
    // What a subagent began while the call waited has still begun.
    waiting.filter(|place| place + 1 == logged).unwrap_or(logged)
}

fn may_write(call: &ToolCall) -> bool {
    match call.kind {
        ToolKind::Shell(_) => call.shell.as_ref().is_some_and(|facts| {
            facts.too_complex || !facts.writers.is_empty() || !facts.checks.is_empty() || !facts.edits.is_empty()
        }),
        ToolKind::Other => true,
        // An edit tool names its files.
        ToolKind::Edit | ToolKind::Read | ToolKind::Search | ToolKind::JobOutput | ToolKind::Delegate => false,
    }
}

/// `rm try.js` in `npm test; rm try.js` is not behind a change to `coverage.xml`.
fn names_other_files(call: &ToolCall, facts: &ShellFacts, position: usize, file: &str) -> bool {
    let mut own = facts.edits.iter().filter(|edit| edit.position == position).peekable();
    let is_other = |edit: &crate::model::ShellEdit| {
        edit.action != crate::model::EditAction::Run
            && !edit.path.contains('*')
            && !path::contains(&path::resolve(&call.dir, &edit.path), file)
    };
    own.peek().is_some() && own.all(is_other)
}
