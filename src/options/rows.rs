//! The rows of a dsh patch file, and the ways in which a setting among them is dropped without a word.

use indexmap::IndexSet;
use serde::Serialize;
use serde_json::Value;

use super::validate::{holds_gate, is_misspelling, schema};

pub const ROW_ID: &str = "inquest";
pub const REPLACED: [&str; 3] = ["dsh-headless-json", "dsh-session-audit", "dsh-request-flight-recorder"];

pub fn with_inserted(rows: &[Value]) -> impl DoubleEndedIterator<Item = &Value> {
    rows.iter().filter_map(|row| row["insert"].as_array()).flatten().chain(rows)
}

#[derive(Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Misplaced {
    pub advice: String,
    /// The run must then be refused, since it would be judged without the gate that was meant.
    pub drops_gate: bool,
}

/// Each setting that does not apply where it stands.
pub fn misplaced(rows: &[Value]) -> Vec<Misplaced> {
    let (own, others): (Vec<_>, Vec<_>) = with_inserted(rows).partition(|row| row["id"] == ROW_ID);
    let mut found: IndexSet<_> = others.into_iter().filter_map(under_wrong_id).collect();
    let keys = own.iter().filter_map(|row| row.as_object()).flatten();
    found.extend(keys.filter_map(|(key, value)| beside_config(key, value)));
    let configured: Vec<_> = own.into_iter().filter(|row| has_config(row)).collect();
    if let [earlier @ .., last] = &configured[..] {
        let keys = earlier.iter().filter_map(|row| row["config"].as_object()).flatten();
        for (key, _) in keys.filter(|(key, value)| last["config"][key] != **value) {
            let advice = format!(
                "a later row with `id: {ROW_ID}` replaces an earlier one's whole config, so its `{key}` does not apply; merge the two"
            );
            // That is how a `--patch` overrules a profile.
            found.insert(Misplaced { advice, drops_gate: false });
        }
    }
    found.into_iter().collect()
}

fn has_config(row: &Value) -> bool {
    row["config"].as_object().is_some_and(|keys| !keys.is_empty())
}

fn under_wrong_id(row: &Value) -> Option<Misplaced> {
    let Some(id) = row["id"].as_str() else {
        let advice = format!("a row has a `gate:` and no id; put it under `config:` in the row with `id: {ROW_ID}`");
        let has_gate = row.get("gate").or(row["config"].get("gate")).is_some();
        return (has_gate && row.get("name").is_none()).then_some(Misplaced { advice, drops_gate: true });
    };
    let is_replaced = REPLACED.iter().any(|plugin| *plugin == id || plugin.strip_prefix("dsh-") == Some(id));
    let is_meant_for_us = is_replaced || is_misspelling(id.trim_start_matches("dsh-"), ROW_ID);
    let advice = format!("the config under `id: {id}` does not apply here; move it to `id: {ROW_ID}`");
    (is_meant_for_us && (has_config(row) || holds_gate(row))).then(|| Misplaced { advice, drops_gate: holds_gate(row) })
}

fn beside_config(key: &str, value: &Value) -> Option<Misplaced> {
    if key == "config" {
        return None;
    }
    let sections = &schema()["properties"];
    let is_of_gate = is_misspelling(key, "gate") || sections["gate"]["properties"].get(key).is_some();
    if is_of_gate || sections.get(key).is_some() {
        let advice = format!("`{key}:` stands beside `config:`, where it does not apply; indent it under `config:`");
        return Some(Misplaced { advice, drops_gate: is_of_gate || holds_gate(value) });
    }
    let advice = format!("unknown key `{key}:` in the row with `id: {ROW_ID}`; did you mean `config:`?");
    (is_misspelling(key, "config") || holds_gate(value)).then_some(Misplaced { advice, drops_gate: true })
}

#[cfg(test)]
#[test]
fn a_gate_that_would_be_dropped_is_named() {
    use serde_json::json;

    let gate = json!({"gate": {"exit": true}});
    for (rows, word, drops_gate) in [
        (json!([{"id": "inquest", "config": {}, "gate": {"exit": true}}]), "`gate:` stands beside", true),
        (json!([{"id": "inquest", "config": {}, "redact": {"args": "hide"}}]), "`redact:` stands beside", false),
        (json!([{"id": "inquest", "configs": gate}]), "did you mean `config:`?", true),
        (json!([{"id": "inquest", "options": gate}]), "did you mean `config:`?", true),
        (json!([{"id": "inquest"}, gate]), "no id", true),
        (json!([{"id": "dsh-inquest", "config": gate}]), "under `id: dsh-inquest` does not apply", true),
        (json!([{"id": "inqest", "config": gate}]), "under `id: inqest` does not apply", true),
        (json!([{"id": "headless-json", "config": {"locale": "en"}}]), "under `id: headless-json`", false),
        (
            json!([{"id": "inquest", "config": gate}, {"id": "inquest", "config": {"locale": "en"}}]),
            "its `gate` does not apply",
            false,
        ),
    ] {
        let found = misplaced(rows.as_array().unwrap());
        assert!(found.len() == 1 && found[0].advice.contains(word) && found[0].drops_gate == drops_gate, "{found:?}");
    }
    let rows =
        json!([{"id": "inquest", "config": gate}, {"id": "inquest", "disabled": false}, {"id": "ci", "config": gate}]);
    assert_eq!(misplaced(rows.as_array().unwrap()), []);
}
