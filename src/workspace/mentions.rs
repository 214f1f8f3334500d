//! Whether a file that the run added and removed was scratch, or something that its other changes rely on.

use std::path::Path;

use regex::bytes::Regex;

use super::content;
use crate::model::source_files::{is_named_as_test, is_project_file, is_source};
use crate::model::{Watched, path};

/// More removed files than this in one look are a program's output.
const MAX_REMOVED: usize = 200;
const MAX_SEARCHED: usize = 1000;

pub fn mark_missed(root: &Path, watched: &mut Watched, gone: &[Box<str>]) {
    let added = gone.iter().filter(|file| watched.files.get(*file).is_some_and(|file| file.original.is_none()));
    let mut unnamed: Vec<_> = added.take(MAX_REMOVED).filter_map(|file| Some((file, mention_of(file)?))).collect();
    if unnamed.is_empty() {
        return;
    }
    let changed =
        watched.files.iter().filter(|(name, file)| is_project_file(name) && file.now() != file.original.as_ref());
    let mut missed = Vec::new();
    for (name, _) in changed.take(MAX_SEARCHED) {
        let Ok(text) = content::bytes_of(&root.join(&**name)) else { continue };
        let named = unnamed.extract_if(.., |(file, mention)| mention.is_match(&text) || shares_go_package(file, name));
        missed.extend(named.map(|(file, _)| file));
    }
    for name in gone {
        if let Some(file) = watched.files.get_mut(name) {
            file.is_missed = missed.contains(&name);
        }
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
