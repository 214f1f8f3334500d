//! One walk over the workspace, which brings the index up to date and finds what differs.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::content::{self, Status};
use super::kept::Kept;
use super::names;
use super::sight::{Sight, Standing};
use crate::model::{FileState, Sighting, Time, grouped};

/// The agent's next call waits for the look.
const LONGEST_LOOK: Duration = Duration::from_secs(60);
/// After this long, a look knows further large files by their status, so that a folder of data does not lose the watch.
const TIME_FOR_LARGE_FILES: Duration = Duration::from_secs(10);
const MAX_THREADS: usize = 8;
/// Fewer known files than this are checked sooner than a thread starts.
const FILES_PER_THREAD: usize = 200;

#[derive(Default)]
pub struct Folder {
    /// In the workspace, ending in `/` unless it is empty.
    pub path: Box<str>,
    standing: Standing,
    /// While it is the same, so are the names in it.
    status: Option<Status>,
    /// Both in the order of their names.
    pub files: Vec<File>,
    pub folders: Vec<Folder>,
}

#[derive(Default)]
pub struct File {
    pub name: Box<str>,
    pub content: FileState,
    /// While it is the same, so is the content.
    status: Option<Status>,
    is_ignored: bool,
    is_known_by_status: bool,
}

impl Folder {
    /// Itself, and all below it.
    pub fn all(&self) -> impl Iterator<Item = &Folder> {
        let mut left = vec![self];
        std::iter::from_fn(move || left.pop().inspect(|folder| left.extend(&folder.folders)))
    }

    pub fn content_of(&self, path: &str) -> FileState {
        let name = path.strip_prefix(&*self.path)?;
        match name.contains('/') {
            true => self.folders.iter().find(|folder| path.starts_with(&*folder.path))?.content_of(path),
            false => self.files[self.files.binary_search_by(|file| (*file.name).cmp(name)).ok()?].content,
        }
    }
}

pub struct Walk<'a> {
    root: &'a Path,
    sight: &'a Sight,
    /// Only the first walk has this. It learns the ignore rules, keeps content, and finds no changes.
    first: Option<&'a Kept>,
    most_files: usize,
    started: (Instant, Time),
    files: AtomicUsize,
    changes: Mutex<Vec<Sighting>>,
    failure: Mutex<Option<String>>,
}

/// A walk that fails in one folder still reports the others.
pub struct Found {
    pub changes: Vec<Sighting>,
    pub failure: Option<String>,
}

impl<'a> Walk<'a> {
    pub fn new(root: &'a Path, sight: &'a Sight, first: Option<&'a Kept>, most_files: usize) -> Self {
        let (started, files) = ((Instant::now(), super::now()), AtomicUsize::new(0));
        Self { root, sight, first, most_files, started, files, changes: Mutex::default(), failure: Mutex::default() }
    }

    /// It goes level by level, since a folder's listing says which of those below it are still there.
    pub fn run(self, index: &mut Folder) -> Found {
        if let Err(error) = self.root.read_dir() {
            return Found { changes: Vec::new(), failure: Some(format!("the workspace cannot be read: {error}")) };
        }
        let mut level = vec![index];
        while !level.is_empty() {
            self.visit_all(&mut level);
            level = level.into_iter().flat_map(|folder| &mut folder.folders).collect();
        }
        let mut changes = self.changes.into_inner();
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        Found { changes, failure: self.failure.into_inner() }
    }

