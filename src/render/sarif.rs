//! SARIF 2.1.0: the findings that have a place, for code scanning.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::ledger::Place;
use crate::model::{Language, PLUGIN_NAME, PLUGIN_VERSION, wire_name};
use crate::redact::HIDDEN;
use crate::report::Report;
use crate::rules::gates::GATES;
use crate::rules::{Finding, Level, VerdictStatus};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn log(report: &Report, language: Language) -> Value {
    let counting = || report.verdict.findings.iter().filter(|finding| finding.level != Level::Off);
    let results = counting()
        .flat_map(|finding| located(finding).map(move |(number, place)| result(finding, number, place, language)));
    // Code scanning refuses a result that has no file.
    let notifications = counting().filter(|finding| located(finding).next().is_none()).map(|finding| {
        json!({ "level": level(finding.level), "message": message(finding, language), "associatedRule": { "id": finding.gate } })
    });
    let rules = GATES.iter().filter(|gate| counting().any(|finding| finding.gate == gate.id)).map(|gate| {
        json!({
            "id": gate.id,
            "shortDescription": { "text": wire_name(&gate.id) },
            "fullDescription": { "text": gate.explanation },
            "help": { "text": gate.explanation },
            "defaultConfiguration": { "level": level(gate.default) },
        })
    });
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": PLUGIN_NAME, "version": PLUGIN_VERSION, "rules": rules.collect::<Vec<_>>() } },
            "invocations": [{
                "executionSuccessful": report.verdict.status != VerdictStatus::Unknown,
                "toolExecutionNotifications": notifications.collect::<Vec<_>>(),
            }],
            "results": results.collect::<Vec<_>>(),
            "properties": { "verdict": report.verdict.status },
        }],
    })
}

fn located(finding: &Finding) -> impl Iterator<Item = (usize, &Place)> {
    finding.places.iter().enumerate().filter(|(_, place)| *place.path != *HIDDEN)
}

fn level(level: Level) -> &'static str {
    match level {
        Level::Fail | Level::Unknown => "error",
        Level::Warn => "warning",
        Level::Off => "none",
    }
}

/// SARIF takes square brackets for a link.
fn message(finding: &Finding, language: Language) -> Value {
    json!({ "text": finding.message.get(language).replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]") })
}

fn result(finding: &Finding, number: usize, place: &Place, language: Language) -> Value {
    // Lines that are gone are marked where they were.
    let mut region =
        json!({ "startLine": place.after.as_ref().or(place.before.as_ref()).map_or(1, |lines| lines.line.max(1)) });
    if let Some(text) = place.after.as_ref().and_then(|lines| lines.text.as_ref()).and_then(|text| text.lines().next())
    {
        region["snippet"] = json!({ "text": text });
    }
    let uri = utf8_percent_encode(&place.path, ESCAPED_IN_PATH).to_string();
    json!({
        "ruleId": finding.gate,
        "level": level(finding.level),
        "message": message(finding, language),
        "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" }, "region": region } }],
        "partialFingerprints": { "findingId/v1": format!("{}:{number}", finding.id) },
    })
}
