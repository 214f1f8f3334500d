//! Reads what a change did to tests, suppressions and settings, from the content of its files. It does no I/O.

mod assertions;
mod build_file;
mod by_lines;
mod conditions;
mod declarations;
mod doc_tests;
mod encoding;
mod file;
mod fitted;
mod imports;
mod inner_tests;
mod language;
mod lines;
mod manifest;
mod matching;
mod mocks;
mod new_tests;
mod parts;
mod renames;
mod replacements;
mod scope;
mod set_up;
mod settings;
mod skips;
mod successor;
mod suppressions;
mod surroundings;
mod syntax;
mod tests_changed;
mod tokens;
mod weakening;

use std::cmp::Reverse;
use std::collections::HashMap;

pub use build_file::BuildFile;
pub use doc_tests::example_lines;
pub use encoding::{decode, encode};
pub use file::MAX_FILE_BYTES;
pub use inner_tests::{Side, Splice, with_tests_of};
pub use language::{Language, group, language_of};
pub use manifest::{Manifest, value_at};
pub use parts::{Part, parts, with_parts_undone};
pub use settings::{build_file, loaded_set_up, manifest, says_name_is_missing};

use self::encoding::Decoded;
use self::file::ChangedFile;
use self::fitted::Example;
use self::matching::Matching;
use self::renames::Renames;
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
    let decoded: Vec<_> = changes.iter().copied().chain(unchanged).map(Decoded::new).collect();
    let mut files = parse(&decoded.iter().map(Decoded::change).collect::<Vec<_>>());
    let context = files.split_off(changes.len());

    let old_tests = files.iter().chain(&context).flat_map(|file| &file.before.declared.tests);
    let examples: Vec<_> = old_tests.filter(|test| !test.is_helper).map(Example::new).collect();
    let mut tests: HashMap<&str, Vec<TestChange>> = HashMap::new();
    let renames = Renames::new(&files);
    let matching = Matching::new(&files, &renames);
    let new_names = set_up::new_names_of_code(&files);
    let with_other_set_up = set_up::changed_files(&files, &matching, &renames);
    for (path, change) in tests_changed::find(&files, &matching, &renames) {
        tests.entry(path).or_default().push(change);
    }
    let describe = |(file, suppressions): (&ChangedFile, _)| {
        let mut tests = tests.remove(file.path).unwrap_or_default();
        tests.sort_by_key(|test| (test.line, Reverse(test.kind)));
        let is_malformed =
            settings::manifest(file.path).is_some_and(|manifest| manifest.parse(file.after.lines.text).is_none());
        FileReading {
            path: file.path.to_owned(),
            is_removed: file.is_deleted,
            lines_added: file.added_rows().count() as u32,
            lines_removed: file.removed_rows().count() as u32,
            not_read: file.not_read.or(is_malformed.then_some(NotRead::DoesNotParse)),
            is_only_comments: file.is_only_comments(),
            changes_set_up: with_other_set_up.contains(file.path),
            set_up_follows_code: set_up::gains_any_of(file, &new_names),
            only_follows_rename: set_up::only_follows_rename(file, &renames),
            tests,
            suppressions,
            fitted_code: fitted::find(file, &examples),
            settings: if is_malformed { Vec::new() } else { settings::find(file) },
            ..FileReading::default()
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

/// Whether the file has tests of its own, on either side of the change.
pub fn declares_tests(change: &FileChange) -> bool {
    let file = ChangedFile::new(change);
    [&file.before, &file.after].iter().any(|version| version.declared.tests.iter().any(|test| !test.is_helper))
}
