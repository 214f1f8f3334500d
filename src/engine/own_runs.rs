//! Which of our own runs comes next, and what its result means. A caller asks for a job, runs it, and says how it ended.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::Engine;
use super::judges::{self, Judge, Original};
use crate::evidence::{LineEnding, LineReader};
use crate::model::source_files::{is_likely_output, is_source, is_test};
use crate::model::{
    Attempt, AttemptOutcome, Author, CheckType, Dialect, Measurement, OwnRun, Process, RunEnding, Sighting, Stage,
    When, path,
};
use crate::workspace::{Copy, Swap, now};

/// A command that changes code, as `eslint --fix` does, gets a second run on what it left.
const MAX_END_RUNS: usize = 2;
const MAX_FAILING: usize = 1000;
const MAX_JUDGES: usize = 200;
/// What a shell exits with when it cannot execute a program, or find it.
const CANNOT_START: [i32; 2] = [126, 127];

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

#[derive(Debug, Serialize)]
pub struct Job {
    pub command: String,
    pub folder: PathBuf,
    /// For a run on a copy, the one folder that it may write.
    pub writable: Option<PathBuf>,
    pub variables: BTreeMap<String, String>,
    /// The variables of this process that it must not get.
    pub withheld: Vec<String>,
    pub seconds: u32,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "how", rename_all = "snake_case")]
pub enum Ended {
    /// With no code, a signal ended it.
    Exited {
        code: Option<i32>,
        output: String,
    },
    TimedOut {
        output: String,
    },
    CannotRun {
        cause: String,
    },
    Cancelled,
}

/// The runs of one stop.
pub struct Round {
    first_run: usize,
}

pub struct Running {
    command: String,
    run: OwnRun,
    when: Option<When>,
    copy: Option<Copy>,
    began: Instant,
}

impl Engine {
    /// `None` once the phase has no more runs. Each job must be followed by [`Self::end_run`].
    pub fn next_run(&mut self, phase: &Phase) -> Option<Job> {
        if !self.options.gate.verify || self.running.is_some() {
            return None;
        }
        let when = match phase {
            Phase::Start(when) => Some(when.clone()),
            Phase::Stop | Phase::Exit => None,
            Phase::Review => return None,
        };
        if when.is_none() && self.round.is_none() {
            self.look(When::At(now()), Author::Agent);
            self.round = Some(Round { first_run: self.watched.runs.len() });
        }
        while let Some((command, stage)) = self.due(phase) {
            match self.prepare(command, stage, when.clone()) {
                Ok(job) => return Some(job),
                Err(cause) => self.end_run(Ended::CannotRun { cause }),
            }
        }
        self.round = None;
        None
    }

    fn due(&self, phase: &Phase) -> Option<(String, Stage)> {
        self.watch.as_ref()?;
        let first = |stage_of: &dyn Fn(&str) -> Option<Stage>| {
            self.options.gate.commands.iter().find_map(|command| Some((command.clone(), stage_of(command)?)))
        };
        match phase {
            Phase::Start(_) => first(&|command| self.needs_start(command).then_some(Stage::Start)),
            Phase::Review => None,
            Phase::Stop | Phase::Exit => first(&|command| self.needs_end(command, phase).then_some(Stage::End))
                .or_else(|| first(&|command| self.needed_on_copy(command))),
        }
    }

    fn on_this_tree(&self, command: &str, stages: &[Stage]) -> Option<&OwnRun> {
        self.watched.last_run(command, stages).filter(|run| self.watched.changed_since(run).next().is_none())
    }

    fn in_this_round(&self, command: &str, stage: Stage) -> usize {
        let runs = self.round.iter().flat_map(|round| &self.watched.runs[round.first_run..]);
        runs.filter(|run| run.command == OwnRun::key(command) && run.stage == stage).count()
    }

    /// Once the agent has changed something, it is too late for one.
    fn needs_start(&self, command: &str) -> bool {
        self.watched.agents_changes().next().is_none() && self.on_this_tree(command, &[Stage::Start]).is_none()
    }

