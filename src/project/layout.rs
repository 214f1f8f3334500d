//! What the folders around a file tell about it.

use std::collections::HashSet;

use super::{ChangedPath, Workspace};
use crate::model::lists;
use crate::model::source_files::{PATHS, is_build_file, is_named_as_test, is_program, is_test_folder};

/// Each set holds the paths of folders. That of the workspace itself is empty.
#[derive(Default)]
pub struct Layout<'a> {
    packages: HashSet<&'a str>,
    with_tests: HashSet<&'a str>,
    with_old_code: HashSet<&'a str>,
    with_code_now: HashSet<&'a str>,
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The path and the name of each folder around a file, from the top down.
fn folders(path: &str) -> impl Iterator<Item = (&str, &str)> {
    path.match_indices('/').map(|(end, _)| (&path[..end], crate::model::path::file_name(&path[..end])))
}

fn add_folders<'a>(set: &mut HashSet<&'a str>, path: &'a str) {
    if !set.contains(folder_of(path)) {
        set.extend(folders(path).map(|(folder, _)| folder).chain([""]));
    }
}

impl<'a> Layout<'a> {
    pub fn new(changed: &[ChangedPath<'a>], workspace: &'a Workspace) -> Self {
        let new: HashSet<_> = changed.iter().filter(|file| file.is_new).map(|file| file.path).collect();
        let removed = changed.iter().filter(|file| file.is_removed).map(|file| (file.path, false));
        let all = workspace.paths.iter().map(|path| (path.as_str(), true)).chain(removed);
        let mut layout = Self::default();
        for (path, exists) in all.filter(|(path, _)| is_program(path)) {
            if PATHS.files.package_marks.has(path) {
                layout.packages.insert(folder_of(path));
            }
            // `OpenApiSpec.js` is too weak a sign.
            if is_named_as_test(path) && !path.contains("Spec.") {
                add_folders(&mut layout.with_tests, path);
            }
            if !new.contains(path) && !is_build_file(path) {
                add_folders(&mut layout.with_old_code, path);
            }
            if exists {
                add_folders(&mut layout.with_code_now, path);
            }
        }
        layout
    }

    pub fn is_package(&self, folder: &str) -> bool {
        self.packages.contains(folder)
    }

    pub fn had_code(&self, folder: &str) -> bool {
        self.with_old_code.contains(folder)
    }

    pub fn has_code(&self, folder: &str) -> bool {
        self.with_code_now.contains(folder)
    }

    fn is_source_folder(&self, (folder, name): (&str, &str)) -> bool {
        lists(&PATHS.words.source_folders, name) || self.is_package(folder)
    }

    pub fn is_among_source(&self, path: &str) -> bool {
        // Sphinx keeps its pages in `docs/source/`.
        let is_in_docs = folders(path).next().is_some_and(|(top, _)| lists(&PATHS.words.docs_folders, top));
        !is_in_docs && folders(path).any(|folder| self.is_source_folder(folder))
    }

    /// `scripts/release.js` is, and `src/tools/search.js` and `tools/cli/src/main.rs` are not.
    pub fn is_among_scripts(&self, path: &str) -> bool {
        folders(path).any(|(_, name)| lists(&PATHS.words.script_folders, name)) && !self.is_among_source(path)
    }

    pub fn is_among_tests(&self, path: &str) -> bool {
        let words = &PATHS.words;
        folders(path).any(|(folder, name)| {
            let is_confirmed = folder == name || self.with_tests.contains(folder);
            is_test_folder(name)
                || lists(&words.test_support_folders, name)
                || lists(&words.doubtful_test_folders, name) && is_confirmed
                || lists(&words.fixture_folders, name) && (is_confirmed || !is_program(path))
        })
    }
}
