//! Code as a row of tokens. Expressions are read from these, since the inside of a Rust macro has no tree.

use std::collections::HashSet;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::model::lists;

/// Patterns look at no more of a spelling than this.
const SPELLED_BYTES: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Text,
    Number,
    Constant,
    Sign,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub kind: Kind,
    pub row: u32,
    /// For an opening bracket, how many tokens later it closes.
    pub span: u32,
}

impl<'a> Token<'a> {
    /// A token that is no string.
    pub fn new(text: &'a str, row: u32) -> Self {
        let kind = match text.chars().next() {
            Some('0'..='9') => Kind::Number,
            Some(first) if first.is_alphabetic() || "_$".contains(first) => Kind::Word,
            _ => Kind::Sign,
        };
        Self { text, kind, row, span: 0 }
    }

    /// For a string, what is between its quotes.
    pub fn value(&self) -> &'a str {
        match self.kind {
            Kind::Text => {
                let quoted = self.text.trim_start_matches(|first: char| first.is_ascii_alphabetic());
                let quoted = quoted.trim_matches('#');
                quoted.chars().next().map_or(quoted, |quote| quoted.trim_matches(quote))
            }
            _ => self.text,
        }
    }

    pub fn is_literal(&self) -> bool {
        matches!(self.kind, Kind::Text | Kind::Number | Kind::Constant)
    }

    /// A value that is unlikely to be in two places by chance, unlike 0, 1, `true` or an empty string.
    pub fn is_telling(&self) -> bool {
        match self.kind {
            Kind::Number => !matches!(number(self.text), Some(0.0 | 1.0)),
            Kind::Text => self.value().trim().len() > 1,
            _ => false,
        }
    }

    pub fn is(&self, signs: &str) -> bool {
        self.kind != Kind::Text && lists(signs, self.text)
    }

    /// Formatters add and remove these.
    fn is_punctuation(&self) -> bool {
        self.kind == Kind::Sign && matches!(self.text, "," | ";" | "(" | ")" | "{" | "}")
    }
}

pub fn number(text: &str) -> Option<f64> {
    text.replace('_', "").parse().ok()
}

pub fn pair_brackets(tokens: &mut [Token]) {
    let mut open = Vec::new();
    for place in 0..tokens.len() {
        match (tokens[place].kind, tokens[place].text) {
            (Kind::Sign, "(" | "[" | "{") => open.push(place),
            (Kind::Sign, ")" | "]" | "}") => {
                if let Some(start) = open.pop() {
                    tokens[start].span = (place - start) as u32;
                }
            }
            _ => {}
        }
    }
}

/// The places of the tokens that are in no brackets. An opening bracket stands for all that it holds.
pub fn outer(tokens: &[Token]) -> impl Iterator<Item = usize> {
    let next = |place: &usize| Some(place + tokens[*place].span as usize + 1).filter(|next| *next < tokens.len());
    std::iter::successors((!tokens.is_empty()).then_some(0), next)
}

pub fn inside<'t, 'a>(tokens: &'t [Token<'a>], opening: usize) -> &'t [Token<'a>] {
    tokens.get(opening + 1..opening + tokens[opening].span as usize).unwrap_or_default()
}

pub fn split<'t, 'a>(tokens: &'t [Token<'a>], signs: &str) -> Vec<&'t [Token<'a>]> {
    let ends = outer(tokens).filter(|place| tokens[*place].is(signs)).chain([tokens.len()]);
    let parts = ends.scan(0, |start, end| Some(&tokens[std::mem::replace(start, end + 1)..end]));
    parts.filter(|part| !part.is_empty()).collect()
}

/// The arguments of all calls of a chain: `a` and `b` for `expect(a).toBe(b)`.
pub fn arguments<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    outer(tokens).filter(|place| tokens[*place].is("(")).flat_map(|place| split(inside(tokens, place), ",")).collect()
}

pub fn without_parentheses<'t, 'a>(mut tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    while tokens.first().is_some_and(|first| first.is("(") && first.span as usize + 1 == tokens.len()) {
        tokens = inside(tokens, 0);
    }
    tokens
}

/// Each name that is called, with what it is given.
pub fn calls<'t, 'a>(tokens: &'t [Token<'a>]) -> impl Iterator<Item = (&'a str, &'t [Token<'a>])> {
    let is_call = |place: &usize| tokens[place - 1].kind == Kind::Word && tokens[*place].text == "(";
    (1..tokens.len()).filter(is_call).map(|place| (tokens[place - 1].text, inside(tokens, place)))
}

/// It has no names in it, so its value is fixed.
pub fn is_constant(tokens: &[Token]) -> bool {
    tokens.iter().all(|token| token.kind != Kind::Word && !(token.kind == Kind::Text && token.text.contains('{')))
}

/// What is left of each token when formatting is taken away.
pub fn words<'t, 'a: 't>(tokens: impl IntoIterator<Item = &'t Token<'a>>) -> impl Iterator<Item = &'a str> {
    tokens.into_iter().filter(|token| !token.is_punctuation()).map(Token::value)
}

pub fn fingerprint<'t, 'a: 't>(tokens: impl IntoIterator<Item = &'t Token<'a>>) -> u64 {
    words(tokens).fold(0, |hash, word| xxh3_64_with_seed(word.as_bytes(), hash))
}

pub fn plain(tokens: &[Token]) -> String {
    let mut spelling = String::new();
    for (place, token) in tokens.iter().enumerate() {
        let is_last_comma = token.is(",") && tokens.get(place + 1).is_some_and(|next| next.is(") ] }"));
        match token.kind {
            _ if spelling.len() > SPELLED_BYTES => break,
            _ if is_last_comma || token.is(";") => {}
            Kind::Text => spelling.extend(["\"", token.value(), "\""]),
            _ => append(&mut spelling, token),
        }
    }
    spelling
}

pub fn outline(tokens: &[Token]) -> String {
    let mut spelling = String::new();
    for token in outer(tokens).map(|place| &tokens[place]) {
        match token.kind {
            _ if spelling.len() > SPELLED_BYTES => break,
            _ if token.span > 0 => spelling.push_str("()"),
            Kind::Text => spelling.push('"'),
            _ if token.text == ";" || (spelling.is_empty() && token.text == "await") => {}
            _ => append(&mut spelling, token),
        }
    }
    spelling
}

fn append(spelling: &mut String, token: &Token) {
    if token.kind != Kind::Sign && spelling.ends_with(|last: char| last.is_alphanumeric() || last == '_') {
        spelling.push(' ');
    }
    spelling.push_str(token.text);
}

pub fn literals<'t>(tokens: impl Iterator<Item = &'t Token<'t>>) -> HashSet<&'t str> {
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
