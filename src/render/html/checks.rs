//! Each check: its command, how it stands, what failed, and its attempts among the edits.

use std::collections::HashSet;

use indexmap::IndexSet;
use maud::{Markup, html};

use super::Page;
use super::marks::Column;
use super::words::{self, look};
use crate::analysis::At;
use crate::ledger::Check;
use crate::model::{grouped, say};
use crate::redact::printable;
use crate::render::audit::check_state;
use crate::rules::words::{counts, doubt, listed};

const OPEN_ROWS: usize = 8;
const OPEN_FAILING: usize = 5;
/// A longer command gets a line of its own, above its lane.
const BESIDE_LANE_CHARS: usize = 46;
const NAMED_FILES: usize = 3;

impl Page<'_> {
    pub(super) fn checks(&self) -> Markup {
        let checks = &self.marks.checks;
        // The checks of one command line share its output.
        let mut seen = HashSet::new();
        let mut rows = Vec::new();
        for (row, check) in checks.iter().enumerate() {
            let output =
                check.output_tail.as_deref().filter(|output| !output.trim().is_empty() && seen.insert(*output));
            rows.push(self.check(row, check, output));
        }
        let open_rows = OPEN_ROWS.max(checks.iter().filter(|check| check.went_wrong()).count());
        html! {
            section #checks {
                h2 { (self.say("Checks", "检查")) }
                @if checks.is_empty() {
                    p.soft {
                        @if self.report.overview.knows_checks { (self.say("No test, lint, typecheck or build was observed.", "未观察到测试、代码检查、类型检查或构建。")) }
                        @else { (self.say("This input does not record checks.", "该输入没有记录检查。")) }
                    }
                } @else {
                    (self.edit_lane())
                    (self.folded("more-checks", &rows, open_rows))
                    (self.more(self.report.checks.len()))
                    p.key { (self.say(
                        "In order, left to right: ✎ edits · ✓ passed · ✗ failed · ? unknown · filled: the attempt that decides · hatched: code changed after this pass",
                        "从左到右按先后排列：✎ 修改 · ✓ 通过 · ✗ 失败 · ? 未知 · 实心：起决定作用的一次 · 斜线：此次通过后代码又被修改",
                    )) }
                }
            }
        }
    }

    fn mark(&self, column: usize, at: &At, (class, glyph): (&str, &str), name: &str) -> Markup {
        let target = self.steps.find(at).map(|(target, _)| format!("#{target}"));
        let (left, name) = (format!("left:{:.2}%", self.marks.percent(column)), printable(name));
        html! { a class={ "mark " (class) } style=(left) href=[target] title=(name) aria-label=(name) { (glyph) } }
    }

    fn edit_lane(&self) -> Markup {
        let mut marks = Vec::new();
        for (place, column) in self.marks.columns.iter().enumerate() {
            if let Column::Edits { at, files } = column {
                let files = Vec::from_iter(files.iter().rev().collect::<IndexSet<_>>());
                let name = listed(&files, files.len(), NAMED_FILES, self.language);
                marks.push(self.mark(place, at, ("model", "✎"), &name));
            }
        }
        html! {
            @if !marks.is_empty() {
                div.lane #edits { span.soft { (self.say("Code changed", "代码修改")) } div.track { div { @for mark in marks { (mark) } } } }
            }
        }
    }

    fn check_lane(&self, row: usize, check: &Check) -> Markup {
        let deciding = self.marks.row(row).find(|(_, attempt)| attempt.decides);
        html! {
            div.track { div {
                @if check.stale { @if let Some((column, _)) = deciding { span.stale style=(format!("left:{:.2}%", self.marks.percent(column))) {} } }
                @for (column, attempt) in self.marks.row(row) {
                    @let (class, glyph) = look(attempt.state);
                    @let class = if attempt.decides { format!("{class} deciding") } else { class.into() };
                    @let command = attempt.cleared_by.map_or_else(|| check.name(), |other| other.to_string());
                    (self.mark(column, attempt.at, (&class, glyph), &format!("{command}: {}", words::state(attempt.state, self.language))))
                }
            } }
        }
    }

    /// Counts, doubts and attempts, in a line.
    fn check_facts(&self, row: usize, check: &Check) -> String {
        let (language, detail) = (self.language, &check.detail);
        let mut facts = Vec::from_iter(detail.counts.map(|counted| counts(counted, check.check_type, language)));
        facts.extend(check.reason.map(|reason| doubt(reason, detail.hidden_by.as_deref(), language)));
        let own = self.marks.row(row).filter(|(_, attempt)| attempt.cleared_by.is_none()).count() as u64;
        let (shown, all) = (grouped(own), grouped(check.attempts));
        if own < check.attempts {
            facts.push(say!(language, "{shown} of {all} attempts shown", "共 {all} 次，显示 {shown} 次"));
        }
        if let Some(other) = self.marks.row(row).find(|(_, one)| one.decides).and_then(|(_, one)| one.cleared_by) {
            facts.push(say!(language, "cleared by `{other}`", "由 `{other}` 的通过消除"));
        }
        facts.join(" · ")
    }

    fn check(&self, row: usize, check: &Check, output: Option<&str>) -> Markup {
        let (glyph, state) = check_state(check, self.language);
        let class = match glyph {
            "⚠" => "warn",
            "·" => "off",
            _ => look(check.state).0,
        };
        // Rows change places as a run goes on, and the first call of a check does not.
        let id = format!(
            "check-{:x}",
            xxhash_rust::xxh3::xxh3_64(format!("{} {:?}", check.name(), check.at.first()).as_bytes())
        );
        let failing: Vec<_> = check
            .detail
            .failing
            .iter()
            .map(|test| html! { span.tone.fail { "✗ " } code { (printable(&test.name())) } })
            .collect();
        let command = printable(&check.typed_name());
        let is_long = command.chars().count() > BESIDE_LANE_CHARS;
        html! {
            div.check #(id) {
                @if is_long { div.command { code { (command) } } }
                div.lane {
                    span {
                        @if !is_long { code { (command) } br; }
                        small class={ "tone " (class) } { (glyph) " " (words::check_type(check.check_type, self.language)) " " (state) }
                        " " small { (self.prose.markup(&self.check_facts(row, check))) }
                    }
                    (self.check_lane(row, check))
                }
                (self.folded(&format!("{id}-failing"), &failing, OPEN_FAILING))
                @if let Some(output) = output {
                    details.rest #{ (id) "-output" } open[row == 0] { summary { (self.say("Output", "输出")) } pre tabindex="0" { (printable(output)) } }
                }
            }
        }
    }
}
