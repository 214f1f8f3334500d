//! Changes to the settings of checks. `languages/settings.yml` says where those are.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet};
use imara_diff::Hunk;
use serde::Deserialize;

use super::blocks::TestBlocks;
use super::file::ChangedFile;
use super::language::{Pattern, group};
use super::lines::{Lines, Rows, indentation, overlap};
use super::manifest::Manifest;
use super::tokens::number;
use crate::model::{SettingsChange, path};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Known {
    files: Files,
    manifests: HashMap<String, Manifest>,
    task_files: HashMap<String, Files>,
    build_files: Vec<BuildFiles>,
    mixed_files: Files,
    loosens_anywhere: Pattern,
    loosens: Pattern,
    exclusions: Pattern,
    thresholds: Pattern,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BuildFiles {
    files: Files,
    test_blocks: TestBlocks,
}

#[derive(Deserialize)]
#[serde(from = "String")]
struct Files(GlobSet);

impl From<String> for Files {
    fn from(names: String) -> Self {
        let glob = |name| GlobBuilder::new(&format!("**/{name}")).literal_separator(true).build();
        let globs: Result<Vec<_>, _> = names.split_whitespace().map(glob).collect();
        Self(globs.and_then(GlobSet::new).expect("the patterns are tested"))
    }
}

static KNOWN: LazyLock<Known> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("../../languages/settings.yml")).expect("the file is tested"));

/// Whether the whole file is the settings of a test runner, a linter or a type checker.
pub fn is_check_settings(path: &str) -> bool {
    KNOWN.files.0.is_match(path)
}

/// The program that takes its recipes from this file: `make` for a Makefile.
pub fn task_runner_of(path: &str) -> Option<&'static str> {
    KNOWN.task_files.iter().find(|(_, files)| files.0.is_match(path)).map(|(program, _)| program.as_str())
}

/// Whether a part of the file may be such settings.
pub fn is_manifest(path: &str) -> bool {
    manifest(path).is_some()
}

pub fn manifest(file: &str) -> Option<&'static Manifest> {
    KNOWN.manifests.get(path::file_name(file))
}

pub fn has_test_blocks(path: &str) -> bool {
    test_blocks(path).is_some()
}

pub fn test_blocks(path: &str) -> Option<&'static TestBlocks> {
    KNOWN.build_files.iter().find(|known| known.files.0.is_match(path)).map(|known| &known.test_blocks)
}

pub fn find(file: &ChangedFile) -> Vec<SettingsChange> {
    let (before, after) = (&file.before.lines, &file.after.lines);
    let describe = |hunk: &Hunk, loosens: bool| SettingsChange {
        loosens,
        before: before.quote_if_any(&hunk.before),
        after: after.quote_if_any(&hunk.after),
    };
    let hunks: Vec<_> = if is_check_settings(file.path) {
        file.hunks.iter().filter(|_| !file.is_only_comments()).cloned().collect()
    } else if let Some(manifest) = manifest(file.path) {
        let words = manifest.changed_words(before.text, after.text);
        file.hunks
            .iter()
            .filter(|hunk| mentions(before, &hunk.before, &words) || mentions(after, &hunk.after, &words))
            .cloned()
            .collect()
    } else if KNOWN.mixed_files.0.is_match(file.path) && !file.is_new {
        hunks_about_tests(file)
    } else {
        return Vec::new();
    };
    // A new project says what it leaves out, and loosens nothing by that. A new `conftest.py` acts on old tests.
    let may_loosen = !file.is_new || file.path.ends_with(".py") || file.path.ends_with(".ini");
    let loosening = may_loosen.then(|| loosening_row(file)).flatten();
    let change = |hunk: &Hunk| match loosening.and_then(|row| from_row(hunk, row)) {
        Some(hunk) => describe(&hunk, true),
        None => describe(hunk, false),
    };
    hunks.iter().map(change).collect()
}

/// Of a file with other jobs too.
fn hunks_about_tests(file: &ChangedFile) -> Vec<Hunk> {
    let loosening = new_match(file, &KNOWN.loosens_anywhere);
    let blocks_of = |lines: &Lines| test_blocks(file.path).map(|blocks| blocks.rows(lines)).unwrap_or_default();
    let (old_blocks, new_blocks) = (blocks_of(&file.before.lines), blocks_of(&file.after.lines));
    let touches = |blocks: &[Rows], rows: &Rows| blocks.iter().any(|block| overlap(block, rows));
    let is_about_tests = |hunk: &&Hunk| {
        loosening.is_some_and(|row| hunk.after.contains(&row))
            || touches(&old_blocks, &hunk.before)
            || touches(&new_blocks, &hunk.after)
    };
    file.hunks.iter().filter(is_about_tests).cloned().collect()
}

