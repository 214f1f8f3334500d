//! Generated command lines, run in real bash with stub runners whose status is known.
#![cfg(unix)]

use std::cell::Cell;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use dsh_inquest::model::{AttemptOutcome, Evidence, Process};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::command_lines::checks;
use crate::support::{Home, seeded};

/// `pytest N-S` notes that it ran and exits with S. `@` gets a number of its own in each place.
const STUB: &str = "#!/bin/sh\necho \"$1\" >> \"$RAN\"\nexit \"${1#*-}\"\n";

fn lines() -> impl Strategy<Value = String> {
    let simple = prop::sample::select(vec![
        "pytest @-0",
        "pytest @-0",
        "pytest @-1",
        "pytest @-1",
        "CI=1 pytest @-2 2>&1",
        "timeout 20 pytest @-0 >/dev/null",
        "env A=b pytest @-1",
        "out=$(pytest @-1)",
        "export OUT=$(pytest @-1)",
        "echo $(pytest @-0)",
        "pytest @-0 > missing/log",
        "exec pytest @-0",
        "true",
        "false",
        "echo hi",
        "echo hi > missing/log",
        "cd .",
        "cd missing",
        "cd missing 2>/dev/null",
        "export A=1",
        "ls missing",
        "ls",
        "set -e",
        "set +e",
        "set -o pipefail",
        "exit",
        "exit 0",
        "exit 3",
    ]);
    let line = simple.prop_map(String::from).prop_recursive(4, 12, 3, |inner| {
        let forms = prop::sample::select(vec![
            "A && B",
            "A && B",
            "A || B",
            "A; B",
            "A\nB",
            "A && B || C",
            "A | cat",
            "A | tail -1",
            "A | grep x",
            "A && B 2>&1 | tee /dev/null",
            "( A )",
            "{ A; }",
            "{ A; } 2>/dev/null",
            "! { A; }",
            "( A ) | ( B )",
            "{ A; } & wait",
            "if A; then B; fi",
            "if A; then B; else C; fi",
            "if A; then :; elif B; then C; fi",
            "for i in 1; do A; done",
            "f() { A; }; B",
            "set -e; A; B",
            "set -eo pipefail; A",
            "x=$( A ); B",
        ]);
        let fill = |(form, parts): (&str, [String; 3])| {
            form.chars()
                .map(|letter| "ABC".find(letter).map_or(letter.to_string(), |at| parts[at].clone()))
                .collect::<String>()
        };
        prop_oneof![
            9 => (forms, [inner.clone(), inner.clone(), inner.clone()]).prop_map(fill),
            1 => inner.prop_map(|line| if line.contains('\'') { line } else { format!("bash -c '{line}'") }),
        ]
    });
    line.prop_map(|line| {
        line.split('@')
            .enumerate()
            .map(|(number, part)| if number == 0 { part.to_owned() } else { format!("{number}{part}") })
            .collect()
    })
}

#[test]
fn a_result_on_exit_evidence_is_how_the_check_really_ended() {
    let home = Home::new();
    std::fs::set_permissions(home.file("bin/pytest", STUB), std::fs::Permissions::from_mode(0o755)).unwrap();
    let claims = Cell::new(0);
    let property = |line: String| {
        let ran_file = home.file("ran", "");
        let path = format!("{}/bin:{}", home.path().display(), std::env::var("PATH").unwrap());
        let ended = Command::new("bash")
            .args(["-c", &line])
            .current_dir(home.path())
            .env("PATH", path)
            .env("RAN", &ran_file)
            .env("LC_ALL", "C")
            .output()
            .unwrap();
        let output =
            format!("{}[stderr]\n{}", String::from_utf8_lossy(&ended.stdout), String::from_utf8_lossy(&ended.stderr));
        let ran = std::fs::read_to_string(ran_file).unwrap();
        for check in checks(&line, &Process::exited(ended.status.code().unwrap()), &output) {
            let claimed_pass = match check.outcome {
                AttemptOutcome::Passed(Evidence::Exit) => true,
                AttemptOutcome::Failed(Evidence::Exit) => false,
                _ => continue,
            };
            claims.set(claims.get() + 1);
            let id = &check.selection[0];
            prop_assert!(
                ran.lines().any(|each| each == id) && id.ends_with("-0") == claimed_pass,
                "{id} is {:?}, and these ran: {ran}\n{output}",
                check.outcome
            );
        }
        Ok(())
    };
    let cases = std::env::var("BASH_CASES").map_or(1500, |cases| cases.parse().unwrap());
    TestRunner::new(seeded(cases)).run(&lines(), property).unwrap();
    assert!(claims.get() > 150, "only {} claims were put to the test", claims.get());
}
