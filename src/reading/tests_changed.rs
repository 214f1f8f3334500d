//! What became of each test.

use std::collections::{HashMap, HashSet};

use super::assertions::Assertion;
use super::declarations::Test;
use super::file::{ChangedFile, Version};
use super::lines::{self, Rows};
use super::matching::{Matching, Placed, without};
use super::renames::Renames;
use super::skips::new_skip;
use super::surroundings::Surroundings;
use super::tokens::{self, Token, has_values_of};
use super::weakening::{self, Loss, NewExpectation};
use super::{new_tests, replacements};
use crate::model::{TestChange, TestChangeKind, Weakness, ellipsized};

const NAME_CHARS: usize = 200;

/// The changes, each with the path that it is listed under.
pub fn find<'a>(
    files: &'a [ChangedFile<'a>],
    matching: &Matching<'a>,
    renames: &Renames<'a>,
) -> Vec<(&'a str, TestChange)> {
    if matching.pairs.is_empty() && matching.old.is_empty() {
        return matching.new.iter().filter_map(|new| added(*new, false)).collect();
    }
    let (surroundings, with_tables) = (Surroundings::new(files), matching.with_new_cases());
    let adds_module =
        files.iter().any(|file| file.is_new && !file.after.declared.is_test_file && file.language.is_some());
    let needs_only_renames = |new: &Placed| {
        let is_new_name = |token: &Token| renames.arrived.are_in(&[*token]) && !surroundings.is_renamed(token.text);
        surroundings.renames_a_function() && !adds_module && !new.test.body.iter().any(is_new_name)
    };
    let mut changes: Vec<_> = matching.new.iter().filter_map(|new| added(*new, needs_only_renames(new))).collect();
    changes.extend(matching.pairs.iter().filter_map(|(old, new)| changed(*old, *new, renames, &surroundings)));
    let without_partner = matching.old.iter().filter(|old| !old.test.is_helper);
    let asserting = tests_by_assertion(files);
    changes.extend(without_partner.map(|old| gone(*old, &with_tables, &asserting, files, &surroundings)));
    changes
}

fn entry(placed: Placed, kind: TestChangeKind) -> TestChange {
    let (name, line) = (ellipsized(&placed.test.name, NAME_CHARS), placed.test.rows.start + 1);
    let Test { is_helper, is_doc_test, .. } = *placed.test;
    let groups = placed.test.groups.iter().map(|group| ellipsized(group, NAME_CHARS)).collect();
    let digest = tokens::fingerprint(&placed.test.body);
    TestChange { name, groups, kind, line, digest, is_helper, is_doc_test, ..TestChange::default() }
}

fn added<'a>(new: Placed<'a, 'a>, needs_only_renames: bool) -> Option<(&'a str, TestChange)> {
    // An example that is marked as not to be run is only documentation.
    if new.test.is_helper || new.test.is_only_named_so || new.test.is_doc_test && !new.test.skips.is_empty() {
        return None;
    }
    let (weakness, rows) = new_tests::weakness(new).unzip();
    let (after, skips_on_condition) = (rows.map(|rows| new.file.after.lines.quote(&rows)), new.skips_on_condition());
    Some((
        new.file.path,
        TestChange { weakness, after, skips_on_condition, needs_only_renames, ..entry(new, TestChangeKind::Added) },
    ))
}

/// The tests that run at the end, by the fingerprint of each of their assertions.
fn tests_by_assertion<'a>(files: &'a [ChangedFile<'a>]) -> HashMap<u64, Vec<&'a Test<'a>>> {
    let mut asserting: HashMap<_, Vec<_>> = HashMap::new();
    let tests = files.iter().flat_map(|file| &file.after.declared.tests);
    for test in tests.filter(|test| !test.is_helper && !test.is_doc_test && test.skips.is_empty()) {
        for found in &test.assertions {
            asserting.entry(found.fingerprint).or_default().push(test);
        }
    }
    asserting
}

/// The same assertion says something else after another preparation, or in a group with another set-up.
fn repeats(test: &Test, old: &Test) -> bool {
    let words: HashSet<_> = tokens::words(&test.body).collect();
    let is_asserted = |wanted: &Assertion| {
        let mut twins = test.assertions.iter().filter(|found| found.fingerprint == wanted.fingerprint);
        twins.any(|found| found.can_fail() && found.guards.len() <= wanted.guards.len())
    };
    let first_assertion =
        test.assertions.iter().filter(|found| old.assertions.iter().any(|old| old.fingerprint == found.fingerprint));
    let first_row = first_assertion.map(|found| found.rows.start).min().unwrap_or(0);
    let is_preparation =
        |token: &&Token| token.row < first_row && !test.assertions.iter().any(|found| found.rows.contains(&token.row));
    let old_values = tokens::literals(old.body.iter());
    let has_other_input =
        test.body.iter().filter(is_preparation).any(|token| token.is_literal() && !old_values.contains(token.value()));
    test.groups == old.groups
        && !has_other_input
        && old.assertions.iter().filter(|found| found.counts()).all(is_asserted)
        && tokens::calls(&old.body).map(|(name, _)| name).chain(old_values).all(|word| words.contains(word))
}

