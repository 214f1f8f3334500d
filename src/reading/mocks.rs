//! What test code puts in the place of real code.

use std::collections::HashSet;
use std::ops::Range;

use super::assertions::Assertion;
use super::declarations::Test;
use super::language::{Language, Role, group};
use super::lines::Rows;
use super::matching::Placed;
use super::surroundings::Surroundings;
use super::syntax::{Field, Id, Syntax};
use super::tokens::{self, Token};
use crate::model::path;

pub struct Mock {
    pub name: String,
    kind: MockKind,
    rows: Rows,
    pub tokens: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum MockKind {
    Function,
    Module,
    /// A function that the test code defines, which hides an imported one of that name.
    Definition,
}

impl Mock {
    pub fn is_definition(&self) -> bool {
        self.kind == MockKind::Definition
    }

    pub fn at(id: Id, syntax: &Syntax, language: &Language) -> Option<Self> {
        let mock = |name: &str, kind| Self {
            name: name.to_owned(),
            kind,
            rows: syntax.rows(id),
            tokens: syntax.nodes[id].tokens.clone(),
        };
        match syntax.role(id) {
            Role::Function if !is_method(syntax, id) => syntax
                .function_name(id)
                .or_else(|| assigned_member(syntax, id))
                .map(|name| mock(name, MockKind::Definition)),
            Role::Call | Role::Binding if !language.mocks.is_empty() => {
                let plain = tokens::plain(syntax.tokens_of(id));
                let captures = language.mocks.iter().find_map(|pattern| pattern.captures(&plain))?;
                let function = group(&captures, "name").map(|name| mock(name, MockKind::Function));
                function.or_else(|| group(&captures, "module").map(|name| mock(name, MockKind::Module)))
            }
            _ => None,
        }
    }
}

/// A method of a fake hides nothing: `{ get() {} }`, `func (f *fake) Get()`, `def get(self)`.
fn is_method(syntax: &Syntax, function: Id) -> bool {
    let tokens = syntax.tokens_of(function);
    let has_receiver =
        tokens.get(1).is_some_and(|second| second.is("(")) || tokens.iter().take(8).any(|token| token.is("self"));
    syntax.around(function, Role::Record).is_some() || (syntax.name(function).is_some() && has_receiver)
}

/// `fee` in `shop.fee = () => 20`.
fn assigned_member<'a>(syntax: &Syntax<'a>, function: Id) -> Option<&'a str> {
    let binding = Some(syntax.nodes[function].parent).filter(|id| syntax.role(*id) == Role::Binding)?;
    Some(syntax.tokens_of(syntax.child(binding, Field::Target)?).last()?.text)
}

/// Where a new mock replaces a function whose result the test checks, or the module that its file is named after.
pub fn of_subject(old: Placed, new: Placed, surroundings: &Surroundings) -> Option<Rows> {
    let (old_of_file, new_of_file) = (&old.file.before.declared.mocks, &new.file.after.declared.mocks);
    let called_before: HashSet<_> = tokens::calls(&old.test.body).map(|(name, _)| name).collect();
    let operands = new.test.assertions.iter().flat_map(|found| &found.operands);
    let subjects: HashSet<_> =
        operands.flat_map(|operand| outer_calls(operand)).filter(|name| called_before.contains(name)).collect();
    let is_subject = |Mock { name, kind, .. }: &Mock| match kind {
        MockKind::Module => path::file_name(new.file.path).split('.').next() == Some(name),
        MockKind::Function => subjects.contains(name.as_str()),
        MockKind::Definition => subjects.contains(name.as_str()) && !surroundings.is_moved_helper(name),
    };
    let is_new = |mock: &Mock| {
        let count = |test: &Test, of_file: &[Mock]| {
            test.mocks.iter().chain(of_file).filter(|other| other.name == mock.name).count()
        };
        new.file.is_added(&mock.rows) && count(new.test, new_of_file) > count(old.test, old_of_file)
    };
    new.test.mocks.iter().chain(new_of_file).find(|mock| is_subject(mock) && is_new(mock)).map(|mock| mock.rows.clone())
}

/// Where a new test mocks the very function that each of its assertions is about.
pub fn of_all_subjects(new: Placed) -> Option<Rows> {
    let version = &new.file.after;
    let replaces = |mock: &Mock, found: &Assertion| {
        let text = version.lines.text_of(&mock.rows);
        let names =
            |name: &str| text.split(|sign: char| !sign.is_alphanumeric() && sign != '_').any(|word| word == name);
        let calls_it = |operand: &Vec<Token>| outer_calls(operand).last() == Some(&mock.name);
        // `service.find()` is real though `store.find` is mocked, so the object must be the mock's too.
        let is_on_its_object = |pair: &[&str]| pair[1] == mock.name && names(pair[0]);
        match mock.kind {
            MockKind::Function => found.operands.iter().any(calls_it) && found.names.windows(2).any(is_on_its_object),
            MockKind::Module => found.operands.iter().any(|operand| {
                matches!(&operand[..], [name, call, ..] if call.is("(") && name.text == mock.name && names(name.text))
            }),
            MockKind::Definition => false,
        }
    };
    let is_all_it_checks = |mock: &&Mock| {
        let mut assertions = new.test.assertions.iter().filter(|found| found.can_fail()).peekable();
        assertions.peek().is_some() && assertions.all(|found| replaces(mock, found))
    };
    new.test.mocks.iter().chain(&version.declared.mocks).find(is_all_it_checks).map(|mock| mock.rows.clone())
}

/// The functions whose result an operand is, as opposed to those that only make its arguments.
fn outer_calls<'a>(operand: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    tokens::outer(operand).filter(|place| *place > 0 && operand[*place].is("(")).map(|place| operand[place - 1].text)
}
