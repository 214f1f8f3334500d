//! Brings a line of an earlier release's journal up to date. Stored reports need no such step, since they only gain fields.

use serde_json::{Value, json};

/// Release 0.3.0 made one run of the originals, listed the files that it put back as `judges`, and had no proof.
pub fn update_line(line: &mut Value) {
    let Some(run) = line.get_mut("ran").filter(|run| run.is_object() && run.get("is_on_copy").is_none()) else {
        return;
    };
    run["is_on_copy"] = json!(run["stage"] == "originals" || run["stage"] == "control");
    if run["stage"] == "end" {
        let put_back = run["judges"].as_array().cloned().unwrap_or_default();
        let mut trees = json!({ "start": "start" });
        for stage in ["originals", "original_tests", "original_settings", "original_data"]
            .into_iter()
            .filter(|_| !put_back.is_empty())
        {
            trees[stage] = json!("originals");
        }
        run["plan"] = json!({ "trees": trees, "put_back": put_back });
    }
}
