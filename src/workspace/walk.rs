//! One walk over the workspace, which finds the files that differ from the index.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use ignore::{DirEntry, WalkBuilder, WalkState};
use parking_lot::Mutex;

use super::content;
use super::ignored::Ignored;
use crate::model::{FileContent, Time, grouped};

/// The agent's next call waits for the look.
const LONGEST_LOOK: Duration = Duration::from_secs(60);
/// A second write within one tick of the file system's clock leaves the status as it is. The coarsest clocks tick this slowly.
const CLOCK_TICK_MS: Time = 2000;

pub struct Entry {
    pub content: FileContent,
    pub changed_at: Option<Time>,
    /// While it is the same, so is the content. `None` if that cannot be relied on.
    status: Option<u64>,
    was_seen: AtomicBool,
}

pub struct Walk<'a> {
    pub root: &'a Path,
    pub ignored: &'a Arc<Ignored>,
    pub index: &'a HashMap<Box<str>, Entry>,
    pub most_files: usize,
}

pub struct Found {
    /// New files, and those that were read again.
    pub touched: Vec<(Box<str>, Entry)>,
    pub gone: Vec<Box<str>>,
}

struct Progress {
    started: Instant,
    started_at: Time,
    files: AtomicUsize,
    touched: Mutex<Vec<(Box<str>, Entry)>>,
    failure: Mutex<Option<String>>,
}

impl Walk<'_> {
    pub fn run(&self) -> Result<Found, String> {
        std::fs::read_dir(self.root).map_err(|error| format!("the workspace cannot be read: {error}"))?;
        let progress = Progress {
            started: Instant::now(),
            started_at: super::now(),
            files: AtomicUsize::new(0),
            touched: Mutex::default(),
            failure: Mutex::default(),
        };
        let ignored = self.ignored.clone();
        let mut walker = WalkBuilder::new(self.root);
        walker.standard_filters(false).filter_entry(move |entry| !is_folder(entry) || ignored.enters(entry.path()));
        walker.build_parallel().run(|| {
            Box::new(|entry| match self.visit(entry, &progress) {
                Ok(()) => WalkState::Continue,
                Err(failure) => {
                    *progress.failure.lock() = Some(failure);
                    WalkState::Quit
                }
            })
        });
        if let Some(failure) = progress.failure.into_inner() {
            return Err(failure);
        }
        let unseen = self.index.iter().filter(|(_, entry)| !entry.was_seen.swap(false, Relaxed));
        Ok(Found { touched: progress.touched.into_inner(), gone: unseen.map(|(path, _)| path.clone()).collect() })
    }

    fn visit(&self, entry: Result<DirEntry, ignore::Error>, progress: &Progress) -> Result<(), String> {
        let Some(entry) = unless_out_of_reach(entry)?.filter(|entry| !is_folder(entry) && entry.depth() > 0) else {
            return Ok(());
        };
        let path = self.relative(entry.path());
        let known = self.index.get(&*path);
        if known.is_none() && self.ignored.has_file(entry.path()) {
            return Ok(());
        }
        let Some(metadata) = unless_out_of_reach(entry.metadata())? else { return Ok(()) };
        if !content::is_watched(&metadata) {
            return Ok(());
        }
        if progress.files.fetch_add(1, Relaxed) >= self.most_files {
            return Err(format!("the workspace has more than {} files", grouped(self.most_files as u64)));
        }
        let (status, changed_at) = content::status(&metadata).unzip();
        if let Some(known) = known {
            known.was_seen.store(true, Relaxed);
            if status.is_some() && known.status == status {
                return Ok(());
            }
        }
        if progress.started.elapsed() > LONGEST_LOOK {
            return Err(format!("a look at the workspace took more than {} seconds", LONGEST_LOOK.as_secs()));
        }
        let is_settled = changed_at.is_some_and(|time| time + CLOCK_TICK_MS < progress.started_at);
        let found = Entry {
            content: content::read(entry.path(), &path, &metadata),
            changed_at,
            status: if is_settled { status } else { None },
            was_seen: AtomicBool::new(false),
        };
        progress.touched.lock().push((path.into(), found));
        Ok(())
    }

    fn relative<'p>(&self, path: &'p Path) -> std::borrow::Cow<'p, str> {
        let relative = path.strip_prefix(self.root).unwrap_or(path).to_string_lossy();
        if cfg!(windows) { relative.replace('\\', "/").into() } else { relative }
    }
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

/// What vanished during the walk, or belongs to another user, is taken as absent.
fn unless_out_of_reach<T>(result: Result<T, ignore::Error>) -> Result<Option<T>, String> {
    match result {
        Ok(found) => Ok(Some(found)),
        Err(error) => match error.io_error().map(std::io::Error::kind) {
            Some(ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::PermissionDenied) => Ok(None),
            _ => Err(error.to_string()),
        },
    }
}
