//! Text that is not all UTF-8, such as source with a comment in GBK.
//!
//! Each stray byte becomes one of the last private characters of Unicode, so that it can be written back.

use std::borrow::Cow;

use super::{FileChange, MAX_FILE_BYTES};

const STAND_INS: u32 = 0x10_FF00;

pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().filter_map(|byte| char::from_u32(STAND_INS + u32::from(*byte))));
    }
    text.into()
}

fn stray_byte(letter: char) -> Option<u8> {
    u8::try_from(u32::from(letter).checked_sub(STAND_INS)?).ok().filter(|byte| !byte.is_ascii())
}

pub fn encode(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for letter in text.chars() {
        match stray_byte(letter) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(letter.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

pub fn readable(text: &str) -> String {
    text.replace(|letter| stray_byte(letter).is_some(), "\u{fffd}")
}

/// A change whose text is all UTF-8.
pub struct Decoded<'a> {
    path: &'a str,
    before: Option<Cow<'a, [u8]>>,
    after: Option<Cow<'a, [u8]>>,
}

impl<'a> Decoded<'a> {
    pub fn new(change: FileChange<'a>) -> Self {
        let as_utf8 = |bytes: &'a [u8]| {
            let is_unreadable = bytes.len() > MAX_FILE_BYTES || bytes.contains(&0);
            match is_unreadable || str::from_utf8(bytes).is_ok() {
                true => Cow::Borrowed(bytes),
                false => Cow::Owned(decode(bytes).into_owned().into_bytes()),
            }
        };
        Self { path: change.path, before: change.before.map(as_utf8), after: change.after.map(as_utf8) }
    }

    pub fn change(&self) -> FileChange<'_> {
        FileChange { path: self.path, before: self.before.as_deref(), after: self.after.as_deref() }
    }
}
