//! JUnit hides no failure, and agrees with the verdict.

use dsh_inquest::options::JunitCases;
use dsh_inquest::render::junit::junit;
use dsh_inquest::report::Report;
use dsh_inquest::rules::VerdictStatus;
use serde_json::{Value, json};

use crate::log::Log;
use crate::support::try_report;

fn report(log: &Log, options: Value) -> Report {
    try_report(log.text().as_bytes(), options).unwrap()
}

/// `class/name` and the text of each case that has this element.
fn marked(xml: &str, element: &str) -> Vec<(String, String)> {
    let document = roxmltree::Document::parse(xml).unwrap();
    let marks = document.descendants().filter(|node| node.has_tag_name(element));
    let described = marks.map(|mark| {
        let [class, name] = ["classname", "name"].map(|key| mark.parent().unwrap().attribute(key).unwrap());
        (format!("{class}/{name}"), mark.text().unwrap().to_owned())
    });
    described.collect()
}

fn red(xml: &str) -> Vec<String> {
    [marked(xml, "failure"), marked(xml, "error")].concat().into_iter().map(|(name, _)| name).collect()
}

fn pytest_failures(count: usize) -> String {
    let lines: String = (0..count).map(|at| format!("FAILED tests/test_a.py::test_{at} - assert 0\n")).collect();
    format!("{lines}=== {count} failed, 2 passed in 0.02s ===")
}

fn long_run_with_an_error() -> Log {
    let steps = |log: Log| log.times(125, |log, at| log.say("Next").read(&format!("{at}.js")).next_step());
    steps(steps(Log::started()).call("edit", json!({})).result("no such text", Some("NO_MATCH"))).done()
}

#[test]
fn a_long_run_keeps_its_failure_and_counts_what_it_left_out() {
    let xml = junit(&report(&long_run_with_an_error(), json!({})), JunitCases::All);
    let red = red(&xml);
    assert!(red.len() == 1 && red[0].ends_with("/tool:edit"), "{red:?}");
    let (_, note) = marked(&xml, "skipped").into_iter().find(|(name, _)| name.ends_with("left-out/events")).unwrap();
    let steps_left_out = 251 - xml.matches("name=\"step-").count();
    assert!(steps_left_out > 0 && note.starts_with(&format!("{steps_left_out} steps and ")), "{note}");
}

#[test]
fn a_failure_among_the_dropped_events_keeps_its_place_and_message() {
    let mut report = report(&long_run_with_an_error(), json!({}));
    let expected = ("session-root01.turn-1.step-126/tool:edit".to_owned(), "no such text: NO_MATCH".to_owned());
    let (name, body) = marked(&junit(&report, JunitCases::All), "failure").remove(0);
    assert!(name == expected.0 && body.starts_with(&expected.1), "{name} {body}");
    // As in a report of an earlier release.
    report.dropped_errors.clear();
    assert_eq!(red(&junit(&report, JunitCases::All)), ["session-root01.left-out/tool:edit"]);
}