    /// A failure on this very tree is run again, since what was lacking may have been installed meanwhile.
    fn needs_end(&self, command: &str, phase: &Phase) -> bool {
        let tries = self.in_this_round(command, Stage::End);
        match self.on_this_tree(command, &[Stage::Start, Stage::End]) {
            Some(run) if run.stage == Stage::End && matches!(phase, Phase::Exit) => false,
            Some(run) => !run.passed() && tries == 0,
            None => tries < MAX_END_RUNS,
        }
    }

    fn needed_on_copy(&self, command: &str) -> Option<Stage> {
        let end = self.watched.last_run(command, &[Stage::End]).filter(|end| self.watched.needs_originals(end))?;
        let has_result = |stage| {
            let is_known = |run: &OwnRun| !matches!(run.ending, RunEnding::Unknown(_));
            self.in_this_round(command, stage) > 0 || self.on_this_tree(command, &[stage]).is_some_and(is_known)
        };
        if !has_result(Stage::Originals) {
            return Some(Stage::Originals);
        }
        let originals = self.watched.last_run(command, &[Stage::Originals])?;
        (originals.went_wrong() && !originals.fails_only_as(end) && !has_result(Stage::Control))
            .then_some(Stage::Control)
    }

    fn prepare(&mut self, command: String, stage: Stage, when: Option<When>) -> Result<Job, String> {
        let checks = LineReader::new(&self.options).checks_in(&command);
        let runs_tests = checks.is_empty() || checks.iter().any(|check| check.check_type == CheckType::Test);
        let judges = self.watch.iter().flat_map(|watch| judges::changed(watch, &self.watched, &command, runs_tests));
        let judges: Vec<_> = judges.collect();
        let run = OwnRun {
            command: OwnRun::key(&command),
            stage,
            after_looks: self.watched.looks.len(),
            ending: RunEnding::Passed,
            counts: None,
            failing: Vec::new(),
            names_all: false,
            output: None,
            millis: 0,
            judges: judges.iter().take(MAX_JUDGES).map(|judge| judge.path.clone()).collect(),
        };
        self.running = Some(Running { command: command.clone(), run, when, copy: None, began: Instant::now() });
        let notice = format!("running `{}` {}", self.redactor.name(&command), describe(stage));
        crate::stderr::say(&notice);
        Arc::make_mut(&mut self.watched).running = Some(self.redactor.name(&command).to_string());
        let (folder, seconds) = (self.workspace.clone().into(), self.options.gate.verify_seconds);
        let withheld = crate::redact::secret_variables();
        let mut job = Job { command, folder, writable: None, variables: BTreeMap::new(), withheld, seconds };
        if let Stage::Originals | Stage::Control = stage {
            let copy = self.copy_with(if stage == Stage::Originals { &judges } else { &[] })?;
            job.command = copy.command(&job.command);
            (job.folder, job.writable) = (copy.root().to_owned(), Some(copy.top().to_owned()));
            job.variables = copy.variables();
            if let Some(running) = &mut self.running {
                running.copy = Some(copy);
            }
        }
        Ok(job)
    }

    fn copy_with(&self, judges: &[Judge]) -> Result<Copy, String> {
        let watch = self.watch.as_ref().ok_or("the workspace is not watched")?;
        let swap = |Judge { path, original }: &Judge| match original {
            Original::Absent => Ok(Swap { path: path.clone(), content: None }),
            Original::Content(hash, bytes) => Ok(Swap { path: path.clone(), content: Some((*hash, bytes.clone())) }),
            Original::Lost => Err(format!("what `{path}` held at the start is not at hand")),
        };
        let swaps = judges.iter().map(swap).collect::<Result<Vec<_>, _>>()?;
        let mut copy = Copy::of(watch).map_err(|error| error.to_string())?;
        copy.arrange(watch, &swaps).map_err(|error| error.to_string())?;
        Ok(copy)
    }

