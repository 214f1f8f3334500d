//! What can go wrong with the workspace, its history and its copy.

use std::io;
use std::path::{Path, PathBuf};

use crate::model::grouped;

const FETCH_HISTORY: &str =
    "this clone is shallow, so fetch its history (`git fetch --unshallow`, or `fetch-depth: 0` on GitHub) and that ref";

#[derive(Debug, thiserror::Error)]
pub enum WorkspaceError {
    #[error("the workspace cannot be read: {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("the workspace has more than {} files", grouped(*most as u64))]
    TooManyFiles { most: usize },
    #[error("a look took more than {seconds} seconds")]
    LookTooSlow { seconds: u64 },
    #[error("{} could not be {action}: {cause}", path.display())]
    File { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("`{path}` lies outside the repository, so the copy cannot have it otherwise")]
    OutsideCopy { path: String },
    #[error("git could not be run: {cause}")]
    GitNotRun { cause: io::Error },
    #[error("git did not answer in {}", folder.display())]
    GitSilent { folder: PathBuf },
    #[error("git failed in {}: {message}", folder.display())]
    GitFailed { folder: PathBuf, message: String },
    #[error("this folder is in no git repository; run it in a checkout, or use `run` around the agent")]
    NoRepository,
    #[error("git knows no commit `{reference}`; {}",
        if *is_shallow { FETCH_HISTORY } else { "fetch it, or name it with its remote, as in `origin/main`" })]
    UnknownReference { reference: String, is_shallow: bool },
    #[error("`{reference}` is ambiguous; give a commit's full id, or a full name: {}", names.join(", "))]
    AmbiguousReference { reference: String, names: Vec<String> },
    #[error("`{reference}` and HEAD have no commit in common; {}",
        if *is_shallow { FETCH_HISTORY } else { "name the branch that the change is meant for" })]
    NoCommonCommit { reference: String, is_shallow: bool },
}

impl WorkspaceError {
    /// For `map_err`. `action` ends the words "could not be".
    pub(super) fn file(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::File { action, path: path.to_owned(), cause }
    }
}
