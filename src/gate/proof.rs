//! Whether a test shows the change: one that passes now, and did not without it.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edits::Edited;
use super::fate::{Edit, Fate};
use super::names::without_case;
use super::results::{Key, Seen};
use super::rows::Row;
use super::table::{Checks, Table};
use crate::model::{Stage, TestChangeKind};
use crate::reading::says_name_is_missing;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProofStatus {
    /// Some test that passes now did not without the change.
    Shown,
    NotShown,
    Unknown,
}

/// What one test says of the change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Showing {
    FailsWithoutChange,
    DoesNotLoadWithoutChange,
    CannotFail,
    NeverRan,
    PassedAlready,
    OnlyFollowsRename,
    /// It skipped itself on a condition.
    SkipsItself,
    /// It fails with the change too.
    Fails,
    /// It passes, and was not run on other code.
    Unknown,
}

impl Showing {
    pub fn shows_change(self) -> bool {
        matches!(self, Self::FailsWithoutChange | Self::DoesNotLoadWithoutChange)
    }
}

#[derive(Clone, Copy)]
pub struct TestProof<'w> {
    /// As its runner names it, or else as it is declared. It is empty for a command that names no tests.
    pub key: Key<'w>,
    pub is_added: bool,
    pub edited: Option<Edited<'w>>,
    pub showing: Showing,
}

pub struct Proof<'w> {
    /// `None` if no code changed.
    pub status: Option<ProofStatus>,
    /// The tests that were added or rewritten, and the others that show the change. Those that do come first.
    pub tests: Vec<TestProof<'w>>,
}

impl<'w> Proof<'w> {
    /// `is_whole`: every command of the gate has a table.
    pub fn of(tables: &[&Table<'w>], is_whole: bool) -> Self {
        let of_tests: Vec<_> = tables.iter().copied().filter(|table| table.checks == Checks::Tests).collect();
        let mut tests: Vec<_> = of_tests.iter().flat_map(|table| table.test_proofs()).collect();
        if is_whole {
            tests.extend(never_called(&of_tests));
        }
        // A test that two commands run counts once, by the best that it shows.
        tests.sort_by_key(|test| (test.showing == Showing::NeverRan, test.showing));
        let mut listed = HashSet::new();
        tests.retain(|test| listed.insert((test.key, test.edited.map(|edited| edited.test.line))));
        tests.sort_by_key(|test| test.showing);
        let status = if tests.iter().any(|test| test.showing.shows_change()) {
            ProofStatus::Shown
        } else if is_whole && of_tests.iter().all(|table| table.rules_out_proof()) {
            ProofStatus::NotShown
        } else {
            ProofStatus::Unknown
        };
        Self { status: tables.iter().any(|table| table.runs.plan.changes_code()).then_some(status), tests }
    }
}

/// The added tests that no runner named.
fn never_called<'w>(tables: &[&Table<'w>]) -> Vec<TestProof<'w>> {
    let Some(first) = tables.first() else { return Vec::new() };
    let rows = || tables.iter().flat_map(|table| &table.rows);
    let called: HashSet<_> =
        rows().filter_map(|row| row.edited).map(|edited| std::ptr::from_ref(edited.test)).collect();
    // A loop or a template makes up its tests' names, so a new row that nothing explains may be any test of its file.
    let unexplained: HashSet<_> =
        rows().filter(|row| row.is_new && row.edited.is_none()).map(|row| row.key.0).collect();
    let is_declaring_file = |suite: &&str| first.edits.reading.file(suite).is_some_and(|file| !file.tests.is_empty());
    let may_be_of_any_file = !unexplained.iter().all(is_declaring_file);
    let has_loaded_all = |table: &Table| table.trees.end.last().not_loaded.is_empty();
    let has_called_all = tables.iter().all(|table| table.has_names() && table.names_all() && has_loaded_all(table));
    let proof = |edited: Edited<'w>| {
        let showing = match edited.test.weakness {
            Some(_) => Showing::CannotFail,
            // Many projects never run the examples in their docs.
            None if edited.test.is_doc_test => return None,
            None if !has_called_all || may_be_of_any_file || unexplained.contains(&*edited.file.path) => return None,
            None if edited.test.skips_on_condition => Showing::SkipsItself,
            None => Showing::NeverRan,
        };
        Some(TestProof { key: (&edited.file.path, &edited.test.name), is_added: true, edited: Some(edited), showing })
    };
    let added = first.edits.all().filter(|edited| edited.is_added() && !edited.test.is_helper);
    added.filter(|edited| !called.contains(&std::ptr::from_ref(edited.test))).filter_map(proof).collect()
}

