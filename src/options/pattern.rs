//! A user's regular expression, written as for JavaScript and run in linear time.

use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern {
    source: String,
    regex: Regex,
}

impl Pattern {
    /// Matching time grows with the compiled size, so this also bounds the work per byte of text.
    const MAX_COMPILED_BYTES: usize = 4 << 20;

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn regex(&self) -> &Regex {
        &self.regex
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;
    fn try_from(source: String) -> Result<Self, String> {
        let built = RegexBuilder::new(&from_javascript(&source)).size_limit(Self::MAX_COMPILED_BYTES).build();
        built.map(|regex| Self { source, regex }).map_err(|error| {
            let cause = error.to_string();
            format!("a regular expression ({})", cause.lines().last().unwrap_or_default().trim_start_matches("error: "))
        })
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.source
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

/// In JavaScript `\b`, `\w` and `\d` are ASCII, so `\bKEY1\b` is found in Chinese text. It also takes more signs literally.
fn from_javascript(source: &str) -> String {
    let (mut out, mut rest, mut in_class) = (String::new(), source, false);
    while let Some(first) = rest.chars().next() {
        let escaped = rest.strip_prefix('\\').and_then(|after| after.chars().next());
        let after_class_escape = in_class && [":]]", r"\s", r"\S"].iter().any(|end| out.ends_with(end));
        let braced = |from: usize| {
            rest[from..].strip_prefix('{').and_then(|inner| inner.split_once('}')).map(|(inner, _)| inner)
        };
        let (length, replacement) = match (first, escaped) {
            (_, Some('b')) if !in_class => (2, Some(r"(?-u:\b)")),
            (_, Some('B')) if !in_class => (2, Some(r"(?-u:\B)")),
            (_, Some('w')) => (2, Some("[[:word:]]")),
            (_, Some('W')) => (2, Some("[[:^word:]]")),
            (_, Some('d')) => (2, Some("[[:digit:]]")),
            (_, Some('D')) => (2, Some("[[:^digit:]]")),
            (_, Some('<')) => (2, Some("<")),
            (_, Some('>')) => (2, Some(">")),
            (_, Some('p' | 'P' | 'u')) => (braced(2).map_or(2, |name| name.len() + 4), None),
            (_, Some(letter)) => (1 + letter.len_utf8(), None),
            ('[', _) if in_class => (1, Some(r"\[")),
            ('&', _) if in_class => (1, Some(r"\&")),
            ('-', _) if after_class_escape => (1, Some(r"\-")),
            ('[', _) if rest.starts_with("[^]") => (3, Some(r"[\s\S]")),
            ('[' | ']', _) => {
                in_class = first == '[';
                (1, None)
            }
            ('{', _) if !braced(0).is_some_and(is_count) => (1, Some(r"\{")),
            _ => (first.len_utf8(), None),
        };
        out.push_str(replacement.unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    out
}

fn is_count(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b',')
}

#[cfg(test)]
#[test]
fn a_pattern_finds_what_it_does_in_javascript() {
    for (source, text, expected) in [
        (r"\bACME\d+\b", "密钥是ACME123，", "ACME123"),
        (r"[\w-.]+@x", "说a-b.c@x", "a-b.c@x"),
        (r"key={[a-z]{2,}}", "key={abc}", "key={abc}"),
        (r"a[^]b", "a\nb", "a\nb"),
        (r"[a-z[]+x", "1a[x", "a[x"),
        (r"\<\p{Han}+\\d[^\d\s]", "<密\\dq", "<密\\dq"),
    ] {
        let pattern = Pattern::try_from(source.to_owned()).unwrap();
        assert_eq!(pattern.regex().find(text).map(|found| found.as_str()), Some(expected), "{source}");
    }
}
