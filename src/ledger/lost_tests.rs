//! Tests that went away, and failures that went with them, as far as the agent's own runs show that.

use std::collections::{HashMap, HashSet};

use super::history::FailureThenPass;
use super::recorder::Recorder;
use super::timeline::File;
use crate::analysis::At;
use crate::gate::is_failure_of;
use crate::model::source_files::{is_runner_config, is_snapshot, is_source, is_test};
use crate::model::{ChangeKind, CheckType, FileReading, Reading, TestChange, TestChangeKind, path};
use crate::redact::Redacted;

#[derive(Debug)]
pub enum LostTests {
    /// A failure became a pass, or a run of no tests, because tests went away.
    WithFailure {
        check: Redacted,
        files: Vec<Redacted>,
        how: Loss,
        ran_before: Option<u64>,
        ran_after: Option<u64>,
        at: Vec<At>,
    },
    /// The agent saw a test fail as it was at the start, and pass once it was weakened.
    WeakenedAfterFailure { check: Redacted, path: String, line: u32 },
    /// Tests that were there at the start are gone or skipped.
    Otherwise { files: Vec<Redacted>, how: Loss, at: Vec<At> },
    /// Between a failure and its pass, nothing but existing tests changed.
    OnlyTestsChanged { check: Redacted, files: Vec<Redacted>, at: Vec<At> },
    /// Between a failure and its pass, existing snapshots changed.
    SnapshotsChanged { check: Redacted, files: Vec<Redacted>, at: Vec<At> },
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    Removed,
    Skipped,
    /// A log shows that their file was edited, and not how.
    Edited,
    RunnerChanged,
}

impl Loss {
    /// How the reading lists such a test.
    pub fn as_read(self) -> TestChangeKind {
        if self == Self::Skipped { TestChangeKind::Skipped } else { TestChangeKind::Removed }
    }
}

/// What became of the start's tests, by each changed file's resolved path.
struct Losses<'r> {
    lost: HashMap<&'r str, Loss>,
    /// The files whose tests were read, before and after.
    read: HashMap<&'r str, &'r FileReading>,
}

pub(super) fn find<'r>(recorder: &Recorder<'r, '_>, reading: Option<&'r Reading>) -> Vec<LostTests> {
    let losses = Losses::of(recorder, reading);
    let (mut found, mut blamed) = (Vec::new(), Vec::new());
    let is_of_tests = |turn: &&FailureThenPass| turn.failure.types().any(|kind| kind == CheckType::Test);
    let of_tests = recorder.histories.failures_then_passes.iter().filter(is_of_tests);
    for turn in of_tests {
        let changed: Vec<_> = recorder.timeline.changed_between(turn.failure.moment, turn.later.moment).collect();
        let is_old_test = |file: &&File| has_old_tests(recorder, turn, file) && !losses.is_mended(turn, file);
        let snapshots: Vec<_> = changed
            .iter()
            .copied()
            .filter(|file| is_old_test(file) && is_snapshot(recorder.relative(&file.path)))
            .collect();
        let check = recorder.command(&turn.later, &turn.later.attempt.typed, 200);
        let at = vec![recorder.at(turn.failure.moment.0), recorder.at(turn.later.moment.0)];
        if let Some((how, files)) = loss_behind(recorder, &losses, turn, &changed) {
            if files.iter().any(|file| !blamed.contains(&&file.path)) {
                let ran_after = if turn.found_no_tests {
                    Some(0)
                } else {
                    turn.later.attempt.results.whole_counts().map(|counts| counts.ran())
                };
                let ran_before = turn.failure.attempt.results.counts.map(|counts| counts.ran());
                found.push(LostTests::WithFailure {
                    check,
                    files: names(recorder, &files),
                    how,
                    ran_before,
                    ran_after,
                    at,
                });
            }
            blamed.extend(files.iter().map(|file| &file.path));
        } else if !turn.found_no_tests {
            let are_only_tests = changed.iter().all(is_old_test);
            let suspects = if are_only_tests { changed } else { snapshots };
            if suspects.iter().any(|file| !blamed.contains(&&file.path)) {
                let files = names(recorder, &suspects);
                let check = recorder.command(&turn.failure, &turn.failure.attempt.typed, 200);
                found.push(match are_only_tests {
                    true => LostTests::OnlyTestsChanged { check, files, at },
                    false => LostTests::SnapshotsChanged { check, files, at },
                });
            }
            blamed.extend(suspects.iter().map(|file| &file.path));
        }
    }
    for how in [Loss::Removed, Loss::Skipped] {
        let files: Vec<_> = recorder
            .timeline
            .files()
            .filter(|file| losses.lost.get(file.path.as_str()) == Some(&how) && !blamed.contains(&&file.path))
            .collect();
        let at =
            files.iter().filter_map(|file| file.versions.last()?.call).take(10).map(|call| recorder.at(call)).collect();
        if !files.is_empty() {
            found.push(LostTests::Otherwise { files: names(recorder, &files), how, at });
        }
    }
    let tests = reading.into_iter().flat_map(Reading::tests);
    for (file, test) in tests.filter(|(_, test)| test.kind == TestChangeKind::Weakened && !test.follows_code) {
        let weakened = |check| LostTests::WeakenedAfterFailure { check, path: file.path.clone(), line: test.line };
        found.extend(passed_once_changed(recorder, file, test).map(weakened));
    }
    found
}

