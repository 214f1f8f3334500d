//! Many runs: one row for each session, and the sums over them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Report, SessionInfo};
use crate::analysis::{Outcome, Stats, Totals};
use crate::model::{Usage, iso_time};
use crate::options::GateId;
use crate::redact::Redacted;
use crate::rules::{Level, Verdict, VerdictStatus};

const WORST_RUNS: usize = 10;

/// A line of `scan --format ndjson`. `stats` is the session's own, so it can be summed over all rows.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ScanRow {
    /// `dsh`, `claude-code` or `codex`.
    pub source: &'static str,
    /// The root's log, as it was found.
    pub path: String,
    /// A subagent's row follows its root's.
    pub subagent: bool,
    pub title: Option<Redacted>,
    pub model: Option<Redacted>,
    pub session: SessionInfo,
    pub outcome: Outcome,
    pub stats: Stats,
    pub verdict: Verdict,
    /// With its subagents; null in a subagent's own row.
    pub totals: Option<Totals>,
    #[serde(skip)]
    pub failures_by_tool: BTreeMap<Redacted, u64>,
    #[serde(skip)]
    pub tokens_by_model: BTreeMap<Redacted, Usage>,
}

impl ScanRow {
    pub fn of(
        report: Report,
        source: &'static str,
        path: &str,
        subagent: bool,
        tokens_by_model: BTreeMap<Redacted, Usage>,
    ) -> Self {
        let Report { session, outcome, stats, verdict, totals, overview, .. } = report;
        let (title, model, failures_by_tool) = (overview.title, overview.model, overview.failures_by_tool);
        Self {
            source,
            path: path.into(),
            subagent,
            title,
            model,
            session,
            outcome,
            stats,
            verdict,
            totals: (!subagent).then_some(totals),
            failures_by_tool,
            tokens_by_model,
        }
    }

    pub fn day(&self) -> Option<String> {
        Some(iso_time(self.session.started_at.or(self.session.created_at)?).get(..10)?.to_owned())
    }

    /// The command that opens the run.
    pub fn command(&self) -> String {
        format!("dsh-inquest audit '{}'", self.path.replace('\'', r"'\''"))
    }
}

/// A run is a root session with its subagents.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ScanSummary<'a> {
    pub schema_version: u32,
    pub runs: usize,
    pub sessions: usize,
    pub verdicts: BTreeMap<VerdictStatus, usize>,
    pub totals: Totals,
    /// How many runs each gate fired in, the commonest first.
    pub findings: Vec<Counted<GateId>>,
    /// Failed calls, the most first.
    pub failing_tools: Vec<Counted<&'a Redacted>>,
    pub tokens_by_model: BTreeMap<&'a Redacted, Usage>,
    pub worst_runs: Vec<WorstRun<'a>>,
    /// Each file that could not be read, with the cause.
    pub unreadable: &'a [String],
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Counted<T> {
    pub name: T,
    pub count: u64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct WorstRun<'a> {
    pub id: &'a Redacted,
    pub verdict: &'a Verdict,
    pub command: String,
}

fn ranked<T: Ord>(counts: impl Iterator<Item = (T, u64)>) -> Vec<Counted<T>> {
    let mut sums = BTreeMap::new();
    counts.filter(|(_, count)| *count > 0).for_each(|(name, count)| *sums.entry(name).or_default() += count);
    let mut ranked: Vec<_> = sums.into_iter().map(|(name, count)| Counted { name, count }).collect();
    ranked.sort_by_key(|entry| std::cmp::Reverse(entry.count));
    ranked
}

/// The root rows, the worst first, and of equals the newest.
pub fn worst_first(rows: &[ScanRow]) -> Vec<&ScanRow> {
    let mut runs: Vec<_> = rows.iter().filter(|row| !row.subagent).collect();
    runs.sort_by_key(|row| {
        (
            row.verdict.status,
            std::cmp::Reverse((
                row.verdict.findings.iter().filter(|finding| finding.level == Level::Fail).count(),
                row.session.ended_at,
            )),
        )
    });
    runs
}

impl<'a> ScanSummary<'a> {
    pub fn of(rows: &'a [ScanRow], unreadable: &'a [String]) -> Self {
        let runs = worst_first(rows);
        let statuses = [VerdictStatus::Fail, VerdictStatus::Unknown, VerdictStatus::Warn, VerdictStatus::Pass];
        let gates_of = |row: &ScanRow| {
            row.verdict
                .findings
                .iter()
                .filter(|finding| finding.level != Level::Off)
                .map(|finding| (finding.gate.clone(), 1))
                .collect::<BTreeMap<_, _>>()
        };
        let mut tokens_by_model: BTreeMap<_, Usage> = BTreeMap::new();
        for (model, usage) in rows.iter().flat_map(|row| &row.tokens_by_model) {
            tokens_by_model.entry(model).and_modify(|sum| *sum = *sum + *usage).or_insert(*usage);
        }
        let worst = runs.iter().take(WORST_RUNS).filter(|row| row.verdict.status != VerdictStatus::Pass);
        Self {
            schema_version: 1,
            runs: runs.len(),
            sessions: rows.len(),
            verdicts: statuses
                .map(|status| (status, runs.iter().filter(|row| row.verdict.status == status).count()))
                .into(),
            totals: Totals::of(rows.iter().map(|row| &row.stats)),
            findings: ranked(runs.iter().flat_map(|row| gates_of(row))),
            failing_tools: ranked(
                rows.iter().flat_map(|row| &row.failures_by_tool).map(|(tool, count)| (tool, *count)),
            ),
            tokens_by_model,
            worst_runs: worst
                .map(|row| WorstRun { id: &row.session.id, verdict: &row.verdict, command: row.command() })
                .collect(),
            unreadable,
        }
    }
}
