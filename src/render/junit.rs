//! JUnit XML, as Jenkins's `junit-10.xsd` has it.

use std::collections::HashMap;
use std::io;

use indexmap::IndexMap;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use crate::analysis::{ErrorDetail, Outcome, Status};
use crate::model::{Millis, PLUGIN_NAME, iso_time, offset_after, wire_name};
use crate::options::JunitCases;
use crate::redact::{one_line, printable};
use crate::report::{EventDetail, Report, ResultStatus, TurnRecord};
use crate::rules::Level;
use crate::rules::gates::{self, GATES};

/// libxml2 refuses a text node of 10 MB, and a character takes up to four bytes.
const MAX_TEXT_CHARS: usize = 1_000_000;
const MAX_ATTRIBUTE_CHARS: usize = 1000;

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
    number_repeats(&mut suites);
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    write(&mut writer, &suites, report.overview.run_duration_ms).expect("writing to memory cannot fail");
    String::from_utf8_lossy(&writer.into_inner()).into_owned() + "\n"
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
    let mut cases = vec![run_case(&report.outcome, report.stats.duration_ms)];
    if which == JunitCases::All {
        cases.extend(report.turns.iter().map(|turn| turn_case(id, turn)));
        cases.extend(step_and_tool_cases(report));
    }
    cases.extend(check_cases(report).chain(gate_cases(report)));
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

fn step_and_tool_cases(report: &Report) -> Vec<Case> {
    let session = class_of(&report.session.id);
    // By turn, step and call id. A later event of the same key completes the case that an earlier one opened.
    let (mut cases, mut open) = (Vec::<Case>::new(), IndexMap::new());
    let trimmed = report.events_truncated.is_some();
    for event in &report.events {
        let tool_case = |turn: &Option<u32>, step: &Option<u32>, tool: &str, time| Case {
            class: format!("{session}.turn-{}.step-{}", turn.unwrap_or_default(), step.unwrap_or_default()),
            name: format!("tool:{tool}"),
            time,
            ..Case::default()
        };
        let step_case = |turn, step, time| Case {
            class: format!("{session}.turn-{turn}"),
            name: format!("step-{step}"),
            time,
            ..Case::default()
        };
        let skipped = |kind, message: &str| Some((Mark::Skipped, kind, message.to_owned()));
        let (key, opens, case) = match &event.detail {
            EventDetail::StepStart { turn, step } => {
                let mark = skipped(
                    "dsh:step",
                    if trimmed { "the step's end is not among the listed events" } else { "the step never ended" },
                );
                ((Some(*turn), Some(*step), None), true, Case { mark, ..step_case(turn, step, None) })
            }
            EventDetail::StepEnd { turn, step, latency_ms } => {
                ((Some(*turn), Some(*step), None), false, step_case(turn, step, *latency_ms))
            }
            EventDetail::ToolCall { turn, step, call_id, tool, latency_ms, undelivered, .. } => {
                let mark = skipped(
                    "dsh:tool",
                    if *undelivered { "no result was delivered" } else { "the result is not among the listed events" },
                );
                ((*turn, *step, Some(call_id)), true, Case { mark, ..tool_case(turn, step, tool, *latency_ms) })
            }
            EventDetail::ToolResult {
                turn, step, call_id, tool, status, latency_ms, text, error, exit_code, ..
            } => {
                let message = with_error(text.lines().next().unwrap_or("the tool failed").to_owned(), error.as_ref());
                let mark = (*status == ResultStatus::Error).then_some((Mark::Failure, "dsh:tool", message));
                // The host's own marker is at the end of the text, and may have been cut.
                let note = exit_code
                    .filter(|code| *code != 0)
                    .map(|code| format!("[exit code: {code}]"))
                    .filter(|note| !text.ends_with(note));
                let output = note.map_or_else(|| text.to_string(), |note| format!("{note}\n{text}"));
                (
                    (*turn, *step, Some(call_id)),
                    false,
                    Case { mark, output, ..tool_case(turn, step, tool.as_deref().unwrap_or("unknown"), *latency_ms) },
                )
            }
            EventDetail::TurnStart { .. }
            | EventDetail::TurnEnd { .. }
            | EventDetail::UserMessage { .. }
            | EventDetail::AssistantMessage { .. }
            | EventDetail::TodoWrite { .. }
            | EventDetail::RequestContext { .. }
            | EventDetail::Other { .. } => continue,
        };
        match if opens { open.insert(key, cases.len()).and(None) } else { open.swap_remove(&key) } {
            Some(index) => cases[index] = case,
            None => cases.push(case),
        }
    }
    cases
}

fn mark_at(level: Level, kind: &'static str, message: String) -> (Mark, &'static str, String) {
    (if level == Level::Fail { Mark::Failure } else { Mark::Skipped }, kind, message)
}

