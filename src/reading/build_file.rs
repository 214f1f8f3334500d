//! The parts of a build file that is not plain data: `test: { … }` in `vite.config.js`, a recipe, a dependency's line.

use imara_diff::Hunk;
use serde::Deserialize;

use super::language::Pattern;
use super::lines::{self, Lines, Rows, indentation, overlap};
use crate::model::source_files::Files;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BuildFile {
    pub files: Files,
    /// A command such as `make test` runs what it says.
    #[serde(default)]
    pub holds_recipes: bool,
    #[serde(default)]
    test_blocks: Pattern,
    #[serde(default)]
    opens_above: bool,
    #[serde(default)]
    dependency_lines: Pattern,
}

impl BuildFile {
    pub fn changes_dependencies(&self, before: &str, after: &str) -> bool {
        self.with_only_new_dependencies(before, after) != before
    }

    pub fn with_only_new_dependencies(&self, before: &str, after: &str) -> String {
        undo(before, after, |old, new, mut hunks| {
            let about_tests = self.about_tests(old, new, &hunks);
            hunks.retain(|hunk| about_tests.contains(hunk) || !self.is_about_dependencies(old, new, hunk));
            hunks
        })
    }

    /// Dependencies that were only added stay, since new tests may need them.
    pub fn with_old_dependencies(&self, before: &str, after: &str) -> String {
        undo(before, after, |old, new, mut hunks| {
            hunks.retain(|hunk| !hunk.before.is_empty() && self.is_about_dependencies(old, new, hunk));
            hunks
        })
    }

    pub fn with_old_test_blocks(&self, before: &str, after: &str) -> String {
        undo(before, after, |old, new, hunks| self.about_tests(old, new, &hunks))
    }

    /// The command lines of the recipes that run checks.
    pub fn check_commands(&self, text: &str) -> Vec<String> {
        let lines = Lines::new(text);
        let rows = self.blocks(&lines).into_iter().filter(|_| self.holds_recipes).flat_map(|block| block.skip(1));
        rows.map(|row| lines.trimmed(row).trim_start_matches(['@', '-', ' ']).to_owned()).collect()
    }

    pub(super) fn about_tests(&self, before: &Lines, after: &Lines, hunks: &[Hunk]) -> Vec<Hunk> {
        let (old_blocks, new_blocks) = (self.blocks(before), self.blocks(after));
        let touches = |blocks: &[Rows], rows: &Rows| blocks.iter().any(|block| overlap(block, rows));
        let is_about_tests = |hunk: &&Hunk| touches(&old_blocks, &hunk.before) || touches(&new_blocks, &hunk.after);
        hunks.iter().filter(is_about_tests).cloned().collect()
    }

    fn is_about_dependencies(&self, before: &Lines, after: &Lines, hunk: &Hunk) -> bool {
        let removed = hunk.before.clone().map(|row| before.trimmed(row));
        let changed: Vec<_> = removed.chain(hunk.after.clone().map(|row| after.trimmed(row))).collect();
        changed.iter().any(|line| !line.is_empty())
            && changed.iter().all(|line| line.is_empty() || self.dependency_lines.matches(line))
    }

    fn blocks(&self, lines: &Lines) -> Vec<Rows> {
        let line = |row: u32| lines.text_of(&(row..row + 1));
        let (mut blocks, mut row) = (Vec::new(), 0);
        while let Some(first) = (row..lines.count()).find(|row| self.test_blocks.matches(line(*row))) {
            let least_depth = indentation(line(first)) + usize::from(!self.opens_above);
            let has_code = |row: &u32| !lines.trimmed(*row).is_empty() && !line(*row).starts_with('#');
            let inside = (first + 1..lines.count()).filter(has_code);
            row = inside.take_while(|row| indentation(line(*row)) >= least_depth).last().unwrap_or(first) + 1;
            blocks.push(first..row);
        }
        blocks
    }
}

fn undo(before: &str, after: &str, choose: impl Fn(&Lines, &Lines, Vec<Hunk>) -> Vec<Hunk>) -> String {
    let (old, new) = (Lines::new(before), Lines::new(after));
    lines::with_hunks_undone(&old, &new, &choose(&old, &new, lines::hunks(before, after)))
}
