//! The sums of a scan, for people.

use std::collections::BTreeMap;

use super::document::Document;
use super::words::status_word;
use crate::model::{Language, counted, duration, ellipsized, grouped, say, wire_name};
use crate::report::{Failure, Group, Grouping, ScanSummary, Search};
use crate::rules::VerdictStatus;

pub const TOP: usize = 10;
const PROJECTS_NAMED: usize = 4;
const NAME_CHARS: usize = 160;

/// Neither 0% nor 100% unless it is exactly that.
pub fn percent(part: usize, whole: usize) -> String {
    match (part as f64 * 100.0 / whole.max(1) as f64).round() {
        0.0 if part > 0 => "<1%".into(),
        100.0 if part < whole => ">99%".into(),
        share => format!("{share}%"),
    }
}

pub fn run_count(runs: usize, language: Language) -> String {
    let (en, count) = (counted(runs, "run"), grouped(runs as u64));
    say!(language, "{en}", "{count} 次运行")
}

pub fn shares(verdicts: &BTreeMap<VerdictStatus, usize>, language: Language) -> String {
    let all = verdicts.values().sum();
    let shares = verdicts.iter().filter(|(_, runs)| **runs > 0).map(|(status, runs)| {
        format!(" · {} {} ({})", status_word(*status, language), grouped(*runs as u64), percent(*runs, all))
    });
    run_count(all, language) + &shares.collect::<String>()
}

pub fn nothing_found(search: &Search, language: Language) -> String {
    let (folders, filters) = (search.looked_in.join(", "), search.filters.join(" "));
    if search.filtered_out == 0 {
        return say!(
            language,
            "No run was found. Looked for logs and stored reports in: {folders}",
            "没有找到任何运行。已在以下位置查找日志和已存储的报告：{folders}"
        );
    }
    let runs = run_count(search.filtered_out, language);
    say!(
        language,
        "No run matches {filters}. Without filters, {runs} would count, from: {folders}",
        "没有运行符合 {filters}。不加筛选时有 {runs}，来自：{folders}"
    )
}

pub fn filters(search: &Search, language: Language) -> Option<String> {
    let (filters, runs) = (search.filters.join(" "), run_count(search.filtered_out, language));
    let is_filtered = !filters.is_empty();
    is_filtered.then(|| say!(language, "Filters: {filters} ({runs} left out)", "筛选：{filters}（排除了 {runs}）"))
}

pub fn grouping_name(by: Grouping, language: Language) -> &'static str {
    match by {
        Grouping::Project => language.pick("By project", "按项目"),
        Grouping::Model => language.pick("By model", "按模型"),
        Grouping::Agent => language.pick("By agent", "按 Agent"),
        Grouping::Day => language.pick("By day", "按日"),
        Grouping::Week => language.pick("By week", "按周"),
        Grouping::Label => language.pick("By label", "按标签"),
    }
}

pub fn group_name(group: &Group, language: Language) -> &str {
    group.key.as_deref().unwrap_or(language.pick("(none)", "（无）"))
}

/// `3 of 4 (75%)`, unless no run was sent back.
pub fn mended(group: &Group, language: Language) -> Option<String> {
    let (mended, sent_back, share) = (group.mended, group.sent_back, percent(group.mended, group.sent_back));
    (sent_back > 0).then(|| say!(language, "{mended} of {sent_back} ({share})", "{mended}/{sent_back}（{share}）"))
}

pub fn projects(failure: &Failure) -> String {
    let named: Vec<&str> = failure.projects.iter().take(PROJECTS_NAMED).map(|project| project.as_str()).collect();
    match failure.projects.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} +{more}", named.join(", ")),
    }
}

