//! The cases of the run, its checks and its gates. One of them is red exactly when `check` does not exit with 0.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::{Case, Mark};
use crate::model::{Language, wire_name};
use crate::options::GateId;
use crate::records::{Check, FailingTest, Weight};
use crate::render::review::{Part, Row, own_runs, proof, tests};
use crate::render::words::check_state;
use crate::report::Report;
use crate::rules::gates::{self, GATES};
use crate::rules::{Finding, Level};

fn mark_of(level: Level) -> Mark {
    match level {
        Level::Fail => Mark::Failure,
        Level::Unknown => Mark::Error,
        Level::Warn | Level::Off => Mark::Skipped,
    }
}

/// Worst first.
fn findings_of<'a>(report: &'a Report, gate: &'a GateId) -> impl Iterator<Item = &'a Finding> {
    report.verdict.findings.iter().filter(move |finding| finding.gate == *gate)
}

pub(super) fn run_case(report: &Report) -> Case {
    let mut case = super::run_case(&report.outcome, report.stats.duration_ms);
    // `gate.levels` can accept a run that did not complete.
    if let (Some((mark, ..)), 0) = (&mut case.mark, report.exit_code()) {
        *mark = Mark::Skipped;
    }
    case
}

pub(super) fn check_cases(report: &Report) -> impl Iterator<Item = Case> {
    report.checks.iter().map(|check| {
        let case = Case { class: "check".into(), name: check.name(), ..Case::default() };
        if check.weight == Weight::Overruled {
            return Case {
                mark: Some((Mark::Skipped, "dsh:check", check_state(check, Language::En).1.into())),
                ..case
            };
        }
        let mark = gates::tripped_by(check, &report.gate).map(|found| {
            // A check that is judged by itself must not weigh more than it does in the verdict.
            let in_verdict = findings_of(report, &found.gate).next().map_or(Level::Off, |worst| worst.level);
            (mark_of(found.level.max(in_verdict)), "dsh:check", found.message.en)
        });
        let own_runs = own_runs::rows(check, report, Language::En).into_iter().map(|row| row.line());
        let on_copy = check.ours.as_ref().and_then(|ours| ours.copy.as_ref()?.output_tail.as_deref());
        let printed = check.output_tail.as_deref().or(on_copy).map(str::to_owned);
        let output = own_runs.chain(printed).collect::<Vec<_>>().join("\n");
        // The agent may have run the same command, and CI systems merge cases that have one name.
        let class = if check.ours.is_some() { "check.ours".into() } else { case.class };
        Case { class, mark, detail: failure_of(check, report), output, ..case }
    })
}

/// The failing tests, each with its message, and then the end of the output.
fn failure_of(check: &Check, report: &Report) -> String {
    let rows = report.table.iter().flat_map(|table| &table.rows).filter(|row| row.command == check.command);
    let messages: HashMap<_, _> = rows.filter_map(|row| Some((&row.name, row.message.as_ref()?))).collect();
    let with_message = |test: &FailingTest| match messages.get(test) {
        Some(message) => format!("{}\n    {}", test.name(), message.trim().replace('\n', "\n    ")),
        None => test.name(),
    };
    let failing: Vec<_> = check.failing.iter().map(with_message).collect();
    let output = check.output_tail.as_deref().unwrap_or_default().trim_end();
    let parts = [
        (!failing.is_empty()).then(|| format!("Failing:\n  {}", failing.join("\n  "))),
        (!output.is_empty()).then(|| format!("Output:\n{output}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

pub(super) fn gate_cases(report: &Report) -> impl Iterator<Item = Case> {
    // A later release's report can have findings of gates that this one does not know.
    let of_findings = report.verdict.findings.iter().map(|finding| &finding.gate);
    let mut ids: Vec<&GateId> = GATES.iter().map(|gate| &gate.id).collect();
    for id in of_findings {
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    ids.into_iter().map(|id| gate_case(report, id))
}

/// Empty if we ran nothing.
fn table_and_proof(report: &Report) -> String {
    let lines_of = |row: &Row| {
        let quoted = row.diff.iter().chain(&row.message).map(|line| format!("\n    {line}"));
        format!("\n  {}{}", row.line(), quoted.collect::<String>())
    };
    let text_of = |part: Part| {
        format!("\n{}: {}{}", part.title, part.summary, part.rows.iter().map(lines_of).collect::<String>())
    };
    let status = report.proof.as_ref().map(|proof| format!("\n{}", proof::status(proof.status, Language::En)));
    let tests = report.table.as_ref().and_then(|_| tests::part(report, Language::En));
    let unnoticed = report.proof.as_ref().and_then(|proof| proof::unnoticed(proof, Language::En));
    status.into_iter().chain(tests.into_iter().chain(unnoticed).map(text_of)).collect()
}

fn gate_case(report: &Report, id: &GateId) -> Case {
    let findings = || findings_of(report, id);
    let message =
        |finding: &Finding| format!("{}{}", if finding.accepted { "accepted: " } else { "" }, finding.message.en);
    let messages = findings().map(message).collect::<Vec<_>>().join("\n");
    let advice: IndexSet<_> = findings().filter_map(|finding| Some(finding.advice.as_ref()?.en.as_str())).collect();
    let case = Case { class: "gate".into(), name: wire_name(id), ..Case::default() };
    let case = if *id == GateId::TestsProve { Case { output: table_and_proof(report), ..case } } else { case };
    match findings().next().map(|worst| worst.level) {
        None | Some(Level::Off) => Case { output: messages + &case.output, ..case },
        Some(level) => Case {
            mark: Some((mark_of(level), "dsh:gate", messages)),
            detail: Vec::from_iter(advice).join("\n"),
            ..case
        },
    }
}
