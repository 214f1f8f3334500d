//! Pairs the tests whose names are gone at the end with those whose names are new there.

use std::collections::HashMap;
use std::hash::Hash;

use super::edits::Edited;
use super::names::{are_cases_of_one_table, without_case, without_groups};
use super::results::Key;
use crate::model::TestChangeKind;

/// Names that nothing else pairs are compared each with each, up to this many pairs in a suite.
const MAX_PAIRS: usize = 250_000;

#[derive(Clone, Copy)]
pub struct Named<'w> {
    pub key: Key<'w>,
    pub edited: Option<Edited<'w>>,
}

struct Pairing<'w> {
    lost: Vec<Named<'w>>,
    gained: Vec<Named<'w>>,
    successors: HashMap<Key<'w>, Key<'w>>,
}

/// For each lost name, the name that its test now has.
pub fn find<'w>(lost: Vec<Named<'w>>, mut gained: Vec<Named<'w>>) -> HashMap<Key<'w>, Key<'w>> {
    // A test that was written anew takes no old one's place, whatever its name.
    gained.retain(|test| !test.edited.is_some_and(Edited::is_added));
    let mut pairing = Pairing { lost, gained, successors: HashMap::new() };
    pairing.pair_by(|test| Some(test.key.1));
    pairing.pair_by(|test| Some((test.key.0, without_groups(test.key.1))));
    pairing.pair_by(|test| test.edited.map(|edited| std::ptr::from_ref(edited.test)));
    pairing.pair_by(|test| Some((test.key.0, without_case(test.key.1))));
    pairing.pair_alike_names();
    pairing.successors
}

impl<'w> Pairing<'w> {
    /// Within each group in their order. Cases that were merged into fewer share the last, unless some were dropped.
    fn pair_by<Group: Hash + Eq>(&mut self, group_of: impl Fn(&Named<'w>) -> Option<Group>) {
        let mut groups: HashMap<Group, (Vec<Key>, usize)> = HashMap::new();
        for test in &self.gained {
            if let Some(group) = group_of(test) {
                groups.entry(group).or_default().0.push(test.key);
            }
        }
        for test in &self.lost {
            let Some((gained, taken)) = group_of(test).and_then(|group| groups.get_mut(&group)) else { continue };
            let is_rewritten = test.edited.is_some_and(|edited| edited.test.kind == TestChangeKind::Rewritten);
            if let Some(successor) = gained.get(*taken).or(gained.last().filter(|_| is_rewritten)) {
                self.successors.insert(test.key, *successor);
                *taken += 1;
            }
        }
        self.forget_paired();
    }

    /// A loop makes up its tests' names, so the reading does not know them.
    fn pair_alike_names(&mut self) {
        let mut by_suite: HashMap<&str, Vec<Key>> = HashMap::new();
        for test in self.gained.iter().filter(|test| test.edited.is_none()) {
            by_suite.entry(test.key.0).or_default().push(test.key);
        }
        for test in self.lost.iter().filter(|test| test.edited.is_none()) {
            let Some(gained) = by_suite.get_mut(test.key.0) else { continue };
            let mut candidates = gained.iter().take(MAX_PAIRS.div_ceil(self.lost.len()));
            if let Some(place) = candidates.position(|new| are_cases_of_one_table(test.key.1, new.1)) {
                self.successors.insert(test.key, gained.remove(place));
            }
        }
    }

    fn forget_paired(&mut self) {
        let taken: std::collections::HashSet<_> = self.successors.values().collect();
        self.gained.retain(|test| !taken.contains(&test.key));
        self.lost.retain(|test| !self.successors.contains_key(&test.key));
    }
}
