//! Looks at the workspace's content, and keeps the start's. It writes nothing there, follows no link and reads no
//! special file.

pub mod base;
mod content;
mod copy;
mod git;
mod kept;
mod mentions;
mod names;
mod sight;
#[cfg(test)]
mod tests;
mod walk;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub use copy::{Copy, Swap};
pub use sight::OwnOutput;
pub use walk::Found;

use crate::model::{FileState, Time, Watched};
use crate::options::PathMatcher;
use content::Kind;
use kept::Kept;
use sight::Sight;
use walk::{Folder, Walk};

pub const MAX_FILES: usize = 500_000;

static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

pub fn now() -> Time {
    jiff::Timestamp::now().as_millisecond()
}

pub struct Watch {
    root: PathBuf,
    sight: Sight,
    most_files: usize,
    /// Every file as the last look found it.
    index: Folder,
    kept: Kept,
}

impl Watch {
    /// Takes the first look, which reads every file.
    pub fn start(root: &Path, own: &OwnOutput, protected: PathMatcher, most_files: usize) -> Result<Self, String> {
        let (sight, kept, mut index) = (Sight::new(root, own, protected), Kept::new(), Folder::default());
        let failure = Walk::new(root, &sight, Some(&kept), most_files).run(&mut index).failure;
        failure.map_or(Ok(Self { root: root.to_owned(), sight, most_files, index, kept }), Err)
    }

    /// Reads only the files whose status has changed. `watched` has the looks before this one.
    pub fn look(&mut self, watched: &Watched) -> Found {
        let mut found = Walk::new(&self.root, &self.sight, None, self.most_files).run(&mut self.index);
        mentions::mark_missed(&self.root, watched, &mut found.changes);
        found
    }

    pub fn has_hooks(&self) -> bool {
        git::has_hooks(&self.root)
    }

    pub fn paths(&self) -> impl Iterator<Item = String> {
        self.index.all().flat_map(|folder| {
            folder
                .files
                .iter()
                .filter(|file| file.content.is_some())
                .map(|file| format!("{}{}", folder.path, file.name))
        })
    }

    pub fn content_of(&self, path: &str) -> FileState {
        self.index.content_of(path)
    }

    pub fn is_ignored(&self, path: &str) -> bool {
        self.content_of(path).is_none() && !self.sight.covers(path)
    }

    /// Whether a write to this path lands outside the workspace.
    pub fn leads_outside(&self, path: &str) -> bool {
        let location = names::under(&self.root, path);
        let real = location.ancestors().find_map(|nearest| nearest.canonicalize().ok());
        real.zip(self.root.canonicalize().ok()).is_some_and(|(real, root)| !real.starts_with(root))
    }

    /// `None` if it is gone or too large.
    pub fn bytes_now(&self, path: &str) -> Option<Vec<u8>> {
        let location = names::under(&self.root, path);
        content::read(&location, &location.symlink_metadata().ok()?, true).1
    }

    /// Keeps a file's content as it is now, since a later change will be measured from it.
    pub fn keep(&self, path: &str) {
        if let Some((hash, bytes)) = self.content_of(path).zip(self.bytes_now(path)) {
            self.kept.add(path, hash, &bytes);
        }
    }

    /// The bytes of each of these contents. Git may have those that were not kept, as after a restart.
    pub fn bytes_then(&self, files: &[(&str, u64)]) -> Vec<Option<Vec<u8>>> {
        let mut found: Vec<_> = files.iter().map(|(_, hash)| self.kept.get(*hash)).collect();
        let lacking: Vec<_> = (0..files.len()).filter(|place| found[*place].is_none()).collect();
        if !lacking.is_empty() {
            let paths: Vec<_> = lacking.iter().map(|place| files[*place].0).collect();
            for (place, bytes) in lacking.into_iter().zip(git::files_at(&self.root, "HEAD", &paths).unwrap_or_default())
            {
                let hash = files[place].1;
                found[place] = bytes.filter(|bytes| Kind::of(hash).hash(bytes) == hash);
            }
        }
        found
    }
}
