//! One run of one of the gate's commands, made by us.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Counts, Failing, Quote, Roll};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OwnRun {
    /// A hash of the command, which may hold a secret.
    pub command: u64,
    /// The same of the command with its secrets masked, which is how a stored gate has it.
    pub masked_command: u64,
    pub stage: Stage,
    pub is_on_copy: bool,
    /// The same tree had just been run, and this run is to tell a flake.
    pub is_second_try: bool,
    /// It is of the old code, so a build of the new code was taken out of its copy.
    pub lacks_build: bool,
    /// How many looks had been taken when it began, which tells the tree that it is about.
    pub after_looks: usize,
    pub ending: RunEnding,
    pub counts: Option<Counts>,
    /// `None` if no runner gave names.
    #[serde(skip)]
    pub roll: Option<Arc<Roll>>,
    /// The failures that its output names, unless `roll` has failures.
    pub failing: Vec<Failing>,
    /// Every failure is named, and the run went on to its end.
    pub names_all: bool,
    /// The end of its output if it did not pass, with secrets masked.
    pub output: Option<String>,
    /// More of its output, with secrets masked. Only the process that made the run has it.
    #[serde(skip)]
    pub log: Option<Arc<str>>,
    pub millis: u64,
    /// Only a run at the end has one.
    pub plan: Option<Plan>,
    /// The source files of the change that the command rewrote as it ran.
    pub rewrote: Vec<String>,
    /// The variables that it did not get, if it did not pass.
    pub withheld: Vec<String>,
    /// What was too large for its copy.
    pub left_out: Vec<String>,
}

/// The tree that a run is made on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// The old code with the old tests.
    Start,
    /// The new code with the new tests.
    #[default]
    End,
    /// The new code with all else as it was. To a linter, tests are code.
    Originals,
    /// The same, but the files that we cannot place stay new.
    OriginalTests,
    /// The new code and tests, with settings and scripts as they were.
    OriginalSettings,
    /// The new code and the new files of tests, with their helpers, fixtures and snapshots as they were.
    OriginalData,
    /// The old code with the new tests.
    Proof,
    /// The end's tree on the copy, to tell whether the copy is at fault.
    Control,
}

/// How a change's trees differ from its end, for one command.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    /// For each stage whose tree is not the end's, the first stage that has the same tree.
    pub trees: BTreeMap<Stage, Stage>,
    /// The first files that the originals put back.
    pub put_back: Vec<String>,
    /// The commit of which the change is an exact revert.
    pub reverts: Option<String>,
}

impl Plan {
    /// The stage whose run stands for this one.
    pub fn run_for(&self, stage: Stage) -> Stage {
        match stage {
            Stage::Control => Stage::Control,
            _ => self.trees.get(&stage).copied().unwrap_or(Stage::End),
        }
    }

    pub fn changes_code(&self) -> bool {
        self.run_for(Stage::Proof) != Stage::End
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunEnding {
    Passed,
    #[default]
    Failed,
    TimedOut,
    /// It could not be run, or not to its end.
    Unknown(String),
}

impl OwnRun {
    pub fn key(command: &str) -> u64 {
        xxhash_rust::xxh3::xxh3_64(command.as_bytes())
    }

    pub fn is_of(&self, command: &str) -> bool {
        [self.command, self.masked_command].contains(&Self::key(command))
    }

    pub fn passed(&self) -> bool {
        self.ending == RunEnding::Passed
    }

    pub fn went_wrong(&self) -> bool {
        matches!(self.ending, RunEnding::Failed | RunEnding::TimedOut)
    }

    pub fn has_result(&self) -> bool {
        !matches!(self.ending, RunEnding::Unknown(_))
    }

    /// The tests that failed, the suites that did not load, or the files that a linter named.
    pub fn failures(&self) -> Vec<Failing> {
        let mut failures = self.failing.clone();
        if let Some(roll) = &self.roll {
            let failed = roll.tests.iter().filter(|test| test.result == super::TestResult::Failed);
            failures.extend(failed.map(|test| Failing::of(&test.suite, &test.name)));
            failures.extend(roll.not_loaded.iter().map(|suite| Failing::of(suite, "")));
        }
        failures
    }
}

impl Failing {
    /// Either may be empty.
    pub fn of(suite: &str, name: &str) -> Self {
        let unless_empty = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        Self { test: unless_empty(name), file: unless_empty(suite) }
    }
}

/// What came of undoing the parts of a change, one after another, and running the tests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Undoing {
    /// How many of our runs had been made before it. After a later one it is out of date.
    pub after_runs: usize,
    pub unnoticed: Vec<UnnoticedPart>,
    pub noticed: usize,
    /// The code did not build or load without them, so no test was asked.
    pub not_built: usize,
    pub not_tried: usize,
    pub millis: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct UnnoticedPart {
    pub path: String,
    /// The first and the last, in the new file.
    pub lines: (u32, u32),
    pub before: Option<Quote>,
    pub after: Option<Quote>,
}