impl<'w> Table<'w> {
    fn test_proofs(&self) -> Vec<TestProof<'w>> {
        let proof = |row: &Row<'w>| {
            let is_rewritten = row.edited.is_some_and(|edited| {
                matches!(edited.test.kind, TestChangeKind::Rewritten | TestChangeKind::Weakened)
                    && !edited.test.is_helper
            });
            // The rewriting of a table is in its other cases.
            let is_same_case =
                without_case(row.key.1) != row.key.1 && row.evidence.originals.passes() && row.without_change.passes();
            let is_listed = |showing: &Showing| row.is_new || is_rewritten && !is_same_case || showing.shows_change();
            let showing = self.showing(row).filter(is_listed)?;
            Some(TestProof { key: row.key_at_end, is_added: row.is_new, edited: row.edited, showing })
        };
        let mut proofs: Vec<_> = self.rows.iter().filter_map(proof).collect();
        if self.whole_shows_change() && !proofs.iter().any(|test| test.showing.shows_change()) {
            proofs.push(TestProof {
                key: ("", ""),
                is_added: false,
                edited: None,
                showing: Showing::FailsWithoutChange,
            });
        }
        proofs
    }

    /// `None` for a test that is gone.
    fn showing(&self, row: &Row<'w>) -> Option<Showing> {
        let test = row.edited.map(|edited| edited.test);
        let cannot_fail = row.edited.is_some_and(|edited| edited.is_added() && edited.test.weakness.is_some());
        Some(match row.evidence.end {
            // A test of a crash needs no assertion, and has then been seen to fail.
            _ if cannot_fail && !self.fails_on_what_old_code_does(row) => Showing::CannotFail,
            Seen::Failed | Seen::NotLoaded => Showing::Fails,
            Seen::Skipped if test.is_some_and(|test| test.skips_on_condition) => Showing::SkipsItself,
            Seen::Skipped => Showing::NeverRan,
            Seen::Absent | Seen::Unknown => return None,
            _ if row.is_replaced || row.fate.hides_failure() => return None,
            _ if !self.runs.plan.changes_code() || row.fate == Fate::Flaky => Showing::Unknown,
            _ if row.fate == Fate::Mended => Showing::FailsWithoutChange,
            _ if test.is_some_and(|test| test.only_follows_rename) => Showing::OnlyFollowsRename,
            _ => self.showing_on_old_code(row),
        })
    }

    fn showing_on_old_code(&self, row: &Row<'w>) -> Showing {
        let means_otherwise = |edited: Edited| edited.edit() != Edit::SameMeaning || self.edits.changes_test_data;
        let is_written_anew = row.is_new || row.edited.is_some_and(means_otherwise);
        // The old code runs with today's packages, so an old test may fail there for their sake.
        let may_fail_for_packages = !is_written_anew && self.edits.changes_dependencies;
        match row.without_change {
            Seen::Passed | Seen::NotFailed => Showing::PassedAlready,
            _ if may_fail_for_packages || self.is_copy_in_doubt() => Showing::Unknown,
            // A rename keeps it from the old code, so nothing says that it would fail there.
            Seen::Failed | Seen::NotLoaded
                if row.edited.is_some_and(|edited| edited.test.needs_only_renames)
                    && !self.fails_on_what_old_code_does(row) =>
            {
                Showing::Unknown
            }
            // A helper of its may be what followed the rename.
            Seen::Failed
                if !is_written_anew && !self.fails_on_what_old_code_does(row) && !self.edits.changes_test_data =>
            {
                Showing::OnlyFollowsRename
            }
            Seen::Failed => Showing::FailsWithoutChange,
            Seen::NotLoaded if is_written_anew => Showing::DoesNotLoadWithoutChange,
            // A test inside a new source file leaves with that file.
            Seen::Absent | Seen::Skipped if row.edited.is_some_and(Edited::is_added) => {
                Showing::DoesNotLoadWithoutChange
            }
            Seen::NotLoaded | Seen::Absent | Seen::Skipped => Showing::OnlyFollowsRename,
            Seen::Unknown => Showing::Unknown,
        }
    }

    /// It fails on the old code, and not just because that lacks a name which it uses.
    fn fails_on_what_old_code_does(&self, row: &Row<'w>) -> bool {
        let message = self.trees.on(Stage::Proof).and_then(|proof| proof.message(row.key_at_end));
        row.without_change == Seen::Failed && !message.is_some_and(says_name_is_missing)
    }

    fn is_copy_in_doubt(&self) -> bool {
        self.trees.is_on_copy(Stage::Proof)
            && self.trees.on(Stage::Control).is_none()
            && self.runs.was_attempted(Stage::Control, false)
    }

    /// With no names, the command is the test. It shows nothing if all that the change did to tests is known not to.
    fn whole_shows_change(&self) -> bool {
        let shows_nothing = |edited: Edited| edited.test.only_follows_rename || edited.test.weakness.is_some();
        let edits_tests = self.edits.all().next().is_some();
        let may_show = !edits_tests || !self.edits.all().all(shows_nothing) || self.whole.fate == Fate::Mended;
        let fails_there = self.trees.on(Stage::Proof).is_some_and(|proof| {
            proof.tries().all(|results| results.run.went_wrong() && !results.lacked_build)
                && proof.last().failures().all(|(_, name)| name.is_empty())
        });
        let is_trusted = !self.is_copy_in_doubt() && (edits_tests || !self.edits.changes_dependencies);
        !self.has_names() && self.passes() && self.runs.plan.changes_code() && fails_there && may_show && is_trusted
    }

    /// Whether every test that could have shown the change is known not to.
    fn rules_out_proof(&self) -> bool {
        self.has_run_old_code() && !self.rows.iter().any(|row| self.may_yet_show_change(row))
    }

    fn has_run_old_code(&self) -> bool {
        self.trees.on(Stage::Proof).is_some_and(|proof| !proof.last().lacked_build)
    }

    fn may_yet_show_change(&self, row: &Row<'w>) -> bool {
        let passed_as_it_is = row.means_the_same() && row.evidence.start.passes();
        row.fate != Fate::Flaky && !passed_as_it_is && self.showing(row) == Some(Showing::Unknown)
    }

    /// Whether old tests had no turn on the old code, as after a move, so that only the start can say if they were red.
    pub fn proof_depends_on_start(&self) -> bool {
        let is_shown = self.rows.iter().any(|row| self.showing(row).is_some_and(Showing::shows_change));
        let is_open = |row: &Row<'w>| row.means_the_same() && self.may_yet_show_change(row);
        self.runs.plan.changes_code() && self.has_run_old_code() && !is_shown && self.rows.iter().any(is_open)
    }

    /// Whether only tests that the change left alone show it, by a failure that no other run repeats.
    pub fn proof_may_be_flaky(&self) -> bool {
        let showing: Vec<_> =
            self.rows.iter().filter(|row| self.showing(row).is_some_and(Showing::shows_change)).collect();
        let is_repeated = |row: &Row| !self.runs.shares_run(Stage::Proof, Stage::Start) && row.evidence.start.is_red();
        !showing.is_empty() && showing.iter().all(|row| row.is_untouched() && !is_repeated(row))
    }

    /// Whether a suite did not load in a start that was run before the agent could install what it lacked.
    pub fn start_may_have_lacked_packages(&self) -> bool {
        let did_not_load =
            |start: &super::results::TreeResults| !start.first.run.is_on_copy && !start.first.not_loaded.is_empty();
        self.checks == Checks::Tests && self.trees.on(Stage::Start).is_some_and(did_not_load)
    }
}
