//! The sums of a scan, for people.

use super::audit::status_word;
use super::document::Document;
use crate::model::{Language, counted, grouped, say, wire_name};
use crate::report::ScanSummary;

const TOP: usize = 10;

pub fn headline(summary: &ScanSummary, language: Language) -> String {
    let (count, runs) = (summary.runs, counted(summary.runs, "run"));
    let shares = summary.verdicts.iter().filter(|(_, runs)| **runs > 0).map(|(status, runs)| {
        format!(" · {} {runs} ({:.0}%)", status_word(*status, language), *runs as f64 * 100.0 / count as f64)
    });
    say!(language, "{runs}", "{count} 次运行") + &shares.collect::<String>()
}

pub fn sections(summary: &ScanSummary, language: Language) -> [(&'static str, Vec<String>); 3] {
    let findings = summary.findings.iter().map(|gate| format!("{}: {}", wire_name(&gate.name), grouped(gate.count)));
    let tools = summary.failing_tools.iter().take(TOP).map(|tool| format!("{}: {}", tool.name, grouped(tool.count)));
    let models = summary.tokens_by_model.iter().map(|(model, usage)| {
        let [total, input, cached, output] =
            [usage.total(), usage.input, usage.cache_read + usage.cache_write, usage.output].map(grouped);
        say!(
            language,
            "{model}: {total} (input {input} · cache {cached} · output {output})",
            "{model}: {total}（输入 {input} · 缓存 {cached} · 输出 {output}）"
        )
    });
    [
        (language.pick("Findings, by runs", "发现（按运行数）"), findings.collect()),
        (language.pick("Failed calls, by tool", "失败的调用（按工具）"), tools.collect()),
        (language.pick("Tokens, by model", "Token（按模型）"), models.collect()),
    ]
}

pub fn scan(summary: &ScanSummary, language: Language) -> Document {
    let mut document = Document::new(headline(summary, language));
    sections(summary, language).into_iter().for_each(|(title, lines)| document.section(title, lines));
    let worst = summary.worst_runs.iter().flat_map(|run| {
        let reason = run.verdict.findings.first().map_or("", |finding| finding.message.get(language));
        [format!("{}: {reason}", status_word(run.verdict.status, language)), format!("$ {}", run.command)]
    });
    document.section(language.pick("Worst runs", "最差的运行"), worst);
    let count = summary.unreadable.len();
    document.section(
        language.pick("Not read", "未读取"),
        (count > 0).then(|| say!(language, "{count}, each named on stderr", "{count} 个文件，详见 stderr")),
    );
    document
}
