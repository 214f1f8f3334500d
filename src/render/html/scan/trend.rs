//! Runs over time, as bars of verdicts.

use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::Date;
use maud::{Markup, html};

use super::runs::filter_keys;
use crate::model::{Language, say, wire_name};
use crate::render::scan::{run_count, shares};
use crate::render::words::Tone;
use crate::report::{Digest, Group};

/// With more days than this, a bar is a week.
const MAX_BARS: usize = 60;

pub fn chart(runs: &[&Digest], language: Language) -> Markup {
    let days = || runs.iter().filter_map(|run| run.day());
    let Some((first, last)) = days().min().zip(days().max()) else { return html! {} };
    let is_weekly = first.series(1.day()).nth(MAX_BARS).is_some_and(|day| day <= last);
    let start_of = |day: Date| {
        if is_weekly { day.saturating_sub(day.weekday().to_monday_zero_offset().days()) } else { day }
    };
    let step = if is_weekly { -7 } else { -1 }.days();
    let starts = start_of(last).series(step).take(MAX_BARS).take_while(|start| *start >= start_of(first));
    let mut bars: BTreeMap<Date, Vec<&Digest>> = starts.map(|start| (start, Vec::new())).collect();
    for run in runs {
        if let Some(bar) = run.day().and_then(|day| bars.get_mut(&start_of(day))) {
            bar.push(run);
        }
    }
    let tallest = bars.values().map(Vec::len).max().unwrap_or(1);
    let top = run_count(tallest, language);
    let title = if is_weekly {
        language.pick("Verdicts by week", "每周结论")
    } else {
        language.pick("Verdicts by day", "每日结论")
    };
    html! {
        section #trend {
            h2 { (title) " " small { (say!(language, "UTC · the tallest bar is {top}", "UTC · 最高为 {top}")) } }
            div.bars { @for (start, runs) in &bars { (bar(*start, runs, tallest, language)) } }
            div.ends { @for start in [bars.keys().next(), bars.keys().skip(1).next_back()].into_iter().flatten() { span { (start) } } }
            div.legend { @for status in Group::of(None, &[]).verdicts.into_keys() { span class=(wire_name(&status)) { i {} (Tone::from(status).sign()) " " (Tone::from(status).name(language)) } } }
        }
    }
}

/// It has a part for each project, model and verdict, so that the filters can pick them out.
fn bar(start: Date, runs: &[&Digest], tallest: usize, language: Language) -> Markup {
    let mut parts: BTreeMap<_, usize> = BTreeMap::new();
    for run in runs {
        *parts.entry((run.status, filter_keys(run))).or_default() += 1;
    }
    let label = format!("{start}: {}", shares(&Group::of(None, runs).verdicts, language));
    html! {
        div.bar role="img" aria-label=(label) title=(label) {
            @for ((_, [project, model, verdict]), count) in &parts {
                i class=(verdict) data-project=(project) data-model=(model) data-verdict=(verdict)
                    style=(format!("height:{:.3}%", *count as f64 * 100.0 / tallest as f64)) {}
            }
        }
    }
}
