//! The readers and the scratch folder, with no runner.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::{lines, project, write};
use crate::model::Roll;
use crate::roll_call::RollCall;

fn prepare(folder: &Path, junit: &[&str]) -> RollCall {
    let junit: Vec<_> = junit.iter().map(ToString::to_string).collect();
    RollCall::prepare("", folder, folder, &junit, &mut BTreeMap::new()).unwrap()
}

fn record(call: &RollCall, number: usize, text: &str) {
    fs::write(format!("{}/records/{number}", call.scratch.root_as_text()), text).unwrap();
}

/// `|` stands for a tab, and `~` for the run's folder.
fn roll_of(calls: &[&str]) -> Option<Roll> {
    let folder = project(&[]);
    let call = prepare(folder.path(), &[]);
    let path = crate::roll_call::scratch::with_forward_slashes(folder.path());
    for (number, text) in calls.iter().enumerate() {
        record(&call, number, &text.replace('|', "\t").replace('~', &path));
    }
    call.read("")
}

fn report(cases: &str) -> String {
    format!("<?xml version='1.0'?><testsuites><testsuite name='all'>{cases}</testsuite></testsuites>")
}

#[test]
fn no_runner_is_not_the_same_as_no_test() {
    assert_eq!(roll_of(&[]), None);
    assert_eq!(roll_of(&[""]), None);
    assert_eq!(roll_of(&["began\nended\n"]), Some(Roll::default()));
}

#[test]
fn a_runner_that_does_not_end_has_stopped_early() {
    assert_eq!(lines(&roll_of(&["began\npassed|a|one\npassed|a|tw"]).unwrap()), ["Passed a: one", "stopped early"]);
}

#[test]
fn the_last_try_counts_and_twins_are_numbered_by_id_and_call() {
    let first = "began\nskipped|a|t|2\nfailed|a|t|1\npassed|a|t|1\npassed|a|t #2|3\nended\n";
    let roll = roll_of(&[first, "began\nfailed|a|t\npassed|b|t\nended\n"]).unwrap();
    assert_eq!(lines(&roll), ["Passed a: t", "Passed a: t #2", "Skipped a: t #3", "Failed a: t #4", "Passed b: t"]);
}

#[test]
fn names_hold_no_folder_and_no_address() {
    let text = "began\npassed|~/t.py|reads[~/data/a.csv]\npassed|~/t.py|is[<Cart object at 0x7f3a2c1d9e50>]\n\
        passed|~/t.py|is[0xdeadbeef]\npassed|~/t.py|of com.shop.Cart@1b6d3586\nnot_loaded|~/../b/t.py\nnot_loaded|~\nended\n";
    let wanted = [
        "Passed t.py: is[0xdeadbeef]",
        "Passed t.py: is[<Cart object at 0x…>]",
        "Passed t.py: of com.shop.Cart@…",
        "Passed t.py: reads[data/a.csv]",
        "not loaded .",
        "not loaded ../b/t.py",
    ];
    assert_eq!(lines(&roll_of(&[text]).unwrap()), wanted);
}

#[test]
fn every_failure_is_a_row_and_the_first_have_short_messages() {
    let message = format!("\x1b[31mwanted 1\x1b[0m\x1f\x1fgot {}", "x".repeat(700));
    let failures: String = (0..300).map(|number| format!("failed|a|{number}||{message}\n")).collect();
    let roll = roll_of(&[&format!("began\n{failures}ended\n")]).unwrap();
    assert_eq!(roll.tests.len(), 300);
    assert_eq!(roll.tests.iter().filter(|test| test.message.is_some()).count(), 200);
    assert_eq!(roll.tests[0].message.as_deref(), Some("wanted 1\ngot"));
}

