//! A path's role in its project, and what each of our runs finds in a changed file. It does no I/O.

mod check_files;
mod content;
mod dependencies;
mod layout;
mod manifest;
mod roles;
mod test_signs;
mod users;

pub use content::{Content, Tree, content_in};
pub use dependencies::changes_dependencies;
pub use roles::place;

use crate::reading::FileChange;

#[derive(Clone, Copy)]
pub struct ChangedPath<'a> {
    /// Relative to the workspace, with `/`.
    pub path: &'a str,
    pub is_new: bool,
    pub is_removed: bool,
    /// `None` if the file is too large, or its old bytes are lost.
    pub content: Option<FileChange<'a>>,
}

/// The workspace as it is after the change.
pub struct Workspace<'a> {
    pub root: &'a str,
    pub paths: Vec<String>,
    pub read: &'a dyn Fn(&str) -> Option<Vec<u8>>,
}
