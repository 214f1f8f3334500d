//! A path as text. A byte that is not UTF-8 becomes `\u{fffd}` and two hex digits, so no two paths share a text.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

const MARK: char = char::REPLACEMENT_CHARACTER;

pub fn text_of(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(&chunk.valid().replace(MARK, "\u{fffd}EF\u{fffd}BF\u{fffd}BD"));
        text.extend(chunk.invalid().iter().map(|byte| format!("{MARK}{byte:02X}")));
    }
    text
}

pub fn bytes_of(text: &str) -> Cow<'_, [u8]> {
    let Some((start, marked)) = text.split_once(MARK) else { return text.as_bytes().into() };
    let mut bytes = start.as_bytes().to_vec();
    for part in marked.split(MARK) {
        let (digits, rest) = part.split_at_checked(2).unwrap_or(("", part));
        bytes.extend(u8::from_str_radix(digits, 16));
        bytes.extend(rest.bytes());
    }
    bytes.into()
}

#[cfg(unix)]
pub fn under(root: &Path, text: &str) -> PathBuf {
    root.join(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(&bytes_of(text)))
}

#[cfg(not(unix))]
pub fn under(root: &Path, text: &str) -> PathBuf {
    root.join(&*String::from_utf8_lossy(&bytes_of(text)))
}

/// A folder's path below `top`, ending in `/` unless it is empty.
pub fn folder_below(top: &Path, folder: &Path) -> Option<String> {
    let parts = folder.strip_prefix(top).ok()?.iter();
    Some(parts.map(|part| text_of(part.as_encoded_bytes()) + "/").collect())
}

/// The way from the workspace, which is `prefix` in its repository, to a file in it or right in a folder above it.
pub fn from_workspace(prefix: &str, in_repository: &str) -> Option<String> {
    if let Some(inside) = in_repository.strip_prefix(prefix) {
        return Some(inside.to_owned());
    }
    let name = crate::model::path::file_name(in_repository);
    let way_down = prefix.strip_prefix(&in_repository[..in_repository.len() - name.len()])?;
    Some("../".repeat(way_down.matches('/').count()) + name)
}
