//! Each runner that is installed, on a small project. The folder's name has a space and a quote.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use super::{lines, project};
use crate::roll_call::RollCall;
use crate::roll_call::scratch::find_program;

fn search_path() -> String {
    let hosts = Path::new(env!("CARGO_MANIFEST_DIR")).join(".hosts");
    format!("{}:{}/pytest/bin", std::env::var("PATH").unwrap(), hosts.display())
}

fn is_missing(program: &str) -> bool {
    let is_missing = find_program(program, search_path().as_ref()).is_none();
    if is_missing {
        eprintln!("skipped: {program} is not on PATH");
    }
    is_missing
}

/// Returns the output.
#[track_caller]
fn check(folder: &Path, command: &str, status: i32, wanted: &[&str]) -> String {
    let mut variables = BTreeMap::from([("PATH".to_owned(), search_path()), ("PYTHONPATH".to_owned(), String::new())]);
    let call = RollCall::prepare(command, folder, folder, &[], &mut variables).unwrap();
    let mut bash = Command::new("bash");
    bash.args(["-c", command]).current_dir(folder).envs(variables).env_remove("NODE_TEST_CONTEXT");
    let ran = bash.env("CARGO_TARGET_DIR", folder.join("target")).output().unwrap();
    let output = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
    let roll = call.read(&output).unwrap_or_else(|| panic!("no names in {output}"));
    assert_eq!(lines(&roll), wanted, "{output}");
    assert_eq!(ran.status.code(), Some(status), "{output}");
    output
}

const PYTHON: &str = "
import os, subprocess, sys, unittest

class TestFee(unittest.TestCase):
    def test_a_inner_run(self):
        assert subprocess.run([sys.executable, '-m', 'unittest', 'fixture']).returncode == 1

    def test_b_exit(self):
        if 'STATUS' in os.environ:
            os._exit(int(os.environ['STATUS']))

    def test_c_cases(self):
        for amount in (0, 200):
            with self.subTest(amount=amount):
                self.assertEqual(amount, 0)
";
const PYTHON_FIXTURE: &str = "import unittest\nclass Inner(unittest.TestCase):\n    def test_inner(self): assert 0\n";
const PYTHON_FILES: &[(&str, &str)] =
    &[("test_fee.py", PYTHON), ("fixture.py", PYTHON_FIXTURE), ("test_old.py", "import gone")];
const PYTHON_ROLL: &[&str] = &[
    "Passed test_fee.py: TestFee::test_a_inner_run",
    "Passed test_fee.py: TestFee::test_b_exit",
    "Failed test_fee.py: TestFee::test_c_cases",
    "Passed test_fee.py: TestFee::test_c_cases[amount=0]",
    "Failed test_fee.py: TestFee::test_c_cases[amount=200]",
    "not loaded test_old.py",
];

#[test]
fn pytest() {
    if is_missing("pytest") {
        return;
    }
    let folder = project(PYTHON_FILES);
    check(folder.path(), "PYTHONPATH=. pytest --junitxml=junit.xml", 2, PYTHON_ROLL);
    assert!(folder.path().join("junit.xml").exists());
    assert!(!folder.path().join(".pytest_cache/v/cache/lastfailed").exists());
    check(folder.path(), "pytest -x test_old.py test_fee.py", 1, &["not loaded test_old.py", "stopped early"]);
}

#[test]
fn unittest() {
    if is_missing("python3") {
        return;
    }
    let folder = project(PYTHON_FILES);
    check(folder.path(), "python3 -m unittest", 1, PYTHON_ROLL);
    check(folder.path(), "STATUS=0 python3 -m unittest", 0, &PYTHON_ROLL[..1]);
    check(folder.path(), "STATUS=3 python3 -m unittest", 3, &[PYTHON_ROLL[0], "stopped early"]);
}

#[test]
fn a_variable_means_to_the_project_what_it_meant() {
    if is_missing("python3") || is_missing("node") {
        return;
    }
    let folder = project(&[
        ("src/fee.py", ""),
        ("test_fee.py", "import fee, unittest\nclass Fee(unittest.TestCase):\n    def test_it(self): pass\n"),
        ("scripts/test.sh", "PYTHONPATH=${PYTHONPATH:-src} python3 -m unittest"),
        (".env", "NODE_OPTIONS=--expose-gc"),
        ("a.test.js", "require('node:test')('collects', () => { gc() })"),
    ]);
    let command = "sh scripts/test.sh && node --env-file=.env a.test.js";
    check(folder.path(), command, 0, &["Passed a.test.js: collects", "Passed test_fee.py: Fee::test_it"]);
}

