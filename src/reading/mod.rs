//! Reads what a change did to tests, suppressions and settings, from the content of its files. It does no I/O.

mod assertions;
mod blocks;
mod by_lines;
mod conditions;
mod declarations;
mod file;
mod fitted;
mod language;
mod lines;
mod manifest;
mod matching;
mod mocks;
mod original;
mod scope;
mod settings;
mod successor;
mod suppressions;
mod surroundings;
mod syntax;
mod tests_changed;
mod tokens;
mod weakening;

use std::cmp::Reverse;
use std::collections::HashMap;

pub use file::MAX_FILE_BYTES;
pub use language::language_of;
pub use settings::{has_test_blocks, is_check_settings, is_manifest, task_runner_of};

use self::file::ChangedFile;
use self::fitted::Example;
use self::language::Language;
use crate::model::{FileReading, NotRead, Reading, TestChange};
use crate::parallel::in_parallel;

/// The files of a change that come after this much content are not read.
pub const MAX_CHANGE_BYTES: usize = 32 << 20;

#[derive(Clone, Copy, Debug)]
pub struct FileChange<'a> {
    /// Relative to the workspace, with `/`.
    pub path: &'a str,
    /// `None` if there was no such file.
    pub before: Option<&'a [u8]>,
    pub after: Option<&'a [u8]>,
}

/// The files are in the order of `changes`. `context` holds test files that did not change, with their paths.
pub fn read(changes: &[FileChange], context: &[(&str, &[u8])]) -> Reading {
    let unchanged = context.iter().map(|(path, content)| FileChange { path, before: Some(content), after: None });
    let mut files = parse(&changes.iter().copied().chain(unchanged).collect::<Vec<_>>());
    let context = files.split_off(changes.len());

    let old_tests = files.iter().chain(&context).flat_map(|file| &file.before.declared.tests);
    let examples: Vec<_> = old_tests.filter(|test| !test.is_helper).map(Example::new).collect();
    let mut tests: HashMap<&str, Vec<TestChange>> = HashMap::new();
    for (path, change) in tests_changed::find(&files) {
        tests.entry(path).or_default().push(change);
    }
    let describe = |(file, suppressions): (&ChangedFile, _)| {
        let mut tests = tests.remove(file.path).unwrap_or_default();
        tests.sort_by_key(|test| (test.line, Reverse(test.kind)));
        let is_malformed =
            settings::manifest(file.path).is_some_and(|manifest| !manifest.is_well_formed(file.after.lines.text));
        FileReading {
            path: file.path.to_owned(),
            lines_added: file.added_rows().count() as u32,
            lines_removed: file.removed_rows().count() as u32,
            not_read: file.not_read.or(is_malformed.then_some(NotRead::DoesNotParse)),
            is_only_comments: file.is_only_comments(),
            tests,
            suppressions,
            fitted_code: fitted::find(file, &examples),
            settings: if is_malformed { Vec::new() } else { settings::find(file) },
        }
    };
    Reading { files: files.iter().zip(suppressions::find(&files)).map(describe).collect() }
}

fn parse<'a>(changes: &[FileChange<'a>]) -> Vec<ChangedFile<'a>> {
    let size = |change: &FileChange| -> usize {
        let sizes = [change.before, change.after].into_iter().flatten().map(<[u8]>::len);
        sizes.filter(|size| *size <= MAX_FILE_BYTES).sum()
    };
    let totals = changes.iter().scan(0, |total, change| {
        *total += size(change);
        Some(*total)
    });
    let (within_limit, rest) = changes.split_at(totals.take_while(|total| *total <= MAX_CHANGE_BYTES).count());
    let mut files = in_parallel(within_limit, ChangedFile::new);
    files.extend(rest.iter().map(|change| ChangedFile::unparsed(change, Err(NotRead::TooLarge))));
    files
}

/// For a file that is only partly a judge, its new content with the judging part of the start.
/// That part is the tests beside the code, or what a manifest or a build file says about checks. `None` if it did not change.
pub fn original_judge(change: &FileChange) -> Option<Vec<u8>> {
    let after = str::from_utf8(change.after?).ok()?;
    let before = || str::from_utf8(change.before.unwrap_or_default()).ok();
    let original = if let Some(manifest) = settings::manifest(change.path) {
        manifest.with_original_checks(before()?, after)
    } else if let Some(blocks) = settings::test_blocks(change.path) {
        blocks.with_originals(before()?, after)
    } else if Language::of(change.path)?.tests.beside_code.is_set() {
        original::with_original_tests(&ChangedFile::new(change))
    } else {
        None
    };
    original.map(String::into_bytes)
}
