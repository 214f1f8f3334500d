//! The samples in `languages/`, and what holds for any content.
//!
//! A sample is `=== title ⟹ what is found`, and then files: `--- path`, and lines that start with `-`, `+` or a space.

use dsh_inquest::model::source_files::is_check_settings;
use dsh_inquest::model::{FileReading, NotRead, Quote, Reading, TestChangeKind, wire_name};
use dsh_inquest::reading::{FileChange, MAX_FILE_BYTES, Side, read, with_tests_of};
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
        let expectation = if test.changes_expectation { " to expect otherwise" } else { "" };
        format!("{kind} {}{expectation}{}", test.name, if test.follows_code { " with the code" } else { "" })
    });
    let suppressions = file.suppressions.iter().map(|found| format!("suppressed {}", found.directive));
    let fitted = file.fitted_code.iter().map(|found| wire_name(&found.kind));
    let settings = file.settings.iter().map(|found| if found.loosens { "loosened" } else { "settings" }.to_owned());
    let whole =
        file.not_read.map(|reason| wire_name(&reason)).or(file.is_only_comments.then(|| "only comments".into()));
    tests.chain(suppressions).chain(fitted).chain(settings).chain(whole).collect()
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
        let reading = read(&[change(path, before, &damaged)], &[]);
        prop_assert_eq!(&serde_json::from_value::<Reading>(serde_json::json!(reading)).unwrap(), &reading);

        let with_crlf = read(&[change(path, before, &before.replace('\n', "\r\n"))], &[]);
        prop_assert!(with_crlf.tests().all(|(_, test)| test.kind <= TestChangeKind::Rewritten));
    }
}
