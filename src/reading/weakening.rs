//! Whether a test demands less than it did.

use std::collections::HashMap;

use super::assertions::Assertion;
use super::declarations::{Case, Test};
use super::lines::Rows;
use super::matching::{Placed, without};
use super::mocks;
use super::successor::{is_implied, wants_something_else, weakness};
use super::surroundings::Surroundings;
use super::tokens::{self, Token, has_values_of, literals};
use crate::model::Weakness;

pub struct Loss {
    pub weakness: Weakness,
    pub before: Option<Rows>,
    pub after: Option<Rows>,
}

/// An assertion or a case that wants something else now.
pub struct NewExpectation {
    pub before: Rows,
    pub after: Option<Rows>,
    pub follows_code: bool,
}

#[derive(Default)]
pub struct Difference {
    pub loss: Option<Loss>,
    pub new_expectation: Option<NewExpectation>,
    /// Something was lost that went with the code.
    pub follows_code: bool,
}

pub fn compare(old: Placed, new: Placed, surroundings: &Surroundings) -> Difference {
    let (before, after) = (&old.test.assertions, &new.test.assertions);
    let key = |assertion: &&Assertion| assertion.fingerprint;
    let lost =
        without(before.iter().filter(|found| found.can_fail()), after.iter().filter(|found| found.can_fail()), key);
    let gained = without(after.iter(), before.iter(), key);
    let mut comparison = Comparison { old, new, surroundings, lost, gained, difference: Difference::default() };
    let mocked = if new.test.is_helper { None } else { mocks::of_subject(old, new, surroundings) };
    let loss = mocked
        .map(|rows| Loss { weakness: Weakness::MocksItsSubject, before: None, after: Some(rows) })
        .or_else(|| comparison.disarmed())
        .or_else(|| comparison.made_conditional())
        .or_else(|| comparison.laxer_about_the_same())
        .or_else(|| comparison.not_made_up_for())
        .or_else(|| comparison.fewer_cases());
    Difference { loss, ..comparison.difference }
}

struct Comparison<'c, 'a> {
    old: Placed<'c, 'a>,
    new: Placed<'c, 'a>,
    surroundings: &'c Surroundings<'c>,
    lost: Vec<&'c Assertion<'a>>,
    gained: Vec<&'c Assertion<'a>>,
    difference: Difference,
}

fn loss(weakness: Weakness, before: &Rows, after: Option<&Rows>) -> Loss {
    Loss { weakness, before: Some(before.clone()), after: after.cloned() }
}

impl Comparison<'_, '_> {
    /// The assertion is still there, and no longer fails the test.
    fn disarmed(&self) -> Option<Loss> {
        self.lost.iter().find_map(|lost| {
            let mut twins = self.new.test.assertions.iter().filter(|found| found.fingerprint == lost.fingerprint);
            let only_logs = || {
                let is_it = |(condition, _): &&(u64, Rows)| Some(*condition) == lost.condition;
                let was_idle = self.old.test.idle_conditions.iter().filter(is_it).count();
                let (_, rows) = self.new.test.idle_conditions.iter().filter(is_it).nth(was_idle)?;
                let asserts_inside = self.gained.iter().any(|gained| rows.contains(&gained.rows.start));
                (!asserts_inside).then(|| (Weakness::FailureIgnored, rows.clone()))
            };
            let (weakness, cause) = twins.find_map(|twin| twin.void.clone()).or_else(only_logs)?;
            Some(loss(weakness, &lost.rows, Some(&cause)))
        })
    }

