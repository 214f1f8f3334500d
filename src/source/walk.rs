//! Finds the files that may be session logs or stored reports.

use std::path::{Path, PathBuf};

use super::SOURCES;

/// Every session's log under a folder, and every file that may be a stored report, in order.
pub fn runs_under(folder: &Path) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let is_json = |file: &Path| file.extension().is_some_and(|ending| ending == "json");
    files_under(folder, |file| is_json(file) || is_log(file)).into_iter().partition(|file| !is_json(file))
}

fn is_log(file: &Path) -> bool {
    SOURCES.iter().any(|source| source.may_be_log(file)) && !SOURCES.iter().any(|source| source.is_covered(file))
}

/// In order. Links to folders are not followed.
pub fn files_under(start: &Path, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let (mut files, mut folders) = (Vec::new(), vec![start.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in std::fs::read_dir(&folder).into_iter().flatten().flatten() {
            let (name, path) = (entry.file_name(), entry.path());
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.extend((name != "node_modules" && name != ".git").then_some(path));
            } else if is_wanted(&path) && !is_special(&path) {
                files.push(path);
            }
        }
    }
    files.sort();
    files
}

/// A named pipe or a device, which could be read for ever. A broken link is none, so that it gets named.
pub fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file())
}
