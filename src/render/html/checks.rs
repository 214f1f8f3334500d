//! Each check: its command, how it stands, what failed, and its attempts among the edits.

use std::collections::HashSet;

use indexmap::IndexSet;
use maud::{Markup, html};

use super::marks::Column;
use super::{MAX_ROWS, Page};
use crate::analysis::At;
use crate::model::say;
use crate::records::Check;
use crate::redact::printable;
use crate::render::review::CheckRow;
use crate::render::words::{self, Heading, Tone, listed};

const OPEN_ROWS: usize = 8;
const OPEN_FAILING: usize = 5;
/// A longer command gets a line of its own, above its lane.
const BESIDE_LANE_CHARS: usize = 46;
const NAMED_FILES: usize = 3;

impl Page<'_> {
    pub(super) fn checks(&self) -> Markup {
        let checks = &self.review.checks;
        // The checks of one command line share its output.
        let mut seen = HashSet::new();
        let mut rows = Vec::new();
        for (row, shown) in checks.iter().enumerate().take(MAX_ROWS) {
            let output = shown.output;
            rows.push(self.check(row, shown, output.filter(|output| seen.insert(*output))));
        }
        let open_rows = OPEN_ROWS.max(checks.iter().filter(|shown| shown.tone == Tone::Fail).count());
        let none = self.review.no_checks.filter(|_| checks.is_empty());
        if checks.is_empty() && none.is_none() {
            return html! {};
        }
        html! {
            section #checks {
                h2 { (Heading::Checks.get(self.language)) @if let Some(none) = none { " " small { (none) } } }
                @if !checks.is_empty() {
                    (self.edit_lane())
                    (self.folded("more-checks", &rows, open_rows))
                    (self.more(checks.len().saturating_sub(MAX_ROWS)))
                    @if !self.marks.columns.is_empty() { p.key { (self.say(
                        "In order, left to right: ✎ edits · ✓ passed · ✗ failed · ? unknown · filled: the attempt that decides · hatched: code changed after this pass",
                        "从左到右按先后排列：✎ 修改 · ✓ 通过 · ✗ 失败 · ? 未知 · 实心：起决定作用的一次 · 斜线：此次通过后代码又被修改",
                    )) } }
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
                @if check.stale && check.counts() { @if let Some((column, _)) = deciding { span.stale style=(format!("left:{:.2}%", self.marks.percent(column))) {} } }
                @for (column, attempt) in self.marks.row(row) {
                    @let (class, glyph) = (Tone::from(attempt.state).class(), Tone::from(attempt.state).sign());
                    @let class = if attempt.decides { format!("{class} deciding") } else { class.into() };
                    @let command = attempt.cleared_by.map_or_else(|| check.name(), |other| other.to_string());
                    (self.mark(column, attempt.at, (&class, glyph), &format!("{command}: {}", words::state(attempt.state, self.language))))
                }
            } }
        }
    }

    fn check_facts(&self, row: usize, shown: &CheckRow) -> String {
        let own = self.marks.row(row).filter(|(_, attempt)| attempt.cleared_by.is_none()).count() as u64;
        let marked = (own < shown.check.attempts).then(|| say!(self.language, "{own} shown", "显示 {own} 次"));
        shown.facts.iter().cloned().chain(marked).collect::<Vec<_>>().join(" · ")
    }

    fn check(&self, row: usize, shown: &CheckRow, output: Option<&str>) -> Markup {
        let CheckRow { check, tone, state, failing, .. } = shown;
        // Rows change places as a run goes on, and the first call of a check does not.
        let id = format!(
            "check-{:x}",
            xxhash_rust::xxh3::xxh3_64(format!("{} {:?}", check.name(), check.at.first()).as_bytes())
        );
        let failing: Vec<_> =
            failing.iter().map(|test| html! { span.tone.fail { "✗ " } code { (printable(test)) } }).collect();
        let command = printable(&check.typed_name());
        let is_long = command.chars().count() > BESIDE_LANE_CHARS;
        html! {
            div.check #(id) {
                @if is_long { div.command { code { (command) } } }
                div.lane {
                    span {
                        @if !is_long { code { (command) } br; }
                        small class={ "tone " (tone.class()) } { (tone.sign()) " " (words::check_type(check.check_type, self.language)) " " (state) }
                        " " small { (self.prose.markup(&self.check_facts(row, shown))) }
                    }
                    (self.check_lane(row, check))
                }
                (self.folded(&format!("{id}-failing"), &failing, OPEN_FAILING))
                (self.unlisted(shown.unlisted))
                @if let Some(output) = output { (self.output(&format!("{id}-output"), output, row == 0)) }
            }
        }
    }
}
