use std::process::Stdio;

use serde_json::json;

use crate::log::Log;
use crate::support::{Home, finish, sample};

#[test]
fn each_ending_has_its_exit_code() {
    let home = Home::new();
    let ended = |kind| Log::started().ended(kind);
    let endings = [
        ended("completed"),
        ended("error"),
        ended("max-tokens"),
        ended("blocked"),
        Log::with_header(json!({})),
        ended("aborted"),
        ended("interrupted"),
        ended("completed").turn(),
    ];
    for (log, code) in endings.into_iter().zip([0, 1, 2, 3, 4, 130, 130, 1]) {
        let ran = finish(home.command("exit -").stdin(std::fs::File::open(home.file("log", log.text())).unwrap()));
        assert_eq!((ran.code, ran.stdout, home.run("check log").code), (code, format!("{code}\n"), code));
    }
}

#[test]
fn check_shows_how_the_failure_that_stands_ended() {
    let home = Home::new();
    let log = Log::started()
        .bash("pytest", "an older failure", 1)
        .bash("pytest", &format!("{}\nFAILED test_sum\nPASS: all is well", "noise\n".repeat(5000)), 1)
        .bash("pytest | head", "a run with no summary", 0)
        .bash("npx tsc", "a mended error", 1)
        .times(400, |log, _| log.passes("npx tsc"))
        .done();
    home.file("log", log.text());
    home.file("report.json", home.run("render log --set events.max_events=1").stdout);
    let shown = home.run("check log").stdout;
    assert!(shown.ends_with("  │ noise\n  │ FAILED test_sum\n  │ PASS: all is well\n"), "{shown}");
    assert_eq!((home.run("check report.json").stdout, shown.matches("The output of").count()), (shown.clone(), 1));
    assert!(home.run("check log --set redact.text_length=8").stdout.ends_with("ends\n  │ … is well\n"));
    for quiet in ["audit log", "audit log --format json", "check log --set redact.args=hide"] {
        assert!(!home.run(quiet).stdout.contains("test_sum"), "{quiet}");
    }
}

#[test]
fn what_people_see() {
    let home = Home::new();
    let log = sample()
        .turn()
        .event("session/title", json!({"title": "Fix <sum>"}))
        .passes("npm run lint | tail")
        .edit("src/sum.js")
        .done();
    home.store(&log);
    home.store(
        &Log::subagent("kid", "session-root01", 500)
            .event("subagent/descriptor", json!({"label": "Check types"}))
            .fails("cd web && npx tsc")
            .done(),
    );
    let commands = [
        "check root",
        "audit root",
        "audit root --format markdown",
        "audit root --set locale=zh",
        "audit root --format json",
        "render root --format junit",
        "flight --session root list",
        "compare kid root --format markdown",
        "compare root root",
    ];
    insta::assert_snapshot!(
        commands.map(|command| format!("$ dsh-inquest {command}\n{}\n", home.run(command).stdout)).concat()
    );
}

#[test]
fn bad_input_gets_its_code_and_a_message_that_names_the_cause() {
    let home = Home::new();
    home.store(&sample());
    home.store(&Log::with_header(json!({"id": "session-root02"})));
    for (name, text) in [
        ("empty", ""),
        ("notes", "hello\nworld\n"),
        ("package.json", "{\n\"name\": 1\n}"),
        ("half.json", "{\"schema_version\":1,\"ev"),
        ("next.json", "{\"schema_version\":2}"),
        ("quoted.json", "{\"schema_version\":\"1\"}"),
        ("bad.yml", "events:\n  trim: middle\n"),
    ] {
        home.file(name, text);
    }
    let commands = [
        "render",
        "render root01 --format xml",
        "render root01 --set redact.arg=hide",
        "render root01 --max-events many",
        "render root01 --set nonsense",
        "render root01 --config bad.yml",
        "render root01 --config empty",
        "render session-root",
        "render nowhere",
        "render no/where",
        "render sessions",
        "audit",
        "render empty",
        "render notes",
        "render package.json",
        "render half.json",
        "render next.json",
        "render quoted.json",
        "render root01 --out empty/report.json",
        "render notes --out ./notes",
        "check dsh-output/report.json",
        "flight notes list",
        "flight --session root01 list 0",
    ];
    let transcript = commands.map(|command| {
        let ran = home.run(command);
        assert_eq!(ran.stdout, "");
        let stderr = ran.stderr.replace(home.path().canonicalize().unwrap().to_str().unwrap(), "HOME");
        format!("$ dsh-inquest {command}\n{}\n(exit code {})\n\n", stderr.lines().next().unwrap(), ran.code)
    });
    insta::assert_snapshot!(transcript.concat());
}

#[test]
fn a_list_keeps_the_good_sessions_and_names_each_damaged_file() {
    let home = Home::new();
    for (id, keeps) in [("good-1", 1.0), ("good-2", 1.0), ("cut-first", 0.01), ("cut-last", 0.99)] {
        let path = home.store(&Log::with_header(json!({ "id": id })).turn().say("hi").done());
        let bytes = std::fs::read(&path).unwrap();
        std::fs::write(path, &bytes[..(bytes.len() as f64 * keeps) as usize]).unwrap();
    }
    home.store(&Log::subagent("kid", "good-1", 5));
    let listed = home.run("list --format json");
    let mut rows: Vec<_> =
        listed.json().as_array().unwrap().iter().map(|row| format!("{} {}", row["id"], row["damaged"])).collect();
    rows.sort();
    assert_eq!(rows, ["\"cut-first\" true", "\"cut-last\" true", "\"good-1\" false", "\"good-2\" false"]);
    assert!(
        listed.code == 0 && listed.stderr.contains("cut-first/session") && listed.stderr.contains("cut-last/session")
    );
    assert_eq!(home.run("render cut-last").json()["stats"]["assistant_messages"], 1);
}

