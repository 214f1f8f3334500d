//! The two promises: what a release offered stays, and what it wrote still opens.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use dsh_inquest::render::sessions::Listed;
use dsh_inquest::report::{Audit, Comparison, Report, ScanRow, ScanSummary};
use dsh_inquest::{capture, cli, options};
use serde_json::{Value, json};

use crate::generated::{assert_current, output_schema};
use crate::log::Log;
use crate::support::{Home, sample};

const RELEASES: &str = "__test__/fixtures/releases";

/// Each field as `path`, and each value that a field may take as `path=value`.
fn fields(root: &Value, schema: &Value, path: &str, found: &mut BTreeSet<String>) {
    if let Some(target) = schema["$ref"].as_str() {
        fields(root, root.pointer(&target[1..]).unwrap(), path, found);
    }
    let listed = |key: &str| schema[key].as_array().into_iter().flatten();
    let values = listed("enum").chain(schema.get("const")).filter_map(Value::as_str);
    found.extend(values.map(|value| format!("{path}={value}")));
    for (name, inner) in schema["properties"].as_object().into_iter().flatten() {
        found.insert(format!("{path}.{name}"));
        fields(root, inner, &format!("{path}.{name}"), found);
    }
    let members = ["items", "additionalProperties"].into_iter().filter_map(|key| schema.get(key));
    for inner in ["oneOf", "anyOf", "allOf"].into_iter().flat_map(listed).chain(members) {
        fields(root, inner, path, found);
    }
}

fn surface() -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let cli = <cli::Cli as clap::CommandFactory>::command();
    for command in [&cli].into_iter().chain(cli.get_subcommands()) {
        found.insert(format!("command {}", command.get_name()));
        for flag in command.get_arguments() {
            let name = flag.get_long().map_or(format!("<{}>", flag.get_id()), |name| format!("--{name}"));
            let name = format!("command {} {name}", command.get_name());
            let values = flag.get_possible_values().into_iter().filter(|_| flag.get_action().takes_values());
            found.extend(values.map(|value| format!("{name}={}", value.get_name())));
            found.insert(name);
        }
    }
    for tool in capture::definitions(&options::Options::default()).as_array().unwrap() {
        let name = format!("tool {}", tool["name"].as_str().unwrap());
        fields(tool, &tool["parameters"], &name, &mut found);
        found.insert(name);
    }
    for (name, schema) in [
        ("options", options::schema().clone()),
        ("output report", output_schema::<Report>()),
        ("output audit", output_schema::<Audit>()),
        ("output list", output_schema::<Listed>()),
        ("output compare", output_schema::<Comparison>()),
        ("output scan", output_schema::<ScanSummary>()),
        ("output scan-row", output_schema::<ScanRow>()),
    ] {
        fields(&schema, &schema, name, &mut found);
    }
    found
}

#[test]
fn no_command_flag_option_tool_or_field_is_taken_away() {
    let (path, surface) = (format!("{RELEASES}/surface.txt"), surface());
    let released = fs::read_to_string(&path).unwrap();
    assert_eq!(released.lines().filter(|name| !surface.contains(*name)).collect::<Vec<_>>(), [""; 0]);
    assert_current(&path, &(Vec::from_iter(surface).join("\n") + "\n"));
}

/// A run with every kind of event, a subagent, and findings of three levels.
fn write_files_of_this_release(folder: &Path) {
    let home = Home::new();
    let run = sample()
        .turn()
        .event("request/context", json!({"provider": "acme", "model": "m1", "contextWindow": 1000}))
        .event("todo/write", json!({"todos": [{"content": "Mend the lint", "status": "pending"}]}))
        .billed(900, 0)
        .call("subagent", json!({}))
        .result("ok", None)
        .passes("npx tsc | tail")
        .edit("src/sum.js")
        .denied_edit("src/locked.js")
        .call("bash", json!({"command": "sleep 9"}))
        .end(json!({"kind": "error", "error": {"code": "AUTH", "message": "refused", "status": 401}}));
    home.store(&run);
    home.store(&Log::subagent("kid", "session-root01", 500).say("hi").fails("pytest").done());
    fs::create_dir(folder).unwrap();
    for (name, flags) in [("report.json", "--pretty"), ("events.ndjson", "--format ndjson")] {
        let ran = home.run(&format!("render session-root01 --args full --set gate.require=lint {flags}"));
        fs::write(folder.join(name), ran.stdout).unwrap();
    }
}

/// A later release may add fields.
#[track_caller]
fn assert_holds(read: &Value, stored: &Value) {
    match (read, stored) {
        (Value::Object(_), Value::Object(stored)) => {
            stored.iter().for_each(|(key, value)| assert_holds(&read[key], value))
        }
        (Value::Array(read), Value::Array(stored)) if read.len() == stored.len() => {
            read.iter().zip(stored).for_each(|(read, stored)| assert_holds(read, stored));
        }
        _ => assert_eq!(read, stored),
    }
}

#[test]
fn the_files_of_every_release_open_whole() {
    let newest = Path::new(RELEASES).join(env!("CARGO_PKG_VERSION"));
    if !newest.exists() {
        assert!(std::env::var_os("UPDATE_GENERATED").is_some(), "a new version; run `UPDATE_GENERATED=1 npm test`");
        write_files_of_this_release(&newest);
    }
    let values =
        |text: &str| -> Value { serde_json::Deserializer::from_str(text).into_iter::<Value>().flatten().collect() };
    for release in fs::read_dir(RELEASES).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        for (name, format) in [("report.json", "json"), ("events.ndjson", "ndjson")] {
            let (home, stored) = (Home::new(), fs::read_to_string(release.join(name)).unwrap());
            home.file(name, &stored);
            let mut expected = values(&stored);
            // In a stream these two are provisional, and reading it settles them.
            for call in expected.as_array_mut().unwrap().iter_mut().filter(|line| line["kind"] == "tool_call") {
                call.as_object_mut().unwrap().retain(|key, _| key != "latency_ms" && key != "undelivered");
            }
            assert_holds(&values(&home.run(&format!("render {name} --format {format}")).stdout), &expected);
            let checked = home.run(&format!("check {name}"));
            assert_eq!((checked.code, checked.stderr.as_str()), (1, ""));
        }
    }
}
