//! Finds each test of the start among those of the end.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use super::declarations::Test;
use super::file::ChangedFile;
use super::renames::Renames;
use super::tokens::{self, Token};

/// The share of their code that two tests have in common if one became the other: with the same name, and without.
const ALIKE_WITH_NAME: f64 = 0.3;
const ALIKE: f64 = 0.6;
/// Tests that are left over are compared each with each, up to this many pairs.
const MAX_PAIRS: usize = 250_000;

#[derive(Clone, Copy)]
pub struct Placed<'f, 'a> {
    pub file: &'f ChangedFile<'a>,
    pub test: &'f Test<'a>,
}

/// `old` and `new` hold the tests that have no partner yet.
pub struct Matching<'a> {
    pub old: Vec<Placed<'a, 'a>>,
    pub new: Vec<Placed<'a, 'a>>,
    pub pairs: Vec<(Placed<'a, 'a>, Placed<'a, 'a>)>,
}

impl<'a> Matching<'a> {
    pub fn new(files: &'a [ChangedFile<'a>], renames: &Renames<'a>) -> Self {
        let placed = |file, tests: &'a [Test<'a>]| tests.iter().map(move |test| Placed { file, test });
        let old = files.iter().flat_map(|file| placed(file, &file.before.declared.tests)).collect();
        let new = files.iter().flat_map(|file| placed(file, &file.after.declared.tests)).collect();
        let mut matching = Self { old, new, pairs: Vec::new() };
        let body = |placed: Placed| tokens::fingerprint(&placed.test.body);
        matching.pair_by(|placed| (placed.file.path, &placed.test.groups, &placed.test.name, body(placed)));
        matching.pair_by(|placed| (placed.file.path, &placed.test.groups, &placed.test.name));
        matching.pair_by(|placed| (&placed.test.name, body(placed)));
        matching.pair_by(body);
        matching.pair_by_sides(
            |old| renames.left.blanked_in(&old.test.body),
            |new| renames.arrived.blanked_in(&new.test.body),
        );
        matching.pair_similar();
        matching
    }

    /// The tests that others may have been folded into.
    pub fn with_new_cases(&self) -> Vec<Placed<'a, 'a>> {
        let grown = self.pairs.iter().filter(|(old, new)| new.test.cases.len() > old.test.cases.len());
        let added = self.new.iter().filter(|new| !new.test.cases.is_empty());
        grown.map(|(_, new)| new).chain(added).filter(|new| new.test.skips.is_empty()).copied().collect()
    }

    fn pair_by<K: Hash + Eq>(&mut self, key: impl Fn(Placed<'a, 'a>) -> K) {
        self.pair_by_sides(&key, &key);
    }

    fn pair_by_sides<K: Hash + Eq>(
        &mut self,
        old_key: impl Fn(Placed<'a, 'a>) -> K,
        new_key: impl Fn(Placed<'a, 'a>) -> K,
    ) {
        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (place, new) in self.new.iter().enumerate() {
            waiting.entry((new.test.sort(), new_key(*new))).or_default().push_back(place);
        }
        let partner = |(place, old): (usize, &Placed<'a, 'a>)| {
            Some((place, waiting.get_mut(&(old.test.sort(), old_key(*old)))?.pop_front()?))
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
            for (new_place, new) in self.new.iter().enumerate().filter(|(_, new)| new.test.sort() == old.test.sort()) {
                let (has_name, is_near) = (old.test.name == new.test.name, old.file.path == new.file.path);
                let shared = old_shingles.intersection(&new_shingles[new_place]).count();
                let likeness = 2.0 * shared as f64 / (old_shingles.len() + new_shingles[new_place].len()).max(1) as f64;
                let may_have_moved = is_near || old.file.is_deleted || new.file.is_new;
                if (has_name && (is_near || likeness >= ALIKE_WITH_NAME))
                    || (may_have_moved && likeness >= ALIKE && is_related(old.test, new.test))
                {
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

/// Two short tests are alike by their boilerplate alone. One became the other only if it kept its values or most of its name.
fn is_related(old: &Test, new: &Test) -> bool {
    let is_value = |token: &&Token| token.is_literal();
    let (had, has) = (old.body.iter().filter(is_value), new.body.iter().filter(is_value));
    let lost = without(had.clone(), has, |token| tokens::fingerprint([*token])).len();
    let (old_name, new_name) = (old.name.to_lowercase(), new.name.to_lowercase());
    let words =
        || old_name.split(|sign: char| !sign.is_alphanumeric()).filter(|word| word.len() > 2 && *word != "test");
    let lost_words = words().filter(|word| !new_name.contains(word)).count();
    old.is_helper || 2 * lost <= had.count() || 4 * lost_words < words().count()
}

/// Each two words that follow each other.
fn shingles<'a>(body: &[Token<'a>]) -> foldhash::HashSet<(&'a str, &'a str)> {
    tokens::words(body).zip(tokens::words(body).skip(1)).collect()
}

/// Those of `these` that `others` has no twin for. Each twin is used once.
pub fn without<T>(these: impl Iterator<Item = T>, others: impl Iterator<Item = T>, key: impl Fn(&T) -> u64) -> Vec<T> {
    let mut left: HashMap<u64, usize> = HashMap::new();
    others.for_each(|other| *left.entry(key(&other)).or_default() += 1);
    these
        .filter(|item| left.get_mut(&key(item)).filter(|count| **count > 0).map(|count| *count -= 1).is_none())
        .collect()
}