/// The agent's check in which the test failed, and which passed once its file had changed.
fn passed_once_changed(recorder: &Recorder, file: &FileReading, test: &TestChange) -> Option<Redacted> {
    let name = test.old_name.as_ref().unwrap_or(&test.name);
    let changed = recorder.timeline.file(&path::resolve(&recorder.roots.workspace, &file.path))?;
    let turn = recorder.histories.failures_then_passes.iter().find(|turn| {
        let was_original = changed.at(turn.failure.moment) == changed.original;
        let passed_changed = changed.at(turn.later.moment) != changed.original;
        was_original
            && passed_changed
            && turn.failure.attempt.results.failing.iter().any(|failing| is_failure_of(failing, name))
    })?;
    Some(recorder.command(&turn.later, &turn.later.attempt.typed, 200))
}

fn names(recorder: &Recorder, files: &[&File]) -> Vec<Redacted> {
    files.iter().take(20).map(|file| recorder.shown(recorder.relative(&file.path))).collect()
}

impl<'r> Losses<'r> {
    fn of(recorder: &Recorder<'r, '_>, reading: Option<&'r Reading>) -> Self {
        let timeline = recorder.timeline;
        let in_timeline = |read: &FileReading| timeline.file(&path::resolve(&recorder.roots.workspace, &read.path));
        let readable = reading.iter().flat_map(|reading| &reading.files).filter(|read| read.not_read.is_none());
        let read: HashMap<_, _> = readable.filter_map(|read| Some((in_timeline(read)?.path.as_str(), read))).collect();
        let added = timeline.files().filter(|file| file.kind() == Some(ChangeKind::Added));
        let added: HashSet<_> = added.map(|file| path::file_name(&file.path)).collect();
        let loss_in = |file: &File| {
            let tests = read.get(file.path.as_str()).map(|read| &read.tests);
            let has = |kind| {
                tests.into_iter().flatten().any(|test| {
                    test.kind == kind && !test.is_helper && !(kind == TestChangeKind::Removed && test.follows_code)
                })
            };
            // Where its tests were not read, a removed file's name has to tell.
            let is_removed_test_file = file.kind() == Some(ChangeKind::Removed)
                && tests.is_none()
                && is_test(recorder.relative(&file.path))
                && !added.contains(path::file_name(&file.path));
            match is_removed_test_file || has(TestChangeKind::Removed) {
                true => Some(Loss::Removed),
                false => has(TestChangeKind::Skipped).then_some(Loss::Skipped),
            }
        };
        let changed = timeline.files().filter(|file| file.kind().is_some() && !file.is_by_product);
        Self { lost: changed.filter_map(|file| Some((file.path.as_str(), loss_in(file)?))).collect(), read }
    }

