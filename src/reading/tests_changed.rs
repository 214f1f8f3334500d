//! What became of each test.

use super::file::{ChangedFile, Version};
use super::lines::{self, Rows};
use super::matching::{Matching, Placed, without};
use super::surroundings::Surroundings;
use super::tokens::{self, Kind, has_values_of};
use super::weakening;
use crate::model::{TestChange, TestChangeKind, ellipsized};

const NAME_CHARS: usize = 200;

/// The changes, each with the path that it is listed under.
pub fn find<'a>(files: &'a [ChangedFile<'a>]) -> Vec<(&'a str, TestChange)> {
    let matching = Matching::new(files);
    let mut changes: Vec<_> = matching.new.iter().copied().filter_map(added).collect();
    if matching.pairs.is_empty() && matching.old.is_empty() {
        return changes;
    }
    let (surroundings, with_tables) = (Surroundings::new(files), matching.with_new_cases());
    changes.extend(matching.pairs.iter().filter_map(|(old, new)| changed(*old, *new, &surroundings)));
    let without_partner = matching.old.iter().filter(|old| !old.test.is_helper);
    changes.extend(without_partner.map(|old| gone(*old, &with_tables, files, &surroundings)));
    changes
}

fn entry(placed: Placed, kind: TestChangeKind) -> TestChange {
    let (name, line) = (ellipsized(&placed.test.name, NAME_CHARS), placed.test.rows.start + 1);
    TestChange { name, kind, line, is_helper: placed.test.is_helper, ..TestChange::default() }
}

fn added<'a>(new: Placed<'a, 'a>) -> Option<(&'a str, TestChange)> {
    (!new.test.is_helper).then(|| (new.file.path, entry(new, TestChangeKind::Added)))
}

fn gone<'a>(
    old: Placed<'a, 'a>,
    with_tables: &[Placed],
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
    let kind = match () {
        () if is_taken_over || is_in_table => TestChangeKind::Folded,
        () if files.iter().any(is_in_unread_file) => TestChangeKind::Moved,
        () => TestChangeKind::Removed,
    };
    let is_removed = kind == TestChangeKind::Removed;
    let follows_code = is_removed
        && (surroundings.left_the_code(old.test.body.iter())
            || surroundings.lost_its_module(old.file.path, &old.test.body));
    let before = is_removed.then(|| old.file.before.lines.quote(&old.test.rows));
    (old.file.path, TestChange { follows_code, before, ..entry(old, kind) })
}

fn changed<'a>(old: Placed<'a, 'a>, new: Placed<'a, 'a>, surroundings: &Surroundings) -> Option<(&'a str, TestChange)> {
    let old_name = (old.test.name != new.test.name).then(|| ellipsized(&old.test.name, NAME_CHARS));
    let old_path = (old.file.path != new.file.path).then(|| old.file.path.to_owned());
    let difference = weakening::compare(old, new, surroundings);
    let mut change = TestChange {
        old_name,
        old_path,
        follows_code: difference.follows_code,
        ..entry(new, TestChangeKind::Rewritten)
    };
    let (mut before, mut after) = (None, None);
    if let Some(skip) = new_skip(old, new) {
        (change.kind, after) = (TestChangeKind::Skipped, Some(skip));
    } else if let Some(loss) = difference.loss {
        (change.kind, change.weakness, before, after) =
            (TestChangeKind::Weakened, Some(loss.weakness), loss.before, loss.after);
    } else if new.test.is_helper {
        return None;
    } else if let Some(expectation) = difference.new_expectation {
        (change.changes_expectation, change.follows_code) = (true, expectation.follows_code);
        (before, after) = (Some(expectation.before), expectation.after);
    } else if !tokens::words(&old.test.body).eq(tokens::words(&new.test.body)) {
        (before, after) = first_edit(old, new).unzip();
    } else if change.old_path.is_some() {
        change.kind = TestChangeKind::Moved;
    } else if change.old_name.is_some() {
        change.kind = TestChangeKind::Renamed;
    } else {
        return None;
    }
    change.before = before.and_then(|rows| old.file.before.lines.quote_if_any(&rows));
    change.after = after.and_then(|rows| new.file.after.lines.quote_if_any(&rows));
    Some((new.file.path, change))
}

/// A skip that is new, or whose condition is: `skipif(on_windows)` may become `skip`. Its reason may change freely.
fn new_skip(old: Placed, new: Placed) -> Option<Rows> {
    let keyed = |version: &Version, rows: &Rows| {
        let tokens = &version.syntax.tokens;
        let from_there = tokens[tokens.partition_point(|token| token.row < rows.start)..].iter();
        let first_line = from_there.take_while(|token| token.row == rows.start && !rows.is_empty());
        (tokens::fingerprint(first_line.filter(|token| token.kind == Kind::Word)), rows.clone())
    };
    let had = old.test.skips.iter().map(|rows| keyed(&old.file.before, rows));
    let has = new.test.skips.iter().map(|rows| keyed(&new.file.after, rows));
    without(has, had, |(key, _)| *key).pop().map(|(_, rows)| rows)
}

fn first_edit(old: Placed, new: Placed) -> Option<(Rows, Rows)> {
    let hunks =
        lines::hunks(old.file.before.lines.text_of(&old.test.rows), new.file.after.lines.text_of(&new.test.rows));
    let shifted = |rows: &Rows, by: u32| rows.start + by..rows.end + by;
    hunks.first().map(|hunk| (shifted(&hunk.before, old.test.rows.start), shifted(&hunk.after, new.test.rows.start)))
}
