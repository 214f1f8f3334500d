//! The top of the page: the verdict and why, what was asked, what changed, and what the agent said.

use indexmap::IndexSet;
use maud::{Markup, html};

use super::links::Links;
use super::steps::message_anchor;
use super::{MAX_ROWS, Page, glyph, words};
use crate::analysis::Status;
use crate::ledger::{ChangedFile, Changes};
use crate::model::{counted, duration, grouped, iso_time, say, wire_name};
use crate::redact::printable;
use crate::render::audit::{reason, status_word};
use crate::render::summary::split_opening;
use crate::report::{MessageKind, Report};
use crate::rules::signals::terms;
use crate::rules::words::change_kind;
use crate::rules::{Finding, Level, Severity};

const OPEN_FINDINGS: usize = 4;
const OPEN_ADVICE: usize = 2;
const OPEN_FILES: usize = 8;
const OPEN_SIGNALS: usize = 6;
const LARGE_HEADLINE_CHARS: usize = 110;
const MAX_FILES: usize = 300;

/// The files that a reviewer needs most come first.
pub fn listed_files(report: &Report) -> Vec<&ChangedFile> {
    let mut files: Vec<_> = report.changes.iter().flat_map(|changes| &changes.files).collect();
    files.retain(|file| file.protected || !file.by_product);
    files.sort_by_key(|file| (!file.protected, !file.test, !file.code));
    files
}