pub fn failure_lists<'a>(summary: &'a ScanSummary, language: Language) -> [(&'static str, &'a [Failure<'a>]); 2] {
    let top = |failures: &'a [Failure<'a>]| &failures[..failures.len().min(TOP)];
    [
        (language.pick("Left failing, by command", "未修复的失败（按命令）"), top(&summary.failing_commands)),
        (language.pick("Left failing, by test", "未修复的失败（按测试）"), top(&summary.failing_tests)),
    ]
}

pub fn sections(summary: &ScanSummary, language: Language) -> [(&'static str, Vec<String>); 3] {
    let findings = summary.findings.iter().map(|gate| format!("{}: {}", wire_name(&gate.name), grouped(gate.count)));
    let tools = summary.failing_tools.iter().take(TOP).map(|tool| format!("{}: {}", tool.name, grouped(tool.count)));
    let models = summary.tokens_by_model.iter().map(|(model, usage)| {
        let cached = usage.cache_read.saturating_add(usage.cache_write);
        let [total, input, cached, output] = [usage.total(), usage.input, cached, usage.output].map(grouped);
        let tokens = say!(
            language,
            "{model}: {total} (input {input} · cache {cached} · output {output})",
            "{model}: {total}（输入 {input} · 缓存 {cached} · 输出 {output}）"
        );
        match summary.cost_by_model.get(model) {
            Some(cost) => format!("{tokens} · {} {}", language.pick("cost", "费用"), cost.phrase().get(language)),
            None => tokens,
        }
    });
    [
        (language.pick("Findings, by runs", "发现（按运行数）"), findings.collect()),
        (language.pick("Failed calls, by tool", "失败的调用（按工具）"), tools.collect()),
        (language.pick("Tokens, by model", "Token（按模型）"), models.collect()),
    ]
}

fn group_line(group: &Group, language: Language) -> String {
    let time = duration(group.median_time_ms);
    let tokens = group.median_tokens.map(|tokens| grouped(tokens.round() as u64));
    let cost = group.totals.cost.as_ref().map(|cost| cost.figure().get(language).to_owned());
    let parts = [
        Some(format!("{}: {}", group_name(group, language), shares(&group.verdicts, language))),
        mended(group, language).map(|mended| say!(language, "mended {mended}", "退回后修复 {mended}")),
        Some(match tokens {
            Some(tokens) => say!(language, "median {time}, {tokens} tokens", "中位数 {time}，{tokens} token"),
            None => say!(language, "median {time}", "中位数 {time}"),
        }),
        cost.map(|cost| say!(language, "cost {cost}", "费用 {cost}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn failure_line(failure: &Failure, language: Language) -> String {
    let (name, runs) = (ellipsized(failure.name, NAME_CHARS), run_count(failure.count as usize, language));
    match projects(failure).as_str() {
        "" => format!("{name}: {runs}"),
        projects => say!(language, "{name}: {runs} in {projects}", "{name}: {runs}，项目 {projects}"),
    }
}

pub fn scan(summary: &ScanSummary, language: Language) -> Document {
    let mut document = Document::new(shares(&summary.verdicts, language));
    let cost = summary.totals.cost.as_ref().map(|cost| cost.phrase().get(language).to_owned());
    if summary.runs == 0 {
        document.section("", [nothing_found(summary.search, language)]);
    } else {
        document.section("", filters(summary.search, language));
    }
    document.section("", cost.map(|cost| say!(language, "Cost: {cost}", "费用：{cost}")));
    if let Some(by) = summary.by {
        document.section(grouping_name(by, language), summary.groups.iter().map(|group| group_line(group, language)));
    }
    for (title, failures) in failure_lists(summary, language) {
        document.section(title, failures.iter().map(|failure| failure_line(failure, language)));
    }
    sections(summary, language).into_iter().for_each(|(title, lines)| document.section(title, lines));
    let worst = summary.worst_runs.iter().flat_map(|worst| {
        let reason = worst.run.reason.as_ref().map_or("", |reason| reason.get(language));
        [format!("{}: {reason}", status_word(worst.run.status, language)), format!("$ {}", worst.command)]
    });
    document.section(language.pick("Worst runs", "最差的运行"), worst);
    let count = summary.search.unreadable.len();
    document.section(
        language.pick("Not read", "未读取"),
        (count > 0).then(|| say!(language, "{count}, each named on stderr", "{count} 个文件，详见 stderr")),
    );
    document
}
