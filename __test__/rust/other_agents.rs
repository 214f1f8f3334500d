//! Claude Code's and Codex's logs, in the shapes that those tools write.

use serde_json::{Value, json};

use crate::support::{Home, report};

/// One row every ten seconds, unless it has a time of its own.
fn lines(rows: &[Value]) -> String {
    let line = |(index, row): (usize, &Value)| {
        let mut row = row.clone();
        row.as_object_mut().unwrap().entry("timestamp").or_insert(json!(format!(
            "2026-05-01T10:{:02}:{}0Z",
            index / 6,
            index % 6
        )));
        format!("{row}\n")
    };
    rows.iter().enumerate().map(line).collect()
}

fn user(content: Value) -> Value {
    json!({"type": "user", "sessionId": "s", "cwd": "/srv/app", "message": {"content": content}})
}

fn assistant(id: &str, block: Value, output: u64, stop: Value) -> Value {
    let usage = json!({"input_tokens": 3, "cache_read_input_tokens": 100, "output_tokens": output});
    json!({"type": "assistant", "sessionId": "s", "cwd": "/srv/app", "message": {"id": id, "model": "claude", "content": [block], "usage": usage, "stop_reason": stop}})
}

fn answer(stop: Value) -> Value {
    assistant("last", json!({"type": "text", "text": "Done"}), 1, stop)
}

fn claude_call(name: &str, input: Value, text: &str, is_error: bool) -> Vec<Value> {
    let call = assistant("m", json!({"type": "tool_use", "id": "t", "name": name, "input": input}), 9, Value::Null);
    vec![
        user(json!("Fix it")),
        call,
        user(json!([{"type": "tool_result", "tool_use_id": "t", "content": text, "is_error": is_error}])),
        answer(json!("end_turn")),
    ]
}

fn gates(report: &Value) -> Vec<&str> {
    report["verdict"]["findings"].as_array().unwrap().iter().map(|finding| finding["gate"].as_str().unwrap()).collect()
}

#[test]
fn rows_of_one_claude_message_count_once_with_the_last_output() {
    for request_id in [Value::Null, json!("req")] {
        let mut rows = vec![user(json!("Hi"))];
        rows.extend(
            [9, 9, 159].map(|output| assistant("m", json!({"type": "text", "text": "a"}), output, json!("end_turn"))),
        );
        rows[1..].iter_mut().for_each(|row| row["requestId"] = request_id.clone());
        let report = report(lines(&rows));
        assert_eq!(
            [&report["stats"]["tokens"]["output"], &report["stats"]["tokens"]["input"], &report["stats"]["steps"]],
            [159, 3, 1]
        );
        assert_eq!(report["verdict"]["status"], "pass");
    }
}

#[test]
fn claude_marks_of_failure_reach_the_same_gates() {
    let test = |text, is_error| claude_call("Bash", json!({"command": "npm test"}), text, is_error);
    for (rows, expected) in [
        (test("ok", false), vec![]),
        (test("Exit code 1\nboom", true), vec!["checks-passed"]),
        (test("Exit code 143\nCommand timed out after 2m", true), vec!["checks-passed"]),
        (test("Command running in background with ID: b1", false), vec!["checks-known"]),
        (
            claude_call(
                "Write",
                json!({"file_path": "/srv/app/a.js"}),
                "The user doesn't want to proceed with this tool use.",
                true,
            ),
            vec!["work-allowed"],
        ),
        (test("Exit code 127\n\n> jest\n\nsh: 1: jest: not found", true), vec![]),
        (test("This Bash command contains multiple operations. The following part requires approval", true), vec![]),
        (
            claude_call("Bash", json!({"command": "echo 1 > a.js"}), "Output redirection to 'a.js' was blocked.", true),
            vec!["work-allowed"],
        ),
        (
            claude_call(
                "Bash",
                json!({"command": "cargo test 2>&1 | tail -2000"}),
                "<persisted-output>\nPreview (first 2KB):\ntest result: ok. 1 passed; 0 failed",
                false,
            ),
            vec!["checks-known"],
        ),
        (claude_call("Task", json!({}), "done", false), vec!["evidence-complete"]),
        (
            vec![
                user(json!("Hi")),
                answer(Value::Null),
                user(json!([{"type": "text", "text": "[Request interrupted by user]"}])),
            ],
            vec!["run-completed"],
        ),
        (vec![user(json!("Hi")), answer(Value::Null)], vec!["evidence-complete"]),
        (vec![user(json!("Hi")), answer(json!("end_turn")), user(json!("<command-name>/exit</command-name>"))], vec![]),
        (test("ok", false)[..3].to_vec(), vec!["run-completed"]),
    ] {
        assert_eq!(gates(&report(lines(&rows))), expected, "{rows:?}");
    }
}

