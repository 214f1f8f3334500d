//! What there is to copy, and what is too large.

use std::ffi::OsString;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use super::{Folders, place};
use crate::parallel::in_parallel;
use crate::workspace::tools::TOOLS;

#[derive(Clone, Copy)]
pub struct Limits {
    pub bytes: u64,
    pub files: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { bytes: 20 << 30, files: 1_000_000 }
    }
}

/// A larger store of git's objects is borrowed, which git does without writing there.
const GIT_OBJECTS: Limits = Limits { bytes: 100 << 20, files: 10_000 };

impl Limits {
    /// Half of the free space stays free, for the runs and for everyone else.
    #[cfg(unix)]
    pub fn at(self, place: &Path) -> Self {
        let Ok(disk) = rustix::fs::statvfs(place) else { return self };
        // Btrfs counts no inodes.
        let files = if disk.f_files == 0 { self.files } else { self.files.min(disk.f_favail / 2) };
        Self { bytes: self.bytes.min(disk.f_bavail.saturating_mul(disk.f_frsize) / 2), files }
    }

    #[cfg(not(unix))]
    pub fn at(self, _: &Path) -> Self {
        self
    }
}

pub struct Folder {
    pub path: PathBuf,
    /// Its plain files and links.
    pub files: Vec<(OsString, Metadata)>,
    /// All its text files may hold the workspace's path.
    pub holds_paths: bool,
}

#[derive(Default)]
pub struct Listing {
    pub folders: Vec<Folder>,
    pub left_out: Vec<PathBuf>,
}

/// What is copied whole or not at all: a folder or a large file that the watch does not need.
#[derive(Default)]
struct Part {
    path: PathBuf,
    folders: Vec<Folder>,
    bytes: u64,
    files: u64,
}

/// A smaller file is copied with its folder, and is not worth leaving out.
const LARGE_FILE_BYTES: u64 = 1 << 30;

impl Listing {
    /// The files right in a `needed` folder are copied in any case, unless one is very large.
    pub fn of(trees: &[PathBuf], needed: &Folders, git_folders: &[PathBuf], limits: Limits) -> Self {
        let (mut listing, mut optional, mut parts) = (Self::default(), Vec::new(), Vec::new());
        let mut left: Vec<_> = trees.iter().map(|tree| (tree.clone(), false)).collect();
        while let Some((path, holds_paths)) = left.pop() {
            if !needed.contains(&path) && !git_folders.contains(&path) {
                optional.push((path, holds_paths));
                continue;
            }
            let mut folder = read_folder(path, holds_paths, &mut left);
            for (name, metadata) in folder.files.extract_if(.., |(_, found)| found.len() > LARGE_FILE_BYTES) {
                let (path, bytes) = (folder.path.join(&name), metadata.len());
                let alone = Folder { path: folder.path.clone(), files: vec![(name, metadata)], holds_paths: false };
                parts.push(Part { path, folders: vec![alone], bytes, files: 1 });
            }
            listing.folders.push(folder);
        }
        let is_objects = |path: &Path| git_folders.iter().any(|folder| folder.join("objects") == path);
        let limits_of = |path: &Path| if is_objects(path) { GIT_OBJECTS } else { limits };
        parts.extend(in_parallel(&optional, |(path, holds_paths)| Part::read(path, *holds_paths, limits_of(path))));

        parts.sort_by_key(|part| part.bytes);
        let mut total = Part::default();
        for part in parts {
            let with_it = Part { bytes: total.bytes + part.bytes, files: total.files + part.files, ..Part::default() };
            if part.is_within(limits_of(&part.path)) && with_it.is_within(limits) {
                total = with_it;
                listing.folders.extend(part.folders);
            } else if !is_objects(&part.path) {
                listing.left_out.push(part.path);
            }
        }
        listing
    }
}

impl Part {
    /// It stops once it is past the limits.
    fn read(path: &Path, holds_paths: bool, limits: Limits) -> Self {
        let mut part = Self { path: path.to_owned(), ..Self::default() };
        let mut left = vec![(path.to_owned(), holds_paths)];
        while let Some((path, holds_paths)) = left.pop().filter(|_| part.is_within(limits)) {
            let folder = read_folder(path, holds_paths, &mut left);
            part.files += folder.files.len() as u64 + 1;
            part.bytes += folder.files.iter().map(|(_, metadata)| metadata.len()).sum::<u64>();
            part.folders.push(folder);
        }
        part
    }

    fn is_within(&self, limits: Limits) -> bool {
        self.bytes <= limits.bytes && self.files <= limits.files
    }
}

/// Adds the folders in it to `inner`. What cannot be read is taken as absent, as it is for the tests.
fn read_folder(path: PathBuf, holds_paths: bool, inner: &mut Vec<(PathBuf, bool)>) -> Folder {
    let entries: Vec<_> =
        path.read_dir().into_iter().flatten().flatten().map(|entry| (entry.file_name(), entry)).collect();
    let marked =
        TOOLS.marked_path_holders.iter().filter(|folder| entries.iter().any(|(name, _)| *name == *folder.mark));
    let holders: Vec<_> = marked.map(|folder| folder.within.as_str()).collect();
    let holds_paths = holds_paths || holders.contains(&"");
    let mut files = Vec::new();
    for (name, entry) in entries {
        let location = entry.path();
        if is_result_cache(&name) || TOOLS.not_copied.is_match(&location) {
            continue;
        }
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            if !place::is_copy(&location) {
                inner.push((location, holds_paths || holders.iter().any(|holder| name == *holder)));
            }
        } else if let Some(metadata) = entry.metadata().ok().filter(|found| found.is_file() || found.is_symlink()) {
            files.push((name, metadata));
        }
    }
    Folder { path, files, holds_paths }
}

pub fn is_result_cache(name: &std::ffi::OsStr) -> bool {
    TOOLS.result_cache_names.iter().any(|cache| name == cache.as_str())
}
