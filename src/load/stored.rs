//! Reads a `report.json` or an `events.ndjson`, ours or dsh-headless-json's. Their text is already redacted.

use std::collections::HashMap;
use std::io::BufReader;
use std::ops::ControlFlow;

use serde::Deserialize;
use serde::de::value::MapDeserializer;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::replay::Replay;
use super::{Input, LoadError, Reader};
use crate::analysis::Totals;
use crate::fold::{Keep, Window};
use crate::model::Quality;
use crate::options::{Events, Options};
use crate::redact::Redactor;
use crate::render::json::SESSION_END;
use crate::report::{EventDetail, EventRecord, ProblemRecord, Report, SCHEMA_VERSION, Truncation};
use crate::rules::Cause;
use crate::rules::gates::{self, Damage, Gap, Unfinished};
use crate::source::json::{describe, without_lone_surrogates};
use crate::source::rows::Item;

/// A report is read whole, unlike a log.
const MAX_REPORT_BYTES: u64 = 512 << 20;

pub fn report(reader: &Reader, input: &Input) -> Result<Report, LoadError> {
    parse(reader, input, read_text(input)?)
}

/// A report whose long lists may be left empty, which is several times faster to read.
pub fn figures(reader: &Reader, input: &Input) -> Result<Report, LoadError> {
    let text = read_text(input)?;
    let Some(mut report) = without_lists(&text) else { return parse(reader, input, text) };
    apply_settings(&mut report, reader)?;
    Ok(report)
}

/// `None` for anything but a healthy report of ours.
fn without_lists(text: &str) -> Option<Report> {
    let mut fields: HashMap<&str, &RawValue> = serde_json::from_str(text).ok()?;
    for list in ["events", "requests", "artifacts"] {
        fields.insert(list, serde_json::from_str("[]").ok()?);
    }
    let report = Report::deserialize(MapDeserializer::<_, serde_json::Error>::new(fields.into_iter())).ok()?;
    (report.schema_version == SCHEMA_VERSION).then_some(report)
}

fn read_text(input: &Input) -> Result<String, LoadError> {
    let too_large = || LoadError::Unreadable {
        name: input.name.clone(),
        cause: format!("a report may be {} MiB at most; use the session's log", MAX_REPORT_BYTES >> 20),
    };
    if input.file.plain_bytes() >= Some(MAX_REPORT_BYTES) {
        return Err(too_large());
    }
    let text = input
        .file
        .text()
        .and_then(|text| std::io::read_to_string(BufReader::new(std::io::Read::take(text, MAX_REPORT_BYTES))));
    let text = text.map_err(|error| LoadError::io(&input.name, &error))?;
    if text.len() as u64 == MAX_REPORT_BYTES { Err(too_large()) } else { Ok(text) }
}

fn parse(reader: &Reader, input: &Input, text: String) -> Result<Report, LoadError> {
    let unreadable = |cause: String| LoadError::Unreadable { name: input.name.clone(), cause };
    let fields: Value = serde_json::from_str(&without_lone_surrogates(&text))
        .map_err(|error| unreadable(format!("not valid JSON: {error}")))?;
    drop(text);
    if fields.get("schema_version").is_none() {
        return Err(unreadable("not a session log or a report: it has no schema_version".into()));
    }
    let mut replay = Replay::new(&reader.options);
    if fields.get("verdict").is_none() {
        Vec::<EventRecord>::deserialize(&fields["events"]).iter().flatten().for_each(|record| replay.apply(record));
    }
    let mut report = complete(fields, replay).map_err(unreadable)?;
    apply_settings(&mut report, reader)?;
    Ok(report)
}

enum Line {
    Event(Box<EventRecord>),
    End(Value),
}

pub fn stream(reader: &Reader, input: &Input, keep: Keep) -> Result<Report, LoadError> {
    let parse = |line: &str| {
        let fields: Value = serde_json::from_str(line).map_err(|error| describe(&error))?;
        if fields["kind"] == SESSION_END {
            return Ok(Line::End(fields));
        }
        serde_json::from_value(fields).map(Line::Event).map_err(|_| "it is not an event of a known kind".to_owned())
    };
    let limits =
        if keep.events { reader.options.events.clone() } else { Events { max_events: 1, ..Events::default() } };
    let (mut events, mut replay, mut quality, mut end) =
        (Window::new(&limits), Replay::new(&reader.options), Quality::default(), None);
    // The results' latencies, for the calls that were written before them.
    let (mut latencies, mut open_calls) = (HashMap::new(), HashMap::new());
    let mut take = |item| {
        match item {
            Item::Row(Line::Event(record)) => {
                match &record.detail {
                    EventDetail::ToolCall { call_id, .. } => drop(open_calls.insert(call_id.clone(), record.seq)),
                    EventDetail::ToolResult { call_id, latency_ms, .. } => {
                        latencies.extend(open_calls.remove(call_id).map(|seq| (seq, *latency_ms)))
                    }
                    _ => {}
                }
                replay.apply(&record);
                events.push(*record);
                end = None;
            }
            Item::Row(Line::End(fields)) => end = Some(fields),
            Item::Problem(problem) => quality.report(problem),
            Item::TornTail => quality.torn_tail = true,
        }
        ControlFlow::Continue(())
    };
    input.file.rows(reader.threads, &parse, &mut take).map_err(|error| LoadError::io(&input.name, &error))?;
    let unreadable = |cause: String| LoadError::Unreadable { name: input.name.clone(), cause };
    if let Some(first) = quality.problems.first().filter(|_| events.total() == 0 && end.is_none()) {
        return Err(unreadable(format!("not a session log or a report: at {}, {}", first.at, first.message)));
    }
    let mut fields = end.unwrap_or(json!({}));
    fields["events"] = json!([]);
    let mut report = complete(fields, replay).map_err(unreadable)?;
    report.events_truncated = Truncation::of(&events);
    report.events = events.into_vec();
    for event in &mut report.events {
        if let EventDetail::ToolCall { latency_ms, undelivered, .. } = &mut event.detail {
            (*latency_ms, *undelivered) =
                latencies.get(&event.seq).map_or((*latency_ms, latency_ms.is_none()), |latency| (*latency, false));
        }
    }
    add_damage(&mut report, &quality, reader);
    apply_settings(&mut report, reader)?;
    Ok(report)
}

