//! The figures at the top, for all runs and for each choice of the filters.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};

use super::runs::filter_keys;
use crate::analysis::Totals;
use crate::model::{Language, duration, grouped, wire_name};
use crate::redact::printable;
use crate::render::scan::{mended, percent, run_count};
use crate::render::words::{Heading, Tone, status_word};
use crate::report::{Digest, Group};

pub fn figures(group: &Group, totals: &Totals, language: Language) -> Markup {
    let figures = [
        (language.pick("Mended when sent back", "退回后修复"), mended(group, language)),
        (language.pick("Median time", "时长中位数"), Some(duration(group.median_time_ms))),
        (Heading::Tokens.get(language), Some(grouped(totals.tokens.total()))),
        (Heading::Cost.get(language), totals.cost.as_ref().map(|cost| cost.phrase().get(language).to_owned())),
    ];
    html! {
        h1 { (run_count(group.runs, language)) }
        @if group.runs > 0 {
            dl {
                @for (status, count) in &group.verdicts { div class=(wire_name(status)) {
                    dt { (Tone::from(*status).sign()) " " (status_word(*status, language)) }
                    dd.tone { (percent(*count, group.runs)) " " small { (grouped(*count as u64)) } }
                } }
                @for (name, value) in figures { @if let Some(value) = value { div { dt { (name) } dd { (printable(&value)) } } } }
            }
        }
    }
}

/// One template for each set of runs that the filters can pick, the largest first, so that the script needs no sums.
/// Each names all that its runs have in common. The filters offer only the projects of `listed`.
pub fn templates(runs: &[&Digest], listed: &[&Digest], language: Language) -> Markup {
    let offered: BTreeSet<_> = listed.iter().map(|run| filter_keys(run)[0].clone()).collect();
    let keys: Vec<_> = runs.iter().map(|run| filter_keys(run)).collect();
    let mut sets: BTreeMap<[Option<&String>; 3], Vec<usize>> = BTreeMap::new();
    for (place, [project, model, verdict]) in keys.iter().enumerate() {
        for project in [None].into_iter().chain(offered.get(project).map(Some)) {
            for choice in [[None, None], [Some(model), None], [None, Some(verdict)], [Some(model), Some(verdict)]] {
                sets.entry([project, choice[0], choice[1]]).or_default().push(place);
            }
        }
    }
    let in_common = |places: &[usize]| {
        let first = &keys[places[0]];
        [0, 1, 2].map(|filter| places.iter().all(|at| keys[*at][filter] == first[filter]).then_some(&first[filter]))
    };
    let distinct: BTreeMap<_, _> = sets.into_values().map(|places| (in_common(&places), places)).collect();
    let mut distinct = Vec::from_iter(distinct);
    distinct.sort_by_key(|(_, places)| std::cmp::Reverse(places.len()));
    let of = |places: &[usize]| {
        let group = Group::of(None, &places.iter().map(|at| runs[*at]).collect::<Vec<_>>());
        figures(&group, &group.totals, language)
    };
    html! {
        @for ([project, model, verdict], places) in distinct {
            template.totals data-project=[project] data-model=[model] data-verdict=[verdict] { (of(&places)) }
        }
        template #no-totals { (of(&[])) }
    }
}
