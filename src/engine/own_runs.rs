//! Our own runs. A caller asks for a job, runs it, and says how it ended.

use std::collections::HashSet;
use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use super::Engine;
use super::job::{Ended, Job, ResultReader, Started};
use super::next::{self, Wanted};
use super::trees::Change;
use crate::evidence::LineReader;
use crate::gate::{Checks, Table};
use crate::model::source_files::{is_likely_output, is_source, is_test};
use crate::model::{Author, Measurement, OwnRun, RunEnding, SeenChange, Stage, Time, When};
use crate::workspace::{Copy, Swap, now};

/// A command that changes code, as `eslint --fix` does, gets a second run on what it left.
const MAX_END_RUNS: usize = 2;

#[derive(Clone)]
pub enum Phase {
    /// Before the first call that may write.
    Start(When),
    /// The agent may yet be sent back.
    Stop,
    /// The agent is gone, so a failure at its last stop stands.
    Exit,
    /// The verdict is final. These runs only inform the review.
    Review,
}

/// The runs of one stop.
pub struct Round {
    first_run: usize,
}

pub struct Running {
    pub started: Started,
    pub run: OwnRun,
    /// For the look after it, if it comes before a call.
    when: Option<When>,
    began: Instant,
    began_at: Time,
}

impl Running {
    pub fn new(started: Started, run: OwnRun) -> Self {
        Self { started, run, when: None, began: Instant::now(), began_at: now() }
    }
}

impl Engine {
    /// `None` once the phase has no more runs. Each job must be followed by [`Self::end_run`].
    pub fn next_run(&mut self, phase: &Phase) -> Option<Job> {
        if !self.options.gate.verify || self.running.is_some() {
            return None;
        }
        match phase {
            Phase::Start(when) => self.next_at_start(when),
            Phase::Stop | Phase::Exit => self.next_at_stop(phase),
            Phase::Review => self.next_for_review(),
        }
    }

    fn next_at_start(&mut self, when: &When) -> Option<Job> {
        (self.copy, self.undoing) = (None, None);
        self.watch.as_ref()?;
        // Once the agent has changed something, it is too late for one.
        let has_changes = self.watched.agents_changes().next().is_some();
        while let Some(command) = self.commands().find(|command| !has_changes && self.on_this_tree(command).is_none()) {
            let job = self.begin_run(&command, Wanted { stage: Stage::Start, is_second_try: false }, false);
            if let Some(running) = &mut self.running {
                running.when = Some(when.clone());
                return job;
            }
        }
        None
    }

    fn next_at_stop(&mut self, phase: &Phase) -> Option<Job> {
        if self.round.is_none() {
            self.look(When::At(now()), Author::Agent);
            self.find_ignored_edits();
            (self.round, self.copy, self.undoing) = (Some(Round { first_run: self.watched.runs.len() }), None, None);
        }
        while let Some((command, wanted)) = self.due_at_stop(phase) {
            if let Some(job) = self.begin_run(&command, wanted, wanted.stage != Stage::End) {
                return Some(job);
            }
        }
        self.round = None;
        None
    }

    pub(super) fn commands(&self) -> std::vec::IntoIter<String> {
        self.options.gate.commands.clone().into_iter()
    }

    pub(super) fn checks_of(&self, command: &str) -> Checks {
        Checks::of(&LineReader::new(&self.options).checks_in(command))
    }

    fn due_at_stop(&mut self, phase: &Phase) -> Option<(String, Wanted)> {
        self.watch.as_ref()?;
        if let Some(command) = self.commands().find(|command| self.needs_end(command, phase)) {
            // The copy is of the workspace as the runs at the end leave it.
            self.copy = None;
            return Some((command, Wanted { stage: Stage::End, is_second_try: false }));
        }
        let watched = self.watched();
        self.commands().find_map(|command| {
            let table = Table::of(&watched, &command, self.checks_of(&command)).ok()?;
            next::run_for(&table, &self.options.gate).map(|wanted| (command, wanted))
        })
    }

