//! `report.json` and `events.ndjson` as input.

use serde_json::{Value, json};

use crate::log::Log;
use crate::support::{Home, sample};

#[test]
fn a_stored_file_gives_what_its_log_gives() {
    let home = Home::new();
    home.store(
        &sample().turn().call("subagent", json!({})).result("ok", None).call("bash", json!({"command": "sleep 9"})),
    );
    home.store(&Log::subagent("kid", "session-root01", 500).fails("pytest").done());
    home.run("render session-root01 --out report.json");
    home.run("render session-root01 --format ndjson --out events.ndjson");
    for command in [
        "render",
        "render --format junit",
        "audit",
        "audit --format json",
        "check",
        "exit",
        "flight --format json --session",
    ] {
        let from_log = home.run(&format!("{command} session-root01"));
        for file in ["report.json", "events.ndjson"] {
            let stored = home.run(&format!("{command} {file}"));
            assert_eq!(
                (stored.code, &stored.stdout, stored.stderr.as_str()),
                (from_log.code, &from_log.stdout, ""),
                "{command} {file}"
            );
        }
    }
}

#[test]
fn a_report_is_judged_again_under_other_settings() {
    let home = Home::new();
    home.file("log", Log::started().say("hi").fails("npm test").done().text());
    home.run("render log --out lenient.json --set gate.levels.checks-passed=off --set exit.success=7");
    let code = |flags: &str| home.run(&format!("check lenient.json {flags}")).code;
    let warned = "--set gate.levels.checks-passed=warn";
    assert_eq!(
        [
            code(""),
            code(warned),
            code(&format!("{warned} --strict")),
            code("--set gate.max_tokens=5"),
            code("--set gate.require=lint")
        ],
        [0, 0, 5, 5, 5]
    );
    assert_eq!([home.run("exit lenient.json").code, home.run("exit lenient.json --set exit.success=8").code], [7, 8]);
}

#[test]
fn a_stream_that_was_cut_short_never_passes() {
    let home = Home::new();
    home.file("log", sample().text());
    let stream = home.run("render log --format ndjson").stdout;
    let lines: Vec<_> = stream.split_inclusive('\n').collect();
    for (kept, code) in [(lines.len(), 0), (lines.len() - 1, 6), (lines.len() - 2, 1)] {
        home.file("cut", lines[..kept].concat());
        assert_eq!(home.run("check cut").code, code);
    }
    assert_eq!(home.run("render cut").json()["stats"]["tool_failures"], 1);
}

/// In the shapes that dsh-headless-json documents.
fn older_files() -> (Value, String) {
    let events = json!([
        {"seq": 0, "time": 1000, "kind": "turn_start", "turn": 1},
        {"seq": 1, "time": 1001, "kind": "tool_call", "turn": 1, "step": 1, "call_id": "c", "tool": "bash", "args_mode": "truncate", "args": null, "args_summary": "{}", "latency_ms": null, "undelivered": false},
        {"seq": 2, "time": 1002, "kind": "tool_result", "turn": 1, "step": 1, "call_id": "c", "tool": "bash", "status": "success", "latency_ms": 1, "text": "ok", "blocks": {"text": 1}, "error": null},
        {"seq": 3, "time": 1003, "kind": "turn_end", "turn": 1, "reason": "completed", "error": null, "cause": null, "latency_ms": 3, "complete": true},
    ]);
    let (outcome, stats) = (
        json!({"status": "success", "exit_code": 0, "reason": "completed"}),
        json!({"duration_ms": 4123.5, "turns": 1, "steps": 2, "tool_calls": 1, "tool_errors": 0}),
    );
    let end =
        json!({"kind": "session_end", "session_id": "old", "generated_at": 1003, "outcome": outcome, "stats": stats});
    let stream = events.as_array().unwrap().iter().chain([&end]).map(|line| format!("{line}\n")).collect();
    let plugin = json!({"name": "dsh-headless-json", "version": "0.1.0"});
    (
        json!({"schema_version": 1, "plugin": plugin, "generated_at": 1003, "session": {"id": "old", "cwd": "."}, "outcome": outcome, "stats": stats, "events": events, "events_truncated": null, "artifacts": []}),
        stream,
    )
}

