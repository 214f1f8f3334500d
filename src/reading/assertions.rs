//! A test's assertions, and how strict each is.

use std::sync::LazyLock;

use super::conditions::{self, Demand};
use super::declarations::Test;
use super::language::{Form, Pattern, Role, group};
use super::lines::Rows;
use super::scope::Scope;
use super::syntax::{Field, Id};
use super::tokens::{self, Kind, Token};
use crate::model::{Weakness, lists};

/// To expect one of these is to expect any error.
const BROAD_ERRORS: &str = "Error Exception BaseException RuntimeException Throwable";
/// Names of functions from other files that are taken to assert.
static HELPER_NAME: LazyLock<Pattern> =
    LazyLock::new(|| String::from("^_?(assert|expect|require|verify|check)[A-Z_]").into());

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strictness {
    /// It always holds.
    #[default]
    Vacuous,
    /// Nearly any value passes: truthy, not null, not equal.
    Loose,
    /// It checks a property: contains, matches, is greater.
    Partial,
    Exact,
}

#[derive(Default)]
pub struct Assertion<'a> {
    pub rows: Rows,
    /// The same for the same assertion, whatever its message.
    pub fingerprint: u64,
    pub strictness: Strictness,
    /// With the values of variables in their places.
    pub operands: Vec<Vec<Token<'a>>>,
    /// The fingerprints of its operands that are not constant, as they are written and with those values.
    pub subjects: Vec<u64>,
    /// The names that it mentions, and those of them that are a whole operand.
    pub names: Vec<&'a str>,
    pub whole_names: Vec<&'a str>,
    pub slack: Option<f64>,
    pub is_negated: bool,
    pub is_bare: bool,
    /// It asks for more or less than a value.
    pub is_bound: bool,
    pub is_incidental: bool,
    /// It looks at more than its operands, as a helper does, so equal or constant operands prove nothing.
    pub has_hidden_subject: bool,
    /// For one that is written as a branch, the fingerprint of its condition.
    pub condition: Option<u64>,
    /// For a call of a helper, its name, and the number of its assertions if it is in this file.
    pub helper: Option<(&'a str, Option<usize>)>,
    /// Why its failure would not fail the test, and where the cause is.
    pub void: Option<(Weakness, Rows)>,
    /// The branches without assertions of their own that keep it from running.
    pub guards: Vec<Rows>,
}

impl<'a> Assertion<'a> {
    pub fn of_expected_failure(rows: Rows) -> Self {
        Self { rows, strictness: Strictness::Loose, ..Self::default() }
    }

    pub fn can_fail(&self) -> bool {
        self.strictness > Strictness::Vacuous && self.void.is_none()
    }

    pub fn counts(&self) -> bool {
        self.can_fail() && !self.is_incidental
    }

    pub fn tokens(&self) -> impl Iterator<Item = &Token<'a>> {
        self.operands.iter().flatten()
    }

    /// As `assert fee(200) == expected` does after `expected = fee(200)`.
    pub fn compares_with_itself(&self) -> bool {
        !self.has_hidden_subject
            && matches!(&self.operands[..], [one, other] if !self.is_negated && tokens::words(one).eq(tokens::words(other)))
    }
}

