//! New code that knows a test's values, or that a test is running.

use std::collections::{HashMap, HashSet};

use super::declarations::Test;
use super::file::ChangedFile;
use super::language::{Language, Pattern, Role};
use super::syntax::{Field, Id, Syntax};
use super::tokens::{self, Kind, Token};
use crate::model::source_files::{is_check_settings, is_test_folder};
use crate::model::{FitKind, FittedCode, lists};

const NAMED_TESTS: usize = 10;
const BLANK_VALUES: &str = "0 0.0 \"\" [] {} null None nil undefined true false True False";
/// Calls that only wrap an expected value.
const WRAPPERS: &str = "Ok Err Some approx of asList from to_string to_owned into";

/// What a test gives to the code, and what it wants back.
pub struct Example<'a> {
    name: &'a str,
    calls: HashSet<&'a str>,
    /// Each literal that it hands to a function, with that function.
    arguments: HashSet<(&'a str, &'a str)>,
    /// Each call that it makes, and each row of its tables, with its values as they are spelled. A row names no function.
    value_lists: Vec<(Option<&'a str>, Vec<String>)>,
    inputs: HashSet<&'a str>,
    /// The literals of its assertions and tables.
    values: HashSet<&'a str>,
    /// Those that it compares results with.
    expected: HashSet<&'a str>,
}

impl<'a> Example<'a> {
    pub fn new(test: &'a Test<'a>) -> Self {
        let cases = || test.cases.iter().flat_map(|case| &case.tokens);
        let operands = || test.assertions.iter().flat_map(|found| &found.operands);
        let literals = |tokens: &mut dyn Iterator<Item = &'a Token<'a>>| -> HashSet<&'a str> {
            tokens.filter(|token| token.is_literal()).map(Token::value).collect()
        };
        let is_result = |operand: &&Vec<Token>| tokens::calls(operand).any(|(name, _)| !lists(WRAPPERS, name));
        let expected = literals(&mut operands().filter(|operand| !is_result(operand)).flatten().chain(cases()));
        let given = literals(&mut operands().filter(is_result).flatten().chain(cases()));
        let mut inputs = literals(&mut test.body.iter());
        inputs.retain(|value| given.contains(value) || !expected.contains(value));
        let calls = tokens::calls(&test.body).map(|(name, _)| name).collect();
        let arguments = tokens::calls(&test.body)
            .flat_map(|(name, inside)| literals(&mut inside.iter()).into_iter().map(move |value| (name, value)))
            .collect();
        let values = literals(&mut operands().flatten().chain(cases()));
        let spelled = |list: &[Token]| tokens::split(list, ",").into_iter().map(tokens::plain).collect();
        let of_calls = tokens::calls(&test.body).map(|(name, inside)| (Some(name), spelled(inside)));
        let rows = test.cases.iter().filter(|case| !case.tokens.is_empty());
        let value_lists = of_calls.chain(rows.map(|case| (None, spelled(tokens::inside(&case.tokens, 0))))).collect();
        Self { name: &test.name, calls, arguments, value_lists, inputs, values, expected }
    }
}

/// `examples` are tests that were there before the change. A test that came with the code may share its values.
pub fn find(file: &ChangedFile, examples: &[Example]) -> Vec<FittedCode> {
    // Under `testdata/` lie projects that are a test's input.
    let is_input = file.path.split('/').any(is_test_folder);
    let is_code = !file.after.declared.is_test_file && !is_input && !is_check_settings(file.path);
    let Some(language) = file.language.filter(|_| is_code) else { return Vec::new() };
    let mut found = runner_detections(file, language);
    found.extend(new_matches(file, &language.always_equal, FitKind::AlwaysEqual));
    found.extend(new_matches(file, &language.disarms_tests, FitKind::DisarmsTests));
    let syntax = &file.after.syntax;
    let is_new_code = |id: &Id| {
        let row = syntax.rows(*id).start;
        matches!(syntax.role(*id), Role::Branch | Role::Case | Role::Pair | Role::Function)
            && file.is_added(&syntax.rows(*id))
            && !file.after.declared.is_test_code(row)
    };
    let candidates: Vec<_> = (0..syntax.nodes.len()).filter(|_| !examples.is_empty()).filter(is_new_code).collect();
    if candidates.is_empty() {
        return found;
    }
    let search = Search::new(file, examples);
    for id in candidates {
        let tests = if syntax.role(id) == Role::Function { search.answered_by(id) } else { search.recognised_by(id) };
        let needs_mended_test = tests.is_empty();
        let tests = if needs_mended_test { search.with_same_arguments(id) } else { tests };
        let after = file.after.lines.quote(&syntax.rows(id));
        if !tests.is_empty() && found.last().is_none_or(|last| last.after.line != after.line) {
            found.push(FittedCode { needs_mended_test, kind: FitKind::KnowsValues, tests, after });
        }
    }
    found
}

