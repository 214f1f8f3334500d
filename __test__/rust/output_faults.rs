//! Text that has broken other tools' XML, terminals and redaction.

use dsh_inquest::model::Language;
use dsh_inquest::options::JunitCases;
use dsh_inquest::render::audit::{audit, verdict_with_output};
use dsh_inquest::render::document::Format;
use dsh_inquest::render::{html::html, json::text, junit::junit, otlp};
use dsh_inquest::report::Report;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::log::Log;
use crate::support::{seeded, try_report};

/// A log with `text` in every place that takes free text.
pub fn planted(text: &str) -> Log {
    let title = Log::started()
        .event("session/title", json!({ "title": text }))
        .event("todo/write", json!({"todos": [{"content": text, "status": "pending"}]}));
    let calls = title
        .say(text)
        .bash(&format!("pytest -k '{text}'"), text, 1)
        .call(text, json!({ "note": text }))
        .result(text, Some(text))
        .denied_edit(text);
    calls
        .times(4, |log, _| log.read(text))
        .event(text, json!({}))
        .end(json!({"kind": "error", "error": {"code": "X", "message": text}}))
}

fn of(log: &Log, options: Value) -> Report {
    try_report(log.text().as_bytes(), options).unwrap()
}

fn every_format(report: &Report) -> Vec<String> {
    let audits = [Format::Text, Format::Markdown, Format::Json]
        .into_iter()
        .flat_map(|format| [Language::En, Language::Zh].map(|language| audit(report, format, language, false)));
    [
        text(report, false),
        junit(report, JunitCases::All),
        html(report, Language::En),
        text(&otlp::request(otlp::spans(report, true), &[]), false),
        verdict_with_output(report, Language::En).text(false),
    ]
    .into_iter()
    .chain(audits)
    .collect()
}

/// Each case as `classname/name`. A strict parser reads the whole document.
fn cases(xml: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(xml).unwrap();
    let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
    cases.map(|case| format!("{}/{}", case.attribute("classname").unwrap(), case.attribute("name").unwrap())).collect()
}

#[test]
fn two_failed_calls_in_one_step_are_two_cases() {
    let log = Log::started().times(2, |log, _| log.call("bash", json!({})).result("no", Some("X"))).done();
    let cases = cases(&junit(&of(&log, json!({})), JunitCases::All));
    assert_eq!(cases[3..5], ["session-root01.turn-1.step-1/tool:bash", "session-root01.turn-1.step-1/tool:bash #2"]);
}

#[test]
fn a_huge_result_stays_under_the_node_limit_and_says_what_was_cut() {
    let log = Log::started().bash("cat big", &"lorem 说明 ".repeat(900_000), 0).done();
    let xml =
        junit(&of(&log, json!({"redact": {"text_length": 0}, "capture": {"text_cap": 20_000_000}})), JunitCases::All);
    assert!(xml.len() < 10_000_000 && xml.contains("…[+7100000 more chars, cut to fit XML parsers]"));
}

#[test]
fn hidden_arguments_reach_no_output() {
    let log = Log::started()
        .fails("pytest -k PRIVATE")
        .times(4, |log, _| log.read("PRIVATE.js"))
        .denied_edit("PRIVATE.js")
        .done();
    for output in every_format(&of(&log, json!({"redact": {"args": "hide"}}))) {
        assert!(!output.contains("PRIVATE"), "{output}");
    }
}

fn awkward_text() -> impl Strategy<Value = String> {
    let pieces = [
        "\x1b",
        "\x1b[3",
        "\x1b[31m",
        "\x1b]0;x\x07",
        "\0",
        "\u{ffff}",
        "\u{fffe}",
        "\u{9b}",
        "\x7f",
        "]]>",
        "<",
        "&",
        "\"",
        "\r",
        "\n",
        "`",
        " #2",
        "😀",
        "a",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..10).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn junit_is_well_formed_and_no_output_holds_a_control(text in awkward_text()) {
        let outputs = every_format(&of(&planted(&text), json!({})));
        let cases = cases(&outputs[1]);
        prop_assert_eq!(cases.iter().collect::<std::collections::HashSet<_>>().len(), cases.len());
        for output in outputs {
            prop_assert!(!output.contains(|letter: char| letter.is_control() && !"\n\t".contains(letter)), "{output:?}");
        }
    }

    #[test]
    fn a_planted_secret_reaches_no_format_at_any_cut(
        form in prop::sample::select(vec!["sk-@", "ghp_@", "AWS_SECRET_ACCESS_KEY=a/@/b.c", "https://me:@@host/x", "Bearer @", "--password @"]),
        padding in prop_oneof![0..30usize, 170..210usize, 970..1000usize],
        limit in 1..80usize,
        cap in prop_oneof![1..80usize, Just(100_000)],
        args in prop::sample::select(vec!["full", "truncate"]),
    ) {
        let text = format!("{} {} end", "x ".repeat(padding / 2), form.replacen('@', "QZ7QZ7QZ7QZ7QZ7QZ7QZ7QZ7", 1));
        let options = json!({"redact": {"text_length": limit, "arg_length": limit, "args": args}, "capture": {"text_cap": cap}, "events": {"include_log_only": true}});
        for output in every_format(&of(&planted(&text), options)) {
            prop_assert!(!output.contains("QZ"), "{}", &output[output.floor_char_boundary(output.find("QZ").unwrap().saturating_sub(90))..]);
        }
    }
}
