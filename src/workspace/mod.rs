//! Looks at the workspace's content. It runs no program, writes nothing, follows no link and reads no special file.

mod content;
mod declared_tests;
mod ignored;
mod mentions;
#[cfg(test)]
mod tests;
mod walk;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use ignored::OwnOutput;

use crate::model::{FileContent, FileSighting, Look, Time, Watched, WatchedFile};
use ignored::Ignored;
use walk::{Entry, Walk};

pub const MAX_FILES: usize = 500_000;

pub fn now() -> Time {
    jiff::Timestamp::now().as_millisecond()
}

pub struct Watch {
    root: PathBuf,
    ignored: Arc<Ignored>,
    most_files: usize,
    /// Every file as the last look found it, by its path in the workspace.
    index: HashMap<Box<str>, Entry>,
    watched: Arc<Watched>,
}

impl Watch {
    /// Takes the first look, which reads every file.
    pub fn start(root: &Path, own: &OwnOutput, most_files: usize, started_at: Time) -> Self {
        let mut watch = Self {
            root: root.to_owned(),
            ignored: Arc::new(Ignored::new(root, own)),
            most_files,
            index: HashMap::new(),
            watched: Arc::new(Watched { started_at, ..Watched::default() }),
        };
        match watch.walk().run() {
            Ok(found) => watch.index = found.touched.into_iter().collect(),
            Err(failure) => watch.give_up(failure),
        }
        watch.ignored.freeze();
        watch
    }

    pub fn watched(&self) -> &Arc<Watched> {
        &self.watched
    }

    /// Reads only the files whose status has changed.
    pub fn look(&mut self, waiting_call: Option<String>) {
        if self.watched.failure.is_some() {
            return;
        }
        let time = now();
        let found = match self.walk().run() {
            Ok(found) => found,
            Err(failure) => return self.give_up(failure),
        };
        Arc::make_mut(&mut self.watched).looks.push(Look { time, waiting_call });
        for (path, entry) in found.touched {
            let (content, changed_at) = (entry.content.clone(), entry.changed_at);
            let before = self.index.insert(path.clone(), entry).map(|entry| entry.content);
            if before.as_ref() != Some(&content) {
                self.note(path, before, Some(content), changed_at);
            }
        }
        for path in &found.gone {
            let before = self.index.remove(path).map(|entry| entry.content);
            self.note(path.clone(), before, None, None);
        }
        mentions::mark_missed(&self.root, Arc::make_mut(&mut self.watched), &found.gone);
    }

    fn walk(&self) -> Walk<'_> {
        Walk { root: &self.root, ignored: &self.ignored, index: &self.index, most_files: self.most_files }
    }

    fn note(
        &mut self,
        path: Box<str>,
        before: Option<FileContent>,
        content: Option<FileContent>,
        changed_at: Option<Time>,
    ) {
        let watched = Arc::make_mut(&mut self.watched);
        let file = watched.files.entry(path).or_insert_with(|| WatchedFile { original: before, ..Default::default() });
        file.sightings.push(FileSighting { look: watched.looks.len() - 1, content, changed_at });
    }

    fn give_up(&mut self, failure: String) {
        self.index = HashMap::new();
        self.watched = Arc::new(Watched { failure: Some(failure), ..Watched::default() });
    }
}
