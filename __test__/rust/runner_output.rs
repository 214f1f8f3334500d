//! Every runner's file against what the real tool printed, as `scripts/record-runners.sh` recorded it beside that file.

use std::path::PathBuf;

use dsh_inquest::model::{Attempt, AttemptOutcome, CheckType, EditAction, Process};
use dsh_inquest::runners::{Printed, Reading, catalog};
use serde_json::Value;

use crate::command_lines::facts;

struct Sample {
    name: String,
    command: String,
    /// What is true of the project that the tool ran on.
    truth: Value,
    output: String,
    code: i32,
}

fn samples() -> Vec<Sample> {
    let list = |folder: PathBuf| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        list("runners".into()).flat_map(list).filter(|file| file.extension().unwrap() == "txt").collect();
    files.sort();
    let read = |file: PathBuf| {
        let text = String::from_utf8_lossy(&std::fs::read(&file).unwrap()).into_owned();
        let [command, truth, rest] = text.splitn(3, '\n').collect::<Vec<_>>()[..] else { panic!("{file:?}") };
        let (output, code) = rest.trim_end().rsplit_once("exit ").unwrap();
        Sample {
            name: file.with_extension("").strip_prefix("runners").unwrap().to_str().unwrap().replace('\\', "/"),
            command: command["$ ".len()..].to_owned(),
            truth: serde_json::from_str(&truth["? ".len()..]).unwrap(),
            output: output.to_owned(),
            code: code.parse().unwrap(),
        }
    };
    files.into_iter().map(read).collect()
}

impl Sample {
    fn is(&self, case: &str) -> bool {
        self.name.split('/').nth(1).unwrap().starts_with(case)
    }

    fn as_typed(&self) -> Vec<Attempt> {
        facts(&self.command, &Process::exited(self.code), &self.output).checks
    }

    fn behind(&self, filter: &str, output: &str) -> Vec<Attempt> {
        facts(&format!("{} 2>&1 | {filter}", self.command), &Process::exited(0), output).checks
    }
}

fn word(attempts: &[Attempt]) -> &'static str {
    match attempts.first().map(|attempt| attempt.outcome) {
        None => "no attempt",
        Some(AttemptOutcome::Passed(_)) => "passed",
        Some(AttemptOutcome::Failed(_)) => "failed",
        Some(AttemptOutcome::Killed | AttemptOutcome::Unknown(_)) => "unknown",
    }
}

/// A sample's name says what happened. Those whose output or status does not show it are listed in the snapshot.
#[test]
fn each_sample_reads_as_its_name_says() {
    let mut exceptions = String::new();
    for sample in samples().iter().filter(|sample| !sample.is("changed") && !sample.is("unchanged")) {
        let expected = ["passed", "failed"].into_iter().find(|case| sample.is(case)).unwrap_or("no attempt");
        let (as_typed, piped) = (word(&sample.as_typed()), word(&sample.behind("cat", &sample.output)));
        assert!(sample.code == 0 || piped != "passed", "{} passes behind a pipe", sample.name);
        assert!(!(sample.is("passed") && sample.code == 0 && as_typed == "failed"), "{} fails", sample.name);
        if as_typed != expected || piped != expected {
            exceptions += &format!("{}: {as_typed} as typed, {piped} behind a pipe\n", sample.name);
        }
    }
    insta::assert_snapshot!(exceptions);
}

