//! A file's status and the hash of its content.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::num::NonZeroU64;
use std::path::Path;
use std::sync::LazyLock;

use xxhash_rust::xxh3::{Xxh3, xxh3_64};

#[cfg(target_os = "linux")]
pub use self::platform::open;
use crate::model::Time;

/// A larger file is hashed, and not kept or read.
const MAX_READ_BYTES: u64 = 4 << 20;
/// A larger file is known by its status alone.
const MAX_HASHED_BYTES: u64 = 1 << 30;
/// How slowly the clock of a file system may tick: one that stores parts of seconds, and one that does not.
const CLOCK_TICKS_MS: (Time, Time) = (50, 2000);

/// A hash that changes with every write, also one that keeps the size and the mtime.
pub type Status = NonZeroU64;

/// It is a part of a content's hash, so that a file can be made again from its hash and its bytes.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Plain = 0,
    Executable = 1,
    Link = 2,
}

impl Kind {
    const BITS: u64 = 3;

    pub fn of(hash: u64) -> Self {
        [Self::Executable, Self::Link].into_iter().find(|kind| *kind as u64 == hash & Self::BITS).unwrap_or(Self::Plain)
    }

    pub fn hash(self, bytes: &[u8]) -> u64 {
        self.mark(xxh3_64(bytes))
    }

    pub fn is_hash_of(hash: u64, bytes: &[u8]) -> bool {
        Self::of(hash).hash(bytes) == hash
    }

    fn mark(self, hash: u64) -> u64 {
        hash & !Self::BITS | self as u64
    }
}

/// `dsh … > run.txt 2>&1` is our own process's output.
static OWN_STREAMS: LazyLock<Vec<(u64, u64)>> = LazyLock::new(|| {
    let found = ["/dev/stdout", "/dev/stderr"].into_iter().filter_map(|stream| std::fs::metadata(stream).ok());
    found.filter_map(|metadata| platform::identity(&metadata)).collect()
});

pub fn is_watched(metadata: &Metadata) -> bool {
    let is_own = platform::identity(metadata).is_some_and(|identity| OWN_STREAMS.contains(&identity));
    (metadata.is_file() || metadata.is_symlink()) && !is_own
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| platform::identity(&path.metadata().ok()?);
    match identity(one) {
        Some(known) => identity(other) == Some(known),
        None => other.canonicalize().is_ok_and(|real| real == one),
    }
}

pub fn is_large(metadata: &Metadata) -> bool {
    metadata.len() > MAX_READ_BYTES
}

pub fn status(metadata: &Metadata) -> Option<Status> {
    let (seconds, nanoseconds) = platform::last_change(metadata)?;
    let (_, inode) = platform::identity(metadata)?;
    let parts = [metadata.len(), inode, seconds.unsigned_abs(), nanoseconds.unsigned_abs()].map(u64::to_le_bytes);
    Status::new(xxh3_64(parts.as_flattened()))
}

/// When its content or its status last changed. Unlike its mtime, no program can set this.
pub fn changed_at(metadata: &Metadata) -> Option<Time> {
    platform::last_change(metadata).map(|(seconds, nanoseconds)| seconds * 1000 + nanoseconds / 1_000_000)
}

/// A second write within one tick of the file system's clock would leave the status as it is.
pub fn is_settled(metadata: &Metadata, now: Time) -> bool {
    platform::last_change(metadata).is_some_and(|(seconds, nanoseconds)| {
        let tick = if nanoseconds > 0 { CLOCK_TICKS_MS.0 } else { CLOCK_TICKS_MS.1 };
        seconds * 1000 + nanoseconds / 1_000_000 + tick < now
    })
}

/// The hash, and the bytes if they are few. A link's content is its target. A file that cannot be read is known by its status.
pub fn read(path: &Path, metadata: &Metadata, by_status: bool) -> (u64, Option<Vec<u8>>) {
    let kind = if platform::is_executable(metadata) { Kind::Executable } else { Kind::Plain };
    let whole = |kind: Kind, bytes: Vec<u8>| (kind.hash(&bytes), Some(bytes));
    let found = if metadata.is_symlink() {
        std::fs::read_link(path).ok().map(|target| whole(Kind::Link, target.into_os_string().into_encoded_bytes()))
    } else if !is_large(metadata) {
        bytes_of(path).ok().map(|bytes| whole(kind, bytes))
    } else if metadata.len() <= MAX_HASHED_BYTES && !by_status {
        hash_of_large(path).ok().map(|hash| (kind.mark(hash), None))
    } else {
        None
    };
    let summary = || format!("{:?}", (status(metadata), metadata.len(), metadata.modified().ok()));
    found.unwrap_or_else(|| (kind.hash(summary().as_bytes()), None))
}

fn hash_of_large(path: &Path) -> io::Result<u64> {
    let mut hasher = Xxh3::new();
    io::copy(&mut io::BufReader::with_capacity(1 << 18, platform::open(path)?.take(MAX_HASHED_BYTES)), &mut hasher)?;
    Ok(hasher.digest())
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
