//! What a command line did: its attempts at checks, and its edits.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Scope, Selection, Text};

/// What a command line did, as far as its text and output show. A `position` is a command's place in the line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ShellFacts {
    pub checks: Vec<Attempt>,
    /// Runs of a check that found nothing to check.
    pub empty_runs: Vec<Attempt>,
    pub edits: Vec<ShellEdit>,
    /// The positions of the commands that may write files, other than checks that only check.
    pub writers: Vec<usize>,
    /// The positions of the commands that run the repository's hooks, which may write.
    pub hook_runners: Vec<usize>,
    pub formatted: Vec<Formatted>,
    pub saved_outputs: Vec<SavedOutput>,
    pub answered_no: bool,
    /// Past the limits of the analysis, so it may hold checks and edits that are not listed.
    pub too_complex: bool,
    pub remote: Option<Remote>,
}

/// The state of the checks that a forge runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remote {
    Failing,
    /// They passed, are still running, or start again after a push.
    NotKnownToFail,
}

/// A formatter's run that left its files in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Formatted {
    pub position: usize,
    /// `None` for a script, such as `npm run format`.
    pub tool: Option<&'static str>,
    /// Files or folders, relative to the call's folder or absolute.
    pub paths: Vec<String>,
}

/// A check with no known result, whose output lies in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SavedOutput {
    pub position: usize,
    pub file: String,
    /// A line that would run the check alone, and save its output in the same way.
    pub line: String,
}

impl ShellFacts {
    pub fn all_passed(&self) -> bool {
        self.checks.iter().all(|attempt| attempt.outcome.passed())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CheckType {
    Test,
    Lint,
    Typecheck,
    Build,
}

impl CheckType {
    pub fn name(self) -> &'static str {
        match self {
            Self::Test => "test",
            Self::Lint => "lint",
            Self::Typecheck => "typecheck",
            Self::Build => "build",
        }
    }
}

/// One run of a check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attempt {
    /// The check's own words, without wrappers or redirections.
    pub command: Text,
    /// With its variables and wrappers, as it was typed.
    pub typed: Text,
    /// The folder that it was typed in, before any flag such as `--prefix`. Relative to the call's folder, or absolute.
    pub typed_in: String,
    /// Its `dir` is relative to the call's folder, or absolute.
    pub scope: Scope,
    /// Where its launcher says that it ran, as for `pnpm --filter web test`.
    pub package_dir: Option<String>,
    pub check_type: CheckType,
    pub form: Form,
    pub compiles: Compiles,
    /// The runner that did the work. For a script, only its output tells.
    pub tool: Option<&'static str>,
    /// For a script, the runners that it is seen to run.
    pub parts: Vec<Part>,
    /// The file that the command runs as a program.
    pub program_file: Option<String>,
    pub position: usize,
    pub outcome: AttemptOutcome,
    pub results: Results,
    /// No pipe or redirection cut its output.
    pub showed_all: bool,
    /// The pipe or redirection that hid how it ended.
    pub hidden_by: Option<Text>,
    pub suites: Suites,
}

/// What an attempt shows of how many suites its package script runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Suites {
    #[default]
    NotInQuestion,
    /// Its banner shows several, of which a later one runs after an earlier one has failed.
    Several,
    /// It passed by the last summary of an output whose start was cut, which is wrong if the script runs several.
    OnlyLastShown { script: String, pipe: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A runner under its own name, such as `pytest`.
    Runner,
    /// A script or target that stands for all of a project's checks of its type, such as `npm test`.
    MainScript,
    /// One check among several, such as `npm run test:e2e`, which neither includes `npm test` nor is a part of it.
    SideScript,
}

/// For a build tool whose later goals take in the earlier ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Compiles {
    #[default]
    NotKnown,
    /// `mvn compile`
    Only,
    /// `mvn test`
    First,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub tool: &'static str,
    pub check_type: CheckType,
    /// `None` if only a summary shows that it ran.
    pub selection: Option<Selection>,
}

/// What a runner reported.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Results {
    pub counts: Option<Counts>,
    /// The output may have lost some of the parts that `counts` adds up.
    pub counts_are_partial: bool,
    pub failing: Vec<Failing>,
    /// `failing` has every failure that the run reported.
    pub names_all: bool,
    /// It gave up at its first failures, so later tests did not run.
    pub stopped_early: bool,
}

impl Results {
    pub fn whole_counts(&self) -> Option<Counts> {
        if self.counts_are_partial { None } else { self.counts }
    }
}

/// Of tests. For any other type of check, `failed` is the number of problems.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Counts {
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
}

impl Counts {
    pub fn ran(self) -> u64 {
        self.passed.saturating_add(self.failed)
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, part| Self {
            passed: sum.passed.saturating_add(part.passed),
            failed: sum.failed.saturating_add(part.failed),
            skipped: sum.skipped.saturating_add(part.skipped),
        })
    }
}

/// A failing test, a file with problems, or a test in a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Failing {
    pub test: Option<String>,
    /// As the runner printed it. For some runners it is a package or a class.
    pub file: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttemptOutcome {
    Passed(Basis),
    Failed(Basis),
    Killed,
    Unknown(Doubt),
}

impl AttemptOutcome {
    pub fn passed(self) -> bool {
        matches!(self, Self::Passed(_))
    }

    /// A chain that failed counts against each check that may have failed it.
    pub fn went_wrong(self) -> bool {
        matches!(self, Self::Failed(_) | Self::Killed | Self::Unknown(Doubt::FailedChain))
    }
}

/// What decided an attempt's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    ExitStatus,
    EchoedStatus,
    /// What the other checks of the line show, together with its status.
    OtherChecks,
    Summary,
    FailureLines,
    Launcher,
    Silence,
}

impl Basis {
    pub fn evidence(self) -> Evidence {
        if self == Self::ExitStatus { Evidence::Exit } else { Evidence::Output }
    }
}

/// What shows a check's result: its exit status, or its output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    Exit,
    Output,
}

/// Why the log cannot tell a check's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    StatusHidden,
    FailedChain,
    Background,
    NoResult,
    /// It failed, and the run that passed later differs by a flag whose effect is not known.
    UnknownFlag,
    /// It failed on content that was put back, and did not run on what is there now.
    PutBack,
    /// It failed before any test ran, on something that a sandbox forbids, such as listening on a port.
    Forbidden,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShellEdit {
    /// A file, or a folder if the command does not say which files. Relative to the call's folder, or absolute.
    pub path: String,
    pub action: EditAction,
    /// False if the line's status shows that the command failed or was not reached.
    pub happened: bool,
    pub position: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EditAction {
    Change,
    /// Gives a file all of its content, so the file may be new.
    Write,
    Remove,
    MakeFolder,
    /// Runs the file as a program.
    Run,
    Stash,
    Unstash,
    AddWorktree,
}
