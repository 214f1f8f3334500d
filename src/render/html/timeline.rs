//! Checks, file changes, and model and tool time, all on one axis.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::{MAX_ROWS, Page};
use crate::analysis::At;
use crate::ledger::{Check, CheckState};
use crate::model::{Millis, Time, duration, say};
use crate::redact::printable;
use crate::render::audit::check_state;
use crate::report::{Lane, Trace, TracedCall};

/// Marks closer than this share of the width would cover each other, so the last one stands.
const MARK_SLOTS: f64 = 120.0;
/// A person's pause between turns would otherwise squeeze the work into a sliver.
const LONGEST_PAUSE_MS: Time = 30_000;

struct Axis {
    /// From each of these times on, this much has been cut out.
    cuts: Vec<(Time, Time)>,
    start: Time,
    end: Time,
}

fn spans(lane: &Lane) -> impl Iterator<Item = (Time, Time)> {
    lane.requests
        .iter()
        .map(|request| (request.at.time, request.end))
        .chain(lane.calls.iter().map(|call| (call.at.time, call.end.unwrap_or(call.at.time))))
}

impl Axis {
    fn of(trace: &Trace) -> Option<Self> {
        let mut spans: Vec<_> = trace.lanes.iter().flat_map(spans).collect();
        spans.sort_unstable();
        let start = spans.first()?.0;
        let (mut cuts, mut end) = (vec![(Time::MIN, 0)], start);
        for (from, to) in spans {
            if from.saturating_sub(end) > LONGEST_PAUSE_MS {
                cuts.push((
                    from,
                    from.saturating_sub(end).saturating_add(cuts[cuts.len() - 1].1) - LONGEST_PAUSE_MS / 10,
                ));
            }
            end = end.max(to);
        }
        Some(Self { cuts, start, end })
    }

    fn percent(&self, time: Time) -> f64 {
        let shown = |time: Time| {
            time as f64
                - self.start as f64
                - self.cuts[self.cuts.partition_point(|(from, _)| *from <= time) - 1].1 as f64
        };
        (shown(time) * 100.0 / shown(self.end).max(1.0)).clamp(0.0, 100.0)
    }

    fn bars(&self, spans: impl Iterator<Item = (Time, Time)>, top: u8, height: u8) -> String {
        let bar = |(from, to)| format!("M{:.2} {top}H{:.2}v{height}H{0:.2}z", self.percent(from), self.percent(to));
        spans.map(bar).collect()
    }
}

/// Its class and its glyph, so that colour is never alone.
fn look(state: CheckState) -> (&'static str, &'static str) {
    match state {
        CheckState::Passed => ("pass", "✓"),
        CheckState::Failed | CheckState::Killed => ("fail", "✗"),
        CheckState::Unknown => ("unknown", "?"),
    }
}

