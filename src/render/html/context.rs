//! The size of each request's prompt, against the model's window.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::Page;
use crate::model::{grouped, say, wire_name};
use crate::redact::printable;

/// Past this many requests, a bar stands for the largest of several.
const MAX_BARS: usize = 240;
/// So that a few requests are not drawn as slabs.
const MIN_SLOTS: usize = 12;
const FLAG_SLOTS: f64 = 45.0;

impl Page<'_> {
    pub(super) fn context(&self) -> Markup {
        let (Some(context), Some(lane)) = (&self.report.context, self.trace.lanes.first()) else { return html! {} };
        let (language, requests) = (self.language, &lane.requests);
        let per_bar = requests.len().div_ceil(MAX_BARS).max(1);
        let slots = requests.len().div_ceil(per_bar).max(MIN_SLOTS);
        // A window far above the peak would flatten every bar; then it is given in words.
        let near_window = context.window.filter(|window| context.peak_tokens.saturating_mul(4) >= *window);
        let top = near_window.unwrap_or_default().max(context.peak_tokens).max(1);
        let (mut cached, mut new) = (String::new(), String::new());
        for (slot, group) in requests.chunks(per_bar).enumerate() {
            let Some(usage) = group.iter().filter_map(|request| request.usage).max_by_key(|usage| usage.sent()) else {
                continue;
            };
            let level = |tokens: u64| 100.0 - tokens as f64 * 100.0 / top as f64;
            cached += &format!("M{slot}.1 100V{:.1}h.8V100z", level(usage.cache_read));
            new += &format!("M{slot}.1 {:.1}V{:.1}h.8V{0:.1}z", level(usage.cache_read), level(usage.sent()));
        }
        let share = |index: usize| ((index / per_bar) as f64 + 0.5) / slots as f64;
        let retries = requests
            .iter()
            .enumerate()
            .filter(|(_, request)| request.is_retry)
            .map(|(index, _)| (index, "fail", "R", say!(language, "retry", "重试")));
        let misses = requests.iter().enumerate().filter_map(|(index, request)| {
            let cause = wire_name(&request.cache_miss?.cause);
            Some((index, "warn", "M", say!(language, "cache miss: {cause}", "缓存未命中：{cause}")))
        });
        let compactions = lane.compactions.iter().map(|(at, _)| {
            (
                requests.partition_point(|request| request.end < at.time),
                "unknown",
                "C",
                say!(language, "compaction", "压缩"),
            )
        });
        let flags: BTreeMap<_, _> =
            retries.chain(misses).chain(compactions).map(|flag| ((share(flag.0) * FLAG_SLOTS) as u32, flag)).collect();
        let [peak, last, growth] = [context.peak_tokens, context.final_tokens, context.growth_per_step].map(grouped);
        let of_window = context.window.filter(|window| *window > 0).map(|window| {
            let (percent, window) = (context.peak_tokens as f64 * 100.0 / window as f64, grouped(window));
            say!(language, ", {percent:.1}% of the {window} window", "，占窗口 {window} 的 {percent:.1}%")
        });
        let of_window = of_window.unwrap_or_default();
        let summary = say!(
            language,
            "Peak {peak} tokens{of_window} · final {last} · growth per step {growth}",
            "峰值 {peak} token{of_window} · 最终 {last} · 每步增长 {growth}"
        );
        html! {
            section {
                h2 { (self.say("Context per request", "每次请求的上下文")) }
                p { (summary) }
                div.axis { span { (grouped(top)) @if near_window == Some(top) { (self.say(" (window)", "（窗口）")) } } }
                svg.chart viewBox={ "0 0 " (slots) " 100" } preserveAspectRatio="none" role="img" aria-label=(summary) { path.cached d=(cached) {} path.model d=(new) {} }
                @if !flags.is_empty() {
                    div.flags { @for (index, class, letter, name) in flags.into_values() {
                        span class={ "mark " (class) } style=(format!("left:{:.2}%", share(index).min(1.0) * 100.0)) role="img" title=(name) aria-label=(name) { (letter) }
                    } }
                }
                p.key {
                    span.model { i {} (self.say("new, on top", "新输入（上）")) } span.cached { i {} (self.say("cached, below", "已缓存（下）")) }
                    span { (self.say("C compaction · R retry · M cache miss", "C 压缩 · R 重试 · M 缓存未命中")) }
                }
                @if !context.largest_results.is_empty() {
                    p.soft {
                        (self.say("Results that added most: ", "增加最多的工具结果："))
                        @for (index, result) in context.largest_results.iter().enumerate() { @if index > 0 { " · " } (printable(&result.tool)) " " (grouped(result.bytes)) " B" (self.links(&result.at)) }
                    }
                }
            }
        }
    }
}
