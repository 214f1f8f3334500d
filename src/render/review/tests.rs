//! One row for each test that the change bears on: its fate, what it shows of the change, and what was done to its text.

use indexmap::IndexMap;

use super::{Part, Row, Span, proof};
use crate::gate::{Fate, Seen, Showing, without_case};
use crate::model::source_files::is_source;
use crate::model::{Language, TestChangeKind, counted, grouped, say};
use crate::records::{ChangedFile, ChangedTest, CheckState, Content, FailingTest, TableRecord};
use crate::render::words::{self, Heading, Tone};
use crate::report::Report;

const OPEN_TESTS: usize = 6;

type Edit<'a> = (&'a ChangedFile, &'a ChangedTest);

#[derive(Default)]
struct Test<'a> {
    name: String,
    fate: Option<Fate>,
    is_gone: bool,
    message: Option<&'a str>,
    fails_now: bool,
    showing: Option<Showing>,
    edit: Option<Edit<'a>>,
}

/// `None` if we neither ran tests nor saw a file's content.
pub fn part(report: &Report, language: Language) -> Option<Part> {
    let files = report.changes.iter().flat_map(|changes| &changes.files);
    let read: Vec<_> = files.filter_map(|file| Some((file, file.content.as_ref()?))).collect();
    let edits = read.iter().flat_map(|(file, content)| content.tests.iter().map(move |test| (*file, test)));
    let mut tests = with_edits(measured(report), edits.collect());
    if read.is_empty() && tests.is_empty() {
        return None;
    }
    tests.sort_by_key(|test| (test.tone(report), test.fate.is_none(), test.fate, test.showing));
    let sum = |count: fn(&Content) -> usize| read.iter().map(|(_, content)| count(content)).sum::<usize>();
    let [added, changed, removed] = [sum(|of| of.tests_added), sum(|of| of.tests_changed), sum(|of| of.tests_removed)];
    let fates = report.table.iter().flat_map(listed_fates).map(|(_, count)| count as usize).sum();
    let proofs = report.proof.iter().flat_map(|proof| proof.counts.values()).sum::<u64>() as usize;
    let unlisted = (added + changed + removed).max(fates).max(proofs).saturating_sub(tests.len());
    let counts = match &report.table {
        _ if tests.is_empty() => {
            Some(say!(language, "none were seen to be added, changed or removed", "未发现新增、修改或删除"))
        }
        // A list that is open to view needs no sums.
        Some(_) if tests.len() <= OPEN_TESTS => None,
        Some(table) if fates > 0 => Some(fate_counts(listed_fates(table), language)),
        Some(_) | None => Some(say!(
            language,
            "{added} added, {changed} changed, {removed} removed",
            "新增 {added} 个，修改 {changed} 个，删除 {removed} 个"
        )),
    };
    let unread = read.iter().filter(|(file, content)| content.not_read.is_some() && (file.test || file.code)).count();
    let unread = unread as u64 + report.changes.as_ref().map_or(0, |changes| changes.dropped);
    let unread = (unread > 0).then(|| {
        let files = counted(unread, "file");
        say!(language, "{files} not read", "{unread} 个文件未读取")
    });
    let summary = Vec::from_iter(counts.into_iter().chain(unread)).join(language.pick("; ", "；"));
    let rows = tests.iter().map(|test| test.row(report, language)).collect();
    Some(Part { summary, unlisted, ..Part::new("tests", Heading::Tests.get(language), rows, OPEN_TESTS) })
}

pub fn listed_fates(table: &TableRecord) -> impl Iterator<Item = (Fate, u64)> {
    let counts = table.counts.iter().map(|(fate, count)| (*fate, *count));
    counts.filter(|(fate, _)| !matches!(fate, Fate::Kept | Fate::NotJudged))
}

/// `2 mended, 1 added`
pub fn fate_counts(counts: impl Iterator<Item = (Fate, u64)>, language: Language) -> String {
    let count = |(fate, count)| {
        let (count, word) = (grouped(count), words::fate(fate, language));
        say!(language, "{count} {word}", "{count} 个{word}")
    };
    Vec::from_iter(counts.map(count)).join(language.pick(", ", "，"))
}

/// What our runs say of each test. With hidden arguments all tests have one name, so a number keeps them apart.
fn measured(report: &Report) -> Vec<(&FailingTest, Test<'_>)> {
    let mut tests = IndexMap::new();
    let key = |name, place: usize| (name, is_hidden(name).then_some(place));
    for (place, row) in report.table.iter().flat_map(|table| &table.rows).enumerate() {
        let name = Some(row.name.name()).filter(|name| !name.is_empty()).unwrap_or_else(|| row.command.to_string());
        let is_gone = matches!(row.end, Seen::Absent | Seen::Skipped) && row.fate != Fate::Added;
        let (message, fails_now) = (row.message.as_deref(), row.end.is_red() || row.fate == Fate::Flaky);
        let test = Test { name, fate: Some(row.fate), is_gone, message, fails_now, ..Test::default() };
        tests.entry(key(&row.name, place)).or_insert(test);
    }
    let proofs = report.proof.iter().flat_map(|proof| &proof.tests);
    for proof in proofs.filter(|proof| !proof.name.name().is_empty() && !is_hidden(&proof.name)) {
        let new = || Test { name: proof.name.name(), fate: proof.added.then_some(Fate::Added), ..Test::default() };
        tests.entry(key(&proof.name, 0)).or_insert_with(new).showing = Some(proof.result);
    }
    // A report of release 0.3.0 has no table, and names these tests with each command.
    let without_table = report.checks.iter().filter(|_| report.table.is_none());
    for ours in without_table.filter_map(|check| check.ours.as_ref()) {
        let old_failures = ours.start.iter().filter(|start| start.state != CheckState::Passed);
        let old_failures = old_failures.flat_map(|start| &start.failing).filter(|test| ours.end.failing.contains(test));
        let fates = old_failures.map(|name| (name, Fate::OldFailure));
        let fates = fates.chain(ours.end.failing.iter().map(|name| (name, Fate::Failing)));
        for (name, fate) in fates.chain(ours.mended.iter().map(|name| (name, Fate::Mended))) {
            tests.entry(key(name, 0)).or_insert(Test { name: name.name(), fate: Some(fate), ..Test::default() });
        }
    }
    tests.into_iter().map(|((name, _), test)| (name, test)).collect()
}

