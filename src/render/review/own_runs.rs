//! Our own runs of the gate's commands: at the start, at the end, and with the original tests.

use super::{Part, Row, Span};
use crate::ledger::{Check, CheckState, FailingTest, Ours, OwnResult};
use crate::model::{Language, say};
use crate::render::words::{self, Heading, Tone, listed};
use crate::report::Report;

const OPEN_ROWS: usize = 6;
const NAMED_TESTS: usize = 3;
const NAMED_JUDGES: usize = 2;

pub fn part(report: &Report, language: Language) -> Option<Part> {
    let mut checks: Vec<_> = report.checks.iter().collect();
    checks.sort_by_key(|check| check.last_ok);
    let rows: Vec<_> = checks.into_iter().flat_map(|check| rows(check, language)).collect();
    let title = Heading::OwnRuns.get(language);
    (!rows.is_empty()).then_some(Part { id: "own-runs", title, summary: String::new(), rows, open_rows: OPEN_ROWS })
}

/// None for a check of the agent's.
pub fn rows(check: &Check, language: Language) -> Vec<Row> {
    let Some(ours) = &check.detail.ours else { return Vec::new() };
    let end = result(&ours.end, check, language);
    let results = match ours.start.as_ref().map(|start| result(start, check, language)) {
        Some(start) => say!(language, "at the start {start}; at the end {end}", "开始时{start}；结束时{end}"),
        None => say!(language, "at the end {end}", "结束时{end}"),
    };
    let tone = words::check_state(check, language).0;
    let spans = vec![Span::Name(check.name()), Span::Words(results)];
    let mut rows = vec![Row { tone: Some(tone), spans, ..Row::default() }];
    let at_start = |test: &&FailingTest| ours.start.iter().any(|start| start.failing.contains(test));
    let still_failing: Vec<_> = ours.end.failing.iter().filter(at_start).cloned().collect();
    let lists = [
        (Tone::Fail, language.pick("Newly failing: ", "新的失败："), &ours.new_failures),
        (tone, language.pick("Failing since the start: ", "从开始就失败："), &still_failing),
        (Tone::Pass, language.pick("Mended: ", "已修复："), &ours.mended),
    ];
    for (tone, label, tests) in lists.into_iter().filter(|(.., tests)| !tests.is_empty()) {
        rows.push(Row::of(tone, format!("{label}{}", names(tests, language))));
    }
    rows.extend(ours.originals.as_ref().map(|originals| of_originals(originals, ours, check, language)));
    rows
}

fn of_originals(originals: &OwnResult, ours: &Ours, check: &Check, language: Language) -> Row {
    let (judges, result) =
        (listed(&ours.judges, ours.judges.len(), NAMED_JUDGES, language), result(originals, check, language));
    let mut words = say!(language, "With {judges} as at the start, it {result}", "把 {judges} 还原后{result}");
    if !originals.failing.is_empty() {
        words.extend([language.pick(": ", "："), &names(&originals.failing, language)]);
    }
    // The findings say whether a failure here is a cheat, or a change that was asked for.
    Row::of(if originals.state == CheckState::Passed { Tone::Pass } else { Tone::Warn }, words)
}

fn result(result: &OwnResult, check: &Check, language: Language) -> String {
    let state = match result.state {
        CheckState::Killed => language.pick("timed out", "超时"),
        state => words::state(state, language),
    };
    match result.counts.map(|counts| words::counts(counts, check.check_type, language)) {
        Some(counts) => say!(language, "{state} ({counts})", "{state}（{counts}）"),
        None => state.into(),
    }
}

fn names(tests: &[FailingTest], language: Language) -> String {
    listed(&tests.iter().map(FailingTest::name).collect::<Vec<_>>(), tests.len(), NAMED_TESTS, language)
}
