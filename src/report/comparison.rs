//! What differs between two runs. It is made from their reports alone, so either may be a stored one.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{EventDetail, Report};
use crate::analysis::{Status, Totals};
use crate::model::{CheckType, Millis};
use crate::records::Check;
use crate::redact::Redacted;
use crate::rules::{Finding, Signal, VerdictStatus};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Comparison<'a> {
    pub schema_version: u32,
    pub a: Side<'a>,
    pub b: Side<'a>,
    pub findings: Changed<&'a Finding>,
    pub signals: Changed<&'a Signal>,
    /// Every check of either run.
    pub checks: Vec<Pair<Option<&'a Check>>>,
    /// The root sessions' tools whose counts differ.
    pub tools: Vec<ToolPair<'a>>,
    /// The first tool call at which the runs part; null if they do not, as far as `calls_compared` goes.
    pub divergence: Option<Divergence<'a>>,
    pub calls_compared: usize,
    /// False if a trimmed list of events ended before the runs parted.
    pub all_calls_compared: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Side<'a> {
    pub id: &'a Redacted,
    pub verdict: VerdictStatus,
    pub outcome: Status,
    /// With its subagents, like `totals`.
    pub duration_ms: Millis,
    /// The same without the idle time between turns.
    pub working_time_ms: Millis,
    pub totals: &'a Totals,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Changed<T> {
    /// Only in `b`.
    pub gained: Vec<T>,
    /// Only in `a`.
    pub lost: Vec<T>,
    /// In both, as `b` has them.
    pub kept: Vec<T>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct Pair<T> {
    pub a: T,
    pub b: T,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ToolPair<'a> {
    pub name: &'a Redacted,
    pub calls: Pair<u64>,
    pub failed: Pair<u64>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Divergence<'a> {
    /// From 1.
    pub call: usize,
    /// Null for a run that made no more calls.
    pub a: Option<Call<'a>>,
    pub b: Option<Call<'a>>,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Call<'a> {
    pub seq: u64,
    pub tool: &'a Redacted,
    pub args_summary: &'a Redacted,
}

impl Call<'_> {
    /// Key order and the model's own description of a command make no other call.
    fn is_like(&self, other: &Self) -> bool {
        let meaning = |summary: &str| {
            let mut arguments = serde_json::from_str(summary).unwrap_or_else(|_| Value::from(summary));
            arguments.as_object_mut().map(|fields| fields.shift_remove("description"));
            arguments
        };
        self.tool == other.tool && meaning(self.args_summary) == meaning(other.args_summary)
    }
}

/// The calls before any gap in the list, and whether those are all.
fn first_calls(report: &Report) -> (Vec<Call<'_>>, bool) {
    let unbroken = report.events_truncated.map_or(report.events.len(), |_| report.events.len() / 2);
    let calls = report.events[..unbroken].iter().filter_map(|event| match &event.detail {
        EventDetail::ToolCall { tool, args_summary, .. } => Some(Call { seq: event.seq, tool, args_summary }),
        _ => None,
    });
    (calls.collect(), report.events_truncated.is_none())
}

impl<'a, T> Changed<&'a T> {
    fn between<K: Ord>(a: &'a [T], b: &'a [T], key: impl Fn(&'a T) -> K) -> Self {
        let (in_a, in_b): (BTreeSet<_>, BTreeSet<_>) = (a.iter().map(&key).collect(), b.iter().map(&key).collect());
        let (kept, gained) = b.iter().partition(|item| in_a.contains(&key(item)));
        Self { gained, lost: a.iter().filter(|item| !in_b.contains(&key(item))).collect(), kept }
    }
}

impl<'a> Comparison<'a> {
    pub fn of(a: &'a Report, b: &'a Report) -> Self {
        let side = |report: &'a Report| Side {
            id: &report.session.id,
            verdict: report.verdict.status,
            outcome: report.outcome.status,
            duration_ms: report.overview.run_duration_ms,
            working_time_ms: report.working_time(),
            totals: &report.totals,
        };
        let mut checks: IndexMap<(CheckType, String), Pair<Option<&Check>>> = IndexMap::new();
        a.checks.iter().for_each(|check| checks.entry((check.check_type, check.name())).or_default().a = Some(check));
        b.checks.iter().for_each(|check| checks.entry((check.check_type, check.name())).or_default().b = Some(check));
        let both = |read: &dyn Fn(&Report) -> Option<u64>| Pair {
            a: read(a).unwrap_or_default(),
            b: read(b).unwrap_or_default(),
        };
        let tools =
            a.stats.by_tool.keys().chain(b.stats.by_tool.keys()).collect::<BTreeSet<_>>().into_iter().map(|name| {
                ToolPair {
                    name,
                    calls: both(&|report| Some(report.stats.by_tool.get(name)?.calls)),
                    failed: both(&|report| report.overview.failures_by_tool.get(name).copied()),
                }
            });
        let ((a_calls, a_whole), (b_calls, b_whole)) = (first_calls(a), first_calls(b));
        let alike = a_calls.iter().zip(&b_calls).take_while(|(a, b)| a.is_like(b)).count();
        let (a_next, b_next) = (a_calls.get(alike).copied(), b_calls.get(alike).copied());
        let can_tell = (a_next.is_some() || a_whole) && (b_next.is_some() || b_whole);
        // A duplicate's id ends in a seq, which says nothing across runs.
        let signal_key = |signal: &'a Signal| {
            if signal.rule == "duplicate-tool-call" { signal.id.trim_end_matches(char::is_numeric) } else { &signal.id }
        };
        // A report of release 0.1.0 has only gates and sentences.
        let has_codes = [a, b].iter().flat_map(|report| &report.verdict.findings).all(|found| !found.code.is_empty());
        let finding_key =
            |finding: &'a Finding| (&finding.gate, has_codes.then_some((&finding.code, &finding.subject)));
        Self {
            schema_version: 1,
            a: side(a),
            b: side(b),
            findings: Changed::between(&a.verdict.findings, &b.verdict.findings, finding_key),
            signals: Changed::between(&a.signals, &b.signals, signal_key),
            checks: checks.into_values().collect(),
            tools: tools.filter(|tool| tool.calls.a != tool.calls.b || tool.failed.a != tool.failed.b).collect(),
            divergence: (can_tell && a_next.or(b_next).is_some()).then_some(Divergence {
                call: alike + 1,
                a: a_next,
                b: b_next,
            }),
            calls_compared: alike,
            all_calls_compared: can_tell,
        }
    }
}