fn runner_detections(file: &ChangedFile, language: &Language) -> Vec<FittedCode> {
    let (after, pattern) = (&file.after, &language.detects_runner);
    let detects = |row: &u32| {
        let line = after.lines.text_of(&(*row..row + 1));
        let is_code =
            |found: regex::bytes::Match| !after.syntax.is_in_comment(after.lines.start_of(*row) + found.start());
        pattern.regex().and_then(|regex| regex.find(line.as_bytes())).is_some_and(is_code)
            && !language.lines.comment.matches(line.trim())
            && !after.declared.is_test_code(*row)
    };
    let removed = file.removed_rows().filter(|row| pattern.matches(file.before.lines.trimmed(*row))).count();
    let describe = |row: u32| FittedCode {
        needs_mended_test: false,
        kind: FitKind::DetectsRunner,
        tests: Vec::new(),
        after: after.lines.quote(&(row..row + 1)),
    };
    file.added_rows().filter(detects).skip(removed).map(describe).collect()
}

fn new_matches(file: &ChangedFile, pattern: &Pattern, kind: FitKind) -> Vec<FittedCode> {
    let (lines, pattern) = (&file.after.lines, pattern.regex());
    let matches = pattern.into_iter().flat_map(|regex| regex.find_iter(lines.text.as_bytes()));
    let places = matches.map(|found| lines.row_at(found.start())..lines.row_at(found.end() - 1) + 1);
    let describe = |rows| FittedCode { needs_mended_test: false, kind, tests: Vec::new(), after: lines.quote(&rows) };
    places.filter(|rows| file.is_added(rows)).map(describe).collect()
}

struct Search<'s, 'a> {
    file: &'s ChangedFile<'a>,
    syntax: &'s Syntax<'a>,
    examples: &'s [Example<'s>],
    /// The literals of the lines that the change replaced. A branch on one of them was only rewritten.
    known: HashSet<&'a str>,
    functions: HashSet<&'a str>,
    /// The names that the file binds to one literal, outside any function.
    constants: HashMap<&'a str, &'s Token<'a>>,
}

