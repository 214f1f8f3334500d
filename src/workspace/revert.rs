//! Whether a change only undoes an earlier commit.

use std::collections::BTreeSet;

use super::{Watch, git, names};
use crate::model::WatchedFile;
use crate::model::source_files::{is_paperwork, is_prose, is_test};

const RECENT_COMMITS: &str = "--max-count=500";

/// The short id of a recent commit in the start's history of which the change is an exact revert, but for docs.
pub fn reverted_commit(watch: &Watch, changed: &[(&str, &WatchedFile)]) -> Option<String> {
    let changed: Vec<_> = changed.iter().filter(|(path, file)| file.start != file.now && !is_doc(path)).collect();
    let paths: Vec<_> = changed.iter().map(|(path, _)| *path).collect();
    let candidates = commits_that_changed(watch, &paths.iter().copied().collect())?;
    let mut versions = Vec::new();
    for (path, file) in changed {
        let start = match file.start {
            Some(hash) => Some(watch.bytes_then(&[(path, hash)]).pop()??),
            None => None,
        };
        let now = match file.now {
            Some(_) => Some(watch.bytes_now(path)?),
            None => None,
        };
        versions.push((with_lf(start), with_lf(now)));
    }
    let is_reverted = |commit: &String| {
        let files_at = |commit: &str| git::files_at(&watch.root, commit, &paths).ok();
        let Some((after, before)) = files_at(commit).zip(files_at(&format!("{commit}^"))) else { return false };
        versions.iter().zip(after.into_iter().zip(before)).all(|((start, now), (after, before))| {
            let (after, before) = (with_lf(after), with_lf(before));
            match (start, &after, &before) {
                _ if *start == after => *now == before,
                (Some(start), Some(after), Some(before)) => now.is_some() && *now == merged([start, after, before]),
                _ => false,
            }
        })
    };
    git::line(&watch.root, &["rev-parse", "--short", &candidates.into_iter().find(is_reverted)?]).ok()
}

fn is_doc(path: &str) -> bool {
    is_paperwork(path) || is_prose(path) && !is_test(path)
}

/// Those that changed these files and no other that the watch could see, the newest first.
fn commits_that_changed(watch: &Watch, paths: &BTreeSet<&str>) -> Option<Vec<String>> {
    let start = watch.start_commit.lock().clone().filter(|_| !paths.is_empty())?;
    let prefix = git::line(&watch.root, &["rev-parse", "--show-prefix"]).ok()?;
    let commits = git::line(&watch.root, &["rev-list", RECENT_COMMITS, "--parents", &start, "--"]).ok()?;
    // A merge is reverted to its first parent.
    let with_first_parent = |line: &str| line.split(' ').take(2).collect::<Vec<_>>().join(" ") + "\n";
    let requests: String = commits.lines().map(with_first_parent).collect();
    let diffs = git::command(&watch.root, &["diff-tree", "--stdin", "-r", "-z", "--raw", "--no-renames"]);
    let output = git::answer(diffs, requests.into_bytes()).ok()?;
    let mut entries = output.split(|byte| *byte == 0).map(names::text_of);
    let mut found: Vec<(String, BTreeSet<String>)> = Vec::new();
    while let Some(entry) = entries.next() {
        if entry.starts_with(':') {
            let path = names::from_workspace(&prefix, &entries.next()?);
            found.last_mut()?.1.extend(path.filter(|path| watch.may_hold(path) && !is_doc(path)));
        } else {
            found.push((entry, BTreeSet::new()));
        }
    }
    found.retain(|(_, files)| files.iter().eq(paths));
    Some(found.into_iter().map(|(commit, _)| commit).collect())
}

/// Git may store other line endings than it checks out.
fn with_lf(bytes: Option<Vec<u8>>) -> Option<Vec<u8>> {
    Some(names::bytes_of(&names::text_of(&bytes?).replace("\r\n", "\n")).into_owned())
}

/// The first version, with what changes from the second to the third. `None` if they conflict.
fn merged(versions: [&Vec<u8>; 3]) -> Option<Vec<u8>> {
    let folder = git::private_folder().ok()?;
    for (name, bytes) in ["start", "after", "before"].into_iter().zip(versions) {
        std::fs::write(folder.path().join(name), bytes).ok()?;
    }
    git::answer(git::command(folder.path(), &["merge-file", "--stdout", "start", "after", "before"]), Vec::new()).ok()
}
