//! What tells a project from others, so that a finding that was accepted in one counts in no other.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{Watch, git};

impl Watch {
    /// It is the same in every whole clone: a hash of the first commit's files, or with no commit of the folder's path.
    pub fn project_identity(&self) -> u64 {
        let first_tree =
            git::line(&self.root, &["log", "--first-parent", "--max-parents=0", "--format=%T", "HEAD", "--"]);
        let folder = git::line(&self.root, &["rev-parse", "--show-prefix"]).unwrap_or_default();
        match first_tree {
            Ok(tree) => xxh3_64(format!("{tree} {folder}").as_bytes()),
            Err(_) => xxh3_64(self.root.as_os_str().as_encoded_bytes()),
        }
    }

    /// A hash of all the files as the last look found them.
    pub fn content_digest(&self) -> u64 {
        let mut hasher = Xxh3::new();
        for folder in self.index[0].all() {
            folder.files.iter().for_each(|file| (&folder.path, &file.name, file.content).hash(&mut hasher));
        }
        hasher.finish()
    }
}