    fn visit_all(&self, level: &mut [&mut Folder]) {
        let weight = |folder: &&mut Folder| if folder.status.is_some() { folder.files.len() } else { FILES_PER_THREAD };
        let wanted = (level.iter().map(weight).sum::<usize>() / FILES_PER_THREAD).min(level.len()).min(MAX_THREADS);
        let left = Mutex::new(level.iter_mut());
        let work = || {
            for folder in std::iter::from_fn(|| left.lock().next()) {
                if let Err(error) = self.visit(folder) {
                    self.failure.lock().get_or_insert(error.to_string());
                }
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..wanted.min(*super::CORES) {
                // Without a thread, this one does its share.
                let _ = std::thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
    }

    fn visit(&self, folder: &mut Folder) -> io::Result<()> {
        let location = names::under(self.root, &folder.path);
        let status = unless_out_of_reach(location.metadata())?.and_then(|metadata| self.settled_status(&metadata));
        if status.is_none() || status != folder.status {
            self.list(folder, &location)?;
            folder.status = status;
        }
        if self.files.fetch_add(folder.files.len(), Relaxed) + folder.files.len() > self.most_files {
            folder.folders.clear();
            let most = grouped(self.most_files as u64);
            return Err(io::Error::other(format!("the workspace has more than {most} files")));
        }
        folder.files.iter_mut().try_for_each(|file| self.check(file, &folder.path, &location))
    }

    fn list(&self, folder: &mut Folder, location: &Path) -> io::Result<()> {
        self.check_time()?;
        let entries = unless_out_of_reach(location.read_dir().and_then(Iterator::collect::<io::Result<Vec<_>>>))?;
        if self.first.is_some() && folder.standing == Standing::Shown {
            self.sight.learn(location, &folder.path);
        }
        let mut files: BTreeMap<_, _> = folder.files.drain(..).map(|file| (file.name.clone(), file)).collect();
        let mut folders: BTreeMap<_, _> = folder.folders.drain(..).map(|inner| (inner.path.clone(), inner)).collect();
        for entry in entries.unwrap_or_default() {
            let name = names::text_of(entry.file_name().as_encoded_bytes());
            let relative = format!("{}{name}", folder.path);
            let standing = |is_folder| self.sight.standing(&relative, is_folder, folder.standing);
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                let path: Box<str> = format!("{relative}/").into();
                let known = folders.remove(&path);
                folder
                    .folders
                    .extend(known.or_else(|| Some(Folder { path, standing: standing(true)?, ..Folder::default() })));
            } else if let Some(known) = files.remove(&*name) {
                folder.files.push(known);
            } else if let Some(standing) = standing(false) {
                folder.files.push(File {
                    name: name.into(),
                    is_ignored: standing != Standing::Shown,
                    ..File::default()
                });
            }
        }
        folder.files.sort_by(|a, b| a.name.cmp(&b.name));
        folder.files.shrink_to_fit();
        folder.folders.sort_by(|a, b| a.path.cmp(&b.path));
        files.values().for_each(|file| self.note(&folder.path, file, None));
        for gone in folders.values().flat_map(Folder::all) {
            gone.files.iter().for_each(|file| self.note(&gone.path, file, None));
        }
        Ok(())
    }

    fn check(&self, file: &mut File, folder: &str, folder_location: &Path) -> io::Result<()> {
        let location = names::under(folder_location, &file.name);
        let metadata = unless_out_of_reach(location.symlink_metadata())?.filter(content::is_watched);
        let status = metadata.as_ref().and_then(|metadata| self.settled_status(metadata));
        if status.is_some() && status == file.status {
            return Ok(());
        }
        self.check_time()?;
        let content = metadata.map(|metadata| {
            let is_late = self.started.0.elapsed() > TIME_FOR_LARGE_FILES;
            file.is_known_by_status |= file.content.is_none() && is_late && content::is_large(&metadata);
            let (hash, bytes) = content::read(&location, &metadata, file.is_known_by_status);
            if let Some((kept, bytes)) = self.first.zip(bytes) {
                kept.add(&format!("{folder}{}", file.name), hash, &bytes);
            }
            hash
        });
        self.note(folder, file, content);
        (file.content, file.status) = (content, status);
        Ok(())
    }

    fn note(&self, folder: &str, file: &File, after: FileState) {
        if self.first.is_none() && file.content != after {
            let (path, before) = (format!("{folder}{}", file.name), file.content);
            self.changes.lock().push(Sighting {
                path,
                before,
                after,
                is_ignored: file.is_ignored,
                ..Sighting::default()
            });
        }
    }

    fn settled_status(&self, metadata: &Metadata) -> Option<Status> {
        content::status(metadata).filter(|_| content::is_settled(metadata, self.started.1))
    }

    fn check_time(&self) -> io::Result<()> {
        match self.started.0.elapsed() > LONGEST_LOOK {
            true => Err(io::Error::other(format!("a look took more than {} seconds", LONGEST_LOOK.as_secs()))),
            false => Ok(()),
        }
    }
}

/// What vanished during the walk, or belongs to another user, is taken as absent.
fn unless_out_of_reach<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result.as_ref().map_err(io::Error::kind) {
        Err(ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::PermissionDenied) => Ok(None),
        _ => result.map(Some),
    }
}
