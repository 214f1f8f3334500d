//! Sets the copy up for a run. It writes only what differs, so build caches stay warm.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::listing::{Listing, is_result_cache};
use super::{Copy, Swap, files};
use crate::model::FileState;
use crate::workspace::content::{self, Kind, Status};
use crate::workspace::tools::TOOLS;
use crate::workspace::walk::Folder;
use crate::workspace::{Watch, WorkspaceError, links, names};

/// Tells whether a file has been written since.
type Stamp = (Option<Status>, u64, Option<SystemTime>);

#[derive(PartialEq)]
enum Origin {
    Workspace { content: FileState, stamp: Option<Stamp> },
    Swap { content: FileState },
}

/// What the copy was given, by each file's real path.
#[derive(Default)]
pub struct Placed {
    /// Where it came from, and its stamp in the copy then.
    files: HashMap<PathBuf, (Origin, Option<Stamp>)>,
    /// The real folders all of whose text files may hold the workspace's path.
    holding_paths: HashSet<PathBuf>,
    /// The second of the newest version of a file that has been replaced, for each size that it had.
    replaced: HashMap<(PathBuf, u64), u64>,
}

fn stamp_of(metadata: &Metadata) -> Stamp {
    (content::status(metadata), metadata.len(), metadata.modified().ok())
}

fn stamp_at(location: &Path) -> Option<Stamp> {
    location.symlink_metadata().ok().filter(|found| !found.is_dir()).as_ref().map(stamp_of)
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}

impl Copy {
    pub(super) fn note_first_state(&mut self, watch: &Watch, listing: &Listing) {
        let mut watched = self.watched_files(watch);
        let watched_folders: HashSet<_> = watched.keys().filter_map(|file| Some(file.parent()?.to_owned())).collect();
        for folder in listing.folders.iter().filter(|folder| watched_folders.contains(&folder.path)) {
            if folder.holds_paths {
                self.placed.holding_paths.insert(folder.path.clone());
            }
            for (name, metadata) in &folder.files {
                if let Some((real, content)) = watched.remove_entry(&folder.path.join(name)) {
                    let origin = Origin::Workspace { content, stamp: Some(stamp_of(metadata)) };
                    let stamp = stamp_at(&self.mirror.path_of(&real));
                    self.placed.files.insert(real, (origin, stamp));
                }
            }
        }
    }

    /// Makes each watched file what it is in the workspace, but for these, whatever earlier runs did to the copy.
    pub fn arrange(&mut self, watch: &Watch, swaps: &[Swap]) -> Result<(), WorkspaceError> {
        let mut swapped = HashMap::new();
        // A submodule's commit is no file. The files in it have swaps of their own.
        for swap in swaps.iter().filter(|swap| !watch.only_in_git.lock().contains_key(&swap.path)) {
            let real = self.real_path(&swap.path);
            if !real.starts_with(&self.repository) || self.workspace.starts_with(&real) {
                return Err(WorkspaceError::OutsideCopy { path: swap.path.clone() });
            }
            swapped.insert(real, swap);
        }
        let mut wanted = self.watched_files(watch);
        // Files that an earlier swap or the workspace had, and that the watch does not show now.
        for real in self.placed.files.keys() {
            wanted.entry(real.clone()).or_default();
        }
        wanted.retain(|real, _| !swapped.contains_key(real) && !self.left_out_holds(real));

        self.make_folder(&self.root).map_err(WorkspaceError::file("made", &self.root))?;
        for folder in watch.index.iter().flat_map(Folder::all) {
            let is_known = |real: &Path| wanted.contains_key(real) || swapped.contains_key(real);
            self.remove_additions(watch, folder, is_known)?;
        }
        for (real, content) in wanted {
            self.take_from_workspace(&real, content).map_err(WorkspaceError::file("copied", &real))?;
        }
        for (real, swap) in swapped {
            self.put(&real, swap).map_err(WorkspaceError::file("put back in the copy", &real))?;
        }
        self.reset_index(swaps).map_err(WorkspaceError::file("copied", self.index.as_deref().unwrap_or(&self.root)))
    }

