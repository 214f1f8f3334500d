//! Tries commands as the gate would, on a copy, so that none can harm the user's files.

use std::path::Path;

use super::checks::{Candidate, Check};
use super::ecosystem::{COMMON, shows_any};
use super::scripts::Behaviour;
use crate::engine::{Ended, Job};
use crate::evidence::{LineEnding, LineReader};
use crate::model::source_files::{PATHS, is_likely_output, is_program, is_test};
use crate::model::{AttemptOutcome, CheckType, Dialect, Process, Watched};
use crate::options::{Options, PathPatterns};
use crate::redact::{Redactor, strip_escapes};
use crate::standalone::{process, signals};
use crate::workspace::{Copy, MAX_FILES, OwnOutput, Watch, WorkspaceError};

/// What a shell exits with when it cannot execute a program, or find it.
const CANNOT_START: [i32; 2] = [126, 127];
const EXCERPT_BYTES: usize = 600;

#[derive(Debug, thiserror::Error)]
pub enum TrialError {
    #[error("this folder cannot be read: {0}")]
    Unreadable(WorkspaceError),
    #[error("no copy could be made to try the commands on: {0}")]
    NoCopy(#[from] WorkspaceError),
    #[error("it was stopped, and nothing is written")]
    Cancelled,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Green,
    Red {
        output: String,
    },
    CannotStart {
        output: String,
    },
    NothingToCheck,
    TimedOut {
        seconds: u32,
    },
    Watches,
    /// The file is known if a trial showed it.
    Rewrites {
        file: Option<String>,
    },
}

#[derive(Clone, Debug)]
pub struct Tried {
    pub command: String,
    pub check_type: CheckType,
    pub outcome: Outcome,
}

impl Tried {
    /// Red tests may be the very task. A red linter would fail every change.
    pub fn is_in_gate(&self) -> bool {
        self.outcome == Outcome::Green || self.is_red() && self.check_type == CheckType::Test
    }

    pub fn is_red(&self) -> bool {
        matches!(self.outcome, Outcome::Red { .. })
    }
}

pub fn watch_of(folder: &Path) -> Result<Watch, TrialError> {
    let nothing = PathPatterns::default().in_workspace("");
    Watch::start(folder, &OwnOutput::default(), nothing, MAX_FILES).map_err(TrialError::Unreadable)
}

pub struct Trial<'a> {
    watch: &'a Watch,
    options: &'a Options,
    redactor: &'a Redactor,
    seconds: u32,
    /// With a watch of its own. It is made anew after a command has rewritten it.
    copy: Option<(Copy, Watch)>,
}

impl<'a> Trial<'a> {
    pub fn new(watch: &'a Watch, options: &'a Options, redactor: &'a Redactor, seconds: u32) -> Self {
        signals::catch();
        Self { watch, options, redactor, seconds, copy: None }
    }

    /// The candidate that takes the check's place. If none can, the first, with the reason.
    pub fn choose(&mut self, check: &Check) -> Result<Option<Tried>, TrialError> {
        let mut chosen: Option<Tried> = None;
        for candidate in &check.candidates {
            let has_red = chosen.as_ref().is_some_and(Tried::is_red);
            if has_red && !candidate.also_if_red {
                continue;
            }
            let outcome = self.outcome(candidate, check.check_type)?;
            let tried = Tried { command: candidate.command.clone(), check_type: check.check_type, outcome };
            match tried.outcome {
                Outcome::Green => return Ok(Some(tried)),
                // The next candidate would take as long.
                Outcome::TimedOut { .. } => return Ok(chosen.filter(Tried::is_red).or(Some(tried))),
                _ if chosen.is_none() || tried.is_red() && !has_red => chosen = Some(tried),
                _ => {}
            }
        }
        Ok(chosen)
    }

    fn outcome(&mut self, candidate: &Candidate, check_type: CheckType) -> Result<Outcome, TrialError> {
        match candidate.behaviour {
            Behaviour::Rewrites => return Ok(Outcome::Rewrites { file: None }),
            Behaviour::Watches => return Ok(Outcome::Watches),
            Behaviour::Checks | Behaviour::WatchesOutsideCi => {}
        }
        crate::stderr::say(&format_args!("trying `{}` on a copy", self.redactor.name(&candidate.command)));
        let (copy, mut watch) = match self.copy.take() {
            Some(kept) => kept,
            None => {
                let copy = Copy::of(self.watch)?;
                let watch = watch_of(copy.root())?;
                (copy, watch)
            }
        };
        let command = copy.command(&candidate.command);
        let mut job = Job::new(&command, copy.root(), &self.options.gate.pass_env, self.seconds);
        job.variables.extend(copy.variables().into_iter().chain(candidate.variables.clone()));
        let outcome = match process::run(&job) {
            Ended::Exited { code, output } => self.read(&candidate.command, code, &copy.as_in_workspace(&output)),
            Ended::TimedOut { .. } => Outcome::TimedOut { seconds: self.seconds },
            Ended::CannotRun { cause } => Outcome::CannotStart { output: cause },
            Ended::Cancelled => return Err(TrialError::Cancelled),
        };
        let changes = watch.look(&Watched::default()).changes;
        match changes.into_iter().find(|change| change.before.is_some() && is_kept_by(check_type, &change.path)) {
            Some(change) => Ok(Outcome::Rewrites { file: Some(change.path) }),
            None => {
                self.copy = Some((copy, watch));
                Ok(outcome)
            }
        }
    }

    fn read(&self, command: &str, code: Option<i32>, output: &str) -> Outcome {
        let output = strip_escapes(output);
        let process = code.map_or_else(Process::stopped, Process::exited);
        let ending = LineEnding::Ran { process: &process, output: &output };
        let reader = LineReader::new(self.options);
        let facts = reader.facts(command, Dialect::Bash, ending);
        // The reader drops a check whose runner says that it could not start, as after `Missing script`.
        let was_refused =
            facts.checks.is_empty() && facts.empty_runs.is_empty() && !reader.checks_in(command).is_empty();
        let reports_failure = facts.checks.iter().any(|check| matches!(check.outcome, AttemptOutcome::Failed(_)));
        let names_failure = facts.checks.iter().any(|check| !check.results.failing.is_empty());
        let complaint = output.lines().find(|line| shows_any(&COMMON.cannot_start, line));
        let lacks_something = complaint.is_some() || code.is_some_and(|code| CANNOT_START.contains(&code));
        let excerpt = |text: &str| self.redactor.tail(text.trim_end(), EXCERPT_BYTES);
        if code == Some(0) && !reports_failure {
            Outcome::Green
        } else if was_refused || lacks_something && !names_failure {
            Outcome::CannotStart { output: excerpt(complaint.unwrap_or(&output)) }
        } else if facts.checks.is_empty() && !facts.empty_runs.is_empty() {
            Outcome::NothingToCheck
        } else {
            Outcome::Red { output: excerpt(&output) }
        }
    }
}

/// Whether a check of this type must leave the file alone. Tests may refresh a report or a build that git tracks.
fn is_kept_by(check_type: CheckType, file: &str) -> bool {
    match check_type {
        CheckType::Test => is_program(file) && (!is_likely_output(file) || is_test(file)),
        CheckType::Lint | CheckType::Typecheck | CheckType::Build => {
            !is_likely_output(file) && !PATHS.files.lock_files.has(file)
        }
    }
}