pub fn read<'a>(scope: &Scope<'_, 'a>, test: &mut Test<'a>) {
    let syntax = scope.syntax;
    let mut failing_branches = Vec::new();
    let mut id = scope.top + 1;
    while id < syntax.nodes[scope.top].end {
        let may_be_skip =
            matches!(syntax.role(id), Role::Call | Role::Statement) && scope.language.tests.skip_calls.is_set();
        if may_be_skip && scope.language.tests.skip_calls.matches(&tokens::outline(syntax.tokens_of(id))) {
            let is_guard = |around: &Id| matches!(syntax.role(*around), Role::Branch | Role::Case | Role::Catch);
            let guard = scope.way_out(id).map(|(around, _)| around).find(is_guard);
            test.skips.push(syntax.rows(guard.unwrap_or(id)));
            id = syntax.nodes[id].end;
            continue;
        }
        let reader = Reader { scope, id };
        let Some(form) = scope.form_of(id) else {
            test.assertions.extend(reader.call_of_helper().map(|call| reader.placed(call, None)));
            id += 1;
            continue;
        };
        let branch = matches!(form, Form::Fails | Form::FailsInBranch).then(|| reader.branch()).flatten();
        // Two calls of `t.Errorf` in one branch are one assertion.
        if branch.is_none() || failing_branches.last() != branch.as_ref() {
            let own_branch = branch.map(|(branch, _)| branch);
            test.assertions
                .extend(reader.assertions(form, branch).into_iter().map(|found| reader.placed(found, own_branch)));
            failing_branches.extend(branch);
        }
        id = syntax.nodes[id].end;
    }
    let idle =
        syntax.find(scope.top, Role::Branch).filter(|id| failing_branches.iter().all(|(branch, _)| branch != id));
    let with_condition =
        |id: Id| Some((tokens::fingerprint(syntax.tokens_of(syntax.child(id, Field::Condition)?)), syntax.rows(id)));
    test.idle_conditions = idle.filter_map(with_condition).collect();
}

struct Reader<'r, 's, 'a> {
    scope: &'r Scope<'s, 'a>,
    id: Id,
}

