//! The start's content of changed files, on disk for a session that goes on in another process.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::content::{self, Kind};
use super::{Watch, private};

const START_COMMIT: &str = "start-commit";

impl Watch {
    /// Names the folder for [`Self::store`], which makes it. What an earlier process stored there is found again.
    pub fn keep_in(&mut self, folder: PathBuf) {
        let commit = std::fs::read_to_string(folder.join(START_COMMIT)).unwrap_or_default();
        if !commit.is_empty() && commit.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            *self.start_commit.get_mut() = Some(commit);
        }
        self.stored = Some(folder);
    }

    /// Writes those of these contents that are kept. A failure only matters after a restart, so it is a warning.
    pub fn store(&self, files: &[(&str, u64)]) {
        let Some(folder) = self.stored.as_ref().filter(|_| !files.is_empty()) else { return };
        let store_all = || {
            private::make_folder(folder)?;
            let commit = self.start_commit.lock().clone();
            write_once(folder, START_COMMIT, || commit.map(String::into_bytes))?;
            files.iter().try_for_each(|(_, hash)| write_once(folder, &name_of(*hash), || self.kept.get(*hash)))
        };
        if let Err(error) = store_all().map_err(super::WorkspaceError::file("written", folder)) {
            crate::stderr::warn(&format_args!("the start's content will not survive a restart: {error}"));
        }
    }

    pub(super) fn stored_bytes(&self, hash: u64) -> Option<Vec<u8>> {
        let bytes = content::bytes_of(&self.stored.as_ref()?.join(name_of(hash))).ok()?;
        Kind::is_hash_of(hash, &bytes).then_some(bytes)
    }
}

fn name_of(hash: u64) -> String {
    format!("{hash:016x}")
}

/// In one step, so that a kill leaves no half of a file under its name.
fn write_once(folder: &Path, name: &str, bytes: impl FnOnce() -> Option<Vec<u8>>) -> io::Result<()> {
    let location = folder.join(name);
    if !location.exists()
        && let Some(bytes) = bytes()
    {
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&bytes)?;
        file.persist(location)?;
    }
    Ok(())
}
