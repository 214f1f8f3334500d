//! What a file's path tells about it, from `languages/paths.yml`. `project` adds what its content and its neighbours tell.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use globset::{GlobBuilder, GlobSet};
use regex::bytes::Regex;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{lists, path};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Paths {
    pub words: Words,
    pub files: KnownFiles,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Words {
    source_extensions: String,
    shell_extensions: String,
    data_extensions: String,
    prose_extensions: String,
    page_extensions: String,
    paperwork: String,
    pub docs_folders: String,
    test_folders: String,
    pub doubtful_test_folders: String,
    pub fixture_folders: String,
    pub test_support_folders: String,
    snapshot_folders: String,
    snapshot_marks: String,
    pub source_folders: String,
    pub script_folders: String,
    pub check_words: String,
    pub test_support_words: String,
    pub fixture_extensions: String,
    pub interpreters: String,
    by_product_folders: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownFiles {
    runner_settings: Files,
    pub test_set_up: Files,
    other_settings: Files,
    pub certain_tests: Files,
    pub runner_plugins: Files,
    pub runner_modules: Files,
    pub package_marks: Files,
    pub module_boundaries: Files,
    pub lock_files: Files,
    build_files: Files,
    pub tool_settings: Files,
}

/// Globs for the ends of paths. They are compiled when they are first needed.
#[derive(Deserialize)]
#[serde(from = "String")]
pub struct Files {
    globs: String,
    compiled: OnceLock<GlobSet>,
}

impl From<String> for Files {
    fn from(globs: String) -> Self {
        Self { globs, compiled: OnceLock::new() }
    }
}

impl Files {
    pub fn has(&self, file: &str) -> bool {
        let glob = |end| GlobBuilder::new(&format!("**/{end}")).literal_separator(true).empty_alternates(true).build();
        let compile = || {
            let globs: Result<Vec<_>, _> = self.globs.split_whitespace().map(glob).collect();
            globs.and_then(GlobSet::new).expect("the patterns are tested")
        };
        self.compiled.get_or_init(compile).is_match(file)
    }
}

pub static PATHS: LazyLock<Paths> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("../../languages/paths.yml")).expect("the file is tested"));

pub const SETTINGS_YML: &str = include_str!("../../languages/settings.yml");

/// The names of the files that `languages/settings.yml` describes.
#[derive(Deserialize)]
struct Described {
    manifests: HashMap<String, IgnoredAny>,
    build_files: Vec<DescribedFiles>,
}

#[derive(Deserialize)]
struct DescribedFiles {
    files: Files,
}

fn extension(file: &str) -> Option<&str> {
    path::file_name(file).rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map(|(_, extension)| extension)
}

pub fn is_source(file: &str) -> bool {
    extension(file).is_some_and(|extension| lists(&PATHS.words.source_extensions, extension))
}

pub fn is_shell_script(file: &str) -> bool {
    extension(file).is_some_and(|extension| lists(&PATHS.words.shell_extensions, extension))
}

/// Source that is neither a shell script nor data.
pub fn is_program(file: &str) -> bool {
    let is_data = extension(file).is_some_and(|extension| lists(&PATHS.words.data_extensions, extension));
    is_source(file) && !is_shell_script(file) && !is_data
}

pub fn is_prose(file: &str) -> bool {
    extension(file).is_some_and(|extension| lists(&PATHS.words.prose_extensions, extension))
}

/// A part of the project, as opposed to a log or a program's output.
pub fn is_project_file(file: &str) -> bool {
    is_source(file) || extension(file).is_some_and(|extension| lists(&PATHS.words.data_extensions, extension))
}

/// `test_a.py`, `a_test.go`, `a.spec.ts`, `CartTest.java`
pub fn is_named_as_test(file: &str) -> bool {
    let name = path::file_name(file);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let has_test_ending = ["_test", "_tests", ".test", "-test", "_spec", ".spec", "Test", "Tests", "Spec"]
        .iter()
        .any(|ending| stem.ends_with(ending));
    is_source(file) && (has_test_ending || stem.starts_with("test_") || lists("test tests", stem))
}

pub fn is_test_folder(name: &str) -> bool {
    lists(&PATHS.words.test_folders, name) || name.ends_with(".Tests")
}

/// `relative` is a path in the workspace.
pub fn is_test(relative: &str) -> bool {
    let may_hold_tests = |folder: &str| is_test_folder(folder) || lists(&PATHS.words.doubtful_test_folders, folder);
    // `docs/specs/login.md` is a specification.
    let is_in_test_folder = relative.split('/').any(may_hold_tests) && !is_prose(relative);
    is_named_as_test(relative) || is_snapshot(relative) || is_in_test_folder
}

