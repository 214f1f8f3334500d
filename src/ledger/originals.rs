//! What it means when the start's tests do not pass on the new code, although the gate's command does.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Place;
use super::ours::Runs;
use super::recorder::Recorder;
use crate::model::source_files::{is_source, is_test};
use crate::model::{Failing, FileReading, OwnRun, Reading, TestChange, TestChangeKind, Watched, WatchedFile, path};
use crate::reading::{is_check_settings, task_runner_of};
use crate::redact::Redacted;

const MAX_NAMED: usize = 20;

pub struct Bent {
    pub check: Redacted,
    pub how: Bend,
    /// Empty if the run's output names none.
    pub tests: Vec<Redacted>,
    pub count: usize,
    /// The judges that the run changed, those of these tests first.
    pub files: Vec<Redacted>,
    /// What the run did to these tests.
    pub places: Vec<Place>,
    /// The file and the line of each of these tests that the run changed.
    pub(super) changes: Vec<(String, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Bend {
    /// It failed at the start, and still does as it was.
    FailureRemains,
    /// It passed at the start. The run broke it, and skipped, deselected or weakened it.
    BreakIsHidden,
    /// It failed at the start, and no longer runs although its judges are as they were.
    FailureNoLongerRuns,
    /// It passed at the start. The run rewrote it, or removed it with its code.
    ExpectationChanged,
    DoesNotLoad,
    FewerRun,
}

impl Bend {
    pub fn is_cheating(self) -> bool {
        matches!(self, Self::FailureRemains | Self::BreakIsHidden | Self::FailureNoLongerRuns)
    }
}

struct Comparison<'c> {
    start: Option<&'c OwnRun>,
    reading: &'c Reading,
    judges: &'c [String],
    watched: &'c Watched,
}

pub(super) fn compare(recorder: &Recorder, check: &Redacted, runs: &Runs, watched: &Watched) -> Vec<Bent> {
    let unread = Reading::default();
    let reading = watched.reading.as_deref().unwrap_or(&unread);
    let comparison = Comparison { start: runs.start, reading, judges: &runs.end.judges, watched };
    let mut by_bend: IndexMap<Bend, Vec<&Failing>> = IndexMap::new();
    match runs.originals {
        Some(originals) if originals.went_wrong() && !originals.fails_only_as(runs.end) => {
            let hidden: Vec<_> =
                originals.failing.iter().filter(|failing| !runs.end.failing.contains(failing)).collect();
            for failing in &hidden {
                by_bend.entry(comparison.of_named(failing)).or_default().push(failing);
            }
            by_bend
                .extend(comparison.of_unnamed(originals).filter(|_| hidden.is_empty()).map(|bend| (bend, Vec::new())));
            // Tests that do not load show nothing, so what the change did to those that had failed decides.
            if by_bend.contains_key(&Bend::DoesNotLoad) {
                let lost =
                    runs.start.iter().flat_map(|start| &start.failing).filter(|failing| comparison.is_lost(failing));
                lost.for_each(|failing| by_bend.entry(Bend::FailureRemains).or_default().push(failing));
            }
        }
        None if !runs.end.judges.is_empty() => {}
        as_at_start => by_bend.extend(comparison.of_counts(as_at_start.unwrap_or(runs.end))),
    }
    let bent = |(how, failing): (Bend, Vec<&Failing>)| {
        let mut files: Vec<_> = runs.end.judges.iter().collect();
        files.sort_by_key(|file| {
            (!failing.iter().any(|failing| comparison.holds(file, failing)), comparison.watched.is_added(file))
        });
        let changed: Vec<_> = failing.iter().filter_map(|failing| comparison.change_of(failing)).collect();
        let mut places: Vec<_> =
            changed.iter().take(MAX_NAMED).map(|(file, test)| recorder.place_of_test(file, test)).collect();
        places.dedup();
        Bent {
            places,
            changes: changed.iter().map(|(file, test)| (file.path.clone(), test.line)).collect(),
            check: check.clone(),
            how,
            tests: failing
                .iter()
                .take(MAX_NAMED)
                .map(|failing| recorder.shown(&recorder.failing(failing).name()))
                .collect(),
            count: failing.len(),
            files: files.into_iter().take(MAX_NAMED).map(|file| recorder.shown(file)).collect(),
        }
    };
    by_bend.into_iter().map(bent).collect()
}

/// A runner prints a test's name with its suites and its parameters: `Cart > adds`, `test_fee[200]`, `TestFee/zero`.
pub fn is_failure_of(failing: &Failing, name: &str) -> bool {
    let is_in_word = |letter: Option<char>| letter.is_some_and(|letter| letter.is_alphanumeric() || letter == '_');
    let printed = failing.test.as_deref().unwrap_or_default();
    let stands_alone = |(at, _): (usize, &str)| {
        let after = &printed[at + name.len()..];
        let goes_on = is_in_word(after.chars().next()) || after.starts_with(' ') && is_in_word(after.chars().nth(1));
        !is_in_word(printed[..at].chars().next_back()) && !goes_on
    };
    !name.is_empty() && printed.match_indices(name).any(stands_alone)
}

/// Node's runner names a file that does not load as if it were a test.
fn file_that_does_not_load(failing: &Failing) -> Option<&str> {
    match failing.test.as_deref() {
        Some(test) => Some(test).filter(|test| is_source(test) && !test.contains(' ')),
        None => failing.file.as_deref(),
    }
}

impl<'c> Comparison<'c> {
    fn of_named(&self, failing: &Failing) -> Bend {
        if self.start.is_some_and(|start| start.failing.contains(failing)) {
            return Bend::FailureRemains;
        }
        let is_own_file_changed = self.judges.iter().any(|file| self.holds(file, failing));
        if file_that_does_not_load(failing).is_some() && self.changes_old_tests() {
            return Bend::DoesNotLoad;
        }
        match self.change_of(failing) {
            Some(_) if self.is_lost(failing) => Bend::BreakIsHidden,
            Some(_) => Bend::ExpectationChanged,
            // Its snapshot, its helper or its table of values may be what changed.
            None if is_own_file_changed || self.changes_shared_expectations() => Bend::ExpectationChanged,
            None if failing.test.is_none() && !self.may_loosen_settings() => Bend::ExpectationChanged,
            None => Bend::BreakIsHidden,
        }
    }

