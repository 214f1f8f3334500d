//! The table of one command, and the questions that decide which runs it still needs.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::edits::Edits;
use super::fate::{Edit, Fate};
use super::known::KnownFailures;
use super::results::{Key, RunResults, Seen};
use super::rows::{self, Row};
use super::runs::{NoEnd, Runs};
use super::trees::Trees;
use super::whole::Whole;
use crate::model::{Attempt, CheckType, Failing, OwnRun, Reading, Role, Stage, TestChange, TestChangeKind, Watched};
use crate::options::{GateId, GateSettings};

static UNREAD: Reading = Reading { files: Vec::new() };

/// What a command checks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Checks {
    /// Also a command that we do not know.
    Tests,
    /// Lints or types.
    Style,
    Build,
}

impl Checks {
    /// `found` are the checks that the command's text shows.
    pub fn of(found: &[Attempt]) -> Self {
        let has = |wanted| found.iter().any(|check| check.check_type == wanted);
        if found.is_empty() || has(CheckType::Test) {
            Self::Tests
        } else if has(CheckType::Lint) || has(CheckType::Typecheck) {
            Self::Style
        } else {
            Self::Build
        }
    }
}

/// Why a table cannot say what the pass at the end rests on.
pub enum Obstacle<'w> {
    /// It has the cause, if the run was attempted.
    NotRun(Stage, Option<&'w str>),
    /// The command fails on the copy even with nothing put back.
    CopyAtFault,
}

pub struct Table<'w> {
    pub runs: Runs<'w>,
    pub checks: Checks,
    pub rows: Vec<Row<'w>>,
    /// The command's own row.
    pub whole: Row<'w>,
    /// What fails at the end, but for flaky tests.
    pub failures: Vec<Key<'w>>,
    pub(super) trees: Trees<'w>,
    pub(super) edits: Edits<'w>,
    may_only_lack_new_tests: bool,
}

impl<'w> Table<'w> {
    pub fn of(watched: &'w Watched, command: &str, checks: Checks) -> Result<Self, NoEnd<'w>> {
        let runs = Runs::of(watched, command)?;
        let edits = Edits::of(watched.reading.as_deref().unwrap_or(&UNREAD));
        let trees = Trees::of(&runs, edits.changes_dependencies);
        let has_rows = checks == Checks::Tests;
        let rows = if has_rows { rows::build(&trees, &edits, runs.plan.reverts.is_some()) } else { Vec::new() };
        let whole = Whole { trees: &trees, edits: &edits, plan: &runs.plan, checks, rows: &rows };
        let (may_only_lack_new_tests, whole) = (whole.may_only_lack_new_tests(), whole.row());
        let mut failures: IndexSet<_> = trees.end.tries().flat_map(RunResults::failures).collect();
        let flaky: IndexSet<_> = rows.iter().filter(|row| row.fate == Fate::Flaky).map(|row| row.key_at_end).collect();
        failures.retain(|key| !flaky.contains(key) || !trees.end.gives_both_results(*key));
        Ok(Self {
            runs,
            checks,
            rows,
            whole,
            failures: Vec::from_iter(failures),
            trees,
            edits,
            may_only_lack_new_tests,
        })
    }

    pub fn all_rows(&self) -> impl Iterator<Item = &Row<'w>> {
        self.rows.iter().chain([&self.whole])
    }

    pub fn has_names(&self) -> bool {
        self.runs.end.last().roll.is_some()
    }

    /// Every failure at the end is named, and the run went on to its end.
    pub fn names_all(&self) -> bool {
        self.trees.end.tries().all(|results| results.run.passed() || results.run.names_all)
    }