    pub fn end_run(&mut self, ended: Ended) {
        let Some(Running { command, mut run, when, copy, began }) = self.running.take() else { return };
        Arc::make_mut(&mut self.watched).running = None;
        let as_in_workspace =
            |output: String| copy.as_ref().map(|copy| copy.as_in_workspace(&output)).unwrap_or(output);
        self.look_after(run.stage, when.unwrap_or_else(|| When::At(now())));
        match ended {
            Ended::Exited { code, output } => self.read_result(&mut run, &command, code, &as_in_workspace(output)),
            Ended::TimedOut { output } => {
                (run.ending, run.output) =
                    (RunEnding::TimedOut, Some(crate::fold::excerpt(&[], &output, &self.redactor)));
            }
            Ended::CannotRun { cause } => run.ending = RunEnding::Unknown(self.redactor.str(&cause).to_string()),
            Ended::Cancelled => return self.round = None,
        }
        run.millis = began.elapsed().as_millis() as u64;
        self.record(Measurement::Ran(run));
    }

    /// What our runs write is not the agent's change. But after the start they run the agent's code, beside its
    /// background jobs: a change to what matters counts as the agent's, unless an earlier run of ours made one too.
    fn look_after(&mut self, stage: Stage, when: When) {
        let protected = self.options.gate.protect.in_workspace(&self.workspace);
        let watched = self.watched.clone();
        let ends_of_runs = watched.runs.iter().filter_map(|run| watched.looks.get(run.after_looks));
        let written: HashSet<_> = ends_of_runs.flat_map(|look| &look.changes).map(|change| &change.path).collect();
        let matters = |change: &Sighting| {
            let is_code = is_source(&change.path) && !is_likely_output(&change.path) || is_test(&change.path);
            is_code && change.before.is_some()
                || protected.has(&change.path) && !(change.is_ignored && change.before.is_none())
        };
        let is_agents = |change: &Sighting| stage != Stage::Start && matters(change) && !written.contains(&change.path);
        self.look_and_sort(when, |change| if is_agents(change) { Author::Agent } else { Author::Us });
    }

    fn read_result(&self, run: &mut OwnRun, command: &str, code: Option<i32>, output: &str) {
        let process = code.map_or_else(Process::stopped, Process::exited);
        let ending = LineEnding::Ran { process: &process, output };
        let checks = LineReader::new(&self.options).facts(command, Dialect::Bash, ending).checks;
        let failed: Vec<_> = checks.iter().filter(|check| matches!(check.outcome, AttemptOutcome::Failed(_))).collect();
        let of_first_type =
            |check: &&Attempt| check.check_type == failed.first().map_or(CheckType::Test, |first| first.check_type);
        let counts: Option<Vec<_>> =
            checks.iter().filter(of_first_type).map(|check| check.results.whole_counts()).collect();
        run.counts = counts.filter(|counts| !counts.is_empty()).map(|counts| counts.into_iter().sum());
        run.failing = failed.iter().flat_map(|check| &check.results.failing).take(MAX_FAILING).cloned().collect();
        for failing in &mut run.failing {
            let local = |file: String| path::below(&self.workspace, &file).map(str::to_owned).unwrap_or(file);
            failing.file = failing.file.take().map(local);
        }
        // In `npm test && npm run lint` a failure of the first says nothing of the second.
        let is_whole = |check: &&Attempt| check.results.names_all && !check.results.stopped_early;
        let all_ran = checks.len() == LineReader::new(&self.options).checks_in(command).len()
            && checks.iter().all(|check| !matches!(check.outcome, AttemptOutcome::Unknown(_)));
        run.names_all = all_ran && !failed.is_empty() && failed.iter().all(is_whole) && run.failing.len() < MAX_FAILING;
        run.ending = match code {
            Some(0) if failed.is_empty() => RunEnding::Passed,
            Some(code) if CANNOT_START.contains(&code) && run.failing.is_empty() => {
                let last_line = output.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
                RunEnding::Unknown(format!("it could not start: {}", self.redactor.line(&last_line.into(), 200)))
            }
            _ => RunEnding::Failed,
        };
        run.output = (!run.passed())
            .then(|| crate::fold::excerpt(&checks, &crate::redact::strip_escapes(output), &self.redactor));
    }
}

fn describe(stage: Stage) -> &'static str {
    match stage {
        Stage::Start => "before the first change",
        Stage::End => "on the final code",
        Stage::Originals => "with the original tests, on a copy",
        Stage::Control => "on a copy as it is, to check the copy",
    }
}
