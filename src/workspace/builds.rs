//! Ignored builds of the new code, which must not stand in for the old code.

use std::collections::BTreeSet;

use super::ignored::KNOWN;
use super::{AgentsTime, Watch, content, names};

const MAX_FILES: usize = 5000;

impl Watch {
    /// The files of the builds beside `code`, unless our own run has just written them: that command builds by itself.
    pub fn separate_builds(&self, code: &[&str], time: &AgentsTime) -> Vec<String> {
        let above = code.iter().flat_map(|file| file.match_indices('/').map(|(at, _)| &file[..=at]).chain([""]));
        let folders: BTreeSet<_> =
            above.flat_map(|above| KNOWN.build_folders.iter().map(move |name| format!("{above}{name}"))).collect();
        let (mut left, mut built) = (Vec::from_iter(folders), Vec::new());
        while let Some(folder) = left.pop().filter(|_| built.len() < MAX_FILES) {
            for entry in names::under(&self.root, &folder).read_dir().into_iter().flatten().flatten() {
                let path = format!("{folder}/{}", names::text_of(entry.file_name().as_encoded_bytes()));
                let Ok(metadata) = entry.metadata() else { continue };
                let is_built =
                    KNOWN.built_extensions.iter().any(|extension| entry.path().extension() == Some(extension.as_ref()));
                let is_ours =
                    content::changed_at(&metadata).is_some_and(|at| time.own_runs.iter().any(|run| run.contains(&at)));
                if metadata.is_dir() {
                    left.push(path);
                } else if is_built && is_ours && self.is_ignored(&path) {
                    return Vec::new();
                } else if is_built && self.is_ignored(&path) {
                    built.push(path);
                }
            }
        }
        built
    }
}
