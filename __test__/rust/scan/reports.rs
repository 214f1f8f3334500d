//! A folder of CI artifacts.

use dsh_inquest::model::SEND_BACK_MARK;
use serde_json::{Value, json};

use crate::log::Log;
use crate::support::{Home, sample};

/// A Monday.
const START: u64 = 1_798_416_000_000;
const DAY: u64 = 86_400_000;
const TWO_FAIL: &str = "FAILED t/a.py::test_x - no\nFAILED t/a.py::test_y - no\n=== 2 failed in 0.1s ===";
const ONE_FAILS: &str = "FAILED t/a.py::test_y - no\n=== 1 failed in 0.1s ===";

fn run(id: &str, project: &str, day: u64) -> Log {
    Log::with_header(json!({"id": id, "cwd": format!("/srv/{project}"), "createdAt": START + day * DAY}))
        .turn()
        .say("a")
}

fn sent_back(log: Log) -> Log {
    let content = json!([{"type": "text", "text": format!("{SEND_BACK_MARK} Mend it.")}]);
    log.next_step()
        .event("user/message", json!({"content": content, "source": {"kind": "plugin", "plugin": "inquest"}}))
}

fn upload(home: &Home, file: &str, log: Log, flags: &str) {
    home.file("log", log.text());
    home.file(&format!("ci/{file}"), home.run(&format!("render log {flags}")).stdout);
}

fn artifacts() -> Home {
    let home = Home::new();
    let (v1, v2) = ("--set labels.prompt=v1", "--set labels.prompt=v2 --set labels.os=mac");
    upload(&home, "a/report.json", run("a", "shop", 0).bash("pytest", TWO_FAIL, 1).done(), v1);
    upload(&home, "b/report.json", sent_back(run("b", "api", 6)).say("b").bash("pytest", ONE_FAILS, 1).done(), v1);
    upload(&home, "c/report.json", sent_back(run("c", "shop", 7).fails("pytest")).passes("pytest").done(), v2);
    upload(&home, "d/renamed.json", run("d", "shop", 7).done(), "--pretty --set gate.require=lint");
    home
}

fn scan(home: &Home, flags: &str) -> Value {
    home.run(&format!("scan ci --format json {flags}")).json()
}

fn column(list: &Value, pointer: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).unwrap().clone()).collect()
}

#[test]
fn a_report_keeps_its_verdict_unless_settings_are_passed() {
    let home = artifacts();
    assert_eq!(scan(&home, "")["verdicts"], json!({"fail": 3, "unknown": 0, "warn": 0, "pass": 1}));
    assert_eq!(scan(&home, "--set gate.require=[]")["verdicts"]["pass"], 2);
    assert_eq!(scan(&home, "--set gate.max_tokens=1")["verdicts"]["fail"], 4);
}

#[test]
fn groups_answer_which_does_better() {
    let home = artifacts();
    let weeks = &scan(&home, "--by week")["groups"];
    assert_eq!(column(weeks, "/key"), json!(["2026-W53", "2027-W01"]));
    assert_eq!(column(weeks, "/verdicts/fail"), json!([2, 1]));
    assert_eq!([column(weeks, "/sent_back"), column(weeks, "/mended")], [json!([1, 1]), json!([0, 1])]);
    assert_eq!(column(weeks, "/median_tokens"), json!([165.0, 110.0]));
    let keys = |by: &str| column(&scan(&home, &format!("--by {by} --set labels.prompt=scanner"))["groups"], "/key");
    assert_eq!(keys("label"), json!(["os=mac", "prompt=v1", "prompt=v2", null]));
    assert_eq!(keys("day"), json!(["2026-12-28", "2027-01-03", "2027-01-04"]));
    assert_eq!(["project", "model", "agent"].map(keys), [json!(["api", "shop"]), json!(["m1"]), json!(["dsh"])]);
    assert_eq!(home.run("scan ci --by day --format ndjson").code, 64);
}

#[test]
fn two_projects_with_one_folder_name_stay_apart() {
    let home = Home::new();
    home.file("ci/a.jsonl", run("a", "acme/shop", 0).done().text());
    home.file("ci/b.jsonl", run("b", "acme/shop", 1).done().text());
    upload(&home, "beta/shop/dsh-output/report.json", run("c", "beta/shop", 0).done(), "");
    upload(&home, "d/report.json", run("d", "api", 0).done(), "");
    let groups = &scan(&home, "--by project")["groups"];
    assert_eq!(column(groups, "/key"), json!(["acme/shop", "api", "beta/shop"]));
    assert_eq!(column(groups, "/runs"), json!([2, 1, 1]));
}

