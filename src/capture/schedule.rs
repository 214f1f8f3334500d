//! When a root's reports are written again.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::Handle;

/// A report costs as much as its run has subagents, so one for each of their turns would cost the square of that.
const FEW_SUBAGENTS: usize = 16;
/// How long a run with more must rest before its reports say so. On dsh 0.2 it rests for an instant after each subagent.
const REST: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Schedule {
    /// The root and subagents whose turn is open.
    working: HashSet<Handle>,
    subagents: usize,
    /// When the run last moved, if its reports do not have that yet.
    moved: Option<Instant>,
    /// Whether the reports on disk were written in mid-work and do not pass, so that they can do no harm by staying.
    shows_work: bool,
}

impl Schedule {
    pub fn add_subagents(&mut self, count: usize) {
        self.subagents += count;
    }

    /// Returns whether that is news.
    pub fn set_working(&mut self, member: Handle, is_working: bool) -> bool {
        if is_working { self.working.insert(member) } else { self.working.remove(&member) }
    }

    pub fn is_working(&self) -> bool {
        !self.working.is_empty()
    }

    pub fn note_move(&mut self, now: Instant) {
        self.moved = Some(now);
    }

    /// The reports on disk are no longer what was written, or what the options ask for.
    pub fn note_outdated(&mut self, now: Instant) {
        (self.moved, self.shows_work) = (Some(now), false);
    }

    pub fn note_written(&mut self, passes: bool) {
        self.shows_work = self.is_working() && !passes;
    }

    /// True once for each report that is due.
    pub fn take_due(&mut self, now: Instant) -> bool {
        let is_due = self.due_at().is_some_and(|due| due <= now);
        if is_due {
            self.moved = None;
        }
        is_due
    }

    /// Reports that may be green never wait.
    pub fn due_at(&self) -> Option<Instant> {
        let moved = self.moved?;
        let may_wait = self.subagents > FEW_SUBAGENTS && self.shows_work;
        match (may_wait, self.is_working()) {
            (false, _) => Some(moved),
            (true, false) => Some(moved + REST),
            (true, true) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays subagents that each work between two turns of the root, and counts the reports.
    fn reports_for(subagents: Handle, schedule: &mut Schedule, now: Instant) -> usize {
        let mut reports = 0;
        for subagent in 1..=subagents {
            schedule.add_subagents(1);
            for (member, is_working) in [(0, true), (subagent, true), (0, false), (subagent, false)] {
                schedule.set_working(member, is_working);
                schedule.note_move(now);
                if schedule.take_due(now) {
                    schedule.note_written(false);
                    reports += 1;
                }
            }
        }
        reports
    }

    #[test]
    fn more_subagents_make_no_more_reports() {
        let count = |subagents| reports_for(subagents, &mut Schedule::default(), Instant::now());
        assert_eq!((count(2), count(300)), (8, count(30)));
    }

    #[test]
    fn a_pass_that_was_written_while_a_subagent_worked_does_not_stay() {
        let (mut schedule, now) = (Schedule::default(), Instant::now());
        schedule.add_subagents(30);
        schedule.set_working(1, true);
        schedule.note_written(true);
        schedule.note_move(now);
        assert_eq!(schedule.due_at(), Some(now));
    }

    #[test]
    fn a_large_run_is_reported_after_a_rest_and_at_once_when_it_goes_on() {
        let (mut schedule, now) = (Schedule::default(), Instant::now());
        reports_for(30, &mut schedule, now);
        assert_eq!(schedule.due_at(), Some(now + REST));
        schedule.note_written(true);
        schedule.set_working(0, true);
        schedule.note_move(now);
        assert_eq!(schedule.due_at(), Some(now));
    }
}