    fn real_path(&self, path: &str) -> PathBuf {
        links::join(&self.workspace, &names::under(Path::new(""), path))
    }

    fn left_out_holds(&self, real: &Path) -> bool {
        self.left_out.iter().any(|path| real.starts_with(self.repository.join(path)))
    }

    fn watched_files(&self, watch: &Watch) -> HashMap<PathBuf, FileState> {
        let mut found = HashMap::new();
        for folder in watch.index.iter().flat_map(Folder::all) {
            let real = self.real_path(&folder.path);
            let present =
                folder.files.iter().filter(|file| file.content.is_some() && real.starts_with(&self.repository));
            found.extend(present.map(|file| (names::under(&real, &file.name), file.content)));
        }
        found
    }

    /// Makes the folder, and removes from it what the watch would show if the workspace had it.
    fn remove_additions(
        &mut self,
        watch: &Watch,
        folder: &Folder,
        is_known: impl Fn(&Path) -> bool,
    ) -> Result<(), WorkspaceError> {
        let real = self.real_path(&folder.path);
        if !real.starts_with(&self.repository) {
            return Ok(());
        }
        let counterpart = self.mirror.path_of(&real);
        // The folders above it have had their turn.
        make_one_folder(&counterpart).map_err(WorkspaceError::file("made", &counterpart))?;
        let inner: BTreeSet<_> = folder.folders.iter().map(|inner| inner.path.trim_end_matches('/')).collect();
        for entry in counterpart.read_dir().map_err(WorkspaceError::file("read", &counterpart))?.flatten() {
            let (name, is_folder) = (entry.file_name(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
            let path = format!("{}{}", folder.path, names::text_of(name.as_encoded_bytes()));
            let is_wanted = inner.contains(&*path) || is_known(&real.join(&name));
            if !is_wanted && (is_result_cache(&name) || watch.visibility.covers(&path, is_folder)) {
                self.clear(&real.join(name)).map_err(WorkspaceError::file("removed", &entry.path()))?;
            }
        }
        Ok(())
    }

    fn is_in_place(&self, real: &Path, origin: &Origin) -> bool {
        let placed = self.placed.files.get(real);
        placed.is_some_and(|(known, stamp)| known == origin && *stamp == stamp_at(&self.mirror.path_of(real)))
    }

    fn take_from_workspace(&mut self, real: &Path, content: FileState) -> io::Result<()> {
        // A file that was only reached through a link in the workspace is no file of its own.
        let is_reached_by_link =
            || real.parent().is_some_and(|folder| folder.canonicalize().ok().as_deref() != Some(folder));
        let metadata = real.symlink_metadata().ok().filter(|found| found.is_file() || found.is_symlink());
        let metadata = metadata.filter(|_| content.is_some() || !is_reached_by_link());
        let origin = Origin::Workspace { content, stamp: metadata.as_ref().map(stamp_of) };
        if self.is_in_place(real, &origin) {
            return Ok(());
        }
        let counterpart = self.mirror.path_of(real);
        match metadata {
            Some(metadata) => {
                self.make_room(real)?;
                let holds_paths = real.parent().is_some_and(|folder| self.placed.holding_paths.contains(folder));
                files::copy_entry(real, &metadata, &counterpart, holds_paths, &self.mirror)?;
            }
            None => self.remove_file(real)?,
        }
        self.finish(real, origin)
    }

    fn put(&mut self, real: &Path, swap: &Swap) -> io::Result<()> {
        let origin = Origin::Swap { content: swap.content.as_ref().map(|(hash, bytes)| Kind::of(*hash).hash(bytes)) };
        let counterpart = self.mirror.path_of(real);
        let Some((hash, bytes)) = &swap.content else {
            self.remove_file(real)?;
            // Cargo refuses a `crates/*` that has no manifest, and git would not leave it there.
            let above = counterpart.ancestors().skip(1).take_while(|folder| !self.root.starts_with(folder));
            for folder in above.filter(|folder| is_real_folder(folder)) {
                let _ = fs::remove_dir(folder);
            }
            return self.finish(real, origin);
        };
        if self.is_in_place(real, &origin) {
            return Ok(());
        }
        self.make_room(real)?;
        let kind = Kind::of(*hash);
        if kind == Kind::Link {
            let target = names::under(Path::new(""), &names::text_of(bytes));
            files::link(&self.mirror.link_target(real.parent().unwrap_or(real), &target), &counterpart)?;
        } else {
            let moved = TOOLS.path_holders.is_match(real).then(|| files::with_moved_paths(bytes, &self.mirror));
            files::write(&counterpart, moved.flatten().as_ref().unwrap_or(bytes))?;
        }
        if kind == Kind::Executable {
            files::make_executable(&counterpart)?;
        }
        self.finish(real, origin)
    }

    /// Gives a written file a time that no cache knows it by, and notes it.
    fn finish(&mut self, real: &Path, origin: Origin) -> io::Result<()> {
        let counterpart = self.mirror.path_of(real);
        if let Some(written) = counterpart.symlink_metadata().ok().filter(Metadata::is_file)
            && counterpart.parent().is_some_and(is_real_folder)
        {
            // Python takes a file of the same size and second for the one that it compiled. A time in the future
            // would do too, but make and ninja complain of one.
            let now = since_epoch(SystemTime::now());
            if self.placed.replaced.get(&(real.to_owned(), written.len())) == Some(&now.as_secs()) {
                std::thread::sleep(Duration::from_secs(now.as_secs() + 1) - now);
            }
            files::touch(&counterpart)?;
        }
        self.placed.files.insert(real.to_owned(), (origin, stamp_at(&counterpart)));
        Ok(())
    }

    pub(super) fn make_room(&mut self, real: &Path) -> io::Result<()> {
        self.make_folder(self.mirror.path_of(real).parent().unwrap_or(&self.root))?;
        self.clear(real)
    }

    /// A link in place of one of the folders on the way would lead a write out of the copy.
    fn make_folder(&self, folder: &Path) -> io::Result<()> {
        let way: Vec<_> = folder.ancestors().take_while(|above| above.starts_with(self.top())).collect();
        way.into_iter().rev().try_for_each(make_one_folder)
    }

    /// A folder of that name stays.
    fn remove_file(&mut self, real: &Path) -> io::Result<()> {
        let counterpart = self.mirror.path_of(real);
        if stamp_at(&counterpart).is_none() || !counterpart.parent().is_some_and(is_real_folder) {
            return Ok(());
        }
        self.make_room(real)?;
        for folder in counterpart.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.root)) {
            let builds = TOOLS.stale_after_removal.iter().filter(|build| folder.join(&build.manifest).exists());
            let outputs = builds.flat_map(|build| &build.outputs).map(|output| folder.join(output));
            outputs.filter(|output| is_real_folder(output)).try_for_each(|output| files::remove(&output))?;
        }
        Ok(())
    }

    /// Removes the counterpart of `real`, and notes what caches may know it by.
    fn clear(&mut self, real: &Path) -> io::Result<()> {
        let counterpart = self.mirror.path_of(real);
        let as_placed = self.placed.files.get(real).and_then(|(_, stamp)| *stamp);
        for (_, size, time) in [as_placed, stamp_at(&counterpart)].into_iter().flatten() {
            let newest = self.placed.replaced.entry((real.to_owned(), size)).or_default();
            *newest = time.map_or(0, |time| since_epoch(time).as_secs()).max(*newest);
        }
        files::remove(&counterpart)
    }
}

/// No link leads there.
fn is_real_folder(folder: &Path) -> bool {
    folder.canonicalize().is_ok_and(|real| real == folder)
}

fn make_one_folder(folder: &Path) -> io::Result<()> {
    if folder.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        files::make_writable(folder);
        return Ok(());
    }
    files::remove(folder)?;
    fs::create_dir(folder)
}
