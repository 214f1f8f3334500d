//! An attempt in its place in the run.

use super::Moment;
use super::roots::Roots;
use crate::model::{Attempt, CheckType, Scope, ToolCall, lists, path};

/// A check in one of these speaks for the folder above: `cd build && ctest`, `cd tests && ./runtests.py`.
const AUXILIARY_FOLDERS: &str = "build test tests spec e2e";

#[derive(Debug)]
pub struct Ran<'a> {
    pub attempt: &'a Attempt,
    pub call: &'a ToolCall,
    pub moment: Moment,
    /// With its folder and its paths resolved.
    pub scope: Scope,
    pub program_file: Option<String>,
}

pub fn resolved(scope: &Scope, base: &str) -> Scope {
    let mut scope = Scope { dir: path::resolve(base, &scope.dir), ..scope.clone() };
    for file in scope.selection.targets.iter_mut().chain(&mut scope.selection.excluded) {
        *file = path::resolve(&scope.dir, file);
    }
    // `pytest /srv/app`
    if scope.selection.targets.contains(&scope.dir) {
        scope.selection.targets.clear();
    }
    scope
}

/// Whether a package of a workspace, such as `@shop/web` or `./apps/web`, is likely the one in this folder.
pub fn is_packages_folder(package: &str, folder: &str) -> bool {
    let name = path::file_name(package.trim_matches('.'));
    name == folder || name.strip_suffix(folder).is_some_and(|start| start.ends_with('-') && !folder.is_empty())
}

impl<'a> Ran<'a> {
    pub fn new(attempt: &'a Attempt, index: usize, call: &'a ToolCall) -> Self {
        Self {
            attempt,
            call,
            moment: (index, attempt.position),
            scope: resolved(&attempt.scope, &call.dir),
            program_file: attempt.program_file.as_ref().map(|file| path::resolve(&call.dir, file)),
        }
    }

    /// Its own type, and those of the runners that it is seen to run.
    pub fn types(&self) -> impl Iterator<Item = CheckType> {
        [self.attempt.check_type].into_iter().chain(self.attempt.parts.iter().map(|part| part.check_type))
    }

    /// The files that it names, without the tests in them.
    pub fn named_files(&self) -> impl Iterator<Item = &str> {
        self.scope
            .selection
            .targets
            .iter()
            .map(|target| target.split("::").next().unwrap_or_default().trim_end_matches("/*"))
    }

    pub fn is_outside(&self, roots: &Roots) -> bool {
        let is_temporary = |file: &str| roots.is_outside(file) && path::is_temporary(file);
        let names_only_temporary = self.named_files().next().is_some() && self.named_files().all(is_temporary);
        // `cd ~/work/app` may well be the workspace.
        let is_elsewhere_in_home = |folder: &str| {
            folder.starts_with('~') && !folder.split('/').any(|name| name == path::file_name(&roots.workspace))
        };
        let is_in_home = self.scope.selection.unknown_folder.as_deref().is_some_and(is_elsewhere_in_home);
        roots.is_outside(&self.scope.dir)
            || is_in_home
            || names_only_temporary
            || self.program_file.as_deref().is_some_and(is_temporary)
    }

    /// The folder that it speaks for.
    pub fn home(&self, roots: &Roots) -> &str {
        let is_root = roots.split(&self.scope.dir).is_none_or(|(_, relative)| relative.is_empty());
        match self.scope.dir.rsplit_once('/') {
            Some((parent, name)) if lists(AUXILIARY_FOLDERS, name) && !is_root => parent,
            _ => &self.scope.dir,
        }
    }

    /// Whether a file lies under it.
    pub fn speaks_for(&self, file: &str, roots: &Roots) -> bool {
        let Some(relative) = path::below(self.home(roots), file) else { return false };
        let selection = &self.scope.selection;
        let has_it = |package: &String| match &self.attempt.package_dir {
            Some(dir) => path::contains(dir, file),
            None => package.contains('*') || relative.split('/').any(|folder| is_packages_folder(package, folder)),
        };
        let is_in_unknown_folder = selection
            .unknown_folder
            .as_ref()
            .is_some_and(|folder| !folder.ends_with(path::file_name(&roots.workspace)));
        (selection.packages.is_empty() || selection.packages.iter().any(has_it))
            && !is_in_unknown_folder
            && roots.share_checkout(&self.scope.dir, file)
    }

    /// The same, or a change to a folder above it that did not name its files.
    pub fn is_touched_by(&self, file: &str, roots: &Roots) -> bool {
        let is_above = path::contains(file, &self.scope.dir);
        (is_above || path::contains(self.home(roots), file))
            && roots.share_checkout(&self.scope.dir, file)
            && (is_above || self.scope.selection.packages.is_empty() || self.speaks_for(file, roots))
    }
}