    fn made_conditional(&self) -> Option<Loss> {
        let fewest_guards = |test: &Test| {
            let mut guards: HashMap<u64, usize> = HashMap::new();
            for found in test.assertions.iter().filter(|found| found.counts()) {
                let fewest = guards.entry(found.fingerprint).or_insert(usize::MAX);
                *fewest = found.guards.len().min(*fewest);
            }
            guards
        };
        let (before, after) = (fewest_guards(self.old.test), fewest_guards(self.new.test));
        let has_more = |found: &&Assertion| {
            before.get(&found.fingerprint).zip(after.get(&found.fingerprint)).is_some_and(|(old, new)| new > old)
        };
        let new = self.new.test.assertions.iter().find(has_more)?;
        let old = self.old.test.assertions.iter().find(|old| old.fingerprint == new.fingerprint)?;
        let guard = new.guards.iter().find(|guard| self.new.file.is_added(&(guard.start..guard.start + 1)))?;
        Some(loss(Weakness::Conditional, &old.rows, Some(guard)))
    }

    /// Pairs lost assertions with new ones about the same value, and leaves the others.
    fn laxer_about_the_same(&mut self) -> Option<Loss> {
        let mut unpaired = Vec::new();
        // The strictest choose first, so that a lax one does not take the successor of a strict one.
        self.lost.sort_by_key(|lost| std::cmp::Reverse(lost.strictness));
        for lost in std::mem::take(&mut self.lost) {
            let is_about_the_same =
                |place: &usize| self.gained[*place].subjects.iter().any(|subject| lost.subjects.contains(subject));
            let successors = (0..self.gained.len()).rev().filter(is_about_the_same);
            let Some(place) =
                successors.max_by_key(|place| (self.gained[*place].can_fail(), self.gained[*place].strictness))
            else {
                unpaired.push(lost);
                continue;
            };
            let gained = self.gained.remove(place);
            if let Some(weakness) = weakness(lost, gained).filter(|_| !self.is_spread_over_others(lost)) {
                return Some(loss(weakness, &lost.rows, Some(&gained.rows)));
            }
            if !lost.is_incidental && wants_something_else(lost, gained) {
                let follows_code = self.surroundings.explains(lost.tokens(), gained.tokens());
                self.note_new_expectation(follows_code, &lost.rows, Some(&gained.rows));
            }
        }
        self.lost = unpaired;
        None
    }

    /// `expect(a).toEqual({ b: 2, c: 3 })` may become a look at `a` and an exact assertion for each field.
    fn is_spread_over_others(&self, lost: &Assertion) -> bool {
        let as_strict = self.gained.iter().filter(|gained| gained.can_fail() && gained.strictness >= lost.strictness);
        has_values_of(as_strict.flat_map(|gained| gained.tokens()), lost.tokens())
    }

    fn note_new_expectation(&mut self, follows_code: bool, before: &Rows, after: Option<&Rows>) {
        let says_more = |known: &NewExpectation| known.follows_code && !follows_code;
        if self.difference.new_expectation.as_ref().is_none_or(says_more) {
            self.difference.new_expectation =
                Some(NewExpectation { before: before.clone(), after: after.cloned(), follows_code });
        }
    }

    /// Weighs the assertions that have no successor against the new ones.
    fn not_made_up_for(&mut self) -> Option<Loss> {
        let replaces =
            |lost: &Assertion, gained: &Assertion| Some(loss(weakness(lost, gained)?, &lost.rows, Some(&gained.rows)));
        // Nothing excuses `assert True` in the place of an assertion, however little that one demanded.
        let mut voids = self.gained.iter().filter(|gained| !gained.can_fail() || gained.compares_with_itself());
        if let Some(loss) = voids.find_map(|void| replaces(self.lost.first()?, void)) {
            return Some(loss);
        }

        let is_emptied = !self.new.test.assertions.iter().any(Assertion::can_fail);
        self.lost.retain(|lost| !self.surroundings.has_gained(lost));
        if !is_emptied {
            self.lost.retain(|lost| !lost.is_incidental);
            let went_with_code = self.lost.extract_if(.., |lost| self.surroundings.left_the_code(lost.tokens()));
            self.difference.follows_code |= went_with_code.count() > 0;
        }
        let first = *self.lost.first()?;
        let dropped =
            if is_emptied { Some(first) } else { self.lost.iter().copied().find(|lost| !self.lives_on(lost)) };
        let strictest =
            self.gained.iter().copied().filter(|gained| !gained.is_incidental).max_by_key(|gained| gained.strictness);
        let after = strictest.map(|gained| &gained.rows);
        let is_fewer = self.gained.iter().map(|gained| self.worth(gained)).sum::<usize>() < self.lost.len();
        if let Some(dropped) = dropped.filter(|_| is_fewer) {
            return Some(loss(Weakness::FewerAssertions, &dropped.rows, after));
        }
        if self.gained.iter().any(|gained| gained.helper.is_some()) {
            return None;
        }
        if let Some(loss) = strictest.and_then(|gained| replaces(first, gained)) {
            return Some(loss);
        }
        let changed = dropped.filter(|lost| lost.tokens().any(Token::is_telling))?;
        if !has_values_of(self.new.test.body.iter(), changed.tokens()) {
            let follows_code = self.surroundings.explains(changed.tokens(), self.gained_tokens());
            self.note_new_expectation(follows_code, &changed.rows, after);
        }
        None
    }

