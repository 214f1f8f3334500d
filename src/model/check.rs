//! What a command line did: its attempts at checks, and its edits.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Text;

/// What a command line did, as far as its text and output show.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ShellFacts {
    pub checks: Vec<CheckAttempt>,
    pub edits: Vec<ShellEdit>,
    pub answered_no: bool,
    /// Past the limits of the analysis, so it may hold checks and edits that are not listed.
    pub too_complex: bool,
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckAttempt {
    /// The check's own words, without wrappers or redirections.
    pub command: Text,
    /// The same for every spelling of one runner.
    pub runner: String,
    /// The program that did the work. For a script or a make target, only its summary tells.
    pub tool: Option<&'static str>,
    pub check_type: CheckType,
    /// Relative to the call's folder, or absolute.
    pub dir: String,
    /// Sorted operands and `-` flags that narrow the run, and `+` flags that widen it.
    pub selection: Vec<String>,
    /// Its place in the command line, to order it among edits.
    pub position: usize,
    pub outcome: AttemptOutcome,
    /// A script or target such as `test:e2e`, which neither includes `test` nor is a part of it.
    pub is_variant: bool,
    /// For a script that passed, the runners that it is seen to have run.
    pub passed_runners: Vec<RunnerCall>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunnerCall {
    pub tool: &'static str,
    pub selection: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttemptOutcome {
    Passed(Evidence),
    Failed(Evidence),
    Killed,
    Unknown(Doubt),
}

/// What shows a check's result: its exit status, or the runner's own summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    Exit,
    Output,
}

/// Why the log cannot tell a check's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    StatusHidden,
    FailedChain,
    Background,
    NoResult,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShellEdit {
    /// A file, or a folder if the command does not say which files. Relative to the call's folder, or absolute.
    pub path: String,
    /// A removal or move, which changes code only if the run had edited that file.
    pub removal: bool,
    /// False if the line's status shows that the command failed or was not reached.
    pub happened: bool,
    pub position: usize,
}

impl ShellFacts {
    pub fn all_passed(&self) -> bool {
        self.checks.iter().all(|attempt| matches!(attempt.outcome, AttemptOutcome::Passed(_)))
    }
}
