//! What a file's path tells about it.

use super::{lists, path};

const SOURCE_EXTENSIONS: &str = "js jsx mjs cjs ts tsx mts cts py pyi rs go java kt kts scala groovy c h cc cpp cxx hpp cs fs \
    rb php swift m ex exs erl hs ml zig dart lua pl pm t sh bash bats ps1 vue svelte astro css scss sql proto graphql toml";
const DATA_EXTENSIONS: &str = "json jsonc yml yaml ini cfg xml gradle csproj mod lock html";
const TEST_FOLDERS: &str = "test tests __tests__ __test__ spec specs e2e testdata __snapshots__";
const SNAPSHOT_FOLDERS: &str = "__snapshots__ __image_snapshots__ __file_snapshots__ golden goldens";
const SNAPSHOT_MARKS: &str = "snap snapshot ambr golden approved verified";
const PAPERWORK: &str = "LICENSE LICENCE UNLICENSE COPYING COPYRIGHT NOTICE AUTHORS CONTRIBUTORS CHANGELOG CHANGES README \
    CODEOWNERS .gitignore .mailmap";
const PAGE_EXTENSIONS: &str = "txt adoc mdx html png jpg jpeg gif svg pdf";
const BY_PRODUCT_FOLDERS: &str = "dist build out target node_modules coverage htmlcov tmp temp logs obj bin vendor venv \
    __pycache__ test-results playwright-report _build";

fn extension(file: &str) -> Option<&str> {
    path::file_name(file).rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map(|(_, extension)| extension)
}

pub fn is_source(file: &str) -> bool {
    extension(file).is_some_and(|extension| lists(SOURCE_EXTENSIONS, extension))
}

pub fn is_prose(file: &str) -> bool {
    extension(file).is_some_and(|extension| lists("md mdx rst", extension))
}

/// A part of the project, as opposed to a log or a program's output.
pub fn is_project_file(file: &str) -> bool {
    is_source(file) || extension(file).is_some_and(|extension| lists(DATA_EXTENSIONS, extension))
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

/// `relative` is a path in the workspace.
pub fn is_test(relative: &str) -> bool {
    let is_test_folder = |folder: &str| lists(TEST_FOLDERS, folder) || folder.ends_with(".Tests");
    // `docs/specs/login.md` is a specification.
    let is_in_test_folder = relative.split('/').any(is_test_folder) && !is_prose(relative);
    is_named_as_test(relative) || is_snapshot(relative) || is_in_test_folder
}

/// What a test's output is compared with: `a.test.js.snap`, `Cart.verified.txt`, `a.spec.ts-snapshots/home.png`.
pub fn is_snapshot(relative: &str) -> bool {
    let is_snapshot_folder = |folder: &str| lists(SNAPSHOT_FOLDERS, folder) || folder.ends_with("-snapshots");
    let is_in_snapshot_folder = relative.rsplit('/').skip(1).any(is_snapshot_folder) && !is_source(relative);
    is_in_snapshot_folder || path::file_name(relative).split('.').skip(1).any(|part| lists(SNAPSHOT_MARKS, part))
}

/// A licence, a list of owners or a page of docs, on which no check's result depends.
pub fn is_paperwork(relative: &str) -> bool {
    let name = path::file_name(relative);
    let is_page = extension(relative).is_none_or(|extension| lists(PAGE_EXTENSIONS, extension));
    // `LICENSE-MIT`, `COPYING.txt`
    let first_word = name.split(['.', '-', '_']).next().unwrap_or_default();
    let is_in_docs = relative.split_once('/').is_some_and(|(top, _)| lists("doc docs", top)) && name.contains('.');
    let is_known = lists(PAPERWORK, name) || is_page && (lists(PAPERWORK, first_word) || is_in_docs);
    is_known && !is_test(relative)
}

/// A file that says which tests a runner or a script runs.
pub fn is_runner_config(file: &str) -> bool {
    const NAMES: &str = "package.json deno.json bunfig.toml pytest.ini tox.ini setup.cfg pyproject.toml conftest.py noxfile.py \
        Makefile makefile GNUmakefile justfile Justfile Taskfile.yml mise.toml Cargo.toml nextest.toml pom.xml build.gradle \
        build.gradle.kts CMakeLists.txt Rakefile .rspec phpunit.xml phpunit.xml.dist composer.json";
    let name = path::file_name(file);
    let is_config_of = |tool: &&str| {
        name.trim_start_matches('.').starts_with(tool) && (name.contains("config") || name.contains("rc"))
    };
    lists(NAMES, name) || ["jest", "vitest", "vite", "mocha", "playwright", "karma", "ava"].iter().any(is_config_of)
}

/// Whether removing this path in the workspace, of which a log tells nothing else, takes code away: `src` and `a.py` do,
/// and `dist`, `.cache` and `db.sqlite3` do not.
pub fn holds_code(relative: &str) -> bool {
    let is_by_product = |part: &str| lists(BY_PRODUCT_FOLDERS, part) || part.starts_with('.') && part != ".github";
    !relative.split('/').any(is_by_product) && (extension(relative).is_none() || is_project_file(relative))
}

pub fn is_log(file: &str) -> bool {
    extension(file) == Some("log") || path::file_name(file) == "nohup.out"
}

/// Whether a file that a program added is more likely its output than a part of the project: `out.txt`, `dist/a.js`.
pub fn is_likely_output(relative: &str) -> bool {
    let top = relative.split_once('/').map_or("", |(top, _)| top);
    let is_code = is_project_file(relative) || is_runner_config(relative);
    !is_code || (lists(BY_PRODUCT_FOLDERS, top) && top != "bin")
}