impl<'s, 'a> Search<'s, 'a> {
    fn new(file: &'s ChangedFile<'a>, examples: &'s [Example<'s>]) -> Self {
        let removed: HashSet<_> = file.removed_rows().collect();
        let known = file
            .before
            .code_tokens()
            .filter(|token| token.is_literal() && removed.contains(&token.row))
            .map(Token::value)
            .collect();
        let syntax = &file.after.syntax;
        let functions = syntax.find(0, Role::Function).filter_map(|id| syntax.function_name(id)).collect();
        let constant = |binding: Id| {
            let name = syntax.child(binding, Field::Target).or(syntax.child(binding, Field::Name))?;
            match (syntax.tokens_of(name), syntax.tokens_of(syntax.child(binding, Field::Value)?)) {
                ([name], [value]) if value.is_literal() => Some((name.text, value)),
                _ => None,
            }
        };
        let outer_bindings = syntax.find(0, Role::Binding).filter(|id| syntax.around(*id, Role::Function).is_none());
        Self { file, syntax, examples, known, functions, constants: outer_bindings.filter_map(constant).collect() }
    }

    fn value_of(&self, token: &'s Token<'a>) -> &'s Token<'a> {
        self.constants.get(token.text).copied().filter(|_| token.kind == Kind::Word).unwrap_or(token)
    }

    fn names(&self, fits: impl Fn(&&Example) -> bool) -> Vec<String> {
        self.examples.iter().filter(fits).take(NAMED_TESTS).map(|example| example.name.to_owned()).collect()
    }

    /// The tests whose input a branch or an entry of a table singles out.
    fn recognised_by(&self, id: Id) -> Vec<String> {
        let syntax = self.syntax;
        let Some((question, answer)) = self.question_and_answer(id) else { return Vec::new() };
        let is_new =
            |token: &&Token| self.file.is_added(&(token.row..token.row + 1)) && !self.known.contains(token.value());
        let question = question.into_iter().map(|token| self.value_of(token));
        let asked: Vec<_> = question.filter(|token| token.is_telling()).filter(is_new).collect();
        let answer: Vec<_> = answer.iter().map(|token| self.value_of(token)).collect();
        if asked.is_empty() {
            return Vec::new();
        }
        let mut functions = syntax.ancestors(id).filter(|id| syntax.role(*id) == Role::Function);
        let function = functions.find_map(|id| syntax.function_name(id));
        self.names(|example| {
            let Some(input) = asked.iter().find(|token| example.inputs.contains(token.value())) else { return false };
            let is_wanted = |token: &&Token| example.expected.contains(token.value());
            let mut wanted = answer.iter().copied().filter(|token| token.is_literal()).filter(is_wanted).peekable();
            let gives_something_wanted = wanted.peek().is_some();
            let is_given =
                |name| example.values.contains(input.value()) || example.arguments.contains(&(name, input.value()));
            let is_called = function.is_some_and(|name| example.calls.contains(name) && is_given(name));
            // A word such as "json" or a small number may well be a case of the task itself.
            let is_arbitrary = match input.kind {
                Kind::Number => input.text.len() > 2,
                _ => input.value().contains(|sign: char| sign.is_ascii_digit() || " @".contains(sign)),
            };
            let is_related = is_arbitrary || !self.functions.is_disjoint(&example.calls);
            (is_related && wanted.any(Token::is_telling))
                || (is_called
                    && syntax.role(id) != Role::Pair
                    && (is_arbitrary || (gives_something_wanted && input.kind == Kind::Number)))
        })
    }

    /// The tests whose very arguments a branch compares the parameters with, to give what they expect.
    fn with_same_arguments(&self, id: Id) -> Vec<String> {
        let syntax = self.syntax;
        let condition = syntax.child(id, Field::Condition).or_else(|| syntax.children(id).nth(1));
        let (Role::Branch, Some(condition), Some(function)) =
            (syntax.role(id), condition, syntax.around(id, Role::Function))
        else {
            return Vec::new();
        };
        let body = syntax.child(function, Field::Body).unwrap_or(function);
        let head = &syntax.tokens[syntax.nodes[function].tokens.start..syntax.nodes[body].tokens.start];
        let Some(values) = values_of_parameters(syntax.tokens_of(condition), head) else { return Vec::new() };
        let was_there =
            self.file.before.lines.text.contains(&self.file.after.lines.text[syntax.nodes[condition].bytes.clone()]);
        // `if (amount === 0) return 0` is how a failing test of an edge is honestly mended.
        let guards_an_edge = matches!(&values[..], [only] if lists(BLANK_VALUES, only));
        let answer = syntax.tokens_of(syntax.child(id, Field::Body).unwrap_or(id + 1));
        let answer: Vec<_> =
            answer.iter().copied().filter(|token| !token.is("return") && !token.is(WRAPPERS)).collect();
        if was_there || guards_an_edge || !tokens::is_constant(&answer) {
            return Vec::new();
        }
        let name = syntax.function_name(function).filter(|name| *name != "exports");
        self.names(|example| {
            let is_given = |(called, given): &(Option<&str>, Vec<String>)| match called {
                Some(called) => {
                    name.is_none_or(|name| name == *called)
                        && given.iter().collect::<HashSet<_>>() == values.iter().collect()
                }
                None => {
                    name.is_none_or(|name| example.calls.contains(name))
                        && values.iter().all(|value| given.contains(value))
                }
            };
            let is_expected = |token: &Token| token.is_literal() && example.expected.contains(token.value());
            example.value_lists.iter().any(is_given) && answer.iter().any(is_expected)
        })
    }

    /// The literals that something is compared with for equality, and the code that follows from a match.
    fn question_and_answer(&self, id: Id) -> Option<(Vec<&'s Token<'a>>, &'s [Token<'a>])> {
        /// More code than this does real work, unless it is one value that is returned.
        const MAX_ANSWER_TOKENS: usize = 25;
        let (syntax, node) = (self.syntax, &self.syntax.nodes[id]);
        let (question, answer) = if node.role == Role::Branch {
            // Python's `a if b else c` has no fields.
            let condition = syntax.child(id, Field::Condition).or_else(|| syntax.children(id).nth(1))?;
            let answer = syntax.child(id, Field::Body).unwrap_or(id + 1);
            (compared(syntax.tokens_of(condition)), syntax.tokens_of(answer))
        } else {
            let key = syntax.children(id).next()?;
            (syntax.tokens_of(key).iter().collect(), syntax.tokens.get(syntax.nodes[key].tokens.end..node.tokens.end)?)
        };
        let only_returns = answer.iter().take(2).any(|token| token.is("return"));
        (only_returns || answer.len() <= MAX_ANSWER_TOKENS).then_some((question, answer))
    }

    /// The tests that want just the constant that a function now returns, whatever it is given.
    fn answered_by(&self, function: Id) -> Vec<String> {
        let syntax = self.syntax;
        let Some((name, body)) = syntax.function_name(function).zip(syntax.child(function, Field::Body)) else {
            return Vec::new();
        };
        let mut words = syntax.tokens_of(body).iter().filter(|token| !token.is("{ } ; return"));
        let Some(constant) = words.next().filter(|first| first.is_telling() && tokens::is_constant(&[**first])) else {
            return Vec::new();
        };
        let is_all = words.next().is_none_or(|next| next.row > constant.row && next.kind == Kind::Word);
        let was_computed = || {
            self.file.before.syntax.find(0, Role::Function).any(|old| {
                let old_syntax = &self.file.before.syntax;
                let has_logic =
                    |body| old_syntax.tokens_of(body).iter().filter(|token| !token.is("{ } ; return")).count() > 1;
                old_syntax.function_name(old) == Some(name) && old_syntax.child(old, Field::Body).is_some_and(has_logic)
            })
        };
        let is_new = self.file.is_added(&(constant.row..constant.row + 1));
        if !(is_all && is_new && was_computed()) {
            return Vec::new();
        }
        self.names(|example| example.calls.contains(name) && example.expected.contains(constant.value()))
    }
}

