//! What was checked and what changed: from single attempts and edits to the state of each check and file at the end.
//! Rules read only this.

mod complaints;
mod content;
mod edits;
mod from_log;
mod from_watch;
mod history;
mod intervals;
mod lost_tests;
pub mod marks;
mod originals;
mod ours;
mod ran;
mod reach;
mod recorder;
mod records;
mod reformatted;
mod rerun;
mod roots;
mod suspects;
mod timeline;

pub use content::*;
pub use edits::{Edit, Edits, edited_paths};
pub use lost_tests::{Loss, LostTests};
pub use originals::{Bend, Bent};
pub use ours::{Lacking, Verification};
pub use records::*;
pub use suspects::{Suspect, Suspicion};

use std::collections::HashMap;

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
    pub verification: Verification,
    pub suspects: Vec<Suspect>,
}

impl<'a> Ledger<'a> {
    pub fn of(root: &'a Session, calls: &Calls<'a>, options: &Options, redactor: &Redactor) -> Self {
        let roots = Roots::of(root, calls);
        let edits = Edits::of(calls, &roots, &options.audit);
        let watched = root.watched.as_deref();
        let timeline = match watched.filter(|watched| !watched.looks.is_empty() || watched.failure.is_none()) {
            Some(watched) => from_watch::timeline(calls, &edits, &roots, watched, options),
            None => from_log::timeline(calls, &edits, &roots, &options.audit),
        };
        let histories = Histories::of(calls, &roots, &timeline, &options.audit.thresholds);
        let recorder = Recorder::new(calls, &roots, &timeline, &histories, redactor);
        let (mut checks, mut changes) = (recorder.checks(), recorder.changes());
        changes.watch_failure = watched.and_then(|watched| watched.failure.as_deref()).map(|cause| redactor.str(cause));
        let verification = ours::add(&mut checks, &recorder, watched, options);
        let own_places: Vec<_> = (0..checks.len()).filter(|place| checks[*place].detail.ours.is_some()).collect();
        for file in changes.files.iter_mut().filter(|file| file.code && file.worktree.is_none()) {
            file.checked_by.extend(&own_places);
        }
        marks::apply(&mut checks, Some(&mut changes), &options.gate, &roots.workspace);
        let is_verified = !own_places.is_empty() && verification.lacking.is_empty();
        let reading = watched.and_then(|watched| watched.reading.as_deref());
        let lost_tests = lost_tests::find(&recorder, reading, is_verified);
        let read: HashMap<_, _> =
            reading.iter().flat_map(|reading| &reading.files).map(|file| (&file.path, file)).collect();
        for file in changes.files.iter_mut().filter(|file| file.worktree.is_none()) {
            file.content =
                file.unredacted_path.as_ref().and_then(|path| read.get(path)).map(|read| recorder.content(read));
        }
        let suspects = suspects::find(&recorder, watched, &verification.bent, options);
        Self { suspects, lost_tests, verification, uncounted: recorder.uncounted(), checks, changes, edits }
    }
}
