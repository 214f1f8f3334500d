//! Finds the files that may be session logs.

use std::path::{Path, PathBuf};

use super::dsh::store::{Folder, generation};

/// Every file of JSON lines under a folder, in order; of a dsh session, only the highest generation. Links to folders are not followed.
pub fn logs_under(start: &Path) -> Vec<PathBuf> {
    if start.is_file() {
        return vec![start.to_owned()];
    }
    let (mut logs, mut folders) = (Vec::new(), vec![start.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in std::fs::read_dir(&folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.extend((name != "node_modules" && name != ".git").then(|| entry.path()));
            } else if generation(&name).is_some() {
                logs.extend(Folder(folder.clone()).log().filter(|highest| *highest == entry.path()));
            } else if [".jsonl", ".jsonl.zst", ".jsonl.zstd"].iter().any(|ending| name.ends_with(ending)) {
                logs.push(entry.path());
            }
        }
    }
    logs.sort();
    logs
}
