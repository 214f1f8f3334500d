//! `/flight stats`, over the records at hand.

use std::collections::BTreeMap;

use super::record::{OutcomeKind, Record, Settled};
use super::text::{joined, miss_cause, tokens};
use crate::model::{Language, counted, say};

/// The median, and the 95th percentile by nearest rank.
fn spread(records: &[Record], read: fn(&Settled) -> Option<u64>, language: Language) -> String {
    let mut times: Vec<u64> = records.iter().filter_map(|record| read(record.outcome.settled()?)).collect();
    times.sort_unstable();
    let count = times.len();
    if count == 0 {
        return say!(language, "unavailable", "不可用");
    }
    let (median, p95) =
        (times[(count - 1) / 2].saturating_add(times[count / 2]).div_ceil(2), times[(count * 95).div_ceil(100) - 1]);
    say!(language, "median {median}ms · P95 {p95}ms", "中位数 {median}ms · P95 {p95}ms")
}

pub fn stats(records: &[Record], language: Language) -> Vec<String> {
    let kinds = [OutcomeKind::Running, OutcomeKind::Finished, OutcomeKind::Threw, OutcomeKind::Incomplete];
    let [running, finished, threw, incomplete] =
        kinds.map(|kind| records.iter().filter(|record| record.outcome.kind() == kind).count());
    let (count, requests) = (records.len(), counted(records.len(), "request"));
    let ratio = (count > running).then(|| (finished as f64 * 1000.0 / (count - running) as f64).round() / 10.0);
    let (truncated, derived) = (
        records.iter().filter(|record| record.omissions.any()).count(),
        records.iter().filter(|record| record.derived).count(),
    );
    let (first_token, total) = (
        spread(records, |settled| settled.first_chunk_ms, language),
        spread(records, |settled| settled.total_ms, language),
    );
    let mut misses: BTreeMap<_, (u64, u64)> = BTreeMap::new();
    for miss in records.iter().filter_map(|record| record.cache_miss.as_ref()) {
        let (times, tokens) = misses.entry(miss.cause).or_default();
        (*times, *tokens) = (*times + 1, tokens.saturating_add(miss.tokens));
    }
    let miss_count: u64 = misses.values().map(|(times, _)| times).sum();
    let by_cause = misses.iter().map(|(cause, (times, tokens))| {
        Some(format!("{} ×{times} ({tokens} {})", miss_cause(*cause, language), language.pick("tokens", "token")))
    });
    let usage = records.iter().filter_map(Record::usage).reduce(|sum, usage| sum + usage);
    vec![
        joined([
            Some(say!(language, "flight stats · {requests}", "飞行记录统计 · {count} 个请求")),
            ratio.map(|ratio| say!(language, "success ratio {ratio}%", "成功率 {ratio}%")),
            (derived > 0).then(|| say!(language, "{derived} derived", "{derived} 个 derived（由日志重建）")),
        ]),
        say!(
            language,
            "running {running} · finished {finished} · threw {threw} · incomplete {incomplete}",
            "进行中 {running} · 已完成 {finished} · 失败 {threw} · 未完成 {incomplete}"
        ),
        say!(language, "retained {count} · truncated records {truncated}", "保留 {count} · 有省略的记录 {truncated}"),
        say!(language, "ttft: {first_token}", "首 token：{first_token}"),
        say!(language, "total: {total}", "总耗时：{total}"),
        usage.map_or_else(|| say!(language, "tokens unavailable", "token 不可用"), |usage| tokens(usage, language)),
        joined(
            [Some(say!(language, "cache misses {miss_count}", "缓存未命中 {miss_count}"))].into_iter().chain(by_cause),
        ),
    ]
}
