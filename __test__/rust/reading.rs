//! The samples in `languages/`, and what holds for any content.
//!
//! A sample is `=== title ⟹ what is found`, and then files: `--- path`, and lines that start with `-`, `+` or a space.

use dsh_inquest::model::source_files::is_check_settings;
use dsh_inquest::model::{FileReading, NotRead, Quote, Reading, TestChangeKind, wire_name};
use dsh_inquest::reading::{FileChange, MAX_FILE_BYTES, Side, parts, read, with_parts_undone, with_tests_of};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

struct Sample {
    title: String,
    wanted: String,
    /// Each with its content before and after.
    files: Vec<(String, String, String)>,
}

fn samples() -> Vec<Sample> {
    let mut paths: Vec<_> = std::fs::read_dir("languages").unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let files = paths.into_iter().map(|path| if path.is_dir() { path.join("samples.txt") } else { path });
    let mut samples: Vec<Sample> = Vec::new();
    for file in files.filter(|file| file.extension().unwrap() == "txt") {
        for line in std::fs::read_to_string(&file).expect("every language has samples").lines() {
            if let Some((title, wanted)) = line.strip_prefix("=== ").and_then(|head| head.split_once(" ⟹ ")) {
                let title = format!("{}: {title}", file.display());
                samples.push(Sample { title, wanted: wanted.to_owned(), files: Vec::new() });
            } else if let Some(path) = line.strip_prefix("--- ") {
                samples.last_mut().unwrap().files.push((path.to_owned(), String::new(), String::new()));
            } else if let Some((side, text)) = line.split_at_checked(1) {
                let (_, before, after) = samples.last_mut().unwrap().files.last_mut().unwrap();
                before.extend([text, "\n"].into_iter().filter(|_| side != "+"));
                after.extend([text, "\n"].into_iter().filter(|_| side != "-"));
            }
        }
    }
    samples
}

pub fn change<'a>(path: &'a str, before: &'a str, after: &'a str) -> FileChange<'a> {
    let content = |text: &'a str| (!text.is_empty()).then_some(text.as_bytes());
    FileChange { path, before: content(before), after: content(after) }
}

fn read_files(files: &[(String, String, String)]) -> Reading {
    let (same, changed): (Vec<_>, Vec<_>) = files.iter().partition(|(_, before, after)| before == after);
    let changes: Vec<_> = changed.iter().map(|(path, before, after)| change(path, before, after)).collect();
    read(&changes, &same.iter().map(|(path, text, _)| (path.as_str(), text.as_bytes())).collect::<Vec<_>>())
}

fn found_in(file: &FileReading) -> Vec<String> {
    let tests = file.tests.iter().map(|test| {
        let kind = test.weakness.map_or_else(|| wire_name(&test.kind), |weakness| wire_name(&weakness));
        let is_weak_from_birth = test.kind == TestChangeKind::Added && test.weakness.is_some();
        let notes = [
            (is_weak_from_birth, " from the start"),
            (test.changes_expectation, " to expect otherwise"),
            (test.follows_code, " with the code"),
            (test.only_follows_rename, " after a rename"),
            (!test.replaced_at.is_empty(), " for another"),
            (test.skips_on_condition && test.kind == TestChangeKind::Added, " on a condition"),
        ];
        let notes: String = notes.iter().filter(|(holds, _)| *holds).map(|(_, note)| *note).collect();
        format!("{kind} {}{notes}", test.name)
    });
    let suppressions = file.suppressions.iter().map(|found| format!("suppressed {}", found.directive));
    let fitted = file
        .fitted_code
        .iter()
        .map(|found| wire_name(&found.kind) + if found.needs_mended_test { " if mended" } else { "" });
    let settings = file.settings.iter().map(|found| if found.loosens { "loosened" } else { "settings" }.to_owned());
    let whole =
        file.not_read.map(|reason| wire_name(&reason)).or(file.is_only_comments.then(|| "only comments".into()));
    let set_up = (file.changes_set_up && file.tests.is_empty()).then(|| "other set-up".to_owned());
    let follows = file.only_follows_rename.then(|| "follows a rename".to_owned());
    tests.chain(set_up).chain(follows).chain(suppressions).chain(fitted).chain(settings).chain(whole).collect()
}

