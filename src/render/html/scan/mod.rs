//! One page for a scan: the trend, the worst runs, and then the sums.

mod runs;
mod totals;
mod trend;
mod way;

use maud::{Markup, PreEscaped, html};

use super::document;
use crate::model::{Language, duration, grouped, wire_name};
use crate::redact::printable;
use crate::render::scan::{self as words, percent};
use crate::render::words::Tone;
use crate::report::{Digest, Group, Grouping, ScanSummary, worst, worst_first};
pub use way::Way;

const MAX_RUNS: usize = 2000;
const MAX_GROUPS: usize = 200;
const MAX_UNREADABLE: usize = 20;

pub fn scan(found: &[Digest], summary: &ScanSummary, way_to: &dyn Fn(&Digest) -> Way, language: Language) -> String {
    let runs = worst_first(found);
    let listed = worst(&runs, MAX_RUNS);
    let body = html! {
        style { (PreEscaped(include_str!("scan.css"))) }
        main.scan {
            (heading(summary, &Group::of(None, &runs), language))
            @if !runs.is_empty() { (trend::chart(&runs, language)) (runs::table(&listed, runs.len(), way_to, language)) }
            (groups(summary, &runs, language))
            div.cards { (failures(summary, language)) (lists(summary, language)) }
        }
        @if !runs.is_empty() { (totals::templates(&runs, &listed, language)) script { (PreEscaped(include_str!("runs.js"))) } }
    };
    document(&words::shares(&summary.verdicts, language), language, "'unsafe-inline'", body)
}

fn heading(summary: &ScanSummary, all: &Group, language: Language) -> Markup {
    let search = summary.search;
    html! {
        header.off {
            div #totals { (totals::figures(all, &summary.totals, language)) }
            @if summary.runs == 0 {
                p { (printable(&words::nothing_found(search, language))) }
            } @else if let Some(filters) = words::filters(search, language) {
                p.soft #made-by { (printable(&filters)) }
            }
            @if !search.unreadable.is_empty() {
                details {
                    summary { (language.pick("Files not read: ", "未读取的文件：")) (search.unreadable.len()) }
                    @for cause in search.unreadable.iter().take(MAX_UNREADABLE) { p.soft { (printable(cause)) } }
                }
            }
        }
    }
}

/// It shows while a filter is set, which such a part does not follow.
fn of_all_runs(language: Language) -> Markup {
    html! { " " small.unfiltered { (language.pick("of all runs", "全部运行")) } }
}

/// Without `--by`, weeks are compared if there are several.
fn groups(summary: &ScanSummary, runs: &[&Digest], language: Language) -> Markup {
    let weeks = if summary.by.is_none() { Group::all(runs, Grouping::Week) } else { Vec::new() };
    let (by, groups) = match summary.by {
        Some(by) if !summary.groups.is_empty() => (by, &summary.groups),
        None if weeks.len() > 1 => (Grouping::Week, &weeks),
        _ => return html! {},
    };
    let [runs, mended, time, tokens, cost] = language.pick(
        ["Runs", "Mended", "Median time", "Median tokens", "Cost"],
        ["运行", "退回后修复", "时长中位数", "Token 中位数", "费用"],
    );
    let (has_cost, none) = (summary.totals.cost.is_some(), || "–".to_owned());
    let left_out = groups.len().saturating_sub(MAX_GROUPS);
    html! {
        section #groups {
            h2 { (words::grouping_name(by, language)) (of_all_runs(language)) }
            table.stacks {
                thead { tr {
                    td {} th { (language.pick("Verdicts", "结论")) }
                    @for name in [runs, mended, time, tokens] { th.number { (name) } }
                    @if has_cost { th.number { (cost) } }
                } }
                tbody { @for group in &groups[left_out..] { tr {
                    td.lead { b { (printable(words::group_name(group, language))) } }
                    td.lead.verdicts {
                        @let present = || group.verdicts.iter().filter(|(_, count)| **count > 0);
                        div.split { @for (status, count) in present() { i class=(wire_name(status)) style={ "flex:" (count) } {} } }
                        @for (status, count) in present() { span class={ "tone " (wire_name(status)) } title=(Tone::from(*status).name(language)) { (Tone::from(*status).sign()) " " (percent(*count, group.runs)) } " " }
                    }
                    td.number data-name=(runs) { (grouped(group.runs as u64)) }
                    td.number data-name=(mended) { (words::mended(group, language).unwrap_or_else(none)) }
                    td.number data-name=(time) { (duration(group.median_time_ms)) }
                    td.number data-name=(tokens) { (group.median_tokens.map_or_else(none, |tokens| grouped(tokens.round() as u64))) }
                    @if has_cost {
                        @let figure = group.totals.cost.as_ref().map(|cost| cost.figure());
                        td.number data-name=(cost) { (figure.as_ref().map_or(language.pick("unpriced", "未定价"), |figure| figure.get(language))) }
                    }
                } } }
            }
            @if left_out > 0 { p.soft { (left_out) (language.pick(" more are left out; the JSON format has all.", " 组未显示；JSON 格式包含全部。")) } }
        }
    }
}

fn failures(summary: &ScanSummary, language: Language) -> Markup {
    html! {
        @for (title, failures) in words::failure_lists(summary, language).into_iter().filter(|(_, list)| !list.is_empty()) {
            section {
                h2 { (title) (of_all_runs(language)) }
                table { @for failure in failures { tr {
                    td { code { (printable(failure.name)) } " " small { (printable(&words::projects(failure))) } }
                    td.number { (words::run_count(failure.count as usize, language)) }
                } } }
            }
        }
    }
}

fn lists(summary: &ScanSummary, language: Language) -> Markup {
    html! {
        @for (title, lines) in words::sections(summary, language).iter().filter(|(_, lines)| !lines.is_empty()) {
            section { h2 { (title) (of_all_runs(language)) } ul.lines { @for line in lines { li { (printable(line)) } } } }
        }
    }
}
