//! The Markdown that a reviewer reads.

use serde_json::json;

use crate::log::Log;
use crate::support::{Home, sample};

const ONE_FAILURE: &str = "FAILED tests/test_sum.py::test_adds - assert -1 == 5\n=== 1 failed, 2 passed in 0.02s ===";

fn summary(log: &Log, flags: &str) -> String {
    let home = Home::new();
    home.file("log.jsonl", log.text());
    home.file("report.json", home.run(&format!("render log.jsonl {flags}")).stdout);
    let ran = home.run(&format!("summary report.json {flags}"));
    assert_eq!((ran.code, &*ran.stderr), (0, ""));
    assert_eq!(ran.stdout, home.run(&format!("summary log.jsonl {flags}")).stdout, "the log tells the same");
    ran.stdout
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part}\nis not in\n{text}"));
}

#[test]
fn it_says_what_was_asked_changed_verified_and_claimed() {
    let back = json!({"content": [{"type": "text", "text": "[dsh-inquest] Not done yet.\n- Run `pytest`.\n> its output"}], "source": {"kind": "plugin"}});
    let log = Log::started()
        .edit("src/sum.py")
        .edit("tests/test_sum.py")
        .event("user/message", back)
        .bash("pytest", ONE_FAILURE, 1)
        .edit("ci/run.sh")
        .say("## Done\n\n**All** tests pass, see [the log](out.txt).")
        .done();
    let text = summary(&log, "--set gate.protect=ci/**");
    assert!(text.starts_with("## ❌ FAIL\n\nDo not merge this yet.\n\n- ✗ "), "{text}");
    assert_has(
        &text,
        &[
            "**Task**\n\n> Fix the tests\n",
            "**Changes**: 3 files\n\n- modified `ci/run.sh` · **protected** · not checked\n",
            "- modified `tests/test_sum.py` · **test**\n- modified `src/sum.py`\n",
            "- ✗ `pytest` failed: 1 failed, 2 passed\n  - `tests/test_sum.py::test_adds`\n",
            "**Sent back**: 1 time, when the agent tried to stop\n\n- Run `pytest`.\n\n",
            "> \\#\\# Done  \n> \\*\\*All\\*\\* tests pass, see \\[the log\\](out.txt).\n",
            "ms · 1 step · 110 tokens · ",
        ],
    );
}

#[test]
fn a_pass_says_what_it_rests_on_in_either_language() {
    assert_has(
        &summary(&sample(), ""),
        &["## ✅ PASS: the run completed and 1 check passed\n", "passed: 2 attempts, 1 ok"],
    );
    assert_has(&summary(&sample(), "--set locale=zh"), &["PASS 通过", "**任务**", "**修改**：1 个文件"]);
}

#[test]
fn nothing_from_the_run_is_a_link_an_image_a_mention_or_html() {
    let words = "@octocat #12 ![i](https://x.test/i.png) <img src=x> </details> www.x.test a@x.test `@open";
    let log = Log::started().edit("@a/`b`<i>.js").fails("npm test -- `x` @b <c").say(words).done();
    let text = summary(&log, "");
    let code_span = regex::Regex::new(r"\\.|``.*?``|`[^`\n]*`").unwrap();
    let ours =
        regex::Regex::new(r"(?m)^ *<details( open)?><summary>[\w ]+</summary>$|^ *</details>$|^## |\\.").unwrap();
    let outside_code = code_span.replace_all(&text, "");
    let prose = ours.replace_all(&outside_code, "");
    assert!(!prose.contains(['@', '#', '<', '[', '`']) && !prose.contains("x.test"), "{prose}");
    assert_has(&text, &["`@octocat` `#12`", "`` @a/`b`<i>.js ``"]);
}

