//! One row for each test that any of the runs names.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::edits::{Edited, Edits, has_role};
use super::fate::{Edit, Evidence, Fate};
use super::names::{are_cases_of_one_table, groups_of, is_suite_of, without_groups};
use super::results::{Key, RunResults, Seen, TreeResults};
use super::successors::{self, Named};
use super::trees::Trees;
use crate::model::source_files::{is_named_as_test, is_source};
use crate::model::{Role, Stage, TestChangeKind, path};
use crate::reading::says_name_is_missing;

/// Of the passing tests of a suite, in the order of their names, this many are looked through for another case of a table.
const MAX_SIBLINGS: usize = 100;

#[derive(Clone, Copy)]
pub struct Row<'w> {
    /// As it was named at the start, unless it is new.
    pub key: Key<'w>,
    pub key_at_end: Key<'w>,
    pub is_new: bool,
    /// A new test has taken its place, and has a row of its own.
    pub is_replaced: bool,
    pub edited: Option<Edited<'w>>,
    pub evidence: Evidence,
    /// On the old code, as it is written now.
    pub without_change: Seen,
    pub fate: Fate,
    /// What its failure said, at the end or else with the original tests.
    pub message: Option<&'w str>,
}

impl Row<'_> {
    pub fn means_the_same(&self) -> bool {
        !self.is_new && matches!(self.evidence.edit, Edit::None | Edit::SameMeaning)
    }

    /// Only such a test can be excused as flaky.
    pub fn is_untouched(&self) -> bool {
        !self.is_new && self.edited.is_none() && self.evidence.edit != Edit::Unread
    }
}

struct Builder<'b, 'w> {
    trees: &'b Trees<'w>,
    edits: &'b Edits<'w>,
    is_revert: bool,
    changes_shared_set_up: bool,
    helpers_only_follow_rename: bool,
    /// The names that each group of a suite had with the old tests, by the suite and the group.
    old_groups: HashMap<Key<'w>, Vec<&'w str>>,
    successors: HashMap<Key<'w>, Key<'w>>,
    passing_by_suite: HashMap<&'w str, Vec<&'w str>>,
    /// By their counts, fewer tests ran than the reading accounts for: with the originals, and at the end.
    fewer_ran: (bool, bool),
}

pub fn build<'w>(trees: &Trees<'w>, edits: &Edits<'w>, is_revert: bool) -> Vec<Row<'w>> {
    let (end, start) = (&trees.end, trees.on(Stage::Start));
    let with_old_tests: Vec<_> =
        [Stage::Start, Stage::Originals].into_iter().filter_map(|stage| trees.on(stage)).collect();
    let mut old: IndexSet<Key, foldhash::fast::RandomState> =
        with_old_tests.iter().flat_map(|tree| keys_of(tree)).collect();
    // Where the start was not run, the old code shows which tests the new code keeps from running.
    let on_old_code = trees.on(Stage::Proof).into_iter().flat_map(keys_of);
    old.extend(on_old_code.filter(|key| end.seen(*key) == Seen::Absent));
    // In `jest && eslint .`, the files that the linter names are no suites.
    let is_named_by_linter = |file: &str| {
        let mut printed = start.iter().flat_map(|start| &start.last().run.failing);
        end.last().run.roll.is_some() && is_source(file) && printed.any(|failing| failing.file.as_deref() == Some(file))
    };
    let is_suite = |suite: &&&str| **suite != "." && (is_named_as_test(suite) || !is_named_by_linter(suite));
    let not_loaded = start.iter().flat_map(|start| &start.last().not_loaded).filter(is_suite);
    old.extend(not_loaded.map(|suite| (*suite, "")));

    // With the original tests the new code may give them other names, so what the start lacks is gained too.
    let first_with_old_tests = with_old_tests.first().map(|tree| tree.last());
    let gained: IndexSet<_> = keys_of(end)
        .filter(|key| !old.contains(key) || first_with_old_tests.is_some_and(|first| !first.names(*key)))
        .collect();
    let lost = old.iter().filter(|key| end.seen(**key) == Seen::Absent);
    let successors = successors::find(
        lost.map(|key| Named { key: *key, edited: edits.of_old(*key) }).collect(),
        gained.iter().map(|key| Named { key: *key, edited: edits.of_new(*key) }).collect(),
    );
    let taken: HashSet<_> = successors.values().copied().collect();
    let mut passing_by_suite: HashMap<_, Vec<_>> = HashMap::new();
    for (suite, name) in end.last().keys().filter(|key| end.seen(*key).passes()) {
        passing_by_suite.entry(suite).or_default().push(name);
    }
    passing_by_suite.values_mut().for_each(|names| names.sort_unstable());
    let mut old_groups: HashMap<_, Vec<_>> = HashMap::new();
    for (suite, name) in old.iter().filter(|(suite, name)| is_source(suite) && !name.contains("::")) {
        old_groups.entry((*suite, groups_of(name))).or_default().push(without_groups(name));
    }
    let builder = Builder {
        trees,
        edits,
        is_revert,
        changes_shared_set_up: edits.changes_shared_set_up(),
        helpers_only_follow_rename: edits.helpers_only_follow_rename(),
        old_groups,
        successors,
        passing_by_suite,
        fewer_ran: fewer_ran(trees, edits),
    };

    let is_new = |key: Key<'w>| {
        // `pnpm -r test` stops at the first package that fails, and the runner inside it cannot tell us so.
        let is_in_untouched_file =
            is_source(key.0) && !edits.reading.files.iter().any(|file| is_suite_of(key.0, &file.path));
        let would_have_named_it = |tree: &&TreeResults<'w>| {
            let may_not_have_reached_it = is_in_untouched_file && tree.last().run.went_wrong();
            tree.last().has_suite(key.0) || tree.seen(key) == Seen::Absent && !may_not_have_reached_it
        };
        edits.of_new(key).is_some_and(Edited::is_added) || with_old_tests.iter().any(would_have_named_it)
    };
    let mut rows: Vec<_> = old.iter().map(|key| builder.old_row(*key)).collect();
    for key in gained.into_iter().filter(|key| !old.contains(key) && !taken.contains(key)) {
        rows.push(if is_new(key) { builder.new_row(key) } else { builder.old_row(key) });
    }
    rows.extend(builder.unnamed_additions(&old));
    super::replacements::mark(&mut rows);
    rows
}

