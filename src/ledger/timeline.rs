//! The content of each changed file over the run. A result speaks for the content that it ran on.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Moment;
use crate::model::{ChangeKind, FileState};
use crate::records::ChangeSource;

#[derive(Clone, Copy, Debug)]
pub struct Version {
    pub since: Moment,
    /// From a log, each edit gives a number of its own.
    pub content: FileState,
    /// The call behind it, where known.
    pub call: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct File {
    /// Resolved. From a log it can be a folder, for files in it that a command did not name.
    pub path: String,
    pub original: FileState,
    /// What the agent's change is measured from: `original`, unless someone else has changed the file since.
    pub start: FileState,
    pub versions: Vec<Version>,
    /// Whether a change to it makes a result stale.
    pub is_code: bool,
    /// A check made it, so it is no work of the agent's.
    pub is_by_product: bool,
    /// Only checks wrote it, as they do a lock file.
    pub is_left_by_check: bool,
    pub is_ignored: bool,
    /// Its path from the workspace, if it holds settings in a folder above.
    pub way_up: Option<String>,
}

impl File {
    pub fn at(&self, moment: Moment) -> FileState {
        let made = self.versions.partition_point(|version| version.since <= moment);
        made.checked_sub(1).map_or(self.original, |last| self.versions[last].content)
    }

    pub fn now(&self) -> FileState {
        self.versions.last().map_or(self.original, |version| version.content)
    }

    pub fn last_change(&self) -> Moment {
        self.versions.last().map_or((0, 0), |version| version.since)
    }

    /// `None` if it ends as it began.
    pub fn kind(&self) -> Option<ChangeKind> {
        match (self.start, self.now()) {
            (before, after) if before == after => None,
            (None, _) => Some(ChangeKind::Added),
            (_, None) => Some(ChangeKind::Removed),
            _ => Some(ChangeKind::Modified),
        }
    }

    pub fn was_made_and_removed(&self) -> bool {
        self.original.is_none() && self.now().is_none()
    }
}

pub struct Timeline {
    pub source: ChangeSource,
    /// A command ran that may have changed files of which `files` knows nothing.
    pub may_miss_changes: bool,
    /// The one that changed last comes first.
    files: Vec<File>,
    by_path: BTreeMap<String, usize>,
    /// From each `git stash` to its `git stash pop`.
    stashes: Vec<Range<Moment>>,
}

impl Timeline {
    pub fn new(
        source: ChangeSource,
        mut files: Vec<File>,
        stashes: Vec<Range<Moment>>,
        may_miss_changes: bool,
    ) -> Self {
        files.sort_by_key(|file| std::cmp::Reverse(file.last_change()));
        let by_path = files.iter().enumerate().map(|(index, file)| (file.path.clone(), index)).collect();
        Self { source, may_miss_changes, files, by_path, stashes }
    }

    /// In the order of their paths.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.by_path.values().map(|index| &self.files[*index])
    }

    pub fn file(&self, path: &str) -> Option<&File> {
        self.by_path.get(path).map(|index| &self.files[*index])
    }

    /// The code that differs between two moments, the latest change first.
    pub fn changed_between(&self, earlier: Moment, later: Moment) -> impl Iterator<Item = &File> {
        let recent = self.files.iter().take_while(move |file| file.last_change() > earlier);
        recent.filter(move |file| file.is_code && file.at(earlier) != file.at(later))
    }

    pub fn changed_since(&self, moment: Moment) -> impl Iterator<Item = &File> {
        self.changed_between(moment, END)
    }

    /// Whether the code was still as the run found it.
    pub fn is_original_at(&self, moment: Moment) -> bool {
        self.files.iter().all(|file| !file.is_code || file.at(moment) == file.original)
    }

    /// Code has changed since this moment, and all of it back to content that it had before.
    pub fn was_put_back(&self, moment: Moment) -> bool {
        let had_it_before = |file: &File| {
            let mut earlier = file.versions.iter().take_while(|version| version.since <= moment);
            file.original == file.now() || earlier.any(|version| version.content == file.now())
        };
        let mut changed = self.changed_since(moment).peekable();
        self.source == ChangeSource::Workspace && changed.peek().is_some() && changed.all(had_it_before)
    }

    pub fn is_stashed(&self, moment: Moment) -> bool {
        self.stashes.iter().any(|stash| stash.contains(&moment))
    }

    /// The run made this file or folder, and removed it again.
    pub fn is_scratch(&self, path: &str) -> bool {
        self.file(path).is_some_and(File::was_made_and_removed)
    }
}

pub const END: Moment = (usize::MAX, 0);
