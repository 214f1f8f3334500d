//! What the agent checked and changed: from single attempts and edits to the state of each check and file at the end.
//! It knows nothing of our own runs.

mod complaints;
mod edits;
mod from_log;
mod from_watch;
mod history;
mod intervals;
mod lost_tests;
pub mod marks;
mod ran;
mod reach;
mod recorder;
mod reformatted;
mod rerun;
mod roots;
mod timeline;

pub use complaints::Complaint;
pub use edits::{Edit, Edits, edited_paths};
pub use lost_tests::{Loss, LostTests};

use std::collections::{HashMap, HashSet};

use crate::model::{Role, Session, ToolCall};
use crate::options::Options;
use crate::records::{AttemptRecord, Changes, Check, Quoter};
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
    /// The linters and type checkers that failed for the agent, if it added a suppression.
    pub complaints: Vec<Complaint>,
    /// The files that a check's result may depend on, of those that were changed at any time, by their paths in the workspace.
    pub code_files: HashSet<String>,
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
        marks::apply(&mut checks, Some(&mut changes), &options.gate, &roots.workspace);
        if let Some(watched) = watched {
            let short = |hash: u64| format!("{:010x}", hash >> 24);
            changes.base = watched.base.as_deref().map(|commit| redactor.name(commit));
            (changes.project, changes.start) =
                watched.project.map(|(identity, content)| (short(identity), short(content))).unzip();
        }
        let reading = watched.and_then(|watched| watched.reading.as_deref());
        let read: HashMap<_, _> =
            reading.iter().flat_map(|reading| &reading.files).map(|file| (&file.path, file)).collect();
        for file in changes.files.iter_mut().filter(|file| file.worktree.is_none()) {
            let Some(read) = file.unredacted_path.as_ref().and_then(|path| read.get(path)) else { continue };
            file.content = Some(Quoter(redactor).content(read));
            (file.role, file.role_reason) = read.role.map(|placement| (placement.role, placement.reason)).unzip();
            file.test =
                file.role.map_or(file.test, |role| role == Role::Test && (file.test || read.settings.is_empty()));
        }
        let adds_suppression = read.values().any(|file| !file.suppressions.is_empty());
        let code = timeline.files().filter(|file| file.is_code && roots.is_in_workspace_itself(&file.path));
        Self {
            lost_tests: lost_tests::find(&recorder, reading),
            complaints: if adds_suppression { complaints::of_agent(&recorder) } else { Vec::new() },
            code_files: code.map(|file| recorder.relative(&file.path).to_owned()).collect(),
            uncounted: recorder.uncounted(),
            checks,
            changes,
            edits,
        }
    }
}
