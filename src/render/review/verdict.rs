//! Why the verdict is what it is, and what a person can do about it.

use indexmap::IndexSet;

use super::own_runs::ran_no_tests;
use super::{Clearing, Part, Row, Span, tests};
use crate::gate::{Fate, ProofStatus};
use crate::model::{CheckType, Language, counted, ellipsized, say};
use crate::records::Check;
use crate::render::words::Heading;
use crate::report::Report;
use crate::rules::{Finding, Level, VerdictStatus};

const OPEN_ADVICE: usize = 2;
const ACCEPTED_CHARS: usize = 100;

/// The first reason for the verdict, and whether a test shows the change.
pub fn reason(report: &Report, language: Language) -> String {
    first_reason(report, language) + &proof_clause(report, language)
}

/// What ends the first line. Empty if there is no proof.
pub fn proof_clause(report: &Report, language: Language) -> String {
    let status = report.proof.as_ref().map(|proof| super::proof::status(proof.status, language));
    status.map(|status| say!(language, "; {status}", "；{status}")).unwrap_or_default()
}

pub fn first_reason(report: &Report, language: Language) -> String {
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

fn passed(report: &Report) -> impl Iterator<Item = &Check> {
    report.checks.iter().filter(|check| check.last_ok && check.counts())
}

fn what_passed(report: &Report, language: Language) -> String {
    let ours = passed(report).filter(|check| check.ours.is_some()).count();
    let count = if ours > 0 { ours } else { passed(report).filter(|check| Clearing::of(check).is_none()).count() };
    let checks = counted(count, "check");
    match count {
        _ if ours > 0 => {
            say!(language, "{checks} passed in our own run", "{count} 项检查在我们自己的运行中通过")
                + &what_tests_gained(report, language)
        }
        0 if !report.has_log() => {
            say!(
                language,
                "reading the change found nothing; nothing was run",
                "阅读修改没有发现问题；没有运行任何检查"
            )
        }
        0 => say!(language, "the run completed; no check was observed", "运行已完成；未观察到检查"),
        _ => say!(language, "the run completed and {checks} passed", "运行已完成，{count} 项检查通过"),
    }
}

fn what_tests_gained(report: &Report, language: Language) -> String {
    let count = |fate| report.table.as_ref().and_then(|table| table.counts.get(&fate).copied()).unwrap_or(0);
    let counts = [Fate::Mended, Fate::Added].map(|fate| (fate, count(fate)));
    let gained = tests::fate_counts(counts.into_iter().filter(|(_, count)| *count > 0), language);
    let mut of_tests = passed(report).filter(|check| check.has_type(CheckType::Test)).peekable();
    if of_tests.peek().is_some() && of_tests.all(ran_no_tests) {
        say!(language, ", but no test ran", "，但没有运行任何测试")
    } else if gained.is_empty() {
        gained
    } else {
        say!(language, " (tests: {gained})", "（测试：{gained}）")
    }
}

/// Whether to merge, for a reviewer who does not know this tool. A run that changed nothing has nothing to merge.
pub fn meaning(report: &Report, language: Language) -> Option<&'static str> {
    let mut files = report.changes.iter().flat_map(|changes| &changes.files);
    let has_changes = files.any(|file| !file.left_by_check && !file.by_product);
    let is_running = !report.outcome.complete && report.verdict.status == VerdictStatus::Unknown;
    Some(match report.verdict.status {
        VerdictStatus::Warn if !has_changes => language.pick("A warning needs no accepting.", "警告无需接受。"),
        _ if !has_changes || is_running => return None,
        VerdictStatus::Fail => language.pick("Do not merge this yet.", "暂时不要合并。"),
        VerdictStatus::Unknown => language
            .pick("Check this yourself before merging: the evidence is not enough.", "证据不足，合并前请自行检查。"),
        VerdictStatus::Warn => language.pick(
            "Read the warnings before merging. They stop nothing, and need no accepting.",
            "合并前请先阅读警告。警告不会阻止合并，也无需接受。",
        ),
        VerdictStatus::Pass => meaning_of_pass(report, language),
    })
}