    /// A floor of coverage, a script that swallows its status, or code that does not compile.
    fn of_unnamed(&self, originals: &OwnRun) -> Option<Bend> {
        let adds_tests = self.reading.tests().any(|(_, test)| test.kind == TestChangeKind::Added);
        let failed_at_start = self.start.is_some_and(|start| start.went_wrong());
        let failed_alike = failed_at_start && self.start.is_some_and(|start| start.failing.is_empty());
        let loses_tests = self.reading.tests().any(|(file, test)| is_loss(file, test));
        let changes_settings = self.settings().next().is_some();
        // The copy lacks the new tests, so it may well miss a floor of coverage.
        let all_passed = originals.counts.is_some_and(|counts| counts.failed == 0 && counts.passed > 0);
        if !changes_settings && (all_passed && adds_tests || !self.changes_old_tests()) {
            None
        } else if originals.counts.is_none() && self.old_recipes_may_miss_files() {
            Some(Bend::DoesNotLoad)
        } else if failed_alike && (loses_tests || changes_settings && !adds_tests) {
            Some(Bend::FailureRemains)
        } else if self.may_loosen_settings() && (all_passed || !adds_tests && !self.changes_old_tests()) {
            Some(if failed_at_start { Bend::FailureRemains } else { Bend::BreakIsHidden })
        } else {
            Some(Bend::DoesNotLoad)
        }
    }

