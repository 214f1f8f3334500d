//! The tests that a file declares, and what else their outcome rests on.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::assertions::{self, Assertion};
use super::language::{Language, Pattern, Role};
use super::lines::{Lines, Rows};
use super::mocks::Mock;
use super::scope::Scope;
use super::syntax::{Field, Id, Syntax};
use super::tokens::{self, Kind, Token};
use crate::model::source_files::{PATHS, is_source, is_test, is_test_folder};
use crate::model::{NotRead, Weakness, lists, path};

/// Of one test. They are compared each with each.
const MAX_ASSERTIONS: usize = 1000;
/// Of one file. Each test holds a copy of the tables that it uses.
const MAX_HELD_TOKENS: usize = 1_000_000;

#[derive(Default)]
pub struct Declarations<'a> {
    pub is_test_file: bool,
    /// The parts of a source file that are test code.
    pub beside_code: Vec<Id>,
    pub rows_beside_code: Vec<Rows>,
    pub tests: Vec<Test<'a>>,
    /// Those outside of any test, which hold for all of them.
    pub mocks: Vec<Mock>,
}

#[derive(Default)]
pub struct Test<'a> {
    pub name: String,
    pub groups: Vec<String>,
    pub rows: Rows,
    pub is_helper: bool,
    pub is_doc_test: bool,
    /// It only has the name of a test, as a fixture may.
    pub is_only_named_so: bool,
    /// Without its name, and with its table and the file's constants that it uses.
    pub body: Vec<Token<'a>>,
    /// What switches it off, always or under a condition.
    pub skips: Vec<Rows>,
    pub assertions: Vec<Assertion<'a>>,
    /// The conditions of its branches that fail nothing.
    pub idle_conditions: Vec<(u64, Rows)>,
    /// The rows of its tables.
    pub cases: Vec<Case<'a>>,
    /// How many of its loops run over something that we cannot see.
    pub unseen_tables: usize,
    pub mocks: Vec<Mock>,
}

impl Test<'_> {
    /// A helper never becomes a test, nor a test an example in the docs.
    pub fn sort(&self) -> (bool, bool) {
        (self.is_helper, self.is_doc_test)
    }

    pub fn is_too_large(&self) -> bool {
        self.assertions.len().max(self.mocks.len()) > MAX_ASSERTIONS
    }

    fn ignore_failures(&mut self, cause: &Rows) {
        self.assertions.iter_mut().for_each(|found| found.void = Some((Weakness::FailureIgnored, cause.clone())));
    }
}

pub struct Case<'a> {
    pub tokens: Vec<Token<'a>>,
    pub rows: Rows,
}

pub fn may_be_test_file(path: &str, text: &str, language: &Language) -> bool {
    // A project under `fixtures/` is a test's input, and its own tests are not run.
    let is_input = path.split('/').any(|folder| lists("testdata fixtures __fixtures__", folder));
    let uses_framework = || language.tests.framework.matches(text) && !PATHS.files.runner_plugins.has(path);
    is_source(path) && !is_input && (is_test(path) || path::file_name(path).starts_with("test-") || uses_framework())
}

pub fn rows_matching(lines: &Lines, pattern: &Pattern) -> Vec<Rows> {
    let found = pattern.regex().into_iter().flat_map(|regex| regex.find_iter(lines.text.as_bytes()));
    found.map(|found| lines.row_at(found.end() - 1)).map(|row| row..row + 1).take(100).collect()
}

impl Declarations<'_> {
    pub fn is_test_code(&self, row: u32) -> bool {
        let next = self.rows_beside_code.partition_point(|rows| rows.end <= row);
        self.is_test_file || self.rows_beside_code.get(next).is_some_and(|rows| rows.contains(&row))
    }
}

