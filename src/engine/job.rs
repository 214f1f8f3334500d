//! One command for a caller to run, and what its ending means.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Engine;
use crate::evidence::{LineEnding, LineReader};
use crate::model::{
    Attempt, AttemptOutcome, CheckType, Counts, Dialect, Failing, OwnRun, Process, Roll, RunEnding, TestResult, path,
};
use crate::options::Options;
use crate::redact::{Redactor, secret_variables, strip_escapes};
use crate::roll_call::RollCall;
use crate::workspace::Copy;

/// What a shell exits with when it cannot execute a program, or find it.
const CANNOT_START: [i32; 2] = [126, 127];
const LOG_BYTES: usize = 128 << 10;
const MESSAGE_CHARS: usize = 600;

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

impl Job {
    /// It runs as a step of a CI job does: a command that fails ends it, also in a pipe.
    pub fn new(command: &str, folder: &Path, pass_env: &[String], seconds: u32) -> Self {
        let mut withheld = secret_variables();
        withheld.retain(|name| !pass_env.contains(name));
        // A host may keep secrets from commands by itself, so these are handed over anew.
        let passed = pass_env.iter().filter_map(|name| Some((name.clone(), std::env::var(name).ok()?)));
        Self {
            command: format!("set -eo pipefail; {command}"),
            folder: folder.to_owned(),
            writable: None,
            variables: passed.collect(),
            withheld,
            seconds,
        }
    }
}

/// A job that is under way.
pub struct Started {
    pub command: String,
    is_on_copy: bool,
    withheld: Vec<String>,
    roll_call: RollCall,
}

impl Engine {
    pub(super) fn start_job(&self, command: &str, is_on_copy: bool, seconds: u32) -> std::io::Result<(Started, Job)> {
        let (gate, copy) = (&self.options.gate, self.copy.as_ref().filter(|_| is_on_copy));
        let mut job = match copy {
            Some(copy) => {
                Job::new(&copy.command(&self.line_on_copy(command, copy)), copy.root(), &gate.pass_env, seconds)
            }
            None => Job::new(command, self.workspace.as_ref(), &gate.pass_env, seconds),
        };
        if let Some(copy) = copy {
            job.writable = Some(copy.top().to_owned());
            job.variables.extend(copy.variables());
        }
        // Only under a host is there a journal, and a sandbox, which has a temporary folder of its own.
        let beside_workspace = if self.journal.is_some() { job.folder.clone() } else { std::env::temp_dir() };
        let writable = job.writable.clone().unwrap_or(beside_workspace);
        let roll_call = RollCall::prepare(command, &job.folder, &writable, &gate.junit, &mut job.variables)?;
        Ok((Started { command: command.to_owned(), is_on_copy, withheld: job.withheld.clone(), roll_call }, job))
    }
}

pub struct ResultReader<'a> {
    pub workspace: &'a str,
    pub copy: Option<&'a Copy>,
    pub options: &'a Options,
    pub redactor: &'a Redactor,
}

