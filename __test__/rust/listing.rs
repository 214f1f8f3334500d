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

#[test]
fn opening_a_session_or_typing_a_command_is_no_work() {
    let worked = Log::with_header(json!({})).event("command/run", json!({})).turn().say("Done").done();
    let mut looked_at = worked.clone().event("session/end-seed", json!({})).event("command/run", json!({}));
    looked_at.rows.last_mut().unwrap()["time"] = json!(1_800_053_000_000u64);
    for log in [worked, looked_at] {
        let home = home_with(&log);
        assert_eq!(home.run("list --format json").json()[0]["ended_at"], 1_800_000_000_060u64);
        assert_eq!(home.run("audit root01 --format json").json()["session"]["durationMs"], 50);
    }
}

#[test]
fn a_session_that_is_empty_or_may_still_be_going_is_listed_with_no_verdict() {
    let empty = Log::with_header(json!({})).event("command/run", json!({}));
    for (log, state) in [(empty, " ago · empty · "), (Log::started().fails("npm test"), " ago · incomplete · ")] {
        let text = home_with(&log).run("list").stdout;
        assert!(text.contains(state) && !text.contains("FAIL"), "{text}");
    }
}

#[test]
fn a_cache_miss_with_no_known_cause_says_so() {
    let home = home_with(&Log::started().billed(20_000, 0).billed(0, 20_000).billed(20_000, 0).done());
    assert!(home.run("flight --session root01 list").stdout.contains(" · cache miss (cause unknown) · "));
    assert!(home.run("flight --session root01 stats").stdout.contains(" · cause unknown ×1 "));
}
