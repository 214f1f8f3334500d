//! Whether what a file's tests share has changed: its hooks, fixtures, helpers and mocks.

use std::collections::{HashMap, HashSet};

use xxhash_rust::xxh3::xxh3_64;

use super::file::{ChangedFile, Version};
use super::imports;
use super::matching::{Matching, Placed, without};
use super::mocks::Mock;
use super::renames::Renames;
use super::surroundings::declared_names;
use super::tokens::{Kind, Token};
use crate::model::source_files::PATHS;

/// The files whose old tests now have another set-up.
pub fn changed_files<'a>(
    files: &'a [ChangedFile<'a>],
    matching: &Matching<'a>,
    renames: &Renames<'a>,
) -> HashSet<&'a str> {
    let file_pairs: HashMap<_, _> =
        matching.pairs.iter().map(|(old, new)| ((old.file.path, new.file.path), (old.file, new.file))).collect();
    let changed = file_pairs.into_values().filter(|(old, new)| {
        loses_words(old, new, renames) || rewrites_function(old, new, renames) || gains_mock(old, new)
    });
    let changed_support = files.iter().filter(|file| is_only_support(file) && does_more_than_follow(file, renames));
    let is_helper = |new: &Placed| new.test.is_helper && new.file.after.declared.is_test_code(new.test.rows.start);
    let helpers = matching.pairs.iter().filter(|(_, new)| is_helper(new));
    let changed_helpers = helpers.filter(|(old, new)| !renames.are_all_that_changed(old.test, new.test));
    let all = changed.map(|(_, new)| new).chain(changed_helpers.map(|(_, new)| new.file)).chain(changed_support);
    all.map(|file| file.path).collect()
}

pub fn only_follows_rename<'a>(file: &'a ChangedFile<'a>, renames: &Renames<'a>) -> bool {
    let follows = |token: &Token| file.is_added(&(token.row..token.row + 1)) && renames.arrived.has_word_of(token);
    is_only_support(file) && file.after.syntax.tokens.iter().any(follows) && !does_more_than_follow(file, renames)
}

/// `tests/helpers.py`, `conftest.py`
fn is_only_support(file: &ChangedFile) -> bool {
    let has_tests = |version: &Version| version.declared.tests.iter().any(|test| !test.is_helper);
    let serves_tests = file.after.declared.is_test_file || PATHS.files.test_set_up.has(file.path);
    serves_tests && !file.is_new && !file.is_deleted && !has_tests(&file.before) && !has_tests(&file.after)
}

fn does_more_than_follow<'a>(file: &'a ChangedFile<'a>, renames: &Renames<'a>) -> bool {
    let without_imports = |version: &Version<'a>| -> Vec<_> {
        let imports: HashSet<_> = rows_of_imports(file, version).collect();
        version.syntax.tokens.iter().filter(|token| !imports.contains(&token.row)).copied().collect()
    };
    renames.left.blanked_in(&without_imports(&file.before)) != renames.arrived.blanked_in(&without_imports(&file.after))
}

/// A function beside the tests, which they may call.
fn rewrites_function<'a>(old: &'a ChangedFile<'a>, new: &'a ChangedFile<'a>, renames: &Renames<'a>) -> bool {
    let functions = |version: &'a Version<'a>| {
        let definitions = version.declared.mocks.iter().filter(|mock| mock.is_definition());
        let with_code = definitions.map(|function| (&*function.name, &version.syntax.tokens[function.tokens.clone()]));
        with_code.filter(|(_, code)| code.first().is_some_and(|first| version.declared.is_test_code(first.row)))
    };
    let had: HashSet<_> = functions(&old.before).map(|(name, code)| (name, renames.left.blanked_in(code))).collect();
    let names: HashSet<_> = had.iter().map(|(name, _)| *name).collect();
    functions(&new.after)
        .any(|(name, code)| names.contains(name) && !had.contains(&(name, renames.arrived.blanked_in(code))))
}

fn rows_of_imports(file: &ChangedFile, version: &Version) -> impl Iterator<Item = u32> {
    let imports = file.language.into_iter().flat_map(|language| imports::statements(version, language));
    imports.flat_map(|id| version.syntax.rows(id))
}

pub fn new_names_of_code<'a>(files: &'a [ChangedFile<'a>]) -> HashSet<&'a str> {
    let new_names = |file: &'a ChangedFile<'a>| {
        let imports = file.language.into_iter().flat_map(|language| imports::statements(&file.after, language));
        let imported = imports.flat_map(|id| file.after.syntax.tokens_of(id)).map(|token| token.text);
        let had: HashSet<_> = declared_names(&file.before).chain(imported).collect();
        declared_names(&file.after).filter(move |name| !had.contains(name))
    };
    files.iter().flat_map(new_names).collect()
}

pub fn gains_any_of(file: &ChangedFile, names: &HashSet<&str>) -> bool {
    let is_gained = |token: &Token| names.contains(token.text) && file.is_added(&(token.row..token.row + 1));
    shared_code(file, &file.after).iter().any(is_gained)
}

fn loses_words<'a>(old: &'a ChangedFile<'a>, new: &'a ChangedFile<'a>, renames: &Renames<'a>) -> bool {
    let had = renames.left.blanked_in(&shared_code(old, &old.before));
    let has = renames.arrived.blanked_in(&shared_code(new, &new.after));
    !without(had.into_iter(), has.into_iter(), |word| xxh3_64(word.as_bytes())).is_empty()
}

/// A new function counts if the runner calls it by itself, or if the file had used its name for something else.
fn gains_mock(old: &ChangedFile, new: &ChangedFile) -> bool {
    let (had, has) = (&old.before.declared.mocks, &new.after.declared.mocks);
    let count = |mocks: &[Mock]| mocks.iter().filter(|mock| !mock.is_definition()).count();
    let acts_on_old_tests = |name: &str| {
        new.language.is_some_and(|language| language.tests.set_up.matches(name))
            || old.before.syntax.tokens.iter().any(|token| token.text == name)
    };
    let mut new_functions =
        has.iter().filter(|mock| mock.is_definition() && had.iter().all(|old| old.name != mock.name));
    count(has) > count(had) || new_functions.any(|function| acts_on_old_tests(&function.name))
}

/// The test code that is in no test, without imports and the names of groups.
fn shared_code<'a>(file: &ChangedFile, version: &Version<'a>) -> Vec<Token<'a>> {
    let (syntax, declared) = (&version.syntax, &version.declared);
    let tests = || declared.tests.iter().filter(|test| !test.is_helper);
    let left_out: HashSet<_> =
        rows_of_imports(file, version).chain(tests().flat_map(|test| test.rows.clone())).collect();
    let groups: HashSet<_> = tests().flat_map(|test| &test.groups).map(String::as_str).collect();
    let is_shared = |token: &&Token| {
        let names_group = matches!(token.kind, Kind::Text | Kind::Word) && groups.contains(token.value());
        declared.is_test_code(token.row) && !left_out.contains(&token.row) && !names_group
    };
    syntax.tokens.iter().filter(is_shared).copied().collect()
}
