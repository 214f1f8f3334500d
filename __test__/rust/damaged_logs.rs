//! Logs as they lie on disk: packed, forked, saved again, cut short and damaged.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::log::{Log, frame};
use crate::support::{Home, report, sample, seeded, try_report};

fn problem_kinds(report: &Value) -> Vec<&str> {
    report["data_quality"]["problems"]
        .as_array()
        .unwrap()
        .iter()
        .map(|problem| problem["kind"].as_str().unwrap())
        .collect()
}

fn chunk(log: Log, chunk: Value) -> Log {
    log.event("assistant/chunk", json!({ "chunk": chunk }))
}

#[test]
fn a_packed_row_counts_as_its_members() {
    let mut log = Log::started().times(3, |log, _| log.event("placeholder", json!({}))).say("abc").done();
    let time = log.rows[4]["time"].clone();
    log.rows.splice(4..7, [json!({"type": "text-chunks", "seq0": 3, "time0": time, "data": {"turn": 1, "step": 1, "index": 0, "dt": [7, -2], "texts": ["", "b", "c"]}})]);
    let report = report(log.frames().concat());
    let stats = &report["stats"];
    assert_eq!(
        [&stats["chunk_count"], &stats["events_by_type"]["assistant/chunk"], &stats["timing"]["ttft_ms"]],
        [3, 3, 27]
    );
    assert_eq!(problem_kinds(&report), [""; 0]);
}

#[test]
fn each_usage_counts_once() {
    let usage = |input: u64| json!({"inputTokens": input, "outputTokens": 0});
    let failed = chunk(
        chunk(Log::started(), json!({"type": "usage", "usage": usage(1)})),
        json!({"type": "finish", "reason": {"kind": "error", "failure": {"code": "SERVER"}}}),
    );
    let retried = failed.event("llm/retry-started", json!({})).event("compaction/summary", json!({"usage": usage(20)}));
    let stats = &report(
        chunk(retried, json!({"type": "usage", "usage": usage(300)})).reply("ok", usage(300)).done().text(),
    )["stats"];
    assert_eq!([&stats["tokens"]["input"], &stats["tokens_compaction"]["input"], &stats["retries"]], [321, 20, 1]);
}

#[test]
fn a_pruned_result_and_a_repaired_one_are_no_results() {
    let mut log = Log::started()
        .fails("npm test")
        .result("pruned", None)
        .call("bash", json!({"command": "ls"}))
        .result("unknown", Some("TOOL_OUTCOME_UNKNOWN"))
        .ended("interrupted");
    log.rows[6]["surfaceOp"] = json!({"op": "replace", "startSeq": 4, "endSeq": 4});
    let stats = &report(log.text())["stats"];
    assert_eq!(
        [&stats["tool_calls"], &stats["tool_failures"], &stats["tool_errors"], &stats["undelivered_tool_calls"]],
        [2, 1, 0, 1]
    );
}

#[test]
fn a_fork_adds_only_its_own_tokens_at_any_depth() {
    let parent = Log::started().say("110 tokens").done();
    let fork = |from: &Log, header: Value| {
        let mut fork = from
            .clone()
            .event("session/end-seed", json!({"inherited": true}))
            .turn()
            .reply("", json!({"inputTokens": 50, "outputTokens": 5}))
            .done();
        fork.rows[0].as_object_mut().unwrap().extend(header.as_object().unwrap().clone());
        fork
    };
    let total = |logs: &[&Log]| {
        let home = Home::new();
        logs.iter().for_each(|log| drop(home.store(log)));
        let tokens = &home.run("render session-root01").json()["totals"]["tokens"];
        tokens["input"].as_u64().unwrap() + tokens["output"].as_u64().unwrap()
    };
    let child =
        fork(&parent, json!({"id": "kid", "parentSession": "session-root01", "origin": "subagent", "isSeeded": true}));
    let grandchild = fork(&child, json!({"id": "grandkid", "parentSession": "kid"}));
    let by_length = fork(
        &parent,
        json!({"id": "old", "version": 0, "parentSession": "session-root01", "origin": "subagent", "seedLength": parent.rows.len() - 1}),
    );
    let users_fork = fork(&parent, json!({"id": "mine", "parentSession": "session-root01", "isSeeded": true}));
    assert_eq!(
        [total(&[&parent, &child, &users_fork]), total(&[&parent, &by_length]), total(&[&parent, &child, &grandchild])],
        [165, 165, 220]
    );
}

#[test]
fn only_the_highest_generation_is_read_and_an_unknown_one_is_reported() {
    let home = Home::new();
    let with_version = |version: u32| Log::with_header(json!({ "version": version })).turn().done().text();
    home.file("s/session.jsonl.zstd", frame(&with_version(0)));
    home.file("s/session.v3.jsonl.zstd", frame(&with_version(3)));
    home.file("s/session.v7.jsonl.tmp", "not a log");
    assert_eq!(home.run("render s").json()["data_quality"]["format_version"], 3);
    home.file("s/session.v99.jsonl", with_version(99));
    let report = home.run("render s").json();
    assert_eq!(
        (problem_kinds(&report), &report["outcome"]["status"], home.run("check s").code),
        (vec!["unknown-version"], &json!("success"), 5)
    );
}

