//! One page for a scan: its sums, verdicts by day, and a table of runs that sorts.

use std::collections::BTreeMap;

use maud::{PreEscaped, html};

use super::{document, glyph, message};
use crate::model::{Language, duration, grouped, say, wire_name};
use crate::redact::printable;
use crate::render::scan::{headline, sections};
use crate::report::{ScanRow, ScanSummary, worst_first};
use crate::rules::VerdictStatus;

const MAX_RUNS: usize = 2000;
const MAX_DAYS: usize = 30;

pub fn scan(rows: &[ScanRow], summary: &ScanSummary, language: Language) -> String {
    let (runs, title) = (worst_first(rows), headline(summary, language));
    let mut days: BTreeMap<String, (BTreeMap<VerdictStatus, usize>, u64)> = BTreeMap::new();
    for (day, row) in rows.iter().filter_map(|row| Some((row.day()?, row))) {
        let (verdicts, tokens) = days.entry(day).or_default();
        *tokens += row.stats.tokens.total();
        verdicts
            .extend((!row.subagent).then(|| (row.verdict.status, verdicts.get(&row.verdict.status).unwrap_or(&0) + 1)));
    }
    let busiest = days.values().map(|(verdicts, _)| verdicts.values().sum::<usize>()).max().unwrap_or_default().max(1);
    let columns = language.pick(
        ["Verdict", "Run", "Day", "Model", "Steps", "Time", "Tokens"],
        ["结论", "运行", "日期", "模型", "步骤", "时长", "Token"],
    );
    let body = html! {
        main {
            header.off { h1 { (title) } @for cause in summary.unreadable.iter().take(20) { p.soft { (printable(cause)) } } }
            section {
                h2 { (say!(language, "By day, the latest {MAX_DAYS} with runs", "按日统计（最近 {MAX_DAYS} 个有运行的日期）")) }
                table { @for (day, (verdicts, tokens)) in days.iter().rev().take(MAX_DAYS) { tr {
                    td { (day) }
                    td { @for (status, count) in verdicts { span class={ "tone " (wire_name(status)) } { (glyph(*status)) " " (count) } " " } }
                    td.share { span style="display:flex" { @for (status, count) in verdicts { div class=(wire_name(status)) style=(format!("width:{:.1}%", *count as f64 * 100.0 / busiest as f64)) {} } } }
                    td.number { (grouped(*tokens)) " tokens" }
                } } }
            }
            @for (heading, lines) in sections(summary, language).iter().filter(|(_, lines)| !lines.is_empty()) {
                section { h2 { (heading) } ul { @for line in lines { li { (printable(line)) } } } }
            }
            section.wide {
                @if runs.len() > MAX_RUNS { p.soft { (say!(language, "The worst {MAX_RUNS} runs are shown; the NDJSON format has all.", "仅显示最差的 {MAX_RUNS} 次运行；NDJSON 格式包含全部。")) } }
                table #runs {
                    thead { tr { @for (index, column) in columns.iter().enumerate() { th.number[index > 3] { button { (column) } } } } }
                    tbody { @for row in runs.iter().take(MAX_RUNS) {
                        @let (status, totals) = (row.verdict.status, row.totals.clone().unwrap_or_default());
                        tr {
                            td data-key=(status as u8) { span class={ "badge " (wire_name(&status)) } { (glyph(status)) " " (wire_name(&status)) } }
                            td {
                                (printable(row.title.as_ref().unwrap_or(&row.session.id)))
                                @if let Some(finding) = row.verdict.findings.first() { br; (message(finding.message.get(language))) }
                                br; small { (printable(&row.command())) }
                            }
                            td.number { (row.day().unwrap_or_default()) }
                            td.number { (printable(row.model.as_deref().unwrap_or_default())) }
                            td.number data-key=(totals.steps) { (grouped(totals.steps)) }
                            td.number data-key=(row.stats.duration_ms.0) { (duration(row.stats.duration_ms)) }
                            td.number data-key=(totals.tokens.total()) { (grouped(totals.tokens.total())) }
                        }
                    } }
                }
            }
        }
        script { (PreEscaped(include_str!("sort.js"))) }
    };
    document(&title, language, "'unsafe-inline'", body)
}
