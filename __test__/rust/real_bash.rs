//! Generated command lines, run in real bash with stub runners whose status is known.
#![cfg(unix)]

use std::cell::RefCell;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use dsh_inquest::model::{AttemptOutcome, Basis, Process};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::command_lines::facts;
use crate::support::{Home, seeded};

/// `pytest N-S` notes that it ran and exits with S. `@` gets a number of its own in each place.
const STUB: &str = "#!/bin/sh\necho \"$1\" >> \"$RAN\"\n";
/// Each stub with what it prints: nothing, a summary at the end, a line for each part, or only its errors.
const RUNNERS: [(&str, &str); 4] = [
    ("nox", ""),
    (
        "pytest",
        "seq 6 | sed s/^/line/; case $1 in *-0) echo '3 passed in 0.1s';; *) echo '1 failed, 2 passed in 0.1s';; esac",
    ),
    (
        "go",
        "printf 'ok  \\ta\\t0.1s\\n'; case $1 in *-0) ;; *) printf 'FAIL\\tb\\t0.1s\\nok  \\tc\\t0.1s\\nFAIL\\n';; esac",
    ),
    ("tsc", "case $1 in *-0) ;; *) echo 'a.ts(1,1): error TS2322: no';; esac"),
];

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
        "nox @-0",
        "nox @-1",
        "tsc @-0",
        "tsc @-2",
        "tsc @-0 2>&1 | head -5",
        "tsc @-2 2>&1 | head -1",
        "tsc @-2 | grep b.ts",
        "tsc @-0 | grep error",
        "go test @-0 | tail -3",
        "go test @-1 | head -1",
        "go test @-1 | grep ok",
        "go test @-0 | grep -v skip",
        "pytest @-0 | head -20",
        "pytest @-1 | head -6",
        "pytest @-1 | grep passed",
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
            "A | head -3",
            "A; echo status@=$?",
            "A; echo $?",
            "A | tail -1; echo \"status@=${PIPESTATUS[0]}\"",
            "( A | cat ); echo \"status@=${PIPESTATUS[0]}\"",
            "A; code@=$?; B",
            "A; code=$?; B; echo \"code $code\"",
            "A; code=$?; B; exit $code",
            "A && echo ok@ || echo bad@",
            "A && echo ok; B",
            "A; echo ---; B",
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
            "for i in 1 2; do A; done",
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
fn a_known_result_is_how_the_check_really_ended() {
    let home = Home::new();
    for (name, prints) in RUNNERS {
        let stub = STUB.replacen('\n', "\n[ \"$1\" = test ] && shift\n", 1) + prints + "\nexit \"${1#*-}\"\n";
        std::fs::set_permissions(home.file(&format!("bin/{name}"), stub), std::fs::Permissions::from_mode(0o755))
            .unwrap();
    }
    let claims = RefCell::new(Vec::new());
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
        let output = format!("{}{}", String::from_utf8_lossy(&ended.stdout), String::from_utf8_lossy(&ended.stderr));
        let ran = std::fs::read_to_string(ran_file).unwrap();
        for check in facts(&line, &Process::exited(ended.status.code().unwrap()), &output).checks {
            let (claimed_pass, basis) = match check.outcome {
                AttemptOutcome::Passed(basis) => (true, basis),
                AttemptOutcome::Failed(basis) => (false, basis),
                _ => continue,
            };
            claims.borrow_mut().push(basis);
            let id = check.scope.selection.targets[0].trim_end_matches("/*");
            prop_assert!(
                ran.lines().any(|each| each == id) && id.ends_with("-0") == claimed_pass,
                "{id} is {:?}, and these ran: {ran}\n{output}",
                check.outcome
            );
        }
        Ok(())
    };
    let cases = std::env::var("BASH_CASES").map_or(700, |cases| cases.parse().unwrap());
    TestRunner::new(seeded(cases)).run(&lines(), property).unwrap();
    for basis in [Basis::ExitStatus, Basis::EchoedStatus, Basis::Summary, Basis::FailureLines, Basis::Silence] {
        let count = claims.borrow().iter().filter(|claim| **claim == basis).count();
        assert!(count > 5, "only {count} claims by {basis:?} were put to the test");
    }
}
