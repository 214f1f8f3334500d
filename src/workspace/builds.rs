//! Ignored builds of one tree, which must not stand in for the code or the tests of another.

use std::collections::BTreeSet;

use super::ignored::KNOWN;
use super::{Watch, content, names};
use crate::model::Time;

const MAX_FILES: usize = 5000;

impl Watch {
    /// Where a compiler may have put what it made of `source`. `tsc` leaves that there when the source is gone.
    pub fn places_of_build(&self, source: &str) -> Vec<String> {
        let Some((module, _)) = source.rsplit_once('.') else { return Vec::new() };
        let mut places = Vec::new();
        for start in module.match_indices('/').map(|(at, _)| at + 1).chain([0]) {
            let (above, below) = module.split_at(start);
            // `src/fee.ts` becomes `dist/src/fee.js` or `dist/fee.js`.
            for inner in [below].into_iter().chain(below.split_once('/').map(|(_, inner)| inner)) {
                let folders = KNOWN.build_folders.iter().map(|folder| format!("{above}{folder}"));
                for folder in folders.filter(|folder| names::under(&self.root, folder).is_dir()) {
                    places
                        .extend(KNOWN.built_extensions.iter().map(|extension| format!("{folder}/{inner}.{extension}")));
                }
            }
        }
        places.retain(|place| self.is_ignored(place));
        places
    }

    /// The files of the builds beside `code`, each with the time at which it was written.
    pub fn builds_beside(&self, code: &[&str]) -> Vec<(String, Option<Time>)> {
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
                if metadata.is_dir() {
                    left.push(path);
                } else if is_built && self.is_ignored(&path) {
                    built.push((path, content::changed_at(&metadata)));
                }
            }
        }
        built
    }
}
