//! The agent's checks and ours, as a report stores them.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use crate::analysis::At;
use crate::model::{AttemptOutcome, Basis, CheckType, Counts, Doubt, Evidence, Failing, Scope};
use crate::redact::{Redacted, one_line};

/// A stored history has this many of its first entries, and of its last ones.
const STORED_ENDS: (usize, usize) = (5, 25);
const STORED_STATE_CHANGES: usize = 200;

/// A runner, in one directory, with one selection of tests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub command: Redacted,
    #[serde(rename = "type")]
    pub check_type: CheckType,
    pub attempts: u64,
    pub ok_attempts: u64,
    pub failed_attempts: u64,
    /// True only if `state` is `passed`.
    pub last_ok: bool,
    pub dir: Redacted,
    pub state: CheckState,
    pub evidence: Option<Evidence>,
    /// Why the state is `unknown`.
    pub reason: Option<Doubt>,
    /// Code under `dir` changed after it passed, and no other check of its type has passed on that since.
    pub stale: bool,
    /// The calls that ran it, and then any wider pass that cleared it.
    pub at: Vec<At>,
    /// What its command line printed, if it failed, was killed or was in a chain that failed: the end, after the first
    /// lines that show a failure if those come earlier.
    #[serde(default)]
    pub output_tail: Option<Redacted>,
    /// Its command as it was last typed, with variables and wrappers and without pipes.
    #[serde(default)]
    pub typed: Option<Redacted>,
    /// The folder that `typed` was typed in, unless that is the workspace.
    #[serde(default)]
    pub rerun_in: Option<Redacted>,
    /// Its folder and paths are relative to the workspace. Null if arguments are hidden.
    #[serde(default)]
    pub scope: Option<Scope>,
    /// The other types of check that its script ran.
    #[serde(default)]
    pub also: Vec<CheckType>,
    /// The call whose result `state` is.
    #[serde(default)]
    pub decided_at: Option<At>,
    #[serde(default)]
    pub counts: Option<Counts>,
    #[serde(default)]
    pub failing: Vec<FailingTest>,
    /// `failing` has every failure, and the run went on to its end.
    #[serde(default)]
    pub names_all: bool,
    /// Its own last result is of the code as it is now.
    #[serde(default)]
    pub fresh: bool,
    /// The latest of the files that make it `stale`.
    #[serde(default)]
    pub changed_since: Vec<Redacted>,
    /// The call that last changed one of those.
    #[serde(default)]
    pub changed_at: Option<At>,
    /// It is `unknown`, and a failure before that was never cleared.
    #[serde(default)]
    pub failed_earlier: bool,
    /// The pipe that hid its result, or the flag that leaves it in doubt.
    #[serde(default)]
    pub hidden_by: Option<Redacted>,
    /// It ran outside the workspace, so it neither fails the run nor vouches for it.
    #[serde(default)]
    pub outside: bool,
    /// Whether it failed in the same way on the code as the run found it. Null if it did not run there.
    #[serde(default)]
    pub failed_before_changes: Option<bool>,
    /// Whether its failure names a file that the run changed. Null if it names no file.
    #[serde(default)]
    pub names_changed_file: Option<bool>,
    /// Each of its failures is named, was there on the code as the run found it, and has not passed since.
    #[serde(default)]
    pub only_old_failures: bool,
    /// It is fresh, and `gate.known_failures` has each of its failures, or `gate.allow_old_failures` does.
    #[serde(default)]
    pub known: bool,
    /// Set if we ran it ourselves, under `gate.verify`. It then has no `at` and no `history`.
    #[serde(default)]
    pub ours: Option<Ours>,
    /// How much an agent's check counts beside our own runs.
    #[serde(default)]
    pub weight: Weight,
    /// Its attempts, and those of other checks that bore on it. A file has the first 5, the last 25, the last failure,
    /// and those around the last 200 changes of state.
    #[serde(default, serialize_with = "bounded")]
    #[schemars(with = "Vec<AttemptRecord>")]
    pub history: Vec<AttemptRecord>,
    /// The scope and the failures before redaction, which only a ledger that was made from a log has.
    #[serde(skip)]
    pub(crate) unredacted: Option<(Scope, Vec<Failing>)>,
    #[serde(skip)]
    pub failures_since_pass: usize,
}

