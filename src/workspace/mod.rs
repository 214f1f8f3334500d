//! Looks at the workspace's content, and keeps the start's. It writes nothing there, follows no link and reads no
//! special file.

pub mod base;
#[cfg(all(test, unix))]
mod base_tests;
mod builds;
mod content;
mod copy;
mod difference;
mod error;
mod git;
mod identity;
mod ignored;
mod kept;
mod links;
mod mentions;
mod names;
mod private;
mod revert;
mod stored;
#[cfg(test)]
mod tests;
mod tools;
mod visibility;
mod walk;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use parking_lot::Mutex;

pub use copy::{Copy, Swap};
pub use error::WorkspaceError;
pub use ignored::{AgentsTime, is_in_installed_package};
pub use visibility::OwnOutput;

use crate::model::{FileState, SeenChange, Time, Watched};
use crate::options::PathMatcher;
use content::Kind;
use kept::Kept;
use visibility::Visibility;
use walk::{Folder, Walk};

pub const MAX_FILES: usize = 500_000;

static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

pub fn now() -> Time {
    jiff::Timestamp::now().as_millisecond()
}

pub struct Watch {
    root: PathBuf,
    visibility: Visibility,
    most_files: usize,
    /// Every file as the last look found it: the workspace, and then each folder above it in its repository.
    index: Vec<Folder>,
    kept: Kept,
    /// The folder in which contents outlive this process.
    stored: Option<PathBuf>,
    /// HEAD at the first look, or the merge base of a finished change.
    start_commit: Mutex<Option<String>>,
    /// Changes that no file shows: a submodule's commit, or a file outside a sparse checkout. Their bytes are kept.
    only_in_git: Mutex<HashMap<String, u64>>,
    _sweep: copy::Sweep,
}

/// A look that fails in one folder still reports the others.
pub struct Found {
    pub changes: Vec<SeenChange>,
    pub failure: Option<WorkspaceError>,
}

impl Watch {
    /// Takes the first look, which reads every file.
    pub fn start(
        root: &Path,
        own: &OwnOutput,
        protected: PathMatcher,
        most_files: usize,
    ) -> Result<Self, WorkspaceError> {
        let sweep = copy::Sweep::start();
        let (visibility, kept) = (Visibility::new(root, own, protected), Kept::new());
        // A home folder may be a repository too, and programs keep their state in it.
        let is_home = |folder: &Path| std::env::home_dir().is_some_and(|home| home == folder);
        let above = root.ancestors().skip(1).take(visibility.depth()).take_while(|folder| !is_home(folder));
        let mut index: Vec<_> = (0..=above.count()).map(Folder::above).collect();
        if let (_, Some(failure)) = Walk::new(root, &visibility, Some(&kept), most_files).run(&mut index) {
            return Err(failure);
        }
        Ok(Self {
            root: root.to_owned(),
            visibility,
            most_files,
            index,
            kept,
            stored: None,
            start_commit: Mutex::new(git::line(root, &["rev-parse", "--verify", "HEAD"]).ok()),
            only_in_git: Mutex::default(),
            _sweep: sweep,
        })
    }

    /// Reads only the files whose status has changed. `watched` has the looks before this one.
    pub fn look(&mut self, watched: &Watched) -> Found {
        let (mut changes, failure) =
            Walk::new(&self.root, &self.visibility, None, self.most_files).run(&mut self.index);
        mentions::mark_still_referenced(&self.root, watched, &mut changes);
        Found { changes, failure }
    }

    pub fn has_hooks(&self) -> bool {
        git::has_hooks(&self.root)
    }

    /// Of the files in the workspace, without the settings above it.
    pub fn paths(&self) -> impl Iterator<Item = String> {
        self.index[0].all().flat_map(|folder| {
            folder
                .files
                .iter()
                .filter(|file| file.content.is_some())
                .map(|file| format!("{}{}", folder.path, file.name))
        })
    }

    pub fn content_of(&self, path: &str) -> FileState {
        let on_disk = self.index.get(path.split('/').take_while(|part| *part == "..").count())?.content_of(path);
        on_disk.or_else(|| self.only_in_git.lock().get(path).copied())
    }

    /// Whether a change to a file that git tracks counts. Above the workspace, only one to settings does.
    fn may_hold(&self, path: &str) -> bool {
        let levels_up = path.split('/').take_while(|part| *part == "..").count();
        levels_up == 0 || levels_up < self.index.len() && self.visibility.covers(path, false)
    }

    pub fn is_ignored(&self, path: &str) -> bool {
        self.content_of(path).is_none() && !self.visibility.covers(path, false)
    }

    /// Whether a write to this path lands outside the workspace.
    pub fn leads_outside(&self, path: &str) -> bool {
        let location = names::under(&self.root, path);
        let real = location.ancestors().find_map(|nearest| nearest.canonicalize().ok());
        real.zip(self.root.canonicalize().ok()).is_some_and(|(real, root)| !real.starts_with(root))
    }

    /// `None` if it is gone or too large.
    pub fn bytes_now(&self, path: &str) -> Option<Vec<u8>> {
        if let Some(hash) = self.only_in_git.lock().get(path) {
            return self.kept.get(*hash);
        }
        let location = names::under(&self.root, path);
        content::read(&location, &location.symlink_metadata().ok()?, true).1
    }

    /// Keeps a file's content as it is now, since a later change will be measured from it.
    pub fn keep(&self, path: &str) {
        if let Some((hash, bytes)) = self.content_of(path).zip(self.bytes_now(path)) {
            self.kept.add(path, hash, &bytes);
        }
    }

    /// The bytes of each of these contents. Git may have those that were neither kept nor stored.
    pub fn bytes_then(&self, files: &[(&str, u64)]) -> Vec<Option<Vec<u8>>> {
        let at_hand = |(_, hash): &(&str, u64)| self.kept.get(*hash).or_else(|| self.stored_bytes(*hash));
        let mut found: Vec<_> = files.iter().map(at_hand).collect();
        let Some(commit) = self.start_commit.lock().clone() else { return found };
        for ask_git in [git::files_at, git::checked_out_at] {
            let lacking: Vec<_> = (0..files.len()).filter(|place| found[*place].is_none()).collect();
            if lacking.is_empty() {
                break;
            }
            let paths: Vec<_> = lacking.iter().map(|place| files[*place].0).collect();
            for (place, bytes) in lacking.into_iter().zip(ask_git(&self.root, &commit, &paths).unwrap_or_default()) {
                found[place] = bytes.filter(|bytes| Kind::is_hash_of(files[place].1, bytes));
            }
        }
        found
    }
}
