use serde_json::{Value, json};

use super::{gates, lines};
use crate::support::{Home, report};

fn user(content: Value) -> Value {
    json!({"type": "user", "sessionId": "s", "cwd": "/srv/app", "message": {"content": content}})
}

fn assistant(id: &str, block: Value, output: u64, stop: Value) -> Value {
    let usage = json!({"input_tokens": 3, "cache_read_input_tokens": 100, "output_tokens": output});
    let message = json!({"id": id, "model": "claude", "content": [block], "usage": usage, "stop_reason": stop});
    json!({"type": "assistant", "sessionId": "s", "cwd": "/srv/app", "message": message})
}

fn answer(stop: Value) -> Value {
    assistant("last", json!({"type": "text", "text": "Done"}), 1, stop)
}

/// A call and its result, whose ids are the tool's name.
fn exchange(name: &str, input: Value, text: &str, is_error: bool) -> Vec<Value> {
    vec![
        assistant(name, json!({"type": "tool_use", "id": name, "name": name, "input": input}), 9, Value::Null),
        user(json!([{"type": "tool_result", "tool_use_id": name, "content": text, "is_error": is_error}])),
    ]
}

fn turn(rows: Vec<Value>) -> Vec<Value> {
    [vec![user(json!("Fix it"))], rows, vec![answer(json!("end_turn"))]].concat()
}

fn with(mut rows: Vec<Value>, key: &str, value: Value) -> Vec<Value> {
    rows.iter_mut().for_each(|row| row[key] = value.clone());
    rows
}

fn side_chain(rows: Vec<Value>) -> Vec<Value> {
    with(with(rows, "isSidechain", json!(true)), "agentId", json!("a1"))
}

fn failing_tests() -> Vec<Value> {
    exchange("Bash", json!({"command": "pytest"}), "Exit code 1", true)
}

fn delegation(agent_type: &str, status: &str) -> Vec<Value> {
    let rows = exchange("Task", json!({"subagent_type": agent_type}), "done", false);
    with(rows, "toolUseResult", json!({"agentId": "a1", "status": status}))
}

#[test]
fn rows_of_one_message_count_once_with_the_last_output() {
    for request_id in [Value::Null, json!("req")] {
        let rows =
            [9, 9, 159].map(|output| assistant("m", json!({"type": "text", "text": "a"}), output, json!("end_turn")));
        let report = report(lines(&[vec![user(json!("Hi"))], with(rows.into(), "requestId", request_id)].concat()));
        let stats = &report["stats"];
        assert_eq!([&stats["tokens"]["output"], &stats["tokens"]["input"], &stats["steps"]], [159, 3, 1]);
        assert_eq!(report["verdict"]["status"], "pass");
    }
}

#[test]
fn a_slash_command_that_prompts_is_the_task() {
    let clear = "<command-name>/clear</command-name>\n<command-message>clear</command-message>";
    let review = "<command-message>review</command-message>\n<command-name>/review</command-name>\n<command-args>12</command-args>";
    let report = report(lines(&[user(json!(clear)), user(json!(review)), answer(json!("end_turn"))]));
    assert_eq!(report["overview"]["task"], "/review 12");
}

#[test]
fn marks_of_failure_reach_the_same_gates() {
    let run = |command, text, is_error| turn(exchange("Bash", json!({"command": command}), text, is_error));
    let test = |text, is_error| run("npm test", text, is_error);
    let write = |text| turn(exchange("Write", json!({"file_path": "/srv/app/a.js"}), text, true));
    let interrupted = user(json!([{"type": "text", "text": "[Request interrupted by user]"}]));
    let persisted = "<persisted-output>\nPreview (first 2KB):\ntest result: ok. 1 passed; 0 failed";
    for (rows, expected) in [
        (test("ok", false), vec![]),
        (test("Exit code 1\nboom", true), vec!["checks-passed"]),
        (test("Exit code 143\nCommand timed out after 2m", true), vec!["checks-passed"]),
        (test("Command running in background with ID: b1", false), vec!["checks-known"]),
        (write("The user doesn't want to proceed with this tool use."), vec![]),
        (write("PreToolUse:Write hook error: no"), vec!["work-allowed"]),
        (test("Exit code 127\n\n> jest\n\nsh: 1: jest: not found", true), vec![]),
        (test("This Bash command contains multiple operations. The following part requires approval", true), vec![]),
        (run("echo 1 > a.js", "Output redirection to 'a.js' was blocked.", true), vec!["work-allowed"]),
        (run("ls", "Exit code 1\nbwrap: setting up uid map: Permission denied", true), vec!["work-allowed"]),
        (run("cargo test 2>&1 | tail -2000", persisted, false), vec!["checks-known"]),
        (turn(exchange("Task", json!({}), "done", false)), vec!["evidence-complete"]),
        (vec![user(json!("Hi")), answer(Value::Null), interrupted], vec!["run-completed"]),
        (vec![user(json!("Hi")), answer(json!("end_turn")), user(json!("<command-name>/exit</command-name>"))], vec![]),
        (test("ok", false)[..3].to_vec(), vec!["run-completed"]),
    ] {
        assert_eq!(gates(&report(lines(&rows))), expected, "{rows:?}");
    }
}

