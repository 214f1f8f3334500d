//! Which lines a `grep` lets through.

use regex::{Regex, RegexBuilder};

use crate::model::lists;
use crate::shell::Command;

/// In a runner's `when_failing`, this stands for text that differs from one failure to the next.
const ANY_TEXT: char = '§';

pub struct Search {
    pattern: Regex,
    pub is_inverted: bool,
    pub numbers_lines: bool,
    /// It also prints lines around a match, which can be blank.
    pub has_context: bool,
}

impl Search {
    /// `None` for one that prints anything but whole lines, such as `grep -c`, or that cannot be read.
    pub fn of(command: &Command) -> Option<Self> {
        let (mut letters, mut patterns, mut operands) = (String::new(), Vec::new(), Vec::new());
        let mut words = command.arguments().iter();
        while let Some(word) = words.next() {
            match word.as_str() {
                "-e" | "--regexp" => patterns.push(words.next()?),
                "--" => operands.extend(words.by_ref()),
                "-A" | "-B" | "-C" => {
                    words.next();
                    letters.push('C');
                }
                "--ignore-case" => letters.push('i'),
                "--invert-match" => letters.push('v'),
                "--extended-regexp" => letters.push('E'),
                flag if flag.starts_with("--color") || lists("--line-buffered --text", flag) => {}
                flag if flag.starts_with("--") => return None,
                flag if flag.starts_with('-') => letters.push_str(&flag[1..]),
                _ => operands.push(word),
            }
        }
        if letters.contains(|letter: char| !"EFPivnawABC".contains(letter) && !letter.is_ascii_digit()) {
            return None;
        }
        if patterns.is_empty() {
            patterns.push(*operands.first()?);
        }
        let is_extended = command.program() != "grep" || letters.contains(['E', 'P']);
        let translated = patterns.iter().map(|pattern| match () {
            () if letters.contains('F') || command.program() == "fgrep" => regex::escape(pattern),
            () if is_extended => pattern.to_string(),
            () => from_basic(pattern),
        });
        let any = translated.collect::<Vec<_>>().join("|");
        let source = if letters.contains('w') { format!(r"\b(?:{any})\b") } else { any };
        let pattern =
            RegexBuilder::new(&source).case_insensitive(letters.contains('i')).size_limit(1 << 20).build().ok()?;
        Some(Self {
            pattern,
            is_inverted: letters.contains('v'),
            numbers_lines: letters.contains('n'),
            has_context: letters.contains(['A', 'B', 'C']),
        })
    }

    /// Whether every line of this form gets through.
    pub fn surely_keeps(&self, line: &str) -> bool {
        if self.is_inverted {
            !line.contains(ANY_TEXT) && !self.pattern.is_match(line)
        } else {
            self.pattern.is_match(line)
        }
    }
}

/// In a basic regular expression these signs are plain text, and operators only after a backslash.
fn from_basic(pattern: &str) -> String {
    const OPERATORS: &str = "|+?(){}";
    let (mut out, mut letters) = (String::new(), pattern.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => match letters.next() {
                Some(operator) if OPERATORS.contains(operator) => out.push(operator),
                escaped => out.extend(['\\'].into_iter().chain(escaped)),
            },
            plain if OPERATORS.contains(plain) => out.extend(['\\', plain]),
            other => out.push(other),
        }
    }
    out
}
