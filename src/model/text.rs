//! Raw text as the fold keeps it.

/// The start of a text, not yet redacted, and how much of it is gone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    pub kept: String,
    pub dropped_chars: u64,
}

impl From<String> for Text {
    fn from(kept: String) -> Self {
        Self { kept, dropped_chars: 0 }
    }
}

impl From<&str> for Text {
    fn from(kept: &str) -> Self {
        kept.to_owned().into()
    }
}

/// The byte offset after `chars` characters, if the text is longer than that.
pub fn offset_after(text: &str, chars: usize) -> Option<usize> {
    if text.len() <= chars {
        return None;
    }
    text.char_indices().nth(chars).map(|(offset, _)| offset)
}

/// At most `chars` characters, the last one an ellipsis if any were cut. For text that is already masked.
pub fn ellipsized(text: &str, chars: usize) -> String {
    match offset_after(text, chars) {
        Some(_) => text.chars().take(chars.saturating_sub(1)).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

/// Whether a list of words, with spaces between them, has this one.
pub fn lists(list: &str, word: &str) -> bool {
    // Most words are not in the list, which a search shows sooner than a split.
    list.contains(word) && list.split_ascii_whitespace().any(|entry| entry == word)
}