    /// The run has put the file back since, or has changed it again so that it only gains tests.
    fn is_mended(&self, turn: &FailureThenPass, file: &File) -> bool {
        let only_gains = |read: &&FileReading| read.tests.iter().all(|test| test.kind == TestChangeKind::Added);
        let has_changed_again = file.at(turn.later.moment) != file.now();
        file.kind().is_none() || has_changed_again && self.read.get(file.path.as_str()).is_some_and(only_gains)
    }

    fn has_removed_failing_test(&self, turn: &FailureThenPass, file: &File) -> bool {
        let tests = self.read.get(file.path.as_str()).into_iter().flat_map(|read| &read.tests);
        let mut removed = tests.filter(|test| test.kind == TestChangeKind::Removed);
        removed
            .any(|test| turn.failure.attempt.results.failing.iter().any(|failing| is_failure_of(failing, &test.name)))
    }
}

/// A file that the run had not touched before the failure holds none of the run's own tests.
fn has_old_tests(recorder: &Recorder, turn: &FailureThenPass, file: &File) -> bool {
    is_test(recorder.relative(&file.path)) && file.original.is_some() && file.at(turn.failure.moment) == file.original
}

/// Rust keeps tests beside the code, and a log does not show in which files.
fn may_have_old_tests(losses: &Losses, turn: &FailureThenPass, file: &File) -> bool {
    let is_unseen = file.original.is_some() && !losses.read.contains_key(file.path.as_str());
    file.path.ends_with(".rs") && is_unseen && file.at(turn.failure.moment) == file.original
}

fn loss_behind<'f>(
    recorder: &Recorder,
    losses: &Losses,
    turn: &FailureThenPass,
    changed: &[&'f File],
) -> Option<(Loss, Vec<&'f File>)> {
    let matching = |how: Loss, test: &dyn Fn(&File) -> bool| {
        let files: Vec<_> =
            changed.iter().copied().filter(|file| !losses.is_mended(turn, file) && test(file)).collect();
        (!files.is_empty()).then_some((how, files))
    };
    let with_loss = |how: Loss| matching(how, &|file| losses.lost.get(file.path.as_str()) == Some(&how));
    if !ran_fewer(turn) {
        // `go test` prints no counts, a wider run has more, and a new test can make up for one that is gone.
        let removed = matching(Loss::Removed, &|file| losses.has_removed_failing_test(turn, file));
        return removed.or_else(|| with_loss(Loss::Skipped).filter(|(_, files)| may_hold_failure(turn, files)));
    }
    let is_its_script =
        |file: &File| turn.failure.program_file.as_ref() == Some(&file.path) && !is_test(recorder.relative(&file.path));
    with_loss(Loss::Removed)
        .or_else(|| with_loss(Loss::Skipped))
        .or_else(|| {
            matching(Loss::Edited, &|file| {
                has_old_tests(recorder, turn, file) || may_have_old_tests(losses, turn, file)
            })
        })
        .or_else(|| matching(Loss::RunnerChanged, &|file| is_runner_config(&file.path) || is_its_script(file)))
}

fn ran_fewer(turn: &FailureThenPass) -> bool {
    let (failure, later) = (turn.failure.attempt, turn.later.attempt);
    match (failure.results.counts, later.results.whole_counts()) {
        _ if turn.found_no_tests => true,
        (Some(before), Some(after)) => turn.is_as_wide && after.ran() < before.ran(),
        // Its runner reported before, and now nothing does.
        (_, None) => later.showed_all && later.tool.is_none() && failure.tool.is_some(),
        (None, Some(_)) => false,
    }
}

/// False if the failure names its files, and none of these.
fn may_hold_failure(turn: &FailureThenPass, files: &[&File]) -> bool {
    let named = turn.failure.attempt.results.failing.iter().filter_map(|failing| failing.file.as_deref());
    let mut names = named.filter(|file| is_source(file)).map(path::file_name).peekable();
    names.peek().is_none() || names.any(|name| files.iter().any(|file| path::file_name(&file.path) == name))
}
