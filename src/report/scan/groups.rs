//! Runs side by side: by project, model, agent, time or label.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use schemars::JsonSchema;
use serde::Serialize;

use super::Digest;
use crate::analysis::Totals;
use crate::model::Millis;
use crate::rules::VerdictStatus;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Grouping {
    Project,
    Model,
    Agent,
    Day,
    Week,
    Label,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Group {
    /// Null for the runs that have none. A week is `2026-W52`, and a label is `name=value`.
    pub key: Option<String>,
    pub runs: usize,
    pub verdicts: BTreeMap<VerdictStatus, usize>,
    /// Runs whose agent was sent back to its work.
    pub sent_back: usize,
    /// Those of them that ended as `pass` or `warn`.
    pub mended: usize,
    /// Of the time in which a turn was open.
    pub median_time_ms: Millis,
    /// Of the runs that reported any; null if none did.
    pub median_tokens: Option<f64>,
    pub totals: Totals,
}

impl Digest {
    /// The UTC day on which it ended.
    pub fn day(&self) -> Option<Date> {
        Some(Offset::UTC.to_datetime(Timestamp::from_millisecond(self.ended_at?).ok()?).date())
    }
}

impl Grouping {
    /// A run is in one group, but for its labels, each of which puts it in one.
    fn keys(self, run: &Digest) -> Vec<Option<String>> {
        let key = match self {
            Self::Project => run.project.clone(),
            Self::Model => run.model.as_deref().map(str::to_owned),
            Self::Agent => Some(run.source.to_string()),
            Self::Day => run.day().map(|day| day.to_string()),
            Self::Week => run.day().map(|day| day.strftime("%G-W%V").to_string()),
            Self::Label if run.labels.is_empty() => None,
            Self::Label => return run.labels.iter().cloned().map(Some).collect(),
        };
        vec![key]
    }
}

impl Group {
    pub fn all(runs: &[&Digest], by: Grouping) -> Vec<Self> {
        let mut members: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for run in runs {
            by.keys(run).into_iter().for_each(|key| members.entry(key).or_default().push(*run));
        }
        let mut groups: Vec<_> = members.into_iter().map(|(key, runs)| Self::of(key, &runs)).collect();
        groups.sort_by_key(|group| group.key.is_none());
        groups
    }

    pub fn of(key: Option<String>, runs: &[&Digest]) -> Self {
        let tokens = runs.iter().map(|run| run.totals.tokens.total()).filter(|tokens| *tokens > 0);
        Self {
            key,
            runs: runs.len(),
            verdicts: super::verdicts(runs),
            sent_back: runs.iter().filter(|run| run.was_sent_back).count(),
            mended: runs.iter().filter(|run| run.was_mended()).count(),
            median_time_ms: Millis(median(runs.iter().map(|run| run.working_time.0)).unwrap_or_default()),
            median_tokens: median(tokens.map(|tokens| tokens as f64)),
            totals: super::totals(runs.iter().copied()),
        }
    }
}

/// Of an even number, halfway between the middle two, as in SQL.
fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    let last = values.len().checked_sub(1)?;
    Some(values[last / 2].midpoint(values[last.div_ceil(2)]))
}