pub fn find<'a>(
    path: &str,
    lines: &Lines,
    syntax: &Syntax<'a>,
    language: &Language,
) -> Result<Declarations<'a>, NotRead> {
    let is_named_for_runner = language.tests.collected_files.matches(path);
    let is_test_file = may_be_test_file(path, lines.text, language);
    let beside_code = parts_beside_code(syntax, language);
    let tops = if is_test_file { vec![0] } else { beside_code.clone() };
    if tops.is_empty() {
        return Ok(Declarations::default());
    }
    let goes_by_names = language.tests.functions_unless.as_ref().is_none_or(|text| !lines.text.contains(text));
    let finder = Finder { syntax, language, goes_by_names, held_tokens: Cell::new(0) };
    let (test_ids, other_ids) = finder.tests_and_the_rest(&tops);

    let mut file = Scope::of_file(syntax, language, &other_ids);
    let mut tests = finder.helpers(&mut file, &other_ids)?;
    let mut skips = rows_matching(lines, &language.tests.file_skips);
    let disarming = rows_matching(lines, &language.tests.disarms).pop();
    if language.tests.collected_files.is_set() && !is_named_for_runner {
        skips.push(Rows::default());
    }
    let focus = test_ids.iter().find_map(|id| finder.marked(*id, &language.tests.focus_marks).pop());
    for id in test_ids {
        let mut test = finder.read(&file, id)?;
        if let Some(rows) = &disarming {
            test.ignore_failures(rows);
        }
        let is_passed_over = language.tests.collected_files.is_set() && !is_named_for_runner;
        test.is_only_named_so = is_passed_over && test.assertions.is_empty()
            || !finder.marked(id, &language.tests.not_test_marks).is_empty();
        test.skips.extend(skips.iter().cloned());
        test.skips.extend(focus.clone().filter(|_| finder.marked(id, &language.tests.focus_marks).is_empty()));
        tests.push(test);
    }
    if language.tests.last_definition_wins {
        mark_hidden(&mut tests);
    }
    let applies_to_all = |id: &Id| syntax.around(*id, Role::Function).is_none_or(|around| finder.runs_for_all(around));
    let mocks = other_ids.into_iter().filter(applies_to_all).filter_map(|id| Mock::at(id, syntax, language)).collect();
    let first_row = |id: Id| syntax.rows(syntax.attributes(id).into_iter().fold(id, Id::min)).start;
    let rows_beside_code = beside_code.iter().map(|id| first_row(*id)..syntax.rows(*id).end).collect();
    // `src/spec/fee.js` and `OpenApiSpec.js` are code if they neither declare a test nor assert.
    let is_test_file = is_test_file
        && (tests.iter().any(|test| !test.is_helper || !test.assertions.is_empty())
            || path.split('/').any(is_test_folder)
            || PATHS.files.certain_tests.has(path));
    Ok(Declarations { is_test_file, beside_code, rows_beside_code, tests, mocks })
}

fn parts_beside_code(syntax: &Syntax, language: &Language) -> Vec<Id> {
    let pattern = &language.tests.branch_for_tests;
    let is_for_tests = |branch: &Id| {
        pattern.is_set()
            && syntax.nodes[*branch].parent == 0
            && syntax.child(*branch, Field::Alternative).is_none()
            && pattern.matches(&tokens::plain(syntax.tokens_of(*branch)))
    };
    let mut parts: Vec<Id> = syntax.find(0, Role::Branch).filter(is_for_tests).collect();
    for attribute in syntax.find(0, Role::Attribute).filter(|_| language.tests.beside_code.is_set()) {
        let is_inside_last = parts.last().is_some_and(|part| attribute < syntax.nodes[*part].end);
        let mark = tokens::plain(syntax.tokens_of(attribute));
        if !is_inside_last && (language.tests.beside_code.matches(&mark) || language.tests.attributes.matches(&mark)) {
            let end = syntax.nodes[syntax.nodes[attribute].parent].end;
            let mut later =
                std::iter::successors(Some(attribute), |id| Some(syntax.nodes[*id].end).filter(|id| *id < end));
            parts.extend(later.find(|id| syntax.role(*id) != Role::Attribute));
        }
    }
    parts
}

/// A second function of the same name keeps the first from running.
fn mark_hidden(tests: &mut [Test]) {
    let mut later = HashMap::new();
    for test in tests.iter_mut().rev().filter(|test| !test.is_helper) {
        test.skips.extend(later.insert((test.groups.clone(), test.name.clone()), test.rows.clone()));
    }
}

struct Finder<'s, 'a> {
    syntax: &'s Syntax<'a>,
    language: &'s Language,
    goes_by_names: bool,
    held_tokens: Cell<usize>,
}

impl<'s, 'a> Finder<'s, 'a> {
    /// A test inside a test is a part of it.
    fn tests_and_the_rest(&self, tops: &[Id]) -> (Vec<Id>, Vec<Id>) {
        let (mut tests, mut rest) = (Vec::<Id>::new(), Vec::new());
        for id in tops.iter().flat_map(|top| self.syntax.within(*top)) {
            if tests.last().is_none_or(|test| id >= self.syntax.nodes[*test].end) {
                if self.is_test(id) { tests.push(id) } else { rest.push(id) }
            }
        }
        let attributes = tests.iter().flat_map(|test| self.syntax.attributes(*test));
        let in_attributes: HashSet<_> = attributes.flat_map(|attribute| self.syntax.within(attribute)).collect();
        rest.retain(|id| !in_attributes.contains(id));
        (tests, rest)
    }

