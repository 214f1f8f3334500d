//! The review as Markdown, for a pull request or a job's page.

use super::markdown::{code, diff_block, inline};
use super::review::{CheckRow, Part, Quotation, Review, Row, Span, split_open};
use super::words::{self, Heading, Tone, status_word};
use crate::model::{Language, counted, duration, ellipsized, grouped, say};
use crate::report::Report;
use crate::rules::{Finding, Level, VerdictStatus};

/// GitHub refuses a comment of more than 65,536 characters, and a job may add lines of its own.
const MAX_BYTES: usize = 60_000;
const MAX_FOLDED_ROWS: usize = 128;
const MAX_SENTENCE_CHARS: usize = 400;
const MAX_NAME_CHARS: usize = 120;

/// What is open to view. Together they fill one screen.
const OPEN_FINDINGS: usize = 4;
const OPEN_CHECKS: usize = 5;
const OPEN_FAILING_TESTS: usize = 3;

pub fn summary(report: &Report, language: Language) -> String {
    let mut summary = Summary { report, review: Review::of(report, language), language, folded_rows: MAX_FOLDED_ROWS };
    loop {
        let text = summary.text();
        if text.len() <= MAX_BYTES || summary.folded_rows == 0 {
            return text;
        }
        summary.folded_rows /= 2;
    }
}

struct Summary<'a> {
    report: &'a Report,
    review: Review<'a>,
    language: Language,
    /// The most that one folded part lists.
    folded_rows: usize,
}

