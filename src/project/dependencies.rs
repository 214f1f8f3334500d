//! Whether a change touches the packages that a project asks for.

use super::ChangedPath;
use super::manifest::Versions;
use crate::model::source_files::PATHS;
use crate::reading::{build_file, decode, manifest};

/// If a manifest cannot be read, they may have changed. `changed` is the whole change.
pub fn changes_dependencies(file: &ChangedPath, changed: &[ChangedPath]) -> bool {
    if manifest(file.path).is_some() {
        return versions_of(file).is_none_or(|versions| versions.changes_dependencies());
    }
    if let (Some(known), Some(change)) = (build_file(file.path), file.content) {
        let [before, after] = [change.before, change.after].map(|bytes| decode(bytes.unwrap_or_default()));
        return known.changes_dependencies(&before, &after);
    }
    PATHS.files.lock_files.has(file.path) && !only_follows_manifests(file, changed)
}

/// `npm version patch` writes the project's own version into its lock file, and installs nothing.
fn only_follows_manifests(lock_file: &ChangedPath, changed: &[ChangedPath]) -> bool {
    let Some(change) = lock_file.content else { return false };
    let own_values: Vec<_> =
        changed.iter().filter_map(versions_of).flat_map(|manifest| manifest.own_values()).collect();
    let is_of_packages = |line: &&str| {
        let has_own_value = own_values.iter().any(|value| line.contains(value));
        !line.is_empty() && !line.starts_with('#') && !has_own_value
    };
    let [before, after] = [change.before, change.after].map(|bytes| decode(bytes.unwrap_or_default()));
    let [before, after] = [&before, &after].map(|text| text.lines().map(str::trim).filter(is_of_packages));
    before.eq(after)
}

fn versions_of(file: &ChangedPath) -> Option<Versions> {
    Versions::new(manifest(file.path)?, &file.content?)
}

/// Whether it is an old manifest that asks for a package that it did not ask for.
pub fn gains_some(file: &ChangedPath) -> bool {
    !file.is_new && versions_of(file).is_some_and(|versions| versions.gains_dependencies())
}
