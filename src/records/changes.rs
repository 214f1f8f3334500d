//! The changed files, as a report stores them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Content;
use crate::analysis::At;
use crate::model::source_files::is_source;
use crate::model::{ChangeKind, Role, RoleReason};
use crate::redact::Redacted;

/// The files that end otherwise than they began.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Changes {
    pub source: ChangeSource,
    /// In the order of their paths.
    pub files: Vec<ChangedFile>,
    /// How many more there are than `events.max_events` lets `files` hold.
    #[serde(default)]
    pub dropped: u64,
    /// A command ran that may have changed files which the log does not name.
    #[serde(default)]
    pub may_miss_files: bool,
    /// Why the workspace was not watched, or not to the end, although it was meant to be.
    #[serde(default)]
    pub watch_failure: Option<Redacted>,
    /// The commit that the change is measured from, if it was read from git.
    #[serde(default)]
    pub base: Option<Redacted>,
    /// A short hash that tells this project from others, which findings' ids are made from.
    #[serde(default)]
    pub project: Option<String>,
    /// The same of the project's content as the run found it.
    #[serde(default)]
    pub start: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChangeSource {
    Workspace,
    Log,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ChangedFile {
    /// Relative to the workspace, or to `worktree`. From a log it can be a folder, for files that a command did not name.
    pub path: Redacted,
    pub kind: ChangeKind,
    pub test: bool,
    /// What our runs take it for. Null unless a look or git showed the file.
    #[serde(default)]
    pub role: Option<Role>,
    #[serde(default)]
    pub role_reason: Option<RoleReason>,
    /// False if `audit.ignore_changes` has it, or a check wrote it.
    pub code: bool,
    /// It is new, a check made it, and it is no source, test or protected file.
    #[serde(default)]
    pub by_product: bool,
    /// It is no work of the agent's: only checks wrote it, as they do a lock file.
    #[serde(default)]
    pub left_by_check: bool,
    /// Git ignores it, so it will be in no commit.
    #[serde(default)]
    pub ignored: bool,
    /// A short hash of the change, which findings' ids are made from. Null unless a look saw it, or if arguments are hidden.
    #[serde(default)]
    pub digest: Option<String>,
    /// `gate.protect` has it.
    #[serde(default)]
    pub protected: bool,
    /// The call that last changed it, where known.
    pub at: Option<At>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worktree: Option<Redacted>,
    /// The places in `checks` of those that it lies under, and that last ran on it as it is now.
    #[serde(default)]
    pub checked_by: Vec<usize>,
    /// Null unless a look or git showed the file before and after.
    #[serde(default)]
    pub content: Option<Content>,
    #[serde(skip)]
    pub(crate) unredacted_path: Option<String>,
}

impl ChangedFile {
    pub fn is_ignored_source(&self) -> bool {
        let is_written_by_agent = self.kind != ChangeKind::Removed && !self.by_product && !self.left_by_check;
        self.ignored && is_written_by_agent && self.unredacted_path.as_deref().is_some_and(is_source)
    }
}

impl Changes {
    /// Keeps the files that a reviewer needs most.
    pub fn truncate(&mut self, most: usize) {
        if self.files.len() > most {
            self.files.sort_by_key(|file| (!file.protected, file.by_product, !file.test));
            self.dropped += (self.files.len() - most) as u64;
            self.files.truncate(most);
            self.files.sort_by(|a, b| a.path.cmp(&b.path));
        }
    }
}
