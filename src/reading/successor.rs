//! How an assertion compares with the one that took its place.

use std::collections::HashSet;

use super::assertions::{Assertion, Strictness};
use super::matching::without;
use super::tokens::{self, Kind, Token, has_values_of};
use crate::model::Weakness;

/// A tolerance that appears where there was none is taken to be wider than the default from here on.
const WIDE_TOLERANCE: f64 = 0.01;

pub fn weakness(old: &Assertion, new: &Assertion) -> Option<Weakness> {
    if let Some((weakness, _)) = new.void {
        return Some(weakness);
    }
    // Two calls may be compared to show that they agree, but not in place of an answer that was written down.
    let had_an_answer = old.operands.iter().any(|operand| tokens::calls(operand).next().is_none());
    if new.strictness == Strictness::Vacuous || (new.compares_with_itself() && had_an_answer) {
        return Some(Weakness::CannotFail);
    }
    if old.helper.is_some() || new.helper.is_some() {
        return None;
    }
    let is_laxer = if new.strictness == old.strictness {
        is_wider(old, new)
    } else {
        new.strictness < old.strictness && !is_only_respelled(old, new)
    };
    is_laxer.then_some(Weakness::LaxerAssertion)
}

/// `valid == True` may become `valid`, and `toEqual([])` may become `toHaveLength(0)`.
fn is_only_respelled(old: &Assertion, new: &Assertion) -> bool {
    let is_blank =
        |token: &Token| !matches!(token.kind, Kind::Text | Kind::Number) || matches!(token.value(), "" | "0");
    let is_simple = |operand: &Vec<Token>| tokens::is_constant(operand) && operand.iter().all(is_blank);
    let wanted_little = old.operands.len() == 1 || old.operands.iter().any(is_simple);
    let names_a_property =
        new.strictness == Strictness::Partial && new.slack.is_none() && !new.tokens().any(Token::is_telling);
    wanted_little && (new.is_bare || names_a_property)
}

fn is_wider(old: &Assertion, new: &Assertion) -> bool {
    let has_same_values = || has_values_of(new.tokens(), old.tokens());
    // `len(fees) == 3` became `len(fees) >= 3`.
    if new.is_bound && !old.is_bound {
        return has_same_values();
    }
    match (old.slack, new.slack) {
        (Some(old), Some(new)) => new > old,
        (None, Some(slack)) => slack >= WIDE_TOLERANCE && old.operands.len() > 1 && has_same_values(),
        (_, None) => false,
    }
}

pub fn wants_something_else(old: &Assertion, new: &Assertion) -> bool {
    if new.strictness != old.strictness {
        return new.strictness < old.strictness && old.is_negated != new.is_negated;
    }
    let (had, has) = (old.tokens().filter(|token| token.is_literal()), new.tokens().filter(|token| token.is_literal()));
    let lost_a_value = !without(had, has, |token| tokens::fingerprint([*token])).is_empty();
    // `Status.OK` became `Status.FAILED`.
    let lost_a_name = || {
        let words: HashSet<_> = tokens::words(new.tokens()).collect();
        let expected = old.operands.iter().filter(|operand| tokens::calls(operand).next().is_none());
        old.operands.len() == new.operands.len() && tokens::words(expected.flatten()).any(|word| !words.contains(word))
    };
    old.is_negated != new.is_negated || lost_a_value || lost_a_name()
}

/// `len(fees) == 2` is implied by `fees == wanted`.
pub fn is_implied(old: &Assertion, new: &Assertion) -> bool {
    let was_about_a_part = |whole: &&str| old.names.contains(whole) && !old.whole_names.contains(whole);
    new.strictness == Strictness::Exact && new.whole_names.iter().any(was_about_a_part)
}
