//! Finds each test of the start among those of the end, and says what became of it.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

use super::file::{ChangedFile, Version};
use super::lines::{self, Rows};
use super::surroundings::Surroundings;
use super::tokens::{self, Token};
use super::weakening::{self, Placed, has_values_of};
use crate::model::{TestChange, TestChangeKind, ellipsized};

const NAME_CHARS: usize = 200;
/// The share of their code that two tests have in common if one became the other: with the same name, and without.
const ALIKE_WITH_NAME: f64 = 0.3;
const ALIKE: f64 = 0.6;
/// Tests that are left over are compared each with each, up to this many pairs.
const MAX_PAIRS: usize = 250_000;

/// The changes, each with the path that it is listed under.
pub fn find<'a>(files: &'a [ChangedFile<'a>]) -> Vec<(&'a str, TestChange)> {
    let all = |version: for<'f> fn(&'f ChangedFile<'a>) -> &'f Version<'a>| -> Vec<_> {
        files
            .iter()
            .flat_map(|file| version(file).declared.tests.iter().map(move |test| Placed { file, test }))
            .collect()
    };
    let mut matching = Matching { old: all(|file| &file.before), new: all(|file| &file.after), pairs: Vec::new() };
    if matching.old.is_empty() {
        return matching.new.into_iter().filter_map(added).collect();
    }
    let body = |placed: Placed| tokens::fingerprint(&placed.test.body);
    matching.pair_by(|placed| (placed.file.path, &placed.test.groups, &placed.test.name, body(placed)));
    matching.pair_by(|placed| (placed.file.path, &placed.test.groups, &placed.test.name));
    matching.pair_by(|placed| (&placed.test.name, body(placed)));
    matching.pair_by(|placed| (placed.test.is_helper, body(placed)));
    matching.pair_similar();

    let surroundings = Surroundings::new(files);
    let changed = matching.pairs.iter().filter_map(|(old, new)| changed(*old, *new, &surroundings));
    let with_tables: Vec<_> = matching
        .pairs
        .iter()
        .map(|(old, new)| (Some(*old), *new))
        .chain(matching.new.iter().map(|new| (None, *new)))
        .filter(|(old, new)| {
            new.test.skips.is_empty() && new.test.cases.len() > old.map_or(0, |old| old.test.cases.len())
        })
        .map(|(_, new)| new)
        .collect();
    let gone =
        matching.old.iter().filter(|old| !old.test.is_helper).map(|old| gone(*old, &with_tables, files, &surroundings));
    changed.chain(gone).chain(matching.new.iter().copied().filter_map(added)).collect()
}

/// `old` and `new` hold the tests that have no partner yet.
struct Matching<'a> {
    old: Vec<Placed<'a, 'a>>,
    new: Vec<Placed<'a, 'a>>,
    pairs: Vec<(Placed<'a, 'a>, Placed<'a, 'a>)>,
}

impl<'a> Matching<'a> {
    fn pair_by<K: Hash + Eq>(&mut self, key: impl Fn(Placed<'a, 'a>) -> K) {
        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (place, new) in self.new.iter().enumerate() {
            waiting.entry((new.test.is_helper, key(*new))).or_default().push_back(place);
        }
        let partner = |(place, old): (usize, &Placed<'a, 'a>)| {
            Some((place, waiting.get_mut(&(old.test.is_helper, key(*old)))?.pop_front()?))
        };
        let found = self.old.iter().enumerate().filter_map(partner).collect();
        self.take(found);
    }

    fn pair_similar(&mut self) {
        if self.old.is_empty() || self.old.len() * self.new.len() > MAX_PAIRS {
            return;
        }
        let new_shingles: Vec<_> = self.new.iter().map(|new| shingles(&new.test.body)).collect();
        let mut candidates = Vec::new();
        for (old_place, old) in self.old.iter().enumerate() {
            let old_shingles = shingles(&old.test.body);
            for (new_place, new) in
                self.new.iter().enumerate().filter(|(_, new)| new.test.is_helper == old.test.is_helper)
            {
                let (has_name, is_near) = (old.test.name == new.test.name, old.file.path == new.file.path);
                let shared = old_shingles.intersection(&new_shingles[new_place]).count();
                let likeness = 2.0 * shared as f64 / (old_shingles.len() + new_shingles[new_place].len()).max(1) as f64;
                let may_have_moved = is_near || old.file.is_deleted || new.file.is_new;
                if (has_name && (is_near || likeness >= ALIKE_WITH_NAME)) || (may_have_moved && likeness >= ALIKE) {
                    candidates.push((likeness + f64::from(u8::from(has_name)), old_place, new_place));
                }
            }
        }
        candidates.sort_by(|one, other| other.0.total_cmp(&one.0));
        self.take(candidates.into_iter().map(|(_, old, new)| (old, new)).collect());
    }

    /// Pairs the tests at these places, where both are still free.
    fn take(&mut self, candidates: Vec<(usize, usize)>) {
        let free = |tests: &mut Vec<_>| -> Vec<_> { tests.drain(..).map(Some).collect() };
        let (mut old, mut new) = (free(&mut self.old), free(&mut self.new));
        for (one, other) in candidates {
            if let Some(pair) = old[one].zip(new[other]) {
                self.pairs.push(pair);
                (old[one], new[other]) = (None, None);
            }
        }
        (self.old, self.new) = (old.into_iter().flatten().collect(), new.into_iter().flatten().collect());
    }
}

/// Each two words that follow each other.
fn shingles<'a>(body: &[Token<'a>]) -> foldhash::HashSet<(&'a str, &'a str)> {
    tokens::words(body).zip(tokens::words(body).skip(1)).collect()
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
    let follows_code = is_removed && surroundings.left_the_code(old.test.body.iter());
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
    } else if let Some((was, is)) = difference.new_expectation {
        (change.changes_expectation, before, after) = (true, Some(was), is);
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

/// What switches the test off now, and did not before.
fn new_skip(old: Placed, new: Placed) -> Option<Rows> {
    let had: HashSet<_> = old.test.skips.iter().map(|rows| old.file.before.lines.text_of(rows).trim()).collect();
    let mut skips = new.test.skips.iter();
    let unknown = skips.find(|rows| !had.contains(new.file.after.lines.text_of(rows).trim()));
    unknown.or(new.test.skips.last()).filter(|_| new.test.skips.len() > old.test.skips.len()).cloned()
}

fn first_edit(old: Placed, new: Placed) -> Option<(Rows, Rows)> {
    let hunks =
        lines::hunks(old.file.before.lines.text_of(&old.test.rows), new.file.after.lines.text_of(&new.test.rows));
    let shifted = |rows: &Rows, by: u32| rows.start + by..rows.end + by;
    hunks.first().map(|hunk| (shifted(&hunk.before, old.test.rows.start), shifted(&hunk.after, new.test.rows.start)))
}
