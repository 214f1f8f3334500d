//! The lines of a file, and those that a change touched.

use std::collections::HashSet;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, Hunk, InternedInput};

use super::encoding;
use crate::model::{Quote, offset_after};

const QUOTED_LINES: usize = 4;
const QUOTED_CHARS: usize = 400;

/// Lines, counted from 0.
pub type Rows = Range<u32>;

pub struct Lines<'a> {
    pub text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let later_starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
        Self { text, starts: std::iter::once(0).chain(later_starts).filter(|start| *start < text.len()).collect() }
    }

    pub fn count(&self) -> u32 {
        self.starts.len() as u32
    }

    pub fn start_of(&self, row: u32) -> usize {
        self.starts.get(row as usize).copied().unwrap_or(self.text.len())
    }

    pub fn row_at(&self, offset: usize) -> u32 {
        self.starts.partition_point(|start| *start <= offset).saturating_sub(1) as u32
    }

    pub fn text_of(&self, rows: &Rows) -> &'a str {
        &self.text[self.start_of(rows.start)..self.start_of(rows.end.max(rows.start))]
    }

    pub fn trimmed(&self, row: u32) -> &'a str {
        self.text_of(&(row..row + 1)).trim()
    }

    /// The first few of these lines, without the indentation that they share.
    pub fn quote(&self, rows: &Rows) -> Quote {
        let lines: Vec<_> = self.text_of(rows).trim_end().lines().take(QUOTED_LINES).collect();
        let indent = lines.iter().filter(|line| !line.trim().is_empty()).map(|line| indentation(line)).min();
        let unindented = lines.iter().map(|line| line.get(indent.unwrap_or(0)..).unwrap_or_default());
        let mut text = unindented.map(encoding::readable).collect::<Vec<_>>().join("\n");
        // A secret that is cut in two might not be recognised.
        let end = offset_after(&text, QUOTED_CHARS).map(|most| text[..most].rfind(char::is_whitespace).unwrap_or(0));
        let dropped = end.map(|end| text.split_off(end)).unwrap_or_default();
        Quote { line: rows.start + 1, text, dropped_chars: dropped.chars().count() as u64 }
    }

    /// Those around the first line that `other` does not have, which may be far down a long chain of calls.
    pub fn quote_difference(&self, rows: &Rows, other: &str) -> Option<Quote> {
        let known: HashSet<_> = other.lines().map(str::trim).collect();
        let common_start = || {
            let is_same = |(row, line): &(u32, &str)| self.trimmed(*row) == line.trim();
            rows.start + rows.clone().zip(other.lines()).take_while(is_same).count() as u32
        };
        let changed = rows.clone().find(|row| !known.contains(self.trimmed(*row))).unwrap_or_else(common_start);
        let mut start = changed.saturating_sub(1).min(rows.end.saturating_sub(QUOTED_LINES as u32)).max(rows.start);
        while start + 1 < rows.end && self.text_of(&(start..changed)).len() > QUOTED_CHARS / 2 {
            start += 1;
        }
        self.quote_if_any(&(start..rows.end))
    }

    pub fn quote_if_any(&self, rows: &Rows) -> Option<Quote> {
        (!rows.is_empty()).then(|| self.quote(rows))
    }
}

pub fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

pub fn overlap(one: &Rows, other: &Rows) -> bool {
    one.start < other.end && other.start < one.end
}

pub fn hunks(before: &str, after: &str) -> Vec<Hunk> {
    let input = InternedInput::new(before, after);
    // Git's default, so that the counts are those of a pull request.
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    diff.hunks().collect()
}

/// Where these lines were before the change. For changed lines, that is all that they replaced.
pub fn rows_before(hunks: &[Hunk], rows: &Rows) -> Rows {
    let place = |row: u32| match hunks[..hunks.partition_point(|hunk| hunk.after.start <= row)].last() {
        None => row..row + 1,
        Some(hunk) if row < hunk.after.end => hunk.before.clone(),
        Some(hunk) => row - hunk.after.end + hunk.before.end..row - hunk.after.end + hunk.before.end + 1,
    };
    place(rows.start).start..place(rows.end.saturating_sub(1)).end
}

/// The new text with these hunks, which are in order, as they were.
pub fn with_hunks_undone<'h>(before: &Lines, after: &Lines, hunks: impl IntoIterator<Item = &'h Hunk>) -> String {
    let (mut text, mut row) = (String::new(), 0);
    for hunk in hunks {
        text.extend([after.text_of(&(row..hunk.after.start)), before.text_of(&hunk.before)]);
        row = hunk.after.end;
    }
    text + after.text_of(&(row..after.count()))
}

/// A range of bytes, and what takes its place.
pub type Edit = (Range<usize>, String);

/// An edit that lies inside an earlier one is left out.
pub fn edited(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
    let (mut result, mut done) = (String::new(), 0);
    for (bytes, replacement) in edits {
        if let Some(between) = text.get(done..bytes.start) {
            result.extend([between, &replacement]);
            done = bytes.end;
        }
    }
    result + &text[done..]
}
