//! The review as Markdown, for a pull request or a job's page.

use super::markdown::{block, code, inline};
use super::review::{CheckRow, Output, Part, Quotation, Review, Row, Span, proof, split_open};
use super::words::{self, Heading, Tone, status_word};
use crate::model::{Language, counted, ellipsized, grouped, say};
use crate::records::Weight;
use crate::redact::printable;
use crate::report::Report;
use crate::rules::{Finding, Level, VerdictStatus};

/// GitHub refuses a comment of more than 65,536 characters, and a job may add lines of its own.
const MAX_BYTES: usize = 60_000;
const MAX_FOLDED_ROWS: usize = 1024;
const MAX_SENTENCE_CHARS: usize = 600;
const MAX_NAME_CHARS: usize = 500;
const MAX_OUTPUT_LINES: usize = 60;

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
        parts.extend(review.task.iter().map(|task| self.quotation(task)));
        let lists = review.later_prompts.iter().chain(&review.evidence).chain(&review.changes);
        parts.extend(lists.map(|part| self.part(part)));
        parts.extend(self.checks());
        parts.extend(review.closing_words.iter().map(|words| self.quotation(words)));
        parts.extend([&review.advice].into_iter().chain(&review.accepting).filter_map(|part| self.folded_part(part)));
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
        } else if let Some(proof) = &self.report.proof {
            heading += &format!(" · {}", proof::status(proof.status, language));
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
        let findings = (!rows.is_empty()).then(|| self.list(&rows, OPEN_FINDINGS, 0));
        let Review { meaning, tests_at_end, .. } = &self.review;
        let lines = [Some(heading), meaning.map(str::to_owned), tests_at_end.as_deref().map(sentence), findings];
        lines.into_iter().flatten().collect()
    }

    fn folded_part(&self, part: &Part) -> Option<String> {
        let rows: Vec<_> = part.rows.iter().map(|row| self.row(row)).collect();
        (!rows.is_empty()).then(|| self.folded(part.title, &rows, 0))
    }

    fn titled(&self, title: &str, summary: &str) -> String {
        let colon = if summary.is_empty() { "" } else { self.language.pick(": ", "：") };
        format!("**{title}**{colon}{}", sentence(summary))
    }

    fn part(&self, part: &Part) -> String {
        let rows: Vec<_> = part.rows.iter().map(|row| self.row(row)).collect();
        let list = self.list(&rows, part.open_rows, part.unlisted);
        format!("{}\n\n{list}", self.titled(part.title, &part.summary)).trim_end().into()
    }

    /// Those that our own runs have settled would only name each command a second time.
    fn checks(&self) -> Option<String> {
        let title = Heading::Checks.get(self.language);
        let open = self.review.checks.iter().filter(|row| row.check.weight != Weight::Overruled);
        let rows: Vec<_> = open.enumerate().map(|(place, check)| self.check(check, place == 0)).collect();
        if rows.is_empty() {
            return self.review.no_checks.map(|none| self.titled(title, none));
        }
        Some(format!("{}\n\n{}", self.titled(title, ""), self.list(&rows, OPEN_CHECKS, 0)))
    }

    fn check(&self, shown: &CheckRow, is_first: bool) -> String {
        let CheckRow { check, tone, state, facts, failing, unlisted, output } = shown;
        let mut row = format!("- {} {} {state}", tone.sign(), name(&check.typed_name()));
        if !facts.is_empty() {
            row.extend([self.language.pick(": ", "："), &sentence(&facts.join(" · "))]);
        }
        let failing: Vec<_> = failing.iter().map(|test| format!("- {}", name(test))).collect();
        if !failing.is_empty() {
            row += &indented(&self.list(&failing, OPEN_FAILING_TESTS, *unlisted));
        }
        let output = output.map(|text| Output::of(&check.name(), text, is_first, self.language));
        row + &self.output(output.as_ref())
    }

    fn row(&self, row: &Row) -> String {
        let span = |span: &Span| match span {
            Span::Words(words) => sentence(words),
            Span::Name(text) => name(text),
            Span::Badge(Tone::Off, word) => format!("· {word}"),
            Span::Badge(_, word) => format!("· **{word}**"),
        };
        let sign = row.tone.filter(|tone| *tone != Tone::Off).map(|tone| tone.sign().to_owned());
        let mut text = format!("- {}", Vec::from_iter(sign.into_iter().chain(row.spans.iter().map(span))).join(" "));
        for (syntax, lines) in [("diff", &row.diff), ("text", &row.message)] {
            if !lines.is_empty() {
                text += &block(syntax, lines);
            }
        }
        text + &self.output(row.output.as_ref())
    }

    /// It goes below a list's item, and shrinks with the folded lists when the summary is too long.
    fn output(&self, output: Option<&Output>) -> String {
        let Some(Output { text, is_open, .. }) = output.filter(|_| self.folded_rows > 0) else { return String::new() };
        let text = printable(text);
        let lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty());
        let mut lines: Vec<_> = lines.map(|line| ellipsized(line, MAX_SENTENCE_CHARS)).collect();
        let most = self.folded_rows.min(MAX_OUTPUT_LINES);
        if lines.len() > most {
            // Its first lines show the failure, and its last ones sum it up.
            lines.splice(most.div_ceil(2)..lines.len() - most / 2, ["…".to_owned()]);
        }
        let (open, title) = (if *is_open { " open" } else { "" }, Heading::Output.get(self.language));
        format!("\n  <details{open}><summary>{title}</summary>\n{}\n\n  </details>\n", block("text", &lines))
    }

    fn quotation(&self, Quotation { title, opening, rest }: &Quotation) -> String {
        // Two spaces at the end of a line keep it from running into the next.
        let line = |line: &str| {
            let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
            format!("> {}{}  ", "\u{a0}".repeat(indent), inline(line))
        };
        let quoted = |text: &str| text.lines().map(line).collect::<Vec<_>>();
        let open = format!("**{title}**\n\n{}", quoted(opening).join("\n").trim_end());
        if rest.is_empty() {
            return open;
        }
        format!("{open} …\n\n{}", self.folded(Heading::ReadOn.get(self.language), &quoted(rest), 0))
    }

    fn figures(&self) -> String {
        let (report, language) = (self.report, self.language);
        let Review { revision, time, no_log, .. } = &self.review;
        if let Some(revision) = revision {
            return format!("{} · {time}", sentence(revision));
        }
        if let Some(no_log) = no_log {
            return format!("{time} · {no_log} · {}", name(&report.session.id));
        }
        let (steps, subagents, tokens) = (report.totals.steps, report.subagents.len(), report.totals.tokens.total());
        let (step_count, subagent_count, token_count) =
            (counted(steps, "step"), counted(subagents, "subagent"), grouped(tokens));
        let parts = [
            Some(time.clone()),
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

    /// `unlisted` more are only counted.
    fn list(&self, rows: &[String], open: usize, unlisted: usize) -> String {
        let (first, rest) = split_open(rows, open);
        if rest.is_empty() && unlisted == 0 {
            return first.join("\n");
        }
        let more = grouped((rest.len() + unlisted) as u64);
        let title = say!(self.language, "{more} more", "另有 {more} 项");
        format!("{}\n\n{}", first.join("\n"), self.folded(&title, rest, unlisted))
    }

    fn folded(&self, title: &str, rows: &[String], unlisted: usize) -> String {
        let mut body = rows[..rows.len().min(self.folded_rows)].join("\n");
        if let more @ 1.. = rows.len().saturating_sub(self.folded_rows) {
            body += &say!(self.language, "\n\n… and {more} more in the report", "\n\n……另有 {more} 项，见报告");
        }
        if unlisted > 0 {
            body += &format!("\n\n{}", words::unlisted(unlisted, self.language));
        }
        format!("<details><summary>{title}</summary>\n\n{}\n\n</details>", body.trim())
    }
}

/// Below a list's item.
fn indented(text: &str) -> String {
    text.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("\n  {line}") }).collect()
}

fn sentence(text: &str) -> String {
    inline(&ellipsized(text, MAX_SENTENCE_CHARS))
}

fn name(text: &str) -> String {
    code(&ellipsized(text, MAX_NAME_CHARS))
}
