//! A folder's files as git would show them, and the conditions that they meet.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use serde_json::Value;

use super::ecosystem::{Condition, Files, Line};

#[derive(Clone)]
pub struct Folder<'a> {
    root: &'a Path,
    /// Empty for the root; any other ends in `/`.
    prefix: String,
    /// Sorted, and each with the prefix.
    paths: &'a [String],
}

impl<'a> Folder<'a> {
    /// `paths` must be sorted.
    pub fn new(root: &'a Path, paths: &'a [String]) -> Self {
        Self { root, prefix: String::new(), paths }
    }

    pub fn inner(&self, name: &str) -> Self {
        let prefix = format!("{}{name}/", self.prefix);
        let from_first = &self.paths[self.paths.partition_point(|path| *path < prefix)..];
        let paths = &from_first[..from_first.partition_point(|path| path.starts_with(&prefix))];
        Self { root: self.root, prefix, paths }
    }

    /// From the root, for which it is empty.
    pub fn path(&self) -> &str {
        self.prefix.trim_end_matches('/')
    }

    pub fn contains(&self, other: &Self) -> bool {
        other.prefix.starts_with(&self.prefix)
    }

    pub fn files(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let start = self.prefix.len();
        self.paths.iter().map(move |path| &path[start..])
    }

    pub fn folder_names(&self) -> Vec<&'a str> {
        let mut names: Vec<_> = self.files().filter_map(|file| Some(file.split_once('/')?.0)).collect();
        names.dedup();
        names
    }

    pub fn location(&self, file: &str) -> PathBuf {
        self.root.join(&self.prefix).join(file)
    }

    pub(super) fn matching(&self, files: &Files) -> impl Iterator<Item = &'a str> {
        self.files().filter(|file| files.0.is_match(file))
    }

    /// Without a BOM or CRLF, and empty if it is no regular file.
    pub fn text(&self, file: &str) -> String {
        let location = self.location(file);
        let bytes = if location.is_file() { std::fs::read(location).unwrap_or_default() } else { Vec::new() };
        String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n")
    }

    /// A file of JSON, TOML or YAML. It is null if it is not there or does not parse, and the second gets a warning.
    pub fn data(&self, file: &str) -> Value {
        let text = self.text(file);
        let parsed = match file.rsplit('.').next() {
            _ if text.trim().is_empty() => Some(Value::Null),
            Some("json") => serde_json::from_str(&text).ok(),
            Some("toml") => toml::from_str(&text).ok(),
            _ => serde_saphyr::from_str(&text).ok(),
        };
        parsed.unwrap_or_else(|| {
            static REPORTED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
            if REPORTED.lock().insert(self.location(file)) {
                crate::stderr::warn(&format_args!("{}{file} does not parse, so nothing is taken from it", self.prefix));
            }
            Value::Null
        })
    }

    pub(super) fn meets_any(&self, conditions: &[Condition]) -> bool {
        conditions.iter().any(|condition| match condition {
            Condition::Exists(files) => self.matching(files).next().is_some(),
            Condition::Ignored { ignored } => self.location(ignored).exists(),
            Condition::Holds { files, with, except } => {
                self.matching(files).any(|file| with.is_in(&self.text(file), except.as_ref()))
            }
        })
    }

    pub(super) fn suits(&self, line: &Line) -> bool {
        (line.when.is_empty() || self.meets_any(&line.when)) && !self.meets_any(&line.unless)
    }
}
