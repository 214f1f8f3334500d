//! Files that are made from the code. `UPDATE_GENERATED=1 npm test` writes them anew.

use dsh_inquest::model::wire_name;
use dsh_inquest::options::{self, accepted};
use dsh_inquest::report::{Audit, EventRecord, Report, ScanRow};
use dsh_inquest::rules::gates::GATES;
use dsh_inquest::rules::signals::SIGNALS;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use crate::support::{Home, sample};

#[track_caller]
pub fn assert_current(path: &str, text: &str) {
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(path, text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == text, "{path} is out of date; run `UPDATE_GENERATED=1 npm test`");
}

/// Replaces what lies between a page's two markers.
fn assert_section_current(path: &str, name: &str, section: &str) {
    let (page, start) = (std::fs::read_to_string(path).unwrap(), format!("<!-- generated: {name} -->\n"));
    let (before, rest) = page.split_once(&start).unwrap();
    assert_current(path, &format!("{before}{start}{section}{}", &rest[rest.find("<!-- end -->").unwrap()..]));
}

pub fn output_schema<T: JsonSchema>() -> Value {
    SchemaSettings::draft07().for_serialize().into_generator().into_root_schema_for::<T>().to_value()
}

#[test]
fn schemas() {
    let (report, mut line) = (output_schema::<Report>(), output_schema::<EventRecord>());
    let mut definitions = report["definitions"].clone();
    let mut end = json!({"type": "object", "description": "The last line: all of report.json but its events.", "properties": report["properties"], "required": report["required"]});
    let is_kept = |key: &str| key != "events" && key != "events_truncated";
    end["properties"].as_object_mut().unwrap().retain(|key, _| is_kept(key));
    end["required"].as_array_mut().unwrap().retain(|key| is_kept(key.as_str().unwrap()));
    end["required"].as_array_mut().unwrap().extend([json!("kind"), json!("session_id")]);
    (end["properties"]["kind"], end["properties"]["session_id"]) =
        (json!({"const": "session_end"}), json!({"type": "string"}));
    definitions["SessionEnd"] = end;
    let choices = json!([{"$ref": "#/definitions/EventRecord"}, {"$ref": "#/definitions/SessionEnd"}]);
    line = json!({"$schema": line["$schema"], "title": "StreamLine", "description": "A line of events.ndjson.", "oneOf": choices, "definitions": definitions});
    let mut options = SchemaSettings::draft07().into_generator().into_root_schema_for::<options::Options>().to_value();
    // An editor should flag what a run refuses. Other unknown keys are tolerated.
    options["definitions"]["GateSettings"]["additionalProperties"] = json!(false);
    options["definitions"]["GateSettings"]["description"] = json!("What a run or a pull request is judged by.");
    options["propertyNames"] = json!({"not": {"enum": ["gates", "config", "configs"]}});
    let (audit, scan_row) = (output_schema::<Audit>(), output_schema::<ScanRow>());
    for (name, schema) in
        [("report", report), ("stream-line", line), ("audit", audit), ("scan-row", scan_row), ("options", options)]
    {
        assert_current(&format!("js/schemas/{name}.json"), &format!("{schema:#}\n"));
    }
}

fn option_rows(prefix: &str, schema: &Value, defaults: &Value) -> String {
    let rows =
        schema["properties"].as_object().unwrap().iter().map(|(name, inner)| match inner["description"].as_str() {
            Some(meaning) if inner.get("properties").is_none() || name == "levels" => {
                let accepts = if name == "levels" {
                    "an object, each value one of fail, warn, off".into()
                } else {
                    accepted(inner)
                };
                format!("| `{prefix}{name}` | `{}` | {accepts} | {meaning} |\n", defaults[name])
            }
            _ => option_rows(&format!("{prefix}{name}."), inner, &defaults[name]),
        });
    rows.collect()
}

#[test]
fn references() {
    let options = option_rows("", options::schema(), &json!(options::Options::default()));
    assert_section_current(
        "docs/options.md",
        "options",
        &format!("| Option | Default | Accepts | Meaning |\n|---|---|---|---|\n{options}"),
    );
    let gates = GATES
        .iter()
        .map(|gate| format!("| `{}` | {} | {} |\n", wire_name(&gate.id), wire_name(&gate.default), gate.explanation));
    assert_section_current(
        "docs/rules.md",
        "gates",
        &format!("| Gate | Default | Fires when |\n|---|---|---|\n{}", gates.collect::<Vec<_>>().concat()),
    );
    let signals = SIGNALS.iter().map(|signal| format!("| `{}` | {} |\n", signal.id, signal.explanation));
    assert_section_current(
        "docs/rules.md",
        "signals",
        &format!("| Signal | Fires when |\n|---|---|\n{}", signals.collect::<Vec<_>>().concat()),
    );
}

#[test]
fn examples() {
    let log = sample()
        .turn()
        .edit("src/sum.js")
        .bash("npm test 2>&1 | tail -4", "  3 passing (9ms)\n  1 failing\n", 0)
        .say("All tests pass.")
        .done()
        .text();
    assert_current("examples/session.jsonl", &log);
    let home = Home::new();
    home.file("session.jsonl", log);
    for (name, command) in [
        ("report.json", "render --pretty"),
        ("junit.xml", "render --format junit"),
        ("events.ndjson", "render --format ndjson"),
        ("report.html", "render --format html"),
        ("otlp.json", "render --format otlp --pretty"),
        ("audit.txt", "audit"),
        ("audit.md", "audit --format markdown"),
        ("audit.json", "audit --format json"),
    ] {
        assert_current(&format!("examples/{name}"), &home.run(&format!("{command} session.jsonl")).stdout);
    }
}