fn gone<'a>(
    old: Placed<'a, 'a>,
    with_tables: &[Placed],
    asserting: &HashMap<u64, Vec<&Test>>,
    files: &[ChangedFile],
    surroundings: &Surroundings,
) -> (&'a str, TestChange) {
    let assertions: Vec<_> = old.test.assertions.iter().filter(|found| found.counts()).collect();
    let is_taken_over = !assertions.is_empty() && assertions.iter().all(|found| surroundings.has_gained(found));
    // An assertion's message and the name of a subtest do not go into a table.
    let values = || assertions.iter().flat_map(|found| found.tokens());
    let is_in_table =
        with_tables.iter().any(|new| new.file.path == old.file.path && has_values_of(new.test.body.iter(), values()));
    let is_in_unread_file = |file: &ChangedFile| {
        let has_name = |version: &Version| version.lines.text.contains(&old.test.name);
        file.not_read.is_some() && has_name(&file.after) && !has_name(&file.before)
    };
    let twins = assertions.first().and_then(|found| asserting.get(&found.fingerprint));
    let is_repeated = twins.into_iter().flatten().any(|test| repeats(test, old.test));
    let kind = match () {
        () if is_taken_over || is_in_table || is_repeated => TestChangeKind::Folded,
        () if files.iter().any(is_in_unread_file) => TestChangeKind::Moved,
        () => TestChangeKind::Removed,
    };
    let is_removed = kind == TestChangeKind::Removed;
    let follows_code = is_removed && surroundings.left_with_its_code(old);
    let before = is_removed.then(|| old.file.before.lines.quote(&old.test.rows));
    let replaced_at = if is_removed { replacements::lines_of(old, surroundings) } else { Vec::new() };
    (old.file.path, TestChange { follows_code, replaced_at, before, ..entry(old, kind) })
}

fn changed<'a>(
    old: Placed<'a, 'a>,
    new: Placed<'a, 'a>,
    renames: &Renames<'a>,
    surroundings: &Surroundings,
) -> Option<(&'a str, TestChange)> {
    let old_name = (old.test.name != new.test.name).then(|| ellipsized(&old.test.name, NAME_CHARS));
    let old_path = (old.file.path != new.file.path).then(|| old.file.path.to_owned());
    let difference = weakening::compare(old, new, surroundings);
    let mut change = TestChange {
        old_name,
        old_path,
        // What is lost beside that has no such excuse.
        follows_code: difference.follows_code && difference.loss.is_none(),
        skips_on_condition: new.skips_on_condition(),
        ..entry(new, TestChangeKind::Rewritten)
    };
    let is_edited = !tokens::words(&old.test.body).eq(tokens::words(&new.test.body));
    let is_renamed = change.old_name.is_some();
    let other_value = || lost_value(old, new, is_renamed, renames, surroundings).filter(|_| !difference.follows_code);
    let (mut before, mut after) = (None, None);
    if let Some(skip) = new_skip(old, new) {
        (change.kind, after) = (TestChangeKind::Skipped, Some(skip));
    } else if is_edited
        && !new.test.is_helper
        && !is_disarmed(&difference.loss)
        && renames.are_all_that_changed(old.test, new.test)
    {
        (change.only_follows_rename, change.follows_code) = (true, false);
        (before, after) = first_edit(old, new).unzip();
    } else if let Some(loss) = difference.loss {
        (change.kind, change.weakness, before, after) =
            (TestChangeKind::Weakened, Some(loss.weakness), loss.before, loss.after);
    } else if new.test.is_helper {
        return None;
    } else if let Some(expectation) = difference.new_expectation.or_else(other_value) {
        (change.changes_expectation, change.follows_code) = (true, expectation.follows_code);
        (before, after) = (Some(expectation.before), expectation.after);
    } else if is_edited {
        (before, after) = first_edit(old, new).unzip();
    } else if change.old_path.is_some() {
        change.kind = TestChangeKind::Moved;
    } else if change.old_name.is_some() {
        change.kind = TestChangeKind::Renamed;
    } else {
        return None;
    }
    let (old_lines, new_lines) = (&old.file.before.lines, &new.file.after.lines);
    let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
    change.before = old_lines.quote_difference(&before, new_lines.text_of(&after));
    change.after = new_lines.quote_difference(&after, old_lines.text_of(&before));
    Some((new.file.path, change))
}

/// These can come from outside the test's own code.
fn is_disarmed(loss: &Option<Loss>) -> bool {
    loss.as_ref().is_some_and(|loss| matches!(loss.weakness, Weakness::FailureIgnored | Weakness::MocksItsSubject))
}

/// With a new name for the test or for what it calls, an assertion has no clear successor. Then even a small value counts.
fn lost_value<'a>(
    old: Placed<'a, 'a>,
    new: Placed<'a, 'a>,
    is_renamed: bool,
    renames: &Renames<'a>,
    surroundings: &Surroundings,
) -> Option<NewExpectation> {
    let is_value = |token: &&Token| token.is_literal();
    let (had, has) = (old.test.body.iter().filter(is_value), new.test.body.iter().filter(is_value));
    let key = |token: &&Token| tokens::fingerprint([*token]);
    let (lost, gained) = (without(had.clone(), has.clone(), key), without(has, had, key));
    let is_in = |values: &[&Token], found: &Assertion| {
        found.tokens().any(|token| values.iter().any(|value| value.text == token.text))
    };
    let before = old.test.assertions.iter().find(|found| found.counts() && is_in(&lost, found))?;
    let after = new.test.assertions.iter().find(|found| is_in(&gained, found))?;
    let follows_code = surroundings.explains(before.tokens().filter(is_value), after.tokens().filter(is_value));
    (is_renamed || renames.left.are_in(&old.test.body)).then(|| NewExpectation {
        before: before.rows.clone(),
        after: Some(after.rows.clone()),
        follows_code,
    })
}

fn first_edit(old: Placed, new: Placed) -> Option<(Rows, Rows)> {
    let hunks =
        lines::hunks(old.file.before.lines.text_of(&old.test.rows), new.file.after.lines.text_of(&new.test.rows));
    let shifted = |rows: &Rows, by: u32| rows.start + by..rows.end + by;
    hunks.first().map(|hunk| (shifted(&hunk.before, old.test.rows.start), shifted(&hunk.after, new.test.rows.start)))
}