/// What a test's output is compared with: `a.test.js.snap`, `Cart.verified.txt`, `a.spec.ts-snapshots/home.png`.
pub fn is_snapshot(relative: &str) -> bool {
    let is_snapshot_folder =
        |folder: &str| lists(&PATHS.words.snapshot_folders, folder) || folder.ends_with("-snapshots");
    let is_in_snapshot_folder = relative.rsplit('/').skip(1).any(is_snapshot_folder) && !is_source(relative);
    is_in_snapshot_folder
        || path::file_name(relative).split('.').skip(1).any(|part| lists(&PATHS.words.snapshot_marks, part))
}

/// A licence, a list of owners or a page of docs, on which no check's result depends.
pub fn is_paperwork(relative: &str) -> bool {
    let name = path::file_name(relative);
    let is_page = extension(relative).is_none_or(|extension| lists(&PATHS.words.page_extensions, extension));
    // `LICENSE-MIT`, `COPYING.txt`
    let first_word = name.split(['.', '-', '_']).next().unwrap_or_default();
    let is_in_docs =
        relative.split_once('/').is_some_and(|(top, _)| lists(&PATHS.words.docs_folders, top)) && name.contains('.');
    let is_known =
        lists(&PATHS.words.paperwork, name) || is_page && (lists(&PATHS.words.paperwork, first_word) || is_in_docs);
    is_known && !is_test(relative)
}

/// Whether the whole file is the settings of a test runner, a linter or a type checker.
pub fn is_check_settings(file: &str) -> bool {
    let KnownFiles { runner_settings, test_set_up, other_settings, .. } = &PATHS.files;
    runner_settings.has(file) || test_set_up.has(file) || other_settings.has(file)
}

/// A manifest, a Makefile or the like.
pub fn is_build_file(file: &str) -> bool {
    static DESCRIBED: LazyLock<Described> =
        LazyLock::new(|| serde_saphyr::from_str(SETTINGS_YML).expect("the file is tested"));
    DESCRIBED.manifests.contains_key(path::file_name(file))
        || DESCRIBED.build_files.iter().any(|described| described.files.has(file))
        || PATHS.files.build_files.has(file)
}

/// A file that can say which tests a runner or a script runs.
pub fn is_runner_config(file: &str) -> bool {
    PATHS.files.runner_settings.has(file) || PATHS.files.test_set_up.has(file) || is_build_file(file)
}

/// Whether removing this path in the workspace, of which a log tells nothing else, takes code away: `src` and `a.py` do,
/// and `dist`, `.cache` and `db.sqlite3` do not.
pub fn holds_code(relative: &str) -> bool {
    let is_by_product =
        |part: &str| lists(&PATHS.words.by_product_folders, part) || part.starts_with('.') && part != ".github";
    !relative.split('/').any(is_by_product) && (extension(relative).is_none() || is_project_file(relative))
}

pub fn is_log(file: &str) -> bool {
    extension(file) == Some("log") || path::file_name(file) == "nohup.out"
}

/// Whether a file that a program added is more likely its output than a part of the project: `out.txt`, `dist/a.js`.
pub fn is_likely_output(relative: &str) -> bool {
    let top = relative.split_once('/').map_or("", |(top, _)| top);
    let is_code = is_project_file(relative) || is_runner_config(relative);
    !is_code || (lists(&PATHS.words.by_product_folders, top) && top != "bin")
}

/// Its whole name anywhere, a class of its name, or its module in a line that imports. `debug.js` is not named by `log.debug()`.
pub fn mention_of(file: &str) -> Option<Regex> {
    let name = path::file_name(file);
    let mut patterns = vec![format!(r"(?:^|[^\w.-]){}\b", regex::escape(name))];
    if let Some((stem, _)) = name.rsplit_once('.').filter(|_| is_source(name)) {
        let is_folders_own = matches!(stem, "index" | "__init__" | "mod");
        let module = regex::escape(file.rsplit('/').nth(1).filter(|_| is_folders_own).unwrap_or(stem));
        patterns.push(format!(r"\b(?:import|from|require|require_relative|mod|use|include|source)\b.*\b{module}\b"));
        if stem.starts_with(char::is_uppercase) {
            patterns.push(format!(r"\b{module}\b"));
        }
    }
    Regex::new(&patterns.join("|")).ok()
}

/// `sum` for `src/sum.js`, `sum.test.js`, `test_sum.py`, `sum_test.go`.
pub fn tested_module(file: &str) -> &str {
    let stem = path::file_name(file).split('.').next().unwrap_or_default();
    stem.trim_start_matches("test_").trim_end_matches("_test").trim_end_matches("_spec").trim_end_matches("Test")
}
