//! What the runners really printed, as `scripts/record-runners.sh` recorded it, with the exit status hidden.

use dsh_inquest::model::{AttemptOutcome, Evidence, Process};

use crate::command_lines::checks;

#[test]
fn a_summary_agrees_with_the_hidden_status_and_no_cut_of_a_failure_passes() {
    let recordings: Vec<_> =
        std::fs::read_dir("__test__/fixtures/runners").unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(recordings.len() > 40);
    for path in recordings {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let (runner, case) = name.split_once('.').unwrap();
        let recorded = std::fs::read_to_string(&path).unwrap();
        let (output, code) = recorded.trim_end().rsplit_once("exit ").unwrap();
        let (command, script) = match runner {
            "cargo-test" => ("cargo test", "make test"),
            "cargo-build" => ("cargo build", "cargo check"),
            "go" => ("go test ./...", "make test"),
            "node" => ("node --test", "npm test"),
            "tsc" => ("tsc", "npm run typecheck"),
            "eslint" => ("eslint", "npm run lint"),
            runner => (runner, "npm test"),
        };
        let expected = match (case.starts_with("empty"), code) {
            (true, _) => None,
            (false, "0") => Some(AttemptOutcome::Passed(Evidence::Output)),
            (false, _) => Some(AttemptOutcome::Failed(Evidence::Output)),
        };
        let outcome =
            |line: String, output: &str| checks(&line, &Process::exited(0), output).first().map(|check| check.outcome);
        for command in [command, script] {
            assert_eq!(outcome(format!("{command} 2>&1 | tee log"), output), expected, "{name} as {command}");
            let lines: Vec<_> = output.split_inclusive('\n').collect();
            for kept in (0..lines.len()).filter(|_| code != "0") {
                for (filter, part) in [("tail", &lines[kept..]), ("head", &lines[..kept])] {
                    let outcome = outcome(format!("{command} 2>&1 | {filter}"), &part.concat());
                    assert!(
                        !matches!(outcome, Some(AttemptOutcome::Passed(_))),
                        "{name} through {filter}, cut at line {kept}"
                    );
                }
            }
        }
    }
}
