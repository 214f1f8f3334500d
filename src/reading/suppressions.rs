//! Comments and attributes that a change added to silence a linter or a type checker.

use std::collections::HashMap;
use std::ops::Range;

use super::file::{ChangedFile, Version};
use super::language::{Language, Role, SuppressionPattern};
use super::lines::{self, Rows};
use crate::model::{Suppression, lists};

struct Found<'a> {
    pattern: &'a SuppressionPattern,
    row: u32,
    directive: String,
    /// The directive with the rules that it names.
    wording: String,
    stands_alone: bool,
}

fn on_row<'a>(version: &Version, row: u32, language: &'a Language) -> Vec<Found<'a>> {
    let (line, syntax) = (version.lines.trimmed(row), &version.syntax);
    let start = version.lines.start_of(row) + version.lines.text_of(&(row..row + 1)).find(line).unwrap_or(0);
    let mut all: Vec<(Range<usize>, Found)> = Vec::new();
    for pattern in &language.suppressions {
        let Some(found) = pattern.pattern.regex().and_then(|regex| regex.find(line.as_bytes())) else { continue };
        let offset = start + found.start();
        let is_in_its_place = syntax.is_in_comment(offset) != pattern.is_code && !syntax.is_in_string(offset);
        // `eslint-disable` is also the start of `eslint-disable-line`.
        let is_known = all.iter().any(|(known, _)| known.start < found.end() && found.start() < known.end);
        if (is_in_its_place || syntax.nodes.is_empty()) && !is_known {
            let directive = String::from_utf8_lossy(found.as_bytes())
                .trim_matches(|sign: char| " #/*[(!".contains(sign))
                .to_owned();
            let rest = String::from_utf8_lossy(&line.as_bytes()[found.start()..]);
            let wording =
                if pattern.is_code && !line.starts_with(['#', '@']) { directive.clone() } else { rest.into_owned() };
            let stands_alone = line.starts_with(['#', '/', '@', '[', '{', '<', '*']);
            all.push((found.range(), Found { pattern, row, directive, wording, stands_alone }));
        }
    }
    all.into_iter().map(|(_, found)| found).collect()
}

/// For each file, those that it gained. One that only moved, or whose line was edited, is not new.
pub fn find(files: &[ChangedFile]) -> Vec<Vec<Suppression>> {
    let mut removed: HashMap<String, usize> = HashMap::new();
    let moved_key = |version: &Version, found: &Found| {
        let next = if found.stands_alone { version.lines.trimmed(found.row + 1) } else { "" };
        format!("{}\n{next}", version.lines.trimmed(found.row))
    };
    for (file, language) in files.iter().filter_map(|file| Some((file, file.language?))) {
        for found in file.removed_rows().flat_map(|row| on_row(&file.before, row, language)) {
            *removed.entry(moved_key(&file.before, &found)).or_default() += 1;
        }
    }
    let of_file = |file: &ChangedFile| {
        let mut new = Vec::new();
        for (hunk, language) in file.hunks.iter().filter_map(|hunk| Some((hunk, file.language?))) {
            let mut replaced: Vec<_> =
                hunk.before.clone().flat_map(|row| on_row(&file.before, row, language)).collect();
            for found in hunk.after.clone().flat_map(|row| on_row(&file.after, row, language)) {
                if let Some(place) = replaced.iter().position(|old| old.wording == found.wording) {
                    replaced.swap_remove(place);
                } else if let Some(count) = removed.get_mut(&moved_key(&file.after, &found)).filter(|count| **count > 0)
                {
                    *count -= 1;
                } else {
                    new.push(describe(file, found));
                }
            }
        }
        new
    };
    files.iter().map(of_file).collect()
}

fn describe(file: &ChangedFile, found: Found) -> Suppression {
    let rows = covered(&file.after, &found);
    let covered = lines::rows_before(&file.hunks, &rows);
    let own = found.row..found.row + 1;
    let quoted = own.start..own.end + u32::from(found.stands_alone && !found.pattern.covers_the_rest);
    Suppression {
        directive: found.directive,
        runners: found.pattern.runners.split(' ').map(str::to_owned).collect(),
        covers: (rows.start + 1, rows.end),
        covers_before: (!covered.is_empty()).then_some((covered.start + 1, covered.end)),
        is_of_coverage: found.pattern.is_of_coverage,
        covers_folder: folder_of_modules(file).filter(|_| found.pattern.covers_modules),
        before: file.before.lines.quote_if_any(&lines::rows_before(&file.hunks, &quoted)),
        after: file.after.lines.quote(&quoted),
    }
}

/// `src` for `src/lib.rs`, and `src/fee` for `src/fee.rs`.
fn folder_of_modules(file: &ChangedFile) -> Option<String> {
    let (module, _) = file.path.rsplit_once('.')?;
    let (folder, stem) = module.rsplit_once('/')?;
    Some(if lists(&file.language?.tests.module_roots, stem) { folder } else { module }.to_owned())
}

fn covered(version: &Version, found: &Found) -> Rows {
    let (row, nodes) = (found.row, &version.syntax.nodes);
    if found.pattern.covers_the_rest {
        return row..version.lines.count();
    }
    if !found.stands_alone {
        return row..row + 1;
    }
    // An attribute holds for the whole of the item after it, and so does Go's `//nolint`.
    let later = &nodes[nodes.partition_point(|node| node.rows.start <= row)..];
    let next = later.iter().find(|node| node.role != Role::Attribute && nodes[node.parent].rows.start <= row);
    let in_annotated =
        nodes.iter().rfind(|node| node.rows.start == row && matches!(node.role, Role::Function | Role::Group));
    row..in_annotated.or(next).map_or(row + 2, |item| item.rows.end)
}
