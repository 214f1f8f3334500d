//! The header's figures, by agent and by tool.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::{MAX_ROWS, Page};
use crate::analysis::Totals;
use crate::model::{Millis, duration, grouped, say};
use crate::redact::{Redacted, printable};
use crate::render::words::{self, Heading};

#[derive(Default)]
struct ToolSum {
    calls: u64,
    failed: u64,
    time: Millis,
}

fn failures(count: u64) -> Markup {
    html! { td.number { @if count > 0 { span.tone.fail { "✗ " (grouped(count)) } } @else { "0" } } }
}

impl Page<'_> {
    pub(super) fn agents(&self) -> Markup {
        let report = self.report;
        if report.subagents.is_empty() {
            return html! {};
        }
        let subagents = report.subagents.iter().map(|subagent| (&subagent.outcome, &subagent.stats));
        let mut agents: Vec<_> = [(&report.outcome, &report.stats)].into_iter().chain(subagents).enumerate().collect();
        agents.sort_by_key(|(_, (_, stats))| std::cmp::Reverse(stats.tokens.total()));
        let all_tokens = report.totals.tokens.total().max(1) as f64;
        let columns = self.language.pick(["Steps", "Calls", "Failed", "Tokens"], ["步骤", "调用", "失败", "Token"]);
        html! {
            section #agents {
                h2 { (self.say("Agents", "各 Agent")) }
                table {
                    thead { tr { th { "Agent" } @for column in columns { th.number { (column) } } } }
                    @for (lane, (outcome, stats)) in agents.iter().take(MAX_ROWS) {
                        @let sums = Totals::of([*stats]);
                        tr #{ "agent-" (lane) } {
                            td { (self.lane_name(*lane)) " " small { (printable(words::ending(&outcome.reason, self.language))) } }
                            td.number { (grouped(sums.steps)) }
                            td.number { (grouped(sums.tool_calls)) }
                            (failures(sums.tool_failures))
                            td.number { (grouped(sums.tokens.total())) " " small { (format!("{:.0}%", sums.tokens.total() as f64 * 100.0 / all_tokens)) } }
                        }
                        (self.subagent_words(*lane))
                    }
                }
                (self.more(agents.len().saturating_sub(MAX_ROWS)))
            }
        }
    }

    /// They have a row of their own, since the figures leave a phone no room beside them.
    fn subagent_words(&self, index: usize) -> Markup {
        let (1.., Some(lane)) = (index, self.trace.lanes.get(index)) else { return html! {} };
        html! {
            tr.words #{ "agent-words-" (index) } { td colspan="5" {
                @if let Some(task) = &lane.task { div.soft { (Heading::Task.get(self.language)) } (self.quoted(&format!("task-{index}"), task)) }
                @if let Some(answer) = &lane.answer { div.soft { (Heading::ClosingWords.get(self.language)) } (self.quoted(&format!("answer-{index}"), answer)) }
            } }
        }
    }

    /// Over all agents, like the header.
    fn tool_sums(&self) -> BTreeMap<&Redacted, ToolSum> {
        let report = self.report;
        let mut sums: BTreeMap<_, ToolSum> = BTreeMap::new();
        for stats in [&report.stats].into_iter().chain(report.subagents.iter().map(|subagent| &subagent.stats)) {
            for (name, tool) in &stats.by_tool {
                let sum = sums.entry(name).or_default();
                (sum.calls, sum.time) = (sum.calls + tool.calls, sum.time + tool.latency_ms_total);
            }
        }
        for (name, tool) in &report.stats.by_tool {
            sums.entry(name).or_default().failed = *report.overview.failures_by_tool.get(name).unwrap_or(&tool.errors);
        }
        for call in self.trace.lanes.iter().skip(1).flat_map(|lane| &lane.calls) {
            if !call.nested && call.failure.is_some() {
                sums.entry(&call.tool).or_default().failed += 1;
            }
        }
        sums
    }

    pub(super) fn tools(&self) -> Markup {
        let mut tools = Vec::from_iter(self.tool_sums());
        tools.sort_by(|a, b| b.1.time.0.total_cmp(&a.1.time.0));
        let Some(Millis(longest)) = tools.first().map(|(_, tool)| tool.time) else { return html! {} };
        let unnamed = self.report.totals.tool_failures.saturating_sub(tools.iter().map(|(_, tool)| tool.failed).sum());
        html! {
            section #tools {
                h2 { (Heading::Tools.get(self.language)) }
                table {
                    thead { tr { th { (self.say("Tool", "工具")) } th.number { (self.say("Calls", "调用")) } th.number { (self.say("Failed", "失败")) } th.number { (self.say("Time", "耗时")) } td.share style="border:0" {} } }
                    @for (name, tool) in tools.iter().take(MAX_ROWS) {
                        tr {
                            td { (printable(name)) }
                            td.number { (grouped(tool.calls)) }
                            (failures(tool.failed))
                            td.number { (duration(tool.time)) }
                            td.share.tool { div style=(format!("width:{:.1}%", tool.time.0 * 100.0 / longest.max(1.0))) {} }
                        }
                    }
                }
                @if unnamed > 0 {
                    p.soft { (say!(self.language, "Failed calls whose tool this report does not name: {unnamed}.", "此报告未记录所属工具的失败调用：{unnamed}。")) }
                }
                (self.more(tools.len().saturating_sub(MAX_ROWS)))
            }
        }
    }
}
