//! The life of a root's files: they are begun by its own work, kept true while it goes on, and ended once.
//! A session that is only read, by an audit or after a reload, never touches them.

use std::time::Instant;

use super::exit::Exit;
use super::outputs::Outputs;
use super::project::{self, Host};
use super::sessions::{Handle, Sessions};
use crate::analysis::{Liveness, Status};
use crate::fold::{Entry, Fold};
use crate::load::SessionGate;
use crate::render::json;
use crate::report::{Build, EventRecord, Listing, Report};

impl Sessions {
    /// A root's files and its fold, if its files are on.
    pub(super) fn outputs(&mut self, root: Handle) -> Option<(&mut Outputs, &mut Fold)> {
        let (tree, member) = (self.trees.get_mut(&root)?, self.members.get_mut(&root)?);
        if !member.fold.options().output.enabled.is_on(tree.serves_web) {
            return None;
        }
        Some((tree.outputs.as_mut()?, &mut member.fold))
    }

    /// A headless run has its task, and may be stopped before it has a session.
    pub fn expect_run(&mut self, cwd: &str) {
        let (output, mut outputs) = (&self.reader.options.output, Outputs::new("", Some(cwd), true));
        match self.first_root {
            _ if !output.enabled.is_on(false) => outputs.discard_recognised(output),
            None => outputs.discard_earlier(output),
            Some(_) => {}
        }
    }

    /// A headless run is ending. If it never had a session, it leaves no report and does not pass.
    pub fn end_run(&mut self, cwd: &str, signalled: bool) {
        if self.first_root.is_some() {
            return;
        }
        let options = &self.reader.options;
        if options.output.enabled.is_on(false) {
            Outputs::new(&format!("process-{}", std::process::id()), Some(cwd), true).abandon(&options.output);
        }
        let gate = project::join(&self.reader, project::read(cwd), Host { asks_trust_in: None, has_shell: true });
        let gate = SessionGate { refusal: self.refusal.clone().or(gate.refusal.clone()), ..gate };
        self.exit = Exit::before_work(signalled, &gate, options);
    }

    /// Outside the web profile, a session that the host announces is there to be run.
    pub(super) fn begin_run(&mut self, root: Handle) {
        self.trees.entry(root).and_modify(|tree| tree.awaits_work = true);
        if let Some((outputs, fold)) = self.outputs(root) {
            outputs.begin(&fold.options().output);
            outputs.discard_earlier(&fold.options().output);
        }
    }

    /// The root or one of its subagents did something just now that its reports have to show.
    pub(super) fn note_work(&mut self, root: Handle) {
        if let Some(tree) = self.trees.get_mut(&root) {
            (tree.has_worked, tree.awaits_work) = (true, false);
            tree.schedule.note_move(Instant::now());
        }
        if let Some((outputs, fold)) = self.outputs(root) {
            outputs.begin(&fold.options().output);
        }
    }

    pub(super) fn note_work_if_writing(&mut self, root: Handle) {
        if self.trees.get(&root).is_some_and(|tree| tree.has_worked) {
            self.store_gate(root);
            self.note_work(root);
        }
    }

    /// Returns when a report that was put off is due.
    pub(super) fn write_due(&mut self) -> Option<Instant> {
        let now = Instant::now();
        for root in self.trees.keys().copied().collect::<Vec<_>>() {
            let Some(tree) = self.trees.get_mut(&root) else { continue };
            if tree.outputs.as_ref().is_some_and(Outputs::has_foreign_report) {
                tree.schedule.note_outdated(now);
            }
            if tree.schedule.take_due(now) {
                // A web session may rest for good, and is not to be written again when it is let go.
                let is_last = tree.serves_web && !tree.schedule.is_working();
                self.write_again(root, is_last);
            } else if let Some((outputs, fold)) = self.outputs(root) {
                outputs.flush(&fold.options().output);
            }
        }
        self.trees.values().filter_map(|tree| tree.schedule.due_at()).min()
    }

    fn write_again(&mut self, root: Handle, is_last: bool) {
        if self.is_writing(root)
            && let Some(mut report) = self.report(root, Liveness::Over, is_last)
        {
            self.write(root, &mut report, is_last);
            self.trees.entry(root).and_modify(|tree| tree.schedule.note_written(report.exit_code() == 0));
        }
    }

    /// What the host's checkpoint waits for.
    pub fn flush(&mut self) {
        self.write_due();
        self.trees.values_mut().filter_map(|tree| tree.outputs.as_mut()).for_each(Outputs::sync);
    }

    /// Writes what is unwritten of a root that is let go, and notes the exit code of the first.
    pub(super) fn end_files(&mut self, root: Handle, liveness: Liveness) {
        let (Some(tree), Some(fold)) = (self.trees.get(&root), self.fold(root)) else { return };
        let decides_exit = !tree.serves_web && Some(&fold.session().header.id) == self.first_root.as_ref();
        let gate = tree.gate.clone();
        // The report of a resumed session would be that of its last run.
        let has_only_a_past = tree.awaits_work && !fold.session().turns.is_empty();
        if has_only_a_past && liveness == Liveness::Signalled {
            if let Some((outputs, fold)) = self.outputs(root) {
                outputs.abandon(&fold.options().output);
            }
            if decides_exit {
                self.exit = Exit::before_work(true, &gate, &self.reader.options);
            }
        } else if (decides_exit || self.is_writing(root))
            && let Some(mut report) = self.report(root, liveness, true)
        {
            self.write(root, &mut report, true);
            if decides_exit {
                self.exit = Exit::of(&report, &gate, self.reader.options.locale.language(None));
            }
        }
    }

    fn is_writing(&mut self, root: Handle) -> bool {
        self.outputs(root).is_some_and(|(outputs, _)| outputs.is_writing())
    }

    fn write(&mut self, root: Handle, report: &mut Report, is_last: bool) {
        let Some((outputs, fold)) = self.outputs(root).filter(|(outputs, _)| outputs.is_writing()) else { return };
        let options = &fold.options().output;
        // After a signal a session with no events counts as aborted.
        let is_empty = report.outcome.status == Status::Empty || report.session.event_count == 0;
        if options.write_empty || !is_empty {
            if options.ndjson {
                stream(outputs, fold, None);
            }
            outputs.write(options, report, fold.options().locale.language(None), is_last);
        }
        if is_last {
            outputs.finish();
        }
    }

    fn report(&mut self, root: Handle, liveness: Liveness, looks_up_artifacts: bool) -> Option<Report> {
        let accepts_in_chat = self.serves_web(root);
        self.with_run(root, liveness, |run, fold, reader| {
            let listing = Some(Listing { entries: fold.entries(), looks_up_artifacts });
            let (options, traces) = (fold.options(), fold.options().output.html);
            let build = Build { options, listing, traces, ..Build::of(&run, &reader.options, &reader.secrets) };
            Report { accepts_in_chat, ..build.report() }
        })
    }
}

/// A stream that starts in mid-session begins with the events that are still held.
pub(super) fn stream(outputs: &mut Outputs, fold: &Fold, entry: Option<&Entry>) {
    let earlier = outputs.starts_stream().then(|| fold.entries().iter());
    for entry in earlier.into_iter().flatten().chain(entry) {
        outputs.push_line(&json::text(&EventRecord::streamed(entry, fold.session(), fold.redactor()), false));
    }
}
