//! SARIF 2.1.0: the findings that have a place, and the parts that no test notices, for code scanning.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::review::reason;
use crate::model::{Language, PLUGIN_NAME, PLUGIN_VERSION, path, say, wire_name};
use crate::records::{Excerpt, Place, UnnoticedRecord};
use crate::redact::HIDDEN;
use crate::report::Report;
use crate::rules::gates::GATES;
use crate::rules::{Finding, Level, VerdictStatus};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
const UNNOTICED_RULE: &str = "part-unnoticed";

pub fn log(report: &Report, language: Language) -> Value {
    let counting = || report.verdict.findings.iter().filter(|finding| finding.level != Level::Off);
    let results = counting().flat_map(|finding| {
        located(finding).map(move |(number, place)| result(finding, number, place, report, language))
    });
    let unnoticed = report.proof.iter().flat_map(|proof| &proof.unnoticed).filter(|part| *part.path != *HIDDEN);
    let notes: Vec<_> = unnoticed.map(|part| note(part, report, language)).collect();
    // Code scanning refuses a result that has no file.
    let notifications = counting().filter(|finding| located(finding).next().is_none()).map(|finding| {
        json!({ "level": level(finding.level), "message": message(finding.message.get(language)), "associatedRule": { "id": finding.gate } })
    });
    let gates = GATES.iter().filter(|gate| counting().any(|finding| finding.gate == gate.id));
    let mut rules: Vec<_> =
        gates.map(|gate| rule(&wire_name(&gate.id), gate.explanation, level(gate.default))).collect();
    if !notes.is_empty() {
        rules.push(rule(UNNOTICED_RULE, "With this part of the change undone, no test fails.", "note"));
    }
    let mut properties = json!({ "verdict": report.verdict.status, "reason": reason(report, language) });
    if let Some(proof) = &report.proof {
        properties["proof"] = json!({ "status": proof.status, "tests": proof.counts, "parts": proof.parts });
    }
    if let Some(git) = &report.git {
        properties["git"] = json!(git);
    }
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": PLUGIN_NAME, "version": PLUGIN_VERSION, "rules": rules } },
            "invocations": [{
                "executionSuccessful": report.verdict.status != VerdictStatus::Unknown,
                "toolExecutionNotifications": notifications.collect::<Vec<_>>(),
            }],
            "results": results.chain(notes).collect::<Vec<_>>(),
            "properties": properties,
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

fn rule(id: &str, explanation: &str, level: &str) -> Value {
    json!({
        "id": id,
        "shortDescription": { "text": id },
        "fullDescription": message(explanation),
        "help": message(explanation),
        "defaultConfiguration": { "level": level },
    })
}

/// SARIF takes square brackets for a link, and braces for an argument.
fn message(text: &str) -> Value {
    let text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}

fn result(finding: &Finding, number: usize, place: &Place, report: &Report, language: Language) -> Value {
    // Lines that are gone are marked where they were.
    let line = place.after.as_ref().or(place.before.as_ref()).map_or(1, |lines| lines.line);
    json!({
        "ruleId": finding.gate,
        "level": level(finding.level),
        "message": message(finding.message.get(language)),
        "locations": [location(&place.path, [line, line], place.after.as_ref(), report)],
        "partialFingerprints": { "findingId/v1": format!("{}:{number}", finding.id) },
    })
}

fn note(part: &UnnoticedRecord, report: &Report, language: Language) -> Value {
    json!({
        "ruleId": UNNOTICED_RULE,
        "level": "note",
        "message": message(&say!(language, "no test fails when this part of the change is undone", "撤销这部分修改后没有测试失败")),
        "locations": [location(&part.path, part.lines, part.after.as_ref(), report)],
    })
}

fn location(file: &str, [first, last]: [u32; 2], excerpt: Option<&Excerpt>, report: &Report) -> Value {
    let mut region = json!({ "startLine": first.max(1) });
    let snippet =
        excerpt.filter(|excerpt| excerpt.line == first).and_then(|excerpt| excerpt.text.as_ref()?.lines().next());
    if last > first {
        region["endLine"] = json!(last);
    } else if let Some(text) = snippet {
        region["snippet"] = json!({ "text": text });
    }
    let uri = uri_of(report.git.as_ref().map_or("", |git| &git.folder), file);
    json!({ "physicalLocation": { "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" }, "region": region } })
}

/// A report's paths start at the workspace's folder, and code scanning's at the repository's top.
fn uri_of(folder: &str, file: &str) -> String {
    let from_top = path::resolve("/", &format!("./{folder}/{file}"));
    utf8_percent_encode(from_top.trim_start_matches('/'), ESCAPED_IN_PATH).to_string()
}

#[cfg(test)]
#[test]
fn a_path_starts_at_the_repositorys_top() {
    let uris = [("", "a b.py"), ("apps/shop", "src/a.py"), ("apps/shop", "../../pytest.ini"), ("apps/shop", "../a.py")];
    let uris = uris.map(|(folder, file)| uri_of(folder, file));
    assert_eq!(uris, ["a%20b.py", "apps/shop/src/a.py", "pytest.ini", "apps/a.py"]);
}
