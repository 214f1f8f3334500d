//! Markdown for a pull request or a job's page: what was asked, what changed, what was verified and what was not.

use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::Regex;

use super::audit::{check_state, level_mark, reason, status_word};
use super::markdown::{code, inline};
use crate::analysis::Status;
use crate::ledger::{ChangedFile, Changes, Check, CheckState};
use crate::model::{ChangeKind, Language, counted, duration, ellipsized, grouped, offset_after, say};
use crate::report::Report;
use crate::rules::{Level, VerdictStatus, words};

/// GitHub refuses a comment of more than 65,536 characters, and a job may add lines of its own.
const MAX_BYTES: usize = 60_000;
const MAX_FOLDED_ROWS: usize = 128;
const MAX_SENTENCE_CHARS: usize = 400;
const MAX_NAME_CHARS: usize = 120;

/// What is open to view. Together they fill one screen.
const OPEN_FINDINGS: usize = 4;
const OPEN_FILES: usize = 6;
const OPEN_CHECKS: usize = 5;
const OPEN_FAILING_TESTS: usize = 3;
const OPEN_QUOTED_LINES: usize = 4;
const OPEN_QUOTED_CHARS: usize = 400;

/// Headings, bold text and links. Agents write Markdown, whose marks would only clutter a quotation.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^#{1,6} |\*\*([\w`][^*]*)\*\*|\B\[([^\[\]]+)\]\([^() ]+\)").expect("a built-in pattern")
});

pub fn summary(report: &Report, language: Language) -> String {
    let mut summary = Summary { report, language, folded_rows: MAX_FOLDED_ROWS };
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
    language: Language,
    /// The most that one folded part lists.
    folded_rows: usize,
}

