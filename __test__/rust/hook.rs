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
    let home = Home::new();
    let mut command = home.command(words);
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
    let failing = log("codex", "failing");
    for (words, input, cause) in [
        ("hook", "{".to_owned(), "not a Stop hook's JSON"),
        ("hook", json!({"transcript_path": null}).to_string(), "names no transcript_path"),
        ("hook", json!({"transcript_path": "gone.jsonl"}).to_string(), "gone.jsonl"),
        ("hook", json!({"transcript_path": failing, "stop_hook_active": true}).to_string(), "no message of ours"),
        ("hook --set gate.nope=1", String::new(), "unknown option gate.nope"),
        ("hook --nope", String::new(), "--nope"),
    ] {
        let (stdout, stderr) = hook(words, &input);
        assert!(stdout.is_empty() && stderr.contains(cause) && stderr.contains("the agent may stop"), "{stderr}");
    }
}
