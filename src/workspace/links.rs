//! Where a path leads.

use std::path::{Component, Path, PathBuf};

use super::content;

/// As many as Linux follows.
pub const MAX_LINKS: usize = 40;

/// Where `path` leads from `start`, whether or not anything is there. Links are followed only outside of `trees`.
/// Neither `start` nor a tree may have a link in its own path.
pub fn resolve(start: &Path, path: &Path, trees: &[PathBuf]) -> PathBuf {
    let mut links_left = MAX_LINKS;
    follow(start.to_owned(), path, trees, &mut links_left)
}

/// The same by the path's text alone.
pub fn join(start: &Path, path: &Path) -> PathBuf {
    // Every path starts with the empty one.
    resolve(start, path, &[PathBuf::new()])
}

fn follow(mut reached: PathBuf, path: &Path, trees: &[PathBuf], links_left: &mut usize) -> PathBuf {
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(reached.pop()),
            Component::Prefix(_) | Component::RootDir | Component::Normal(_) => reached.push(part),
        }
        if trees.iter().any(|tree| reached.starts_with(tree)) {
            continue;
        }
        if *links_left > 0
            && let Ok(target) = reached.read_link()
        {
            *links_left -= 1;
            reached.pop();
            reached = follow(reached, &target, trees, links_left);
        } else if let Some(tree) = trees.iter().find(|tree| content::is_same_file(tree, &reached)) {
            // A second mount, or another case of its letters.
            reached.clone_from(tree);
        }
    }
    reached
}
