//! Our own runs of the gate's commands: one row for each, and what a person needs to make sense of a failure.

use super::{Output, Part, Row, Span};
use crate::analysis::At;
use crate::model::{CheckType, Language, say};
use crate::records::{Check, CheckState, Ours, OwnResult, Weight};
use crate::redact::Redacted;
use crate::render::words::{self, Heading, Tone};
use crate::report::Report;
use crate::rules::Finding;

const OPEN_ROWS: usize = 6;

pub fn part(report: &Report, language: Language) -> Option<Part> {
    let mut checks: Vec<_> = report.checks.iter().collect();
    checks.sort_by_key(|check| check.last_ok);
    let rows: Vec<_> = checks.into_iter().flat_map(|check| rows(check, report, language)).collect();
    let summary = match &report.own_runs_file {
        Some(file) => say!(language, "their output is in `{file}`, beside the report", "输出见报告旁的 `{file}`"),
        None if rows.is_empty() && report.is_of_verify() => {
            say!(language, "none; the change was only read, and nothing was run", "无；只阅读了修改，没有运行任何命令")
        }
        None => String::new(),
    };
    let part = Part { summary, ..Part::new("own-runs", Heading::OwnRuns.get(language), rows, OPEN_ROWS) };
    (!part.rows.is_empty() || !part.summary.is_empty()).then_some(part)
}

/// None for a check of the agent's.
pub fn rows(check: &Check, report: &Report, language: Language) -> Vec<Row> {
    let Some(ours) = &check.ours else { return Vec::new() };
    let name = check.name();
    let mut table_rows = report.table.iter().flat_map(|table| &table.rows);
    let has_message = table_rows.any(|row| row.command == check.command && row.message.is_some());
    let originals = ours.originals.as_ref().and_then(|originals| originals.output_tail.as_deref());
    let output = match (check.output_tail.as_deref(), originals) {
        (Some(text), _) => Some(Output::of(&name, text, !has_message, language)),
        (None, Some(text)) => {
            let title = say!(
                language,
                "With the original tests, the output of `{name}` ends",
                "使用原始测试时 `{name}` 的输出末尾"
            );
            Some(Output { title, text: text.into(), is_open: !has_message })
        }
        (None, None) => None,
    };
    let tone = match words::check_state(check, language).0 {
        Tone::Pass if ran_no_tests(check) || originals.is_some() => Tone::Warn,
        tone => tone,
    };
    let spans = vec![Span::Name(name), Span::Words(results(ours, check, report, language))];
    let at = agents_attempt(check, report).cloned();
    let mut rows = vec![Row { tone: Some(tone), spans, output, at, ..Row::default() }];
    if !ours.withheld.is_empty() {
        let words = language.pick(
            "It did not get these variables, which look like secrets; if it needs one, name it in `gate.pass_env`:",
            "以下变量看起来像机密，因此没有传给它；如果需要，请写入 `gate.pass_env`：",
        );
        rows.push(naming(Tone::Off, words, &ours.withheld));
    }
    if let Some(copy) = &ours.copy {
        let words = say!(
            language,
            "It passes in the workspace and not on our copy of it, so our runs on the copy tell nothing.",
            "它在工作区中通过，在我们的副本上却未通过，因此副本上的运行不能说明问题。"
        );
        let title = say!(language, "On the copy, its output ends", "它在副本上的输出末尾");
        let output = copy.output_tail.as_deref().map(|text| Output { title, text: text.into(), is_open: true });
        rows.push(Row { output, ..naming(Tone::Unknown, &words, &[]) });
    }
    if !ours.left_out.is_empty() {
        rows.push(naming(Tone::Off, language.pick("Too large to copy:", "因过大而未复制："), &ours.left_out));
    }
    rows
}

fn naming(tone: Tone, words: &str, names: &[Redacted]) -> Row {
    let names = names.iter().map(|name| Span::Name(name.to_string()));
    Row { tone: Some(tone), spans: [Span::Words(words.into())].into_iter().chain(names).collect(), ..Row::default() }
}

fn results(ours: &Ours, check: &Check, report: &Report, language: Language) -> String {
    let is_test = check.has_type(CheckType::Test);
    let originals = match is_test {
        true => language.pick("with the original tests", "使用原始测试"),
        false => language.pick("with the original settings", "使用原始设置"),
    };
    let others = [
        (language.pick("at the start", "开始时"), &ours.start),
        (originals, &ours.originals),
        (language.pick("new tests on the old code", "新测试在旧代码上"), &ours.proof),
    ];
    let mut facts = vec![result(&ours.end, check, language)];
    for (when, run) in others {
        if let Some(result) = run.as_ref().map(|run| result(run, check, language)) {
            facts.push(say!(language, "{when}: {result}", "{when}：{result}"));
        }
    }
    // A report with no table does not say whether the runner gave names.
    if is_test && !ours.has_names && report.table.is_some() {
        facts.push(match ours.end.counts {
            Some(_) => say!(
                language,
                "it did not name each test, so it was judged by its status and counts",
                "它没有列出每个测试，因此按退出状态和计数判定"
            ),
            None => say!(
                language,
                "it gave no names or counts of tests, so it was judged by its status alone",
                "它没有给出测试的名称或数量，因此仅按退出状态判定"
            ),
        });
    }
    facts.join(" · ")
}

/// The counts alone, where they tell the state too.
fn result(run: &OwnResult, check: &Check, language: Language) -> String {
    let state = match run.state {
        CheckState::Killed => language.pick("timed out", "超时"),
        state => words::state(state, language),
    };
    let Some(counts) = run.counts else { return state.into() };
    let numbers = words::counts(counts, check.check_type, language);
    match run.state {
        CheckState::Passed if check.check_type == CheckType::Test && counts.ran() == 0 => match counts.skipped {
            0 => say!(language, "ran no tests", "没有运行任何测试"),
            skipped => say!(language, "ran no tests ({skipped} skipped)", "没有运行任何测试（{skipped} 个跳过）"),
        },
        CheckState::Passed if counts.failed == 0 && counts.passed > 0 => numbers,
        CheckState::Failed if counts.failed > 0 => numbers,
        _ => say!(language, "{state} ({numbers})", "{state}（{numbers}）"),
    }
}

pub fn ran_no_tests(check: &Check) -> bool {
    check.check_type == CheckType::Test && check.counts.is_some_and(|counts| counts.ran() == 0)
}

/// The agent's last attempt at the command that a finding of our runs is about.
pub fn attempt_behind<'a>(finding: &Finding, report: &'a Report) -> Option<&'a At> {
    let command = finding.arguments.get("check").and_then(|name| name.as_str()).unwrap_or(&finding.subject);
    let ours = report.checks.iter().find(|check| check.ours.is_some() && *check.command == *command)?;
    agents_attempt(ours, report)
}

fn agents_attempt<'a>(ours: &Check, report: &'a Report) -> Option<&'a At> {
    let is_same = |check: &&Check| {
        let is_part = ours.scope.as_ref().is_some_and(|scope| check.is_part_of(scope));
        check.weight == Weight::Overruled && (is_part || check.command == ours.command)
    };
    let attempts = report.checks.iter().filter(is_same).filter_map(|check| check.at.last());
    attempts.max_by_key(|at| (at.session == report.session.id, at.seq))
}
