//! The cases of the run, its checks and its gates. One of them is red exactly when `check` does not exit with 0.

use indexmap::IndexSet;

use super::{Case, Mark};
use crate::ledger::{Check, Weight};
use crate::model::{Language, wire_name};
use crate::options::GateId;
use crate::render::review::own_runs;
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
        if check.detail.weight == Weight::Overruled {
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
        let own_runs = own_runs::rows(check, Language::En).into_iter().map(|row| row.line());
        let output = own_runs.chain(check.output_tail.as_deref().map(str::to_owned)).collect::<Vec<_>>().join("\n");
        // The agent may have run the same command, and CI systems merge cases that have one name.
        let class = if check.detail.ours.is_some() { "check.ours".into() } else { case.class };
        Case { class, mark, detail: failure_of(check), output, ..case }
    })
}

/// The failing tests, one on each line, and then the end of the output.
fn failure_of(check: &Check) -> String {
    let failing: Vec<_> = check.detail.failing.iter().map(|test| test.name()).collect();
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

fn gate_case(report: &Report, id: &GateId) -> Case {
    let findings = || findings_of(report, id);
    let message =
        |finding: &Finding| format!("{}{}", if finding.accepted { "accepted: " } else { "" }, finding.message.en);
    let messages = findings().map(message).collect::<Vec<_>>().join("\n");
    let advice: IndexSet<_> = findings().filter_map(|finding| Some(finding.advice.as_ref()?.en.as_str())).collect();
    let case = Case { class: "gate".into(), name: wire_name(id), ..Case::default() };
    match findings().next().map(|worst| worst.level) {
        None | Some(Level::Off) => Case { output: messages, ..case },
        Some(level) => Case {
            mark: Some((mark_of(level), "dsh:gate", messages)),
            detail: Vec::from_iter(advice).join("\n"),
            ..case
        },
    }
}
