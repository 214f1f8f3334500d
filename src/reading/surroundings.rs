//! What the rest of a change says about something that a test lost.

use std::collections::{HashMap, HashSet};

use super::assertions::Assertion;
use super::declarations::Test;
use super::file::{ChangedFile, Version};
use super::imports;
use super::language::Role;
use super::lines::indentation;
use super::matching::Placed;
use super::syntax::Field;
use super::tokens::{self, Kind, Token, has_values_of};

use crate::model::lists;
use crate::model::source_files::{is_prose, is_source, is_test, tested_module};

/// Shorter names and strings are in too many places by chance.
const SHORTEST_TELLING: usize = 4;
const COMMON_WORDS: &str = "0 1 true false True False null None nil undefined not";

pub struct Surroundings<'a> {
    /// Names and strings that the changed code defined, and has no more.
    gone_from_code: HashSet<&'a str>,
    /// Any other words that it had, such as the name of an option that it read.
    gone_words: HashSet<&'a str>,
    /// Their old names and their new ones.
    renamed_functions: HashSet<&'a str>,
    /// A call tells these apart, however short their names are.
    gone_functions: HashSet<&'a str>,
    old_functions: HashSet<&'a str>,
    new_functions: HashSet<&'a str>,
    /// The names, without their extensions, of the source files that are gone.
    removed_modules: HashSet<&'a str>,
    /// The words of the changed lines that are no test code.
    added_words: HashSet<&'a str>,
    removed_words: HashSet<&'a str>,
    /// The functions of test code that left their file.
    moved_helpers: HashSet<&'a str>,
    /// The assertions of which the change left more than it found, not counting those that it took away.
    gained: HashSet<u64>,
    /// For each file, the tests that it did not have.
    new_tests: HashMap<&'a str, Vec<&'a Test<'a>>>,
}

/// The names that the code declares, other than variables of its functions.
pub fn declared_names<'a>(version: &Version<'a>) -> impl Iterator<Item = &'a str> {
    let Version { syntax, declared, .. } = version;
    let is_declaration = move |id: &usize| {
        let (node, parent) = (&syntax.nodes[*id], syntax.nodes[*id].parent);
        let is_local = || syntax.role(parent) == Role::Binding && syntax.around(parent, Role::Function).is_some();
        let declares = node.field == Field::Name
            || (node.field == Field::Target && matches!(syntax.role(parent), Role::Pair | Role::Binding));
        declares
            && node.tokens.len() == 1
            && syntax.role(parent) != Role::Call
            && !is_local()
            && !declared.is_test_code(node.rows.start)
    };
    (0..syntax.nodes.len()).filter(is_declaration).map(|id| syntax.tokens_of(id)[0].value())
}

/// Those names, and the code's strings.
fn defined<'a>(version: &Version<'a>) -> impl Iterator<Item = &'a str> {
    let without_grammar = version.syntax.nodes.is_empty();
    let strings = version.code_tokens().filter(move |token| token.kind == Kind::Text || without_grammar);
    declared_names(version).chain(strings.map(Token::value))
}

/// The name of each function of the code, with the fingerprint of its body.
fn functions<'a>(version: &Version<'a>) -> impl Iterator<Item = (&'a str, u64)> {
    let syntax = &version.syntax;
    let is_code =
        |id: &usize| syntax.role(*id) == Role::Function && !version.declared.is_test_code(syntax.rows(*id).start);
    (0..syntax.nodes.len()).filter(is_code).filter_map(|id| {
        Some((syntax.function_name(id)?, tokens::fingerprint(syntax.tokens_of(syntax.child(id, Field::Body)?))))
    })
}

fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|sign: char| !sign.is_alphanumeric() && sign != '_').filter(|word| !word.is_empty())
}

fn code_words<'a>(version: &'a Version<'a>, rows: impl Iterator<Item = u32>) -> impl Iterator<Item = &'a str> {
    let is_comment = |row: u32| {
        let line = version.lines.text_of(&(row..row + 1));
        version.syntax.is_in_comment(version.lines.start_of(row) + indentation(line))
    };
    rows.filter(move |row| !version.declared.is_test_code(*row) && !is_comment(*row))
        .flat_map(|row| words_in(version.lines.trimmed(row)))
}

