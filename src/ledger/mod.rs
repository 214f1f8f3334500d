//! What was checked and what changed: from single attempts and edits to the state of each check and file at the end.
//! Rules read only this.

mod authors;
mod edits;
mod from_log;
mod from_watch;
mod history;
mod lost_tests;
pub mod marks;
mod ran;
mod reach;
mod recorder;
mod records;
mod reformatted;
mod roots;
mod timeline;

pub use edits::{Edit, Edits};
pub use lost_tests::{Loss, LostTests};
pub use records::*;

use crate::model::{Session, ToolCall};
use crate::options::Options;
use crate::redact::Redactor;
use history::Histories;
use recorder::Recorder;
use roots::Roots;

/// Every call of a run, with its session, in order.
pub type Calls<'a> = [(&'a Session, &'a ToolCall)];

/// A place in the run: an index into its calls, and a command's position in that call's line.
pub type Moment = (usize, usize);

pub struct Ledger<'a> {
    pub edits: Edits<'a>,
    pub checks: Vec<Check>,
    pub uncounted: Vec<AttemptRecord>,
    pub changes: Changes,
    pub lost_tests: Vec<LostTests>,
}

impl<'a> Ledger<'a> {
    pub fn of(root: &'a Session, calls: &Calls<'a>, options: &Options, redactor: &Redactor) -> Self {
        let roots = Roots::of(root, calls);
        let edits = Edits::of(calls, &roots, &options.audit);
        let timeline = match root.watched.as_deref() {
            Some(watched) if watched.failure.is_none() => from_watch::timeline(calls, &edits, &roots, watched, options),
            _ => from_log::timeline(calls, &edits, &roots, &options.audit),
        };
        let histories = Histories::of(calls, &roots, &timeline, &options.audit.thresholds);
        let recorder = Recorder::new(calls, &roots, &timeline, &histories, redactor);
        let (mut checks, mut changes) = (recorder.checks(), recorder.changes());
        changes.watch_failure =
            root.watched.as_ref().and_then(|watched| watched.failure.as_deref()).map(|failure| redactor.str(failure));
        marks::apply(&mut checks, Some(&mut changes), &options.gate);
        Self { lost_tests: lost_tests::find(&recorder), uncounted: recorder.uncounted(), checks, changes, edits }
    }
}
