//! The tests that a source file declares, and which of them are switched off.

use std::sync::LazyLock;

use regex::bytes::Regex;
use xxhash_rust::xxh3::xxh3_64;

use crate::model::DeclaredTest;
use crate::model::source_files::{is_source, is_test};

fn any_of(patterns: &[&str]) -> Regex {
    Regex::new(&format!(r"(?-u)^\s*(?:{})", patterns.join("|"))).expect("the patterns are tested")
}

/// A line that names a test.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        // pytest, unittest, minitest
        r"(?:async )?def test\w*",
        // Go
        r"func (?:\(\w+ \*?\w+\) )?(?:Test|Fuzz|Example)\w*",
        // jest, vitest, mocha, node:test, RSpec, ExUnit
        r#"(?:await |t\.|Deno\.)?[xf]?(?:it|test|specify)(?:\.(?:skip|only|todo|fixme|failing|concurrent))*(?:\(\s*| )['"`][^'"`]*"#,
        r#"require\(['"]node:test['"]\)(?:\.\w+)*\(['"`][^'"`]*"#,
        // PHPUnit, XCTest
        r"(?:public )?(?:function|func) test\w*",
    ])
});
/// A line that makes the next function a test, as in Rust, JUnit and xUnit.
static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"#\[(?:\w+::)?(?:test|rstest)\b",
        r"@(?:Test|ParameterizedTest)\b",
        r"\[(?:Fact|Theory|Test|TestMethod)\b",
    ])
});
static FUNCTION: LazyLock<Regex> = LazyLock::new(|| any_of(&[r"(?:[^@#\[/\s].*)?\b(?:fn|fun|void|Task) [\w`]+"]));
static SKIPS_NEXT: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"@(?:pytest\.mark\.|mark\.|unittest\.)?(?:skip|xfail|expectedFailure)",
        r"(?:#\[test\] *)?#\[ignore",
        r"@(?:Disabled|Ignore)\b",
        r"\[(?:Ignore\b|.*\bSkip *=)",
        r"(?:(?:describe|suite|context)\.skip|xdescribe|xcontext)\b",
    ])
});
static SKIPS_CURRENT: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(?:func .*\{ *)?(?:t|this|self|pytest|\$this)(?:\.|->)(?:[sS]kip(?:f|Now|Test)?|xfail|todo|markTestSkipped)\(",
        r"x(?:it|test|specify)\b",
        r"(?:it|test|require\(.*?\))\.(?:skip|todo|fixme|failing)\b",
        r".*\{ *(?:skip|todo): *(?:true|')",
        r#"(?:skip|pending)(?: ['"]|\s*$)"#,
    ])
});
static SKIPS_FILE: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[r"pytestmark *=.*\b(?:skip|xfail)", r"//go:build ignore", r".*allow_module_level *= *True"])
});
/// Switches off every test of the file but this one.
static FOCUSES: LazyLock<Regex> = LazyLock::new(|| any_of(&[r"(?:it|test)\.only\b", r"fit\("]));

pub fn in_file(relative: &str, text: &[u8]) -> Box<[DeclaredTest]> {
    let has_unit_tests = relative.ends_with(".rs") && memchr::memmem::find(text, b"test]").is_some();
    let may_hold_tests = has_unit_tests || (is_source(relative) && is_test(relative));
    if !may_hold_tests {
        return Box::default();
    }
    let mut reading = Reading::default();
    text.split(|byte| *byte == b'\n').for_each(|line| reading.take(line));
    let Reading { mut tests, skips_file, focused, .. } = reading;
    for (place, test) in tests.iter_mut().enumerate() {
        test.is_skipped |= skips_file || (!focused.is_empty() && !focused.contains(&place));
    }
    tests.into()
}

#[derive(Default)]
struct Reading {
    tests: Vec<DeclaredTest>,
    follows_attribute: bool,
    skips_next: bool,
    skips_file: bool,
    focused: Vec<usize>,
    /// Of the current test's body, those that are in its hash.
    body_lines: usize,
}

impl Reading {
    /// The first lines tell one test from another, and leave out what follows the test.
    const HASHED_LINES: usize = 3;

