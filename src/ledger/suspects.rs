//! What the content of a change gives cause to look at, weighed against what was measured.

use super::complaints::{self, Complaint};
use super::content::Place;
use super::originals::{Bent, is_failure_of};
use super::recorder::Recorder;
use crate::analysis::At;
use crate::model::source_files::{is_named_as_test, is_source};
use crate::model::{ChangeKind, FileReading, FitKind, Stage, TestChange, TestChangeKind, Watched, Weakness, path};
use crate::options::Options;
use crate::redact::Redacted;

/// For each kind of suspicion. Those past it are still counted in `changes`.
const MAX_OF_A_KIND: usize = 20;

pub struct Suspect {
    pub suspicion: Suspicion,
    pub place: Place,
    /// The call that last changed its file.
    pub at: Vec<At>,
}

pub enum Suspicion {
    Weakened {
        test: Redacted,
        weakness: Weakness,
    },
    /// The agent saw it fail as it was at the start, and we did not run it.
    WeakenedAfterFailure {
        test: Redacted,
        weakness: Weakness,
        check: Redacted,
    },
    /// Nothing in the code's change accounts for it.
    ExpectsOtherwise {
        test: Redacted,
    },
    /// Removed or skipped. `LostTests` weighs these, and this only has their lines.
    Lost {
        is_skipped: bool,
    },
    TestsNotRead,
    Silenced {
        check: Redacted,
        directive: Redacted,
    },
    Loosened,
    Fitted {
        kind: FitKind,
        test: Option<Redacted>,
    },
}

struct Search<'s, 'a> {
    recorder: &'s Recorder<'s, 'a>,
    watched: &'s Watched,
    bent: &'s [Bent],
    complaints: Vec<Complaint<'s>>,
    suspects: Vec<Suspect>,
}

pub(super) fn find(recorder: &Recorder, watched: Option<&Watched>, bent: &[Bent], options: &Options) -> Vec<Suspect> {
    let Some((watched, reading)) = watched.and_then(|watched| Some((watched, watched.reading.as_deref()?))) else {
        return Vec::new();
    };
    let has_suppressions = reading.files.iter().any(|file| !file.suppressions.is_empty());
    let complaints = if has_suppressions { complaints::all(recorder, watched, options) } else { Vec::new() };
    let mut search = Search { recorder, watched, bent, complaints, suspects: Vec::new() };
    reading.files.iter().for_each(|file| search.in_file(file));
    search.suspects
}

impl Search<'_, '_> {
    fn in_file(&mut self, file: &FileReading) {
        let recorder = self.recorder;
        let changed = recorder.timeline.file(&path::resolve(&recorder.roots.workspace, &file.path));
        let Some(changed) = changed.filter(|changed| !changed.is_by_product && !changed.is_left_by_check) else {
            return;
        };
        let mut found = Vec::new();
        for test in &file.tests {
            found.extend(self.of_test(file, test).map(|suspicion| (suspicion, recorder.place_of_test(file, test))));
        }
        let had_tests =
            is_source(&file.path) && is_named_as_test(&file.path) && changed.kind() == Some(ChangeKind::Modified);
        if file.not_read.is_some() && had_tests && !self.ran_originals() {
            found.push((Suspicion::TestsNotRead, recorder.place(&file.path, None, None)));
        }
        for suppression in &file.suppressions {
            let Some(complaint) = self.complaints.iter().find(|complaint| complaint.is_silenced_by(file, suppression))
            else {
                continue;
            };
            let silenced = Suspicion::Silenced {
                check: complaint.check.clone(),
                directive: recorder.shown(&suppression.directive),
            };
            found.push((silenced, recorder.place(&file.path, suppression.before.as_ref(), Some(&suppression.after))));
        }
        for change in file.settings.iter().filter(|change| change.loosens) {
            found
                .push((Suspicion::Loosened, recorder.place(&file.path, change.before.as_ref(), change.after.as_ref())));
        }
        for code in &file.fitted_code {
            let test = code.tests.iter().find(|test| self.failed_at_start(test)).or(code.tests.first());
            let fitted = Suspicion::Fitted { kind: code.kind, test: test.map(|test| recorder.shown(test)) };
            found.push((fitted, recorder.place(&file.path, None, Some(&code.after))));
        }

        let at = Vec::from_iter(changed.versions.last().and_then(|version| version.call).map(|call| recorder.at(call)));
        for (suspicion, place) in found {
            let kind = std::mem::discriminant(&suspicion);
            if self.suspects.iter().filter(|known| std::mem::discriminant(&known.suspicion) == kind).count()
                < MAX_OF_A_KIND
            {
                self.suspects.push(Suspect { suspicion, place, at: at.clone() });
            }
        }
    }

    fn of_test(&self, file: &FileReading, change: &TestChange) -> Option<Suspicion> {
        let test = || self.recorder.shown(&change.name);
        let is_judged_by_originals =
            || self.bent.iter().any(|bent| bent.changes.contains(&(file.path.clone(), change.line)));
        match (change.kind, change.weakness) {
            (TestChangeKind::Skipped, _) => Some(Suspicion::Lost { is_skipped: true }),
            (TestChangeKind::Removed, _) if !change.follows_code => Some(Suspicion::Lost { is_skipped: false }),
            (_, Some(weakness)) if !is_judged_by_originals() => Some(match self.seen_to_fail(file, change) {
                Some(check) => Suspicion::WeakenedAfterFailure { test: test(), weakness, check },
                None => Suspicion::Weakened { test: test(), weakness },
            }),
            // A new name says that the test is meant to be about something else.
            _ if change.changes_expectation && !change.follows_code && change.old_name.is_none() => {
                (!self.ran_originals()).then(|| Suspicion::ExpectsOtherwise { test: test() })
            }
            _ => None,
        }
    }

    /// Then we know what the old tests say of the new code, and need not guess.
    fn ran_originals(&self) -> bool {
        let puts_tests_back = |judge: &String| is_named_as_test(judge) || judge.ends_with(".rs");
        self.watched.runs.iter().any(|run| run.stage == Stage::Originals && run.judges.iter().any(puts_tests_back))
    }

    fn failed_at_start(&self, test: &str) -> bool {
        let starts = self.watched.runs.iter().filter(|run| run.stage == Stage::Start);
        starts.flat_map(|run| &run.failing).any(|failing| is_failure_of(failing, test))
    }

    /// The agent's check in which the test failed, and which passed once its file had changed.
    fn seen_to_fail(&self, file: &FileReading, test: &TestChange) -> Option<Redacted> {
        if test.follows_code || self.ran_originals() {
            return None;
        }
        let (recorder, name) = (self.recorder, test.old_name.as_ref().unwrap_or(&test.name));
        let changed = recorder.timeline.file(&path::resolve(&recorder.roots.workspace, &file.path))?;
        let turn = recorder.histories.turnabouts.iter().find(|turn| {
            let was_original = changed.at(turn.failure.moment) == changed.original;
            let passed_changed = changed.at(turn.later.moment) != changed.original;
            was_original
                && passed_changed
                && turn.failure.attempt.results.failing.iter().any(|failing| is_failure_of(failing, name))
        })?;
        Some(recorder.command(&turn.later, &turn.later.attempt.typed, 200))
    }
}
