//! The little that a scan holds on to for each run, since there may be tens of thousands.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::value::{RawValue, to_raw_value};

use super::ScanRow;
use crate::analysis::{Cost, Stats, Totals};
use crate::model::{Millis, Phrase, Time, Usage, ellipsized};
use crate::options::{GateId, Prices};
use crate::redact::{Redacted, one_line};
use crate::rules::{Level, VerdictStatus};

const NAME_CHARS: usize = 120;

#[derive(Debug)]
pub struct Digest {
    /// False for a subagent whose parent was not found. Only its figures count.
    pub is_run: bool,
    pub id: Redacted,
    pub path: String,
    /// Its title, or else the start of its prompt, or else its id.
    pub name: String,
    pub source: Redacted,
    /// Its folder's name, with more of the path if another project has that name.
    pub project: Option<String>,
    pub model: Option<Redacted>,
    /// Each as `name=value`.
    pub labels: Vec<String>,
    pub ended_at: Option<Time>,
    pub working_time: Millis,
    pub was_sent_back: bool,
    pub status: VerdictStatus,
    /// The worst finding that counts.
    pub reason: Option<Phrase>,
    pub totals: Totals,
    pub has_prices: bool,
    pub cost: Cost,
    pub(super) folder: Option<String>,
    pub(super) project_hash: Option<String>,
    pub(super) sessions: usize,
    /// As JSON, which is a fraction of its size in memory.
    pub(super) verdict: Box<RawValue>,
    pub(super) failed_findings: usize,
    pub(super) gates: Vec<GateId>,
    pub(super) failing_commands: Vec<(String, String)>,
    pub(super) failing_tests: Vec<String>,
    pub(super) failures_by_tool: Vec<(Redacted, u64)>,
    pub(super) models: Vec<ModelShare>,
}

#[derive(Debug)]
pub(super) struct ModelShare {
    pub model: Redacted,
    pub tokens: Usage,
    pub cost: Cost,
}

impl Digest {
    /// `rows` begins with the root's, which has a verdict.
    pub fn of(rows: &[ScanRow], prices: &Prices) -> Self {
        let (root, all_stats) = (&rows[0], || rows.iter().map(|row| &row.stats));
        let findings = root.verdict.iter().flat_map(|verdict| &verdict.findings);
        let findings = findings.filter(|finding| finding.level != Level::Off);
        let name = [&root.title, &root.task].into_iter().flatten().find(|name| !name.trim().is_empty());
        let failed_calls = rows.iter().flat_map(|row| &row.failures_by_tool).filter(|(_, count)| **count > 0);
        Self {
            is_run: !root.subagent,
            id: root.session.id.clone(),
            path: root.path.clone(),
            name: ellipsized(&one_line(name.unwrap_or(&root.session.id)), NAME_CHARS),
            source: root.source.clone(),
            project: root.session.cwd_name.as_deref().map(str::to_owned),
            folder: root.folder.clone(),
            project_hash: root.project_hash.clone(),
            model: root.model.clone(),
            labels: root.labels.iter().map(|(name, value)| format!("{name}={value}")).collect(),
            ended_at: root.ended_at(),
            working_time: root.working_time_ms,
            was_sent_back: root.sent_back > 0,
            status: root.verdict.as_ref().map_or(VerdictStatus::Unknown, |verdict| verdict.status),
            reason: findings.clone().next().map(|finding| finding.message.clone()),
            totals: Totals::of(all_stats()),
            has_prices: root.cost.is_some(),
            cost: Cost::of(all_stats(), prices),
            sessions: rows.len(),
            verdict: to_raw_value(&root.verdict).expect("a verdict has string keys"),
            failed_findings: findings.clone().filter(|finding| finding.level == Level::Fail).count(),
            gates: Vec::from_iter(findings.map(|finding| finding.gate.clone()).collect::<BTreeSet<_>>()),
            failing_commands: root.spellings.clone().into_iter().collect(),
            failing_tests: root.failing_tests.iter().cloned().collect(),
            failures_by_tool: failed_calls.map(|(tool, count)| (tool.clone(), *count)).collect(),
            models: model_shares(all_stats(), prices),
        }
    }

    /// It was sent back, and ended in a way that `check` accepts.
    pub fn was_mended(&self) -> bool {
        self.was_sent_back && matches!(self.status, VerdictStatus::Pass | VerdictStatus::Warn)
    }

    /// The command that opens the run at a path.
    pub fn command(path: &Path) -> String {
        format!("dsh-inquest audit '{}'", path.to_string_lossy().replace('\'', r"'\''"))
    }
}

fn model_shares<'a>(sessions: impl Iterator<Item = &'a Stats>, prices: &Prices) -> Vec<ModelShare> {
    let mut sums: BTreeMap<Option<&Redacted>, Usage> = BTreeMap::new();
    for stats in sessions {
        let known = stats.tokens_by_model.iter().map(|(model, tokens)| (Some(model), *tokens));
        for (model, tokens) in known.chain([(None, stats.tokens_of_no_model())]) {
            sums.entry(model).and_modify(|sum| *sum = *sum + tokens).or_insert(tokens);
        }
    }
    let share = |(model, tokens): (Option<&Redacted>, Usage)| {
        let tokens_by_model = model.map(|model| (model.clone(), tokens)).into_iter().collect();
        let cost = Cost::of([&Stats { tokens, tokens_by_model, ..Stats::default() }], prices);
        ModelShare { model: model.cloned().unwrap_or("unknown".into()), tokens, cost }
    };
    sums.into_iter().filter(|(_, tokens)| tokens.total() > 0).map(share).collect()
}