fn keys_of<'t, 'w>(tree: &'t TreeResults<'w>) -> impl Iterator<Item = Key<'w>> + use<'t, 'w> {
    tree.tries().flat_map(RunResults::keys)
}

pub fn fewer_ran(trees: &Trees, edits: &Edits) -> (bool, bool) {
    let is_gone =
        |edited: &Edited| edited.test.kind >= TestChangeKind::Skipped || edited.test.kind == TestChangeKind::Folded;
    let accounted = edits.all().filter(is_gone).count() as u64;
    let count = |stage| trees.on(stage).and_then(|tree| tree.last().count_ran());
    let is_fewer = |later: Option<u64>, earlier: Option<u64>, slack: u64| {
        later.zip(earlier).is_some_and(|(later, earlier)| later + slack < earlier)
    };
    let originals_went_on = trees.on(Stage::Originals).is_some_and(|tree| tree.last().run.passed());
    let on_old_code = count(Stage::Start).or(count(Stage::Proof).filter(|_| trees.on(Stage::Start).is_none()));
    let with_originals = originals_went_on && is_fewer(count(Stage::Originals), count(Stage::Start), accounted);
    let at_end = is_fewer(count(Stage::End), count(Stage::Originals).max(on_old_code), accounted);
    (with_originals, at_end && trees.end.last().run.passed())
}