/// Opening a named pipe blocks, so a command that ends has not opened these logs.
#[cfg(unix)]
#[test]
fn a_mistyped_id_and_a_short_list_open_no_other_log() {
    let home = Home::new();
    let folders: Vec<_> = (0..500)
        .map(|number| {
            home.file(&format!("sessions/--x--/session-{number}/session.lock"), "").with_file_name("session.jsonl")
        })
        .collect();
    assert!(std::process::Command::new("mkfifo").args(&folders).status().unwrap().success());
    let newest = std::fs::File::options().write(true).open(home.store(&sample())).unwrap();
    newest.set_modified(std::time::SystemTime::now() + std::time::Duration::from_secs(60)).unwrap();
    assert_eq!(home.run("audit session-x").code, 66);
    assert_eq!(home.run("list --limit 1 --format json").json()[0]["id"], "session-root01");
}

#[test]
fn with_no_input_it_is_the_newest_root_of_this_folder() {
    let home = Home::new();
    let here = home.path().canonicalize().unwrap();
    home.store(&Log::with_header(json!({"id": "mine", "cwd": here})).turn().done());
    home.store(&Log::with_header(json!({"id": "my-kid", "cwd": here, "origin": "subagent", "parentSession": "gone"})));
    home.store(&sample());
    assert_eq!(home.run("audit --format json").json()["session"]["id"], "mine");
}

#[test]
fn flags_and_config_files_set_options() {
    let home = Home::new();
    home.file("log", sample().text());
    home.file("patch.yml", "\u{feff}- id: other\r\n- id: inquest\r\n  config:\r\n    events: {max_events: 4, trimm: head}\r\n    redact: {args: hide}\r\n");
    let ran = home.run("render log --config patch.yml --text-length 3 --paths absolute");
    let report = ran.json();
    assert_eq!(
        [&report["events_truncated"]["kept"], &report["session"]["cwd"], &report["stats"]["tool_calls"]],
        [&json!(4), &json!("/srv/app"), &json!(4)]
    );
    assert_eq!(ran.stderr, "dsh-inquest: warning: patch.yml: unknown option events.trimm; did you mean events.trim?\n");
    let report = home.run("render log --text-length 3 --args full --cwd /srv/app/src").json();
    assert_eq!(
        [&report["events"][2]["text"], &report["events"][4]["args"]["command"], &report["artifacts"][0]["kind"]],
        ["Fix…[+10 more chars]", "npm…[+5 more chars]", "unknown"]
    );
}

#[test]
fn a_closed_pipe_is_a_normal_end() {
    let home = Home::new();
    home.file("log", Log::started().times(500, |log, _| log.say(&"words ".repeat(100))).text());
    let mut child = home.command("render log").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), ended.stderr.len()), (Some(0), 0));
}

#[test]
fn doctor_names_formats_and_profiles() {
    let home = Home::new();
    home.store(&sample());
    home.file(
        "profiles/web/package.json",
        json!({"dsh": {"profile": {"bundles": ["dsh-inquest", "dsh-session-audit"]}}}).to_string(),
    );
    let said = home.run("doctor").stdout;
    assert!(
        said.contains("format 4: 1 session")
            && said.contains("web: the plugin is listed but not built")
            && said.contains("remove dsh-session-audit"),
        "{said}"
    );
    assert!(home.run("completions bash").stdout.contains("--strict"));
}

#[test]
fn every_help_has_an_example() {
    let cli = <dsh_inquest::cli::Cli as clap::CommandFactory>::command();
    for command in [&cli].into_iter().chain(cli.get_subcommands()) {
        assert!(command.get_after_help().unwrap().to_string().starts_with("Example"), "{}", command.get_name());
    }
}

#[test]
fn the_base_of_paths_changes_no_verdict() {
    let home = Home::new();
    home.file("log", Log::started().denied_edit("a.js").done().text());
    assert_eq!(home.run("check log --cwd /srv/app/pkg").code, 5);
}

#[test]
fn a_pattern_cannot_hide_how_a_turn_ended() {
    let home = Home::new();
    home.file("log", sample().text());
    let report = home.run("render log --set redact.secret_patterns=completed").json();
    assert_eq!([&report["outcome"]["reason"], &report["turns"][0]["reason"]], ["completed"; 2]);
}

#[test]
fn a_lane_says_when_it_shows_only_some_attempts() {
    let home = Home::new();
    home.file("log", Log::started().times(35, |log, _| log.passes("npm test")).done().text());
    assert!(home.run("render log --format html").stdout.contains("35 attempts, 35 ok · 26 shown"));
}

#[test]
fn a_wrong_config_and_an_oversized_report_are_refused_in_plain_words() {
    let home = Home::new();
    home.file("log.jsonl", Log::started().done().text());
    for (config, cause) in [
        ("a: 1\na: 2", "duplicate mapping key `a` is not allowed here at line 2"),
        ("prices:\n  m:\n    input: 0,5", "prices.m.input is refused: it has a decimal comma"),
        ("prices: {m: {input: 0,5}}", "prices.m is refused: it has a decimal comma"),
    ] {
        home.file("own.yml", config);
        let stderr = home.run("check log.jsonl --config own.yml").stderr;
        assert!(stderr.contains(cause), "{stderr}");
    }
    let report = home.file("report.json", "{\"schema_version\": 1}\n");
    std::fs::File::options().write(true).open(report).unwrap().set_len(1 << 30).unwrap();
    assert!(home.run("check report.json").stderr.contains("512 MiB at most"));
}
