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
use super::visibility::{GitStatus, Visibility};
use super::{WorkspaceError, names};
use crate::model::{FileState, SeenChange, Time};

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
    git_status: GitStatus,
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
    /// The folder so many levels above the workspace, of which only settings are watched.
    pub fn above(levels: usize) -> Self {
        Self { path: "../".repeat(levels).into(), ..Self::default() }
    }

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
    visibility: &'a Visibility,
    /// Only the first walk has this. It learns the ignore rules, keeps content, and finds no changes.
    first: Option<&'a Kept>,
    most_files: usize,
    started: (Instant, Time),
    files: AtomicUsize,
    changes: Mutex<Vec<SeenChange>>,
    failure: Mutex<Option<WorkspaceError>>,
}

impl<'a> Walk<'a> {
    pub fn new(root: &'a Path, visibility: &'a Visibility, first: Option<&'a Kept>, most_files: usize) -> Self {
        let (started, files) = ((Instant::now(), super::now()), AtomicUsize::new(0));
        Self {
            root,
            visibility,
            first,
            most_files,
            started,
            files,
            changes: Mutex::default(),
            failure: Mutex::default(),
        }
    }

    /// It goes level by level, since a folder's listing says which of those below it are still there.
    /// If it fails in one folder, it still reports the others.
    pub fn run(self, index: &mut [Folder]) -> (Vec<SeenChange>, Option<WorkspaceError>) {
        if let Err(cause) = self.root.read_dir() {
            return (Vec::new(), Some(WorkspaceError::Unreadable { path: self.root.to_owned(), cause }));
        }
        let mut level: Vec<_> = index.iter_mut().collect();
        while !level.is_empty() {
            self.visit_all(&mut level);
            level = level.into_iter().flat_map(|folder| &mut folder.folders).collect();
        }
        let mut changes = self.changes.into_inner();
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        (changes, self.failure.into_inner())
    }

    fn visit_all(&self, level: &mut [&mut Folder]) {
        let weight = |folder: &&mut Folder| if folder.status.is_some() { folder.files.len() } else { FILES_PER_THREAD };
        let wanted = (level.iter().map(weight).sum::<usize>() / FILES_PER_THREAD).min(level.len()).min(MAX_THREADS);
        let left = Mutex::new(level.iter_mut());
        let work = || {
            for folder in std::iter::from_fn(|| left.lock().next()) {
                if let Err(error) = self.visit(folder) {
                    self.failure.lock().get_or_insert(error);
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

    fn visit(&self, folder: &mut Folder) -> Result<(), WorkspaceError> {
        let location = names::under(self.root, &folder.path);
        let status =
            unless_out_of_reach(&location, location.metadata())?.and_then(|metadata| self.settled_status(&metadata));
        if status.is_none() || status != folder.status {
            self.list(folder, &location)?;
            folder.status = status;
        }
        if self.files.fetch_add(folder.files.len(), Relaxed) + folder.files.len() > self.most_files {
            folder.folders.clear();
            return Err(WorkspaceError::TooManyFiles { most: self.most_files });
        }
        folder.files.iter_mut().try_for_each(|file| self.check(file, &folder.path, &location))
    }

    fn list(&self, folder: &mut Folder, location: &Path) -> Result<(), WorkspaceError> {
        self.check_time()?;
        let entries =
            unless_out_of_reach(location, location.read_dir().and_then(Iterator::collect::<io::Result<Vec<_>>>))?;
        if self.first.is_some() && folder.git_status == GitStatus::Visible && !folder.path.starts_with("../") {
            self.visibility.learn(location, &folder.path);
        }
        let mut files: BTreeMap<_, _> = folder.files.drain(..).map(|file| (file.name.clone(), file)).collect();
        let mut folders: BTreeMap<_, _> = folder.folders.drain(..).map(|inner| (inner.path.clone(), inner)).collect();
        for entry in entries.unwrap_or_default() {
            let name = names::text_of(entry.file_name().as_encoded_bytes());
            let relative = format!("{}{name}", folder.path);
            let git_status = |is_folder| self.visibility.git_status(&relative, is_folder, folder.git_status);
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                let path: Box<str> = format!("{relative}/").into();
                let known = folders.remove(&path);
                folder.folders.extend(
                    known.or_else(|| Some(Folder { path, git_status: git_status(true)?, ..Folder::default() })),
                );
            } else if let Some(known) = files.remove(&*name) {
                folder.files.push(known);
            } else if let Some(git_status) = git_status(false) {
                folder.files.push(File {
                    name: name.into(),
                    is_ignored: git_status != GitStatus::Visible,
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

    fn check(&self, file: &mut File, folder: &str, folder_location: &Path) -> Result<(), WorkspaceError> {
        let location = names::under(folder_location, &file.name);
        let metadata = unless_out_of_reach(&location, location.symlink_metadata())?.filter(content::is_watched);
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
            self.changes.lock().push(SeenChange {
                path,
                before,
                after,
                is_ignored: file.is_ignored,
                ..SeenChange::default()
            });
        }
    }

    fn settled_status(&self, metadata: &Metadata) -> Option<Status> {
        content::status(metadata).filter(|_| content::is_settled(metadata, self.started.1))
    }

    fn check_time(&self) -> Result<(), WorkspaceError> {
        match self.started.0.elapsed() > LONGEST_LOOK {
            true => Err(WorkspaceError::LookTooSlow { seconds: LONGEST_LOOK.as_secs() }),
            false => Ok(()),
        }
    }
}

/// What vanished during the walk, or belongs to another user, is taken as absent.
fn unless_out_of_reach<T>(path: &Path, result: io::Result<T>) -> Result<Option<T>, WorkspaceError> {
    match result.as_ref().map_err(io::Error::kind) {
        Err(ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::PermissionDenied) => Ok(None),
        _ => result.map(Some).map_err(|cause| WorkspaceError::Unreadable { path: path.to_owned(), cause }),
    }
}
