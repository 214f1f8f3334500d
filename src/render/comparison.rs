//! Two runs side by side, for people.

use super::document::{Document, Format};
use super::json;
use super::words::{self, Heading, Tone, check_state, status_word};
use crate::analysis::Cost;
use crate::model::{Language, Millis, duration, ellipsized, grouped, say, wire_name};
use crate::records::Check;
use crate::report::{Changed, Comparison, Report};

pub fn comparison(a: &Report, b: &Report, format: Format, language: Language, colour: bool) -> String {
    let comparison = Comparison::of(a, b);
    match format {
        Format::Text => document(&comparison, language).text(colour),
        Format::Markdown => document(&comparison, language).markdown(),
        Format::Json => json::text(&comparison, true),
    }
}

fn changed<T>(changed: &Changed<T>, language: Language, describe: impl Fn(&T) -> String) -> Vec<String> {
    let groups = [
        (language.pick("New", "新增"), &changed.gained),
        (language.pick("Gone", "消失"), &changed.lost),
        (language.pick("Still", "仍有"), &changed.kept),
    ];
    groups
        .into_iter()
        .flat_map(|(label, items)| items.iter().map(move |item| (label, item)))
        .map(|(label, item)| format!("{label}: {}", describe(item)))
        .collect()
}

fn figure(label: &str, a: u64, b: u64, show: fn(u64) -> String) -> String {
    match (b as f64 / a as f64 - 1.0) * 100.0 {
        _ if a == b => format!("{label}: {}", show(a)),
        change if change.is_finite() => format!("{label}: {} → {} ({change:+.0}%)", show(a), show(b)),
        _ => format!("{label}: {} → {}", show(a), show(b)),
    }
}

fn cost(comparison: &Comparison, language: Language) -> Option<String> {
    let (a, b) = (comparison.a.totals.cost.as_ref(), comparison.b.totals.cost.as_ref());
    a.or(b)?;
    let words = |cost: Option<&Cost>| match cost {
        Some(cost) => cost.phrase().get(language).to_owned(),
        None => say!(language, "unpriced", "未定价"),
    };
    let (label, from, to) = (Heading::Cost.get(language), words(a), words(b));
    let totals = a.and_then(|cost| cost.total).zip(b.and_then(|cost| cost.total));
    Some(match totals.map(|(a, b)| (b / a - 1.0) * 100.0) {
        _ if a == b => format!("{label}: {from}"),
        Some(change) if change.is_finite() => format!("{label}: {from} → {to} ({change:+.0}%)"),
        _ => format!("{label}: {from} → {to}"),
    })
}

fn document(comparison: &Comparison, language: Language) -> Document {
    let Comparison { a, b, findings, .. } = comparison;
    let (gained, lost, from, to) = (
        findings.gained.len(),
        findings.lost.len(),
        status_word(a.verdict, language),
        status_word(b.verdict, language),
    );
    let mut document = Document::new(say!(
        language,
        "{from} → {to} · findings: {gained} new, {lost} gone",
        "{from} → {to} · 发现：新增 {gained}，消失 {lost}"
    ));
    document.tone = Some(b.verdict);
    document.section(
        "",
        [("a", a), ("b", b)].map(|(name, side)| {
            format!("{name}: {} ({})", side.id, words::outcome(&wire_name(&side.outcome), language))
        }),
    );
    document.section(
        Heading::Findings.get(language),
        changed(findings, language, |finding| {
            format!(
                "{} {}: {}",
                Tone::from(finding.level).name(language),
                wire_name(&finding.gate),
                finding.message.get(language)
            )
        }),
    );
    let state = |check: Option<&Check>| {
        check.map_or(language.pick("not run", "未运行"), |check| check_state(check, language).1)
    };
    let checks = comparison
        .checks
        .iter()
        .filter_map(|pair| Some(format!("`{}`: {} → {}", pair.a.or(pair.b)?.name(), state(pair.a), state(pair.b))));
    document.section(Heading::Checks.get(language), checks);
    document.section(language.pick("Where they part", "分歧点"), divergence(comparison, language));
    let figures = [
        figure(Heading::Steps.get(language), a.totals.steps, b.totals.steps, grouped),
        figure(Heading::Time.get(language), a.working_time_ms.0 as u64, b.working_time_ms.0 as u64, |millis| {
            duration(Millis(millis as f64))
        }),
        figure(Heading::Tokens.get(language), a.totals.tokens.total(), b.totals.tokens.total(), grouped),
        figure(Heading::ToolCalls.get(language), a.totals.tool_calls, b.totals.tool_calls, grouped),
        figure(Heading::FailedCalls.get(language), a.totals.tool_failures, b.totals.tool_failures, grouped),
    ];
    document.section(language.pick("Figures", "数据"), figures.into_iter().chain(cost(comparison, language)));
    let tools = comparison.tools.iter().map(|tool| {
        [
            figure(tool.name, tool.calls.a, tool.calls.b, grouped),
            figure(language.pick("failed", "失败"), tool.failed.a, tool.failed.b, grouped),
        ]
        .join(" · ")
    });
    document.section(Heading::Tools.get(language), tools);
    document.section(
        Heading::Signals.get(language),
        changed(&comparison.signals, language, |signal| signal.title.get(language).to_owned()),
    );
    document
}

fn divergence(comparison: &Comparison, language: Language) -> Vec<String> {
    let alike = comparison.calls_compared;
    let Some(divergence) = &comparison.divergence else {
        return vec![match comparison.all_calls_compared {
            true => say!(
                language,
                "Nowhere: their tool calls are the same ({alike}).",
                "没有分歧：工具调用完全相同（{alike} 次）。"
            ),
            false => say!(
                language,
                "Unknown: the first {alike} tool calls are the same, and a report lists no more.",
                "未知：前 {alike} 次工具调用相同，而报告没有列出更多。"
            ),
        }];
    };
    let number = divergence.call;
    let calls = [("a", divergence.a), ("b", divergence.b)].map(|(name, call)| match call {
        Some(call) => format!(
            "{name}: `{} {}` (seq {})",
            call.tool,
            ellipsized(call.args_summary, 160).replace('`', "'"),
            call.seq
        ),
        None => say!(language, "{name}: no more calls", "{name}：没有更多调用"),
    });
    [say!(language, "At tool call {number}.", "在第 {number} 次工具调用。")].into_iter().chain(calls).collect()
}
