//! Claude Code's and Codex's logs: recorded from the real programs, and built by hand for what a script cannot reach.

mod claude;
mod codex;
mod recorded;

use dsh_inquest::fold::Keep;
use dsh_inquest::load::{Input, Reader, fold_log};
use dsh_inquest::model::Session;
use dsh_inquest::options::Patch;
use dsh_inquest::source::InputFile;
use serde_json::{Value, json};

use crate::log::Log;
use crate::support::report;

/// One row every ten seconds, unless it has a time of its own.
fn lines(rows: &[Value]) -> String {
    let line = |(index, row): (usize, &Value)| {
        let (mut row, time) = (row.clone(), format!("2026-05-01T10:{:02}:{}0Z", index / 6, index % 6));
        row.as_object_mut().unwrap().entry("timestamp").or_insert(json!(time));
        format!("{row}\n")
    };
    rows.iter().enumerate().map(line).collect()
}

fn gates(report: &Value) -> Vec<&str> {
    report["verdict"]["findings"].as_array().unwrap().iter().map(|finding| finding["gate"].as_str().unwrap()).collect()
}

fn session(log: impl AsRef<[u8]>) -> Session {
    let input = Input::of("log".into(), InputFile::spool(log.as_ref()).unwrap());
    let reader = Reader::new(Patch::strict(json!({})).unwrap()).unwrap();
    fold_log(&reader, &input, Keep::FIGURES, None).unwrap().finish().0
}

/// Each file that the session's calls changed, as `Kind file`.
fn changed(session: &Session) -> Vec<String> {
    let changes = session.calls.iter().flat_map(|call| &call.result).flat_map(|result| &result.changed);
    changes.map(|(file, kind)| format!("{kind:?} {file}")).collect()
}

#[test]
fn a_patch_tool_in_dsh_is_an_edit() {
    let patch = json!({"patch": "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-1\n+2\n"});
    let log = Log::started().passes("pytest").call("apply_patch", patch).result("Done", None).done().text();
    assert_eq!(changed(&session(&log)), ["Modified a.py"]);
    assert_eq!(gates(&report(&log)), ["checks-fresh"]);
}

#[test]
fn a_dsh_job_is_settled_by_the_hosts_notice() {
    let started =
        || Log::started().call("bash", json!({"command": "pytest"})).result("started background job b1", None);
    let text = "background job b1 (bash: pytest) finished [status: completed, exit code: 1]. Read it.";
    let notice =
        json!({"content": [{"type": "text", "text": text}], "source": {"kind": "plugin", "plugin": "tool-jobs"}});
    let settled = json!({"jobId": "b1", "status": "completed", "detail": "exit code: 1"});
    for log in [started().event("user/message", notice), started().event("job/settled", settled)] {
        assert_eq!(gates(&report(log.done().text())), ["checks-passed"]);
    }
}

#[test]
fn in_dsh_only_a_person_who_was_asked_declines() {
    for (policy, outcome, expected) in [("ask", "rejected", 0), ("never", "rejected", 1), ("ask", "unavailable", 1)] {
        let log = Log::started()
            .event("approval/policy", json!({"policy": policy}))
            .call("edit", json!({"file_path": "a.js"}));
        let call_id = log.rows.last().unwrap()["data"]["callId"].clone();
        let log = log
            .event("approval/asked", json!({"id": "1", "callId": call_id}))
            .event("approval/decided", json!({"id": "1", "outcome": outcome}))
            .result("Error: the user rejected it", Some(""));
        assert_eq!(gates(&report(log.done().text())), vec!["work-allowed"; expected]);
    }
}

#[test]
fn the_task_and_the_answer_are_kept_and_cut() {
    let message = |text: &str| json!({"content": [{"type": "text", "text": text}], "source": {"kind": "user"}});
    let log = Log::with_header(json!({}))
        .event("user/message", message("Fix it"))
        .turn()
        .event("user/message", message("[dsh-inquest] Not done yet. Go on."))
        .say(&"é".repeat(2001))
        .done();
    let session = session(log.text());
    assert_eq!((session.task.unwrap().kept.as_str(), session.sent_back.len()), ("Fix it", 1));
    assert_eq!(session.answer.map(|answer| (answer.kept.chars().count(), answer.dropped_chars)), Some((2000, 1)));
}

#[test]
fn another_agents_log_is_refused_by_name() {
    let qwen = json!({"uuid": "1", "parentUuid": null, "sessionId": "s", "type": "user", "message": {"parts": []}});
    for (agent, log) in [
        ("Pi", json!({"type": "session", "version": 3, "id": "s", "timestamp": "2026-05-01T10:00:00Z"}).to_string()),
        ("GitHub Copilot CLI", json!({"type": "session.start", "data": {}, "parentId": null}).to_string()),
        ("Qwen Code", qwen.to_string()),
        ("Qwen Code", json!({"type": "system", "subtype": "init", "qwen_code_version": "0.24.4"}).to_string()),
        ("Gemini CLI", json!({"sessionId": "s", "projectHash": "a", "kind": "main"}).to_string()),
        ("Gemini CLI", json!({"type": "init", "session_id": "s"}).to_string()),
        ("OpenCode", json!({"type": "step_start", "sessionID": "s", "part": {}}).to_string()),
        ("OpenCode", "SQLite format 3\0".to_owned()),
        ("mini-swe-agent", format!("{:#}", json!({"info": {"model_stats": {}}, "messages": []}))),
    ] {
        let home = crate::support::Home::new();
        home.file("log.jsonl", log + "\n");
        let refused = home.run("check log.jsonl");
        assert_eq!(refused.code, 65);
        assert!(refused.stderr.contains(&format!("a log of {agent},")), "{}", refused.stderr);
        assert!(refused.stderr.contains("`dsh-inquest run -- COMMAND`"));
    }
}

#[test]
fn a_dsh_session_that_moves_is_judged_in_both_checkouts() {
    let moved = |log: Log, kind: &str| log.event(kind, json!({"cwd": "/srv/trees/one"}));
    let gates_of = |log: Log| gates(&report(log.done().text())).join(" ");
    assert_eq!(gates_of(moved(Log::started(), "workspace-root/change").fails("pytest")), "checks-passed");
    let edited = moved(Log::started(), "workspace-root/change").edit("a.py").done();
    assert_eq!(report(edited.text())["changes"]["files"][0]["path"], "a.py");
    assert_eq!(gates_of(moved(Log::started(), "checkout/switch")), "evidence-complete");
    assert_eq!(gates_of(Log::started().event("tool/batch", json!({}))), "evidence-complete");
    assert_eq!(gates_of(Log::started().event("theme/change", json!({}))), "");
}

#[test]
fn a_failed_dsh_turn_that_a_person_continues_can_complete() {
    let failed = Log::started().event("turn/end", json!({"reason": {"kind": "error"}}));
    let log = failed.turn_from("system").event("agent/retry", json!({"source": {"kind": "retry"}})).done();
    assert_eq!(gates(&report(log.text())), [""; 0]);
}
