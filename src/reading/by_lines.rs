//! Tokens and tests of a language for which we have no grammar.

use std::sync::LazyLock;

use regex::Regex;

use super::assertions::{Assertion, Strictness};
use super::declarations::{Declarations, Test, may_be_test_file, rows_matching};
use super::language::{Language, Pattern, group};
use super::lines::{Lines, indentation};
use super::tokens::{self, Kind, Token};
use crate::model::NotRead;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[0-9A-Za-z_]+|[^ \t\r]"#).expect("the pattern is tested")
});

pub fn read<'a>(
    path: &str,
    lines: &Lines<'a>,
    language: &Language,
) -> Result<(Vec<Token<'a>>, Declarations<'a>), NotRead> {
    let is_code = |row: &u32| !language.lines.comment.matches(lines.trimmed(*row));
    let tokens: Vec<_> =
        (0..lines.count()).filter(is_code).flat_map(|row| tokens_of(lines.trimmed(row), row)).collect();
    let mut declared =
        Declarations { is_test_file: may_be_test_file(path, lines.text, language), ..Declarations::default() };
    if declared.is_test_file {
        declared.tests = tests(lines, language);
    }
    if declared.tests.iter().any(Test::is_too_large) { Err(NotRead::TooLarge) } else { Ok((tokens, declared)) }
}

pub fn tokens_of(line: &str, row: u32) -> impl Iterator<Item = Token<'_>> {
    TOKEN.find_iter(line).map(move |found| match Token::new(found.as_str(), row) {
        token if token.text.len() > 1 && token.text.starts_with(['"', '\'']) => Token { kind: Kind::Text, ..token },
        token => token,
    })
}

fn name_in<'a>(line: &'a str, pattern: &Pattern) -> Option<&'a str> {
    let captures = pattern.captures(line)?;
    ["name", "quoted", "other"].iter().find_map(|name| group(&captures, name))
}

fn tests<'a>(lines: &Lines<'a>, language: &Language) -> Vec<Test<'a>> {
    let (patterns, skips_of_file) = (&language.lines, rows_matching(lines, &language.tests.file_skips));
    let (mut tests, mut skips, mut follows_attribute) = (Vec::new(), Vec::new(), false);
    let mut row = 0;
    while row < lines.count() {
        let line = lines.trimmed(row);
        follows_attribute |= patterns.attribute.matches(line);
        if patterns.skips_next.matches(line) {
            skips.push(row..row + 1);
        }
        let declaration = if follows_attribute { &patterns.function } else { &patterns.test };
        let Some(name) = name_in(line, declaration).filter(|_| !patterns.comment.matches(line)) else {
            row += 1;
            continue;
        };
        skips.extend(skips_of_file.iter().cloned());
        let rows = row..end_of_block(lines, row);
        let mut test = Test { name: name.to_owned(), skips: std::mem::take(&mut skips), rows, ..Test::default() };
        read_body(&mut test, lines, language);
        (row, follows_attribute) = (test.rows.end, false);
        tests.push(test);
    }
    tests
}

/// A block ends where the indentation is back to that of its first line. A brace may open it on a line of its own.
fn end_of_block(lines: &Lines, first: u32) -> u32 {
    let depth = |row: u32| indentation(lines.text_of(&(row..row + 1)));
    let is_outside = |row: &u32| !matches!(lines.trimmed(*row), "" | "{") && depth(*row) <= depth(first);
    (first + 1..lines.count()).find(is_outside).unwrap_or(lines.count())
}

fn read_body<'a>(test: &mut Test<'a>, lines: &Lines<'a>, language: &Language) {
    for row in test.rows.clone().filter(|row| !language.lines.comment.matches(lines.trimmed(*row))) {
        let line = lines.trimmed(row);
        let tokens: Vec<_> = tokens_of(line, row).filter(|token| token.value() != test.name).collect();
        if language.lines.skips.matches(line) {
            test.skips.push(row..row + 1);
        } else if language.lines.assertion.matches(line) {
            let (rows, fingerprint) = (row..row + 1, tokens::fingerprint(&tokens));
            let (strictness, operands) = (Strictness::Partial, vec![tokens.clone()]);
            test.assertions.push(Assertion { rows, fingerprint, strictness, operands, ..Assertion::default() });
        }
        test.body.extend(tokens);
    }
}
