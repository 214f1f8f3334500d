//! Undoes the parts of a change on the copy, to find those that no test notices.

use std::collections::{HashMap, HashSet};
use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Engine;
use super::halving::{Halving, Outcome, PartId};
use super::job::Job;
use super::own_runs::Running;
use super::trees::Change;
use crate::gate::{Checks, Proof, ProofStatus, Showing, Table};
use crate::model::{Failing, Measurement, OwnRun, Role, RunEnding, Stage, Undoing, UnnoticedPart, Watched};
use crate::reading::{self, FileChange, Part};
use crate::workspace::Swap;

struct CodeFile {
    path: String,
    /// A hash of the watch's, which tells the kind of file.
    hash: u64,
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
    parts: Vec<Part>,
}

impl CodeFile {
    fn change(&self) -> FileChange<'_> {
        FileChange { path: &self.path, before: self.before.as_deref(), after: self.after.as_deref() }
    }
}

pub struct Search {
    files: Vec<CodeFile>,
    halving: Halving,
    /// The commands that run tests, and the place of the one that is next for this group of parts.
    commands: Vec<String>,
    next_command: usize,
    /// What fails with nothing undone.
    failing_anyway: HashMap<String, HashSet<Failing>>,
    /// No run has yet passed on the copy, so the first undoes nothing.
    checks_copy: bool,
    has_given_up: bool,
    one_round: Duration,
    began: Instant,
}

impl Search {
    fn swaps(&self, group: &[PartId]) -> Vec<Swap> {
        let of_file = |ids: &[PartId]| {
            let file = &self.files[ids[0].0];
            let parts: Vec<_> = ids.iter().map(|(_, part)| &file.parts[*part]).collect();
            let bytes = reading::with_parts_undone(&file.change(), &parts);
            Swap { path: file.path.clone(), content: bytes.map(|bytes| (file.hash, bytes)) }
        };
        group.chunk_by(|one, other| one.0 == other.0).map(of_file).collect()
    }

    fn outcome(&self, command: &str, run: &OwnRun) -> Outcome {
        let mut failures = run.failures();
        let has_names = !failures.is_empty();
        failures.retain(|failing| !self.failing_anyway[command].contains(failing));
        if run.passed() || has_names && failures.is_empty() {
            Outcome::Passed
        } else if failures.iter().any(|failing| failing.test.is_some()) {
            Outcome::TestFailed
        } else {
            Outcome::NotBuilt
        }
    }

    /// A file of which no part is noticed is one entry.
    fn unnoticed(&self) -> Vec<UnnoticedPart> {
        let mut ids = self.halving.unnoticed.clone();
        ids.sort_unstable();
        let mut entries = Vec::new();
        for ids in ids.chunk_by(|one, other| one.0 == other.0) {
            let file = &self.files[ids[0].0];
            let together = if ids.len() == file.parts.len() { ids.len() } else { 1 };
            entries.extend(ids.chunks(together).map(|ids| {
                let (first, last) = (&file.parts[ids[0].1], &file.parts[ids[ids.len() - 1].1]);
                let lines = (first.lines.0, last.lines.1);
                UnnoticedPart {
                    path: file.path.clone(),
                    lines,
                    before: first.before.clone(),
                    after: first.after.clone(),
                }
            }));
        }
        entries
    }
}

impl Engine {
    pub(super) fn next_for_review(&mut self) -> Option<Job> {
        if self.undoing.is_none() {
            let watched = self.watched();
            self.undoing = self.begin_search(&watched);
        }
        match self.next_undoing_job() {
            Ok(Some(job)) => return Some(job),
            Ok(None) => {}
            Err(cause) => crate::stderr::warn(&format_args!("the parts of the change could not be undone: {cause}")),
        }
        self.copy = None;
        let search = self.undoing.take()?;
        let mut unnoticed = search.unnoticed();
        for quote in unnoticed.iter_mut().flat_map(|part| part.before.iter_mut().chain(&mut part.after)) {
            super::read::mask(quote, &self.redactor);
        }
        self.record(Measurement::Undone(Undoing {
            after_runs: self.watched.runs.len(),
            unnoticed,
            noticed: search.halving.noticed,
            not_built: search.halving.not_built,
            not_tried: search.halving.not_tried(),
            millis: search.began.elapsed().as_millis() as u64,
        }));
        None
    }

