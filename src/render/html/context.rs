//! The size of each request's prompt, against the model's window.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::Page;
use super::links::Links;
use super::words::step_name;
use crate::analysis::Context;
use crate::flight::CacheMiss;
use crate::model::{Language, StepId, Usage, grouped, say};
use crate::redact::printable;
use crate::report::{Report, Trace};
use crate::rules::signals::terms;

/// Past this many requests, a bar stands for the largest of several.
const MAX_BARS: usize = 240;
/// So that a few requests are not drawn as slabs.
const MIN_SLOTS: usize = 12;
const FLAG_SLOTS: f64 = 40.0;
const TICKS: usize = 6;
const LISTED_MISSES: usize = 5;

/// A request of the root.
pub struct Sent {
    pub step: StepId,
    usage: Usage,
    is_retry: bool,
    miss: Option<CacheMiss>,
}

impl Sent {
    /// A stored report has more of its requests than its events show.
    pub fn all(report: &Report, trace: &Trace) -> Vec<Self> {
        let sent = |step, usage: Option<Usage>, is_retry, miss| Self {
            step,
            usage: usage.unwrap_or_default(),
            is_retry,
            miss,
        };
        if trace.partial && !report.requests.is_empty() {
            let stored = report.requests.iter();
            return stored
                .map(|one| sent(StepId { turn: one.turn, step: one.step }, one.usage, one.attempt > 1, one.cache_miss))
                .collect();
        }
        let traced = trace.lanes.iter().take(1).flat_map(|lane| &lane.requests);
        traced.map(|one| sent(one.step, one.usage, one.is_retry, one.cache_miss)).collect()
    }

    fn billed_again(&self) -> Option<u64> {
        Some(terms::billed_again(self.miss?, self.usage))
    }

    /// The dearest first.
    pub fn misses(all: &[Self]) -> Vec<&Self> {
        let mut misses: Vec<_> = all.iter().filter(|sent| sent.miss.is_some()).collect();
        misses.sort_by_key(|sent| std::cmp::Reverse(sent.billed_again()));
        misses
    }
}

pub fn new_and_cached(usage: Usage, language: Language) -> String {
    let [new, cached] = [usage.sent().saturating_sub(usage.cache_read), usage.cache_read].map(grouped);
    say!(language, "{new} new + {cached} cached", "新输入 {new} + 已缓存 {cached}")
}

pub fn miss_words(miss: CacheMiss, usage: Usage, language: Language) -> String {
    let (tokens, cause) = (grouped(terms::billed_again(miss, usage)), terms::miss_cause(miss.cause, language));
    say!(
        language,
        "cache miss, {tokens} tokens billed again: {cause}",
        "缓存未命中，{tokens} 个 token 被重复计费：{cause}"
    )
}

struct Chart<'a> {
    requests: &'a [Sent],
    per_bar: usize,
    slots: usize,
    top: u64,
}