#[test]
fn a_closing_answer_ends_the_turn_only_in_versions_that_record_no_end() {
    for (version, status) in [("1.0.99", "pass"), ("2.1.59", "pass"), ("2.1.60", "unknown"), ("2.1.358", "unknown")] {
        let report = report(lines(&with(vec![user(json!("Hi")), answer(Value::Null)], "version", json!(version))));
        assert_eq!(report["verdict"]["status"], status);
        assert!(report["data_quality"]["not_recorded"].to_string().contains("last turn"));
    }
}

#[test]
fn declining_a_plan_does_not_fail_the_run_but_stopping_a_command_does() {
    for (tool, status) in [("ExitPlanMode", "pass"), ("Bash", "fail")] {
        let declined = exchange(tool, json!({}), "The user doesn't want to proceed with this tool use.", true);
        let rows = [vec![user(json!("Hi"))], declined, vec![user(json!("[Request interrupted by user for tool use]"))]];
        assert_eq!(report(lines(&rows.concat()))["verdict"]["status"], status);
    }
}

#[test]
fn a_piped_job_is_decided_by_its_output_however_that_is_read() {
    let start =
        exchange("Bash", json!({"command": "pytest | tail"}), "Command running in background with ID: b1.", false);
    let notice = "<task-notification><task-id>b1</task-id><status>completed</status></task-notification>";
    let summary = "=== 1 failed, 2 passed in 0.31s ===";
    let polled = format!("<status>completed</status>\n<exit_code>0</exit_code>\n<output>\n{summary}\n</output>");
    for (reading, state) in [
        (Vec::new(), "unknown"),
        (exchange("Read", json!({"file_path": "/t/b1.output"}), &format!("     1→{summary}"), false), "failed"),
        (exchange("PowerShell", json!({"command": "tail -5 /t/b1.output"}), summary, false), "failed"),
        (exchange("TaskOutput", json!({"task_id": "b1"}), &polled, false), "failed"),
    ] {
        let rows = turn([start.clone(), vec![user(json!(notice))], reading].concat());
        assert_eq!(report(lines(&rows))["checks"][0]["state"], state, "{rows:?}");
    }
}

#[test]
fn only_a_read_only_subagent_that_returned_may_lack_its_log() {
    for (agent_type, status, verdict) in [
        ("Explore", "completed", "warn"),
        ("Explore", "async_launched", "unknown"),
        ("general-purpose", "completed", "unknown"),
    ] {
        assert_eq!(report(lines(&turn(delegation(agent_type, status))))["verdict"]["status"], verdict);
    }
}

#[test]
fn a_subagent_counts_once_wherever_it_is_recorded() {
    let delegating = delegation("general-purpose", "completed");
    let relay = |row: Value| {
        let data = json!({"type": "agent_progress", "agentId": "a1", "message": row});
        json!({"type": "progress", "sessionId": "s", "parentToolUseID": "Task", "data": data})
    };
    let relaying =
        [vec![delegating[0].clone()], failing_tests().into_iter().map(relay).collect(), vec![delegating[1].clone()]];
    let replaying = side_chain([delegating.clone(), failing_tests()].concat());
    for (parent, file) in [
        (relaying.concat(), "other"),
        (relaying.concat(), "p/s/subagents/agent-a1.jsonl"),
        (delegating.clone(), "p/s/subagents/agent-a1.jsonl"),
    ] {
        let home = Home::new();
        home.file("p/s.jsonl", lines(&turn(parent)));
        home.file(file, lines(&with(replaying.clone(), "timestamp", json!("2026-05-01T10:00:15Z"))));
        let report = home.run("render p/s.jsonl").json();
        assert_eq!(
            (gates(&report), &report["totals"]["tokens"]["output"]),
            (vec!["checks-passed"], &json!(19)),
            "{file}"
        );
        assert_eq!(home.run("scan p --format json").json()["totals"], report["totals"]);
    }
}