    /// `None` unless a test shows the change.
    fn begin_search(&self, watched: &Watched) -> Option<Search> {
        let gate = &self.options.gate;
        let watch = self.watch.as_ref().filter(|_| gate.proof_seconds > 0 && watched.current_undoing().is_none())?;
        let commands: Vec<_> =
            gate.commands.iter().filter(|command| self.checks_of(command) == Checks::Tests).cloned().collect();
        let tables = commands.iter().map(|command| Table::of(watched, command, Checks::Tests).ok());
        let tables: Vec<_> = tables.collect::<Option<_>>()?;
        let proof = Proof::of(&tables.iter().collect::<Vec<_>>(), true);
        let is_settled =
            |table: &Table| table.may_be_accepted(gate) && watched.changed_since(table.runs.end.first).next().is_none();
        if proof.status != Some(ProofStatus::Shown) || !tables.iter().all(is_settled) {
            return None;
        }
        let mut files = Vec::new();
        for (changed, _) in
            Change::load(watch, watched).files.into_iter().filter(|(_, placement)| placement.role == Role::Code)
        {
            let parts = changed.whole().map(|change| reading::parts(&change)).unwrap_or_default();
            let hash = changed.file.now.or(changed.file.start).unwrap_or_default();
            files.push(CodeFile {
                path: changed.path.to_owned(),
                hash,
                before: changed.before,
                after: changed.after,
                parts,
            });
        }
        let a_test_fails = proof.tests.iter().any(|test| test.showing == Showing::FailsWithoutChange);
        let all = if a_test_fails { Outcome::TestFailed } else { Outcome::NotBuilt };
        let slowest =
            |table: &Table| table.runs.later().iter().chain([&table.runs.end.first]).map(|run| run.millis).max();
        let has_passed_on_copy = |table: &Table| table.runs.later().iter().any(|run| run.is_on_copy && run.passed());
        let failures = |table: &Table| table.runs.end.first.failures().into_iter().collect();
        Some(Search {
            halving: Halving::new(&files.iter().map(|file| file.parts.len()).collect::<Vec<_>>(), all),
            files,
            next_command: 0,
            failing_anyway: commands.iter().cloned().zip(tables.iter().map(failures)).collect(),
            commands,
            checks_copy: !tables.iter().all(has_passed_on_copy),
            has_given_up: false,
            one_round: Duration::from_millis(tables.iter().filter_map(slowest).sum()),
            began: Instant::now(),
        })
    }

    fn next_undoing_job(&mut self) -> Result<Option<Job>, Box<dyn Error>> {
        let Some(search) = self.undoing.as_ref().filter(|search| !search.has_given_up) else { return Ok(None) };
        let Some(group) = search.halving.next() else { return Ok(None) };
        let (budget, began) = (Duration::from_secs(self.options.gate.proof_seconds.into()), search.began);
        // Checking the copy is of use only if a part can be tried after it.
        let needed = search.one_round * if search.checks_copy { 2 } else { 1 };
        if search.next_command == 0 && began.elapsed() + needed > budget {
            return Ok(None);
        }
        let command = search.commands[search.next_command].clone();
        let swaps = if search.checks_copy { Vec::new() } else { search.swaps(group) };
        let masked = self.redactor.name(&command);
        let how = if search.checks_copy {
            "on a copy as it is, to check the copy"
        } else {
            "with a part of the change undone, on a copy"
        };
        crate::stderr::say(&format!("running `{masked}` {how}"));
        self.arrange_copy(&swaps)?;
        let seconds =
            (budget.saturating_sub(began.elapsed()).as_secs() as u32).clamp(1, self.options.gate.verify_seconds);
        let (started, job) = self.start_job(&command, true, seconds)?;
        Arc::make_mut(&mut self.watched).running = Some(masked.to_string());
        self.running =
            Some(Running::new(started, OwnRun { stage: Stage::Control, is_on_copy: true, ..OwnRun::default() }));
        Ok(Some(job))
    }

    pub(super) fn end_undoing_run(&mut self, command: &str, run: &OwnRun) {
        let Some(search) = &mut self.undoing else { return };
        let mut outcome = search.outcome(command, run);
        if !matches!(run.ending, RunEnding::Passed | RunEnding::Failed) {
            return search.has_given_up = true;
        }
        if search.checks_copy {
            search.has_given_up = outcome == Outcome::NotBuilt;
            search.failing_anyway.entry(command.to_owned()).or_default().extend(run.failures());
            outcome = Outcome::Passed;
        }
        search.next_command += 1;
        if outcome != Outcome::Passed || search.next_command == search.commands.len() {
            search.next_command = 0;
            if !std::mem::take(&mut search.checks_copy) {
                search.halving.answer(outcome);
            }
        }
    }
}
