//! The literals that an assertion or a comparison holds against something with a secret's name.

use memchr::memmem;

use super::Span;
use super::names::is_secret_name;
use super::pattern::Pattern;
use super::values::{is_placeholder, stands_alone};

/// What follows a name that is compared as a whole: `cfg.apiKey)`, `env["API_KEY"] ==`, `getPassword().equals`.
static OPERAND_END: Pattern = Pattern::new(
    r#"^(?:["'][\])]|\(\))?[!?]?(?:[ \t]*(?:[),;]|[=!]=|\r?\n|\z)|\.\w+[ .(]| (?:to|should\w*|must\w*|is|in|eq)\b)"#,
);
static COMPARISON: Pattern = Pattern::new(r"(?i)assert|expect|should|require\.|equal|\bt\.is\(|[=!]==?[ \t]");
/// One word in quotes. The statement may itself lie in a string, so quotes cannot be counted from its start.
static LITERAL: Pattern = Pattern::new(r#"[\s(,=\[{][a-z@]?["'`]([^\s"'`]+)["'`]"#);

/// How far from the name its statement is followed.
const REACH: usize = 300;
const SHORTEST_PASSPHRASE: usize = 16;
const MAX_REPEATED: usize = 16;

/// `name` ends at `name_end`.
pub fn literals_beside(text: &str, name: &str, name_end: usize) -> Vec<Span> {
    if OPERAND_END.end_from(text, name_end).is_none() {
        return Vec::new();
    }
    let statement = statement_around(text, name_end);
    let code = &text[statement.clone()];
    if !COMPARISON.regex().is_match(code.as_bytes()) {
        return Vec::new();
    }
    let is_secret = |value: &str| {
        let is_passphrase = value.len() >= SHORTEST_PASSPHRASE && value.contains('-') && !value.contains('/');
        (stands_alone(name, value) || is_passphrase) && !is_placeholder(value) && !names_a_field(value)
    };
    let literals = LITERAL.groups(code).map(|span| statement.start + span.start..statement.start + span.end);
    literals.filter(|span| text.get(span.clone()).is_some_and(is_secret)).collect()
}

/// A runner prints the literal again with no name beside it, as in `Expected: "…"`.
pub fn repeats(text: &str, literals: &[Span]) -> Vec<Span> {
    let values: indexmap::IndexSet<_> = literals.iter().filter_map(|span| text.get(span.clone())).collect();
    let odd = values.into_iter().filter(|value| !value.bytes().all(|byte| byte.is_ascii_lowercase()));
    odd.take(MAX_REPEATED)
        .flat_map(|value| memmem::find_iter(text.as_bytes(), value).map(|start| start..start + value.len()))
        .collect()
}

/// `env["API_KEY"]`
fn names_a_field(value: &str) -> bool {
    is_secret_name(value) && value.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_-.".contains(&byte))
}

/// The line, with those that a formatter wrapped it into.
fn statement_around(text: &str, at: usize) -> Span {
    let near = text.ceil_char_boundary(at.saturating_sub(REACH))..text.floor_char_boundary(at + REACH);
    let ends_statement = |line_break: &usize| !text[near.start..*line_break].trim_end().ends_with(['(', ',']);
    let line_breaks = || memchr::memchr_iter(b'\n', text[near.clone()].as_bytes()).map(|offset| near.start + offset);
    let start = line_breaks().filter(|line_break| *line_break < at).rfind(ends_statement);
    let end = line_breaks().filter(|line_break| *line_break >= at).find(ends_statement);
    start.map_or(near.start, |line_break| line_break + 1)..end.unwrap_or(near.end)
}