fn meaning_of_pass(report: &Report, language: Language) -> &'static str {
    let tests: Vec<_> =
        passed(report).filter(|check| check.has_type(CheckType::Test) && !ran_no_tests(check)).collect();
    let are_ours = tests.iter().any(|check| check.ours.is_some());
    let has_unnoticed = report.proof.as_ref().is_some_and(|proof| !proof.unnoticed.is_empty());
    let (en, zh) = match report.proof.as_ref().map(|proof| proof.status) {
        _ if tests.is_empty() => (
            "No test was seen to pass on this change, so read it or test it before merging.",
            "未观察到任何测试在该修改上通过，合并前请阅读或测试。",
        ),
        _ if !are_ours => (
            "Merge it if the agent's own tests are enough for you: we did not run them again.",
            "如果 Agent 自己运行的测试已经足够，可以合并；我们没有重新运行。",
        ),
        Some(ProofStatus::Shown) if has_unnoticed => (
            "Read the parts that no test notices. Then merge it if it is what you asked for.",
            "请先阅读没有测试能发现的部分；如果这正是你要的修改，即可合并。",
        ),
        Some(ProofStatus::NotShown) => (
            "Merge it if it should change no behaviour. Otherwise ask for a test that fails without it.",
            "如果它不应改变行为，可以合并；否则请要求补充一个没有它就会失败的测试。",
        ),
        Some(ProofStatus::Unknown) => {
            ("The tests may not cover the change, so read it before merging.", "测试可能没有覆盖该修改，合并前请阅读。")
        }
        Some(ProofStatus::Shown) | None => (
            "Merge it if it is what you asked for, which tests cannot tell.",
            "如果这正是你要的修改，即可合并；这一点测试无法判断。",
        ),
    };
    language.pick(en, zh)
}

pub fn advice(report: &Report, language: Language) -> Part {
    let advice: IndexSet<_> = report.verdict.advice().map(|advice| advice.get(language)).collect();
    let rows = advice.into_iter().map(|advice| Row::words(advice.into())).collect();
    Part::new("advice", Heading::Advice.get(language), rows, OPEN_ADVICE)
}

/// The step that lets the run through where this report is read, and which finding each id stands for.
pub fn accepting(report: &Report, is_in_chat: bool, language: Language) -> Option<Part> {
    let stops_run = |finding: &&Finding| finding.level < Level::Warn && !finding.id.is_empty();
    let findings: Vec<_> = report.verdict.findings.iter().filter(stops_run).collect();
    // The findings of a turn that is still open are not final.
    if findings.is_empty() || !report.outcome.complete {
        return None;
    }
    let new_ids: IndexSet<_> = findings.iter().map(|finding| finding.id.as_str()).collect();
    // A setting replaces the list, so it repeats what is accepted already.
    let all_ids: IndexSet<_> = report.gate.accept.iter().map(String::as_str).chain(new_ids.iter().copied()).collect();
    let joined = |ids: &IndexSet<&str>, separator| Vec::from_iter(ids.iter().copied()).join(separator);
    let step = |words: &str, code: Vec<String>| {
        let spans = [Span::Words(words.into())].into_iter().chain(code.into_iter().map(Span::Name));
        Row { spans: spans.collect(), ..Row::default() }
    };
    let mut rows = if report.is_of_verify() {
        let labels = new_ids.iter().map(|id| format!("inquest-accept:{id}")).collect();
        let flag = format!("--set gate.accept={}", joined(&all_ids, ","));
        vec![
            step(language.pick("Label the pull request", "给拉取请求加上标签"), labels),
            step(language.pick("Or, on your machine, run `verify` with", "或在本机运行 `verify` 时加上"), vec![flag]),
        ]
    } else if is_in_chat {
        let command = format!("/gate accept {}", joined(&new_ids, " "));
        vec![step(language.pick("In the session's chat, type", "在该会话的对话框中输入"), vec![command])]
    } else {
        let line = format!("accept: [{}]", joined(&all_ids, ", "));
        vec![step(language.pick("Under `gate` in the config, put", "在配置的 `gate` 下写入"), vec![line])]
    };
    for finding in findings.iter().filter(|_| findings.len() > 1) {
        let message = ellipsized(finding.message.get(language), ACCEPTED_CHARS);
        rows.push(Row { spans: vec![Span::Name(finding.id.clone()), Span::Words(message)], ..Row::default() });
    }
    if report.verdict.findings.iter().any(|finding| finding.level == Level::Warn) {
        rows.push(Row::words(say!(language, "A warning needs no accepting.", "警告无需接受。")));
    }
    let open_rows = rows.len();
    Some(Part::new("accepting", Heading::Accepting.get(language), rows, open_rows))
}

/// For a report of `verify`: what was judged, against what.
pub fn revision(report: &Report, language: Language) -> Option<String> {
    let git = report.git.as_ref()?;
    let short = |commit: &str| commit.chars().take(10).collect::<String>();
    let (commit, base, from) = (short(&git.commit), &git.base, short(&git.merge_base));
    let head = match &git.branch {
        Some(branch) => say!(language, "Branch `{branch}` at `{commit}`", "分支 `{branch}`（`{commit}`）"),
        None => say!(language, "Commit `{commit}`", "提交 `{commit}`"),
    };
    Some(say!(
        language,
        "{head} as in the working tree, against `{base}` from `{from}`",
        "{head}的工作树，对比 `{base}`（自 `{from}` 起）"
    ))
}
