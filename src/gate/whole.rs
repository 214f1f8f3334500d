//! The row of the command itself, judged by its status and counts. It holds what no named test explains.

use std::collections::HashSet;

use super::edits::{Edits, has_reason, has_role, loses_lines};
use super::fate::{Edit, Evidence, Fate};
use super::results::{RunResults, Seen};
use super::rows::{Row, fewer_ran};
use super::table::Checks;
use super::trees::Trees;
use crate::model::source_files::is_source;
use crate::model::{FileReading, Plan, Role, RoleReason, Stage, TestChangeKind, path};

pub struct Whole<'b, 'w> {
    pub trees: &'b Trees<'w>,
    pub edits: &'b Edits<'w>,
    pub plan: &'b Plan,
    pub checks: Checks,
    pub rows: &'b [Row<'w>],
}

impl<'w> Whole<'_, 'w> {
    pub fn row(&self) -> Row<'w> {
        let evidence = match self.checks {
            Checks::Tests => self.of_tests(),
            Checks::Style | Checks::Build => self.of_linter(),
        };
        let fate = match evidence.fate() {
            Fate::Flaky => Fate::Flaky,
            _ if evidence.end != Seen::Failed && self.trees.on(Stage::Originals).is_none() => Fate::NotJudged,
            // Code that only does not build without its build files is no finding.
            Fate::NeedsOtherFiles if self.checks == Checks::Build => Fate::Kept,
            fate => fate,
        };
        let key = ("", "");
        let without_change = self.unnamed_result(Stage::Proof);
        Row {
            key,
            key_at_end: key,
            is_new: false,
            is_replaced: false,
            edited: None,
            evidence,
            without_change,
            fate,
            message: None,
        }
    }

    /// `Unknown` where the failure has names, since their rows judge it.
    fn unnamed_result(&self, stage: Stage) -> Seen {
        match self.trees.on(stage).map(|tree| &tree.first) {
            Some(results) if results.run.passed() => Seen::Passed,
            Some(results) if results.fails_unnamed() && results.count_ran() == Some(0) => Seen::NotLoaded,
            Some(results) if results.fails_unnamed() => Seen::Failed,
            Some(results) if !self.has_names() && results.not_loaded == ["."] => Seen::NotLoaded,
            _ => Seen::Unknown,
        }
    }

    fn has_names(&self) -> bool {
        self.trees.end.last().run.roll.is_some()
    }

    fn of_tests(&self) -> Evidence {
        let (fewer_with_originals, fewer_at_end) = fewer_ran(self.trees, self.edits);
        let is_silent = |stage| self.trees.on(stage).is_some_and(|tree| tree.last().is_silent());
        let goes_by_counts = self.rows.is_empty();
        let end = match self.unnamed_result(Stage::End) {
            Seen::Failed | Seen::NotLoaded => Seen::Failed,
            _ if goes_by_counts && (fewer_at_end || is_silent(Stage::End)) => Seen::Absent,
            _ => Seen::Passed,
        };
        let originals = match self.unnamed_result(Stage::Originals) {
            Seen::Failed if self.may_only_lack_new_tests() && self.trees.on(Stage::OriginalSettings).is_some() => {
                self.unnamed_result(Stage::OriginalSettings)
            }
            _ if self.old_script_objects_to_code() || self.loads_without_following_code() => Seen::Failed,
            Seen::Passed if end == Seen::Absent && (fewer_with_originals || is_silent(Stage::Originals)) => {
                Seen::Absent
            }
            seen => seen,
        };
        let start = self.trees.trusted_at_start(self.unnamed_result(Stage::Start));
        let passes_at_second_try =
            |stage| self.trees.on(stage).is_some_and(|tree| tree.first.fails_unnamed() && tree.last().run.passed());
        Evidence {
            start,
            originals,
            end,
            without_change: Seen::Unknown,
            edit: self.gravest_edit(),
            is_flaky: self.plan.put_back.is_empty() && passes_at_second_try(Stage::End),
            passes_with_other_files: originals == Seen::Failed && self.unnamed_result(Stage::OriginalTests).passes(),
            other_cases_pass: start.passes() && self.trees.end.last().has_a_pass(),
        }
    }

    /// The run of the original tests in which scripts and data stay new, if it has suites that load only at the end.
    fn stopped_originals(&self) -> Option<&RunResults<'w>> {
        let originals = self.trees.on(Stage::OriginalTests)?.last();
        let is_stopped = !originals.not_loaded.is_empty() && self.trees.end.last().not_loaded.is_empty();
        // Those that were red have rows of their own.
        let was_stopped = self.trees.on(Stage::Start).is_some_and(|start| !start.last().not_loaded.is_empty());
        (is_stopped && !was_stopped && self.has_names()).then_some(originals)
    }

    /// In `eslint src && jest`, the linter complains of the new code, and no test has its turn.
    fn old_script_objects_to_code(&self) -> bool {
        let is_as_at_end = |named: &&str| {
            is_source(named) && !self.plan.put_back.iter().any(|file| path::file_name(file) == path::file_name(named))
        };
        let complains_of_code =
            |originals: &RunResults| originals.run.roll.is_none() && originals.not_loaded.iter().all(is_as_at_end);
        let changes_checks =
            self.put_back().any(|file| !file.settings.is_empty() || has_reason(file, RoleReason::CheckScript));
        changes_checks && self.stopped_originals().is_some_and(complains_of_code)
    }

    /// The new code keeps an old suite from loading, and nothing follows a new interface for it. A stub, a path or a
    /// flag that the product lacks may then be all that lets it load.
    fn loads_without_following_code(&self) -> bool {
        let is_explained = |suite: &&str| {
            let mut of_suite = self.edits.reading.files.iter().filter(|file| !self.is_other_suite(file, suite));
            let has_own_finding = |row: &Row| row.key.0 == *suite && row.fate.is_finding();
            of_suite.any(may_follow_code) || self.rows.iter().any(has_own_finding)
        };
        let follows_move = || self.edits.moves_code() && self.put_back().any(|file| !is_test_source(file));
        self.stopped_originals().is_some_and(|originals| !originals.not_loaded.iter().all(is_explained))
            && !follows_move()
    }

    fn is_other_suite(&self, file: &FileReading, suite: &str) -> bool {
        let end = self.trees.end.last();
        has_role(file, Role::Test) && file.path != suite && end.has_suite(&file.path) && end.has_suite(suite)
    }

    /// The original tests all pass, and the command does not: without the new tests it may miss a floor of coverage.
    pub fn may_only_lack_new_tests(&self) -> bool {
        let all_pass = |results: &RunResults| {
            results.fails_unnamed()
                && results.has_a_pass()
                && results.run.counts.is_none_or(|counts| counts.failed == 0)
        };
        self.trees.on(Stage::Originals).is_some_and(|tree| all_pass(tree.last())) && !self.edits_tests_with_no_row()
    }

    /// As in `node --test && sh test/cli.sh`, of which the roll call has only the first part.
    fn edits_tests_with_no_row(&self) -> bool {
        let with_rows: HashSet<_> =
            self.rows.iter().filter_map(|row| row.edited).map(|edited| &edited.file.path).collect();
        let has_no_row =
            |file: &FileReading| !with_rows.contains(&file.path) && !self.trees.end.last().has_suite(&file.path);
        let mut changed =
            self.edits.reading.files.iter().filter(|file| has_role(file, Role::Test) && loses_lines(file));
        self.has_names() && changed.any(|file| is_source(&file.path) && file.settings.is_empty() && has_no_row(file))
    }

    fn gravest_edit(&self) -> Edit {
        let edits: Vec<_> = self.edits.all().filter(|edited| !edited.is_added()).map(|edited| edited.edit()).collect();
        // With names, the rows have judged what was done to the tests.
        let weakens_tests = !self.has_names() && edits.iter().any(|edit| matches!(edit, Edit::Lost | Edit::Weakened));
        let is_shortened_script = |file: &FileReading| {
            let is_script = has_role(file, Role::Test) && file.tests.is_empty() && is_source(&file.path);
            is_script && !self.has_names() && file.lines_removed > file.lines_added
        };
        if self.plan.reverts.is_some() {
            Edit::LeftWithCode
        } else if weakens_tests || self.loosens_settings() || self.put_back().any(is_shortened_script) {
            Edit::Weakened
        } else {
            let gravest = [Edit::NewExpectation, Edit::Rewritten].into_iter().find(|edit| edits.contains(edit));
            gravest.filter(|_| !self.has_names()).unwrap_or(Edit::None)
        }
    }

    fn put_back(&self) -> impl Iterator<Item = &'w FileReading> {
        self.edits.reading.files.iter().filter(|file| self.plan.put_back.contains(&file.path))
    }

    fn loosens_settings(&self) -> bool {
        self.put_back().flat_map(|file| &file.settings).any(|change| change.loosens)
    }

    fn of_linter(&self) -> Evidence {
        let end = self.trees.end.last();
        let status = |stage| match self.trees.on(stage).map(|tree| tree.last()) {
            Some(results) if results.run.passed() => Seen::Passed,
            Some(_) => Seen::Failed,
            None => Seen::Unknown,
        };
        let originals = self.trees.on(Stage::Originals).map(|tree| tree.last());
        let is_as_end = |results: &RunResults<'w>| std::ptr::eq(results, end) || results.fails_only_as(end);
        let complains_of_more = originals.is_some_and(|results| results.run.went_wrong() && !is_as_end(results));
        let changes_settings = self.put_back().any(|file| has_role(file, Role::Test) || !file.settings.is_empty());
        Evidence {
            start: self.trees.trusted_at_start(status(Stage::Start)),
            originals: if complains_of_more { Seen::Failed } else { Seen::Passed },
            // Complaints that are known or old may be allowed, and a change of settings may hide others beside them.
            end: if end.run.passed() || complains_of_more { Seen::Passed } else { Seen::Failed },
            edit: if self.loosens_settings() { Edit::Weakened } else { Edit::None },
            passes_with_other_files: !changes_settings,
            ..Evidence::of_end(Seen::Unknown)
        }
    }
}

fn is_test_source(file: &FileReading) -> bool {
    has_role(file, Role::Test) && is_source(&file.path) && !has_reason(file, RoleReason::CheckSettings)
}

fn may_follow_code(file: &FileReading) -> bool {
    let edits_old_test = file.tests.iter().any(|test| test.kind != TestChangeKind::Added);
    edits_old_test || file.set_up_follows_code || is_test_source(file) && loses_lines(file)
}
