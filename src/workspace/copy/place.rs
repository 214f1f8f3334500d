//! The folder that holds a copy. A lock on a file in it tells a live run's copy from one that a killed run left.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::Duration;

use regex::Regex;

use super::files;
use super::outside::expand;
use crate::workspace::tools::TOOLS;
use crate::workspace::{WorkspaceError, content, private};

const PREFIX: &str = "inquest-copy-";
const LOCK: &str = ".inquest-lock";
/// A folder without the lock is being made just now, or was left by a release that had none.
const OLDEST_WITHOUT_LOCK: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Place {
    path: PathBuf,
    _lock: File,
}

pub fn is_copy(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(PREFIX.as_bytes()))
}

/// The best first.
fn parents() -> Vec<PathBuf> {
    let named = [Some(std::env::temp_dir()), std::env::home_dir()];
    named.into_iter().flatten().flat_map(|folder| folder.canonicalize()).collect()
}

impl Place {
    pub fn new(workspace: &Path, repository: &Path) -> Result<Self, WorkspaceError> {
        let mut parents = parents();
        parents.sort_by_cached_key(|parent| (parent.starts_with(repository), is_filtered_out(parent, workspace)));
        let made = parents.iter().find_map(|parent| Self::in_folder(parent).ok());
        let usual = std::env::temp_dir();
        made.map_or_else(|| Self::in_folder(&usual).map_err(WorkspaceError::file("written", &usual)), Ok)
    }

    pub(super) fn in_folder(parent: &Path) -> io::Result<Self> {
        let folder = private::folder_in(parent, PREFIX)?;
        // It gets its name only once it is locked. Where nothing can be locked, no sweep can lock it either.
        let unnamed = folder.path().join("lock");
        let lock = File::create(&unnamed)?;
        let _ = lock.lock();
        fs::rename(unnamed, folder.path().join(LOCK))?;
        Ok(Self { path: folder.keep(), _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        if let Err(error) = remove(&self.path).map_err(WorkspaceError::file("removed", &self.path)) {
            crate::stderr::warn(&error);
        }
    }
}

/// With `testPathIgnorePatterns: ['/tmp/']`, jest would find no test in a copy under /tmp.
pub(super) fn is_filtered_out(parent: &Path, workspace: &Path) -> bool {
    let files = TOOLS.path_filter_names.iter().flat_map(|name| expand(workspace, name));
    let settings = files.flat_map(|file| content::bytes_of(&file)).collect::<Vec<_>>().concat();
    let settings = String::from_utf8_lossy(&settings);
    let mut new_names = parent.iter().skip(1).filter(|name| !workspace.iter().any(|known| known == *name));
    // Before a colon it is a key, as the package `tmp` is.
    let as_pattern = |name: &str| Regex::new(&format!(r#"['"]/?{}/?['"]\s*[^:\s]"#, regex::escape(name)));
    new_names.any(|name| as_pattern(&name.to_string_lossy()).is_ok_and(|pattern| pattern.is_match(&settings)))
}

/// The lock goes last, so that a later run can finish what a kill interrupts.
fn remove(copy: &Path) -> io::Result<()> {
    files::make_writable(copy);
    for entry in copy.read_dir().into_iter().flatten().flatten().filter(|entry| entry.file_name() != LOCK) {
        files::remove(&entry.path())?;
    }
    files::remove(copy)
}

/// Removes the copies of killed runs in the background. Dropping it waits for that.
pub struct Sweep(Option<JoinHandle<()>>);

impl Sweep {
    pub fn start() -> Self {
        let sweep_all = || parents().iter().for_each(|parent| sweep(parent));
        Self(std::thread::Builder::new().spawn(sweep_all).ok())
    }
}

impl Drop for Sweep {
    fn drop(&mut self) {
        if let Some(thread) = self.0.take() {
            let _ = thread.join();
        }
    }
}

pub(super) fn sweep(parent: &Path) {
    for copy in parent.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).filter(|path| is_copy(path))
    {
        let Some(metadata) = copy.symlink_metadata().ok().filter(|found| found.is_dir() && is_ours(found)) else {
            continue;
        };
        let lock = File::options().write(true).open(copy.join(LOCK));
        let is_stale = match &lock {
            Ok(lock) => lock.try_lock().is_ok(),
            Err(_) => metadata.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > OLDEST_WITHOUT_LOCK)),
        };
        if is_stale {
            // The next run tries again.
            let _ = remove(&copy);
        }
    }
}

#[cfg(unix)]
fn is_ours(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::uid(metadata) == rustix::process::geteuid().as_raw()
}

/// Each user has a temporary folder of their own.
#[cfg(not(unix))]
fn is_ours(_: &fs::Metadata) -> bool {
    true
}
