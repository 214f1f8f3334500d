//! Writing in a workspace that the agent writes in too. A failure is said once on stderr, and never reaches the host.

use std::collections::HashSet;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use crate::model::PLUGIN_NAME;

/// Enough to tell that a file is no longer as we left it.
#[derive(Clone, Copy, PartialEq)]
pub struct Seal {
    is_file: bool,
    bytes: u64,
    modified: Option<SystemTime>,
}

impl Seal {
    /// `None` if nothing has this name.
    pub fn of(path: &Path) -> Option<Self> {
        let found = path.symlink_metadata().ok()?;
        Some(Self { is_file: found.is_file(), bytes: found.len(), modified: found.modified().ok() })
    }
}

/// A file of the report folder.
#[derive(Clone, PartialEq)]
pub struct Place {
    pub folder: PathBuf,
    pub path: PathBuf,
}

impl Place {
    /// A report names its maker near its start, and a stream starts with an event.
    pub fn holds_our_output(&self) -> bool {
        const START_BYTES: u64 = 4096;
        let mut start = Vec::new();
        let is_read = self.path.is_file()
            && File::open(&self.path).and_then(|file| file.take(START_BYTES).read_to_end(&mut start)).is_ok();
        is_read && (start.starts_with(b"{\"seq\":") || String::from_utf8_lossy(&start).contains(PLUGIN_NAME))
    }
}

pub struct Disk {
    pub workspace: PathBuf,
    said: HashSet<String>,
}

impl Disk {
    pub fn new(workspace: PathBuf) -> Self {
        Self { workspace, said: HashSet::new() }
    }

    pub fn warn(&mut self, warning: &dyn Display) {
        self.say_once(format!("warning: {warning}"));
    }

    pub fn complain(&mut self, place: &Place, error: &io::Error) {
        // The system's errors may name a temporary file, and would then never be the same twice.
        let is_ours = error.kind() == io::ErrorKind::Other;
        let cause = if is_ours { error.to_string() } else { error.kind().to_string() };
        self.say_once(format!("cannot write {}: {cause}", place.path.display()));
    }

    fn say_once(&mut self, line: String) {
        if self.said.insert(line.clone()) {
            crate::stderr::say(&line);
        }
    }

    /// No link in the workspace is followed. One in the report folder's place is removed, since what it leads to
    /// would be read as this run's report. One further up is not ours to remove.
    pub fn clear_way_to(&mut self, place: &Place) -> io::Result<()> {
        let Some(inside) = place.path.parent().and_then(|parent| parent.strip_prefix(&self.workspace).ok()) else {
            return Ok(());
        };
        let mut way = self.workspace.clone();
        for part in inside.components().take_while(|part| *part != Component::ParentDir) {
            way.push(part);
            if !way.is_symlink() {
                continue;
            }
            let link = way.display();
            if !way.starts_with(&place.folder) {
                return Err(io::Error::other(format!("{link} is a link; set output.dir to the real path")));
            }
            // Windows removes a link to a folder as it does a folder.
            fs::remove_file(&way).or_else(|_| fs::remove_dir(&way))?;
            self.warn(&format_args!(
                "{link} was a link, which was removed and not followed; to write elsewhere, set output.dir"
            ));
        }
        Ok(())
    }

    /// Whole or not at all, and never through a link that has the file's name. A failure leaves no earlier file.
    pub fn replace(&mut self, place: &Place, content: impl Read) -> Option<File> {
        let written = self.try_replace(place, content);
        if let Err(error) = &written {
            self.discard(place);
            self.complain(place, error);
        }
        written.ok()
    }

    fn try_replace(&mut self, place: &Place, mut content: impl Read) -> io::Result<File> {
        self.clear_way_to(place)?;
        make_folder_for(&place.path)?;
        let mut replacement = crate::files::replacement_for(&place.path)?;
        io::copy(&mut content, &mut replacement)?;
        Ok(replacement.persist(&place.path)?)
    }

    /// Where there is nothing to copy, nothing is left.
    pub fn copy(&mut self, from: &Place, to: &Place) {
        let is_there = self.clear_way_to(from).is_ok() && Seal::of(&from.path).is_some_and(|seal| seal.is_file);
        match is_there.then(|| File::open(&from.path)) {
            Some(Ok(file)) => drop(self.replace(to, file)),
            Some(Err(_)) | None => self.discard(to),
        }
    }

    /// In a folder that cannot be changed, an empty file at least is no report.
    pub fn discard(&mut self, place: &Place) {
        if let Err(error) = self.clear_way_to(place) {
            return self.complain(place, &error);
        }
        if fs::remove_file(&place.path).is_err() && Seal::of(&place.path).is_some_and(|seal| seal.is_file) {
            let _ = File::create(&place.path);
        }
    }
}

/// A folder that we create ignores itself, so that an agent's `git add -A` leaves it out.
fn make_folder_for(path: &Path) -> io::Result<()> {
    match path.parent().filter(|folder| !folder.is_dir()) {
        Some(folder) => fs::create_dir_all(folder).and_then(|()| fs::write(folder.join(".gitignore"), "*\n")),
        None => Ok(()),
    }
}