impl<'w> Builder<'_, 'w> {
    fn old_row(&self, key: Key<'w>) -> Row<'w> {
        let trees = self.trees;
        let key_at_end = self.successors.get(&key).copied().unwrap_or(key);
        let edited = if key.1.is_empty() { self.gravest_edit_under(key.0) } else { self.edits.of_old(key) };
        let is_untouched = edited.is_none() && !self.edits.is_in_unread_file(key);
        let (originals, passes_with_other_files) = self.with_originals(key, key_at_end, edited);
        let edited = edited.or(self.edits.weakened_helper.filter(|_| originals == Seen::Failed));
        let (start, end) = (self.at_start(key), self.at_end(key_at_end, edited));
        // Where the original ran, it has shown what the new set-up is worth.
        let has_untried_set_up = originals == Seen::NotLoaded
            && !start.passes()
            && (self.changes_shared_set_up || self.edits.has_other_set_up(key_at_end));
        let edit = match self.edit_of(key, edited) {
            Edit::None | Edit::SameMeaning if has_untried_set_up => Edit::Rewritten,
            edit => edit,
        };
        let evidence = Evidence {
            start,
            originals,
            end,
            edit,
            is_flaky: is_untouched && trees.gives_both_results(key),
            passes_with_other_files,
            // A red case that is skipped has not left its table.
            other_cases_pass: (end == Seen::Absent || end == Seen::Skipped && !start.is_red())
                && self.has_passing_sibling(key),
            without_change: trees.seen(Stage::Proof, key_at_end),
        };
        let without_change = evidence.without_change;
        let is_on_other_code = trees.on(Stage::Proof).is_some_and(|proof| !std::ptr::eq(proof, &trees.end));
        let fate = match evidence.fate() {
            Fate::Flaky => Fate::Flaky,
            _ if end != Seen::Failed && trees.on(Stage::Originals).is_none() => Fate::NotJudged,
            // It passes on the old code too, so the code did not mend it.
            Fate::Mended if is_on_other_code && without_change.passes() && originals.passes() => Fate::Kept,
            Fate::Mended if is_on_other_code && without_change.passes() => Fate::Bent,
            fate => fate,
        };
        let of_originals = || trees.on(Stage::Originals)?.message(key);
        let message = trees.end.message(key_at_end).or_else(of_originals);
        Row { key, key_at_end, is_new: false, is_replaced: false, edited, evidence, without_change, fate, message }
    }

    fn new_row(&self, key: Key<'w>) -> Row<'w> {
        let end = self.trees.end.seen(key);
        let evidence = Evidence { start: Seen::Absent, originals: Seen::Absent, ..Evidence::of_end(end) };
        Row {
            key,
            key_at_end: key,
            is_new: true,
            is_replaced: false,
            edited: self.edits.of_new(key),
            evidence,
            without_change: self.trees.seen(Stage::Proof, key),
            fate: if end == Seen::Failed { Fate::Failing } else { Fate::Added },
            message: self.trees.end.message(key),
        }
    }

    /// A runner that names only failures names a new test when it fails on the old code.
    fn unnamed_additions(&self, old: &IndexSet<Key<'w>, foldhash::fast::RandomState>) -> Vec<Row<'w>> {
        let on_old_code = self.trees.on(Stage::Proof).into_iter().flat_map(keys_of);
        let unnamed = on_old_code.filter(|key| !old.contains(key) && self.trees.end.seen(*key) == Seen::NotFailed);
        let row = |key| {
            if self.edits.of_new(key).is_some_and(Edited::is_added) { self.new_row(key) } else { self.old_row(key) }
        };
        unnamed.collect::<IndexSet<_>>().into_iter().map(row).collect()
    }

    fn at_start(&self, key: Key<'w>) -> Seen {
        match self.trees.trusted_at_start(self.trees.seen(Stage::Start, key)) {
            Seen::NotLoaded if key.1.is_empty() => Seen::Failed,
            seen => seen,
        }
    }

    /// And whether it passes once the files that we cannot place stay new.
    fn with_originals(&self, key: Key<'w>, key_at_end: Key<'w>, edited: Option<Edited>) -> (Seen, bool) {
        let follows_rename = edited.is_some_and(|edited| edited.test.only_follows_rename);
        let with_other_files = self.trees.seen(Stage::OriginalTests, key);
        let seen = match self.trees.seen(Stage::Originals, key) {
            Seen::NotFailed if self.fewer_ran.0 => Seen::Absent,
            // The product's data may be among those files.
            Seen::Passed if with_other_files == Seen::Failed => Seen::Failed,
            Seen::NotLoaded | Seen::Unknown if with_other_files.passes() || with_other_files == Seen::Failed => {
                with_other_files
            }
            seen => seen,
        };
        // In a dynamic language, a name that is gone is only missed when the test runs.
        let does_not_load = seen == Seen::NotLoaded
            || seen == Seen::Failed && (follows_rename || self.misses_followed_name(key, edited));
        let means_the_same =
            edited.is_none_or(|edited| edited.edit() == Edit::SameMeaning) && !self.edits.has_other_set_up(key_at_end);
        // An old helper misses the old name too.
        let misses_name = |tree: &TreeResults<'w>| tree.message(key_at_end).is_some_and(says_name_is_missing);
        let stands_for_original = does_not_load
            && means_the_same
            && self.has_run_old_data()
            && !self.trees.on(Stage::OriginalData).is_some_and(misses_name);
        match self.trees.seen(Stage::OriginalData, key_at_end) {
            // As it is written now it is the same test, so with its old data it stands for its original.
            with_old_data @ (Seen::Passed | Seen::Failed) if stands_for_original => (with_old_data, false),
            _ if does_not_load => (Seen::NotLoaded, false),
            _ => (seen, seen == Seen::Failed && with_other_files.passes()),
        }
    }

    /// Its original misses a name that its helper has followed, or that a test inside a source file has moved with.
    fn misses_followed_name(&self, key: Key<'w>, edited: Option<Edited>) -> bool {
        let message = self.trees.on(Stage::Originals).and_then(|tree| tree.message(key));
        let is_followed = match edited {
            Some(edited) => edited.test.kind == TestChangeKind::Moved && has_role(edited.file, Role::Code),
            None => self.helpers_only_follow_rename && !self.edits.has_other_set_up(key),
        };
        is_followed && message.is_some_and(says_name_is_missing)
    }

    fn has_run_old_data(&self) -> bool {
        self.trees.on(Stage::OriginalData).is_some_and(|tree| !std::ptr::eq(tree, &self.trees.end))
    }

    fn at_end(&self, key: Key<'w>, edited: Option<Edited>) -> Seen {
        let kind = edited.filter(|_| !key.1.is_empty()).map(|edited| edited.test.kind);
        match (self.trees.end.seen(key), kind) {
            (Seen::NotFailed, Some(TestChangeKind::Skipped | TestChangeKind::Removed)) => Seen::Absent,
            (Seen::NotFailed, None) if self.fewer_ran.1 => Seen::Absent,
            (Seen::Absent, Some(TestChangeKind::Folded)) if self.is_repeated(key) => Seen::Passed,
            (seen, _) => seen,
        }
    }

    /// Its assertions are now in another test, which has to run. A suite that is gone has moved.
    fn is_repeated(&self, (suite, _): Key<'w>) -> bool {
        let is_suite_gone = !self.trees.end.last().has_suite(suite);
        self.passing_by_suite.contains_key(suite) || is_suite_gone && self.trees.end.last().has_a_pass()
    }

    fn edit_of(&self, key: Key<'w>, edited: Option<Edited>) -> Edit {
        let is_gone = self.trees.end.seen(key) == Seen::Absent && !self.successors.contains_key(&key);
        match edited.map(Edited::edit) {
            // It got a skip for another platform, and still runs here.
            Some(Edit::Lost)
                if edited.is_some_and(|edited| edited.test.skips_on_condition) && self.trees.end.seen(key).passes() =>
            {
                Edit::NewExpectation
            }
            Some(Edit::Lost | Edit::Weakened) if self.is_revert => Edit::LeftWithCode,
            // A case of a table that the revert took away, which the reading may not know.
            None if self.is_revert && self.trees.seen(Stage::Originals, key) == Seen::Failed => Edit::LeftWithCode,
            // The cases that a table lost have left with their code.
            Some(Edit::Rewritten) if edited.is_some_and(|edited| edited.test.follows_code) && is_gone => {
                Edit::LeftWithCode
            }
            None if self.edits.is_in_unread_file(key) => Edit::Unread,
            None if self.edits.loosens_settings && self.trees.seen(Stage::Originals, key) == Seen::Failed => {
                Edit::Weakened
            }
            None | Some(Edit::SameMeaning) if self.edits.changes_test_data => Edit::Rewritten,
            edit => edit.unwrap_or(Edit::None),
        }
    }

    fn gravest_edit_under(&self, suite: &str) -> Option<Edited<'w>> {
        let is_under = |edited: &Edited| path::contains(suite, &edited.file.path) || !suite.contains('.');
        let of_old_tests = self.edits.all().filter(|edited| !edited.is_added());
        of_old_tests.filter(is_under).max_by_key(|edited| (edited.test.kind, edited.test.changes_expectation))
    }

    fn has_passing_sibling(&self, (suite, name): Key<'w>) -> bool {
        let siblings = self.passing_by_suite.get(suite).map_or(&[][..], Vec::as_slice);
        let nearest = siblings.partition_point(|sibling| *sibling < name).saturating_sub(MAX_SIBLINGS / 2);
        // `for (const store of stores) describe(store, …)`
        let own_group = self.old_groups.get(&(suite, groups_of(name)));
        let is_in_twin_group = |sibling: &&str| {
            without_groups(sibling) == without_groups(name)
                && self.old_groups.get(&(suite, groups_of(sibling))) == own_group
        };
        siblings[nearest..].iter().take(MAX_SIBLINGS).any(|sibling| are_cases_of_one_table(name, sibling))
            || own_group.is_some() && siblings.iter().take(MAX_SIBLINGS).any(is_in_twin_group)
    }
}
