//! What names stand for in a test, and which of its code runs.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::conditions::truth;
use super::language::{Form, Language, Role};
use super::lines::Rows;
use super::syntax::{Field, Id, Syntax};
use super::tokens::{self, Kind, Token};
use crate::model::Weakness;

pub struct Scope<'s, 'a> {
    pub syntax: &'s Syntax<'a>,
    pub language: &'s Language,
    /// The test, or 0 for the file.
    pub top: Id,
    /// The file's functions, and how many assertions each has.
    pub helpers: Rc<HashMap<&'a str, usize>>,
    /// The values that the file gives to names outside of its functions.
    constants: Rc<HashMap<&'a str, Id>>,
    /// The values that the test gives to each name, in order.
    variables: HashMap<&'a str, Vec<Id>>,
    exits: Vec<Id>,
}

/// Whether the failure of some code in a test would fail the test.
#[derive(Default)]
pub struct Reach {
    /// Why it would not, and where the cause is.
    pub void: Option<(Weakness, Rows)>,
    /// The branches that it depends on.
    pub guards: Vec<Id>,
}

impl<'s, 'a> Scope<'s, 'a> {
    pub fn of_file(syntax: &'s Syntax<'a>, language: &'s Language, outside_tests: &[Id]) -> Self {
        let is_in_named_function = |id: Id| syntax.around(id, Role::Function).and_then(|id| syntax.name(id)).is_some();
        let is_data = |value: Id| syntax.find(value, Role::Function).next().is_none();
        let bindings = outside_tests.iter().filter_map(|id| binding(syntax, *id));
        let constants = bindings.filter(|(_, value)| is_data(*value) && !is_in_named_function(*value)).collect();
        let (helpers, constants) = (Rc::default(), Rc::new(constants));
        Self { syntax, language, top: 0, helpers, constants, variables: HashMap::new(), exits: Vec::new() }
    }

    pub fn of_test(&self, top: Id) -> Self {
        let mut variables: HashMap<_, Vec<_>> = HashMap::new();
        for (name, value) in self.syntax.within(top).filter_map(|id| binding(self.syntax, id)) {
            variables.entry(name).or_default().push(value);
        }
        let exits = self.syntax.find(top, Role::Exit).take(100).collect();
        let (helpers, constants) = (self.helpers.clone(), self.constants.clone());
        Self { top, variables, exits, helpers, constants, ..*self }
    }

    fn value_of(&self, name: &str, before: Id) -> Option<Id> {
        match self.variables.get(name) {
            Some(values) => values[..values.partition_point(|value| *value < before)].last().copied(),
            None => self.constants.get(name).copied(),
        }
    }