impl Page<'_> {
    /// The start of a text, with the rest behind a click. Blank lines would fill the few that are open.
    pub(super) fn quotation(&self, id: &str, text: &str) -> Markup {
        let text = printable(text);
        let text = text.lines().filter(|line| !line.trim().is_empty()).collect::<Vec<_>>().join("\n");
        let (start, rest) = split_opening(&text);
        html! {
            blockquote {
                (start)
                @if !rest.is_empty() { details.rest #{ (id) "-rest" } { summary { (self.say("Read on", "展开")) } (rest.trim_start()) } }
            }
        }
    }

    /// A list, of which all but the first `open` items are behind a click.
    pub(super) fn folded(&self, id: &str, items: &[Markup], open: usize) -> Markup {
        // The line that offers the rest would take the place of a single one.
        let (first, rest) = items.split_at(if items.len() > open + 1 { open } else { items.len() });
        let count = grouped(rest.len() as u64);
        html! {
            @if !first.is_empty() { ul { @for item in first { li { (item) } } } }
            @if !rest.is_empty() {
                details.rest #(id) { summary { (say!(self.language, "{count} more", "另有 {count} 项")) } ul { @for item in rest { li { (item) } } } }
            }
        }
    }

    pub(super) fn verdict(&self) -> Markup {
        let Report { verdict, overview, session, .. } = self.report;
        let reason = reason(self.report, self.language);
        let about = [
            overview.title.as_deref().map(str::to_owned),
            overview.model.as_deref().map(str::to_owned),
            session.started_at.map(iso_time),
            Some(session.id.to_string()),
        ];
        let findings: Vec<_> = verdict.findings.iter().take(MAX_ROWS).map(|one| self.finding(one, &reason)).collect();
        let advice: IndexSet<_> = verdict.advice().take(MAX_ROWS).map(|advice| advice.get(self.language)).collect();
        let advice: Vec<_> = advice.into_iter().map(|advice| self.prose.markup(advice)).collect();
        html! {
            header #verdict class=(wire_name(&verdict.status)) {
                h1.long[reason.chars().count() > LARGE_HEADLINE_CHARS] { span.tone { (glyph(verdict.status)) " " (status_word(verdict.status, self.language)) } " " (self.prose.markup(&reason)) }
                div #findings { (self.folded("more-findings", &findings, OPEN_FINDINGS)) (self.more(verdict.findings.len())) }
                @if !advice.is_empty() {
                    div.note #advice { b { (self.say("What to do", "接下来")) } (self.folded("more-advice", &advice, OPEN_ADVICE)) }
                }
                (self.branch())
                (self.sent_back())
                dl #figures { @for (name, value) in self.figures() { div { dt { (name) } dd { (printable(&value)) } } } }
                p.soft #about { (printable(&about.into_iter().flatten().collect::<Vec<_>>().join(" · "))) }
            }
        }
    }

    fn finding(&self, finding: &Finding, headline: &str) -> Markup {
        let text = finding.message.get(self.language);
        html! {
            span class={ "badge " (wire_name(&finding.level)) } { (words::level(finding.level, self.language)) " · " (wire_name(&finding.gate)) }
            @if text != headline { " " span.soft[finding.level == Level::Off] { (self.prose.markup(text)) } }
            (self.links(&Links::of_finding(finding, self.report)))
        }
    }

    fn figures(&self) -> Vec<(&'static str, String)> {
        let Report { outcome, totals, .. } = self.report;
        let mut figures = vec![
            (self.say("Outcome", "结果"), terms::ending(&outcome.reason, self.language).to_owned()),
            (self.say("Time", "时长"), duration(self.report.working_time())),
            (self.say("Steps", "步骤"), grouped(totals.steps)),
            (self.say("Tool calls", "工具调用"), grouped(totals.tool_calls)),
            (self.say("Failed calls", "失败的调用"), grouped(totals.tool_failures)),
            (
                self.say("Tokens", "Token"),
                if totals.tokens.total() > 0 { grouped(totals.tokens.total()) } else { "–".into() },
            ),
        ];
        figures.extend(self.report.cost_text(self.language).map(|cost| (self.say("Cost", "费用"), cost)));
        figures
    }

    /// The tab, which can ask for the parent's page, adds that page's headline.
    fn branch(&self) -> Markup {
        let (true, Some(parent)) = (self.trace.is_branch, &self.report.session.parent_session) else { return html! {} };
        html! {
            div.note.unknown #branch data-parent=(printable(parent)) {
                (self.prose.markup(&say!(
                    self.language,
                    "This is a branch of `{parent}`. The history that it inherited is not judged here.",
                    "这是 `{parent}` 的分支。继承的历史不在此判定。"
                )))
                div #parent-verdict hidden { (self.say("That session now stands at: ", "该会话目前的结论：")) }
            }
        }
    }

    fn sent_back(&self) -> Markup {
        let count = self.report.sent_back;
        let times = counted(count, "time");
        html! {
            @if count > 0 {
                div.note.warn #sent-back {
                    (say!(self.language, "The agent tried to stop, and was sent back {times}:", "Agent 想要结束，被退回了 {count} 次："))
                    @for (message, number) in self.messages.iter().filter(|message| message.kind == MessageKind::SendBack).zip(1..) {
                        " " a href={ "#" (message_anchor(message.seq)) } { "↩" (number) }
                    }
                }
            }
        }
    }

    pub(super) fn story(&self) -> Markup {
        let Report { overview, outcome, changes, .. } = self.report;
        if outcome.status == Status::Empty {
            return html! {};
        }
        let quoted = |id: &str, text: Option<&str>| match text {
            Some(text) => self.quotation(id, text),
            None => html! { blockquote.soft { (self.say("None was recorded.", "没有记录。")) } },
        };
        html! {
            section.story #story {
                div {
                    h2 {
                        (self.say("Task", "任务"))
                        @if let turns @ 2.. = self.report.turns.len() { " " small { (say!(self.language, "the first of {turns} turns", "共 {turns} 轮中的第一轮")) } }
                    }
                    (quoted("task", overview.task.as_deref()))
                    h2 { @if outcome.complete { (self.say("The agent's closing words", "Agent 的结语")) } @else { (self.say("The agent's latest words", "Agent 最近的话")) } }
                    (quoted("answer", overview.answer.as_deref()))
                }
                div #changes {
                    @if let Some(changes) = changes { (self.changes(changes)) } @else {
                        h2 { (self.say("Changed files", "修改的文件")) }
                        p.soft { (self.say("This input does not record changes.", "该输入没有记录修改。")) }
                    }
                }
            }
        }
    }

    fn changes(&self, changes: &Changes) -> Markup {
        let files = listed_files(self.report);
        let rows: Vec<_> = files.iter().take(MAX_FILES).map(|file| self.changed_file(file)).collect();
        let total = files.len() as u64 + changes.dropped;
        let unlisted = total - rows.len() as u64;
        html! {
            h2 { (self.say("Changed files", "修改的文件")) " " small { (grouped(total)) } }
            @if total == 0 { p.soft { (self.say("No change was seen.", "未发现修改。")) } }
            (self.folded("more-files", &rows, OPEN_FILES))
            @if unlisted > 0 { p.soft { (say!(self.language, "{unlisted} more are left out.", "另有 {unlisted} 个未显示。")) } }
            @if changes.may_miss_files {
                p.soft { (self.say("A command may have changed files that the log does not name.", "某些命令可能修改了日志中未提及的文件。")) }
            }
        }
    }

    fn changed_file(&self, file: &ChangedFile) -> Markup {
        html! {
            small { (change_kind(file.kind, self.language)) } " "
            @if *file.path == *"." { (self.say("files that a command did not name", "命令未指明的文件")) } @else { code { (printable(&file.path)) } }
            @if file.protected { " " span.badge.fail { (self.say("protected", "受保护")) } }
            @if file.test { " " span.badge.warn { (self.say("test", "测试")) } }
            @if let Some((target, label)) = file.at.as_ref().and_then(|at| self.steps.find(at)) { " " a href={ "#" (target) } { (label) } }
        }
    }

    pub(super) fn signals(&self) -> Markup {
        let signals = &self.report.signals;
        let rows = signals.iter().take(MAX_ROWS).map(|signal| {
            html! {
                @if signal.severity == Severity::Warning { span.badge.warn { (self.say("warning", "警告")) } } @else { span.badge.off { (self.say("info", "提示")) } }
                " " (self.prose.markup(signal.title.get(self.language))) " " small { (self.prose.markup(signal.detail.get(self.language))) }
                (self.links(&Links::of_signal(signal, self.report)))
            }
        });
        html! {
            @if !signals.is_empty() {
                section #signals {
                    h2 { (self.say("Signals", "信号")) }
                    (self.folded("more-signals", &Vec::from_iter(rows), OPEN_SIGNALS))
                    (self.more(signals.len()))
                }
            }
        }
    }
}
