//! Looks for files in the run's folder.

use std::io;
use std::path::Path;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::settings::all_settings;

/// Whether a folder of this name can hold the project's own scripts or reports.
pub fn is_searched(name: &str) -> bool {
    let mut not_searched = all_settings().iter().flat_map(|settings| &settings.not_searched);
    !name.starts_with('.') && !not_searched.any(|other| other == name)
}

pub fn walk(folder: &Path, depth: usize, enters: &dyn Fn(&str) -> bool, visit: &mut dyn FnMut(&Path)) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let Ok(kind) = entry.file_type() else { continue };
        if kind.is_file() {
            visit(&entry.path());
        } else if kind.is_dir() && depth > 0 && enters(&entry.file_name().to_string_lossy()) {
            walk(&entry.path(), depth - 1, enters, visit);
        }
    }
}

pub fn glob_set<'a>(globs: impl IntoIterator<Item = &'a str>) -> io::Result<GlobSet> {
    let invalid = |error| io::Error::new(io::ErrorKind::InvalidInput, error);
    let mut set = GlobSetBuilder::new();
    for glob in globs {
        set.add(GlobBuilder::new(glob).literal_separator(true).build().map_err(invalid)?);
    }
    set.build().map_err(invalid)
}