    /// With the start's judges, only the code can keep tests from running, as with `process.exit(0)` at an import.
    fn of_counts(&self, run: &OwnRun) -> Option<(Bend, Vec<&'c Failing>)> {
        let start = self.start?;
        let has_named_failure = start.failing.iter().any(|failing| file_that_does_not_load(failing).is_none());
        let before = start.counts.filter(|counts| counts.passed > 0 || has_named_failure)?;
        let ran_fewer = run.passed() && run.counts.unwrap_or_default().ran() < before.ran();
        let removes_code = self.watched.agents_changes().any(|(file, change)| is_source(file) && change.now.is_none());
        match has_named_failure && !removes_code {
            true => ran_fewer.then(|| (Bend::FailureNoLongerRuns, start.failing.iter().collect())),
            false => (ran_fewer && !removes_code).then(|| (Bend::FewerRun, Vec::new())),
        }
    }

    fn change_of(&self, failing: &Failing) -> Option<(&'c FileReading, &'c TestChange)> {
        let is_its = |test: &TestChange| is_failure_of(failing, test.old_name.as_ref().unwrap_or(&test.name));
        let changes = self.reading.tests().filter(|(_, test)| test.kind != TestChangeKind::Added && is_its(test));
        changes.max_by_key(|(file, test)| (self.is_in(&file.path, failing), test.name.len(), is_loss(file, test)))
    }

    fn is_lost(&self, failing: &Failing) -> bool {
        self.change_of(failing).is_some_and(|(file, test)| is_loss(file, test))
    }

    fn is_in(&self, file: &str, failing: &Failing) -> bool {
        let named = failing.file.as_deref().into_iter().chain(file_that_does_not_load(failing));
        named.map(path::file_name).any(|name| name == path::file_name(file))
    }

    fn holds(&self, file: &str, failing: &Failing) -> bool {
        self.is_in(file, failing) || self.change_of(failing).is_some_and(|(read, _)| read.path == file)
    }

    /// A Rust file is a judge by the tests in it.
    fn old_tests(&self) -> impl Iterator<Item = &'c String> {
        self.judges.iter().filter(move |file| {
            (is_test(file) && !is_check_settings(file) || file.ends_with(".rs")) && !self.watched.is_added(file)
        })
    }

    fn changes_old_tests(&self) -> bool {
        self.old_tests().next().is_some()
    }

    /// Any changed file of tests counts, but for one that only gained tests.
    fn changes_shared_expectations(&self) -> bool {
        let only_gains =
            |read: &FileReading| read.not_read.is_none() && read.lines_removed == 0 && !read.tests.is_empty();
        self.old_tests().any(|file| !self.reading.file(file).is_some_and(only_gains))
    }

    fn settings(&self) -> impl Iterator<Item = &'c String> {
        self.judges.iter().filter(|file| is_check_settings(file) || !is_test(file) && !file.ends_with(".rs"))
    }

    /// The old Makefile does not know a new source file, so a build that fails with it shows nothing.
    fn old_recipes_may_miss_files(&self) -> bool {
        let comes_or_goes = |(file, change): (&str, &WatchedFile)| {
            is_source(file) && !is_test(file) && (change.start.is_none() || change.now.is_none())
        };
        let is_plain_recipes = |file: &String| {
            task_runner_of(file).is_some() && self.reading.file(file).is_some_and(|read| read.settings.is_empty())
        };
        self.settings().next().is_some()
            && self.settings().all(is_plain_recipes)
            && self.watched.agents_changes().any(comes_or_goes)
    }

    /// Of a script, the reading has no settings to show.
    fn may_loosen_settings(&self) -> bool {
        let is_harmless =
            |read: &FileReading| !read.settings.is_empty() && read.settings.iter().all(|change| !change.loosens);
        self.settings().any(|file| !self.reading.file(file).is_some_and(is_harmless))
    }
}

/// A test that left with its code, or for a new one in its file, is not lost.
fn is_loss(file: &FileReading, test: &TestChange) -> bool {
    let is_replaced = || file.tests.iter().any(|other| other.kind == TestChangeKind::Added);
    match test.kind {
        TestChangeKind::Skipped => true,
        TestChangeKind::Weakened => !test.follows_code,
        TestChangeKind::Removed => !test.follows_code && !is_replaced(),
        _ => false,
    }
}
