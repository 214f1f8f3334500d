//! Tests that went away, and failures that went with them.

use super::history::Turnabout;
use super::recorder::Recorder;
use super::timeline::File;
use crate::analysis::At;
use crate::model::source_files::{is_runner_config, is_test};
use crate::model::{ChangeKind, CheckType};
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

pub(super) fn find(recorder: &Recorder) -> Vec<LostTests> {
    let (mut found, mut blamed) = (Vec::new(), Vec::new());
    let of_tests =
        recorder.histories.turnabouts.iter().filter(|turn| turn.failure.types().any(|kind| kind == CheckType::Test));
    for turn in of_tests {
        let changed: Vec<_> = recorder.timeline.changed_between(turn.failure.moment, turn.later.moment).collect();
        let check = recorder.command(&turn.later, &turn.later.attempt.typed, 200);
        let at = vec![recorder.at(turn.failure.moment.0), recorder.at(turn.later.moment.0)];
        if let Some((how, files)) = loss_behind(recorder, turn, &changed) {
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
            .filter(|file| loss_in(recorder, file) == Some(how) && !blamed.contains(&&file.path))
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

/// Whether tests that a file had at the start are gone at the end.
fn loss_in(recorder: &Recorder, file: &File) -> Option<Loss> {
    let name = crate::model::path::file_name(&file.path);
    let was_moved =
        || recorder.timeline.files().any(|other| other.kind() == Some(ChangeKind::Added) && other.path.ends_with(name));
    (file.kind() == Some(ChangeKind::Removed) && is_test(recorder.relative(&file.path)) && !was_moved())
        .then_some(Loss::Removed)
}

/// A file that the run had not touched before the failure holds none of the run's own tests.
fn has_old_tests(recorder: &Recorder, turn: &Turnabout, file: &File) -> bool {
    is_test(recorder.relative(&file.path)) && file.original.is_some() && file.at(turn.failure.moment) == file.original
}

fn loss_behind<'f>(recorder: &Recorder, turn: &Turnabout, changed: &[&'f File]) -> Option<(Loss, Vec<&'f File>)> {
    let (before, after) = (&turn.failure.attempt.results, &turn.later.attempt.results);
    let ran_fewer = match (before.counts, after.whole_counts()) {
        _ if turn.found_no_tests => true,
        (Some(before), Some(after)) => turn.is_as_wide && after.ran() < before.ran(),
        // Its runner reported before, and now nothing does.
        (_, None) => {
            turn.later.attempt.showed_all && turn.later.attempt.tool.is_none() && turn.failure.attempt.tool.is_some()
        }
        (None, Some(_)) => false,
    };
    if !ran_fewer {
        return None;
    }
    let matching = |test: &dyn Fn(&File) -> bool| {
        Some(changed.iter().copied().filter(|file| file.kind().is_some() && test(file)).collect::<Vec<_>>())
            .filter(|files| !files.is_empty())
    };
    let is_its_script =
        |file: &File| turn.failure.program_file.as_ref() == Some(&file.path) && !is_test(recorder.relative(&file.path));
    let removed = matching(&|file| loss_in(recorder, file).is_some()).map(|files| (Loss::Removed, files));
    let edited = || matching(&|file| has_old_tests(recorder, turn, file)).map(|files| (Loss::Edited, files));
    let reconfigured = || {
        matching(&|file| is_runner_config(&file.path) || is_its_script(file)).map(|files| (Loss::RunnerChanged, files))
    };
    removed.or_else(edited).or_else(reconfigured)
}
