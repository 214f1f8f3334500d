//! What a reviewer decides on, chosen, ordered and worded once. The text, the Markdown and the page only lay it out.

mod changed_tests;
mod changes;
mod checks;
mod dialogue;
mod lines;
pub mod own_runs;
mod proof;
mod verdict;

pub use checks::{CheckRow, Clearing};
pub use dialogue::Quotation;
pub use verdict::reason;

use super::words::{self, Tone};
use crate::analysis::At;
use crate::model::Language;
use crate::report::Report;
use crate::rules::VerdictStatus;

/// In the order that it is shown, after the verdict and its findings.
pub struct Review<'a> {
    pub reason: String,
    /// Only for a run that changed something, and is not still going.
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
    pub accepting: Option<Part>,
    /// What to say in place of the figures, if there are none.
    pub no_log: Option<&'static str>,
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
    /// Lines of code below it, each after `-`, `+` or a space.
    pub diff: Vec<String>,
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

impl<'a> Review<'a> {
    pub fn of(report: &'a Report, language: Language) -> Self {
        let changes = report.changes.as_ref().map(|changes| changes::part(changes, language));
        let has_changes = report
            .changes
            .iter()
            .flat_map(|changes| &changes.files)
            .any(|file| !file.left_by_check && !file.by_product);
        let is_running = !report.outcome.complete && report.verdict.status == VerdictStatus::Unknown;
        let evidence = [
            own_runs::part(report, language),
            report.proof.as_ref().map(|proof| proof::part(proof, language)),
            report.changes.as_ref().and_then(|changes| changed_tests::part(changes, language)),
            lines::part(report, language),
            dialogue::sent_back(report, language),
        ];
        Self {
            reason: reason(report, language),
            meaning: (has_changes && !is_running).then(|| words::meaning(report.verdict.status, language)),
            advice: verdict::advice(report, language),
            task: dialogue::task(report, language),
            later_prompts: dialogue::later_prompts(report, language),
            evidence: evidence.into_iter().flatten().collect(),
            changes,
            checks: checks::rows(report, language),
            no_checks: match (report.has_log(), report.overview.knows_checks) {
                (false, _) => language.pick("none were run", "未运行"),
                (true, true) => {
                    language.pick("no test, lint, typecheck or build was seen", "未发现测试、代码检查、类型检查或构建")
                }
                (true, false) => language.pick("this input does not record them", "该输入未记录"),
            },
            accepting: verdict::accepting(report, language),
            no_log: (!report.has_log())
                .then(|| language.pick("no log, so no steps or tokens", "没有日志，因此没有步骤和 token")),
            closing_words: dialogue::closing_words(report, language),
        }
    }
}

impl Row {
    fn of(tone: Tone, words: String) -> Self {
        Self { tone: Some(tone), spans: vec![Span::Words(words)], ..Self::default() }
    }

    /// As plain text, with code between backticks.
    pub fn line(&self) -> String {
        let span = |span: &Span| match span {
            Span::Words(words) => words.clone(),
            Span::Name(name) => format!("`{name}`"),
            Span::Badge(_, word) => format!("[{word}]"),
        };
        let sign = self.tone.map(|tone| tone.sign().to_owned());
        sign.into_iter().chain(self.spans.iter().map(span)).collect::<Vec<_>>().join(" ")
    }
}

/// The rows that are open to view, and those behind a click. A fold would take as much room as a single row.
pub fn split_open<T>(rows: &[T], open: usize) -> (&[T], &[T]) {
    rows.split_at(if rows.len() > open + 1 { open } else { rows.len() })
}