    fn gained_tokens(&self) -> impl Iterator<Item = &Token<'_>> {
        self.gained.iter().flat_map(|gained| gained.tokens())
    }

    /// Whether new assertions or new rows of a table ask for what this one did.
    fn lives_on(&self, lost: &Assertion) -> bool {
        let cases = &self.new.test.cases;
        // Without values of its own, it cannot be looked for in a table.
        let may_be_in_table = cases.len() > self.old.test.cases.len() && !lost.tokens().any(Token::is_telling);
        may_be_in_table
            || self.gained.iter().any(|gained| is_implied(lost, gained))
            || has_values_of(self.gained_tokens().chain(cases.iter().flat_map(|case| &case.tokens)), lost.tokens())
    }

    /// For how many lost assertions a new one may stand. A helper from another file may hold all of them.
    fn worth(&self, gained: &Assertion) -> usize {
        let is_copy = || self.old.test.assertions.iter().any(|old| old.fingerprint == gained.fingerprint);
        let is_new_helper = |name: &str| !self.old.test.body.iter().any(|token| token.text == name);
        match gained.helper {
            Some((_, Some(assertions))) => assertions,
            Some((name, None)) if is_new_helper(name) => self.lost.len(),
            Some((_, None)) => usize::from(self.lost.iter().any(|lost| lost.helper.is_some())),
            None => usize::from(!gained.is_incidental && !is_copy()),
        }
    }

    fn fewer_cases(&mut self) -> Option<Loss> {
        let (before, after) = (&self.old.test.cases, &self.new.test.cases);
        let is_table_out_of_sight = after.is_empty() && self.new.test.unseen_tables > self.old.test.unseen_tables;
        if is_table_out_of_sight {
            return None;
        }
        let key = |case: &&Case| tokens::fingerprint(&case.tokens);
        let (mut lost, gained) = (without(before.iter(), after.iter(), key), without(after.iter(), before.iter(), key));
        // The table may have become plain code, or tests of their own.
        lost.retain(|case| {
            let is_unrolled = after.is_empty() && has_values_of(self.new.test.body.iter(), case.tokens.iter());
            !is_unrolled && !self.surroundings.has_gained_values(self.new.file.path, &case.tokens)
        });
        let went_with_code = lost.extract_if(.., |case| self.surroundings.left_the_code(case.tokens.iter()));
        self.difference.follows_code |= went_with_code.count() > 0;
        let first = lost.first()?;
        if lost.len() > gained.len() {
            return Some(loss(Weakness::FewerCases, &first.rows, None));
        }
        let changed = lost
            .iter()
            .zip(&gained)
            .find(|(lost, gained)| !literals(lost.tokens.iter()).is_subset(&literals(gained.tokens.iter())));
        let (lost, gained) = changed?;
        let follows_code = self.surroundings.explains(lost.tokens.iter(), gained.tokens.iter());
        self.note_new_expectation(follows_code, &lost.rows, Some(&gained.rows));
        None
    }
}
