//! Model and tool time, on one axis.

use maud::{Markup, html};

use super::steps::subagent_name;
use super::{MAX_ROWS, Page};
use crate::model::{Millis, Time, duration};
use crate::report::{Lane, Trace};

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

impl Page<'_> {
    fn axis_labels(&self, axis: &Axis) -> Markup {
        html! {
            div.lane { span {} div.axis {
                span { "0" }
                @if axis.cuts.len() > 1 {
                    span { (self.say("long pauses are shortened", "较长的停顿已缩短")) }
                    span { (self.say("end", "结束")) }
                } @else {
                    span { (duration(Millis::between(axis.start, axis.end))) }
                }
            } }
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
                (self.more(self.trace.lanes.len().saturating_sub(MAX_ROWS)))
                p.key {
                    span.model { i {} (self.say("model, above", "模型（上）")) } span.tool { i {} (self.say("tools, below", "工具（下）")) } span.fail { i {} (self.say("failed, taller", "失败（更高）")) }
                }
            }
        }
    }

    pub(super) fn lane_name(&self, index: usize) -> String {
        subagent_name(self.report, index)
            .map_or(self.say("Main session", "主会话").into(), |name| format!("↳ {name}"))
    }
}