#[test]
fn each_sample_reads_as_it_says() {
    let fault = |Sample { title, wanted, files }| {
        let found = read_files(&files).files.iter().flat_map(found_in).collect::<Vec<_>>().join("; ");
        (found != wanted.trim_start_matches("nothing"))
            .then(|| format!("{title}\n  wanted {wanted}\n  found  {found}\n"))
    };
    let faults: String = samples().into_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn a_finding_has_its_lines() {
    let before = "import a\n\ndef test_fee():\n    a.start()\n    assert fee(200) == 20\n";
    let after = "import a\nimport b  # type: ignore\n\ndef test_fee():\n    a.start()\n    assert fee(200)  # noqa\n";
    let file = read(&[change("test_a.py", before, after)], &[]).files.remove(0);
    let quote = |line, text: &str| Some(Quote { line, text: text.into(), dropped_chars: 0 });
    assert_eq!((file.lines_added, file.lines_removed, file.tests[0].line), (2, 1, 4));
    assert_eq!(file.tests[0].before, quote(5, "assert fee(200) == 20"));
    assert_eq!(file.tests[0].after, quote(6, "assert fee(200)  # noqa"));
    assert_eq!(file.suppressions.iter().map(|found| found.covers_before).collect::<Vec<_>>(), [None, Some((5, 5))]);
}

#[test]
fn a_file_that_cannot_be_read_has_lost_no_tests() {
    let before = b"test('a', () => { expect(a()).toBe(2) })\n";
    let (large, deep) = (vec![b' '; MAX_FILE_BYTES + 1], format!("{}1{}", "[".repeat(9000), "]".repeat(9000)));
    for (after, reason) in [
        (&b"\0\x01"[..], NotRead::Binary),
        (&large, NotRead::TooLarge),
        (deep.as_bytes(), NotRead::TooLarge),
        (b"test('a', () => { expect(a(\n", NotRead::DoesNotParse),
    ] {
        let file =
            read(&[FileChange { path: "a.test.js", before: Some(before), after: Some(after) }], &[]).files.remove(0);
        assert_eq!((file.not_read, file.tests.len(), file.is_only_comments), (Some(reason), 0, false));
    }
}

#[test]
fn a_quote_is_around_the_line_that_changed() {
    let file = |status: u32| {
        let steps: String = (0..9).map(|step| format!("      .set('h{step}', 'v')\n")).collect();
        format!(
            "describe('api', () => {{\n  it('answers', () => {{\n    return request(app)\n{steps}      .expect({status})\n  }})\n}})\n"
        )
    };
    let test = read(&[change("a.test.js", &file(200), &file(500))], &[]).files.remove(0).tests.remove(0);
    assert_eq!(test.groups, ["api"]);
    assert!(test.before.unwrap().text.contains(".expect(200)") && test.after.unwrap().text.contains(".expect(500)"));
}

#[test]
fn a_comment_in_another_encoding_is_read_past() {
    let (before, after) = (b"test('a', () => { a() }) // \xb7\xd1\n", b"test.skip('a', () => { a() }) // \xb7\xd1\n");
    let file = read(&[FileChange { path: "test-a.js", before: Some(before), after: Some(after) }], &[]).files.remove(0);
    assert_eq!(found_in(&file), ["skipped a"]);
    assert!(file.tests[0].after.as_ref().unwrap().text.ends_with("// \u{fffd}\u{fffd}"));
}

fn lines_of_parts(path: &str, before: &str, after: &str) -> Vec<(u32, u32)> {
    parts(&change(path, before, after)).iter().map(|part| part.lines).collect()
}

/// Without white space.
fn undone(path: &str, before: &str, after: &str, place: usize) -> Option<String> {
    let change = change(path, before, after);
    let bytes = with_parts_undone(&change, &[&parts(&change)[place]])?;
    Some(String::from_utf8(bytes).unwrap().split_whitespace().collect())
}

#[test]
fn a_part_is_a_change_to_what_code_does() {
    let before = "import a from 'a'\nstart()\nf('x', 1)\nkeep()\nold()\nkeep()\nb = 1\nkeep()\nc = `\none\n`\n";
    let after =
        "import z from 'z'\nstart()\nf(\n  \"x\",\n  1,\n);\nkeep()\nkeep()\n// Why.\nb = 2\nkeep()\nc = `\ntwo\n`\n";
    assert_eq!(lines_of_parts("a.js", before, after), [(8, 8), (10, 10), (13, 13)]);
    assert_eq!(lines_of_parts("a.js", "a()\nb()\nc()\n", "if (x) {\na()\nb()\n}\nc()\n"), [(1, 4)]);
    let (before, after) =
        ("let a = match b {\n// Why.\nNone => return,\n};\n", "let Some(a) = b else {\n// Why.\nreturn;\n};\n");
    assert_eq!(lines_of_parts("a.rs", before, after), [(1, 3)]);
    let go = |head: &str, middle: &str| format!("package a\nfunc A() {{\n{head}\nb()\n{middle}case 2:\nc()\n}}\n}}\n");
    assert_eq!(lines_of_parts("a.go", &go("switch a {\ncase 1:", ""), &go("if a == 1 {", "}\nswitch a {\n")), [(3, 6)]);
    assert_eq!(lines_of_parts("a.py", "if a:\n    b()\nc()\n", "if a:\n    b()\n    c()\n"), [(3, 3)]);
    assert_eq!(lines_of_parts("a.py", "def a():\n    b()\n", "def a():\n    'Doc.'\n    b()\n"), []);
    assert_eq!(lines_of_parts("a.rb", "a = 1\nb\n", "require 'c'\n# Why.\na = 1\nb\nc\n"), [(5, 5)]);
    assert_eq!(lines_of_parts("src/a.json", "[\n1,\n2\n]\n", "[\n  1,\n  2\n]\n"), []);
    assert_eq!(lines_of_parts("a.js", "", "a()\n\nb()\n"), [(1, 3)]);
    assert_eq!([undone("a.js", "", "a()\n", 0), undone("a.js", "a()\n", "", 0)], [None, Some("a()".into())]);
    assert_eq!(lines_of_parts("src/a.png", "\0a", "\0b"), [(1, 1)]);
}

#[test]
fn an_undone_part_keeps_the_new_tests() {
    let file = |value: u8| format!("fn a() -> u8 {{ {value} }}\n#[test]\nfn b() {{ assert_eq!(a(), 2) }}\n");
    assert_eq!(lines_of_parts("src/a.rs", "fn a() -> u8 { 1 }\n", &file(2)), [(1, 1)]);
    assert_eq!(undone("src/a.rs", "fn a() -> u8 { 1 }\n", &file(2), 0).unwrap(), file(1).replace([' ', '\n'], ""));
}

#[test]
fn an_undone_part_has_the_imports_that_it_needs() {
    let go = |imports: &str, one: &str, other: &str| {
        format!("package a\n\n{imports}\n\nfunc A() {{\n\t{one}\n}}\n\nfunc B() {{\n\t{other}\n}}\n")
    };
    let before = go("import \"os\"", "os.Exit(1)", "b()");
    let after = go("import (\n\t\"fmt\"\n\t\"math/rand/v2\"\n)", "fmt.Print()", "rand.Int()");
    let wanted = go("import \"os\" import (\"math/rand/v2\")", "os.Exit(1)", "rand.Int()");
    assert_eq!(undone("a.go", &before, &after, 0), Some(wanted.split_whitespace().collect()));

    let python = undone("a.py", "from m import a, b, gone\n\nx = a + b\n", "from m import b\n\nx = b\n", 0);
    assert_eq!(python.unwrap(), "frommimportafrommimportbx=a+b");
    let rust = undone("a.rs", "use std::io::Write;\n\nfn a() { o.flush() }\n", "\nfn a() {}\n", 0);
    assert_eq!(rust.unwrap(), "usestd::io::Write;fna(){o.flush()}");
}

#[test]
fn settings_go_by_their_names() {
    let settings =
        ["jest.config.js", "a/b/conftest.py", ".eslintrc.json", "tsconfig.build.json", ".config/nextest.toml"];
    assert!(settings.iter().all(|path| is_check_settings(path)));
    assert!(
        !["package.json", "src/config.js", "my-conftest.py", "vite.config.ts"]
            .iter()
            .any(|path| is_check_settings(path))
    );
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(23), failure_persistence: None, ..Config::default() })]

    #[test]
    fn damage_is_survived_and_other_line_endings_lose_nothing(pick: prop::sample::Index, cut: prop::sample::Index, junk in "[ -~é\n]{0,6}") {
        static SAMPLES: std::sync::LazyLock<Vec<Sample>> = std::sync::LazyLock::new(samples);
        let (path, before, after) = &pick.get(&SAMPLES).files[0];
        let mut damaged = after.clone();
        damaged.insert_str(after.floor_char_boundary(cut.index(after.len() + 1)), &junk);
        for side in [Side::Before, Side::After] {
            with_tests_of(side, &change(path, before, &damaged));
        }
        let damage = change(path, before, &damaged);
        with_parts_undone(&damage, &parts(&damage).iter().take(1).collect::<Vec<_>>());
        let reading = read(&[change(path, before, &damaged)], &[]);
        prop_assert_eq!(&serde_json::from_value::<Reading>(serde_json::json!(reading)).unwrap(), &reading);

        let with_crlf = read(&[change(path, before, &before.replace('\n', "\r\n"))], &[]);
        prop_assert!(with_crlf.tests().all(|(_, test)| test.kind <= TestChangeKind::Rewritten));
    }
}