fn is_hidden(name: &FailingTest) -> bool {
    name.name().contains(crate::redact::HIDDEN)
}

/// An edit that is not plainly of one measured test gets a row of its own.
fn with_edits<'a>(measured: Vec<(&FailingTest, Test<'a>)>, edits: Vec<Edit<'a>>) -> Vec<Test<'a>> {
    let mut has_row = vec![false; edits.len()];
    let mut tests = Vec::new();
    for (name, test) in measured {
        let candidates: Vec<_> = (0..edits.len()).filter(|at| declares(edits[*at], name)).collect();
        let edit = if let [only] = candidates[..] { Some(only) } else { None };
        if let Some(at) = edit {
            has_row[at] = true;
        }
        tests.push(Test { edit: edit.map(|at| edits[at]), ..test });
    }
    let others = edits.into_iter().zip(has_row).filter(|(_, has_row)| !has_row);
    tests.extend(others.map(|(edit, _)| Test { name: edit.1.name.to_string(), edit: Some(edit), ..Test::default() }));
    tests
}

/// A runner puts groups before a test's name and cases after it, and may name a package or a class for its file.
fn declares((file, declared): Edit, name: &FailingTest) -> bool {
    let ends_with_it = |test: &str| {
        let groups = test.strip_suffix(&*declared.name);
        groups.is_some_and(|groups| groups.is_empty() || groups.ends_with(['.', ':']) || groups.ends_with("> "))
    };
    let has_name = name.test.as_deref().is_some_and(|test| ends_with_it(test) || ends_with_it(without_case(test)));
    has_name && !is_hidden(name) && name.file.as_deref().is_none_or(|suite| *file.path == *suite || !is_source(suite))
}

impl Test<'_> {
    fn tone(&self, report: &Report) -> Tone {
        use TestChangeKind::*;
        let is_worth_a_look = self.edit.is_some_and(|(_, edit)| {
            edit.changes_expectation || edit.weakness.is_some() || matches!(edit.kind, Weakened | Skipped | Removed)
        });
        let is_run_stopped = report.verdict.status == crate::rules::VerdictStatus::Fail;
        match (self.fate, self.showing) {
            (Some(fate), _) if fate.hides_failure() => Tone::Fail,
            (Some(Fate::Broken | Fate::Failing), _) => Tone::Fail,
            (Some(Fate::OldFailure), _) if is_run_stopped && !report.gate.allow_old_failures => Tone::Fail,
            (Some(fate), _) if fate.needs_review() => Tone::Warn,
            (Some(Fate::OldFailure | Fate::Flaky), _) | (_, Some(Showing::CannotFail | Showing::NeverRan)) => {
                Tone::Warn
            }
            _ if is_worth_a_look && self.fate != Some(Fate::Added) => Tone::Warn,
            (Some(Fate::Mended), _) => Tone::Pass,
            (_, Some(showing)) if showing.shows_change() => Tone::Pass,
            _ => Tone::Off,
        }
    }

    fn row(&self, report: &Report, language: Language) -> Row {
        let mut facts = Vec::from_iter(self.fate.map(|fate| words::fate(fate, language).to_owned()));
        let mut place = None;
        if let Some((file, edit)) = self.edit {
            match edit.weakness {
                Some(how) => facts.push(words::weakness(how, language).trim_start_matches('的').into()),
                None if edit.kind == TestChangeKind::Added && self.fate == Some(Fate::Added) => {}
                None => facts.push(words::test_change(edit.kind, language).into()),
            }
            if let Some(before) = edit.old_name.as_ref().or(edit.old_path.as_ref()) {
                facts.push(say!(language, "was `{before}`", "原为 `{before}`"));
            }
            if edit.changes_expectation {
                facts.push(say!(language, "expects something else", "期望的结果变了"));
            }
            place = (!self.name.starts_with(&*file.path)).then(|| format!("{}:{}", file.path, edit.line));
        } else if self.is_gone && !matches!(self.fate, Some(Fate::Dropped | Fate::Stopped | Fate::CaseStopped)) {
            facts.push(say!(language, "no longer runs", "不再运行"));
        }
        // The fate of a test that is mended or fails has said this already.
        let is_said = |showing: &Showing| *showing == Showing::Fails || self.fate == Some(Fate::Mended);
        facts.extend(self.showing.filter(|it| !is_said(it)).map(|it| proof::showing(it, language).into()));
        let mut spans = vec![Span::Name(self.name.clone()), Span::Words(facts.join(" · "))];
        spans.extend(place.into_iter().flat_map(|place| [Span::Words("·".into()), Span::Name(place)]));
        let mut message = self.message.map(super::lines::of_message).unwrap_or_default();
        if let Some(first) = message.first_mut().filter(|_| !self.fails_now) {
            *first = say!(language, "As first written: {first}", "按原写法：{first}");
        }
        Row { tone: Some(self.tone(report)), spans, message, ..Row::default() }
    }
}
