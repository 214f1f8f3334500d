//! A private copy of the repository to run commands in. It is removed when it is dropped.
//!
//! Each copied tree keeps its whole path, below the copy's top. The folders on the way there hold links to what lies
//! beside it, so a relative path leads where it does from the workspace, but never into a real tree.

mod arrange;
mod files;
mod index;
mod listing;
mod mirror;
mod outside;
mod place;
#[cfg(all(test, unix))]
mod tests;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

pub(super) use files::copy_with_time;
pub(super) use place::Sweep;

use super::tools::TOOLS;
use super::visibility::repository_of;
use super::{Watch, WorkspaceError, names};
use arrange::Placed;
use listing::{Limits, Listing};
use mirror::Mirror;
use outside::{Outside, Variables};
use place::Place;

/// A file that the copy is to have otherwise than the workspace.
#[derive(Clone, Debug, PartialEq)]
pub struct Swap {
    pub path: String,
    /// A hash of the watch's, which only tells the kind of file, and the bytes. `None` removes it.
    pub content: Option<(u64, Vec<u8>)>,
}

pub struct Copy {
    place: Place,
    mirror: Mirror,
    /// The workspace and its repository's top, with no link in their paths.
    workspace: PathBuf,
    repository: PathBuf,
    /// The workspace as the watch names it.
    named_workspace: PathBuf,
    root: PathBuf,
    /// The real index of git.
    index: Option<PathBuf>,
    variables: BTreeMap<String, String>,
    left_out: Vec<String>,
    placed: Placed,
}

impl Copy {
    pub fn of(watch: &Watch) -> Result<Self, WorkspaceError> {
        let secrets = crate::redact::secret_variables();
        let all = std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self::with(watch, &all.filter(|(name, _)| !secrets.contains(name)).collect(), Limits::default())
    }

    fn with(watch: &Watch, inherited: &Variables, limits: Limits) -> Result<Self, WorkspaceError> {
        let workspace = watch.root.canonicalize().map_err(WorkspaceError::file("read", &watch.root))?;
        let repository = repository_of(&workspace).filter(|_| !watch.visibility.is_ignored_by_repository);
        let repository = repository.unwrap_or(&workspace).to_owned();
        let place = Place::new(&workspace, &repository)?;
        let mut mirror = Mirror::new(place.path());
        mirror.add_tree(&repository);
        for named in [Some(watch.root.as_path()), inherited.get("PWD").map(Path::new)].into_iter().flatten() {
            named.ancestors().for_each(|folder| mirror.add_other_name(folder));
        }
        let outside = Outside::find(watch, &workspace, &repository, inherited, &mut mirror);

        let watched_folders = watch.index[0].all().map(|folder| names::under(&workspace, &folder.path));
        let needed = watched_folders.chain(workspace.ancestors().map(Path::to_owned)).collect();
        let listing = Listing::of(mirror.trees(), &needed, &outside.git_folders, limits.at(place.path()));
        mirror.link_surroundings(inherited)?;
        files::copy_all(&listing, &mirror)?;
        outside.finish_git_folders(&mirror)?;

        let name = |path: &PathBuf| path.strip_prefix(&repository).unwrap_or(path).to_string_lossy().into_owned();
        let mut copy = Self {
            root: mirror.path_of(&workspace),
            variables: outside.variables(inherited, &mirror),
            left_out: listing.left_out.iter().map(name).collect(),
            named_workspace: watch.root.clone(),
            placed: Placed::default(),
            index: outside.index,
            place,
            mirror,
            workspace,
            repository,
        };
        copy.variables.extend(TOOLS.variables.clone());
        copy.note_first_state(watch, &listing);
        Ok(copy)
    }

    /// The workspace's counterpart.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// What a sandbox must let a command write.
    pub fn top(&self) -> &Path {
        self.place.path()
    }

    /// `cd /srv/app/web && npm test` must not leave the copy.
    pub fn command(&self, command: &str) -> String {
        self.mirror.moved_text(command).unwrap_or_else(|| command.to_owned())
    }

    /// Those that a command on the copy gets otherwise than this process has them. None is a secret.
    pub fn variables(&self) -> BTreeMap<String, String> {
        self.variables.clone()
    }

    /// A command's output, with the real paths in place of the copy's.
    pub fn as_in_workspace(&self, output: &str) -> String {
        let output = output.replace(&*self.root.to_string_lossy(), &self.named_workspace.to_string_lossy());
        output.replace(&format!("{}/", self.top().display()), "/")
    }

    /// What was too large to copy, by its path in the repository.
    pub fn left_out(&self) -> &[String] {
        &self.left_out
    }
}

type Folders = HashSet<PathBuf>;