fn check_cases(report: &Report) -> impl Iterator<Item = Case> {
    report.checks.iter().map(|check| {
        let mark =
            gates::tripped_by(check, &report.gate).map(|found| mark_at(found.level, "dsh:check", found.message.en));
        let output = check.output_tail.as_deref().unwrap_or_default().to_owned();
        Case { class: "check".into(), name: check.name(), mark, output, ..Case::default() }
    })
}

fn gate_cases(report: &Report) -> impl Iterator<Item = Case> {
    GATES.iter().map(|gate| {
        let findings: Vec<_> = report.verdict.findings.iter().filter(|finding| finding.gate == gate.id).collect();
        let messages = findings.iter().map(|finding| finding.message.en.as_str()).collect::<Vec<_>>().join("\n");
        let case = Case { class: "gate".into(), name: wire_name(&gate.id), ..Case::default() };
        match findings.first().map(|finding| finding.level) {
            None | Some(Level::Off) => Case { output: messages, ..case },
            Some(level) => Case { mark: Some(mark_at(level, "dsh:gate", messages)), ..case },
        }
    })
}

fn number_repeats(suites: &mut [Suite]) {
    let mut seen: HashMap<(String, String), u32> = HashMap::new();
    for case in suites.iter_mut().flat_map(|suite| &mut suite.cases) {
        let name = attribute(&case.name);
        case.name.clone_from(&name);
        // A tool's own name may end in ` #2`.
        while seen.contains_key(&(case.class.clone(), case.name.clone())) {
            let count = seen.entry((case.class.clone(), name.clone())).or_default();
            *count += 1;
            case.name = format!("{name} #{count}");
        }
        seen.insert((case.class.clone(), case.name.clone()), 1);
    }
}

fn attribute(text: &str) -> String {
    crate::model::ellipsized(&one_line(text), MAX_ATTRIBUTE_CHARS)
}

fn node_text(text: &str) -> String {
    match offset_after(text, MAX_TEXT_CHARS) {
        Some(end) => {
            format!("{}…[+{} more chars, cut to fit XML parsers]", printable(&text[..end]), text[end..].chars().count())
        }
        None => printable(text),
    }
}

fn write(writer: &mut Writer<Vec<u8>>, suites: &[Suite], time: Millis) -> io::Result<()> {
    let seconds = |time: Millis| format!("{:.3}", time.seconds());
    let count = |suites: &[Suite], mark: Option<Mark>| {
        let is_counted = |case: &&Case| mark.is_none() || case.mark.as_ref().map(|(own, ..)| *own) == mark;
        suites.iter().flat_map(|suite| &suite.cases).filter(is_counted).count().to_string()
    };
    let totals = |name: &str, suites: &[Suite], time| {
        vec![
            ("name", attribute(name)),
            ("tests", count(suites, None)),
            ("failures", count(suites, Some(Mark::Failure))),
            ("errors", count(suites, Some(Mark::Error))),
            ("time", seconds(time)),
        ]
    };
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    element(writer, "testsuites", &totals(PLUGIN_NAME, suites, time)).write_inner_content(|writer| {
        for suite in suites {
            let this = std::slice::from_ref(suite);
            let mut attributes = totals(&suite.name, this, suite.time);
            attributes
                .extend([("skipped", count(this, Some(Mark::Skipped))), ("timestamp", iso_time(suite.started_at))]);
            element(writer, "testsuite", &attributes).write_inner_content(|writer| {
                writer.create_element("properties").write_inner_content(|writer| {
                    suite.properties.iter().try_for_each(|(name, value)| {
                        element(writer, "property", &[("name", (*name).into()), ("value", attribute(value))])
                            .write_empty()
                            .map(drop)
                    })
                })?;
                suite.cases.iter().try_for_each(|case| write_case(writer, case, seconds(case.time.unwrap_or_default())))
            })?;
        }
        Ok(())
    })?;
    Ok(())
}

fn write_case(writer: &mut Writer<Vec<u8>>, case: &Case, seconds: String) -> io::Result<()> {
    let start = element(
        writer,
        "testcase",
        &[("name", case.name.clone()), ("classname", attribute(&case.class)), ("time", seconds)],
    );
    if case.mark.is_none() && case.output.is_empty() {
        return start.write_empty().map(drop);
    }
    start.write_inner_content(|writer| {
        if let Some((mark, kind, message)) = &case.mark {
            let name = match mark {
                Mark::Failure => "failure",
                Mark::Error => "error",
                Mark::Skipped => "skipped",
            };
            element(writer, name, &[("type", (*kind).into()), ("message", attribute(message))])
                .write_text_content(BytesText::new(&node_text(message)))?;
        }
        if !case.output.is_empty() {
            writer.create_element("system-out").write_text_content(BytesText::new(&node_text(&case.output)))?;
        }
        Ok(())
    })?;
    Ok(())
}

fn element<'a>(
    writer: &'a mut Writer<Vec<u8>>,
    name: &'static str,
    attributes: &[(&str, String)],
) -> quick_xml::ElementWriter<'a, Vec<u8>> {
    writer.create_element(name).with_attributes(attributes.iter().map(|(key, value)| (*key, value.as_str())))
}
