//! Terminal escapes, control characters, and the commands that a CI runner reads from a job's output.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// Whole CSI and OSC sequences only. Half of one is left to `printable`, so that no text after it is lost.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b\[[0-?]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\(B").expect("a built-in pattern")
});

pub fn strip_escapes(text: &str) -> Cow<'_, str> {
    if text.contains('\x1b') { ESCAPE.replace_all(text, "") } else { text.into() }
}

pub fn ends_with_colour(text: &str) -> bool {
    let start = text.strip_suffix(['m', 'K']).unwrap_or_default();
    start.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == ';').ends_with("\x1b[")
}

/// Text that XML 1.0 can hold and that a terminal or a CI log shows as it is: no control but tab and line feed.
pub fn printable(text: &str) -> String {
    let replace = |letter: char| match letter {
        '\t' | '\n' => letter,
        '\r' => '\n',
        '\u{fffe}' | '\u{ffff}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if letter.is_control() => char::REPLACEMENT_CHARACTER,
        _ => letter,
    };
    let text = strip_escapes(text).replace("\r\n", "\n").chars().map(replace).collect();
    escape_workflow_commands(text, |sign| format!("\\{sign}"))
}

/// What stands before the `[` of a command that is obeyed anywhere in a line: GitHub's, Azure's and TeamCity's.
const COMMAND_MARKS: [&str; 3] = ["##", "##vso", "##teamcity"];
/// Jenkins and GitLab attach the file that `[[ATTACHMENT|path]]` names in a test's output.
const ATTACHMENT: &[u8] = b"ATTACHMENT|";

/// GitHub's runner also obeys `::name::` after any white space at a line's start.
/// `escape` gives what stands for the last `[` of a command, or for its first `:`.
pub fn escape_workflow_commands(text: String, escape: impl Fn(char) -> String) -> String {
    let (mut escaped, mut copied) = (String::new(), 0);
    for at in memchr::memchr2_iter(b'[', b':', text.as_bytes()) {
        // The runner compares by culture, which passes over invisible characters. None of those is in ASCII.
        let mut before = text[..at].bytes().rev().filter(u8::is_ascii);
        let mut after = text[at + 1..].bytes().filter(u8::is_ascii);
        let sign = char::from(text.as_bytes()[at]);
        let is_command = if sign == '[' {
            let follows = |mark: &str| {
                before.clone().take(mark.len()).map(|byte| byte.to_ascii_lowercase()).eq(mark.bytes().rev())
            };
            COMMAND_MARKS.into_iter().any(follows) || follows("[") && text.as_bytes()[at + 1..].starts_with(ATTACHMENT)
        } else {
            let has_name = after.next() == Some(b':') && after.next().is_some_and(|byte| byte.is_ascii_alphabetic());
            has_name && before.find(|byte| !b" \t".contains(byte)).is_none_or(|byte| byte == b'\n')
        };
        if is_command {
            escaped.extend([&text[copied..at], &escape(sign)]);
            copied = at + 1;
        }
    }
    if copied == 0 { text } else { escaped + &text[copied..] }
}

/// Printable text on one line, so that it cannot pose as another line of ours.
pub fn one_line(text: &str) -> String {
    printable(text).split_whitespace().collect::<Vec<_>>().join(" ")
}