impl Summary<'_> {
    fn text(&self) -> String {
        let parts = [
            Some(self.verdict()),
            self.advice(),
            self.task(),
            self.report.changes.as_ref().map(|changes| self.changes(changes)),
            Some(self.checks()),
            self.sent_back(),
            self.closing_words(),
            Some(self.figures()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n") + "\n"
    }

    fn verdict(&self) -> String {
        let (verdict, language) = (&self.report.verdict, self.language);
        let sign = match verdict.status {
            VerdictStatus::Fail => "❌",
            VerdictStatus::Unknown => "❔",
            VerdictStatus::Warn => "⚠️",
            VerdictStatus::Pass => "✅",
        };
        let heading = format!("## {sign} {}", status_word(verdict.status, language));
        if verdict.status == VerdictStatus::Pass {
            return format!("{heading}: {}", sentence(&reason(self.report, language)));
        }
        let findings = verdict.findings.iter().filter(|finding| finding.level != Level::Off);
        let rows = findings
            .map(|finding| format!("- {} {}", level_mark(finding.level), sentence(finding.message.get(language))));
        format!("{heading}\n\n{}", self.list(&rows.collect::<Vec<_>>(), OPEN_FINDINGS))
    }

    fn advice(&self) -> Option<String> {
        let advice: IndexSet<_> = self.report.verdict.advice().map(|advice| advice.get(self.language)).collect();
        let rows: Vec<_> = advice.into_iter().map(|advice| format!("- {}", sentence(advice))).collect();
        (!rows.is_empty()).then(|| self.folded(self.language.pick("What to do", "接下来"), &rows))
    }

    fn task(&self) -> Option<String> {
        let (overview, turns) = (&self.report.overview, self.report.turns.len());
        // The closing words may answer a later prompt.
        let title = match turns {
            ..=1 => say!(self.language, "Task", "任务"),
            _ => say!(self.language, "Task, in the first of {turns} turns", "任务（{turns} 轮中的第一轮）"),
        };
        self.quotation(&title, overview.task.as_ref().or(overview.title.as_ref())?)
    }

    fn closing_words(&self) -> Option<String> {
        let title = match self.report.outcome.status {
            Status::Success => self.language.pick("The agent's closing words", "Agent 的结束语"),
            _ => self.language.pick("The agent's last words before the run stopped", "运行停止前 Agent 最后的话"),
        };
        self.quotation(title, self.report.overview.answer.as_ref()?)
    }

    fn changes(&self, changes: &Changes) -> String {
        let language = self.language;
        // A command that did not name its files is listed as a change to the whole workspace.
        let (unnamed, mut files): (Vec<_>, Vec<_>) =
            changes.files.iter().filter(|file| !file.by_product).partition(|file| *file.path == *".");
        files.sort_by_key(|file| (!file.protected, !is_altered_test(file), !file.code));
        let count = files.len() as u64 + changes.dropped;
        let noun = counted(count, "file");
        let total = match count {
            0 => say!(language, "none were seen", "未发现"),
            _ => say!(language, "{noun}", "{count} 个文件"),
        };
        let is_partial = changes.may_miss_files || changes.watch_failure.is_some() || !unnamed.is_empty();
        let caveat =
            language.pick("; a command may have changed files that are not listed", "；命令可能还修改了未列出的文件");
        let title = say!(language, "**Changes**: {total}", "**修改**：{total}") + if is_partial { caveat } else { "" };
        let rows: Vec<_> = files.into_iter().map(|file| self.file_row(file)).collect();
        format!("{title}\n\n{}", self.list(&rows, OPEN_FILES)).trim_end().to_owned()
    }

    fn file_row(&self, file: &ChangedFile) -> String {
        let language = self.language;
        let is_unchecked = file.code && file.checked_by.is_empty();
        let marks = [
            (file.protected, language.pick(" · **protected**", " · **受保护**")),
            (file.test, language.pick(" · **test**", " · **测试**")),
            (is_unchecked, language.pick(" · not checked", " · 未经检查")),
        ];
        let marks: String = marks.into_iter().filter(|(is_so, _)| *is_so).map(|(_, mark)| mark).collect();
        format!("- {} {}{marks}", words::change_kind(file.kind, language), name(&file.path))
    }

    fn checks(&self) -> String {
        let language = self.language;
        let mut checks: Vec<_> = self.report.checks.iter().collect();
        checks.sort_by_key(|check| {
            (check.detail.outside, !check.went_wrong(), check.last_ok, check.stale, check.check_type)
        });
        let rows: Vec<_> = checks.into_iter().map(|check| self.check_row(check)).collect();
        match (rows.is_empty(), self.report.overview.knows_checks) {
            (true, true) => say!(language, "**Checks**: none were seen", "**检查**：未发现"),
            (true, false) => say!(language, "**Checks**: this input does not record them", "**检查**：该输入未记录"),
            (false, _) => format!("**{}**\n\n{}", language.pick("Checks", "检查"), self.list(&rows, OPEN_CHECKS)),
        }
    }

    fn check_row(&self, check: &Check) -> String {
        let (language, attempts) = (self.language, check.attempts);
        let (mark, state) = check_state(check, language);
        let result = match check.reason {
            Some(reason) if check.state == CheckState::Unknown => {
                Some(sentence(&words::doubt(reason, check.detail.hidden_by.as_deref(), language)))
            }
            _ => check.detail.counts.map(|counts| words::counts(counts, check.check_type, language)),
        };
        let result = result.map(|result| say!(language, ": {result}", "：{result}")).unwrap_or_default();
        let mut row = format!("- {mark} {} {state}{result}", name(&check.typed_name()));
        if attempts > 1 {
            row += &say!(language, " ({attempts} attempts)", "（{attempts} 次尝试）");
        }
        let failing = if check.last_ok { &[] } else { check.detail.failing.as_slice() };
        row.extend(failing.iter().take(OPEN_FAILING_TESTS).map(|test| format!("\n  - {}", name(&test.name()))));
        if let more @ 1.. = failing.len().saturating_sub(OPEN_FAILING_TESTS) {
            row += &say!(language, "\n  - and {more} more", "\n  - 另有 {more} 项");
        }
        row
    }

    fn sent_back(&self) -> Option<String> {
        let (count, times) = (self.report.sent_back, counted(self.report.sent_back, "time"));
        (count > 0).then(|| say!(self.language, "**Sent back** to its work {times}.", "**退回**继续工作 {count} 次。"))
    }

    /// The start of a text, and all of it folded if there is more.
    fn quotation(&self, title: &str, text: &str) -> Option<String> {
        let is_text = |line: &&str| !line.is_empty() && !line.starts_with("```");
        let lines: Vec<_> =
            text.lines().map(str::trim).filter(is_text).map(|line| MARKUP.replace_all(line, "$1$2")).collect();
        if lines.is_empty() {
            return None;
        }
        // Two spaces at the end of a line keep it from running into the next.
        let quoted = |line: &str| format!("> {}  ", inline(line));
        let start = opening(&lines.join("\n"));
        let open = format!("**{title}**\n\n{}", start.lines().map(quoted).collect::<Vec<_>>().join("\n").trim_end());
        if start == lines.join("\n") {
            return Some(open);
        }
        let rows: Vec<_> = lines.iter().map(|line| quoted(line)).collect();
        Some(format!("{open}\n\n{}", self.folded(self.language.pick("Read on", "展开"), &rows)))
    }

    fn figures(&self) -> String {
        let (report, language) = (self.report, self.language);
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

    /// The first `open` rows, and the others folded.
    fn list(&self, rows: &[String], open: usize) -> String {
        // A fold would take as much room as one row.
        if rows.len() <= open + 1 {
            return rows.join("\n");
        }
        let more = rows.len() - open;
        let title = say!(self.language, "{more} more", "另有 {more} 项");
        format!("{}\n\n{}", rows[..open].join("\n"), self.folded(&title, &rows[open..]))
    }

    fn folded(&self, title: &str, rows: &[String]) -> String {
        let mut body = rows[..rows.len().min(self.folded_rows)].join("\n");
        if let more @ 1.. = rows.len().saturating_sub(self.folded_rows) {
            body += &say!(self.language, "\n\n… and {more} more in the report", "\n\n……另有 {more} 项，见报告");
        }
        format!("<details><summary>{title}</summary>\n\n{}\n\n</details>", body.trim())
    }
}

fn opening(text: &str) -> String {
    match split_opening(text) {
        (start, "") => start.to_owned(),
        (start, _) => format!("{start} …"),
    }
}

/// As much of a text as is open to view, and the rest.
pub(super) fn split_opening(text: &str) -> (&str, &str) {
    let after_lines = text.match_indices('\n').nth(OPEN_QUOTED_LINES - 1).map(|(at, _)| at);
    let after_words = offset_after(text, OPEN_QUOTED_CHARS).map(|at| match text[..at].rfind([' ', '\n']) {
        Some(space) if space > at / 2 => space,
        _ => at,
    });
    text.split_at(after_lines.into_iter().chain(after_words).min().unwrap_or(text.len()))
}

/// A test that was there before can have been weakened, so a reviewer looks at it first.
fn is_altered_test(file: &ChangedFile) -> bool {
    file.test && file.kind != ChangeKind::Added
}

fn sentence(text: &str) -> String {
    inline(&ellipsized(text, MAX_SENTENCE_CHARS))
}

fn name(text: &str) -> String {
    code(&ellipsized(text, MAX_NAME_CHARS))
}
