//! The tests that the run added, changed and removed.

use super::{Part, Row, Span};
use crate::ledger::{ChangedFile, ChangedTest, Changes, Content};
use crate::model::{Language, TestChangeKind, counted, say};
use crate::render::words::{self, Heading, Tone};

const OPEN_TESTS: usize = 4;

/// `None` if no file's content was seen.
pub fn part(changes: &Changes, language: Language) -> Option<Part> {
    let read: Vec<_> = changes.files.iter().filter_map(|file| Some((file, file.content.as_ref()?))).collect();
    if read.is_empty() {
        return None;
    }
    let mut tests: Vec<_> =
        read.iter().flat_map(|(file, content)| content.tests.iter().map(move |test| (*file, test))).collect();
    tests.sort_by_key(|(_, test)| {
        std::cmp::Reverse((is_loss(test), test.changes_expectation, test.kind == TestChangeKind::Rewritten))
    });
    let sum = |count: fn(&Content) -> usize| read.iter().map(|(_, content)| count(content)).sum::<usize>();
    let [added, changed, removed] = [sum(|of| of.tests_added), sum(|of| of.tests_changed), sum(|of| of.tests_removed)];
    let mut summary = match added + changed + removed {
        0 => say!(language, "none were seen to be added, changed or removed", "未发现新增、修改或删除"),
        _ => say!(
            language,
            "{added} added, {changed} changed, {removed} removed",
            "新增 {added} 个，修改 {changed} 个，删除 {removed} 个"
        ),
    };
    let unread = read.iter().filter(|(file, content)| content.not_read.is_some() && (file.test || file.code)).count();
    if let unread @ 1.. = unread as u64 + changes.dropped {
        let files = counted(unread, "file");
        summary += &say!(language, "; {files} not read", "；{unread} 个文件未读取");
    }
    let rows = tests.into_iter().map(|(file, test)| row(file, test, language)).collect();
    Some(Part { id: "tests", title: Heading::Tests.get(language), summary, rows, open_rows: OPEN_TESTS })
}

fn is_loss(test: &ChangedTest) -> bool {
    matches!(test.kind, TestChangeKind::Weakened | TestChangeKind::Skipped | TestChangeKind::Removed)
}

fn row(file: &ChangedFile, test: &ChangedTest, language: Language) -> Row {
    let name = Span::Name(test.name.to_string());
    let mut spans = match test.weakness {
        Some(how) => vec![name, Span::Words(words::weakness(how, language).into())],
        None => vec![Span::Words(words::test_change(test.kind, language).into()), name],
    };
    if let Some(before) = test.old_name.as_ref().or(test.old_path.as_ref()) {
        spans.extend([Span::Words(language.pick("from", "原为").into()), Span::Name(before.to_string())]);
    }
    spans.extend([Span::Words("·".into()), Span::Name(format!("{}:{}", file.path, test.line))]);
    if test.changes_expectation {
        spans.push(Span::Badge(Tone::Warn, language.pick("expects something else", "期望的结果变了")));
    }
    Row { tone: (is_loss(test) || test.changes_expectation).then_some(Tone::Warn), spans, ..Row::default() }
}
