//! A file's status and the hash of its content.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::Path;
use std::sync::LazyLock;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::declared_tests;
use crate::model::{FileContent, Time};

/// A larger file is known by its status alone, so that a folder of data does not hold the agent up.
const MAX_READ_BYTES: u64 = 4 << 20;

/// `dsh … > run.txt 2>&1` is our own process's output.
static OWN_STREAMS: LazyLock<Vec<(u64, u64)>> = LazyLock::new(|| {
    let found = ["/dev/stdout", "/dev/stderr"].into_iter().filter_map(|stream| std::fs::metadata(stream).ok());
    found.filter_map(|metadata| platform::identity(&metadata)).collect()
});

pub fn is_watched(metadata: &Metadata) -> bool {
    let is_own = platform::identity(metadata).is_some_and(|identity| OWN_STREAMS.contains(&identity));
    (metadata.is_file() || metadata.is_symlink()) && !is_own
}

/// A hash that changes with every write, also one that keeps the size and the mtime, and the time of that write.
pub fn status(metadata: &Metadata) -> Option<(u64, Time)> {
    let (seconds, nanoseconds) = platform::last_change(metadata)?;
    let (_, inode) = platform::identity(metadata)?;
    let parts = [metadata.len(), inode, seconds.unsigned_abs(), nanoseconds.unsigned_abs()].map(u64::to_le_bytes);
    Some((xxh3_64(parts.as_flattened()), seconds * 1000 + nanoseconds / 1_000_000))
}

/// A link's content is its target. A file that cannot be read is known by its status.
pub fn read(path: &Path, relative: &str, metadata: &Metadata) -> FileContent {
    let bytes = if metadata.is_symlink() {
        std::fs::read_link(path).map(|target| target.into_os_string().into_encoded_bytes())
    } else {
        bytes_of(path)
    };
    match bytes {
        Ok(bytes) => FileContent {
            hash: xxh3_64_with_seed(&bytes, u64::from(platform::is_executable(metadata))),
            tests: declared_tests::in_file(relative, &bytes),
        },
        Err(_) => {
            let summary = format!("{:?}", (status(metadata), metadata.len(), metadata.modified().ok()));
            FileContent { hash: xxh3_64(summary.as_bytes()), tests: Box::default() }
        }
    }
}

/// It may have been swapped for a link or a pipe since the walk saw it.
pub fn bytes_of(path: &Path) -> io::Result<Vec<u8>> {
    let file = platform::open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() || metadata.len() > MAX_READ_BYTES {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    file.take(MAX_READ_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(unix)]
mod platform {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt};

    use super::*;

    pub fn identity(metadata: &Metadata) -> Option<(u64, u64)> {
        Some((metadata.dev(), metadata.ino()))
    }

    pub fn last_change(metadata: &Metadata) -> Option<(i64, i64)> {
        Some((metadata.ctime(), metadata.ctime_nsec()))
    }

    pub fn is_executable(metadata: &Metadata) -> bool {
        metadata.mode() & 0o100 != 0
    }

    pub fn open(path: &Path) -> io::Result<File> {
        File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)
    }
}

/// Windows gives no time of change that a program cannot set, so every look reads every file.
#[cfg(not(unix))]
mod platform {
    use super::*;

    pub fn identity(_: &Metadata) -> Option<(u64, u64)> {
        None
    }

    pub fn last_change(_: &Metadata) -> Option<(i64, i64)> {
        None
    }

    pub fn is_executable(_: &Metadata) -> bool {
        false
    }

    pub fn open(path: &Path) -> io::Result<File> {
        if path.is_symlink() { Err(io::ErrorKind::InvalidInput.into()) } else { File::open(path) }
    }
}