impl Chart<'_> {
    fn bars(&self) -> impl Iterator<Item = (usize, &Sent)> {
        let groups = self.requests.chunks(self.per_bar).enumerate();
        groups.filter_map(|(slot, group)| Some((slot, group.iter().max_by_key(|sent| sent.usage.sent())?)))
    }

    /// The paths of the cached and of the new input.
    fn paths(&self) -> (String, String) {
        let level = |tokens: u64| 100.0 - tokens as f64 * 100.0 / self.top as f64;
        let (mut cached, mut new) = (String::new(), String::new());
        for (slot, Sent { usage, .. }) in self.bars() {
            cached += &format!("M{slot}.1 100V{:.1}h.8V100z", level(usage.cache_read));
            new += &format!("M{slot}.1 {:.1}V{:.1}h.8V{0:.1}z", level(usage.cache_read), level(usage.sent()));
        }
        (cached, new)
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
                flags.push(Flag { request, weight, look: ("warn", "M"), name: miss_words(miss, sent.usage, language) });
            }
        }
        for lane in self.trace.lanes.iter().take(1) {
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

    fn step_link(&self, step: StepId) -> Markup {
        html! { a href=[self.steps.href_of(step)] { (step_name(step)) } }
    }

    fn context_summary(&self, context: &Context) -> Markup {
        let [peak, last, growth] = [context.peak_tokens, context.final_tokens, context.growth_per_step].map(grouped);
        html! {
            p #peak {
                (say!(self.language, "Peak {peak} tokens", "峰值 {peak} token")) (self.links(&Links::to(&context.at)))
                @if let Some(window @ 1..) = context.window {
                    @let (percent, window) = (context.peak_tokens as f64 * 100.0 / window as f64, grouped(window));
                    (say!(self.language, ", {percent:.1}% of the {window} window", "，占窗口 {window} 的 {percent:.1}%"))
                }
                (say!(self.language, " · final {last} · growth per step {growth}", " · 最终 {last} · 每步增长 {growth}"))
            }
        }
    }

    fn chart(&self, chart: &Chart) -> Markup {
        let ((cached, new), flags) = (chart.paths(), self.flags(chart));
        let between_ticks = (chart.slots * chart.per_bar).div_ceil(TICKS);
        html! {
            svg.chart viewBox={ "0 0 " (chart.slots) " 100" } preserveAspectRatio="none" aria-hidden="true" {
                path.cached d=(cached) {} path.model d=(new) {}
                @for (slot, sent) in chart.bars() {
                    a href=[self.steps.href_of(sent.step)] tabindex="-1" {
                        title { (step_name(sent.step)) ": " (new_and_cached(sent.usage, self.language)) }
                        rect x=(slot) width="1" height="100" {}
                    }
                }
            }
            div.ticks { @for (request, sent) in chart.requests.iter().enumerate().step_by(between_ticks) { span style=(chart.left(request)) { (step_name(sent.step)) } } }
            @if !flags.is_empty() {
                div.flags { @for Flag { request, look: (class, letter), name, .. } in flags {
                    @let target = chart.requests.get(request).and_then(|sent| self.steps.href_of(sent.step));
                    a class={ "mark " (class) } style=(chart.left(request)) href=[target] title=(name) aria-label=(name) { (letter) }
                } }
            }
        }
    }

    pub(super) fn context(&self) -> Markup {
        let Some(context) = &self.report.context else { return html! {} };
        let requests = Sent::all(self.report, self.trace);
        let per_bar = requests.len().div_ceil(MAX_BARS).max(1);
        // A window far above the peak would flatten every bar; then it is given in words.
        let near_window = context.window.filter(|window| context.peak_tokens.saturating_mul(4) >= *window);
        let top = near_window.unwrap_or_default().max(context.peak_tokens).max(1);
        let chart = Chart { requests: &requests, per_bar, slots: requests.len().div_ceil(per_bar).max(MIN_SLOTS), top };
        html! {
            section #context {
                h2 { (self.say("Context per request", "每次请求的上下文")) @if !self.report.subagents.is_empty() { " " small { (self.lane_name(0)) } } }
                (self.context_summary(context))
                div.axis { span { (grouped(top)) (self.say(" tokens", " token")) @if near_window == Some(top) { (self.say(" (window)", "（窗口）")) } } }
                (self.chart(&chart))
                p.key {
                    span.model { i {} (self.say("new, on top", "新输入（上）")) } span.cached { i {} (self.say("cached, below", "已缓存（下）")) }
                    span { (self.say("C compaction · R retry · M cache miss", "C 压缩 · R 重试 · M 缓存未命中")) }
                }
                ul.soft #misses {
                    @for sent in Sent::misses(&requests).into_iter().take(LISTED_MISSES) {
                        @if let Some(miss) = sent.miss { li { (self.step_link(sent.step)) " " (miss_words(miss, sent.usage, self.language)) } }
                    }
                }
                @if !context.largest_results.is_empty() {
                    p.soft {
                        (self.say("Results that added most: ", "增加最多的工具结果："))
                        @for (index, result) in context.largest_results.iter().enumerate() { @if index > 0 { " · " } (printable(&result.tool)) " " (grouped(result.bytes)) " B" (self.links(&Links::to(&result.at))) }
                    }
                }
            }
        }
    }
}
