//! The runners' patterns. There are hundreds, and an output can match few, so each is compiled only once an output has
//! a word that its matches must have.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::OnceLock;

use regex::bytes::{Captures, Regex};
use regex_syntax::hir::{Hir, HirKind};
use serde::Deserialize;

use super::catalog;

/// `^` and `$` are a line's, and classes are ASCII, which keeps the compiled patterns small.
const MODE: &str = "(?m-u)";

#[derive(Debug, Default, Deserialize)]
pub struct Patterns(pub(super) Vec<Pattern>);

impl Patterns {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Debug, Deserialize)]
#[serde(from = "String")]
pub struct Pattern {
    source: String,
    /// Its place among all runners' patterns.
    pub(super) number: usize,
    regex: OnceLock<Regex>,
}

impl From<String> for Pattern {
    fn from(source: String) -> Self {
        Self { source: format!("{MODE}{source}"), number: 0, regex: OnceLock::new() }
    }
}

impl Pattern {
    pub(super) fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| Regex::new(&self.source).expect("a built-in pattern"))
    }

    /// Every match has one of these.
    pub(super) fn required_words(&self) -> Vec<Vec<u8>> {
        let syntax = regex_syntax::ParserBuilder::new().utf8(false).build().parse(&self.source);
        let words = syntax.ok().as_ref().and_then(required_words);
        words.unwrap_or_else(|| panic!("not a valid pattern with some literal text: {}", self.source))
    }
}

fn required_words(syntax: &Hir) -> Option<Vec<Vec<u8>>> {
    let shortest = |words: &Vec<Vec<u8>>| words.iter().map(|word| word.trim_ascii().len()).min();
    match syntax.kind() {
        HirKind::Literal(literal) => Some(vec![literal.0.to_vec()]),
        HirKind::Capture(group) => required_words(&group.sub),
        HirKind::Repetition(repeated) if repeated.min > 0 => required_words(&repeated.sub),
        HirKind::Concat(parts) => parts.iter().filter_map(required_words).max_by_key(shortest),
        HirKind::Alternation(choices) => Some(choices.iter().map(required_words).collect::<Option<Vec<_>>>()?.concat()),
        HirKind::Empty | HirKind::Class(_) | HirKind::Look(_) | HirKind::Repetition(_) => None,
    }
}

/// A command's output, with the patterns that can match it.
pub struct Printed<'a> {
    pub text: &'a str,
    may_match: Rc<[bool]>,
}

/// Which patterns can match one text, kept so that the text is searched for their words only once.
#[derive(Default)]
pub struct Sieve(OnceCell<Rc<[bool]>>);

impl<'a> Printed<'a> {
    pub fn new(text: &'a str) -> Self {
        Self::sifted(text, &Sieve::default())
    }

    /// `sieve` is used for no other text.
    pub fn sifted(text: &'a str, sieve: &Sieve) -> Self {
        let sift = || if text.is_empty() { Rc::default() } else { catalog().possible_patterns(text).into() };
        Self { text, may_match: sieve.0.get_or_init(sift).clone() }
    }

    fn possible<'p>(&self, patterns: &'p Patterns) -> impl Iterator<Item = &'p Regex> {
        patterns.0.iter().filter(|pattern| self.may_match.get(pattern.number) == Some(&true)).map(Pattern::regex)
    }

    pub fn has(&self, patterns: &Patterns) -> bool {
        self.possible(patterns).any(|regex| regex.is_match(self.text.as_bytes()))
    }

    /// In order. Of two that overlap, the one that starts first stands.
    pub fn find(&self, patterns: &Patterns) -> Vec<Found<'a>> {
        let mut found = Vec::new();
        for regex in self.possible(patterns) {
            found.extend(regex.captures_iter(self.text.as_bytes()).map(|groups| Found::of(regex, &groups, self.text)));
        }
        found.sort_by_key(|one| one.start);
        found.dedup_by(|later, earlier| later.start < earlier.end);
        found
    }
}

pub struct Found<'a> {
    pub start: usize,
    pub end: usize,
    groups: Vec<(String, &'a str)>,
}

impl<'a> Found<'a> {
    fn of(regex: &Regex, captures: &Captures, text: &'a str) -> Self {
        let group = |name: &str| Some((name.to_owned(), text.get(captures.name(name)?.range())?));
        let whole = captures.get_match();
        Self {
            start: whole.start(),
            end: whole.end(),
            groups: regex.capture_names().flatten().filter_map(group).collect(),
        }
    }

    /// The first group whose name starts so, since a pattern cannot give two the same name.
    pub fn text(&self, name: &str) -> Option<&'a str> {
        self.groups.iter().find(|(group, _)| group.starts_with(name)).map(|(_, text)| text.trim())
    }

    /// The sum of the groups whose names start so, such as `failed` and `failed_errors`. A word counts as one.
    pub fn count(&self, name: &str) -> Option<u64> {
        let groups = self.groups.iter().filter(|(group, _)| group.starts_with(name));
        groups.map(|(_, text)| text.parse().unwrap_or(1)).reduce(u64::saturating_add)
    }
}
