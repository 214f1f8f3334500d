//! A changed file, parsed as it was and as it is.

use imara_diff::Hunk;

use super::declarations::{self, Declarations};
use super::language::Language;
use super::lines::{self, Lines, Rows, overlap};
use super::syntax::{self, Syntax};
use super::tokens::Token;
use super::{FileChange, by_lines, doc_tests};
use crate::model::NotRead;

pub const MAX_FILE_BYTES: usize = 1 << 20;
/// Comparing lines that repeat takes time that grows faster than their number.
const MAX_LINES: usize = 50_000;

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
    if content.len() > MAX_FILE_BYTES || memchr::memchr_iter(b'\n', content).count() > MAX_LINES {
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
        self.syntax.tokens.iter().filter(|token| !self.declared.is_test_code(token.row))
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
            let read = |lines| by_lines::read(self.path, lines, language);
            ((self.before.syntax.tokens, self.before.declared), (self.after.syntax.tokens, self.after.declared)) =
                (read(&self.before.lines)?, read(&self.after.lines)?);
            return Ok(());
        };
        let mut tree = syntax::parse(self.before.lines.text, &grammar, None)?;
        let before = Syntax::new(&tree, self.before.lines.text, language)?;
        syntax::tell_of_changes(&mut tree, &self.before.lines, &self.after.lines, &self.hunks);
        let tree = syntax::parse(self.after.lines.text, &grammar, Some(&tree))?;
        let after = Syntax::new(&tree, self.after.lines.text, language)?;
        if self.is_damaged(&before, &after, language) {
            return Err(NotRead::DoesNotParse);
        }
        let declared = |lines, syntax| declarations::find(self.path, lines, syntax, language);
        (self.before.declared, self.after.declared) =
            (declared(&self.before.lines, &before)?, declared(&self.after.lines, &after)?);
        (self.before.syntax, self.after.syntax) = (before, after);
        for version in [&mut self.before, &mut self.after] {
            let found = doc_tests::tests(self.path, version, language);
            version.declared.tests.extend(found);
        }
        Ok(())
    }

    /// Grammars lag behind their languages, so an error that was there before and is not near the change is let be.
    fn is_damaged(&self, before: &Syntax, after: &Syntax, language: &Language) -> bool {
        const LONGEST_GAP: usize = 3;
        let real_errors = |syntax: &Syntax, lines: &Lines| -> Vec<Rows> {
            let is_gap = |rows: &Rows| rows.len() <= LONGEST_GAP && language.grammar_gaps.matches(lines.text_of(rows));
            syntax.errors.iter().filter(|rows| !is_gap(rows)).cloned().collect()
        };
        let (old, new) = (real_errors(before, &self.before.lines), real_errors(after, &self.after.lines));
        new.len() > old.len() || new.iter().any(|error| self.is_added(error))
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
        let [old_examples, new_examples] = [&self.before, &self.after].map(|version| {
            let doc_tests = version.declared.tests.iter().filter(|test| test.is_doc_test);
            doc_tests.filter(|test| test.skips.is_empty()).flat_map(|test| &test.body).map(|token| token.text)
        });
        self.language.is_some()
            && !only_its_being_there_changed
            && before.is_same_code(after)
            && old_examples.eq(new_examples)
    }
}