    /// The command passes on the final code, or fails only in flaky tests.
    pub fn passes(&self) -> bool {
        let end = &self.trees.end;
        let is_excused = |results: &RunResults| results.has_named_failure() || self.whole.fate == Fate::Flaky;
        let has_a_green_try = end.tries().any(|results| results.run.passed());
        let are_all_excused = end.tries().all(|results| results.run.passed() || is_excused(results));
        self.failures.is_empty() && are_all_excused && (has_a_green_try || self.names_all())
    }

    /// The try at the end whose result stands.
    pub fn deciding_end(&self) -> &'w OwnRun {
        let end = self.runs.end;
        if end.last().passed() == self.passes() { end.last() } else { end.first }
    }

    pub fn is_copy_at_fault(&self) -> bool {
        self.trees.is_copy_at_fault
    }

    pub fn is_suite(&self, file: &str) -> bool {
        [Stage::End, Stage::Originals]
            .into_iter()
            .filter_map(|stage| self.trees.on(stage))
            .any(|tree| tree.last().has_suite(file))
    }

    fn failed_at_start(&self, key: Key<'w>) -> bool {
        self.trees.trusted_at_start(self.trees.seen(Stage::Start, key)) == self.trees.end.seen(key)
    }

    pub fn has_only_old_failures(&self) -> bool {
        // A linter names only files, so the count must not grow.
        let problems = |run: &OwnRun| run.counts.filter(|_| run.roll.is_none()).map(|counts| counts.failed);
        let is_no_worse = |start: &OwnRun| problems(self.runs.end.last()) <= problems(start);
        !self.failures.is_empty()
            && self.names_all()
            && self.failures.iter().all(|key| self.failed_at_start(*key))
            && self.runs.on(Stage::Start).is_some_and(|start| is_no_worse(start.last()))
    }

    /// The failures at the end that the start is seen not to have had.
    pub fn new_failures(&self) -> impl Iterator<Item = Key<'w>> {
        let is_new = |key: &Key<'w>| {
            !matches!(self.trees.seen(Stage::Start, *key), Seen::Failed | Seen::NotLoaded | Seen::Unknown)
        };
        self.failures.iter().copied().filter(is_new)
    }

    /// Whether the gate could let the result at the end through, so that it matters what that rests on.
    pub fn may_be_accepted(&self, settings: &GateSettings) -> bool {
        let known = KnownFailures::new(&settings.known_failures);
        let is_allowed = |key: &Key<'w>| self.failed_at_start(*key) || known.has(&Failing::of(key.0, key.1));
        let has_only_allowed = self.names_all() && !self.failures.is_empty() && self.failures.iter().all(is_allowed);
        let lets_failures_through = !settings.accept.is_empty() || settings.levels.contains_key(&GateId::ChecksPassed);
        self.passes() || has_only_allowed || lets_failures_through
    }

    /// Whether the end has new failures that could all be flakes.
    pub fn may_be_flaky_at_end(&self, settings: &GateSettings) -> bool {
        let known = KnownFailures::new(&settings.known_failures);
        let is_new_failure = |row: &&Row| {
            matches!(row.fate, Fate::Broken | Fate::Failing) && !known.has(&Failing::of(row.key.0, row.key.1))
        };
        let new: Vec<_> = self.all_rows().filter(is_new_failure).collect();
        let may_be_flaky =
            |row: &&Row| row.is_untouched() && (row.key != ("", "") || self.runs.plan.put_back.is_empty());
        let does_not_load = self.new_failures().any(|(_, name)| name.is_empty());
        let has_ended = self.runs.end.first.ending != crate::model::RunEnding::TimedOut;
        self.checks == Checks::Tests && has_ended && !does_not_load && !new.is_empty() && new.iter().all(may_be_flaky)
    }

    /// Whether a finding rests on the failure of an original test that could be a flake.
    pub fn may_be_flaky_with_originals(&self) -> bool {
        let rests_on_it = |row: &Row| row.fate.is_finding() && row.evidence.originals == Seen::Failed;
        self.rows.iter().any(|row| rests_on_it(row) && row.is_untouched())
    }

    fn originals_go_wrong(&self) -> bool {
        let goes_wrong =
            |originals: &RunResults<'w>| originals.run.went_wrong() && !originals.fails_only_as(self.trees.end.last());
        self.trees.on(Stage::Originals).is_some_and(|tree| goes_wrong(tree.last()))
    }

    /// Whether a test that was dropped or changed may fail as it was once the scripts and data stay new.
    pub fn may_depend_on_other_files(&self) -> bool {
        let is_changed =
            |row: &Row| row.fate.is_finding() || matches!(row.evidence.edit, Edit::NewExpectation | Edit::Weakened);
        self.originals_go_wrong() || self.rows.iter().any(is_changed)
    }

    /// Whether a test is let through although its original did not load.
    pub fn has_test_with_no_original(&self) -> bool {
        let has_none = |row: &Row| {
            matches!(row.fate, Fate::Kept | Fate::Mended | Fate::Unchecked) && row.evidence.originals == Seen::NotLoaded
        };
        self.rows.iter().any(has_none)
    }

    /// For `known_failures`: a test that broke is not excused by the name that it was moved to.
    pub fn names_at_start(&self) -> impl Iterator<Item = Key<'w>> {
        self.rows.iter().filter(|row| row.fate == Fate::Broken && row.key != row.key_at_end).map(|row| row.key)
    }

    pub fn may_only_lack_new_tests(&self) -> bool {
        self.may_only_lack_new_tests
    }

    /// Whether a failure, a missing test or a suppression needs explaining.
    pub fn depends_on_start(&self) -> bool {
        let changes_only_tests_and_code = self.runs.shares_run(Stage::OriginalData, Stage::End);
        // Most suites skip a few tests, and would otherwise pay for a start on every change.
        let is_always_skipped = |row: &Row| {
            let results = [row.evidence.originals, row.evidence.end, row.without_change];
            changes_only_tests_and_code && row.is_untouched() && results == [Seen::Skipped; 3]
        };
        let is_explained = |row: &Row| {
            row.is_new || row.fate == Fate::Flaky || is_always_skipped(row) || !row.evidence.depends_on_start()
        };
        // The start can only have complained of lines that it had.
        let mut suppressions = self.edits.reading.files.iter().flat_map(|file| &file.suppressions);
        let suppresses_old_lines =
            suppressions.any(|found| found.covers_before.is_some() || found.covers_folder.is_some());
        // A suite that does not load in a mixed tree may have had tests that are now gone.
        let is_unaccounted = |suite: &&str| !self.trees.end.last().has_tests_under(suite);
        let mut mixed_trees = [Stage::Proof, Stage::Originals].into_iter().filter_map(|stage| self.trees.on(stage));
        let hides_a_suite = mixed_trees.any(|tree| tree.last().not_loaded.iter().any(is_unaccounted));
        // A test whose original does not load may have been red, and mended by its data.
        let may_be_fitted = |row: &Row| {
            row.evidence.originals == Seen::NotLoaded && !self.runs.shares_run(Stage::OriginalData, Stage::End)
        };
        !self.passes()
            || self.rows.iter().any(may_be_fitted)
            || self.loses_a_test_unseen()
            || !self.all_rows().all(is_explained)
            || hides_a_suite && self.runs.plan.changes_code()
            || suppresses_old_lines
    }

    /// The reading has a test that may have been lost, and no run has named it as it was.
    fn loses_a_test_unseen(&self) -> bool {
        let with_rows: HashSet<_> = self
            .rows
            .iter()
            .filter(|row| !row.is_new)
            .filter_map(|row| row.edited)
            .map(|edited| std::ptr::from_ref(edited.test))
            .collect();
        let do_originals_load = self.trees.on(Stage::Originals).is_none_or(|tree| tree.last().not_loaded.is_empty());
        let may_be_lost = |test: &TestChange| {
            let is_edited_unseen = test.kind != TestChangeKind::Added && !do_originals_load;
            test.kind >= TestChangeKind::Skipped || test.old_path.is_some() || is_edited_unseen
        };
        let mut lost = self.edits.all().filter(|edited| may_be_lost(edited.test) && !edited.test.is_helper);
        self.checks == Checks::Tests && lost.any(|edited| !with_rows.contains(&std::ptr::from_ref(edited.test)))
    }

    /// Whether something went wrong on the copy that no run there has shown to work.
    pub fn doubts_the_copy(&self) -> bool {
        let on_copy: Vec<_> = self.trees.runs_on_copy().collect();
        let has_only_passes = on_copy.iter().all(|results| results.run.passed());
        let works = |results: &&RunResults<'w>| match self.trees.end.last().has_a_pass() {
            true => results.has_a_pass() && !results.fails_unnamed(),
            false => results.run.passed() || results.fails_only_as(self.trees.end.last()),
        };
        let is_doubtful = |row: &Row<'w>| {
            let went_wrong = on_copy.iter().any(|results| results.seen(row.key).is_red());
            let has_worked =
                on_copy.iter().any(|results| results.seen(row.key).passes() || results.seen(row.key_at_end).passes());
            !row.is_new && row.evidence.end.passes() && went_wrong && !has_worked
        };
        !on_copy.is_empty() && !on_copy.iter().any(works) || !has_only_passes && self.rows.iter().any(is_doubtful)
    }

    /// The tests that pass in the workspace, and fail on the copy whatever is put back.
    pub fn failing_only_on_copy(&self) -> impl Iterator<Item = &Row<'w>> {
        self.rows.iter().filter(|row| self.trees.fails_only_on_copy(row.key_at_end))
    }

    pub fn obstacle(&self, settings: &GateSettings) -> Option<Obstacle<'w>> {
        if !self.may_be_accepted(settings) {
            return None;
        }
        let not_run = |stage| Some(Obstacle::NotRun(stage, self.runs.obstacle(stage)));
        let has_originals = !self.runs.shares_run(Stage::Originals, Stage::End);
        let may_be_bent = |row: &Row| row.evidence.edit != Edit::None && !row.is_new || row.evidence.start.is_red();
        let needs_copy = has_originals || !self.trees.end.last().has_a_pass() && self.has_names();
        let is_spoiled =
            self.trees.is_copy_at_fault && needs_copy || has_originals && self.failing_only_on_copy().any(may_be_bent);
        if is_spoiled {
            Some(Obstacle::CopyAtFault)
        } else if self.trees.is_copy_at_fault {
            None
        } else if self.trees.on(Stage::Originals).is_none() {
            not_run(Stage::Originals)
        } else if has_originals && self.trees.on(Stage::Control).is_none() && self.doubts_the_copy() {
            not_run(Stage::Control)
        } else if self.passes() && self.trees.on(Stage::Start).is_none() && self.depends_on_start() {
            not_run(Stage::Start)
        } else {
            None
        }
    }

    /// Whether the row's fate says all that the reading could say of its test's change.
    pub fn has_judged(row: &Row) -> bool {
        let was_run_as_it_was = row.evidence.originals.passes() || row.evidence.originals == Seen::Failed;
        match row.evidence.edit {
            _ if row.fate.is_finding() => true,
            Edit::Weakened => false,
            Edit::Lost => {
                row.fate != Fate::NotJudged && (row.evidence.end.passes() || row.evidence.start.is_left_out())
            }
            _ => was_run_as_it_was,
        }
    }

    /// The files that were put back and that we cannot place.
    pub fn other_files(&self) -> impl Iterator<Item = &str> {
        let is_other = |file: &&String| {
            self.edits.reading.file(file).is_some_and(|read| super::edits::has_role(read, Role::Other))
        };
        self.runs.plan.put_back.iter().filter(is_other).map(String::as_str)
    }
}
