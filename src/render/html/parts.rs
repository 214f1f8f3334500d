//! The review's lists and quotations, as HTML.

use maud::{Markup, html};

use super::Page;
use crate::model::{grouped, say};
use crate::redact::printable;
use crate::render::review::{Part, Quotation, Row, Span, split_open};
use crate::render::words::{self, Heading, Tone};

pub(super) const MAX_ROWS_OF_PART: usize = 1000;

impl Page<'_> {
    /// A list, of which all but the first `open` items are behind a click.
    pub(super) fn folded(&self, id: &str, items: &[Markup], open: usize) -> Markup {
        let (first, rest) = split_open(items, open);
        let count = grouped(rest.len() as u64);
        html! {
            @if !first.is_empty() { ul { @for item in first { li { (item) } } } }
            @if !rest.is_empty() {
                details.rest #(id) { summary { (say!(self.language, "{count} more", "另有 {count} 项")) } ul { @for item in rest { li { (item) } } } }
            }
        }
    }

    pub(super) fn part(&self, part: &Part) -> Markup {
        let rows: Vec<_> = part.rows.iter().take(MAX_ROWS_OF_PART).map(|row| self.row(row)).collect();
        let left_out = part.rows.len() - rows.len();
        html! {
            div.part #(part.id) {
                h2 { (part.title) @if !part.summary.is_empty() { " " small { (self.prose.markup(&part.summary)) } } }
                (self.folded(&format!("more-{}", part.id), &rows, part.open_rows))
                (self.more(left_out))
                (self.unlisted(part.unlisted))
            }
        }
    }

    pub(super) fn unlisted(&self, count: usize) -> Markup {
        html! { @if count > 0 { p.soft { (words::unlisted(count, self.language)) } } }
    }

    pub(super) fn output(&self, id: &str, text: &str, is_open: bool) -> Markup {
        html! { details.rest.output #(id) open[is_open] { summary { (Heading::Output.get(self.language)) } pre tabindex="0" { (printable(text)) } } }
    }

    pub(super) fn folded_part(&self, part: &Part) -> Markup {
        html! {
            details.rest.part #(part.id) {
                summary { (part.title) }
                ul { @for row in part.rows.iter().take(MAX_ROWS_OF_PART) { li { (self.row(row)) } } }
            }
        }
    }

    fn row(&self, row: &Row) -> Markup {
        html! {
            @if let Some(tone) = row.tone.filter(|tone| *tone != Tone::Off) { span class={ "tone " (tone.class()) } { (tone.sign()) } " " }
            @for span in &row.spans {
                @match span {
                    Span::Words(words) => (self.prose.markup(words)),
                    Span::Name(name) => code { (printable(name)) },
                    Span::Badge(tone, word) => span class={ "badge " (tone.class()) } { (word) },
                }
                " "
            }
            @if let Some(at) = &row.at { (self.link(at)) }
            @if !row.diff.is_empty() {
                pre.diff { @for line in &row.diff { span.fail[line.starts_with('-')].pass[line.starts_with('+')] { (line) "\n" } } }
            }
            @if !row.message.is_empty() { pre.diff { (row.message.join("\n")) } }
            @if let Some(output) = &row.output {
                @let id = xxhash_rust::xxh3::xxh3_64((row.line() + &output.title + &output.text).as_bytes());
                (self.output(&format!("output-{id:x}"), &output.text, output.is_open))
            }
        }
    }

    pub(super) fn quotation(&self, id: &str, Quotation { opening, rest, .. }: &Quotation) -> Markup {
        html! {
            blockquote {
                (opening)
                @if !rest.is_empty() { details.rest #{ (id) "-rest" } { summary { (Heading::ReadOn.get(self.language)) } (rest) } }
            }
        }
    }

    pub(super) fn quoted(&self, id: &str, text: &str) -> Markup {
        html! { @if let Some(quotation) = Quotation::of(String::new(), text) { (self.quotation(id, &quotation)) } }
    }
}
