//! What `list`, `audit` and `flight` say at a glance.

use serde_json::json;

use crate::log::Log;
use crate::support::Home;

fn home_with(log: &Log) -> Home {
    let home = Home::new();
    home.store(log);
    home
}

#[test]
fn a_session_is_listed_with_its_verdict_which_its_subagents_bear_on() {
    let home = home_with(&Log::started().say("Delegating").done());
    assert_eq!(home.run("list --format json").json()[0]["verdict"], "pass");
    home.store(&Log::subagent("session-child1", "session-root01", 5).fails("npm test").done());
    let listed = home.run("list --format json").json();
    assert_eq!(
        (&listed[0]["verdict"], &listed[0]["outcome"], listed.get(1)),
        (&json!("fail"), &json!("success"), None)
    );
    let text = home.run("list").stdout;
    assert!(text.contains("\nsession-root01 · FAIL · ") && !text.contains("success"), "{text}");
}

#[test]
fn outcomes_and_levels_are_in_chinese_too() {
    let home = home_with(&Log::started().say("Hm").fails("npm test").ended("aborted"));
    let text = ["list", "audit root01"].map(|words| home.run(&format!("{words} --set locale=zh")).stdout).concat();
    for word in [" · 已中止 · ", "已中止×1", "✗ 未通过 checks-passed", "[测试]"] {
        assert!(text.contains(word), "{word}\n{text}");
    }
}

#[test]
fn a_run_that_is_reopened_next_day_took_only_its_turns() {
    let mut log = Log::started().say("Done").done().event("session/title", json!({"title": "Renamed"}));
    log.rows.last_mut().unwrap()["time"] = json!(1_800_053_000_000u64);
    let home = home_with(&log);
    assert!(home.run("audit root01").stdout.contains("Duration: 50ms\n"));
    assert!(home.run("summary root01").stdout.contains("\n50ms · "));
    assert_eq!(home.run("check root01 --set gate.max_seconds=1").code, 0);
}

#[test]
fn a_ci_log_gets_the_whole_headline() {
    let command = format!("pytest {}", "tests/test_of_a_module_with_a_long_name.py ".repeat(2).trim());
    let text = home_with(&Log::started().fails(&command).done()).run("check root01").stdout;
    assert!(text.starts_with(&format!("FAIL: `{command}` failed")), "{text}");
}

#[test]
fn a_model_keeps_a_name_that_looks_like_the_command() {
    let home = Home::new();
    let route = json!({"header": {"config": {"provider": "acme", "model": "flight-1"}}});
    let log = Log::started().event("request/header", route).say("Hi").done();
    home.file("log.jsonl", log.text().replace("\"m1\"", "\"flight-1\""));
    assert!(home.run("flight --session log.jsonl").stdout.contains("model acme/flight-1\n"));
    assert!(home.run("flight --session log.jsonl show zz").stderr.contains("; dsh-inquest flight list shows"));
}
