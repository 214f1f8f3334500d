//! One session of a scan.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;

use crate::analysis::{Cost, Outcome, Stats, Totals};
use crate::model::{CheckType, Millis, Selection, Time};
use crate::records::{Check, CheckState, FailingTest};
use crate::redact::Redacted;
use crate::report::{Report, SessionInfo, Subagent};
use crate::rules::Verdict;

/// A line of `scan --format ndjson`. `stats` is the session's own, so it can be summed over all rows.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ScanRow {
    /// `dsh`, `claude-code` or `codex`; `unknown` for a report of release 0.1.0.
    pub source: Redacted,
    /// The root's log or report, as it was found.
    pub path: String,
    /// A subagent's row follows its root's.
    pub subagent: bool,
    pub title: Option<Redacted>,
    /// The start of the first prompt.
    pub task: Option<Redacted>,
    /// Of the last request.
    pub model: Option<Redacted>,
    pub labels: BTreeMap<Redacted, Redacted>,
    pub session: SessionInfo,
    pub outcome: Outcome,
    pub stats: Stats,
    /// Null for a subagent in a stored report, which judges only the whole run.
    pub verdict: Option<Verdict>,
    /// With its subagents; null in a subagent's own row.
    pub totals: Option<Totals>,
    /// The time in which a turn was open.
    pub working_time_ms: Millis,
    /// How often the agent was sent back to its work.
    pub sent_back: u64,
    /// The checks in the workspace that were left failed or killed. A run's include its subagents'.
    pub failing_commands: BTreeSet<String>,
    /// The tests that those checks named.
    pub failing_tests: BTreeSet<String>,
    /// Of `stats`; null if no price is set.
    pub cost: Option<Cost>,
    /// The workspace's whole path, where the scan can tell it.
    #[serde(skip)]
    pub folder: Option<String>,
    /// `changes.project`, which is the same in each checkout of a project.
    #[serde(skip)]
    pub(super) project_hash: Option<String>,
    /// `failing_commands`, by what each runs.
    #[serde(skip)]
    pub(super) spellings: BTreeMap<String, String>,
    #[serde(skip)]
    pub(super) failures_by_tool: BTreeMap<Redacted, u64>,
}

impl ScanRow {
    /// The row of a report's root session.
    pub fn of(report: &Report, path: &str, subagent: bool) -> Self {
        let is_failing =
            |check: &&Check| matches!(check.state, CheckState::Failed | CheckState::Killed) && check.counts();
        let failing = || report.checks.iter().filter(is_failing);
        let tests = failing().filter(|check| check.has_type(CheckType::Test)).flat_map(|check| &check.failing);
        Self {
            source: report.source.clone().unwrap_or("unknown".into()),
            path: path.into(),
            subagent,
            title: report.overview.title.clone(),
            task: report.overview.task.clone(),
            model: report.overview.model.clone(),
            labels: report.labels.clone(),
            session: report.session.clone(),
            outcome: report.outcome.clone(),
            stats: report.stats.clone(),
            verdict: Some(report.verdict.clone()),
            totals: (!subagent).then(|| report.totals.clone()),
            working_time_ms: report.working_time(),
            sent_back: report.sent_back,
            failing_commands: failing().map(|check| check.command.to_string()).collect(),
            folder: None,
            project_hash: report.changes.as_ref().and_then(|changes| changes.project.clone()),
            spellings: failing().map(|check| (what_it_runs(check), check.command.to_string())).collect(),
            failing_tests: tests.map(FailingTest::name).collect(),
            cost: own_cost(&report.stats, report),
            failures_by_tool: report.overview.failures_by_tool.clone(),
        }
    }

    /// The rows of a stored report: the run's, and then its subagents'.
    pub fn all_of_stored(report: &Report, path: &str) -> Vec<Self> {
        let root = Self::of(report, path, false);
        let mut rows: Vec<_> = report.subagents.iter().map(|subagent| root.below(subagent, report)).collect();
        rows.insert(0, root);
        rows
    }

    fn below(&self, subagent: &Subagent, report: &Report) -> Self {
        let Subagent { id, parent, label, outcome, stats, turns } = subagent;
        let busiest_model = stats.tokens_by_model.iter().max_by_key(|(_, usage)| usage.total());
        Self {
            source: self.source.clone(),
            path: self.path.clone(),
            subagent: true,
            title: label.clone(),
            task: None,
            model: busiest_model.map(|(model, _)| model.clone()),
            labels: self.labels.clone(),
            session: SessionInfo { id: id.clone(), parent_session: parent.clone(), ..SessionInfo::default() },
            outcome: outcome.clone(),
            stats: stats.clone(),
            verdict: None,
            totals: None,
            working_time_ms: Millis(turns.iter().filter_map(|turn| turn.latency_ms).map(|time| time.0).sum()),
            sent_back: 0,
            failing_commands: BTreeSet::new(),
            folder: None,
            project_hash: None,
            spellings: BTreeMap::new(),
            failing_tests: BTreeSet::new(),
            cost: own_cost(stats, report),
            // A report has only these of a subagent's failed calls by tool.
            failures_by_tool: stats.by_tool.iter().map(|(name, tool)| (name.clone(), tool.errors)).collect(),
        }
    }

    /// What `--since`, `--until` and the days go by.
    pub fn ended_at(&self) -> Option<Time> {
        self.session.ended_at.or(self.session.created_at)
    }
}

/// The same for `npm t` and `npm run test`, or `pytest -q` and `python -m pytest`.
fn what_it_runs(check: &Check) -> String {
    let Some(scope) = &check.scope else { return check.command.to_string() };
    let selection = Selection { unknown: Vec::new(), ..scope.selection.clone() };
    format!("{} {}", scope.runner, serde_json::json!(selection))
}

fn own_cost(stats: &Stats, report: &Report) -> Option<Cost> {
    report.totals.cost.is_some().then(|| Cost::of([stats], &report.prices))
}