#[test]
fn junit_gives_each_case_its_last_result() {
    let folder = project(&[]);
    let call = prepare(folder.path(), &[]);
    let cases = "<testcase classname='shop.FeeTest' name='a &amp; b'><flakyFailure message='once'/></testcase>\
        <testcase classname='shop.FeeTest' name='fails'><failure>1 &lt; <![CDATA[<2>]]></failure><system-out>x</system-out></testcase>\
        <testcase classname='x' file='./spec/fee.rb' name='waits'><skipped/></testcase>\
        <testcase classname='off' name='off' status='notrun'/>";
    write(folder.path(), &[("api/target/surefire-reports/TEST-Fee.xml", &format!("\u{feff}{}", report(cases)))]);
    let roll = call.read("").unwrap();
    let wanted =
        ["Skipped all: off", "Passed shop.FeeTest: a & b", "Failed shop.FeeTest: fails", "Skipped spec/fee.rb: waits"];
    assert_eq!(lines(&roll), wanted);
    assert_eq!(roll.tests[2].message.as_deref(), Some("1 < <2>"));
}

#[test]
fn only_reports_that_the_run_wrote_count() {
    let old = report("<testcase name='old'/>");
    let of_gradle = "build/test-results/test/TEST-Old.xml";
    let folder = project(&[("target/surefire-reports/TEST-Old.xml", &old), (of_gradle, &old), (".out/old.xml", &old)]);
    let call = prepare(folder.path(), &[".out", "logs/*.log"]);
    assert_eq!(call.read(""), None);
    // So Gradle does not take its tests for up to date.
    assert_eq!(fs::read_to_string(folder.path().join(of_gradle)).unwrap(), format!("{old}\n"));

    let cut_short = "<testsuite name='all'><testcase name='two'/><testcase name='thr";
    write(
        folder.path(),
        &[(".out/new.xml", &report("<testcase name='one'/>")), ("logs/a.log", cut_short), ("junit.xml", &old)],
    );
    assert_eq!(lines(&call.read("").unwrap()), ["Passed all: one", "Passed all: two", "stopped early"]);
}

#[test]
fn a_report_of_a_runner_that_answered_adds_no_twins() {
    let folder = project(&[]);
    let call = prepare(folder.path(), &["out.xml"]);
    record(&call, 0, "began\npassed\tt.py\tTestFee::test_zero\nended\n");
    write(folder.path(), &[("out.xml", &report("<testcase classname='t.TestFee' name='test_zero'/>"))]);
    assert_eq!(lines(&call.read("").unwrap()), ["Passed t.py: TestFee::test_zero"]);
}

#[test]
fn java_that_does_not_compile_is_not_loaded() {
    let folder = project(&[]);
    for output in [
        include_str!("../../../runners/maven/failed-build.txt"),
        include_str!("../../../runners/gradle/failed-build.txt"),
    ] {
        assert_eq!(lines(&prepare(folder.path(), &[]).read(output).unwrap()), ["not loaded ."]);
    }
}

#[test]
fn a_bad_glob_is_named() {
    let folder = project(&[]);
    let error = RollCall::prepare("", folder.path(), folder.path(), &["a[.xml".into()], &mut BTreeMap::new()).err();
    assert!(error.unwrap().to_string().contains("a[.xml"));
}

#[test]
fn variables_keep_what_they_had() {
    let folder = project(&[]);
    let mut variables = BTreeMap::from(
        [("NODE_OPTIONS", "--no-warnings"), ("PYTHONPATH", "src")].map(|(name, value)| (name.into(), value.into())),
    );
    let _call = RollCall::prepare("", folder.path(), folder.path(), &[], &mut variables).unwrap();
    assert!(variables["NODE_OPTIONS"].starts_with("--no-warnings --require "));
    assert_eq!(std::env::split_paths(&variables["PYTHONPATH"]).nth(1), Some("src".into()));
}

#[test]
fn scratch_files_hide_in_git_and_those_of_a_killed_run_are_removed() {
    let folder = project(&[(".git/.inquest-roll-killed/lock", "locked\n")]);
    let count = |name: &str| folder.path().join(name).read_dir().unwrap().count();
    let calls = [prepare(folder.path(), &[]), prepare(folder.path(), &[])];
    assert!(!folder.path().join(".git/.inquest-roll-killed").exists());
    assert_eq!((count("."), count(".git")), (1, 2));
    drop(calls);
    assert_eq!(count(".git"), 0);
}
