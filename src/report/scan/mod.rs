//! Many runs: one row for each session, and the sums over them.

mod digest;
mod groups;
mod projects;
mod row;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::value::RawValue;

pub use digest::Digest;
pub use groups::{Group, Grouping};
pub use projects::tell_projects_apart;
pub use row::ScanRow;

use crate::analysis::{Cost, Totals};
use crate::model::Usage;
use crate::options::GateId;
use crate::redact::Redacted;
use crate::rules::{Verdict, VerdictStatus};

const WORST_RUNS: usize = 10;

/// A run is a root session with its subagents.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ScanSummary<'a> {
    pub schema_version: u32,
    pub runs: usize,
    pub sessions: usize,
    pub verdicts: BTreeMap<VerdictStatus, usize>,
    pub totals: Totals,
    /// What `groups` goes by.
    pub by: Option<Grouping>,
    /// In the order of their keys; empty without `--by`.
    pub groups: Vec<Group>,
    /// The checks that runs left failing, the commonest first. The spellings of one command count together.
    pub failing_commands: Vec<Failure<'a>>,
    /// The tests that those checks named, the commonest first.
    pub failing_tests: Vec<Failure<'a>>,
    /// How many runs each gate fired in, the commonest first.
    pub findings: Vec<Counted<&'a GateId>>,
    /// Failed calls, the most first.
    pub failing_tools: Vec<Counted<&'a Redacted>>,
    pub tokens_by_model: BTreeMap<&'a Redacted, Usage>,
    /// Empty if no price is set.
    pub cost_by_model: BTreeMap<&'a Redacted, Cost>,
    /// The worst 10, and the worst 5 that warned.
    pub worst_runs: Vec<WorstRun<'a>>,
    #[serde(flatten)]
    pub search: &'a Search,
}

/// How the runs were found.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Search {
    pub looked_in: Vec<String>,
    /// As flags, with each time written out.
    pub filters: Vec<String>,
    /// Runs that were found, and did not match the filters.
    pub filtered_out: usize,
    /// Each file that could not be read, with the cause.
    pub unreadable: Vec<String>,
    /// Each run that was found with two verdicts, of which the worse counts.
    pub disagreements: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Counted<T> {
    pub name: T,
    pub count: u64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Failure<'a> {
    pub name: &'a str,
    /// Runs that ended with it failing.
    pub count: u64,
    pub projects: BTreeSet<&'a String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct WorstRun<'a> {
    pub id: &'a Redacted,
    #[schemars(with = "Verdict")]
    pub verdict: &'a RawValue,
    pub command: String,
    #[serde(skip)]
    pub run: &'a Digest,
}

fn ranked<T: Ord>(counts: impl Iterator<Item = (T, u64)>) -> Vec<Counted<T>> {
    let mut sums = BTreeMap::new();
    counts.filter(|(_, count)| *count > 0).for_each(|(name, count)| *sums.entry(name).or_default() += count);
    let mut ranked: Vec<_> = sums.into_iter().map(|(name, count)| Counted { name, count }).collect();
    ranked.sort_by_key(|entry| Reverse(entry.count));
    ranked
}

/// `names_of` gives what each failure is, and how that run spelled it. The shortest spelling names it.
fn failures<'a, N>(runs: &[&'a Digest], names_of: impl Fn(&'a Digest) -> N) -> Vec<Failure<'a>>
where
    N: Iterator<Item = (&'a String, &'a String)>,
{
    let mut by_name = BTreeMap::new();
    for run in runs {
        for (key, name) in names_of(run) {
            let failure = by_name.entry(key).or_insert(Failure { name, count: 0, projects: BTreeSet::new() });
            failure.name = std::cmp::min_by_key(failure.name, name, |name| (name.len(), *name));
            failure.count += 1;
            failure.projects.extend(&run.project);
        }
    }
    let mut failures: Vec<_> = by_name.into_values().collect();
    failures.sort_by_key(|failure| (Reverse(failure.count), failure.name));
    failures
}

/// The runs among them, the worst first, and of equals the newest.
pub fn worst_first(found: &[Digest]) -> Vec<&Digest> {
    let mut runs: Vec<_> = found.iter().filter(|digest| digest.is_run).collect();
    runs.sort_by_key(|run| (run.status, Reverse((run.failed_findings, run.ended_at))));
    runs
}

/// The first `most` of runs in that order. Those that warned were let through, so half as many of them are always listed.
pub fn worst<'a>(runs: &[&'a Digest], most: usize) -> Vec<&'a Digest> {
    let warned = runs.iter().enumerate().filter(|(_, run)| run.status == VerdictStatus::Warn).take(most / 2);
    runs.iter().take(most).chain(warned.filter(|(place, _)| *place >= most).map(|(_, run)| run)).copied().collect()
}

