//! JSON as JavaScript writes it, and the limits on one row.

use std::borrow::Cow;
use std::hash::Hasher;
use std::sync::LazyLock;

use memchr::{memchr_iter, memmem};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::model::Time;

pub const MAX_ROW_BYTES: usize = 64 << 20;
pub const MAX_DEPTH: usize = 128;

/// Replaces each lone surrogate with U+FFFD. JavaScript makes them when it cuts an emoji, and serde refuses them.
pub fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    static ESCAPES: LazyLock<memmem::Finder> = LazyLock::new(|| memmem::Finder::new(b"\\u"));
    let unit_at = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut repaired = Cow::Borrowed(json);
    let mut pair_end = 0;
    for at in ESCAPES.find_iter(json.as_bytes()) {
        let Some(unit @ 0xd800..=0xdfff) = unit_at(at).filter(|_| at >= pair_end) else { continue };
        if json[..at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1 {
            continue;
        }
        if unit < 0xdc00 && matches!(unit_at(at + 6), Some(0xdc00..=0xdfff)) {
            pair_end = at + 12;
        } else {
            repaired.to_mut().replace_range(at..at + 6, "\\ufffd");
        }
    }
    repaired
}

/// serde checks depth only in the parts that it keeps, and the limit holds for the whole row.
pub fn nests_too_deep(json: &[u8]) -> bool {
    if json.len() <= MAX_DEPTH || openings(json) <= MAX_DEPTH {
        return false;
    }
    let (mut depth, mut at) = (0usize, 0);
    while let Some(byte) = json.get(at) {
        at += 1;
        match byte {
            b'[' | b'{' if depth == MAX_DEPTH => return true,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            b'"' => match closing_quote(&json[at..]) {
                Some(end) => at += end + 1,
                None => return false,
            },
            _ => {}
        }
    }
    false
}

/// `[` and `{` differ by one bit, so one pass that the compiler can vectorise counts both.
fn openings(json: &[u8]) -> usize {
    let in_chunk = |chunk: &[u8]| chunk.iter().fold(0u8, |count, byte| count + u8::from(byte | 0x20 == b'{'));
    json.chunks(192).map(|chunk| usize::from(in_chunk(chunk))).sum()
}

/// Of a string whose opening quote has been passed. Most escapes are line ends, so only quotes are stopped at.
fn closing_quote(rest: &[u8]) -> Option<usize> {
    let is_escaped = |quote: usize| rest[..quote].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1;
    memchr_iter(b'"', rest).find(|quote| !is_escaped(*quote))
}

/// Reads a field whose shape differs between event types. Another shape gives `None`.
pub fn read<'a, T: Deserialize<'a>>(raw: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(raw?.get()).ok()
}

/// A field that is left as it was written, whatever its shape.
pub type Raw<'a> = Option<&'a RawValue>;

/// A string that has no escapes, such as a type's name. Another shape gives the empty one.
pub fn word<'a>(raw: Raw<'a>) -> &'a str {
    raw.and_then(|raw| raw.get().strip_prefix('"')?.strip_suffix('"')).unwrap_or_default()
}

pub fn string(raw: Raw) -> String {
    let text = word(raw);
    if memchr::memchr(b'\\', text.as_bytes()).is_none() { text.to_owned() } else { read(raw).unwrap_or_default() }
}

/// `None` for another shape.
pub fn optional_string(raw: Raw) -> Option<String> {
    raw.filter(|raw| raw.get().starts_with('"')).map(|raw| string(Some(raw)))
}

pub fn is_true(raw: Raw) -> bool {
    raw.is_some_and(|raw| raw.get() == "true")
}

/// A count of tokens, which cannot overflow a sum.
pub fn tokens(raw: Raw) -> u64 {
    read::<u64>(raw).unwrap_or_default().min(u32::MAX.into())
}

/// An ISO time.
pub fn timestamp(raw: Raw) -> Option<Time> {
    Some(word(raw).parse::<jiff::Timestamp>().ok()?.as_millisecond().max(0))
}

/// Says what is wrong and where, without serde's quotation of the content.
pub fn describe(error: &serde_json::Error) -> String {
    let cause = if error.is_data() { "a field is missing or has the wrong type" } else { "it is not valid JSON" };
    format!("{cause} (column {})", error.column())
}

/// Whole milliseconds within the years that a date can show.
pub fn time(millis: f64) -> Time {
    millis.round().clamp(0.0, 253_402_207_200_000.0) as Time
}

/// A hash that does not depend on the order of keys.
pub fn canonical_hash(value: &Value) -> u64 {
    match value {
        Value::String(text) => xxh3_64(text.as_bytes()),
        Value::Array(items) => {
            let mut hasher = Xxh3Default::new();
            items.iter().for_each(|item| hasher.write_u64(canonical_hash(item)));
            hasher.finish()
        }
        Value::Object(fields) => {
            let field_hash = |(key, value): (&String, _)| {
                xxhash_rust::xxh3::xxh3_64_with_seed(key.as_bytes(), canonical_hash(value))
            };
            fields.iter().map(field_hash).fold(1, u64::wrapping_add)
        }
        other => !xxh3_64(other.to_string().as_bytes()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let repaired = without_lone_surrogates(r#""\ud83d\ude00 \\ud83d \ude00 \uD83D""#);
        assert_eq!(serde_json::from_str::<String>(&repaired).unwrap(), "😀 \\ud83d \u{fffd} \u{fffd}");
    }

    #[test]
    fn depth_is_counted_outside_strings() {
        let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
        assert!(!nests_too_deep(nested(128).as_bytes()));
        assert!(nests_too_deep(nested(129).as_bytes()));
        assert!(nests_too_deep(format!(r#"["\\",{}]"#, nested(128)).as_bytes()));
        assert!(!nests_too_deep(format!(r#"["\"{}"]"#, nested(500)).as_bytes()));
    }
}
