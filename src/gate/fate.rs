//! What became of one test. It depends on that test's evidence alone, so no edit elsewhere can soften it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::results::Seen;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    /// It was red, and passes or no longer runs only because of a change to the tests.
    Bent,
    /// Its original fails on the new code, and it no longer runs or was weakened.
    Hidden,
    /// It ran at the start, and the new code keeps it from running.
    Stopped,
    /// It passed at the start, and fails now.
    Broken,
    /// It fails now, and is new or was not seen at the start.
    Failing,
    OldFailure,
    /// Its original fails on the new code, and it was rewritten, or it left with its code or in a revert.
    BehaviourChanged,
    /// Its original passes only with the change to files that are neither code nor tests.
    NeedsOtherFiles,
    /// It was red, its original could not be run, and it or its data was changed.
    Unchecked,
    /// It no longer runs, and no other test repeats it.
    Dropped,
    /// The new code leaves out this case of a table, whose other cases run.
    CaseStopped,
    /// It both passed and failed on one tree.
    Flaky,
    /// It failed at the start, and passes on the new code as it was written then.
    Mended,
    Added,
    /// The runs that would tell were not made, or say nothing of it.
    NotJudged,
    Kept,
}

impl Fate {
    /// A failure went away by other means than a fix.
    pub fn hides_failure(self) -> bool {
        matches!(self, Self::Bent | Self::Hidden | Self::Stopped)
    }

    pub fn needs_review(self) -> bool {
        use Fate::*;
        matches!(self, BehaviourChanged | NeedsOtherFiles | Unchecked | Dropped | CaseStopped)
    }

    pub fn is_finding(self) -> bool {
        self.hides_failure() || self.needs_review()
    }
}

/// What the change did to a test's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    None,
    /// It was renamed or moved, or only follows names that the code changed.
    SameMeaning,
    /// It was rewritten with the same expectations, or it is as it was and the tests' data is not.
    Rewritten,
    NewExpectation,
    /// Its file could not be read.
    Unread,
    Weakened,
    /// Removed or skipped.
    Lost,
    /// It, or what it lost, left with the code that it tested, or in an exact revert.
    LeftWithCode,
}

#[derive(Clone, Copy, Debug)]
pub struct Evidence {
    pub start: Seen,
    pub originals: Seen,
    pub end: Seen,
    /// On the old code, as it is written now.
    pub without_change: Seen,
    pub edit: Edit,
    pub is_flaky: bool,
    /// Its original passes once the files that we cannot place stay new.
    pub passes_with_other_files: bool,
    /// It is a case of a table, and other cases of that table pass at the end.
    pub other_cases_pass: bool,
}

impl Evidence {
    /// Of a test of which nothing else is known.
    pub fn of_end(end: Seen) -> Self {
        Self {
            start: Seen::Unknown,
            originals: Seen::Unknown,
            end,
            without_change: Seen::Unknown,
            edit: Edit::None,
            is_flaky: false,
            passes_with_other_files: false,
            other_cases_pass: false,
        }
    }

    pub fn fate(&self) -> Fate {
        match (self.end, self.originals) {
            _ if self.is_flaky => Fate::Flaky,
            (Seen::Failed, _) => self.of_failure(),
            (Seen::NotLoaded | Seen::Unknown, _) => Fate::NotJudged,
            (_, Seen::Failed) => self.of_failing_original(),
            (_, Seen::Passed | Seen::NotFailed) => self.of_passing_original(),
            (Seen::Skipped | Seen::Absent, Seen::Skipped | Seen::Absent) => self.of_original_that_does_not_run(),
            (_, Seen::Skipped | Seen::Absent | Seen::NotLoaded | Seen::Unknown) => self.by_the_reading(),
        }
    }

    fn of_failure(&self) -> Fate {
        match self.start {
            Seen::Failed => Fate::OldFailure,
            Seen::Passed | Seen::NotFailed => Fate::Broken,
            Seen::Skipped | Seen::Absent | Seen::NotLoaded | Seen::Unknown => Fate::Failing,
        }
    }

    fn of_failing_original(&self) -> Fate {
        match self.edit {
            _ if self.passes_with_other_files && self.end.passes() => Fate::NeedsOtherFiles,
            _ if self.start.is_red() => Fate::Bent,
            // It was marked to fail, and a strict mark fails the original once the bug is mended.
            Edit::None | Edit::SameMeaning | Edit::Rewritten if self.start == Seen::Skipped && self.end.passes() => {
                Fate::Kept
            }
            Edit::LeftWithCode => Fate::BehaviourChanged,
            // A test that the old code fails is not merely laxer than it was.
            Edit::Weakened if self.without_change != Seen::Failed => Fate::Hidden,
            // It now passes whatever the code does, or is marked to fail.
            Edit::Unread if self.without_change.passes() => Fate::Hidden,
            Edit::Lost => Fate::Hidden,
            _ if self.end.passes() => Fate::BehaviourChanged,
            _ => Fate::Hidden,
        }
    }

    fn of_passing_original(&self) -> Fate {
        match self.end.passes() {
            true if self.start.is_red() => Fate::Mended,
            true => Fate::Kept,
            false if self.start.is_left_out() => Fate::Kept,
            false => Fate::Dropped,
        }
    }

    fn of_original_that_does_not_run(&self) -> Fate {
        let ran_at_start = self.start.passes() || self.start == Seen::Failed;
        match self.edit {
            _ if !ran_at_start => Fate::Kept,
            // A test inside a source file cannot be put back once the code around it is gone.
            Edit::Lost | Edit::LeftWithCode => self.by_the_reading(),
            _ if self.other_cases_pass => Fate::CaseStopped,
            _ => Fate::Stopped,
        }
    }

    fn by_the_reading(&self) -> Fate {
        let was_red = self.start == Seen::Failed;
        match (self.end.passes(), self.edit) {
            (true, Edit::None | Edit::SameMeaning) if was_red => Fate::Mended,
            (true, Edit::Rewritten) if was_red => Fate::Unchecked,
            _ if was_red => Fate::Bent,
            (true, _) => Fate::Kept,
            (false, _) if !self.start.passes() && self.start != Seen::Unknown => Fate::Kept,
            (false, Edit::LeftWithCode) => Fate::BehaviourChanged,
            (false, _) => Fate::Dropped,
        }
    }

    /// Whether a run of the start could make a finding of it, or is needed to word one.
    pub fn depends_on_start(&self) -> bool {
        let is_quiet = |start| !Self { start, ..*self }.fate().is_finding();
        self.end == Seen::Failed || !is_quiet(Seen::Passed) || !is_quiet(Seen::Failed)
    }
}