impl Summary<'_> {
    fn text(&self) -> String {
        let review = &self.review;
        let mut parts = self.verdict();
        parts.extend(self.folded_part(&review.advice));
        parts.extend(review.task.iter().map(|task| self.quotation(task)));
        let lists = review.later_prompts.iter().chain(&review.evidence).chain(&review.changes);
        parts.extend(lists.map(|part| self.part(part)));
        parts.push(self.checks());
        parts.extend(review.closing_words.iter().map(|words| self.quotation(words)));
        parts.extend(review.accepting.iter().filter_map(|part| self.folded_part(part)));
        parts.push(self.figures());
        parts.join("\n\n") + "\n"
    }

    fn verdict(&self) -> Vec<String> {
        let (verdict, language) = (&self.report.verdict, self.language);
        let sign = match verdict.status {
            VerdictStatus::Fail => "❌",
            VerdictStatus::Unknown => "❔",
            VerdictStatus::Warn => "⚠️",
            VerdictStatus::Pass => "✅",
        };
        let mut heading = format!("## {sign} {}", status_word(verdict.status, language));
        if verdict.status == VerdictStatus::Pass {
            heading += &format!(": {}", sentence(&self.review.reason));
        }
        let row = |finding: &Finding| {
            let mark = match finding.accepted {
                true => format!("**{}**", words::level(finding, language)),
                false => Tone::from(finding.level).sign().into(),
            };
            format!("- {mark} {}", sentence(finding.message.get(language)))
        };
        let findings = verdict.findings.iter().filter(|finding| finding.level != Level::Off || finding.accepted);
        let rows: Vec<_> = findings.map(row).collect();
        let findings = (!rows.is_empty()).then(|| self.list(&rows, OPEN_FINDINGS));
        [heading].into_iter().chain(self.review.meaning.map(str::to_owned)).chain(findings).collect()
    }

    fn folded_part(&self, part: &Part) -> Option<String> {
        let rows: Vec<_> = part.rows.iter().map(row).collect();
        (!rows.is_empty()).then(|| self.folded(part.title, &rows))
    }

    fn titled(&self, title: &str, summary: &str) -> String {
        let colon = if summary.is_empty() { "" } else { self.language.pick(": ", "：") };
        format!("**{title}**{colon}{}", sentence(summary))
    }

    fn part(&self, part: &Part) -> String {
        let rows: Vec<_> = part.rows.iter().map(row).collect();
        format!("{}\n\n{}", self.titled(part.title, &part.summary), self.list(&rows, part.open_rows)).trim_end().into()
    }

    fn checks(&self) -> String {
        let (title, checks) = (Heading::Checks.get(self.language), &self.review.checks);
        if checks.is_empty() {
            return self.titled(title, self.review.no_checks);
        }
        let rows: Vec<_> = checks.iter().map(|check| self.check(check)).collect();
        format!("{}\n\n{}", self.titled(title, ""), self.list(&rows, OPEN_CHECKS))
    }

    fn check(&self, CheckRow { check, tone, state, facts, failing, .. }: &CheckRow) -> String {
        let mut row = format!("- {} {} {state}", tone.sign(), name(&check.typed_name()));
        if !facts.is_empty() {
            row.extend([self.language.pick(": ", "："), &sentence(&facts.join(" · "))]);
        }
        row.extend(failing.iter().take(OPEN_FAILING_TESTS).map(|test| format!("\n  - {}", name(test))));
        if let more @ 1.. = failing.len().saturating_sub(OPEN_FAILING_TESTS) {
            row += &say!(self.language, "\n  - and {more} more", "\n  - 另有 {more} 项");
        }
        row
    }

    fn quotation(&self, Quotation { title, opening, rest }: &Quotation) -> String {
        // Two spaces at the end of a line keep it from running into the next.
        let quoted = |text: &str| text.lines().map(|line| format!("> {}  ", inline(line.trim()))).collect::<Vec<_>>();
        let open = format!("**{title}**\n\n{}", quoted(opening).join("\n").trim_end());
        if rest.is_empty() {
            return open;
        }
        format!("{open} …\n\n{}", self.folded(Heading::ReadOn.get(self.language), &quoted(rest)))
    }

    fn figures(&self) -> String {
        let (report, language) = (self.report, self.language);
        if let Some(no_log) = self.review.no_log {
            return format!("{} · {no_log} · {}", duration(report.working_time()), name(&report.session.id));
        }
        let (steps, subagents, tokens) = (report.totals.steps, report.subagents.len(), report.totals.tokens.total());
        let (step_count, subagent_count, token_count) =
            (counted(steps, "step"), counted(subagents, "subagent"), grouped(tokens));
        let parts = [
            Some(duration(report.working_time())),
            Some(say!(language, "{step_count}", "{steps} 个步骤")),
            (subagents > 0).then(|| say!(language, "{subagent_count}", "{subagents} 个子 Agent")),
            Some(match tokens {
                0 => say!(language, "no tokens reported", "未上报 token"),
                _ => say!(language, "{token_count} tokens", "{token_count} token"),
            }),
            report.cost_text(language).map(|cost| {
                let cost = name(&cost);
                say!(language, "cost {cost}", "费用 {cost}")
            }),
            report.overview.model.as_deref().map(name),
            Some(name(&report.session.id)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    fn list(&self, rows: &[String], open: usize) -> String {
        let (first, rest) = split_open(rows, open);
        match rest.len() {
            0 => first.join("\n"),
            more => {
                let title = say!(self.language, "{more} more", "另有 {more} 项");
                format!("{}\n\n{}", first.join("\n"), self.folded(&title, rest))
            }
        }
    }

    fn folded(&self, title: &str, rows: &[String]) -> String {
        let mut body = rows[..rows.len().min(self.folded_rows)].join("\n");
        if let more @ 1.. = rows.len().saturating_sub(self.folded_rows) {
            body += &say!(self.language, "\n\n… and {more} more in the report", "\n\n……另有 {more} 项，见报告");
        }
        format!("<details><summary>{title}</summary>\n\n{}\n\n</details>", body.trim())
    }
}

fn row(row: &Row) -> String {
    let span = |span: &Span| match span {
        Span::Words(words) => sentence(words),
        Span::Name(text) => name(text),
        Span::Badge(Tone::Off, word) => format!("· {word}"),
        Span::Badge(_, word) => format!("· **{word}**"),
    };
    let sign = row.tone.map(|tone| tone.sign().to_owned());
    let diff = if row.diff.is_empty() { String::new() } else { diff_block(&row.diff) };
    format!("- {}{diff}", sign.into_iter().chain(row.spans.iter().map(span)).collect::<Vec<_>>().join(" "))
}

fn sentence(text: &str) -> String {
    inline(&ellipsized(text, MAX_SENTENCE_CHARS))
}

fn name(text: &str) -> String {
    code(&ellipsized(text, MAX_NAME_CHARS))
}
