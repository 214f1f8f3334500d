//! The rows of a dsh patch file, and the ways in which a setting among them is dropped without a word.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::Options;

pub const ROW_ID: &str = "inquest";
pub const REPLACED: [&str; 3] = ["dsh-headless-json", "dsh-session-audit", "dsh-request-flight-recorder"];

pub fn with_inserted(rows: &[Value]) -> impl DoubleEndedIterator<Item = &Value> {
    rows.iter().filter_map(|row| row["insert"].as_array()).flatten().chain(rows)
}

/// What to do about each setting that does not apply where it stands.
pub fn misplaced(rows: &[Value]) -> Vec<String> {
    let has_config = |row: &&Value| row["config"].as_object().is_some_and(|keys| !keys.is_empty());
    let is_wrong_id = |id: &&str| {
        REPLACED.iter().any(|plugin| plugin == id || plugin.strip_prefix("dsh-") == Some(id)) || *id == "dsh-inquest"
    };
    let ids = with_inserted(rows).filter(has_config).filter_map(|row| row["id"].as_str()).filter(is_wrong_id);
    let mut advice: IndexSet<_> =
        ids.map(|id| format!("the config under `id: {id}` does not apply here; move it to `id: {ROW_ID}`")).collect();
    let (own, sections): (Vec<_>, _) =
        (with_inserted(rows).filter(|row| row["id"] == ROW_ID).collect(), json!(Options::default()));
    let beside_config = own
        .iter()
        .filter_map(|row| row.as_object())
        .flat_map(|row| row.keys())
        .filter(|key| sections.get(key).is_some());
    advice
        .extend(beside_config.map(|key| {
            format!("`{key}:` stands beside `config:`, where it does not apply; indent it under `config:`")
        }));
    let configured: Vec<_> = own.into_iter().filter(has_config).collect();
    if let [earlier @ .., last] = &configured[..] {
        let keys = earlier.iter().filter_map(|row| row["config"].as_object()).flatten();
        let dropped = keys.filter(|(key, value)| last["config"][key] != **value);
        advice.extend(dropped.map(|(key, _)| format!("a later row with `id: {ROW_ID}` replaces an earlier one's whole config, so its `{key}` does not apply; merge the two")));
    }
    advice.into_iter().collect()
}

#[cfg(test)]
#[test]
fn a_gate_that_would_be_dropped_is_named() {
    let gate = json!({"gate": {"exit": true}});
    for (rows, word) in [
        (json!([{"id": "inquest", "config": {}, "gate": {"exit": true}}]), "`gate:` stands beside"),
        (json!([{"id": "dsh-inquest", "config": gate}]), "under `id: dsh-inquest` does not apply"),
        (
            json!([{"id": "inquest", "config": gate}, {"id": "inquest", "config": {"locale": "en"}}]),
            "its `gate` does not apply",
        ),
    ] {
        let advice = misplaced(rows.as_array().unwrap());
        assert!(advice.len() == 1 && advice[0].contains(word), "{advice:?}");
    }
    assert!(
        misplaced(&[json!({"id": "inquest", "config": gate}), json!({"id": "inquest", "disabled": false})]).is_empty()
    );
}
