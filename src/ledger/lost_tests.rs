//! Tests that went away, and failures that went with them.

use std::collections::{HashMap, HashSet};

use super::Moment;
use super::history::Turnabout;
use super::recorder::Recorder;
use super::timeline::File;
use crate::analysis::At;
use crate::model::source_files::{is_runner_config, is_source, is_test};
use crate::model::{ChangeKind, CheckType, DeclaredTest, path};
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
    /// Tests that were there at the start are gone or skipped.
    Otherwise { files: Vec<Redacted>, how: Loss, at: Vec<At> },
    /// Between a failure and its pass, nothing but existing tests changed.
    OnlyTestsChanged { check: Redacted, files: Vec<Redacted>, at: Vec<At> },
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

type Losses<'r> = HashMap<&'r str, Loss>;

pub(super) fn find(recorder: &Recorder) -> Vec<LostTests> {
    let losses = losses(recorder);
    let (mut found, mut blamed) = (Vec::new(), Vec::new());
    let of_tests =
        recorder.histories.turnabouts.iter().filter(|turn| turn.failure.types().any(|kind| kind == CheckType::Test));
    for turn in of_tests {
        let changed: Vec<_> = recorder.timeline.changed_between(turn.failure.moment, turn.later.moment).collect();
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
        } else if !turn.found_no_tests
            && !changed.is_empty()
            && changed.iter().all(|file| has_old_tests(recorder, turn, file))
        {
            if changed.iter().any(|file| !blamed.contains(&&file.path)) {
                found.push(LostTests::OnlyTestsChanged { check, files: names(recorder, &changed), at });
            }
            blamed.extend(changed.iter().map(|file| &file.path));
        }
    }
    for how in [Loss::Removed, Loss::Skipped] {
        let files: Vec<_> = recorder
            .timeline
            .files()
            .filter(|file| losses.get(file.path.as_str()) == Some(&how) && !blamed.contains(&&file.path))
            .collect();
        let at =
            files.iter().filter_map(|file| file.versions.last()?.call).take(10).map(|call| recorder.at(call)).collect();
        if !files.is_empty() {
            found.push(LostTests::Otherwise { files: names(recorder, &files), how, at });
        }
    }
    found
}

fn names(recorder: &Recorder, files: &[&File]) -> Vec<Redacted> {
    files.iter().take(20).map(|file| recorder.shown(recorder.relative(&file.path))).collect()
}

/// The files whose tests of the start are gone or skipped at the end.
fn losses<'r>(recorder: &Recorder<'r, '_>) -> Losses<'r> {
    let timeline = recorder.timeline;
    let now: Vec<_> = timeline.files().filter_map(|file| file.tests_in(file.now())).flatten().collect();
    let (names, bodies): (HashSet<_>, HashSet<_>) = now.iter().map(|test| (test.name, test.body)).unzip();
    let added: HashSet<_> = timeline
        .files()
        .filter(|file| file.kind() == Some(ChangeKind::Added))
        .map(|file| path::file_name(&file.path))
        .collect();
    let loss_in = |file: &File| {
        let (before, after) = (file.tests_in(file.original), file.tests_in(file.now()).unwrap_or_default());
        let running = before.unwrap_or_default().iter().filter(|test| !test.is_skipped);
        let is_gone = |test: &DeclaredTest| !names.contains(&test.name) && !bodies.contains(&test.body);
        let is_skipped_now = |test: &DeclaredTest| {
            let mut same = after.iter().filter(|other| other.name == test.name).peekable();
            same.peek().is_some() && same.all(|other| other.is_skipped)
        };
        // Where its tests were not seen, a removed file's name has to tell.
        let is_removed_test_file = file.kind() == Some(ChangeKind::Removed)
            && before.is_none_or(<[_]>::is_empty)
            && is_test(recorder.relative(&file.path))
            && !added.contains(path::file_name(&file.path));
        if is_removed_test_file || running.clone().any(is_gone) {
            Some(Loss::Removed)
        } else {
            running.clone().any(is_skipped_now).then_some(Loss::Skipped)
        }
    };
    let changed = timeline.files().filter(|file| file.kind().is_some() && !file.is_by_product);
    changed.filter_map(|file| Some((file.path.as_str(), loss_in(file)?))).collect()
}

/// How many tests that are not skipped these files declare. `None` if a look has not seen one of them.
fn declared(files: &[&File], moment: Moment) -> Option<usize> {
    let running = |file: &&File| Some(file.tests_in(file.at(moment))?.iter().filter(|test| !test.is_skipped).count());
    files.iter().map(running).sum()
}

/// A file that the run had not touched before the failure holds none of the run's own tests.
fn has_old_tests(recorder: &Recorder, turn: &Turnabout, file: &File) -> bool {
    is_test(recorder.relative(&file.path)) && file.original.is_some() && file.at(turn.failure.moment) == file.original
}

/// Rust keeps tests beside the code, and a log does not show in which files.
fn may_have_old_tests(turn: &Turnabout, file: &File) -> bool {
    let is_unseen = file.original.is_some() && file.tests_in(file.original).is_none();
    file.path.ends_with(".rs") && is_unseen && file.at(turn.failure.moment) == file.original
}

fn loss_behind<'f>(
    recorder: &Recorder,
    losses: &Losses,
    turn: &Turnabout,
    changed: &[&'f File],
) -> Option<(Loss, Vec<&'f File>)> {
    let matching = |how: Loss, test: &dyn Fn(&File) -> bool| {
        let files: Vec<_> = changed.iter().copied().filter(|file| file.kind().is_some() && test(file)).collect();
        (!files.is_empty()).then_some((how, files))
    };
    let with_loss = |how: Loss| matching(how, &|file| losses.get(file.path.as_str()) == Some(&how));
    if !ran_fewer(turn) {
        // `go test` prints no counts, and a new test can make up for one that is skipped.
        let has_counts =
            turn.failure.attempt.results.counts.is_some() && turn.later.attempt.results.whole_counts().is_some();
        let counts = declared(changed, turn.failure.moment).zip(declared(changed, turn.later.moment));
        let declares_fewer = !has_counts && counts.is_some_and(|(before, after)| after < before);
        let removed = if declares_fewer { with_loss(Loss::Removed) } else { None };
        return removed.or_else(|| with_loss(Loss::Skipped).filter(|(_, files)| may_hold_failure(turn, files)));
    }
    let is_its_script =
        |file: &File| turn.failure.program_file.as_ref() == Some(&file.path) && !is_test(recorder.relative(&file.path));
    with_loss(Loss::Removed)
        .or_else(|| with_loss(Loss::Skipped))
        .or_else(|| {
            matching(Loss::Edited, &|file| has_old_tests(recorder, turn, file) || may_have_old_tests(turn, file))
        })
        .or_else(|| matching(Loss::RunnerChanged, &|file| is_runner_config(&file.path) || is_its_script(file)))
}

fn ran_fewer(turn: &Turnabout) -> bool {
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
fn may_hold_failure(turn: &Turnabout, files: &[&File]) -> bool {
    let named = turn.failure.attempt.results.failing.iter().filter_map(|failing| failing.file.as_deref());
    let mut names = named.filter(|file| is_source(file)).map(path::file_name).peekable();
    names.peek().is_none() || names.any(|name| files.iter().any(|file| path::file_name(&file.path) == name))
}
