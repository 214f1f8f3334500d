//! What the commands print about a run's text, and about config that was left behind.

use serde_json::json;

use crate::log::Log;
use crate::support::Home;

#[test]
fn no_text_of_a_run_is_printed_as_a_workflow_command() {
    let home = Home::new();
    let output = "::error::planted\n##[error]planted\n  ##[stop-commands]planted\n1 failed";
    let log = Log::started().call("::warning::planted", json!({})).result(output, Some("##[error]"));
    home.store(&log.bash("pytest -k '##[error]'", output, 1).done());
    for command in [
        "check root01",
        "audit root01",
        "audit root01 --format markdown",
        "compare root01 root01",
        "render root01 --format junit",
        "render root01 --format html",
        "render root01 --format json",
        "render root01 --format ndjson",
        "render root01 --format otlp --include-content",
        "audit root01 --format json",
        "scan",
        "check ##[error]planted",
    ] {
        let ran = home.run(command);
        let printed = ran.stdout + &ran.stderr;
        let obeyed = printed.lines().find(|line| line.contains("##[") || line.trim_start().starts_with("::"));
        assert_eq!(obeyed, None, "{command}");
    }
    assert!(home.run("check root01").stdout.contains(r"##\[stop-commands]planted"));
    assert!(home.run("audit root01").stdout.contains(r"\::warning::planted"));
}

#[test]
fn config_under_a_replaced_plugins_row_is_named() {
    let home = Home::new();
    let rows = "- id: headless-json\n  config:\n    redact: {args: hide}\n    exit: !!js process.env.X\n- id: session-audit\n  disabled: true\n- id: inquest\n  config: {}\n";
    home.file("profiles/ci/cordis.patch.yml", rows);
    home.file("cordis.patch.yml", "- insert:\n    - id: request-flight-recorder\n      config: {capacity: 4}\n");
    let advice = |id: &str| format!("cordis.patch.yml: the config under `id: {id}` does not apply here; move it");
    let shown = home.run("doctor").stdout;
    assert!(shown.contains(&advice("headless-json")) && shown.contains(&advice("request-flight-recorder")), "{shown}");
    assert!(!shown.contains("session-audit"), "{shown}");
    home.file("log", Log::started().done().text());
    assert!(home.run("render log --config profiles/ci/cordis.patch.yml").stderr.contains(&advice("headless-json")));
}
