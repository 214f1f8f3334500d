//! The parts of a change to code, which can be undone one by one to see whether a test notices.

use std::ops::Range;

use imara_diff::Hunk;

use super::encoding::{Decoded, encode};
use super::file::{ChangedFile, Version};
use super::inner_tests::{Side, Splice, with_tests_of};
use super::lines::{self, Rows, indentation};
use super::tokens::{Kind, Token};
use super::{FileChange, imports, syntax};
use crate::model::Quote;

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// The first and the last in the new file, from 1. For a pure removal, the line after it.
    pub lines: (u32, u32),
    pub before: Option<Quote>,
    pub after: Option<Quote>,
    /// Its places among the file's hunks. `None` for the whole file.
    hunks: Option<Range<usize>>,
}

/// Without those that change only comments, formatting, imports, or tests inside the file.
pub fn parts(change: &FileChange) -> Vec<Part> {
    let decoded = Decoded::new(*change);
    let file = ChangedFile::new(&decoded.change());
    if file.hunks.is_empty() {
        let is_unread_change = file.not_read.is_some() && change.before != change.after;
        return Vec::from_iter(is_unread_change.then_some(Part {
            lines: (1, 1),
            before: None,
            after: None,
            hunks: None,
        }));
    }
    if file.is_only_comments() {
        return Vec::new();
    }
    let (old, new) = (Code::new(&file, &file.before), Code::new(&file, &file.after));
    let part = |places: Range<usize>| {
        let (first, last) = (&file.hunks[places.start], &file.hunks[places.end - 1]);
        let (before, after) = (first.before.start..last.before.end, first.after.start..last.after.end);
        if old.spelling(&before) == new.spelling(&after) {
            return None;
        }
        let (before, after) = (old.trimmed(&before), new.trimmed(&after));
        let first_line = (after.start + 1).min(file.after.lines.count().max(1));
        Some(Part {
            lines: (first_line, after.end.max(first_line)),
            before: file.before.lines.quote_if_any(&before),
            after: file.after.lines.quote_if_any(&after),
            hunks: (!file.is_new && !file.is_deleted).then_some(places),
        })
    };
    groups(&file, &old, &new).into_iter().filter_map(part).collect()
}

/// The new file with these of its parts as they were. `None` if the file is then gone.
pub fn with_parts_undone(change: &FileChange, parts: &[&Part]) -> Option<Vec<u8>> {
    let Some(places) = parts.iter().map(|part| part.hunks.clone()).collect::<Option<Vec<_>>>() else {
        return change.before.map(<[u8]>::to_vec);
    };
    if parts.is_empty() {
        return change.after.map(<[u8]>::to_vec);
    }
    let decoded = Decoded::new(*change);
    let ChangedFile { before, after, hunks, .. } = &ChangedFile::new(&decoded.change());
    let undone = (0..hunks.len()).filter(|place| places.iter().any(|places| places.contains(place)));
    let text = lines::with_hunks_undone(&before.lines, &after.lines, undone.map(|place| &hunks[place]));
    let text = imports::with_needed(change.path, text, after, before);
    let bytes = encode(&imports::with_needed(change.path, text, before, after));
    // A hunk may have held tests too, and those stay new.
    Some(match with_tests_of(Side::After, &FileChange { before: Some(&bytes), ..*change }) {
        Splice::SameTests => bytes,
        Splice::SameCode => change.after?.to_vec(),
        Splice::Mixed(mixed) => mixed,
    })
}

/// Hunks that cannot be undone apart, such as the two ends of a new `if` around old code.
fn groups(file: &ChangedFile, old: &Code, new: &Code) -> Vec<Range<usize>> {
    let continues_block = |hunk: &Hunk, next: &Hunk| {
        let lines = &file.after.lines;
        let is_indented = indentation(lines.text_of(&(next.after.start..next.after.start + 1))) > 0;
        new.is_indentation_code && is_indented && lines.text_of(&(hunk.after.end..next.after.start)).trim().is_empty()
    };
    let (mut groups, mut start, mut open_brackets) = (Vec::new(), 0, 0);
    for (place, hunk) in file.hunks.iter().enumerate() {
        open_brackets += new.brackets_opened(&hunk.after) - old.brackets_opened(&hunk.before);
        let goes_on = file.hunks.get(place + 1).is_some_and(|next| open_brackets != 0 || continues_block(hunk, next));
        if !goes_on {
            groups.push(start..place + 1);
            start = place + 1;
        }
    }
    joined_until_they_parse(file, groups)
}