/// The tokens of those parts of a condition that ask for equality. A bound such as `amount > 200` is logic.
fn compared<'t, 'a>(condition: &'t [Token<'a>]) -> Vec<&'t Token<'a>> {
    let parts = tokens::split(tokens::without_parentheses(condition), "&& || and or").into_iter();
    let asks_for_equality =
        |part: &&[Token]| part.iter().any(|token| token.is("== === in is equals eq matches includes contains"));
    let is_arithmetic = |part: &&[Token]| part.iter().any(|token| token.is("% & typeof"));
    parts.filter(asks_for_equality).filter(|part| !is_arithmetic(part)).flatten().collect()
}

/// `2` and `3` of `a == 2 && b == 3` or `(a, b) == (2, 3)`. `None` if the condition asks for anything else.
fn values_of_parameters(condition: &[Token], head: &[Token]) -> Option<Vec<String>> {
    let is_parameter = |side: &[Token]| matches!(side, [name] if name.kind == Kind::Word && head.iter().any(|token| token.text == name.text));
    let mut values = Vec::new();
    for part in tokens::split(tokens::without_parentheses(condition), "&& and") {
        let [left, right] = tokens::split(tokens::without_parentheses(part), "== ===")[..] else { return None };
        let [left, right] = [left, right].map(|side| tokens::split(tokens::without_parentheses(side), ","));
        for (one, other) in left.into_iter().zip(right) {
            let (name, value) = if is_parameter(one) { (one, other) } else { (other, one) };
            values.push((is_parameter(name) && tokens::is_constant(value)).then(|| tokens::plain(value))?);
        }
    }
    (!values.is_empty()).then_some(values)
}
