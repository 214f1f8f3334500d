//! Whether a file that the run added and removed was scratch, or something that its other changes rely on.

use std::path::Path;

use super::{content, names};
use crate::model::source_files::{is_named_as_test, is_project_file, mention_of};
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

/// Go's files use each other without naming each other.
fn shares_go_package(removed: &str, changed: &str) -> bool {
    let folder = |file: &str| file.len() - path::file_name(file).len();
    let are_go = removed.ends_with(".go") && changed.ends_with(".go") && !is_named_as_test(removed);
    are_go && removed[..folder(removed)] == changed[..folder(changed)]
}