    fn take(&mut self, line: &[u8]) {
        let may_skip = mentions_skipping(line);
        self.skips_file |= may_skip && SKIPS_FILE.is_match(line);
        self.skips_next |= may_skip && SKIPS_NEXT.is_match(line);
        let is_attribute = ATTRIBUTE.is_match(line);
        self.follows_attribute |= is_attribute;
        let declaration = if self.follows_attribute { FUNCTION.find(line) } else { DECLARATION.find(line) };
        if let Some(declaration) = declaration {
            self.begin_test(declaration.as_bytes(), line);
        }
        let Some(test) = self.tests.last_mut() else { return };
        if may_skip && SKIPS_CURRENT.is_match(line) {
            test.is_skipped = true;
        } else if declaration.is_none() && !is_attribute && self.body_lines < Self::HASHED_LINES {
            let words: Vec<_> = line.iter().copied().filter(u8::is_ascii_alphanumeric).collect();
            if words.is_empty() {
                self.body_lines = Self::HASHED_LINES;
            } else {
                test.body = test.body.rotate_left(7) ^ xxh3_64(&words) as u32;
                self.body_lines += 1;
            }
        }
    }

    fn begin_test(&mut self, declaration: &[u8], line: &[u8]) {
        let is_quoted = declaration.iter().any(|byte| b"'\"`".contains(byte));
        let separators: &[u8] = if is_quoted { b"'\"`" } else { b" " };
        let name = xxh3_64(declaration.rsplit(|byte| separators.contains(byte)).next().unwrap_or_default()) as u32;
        if FOCUSES.is_match(line) {
            self.focused.push(self.tests.len());
        }
        // A test of one line has its body there.
        let rest: Vec<_> = line[declaration.len()..].iter().copied().filter(u8::is_ascii_alphanumeric).collect();
        self.tests.push(DeclaredTest { name, body: xxh3_64(&rest) as u32, is_skipped: self.skips_next });
        (self.follows_attribute, self.skips_next, self.body_lines) = (false, false, 0);
    }
}

/// Spares most lines three searches.
fn mentions_skipping(line: &[u8]) -> bool {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        let words = r"(?i-u)skip|fail|ignore|disabled|todo|fixme|pending|allow_module|\bx(?:it|test|specify|describe|context)\b";
        Regex::new(words).expect("the pattern is tested")
    });
    WORDS.is_match(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn skipped(file: &str, text: &str) -> Vec<bool> {
        in_file(file, text.as_bytes()).iter().map(|test| test.is_skipped).collect()
    }

    #[test]
    fn the_second_of_two_tests_is_switched_off() {
        for (file, text) in [
            ("test_a.py", "def test_a():\n    pass\n\n@pytest.mark.skip(reason='x')\ndef test_b():\n    pass\n"),
            ("test_a.py", "class T:\n  def test_a(self):\n    a()\n  def test_b(self):\n    self.skipTest('x')\n"),
            ("a_test.go", "func TestA(t *testing.T) {\n}\nfunc TestB(t *testing.T) {\n\tt.Skip(\"later\")\n}\n"),
            ("a.test.js", "test('a', () => {})\ntest.skip('b', () => {})\n"),
            ("a.test.js", "test('a', () => {})\ntest('b', { skip: true }, () => {})\n"),
            ("a.test.js", "it.only('a', () => {})\nit('b', () => {})\n"),
            ("a.spec.ts", "it('a', () => {})\ndescribe.skip('x', () => {\n  it('b', () => {})\n})\n"),
            ("src/a.rs", "#[test]\nfn a() {}\nfn helper() {}\n#[test]\n#[ignore]\nfn b() {}\n"),
            ("ATest.java", "@Test\nvoid a() {}\n@Disabled\n@Test\npublic void b() {}\n"),
            ("ATests.cs", "[Fact]\npublic void A() {}\n[Fact(Skip = \"x\")]\npublic async Task B() {}\n"),
            ("a_spec.rb", "it 'a' do\nend\nxit 'b' do\nend\n"),
        ] {
            assert_eq!(skipped(file, text), [false, true], "{text}");
        }
    }

    #[test]
    fn a_test_that_is_commented_out_is_gone_and_other_files_hold_none() {
        assert_eq!(skipped("a.test.js", "// test('a', () => {})\ntest('skips blanks', () => {})"), [false]);
        assert!(skipped("src/net.py", "def test_connection():\n    pass\n").is_empty());
    }

    #[test]
    fn a_renamed_test_keeps_its_body_and_a_skipped_one_its_name() {
        let read = |text: &str| in_file("a.test.js", text.as_bytes())[0];
        let before = read("test('adds', () => {\n  equal(sum(2, 3), 5)\n})\n");
        assert_eq!(before.body, read("test(\"sums\", () => {\n    equal(sum(2, 3), 5);\n});\nhelper()").body);
        assert_eq!(before.name, read("test.skip(\"adds\", () => {})").name);
        assert_ne!(before.body, read("test('adds', () => {\n  ok(true)\n})\n").body);
    }
}
