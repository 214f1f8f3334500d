//! Findings' ids, and what `gate.accept` does with them.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{Finding, Level};
use crate::ledger::{ChangedFile, Changes};
use crate::options::GateSettings;

/// These arguments tell of the way to a finding, which differs between two runs that end in the same content.
const CIRCUMSTANCES: [&str; 4] = ["before_changes", "names_changed_file", "rerun", "reruns"];

pub fn apply(finding: &mut Finding, changes: Option<&Changes>, settings: &GateSettings) {
    if finding.id.is_empty() {
        finding.id = id_of(finding, changes.map_or(&[], |changes| &changes.files));
    }
    finding.accepted = settings.accept.iter().any(|id| id.trim() == finding.id);
    if finding.accepted {
        finding.level = Level::Off;
    }
}

/// It is made from the finding, and from the changed files that it names, or all if it names none.
/// It starts with a letter, so that YAML never takes it for a number.
fn id_of(finding: &Finding, files: &[ChangedFile]) -> String {
    let mut arguments = finding.arguments.clone();
    arguments.retain(|name, _| !CIRCUMSTANCES.contains(&name.as_str()));
    let named: HashSet<_> = arguments.values().flat_map(texts_in).collect();
    let names_some = files.iter().any(|file| named.contains(&*file.path));
    let is_meant = |file: &&ChangedFile| if names_some { named.contains(&*file.path) } else { !file.left_by_check };
    // A log shows no content, so there the id holds for one run alone.
    let content =
        |file: &ChangedFile| json!([file.path, file.digest.as_ref().map_or(json!(file.at), |digest| json!(digest))]);
    let contents: Vec<_> = files.iter().filter(is_meant).map(content).collect();
    let all = json!([finding.gate, finding.code, arguments, contents]).to_string();
    format!("f{:011x}", xxhash_rust::xxh3::xxh3_64(all.as_bytes()) >> 20)
}

fn texts_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(fields) => fields.values().flat_map(texts_in).collect(),
        _ => Vec::new(),
    }
}