#[test]
fn an_older_subagent_lies_beside_its_session_and_alone_is_no_run() {
    let home = Home::new();
    home.file("p/agent-a1.jsonl", lines(&side_chain(turn(failing_tests()))));
    let counts = || ["runs", "sessions"].map(|key| home.run("scan p --format json").json()[key].clone());
    assert_eq!(counts(), [0, 1]);
    home.file("p/s.jsonl", lines(&turn(delegation("general-purpose", "completed"))));
    assert_eq!(counts(), [1, 2]);
    assert_eq!(gates(&home.run("render p/s.jsonl").json()), ["checks-passed"]);
}

#[test]
fn a_history_that_two_sessions_share_counts_once_marked_or_not() {
    let numbered = |mut rows: Vec<Value>| {
        rows.iter_mut().enumerate().for_each(|(index, row)| row["uuid"] = json!(index.to_string()));
        lines(&rows)
    };
    let original = turn(failing_tests());
    let mut marked = original.clone();
    marked.iter_mut().filter(|row| row["type"] == "assistant").for_each(|row| row["requestSessionId"] = json!("s"));
    for copy in [original.clone(), marked] {
        let (home, own) = (Home::new(), assistant("own", json!({"type": "text", "text": "a"}), 100, json!("end_turn")));
        home.file("p/s.jsonl", numbered(original.clone()));
        home.file(
            "p/fork.jsonl",
            numbered(with([copy, vec![user(json!("More")), own]].concat(), "sessionId", json!("fork"))),
        );
        let scan = home.run("scan p --format json").json();
        assert_eq!([&scan["runs"], &scan["totals"]["tokens"]["output"], &scan["verdicts"]["fail"]], [2, 110, 1]);
    }
}

#[test]
fn a_stop_hook_shows_that_an_answer_ended_the_turn_unless_it_refuses() {
    let hook = json!({"type": "progress", "sessionId": "s", "data": {"type": "hook_progress", "hookEvent": "Stop"}});
    let answered = vec![user(json!("Fix it")), answer(Value::Null)];
    let refusal = user(json!("Stop hook feedback:\nGo on"));
    for (after, status) in [(vec![], "unknown"), (vec![hook.clone()], "pass"), (vec![hook, refusal], "fail")] {
        assert_eq!(report(lines(&[answered.clone(), after].concat()))["verdict"]["status"], status);
    }
}

#[test]
fn a_resumed_subagent_has_finished_when_it_returns_again() {
    let work = |name| side_chain([vec![user(json!("Look"))], exchange(name, json!({}), "a", false)].concat());
    let (first, again) =
        (delegation("adviser", "completed"), exchange("Agent", json!({"resume": "a1"}), "done", false));
    let rows = [&first[..1], &work("Read"), &first[1..], &again[..1], &work("Grep"), &again[1..]].concat();
    assert_eq!(gates(&report(lines(&turn(rows)))), [""; 0]);
}

#[test]
fn a_side_questions_copy_is_not_billed_under_its_new_request_id() {
    let copy = with(side_chain(turn(Vec::new())), "requestId", json!("other"));
    let rows = [with(turn(Vec::new()), "requestId", json!("own")), copy].concat();
    assert_eq!(report(lines(&rows))["totals"]["tokens"]["output"], 1);
}

#[test]
fn git_bash_spells_the_workspace_its_own_way() {
    let rows = turn(exchange("Bash", json!({"command": "cd /d/app && pytest"}), "Exit code 1", true));
    assert_eq!(gates(&report(lines(&with(rows, "cwd", json!(r"D:\app"))))), ["checks-passed"]);
}
