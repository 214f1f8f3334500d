//! The folders whose files are the run's: its workspace, its subagents', and the git worktrees that it made or listed.

use std::collections::BTreeSet;

use super::Calls;
use crate::model::{EditAction, Session, path};

pub struct Roots {
    pub workspace: String,
    others: BTreeSet<String>,
}

impl Roots {
    pub fn of(root: &Session, calls: &Calls) -> Self {
        let (workspace, mut others) = (root.workspace(), BTreeSet::new());
        for (index, (session, call)) in calls.iter().enumerate() {
            if index == 0 || !std::ptr::eq(*session, calls[index - 1].0) {
                others.extend(
                    Some(session.workspace()).filter(|own| !path::contains(&workspace, own) && !own.is_empty()),
                );
                others.extend(session.later_roots.iter().filter(|root| !path::contains(&workspace, root)).cloned());
            }
            let added = call
                .shell
                .iter()
                .flat_map(|facts| &facts.edits)
                .filter(|edit| edit.action == EditAction::AddWorktree && edit.happened);
            let added = added.map(|edit| path::resolve(&call.dir, &edit.path));
            others.extend(added.filter(|worktree| !path::contains(worktree, &workspace)));
        }
        Self { workspace, others }
    }

    /// The innermost root that holds a resolved path, and the path within it.
    pub fn split<'p>(&self, path: &'p str) -> Option<(&'p str, &'p str)> {
        let in_other =
            self.others.iter().filter_map(|root| path::below(root, path)).min_by_key(|relative| relative.len());
        let relative = in_other.or_else(|| path::below(&self.workspace, path))?;
        // Where agents' own tools put worktrees: `.claude/worktrees/NAME`, `.worktrees/NAME`.
        let in_worktree = relative.split_once("worktrees/").filter(|(before, _)| before.starts_with('.'));
        let relative = in_worktree.map_or(relative, |(_, named)| named.split_once('/').map_or("", |(_, rest)| rest));
        Some((path[..path.len() - relative.len()].trim_end_matches('/'), relative))
    }

    /// As opposed to in a worktree, or outside.
    pub fn is_in_workspace_itself(&self, path: &str) -> bool {
        self.split(path).is_some_and(|(root, _)| root == self.workspace.trim_end_matches('/'))
    }

    /// A check in a folder above the workspace runs the workspace's tests too.
    pub fn is_outside(&self, dir: &str) -> bool {
        self.split(dir).is_none() && !path::contains(dir, &self.workspace)
    }

    /// A check speaks only for files of the checkout that it ran in.
    pub fn share_checkout(&self, dir: &str, file: &str) -> bool {
        let root_of = |path| self.split(path).map_or(self.workspace.trim_end_matches('/'), |(root, _)| root);
        root_of(dir) == root_of(file)
    }
}
