//! What a reviewer decides on, chosen, ordered and worded once. The text, the Markdown and the page only lay it out.

mod changes;
mod checks;
mod dialogue;
mod lines;
pub mod own_runs;
pub mod proof;
pub mod tests;
mod verdict;

pub use checks::{CheckRow, Clearing};
pub use dialogue::Quotation;
pub use verdict::{accepting, first_reason, proof_clause, reason};

use super::words::Tone;
use crate::analysis::At;
use crate::model::{Language, duration, say};
use crate::report::Report;

/// In the order that it is shown, after the verdict and its findings.
pub struct Review<'a> {
    pub reason: String,
    /// Whether to merge.
    pub meaning: Option<&'static str>,
    /// Whether a long session's tests passed at the end.
    pub tests_at_end: Option<String>,
    /// The branch, the commit and the base.
    pub revision: Option<String>,
    /// With our own runs.
    pub time: String,
    pub advice: Part,
    pub task: Option<Quotation>,
    pub later_prompts: Option<Part>,
    /// What was measured and what the agent was told. None is empty.
    pub evidence: Vec<Part>,
    /// `None` if the input does not record changes.
    pub changes: Option<Part>,
    /// The agent's, the worst first.
    pub checks: Vec<CheckRow<'a>>,
    /// What to say if there are none. Nothing, where our own runs have taken their place.
    pub no_checks: Option<&'static str>,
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
    /// How many more there are than the report holds.
    pub unlisted: usize,
}

#[derive(Default)]
pub struct Row {
    pub tone: Option<Tone>,
    /// A space lies between each two.
    pub spans: Vec<Span>,
    /// Lines of code below it, each after `-`, `+` or a space.
    pub diff: Vec<String>,
    /// The lines of a failure's message.
    pub message: Vec<String>,
    pub output: Option<Output>,
    /// The event that shows it.
    pub at: Option<At>,
}

/// The end of what a command printed.
pub struct Output {
    pub title: String,
    pub text: String,
    /// No test's message says why the command failed.
    pub is_open: bool,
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
        let has_own_runs = report.checks.iter().any(|check| check.ours.is_some());
        let evidence = [
            own_runs::part(report, language),
            tests::part(report, language),
            lines::part(report, language),
            report.proof.as_ref().and_then(|proof| proof::unnoticed(proof, language)),
            dialogue::sent_back(report, language),
        ];
        Self {
            reason: reason(report, language),
            meaning: verdict::meaning(report, language),
            tests_at_end: checks::tests_at_end(report, language),
            revision: verdict::revision(report, language),
            time: time(report, language),
            advice: verdict::advice(report, language),
            task: dialogue::task(report, language),
            later_prompts: dialogue::later_prompts(report, language),
            evidence: evidence.into_iter().flatten().collect(),
            changes,
            checks: checks::rows(report, language),
            no_checks: match (report.has_log(), report.overview.knows_checks) {
                _ if has_own_runs || report.is_of_verify() => None,
                (false, _) => Some(language.pick("none were run", "未运行")),
                (true, true) => Some(
                    language.pick("no test, lint, typecheck or build was seen", "未发现测试、代码检查、类型检查或构建"),
                ),
                (true, false) => Some(language.pick("this input does not record them", "该输入未记录")),
            },
            accepting: accepting(report, report.accepts_in_chat, language),
            no_log: (!report.has_log())
                .then(|| language.pick("no log, so no steps or tokens", "没有日志，因此没有步骤和 token")),
            closing_words: dialogue::closing_words(report, language),
        }
    }
}

fn time(report: &Report, language: Language) -> String {
    let total = duration(report.total_time());
    match report.overview.own_runs_ms.map(duration) {
        Some(ours) => say!(language, "{total}, with {ours} of our own runs", "{total}（其中我们自己的运行 {ours}）"),
        None => total,
    }
}

impl Part {
    fn new(id: &'static str, title: &'static str, rows: Vec<Row>, open_rows: usize) -> Self {
        Self { id, title, summary: String::new(), rows, open_rows, unlisted: 0 }
    }
}

impl Output {
    pub fn of(command: &str, text: &str, is_open: bool, language: Language) -> Self {
        let title = say!(language, "The output of `{command}` ends", "`{command}` 的输出末尾");
        Self { title, text: text.into(), is_open }
    }
}

impl Row {
    fn words(words: String) -> Self {
        Self { spans: vec![Span::Words(words)], ..Self::default() }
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