/// Takes a report of ours as it is. Anything less is filled in from its events, and can never pass.
fn complete(mut fields: Value, replay: Replay) -> Result<Report, String> {
    let read = |fields: Value| {
        serde_path_to_error::deserialize::<_, Report>(fields).map_err(|error| {
            format!("not a valid report: the field {} is missing a part or has the wrong type", error.path())
        })
    };
    if let Some(version) = fields.get("schema_version").filter(|version| **version != SCHEMA_VERSION) {
        let version = version.as_u64().ok_or("not a valid report: its schema_version is not an integer")?;
        return Err(format!(
            "its schema_version is {version}, and this dsh-inquest reads {SCHEMA_VERSION}; a newer one may read it"
        ));
    }
    if fields.get("verdict").is_some() {
        return read(fields);
    }
    if fields.get("schema_version").is_some() && fields.get("outcome").is_none() {
        return Err("not a valid report: it has no outcome".into());
    }
    if let Some(id) = fields.get("session_id").cloned() {
        fields["session"] = json!({ "id": id });
    }
    let mut whole = json!(replay.report());
    for (key, stored) in fields.as_object().into_iter().flatten() {
        match (&mut whole[key], stored) {
            (Value::Object(derived), Value::Object(stored)) => derived.extend(stored.clone()),
            (derived, stored) => *derived = stored.clone(),
        }
    }
    let mut report = read(whole)?;
    report.messages = None;
    report.totals = Totals::of([&report.stats]);
    report.overview.run_duration_ms = report.stats.duration_ms;
    report.verdict.findings = vec![gates::EVIDENCE_COMPLETE.finding(Gap::EventsOnly.at(Vec::new()), &report.gate)];
    if let Some(unfinished) = Unfinished::of(&report.outcome) {
        report.verdict.findings.push(gates::RUN_COMPLETED.finding(unfinished.at(Vec::new()), &report.gate));
    }
    Ok(report)
}

fn add_damage(report: &mut Report, quality: &Quality, reader: &Reader) {
    let redactor = Redactor::new(&reader.options.redact, None, &reader.secrets);
    let problems = quality.problems.iter().map(|problem| ProblemRecord {
        kind: problem.kind,
        at: redactor.name(&problem.at),
        message: redactor.name(&problem.message),
    });
    report.data_quality.problems.extend(problems);
    report.data_quality.torn_tail |= quality.torn_tail;
    report.data_quality.skipped_rows += quality.skipped_rows;
    if let Some(first) = quality.problems.first() {
        let damage = Damage::Stream { place: redactor.name(&first.at), problem: redactor.name(&first.message) };
        report.verdict.findings.push(gates::LOG_INTACT.finding(damage.at(Vec::new()), &report.gate));
    }
    if quality.torn_tail {
        report.verdict.findings.push(gates::EVIDENCE_COMPLETE.finding(Gap::TornStream.at(Vec::new()), &report.gate));
    }
}

/// The stored settings stand, but for those that the user has set now.
fn apply_settings(report: &mut Report, reader: &Reader) -> Result<(), LoadError> {
    let outcomes =
        [&mut report.outcome].into_iter().chain(report.subagents.iter_mut().map(|subagent| &mut subagent.outcome));
    for outcome in outcomes.filter(|outcome| reader.patch.sets("exit", &crate::model::wire_name(&outcome.status))) {
        outcome.exit_code = outcome.status.exit_code(&reader.options.exit);
    }
    let mut stored = Options { gate: report.gate.clone(), prices: report.prices.clone(), ..Options::default() };
    stored.audit.ignore_changes = report.audit.ignore_changes.clone();
    report.judge_again(&stored.patched(&reader.patch)?, &Redactor::new(&reader.options.redact, None, &reader.secrets));
    Ok(())
}
