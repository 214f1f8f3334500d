//! One run of one of the gate's commands, made by us.

use serde::{Deserialize, Serialize};

use super::{Counts, Failing};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OwnRun {
    /// A hash of the command, which may hold a secret.
    pub command: u64,
    pub stage: Stage,
    /// How many looks had been taken when it began, which tells the tree that it is about.
    pub after_looks: usize,
    pub ending: RunEnding,
    pub counts: Option<Counts>,
    pub failing: Vec<Failing>,
    /// `failing` has every failure, and the run went on to its end.
    pub names_all: bool,
    /// The end of its output if it did not pass, with secrets masked.
    pub output: Option<String>,
    pub millis: u64,
    /// The judges that the run had changed by then.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub judges: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Start,
    End,
    /// On a copy: the new code, with the start's judges.
    Originals,
    /// On a copy with nothing put back, to tell whether the copy is at fault.
    Control,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunEnding {
    Passed,
    Failed,
    TimedOut,
    /// It could not be run, or not to its end.
    Unknown(String),
}

impl OwnRun {
    pub fn key(command: &str) -> u64 {
        xxhash_rust::xxh3::xxh3_64(command.as_bytes())
    }

    pub fn passed(&self) -> bool {
        self.ending == RunEnding::Passed
    }

    pub fn went_wrong(&self) -> bool {
        matches!(self.ending, RunEnding::Failed | RunEnding::TimedOut)
    }

    /// Each of its failures is named, and is one that `start` had. A linter names only files, so the count must not grow.
    pub fn fails_only_as(&self, start: &OwnRun) -> bool {
        let problems = |run: &OwnRun| run.counts.map(|counts| counts.failed);
        self.names_all
            && !self.failing.is_empty()
            && self.failing.iter().all(|failing| start.failing.contains(failing))
            && problems(self) <= problems(start)
    }
}
