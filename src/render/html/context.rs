//! The size of each request's prompt, against the model's window.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::links::Links;
use super::steps::is_next;
use super::{MAX_ROWS, Page};
use crate::analysis::Context;
use crate::flight::CacheMiss;
use crate::model::{Language, StepId, Usage, grouped, say};
use crate::redact::printable;
use crate::render::words::step_name;
use crate::report::{Lane, Report, Trace};
use crate::rules::signals::terms;

/// Past this many requests, a bar stands for several.
const MAX_BARS: usize = 240;
/// So that a few requests are not drawn as slabs.
const MIN_SLOTS: usize = 12;
const FLAG_SLOTS: f64 = 40.0;
const TICKS: usize = 6;
const OPEN_MISSES: usize = 5;
/// A subagent has a chart if it used this share of the run's tokens.
const CHARTED_SHARE: f64 = 0.2;

struct Sent {
    step: StepId,
    usage: Usage,
    is_retry: bool,
    miss: Option<CacheMiss>,
    /// Since the last request that reported its size.
    growth: u64,
}

impl Sent {
    fn all(report: &Report, trace: &Trace, lane: &Lane) -> Vec<Self> {
        let mut last_size = None;
        let mut sent = |step, usage: Option<Usage>, is_retry, miss| {
            let usage = usage.unwrap_or_default();
            let before = if usage.sent() > 0 { last_size.replace(usage.sent()) } else { None };
            Self { step, usage, is_retry, miss, growth: before.map_or(0, |before| usage.sent().saturating_sub(before)) }
        };
        // A stored report has more of its requests than its events show.
        if trace.partial && !report.requests.is_empty() {
            let mut all = Vec::new();
            for one in &report.requests {
                all.push(sent(
                    StepId { turn: one.turn, step: one.step },
                    one.usage,
                    one.attempt > 1,
                    one.billed_miss(),
                ));
            }
            // What grew during the requests that were left out is no one request's doing.
            for at in (1..all.len()).filter(|_| report.requests_truncated.is_some()) {
                if all[at].step != all[at - 1].step && !is_next(all[at - 1].step, all[at].step) {
                    all[at].growth = 0;
                }
            }
            return all;
        }
        lane.requests.iter().map(|one| sent(one.step, one.usage, one.is_retry, one.cache_miss)).collect()
    }

    fn billed_again(&self) -> Option<u64> {
        Some(self.miss?.tokens)
    }
}

pub fn new_and_cached(usage: Usage, language: Language) -> String {
    let [new, cached] = [usage.sent().saturating_sub(usage.cache_read), usage.cache_read].map(grouped);
    say!(language, "{new} new + {cached} cached", "新输入 {new} + 已缓存 {cached}")
}

pub fn miss_words(miss: CacheMiss, language: Language) -> String {
    let (tokens, cause) = (grouped(miss.tokens), terms::miss_cause(miss.cause, language));
    say!(
        language,
        "cache miss, {tokens} tokens billed again: {cause}",
        "缓存未命中，{tokens} 个 token 被重复计费：{cause}"
    )
}

/// The requests of one session.
pub struct Chart<'a> {
    pub lane: usize,
    pub context: &'a Context,
    requests: Vec<Sent>,
    per_bar: usize,
    slots: usize,
    top: u64,
}

impl<'a> Chart<'a> {
    pub fn all(report: &Report, trace: &'a Trace) -> Vec<Self> {
        let is_charted = |lane: usize| match lane.checked_sub(1).and_then(|at| report.subagents.get(at)) {
            Some(subagent) => {
                subagent.stats.tokens.total() as f64 >= CHARTED_SHARE * report.totals.tokens.total() as f64
            }
            None => true,
        };
        let chart = |(lane, traced): (usize, &'a Lane)| {
            let context = traced.context.as_ref().filter(|_| is_charted(lane))?;
            let requests = Sent::all(report, trace, traced);
            let per_bar = requests.len().div_ceil(MAX_BARS).max(1);
            // A window far above the peak would flatten every bar; then it is given in words.
            let near_window = context.window.filter(|window| context.peak_tokens.saturating_mul(4) >= *window);
            let top = near_window.unwrap_or_default().max(context.peak_tokens).max(1);
            Some(Self { lane, context, per_bar, slots: requests.len().div_ceil(per_bar).max(MIN_SLOTS), top, requests })
        };
        trace.lanes.iter().enumerate().filter_map(chart).collect()
    }