fn verdicts(runs: &[&Digest]) -> BTreeMap<VerdictStatus, usize> {
    let statuses = [VerdictStatus::Fail, VerdictStatus::Unknown, VerdictStatus::Warn, VerdictStatus::Pass];
    statuses.map(|status| (status, runs.iter().filter(|run| run.status == status).count())).into()
}

/// If any of them has prices, those with none count as unpriced.
fn totals<'a>(found: impl Iterator<Item = &'a Digest> + Clone) -> Totals {
    let mut sum = Totals::default();
    for Digest { totals, .. } in found.clone() {
        sum.steps = sum.steps.saturating_add(totals.steps);
        sum.tool_calls = sum.tool_calls.saturating_add(totals.tool_calls);
        sum.tool_failures = sum.tool_failures.saturating_add(totals.tool_failures);
        sum.tokens = sum.tokens + totals.tokens;
    }
    if found.clone().any(|digest| digest.has_prices) {
        sum.cost = Some(Cost::sum(found.map(|digest| &digest.cost)));
    }
    sum
}

impl<'a> ScanSummary<'a> {
    pub fn of(found: &'a [Digest], by: Option<Grouping>, search: &'a Search) -> Self {
        let (runs, totals) = (worst_first(found), totals(found.iter()));
        let mut by_model: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for share in found.iter().flat_map(|digest| &digest.models) {
            by_model.entry(&share.model).or_default().push(share);
        }
        let mut cost_by_model = BTreeMap::new();
        if totals.cost.is_some() {
            let costs =
                by_model.iter().map(|(model, shares)| (*model, Cost::sum(shares.iter().map(|share| &share.cost))));
            cost_by_model.extend(costs);
        }
        let worst = worst(&runs, WORST_RUNS).into_iter().filter(|run| run.status != VerdictStatus::Pass);
        let failed_calls = found.iter().flat_map(|digest| &digest.failures_by_tool);
        Self {
            schema_version: 1,
            runs: runs.len(),
            sessions: found.iter().map(|digest| digest.sessions).sum(),
            verdicts: verdicts(&runs),
            totals,
            by,
            groups: by.map(|by| Group::all(&runs, by)).unwrap_or_default(),
            failing_commands: failures(&runs, |run| run.failing_commands.iter().map(|(key, name)| (key, name))),
            failing_tests: failures(&runs, |run| run.failing_tests.iter().map(|name| (name, name))),
            findings: ranked(runs.iter().flat_map(|run| &run.gates).map(|gate| (gate, 1))),
            failing_tools: ranked(failed_calls.map(|(tool, count)| (tool, *count))),
            tokens_by_model: by_model
                .iter()
                .map(|(model, shares)| (*model, shares.iter().map(|share| share.tokens).sum()))
                .collect(),
            cost_by_model,
            worst_runs: worst
                .map(|run| WorstRun {
                    id: &run.id,
                    verdict: &run.verdict,
                    command: Digest::command(Path::new(&run.path)),
                    run,
                })
                .collect(),
            search,
        }
    }
}