impl<'s, 'a> Reader<'_, 's, 'a> {
    fn tokens(&self) -> &'s [Token<'a>] {
        self.scope.syntax.tokens_of(self.id)
    }

    fn arguments(&self) -> Vec<&'s [Token<'a>]> {
        let mut arguments = match self.tokens() {
            // In Python and Java `assert` is a statement, and its message follows a comma or a colon.
            [first, rest @ ..] if first.is("assert") && !self.is_call() => tokens::split(rest, ", : ;"),
            tokens => tokens::arguments(tokens),
        };
        arguments.retain(|argument| !matches!(argument, [only] if only.is(&self.scope.language.handles)));
        arguments
    }

    fn is_call(&self) -> bool {
        let (syntax, start) = (self.scope.syntax, self.scope.syntax.nodes[self.id].tokens.start);
        syntax.within(self.id).take(2).any(|id| syntax.nodes[id].tokens.start == start && syntax.role(id) == Role::Call)
    }

    /// The branch that decides whether this failure happens, and whether it happens if the condition holds.
    fn branch(&self) -> Option<(Id, bool)> {
        let syntax = self.scope.syntax;
        let decides =
            |(id, _): &(Id, Id)| matches!(syntax.role(*id), Role::Branch | Role::Function | Role::Case | Role::Catch);
        let (branch, child) = self.scope.way_out(self.id).find(decides)?;
        (syntax.role(branch) == Role::Branch).then(|| (branch, syntax.nodes[child].field != Field::Alternative))
    }

    fn assertions(&self, form: Form, branch: Option<(Id, bool)>) -> Vec<Assertion<'a>> {
        let syntax = self.scope.syntax;
        match (form, branch) {
            (_, Some((branch, fails_if_true))) => {
                let condition =
                    syntax.child(branch, Field::Condition).map(|id| syntax.tokens_of(id)).unwrap_or_default();
                let (rows, fingerprint) = (syntax.rows(branch), Some(tokens::fingerprint(condition)));
                let found =
                    self.of_condition(condition, fails_if_true, &tokens::plain(tokens::without_parentheses(condition)));
                found
                    .into_iter()
                    .map(|found| Assertion { rows: rows.clone(), condition: fingerprint, ..found })
                    .collect()
            }
            (Form::Holds | Form::HoldsNot, _) => {
                // JUnit 4 takes the message first.
                let arguments = self.arguments();
                let condition = arguments.iter().find(|argument| !is_message(argument)).or(arguments.first());
                self.of_condition(
                    condition.copied().unwrap_or_default(),
                    form == Form::HoldsNot,
                    &tokens::plain(self.tokens()),
                )
            }
            (Form::FailsInBranch, _) => Vec::new(),
            (Form::Fails, _) => vec![self.new_assertion(Strictness::Partial, &[])],
            (Form::Raises, _) => vec![self.of_error()],
            (Form::Exact, _) => vec![self.of_comparison(Strictness::Exact)],
            (Form::Partial, _) => vec![self.of_comparison(Strictness::Partial)],
            (Form::Loose, _) => vec![self.of_comparison(Strictness::Loose)],
            (Form::Vacuous, _) => vec![self.of_comparison(Strictness::Vacuous)],
        }
    }

    fn new_assertion(&self, strictness: Strictness, written: &[&[Token<'a>]]) -> Assertion<'a> {
        let operands: Vec<_> = written.iter().map(|operand| self.scope.resolved(operand, self.id)).collect();
        let varying = written.iter().zip(&operands).filter(|(_, resolved)| !tokens::is_constant(resolved));
        let subjects = varying
            .flat_map(|(written, resolved)| [tokens::fingerprint(*written), tokens::fingerprint(resolved)])
            .collect();
        let outer = tokens::outer(self.tokens())
            .map(|place| &self.tokens()[place])
            .filter(|token| token.kind == Kind::Word && !token.is("await"));
        let fingerprint = tokens::fingerprint(outer.chain(operands.iter().flatten()));
        let names = written
            .iter()
            .copied()
            .flatten()
            .filter(|token| token.kind == Kind::Word)
            .map(|token| token.text)
            .collect();
        let whole_names = written
            .iter()
            .filter(|operand| operand.len() == 1 && operand[0].kind == Kind::Word)
            .map(|operand| operand[0].text)
            .collect();
        let rows = self.scope.syntax.rows(self.id);
        Assertion { rows, fingerprint, strictness, operands, subjects, names, whole_names, ..Assertion::default() }
    }

    fn of_comparison(&self, strictness: Strictness) -> Assertion<'a> {
        let mut operands = self.arguments();
        let is_chain = tokens::outer(self.tokens()).filter(|place| self.tokens()[*place].is("(")).count() > 1;
        if let Some(message) = operands.iter().skip(2).position(|operand| is_message(operand)).filter(|_| !is_chain) {
            operands.truncate(message + 2);
        }
        let outline = tokens::outline(self.tokens());
        let is_negated = outline.contains("not") || outline.contains("Not") || outline.contains("_ne!");
        let is_bound = outline.contains("Greater") || outline.contains("Less");
        let has_hidden_subject = !self.scope.language.compares_operands.matches(&outline);
        let found = Assertion { is_negated, is_bound, has_hidden_subject, ..self.new_assertion(strictness, &operands) };
        self.discounted(found, &operands, &tokens::plain(self.tokens()))
    }

    fn of_condition(&self, condition: &[Token<'a>], is_negated: bool, plain: &str) -> Vec<Assertion<'a>> {
        let read = |Demand { tokens, strictness, operands, is_negated, is_bare, is_bound, slack }| {
            let found = self.new_assertion(strictness, &operands);
            let fingerprint = tokens::fingerprint(tokens.iter().chain(found.tokens())) ^ u64::from(is_negated);
            self.discounted(Assertion { fingerprint, is_negated, is_bare, is_bound, slack, ..found }, &operands, plain)
        };
        conditions::demands(condition, is_negated, self.scope.language).into_iter().map(read).collect()
    }

    /// An error's message says more than its class, and its class more than nothing.
    fn of_error(&self) -> Assertion<'a> {
        let arguments = self.arguments();
        let is_subject_first =
            self.tokens().iter().take(3).any(|token| token.is("expect throws rejects assertThatThrownBy"));
        let is_function = |argument: &&[Token]| tokens::outer(argument).any(|place| argument[place].is("=> -> ::"));
        let wanted =
            arguments.iter().copied().skip(usize::from(is_subject_first)).filter(|argument| !is_function(argument));
        let wanted = wanted.collect::<Vec<_>>().concat();
        let is_class = |token: &&Token| token.kind == Kind::Word && token.text.starts_with(char::is_uppercase);
        let classes: Vec<_> = wanted.iter().filter(is_class).collect();
        let strictness = match () {
            () if wanted.iter().any(|token| token.kind == Kind::Text && token.is_telling()) => Strictness::Exact,
            () if wanted.is_empty() || classes.iter().any(|class| lists(BROAD_ERRORS, class.text)) => Strictness::Loose,
            () => Strictness::Partial,
        };
        let slack = (!classes.is_empty()).then_some(classes.len() as f64);
        let mut found = Assertion { slack, has_hidden_subject: true, ..self.new_assertion(strictness, &arguments) };
        // All that expect an error are about the same thing, since `with raises(…)` does not name its subject.
        found.subjects.push(0);
        found
    }

    /// Lowers the strictness to what the operands leave of it.
    fn discounted(&self, mut found: Assertion<'a>, operands: &[&[Token<'a>]], plain: &str) -> Assertion<'a> {
        let language = self.scope.language;
        found.slack = found.slack.or_else(|| language.tolerances.iter().find_map(|pattern| slack(pattern, plain)));
        found.is_incidental = language.incidental.matches(plain);
        let spellings: Vec<_> = operands.iter().map(|operand| tokens::plain(operand)).collect();
        let any_is = |pattern: &Pattern| spellings.iter().any(|operand| pattern.matches(operand));
        // `assert False` is a way to fail.
        let is_fixed = !operands.is_empty()
            && operands.iter().all(|operand| tokens::is_constant(operand))
            && !matches!(operands, [[only]] if only.is("false False 0") && !found.is_negated);
        let is_repeated = matches!(operands, [one, other] if tokens::words(*one).eq(tokens::words(*other)));
        let most = match () {
            () if (is_fixed || is_repeated) && !found.has_hidden_subject || language.cannot_fail.matches(plain) => {
                Strictness::Vacuous
            }
            () if any_is(&language.loose_operands) => Strictness::Loose,
            () if found.slack.is_some() || any_is(&language.partial_operands) => Strictness::Partial,
            () => Strictness::Exact,
        };
        Assertion { strictness: found.strictness.min(most), ..found }
    }

    fn call_of_helper(&self) -> Option<Assertion<'a>> {
        let syntax = self.scope.syntax;
        let tokens = Some(self.tokens()).filter(|_| syntax.role(self.id) == Role::Call)?;
        let name = tokens.get(tokens::outer(tokens).last()?.checked_sub(1)?)?.text;
        let count = self.scope.helpers.get(name).copied();
        let is_statement = self.scope.way_out(self.id).take(2).any(|(around, _)| {
            syntax.role(around) == Role::Statement && syntax.nodes[around].tokens.len() <= tokens.len() + 2
        });
        let asserts = count.map_or_else(|| is_statement && HELPER_NAME.matches(name), |count| count > 0);
        // A helper whose result is used is there to prepare something.
        let (helper, is_incidental) = (Some((name, count)), !is_statement);
        asserts.then(|| Assertion {
            helper,
            has_hidden_subject: true,
            is_incidental,
            ..self.new_assertion(Strictness::Partial, &self.arguments())
        })
    }

    fn placed(&self, found: Assertion<'a>, own_branch: Option<Id>) -> Assertion<'a> {
        let (syntax, reach) = (self.scope.syntax, self.scope.reach(self.id));
        // `if (fails) expect(…) else expect(…)` checks something either way.
        let checks_otherwise = |guard: Id| match syntax.within(guard).contains(&self.id) {
            true => syntax.child(guard, Field::Alternative).is_some(),
            false => self.scope.can_fail(guard),
        };
        let guards = reach.guards.into_iter().filter(|guard| Some(*guard) != own_branch && !checks_otherwise(*guard));
        let is_unawaited = syntax.role(self.id) == Role::Statement
            && self.scope.language.tests.unawaited.matches(&tokens::plain(self.tokens()));
        let void = reach.void.or(is_unawaited.then(|| (Weakness::FailureIgnored, syntax.rows(self.id))));
        Assertion { void, guards: guards.map(|guard| syntax.rows(guard)).collect(), ..found }
    }
}

fn is_message(argument: &[Token]) -> bool {
    matches!(argument, [only] if only.kind == Kind::Text)
}

fn slack(pattern: &Pattern, plain: &str) -> Option<f64> {
    let captures = pattern.captures(plain)?;
    let value = |name| group(&captures, name).and_then(tokens::number);
    value("amount").or(value("floor").map(|floor| -floor)).or(value("digits").map(|digits| 10_f64.powf(-digits)))
}
