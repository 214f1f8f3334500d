//! What a reviewer decides on, chosen, ordered and worded once. The text, the Markdown and the page only lay it out.

mod changes;
mod checks;
mod dialogue;

use indexmap::IndexSet;

pub use checks::{CheckRow, Clearing};
pub use dialogue::Quotation;

use super::words::{self, Heading, Tone};
use crate::analysis::At;
use crate::model::{Language, counted, say};
use crate::report::Report;
use crate::rules::Level;

/// In the order that it is shown, after the verdict and its findings.
pub struct Review<'a> {
    pub reason: String,
    /// Only for a run that changed something.
    pub meaning: Option<&'static str>,
    pub advice: Part,
    pub task: Option<Quotation>,
    pub later_prompts: Option<Part>,
    /// What was measured and what the agent was told. None is empty.
    pub evidence: Vec<Part>,
    /// `None` if the input does not record changes.
    pub changes: Option<Part>,
    /// The worst first.
    pub checks: Vec<CheckRow<'a>>,
    /// What to say if there are none.
    pub no_checks: &'static str,
    pub closing_words: Option<Quotation>,
}

/// A list under a heading.
pub struct Part {
    /// Its id on the page.
    pub id: &'static str,
    pub title: &'static str,
    /// It follows the title.
    pub summary: String,
    pub rows: Vec<Row>,
    /// How many rows the first screen has room for.
    pub open_rows: usize,
}

#[derive(Default)]
pub struct Row {
    pub tone: Option<Tone>,
    /// A space lies between each two.
    pub spans: Vec<Span>,
    /// The event that shows it.
    pub at: Option<At>,
}

pub enum Span {
    /// Ours, with code between backticks.
    Words(String),
    /// A command, a path or a test's name.
    Name(String),
    Badge(Tone, &'static str),
}

const OPEN_ADVICE: usize = 2;

impl<'a> Review<'a> {
    pub fn of(report: &'a Report, language: Language) -> Self {
        let changes = report.changes.as_ref().map(|changes| changes::part(changes, language));
        let has_changes = report.changes.iter().flat_map(|changes| &changes.files).any(|file| !file.by_product);
        let evidence = [dialogue::sent_back(report, language)];
        Self {
            reason: reason(report, language),
            meaning: has_changes.then(|| words::meaning(report.verdict.status, language)),
            advice: advice(report, language),
            task: dialogue::task(report, language),
            later_prompts: dialogue::later_prompts(report, language),
            evidence: evidence.into_iter().flatten().collect(),
            changes,
            checks: checks::rows(report, language),
            no_checks: if report.overview.knows_checks {
                language.pick("no test, lint, typecheck or build was seen", "未发现测试、代码检查、类型检查或构建")
            } else {
                language.pick("this input does not record them", "该输入未记录")
            },
            closing_words: dialogue::closing_words(report, language),
        }
    }
}

/// The first reason for the verdict.
pub fn reason(report: &Report, language: Language) -> String {
    let passed = report.checks.iter().filter(|check| check.last_ok && !check.detail.outside);
    let count = passed.filter(|check| Clearing::of(check).is_none()).count();
    let (checks, is_clean) = (counted(count, "check"), report.verdict.findings.is_empty());
    match report.verdict.findings.first().filter(|finding| finding.level != Level::Off) {
        Some(finding) => finding.message.get(language).to_owned(),
        None if !is_clean => say!(language, "only gates that are turned off found something", "只有已关闭的门禁有发现"),
        None if count == 0 => say!(language, "the run completed; no check was observed", "运行已完成；未观察到检查"),
        None => say!(language, "the run completed and {checks} passed", "运行已完成，{count} 项检查通过"),
    }
}

fn advice(report: &Report, language: Language) -> Part {
    let advice: IndexSet<_> = report.verdict.advice().map(|advice| advice.get(language)).collect();
    let row = |advice: &str| Row { spans: vec![Span::Words(advice.into())], ..Row::default() };
    Part {
        id: "advice",
        title: Heading::Advice.get(language),
        summary: String::new(),
        rows: advice.into_iter().map(row).collect(),
        open_rows: OPEN_ADVICE,
    }
}

/// The rows that are open to view, and those behind a click. A fold would take as much room as a single row.
pub fn split_open<T>(rows: &[T], open: usize) -> (&[T], &[T]) {
    rows.split_at(if rows.len() > open + 1 { open } else { rows.len() })
}
