use dsh_inquest::model::{Denial, Dialect, ToolKind};
use serde_json::{Value, json};

use super::{gates, lines, session};
use crate::support::{Home, report};

fn row(kind: &str, payload: Value) -> Value {
    json!({"type": kind, "payload": payload})
}

fn counted(total: u64, last: u64) -> Value {
    let usage = |tokens: u64| json!({"input_tokens": tokens * 10, "cached_input_tokens": tokens * 4, "output_tokens": tokens, "reasoning_output_tokens": tokens / 2});
    let info = json!({"total_token_usage": usage(total), "last_token_usage": usage(last)});
    row("event_msg", json!({"type": "token_count", "info": info}))
}

fn turn(name: &str, arguments: Value, output: &str) -> Vec<Value> {
    let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned);
    vec![
        row("session_meta", json!({"id": "c", "cwd": "/srv/app"})),
        row("event_msg", json!({"type": "task_started"})),
        row("response_item", json!({"type": "function_call", "call_id": "1", "name": name, "arguments": arguments})),
        counted(100, 100),
        row("response_item", json!({"type": "function_call_output", "call_id": "1", "output": output})),
        row("event_msg", json!({"type": "task_complete"})),
    ]
}

const PATCH: &str = "*** Begin Patch\n*** Update File: a.py\n*** End Patch";

#[test]
fn marks_of_failure_reach_the_same_gates() {
    let run = |cmd, output| turn("exec_command", json!({"cmd": cmd}), output);
    let test = |output| run("pytest", output);
    let read_only = "Wall time: 1 seconds\nProcess exited with code 1\nOutput:\nbash: a.py: Read-only file system";
    let wrapped = r#"{"output":"","metadata":{"exit_code":1}}"#;
    for (rows, expected) in [
        (test("Wall time: 1 seconds\nProcess exited with code 0\nOutput:\nExit code: 1"), vec![]),
        (test("Exit code: 1\nWall time: 1 seconds\nOutput:\n"), vec!["checks-passed"]),
        (test("Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\n"), vec!["checks-known"]),
        (run("echo 1 > a.py", read_only), vec!["work-allowed"]),
        (test("no status here"), vec!["checks-known"]),
        (turn("shell", json!({"command": ["bash", "-lc", "cd 'a' && pytest"]}), wrapped), vec!["checks-passed"]),
        (turn("apply_patch", json!({"input": PATCH}), "Success."), vec!["checks-run"]),
        (turn("exec", json!("tools.exec_command({cmd})"), ""), vec!["evidence-complete"]),
    ] {
        assert_eq!(gates(&report(lines(&rows))), expected, "{rows:?}");
    }
}

#[test]
fn a_refusal_tells_who_refused_in_code_mode_too() {
    for (output, denial) in [
        ("patch rejected by user", Denial::Declined),
        ("patch rejected: writing outside of the project; rejected by user approval settings", Denial::Approval),
        ("approval request failed", Denial::Approval),
        ("Command blocked by PreToolUse hook: no", Denial::Hook),
        ("apply_patch verification failed: Failed to read a.py: bwrap: loopback: Failed", Denial::Sandbox),
    ] {
        let script = json!(format!("await tools.apply_patch({})", json!(PATCH)));
        let thrown = format!("Script failed\nScript error:\n{output}");
        for rows in [turn("apply_patch", json!(PATCH), output), turn("exec", script, &thrown)] {
            let session = session(lines(&rows));
            let patch = session.calls.iter().find(|call| call.kind == ToolKind::Edit).unwrap();
            assert_eq!((patch.denial(), &*patch.paths[0].1), (Some(denial), "a.py"), "{output}");
        }
    }
}

#[test]
fn declining_a_patch_does_not_fail_the_run_but_stopping_a_command_does() {
    for (tool, status) in [("apply_patch", "pass"), ("exec_command", "fail")] {
        let mut rows = turn(tool, json!({"input": PATCH, "cmd": "ls"}), "aborted by user after 4.1s");
        rows[5] = row("event_msg", json!({"type": "turn_aborted"}));
        assert_eq!(report(lines(&rows))["verdict"]["status"], status);
    }
}

#[test]
fn a_scripts_command_is_as_fresh_as_its_start() {
    let item = |started_at: i64, item: Value| {
        row("event_msg", json!({"type": "item_completed", "started_at_ms": started_at, "item": item}))
    };
    let tests = json!({"type": "CommandExecution", "id": "exec-1", "command": ["sh", "-c", "pytest"], "cwd": "file:///srv/app", "exit_code": 0});
    let edit = json!({"type": "FileChange", "id": "exec-2", "changes": {"/srv/app/a.py": {"type": "update"}}});
    for (tests_started_at, expected) in [(1, vec!["checks-fresh"]), (3, vec![])] {
        let mut rows = turn("exec", json!("runAll()"), "Script completed");
        rows.splice(4..4, [item(2, edit.clone()), item(tests_started_at, tests.clone())]);
        assert_eq!(gates(&report(lines(&rows))), expected);
    }
}

#[test]
fn on_windows_a_command_is_powershell() {
    let mut rows = turn("shell_command", json!({"command": "npm test"}), "");
    rows[0]["payload"]["cwd"] = json!(r"C:\work\app");
    assert_eq!(session(lines(&rows)).calls[0].kind, ToolKind::Shell(Dialect::PowerShell));
}