#[test]
fn only_what_was_left_failing_is_ranked() {
    let summary = scan(&artifacts(), "");
    assert_eq!(summary["failing_commands"], json!([{"name": "pytest", "count": 2, "projects": ["api", "shop"]}]));
    assert_eq!(column(&summary["failing_tests"], "/name"), json!(["t/a.py::test_y", "t/a.py::test_x"]));
    assert_eq!(column(&summary["failing_tests"], "/projects"), json!([["api", "shop"], ["shop"]]));
}

#[test]
fn filters_work_on_reports_and_are_said() {
    let home = artifacts();
    let runs = |filter: &str| scan(&home, filter)["runs"].clone();
    assert_eq!(["--until 2027-01-03", "--since 2027-01-03", "--project shop", "--model m1"].map(runs), [1, 3, 3, 4]);
    assert!(home.run("scan ci --project api").stdout.contains("Filters: --project api (3 runs left out)"));
    assert!(home.run("scan ci --model x").stdout.contains("No run matches --model x. Without filters, 4 runs"));
}

#[test]
fn finding_nothing_says_where_it_looked() {
    let home = Home::new();
    home.file("ci/package.json", "{}");
    let said = "No run was found. Looked for logs and stored reports in: ci";
    assert!(home.run("scan ci").stdout.contains(said));
    assert!(home.run("scan ci --format ndjson").stderr.contains(said));
    assert!(home.run("scan").stdout.contains(".codex"));
}

#[test]
fn other_json_is_passed_over_and_a_damaged_report_is_named() {
    let home = artifacts();
    for (name, command) in [("audit", "audit log"), ("scan", "scan ci"), ("compare", "compare log log")] {
        home.file(&format!("ci/{name}.json"), home.run(&format!("{command} --format json")).stdout);
    }
    home.file("ci/empty/report.json", "");
    home.file("ci/cut.json", &home.run("render log").stdout[..200]);
    let summary = scan(&home, "");
    assert_eq!((&summary["runs"], summary["unreadable"].as_array().unwrap().len()), (&json!(4), 2));
}

#[test]
fn a_run_counts_once_as_its_report_unless_its_log_goes_further() {
    let home = Home::new();
    let (log, kid) = (home.store(&sample()), Log::subagent("kid", "session-root01", 500).say("hi").done());
    home.store(&kid);
    let report = home.run("render root01 --set gate.require=lint");
    home.file("ci/report.json", &report.stdout);
    home.file("ci/again/report.json", &report.stdout);
    let assert_counted_once = || {
        let summary = scan(&home, "sessions");
        assert_eq!([&summary["runs"], &summary["sessions"], &summary["verdicts"]["fail"]], [1, 2, 1]);
        assert_eq!(summary["totals"], report.json()["totals"]);
        assert_eq!(scan(&home, "sessions --verdict pass,warn")["runs"], 0);
    };
    assert_counted_once();
    std::fs::remove_file(log).unwrap();
    assert_counted_once();
    home.store(&sample().turn().say("More").done());
    let summary = scan(&home, "sessions");
    assert_eq!([&summary["runs"], &summary["verdicts"]["fail"]], [1, 0]);
}

#[test]
fn a_report_gives_the_row_that_its_log_gives() {
    let home = Home::new();
    upload(&home, "report.json", sent_back(run("a", "shop", 0)).bash("pytest", TWO_FAIL, 1).done(), "");
    let row = |input: &str| {
        let mut row = home.run(&format!("scan {input} --format ndjson")).json();
        row["path"].take();
        row
    };
    assert_eq!([row("ci"), row("ci/report.json")], [row("log"), row("log")]);
    assert_eq!([&row("ci")["sent_back"], &row("ci")["task"]], [&json!(1), &json!("Fix the tests")]);
}

#[test]
fn a_label_that_holds_a_secret_is_masked() {
    let home = Home::new();
    home.file("log", sample().text());
    let labels =
        "--set labels.key=sk-abcdefgh12345678 --set labels.password=hunter2hunter --set labels.commit=3f2a9c1d7e";
    assert_eq!(
        home.run(&format!("render log {labels}")).json()["labels"],
        json!({"commit": "3f2a9c1d7e", "key": "[REDACTED]", "password": "[REDACTED]"})
    );
}
