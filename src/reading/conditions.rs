//! How much a condition demands.

use super::assertions::Strictness;
use super::language::Language;
use super::tokens::{self, Kind, Token};

/// One thing that has to be so.
pub struct Demand<'t, 'a> {
    pub tokens: &'t [Token<'a>],
    pub strictness: Strictness,
    pub operands: Vec<&'t [Token<'a>]>,
    pub is_negated: bool,
    /// It has no operator, as in `assert is_valid(a)`.
    pub is_bare: bool,
    /// The higher it is, the more passes.
    pub slack: Option<f64>,
}

const AND: &str = "&& and";
const OR: &str = "|| or";

/// The value of a condition that depends on nothing, such as `false && ready`.
pub fn truth(condition: &[Token]) -> Option<bool> {
    let of_atom = |atom: &[Token]| {
        let (atom, is_negated) = without_negation(atom, false);
        match atom {
            [only] if only.is_literal() => Some(only.is("false False null None nil undefined 0") == is_negated),
            _ => None,
        }
    };
    let of_all = |all: &[Token]| {
        decided_by(false, tokens::split(tokens::without_parentheses(all), AND).into_iter().map(of_atom))
    };
    decided_by(true, tokens::split(tokens::without_parentheses(condition), OR).into_iter().map(of_all))
}

/// One `true` decides an "or", and one `false` an "and".
fn decided_by(decisive: bool, parts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let parts: Vec<_> = parts.collect();
    if parts.contains(&Some(decisive)) { Some(decisive) } else { (!parts.contains(&None)).then_some(!decisive) }
}

fn without_negation<'t, 'a>(mut condition: &'t [Token<'a>], mut is_negated: bool) -> (&'t [Token<'a>], bool) {
    loop {
        condition = tokens::without_parentheses(condition);
        let is_compound = || tokens::outer(condition).any(|place| condition[place].is(AND) || condition[place].is(OR));
        match condition {
            [first, rest @ ..] if first.is("! not") && !is_compound() => (condition, is_negated) = (rest, !is_negated),
            _ => return (condition, is_negated),
        }
    }
}

/// `a && b` makes two demands. If `is_negated`, the condition has to be false.
pub fn demands<'t, 'a>(condition: &'t [Token<'a>], is_negated: bool, language: &Language) -> Vec<Demand<'t, 'a>> {
    let (condition, is_negated) = without_negation(condition, is_negated);
    let has_alternatives = !is_negated && tokens::split(condition, OR).len() > 1;
    let parts =
        if has_alternatives { vec![condition] } else { tokens::split(condition, if is_negated { OR } else { AND }) };
    parts.into_iter().map(|part| demand(part, is_negated, language)).collect()
}

fn demand<'t, 'a>(condition: &'t [Token<'a>], is_negated: bool, language: &Language) -> Demand<'t, 'a> {
    let (tokens, is_negated) = without_negation(condition, is_negated);
    let mut demand = Demand {
        tokens,
        strictness: Strictness::Loose,
        operands: vec![tokens],
        is_negated,
        is_bare: false,
        slack: None,
    };
    let alternatives = tokens::split(tokens, if is_negated { AND } else { OR });
    let operator = |signs: &str| tokens::outer(tokens).find(|place| *place > 0 && tokens[*place].is(signs));
    if let Some(holds) = truth(tokens) {
        demand.strictness = if holds == is_negated { Strictness::Partial } else { Strictness::Vacuous };
    } else if alternatives.len() > 1 {
        demand.slack = Some(alternatives.len() as f64);
        demand.operands = alternatives.into_iter().flat_map(|part| tokens::split(part, "== === != !==")).collect();
    } else if let Some(place) = operator("== === != !== is").or_else(|| operator("< <= > >= in instanceof")) {
        demand.compare_at(place);
    } else {
        demand.is_bare = true;
        let plain = tokens::plain(tokens);
        if language.equality.matches(&plain) {
            demand.strictness = if is_negated { Strictness::Loose } else { Strictness::Exact };
        } else if tokens.last().is_some_and(|last| last.is(")")) && !language.loose_operands.matches(&plain) {
            demand.strictness = Strictness::Partial;
        }
    }
    demand
}

impl Demand<'_, '_> {
    fn compare_at(&mut self, place: usize) {
        let (operator, mut left, mut right) = (self.tokens[place], &self.tokens[..place], &self.tokens[place + 1..]);
        self.is_negated ^= operator.is("!= !==");
        // `is not` and `not in`
        if right.first().is_some_and(|first| first.is("not")) {
            (right, self.is_negated) = (&right[1..], !self.is_negated);
        } else if left.last().is_some_and(|last| last.is("not")) {
            (left, self.is_negated) = (&left[..left.len() - 1], !self.is_negated);
        }
        self.operands = vec![left, right];
        let is_equality = operator.is("== === != !== is");
        self.strictness = match (is_equality, self.is_negated) {
            (true, false) => Strictness::Exact,
            (true, true) => Strictness::Loose,
            (false, _) => Strictness::Partial,
        };
        if let ([bound], true) = (right, operator.is("< <= > >=")) {
            let is_ceiling = operator.is("< <=") != self.is_negated;
            let bound = tokens::number(bound.text).filter(|_| bound.kind == Kind::Number);
            self.slack = bound.map(|bound| if is_ceiling { bound } else { -bound });
        }
    }
}