#[test]
fn a_closing_answer_ends_the_turn_if_no_end_is_recorded_or_it_is_called_final() {
    for (marks_turns, phase, status) in [
        (false, None, "pass"),
        (false, Some("commentary"), "fail"),
        (true, None, "fail"),
        (true, Some("final_answer"), "pass"),
    ] {
        let mut rows = turn("other", json!({}), "");
        rows[5] =
            row("response_item", json!({"type": "message", "role": "assistant", "phase": phase, "content": "Done"}));
        rows.retain(|row| marks_turns || row["payload"]["type"] != "task_started");
        assert_eq!(report(lines(&rows))["verdict"]["status"], status, "{marks_turns} {phase:?}");
    }
}

#[test]
fn a_fork_counts_only_its_own_tokens_and_is_found_from_the_archive() {
    let parent = turn("spawn_agent", json!({}), "started");
    let source = json!({"subagent": {"thread_spawn": {"parent_thread_id": "c"}}});
    let mut fork = vec![row("session_meta", json!({"id": "f", "forked_from_id": "c", "source": source}))];
    let replayed =
        |row: &Value| json!({"type": row["type"], "payload": row["payload"], "timestamp": "2026-05-01T10:00:00.050Z"});
    fork.extend(parent.iter().map(replayed));
    fork.extend([parent[1].clone(), counted(100, 100), counted(110, 10), counted(110, 10), parent[5].clone()]);
    assert_eq!(
        report(lines(&fork))["stats"]["tokens"],
        json!({"input": 60, "output": 10, "cache_read": 40, "cache_write": 0, "reasoning": 5})
    );
    for file in ["sessions/2026/05/01/rollout-c.jsonl", "archived_sessions/rollout-c.jsonl"] {
        let home = Home::new();
        home.file(file, lines(&parent));
        home.file("sessions/2026/05/02/rollout-f.jsonl", lines(&fork));
        assert_eq!(home.run(&format!("render {file}")).json()["totals"]["tokens"]["output"], 110);
    }
}

/// A turn of scripts with no items, each with how long it took and what it printed.
fn scripted(scripts: &[(&str, f64, &str)]) -> Vec<Value> {
    let mut rows = turn("exec", json!(""), "");
    let pair = |(script, seconds, printed): &(&str, f64, &str)| {
        let head = format!("Script completed\nWall time {seconds} seconds\nOutput:\n");
        let output = [head.as_str(), printed].map(|text| json!({"type": "input_text", "text": text}));
        [
            row("response_item", json!({"type": "custom_tool_call", "call_id": "1", "name": "exec", "input": script})),
            row("response_item", json!({"type": "custom_tool_call_output", "call_id": "1", "output": output})),
        ]
    };
    rows.splice(2..5, scripts.iter().flat_map(pair));
    rows
}

#[test]
fn without_items_a_script_tells_what_it_spells_out_and_prints() {
    let go = r#"const r = await tools.exec_command({cmd: "go test ./..."}); text(r.output)"#;
    let whole = r#"text(await tools.exec_command({cmd: "pytest", workdir: "/srv/app/api"}))"#;
    let running = (whole, 10.0, r#"{"session_id": 7, "wall_time_seconds": 10, "output": ".."}"#);
    let poll = "text(await tools.write_stdin({session_id: 7}))";
    let ended = |code: u8| format!(r#"{{"exit_code": {code}, "wall_time_seconds": 1, "output": ""}}"#);
    let patch = format!("await tools.apply_patch({})", json!(PATCH));
    for (scripts, expected) in [
        (vec![(go, 1.0, "ok  \ta\t0.1s")], vec![]),
        (vec![(go, 1.0, "FAIL\ta\t0.1s")], vec!["checks-passed"]),
        (vec![(go, 10.0, "ok  \ta\t0.1s")], vec!["checks-known"]),
        (vec![(r#"await tools.exec_command({cmd: "tsc"})"#, 1.0, "")], vec!["checks-known"]),
        (vec![(whole, 1.0, &ended(1))], vec!["checks-passed"]),
        (vec![running, (poll, 1.0, &ended(0))], vec![]),
        (vec![running, (poll, 1.0, &ended(1))], vec!["checks-passed"]),
        (vec![(&patch, 0.1, "{}")], vec!["checks-run"]),
        (vec![("await tools.apply_patch(made())", 0.1, "{}")], vec!["evidence-complete"]),
    ] {
        assert_eq!(gates(&report(lines(&scripted(&scripts)))), expected, "{scripts:?}");
    }
    assert_eq!(report(lines(&scripted(&[(whole, 1.0, &ended(0))])))["checks"][0]["dir"], "api");
}

#[test]
fn a_subagent_that_does_not_say_it_forked_counts_only_its_own_tokens() {
    let source = json!({"subagent": {"thread_spawn": {"parent_thread_id": "c"}}});
    let parent = turn("spawn_agent", json!({}), "started");
    // Under the parent's times, or in one burst that starts with the parent's head.
    for (time, copied) in [("2026-05-01T09:00:00Z", &parent[1..]), ("2026-05-01T10:00:00.050Z", &parent[..])] {
        let mut child = vec![row("session_meta", json!({"id": "f", "source": source}))];
        child.extend(
            copied.iter().map(|row| json!({"type": row["type"], "payload": row["payload"], "timestamp": time})),
        );
        child.extend([parent[1].clone(), counted(110, 10), parent[5].clone()]);
        assert_eq!(report(lines(&child))["stats"]["tokens"]["output"], 10);
    }
}
