mod cost;
mod reports;

use serde_json::{Value, json};

use crate::log::Log;
use crate::support::{Home, sample};

fn crowded_home() -> Home {
    let home = Home::new();
    home.store(&sample());
    home.store(&Log::subagent("kid", "session-root01", 500).say("hi").done());
    home.store(
        &Log::with_header(json!({"id": "bad", "cwd": "/srv/shop", "createdAt": 1_900_000_000_000u64}))
            .turn()
            .say("hi")
            .fails("pytest")
            .done(),
    );
    home.file("sessions/copy/log.jsonl", sample().text());
    home.file("sessions/junk.jsonl", "junk\n");
    home
}

#[test]
fn rows_can_be_summed_and_a_bad_file_is_named() {
    let home = crowded_home();
    let ran = home.run("scan --format ndjson");
    let rows: Vec<Value> = ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(rows.iter().map(|row| &row["session"]["id"]).collect::<Vec<_>>(), ["bad", "session-root01", "kid"]);
    let sum = |key: &str| rows.iter().filter_map(|row| row[key]["tokens"]["input"].as_u64()).sum::<u64>();
    assert_eq!([sum("stats"), sum("totals")], [600, 600]);
    assert!(ran.code == 0 && ran.stderr.contains("junk.jsonl: not a session log"));
    let report = home.run("render session-root01").json();
    ["session", "outcome", "stats", "verdict"].into_iter().for_each(|key| assert_eq!(rows[1][key], report[key]));
    insta::assert_snapshot!(home.run("scan sessions").stdout);
}

#[test]
fn filters_choose_runs() {
    let home = crowded_home();
    let runs = |filter: &str| home.run(&format!("scan --format json {filter}")).json()["runs"].clone();
    assert_eq!(
        ["", "--verdict fail,warn", "--project shop", "--since 2030-01-01", "--since 1d --model m2"].map(runs),
        [2, 1, 1, 1, 0]
    );
    assert_eq!([home.run("scan --since soon").code, home.run("scan nowhere").code], [64, 66]);
}

#[cfg(unix)]
#[test]
fn a_named_pipe_is_passed_over() {
    let home = crowded_home();
    let pipes = ["sessions/pipe.jsonl", "sessions/--srv-app--/bad/session.v9.jsonl"];
    assert!(std::process::Command::new("mkfifo").args(pipes).current_dir(home.path()).status().unwrap().success());
    assert_eq!(home.run("scan --format json").json()["runs"], 2);
}

#[test]
fn a_deep_chain_of_subagents_is_one_run_and_each_row_judges_its_own_work() {
    const DEPTH: usize = 1500;
    let home = Home::new();
    home.store(&Log::with_header(json!({"id": "0"})).turn().done());
    for level in 1..=DEPTH {
        let log = Log::subagent(&level.to_string(), &(level - 1).to_string(), 5);
        let log = if level == DEPTH { log.fails("pytest") } else { log.call("subagent", json!({})).result("ok", None) };
        home.file(&format!("sessions/chain/{level}.jsonl"), log.done().text());
    }
    let rows = home.run("scan --format ndjson").stdout;
    let statuses: Vec<_> =
        rows.lines().map(|row| serde_json::from_str::<Value>(row).unwrap()["verdict"]["status"].clone()).collect();
    let count = |status: &str| statuses.iter().filter(|own| *own == status).count();
    assert_eq!((&statuses[0], count("fail"), count("pass")), (&json!("fail"), 2, DEPTH - 1));
}

#[test]
fn of_two_verdicts_for_one_run_the_worse_counts_and_is_named() {
    let home = Home::new();
    home.file("runs/log.jsonl", Log::started().fails("pytest").done().text());
    let lenient = home.run("render runs/log.jsonl --format json --set gate.levels.checks-passed=off");
    home.file("runs/report.json", lenient.stdout);
    let ran = home.run("scan runs --format ndjson");
    assert_eq!(ran.json()["verdict"]["status"], "fail");
    assert!(ran.stderr.contains("log.jsonl and `pass` in"), "{}", ran.stderr);
}

fn scan_of(logs: impl IntoIterator<Item = impl Fn(Log) -> Log>) -> serde_json::Value {
    let home = Home::new();
    for (number, work) in logs.into_iter().enumerate() {
        home.store(&work(Log::with_header(json!({"id": format!("session-{number}")})).turn()).done());
    }
    home.run("scan sessions --format json").json()
}

#[test]
fn the_spellings_of_one_command_fail_together() {
    let commands = ["npm run test", "npm test", "python -m pytest", "pytest -q", "pytest", "pytest tests/a.py"];
    let found = scan_of(commands.map(|command| move |log: Log| log.fails(command)));
    let failures = found["failing_commands"].as_array().unwrap().iter();
    let failures: Vec<_> = failures.map(|failure| json!([failure["name"], failure["count"]])).collect();
    assert_eq!(json!(failures), json!([["pytest", 3], ["npm test", 2], ["pytest tests/a.py", 1]]));
}

#[test]
fn a_run_that_was_let_through_with_a_warning_is_among_the_worst() {
    let run =
        |number| move |log: Log| if number == 0 { log.passes("pytest").edit("a.py") } else { log.fails("pytest") };
    let worst = scan_of((0..13).map(run))["worst_runs"].take();
    assert_eq!((&worst[9]["verdict"]["status"], &worst[10]["verdict"]["status"]), (&json!("fail"), &json!("warn")));
}
