//! Changes to the settings of checks. `languages/settings.yml` says where those are.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use imara_diff::Hunk;
use serde::Deserialize;

use super::build_file::BuildFile;
use super::file::ChangedFile;
use super::language::{Pattern, group};
use super::lines::{Lines, Rows, indentation};
use super::manifest::Manifest;
use super::tokens::number;
use crate::model::source_files::{Files, SETTINGS_YML, is_check_settings};
use crate::model::{SettingsChange, path};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Known {
    manifests: HashMap<String, Manifest>,
    build_files: Vec<BuildFile>,
    loads_set_up: Pattern,
    pipelines: Files,
    loosens_anywhere: Pattern,
    loosens: Pattern,
    tightens_all: Pattern,
    exclusions: Pattern,
    thresholds: Pattern,
    missing_name: Pattern,
}

static KNOWN: LazyLock<Known> = LazyLock::new(|| serde_saphyr::from_str(SETTINGS_YML).expect("the file is tested"));

pub fn manifest(file: &str) -> Option<&'static Manifest> {
    KNOWN.manifests.get(path::file_name(file))
}

/// Whether a test's failure only says that something which it names is not there.
pub fn says_name_is_missing(message: &str) -> bool {
    KNOWN.missing_name.matches(message)
}

/// The words of these settings, or of this command line, that may be files which a runner loads with the tests.
pub fn loaded_set_up(text: &str) -> impl Iterator<Item = &str> {
    let settings = KNOWN.loads_set_up.regex().into_iter().flat_map(|regex| regex.find_iter(text.as_bytes()));
    let values = settings.filter_map(|found| str::from_utf8(found.as_bytes()).ok());
    let words = values.flat_map(|value| value.split(|sign: char| sign.is_whitespace() || "\"'`[](),=:".contains(sign)));
    words.filter(|word| word.contains(['.', '/'])).map(|word| word.trim_start_matches("<rootDir>/"))
}

pub fn build_file(file: &str) -> Option<&'static BuildFile> {
    KNOWN.build_files.iter().find(|known| known.files.has(file))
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
    } else if (KNOWN.pipelines.has(file.path) || build_file(file.path).is_some()) && !file.is_new {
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
    let (before, after) = (&file.before.lines, &file.after.lines);
    let in_blocks =
        build_file(file.path).map(|known| known.about_tests(before, after, &file.hunks)).unwrap_or_default();
    let is_about_tests =
        |hunk: &&Hunk| loosening.is_some_and(|row| hunk.after.contains(&row)) || in_blocks.contains(hunk);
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
    // With `"strict": true` newly on, a rule that is turned off by name was off before.
    let tightens_all = new_match(file, &KNOWN.tightens_all).is_some();
    let was_never_on = |row: &u32| {
        let line = file.after.lines.trimmed(*row);
        let rule = KNOWN.loosens.captures(line).and_then(|found| group(&found, "rule"));
        tightens_all && rule.is_some_and(|rule| !file.before.lines.text.contains(rule))
    };
    new_match(file, &KNOWN.loosens_anywhere)
        .or_else(|| new_match(file, &KNOWN.loosens).filter(|row| !was_never_on(row)))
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