    /// An operand that starts with a variable, with the variable's value in its place.
    pub fn resolved(&self, operand: &[Token<'a>], at: Id) -> Vec<Token<'a>> {
        /// A long value would be copied for each assertion about it.
        const MAX_TOKENS: usize = 200;
        let variable = operand.first().filter(|_| !operand.get(1).is_some_and(|next| next.is("(")));
        match variable.and_then(|variable| self.value_of(variable.text, at)).map(|id| self.syntax.tokens_of(id)) {
            Some(value) if value.len() <= MAX_TOKENS => [value, &operand[1..]].concat(),
            _ => operand.to_vec(),
        }
    }

    /// The file's literals and lists that the test names.
    pub fn constants_used(&self) -> Vec<Id> {
        let syntax = self.syntax;
        let parts = syntax.attributes(self.top).into_iter().chain([self.top]);
        let mut seen = HashSet::new();
        let names = parts.flat_map(|id| syntax.tokens_of(id)).filter(|token| token.kind == Kind::Word);
        let values =
            names.filter_map(|name| self.constants.get(name.text).copied()).filter(|value| seen.insert(*value));
        let is_data = |value: &Id| self.list_in(*value).is_some() || tokens::is_constant(syntax.tokens_of(*value));
        values.filter(is_data).collect()
    }

    /// The list that this expression ends with, as `[]Case{…}` and `vec![…]` do.
    fn list_in(&self, value: Id) -> Option<Id> {
        let end = self.syntax.nodes[value].tokens.end;
        // `[…] as const` has two more tokens.
        self.syntax.find(value, Role::List).find(|list| self.syntax.nodes[*list].tokens.end + 2 >= end)
    }

    /// The lists that the test is declared with, or loops over, and how many places for one have none.
    pub fn tables(&self) -> (Vec<Id>, usize) {
        let syntax = self.syntax;
        let head = |id: Id| {
            let body = syntax.child(id, Field::Body).or_else(|| syntax.find(id, Role::Function).next());
            id + 1..body.unwrap_or(id)
        };
        let loops = syntax.within(self.top).filter(|id| self.is_loop(*id));
        let attributes =
            syntax.attributes(self.top).into_iter().filter(|id| *id < self.top).map(|id| syntax.within(id));
        let table_at = |id: Id| match syntax.tokens_of(id) {
            _ if syntax.role(id) == Role::List => Some(id),
            [name] => self.value_of(name.text, id).and_then(|value| self.list_in(value)),
            _ => None,
        };
        let (mut tables, mut unseen) = (Vec::new(), 0);
        for mut place in attributes.chain([head(self.top)]).chain(loops.map(head)) {
            match place.find_map(table_at) {
                Some(table) if !tables.contains(&table) => tables.push(table),
                Some(_) => {}
                None => unseen += 1,
            }
        }
        (tables, unseen)
    }

    fn is_loop(&self, id: Id) -> bool {
        let calls = &self.language.tests.loop_calls;
        match self.syntax.role(id) {
            Role::Call => calls.is_set() && calls.matches(&tokens::outline(self.syntax.tokens_of(id))),
            role => role == Role::Loop,
        }
    }

    /// The nodes between this one and the test, each with its child that leads here.
    pub fn way_out(&self, id: Id) -> impl Iterator<Item = (Id, Id)> {
        let steps = std::iter::once(id).chain(self.syntax.ancestors(id)).take_while(|child| *child > self.top);
        steps.map(|child| (self.syntax.nodes[child].parent, child))
    }

    pub fn reach(&self, id: Id) -> Reach {
        let mut reach = Reach::default();
        for (around, child) in self.way_out(id) {
            let weakness = match self.syntax.role(around) {
                Role::Branch => match self.is_taken(around, child) {
                    Some(is_taken) => (!is_taken).then_some(Weakness::NotReached),
                    None => {
                        reach.guards.push(around);
                        None
                    }
                },
                Role::Loop if self.never_loops(around) => Some(Weakness::NotReached),
                Role::Function if self.is_never_called(around) => Some(Weakness::NotReached),
                Role::Try | Role::Call if self.swallows(around, child) => Some(Weakness::FailureIgnored),
                _ => None,
            };
            reach.void = reach.void.or(weakness.map(|weakness| (weakness, self.syntax.rows(around))));
        }
        self.exits
            .iter()
            .take_while(|exit| self.syntax.nodes[**exit].end <= id)
            .for_each(|exit| self.follow(*exit, id, &mut reach));
        reach
    }

    /// What a `return` or a `continue` does to code after it.
    fn follow(&self, exit: Id, later: Id, reach: &mut Reach) {
        let mut guard = None;
        let is_continue = self.syntax.tokens_of(exit).first().is_some_and(|first| first.text == "continue");
        for (around, child) in self.way_out(exit) {
            if self.syntax.within(around).contains(&later) {
                let is_other_arm = self.syntax.role(around) == Role::Branch || self.syntax.role(child) == Role::Case;
                match guard {
                    _ if is_other_arm => {}
                    Some(guard) => reach.guards.push(guard),
                    None => reach.void = Some((Weakness::NotReached, self.syntax.rows(child))),
                }
                return;
            }
            match self.syntax.role(around) {
                Role::Function => return,
                Role::Loop if is_continue => return,
                Role::Branch if self.is_taken(around, child) == Some(true) => {}
                Role::Branch | Role::Case | Role::Catch | Role::Loop | Role::Try | Role::Binding => {
                    guard = guard.or(Some(around))
                }
                _ => {}
            }
        }
    }

    /// `None` if that depends on something.
    fn is_taken(&self, branch: Id, child: Id) -> Option<bool> {
        let condition = || truth(self.syntax.tokens_of(self.syntax.child(branch, Field::Condition)?));
        match self.syntax.nodes[child].field {
            Field::Body => condition(),
            Field::Alternative => condition().map(|holds| !holds),
            _ => Some(true),
        }
    }

    fn never_loops(&self, id: Id) -> bool {
        let syntax = self.syntax;
        let is_empty = |id: Id| matches!(syntax.tokens_of(id), [open, _] if open.span == 1);
        let is_false = |id: Id| truth(syntax.tokens_of(id)) == Some(false);
        syntax.child(id, Field::Value).is_some_and(is_empty) || syntax.child(id, Field::Condition).is_some_and(is_false)
    }

    fn is_never_called(&self, function: Id) -> bool {
        let syntax = self.syntax;
        // A method is called by the code that gets its object, and a decorator keeps its function.
        let is_handed_over = || {
            let is_object = |(id, _): (Id, Id)| matches!(syntax.role(id), Role::Record | Role::Group | Role::Call);
            let is_assigned = syntax.name(function).is_none() && !self.is_declared(function);
            is_assigned || !syntax.attributes(function).is_empty() || self.way_out(function).take(3).any(is_object)
        };
        let is_unused = |name| syntax.tokens_of(self.top).iter().filter(|token| token.text == name).nth(1).is_none();
        function != self.top && syntax.function_name(function).is_some_and(is_unused) && !is_handed_over()
    }

    /// `const check = () => …`, as opposed to `hook = () => …`, which other code may read.
    fn is_declared(&self, function: Id) -> bool {
        let start = self.syntax.nodes[function].tokens.start;
        self.syntax.tokens[start.saturating_sub(3)..start].iter().any(|token| token.is("const let var :="))
    }

    fn swallows(&self, around: Id, child: Id) -> bool {
        let (syntax, patterns) = (self.syntax, &self.language.tests);
        let start = |id: Id| tokens::plain(&syntax.tokens_of(id)[..syntax.tokens_of(id).len().min(12)]);
        if syntax.role(around) == Role::Try && syntax.nodes[child].field != Field::Body {
            return false;
        }
        let catches = |catch: &Id| {
            !patterns.harmless_catch.matches(&start(*catch)) || patterns.catches_failures.matches(&start(*catch))
        };
        let mut handlers = syntax.children(around).filter(|id| syntax.role(*id) == Role::Catch).filter(catches);
        (patterns.swallows.is_set() && patterns.swallows.matches(&start(around)))
            || handlers.any(|catch| !self.can_fail(catch))
    }

    pub fn can_fail(&self, top: Id) -> bool {
        let rethrows = self.syntax.tokens_of(top).iter().any(|token| token.is("throw raise reject done"));
        rethrows || self.syntax.within(top).any(|id| self.form_of(id).is_some())
    }

    pub fn form_of(&self, id: Id) -> Option<Form> {
        let may_assert = matches!(self.syntax.role(id), Role::Call | Role::Statement);
        let form = may_assert.then(|| self.language.form_of(&tokens::outline(self.syntax.tokens_of(id))))??;
        // `expect(fee)` alone checks nothing, but it may go on in a way that we do not know.
        let goes_on = || self.syntax.tokens.get(self.syntax.nodes[id].tokens.end).is_some_and(|next| next.is(". ["));
        (form != Form::Vacuous || !goes_on()).then_some(form)
    }
}

fn binding<'a>(syntax: &Syntax<'a>, id: Id) -> Option<(&'a str, Id)> {
    (syntax.role(id) == Role::Binding).then(|| syntax.name(id).zip(syntax.child(id, Field::Value)))?
}
