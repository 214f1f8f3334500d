use serde_json::{Value, json};

use super::*;
use crate::model::Language;
use crate::options::Flight;

fn fly(recorder: &mut Recorder, changes: Value, observation: Value) {
    let mut projection = json!({
        "sessionId": "s", "turn": 1, "step": recorder.health().captured + 1, "attempt": 1, "startedAt": recorder.health().captured * 60_000,
        "provider": "deepseek", "model": "chat", "settings": {}, "messages": 1, "roles": [["user", 1]], "sources": [], "blockTypes": [],
        "systemCharacters": 10, "systemHash": 1, "rewrites": 0, "tools": [{"name": "read_file", "parameterNodes": 2, "hash": 1, "truncated": false}],
        "assembly": {"sections": [{"name": "identity", "characters": 10, "hash": 1}], "contexts": [], "tools": [], "variables": ["cwd"]},
    });
    projection.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let ticket = recorder.begin(&projection.to_string()).unwrap();
    recorder.settle(ticket, serde_json::from_value::<Observation>(observation).unwrap().into());
}

fn billed(input: u64, cached: u64) -> Value {
    json!({"end": "finish", "name": "stop", "firstTokenMs": 4.9, "totalMs": 20.2, "usage": {"inputTokens": input, "outputTokens": 4, "cacheReadTokens": cached}})
}

fn ask(recorder: &Recorder, input: &str, language: Language) -> String {
    let view = View {
        name: super::SLASH_NAME,
        records: &recorder.of_session("s"),
        health: Some(&recorder.health()),
        limits: &Flight::default(),
        language,
    };
    Command::parse(input, language)
        .and_then(|command| command.run(&view))
        .unwrap_or_else(|error| format!("error: {error}"))
}

#[test]
fn every_subcommand_in_both_languages() {
    let mut recorder = Recorder::new(8);
    fly(&mut recorder, json!({}), billed(1000, 3000));
    fly(
        &mut recorder,
        json!({}),
        json!({"end": "finish", "name": "error", "code": "AUTH", "status": 401, "totalMs": 2000}),
    );
    fly(&mut recorder, json!({"tools": []}), billed(4100, 0));
    let failed = format!("explain {}", recorder.of_session("s")[1].short_id());
    let inputs = [
        "",
        "list",
        "list slow 1",
        "list truncated",
        "diff",
        "explain",
        &failed,
        "stats",
        "health",
        "list 21",
        "show",
        "show zz",
        "bogus",
    ];
    let transcript =
        |language| inputs.map(|input| format!("> /flight {input}\n{}\n", ask(&recorder, input, language))).concat();
    insta::assert_snapshot!(transcript(Language::En) + &transcript(Language::Zh));
}

#[test]
fn a_miss_names_the_first_thing_that_changed() {
    let section = json!({"sections": [{"name": "identity", "characters": 10, "hash": 2}], "contexts": [], "tools": [], "variables": []});
    for (changes, expected) in [
        (json!({"model": "other", "tools": []}), json!({"cause": "model"})),
        (json!({"tools": [], "systemHash": 2}), json!({"cause": "tools", "name": "read_file"})),
        (json!({"systemHash": 2, "assembly": section, "rewrites": 1}), json!({"cause": "system", "name": "identity"})),
        (json!({"rewrites": 1}), json!({"cause": "history"})),
        (json!({}), json!({"cause": "none"})),
    ] {
        let mut recorder = Recorder::new(8);
        fly(&mut recorder, json!({}), billed(1000, 3000));
        fly(&mut recorder, changes, billed(4000, 100));
        let miss = json!(recorder.list(&Query::default())[0].cache_miss);
        assert_eq!(
            [&miss["cause"], &miss["name"], &miss["tokens"], &miss["idleMs"]],
            [&expected["cause"], &expected["name"], &json!(3900), &json!(59_980)]
        );
    }
}

#[test]
fn a_provider_that_never_reads_its_cache_has_no_misses() {
    let mut recorder = Recorder::new(8);
    fly(&mut recorder, json!({}), billed(4000, 0));
    fly(&mut recorder, json!({"tools": []}), billed(4000, 0));
    assert!(recorder.list(&Query::default())[0].cache_miss.is_none());
}

#[test]
fn what_is_past_a_limit_is_counted_and_output_is_bounded() {
    let tool = |name: String| json!({"name": name, "parameterNodes": 1, "hash": 0, "truncated": false});
    let tools: Vec<_> = [tool("😀".repeat(129))]
        .into_iter()
        .chain((0..130).map(|index| tool(format!("{index}{}", "😀".repeat(50)))))
        .collect();
    let roles: Vec<_> = (0..65).map(|index| json!([format!("role{index}"), 3])).collect();
    let mut recorder = Recorder::new(8);
    fly(&mut recorder, json!({"tools": tools, "roles": roles}), billed(1, 0));
    let omissions = recorder.list(&Query::default())[0].omissions;
    assert_eq!(
        (
            omissions.request_tools,
            omissions.oversized_names,
            omissions.message_roles,
            recorder.health().truncated_records
        ),
        (3, 1, 3, 1)
    );
    assert!((4090..=4096).contains(&ask(&recorder, "latest", Language::En).encode_utf16().count()));
}

#[test]
fn the_ring_keeps_the_newest_and_an_ambiguous_prefix_is_refused() {
    let mut recorder = Recorder::new(20);
    (0..50).for_each(|_| {
        fly(&mut recorder, json!({}), json!({"end": "throw", "name": "Secret text", "code": "not a code"}))
    });
    let (health, records) = (recorder.health(), recorder.list(&Query::default()));
    assert_eq!(
        (health.captured, health.retained, health.evicted, health.active, records[0].step, recorder.revision()),
        (50, 20, 30, 0, 50, 100)
    );
    assert_eq!(json!(records[0].outcome), json!({"kind": "threw", "error": {"kind": "error"}, "totalMs": 0}));
    assert!(
        records
            .iter()
            .any(|record| ask(&recorder, &format!("show {}", &record.id[..1]), Language::En).contains("is ambiguous"))
    );
}
