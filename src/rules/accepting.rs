//! Findings' ids, and what `gate.accept` does with them.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::gates::Summary;
use super::{Finding, Level};
use crate::options::{GateId, GateSettings};
use crate::records::{ChangedFile, Excerpt, Place};

/// These arguments tell of the way to a finding, which differs between two runs that end in the same content.
const CIRCUMSTANCES: [&str; 4] = ["before_changes", "names_changed_file", "rerun", "reruns"];

pub fn apply(finding: &mut Finding, summary: &Summary, settings: &GateSettings) {
    if finding.id.is_empty() {
        finding.id = id_of(finding, summary);
    }
    finding.accepted = settings.accept.iter().any(|id| id.trim() == finding.id);
    if finding.accepted {
        finding.level = Level::Off;
    }
}

/// It starts with a letter, so that YAML never takes it for a number.
fn id_of(finding: &Finding, summary: &Summary) -> String {
    let project = summary.changes.and_then(|changes| changes.project.as_deref()).unwrap_or(summary.session);
    let about = of_tests(finding).or_else(|| of_places(finding)).unwrap_or_else(|| of_files(finding, summary));
    let all = json!([project, finding.gate, finding.code, about]).to_string();
    format!("f{:011x}", xxhash_rust::xxh3::xxh3_64(all.as_bytes()) >> 20)
}

/// A row of the table, or a failure whose tests are all named.
fn of_tests(finding: &Finding) -> Option<Value> {
    let arguments = &finding.arguments;
    if let Some(digest) = arguments.get("digest") {
        return Some(digest.clone());
    }
    let failing = arguments.get("failing")?.as_array().filter(|failing| !failing.is_empty())?;
    let are_tests = finding.gate == GateId::ChecksPassed && arguments.get("type")? == "test";
    (are_tests && *arguments.get("failing_count")? == failing.len()).then(|| json!([arguments.get("checks"), failing]))
}

/// The lines that it quotes, wherever they have moved to in their file.
fn of_places(finding: &Finding) -> Option<Value> {
    let lines = |place: &Place| {
        let text = |excerpt: &Option<Excerpt>| excerpt.as_ref().and_then(|excerpt| excerpt.text.clone());
        let (before, after) = (text(&place.before), text(&place.after));
        (before.is_some() || after.is_some()).then(|| json!([place.path, before, after]))
    };
    let places: Vec<_> = finding.places.iter().map(lines).collect::<Option<_>>()?;
    (!places.is_empty()).then(|| json!([finding.arguments.get("test"), finding.arguments.get("tests"), places]))
}

/// The changed files that it names. If it names none, the whole change and what that started from.
fn of_files(finding: &Finding, summary: &Summary) -> Value {
    let mut arguments: Map<_, _> = finding.arguments.clone();
    arguments.retain(|name, _| !CIRCUMSTANCES.contains(&name.as_str()));
    let files = summary.changes.map_or(&[][..], |changes| &changes.files);
    let named: HashSet<_> = arguments.values().flat_map(texts_in).collect();
    let counts_more = arguments.get("count").and_then(Value::as_u64) > Some(named.len() as u64);
    let names_some = !counts_more && files.iter().any(|file| named.contains(&*file.path));
    let is_meant = |file: &&ChangedFile| if names_some { named.contains(&*file.path) } else { !file.left_by_check };
    // A log shows no content, so there the id holds for one run alone.
    let content =
        |file: &ChangedFile| json!([file.path, file.digest.as_ref().map_or(json!(file.at), |digest| json!(digest))]);
    let contents: Vec<_> = files.iter().filter(is_meant).map(content).collect();
    let start = summary.changes.and_then(|changes| changes.start.as_ref()).filter(|_| contents.is_empty());
    json!([arguments, contents, start])
}

fn texts_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(fields) => fields.values().flat_map(texts_in).collect(),
        _ => Vec::new(),
    }
}