impl ResultReader<'_> {
    /// Fills in how `run` ended. `ended` is not `Cancelled`.
    pub fn read(&self, run: &mut OwnRun, started: Started, ended: Ended) {
        let (code, output, has_timed_out) = match ended {
            Ended::Exited { code, output } => (code, output, false),
            Ended::TimedOut { output } => (None, output, true),
            Ended::CannotRun { cause } => {
                return run.ending = RunEnding::Unknown(self.redactor.str(&cause).to_string());
            }
            Ended::Cancelled => return run.ending = RunEnding::Unknown("it was cancelled".into()),
        };
        let copy = self.copy.filter(|_| started.is_on_copy);
        let as_in_workspace = |text: &str| copy.map_or_else(|| text.to_owned(), |copy| copy.as_in_workspace(text));
        let mut roll = started.roll_call.read(&output).filter(|_| !has_timed_out);
        for message in roll.iter_mut().flat_map(|roll| &mut roll.tests).filter_map(|test| test.message.as_mut()) {
            let masked = self.redactor.str(&strip_escapes(&as_in_workspace(message)));
            *message = crate::model::ellipsized(&masked, MESSAGE_CHARS);
        }
        let output = as_in_workspace(&output);
        let mut checks = Vec::new();
        if has_timed_out {
            run.ending = RunEnding::TimedOut;
        } else {
            let process = code.map_or_else(Process::stopped, Process::exited);
            let ending = LineEnding::Ran { process: &process, output: &output };
            checks = LineReader::new(self.options).facts(&started.command, Dialect::Bash, ending).checks;
            self.read_results(run, &started.command, &checks, roll);
            run.ending = self.ending(run, code, &checks, &output);
        }
        run.log = Some(self.redactor.tail(&output, LOG_BYTES).into());
        if !run.passed() {
            run.output = Some(crate::fold::excerpt(&checks, &strip_escapes(&output), self.redactor));
            run.withheld = started.withheld;
            run.left_out = copy.map(|copy| copy.left_out().to_vec()).unwrap_or_default();
        }
    }

    fn read_results(&self, run: &mut OwnRun, command: &str, checks: &[Attempt], roll: Option<Roll>) {
        let failed: Vec<_> = checks.iter().filter(|check| matches!(check.outcome, AttemptOutcome::Failed(_))).collect();
        let counted_type = failed.first().map_or(CheckType::Test, |first| first.check_type);
        let of_that_type = checks.iter().filter(|check| check.check_type == counted_type);
        let counts: Option<Vec<_>> = of_that_type.map(|check| check.results.whole_counts()).collect();
        run.counts = counts.filter(|counts| !counts.is_empty()).map(|counts| counts.into_iter().sum());
        // In `npm test && npm run lint` a failure of the first says nothing of the second.
        let all_ran = checks.len() == LineReader::new(self.options).checks_in(command).len()
            && checks.iter().all(|check| !matches!(check.outcome, AttemptOutcome::Unknown(_)));
        let of_roll = roll.as_ref().map(counts_of);
        let roll_has_failures =
            roll.as_ref().zip(of_roll).is_some_and(|(roll, counts)| counts.failed > 0 || !roll.not_loaded.is_empty());
        if let Some(roll) = roll.as_ref().filter(|_| roll_has_failures) {
            let only_tests_failed = failed.iter().all(|check| check.check_type == CheckType::Test);
            run.names_all = !roll.stopped_early
                && (all_ran || checks.len() <= 1 && !command.contains(['&', ';', '\n']))
                && only_tests_failed;
        } else {
            let is_whole = |check: &&Attempt| check.results.names_all && !check.results.stopped_early;
            run.names_all = all_ran && !failed.is_empty() && failed.iter().all(is_whole);
            run.failing =
                failed.iter().flat_map(|check| &check.results.failing).map(|failing| self.local(failing)).collect();
        }
        if roll_has_failures || run.failing.is_empty() {
            run.counts = of_roll.or(run.counts);
        }
        run.roll = roll.map(Arc::new);
    }

    fn local(&self, failing: &Failing) -> Failing {
        let local = |file: &String| path::below(self.workspace, file).unwrap_or(file).to_owned();
        Failing { test: failing.test.clone(), file: failing.file.as_ref().map(local) }
    }

    /// A failure that a runner reports counts, whatever status its script then exits with.
    fn ending(&self, run: &OwnRun, code: Option<i32>, checks: &[Attempt], output: &str) -> RunEnding {
        let names_failure = !run.failures().is_empty();
        let reports_failure =
            names_failure || checks.iter().any(|check| matches!(check.outcome, AttemptOutcome::Failed(_)));
        match code {
            Some(0) if !reports_failure => RunEnding::Passed,
            Some(code) if CANNOT_START.contains(&code) && !names_failure && !run.is_on_copy => {
                let last_line = output.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
                RunEnding::Unknown(format!("it could not start: {}", self.redactor.line(&last_line.into(), 200)))
            }
            _ => RunEnding::Failed,
        }
    }
}

fn counts_of(roll: &Roll) -> Counts {
    let count = |result| roll.tests.iter().filter(|test| test.result == result).count() as u64;
    Counts { passed: count(TestResult::Passed), failed: count(TestResult::Failed), skipped: count(TestResult::Skipped) }
}