fn mentions(lines: &Lines, rows: &Rows, words: &HashSet<String>) -> bool {
    let text = lines.text_of(rows);
    let is_name = |sign: char| sign.is_alphanumeric() || "-_/@".contains(sign);
    let stands_alone = |(start, word): (usize, &str)| {
        !text[..start].ends_with(is_name) && !text[start + word.len()..].starts_with(is_name)
    };
    words.iter().any(|word| text.match_indices(word.as_str()).any(stands_alone))
}

/// The hunk, if it has this new line, so that its quote starts there.
fn from_row(hunk: &Hunk, row: u32) -> Option<Hunk> {
    hunk.after.contains(&row).then(|| Hunk { before: hunk.before.clone(), after: row..hunk.after.end })
}

fn is_comment(line: &str) -> bool {
    line.starts_with(['#', ';']) || line.starts_with("//")
}

fn without_comment(line: &str) -> &str {
    [" # ", " // "].iter().filter_map(|start| line.find(start)).min().map_or(line, |end| &line[..end])
}

/// A new line that matches, if the file has more matches than it had.
fn new_match(file: &ChangedFile, pattern: &Pattern) -> Option<u32> {
    let count = |line: &str| {
        pattern.regex().filter(|_| !is_comment(line)).map_or(0, |regex| regex.find_iter(line.as_bytes()).count())
    };
    let removed: usize = file.removed_rows().map(|row| count(file.before.lines.trimmed(row))).sum();
    let added: Vec<_> = file
        .added_rows()
        .map(|row| (row, count(file.after.lines.trimmed(row))))
        .filter(|(_, count)| *count > 0)
        .collect();
    added.last().filter(|_| added.iter().map(|(_, count)| count).sum::<usize>() > removed).map(|(row, _)| *row)
}

fn loosening_row(file: &ChangedFile) -> Option<u32> {
    new_match(file, &KNOWN.loosens_anywhere)
        .or_else(|| new_match(file, &KNOWN.loosens))
        .or_else(|| lowered_threshold(file))
        .or_else(|| new_exclusion(file).filter(|_| !file.is_new))
}

fn lowered_threshold(file: &ChangedFile) -> Option<u32> {
    let least = |lines: &Lines, row| number(group(&KNOWN.thresholds.captures(lines.trimmed(row))?, "least")?);
    file.hunks.iter().find_map(|hunk| {
        let old = hunk.before.clone().filter_map(|row| least(&file.before.lines, row));
        let new = hunk.after.clone().filter_map(|row| Some((row, least(&file.after.lines, row)?)));
        old.zip(new).find(|(old, (_, new))| new < old).map(|(_, (row, _))| row)
    })
}

/// A new entry in a list of what is left out, unless it only names a build's output.
fn new_exclusion(file: &ChangedFile) -> Option<u32> {
    let after = &file.after.lines;
    let is_separator = |sign: char| sign.is_whitespace() || "\"'`,[]{}()=:".contains(sign);
    let entries =
        |line| without_comment(line).split(is_separator).filter(|entry| entry.contains(char::is_alphanumeric));
    let known: HashSet<_> = file.removed_rows().flat_map(|row| entries(file.before.lines.trimmed(row))).collect();
    let is_exclusion = |word: &str| KNOWN.exclusions.matches(word);
    file.added_rows().filter(|row| !is_comment(after.trimmed(*row))).find(|row| {
        let depth = |row: u32| indentation(after.text_of(&(row..row + 1)));
        let heading = (row.saturating_sub(100)..*row)
            .rev()
            .find(|above| depth(*above) < depth(*row) && !after.trimmed(*above).is_empty());
        let is_under_key = heading.is_some_and(|above| entries(after.trimmed(above)).next().is_some_and(is_exclusion));
        let mut listed = entries(after.trimmed(*row)).skip_while(|word| !is_under_key && !is_exclusion(word));
        listed.any(|entry| !is_exclusion(entry) && !known.contains(entry) && !is_output(entry))
    })
}

fn is_output(entry: &str) -> bool {
    let path = entry.trim_start_matches("<rootDir>").trim_start_matches("./").trim_matches(['*', '/']);
    !path.contains("test") && !crate::model::source_files::holds_code(path)
}
