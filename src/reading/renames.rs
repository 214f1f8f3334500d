//! The names and paths that a change to the code took away or brought, and tests that only follow them.

use std::collections::HashSet;

use super::declarations::Test;
use super::file::{ChangedFile, Version};
use super::surroundings::declared_names;
use super::tokens::{Kind, Token};
use crate::model::source_files::is_source;

/// Stands for any name that came or went.
const RENAMED: &str = "\0";

#[derive(Default)]
pub struct Names<'a> {
    declared: HashSet<&'a str>,
    /// The folders and stems of files that came or went, or that such a name moved into or out of.
    modules: HashSet<&'a str>,
}

#[derive(Default)]
pub struct Renames<'a> {
    pub left: Names<'a>,
    pub arrived: Names<'a>,
}

fn path_words(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', '.', ':']).filter(|word| !word.is_empty())
}

impl<'a> Renames<'a> {
    pub fn new(files: &'a [ChangedFile<'a>]) -> Self {
        let names = |version: &Version<'a>| -> HashSet<_> { declared_names(version).collect() };
        let is_code = |file: &&ChangedFile| {
            is_source(file.path) && !file.before.declared.is_test_file && !file.after.declared.is_test_file
        };
        let changes: Vec<_> =
            files.iter().filter(is_code).map(|file| (file, names(&file.before), names(&file.after))).collect();
        let left: HashSet<_> = changes.iter().flat_map(|(_, old, new)| old - new).collect();
        let arrived: HashSet<_> = changes.iter().flat_map(|(_, old, new)| new - old).collect();
        let moved = &left & &arrived;
        let mut modules = HashSet::new();
        for (file, old, new) in &changes {
            if file.is_new || file.is_deleted || !(old ^ new).is_disjoint(&moved) {
                modules.extend(path_words(file.path));
            }
        }
        // With nothing gone, a test that turns to a new name or file follows no rename.
        if left.is_empty() && !changes.iter().any(|(file, ..)| file.is_deleted) {
            return Self::default();
        }
        Self {
            left: Names { declared: &left - &moved, modules: modules.clone() },
            arrived: Names { declared: &arrived - &moved, modules },
        }
    }

    pub fn are_all_that_changed(&self, old: &Test<'a>, new: &Test<'a>) -> bool {
        self.left.blanked_in(&old.body) == self.arrived.blanked_in(&new.body)
    }
}

impl<'a> Names<'a> {
    pub fn are_in(&self, code: &[Token]) -> bool {
        code.iter().any(|token| token.kind == Kind::Word && self.declared.contains(token.text))
    }

    /// A path counts by its words.
    pub fn has_word_of(&self, token: &Token) -> bool {
        path_words(token.value()).any(|word| self.declared.contains(word) || self.modules.contains(word))
    }

    /// The code with one word for all of these names, and without these modules in its paths.
    pub fn blanked_in(&self, code: &[Token<'a>]) -> Vec<&'a str> {
        let blanked = |word: &'a str| if self.declared.contains(word) { RENAMED } else { word };
        let mut words = Vec::new();
        for (place, token) in code.iter().enumerate() {
            let next_is = |signs| code.get(place + 1).is_some_and(|next| next.is(signs));
            let is_module = token.kind == Kind::Word && next_is(". ::") && self.modules.contains(token.text);
            // A string is a path where it is the first thing that is given to `require`, `import` or `patch`.
            let is_path = token.kind == Kind::Text
                && code[..place]
                    .iter()
                    .rev()
                    .take(2)
                    .any(|word| word.is("require import from patch setattr mock doMock"));
            match token.kind {
                _ if is_module || token.is(". :: ;") || token.is(",") && next_is(") ] }") => {}
                Kind::Text if is_path => {
                    words.extend(path_words(token.value()).filter(|word| !self.modules.contains(word)).map(blanked));
                }
                Kind::Word => words.push(blanked(token.text)),
                _ => words.push(token.value()),
            }
        }
        words
    }
}
