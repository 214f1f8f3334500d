//! Terminal escapes and control characters.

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

/// Text that XML 1.0 can hold and that a terminal shows as it is: no control but tab and line feed.
pub fn printable(text: &str) -> String {
    let replace = |letter: char| match letter {
        '\t' | '\n' => letter,
        '\r' => '\n',
        '\u{fffe}' | '\u{ffff}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if letter.is_control() => char::REPLACEMENT_CHARACTER,
        _ => letter,
    };
    strip_escapes(text).replace("\r\n", "\n").chars().map(replace).collect()
}

/// Printable text on one line, so that it cannot pose as another line of ours.
pub fn one_line(text: &str) -> String {
    printable(text).split_whitespace().collect::<Vec<_>>().join(" ")
}
