//! The Stop hook, on logs that the real agents wrote.

use std::io::Write;
use std::process::{Output, Stdio};

use serde_json::{Value, json};

use crate::support::Home;

fn log(agent: &str, scenario: &str) -> String {
    let run = format!("{}/__test__/fixtures/agents/{agent}/{scenario}", env!("CARGO_MANIFEST_DIR"));
    let expected: Value = serde_json::from_slice(&std::fs::read(format!("{run}/expected.json")).unwrap()).unwrap();
    format!("{run}/{}", expected["log"].as_str().unwrap())
}

fn hook(words: &str, input: &str) -> (String, String) {
    hook_in(&Home::new(), words, input)
}

fn hook_in(home: &Home, words: &str, input: &str) -> (String, String) {
    let mut command = home.command(words);
    let folder = command.get_current_dir().unwrap().to_owned();
    command.env("XDG_STATE_HOME", &folder).env("CLAUDE_PROJECT_DIR", folder.join("project"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // It may have refused its flags before it read anything.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let Output { status, stdout, stderr } = child.wait_with_output().unwrap();
    assert!(status.success(), "{words}");
    (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
}

#[test]
fn a_failing_run_is_sent_back_and_others_may_stop() {
    for agent in ["claude-code", "codex"] {
        let stop = |scenario| json!({"transcript_path": log(agent, scenario)}).to_string();
        let answer: Value = serde_json::from_str(&hook("hook", &stop("failing")).0).unwrap();
        assert_eq!(answer["decision"], "block");
        assert!(answer["reason"].as_str().unwrap().contains("run `npm test` again, with no pipe"), "{answer}");
        for (words, scenario) in
            [("hook", "fixed"), ("hook", "interrupted"), ("hook", "denied"), ("hook --set gate.send_back=0", "failing")]
        {
            assert_eq!(hook(words, &stop(scenario)), (String::new(), String::new()), "{scenario} on {agent}");
        }
    }
}

#[test]
fn whatever_goes_wrong_the_agent_may_stop() {
    for (words, input, cause) in [
        ("hook", "{".to_owned(), "not a Stop hook's JSON"),
        ("hook", json!({"transcript_path": null}).to_string(), "names no transcript_path"),
        ("hook", json!({"transcript_path": "gone.jsonl"}).to_string(), "gone.jsonl"),
        (
            "hook --set gate.nope=1",
            json!({"transcript_path": log("codex", "failing")}).to_string(),
            "unknown option gate.nope",
        ),
        ("hook --nope", String::new(), "--nope"),
    ] {
        let (stdout, stderr) = hook(words, &input);
        assert!(stderr.contains(cause) && stderr.contains("the agent may stop"), "{stderr}");
        let answer: Value = serde_json::from_str(&stdout).unwrap();
        assert!(answer["decision"].is_null() && answer["systemMessage"].as_str().unwrap().contains("could not judge"));
    }
}

#[test]
fn after_another_hooks_block_it_still_blocks_but_not_for_ever() {
    let (home, stop) = (Home::new(), json!({"transcript_path": log("codex", "failing"), "stop_hook_active": true}));
    let blocks = [(); 3].map(|()| hook_in(&home, "hook", &stop.to_string()).0.contains("block"));
    assert_eq!(blocks, [true, true, false]);
}

#[test]
fn an_agent_that_plans_or_waits_may_stop() {
    for (key, value) in [("permission_mode", json!("plan")), ("background_tasks", json!([{"status": "running"}]))] {
        assert_eq!(
            hook("hook", &json!({"transcript_path": log("claude-code", "failing"), key: value}).to_string()).0,
            ""
        );
    }
}

#[cfg(unix)]
#[test]
fn the_config_is_the_projects_as_it_was_before_the_session() {
    let (home, stop) = (Home::new(), json!({"transcript_path": log("claude-code", "failing")}).to_string());
    let config = home.file("project/inquest.yml", "{}");
    let answer = || hook_in(&home, "hook --config inquest.yml", &stop).0;
    std::fs::File::open(&config).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    assert!(answer().contains("block"));
    let commit = "git init -q && git add -A && git -c user.name=a -c user.email=a@example.test commit -qm start";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", commit]).current_dir(config.parent().unwrap()).env("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z");
    assert!(shell.status().unwrap().success());
    std::fs::write(&config, "gate: {send_back: 0}").unwrap();
    assert!(answer().contains("block"));
    std::fs::remove_file(&config).unwrap();
    assert!(answer().contains("block"));
}
