//! A finished change as git has it: from the merge base to the working tree.

use std::path::{Path, PathBuf};

pub use super::revert::reverted_commit;
use super::visibility::repository_of;
use super::{Watch, WorkspaceError, difference, git, links, names};
use crate::model::{SeenChange, Time};

pub struct Base {
    /// The repository's top, with no link in its path.
    top: PathBuf,
    root: PathBuf,
    /// As it was typed.
    pub reference: String,
    /// The commit that the reference names, where the gate is read.
    pub tip: String,
    /// The merge base, from which the change is measured.
    pub commit: String,
    pub head: String,
    /// `None` if HEAD is detached.
    pub branch: Option<String>,
}

impl Base {
    /// Each error has its remedy.
    pub fn find(root: &Path, reference: &str) -> Result<Self, WorkspaceError> {
        let root = root.canonicalize().map_err(WorkspaceError::file("read", root))?;
        let top = repository_of(&root).ok_or(WorkspaceError::NoRepository)?.to_owned();
        let is_shallow = git::line(&root, &["rev-parse", "--is-shallow-repository"])? == "true";
        let tip = commit_named(&root, reference, is_shallow)?;
        let commit = git::line(&root, &["merge-base", &tip, "HEAD"])
            .map_err(|_| WorkspaceError::NoCommonCommit { reference: reference.to_owned(), is_shallow })?;
        let head = git::line(&root, &["rev-parse", "HEAD"])?;
        let branch = git::line(&root, &["symbolic-ref", "--quiet", "HEAD"]).ok();
        let branch = branch.map(|name| name.trim_start_matches("refs/heads/").to_owned());
        Ok(Self { top, root, reference: reference.to_owned(), tip, commit, head, branch })
    }

    /// The last commit before a time.
    pub fn at_time(folder: &Path, time: Time) -> Option<Self> {
        let commit = git::line(folder, &["rev-list", "-1", &format!("--before=@{}", time / 1000), "HEAD"]).ok()?;
        Self::find(folder, &commit).ok()
    }

    /// The path in the repository of a file that lies in it, whether or not it is there now. Links that lead into the
    /// repository are followed. Those inside it are not, since the change may have made them.
    pub fn path_of(&self, file: &Path) -> Option<String> {
        let location = links::resolve(&self.root, file, std::slice::from_ref(&self.top));
        Some(names::folder_below(&self.top, &location)?.trim_end_matches('/').to_owned())
    }

    /// The file at the tip, through the links that the tip has. `None` if there is none. `path` is from [`Self::path_of`].
    pub fn file(&self, path: &str) -> Result<Option<Vec<u8>>, WorkspaceError> {
        let mut path = path.to_owned();
        // A link by a whole path leaves the repository, and may come back.
        for _ in 0..links::MAX_LINKS {
            let outside = match git::through_links(&self.top, &self.tip, &path)? {
                git::Followed::File(bytes) => return Ok(Some(bytes)),
                git::Followed::Outside(target) => names::under(&self.top, &target),
                git::Followed::Nothing => break,
            };
            match self.path_of(&outside) {
                Some(inside) => path = inside,
                None => return Ok(Some(std::fs::read(&outside).map_err(WorkspaceError::file("read", &outside))?)),
            }
        }
        Ok(None)
    }

    /// What differs from the merge base, whose content `watch` then keeps as the start's.
    pub fn changes(&self, watch: &Watch) -> Result<Vec<SeenChange>, WorkspaceError> {
        *watch.start_commit.lock() = Some(self.commit.clone());
        let prefix = names::folder_below(&self.top, &self.root).unwrap_or_default();
        let mut changes = Vec::new();
        for file in difference::since(&self.top, &self.commit, &prefix)? {
            let Some(path) = names::from_workspace(&prefix, &file.path) else { continue };
            if !watch.may_hold(&path) {
                continue;
            }
            let keep = |(hash, bytes): &(u64, Vec<u8>)| {
                watch.kept.add_needed(*hash, bytes);
                *hash
            };
            if let Some(hash) = file.only_in_git.as_ref().map(keep) {
                watch.only_in_git.lock().insert(path.clone(), hash);
            }
            let (before, after) = (file.before.as_ref().map(keep), watch.content_of(&path));
            if before != after {
                changes.push(SeenChange { path, before, after, ..SeenChange::default() });
            }
        }
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(changes)
    }
}

/// A tag named `origin/main` would win over the remote's branch, and git only warns of that.
fn commit_named(root: &Path, reference: &str, is_shallow: bool) -> Result<String, WorkspaceError> {
    let wanted = format!("{reference}^{{commit}}");
    let words = ["-c", "core.warnAmbiguousRefs=true", "rev-parse", "--verify", "--end-of-options", &wanted];
    let output = git::output(git::command(root, &words), Vec::new())?;
    let commit = names::text_of(output.stdout.trim_ascii_end());
    if !output.status.success() {
        return Err(WorkspaceError::UnknownReference { reference: reference.to_owned(), is_shallow });
    }
    if commit != reference && String::from_utf8_lossy(&output.stderr).contains("is ambiguous") {
        let name = reference.split(['~', '^']).next().unwrap_or(reference);
        let mut list = git::command(root, &["for-each-ref", "--format=%(refname)"]);
        list.args(["", "tags/", "heads/", "remotes/"].map(|kind| format!("refs/{kind}{name}")));
        let names = names::text_of(&git::answer(list, Vec::new())?).lines().map(str::to_owned).collect();
        return Err(WorkspaceError::AmbiguousReference { reference: reference.to_owned(), names });
    }
    Ok(commit)
}