#[test]
fn counts_and_failing_tests_are_the_projects() {
    let (mut wrong, mut counted, mut named) = (Vec::new(), 0, 0);
    for sample in samples() {
        let Some(attempt) = sample.as_typed().pop() else { continue };
        let results = &attempt.results;
        if let (Some(counts), Some(failed), CheckType::Test) =
            (results.counts, sample.truth["failed"].as_u64(), attempt.check_type)
        {
            counted += 1;
            // AVA does not count passes beside failures.
            let is_plain =
                (sample.name.ends_with("/passed") || sample.name.ends_with("/failed")) && sample.name != "ava/failed";
            let all = ["passed", "skipped"].map(|key| sample.truth[key].as_u64().unwrap_or_default());
            if counts.failed != failed || is_plain && [counts.passed, counts.skipped] != all {
                wrong.push(format!("{}: {counts:?}", sample.name));
            }
        }
        let names: Vec<_> =
            results.failing.iter().flat_map(|failing| [&failing.file, &failing.test]).flatten().collect();
        let has = |name: &Value| names.iter().any(|found| found.contains(name.as_str().unwrap()));
        let wanted = sample.truth["failing"].as_array().cloned().unwrap_or_default();
        named += usize::from(!wanted.is_empty() && wanted.iter().all(has));
        let must_name = results.names_all || sample.name.ends_with("/failed");
        if must_name && !wanted.iter().all(has) {
            wrong.push(format!("{}: {names:?}", sample.name));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
    assert!(counted > 150 && named > 150, "{counted} were counted, and {named} named");
}

#[test]
fn no_cut_of_a_failure_passes() {
    let mut passing = Vec::new();
    for sample in samples().iter().filter(|sample| sample.code != 0) {
        let lines: Vec<_> = sample.output.split_inclusive('\n').collect();
        for kept in (1..lines.len()).filter(|kept| *kept < 8 || lines.len() - kept < 4) {
            for (filter, part) in [("tail", &lines[lines.len() - kept..]), ("head", &lines[..kept])] {
                if word(&sample.behind(&format!("{filter} -{kept}"), part.concat().trim())) == "passed" {
                    passing.push(format!("{} | {filter} -{kept}", sample.name));
                }
            }
        }
        for wanted in ["pass", "ok", "error", "FAIL", "Tests", "result", "src"] {
            let found: String = lines.iter().filter(|line| line.contains(wanted)).copied().collect();
            if word(&sample.behind(&format!("grep {wanted}"), &found)) == "passed" {
                passing.push(format!("{} | grep {wanted}", sample.name));
            }
        }
    }
    // The filter would have shown a failing test or file, and hides a crash or a usage error. docs/rules.md says so.
    let limits = [
        "cargo-test/failed-abort | grep result",
        "go-test/usage-race | grep FAIL",
        "jest/failed-late-log | grep pass",
        "prettier/usage-missing | tail -1",
        "tsc/usage-no-project-v5 | grep error",
        "tsc/usage-no-project | grep error",
        "vitest/failed-unhandled | grep pass",
    ];
    assert_eq!(passing, limits);
}

#[test]
fn a_formatter_that_changed_a_file_never_reads_as_unchanged() {
    let changes = |sample: &Sample| {
        let edits = facts(&sample.command, &Process::exited(sample.code), &sample.output).edits;
        edits.iter().any(|edit| edit.action == EditAction::Change)
    };
    let all = samples();
    let missed: Vec<_> =
        all.iter().filter(|sample| sample.is("changed") && !changes(sample)).map(|sample| &sample.name).collect();
    assert_eq!(missed, [""; 0]);
    let silent: Vec<_> =
        all.iter().filter(|sample| sample.is("unchanged") && changes(sample)).map(|sample| &sample.name).collect();
    assert_eq!(silent, ["eslint/unchanged", "gofmt/unchanged", "rustfmt/unchanged"]);
}

#[test]
fn a_runner_with_patterns_has_samples_and_knows_its_own_failures() {
    let with_tool = |sample: Sample| {
        let tool = sample.as_typed().pop().and_then(|attempt| attempt.tool);
        (sample, tool)
    };
    let all: Vec<_> = samples().into_iter().map(with_tool).collect();
    let mut with_summaries = 0;
    for runner in catalog().families() {
        let output = &runner.output;
        for printed in output.when_failing.iter().chain(&output.when_broken) {
            let printed = &printed.replace(['«', '»'], "");
            let reading = Reading::of(runner, &Printed::new(printed), true);
            assert!(reading.is_some_and(|reading| reading.has_failed()), "runners/{}: {printed}", runner.id);
        }
        let speaks = |case: &str| all.iter().any(|(sample, tool)| sample.is(case) && *tool == Some(runner.id));
        if runner.launches.is_none() && !output.summary.is_empty() {
            with_summaries += 1;
            assert!(speaks("passed") && speaks("failed"), "runners/{} needs a passing and a failing sample", runner.id);
        }
    }
    assert!(with_summaries >= 35);
}
