//! Text with one layer of JSON's escapes undone, which hide where a secret and its name start and end.

use super::Span;

pub struct Unescaped {
    pub text: String,
    /// The offset after each undone escape, here and in the original.
    offsets: Vec<(usize, usize)>,
}

impl Unescaped {
    /// `None` if there is no escape to undo.
    pub fn of(original: &str) -> Option<Self> {
        let (mut text, mut offsets, mut copied) = (String::new(), Vec::new(), 0);
        for backslash in memchr::memchr_iter(b'\\', original.as_bytes()) {
            if backslash < copied {
                continue;
            }
            let Some((letter, length)) = escape(&original[backslash..]) else { continue };
            text.push_str(&original[copied..backslash]);
            text.push(letter);
            copied = backslash + length;
            offsets.push((text.len(), copied));
        }
        (copied > 0).then(|| Self { text: text + &original[copied..], offsets })
    }

    pub fn in_original(&self, span: &Span) -> Span {
        let original = |offset: usize| {
            let passed = self.offsets.partition_point(|(here, _)| *here <= offset);
            self.offsets[..passed].last().map_or(offset, |(here, there)| there + (offset - here))
        };
        original(span.start)..original(span.end)
    }
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn escape(text: &str) -> Option<(char, usize)> {
    match text.as_bytes().get(1)? {
        b'n' => Some(('\n', 2)),
        b'r' => Some(('\r', 2)),
        b't' => Some(('\t', 2)),
        same @ (b'"' | b'\'' | b'\\' | b'/') => Some((char::from(*same), 2)),
        // One unit, or the two of a surrogate pair.
        b'u' => [6, 12].into_iter().find_map(|length| {
            let letter = serde_json::from_str(&format!("\"{}\"", text.get(..length)?)).ok()?;
            Some((letter, length))
        }),
        _ => None,
    }
}