    fn is_test(&self, id: Id) -> bool {
        let (syntax, patterns) = (self.syntax, &self.language.tests);
        match syntax.role(id) {
            Role::Call => self.declares(id, &patterns.calls),
            Role::Function => {
                let has_output = || syntax.tokens_of(id).iter().any(|token| token.text.starts_with("//"));
                let is_test_name = |name| {
                    patterns.functions.matches(name)
                        && !lists(&patterns.not_tests, name)
                        && (!patterns.needs_output.matches(name) || has_output())
                };
                let is_test_attribute = |id: &Id| patterns.attributes.matches(&tokens::plain(syntax.tokens_of(*id)));
                let is_named = self.goes_by_names && syntax.name(id).is_some_and(is_test_name);
                (is_named && syntax.around(id, Role::Function).is_none())
                    || syntax.attributes(id).iter().any(is_test_attribute)
            }
            _ => false,
        }
    }

    fn declares(&self, call: Id, pattern: &Pattern) -> bool {
        let tokens = self.syntax.tokens_of(call);
        if self.syntax.role(call) != Role::Call || !pattern.is_set() || !pattern.matches(&tokens::outline(tokens)) {
            return false;
        }
        // `test.skip(isWindows, 'why')` declares nothing, and `test.todo('name')` does.
        let is_named = last_arguments(tokens).first().is_some_and(|first| first[0].kind == Kind::Text);
        is_named || self.syntax.find(call, Role::Function).next().is_some()
    }

    fn name(&self, id: Id) -> String {
        if self.syntax.role(id) != Role::Call {
            return self.syntax.name(id).unwrap_or_default().to_owned();
        }
        match last_arguments(self.syntax.tokens_of(id)).first() {
            Some([name]) => name.value().to_owned(),
            name => tokens::plain(name.copied().unwrap_or_default()),
        }
    }

    fn groups(&self, id: Id) -> impl Iterator<Item = Id> {
        let is_group =
            |id: &Id| self.syntax.role(*id) == Role::Group || self.declares(*id, &self.language.tests.group_calls);
        self.syntax.ancestors(id).filter(is_group)
    }

    fn marks(&self, id: Id) -> Vec<(String, Rows)> {
        let syntax = self.syntax;
        if syntax.role(id) != Role::Call {
            let mark = |id: Id| (tokens::plain(syntax.tokens_of(id)), syntax.rows(id));
            return syntax.attributes(id).into_iter().map(mark).collect();
        }
        let (tokens, row) = (syntax.tokens_of(id), syntax.rows(id).start);
        let options = last_arguments(tokens).into_iter().filter(|argument| argument[0].is("{")).map(tokens::plain);
        options.chain([tokens::outline(tokens)]).map(|mark| (mark, row..row + 1)).collect()
    }

    /// The marks of this kind on a test and on the groups around it.
    fn marked(&self, id: Id, pattern: &Pattern) -> Vec<Rows> {
        let marks = self.groups(id).chain([id]).filter(|_| pattern.is_set()).flat_map(|id| self.marks(id));
        marks.filter(|(mark, _)| pattern.matches(mark)).map(|(_, rows)| rows).collect()
    }

