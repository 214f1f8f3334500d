//! A case for each step and each tool call, and for those that the report does not list.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::{Case, Mark, class_of, with_error};
use crate::model::{counted, grouped};
use crate::report::{EventDetail, EventRecord, Report, ResultStatus};

pub(super) fn cases(report: &Report) -> Vec<Case> {
    let mut events: Vec<_> = report.events.iter().chain(&report.dropped_errors).collect();
    events.sort_by_key(|event| event.seq);
    // A stream that is read under a higher limit lists those errors too.
    events.dedup_by(|later, earlier| later.seq == earlier.seq && report.dropped_errors.contains(later));
    let mut cases = listed_cases(report, &events);
    if let Some(truncation) = report.events_truncated {
        let with_case = |prefix: &str| cases.iter().filter(|case| case.name.starts_with(prefix)).count() as u64;
        let steps = counted(report.stats.steps.saturating_sub(with_case("step-")), "step");
        let calls = counted(report.stats.tool_calls.saturating_sub(with_case("tool:")), "tool call");
        let (dropped, total) = (grouped(truncation.dropped), grouped(truncation.total));
        let message =
            format!("{steps} and {calls} have no case: events.max_events left out {dropped} of {total} events");
        cases.push(left_out_case(report, "events".into(), (Mark::Skipped, "dsh:left-out", message)));
        cases.extend(unlisted_error_cases(report, &events));
    }
    cases
}

fn left_out_case(report: &Report, name: String, mark: (Mark, &'static str, String)) -> Case {
    Case { class: format!("{}.left-out", class_of(&report.session.id)), name, mark: Some(mark), ..Case::default() }
}

/// A command that ran and did not succeed is the agent's normal work. dsh flags no error for it, and Claude Code does.
fn is_unsuccessful_command(result: &EventDetail) -> bool {
    let EventDetail::ToolResult { exit_code, signal, timed_out, denied: false, .. } = result else { return false };
    exit_code.is_some_and(|code| code != 0) || signal.is_some() || *timed_out
}

/// One failure for each tool with errors that the figures count and no event shows.
fn unlisted_error_cases(report: &Report, events: &[&EventRecord]) -> Vec<Case> {
    let (mut listed, mut flags_commands) = (HashMap::<&str, u64>::new(), HashSet::<&str>::new());
    for event in events {
        if let EventDetail::ToolResult { tool: Some(tool), status: ResultStatus::Error, .. } = &event.detail {
            *listed.entry(tool).or_default() += 1;
            if is_unsuccessful_command(&event.detail) {
                flags_commands.insert(tool);
            }
        }
    }
    let tools = report.stats.by_tool.iter().filter(|(tool, _)| !flags_commands.contains(&***tool));
    let cases = tools.filter_map(|(tool, stats)| {
        let unlisted = stats.errors.saturating_sub(listed.get(&**tool).copied().unwrap_or_default());
        let message = format!("{} among the events that were left out", counted(unlisted, "error"));
        (unlisted > 0).then(|| left_out_case(report, format!("tool:{tool}"), (Mark::Failure, "dsh:tool", message)))
    });
    cases.collect()
}

fn listed_cases(report: &Report, events: &[&EventRecord]) -> Vec<Case> {
    let session = class_of(&report.session.id);
    // By turn, step and call id. A later event of the same key completes the case that an earlier one opened.
    let (mut cases, mut open) = (Vec::<Case>::new(), IndexMap::new());
    let trimmed = report.events_truncated.is_some();
    for event in events {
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
                let is_fault = *status == ResultStatus::Error && !is_unsuccessful_command(&event.detail);
                let mark = is_fault.then_some((Mark::Failure, "dsh:tool", message));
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
