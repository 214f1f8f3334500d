//! What looks at the workspace have shown. It holds hashes, never content.

use std::collections::BTreeMap;

use super::Time;

#[derive(Clone, Debug, Default)]
pub struct Watched {
    pub started_at: Time,
    /// After the first.
    pub looks: Vec<Look>,
    /// Those that a look found changed, by their path in the workspace.
    pub files: BTreeMap<Box<str>, WatchedFile>,
    /// Why the watch gave up. Nothing else counts then.
    pub failure: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Look {
    pub time: Time,
    /// A call that is in the log already, and that waits for this look.
    pub waiting_call: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct WatchedFile {
    pub original: Option<FileContent>,
    pub sightings: Vec<FileSighting>,
    /// The run added and removed it, and a file that it changed still names it.
    pub is_missed: bool,
}

#[derive(Clone, Debug)]
pub struct FileSighting {
    /// Its place in `looks`.
    pub look: usize,
    pub content: Option<FileContent>,
    /// By the file system's own clock, which a program cannot set.
    pub changed_at: Option<Time>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FileContent {
    pub hash: u64,
    pub tests: Box<[DeclaredTest]>,
}

/// Hashes of both, so that a test is still found after it was renamed or edited.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DeclaredTest {
    pub name: u32,
    pub body: u32,
    pub is_skipped: bool,
}

impl WatchedFile {
    pub fn now(&self) -> Option<&FileContent> {
        self.sightings.last().map_or(self.original.as_ref(), |last| last.content.as_ref())
    }
}