    /// The dearest first.
    fn misses(&self) -> Vec<&Sent> {
        let mut misses: Vec<_> = self.requests.iter().filter(|sent| sent.miss.is_some()).collect();
        misses.sort_by_key(|sent| std::cmp::Reverse(sent.billed_again()));
        misses
    }

    fn largest_jump(&self) -> Option<&Sent> {
        self.requests.iter().filter(|sent| sent.growth > 0).max_by_key(|sent| sent.growth)
    }

    /// The steps that the words around the chart link to.
    pub fn named_steps(&self) -> impl Iterator<Item = StepId> {
        self.largest_jump().into_iter().chain(self.misses().into_iter().take(MAX_ROWS)).map(|sent| sent.step)
    }

    /// Of several requests, a bar shows the one that added most or had most billed again. Its height is the largest's.
    fn bars(&self) -> impl Iterator<Item = (usize, &Sent, u64)> {
        self.requests.chunks(self.per_bar).enumerate().filter_map(|(slot, group)| {
            let telling = group.iter().max_by_key(|sent| sent.growth.max(sent.billed_again().unwrap_or_default()))?;
            Some((slot, telling, group.iter().map(|sent| sent.usage.sent()).max()?))
        })
    }

    /// The paths of the cached and of the new input.
    fn paths(&self) -> (String, String) {
        let level = |tokens: u64| 100.0 - tokens as f64 * 100.0 / self.top as f64;
        let (mut cached, mut new) = (String::new(), String::new());
        for (slot, Sent { usage, .. }, height) in self.bars() {
            let below = level(height - usage.sent().saturating_sub(usage.cache_read));
            cached += &format!("M{slot}.1 100V{below:.1}h.8V100z");
            new += &format!("M{slot}.1 {below:.1}V{:.1}h.8V{below:.1}z", level(height));
        }
        (cached, new)
    }

    /// A stroke under each bar that holds a miss.
    fn miss_strokes(&self) -> String {
        let groups = self.requests.chunks(self.per_bar).enumerate();
        let with_miss = groups.filter(|(_, group)| group.iter().any(|sent| sent.miss.is_some()));
        with_miss.map(|(slot, _)| format!("M{slot}.5 0v1")).collect()
    }

    fn share(&self, request: usize) -> f64 {
        (((request / self.per_bar) as f64 + 0.5) / self.slots as f64).min(1.0)
    }

    fn left(&self, request: usize) -> String {
        format!("left:{:.2}%", self.share(request) * 100.0)
    }
}

struct Flag {
    request: usize,
    /// Of the flags in one place, the heaviest shows.
    weight: u64,
    look: (&'static str, &'static str),
    name: String,
}

