//! Built-in patterns, each compiled when a text first needs it.

use std::sync::OnceLock;

use regex::bytes::Regex;

use super::Span;

/// What `read`, `cat -n`, `grep` and `diff` put before a line: `12: `, `12\t`, `12→`, `a.yml-12-`, `a.yml:`, `+`, `-`.
/// A line that is commented out has a `#` too.
const GUTTER: &str =
    r"(?:[ \t]*(?:Line |[\w./-]+[:-])?\d+(?:[:\t-]| ?(?:\||(?u:[→│])))|[\w./-]*\.\w+[:-]|\+|-)?(?: *#)?";

/// The names that a pattern may use, each made only of those below it.
const PARTS: [(&str, &str); 10] = [
    // A key starts a word, which keeps `risk-adjusted` readable. So does an escape in JSON or a URL.
    ("{start}", r"(?:^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-F]{2})"),
    // More of the same shell command, up to the start of a word.
    ("{words}", r"(?:\.exe)?(?:[ \t](?:[^\n|;&]|\\{break})*?)?[ \t]"),
    // White space, over a few lines.
    ("{space}", r"[ \t]*(?:{break}[ \t]*){0,2}"),
    ("{break}", r"\r?\n{gutter}"),
    ("{gutter}", GUTTER),
    // The end of the quotes, brackets or markup around a name.
    ("{close}", r#"(?:["'`*]{0,3}\]?|</(?:b|strong|code)>|&quot;)"#),
    // A flag and a command that take a secret from standard input.
    ("{stdin-flag}", r"--(?:(?:password|token)-stdin|with-token|passphrase-fd)"),
    (
        "{stdin-reader}",
        r"\b(?:sudo -k?S|(?:ch|smb)?passwd|kinit|cryptsetup|(?:gh|docker|podman|wrangler) secret|vercel env add)\b",
    ),
    // The shell word that is the secret.
    ("{secret}", r#"(?:"((?:[^"\\\n]|\\.)+)|'([^'\n]+)|([^\s"'`|;&<>-][^\s"'`|;]*))"#),
    // Any other shell word, with the space after it.
    ("{word}", r"[^\s|;&-][^\s|;&]* +"),
];

pub struct Pattern {
    source: &'static str,
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub const fn new(source: &'static str) -> Self {
        Self { source, compiled: OnceLock::new() }
    }

    pub fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let source = PARTS.iter().fold(self.source.to_owned(), |source, (name, part)| source.replace(name, part));
            Regex::new(&format!("(?-u){source}")).expect("a built-in pattern")
        })
    }

    /// Where a pattern that starts with `^` ends, if it matches at `start`. It is shown only a few lines' worth,
    /// so that trying it at many places stays linear.
    pub fn end_from(&self, text: &str, start: usize) -> Option<usize> {
        const REACH: usize = 400;
        let near = &text.as_bytes()[start..text.len().min(start + REACH)];
        self.regex().find(near).map(|found| start + found.end())
    }

    /// The first group that took part, of a pattern that starts with `^` and matches at `start`.
    pub fn group_from(&self, text: &str, start: usize) -> Option<Span> {
        let group = self.regex().captures(&text.as_bytes()[start..])?.iter().skip(1).flatten().next()?;
        Some(start + group.start()..start + group.end())
    }

    /// The first group that took part in each match.
    pub fn groups<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Span> + 'a {
        let matches = self.regex().captures_iter(text.as_bytes());
        matches.filter_map(|groups| groups.iter().skip(1).flatten().next()).map(|group| group.range())
    }
}