#[test]
fn damage_in_the_middle_is_named_and_nothing_counts_twice() {
    let (frames, clean) = (sample().frames(), report(sample().text()));
    let damaged = |change: fn(&mut Vec<Vec<u8>>)| {
        let mut frames = frames.clone();
        change(&mut frames);
        report(frames.concat())
    };
    for (report, kinds, messages) in [
        (damaged(|frames| frames[4][30] ^= 4), vec!["corruption", "gap"], 2),
        (damaged(|frames| drop(frames.remove(4))), vec!["gap"], 2),
        (damaged(|frames| frames.insert(7, frames[4..7].concat())), vec!["repeat"], 3),
        (
            damaged(|frames| {
                frames.insert(
                    5,
                    frame(&Log::started().say("other").text().lines().last().map(|row| format!("{row}\n")).unwrap()),
                )
            }),
            vec!["overlap"],
            4,
        ),
    ] {
        assert_eq!((problem_kinds(&report), &report["stats"]["assistant_messages"]), (kinds, &json!(messages)));
        assert_eq!(
            (&report["outcome"], &report["data_quality"]["torn_tail"], &report["verdict"]["status"]),
            (&clean["outcome"], &json!(false), &json!("fail"))
        );
    }
}

#[test]
fn a_lone_surrogate_becomes_a_replacement_character() {
    let report = report(Log::started().bash("ls", "cut HERE", 0).done().text().replace("HERE", r"\ud83d"));
    assert_eq!(report["events"][4]["text"], "cut \u{fffd}");
}

#[test]
fn a_file_saved_again_gives_the_same_report() {
    let (log, clean) = (sample().text(), report(sample().text()));
    for text in [log.clone(), format!("{clean}\n"), format!("{clean:#}\n"), format!("{:#}\n", json!(sample().rows))] {
        let utf16: Vec<u8> =
            format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
        let variants = [
            format!("\u{feff}{text}"),
            text.replace('\n', "\r\n"),
            format!("\n{}", text.replace('\n', "\n\n")),
            text.trim_end().to_owned(),
        ];
        for bytes in variants.map(String::into_bytes).into_iter().chain([utf16, frame(&text)]) {
            assert_eq!(report(&bytes), clean, "{}", String::from_utf8_lossy(&bytes[..40]));
        }
    }
}

#[test]
fn text_past_the_budget_is_cut_evenly_and_says_so() {
    let log = Log::started().times(30, |log, _| log.bash("cat big", &"word ".repeat(200_000), 1)).done();
    let report = json!(
        try_report(
            log.text().as_bytes(),
            json!({"capture": {"text_cap": 2_000_000}, "redact": {"text_length": 0, "secrets": false}})
        )
        .unwrap()
    );
    for result in report["events"].as_array().unwrap().iter().filter(|event| event["kind"] == "tool_result") {
        assert!(result["text"].as_str().unwrap().ends_with(" more chars]") && result["exit_code"] == 1);
    }
}

#[test]
fn a_result_without_readable_text_shows_no_exit_status() {
    let log = Log::started().fails("npm test").done().text().replace(r#""type":"text""#, r#""type":"rich-text""#);
    assert_eq!(report(log)["checks"][0]["state"], "unknown");
}

#[test]
fn a_result_of_no_call_is_counted_as_skipped() {
    let log = Log::started().event("tool/result", json!({"callId": "nobody"})).done();
    assert_eq!(report(log.text())["data_quality"]["skipped_rows"], 1);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_prefix_folds_and_never_passes(compressed: bool, cut in 0.1..0.999f64) {
        let bytes = if compressed { sample().frames().concat() } else { sample().text().into_bytes() };
        let report = report(&bytes[..(bytes.len() as f64 * cut) as usize]);
        prop_assert_ne!(&report["verdict"]["status"], "pass");
        prop_assert_eq!(problem_kinds(&report), [""; 0]);
    }

    #[test]
    fn any_single_damage_is_reported_or_changes_nothing(at: prop::sample::Index, kind in 0..3, value in 1..=255u8) {
        let mut bytes = sample().frames().concat();
        let at = at.index(bytes.len());
        match kind {
            0 => bytes[at] ^= value,
            1 => bytes.insert(at, value),
            _ => bytes = [&bytes[..at], &bytes[(at + usize::from(value)).min(bytes.len() - 1)..]].concat(),
        }
        if let Ok(damaged) = try_report(&bytes, json!({})) {
            let is_reported = damaged.data_quality.torn_tail || !damaged.data_quality.problems.is_empty();
            prop_assert!(is_reported || json!(damaged) == report(sample().text()));
        }
    }
}