#[test]
fn a_claude_subagent_rolls_up_from_its_own_file() {
    let (home, mut child) = (Home::new(), claude_call("Bash", json!({"command": "pytest"}), "Exit code 1", true));
    child.iter_mut().for_each(|row| (row["isSidechain"], row["agentId"]) = (json!(true), json!("a1")));
    home.file("p/s.jsonl", lines(&claude_call("Task", json!({}), "done", false)));
    home.file("p/s/subagents/agent-a1.jsonl", lines(&child));
    let report = home.run("render p/s.jsonl").json();
    assert_eq!(
        (gates(&report), &report["totals"]["steps"], &home.run("scan p --format json").json()["totals"]),
        (vec!["checks-passed"], &json!(4), &report["totals"])
    );
}

fn codex(kind: &str, payload: Value) -> Value {
    json!({"type": kind, "payload": payload})
}

fn counted(total: u64, last: u64) -> Value {
    let usage = |tokens: u64| json!({"input_tokens": tokens * 10, "cached_input_tokens": tokens * 4, "output_tokens": tokens, "reasoning_output_tokens": tokens / 2});
    codex(
        "event_msg",
        json!({"type": "token_count", "info": {"total_token_usage": usage(total), "last_token_usage": usage(last)}}),
    )
}

fn codex_turn(name: &str, arguments: Value, output: &str, end: &str) -> Vec<Value> {
    vec![
        codex("session_meta", json!({"id": "c", "cwd": "/srv/app"})),
        codex("event_msg", json!({"type": "task_started"})),
        codex(
            "response_item",
            json!({"type": "function_call", "call_id": "1", "name": name, "arguments": arguments.to_string()}),
        ),
        counted(100, 100),
        codex("response_item", json!({"type": "function_call_output", "call_id": "1", "output": output})),
        codex("event_msg", json!({"type": end})),
    ]
}

#[test]
fn codex_marks_of_failure_reach_the_same_gates() {
    let test = |output| codex_turn("exec_command", json!({"cmd": "pytest"}), output, "task_complete");
    let patch = json!({"input": "*** Begin Patch\n*** Update File: a.py\n*** End Patch"});
    for (rows, expected) in [
        (test("Wall time: 1 seconds\nProcess exited with code 0\nOutput:\nExit code: 1"), vec![]),
        (test("Exit code: 1\nWall time: 1 seconds\nOutput:\n"), vec!["checks-passed"]),
        (test("Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\n"), vec!["checks-known"]),
        (
            codex_turn(
                "exec_command",
                json!({"cmd": "echo 1 > a.py"}),
                "Wall time: 1 seconds\nProcess exited with code 1\nOutput:\nbash: a.py: Read-only file system",
                "task_complete",
            ),
            vec!["work-allowed"],
        ),
        (test("no status here"), vec!["checks-known"]),
        (
            codex_turn(
                "shell",
                json!({"command": ["bash", "-lc", "cd 'a' && pytest"]}),
                r#"{"output":"","metadata":{"exit_code":1}}"#,
                "task_complete",
            ),
            vec!["checks-passed"],
        ),
        (codex_turn("apply_patch", patch.clone(), "Success.", "task_complete"), vec!["checks-run"]),
        (codex_turn("apply_patch", patch, "patch rejected by user", "task_complete"), vec!["work-allowed"]),
        (codex_turn("exec", json!({}), "", "task_complete"), vec!["evidence-complete"]),
        (codex_turn("other", json!({}), "", "turn_aborted"), vec!["run-completed"]),
    ] {
        assert_eq!(gates(&report(lines(&rows))), expected, "{rows:?}");
    }
}

#[test]
fn a_codex_fork_counts_only_its_own_tokens() {
    let parent = codex_turn("spawn_agent", json!({}), "started", "task_complete");
    let mut fork = vec![codex(
        "session_meta",
        json!({"id": "f", "forked_from_id": "c", "source": {"subagent": {"thread_spawn": {"parent_thread_id": "c"}}}}),
    )];
    fork.extend(
        parent.iter().map(
            |row| json!({"type": row["type"], "payload": row["payload"], "timestamp": "2026-05-01T10:00:00.050Z"}),
        ),
    );
    fork.extend([parent[1].clone(), counted(100, 100), counted(110, 10), counted(110, 10), parent[5].clone()]);
    assert_eq!(
        report(lines(&fork))["stats"]["tokens"],
        json!({"input": 60, "output": 10, "cache_read": 40, "cache_write": 0, "reasoning": 5})
    );
    let home = Home::new();
    home.file("sessions/2026/05/01/rollout-c.jsonl", lines(&parent));
    home.file("sessions/2026/05/02/rollout-f.jsonl", lines(&fork));
    assert_eq!(home.run("render sessions/2026/05/01/rollout-c.jsonl").json()["totals"]["tokens"]["output"], 110);
}
