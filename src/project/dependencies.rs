//! Whether a change touches the packages that a project asks for.

use super::ChangedPath;
use super::manifest::Versions;
use crate::model::source_files::PATHS;
use crate::reading::{build_file, decode, manifest};

/// If a manifest cannot be read, they may have changed.
pub fn changes_dependencies(file: &ChangedPath) -> bool {
    if let Some(known) = manifest(file.path) {
        let versions = file.content.and_then(|change| Versions::new(known, &change));
        return versions.is_none_or(|versions| versions.changes_dependencies());
    }
    if let (Some(known), Some(change)) = (build_file(file.path), file.content) {
        let [before, after] = [change.before, change.after].map(|bytes| decode(bytes.unwrap_or_default()));
        return known.changes_dependencies(&before, &after);
    }
    PATHS.files.lock_files.has(file.path)
}

/// Whether it is an old manifest that asks for a package that it did not ask for.
pub fn gains_some(file: &ChangedPath) -> bool {
    let versions = manifest(file.path).zip(file.content).and_then(|(known, change)| Versions::new(known, &change));
    !file.is_new && versions.is_some_and(|versions| versions.gains_dependencies())
}
