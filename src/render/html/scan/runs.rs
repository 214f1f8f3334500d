//! The table of runs, with its filters.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::Way;
use crate::model::{Language, duration, grouped, say, wire_name};
use crate::redact::printable;
use crate::render::html::message;
use crate::render::words::Tone;
use crate::report::Digest;

const FILTERS: [&str; 3] = ["project", "model", "verdict"];

/// In the order of [`FILTERS`].
pub fn filter_keys(run: &Digest) -> [String; 3] {
    let shown = |name: Option<&str>| printable(name.filter(|name| !name.is_empty()).unwrap_or("–")).to_string();
    [shown(run.project.as_deref()), shown(run.model.as_deref()), wire_name(&run.status)]
}

pub fn table(runs: &[&Digest], total: usize, way_to: &dyn Fn(&Digest) -> Way, language: Language) -> Markup {
    let has_cost = runs.iter().any(|run| run.has_prices);
    let columns = language
        .pick(["Verdict", "Run", "Day", "Time", "Tokens", "Cost"], ["结论", "运行", "日期", "时长", "Token", "费用"]);
    let columns = if has_cost { &columns[..] } else { &columns[..5] };
    html! {
        section #worst {
            div.toolbar { h2 { (language.pick("Worst runs", "最差的运行")) " " small #matching role="status" {} } (filters(runs, language)) }
            table.stacks #runs {
                thead { tr { @for (index, column) in columns.iter().enumerate() { th.number[index > 1] { button { (column) } } } } }
                tbody { @for run in runs { (row(run, &way_to(run), columns, language)) } }
            }
            button #more hidden { (language.pick("Show more", "显示更多")) }
            @if runs.len() < total {
                @let count = grouped(runs.len() as u64);
                p.soft { (say!(language, "Only the worst {count} runs are listed. For others, give the command a filter.", "仅列出最差的 {count} 次运行；如需其他运行，请给命令加上筛选。")) }
            }
        }
    }
}

fn filters(runs: &[&Digest], language: Language) -> Markup {
    let mut choices: [BTreeMap<String, String>; 3] = Default::default();
    for run in runs {
        let [project, model, verdict] = filter_keys(run);
        choices[0].insert(project.clone(), project);
        choices[1].insert(model.clone(), model);
        choices[2].insert(verdict, Tone::from(run.status).name(language).into());
    }
    let labels = language.pick(["Project", "Model", "Verdict"], ["项目", "模型", "结论"]);
    html! {
        @for ((name, label), choices) in FILTERS.iter().zip(labels).zip(choices) {
            label { (label) select name=(name) {
                option value="" { (language.pick("all", "全部")) }
                @for (key, choice) in choices { option value=(key) { (choice) } }
            } }
        }
    }
}

fn row(run: &Digest, way: &Way, columns: &[&str], language: Language) -> Markup {
    let [project, model, verdict] = filter_keys(run);
    let (day, tokens) = (run.day().map(|day| day.to_string()), run.totals.tokens.total());
    let figures = [
        (run.ended_at.unwrap_or_default() as f64, day.unwrap_or_default()),
        (run.working_time.0, duration(run.working_time)),
        (tokens as f64, if tokens > 0 { grouped(tokens) } else { "–".into() }),
        (run.cost.priced, run.cost.figure().get(language).to_owned()),
    ];
    html! {
        tr data-project=(project) data-model=(model) data-verdict=(verdict) {
            td data-key=(run.status as u8) { span class={ "badge " (verdict) } { (Tone::from(run.status).sign()) " " (Tone::from(run.status).name(language)) } }
            td.lead {
                @match way {
                    Way::Link(target) => a.name href=(target) { (printable(&run.name)) },
                    Way::Command(_) => span.name { (printable(&run.name)) },
                }
                " " small { (project) " · " (model) }
                @if let Some(reason) = &run.reason { div { (message(reason.get(language))) } }
                @if let Way::Command(command) = way { code.command { (printable(command)) } }
            }
            @for (column, (key, figure)) in columns[2..].iter().zip(figures) { td.number data-key=(key) data-name=(column) { (figure) } }
        }
    }
}
