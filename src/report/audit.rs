//! The audit's JSON, in the shape that dsh-session-audit gave it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::Report;
use crate::analysis::{At, Context, Cost, LargeResult, Status};
use crate::model::{CheckType, Counts, Doubt, Evidence, Millis, Usage, iso_time};
use crate::records::{AttemptRecord, Changes, CheckState, FailingTest};
use crate::redact::Redacted;
use crate::rules::{Signal, Verdict};

/// The session's own figures, but for `verification`, `verdict` and `totals`, which cover its subagents too.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Audit<'a> {
    pub schema_version: &'static str,
    /// The time of the last event.
    pub generated_at: String,
    pub verdict: &'a Verdict,
    pub session: AuditSession<'a>,
    pub execution: Execution<'a>,
    pub tools: Tools<'a>,
    /// Absent if the provider reported none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<Tokens>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<AuditContext<'a>>,
    pub signals: &'a [Signal],
    pub verification: Vec<Verification<'a>>,
    /// Only with `--explain`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uncounted_attempts: Option<&'a [AttemptRecord]>,
    pub changes: Option<&'a Changes>,
    #[serde(rename = "sent_back")]
    pub sent_back: u64,
    pub subagents: Vec<AuditSubagent<'a>>,
    pub totals: AuditTotals,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AuditSession<'a> {
    pub id: &'a Redacted,
    pub title: Option<&'a Redacted>,
    pub started_at: Option<String>,
    pub last_event_at: Option<String>,
    pub duration_ms: Millis,
    pub model: Option<&'a Redacted>,
    pub provider: Option<&'a Redacted>,
    pub cwd: Option<&'a Redacted>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Execution<'a> {
    /// Turns with a step that ended.
    pub turns: u64,
    /// Steps that ended.
    pub steps: u64,
    pub assistant_messages: u64,
    pub open_turn: bool,
    pub turn_end_reasons: BTreeMap<&'a Redacted, u64>,
    pub data_quality: AuditQuality<'a>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AuditQuality<'a> {
    pub skipped_events: u64,
    pub unknown_event_types: Vec<&'a Redacted>,
    pub truncated_frames: u64,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Tools<'a> {
    pub total_calls: u64,
    pub resolved_calls: u64,
    pub successful_calls: u64,
    pub failed_calls: u64,
    pub unresolved_calls: u64,
    /// Of the resolved calls, from 0 to 1.
    pub failure_rate: f64,
    /// The most called first.
    pub by_tool: Vec<ToolCount<'a>>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ToolCount<'a> {
    pub name: &'a Redacted,
    pub calls: u64,
    pub failed: u64,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Tokens {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
    /// A part of the output.
    pub reasoning_tokens: u64,
    pub total_tokens: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub steps_with_usage: Option<u64>,
}

impl Tokens {
    fn of(usage: Usage, steps_with_usage: Option<u64>) -> Option<Self> {
        (usage.total() > 0 || steps_with_usage > Some(0)).then_some(Self {
            input_tokens: usage.input,
            output_tokens: usage.output,
            cache_read_tokens: usage.cache_read,
            cache_write_tokens: usage.cache_write,
            reasoning_tokens: usage.reasoning,
            total_tokens: usage.total(),
            steps_with_usage,
        })
    }
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AuditContext<'a> {
    pub peak_tokens: u64,
    pub final_tokens: u64,
    pub window: Option<u64>,
    pub growth_per_step: u64,
    pub largest_results: &'a [LargeResult],
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Verification<'a> {
    pub command: &'a Redacted,
    #[serde(rename = "type")]
    pub check_type: CheckType,
    pub attempts: u64,
    pub ok_attempts: u64,
    pub failed_attempts: u64,
    pub last_ok: bool,
    pub dir: &'a Redacted,
    pub state: CheckState,
    pub evidence: Option<Evidence>,
    pub reason: Option<Doubt>,
    pub stale: bool,
    pub at: &'a [At],
    pub counts: Option<Counts>,
    pub failing: &'a [FailingTest],
    /// Only with `--explain`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history: Option<&'a [AttemptRecord]>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AuditSubagent<'a> {
    pub id: &'a Redacted,
    pub parent: Option<&'a Redacted>,
    pub label: Option<&'a Redacted>,
    pub outcome: Status,
    #[serde(flatten)]
    pub figures: AuditTotals,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AuditTotals {
    /// Steps that started.
    pub steps: u64,
    pub tool_calls: u64,
    pub tool_failures: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<Tokens>,
    /// Only if `prices` or `gate.max_cost` is set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
}

impl From<&crate::analysis::Totals> for AuditTotals {
    fn from(totals: &crate::analysis::Totals) -> Self {
        Self {
            steps: totals.steps,
            tool_calls: totals.tool_calls,
            tool_failures: totals.tool_failures,
            tokens: Tokens::of(totals.tokens, None),
            cost: totals.cost.clone(),
        }
    }
}

impl<'a> Audit<'a> {
    pub fn explained(report: &'a Report) -> Self {
        let mut audit = Self { uncounted_attempts: Some(&report.uncounted_attempts), ..Self::of(report) };
        for (verification, check) in audit.verification.iter_mut().zip(&report.checks) {
            verification.history = Some(&check.history);
        }
        audit
    }

    pub fn of(report: &'a Report) -> Self {
        let Report { session, stats, overview, .. } = report;
        let verification = report.checks.iter().map(|check| Verification {
            command: &check.command,
            check_type: check.check_type,
            attempts: check.attempts,
            ok_attempts: check.ok_attempts,
            failed_attempts: check.failed_attempts,
            last_ok: check.last_ok,
            dir: &check.dir,
            state: check.state,
            evidence: check.evidence,
            reason: check.reason,
            stale: check.stale,
            at: &check.at,
            counts: check.counts,
            failing: &check.failing,
            history: None,
        });
        let subagents = report.subagents.iter().map(|subagent| AuditSubagent {
            id: &subagent.id,
            parent: subagent.parent.as_ref(),
            label: subagent.label.as_ref(),
            outcome: subagent.outcome.status,
            figures: AuditTotals {
                cost: report.totals.cost.is_some().then(|| Cost::of([&subagent.stats], &report.prices)),
                ..(&crate::analysis::Totals::of([&subagent.stats])).into()
            },
        });
        Self {
            schema_version: "1.0",
            generated_at: iso_time(report.generated_at),
            verdict: &report.verdict,
            session: AuditSession {
                id: &session.id,
                title: overview.title.as_ref(),
                started_at: session.started_at.map(iso_time),
                last_event_at: session.ended_at.map(|_| iso_time(report.generated_at)),
                duration_ms: stats.duration_ms,
                model: overview.model.as_ref(),
                provider: overview.provider.as_ref(),
                cwd: session.cwd.as_ref(),
            },
            execution: Execution::of(report),
            tools: Tools::of(report),
            tokens: Tokens::of(stats.tokens, Some(overview.steps_with_usage)),
            context: report.context.as_ref().map(
                |Context { peak_tokens, final_tokens, window, growth_per_step, largest_results, .. }| AuditContext {
                    peak_tokens: *peak_tokens,
                    final_tokens: *final_tokens,
                    window: *window,
                    growth_per_step: *growth_per_step,
                    largest_results,
                },
            ),
            signals: &report.signals,
            verification: verification.collect(),
            uncounted_attempts: None,
            changes: report.changes.as_ref(),
            sent_back: report.sent_back,
            subagents: subagents.collect(),
            totals: (&report.totals).into(),
        }
    }
}

impl<'a> Execution<'a> {
    fn of(report: &'a Report) -> Self {
        let mut turn_end_reasons = BTreeMap::new();
        report
            .turns
            .iter()
            .filter_map(|turn| turn.reason.as_ref())
            .for_each(|reason| *turn_end_reasons.entry(reason).or_default() += 1);
        let quality = &report.data_quality;
        Self {
            turns: report.overview.closed_turns,
            steps: report.overview.closed_steps,
            assistant_messages: report.stats.assistant_messages,
            open_turn: report.turns.iter().any(|turn| turn.reason.is_none()),
            turn_end_reasons,
            data_quality: AuditQuality {
                skipped_events: quality.skipped_rows,
                unknown_event_types: quality.unknown_event_types.keys().collect(),
                truncated_frames: quality.torn_tail.into(),
            },
        }
    }
}

impl<'a> Tools<'a> {
    fn of(Report { stats, overview, .. }: &'a Report) -> Self {
        let failed_calls = stats.tool_failures.unwrap_or(stats.tool_errors);
        let resolved_calls = stats.tool_calls.saturating_sub(stats.undelivered_tool_calls);
        let counts = stats.by_tool.iter().map(|(name, tool)| ToolCount {
            name,
            calls: tool.calls,
            failed: *overview.failures_by_tool.get(name).unwrap_or(&tool.errors),
        });
        let mut by_tool: Vec<_> = counts.collect();
        by_tool.sort_by_key(|tool| std::cmp::Reverse(tool.calls));
        Self {
            total_calls: stats.tool_calls,
            resolved_calls,
            successful_calls: resolved_calls.saturating_sub(failed_calls),
            failed_calls,
            unresolved_calls: stats.undelivered_tool_calls,
            failure_rate: failed_calls as f64 / resolved_calls.max(1) as f64,
            by_tool,
        }
    }
}