/// The code of the hooks that were removed together with a test, as with its whole `describe`.
fn removed_set_up<'a>(old: Placed<'a, 'a>) -> impl Iterator<Item = &'a Token<'a>> {
    let version = &old.file.before;
    let removed =
        old.file.hunks.iter().find(|hunk| hunk.before.contains(&old.test.rows.start) && !old.test.groups.is_empty());
    let is_set_up = move |token: &&Token| {
        let is_in_group = indentation(version.lines.text_of(&(token.row..token.row + 1))) > 0;
        is_in_group && !version.declared.tests.iter().any(|test| !test.is_helper && test.rows.contains(&token.row))
    };
    version
        .syntax
        .tokens
        .iter()
        .filter(move |token| removed.is_some_and(|hunk| hunk.before.contains(&token.row)))
        .filter(is_set_up)
}

fn helpers<'a>(version: &'a Version<'a>) -> HashSet<&'a str> {
    version.declared.tests.iter().filter(|test| test.is_helper).map(|test| test.name.as_str()).collect()
}

impl<'a> Surroundings<'a> {
    pub fn new(files: &'a [ChangedFile<'a>]) -> Self {
        let mut gone_from_code: HashSet<_> = files.iter().flat_map(|file| defined(&file.before)).collect();
        gone_from_code.retain(|word| word.len() >= SHORTEST_TELLING);
        // A key of a table or an option, such as "ini", tells with fewer letters than a name.
        let old_strings =
            files.iter().flat_map(|file| file.before.code_tokens()).filter(|token| token.kind == Kind::Text);
        gone_from_code.extend(old_strings.map(Token::value).filter(|text| text.len() == SHORTEST_TELLING - 1));
        let old_functions: HashSet<_> = files.iter().flat_map(|file| functions(&file.before)).collect();
        let new_functions = files.iter().flat_map(|file| functions(&file.after));
        let new_bodies: HashMap<_, _> =
            new_functions.filter(|new| !old_functions.contains(new)).map(|(name, body)| (body, name)).collect();
        let old_names: HashSet<_> = old_functions.iter().map(|(name, _)| *name).collect();
        let new_functions = new_bodies.values().copied().filter(|name| !old_names.contains(name)).collect();
        let (mut gone_functions, mut renamed_functions) = (HashSet::new(), HashSet::new());
        for (name, body) in old_functions {
            match new_bodies.get(&body) {
                Some(new_name) => renamed_functions.extend([name, new_name]),
                None => gone_functions.extend([name]),
            }
        }
        // A function that only has a new name is still there to be tested.
        gone_from_code.retain(|name| !renamed_functions.contains(name));
        let old_code = files.iter().filter(|file| !is_test(file.path)).flat_map(|file| file.before.code_tokens());
        let mut gone_words: HashSet<_> =
            old_code.map(Token::value).filter(|word| word.len() >= SHORTEST_TELLING).collect();
        for token in files.iter().flat_map(|file| file.after.code_tokens()) {
            gone_words.remove(token.value());
            gone_from_code.remove(token.value());
            gone_functions.remove(token.value());
        }
        let moved_helpers = files.iter().flat_map(|file| &helpers(&file.before) - &helpers(&file.after)).collect();

        let (mut gained, mut new_tests) = (HashSet::new(), HashMap::new());
        for file in files {
            let old: HashMap<_, _> =
                file.before.declared.tests.iter().map(|test| ((&test.groups, &test.name), test)).collect();
            for test in &file.after.declared.tests {
                let old = old.get(&(&test.groups, &test.name));
                let had: HashSet<_> =
                    old.iter().flat_map(|old| &old.assertions).map(|found| found.fingerprint).collect();
                let live = test.assertions.iter().filter(|found| found.can_fail() && test.skips.is_empty());
                gained.extend(live.map(|found| found.fingerprint).filter(|found| !had.contains(found)));
                if old.is_none() && test.skips.is_empty() {
                    new_tests.entry(file.path).or_insert_with(Vec::new).push(test);
                }
            }
        }
        let code = || files.iter().filter(|file| !is_prose(file.path));
        let added_words = code().flat_map(|file| code_words(&file.after, file.added_rows())).collect();
        let removed_words = code().flat_map(|file| code_words(&file.before, file.removed_rows())).collect();
        let modules = |pick: fn(&ChangedFile) -> bool| -> HashSet<_> {
            files
                .iter()
                .filter(|file| pick(file) && is_source(file.path) && !is_test(file.path))
                .map(|file| tested_module(file.path))
                .collect()
        };
        let removed_modules = &modules(|file| file.is_deleted) - &modules(|file| file.is_new);
        Self {
            removed_modules,
            gone_from_code,
            gone_words,
            gone_functions,
            old_functions: old_names,
            new_functions,
            renamed_functions,
            added_words,
            removed_words,
            moved_helpers,
            gained,
            new_tests,
        }
    }

    pub fn left_the_code<'t>(&self, mut tokens: impl Iterator<Item = &'t Token<'t>>) -> bool {
        tokens.any(|token| self.gone_from_code.contains(token.value()))
    }

    /// Whether the code changed as an expectation did: it gained a word that the expectation gained, or lost one that
    /// the expectation lost.
    pub fn explains<'t>(
        &self,
        old: impl Iterator<Item = &'t Token<'t>>,
        new: impl Iterator<Item = &'t Token<'t>>,
    ) -> bool {
        // A function's new name does not explain a new value.
        let is_no_function = |value: &&str| {
            ![&self.renamed_functions, &self.gone_functions, &self.new_functions]
                .iter()
                .any(|names| names.contains(value))
        };
        let old: HashSet<_> = old.map(Token::value).filter(is_no_function).collect();
        let new: HashSet<_> = new.map(Token::value).filter(is_no_function).collect();
        let words = |values: HashSet<&'t str>| -> HashSet<_> { values.into_iter().flat_map(words_in).collect() };
        let (mut lost, mut gained) = (words(&old - &new), words(&new - &old));
        // Two strings may differ only in their punctuation.
        if lost != gained {
            (lost, gained) = (&lost - &gained, &gained - &lost);
        }
        let any_in = |code: &HashSet<&str>, words: &HashSet<&str>| {
            words.iter().any(|word| code.contains(word) && !lists(COMMON_WORDS, word))
        };
        any_in(&self.added_words, &gained) || any_in(&self.removed_words, &lost)
    }

    /// Whether a test of the start names code that is gone, imports a file that is gone, or is named after one.
    pub fn left_with_its_code(&self, old: Placed) -> bool {
        let (body, version) = (&old.test.body, &old.file.before);
        let statements = old.file.language.map(|language| imports::statements(version, language)).unwrap_or_default();
        let is_used = |import: &&[Token]| {
            let mut names = import
                .iter()
                .filter(|name| name.kind == Kind::Word && !name.is("const let var require import from as use"));
            names.any(|name| body.iter().any(|token| token.text == name.text))
        };
        let imported = statements.iter().map(|id| version.syntax.tokens_of(*id)).filter(is_used).flatten();
        let is_path = |token: &&Token| token.kind == Kind::Text && token.value().contains('/');
        let mut files = body.iter().chain(imported).filter(is_path).map(Token::value).chain([old.file.path]);
        let names_gone_variable = |three: &[Token]| three[0].is("env") && self.gone_words.contains(three[2].text);
        // `{ legacy: true }`, `legacy=True`
        let names_gone_option =
            |three: &[Token]| three[0].is("( { ,") && three[2].is(": =") && self.gone_words.contains(three[1].value());
        self.left_the_code(body.iter())
            || self.left_the_code(removed_set_up(old))
            || body.windows(3).any(|three| names_gone_option(three) || names_gone_variable(three))
            || tokens::calls(body).any(|(name, _)| self.gone_functions.contains(name))
            || files.any(|file| self.removed_modules.contains(tested_module(file)))
    }

    pub fn new_tests_in(&self, path: &str) -> &[&'a Test<'a>] {
        self.new_tests.get(path).map_or(&[], Vec::as_slice)
    }

    /// Whether a file of the changed code had a function of this name.
    pub fn had_function(&self, name: &str) -> bool {
        self.old_functions.contains(name)
    }

    pub fn renames_a_function(&self) -> bool {
        !self.renamed_functions.is_empty()
    }

    pub fn is_renamed(&self, function: &str) -> bool {
        self.renamed_functions.contains(function)
    }

    pub fn is_moved_helper(&self, function: &str) -> bool {
        self.moved_helpers.contains(function)
    }

    /// Whether another test took it over, as when a test is split.
    pub fn has_gained(&self, assertion: &Assertion) -> bool {
        self.gained.contains(&assertion.fingerprint)
    }

    /// Whether a new test of this file has the values of a table's row.
    pub fn has_gained_values(&self, path: &str, row: &[Token]) -> bool {
        self.new_tests.get(path).into_iter().flatten().any(|test| has_values_of(test.body.iter(), row.iter()))
    }
}