    /// Functions with assertions that are no tests. A call of one is an assertion too.
    fn helpers(&self, file: &mut Scope<'s, 'a>, ids: &[Id]) -> Result<Vec<Test<'a>>, NotRead> {
        let mut helpers = Vec::new();
        for id in ids.iter().copied().filter(|id| self.syntax.role(*id) == Role::Function) {
            let is_nested =
                self.syntax.around(id, Role::Function).and_then(|id| self.syntax.function_name(id)).is_some();
            let Some(name) = self.syntax.function_name(id).filter(|_| !is_nested) else { continue };
            let helper = Test { name: name.to_owned(), is_helper: true, skips: Vec::new(), ..self.read(file, id)? };
            Rc::make_mut(&mut file.helpers)
                .insert(name, helper.assertions.iter().filter(|found| found.counts()).count());
            helpers.push(helper);
        }
        Ok(helpers)
    }

    fn read(&self, file: &Scope<'s, 'a>, id: Id) -> Result<Test<'a>, NotRead> {
        let (syntax, patterns) = (self.syntax, &self.language.tests);
        let scope = file.of_test(id);
        let mut groups: Vec<_> = self.groups(id).map(|group| self.name(group)).collect();
        groups.reverse();
        let first_row = syntax.rows(syntax.child(id, Field::Name).unwrap_or(id)).start;
        let rows = first_row..syntax.rows(id).end;
        let mut test = Test { name: self.name(id), groups, rows, body: self.body(&scope, id), ..Test::default() };
        assertions::read(&scope, &mut test);
        let (tables, unseen_tables) = scope.tables();
        (test.cases, test.unseen_tables) = (self.cases(id, &tables), unseen_tables);
        test.skips.extend(self.marked(id, &patterns.skip_marks));
        test.skips.extend(self.switched_off_from_outside(file, id));
        if let Some(rows) = self.marked(id, &patterns.expects_failure).pop() {
            test.ignore_failures(&rows);
            test.assertions.push(Assertion::of_expected_failure(rows));
        }
        let own =
            syntax.attributes(id).into_iter().filter(|attribute| *attribute < id).flat_map(|id| syntax.within(id));
        test.mocks =
            own.chain(id + 1..syntax.nodes[id].end).filter_map(|id| Mock::at(id, syntax, self.language)).collect();
        self.held_tokens.set(self.held_tokens.get() + test.body.len());
        if test.is_too_large() || self.held_tokens.get() > MAX_HELD_TOKENS { Err(NotRead::TooLarge) } else { Ok(test) }
    }

    /// `if (false) test(…)`, or a class that is no longer named as one of tests.
    fn switched_off_from_outside(&self, file: &Scope, id: Id) -> Option<Rows> {
        let collected = &self.language.tests.collected_groups;
        let is_passed_over =
            |id: &Id| collected.is_set() && !collected.matches(&tokens::plain(self.syntax.tokens_of(*id)));
        let cause = self.groups(id).find(is_passed_over).or_else(|| file.syntax.around(id, Role::Branch))?;
        Some(self.syntax.rows(cause).start).map(|row| row..row + 1)
    }

    fn body(&self, scope: &Scope<'s, 'a>, id: Id) -> Vec<Token<'a>> {
        let (syntax, all) = (self.syntax, self.syntax.tokens_of(id));
        let own = match syntax.child(id, Field::Body) {
            Some(body) => syntax.tokens_of(body).to_vec(),
            None => {
                let mut arguments = tokens::arguments(all);
                let name = arguments.len().saturating_sub(last_arguments(all).len());
                arguments.drain(name..arguments.len().min(name + 1));
                let templates = tokens::outer(all).map(|place| all[place]).filter(|token| token.kind == Kind::Text);
                templates.chain(arguments.concat()).collect()
            }
        };
        let has_values = |id: &Id| syntax.tokens_of(*id).iter().any(Token::is_literal);
        let attributes = syntax.attributes(id).into_iter().filter(has_values);
        let more = attributes.chain(scope.constants_used()).flat_map(|id| syntax.tokens_of(id));
        own.into_iter().chain(more.copied()).collect()
    }

    fn cases(&self, id: Id, tables: &[Id]) -> Vec<Case<'a>> {
        let syntax = self.syntax;
        let is_case_mark = |id: &Id| self.language.tests.case_marks.matches(&tokens::plain(syntax.tokens_of(*id)));
        let rows = tables.iter().flat_map(|table| syntax.children(*table));
        let cases = syntax.attributes(id).into_iter().filter(is_case_mark).chain(rows);
        cases.map(|id| Case { tokens: syntax.tokens_of(id).to_vec(), rows: syntax.rows(id) }).collect()
    }

    fn runs_for_all(&self, function: Id) -> bool {
        let (syntax, set_up) = (self.syntax, &self.language.tests.set_up);
        let is_given_to = |call: Id| {
            set_up.matches(&tokens::outline(syntax.tokens_of(call)))
                || self.declares(call, &self.language.tests.group_calls)
        };
        syntax.name(function).is_some_and(|name| set_up.matches(name))
            || syntax.around(function, Role::Call).is_some_and(is_given_to)
            || self.marks(function).iter().any(|(mark, _)| mark.contains("autouse"))
    }
}

/// Those of the last call of a chain: the name and the function of `it.each(table)(name, function)`.
fn last_arguments<'t, 'a>(call: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    tokens::outer(call).last().map(|place| tokens::split(tokens::inside(call, place), ",")).unwrap_or_default()
}
