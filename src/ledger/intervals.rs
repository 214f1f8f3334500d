//! The calls between one look and the next, and where among their commands a change fell.

use std::collections::HashMap;
use std::ops::Range;

use super::{Calls, Moment};
use crate::model::{CallRef, EditAction, Look, ShellEdit, ToolCall, ToolKind, When, path};

/// What ended in a look.
pub struct Interval<'w> {
    pub look: &'w Look,
    /// Those that began after the look before.
    pub calls: Range<usize>,
    /// An earlier call that was still running, and that ended with this look.
    overlapping: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Origin {
    pub since: Moment,
    pub call: Option<usize>,
    /// Nothing but a check ran that could have written it.
    pub is_check: bool,
}

pub fn between<'w>(looks: &'w [Look], calls: &Calls) -> Vec<Interval<'w>> {
    let mut by_id: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, (session, call)) in calls.iter().enumerate() {
        by_id.entry((session.header.id.as_str(), &*call.id)).or_default().push(index);
    }
    let find = |named: &CallRef| {
        let had_no_result =
            |index: &usize| calls[*index].1.result.as_ref().is_none_or(|result| result.at.seq > named.seq);
        by_id.get(&(named.session.as_str(), named.id.as_str()))?.iter().copied().find(had_no_result)
    };
    let begun_by = |look: &Look| match &look.when {
        When::Before(call) => find(call),
        When::After(call) => find(call).map(|index| index + 1),
        When::At(time) => Some(calls.partition_point(|(_, call)| call.at.time < *time)),
    };
    let mut ends: Vec<_> = looks.iter().map(begun_by).collect();
    // A call is in the log before it begins, so a later look before it overrules the clock.
    let mut next_held = usize::MAX;
    for (look, end) in looks.iter().zip(&mut ends).rev() {
        match look.when {
            When::Before(_) => next_held = next_held.min(end.unwrap_or(usize::MAX)),
            When::At(_) => *end = end.map(|end| end.min(next_held)),
            When::After(_) => {}
        }
    }
    let mut start = 0;
    let interval = |(look, end): (&'w Look, Option<usize>)| {
        let has_ended = end.filter(|end| matches!(look.when, When::After(_)) && *end <= start).map(|end| end - 1);
        let calls = start..end.unwrap_or(start).max(start);
        start = calls.end;
        Interval { look, overlapping: has_ended, calls }
    };
    looks.iter().zip(ends).map(interval).collect()
}

impl Interval<'_> {
    /// `named` is the last edit of the file that the log shows in this interval.
    pub fn origin(&self, calls: &Calls, file: &str, named: Option<Moment>) -> Origin {
        let by = |since: Moment, is_check| Origin { since, call: Some(since.0), is_check };
        let last_writer = |index: usize| Some((index, self.last_writer(calls[index].1, file)?));
        let last_check = |index: usize| {
            let facts = calls[index].1.shell.as_ref()?;
            Some((index, facts.checks.iter().chain(&facts.empty_runs).map(|check| check.position).max()?))
        };
        if let Some(edit) = named {
            return by(last_writer(edit.0).map_or(edit, |writer| writer.max(edit)), false);
        }
        let writer = self.calls.clone().rev().find_map(last_writer).map(|writer| by(writer, false));
        let check = || self.calls.clone().rev().find_map(last_check).map(|check| by(check, true));
        let only_call =
            Some(self.calls.start).filter(|_| self.calls.len() == 1 && matches!(self.look.when, When::After(_)));
        writer.or_else(check).unwrap_or(Origin {
            since: self.end(),
            call: self.overlapping.or(only_call),
            is_check: false,
        })
    }

    /// After all that had begun by its look.
    pub fn end(&self) -> Moment {
        self.calls.end.checked_sub(1).map_or((0, 0), |last| (last, usize::MAX))
    }

    /// In `python fix.py && pytest` it is the first command. In `npm test; rm try.js` there is none for `coverage.xml`.
    fn last_writer(&self, call: &ToolCall, file: &str) -> Option<usize> {
        let Some(facts) = &call.shell else { return (call.kind == ToolKind::Other).then_some(0) };
        let is_of_other_file = |edit: &ShellEdit| {
            edit.action != EditAction::Run
                && !edit.path.contains('*')
                && !path::contains(&path::resolve(&call.dir, &edit.path), file)
        };
        let names_only_other_files = |position: usize| {
            let mut own = facts.edits.iter().filter(|edit| edit.position == position).peekable();
            own.peek().is_some() && own.all(is_of_other_file)
        };
        let hooks = facts.hook_runners.iter().filter(|_| self.look.has_hooks);
        let writers = facts.writers.iter().filter(|position| !names_only_other_files(**position)).chain(hooks);
        writers.max().copied().or(facts.too_complex.then_some(0))
    }
}
