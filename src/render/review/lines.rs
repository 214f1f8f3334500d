//! The lines behind each finding, and the settings of checks that changed, before and after.

use indexmap::IndexMap;

use super::{Part, Row, Span};
use crate::model::{Language, ellipsized};
use crate::records::Excerpt;
use crate::redact::printable;
use crate::render::words::{Heading, Tone};
use crate::report::Report;
use crate::rules::Level;

const OPEN_PLACES: usize = 2;
const MESSAGE_LINES: usize = 6;
const MAX_LINE_CHARS: usize = 200;

pub fn part(report: &Report, language: Language) -> Option<Part> {
    let findings = report.verdict.findings.iter().filter(|finding| finding.level != Level::Off || finding.accepted);
    let of_findings = findings.flat_map(|finding| {
        finding.places.iter().map(|place| (finding.level.into(), &place.path, &place.before, &place.after))
    });
    let files = report.changes.iter().flat_map(|changes| &changes.files);
    let of_settings = files.flat_map(|file| {
        let settings = file.content.iter().flat_map(|content| &content.settings);
        settings.map(|change| {
            (if change.loosens { Tone::Warn } else { Tone::Off }, &file.path, &change.before, &change.after)
        })
    });
    // Several findings can rest on one place. The worst comes first.
    let mut by_place = IndexMap::new();
    for (tone, path, before, after) in of_findings.chain(of_settings) {
        let Some(excerpt) = after.as_ref().or(before.as_ref()) else { continue };
        let (place, diff) = (format!("{path}:{}", excerpt.line), diff(before, after));
        let row =
            Row { tone: Some(tone), spans: vec![Span::Name(place.clone())], diff: diff.clone(), ..Row::default() };
        by_place.entry((place, diff)).or_insert(row);
    }
    let rows: Vec<_> = by_place.into_values().filter(|row| !row.diff.is_empty()).collect();
    (!rows.is_empty()).then(|| Part::new("lines", Heading::Lines.get(language), rows, OPEN_PLACES))
}

/// The first lines of a failure's message, which say what was expected and what came.
pub fn of_message(message: &str) -> Vec<String> {
    let message = printable(message);
    let lines = message.lines().map(str::trim_end).filter(|line| !line.is_empty());
    let mut lines: Vec<_> = lines.map(|line| ellipsized(line, MAX_LINE_CHARS)).collect();
    if lines.len() > MESSAGE_LINES + 1 {
        lines.truncate(MESSAGE_LINES);
        lines.push("…".into());
    }
    lines
}

/// As in a unified diff, without the indentation that all lines share.
pub fn diff(before: &Option<Excerpt>, after: &Option<Excerpt>) -> Vec<String> {
    let text_of =
        |excerpt: &Option<Excerpt>| printable(excerpt.as_ref().and_then(|it| it.text.as_deref()).unwrap_or_default());
    let (before, after) = (text_of(before), text_of(after));
    let [before, after]: [Vec<_>; 2] =
        [&before, &after].map(|text| text.lines().filter(|line| !line.trim().is_empty()).collect());
    let indent_of = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let indent = before.iter().chain(&after).map(indent_of).min().unwrap_or_default();
    let start = before.iter().zip(&after).take_while(|(old, new)| old == new).count();
    let end = before[start..].iter().rev().zip(after[start..].iter().rev()).take_while(|(old, new)| old == new).count();
    let signed = [
        (' ', &after[..start]),
        ('-', &before[start..before.len() - end]),
        ('+', &after[start..after.len() - end]),
        (' ', &after[after.len() - end..]),
    ];
    let line = |sign, line: &str| format!("{sign} {}", ellipsized(line[indent..].trim_end(), MAX_LINE_CHARS));
    signed.into_iter().flat_map(|(sign, lines)| lines.iter().map(move |text| line(sign, text))).collect()
}

#[cfg(test)]
#[test]
fn lines_that_stayed_have_no_sign() {
    let excerpt = |text: &'static str| Some(Excerpt { line: 1, text: Some(text.into()) });
    let lines = diff(&excerpt("  if a {\n    b\n  }"), &excerpt("  if a {\n    c\n  }"));
    assert_eq!(lines, ["  if a {", "-   b", "+   c", "  }"]);
    assert_eq!(diff(&None, &excerpt("\tb")), ["+ b"]);
}