    /// The command's last run in the workspace, if nothing has changed since.
    pub(super) fn on_this_tree(&self, command: &str) -> Option<&OwnRun> {
        let last = self.watched.runs.iter().rfind(|run| run.is_of(command) && !run.is_on_copy && !run.is_second_try);
        last.filter(|run| self.watched.changed_since(run).next().is_none())
    }

    /// A failure on this very tree is run again, since what was lacking may have been installed meanwhile.
    fn needs_end(&self, command: &str, phase: &Phase) -> bool {
        let in_this_round = self.round.iter().flat_map(|round| &self.watched.runs[round.first_run..]);
        let tries =
            in_this_round.filter(|run| run.is_of(command) && run.stage == Stage::End && !run.is_second_try).count();
        match self.on_this_tree(command) {
            Some(run) if run.stage == Stage::End && matches!(phase, Phase::Exit) => false,
            Some(run) => !run.passed() && tries == 0,
            None => tries < MAX_END_RUNS,
        }
    }

    /// `None` if it cannot be begun, which is then its recorded result.
    fn begin_run(&mut self, command: &str, Wanted { stage, is_second_try }: Wanted, is_on_copy: bool) -> Option<Job> {
        let masked = self.redactor.name(command);
        let mut run = OwnRun {
            command: OwnRun::key(command),
            masked_command: OwnRun::key(&masked),
            stage,
            is_on_copy,
            is_second_try,
            after_looks: self.watched.looks.len(),
            ..OwnRun::default()
        };
        crate::stderr::say(&format!("running `{masked}` {}", describe(&run)));
        match self.prepare(command, &mut run) {
            Ok((started, job)) => {
                Arc::make_mut(&mut self.watched).running = Some(masked.to_string());
                self.running = Some(Running::new(started, run));
                Some(job)
            }
            Err(cause) => {
                run.ending = RunEnding::Unknown(self.redactor.str(&cause.to_string()).to_string());
                self.record(Measurement::Ran(Box::new(run)));
                None
            }
        }
    }

    fn prepare(&mut self, command: &str, run: &mut OwnRun) -> Result<(Started, Job), Box<dyn Error>> {
        let (watched, checks) = (self.watched(), self.checks_of(command));
        let watch = self.watch.as_ref().ok_or("the workspace is not watched")?;
        if run.is_on_copy {
            let change = Change::load(watch, &watched);
            let mut swaps = change.swaps(run.stage, checks)?;
            swaps.extend(change.stale_builds(&swaps).into_iter().map(|path| Swap { path, content: None }));
            let builds_anew = self.builders.contains(command) || !self.builds_before(command).is_empty();
            if matches!(run.stage, Stage::Start | Stage::Proof) && checks == Checks::Tests && !builds_anew {
                let built: Vec<_> = watch.builds_beside(&change.code()).into_iter().map(|(path, _)| path).collect();
                run.lacks_build = !built.is_empty();
                swaps.extend(built.into_iter().map(|path| Swap { path, content: None }));
            }
            // What earlier runs built on the copy would be taken for its fault.
            if run.stage == Stage::Control {
                self.copy = None;
            }
            self.arrange_copy(&swaps)?;
        } else if run.stage == Stage::End && !run.is_second_try {
            run.plan = Some(Change::load(watch, &watched).plan(checks));
        }
        Ok(self.start_job(command, run.is_on_copy, self.options.gate.verify_seconds)?)
    }

    pub(super) fn arrange_copy(&mut self, swaps: &[Swap]) -> Result<(), Box<dyn Error>> {
        let watch = self.watch.as_ref().ok_or("the workspace is not watched")?;
        let copy = match &mut self.copy {
            Some(copy) => copy,
            None => self.copy.insert(Copy::of(watch)?),
        };
        Ok(copy.arrange(watch, swaps)?)
    }