impl Page<'_> {
    fn axis_labels(&self, axis: &Axis) -> Markup {
        html! {
            div.lane { span {} div.axis {
                span { "0" }
                @if axis.cuts.len() > 1 { span { (self.say("long pauses are shortened", "较长的停顿已缩短")) } }
                span { (duration(Millis::between(axis.start, axis.end))) }
            } }
        }
    }

    fn marks<'a>(
        &self,
        axis: &Axis,
        marks: impl Iterator<Item = (&'a Lane, &'a TracedCall, (&'static str, &'static str), String)>,
    ) -> Markup {
        let by_slot: BTreeMap<_, _> =
            marks.map(|mark| ((axis.percent(mark.1.at.time) * MARK_SLOTS / 100.0) as u32, mark)).collect();
        html! {
            @for (lane, call, (class, glyph), name) in by_slot.into_values() {
                @let target = self.steps.find(&At { session: lane.session.clone(), seq: call.at.seq }).map(|(target, _)| format!("#{target}"));
                a class={ "mark " (class) } style=(format!("left:{:.2}%", axis.percent(call.at.time))) href=[target] title=(printable(&name)) aria-label=(printable(&name)) { (glyph) }
            }
        }
    }

    fn check_lane(&self, axis: &Axis, check: &Check) -> Markup {
        let attempts = check.at.iter().filter_map(|at| {
            let lane = self.trace.lanes.iter().find(|lane| lane.session == at.session)?;
            let call = lane.calls.iter().find(|call| call.at.seq == at.seq)?;
            let state = call.checks.iter().find(|(check_type, _)| *check_type == check.check_type)?.1;
            Some((lane, call, look(state), format!("{}: {}", check.name(), crate::model::wire_name(&state))))
        });
        let stale_from = attempts
            .clone()
            .rfind(|(.., (class, _), _)| check.stale && *class == "pass")
            .map(|(_, call, ..)| axis.percent(call.at.time));
        let (class, state) =
            (if check.stale { "warn" } else { look(check.state).0 }, check_state(check, self.language).1);
        let (shown, all) = (attempts.clone().count() as u64, check.attempts);
        html! {
            div.lane {
                span { code { (printable(&check.name())) } " " small class={ "tone " (class) } { (state) }
                    @if shown < all { br; small.soft { (say!(self.language, "{shown} of {all} attempts shown", "共 {all} 次，显示 {shown} 次")) } }
                }
                div.track { div { @if let Some(from) = stale_from { span.stale style=(format!("left:{from:.2}%")) {} } (self.marks(axis, attempts)) } }
            }
        }
    }

    pub(super) fn checks(&self) -> Markup {
        let Some(axis) = Axis::of(self.trace) else { return html! {} };
        let mut checks: Vec<_> = self.report.checks.iter().collect();
        checks.sort_by_key(|check| check.last_ok && !check.stale);
        let calls = self.trace.lanes.iter().flat_map(|lane| lane.calls.iter().map(move |call| (lane, call)));
        let changes =
            calls.filter_map(|(lane, call)| Some((lane, call, ("model", "✎"), call.changed_code.first()?.to_string())));
        html! {
            section {
                h2 { (self.say("Checks and changes", "检查与修改")) }
                @if !self.trace.partial { div.lane { span { (self.say("Code changed", "代码修改")) } div.track { div { (self.marks(&axis, changes)) } } } }
                @for check in checks.iter().take(MAX_ROWS) { (self.check_lane(&axis, check)) }
                (self.axis_labels(&axis))
                (self.more(checks.len()))
                @if checks.is_empty() { p.soft { (self.say("No test, lint, typecheck or build was observed.", "未观察到测试、lint、类型检查或构建。")) } }
                @else { p.key { (self.say("✓ passed · ✗ failed · ? unknown · ✎ edit · hatched: code changed after this pass", "✓ 通过 · ✗ 失败 · ? 未知 · ✎ 修改 · 斜线：此次通过后代码又被修改")) } }
            }
        }
    }

    pub(super) fn timeline(&self) -> Markup {
        let Some(axis) = Axis::of(self.trace) else { return html! {} };
        html! {
            section #timeline {
                h2 { (self.say("Where the time went", "时间分布")) }
                @for (index, lane) in self.trace.lanes.iter().enumerate().take(MAX_ROWS) {
                    @let requests = |failed: bool| lane.requests.iter().filter(move |request| request.failure.is_some() == failed).map(|request| (request.at.time, request.end));
                    @let calls = |failed: bool| lane.calls.iter().filter(move |call| call.failure.is_some() == failed).map(|call| (call.at.time, call.end.unwrap_or(call.at.time)));
                    @let timing = index.checked_sub(1).map_or(Some(&self.report.stats), |at| self.report.subagents.get(at).map(|subagent| &subagent.stats)).and_then(|stats| stats.timing);
                    @let spent = timing.map(|timing| format!("{} {} · {} {}", self.say("model", "模型"), duration(timing.llm_ms), self.say("tools", "工具"), duration(timing.tool_ms))).unwrap_or_default();
                    div.lane {
                        span { (self.lane_name(index)) br; small { (spent) } }
                        div.track style="height:36px" { div { svg viewBox="0 0 100 18" preserveAspectRatio="none" role="img" aria-label=(spent) {
                            path.model d=(axis.bars(requests(false), 3, 5)) {}
                            path.tool d=(axis.bars(calls(false), 10, 5)) {}
                            path.fail d={ (axis.bars(requests(true), 0, 8)) (axis.bars(calls(true), 10, 8)) } {}
                        } } }
                    }
                }
                (self.axis_labels(&axis))
                (self.more(self.trace.lanes.len()))
                p.key {
                    span.model { i {} (self.say("model, above", "模型（上）")) } span.tool { i {} (self.say("tools, below", "工具（下）")) } span.fail { i {} (self.say("failed, taller", "失败（更高）")) }
                }
            }
        }
    }

    pub(super) fn lane_name(&self, index: usize) -> String {
        match index.checked_sub(1).and_then(|at| self.report.subagents.get(at)) {
            Some(subagent) => format!("↳ {}", printable(subagent.label.as_ref().unwrap_or(&subagent.id))),
            None => self.say("Main session", "主会话").into(),
        }
    }
}
