//! What the agent was asked, what it was told, and what it said.

use super::{Part, Row, Span};
use crate::analysis::{At, Status};
use crate::model::{Language, counted, ellipsized, offset_after, say};
use crate::redact::{one_line, printable};
use crate::render::words::Heading;
use crate::report::{MessageKind, MessageRecord, Report};

const OPEN_LINES: usize = 4;
const OPEN_CHARS: usize = 400;
const OPEN_MESSAGES: usize = 2;
const PROMPT_CHARS: usize = 120;
const SEND_BACK_CHARS: usize = 300;

pub struct Quotation {
    pub title: String,
    /// As much as is open to view.
    pub opening: String,
    pub rest: String,
}

impl Quotation {
    /// `None` if the text has no words.
    pub fn of(title: String, text: &str) -> Option<Self> {
        let text = printable(text);
        // Blank lines would fill the few that are open.
        let lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty());
        let text = lines.collect::<Vec<_>>().join("\n");
        let after_lines = text.match_indices('\n').nth(OPEN_LINES - 1).map(|(at, _)| at);
        let after_words = offset_after(&text, OPEN_CHARS).map(|at| match text[..at].rfind([' ', '\n']) {
            Some(space) if space > at / 2 => space,
            _ => at,
        });
        let (opening, rest) = text.split_at(after_lines.into_iter().chain(after_words).min().unwrap_or(text.len()));
        (!text.is_empty()).then(|| Self {
            title,
            opening: opening.into(),
            rest: rest.strip_prefix([' ', '\n']).unwrap_or(rest).into(),
        })
    }
}

pub fn task(report: &Report, language: Language) -> Option<Quotation> {
    let (overview, task) = (&report.overview, Heading::Task.get(language));
    // The closing words may answer a later prompt.
    let title = match report.turns.len() {
        ..=1 => task.into(),
        turns => say!(language, "{task}, in the first of {turns} turns", "{task}（{turns} 轮中的第一轮）"),
    };
    Quotation::of(title, overview.task.as_ref().or(overview.title.as_ref())?)
}

/// In a long session the work was often asked for after the first prompt.
pub fn later_prompts(report: &Report, language: Language) -> Option<Part> {
    let prompts = MessageRecord::of_report(report).into_iter().filter(|message| message.kind == MessageKind::Prompt);
    let row = |prompt: MessageRecord| row_of(&ellipsized(&one_line(&prompt.text), PROMPT_CHARS), &prompt, report);
    let rows: Vec<_> = prompts.skip(1).map(row).collect();
    let title = Heading::LaterPrompts.get(language);
    (!rows.is_empty()).then(|| Part::new("prompts", title, rows, OPEN_MESSAGES))
}

fn row_of(words: &str, message: &MessageRecord, report: &Report) -> Row {
    let at = At { session: report.session.id.clone(), seq: message.seq };
    Row { spans: vec![Span::Words(words.into())], at: Some(at), ..Row::default() }
}

pub fn closing_words(report: &Report, language: Language) -> Option<Quotation> {
    let title = if report.outcome.status == Status::Success { Heading::ClosingWords } else { Heading::LastWords };
    Quotation::of(title.get(language).into(), report.overview.answer.as_ref()?)
}

pub fn sent_back(report: &Report, language: Language) -> Option<Part> {
    let (count, times) = (report.sent_back, counted(report.sent_back, "time"));
    if count == 0 {
        return None;
    }
    let mut told_before = None;
    let row = |message: MessageRecord| {
        // The rest is our standing words, and a check's output, which an audit does not hold.
        let reasons: Vec<_> = message.text.lines().filter_map(|line| line.strip_prefix("- ")).collect();
        let told: String = if reasons.is_empty() { message.text.lines().take(1).collect() } else { reasons.join(" ") };
        let is_repeat = told_before.replace(told.clone()).is_some_and(|before| before == told);
        let told = if is_repeat { language.pick("The same again.", "同上。") } else { &told };
        row_of(&ellipsized(told, SEND_BACK_CHARS), &message, report)
    };
    let messages = MessageRecord::of_report(report).into_iter();
    let rows = messages.filter(|message| message.kind == MessageKind::SendBack).map(row).collect();
    let summary = say!(language, "{times}, when the agent tried to stop", "Agent 想要结束时，共 {count} 次");
    Some(Part { summary, ..Part::new("sent-back", Heading::SentBack.get(language), rows, OPEN_MESSAGES) })
}