/// A group that breaks the syntax when it is undone alone is joined with a neighbour, if that mends it.
fn joined_until_they_parse(file: &ChangedFile, groups: Vec<Range<usize>>) -> Vec<Range<usize>> {
    let mut joined: Vec<Range<usize>> = Vec::new();
    let mut last_breaks = false;
    for group in groups {
        let breaks = breaks_syntax(file, group.clone());
        let is_mended_by_joining =
            |last: &&mut Range<usize>| (breaks || last_breaks) && !breaks_syntax(file, last.start..group.end);
        match joined.last_mut().filter(is_mended_by_joining) {
            Some(last) => (last.end, last_breaks) = (group.end, false),
            None => {
                joined.push(group);
                last_breaks = breaks;
            }
        }
    }
    joined
}

/// Each try is a parse, so a large file with many hunks is not tried.
fn breaks_syntax(file: &ChangedFile, places: Range<usize>) -> bool {
    const MAX_PARSED_BYTES: usize = 1 << 20;
    let is_cheap = file.hunks.len() * file.after.lines.text.len() <= MAX_PARSED_BYTES;
    let grammar = file.language.and_then(|language| language.grammar);
    let Some(grammar) = grammar.filter(|_| is_cheap && file.after.syntax.errors.is_empty()) else { return false };
    let text = lines::with_hunks_undone(&file.before.lines, &file.after.lines, &file.hunks[places]);
    syntax::parse(&text, &grammar.into(), None).is_ok_and(|tree| tree.root_node().has_error())
}

/// What a version holds besides comments, imports and tests.
struct Code<'v, 'a> {
    version: &'v Version<'a>,
    /// `None` if we know no language for it.
    tokens: Option<Vec<Token<'a>>>,
    is_indentation_code: bool,
}

fn last_row(token: &Token) -> u32 {
    token.row + token.text.trim_end().matches('\n').count() as u32
}

impl<'v, 'a> Code<'v, 'a> {
    fn new(file: &ChangedFile, version: &'v Version<'a>) -> Self {
        let tokens = file.language.map(|language| {
            let imports = imports::statements(version, language).into_iter().map(|id| version.syntax.rows(id));
            let left_out: Vec<_> = imports.chain(version.declared.rows_beside_code.iter().cloned()).collect();
            let is_code = |token: &Token| {
                let is_import =
                    version.syntax.nodes.is_empty() && language.imports.matches(version.lines.trimmed(token.row));
                !is_import && !left_out.iter().any(|rows| rows.contains(&token.row))
            };
            version.syntax.tokens.iter().copied().filter(is_code).collect()
        });
        Self { version, tokens, is_indentation_code: file.language.is_some_and(|language| language.has_docstrings) }
    }

    /// A string of several lines is in each of them.
    fn tokens_in(&self, rows: &Rows) -> &[Token<'a>] {
        let tokens = self.tokens.as_deref().filter(|_| !rows.is_empty()).unwrap_or_default();
        let end = tokens.partition_point(|token| token.row < rows.end);
        &tokens[tokens[..end].partition_point(|token| last_row(token) < rows.start)..end]
    }

    /// What is left of these lines when formatting is taken away.
    fn spelling(&self, rows: &Rows) -> Vec<&'a str> {
        let lines = &self.version.lines;
        if self.tokens.is_none() {
            return lines.text_of(rows).split_whitespace().collect();
        }
        let tokens = self.tokens_in(rows);
        let is_optional = |place: usize| {
            tokens[place].is(";") || tokens[place].is(",") && tokens.get(place + 1).is_none_or(|next| next.is(") ] }"))
        };
        let kept = (0..tokens.len()).filter(|place| !is_optional(*place)).map(|place| &tokens[place]);
        let mut spelling: Vec<_> =
            kept.flat_map(|token| [if token.kind == Kind::Text { "\"" } else { "" }, token.value()]).collect();
        if let Some(first) = tokens.first().filter(|_| self.is_indentation_code) {
            let line = lines.text_of(&(first.row..first.row + 1));
            spelling.push(&line[..indentation(line)]);
        }
        spelling
    }

    /// Without the lines at either end that hold no code.
    fn trimmed(&self, rows: &Rows) -> Rows {
        match (&self.tokens, self.tokens_in(rows)) {
            (None, _) => rows.clone(),
            (_, []) => rows.start..rows.start,
            (_, tokens) => tokens[0].row.max(rows.start)..(last_row(&tokens[tokens.len() - 1]) + 1).min(rows.end),
        }
    }

    fn brackets_opened(&self, rows: &Rows) -> i32 {
        let all = &self.version.syntax.tokens;
        let from_there = all[all.partition_point(|token| token.row < rows.start)..].iter();
        let tokens = from_there.take_while(|token| token.row < rows.end);
        tokens.map(|token| i32::from(token.is("( [ {")) - i32::from(token.is(") ] }"))).sum()
    }
}
