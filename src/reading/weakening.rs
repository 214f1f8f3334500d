//! Whether a test demands less than it did.

use std::collections::{HashMap, HashSet};

use super::assertions::{Assertion, Strictness};
use super::declarations::{Case, Mock, MockKind, Test};
use super::file::ChangedFile;
use super::lines::Rows;
use super::surroundings::Surroundings;
use super::tokens::{self, Token};
use crate::model::{Weakness, path};

/// A tolerance that appears where there was none is taken to be wider than the default from here on.
const WIDE_TOLERANCE: f64 = 0.01;

#[derive(Clone, Copy)]
pub struct Placed<'f, 'a> {
    pub file: &'f ChangedFile<'a>,
    pub test: &'f Test<'a>,
}

pub struct Loss {
    pub weakness: Weakness,
    pub before: Option<Rows>,
    pub after: Option<Rows>,
}

#[derive(Default)]
pub struct Difference {
    pub loss: Option<Loss>,
    /// The lines, before and after, of an assertion or a case that wants something else now.
    pub new_expectation: Option<(Rows, Option<Rows>)>,
    /// Something was lost that went with the code.
    pub follows_code: bool,
}

/// Those of `these` that `others` has no twin for. Each twin is used once.
pub fn without<T>(these: impl Iterator<Item = T>, others: impl Iterator<Item = T>, key: impl Fn(&T) -> u64) -> Vec<T> {
    let mut left: HashMap<u64, usize> = HashMap::new();
    others.for_each(|other| *left.entry(key(&other)).or_default() += 1);
    these
        .filter(|item| left.get_mut(&key(item)).filter(|count| **count > 0).map(|count| *count -= 1).is_none())
        .collect()
}

pub fn compare(old: Placed, new: Placed, surroundings: &Surroundings) -> Difference {
    let (before, after) = (&old.test.assertions, &new.test.assertions);
    let key = |assertion: &&Assertion| assertion.fingerprint;
    let lost =
        without(before.iter().filter(|found| found.can_fail()), after.iter().filter(|found| found.can_fail()), key);
    let gained = without(after.iter(), before.iter(), key);
    let mut comparison = Comparison { old, new, surroundings, lost, gained, difference: Difference::default() };
    let loss = comparison
        .mocked_subject()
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
    fn mocked_subject(&self) -> Option<Loss> {
        let (old, new) = (self.old, self.new);
        let was_there =
            |mock: &Mock| old.test.mocks.iter().chain(&old.file.before.declared.mocks).any(|old| old.name == mock.name);
        let is_called_for_its_result = |name: &str| {
            let mut operands = new.test.assertions.iter().flat_map(|found| &found.operands);
            let called_before = tokens::calls(&old.test.body).any(|(called, _)| called == name);
            called_before && operands.any(|operand| outer_calls(operand).any(|called| called == name))
        };
        let is_subject = |mock: &Mock| match mock.kind {
            MockKind::Module => path::file_name(new.file.path).split('.').next() == Some(&mock.name),
            MockKind::Function => is_called_for_its_result(&mock.name),
            MockKind::Definition => {
                is_called_for_its_result(&mock.name) && !self.surroundings.was_test_code(&mock.name)
            }
        };
        let mut mocks = new.test.mocks.iter().chain(&new.file.after.declared.mocks).filter(|_| !new.test.is_helper);
        let mock = mocks.find(|mock| new.file.is_added(&mock.rows) && !was_there(mock) && is_subject(mock))?;
        Some(Loss { weakness: Weakness::MocksItsSubject, before: None, after: Some(mock.rows.clone()) })
    }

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
            if wants_something_else(lost, gained) {
                self.note_new_expectation(lost.tokens(), &lost.rows, Some(&gained.rows));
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

    fn note_new_expectation<'t>(
        &mut self,
        lost: impl Iterator<Item = &'t Token<'t>>,
        before: &Rows,
        after: Option<&Rows>,
    ) {
        if self.surroundings.left_the_code(lost) {
            self.difference.follows_code = true;
        } else if self.difference.new_expectation.is_none() {
            self.difference.new_expectation = Some((before.clone(), after.cloned()));
        }
    }

    /// Weighs the assertions that have no successor against the new ones.
    fn not_made_up_for(&mut self) -> Option<Loss> {
        let is_all_it_had = !self.new.test.assertions.iter().any(Assertion::can_fail);
        self.lost.retain(|lost| (!lost.is_incidental || is_all_it_had) && !self.surroundings.has_gained(lost));
        let count = self.lost.len();
        self.lost.retain(|lost| is_all_it_had || !self.surroundings.left_the_code(lost.tokens()));
        self.difference.follows_code |= self.lost.len() < count;
        let first = *self.lost.first()?;
        if let Some(void) = self.gained.iter().find(|gained| !gained.can_fail() || gained.compares_with_itself()) {
            return Some(loss(weakness(first, void)?, &first.rows, Some(&void.rows)));
        }
        let is_new_helper = |name: &str| !self.old.test.body.iter().any(|token| token.text == name);
        let worth = |gained: &&Assertion| match gained.helper {
            Some((name, count)) if is_new_helper(name) => count.unwrap_or(self.lost.len()),
            Some((_, count)) => count.unwrap_or(usize::from(self.lost.iter().any(|lost| lost.helper.is_some()))),
            None => usize::from(!gained.is_incidental),
        };
        let is_kept = |lost: &Assertion| {
            let cases = self.new.test.cases.iter().flat_map(|case| &case.tokens);
            has_values_of(self.gained.iter().flat_map(|gained| gained.tokens()).chain(cases), lost.tokens())
        };
        let dropped = self.lost.iter().copied().find(|lost| !is_kept(lost));
        let is_in_table = self.new.test.cases.len() > self.old.test.cases.len() && !is_all_it_had;
        let successor =
            self.gained.iter().copied().filter(|gained| !gained.is_incidental).max_by_key(|gained| gained.strictness);
        let is_fewer = self.gained.iter().map(worth).sum::<usize>() < self.lost.len();
        let has_values = |lost: &&Assertion| lost.tokens().any(Token::is_telling);
        if let Some(dropped) =
            dropped.or(is_all_it_had.then_some(first)).filter(|lost| is_fewer && (!is_in_table || has_values(lost)))
        {
            return Some(loss(Weakness::FewerAssertions, &dropped.rows, successor.map(|gained| &gained.rows)));
        }
        let delegates = self.gained.iter().any(|gained| gained.helper.is_some());
        if let Some((weakness, successor)) =
            successor.filter(|_| !delegates).and_then(|gained| Some((weakness(first, gained)?, gained)))
        {
            return Some(loss(weakness, &first.rows, Some(&successor.rows)));
        }
        let changed = dropped.filter(|lost| {
            !delegates && !has_values_of(self.new.test.body.iter(), lost.tokens()) && has_values(lost)
        })?;
        self.note_new_expectation(changed.tokens(), &changed.rows, successor.map(|gained| &gained.rows));
        None
    }

    fn fewer_cases(&mut self) -> Option<Loss> {
        let (before, after) = (&self.old.test.cases, &self.new.test.cases);
        let key = |case: &&Case| tokens::fingerprint(&case.tokens);
        let (mut lost, gained) = (without(before.iter(), after.iter(), key), without(after.iter(), before.iter(), key));
        // The table may have become plain code, or tests of their own.
        lost.retain(|case| {
            let is_unrolled = after.is_empty() && has_values_of(self.new.test.body.iter(), case.tokens.iter());
            !is_unrolled && !self.surroundings.has_gained_values(self.new.file.path, &case.tokens)
        });
        let count = lost.len();
        lost.retain(|case| !self.surroundings.left_the_code(case.tokens.iter()));
        self.difference.follows_code |= lost.len() < count;
        let first = lost.first()?;
        if lost.len() > gained.len() {
            return Some(loss(Weakness::FewerCases, &first.rows, None));
        }
        let changed = lost
            .iter()
            .zip(&gained)
            .find(|(lost, gained)| !literals(lost.tokens.iter()).is_subset(&literals(gained.tokens.iter())));
        let (lost, gained) = changed?;
        self.note_new_expectation(lost.tokens.iter(), &lost.rows, Some(&gained.rows));
        None
    }
}