#[test]
fn it_is_red_exactly_when_check_fails() {
    use VerdictStatus::{Fail, Pass, Unknown, Warn};
    let good = || Log::started().edit("a.py").passes("pytest");
    let failing = || Log::started().edit("a.py").bash("pytest", &pytest_failures(1), 1).done();
    let running = good().event("step/end", json!({}));
    let cases = [
        (good().done(), json!({}), Pass, None),
        (failing(), json!({}), Fail, Some("check/pytest")),
        (failing(), json!({"known_failures": ["*test_0"]}), Warn, None),
        (failing(), json!({"levels": {"checks-passed": "off"}}), Pass, None),
        (good().done(), json!({"protect": ["a.py"]}), Fail, Some("gate/files-protected")),
        (Log::started().passes("pytest").done(), json!({"require_change": true}), Fail, Some("gate/work-done")),
        (good().done(), json!({"commands": ["npm test"]}), Fail, Some("gate/checks-required")),
        (good().edit("b.py").done(), json!({}), Warn, None),
        (good().edit("b.py").done(), json!({"strict": true}), Fail, Some("gate/checks-fresh")),
        (running, json!({}), Fail, Some("outcome/run")),
        (good().ended("blocked"), json!({"levels": {"run-completed": "warn"}}), Warn, None),
        (
            Log::started().fails("pytest").edit("a.py").passes("pytest | tail").done(),
            json!({}),
            Unknown,
            Some("gate/checks-known"),
        ),
        (
            Log::started()
                .bash("pytest", &pytest_failures(1), 1)
                .passes("rm tests/test_a.py")
                .bash("pytest", "2 passed in 0.1s", 0)
                .done(),
            json!({}),
            Fail,
            Some("gate/tests-kept"),
        ),
    ];
    for (log, gate, status, expected) in cases {
        let report = report(&log, json!({"gate": gate}));
        assert_eq!(report.verdict.status, status, "{gate} {expected:?}");
        for which in [JunitCases::All, JunitCases::Verdict] {
            let xml = junit(&report, which);
            let is_green = xml.lines().nth(1).unwrap().contains(r#"failures="0" errors="0""#);
            assert_eq!(is_green, report.exit_code() == 0, "{gate} {xml}");
            assert!(expected.is_none_or(|name| red(&xml).contains(&name.to_owned())), "{expected:?} {xml}");
        }
    }
}

#[test]
fn a_later_releases_gate_has_a_case() {
    let mut stored = json!(report(&Log::started().done(), json!({})));
    let finding = json!({"gate": "brand-new", "level": "fail", "message": "no", "at": []});
    stored["verdict"] = json!({"status": "fail", "findings": [finding]});
    assert_eq!(red(&junit(&serde_json::from_value(stored).unwrap(), JunitCases::Verdict)), ["gate/brand-new"]);
}

#[test]
fn the_failure_itself_names_every_failing_test() {
    let log = Log::started().bash("pytest", &pytest_failures(12), 1).done();
    let (name, body) = marked(&junit(&report(&log, json!({})), JunitCases::Verdict), "failure").remove(0);
    assert_eq!(name, "check/pytest");
    assert!((0..12).all(|at| body.contains(&format!("\n  tests/test_a.py::test_{at}\n"))), "{body}");
    assert!(body.contains("test_11 - assert 0"), "{body}");
}

fn claude_code_run(calls: &[(&str, Value, &str, bool)]) -> Report {
    let message = |role: &str, id: String, block: Value| json!({"type": role, "session_id": "s1", "message": {"id": id, "role": role, "content": [block]}});
    let mut rows = vec![json!({"type": "system", "subtype": "init", "session_id": "s1", "cwd": "/srv/app"})];
    for (at, (tool, input, text, is_error)) in calls.iter().enumerate() {
        let id = format!("t{at}");
        rows.push(message(
            "assistant",
            format!("m{at}"),
            json!({"type": "tool_use", "id": id, "name": tool, "input": input}),
        ));
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error});
        rows.push(message("user", format!("r{at}"), result));
    }
    rows.push(json!({"type": "result", "subtype": "success", "is_error": false, "session_id": "s1"}));
    try_report(rows.iter().map(|row| format!("{row}\n")).collect::<String>().as_bytes(), json!({})).unwrap()
}

#[test]
fn a_test_that_claude_code_fixed_leaves_no_failure() {
    let test = |text, is_error| ("Bash", json!({"command": "npm test"}), text, is_error);
    let edit = |text, is_error| ("Edit", json!({"file_path": "/srv/app/a.js"}), text, is_error);
    let fixed = claude_code_run(&[test("Exit code 1\nnot ok", true), edit("done", false), test("", false)]);
    assert_eq!((fixed.stats.tool_errors, red(&junit(&fixed, JunitCases::All))), (1, Vec::new()));
    let refused = claude_code_run(&[edit("<tool_use_error>no such text</tool_use_error>", true)]);
    assert!(red(&junit(&refused, JunitCases::All))[0].ends_with("/tool:Edit"));
}
