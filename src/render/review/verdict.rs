//! Why the verdict is what it is, and what a person can do about it.

use indexmap::IndexSet;

use super::{Clearing, Part, Row, Span};
use crate::model::{Language, counted, ellipsized, say};
use crate::render::words::Heading;
use crate::report::Report;
use crate::rules::{Finding, Level};

const OPEN_ADVICE: usize = 2;
const ACCEPTED_CHARS: usize = 100;

/// The first reason for the verdict, and whether a test shows the change.
pub fn reason(report: &Report, language: Language) -> String {
    let first = first_reason(report, language);
    match report.proof.as_ref().map(|proof| super::proof::status(proof.status, language)) {
        Some(proof) => say!(language, "{first}; {proof}", "{first}；{proof}"),
        None => first,
    }
}

fn first_reason(report: &Report, language: Language) -> String {
    let findings = &report.verdict.findings;
    let accepted = findings.iter().filter(|finding| finding.accepted).count();
    match findings.first() {
        Some(worst) if worst.level != Level::Off => worst.message.get(language).to_owned(),
        Some(_) if accepted > 0 => {
            let findings = counted(accepted, "finding");
            say!(language, "a person accepted {findings}", "有人接受了 {accepted} 项发现")
        }
        Some(_) => say!(language, "only gates that are turned off found something", "只有已关闭的门禁有发现"),
        None => what_passed(report, language),
    }
}

fn what_passed(report: &Report, language: Language) -> String {
    let passed = || report.checks.iter().filter(|check| check.last_ok && check.counts());
    let ours = passed().filter(|check| check.detail.ours.is_some()).count();
    let count = if ours > 0 { ours } else { passed().filter(|check| Clearing::of(check).is_none()).count() };
    let checks = counted(count, "check");
    match count {
        _ if ours > 0 => say!(language, "{checks} passed in our own run", "{count} 项检查在我们自己的运行中通过"),
        0 if !report.has_log() => {
            say!(language, "the change has no finding; no check was run", "修改中没有发现；未运行检查")
        }
        0 => say!(language, "the run completed; no check was observed", "运行已完成；未观察到检查"),
        _ => say!(language, "the run completed and {checks} passed", "运行已完成，{count} 项检查通过"),
    }
}

pub fn advice(report: &Report, language: Language) -> Part {
    let advice: IndexSet<_> = report.verdict.advice().map(|advice| advice.get(language)).collect();
    let row = |advice: &str| Row { spans: vec![Span::Words(advice.into())], ..Row::default() };
    let rows = advice.into_iter().map(row).collect();
    Part { id: "advice", title: Heading::Advice.get(language), summary: String::new(), rows, open_rows: OPEN_ADVICE }
}

/// The line that lets the run through, and which finding each of its new ids stands for.
pub fn accepting(report: &Report, language: Language) -> Option<Part> {
    let stops_run = |finding: &&Finding| finding.level < Level::Warn && !finding.id.is_empty();
    let findings: Vec<_> = report.verdict.findings.iter().filter(stops_run).collect();
    // The findings of a turn that is still open are not final.
    if findings.is_empty() || !report.outcome.complete {
        return None;
    }
    let ids: IndexSet<_> = report.gate.accept.iter().chain(findings.iter().map(|finding| &finding.id)).collect();
    let line = format!("accept: [{}]", Vec::from_iter(ids.into_iter().map(String::as_str)).join(", "));
    let how = say!(language, "Put `{line}` under `gate` in the config.", "在配置的 `gate` 下写入 `{line}`。");
    let mut rows = vec![Row { spans: vec![Span::Words(how)], ..Row::default() }];
    for finding in findings.iter().filter(|_| findings.len() > 1) {
        let message = ellipsized(finding.message.get(language), ACCEPTED_CHARS);
        rows.push(Row { spans: vec![Span::Name(finding.id.clone()), Span::Words(message)], ..Row::default() });
    }
    let (title, open_rows) = (Heading::Accepting.get(language), rows.len());
    Some(Part { id: "accepting", title, summary: String::new(), rows, open_rows })
}