    pub fn end_run(&mut self, ended: Ended) {
        let Some(Running { started, mut run, when, began, began_at }) = self.running.take() else { return };
        Arc::make_mut(&mut self.watched).running = None;
        let (is_cancelled, command) = (matches!(ended, Ended::Cancelled), started.command.clone());
        let (workspace, options, redactor) = (&self.workspace, &self.options, &self.redactor);
        ResultReader { workspace, copy: self.copy.as_ref(), options, redactor }.read(&mut run, started, ended);
        run.millis = began.elapsed().as_millis() as u64;
        self.agents_time.own_runs.push(began_at..=now());
        if !run.is_on_copy && self.has_build_since(began_at) {
            self.builders.insert(command.clone());
        }
        self.look_after(&mut run, when.unwrap_or_else(|| When::At(now())));
        if is_cancelled {
            (self.round, self.copy, self.undoing) = (None, None, None);
        } else if self.undoing.is_some() {
            self.end_undoing_run(&command, &run);
        } else {
            self.record(Measurement::Ran(Box::new(run)));
        }
    }

    fn has_build_since(&self, time: Time) -> bool {
        // At the start nothing has changed, which leaves the builds at the top.
        let changed: Vec<_> = self.watched.agents_changes().map(|(path, _)| path).chain([""]).collect();
        let builds = self.watch.iter().flat_map(|watch| watch.builds_beside(&changed));
        builds.filter_map(|(_, written_at)| written_at).any(|written_at| written_at >= time)
    }

    /// What our runs write is not the agent's change. But after the start they run the agent's code, beside its
    /// background jobs: a change to what matters counts as the agent's, unless an earlier run of ours made one too.
    fn look_after(&mut self, run: &mut OwnRun, when: When) {
        let protected = self.options.gate.protect.in_workspace(&self.workspace);
        let before = self.watched.clone();
        let ends_of_runs = before.runs.iter().filter_map(|run| before.looks.get(run.after_looks));
        let written: HashSet<_> = ends_of_runs.flat_map(|look| &look.changes).map(|change| &change.path).collect();
        let is_code = |change: &SeenChange| is_source(&change.path) && !is_likely_output(&change.path);
        let matters = |change: &SeenChange| {
            (is_code(change) || is_test(&change.path)) && change.before.is_some()
                || protected.has(&change.path) && !(change.is_ignored && change.before.is_none())
        };
        let has_agents_code = run.stage != Stage::Start || run.is_on_copy;
        let is_agents = |change: &SeenChange| has_agents_code && matters(change) && !written.contains(&change.path);
        self.look_and_sort(when, |change| if is_agents(change) { Author::Agent } else { Author::Us });
        let was_changed =
            |change: &&SeenChange| before.files.get(&change.path).is_some_and(|file| file.is_agents_change());
        let seen = self.watched.looks.iter().skip(before.looks.len()).flat_map(|look| &look.changes);
        if !run.is_on_copy {
            run.rewrote =
                seen.filter(was_changed).filter(|change| is_code(change)).map(|change| change.path.clone()).collect();
        }
    }
}

fn describe(run: &OwnRun) -> String {
    let tree = match run.stage {
        Stage::Start if run.is_on_copy => "as it was before the change, on a copy",
        Stage::Start => "before the first change",
        Stage::End => "on the final code",
        Stage::Originals => "with the original tests, on a copy",
        Stage::OriginalTests => "with the original tests and the new scripts and data, on a copy",
        Stage::OriginalSettings => "with the original settings, on a copy",
        Stage::OriginalData => "with the original fixtures and helpers, on a copy",
        Stage::Proof => "with the new tests on the old code, on a copy",
        Stage::Control => "on a copy as it is, to check the copy",
    };
    if run.is_second_try { format!("again {tree}") } else { tree.to_owned() }
}