#[test]
fn a_huge_run_fits_a_comment_and_one_screen() {
    let long = "_长".repeat(50);
    let log = Log::started()
        .times(300, |log, at| log.edit(&format!("src/{at}/{long}.js")))
        .times(150, |log, at| log.fails(&format!("pytest tests/{at}{long}.py")))
        .say(&"*[<\n".repeat(5000))
        .done();
    let text = summary(&log, "--set redact.text_length=0");
    assert!(text.len() < 65_536, "{}", text.len());
    let open = regex::Regex::new(r"(?s)</summary>.*?</details>").unwrap().replace_all(&text, "");
    assert!(open.lines().filter(|line| !line.is_empty()).count() <= 36, "{open}");
    assert_has(&text, &["**Changes**: 300 files", "<summary>294 more</summary>", "more in the report"]);
}

#[test]
fn a_report_of_the_first_release_claims_nothing_about_changes() {
    let home = Home::new();
    home.file("report.json", include_str!("../fixtures/releases/0.1.0/report.json"));
    let text = home.run("summary report.json").stdout;
    assert_has(&text, &["**Checks**\n", "`npm test`", " tokens · "]);
    assert!(!text.contains("**Changes**"), "{text}");
}

/// The text, the Markdown and the page.
fn all_three(log: &Log, flags: &str) -> [String; 3] {
    let home = Home::new();
    home.file("log.jsonl", log.text());
    ["audit", "summary", "render --format html"].map(|command| home.run(&format!("{command} log.jsonl {flags}")).stdout)
}

#[test]
fn a_failure_that_a_wider_run_cleared_says_so() {
    let log = Log::started().bash("pytest tests/test_sum.py", ONE_FAILURE, 1).edit("sum.py").passes("pytest").done();
    for shown in all_three(&log, "") {
        assert_has(&shown, &["failed, then cleared", " passed later", "1 check passed"]);
    }
}

#[test]
fn every_format_has_the_changed_files_in_one_order() {
    let log = Log::started().edit("README.md").edit("a.py").edit("tests/test_a.py").edit("zz/run.sh").done();
    for shown in all_three(&log, "--set gate.protect=zz/**") {
        let changes = &shown[shown.find("Changes").unwrap()..];
        let places = ["zz/run.sh", "tests/test_a.py", "README.md"].map(|path| changes.find(path).unwrap());
        assert!(places.is_sorted(), "{shown}");
    }
}

#[test]
fn later_prompts_follow_the_task_and_the_hosts_notices_do_not() {
    let text = summary(&Log::started().done().turn_from("subagent-notice").done().turn().done(), "");
    assert_has(&text, &["> Fix the tests\n\n**Later prompts**\n\n- Fix the tests\n\n"]);
}

#[test]
fn two_linters_that_fault_one_file_are_two_problems() {
    let ruff = "a.py:1:8: F401 [*] `os` imported but unused\nFound 1 error.";
    let mypy = "a.py:3: error: Incompatible return value type  [return-value]\nFound 1 error in 1 file (checked 1 source file)";
    let log = Log::started().edit("a.py").bash("ruff check .", ruff, 1).bash("mypy .", mypy, 1).done();
    let text = summary(&log, "");
    assert_has(&text, &["- ✗ `ruff check .` failed: 1 problem (`a.py`)", "- ✗ `mypy .` failed: 1 problem (`a.py`)"]);
    assert_has(&text, &["F401", "Incompatible return value type"]);
}

#[test]
fn a_list_that_the_report_cut_is_counted_to_its_end() {
    let failures: String = (0..300).map(|number| format!("FAILED t.py::test_{number} - no\n")).collect();
    let text = summary(&Log::started().bash("pytest", &format!("{failures}300 failed in 1.0s"), 1).done(), "");
    assert_has(&text, &["and 297 more)", "<summary>297 more</summary>", "`t.py::test_49`", "the report only counts"]);
}

#[test]
fn a_long_session_says_whether_its_tests_passed_at_the_end() {
    let start = || Log::started().edit("a.py").passes("pytest tests/a.py").done().turn().edit("a.py");
    for (log, line) in [
        (start().passes("pytest"), "The tests passed at the end"),
        (start().fails("pytest tests/b.py"), "The tests did not pass at the end: 1 of 2 test commands"),
        (start(), "No test is known to have passed on the code as it was at the end."),
    ] {
        for shown in all_three(&log.done(), "") {
            assert_has(&shown, &[line]);
        }
    }
}
