//! JUnit XML, as Jenkins's `junit-10.xsd` has it.

mod steps;
mod verdict;
mod xml;

use crate::analysis::{ErrorDetail, Outcome, Status};
use crate::model::{Millis, wire_name};
use crate::options::JunitCases;
use crate::report::{Report, TurnRecord};

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Failure,
    Error,
    Skipped,
}

#[derive(Default)]
struct Case {
    class: String,
    name: String,
    time: Option<Millis>,
    /// The element, its `type` and its message; `None` for a pass.
    mark: Option<(Mark, &'static str, String)>,
    /// What follows the message in that element, which is all that some CI systems show.
    detail: String,
    output: String,
}

struct Suite {
    name: String,
    started_at: i64,
    time: Millis,
    properties: Vec<(&'static str, String)>,
    cases: Vec<Case>,
}

pub fn junit(report: &Report, cases: JunitCases) -> String {
    let mut suites = vec![root_suite(report, cases)];
    for subagent in report.subagents.iter().filter(|_| cases == JunitCases::All) {
        let mut properties = outcome_properties(&subagent.id, &subagent.outcome);
        properties.extend(
            [("parent", &subagent.parent), ("label", &subagent.label)]
                .into_iter()
                .filter_map(|(name, value)| Some((name, value.as_ref()?.to_string()))),
        );
        // Its `run` needs a class of its own, since CI systems merge the suites of one file.
        let run = Case {
            class: format!("{}.outcome", class_of(&subagent.id)),
            ..run_case(&subagent.outcome, subagent.stats.duration_ms)
        };
        suites.push(Suite {
            name: class_of(&subagent.id),
            started_at: subagent.turns.first().map_or(report.generated_at, |turn| turn.started_at),
            time: subagent.stats.duration_ms,
            properties,
            cases: [run].into_iter().chain(subagent.turns.iter().map(|turn| turn_case(&subagent.id, turn))).collect(),
        });
    }
    xml::document(suites, report.overview.run_duration_ms)
}

fn class_of(id: &str) -> String {
    let start = id.char_indices().rev().nth(5).map_or(0, |(at, _)| at);
    format!("session-{}", &id[start..])
}

fn outcome_properties(id: &str, outcome: &Outcome) -> Vec<(&'static str, String)> {
    vec![
        ("session_id", id.into()),
        ("status", wire_name(&outcome.status)),
        ("exit_code", outcome.exit_code.to_string()),
        ("reason", outcome.reason.to_string()),
    ]
}

fn root_suite(report: &Report, which: JunitCases) -> Suite {
    let id = &report.session.id;
    let mut properties = vec![
        ("plugin", report.plugin.name.to_string()),
        ("plugin.version", report.plugin.version.to_string()),
        ("schema_version", report.schema_version.to_string()),
    ];
    properties.extend(outcome_properties(id, &report.outcome));
    properties.insert(4, ("cwd", report.session.cwd.as_deref().unwrap_or_default().to_owned()));
    properties.extend(report.proof.as_ref().map(|proof| ("proof", wire_name(&proof.status))));
    if let Some(git) = &report.git {
        properties.extend(git.branch.as_ref().map(|branch| ("branch", branch.to_string())));
        properties.extend([("base", git.base.to_string()), ("commit", git.commit.to_string())]);
    }
    let mut cases = vec![verdict::run_case(report)];
    if which == JunitCases::All {
        cases.extend(report.turns.iter().map(|turn| turn_case(id, turn)));
        cases.extend(steps::cases(report));
    }
    cases.extend(verdict::check_cases(report).chain(verdict::gate_cases(report)));
    Suite { name: class_of(id), started_at: report.generated_at, time: report.stats.duration_ms, properties, cases }
}

fn with_error(summary: String, error: Option<&ErrorDetail>) -> String {
    match error {
        Some(error) => {
            format!("{summary}: {}", [error.code.as_deref().unwrap_or_default(), &error.message].join(" ").trim())
        }
        None => summary,
    }
}

fn run_case(outcome: &Outcome, time: Millis) -> Case {
    let message = with_error(format!("{} ({})", wire_name(&outcome.status), outcome.reason), outcome.error.as_ref());
    let mark = match outcome.status {
        Status::Success => None,
        Status::Error => Some(Mark::Error),
        Status::Timeout | Status::Blocked | Status::Empty | Status::Aborted | Status::Interrupted => {
            Some(Mark::Failure)
        }
    };
    Case {
        class: "outcome".into(),
        name: "run".into(),
        time: Some(time),
        mark: mark.map(|mark| (mark, "dsh:run", message)),
        ..Case::default()
    }
}

fn turn_case(id: &str, turn: &TurnRecord) -> Case {
    let mark = match turn.reason.as_deref() {
        Some("completed") => None,
        None => Some((Mark::Skipped, "dsh:turn", "the turn never ended".into())),
        Some(reason @ ("blocked" | "aborted" | "interrupted")) => Some((Mark::Skipped, "dsh:turn", reason.into())),
        Some(reason) => Some((Mark::Failure, "dsh:turn", with_error(reason.into(), turn.error.as_ref()))),
    };
    Case {
        class: format!("{}.turn", class_of(id)),
        name: format!("turn-{}", turn.turn),
        time: turn.latency_ms,
        mark,
        ..Case::default()
    }
}