impl Page<'_> {
    fn flags(&self, chart: &Chart) -> Vec<Flag> {
        let (language, mut flags) = (self.language, Vec::new());
        for (request, sent) in chart.requests.iter().enumerate() {
            if sent.is_retry {
                flags.push(Flag { request, weight: 0, look: ("fail", "R"), name: say!(language, "retry", "重试") });
            }
            if let (Some(miss), Some(weight)) = (sent.miss, sent.billed_again()) {
                flags.push(Flag { request, weight, look: ("warn", "M"), name: miss_words(miss, language) });
            }
        }
        if let Some(lane) = self.trace.lanes.get(chart.lane) {
            for (at, _) in &lane.compactions {
                let request = lane.requests.partition_point(|request| request.end < at.time);
                let name = say!(language, "compaction", "压缩");
                flags.push(Flag { request, weight: u64::MAX, look: ("unknown", "C"), name });
            }
        }
        flags.sort_by_key(|flag| flag.weight);
        let by_place: BTreeMap<_, _> =
            flags.into_iter().map(|flag| ((chart.share(flag.request) * FLAG_SLOTS) as u32, flag)).collect();
        by_place.into_values().collect()
    }

    fn step_link(&self, chart: &Chart, step: StepId) -> Markup {
        html! { a href=[self.steps.href_of(chart.lane, step)] { (step_name(step)) } }
    }

    fn context_summary(&self, chart: &Chart) -> Markup {
        let context = chart.context;
        let [peak, last, growth] = [context.peak_tokens, context.final_tokens, context.growth_per_step].map(grouped);
        html! {
            p.peak {
                (say!(self.language, "Peak {peak} tokens", "峰值 {peak} token")) (self.links(&Links::to(&context.at)))
                @if let Some(window @ 1..) = context.window {
                    @let (percent, window) = (context.peak_tokens as f64 * 100.0 / window as f64, grouped(window));
                    (say!(self.language, ", {percent:.1}% of the {window} window", "，占窗口 {window} 的 {percent:.1}%"))
                }
                (say!(self.language, " · final {last} · growth per step {growth}", " · 最终 {last} · 每步增长 {growth}"))
                @if let Some(jump) = chart.largest_jump() {
                    (self.say(" · largest jump ", " · 最大增幅 ")) (grouped(jump.growth)) " " (self.step_link(chart, jump.step))
                }
            }
        }
    }

    fn drawing(&self, chart: &Chart) -> Markup {
        let ((cached, new), flags) = (chart.paths(), self.flags(chart));
        let between_ticks = (chart.slots * chart.per_bar).div_ceil(TICKS);
        html! {
            div.axis { span { (grouped(chart.top)) (self.say(" tokens", " token")) @if chart.context.window == Some(chart.top) { (self.say(" (window)", "（窗口）")) } } }
            svg.chart viewBox={ "0 0 " (chart.slots) " 100" } preserveAspectRatio="none" aria-hidden="true" {
                path.cached d=(cached) {} path.model d=(new) {}
                @for (slot, sent, _) in chart.bars() {
                    a href=[self.steps.href_of(chart.lane, sent.step)] tabindex="-1" {
                        title { (step_name(sent.step)) ": " (new_and_cached(sent.usage, self.language)) }
                        rect x=(slot) width="1" height="100" {}
                    }
                }
            }
            svg.strokes viewBox={ "0 0 " (chart.slots) " 1" } preserveAspectRatio="none" aria-hidden="true" { path.warn d=(chart.miss_strokes()) {} }
            div.ticks { @for (request, sent) in chart.requests.iter().enumerate().step_by(between_ticks) { span style=(chart.left(request)) { (step_name(sent.step)) } } }
            @if !flags.is_empty() {
                div.flags { @for Flag { request, look: (class, letter), name, .. } in flags {
                    @let target = chart.requests.get(request).and_then(|sent| self.steps.href_of(chart.lane, sent.step));
                    a class={ "mark " (class) } style=(chart.left(request)) href=[target] title=(name) aria-label=(name) { (letter) }
                } }
            }
        }
    }

    fn misses(&self, chart: &Chart) -> Markup {
        let misses = chart.misses();
        let row = |sent: &&Sent| {
            Some(html! { (self.step_link(chart, sent.step)) " " (miss_words(sent.miss?, self.language)) })
        };
        let rows: Vec<_> = misses.iter().take(MAX_ROWS).filter_map(row).collect();
        let (count, tokens) = (misses.len(), grouped(misses.iter().filter_map(|sent| sent.billed_again()).sum()));
        html! {
            div.soft.misses {
                @if count > OPEN_MISSES {
                    p { (say!(self.language, "{count} cache misses billed {tokens} tokens again. The dearest:", "{count} 次缓存未命中，共 {tokens} 个 token 被重复计费。最大的几次：")) }
                }
                (self.folded(&format!("more-misses-{}", chart.lane), &rows, OPEN_MISSES))
            }
        }
    }

    pub(super) fn contexts(&self) -> Markup {
        html! { @for chart in &self.charts { (self.context(chart)) } }
    }

    fn context(&self, chart: &Chart) -> Markup {
        let (results, per_bar) = (&chart.context.largest_results, chart.per_bar);
        html! {
            section #{ "context-" (chart.lane) } {
                h2 { (self.say("Context per request", "每次请求的上下文")) @if !self.report.subagents.is_empty() { " " small { (self.lane_name(chart.lane)) } } }
                (self.context_summary(chart))
                (self.drawing(chart))
                p.key {
                    span.model { i {} (self.say("new, on top", "新输入（上）")) } span.cached { i {} (self.say("cached, below", "已缓存（下）")) }
                    span { (self.say("C compaction · R retry · M or a stroke: cache miss", "C 压缩 · R 重试 · M 或短线：缓存未命中")) }
                    @if per_bar > 1 { span { (say!(self.language, "a bar is {per_bar} requests, and leads to the dearest", "每根柱为 {per_bar} 次请求，指向其中开销最大的一次")) } }
                }
                (self.misses(chart))
                @if !results.is_empty() {
                    p.soft {
                        (self.say("Results that added most: ", "增加最多的工具结果："))
                        @for (index, result) in results.iter().enumerate() { @if index > 0 { " · " } (printable(&result.tool)) " " (grouped(result.bytes)) " B" (self.links(&Links::to(&result.at))) }
                    }
                }
            }
        }
    }
}