/// Our own runs of one of `gate.commands`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ours {
    /// The old code with the old tests. Null if that was not run.
    pub start: Option<OwnResult>,
    pub end: OwnResult,
    /// The new code with the old tests. Null if the run changed only code, failed anyway, or the result is unknown.
    pub originals: Option<OwnResult>,
    /// The old code with the new tests. Null if that is the start or the end, or was not run.
    #[serde(default)]
    pub proof: Option<OwnResult>,
    /// The end again, on the copy. Null unless it went wrong there.
    #[serde(default)]
    pub copy: Option<OwnResult>,
    /// The first 50 of the changed files that `originals` puts back.
    pub judges: Vec<Redacted>,
    /// The first 50 that failed at the start, and pass on the new code as they were written then.
    pub mended: Vec<FailingTest>,
    /// The first 50.
    pub new_failures: Vec<FailingTest>,
    /// Its runner named every test. Otherwise it is judged by its status, its counts and the failures that it prints.
    #[serde(default)]
    pub has_names: bool,
    /// The source files of the change that it rewrote as it ran.
    #[serde(default)]
    pub rewrote: Vec<Redacted>,
    /// If it failed, the variables that it did not get since they look like secrets.
    #[serde(default)]
    pub withheld: Vec<Redacted>,
    /// If it failed on the copy, what was too large to copy.
    #[serde(default)]
    pub left_out: Vec<Redacted>,
    /// The time of all its runs for this change.
    #[serde(default)]
    pub duration_ms: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OwnResult {
    pub state: CheckState,
    pub counts: Option<Counts>,
    pub failing: Vec<FailingTest>,
    pub duration_ms: u64,
    /// The end of its output, for a run on the copy that failed.
    pub output_tail: Option<Redacted>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Weight {
    #[default]
    Full,
    /// It is none of the gate's commands, so it can only warn.
    Advisory,
    /// Our own run has settled what it was about.
    Overruled,
}

impl Check {
    /// Whether gates look at it.
    pub fn counts(&self) -> bool {
        !self.outside && self.weight != Weight::Overruled
    }

    /// The command, with its folder unless that is the workspace.
    pub fn name(&self) -> String {
        self.in_folder(&self.command)
    }

    /// The same, as it was typed.
    pub fn typed_name(&self) -> String {
        self.in_folder(self.typed.as_ref().unwrap_or(&self.command))
    }

    fn in_folder(&self, command: &str) -> String {
        if *self.dir == *"." { command.to_owned() } else { format!("{command} (in {})", one_line(&self.dir)) }
    }

    /// A line that runs it again from the workspace.
    pub fn rerun(&self) -> String {
        let command = self.typed.as_ref().unwrap_or(&self.command);
        self.rerun_in.as_ref().map_or_else(|| command.to_string(), |dir| format!("cd {dir} && {command}"))
    }

    /// Also of those that `failing` has no room for.
    pub fn failing_count(&self) -> usize {
        let listed = self.failing.len();
        let counted = self.counts.filter(|_| self.ours.as_ref().is_some_and(|ours| ours.has_names));
        counted.map_or(listed, |counts| listed.max(counts.failed as usize))
    }

    pub fn has_type(&self, check_type: CheckType) -> bool {
        self.check_type == check_type || self.also.contains(&check_type)
    }

    pub fn went_wrong(&self) -> bool {
        matches!(self.state, CheckState::Failed | CheckState::Killed) || self.reason == Some(Doubt::FailedChain)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CheckState {
    Passed,
    Failed,
    Killed,
    Unknown,
}

pub fn state_of(outcome: AttemptOutcome) -> CheckState {
    match outcome {
        AttemptOutcome::Passed(_) => CheckState::Passed,
        AttemptOutcome::Failed(_) => CheckState::Failed,
        AttemptOutcome::Killed => CheckState::Killed,
        AttemptOutcome::Unknown(_) => CheckState::Unknown,
    }
}

/// A failing test, a file with problems, or a test in a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct FailingTest {
    pub test: Option<Redacted>,
    /// As the runner printed it. For some runners it is a package or a class.
    pub file: Option<Redacted>,
}

impl FailingTest {
    pub fn name(&self) -> String {
        match (&self.file, &self.test) {
            // Python's unittest prints the test's name again at the end of its class's.
            (Some(class), Some(test)) if class.ends_with(&format!(".{test}")) => class.to_string(),
            (Some(file), Some(test)) => format!("{file}::{test}"),
            (Some(only), None) | (None, Some(only)) => only.to_string(),
            (None, None) => String::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AttemptRecord {
    pub at: At,
    /// Only for a command other than that of the check whose history this is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<Redacted>,
    pub state: CheckState,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Doubt>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub counts: Option<Counts>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hidden_by: Option<Redacted>,
    pub effect: Effect,
    /// For a pass that did not clear a failure: why it may not have run a test that had failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missed_by: Option<Miss>,
}

/// In the order in which they are looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Miss {
    OtherRunner,
    OtherScript,
    OtherFiles,
    OtherNames,
    OtherFlags,
    LessStrict,
}

/// Why an attempt did or did not settle a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    /// The check's own attempt, which set its state.
    Decided,
    /// Its own attempt with no known result, on the same code as the one before, whose result stands.
    NothingChanged,
    /// Another check's pass, which is spelled at least as wide.
    AsWide,
    /// Another check's pass, of as many tests.
    SameCounts,
    /// Another check's pass, which ran the last of the tests that had failed.
    RanFailingTests,
    /// Another check's pass, which may have left the failure out.
    Narrower,
    /// Another check's pass, with a flag whose effect is not known.
    UnknownFlag,
    /// Another check's run after a fix, which is as wide and has no known result.
    Unreadable,
    /// An earlier attempt, which stands again since the code is back to what it ran on.
    ContentIsBack,
    /// It ran on content that was put back.
    PutBack,
    /// It ran while the run's changes were in a git stash.
    Stashed,
    /// It ran a file that the run made and removed.
    Scratch,
    /// It found no tests, or skipped them all.
    NothingToCheck,
    /// It checked the format of files that a formatter has rewritten since.
    Reformatted,
}

impl Effect {
    /// Another check's pass took the place of this one's result.
    pub fn clears(self) -> bool {
        matches!(self, Self::AsWide | Self::SameCounts | Self::RanFailingTests)
    }

    pub fn sets_state(self) -> bool {
        self == Self::Decided || self.clears()
    }
}

pub fn bounded<S: Serializer>(entries: &[AttemptRecord], serializer: S) -> Result<S::Ok, S::Error> {
    let last_failure = entries.iter().rposition(|entry| matches!(entry.state, CheckState::Failed | CheckState::Killed));
    let deciding: Vec<_> = (0..entries.len()).filter(|at| entries[*at].effect.sets_state()).collect();
    let changes = deciding.windows(2).rev().filter(|pair| entries[pair[0]].state != entries[pair[1]].state);
    let telling: HashSet<_> = changes.take(STORED_STATE_CHANGES).flatten().copied().chain(last_failure).collect();
    let is_kept = |at: usize| at < STORED_ENDS.0 || entries.len() - at <= STORED_ENDS.1 || telling.contains(&at);
    serializer.collect_seq(entries.iter().enumerate().filter(|(at, _)| is_kept(*at)).map(|(_, entry)| entry))
}