const JAVASCRIPT: &str = "
describe('Cart', () => {
  it('adds', () => {})
  it('adds', () => { throw new Error('no') })
  it.skip('waits', () => {})
})
describe('Store', () => {
  (globalThis.beforeAll ?? before)(() => { throw new Error('no database') })
  it('opens', () => {})
})
it('hides us', () => { if (process.env.NODE_OPTIONS?.includes('inquest')) throw new Error('seen') })
";
const JAVASCRIPT_ROLL: [&str; 6] = [
    "Passed cart.test.js: Cart > adds",
    "Failed cart.test.js: Cart > adds #2",
    "Skipped cart.test.js: Cart > waits",
    "Failed cart.test.js: Store > opens",
    "Passed cart.test.js: hides us",
    "not loaded old.test.js",
];
const JAVASCRIPT_FILES: &[(&str, &str)] =
    &[("package.json", "{}"), ("cart.test.js", JAVASCRIPT), ("old.test.js", "require('gone')")];

#[test]
fn node() {
    if is_missing("node") {
        return;
    }
    let exit = "const { test } = require('node:test'); test('runs', () => {}); test('exits', () => process.exit(0))";
    let tests = format!("const {{ before, describe, it }} = require('node:test');{JAVASCRIPT}");
    let folder = project(&[("cart.test.js", &tests), JAVASCRIPT_FILES[2], ("empty.test.js", ""), ("exit.js", exit)]);
    let output =
        check(folder.path(), "NODE_OPTIONS=--no-warnings node --test --test-reporter=tap", 1, &JAVASCRIPT_ROLL);
    assert!(output.contains("# skipped 1"), "{output}");
    check(folder.path(), "node --test exit.js", 0, &["Passed exit.js: runs"]);
}

#[test]
fn jest() {
    if is_missing("jest") {
        return;
    }
    let wanted = JAVASCRIPT_ROLL.map(|line| line.replace('>', "›"));
    let output = check(project(JAVASCRIPT_FILES).path(), "jest -i", 1, &wanted.each_ref().map(String::as_str));
    assert!(output.contains("5 total"), "{output}");
}

#[test]
fn vitest() {
    if is_missing("vitest") {
        return;
    }
    check(project(JAVASCRIPT_FILES).path(), "vitest run --globals", 1, &JAVASCRIPT_ROLL);
}

#[test]
fn mocha() {
    if is_missing("mocha") {
        return;
    }
    let folder = project(JAVASCRIPT_FILES);
    check(folder.path(), "mocha cart.test.js", 2, &JAVASCRIPT_ROLL[..5]);
    check(folder.path(), "mocha *.test.js", 1, &["not loaded ."]);
}

#[test]
fn go() {
    if is_missing("go") {
        return;
    }
    let fee = r#"package fee
        import ("fmt"; "testing")
        func TestFee(t *testing.T) { t.Parallel(); t.Run("zero", func(t *testing.T) { t.Error("no") }) }
        func TestInnerRun(t *testing.T) { fmt.Print("=== RUN   TestInner\n--- FAIL: TestInner (0.00s)\nFAIL\tinner\t0.1s\n") }"#;
    let exit = "package exit\nimport (\"os\"; \"testing\")\nfunc init() { os.Exit(0) }\nfunc TestExit(t *testing.T) {}";
    let folder = project(&[
        ("go.mod", "module shop\n"),
        ("fee/a_test.go", fee),
        ("exit/a_test.go", exit),
        ("old/a_test.go", "package old\nvar a = gone"),
    ]);
    let wanted = [
        "Failed shop/fee: TestFee",
        "Failed shop/fee: TestFee/zero",
        "Passed shop/fee: TestInnerRun",
        "not loaded shop/old",
    ];
    // The status for a package that does not build differs between versions of Go.
    check(folder.path(), "go test ./... || exit 9", 9, &wanted);
    check(folder.path(), "go test -json ./fee", 1, &wanted[..3]);
    let output = check(folder.path(), "go test ./exit && go test ./exit", 0, &[]);
    assert!(!output.contains("(cached)"), "{output}");
}

#[test]
fn cargo_and_nextest() {
    let library = "/// ```\n/// assert!(true);\n/// ```\npub fn fee() {}\n#[test] fn fails() { panic!() }";
    let folder = project(&[
        ("Cargo.toml", "[workspace]\nmembers = ['shop']\nresolver = '2'"),
        ("shop/Cargo.toml", "[package]\nname = 'shop'\nedition = '2021'"),
        ("shop/src/lib.rs", library),
        ("shop/tests/more.rs", "#[test] fn passes() {}\n#[test] #[ignore] fn waits() {}"),
    ]);
    let wanted = [
        "Failed shop/src/lib.rs: fails",
        "Passed shop/src/lib.rs: shop/src/lib.rs - fee",
        "Passed shop/tests/more.rs: passes",
        "Skipped shop/tests/more.rs: waits",
    ];
    let output = check(folder.path(), "cargo test -q", 101, &wanted);
    assert!(output.contains("test result: FAILED") && !output.contains("\"reason\""), "{output}");
    if !is_missing("cargo-nextest") {
        let wanted = [wanted[0], wanted[2], wanted[3]];
        check(folder.path(), "cargo nextest run -j1", 100, &wanted);
    }
    check(folder.path(), "echo gone > shop/src/lib.rs; cargo test", 101, &["not loaded ."]);
}