#[test]
fn the_replaced_plugins_files_open_and_cannot_tell_a_verdict() {
    let (home, (report, stream)) = (Home::new(), older_files());
    for text in [report.to_string(), stream] {
        home.file("old", text);
        let report = home.run("render old").json();
        assert_eq!(
            [&report["session"]["id"], &report["stats"]["duration_ms"], &report["events"][2]["text"]],
            [&json!("old"), &json!(4123.5), &json!("ok")]
        );
        assert_eq!(
            [home.run("exit old").code, home.run("check old").code, home.run("check old --set gate.require=test").code],
            [0, 6, 6]
        );
        assert!(home.run("render old --format junit").stdout.contains(r#"name="turn-1""#));
    }
}

fn judged(report: &str, settings: &str) -> (i32, String) {
    let home = Home::new();
    home.file("report.json", report);
    let checked = home.run(&format!("check report.json {settings}"));
    (checked.code, checked.stdout)
}

fn stored(log: &Log, flags: &str) -> String {
    let home = Home::new();
    home.file("log", log.text());
    home.run(&format!("render log {flags}")).stdout
}

#[test]
fn a_stored_report_is_judged_as_its_log_is_under_each_setting() {
    let red = "FAILED tests/a.py::old - no\n1 failed, 2 passed in 0.1s";
    let log = Log::started()
        .edit("web/a.js")
        .edit("api/a.py")
        .passes("cd web && npm test")
        .bash("cd api && pytest", red, 1)
        .done();
    let (home, report) = (Home::new(), stored(&log, ""));
    home.file("log", log.text());
    for (settings, code) in [
        ("", 5),
        ("--set gate.known_failures=old --set gate.require=test --set gate.require_change=true", 0),
        ("--set gate.known_failures=old --set gate.commands=pytest", 5),
        ("--set gate.known_failures=old --set gate.protect=web", 5),
        ("--set gate.known_failures=other", 5),
        ("--set locale=zh", 5),
    ] {
        let from_log = home.run(&format!("check log {settings}"));
        assert_eq!(judged(&report, settings), (code, from_log.stdout), "{settings}");
    }
}

#[test]
fn a_setting_that_a_report_cannot_answer_makes_it_unknown() {
    let log = Log::started().edit("a.js").edit("b.js").passes("./verify.sh").passes("npm test").done();
    for (flags, setting, value) in [
        ("", "audit.checks", r#"[{"command":"./verify.sh","type":"test"}]"#),
        ("", "gate.commands", "./verify.sh"),
        ("--args hide", "gate.protect", "a.js"),
        ("--max-events 1", "gate.protect", "b.js"),
    ] {
        let (code, said) = judged(&stored(&log, flags), &format!("--set {setting}={value}"));
        assert!(code == 6 && said.contains(&format!("does not hold what `{setting}` needs")), "{said}");
    }
    assert_eq!(
        judged(&stored(&log, "--args hide --set gate.commands=./verify.sh"), "--set gate.commands=./verify.sh").0,
        0
    );
}

#[test]
fn a_gate_of_a_later_release_is_shown_and_counts() {
    let mut report: serde_json::Value = serde_json::from_str(&stored(&Log::started().done(), "")).unwrap();
    report["gate"]["levels"] = serde_json::json!({"from-the-future": "fail"});
    report["verdict"]["findings"] = serde_json::json!([{"gate": "from-the-future", "level": "fail", "message": "it is so", "at": [], "code": "new"}]);
    let (code, said) = judged(&report.to_string(), "--set gate.max_steps=9");
    assert!(code == 5 && said.starts_with("FAIL: it is so") && said.contains("fail from-the-future"), "{said}");
}

#[test]
fn no_prefix_of_a_failing_runs_log_passes() {
    let log = Log::started()
        .edit("a.py")
        .bash("pytest | tail", "3 passed in 0.1s\n", 0)
        .edit("a.py")
        .bash("pytest | head -50", "1 failed, 2 passed in 0.1s\n", 0)
        .say("Done.")
        .done()
        .text();
    let home = Home::new();
    for end in log.match_indices('\n').flat_map(|(at, _)| [at - 9, at + 1]) {
        home.file("log", &log[..end]);
        assert_ne!(home.run("check log").code, 0, "the first {end} bytes pass");
    }
}

#[test]
fn compare_takes_a_finding_with_other_figures_for_the_same() {
    let home = Home::new();
    home.file("a", Log::started().say("a").done().text());
    home.file("b", Log::started().say("a").next_step().say("b").done().text());
    assert!(home.run("compare a b --set gate.max_tokens=5").stdout.contains("0 new, 0 gone"));
}

#[test]
fn explain_lists_every_attempt() {
    let red = "FAILED tests/a.py::rate - no\n1 failed, 2 passed in 0.1s";
    let log = Log::started()
        .bash("pytest -q", red, 1)
        .edit("a.py")
        .bash("git stash; pytest -q; git stash pop", red, 0)
        .bash("pytest tests/b.py", "1 passed in 0.1s", 0)
        .bash("pytest -k nothing", "3 deselected in 0.1s", 5)
        .passes("pytest | grep rate")
        .bash("pytest tests/a.py | tail -1", "2 passed in 0.1s", 0)
        .done();
    let home = Home::new();
    home.file("log", log.text());
    insta::assert_snapshot!(
        home.run("audit log --explain").stdout + &home.run("audit log --explain --set locale=zh").stdout
    );
}
