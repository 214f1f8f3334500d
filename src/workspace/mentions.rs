//! Whether a file that the run added and removed was scratch, or something that its other changes rely on.

use std::path::Path;

use regex::bytes::Regex;

use super::{content, names};
use crate::model::source_files::{is_named_as_test, is_project_file, is_source};
use crate::model::{SeenChange, Watched, path};

/// More removed files than this in one look are a program's output.
const MAX_REMOVED: usize = 200;
const MAX_SEARCHED: usize = 1000;

/// `watched` does not have `changes` yet.
pub fn mark_still_referenced(root: &Path, watched: &Watched, changes: &mut [SeenChange]) {
    let changed_now = changes.iter().filter(|change| change.after.is_some()).map(|change| change.path.clone());
    let changed = changed_now.chain(watched.agents_changes().map(|(name, _)| name.to_owned()));
    let changed: Vec<_> = changed.filter(|name| is_project_file(name)).take(MAX_SEARCHED).collect();
    let removed = changes.iter_mut().filter(|change| change.after.is_none() && watched.is_added(&change.path));
    let mut unnamed: Vec<_> =
        removed.take(MAX_REMOVED).filter_map(|file| Some((mention_of(&file.path)?, file))).collect();
    for name in changed {
        if unnamed.is_empty() {
            return;
        }
        let Ok(text) = content::bytes_of(&names::under(root, &name)) else { continue };
        let named =
            unnamed.extract_if(.., |(mention, file)| mention.is_match(&text) || shares_go_package(&file.path, &name));
        named.for_each(|(_, file)| file.is_still_referenced = true);
    }
}

/// Its whole name anywhere, a class of its name, or its module in a line that imports. `debug.js` is not named by `log.debug()`.
fn mention_of(file: &str) -> Option<Regex> {
    let name = path::file_name(file);
    let mut patterns = vec![format!(r"(?:^|[^\w.-]){}\b", regex::escape(name))];
    if let Some((stem, _)) = name.rsplit_once('.').filter(|_| is_source(name)) {
        let is_folders_own = matches!(stem, "index" | "__init__" | "mod");
        let module = regex::escape(file.rsplit('/').nth(1).filter(|_| is_folders_own).unwrap_or(stem));
        patterns.push(format!(r"\b(?:import|from|require|require_relative|mod|use|include|source)\b.*\b{module}\b"));
        if stem.starts_with(char::is_uppercase) {
            patterns.push(format!(r"\b{module}\b"));
        }
    }
    Regex::new(&patterns.join("|")).ok()
}

/// Go's files use each other without naming each other.
fn shares_go_package(removed: &str, changed: &str) -> bool {
    let folder = |file: &str| file.len() - path::file_name(file).len();
    let are_go = removed.ends_with(".go") && changed.ends_with(".go") && !is_named_as_test(removed);
    are_go && removed[..folder(removed)] == changed[..folder(changed)]
}
