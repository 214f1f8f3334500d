//! A changed file, parsed as it was and as it is.

use imara_diff::Hunk;

use super::declarations::{self, Declarations};
use super::language::Language;
use super::lines::{self, Lines, Rows, overlap};
use super::syntax::{self, Syntax};
use super::tokens::Token;
use super::{FileChange, by_lines};
use crate::model::NotRead;

pub const MAX_FILE_BYTES: usize = 1 << 20;

/// A file that is not there reads as an empty one.
pub struct Version<'a> {
    pub lines: Lines<'a>,
    /// It has no nodes if the language has no grammar.
    pub syntax: Syntax<'a>,
    pub declared: Declarations<'a>,
}

pub struct ChangedFile<'a> {
    pub path: &'a str,
    pub is_new: bool,
    pub is_deleted: bool,
    /// `None` too if the file is not read.
    pub language: Option<&'static Language>,
    pub not_read: Option<NotRead>,
    pub before: Version<'a>,
    pub after: Version<'a>,
    pub hunks: Vec<Hunk>,
}

fn text_of(content: Option<&[u8]>) -> Result<&str, NotRead> {
    let content = content.unwrap_or_default();
    if content.len() > MAX_FILE_BYTES {
        return Err(NotRead::TooLarge);
    }
    str::from_utf8(content).ok().filter(|text| !text.contains('\0')).ok_or(NotRead::Binary)
}

impl<'a> Version<'a> {
    fn new(text: &'a str) -> Self {
        Self { lines: Lines::new(text), syntax: Syntax::default(), declared: Declarations::default() }
    }

    /// Those that are no part of a test.
    pub fn code_tokens(&self) -> impl Iterator<Item = &Token<'a>> {
        let Self { syntax, declared, .. } = self;
        let all = if declared.is_test_file { &[][..] } else { &syntax.tokens[..] };
        let is_code =
            |place: &usize| !declared.beside_code.iter().any(|part| syntax.nodes[*part].tokens.contains(place));
        (0..all.len()).filter(is_code).map(|place| &all[place])
    }
}

impl<'a> ChangedFile<'a> {
    pub fn new(change: &FileChange<'a>) -> Self {
        let texts = text_of(change.before).and_then(|before| Ok((before, text_of(change.after)?)));
        let mut file = Self::unparsed(change, texts);
        if let (Some(language), None) = (Language::of(change.path), file.not_read) {
            file.not_read = file.parse(language).err();
            file.language = file.not_read.is_none().then_some(language);
        }
        file
    }

    pub fn unparsed(change: &FileChange<'a>, texts: Result<(&'a str, &'a str), NotRead>) -> Self {
        let (before, after) = texts.unwrap_or_default();
        Self {
            path: change.path,
            is_new: change.before.is_none(),
            is_deleted: change.after.is_none(),
            language: None,
            not_read: texts.err(),
            before: Version::new(before),
            after: Version::new(after),
            hunks: lines::hunks(before, after),
        }
    }

    fn parse(&mut self, language: &Language) -> Result<(), NotRead> {
        let Some(grammar) = language.grammar.map(tree_sitter::Language::from) else {
            for version in [&mut self.before, &mut self.after] {
                (version.syntax.tokens, version.declared) = by_lines::read(self.path, &version.lines, language);
            }
            return Ok(());
        };
        let mut tree = syntax::parse(self.before.lines.text, &grammar, None)?;
        let before = Syntax::new(&tree, self.before.lines.text, language)?;
        syntax::tell_of_changes(&mut tree, &self.before.lines, &self.after.lines, &self.hunks);
        let tree = syntax::parse(self.after.lines.text, &grammar, Some(&tree))?;
        let after = Syntax::new(&tree, self.after.lines.text, language)?;
        if self.is_damaged(&before, &after) {
            return Err(NotRead::DoesNotParse);
        }
        for (version, syntax) in [(&mut self.before, before), (&mut self.after, after)] {
            version.declared = declarations::find(self.path, &version.lines, &syntax, language);
            version.syntax = syntax;
        }
        Ok(())
    }

    /// Grammars lag behind their languages, so an error that was there before and is not near the change is let be.
    fn is_damaged(&self, before: &Syntax, after: &Syntax) -> bool {
        after.errors.len() > before.errors.len() || after.errors.iter().any(|error| self.is_added(error))
    }

    /// Whether any of these lines of the new content is new.
    pub fn is_added(&self, rows: &Rows) -> bool {
        let first = self.hunks.partition_point(|hunk| hunk.after.end <= rows.start);
        let mut near = self.hunks[first..].iter().take_while(|hunk| hunk.after.start < rows.end);
        near.any(|hunk| !hunk.after.is_empty() && overlap(&hunk.after, rows))
    }

    pub fn added_rows(&self) -> impl Iterator<Item = u32> {
        self.hunks.iter().flat_map(|hunk| hunk.after.clone())
    }

    pub fn removed_rows(&self) -> impl Iterator<Item = u32> {
        self.hunks.iter().flat_map(|hunk| hunk.before.clone())
    }

    pub fn is_only_comments(&self) -> bool {
        let (before, after) = (&self.before.syntax, &self.after.syntax);
        // An empty `__init__.py` makes a package.
        let only_its_being_there_changed = self.before.lines.text.is_empty() && self.after.lines.text.is_empty();
        self.language.is_some() && !only_its_being_there_changed && before.is_same_code(after)
    }
}
