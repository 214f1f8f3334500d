//! The top of the page: the verdict and why, what was asked, what changed, and what the agent said.

use maud::{Markup, html};

use super::links::Links;
use super::parts::MAX_ROWS_OF_PART;
use super::{MAX_ROWS, Page};
use crate::analysis::Status;
use crate::model::{grouped, iso_time, say, wire_name};
use crate::redact::printable;
use crate::render::review::{Quotation, Review, first_reason};
use crate::render::words::{self, Heading, Tone, status_word};
use crate::report::Report;
use crate::rules::{Finding, Level, Severity};

const OPEN_FINDINGS: usize = 4;
const OPEN_SIGNALS: usize = 6;
const LARGE_HEADLINE_CHARS: usize = 110;

impl Page<'_> {
    pub(super) fn verdict(&self) -> Markup {
        let Report { verdict, overview, session, .. } = self.report;
        let Review { reason, meaning, tests_at_end, revision, advice, accepting, no_log, .. } = self.review;
        let about = [
            overview.title.as_deref().map(str::to_owned),
            overview.model.as_deref().map(str::to_owned),
            session.started_at.map(iso_time),
            Some(session.id.to_string()),
            no_log.map(str::to_owned),
        ];
        let headline = first_reason(self.report, self.language);
        let findings = verdict.findings.iter().take(MAX_ROWS_OF_PART).map(|one| self.finding(one, &headline));
        let findings: Vec<_> = findings.collect();
        html! {
            header #verdict class=(wire_name(&verdict.status)) {
                h1.long[reason.chars().count() > LARGE_HEADLINE_CHARS] { span.tone { (Tone::from(verdict.status).sign()) " " (status_word(verdict.status, self.language)) } " " (self.prose.markup(reason)) }
                @if let Some(meaning) = meaning { p.tone #meaning { (meaning) } }
                @if let Some(line) = tests_at_end { p #tests-at-end { (self.prose.markup(line)) } }
                div #findings { (self.folded("more-findings", &findings, OPEN_FINDINGS)) (self.more(verdict.findings.len() - findings.len())) }
                @if !advice.rows.is_empty() { div.note { (self.part(advice)) } }
                @if let Some(part) = accepting { (self.folded_part(part)) }
                (self.branch())
                dl #figures { @for (name, value) in self.figures() { div { dt { (name) } dd { (printable(&value)) } } } }
                @if let Some(revision) = revision { p.soft #revision { (self.prose.markup(revision)) } }
                p.soft #about { (printable(&about.into_iter().flatten().collect::<Vec<_>>().join(" · "))) }
            }
        }
    }

    fn finding(&self, finding: &Finding, headline: &str) -> Markup {
        let text = finding.message.get(self.language);
        html! {
            span class={ "badge " (wire_name(&finding.level)) } { (words::level(finding, self.language)) " · " (wire_name(&finding.gate)) }
            @if text != headline { " " span.soft[finding.level == Level::Off] { (self.prose.markup(text)) } }
            (self.links(&Links::of_finding(finding, self.report)))
        }
    }

    fn figures(&self) -> Vec<(&'static str, String)> {
        let Report { outcome, totals, .. } = self.report;
        let mut figures = vec![
            (self.say("Outcome", "结果"), words::ending(&outcome.reason, self.language).to_owned()),
            (Heading::Time.get(self.language), self.review.time.clone()),
        ];
        if self.review.no_log.is_some() {
            return figures;
        }
        figures.extend([
            (Heading::Steps.get(self.language), grouped(totals.steps)),
            (Heading::ToolCalls.get(self.language), grouped(totals.tool_calls)),
            (Heading::FailedCalls.get(self.language), grouped(totals.tool_failures)),
            (
                Heading::Tokens.get(self.language),
                if totals.tokens.total() > 0 { grouped(totals.tokens.total()) } else { "–".into() },
            ),
        ]);
        figures.extend(self.report.cost_text(self.language).map(|cost| (Heading::Cost.get(self.language), cost)));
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

    pub(super) fn story(&self) -> Markup {
        let Review { task, later_prompts, evidence, changes, closing_words, .. } = self.review;
        let quoted =
            |id: &str, words: &Quotation| html! { div.part #(id) { h2 { (words.title) } (self.quotation(id, words)) } };
        let mut parts = Vec::from_iter(task.iter().map(|task| quoted("task", task)));
        parts.extend(later_prompts.iter().chain(evidence).chain(changes).map(|part| self.part(part)));
        parts.extend(closing_words.iter().map(|words| quoted("answer", words)));
        let has_story = !parts.is_empty() && self.report.outcome.status != Status::Empty;
        html! { @if has_story { section #story { @for part in parts { (part) } } } }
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
                    h2 { (Heading::Signals.get(self.language)) }
                    (self.folded("more-signals", &Vec::from_iter(rows), OPEN_SIGNALS))
                    (self.more(signals.len().saturating_sub(MAX_ROWS)))
                }
            }
        }
    }
}
