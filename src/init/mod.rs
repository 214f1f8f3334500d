//! Finds a project's commands and code, and writes its first gate.
//! What it knows of each ecosystem is in `ecosystems/`.

pub mod advice;
mod checks;
mod code;
mod ecosystem;
mod folder;
pub mod gate_file;
pub mod job;
mod projects;
mod scripts;
mod template;
#[cfg(test)]
mod tests;
mod trial;

pub use checks::{Check, checks_of};
pub use code::{CodeFolders, code_folders};
pub use folder::Folder;
pub use projects::{Project, find_projects};
pub use trial::{Outcome, Trial, TrialError, Tried, watch_of};