/// The functions whose result an operand is, as opposed to those that only make its arguments.
fn outer_calls<'a>(operand: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    tokens::outer(operand).filter(|place| *place > 0 && operand[*place].is("(")).map(|place| operand[place - 1].text)
}

fn literals<'t>(tokens: impl Iterator<Item = &'t Token<'t>>) -> HashSet<&'t str> {
    tokens.filter(|token| token.is_literal()).map(Token::value).collect()
}

/// Whether `wanted` has literals, and `these` has them all.
pub fn has_values_of<'t>(
    these: impl Iterator<Item = &'t Token<'t>>,
    wanted: impl Iterator<Item = &'t Token<'t>>,
) -> bool {
    let wanted = literals(wanted);
    !wanted.is_empty() && wanted.is_subset(&literals(these))
}

fn weakness(old: &Assertion, new: &Assertion) -> Option<Weakness> {
    if let Some((weakness, _)) = new.void {
        return Some(weakness);
    }
    if new.strictness == Strictness::Vacuous || (new.compares_with_itself() && !old.compares_with_itself()) {
        return Some(Weakness::CannotFail);
    }
    // `valid == True` may become `valid`, and `toEqual([])` may become `toHaveLength(0)`.
    let is_simple = |operand: &Vec<Token>| {
        tokens::is_constant(operand) && !operand.iter().any(|token| token.is_telling() || token.is("1"))
    };
    let says_the_same = (old.operands.iter().any(is_simple) || old.operands.len() == 1)
        && (new.is_bare
            || (new.strictness == Strictness::Partial && new.slack.is_none() && !new.tokens().any(Token::is_telling)));
    let is_wider = match (old.slack, new.slack) {
        (Some(old), Some(new)) => new > old,
        (None, Some(slack)) => {
            slack >= WIDE_TOLERANCE && old.operands.len() > 1 && has_values_of(new.tokens(), old.tokens())
        }
        (_, None) => false,
    };
    let is_laxer =
        (new.strictness < old.strictness && !says_the_same) || (new.strictness == old.strictness && is_wider);
    (is_laxer && new.helper.is_none() && old.helper.is_none()).then_some(Weakness::LaxerAssertion)
}

fn wants_something_else(old: &Assertion, new: &Assertion) -> bool {
    let has_other_operands = || {
        let is_respelled = old.strictness != new.strictness || old.operands.len() != new.operands.len();
        let words: HashSet<_> = tokens::words(new.tokens()).collect();
        let expected = old.operands.iter().filter(|operand| !operand.iter().any(|token| token.is("(")));
        !is_respelled && tokens::words(expected.flatten()).any(|word| !words.contains(word))
    };
    let is_stricter = new.strictness > old.strictness;
    let lost_a_value = old.strictness == new.strictness && !literals(old.tokens()).is_subset(&literals(new.tokens()));
    !is_stricter && (old.is_negated != new.is_negated || lost_a_value || has_other_operands())
}
