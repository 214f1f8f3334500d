//! The runs that `npm run test:agents` recorded, each with the values that its audit must have.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{changed, session};
use crate::support::{Home, finish, report};

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("__test__/fixtures/agents")
}

fn runs() -> Vec<PathBuf> {
    let inside = |folder: PathBuf| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    inside(fixtures()).flat_map(inside).collect()
}

fn expected(run: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(run.join("expected.json")).unwrap()).unwrap()
}

fn log_of(run: &Path) -> PathBuf {
    run.join(expected(run)["log"].as_str().unwrap())
}

fn text(file: PathBuf) -> String {
    std::fs::read_to_string(file).unwrap()
}

#[test]
fn each_run_gets_its_verdict_from_its_log_and_from_its_output() {
    let (home, runs) = (Home::new(), runs());
    assert!(runs.len() > 30);
    for run in runs {
        let expected = expected(&run);
        let codex_home = if expected["outputNeedsLog"] == true { &run } else { home.path() };
        let audits = [log_of(&run), run.join("output.jsonl")].map(|input| {
            let audit = finish(home.command("audit --format json").arg(&input).env("CODEX_HOME", codex_home)).json();
            for (path, value) in expected["want"].as_object().unwrap() {
                assert_eq!(audit.pointer(&format!("/{}", path.replace('.', "/"))), Some(value), "{path} of {input:?}");
            }
            audit
        });
        assert_eq!(audits[0]["verdict"]["status"], audits[1]["verdict"]["status"], "{run:?}");
    }
}

#[test]
fn no_row_is_unknown_and_no_result_is_left_over() {
    for input in runs().iter().flat_map(|run| [log_of(run), run.join("output.jsonl")]) {
        let quality = session(text(input.clone())).quality;
        assert_eq!((json!(quality.unknown_event_types), quality.skipped_rows), (json!({}), 0), "{input:?}");
    }
}

#[test]
fn a_run_that_is_cut_before_its_end_never_passes() {
    for (agent, file, end) in [
        ("claude-code", None, r#""stop_reason":"end_turn""#),
        ("claude-code", Some("output.jsonl"), r#""type":"result""#),
        ("codex", None, "task_complete"),
        ("codex", Some("output.jsonl"), "turn.completed"),
    ] {
        let run = fixtures().join(agent).join("fixed");
        let whole = text(file.map_or_else(|| log_of(&run), |file| run.join(file)));
        for (cut, _) in whole[..whole.rfind(end).unwrap()].match_indices('\n') {
            let Ok(report) = crate::support::try_report(&whole.as_bytes()[..cut], json!({})) else { continue };
            assert!(
                matches!(json!(report)["verdict"]["status"].as_str(), Some("fail" | "unknown")),
                "{agent} at {cut}"
            );
        }
    }
}

#[test]
fn being_sent_back_is_no_prompt_and_no_turn() {
    for agent in ["claude-code", "codex"] {
        let session = session(text(log_of(&fixtures().join(agent).join("sent-back"))));
        assert_eq!((session.sent_back.len(), session.user_messages, session.turns.len()), (1, 1, 1), "{agent}");
        assert_eq!(
            (session.task, session.answer),
            (Some("Fix the tests [play:main]".into()), Some("All tests pass.".into()))
        );
    }
}

#[test]
fn a_subagent_is_named_by_its_task_or_else_missed() {
    let output = |agent: &str| report(text(fixtures().join(agent).join("subagent/output.jsonl")));
    assert_eq!(output("claude-code")["subagents"][0]["label"], "Run the tests");
    assert_eq!(output("codex")["verdict"]["status"], "unknown");
}

#[test]
fn an_edit_tells_what_it_did() {
    let of = |agent: &str| changed(&session(text(log_of(&fixtures().join(agent).join("fixed")))));
    assert_eq!(
        ["claude-code", "codex", "codex-direct"].map(of),
        [["Modified /srv/app/sum.js"], ["Added /srv/app/sum.js"], ["Added /srv/app/sum.js"]]
    );
}

#[test]
fn a_failed_request_and_the_context_window_are_read() {
    let retried = report(text(log_of(&fixtures().join("claude-code/output-limit"))));
    assert_eq!(retried["stats"]["retries"], 1);
    let compacted = session(text(log_of(&fixtures().join("codex/compaction"))));
    assert!(compacted.requests.iter().all(|request| request.context_window.is_some()));
    assert_eq!(compacted.compactions[0].usage.map(|usage| usage.output), Some(7));
}

#[test]
fn the_actions_array_is_read_like_the_stream() {
    let stream = text(fixtures().join("claude-code/subagent/output.jsonl"));
    let array = format!("[\n{}\n]", stream.trim().replace('\n', ",\n"));
    let (from_array, from_stream) = (report(array), report(stream));
    assert_eq!([&from_array["checks"][0]["state"], &from_array["totals"]], [&json!("failed"), &from_stream["totals"]]);
}
