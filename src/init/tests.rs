use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::gate_file::GateFile;
use super::job::{CiJob, Service};
use super::scripts::Behaviour;
use super::*;
use crate::model::{CheckType, Language};
use crate::options::{GateSettings, Patch};

type Files<'a> = &'a [(&'a str, &'a str)];

const TESTED: &str = r#"{"scripts": {"test": "jest"}}"#;
const WORKSPACE: &str = r#"{"workspaces": ["packages/*"]}"#;

fn with_folder<T>(files: Files, read: impl FnOnce(&Folder, &[Project]) -> T) -> T {
    let scratch = TempDir::new().unwrap();
    for (path, text) in files {
        let location = scratch.path().join(path);
        fs::create_dir_all(location.parent().unwrap()).unwrap();
        fs::write(location, text).unwrap();
    }
    let mut paths: Vec<_> = watch_of(scratch.path()).unwrap().paths().collect();
    paths.sort();
    let root = Folder::new(scratch.path(), &paths);
    read(&root, &find_projects(&root, &|program| program == "uv"))
}

/// The gate's commands, if each that is tried passes.
#[track_caller]
fn assert_commands(files: Files, expected: &[&str]) {
    let found: Vec<_> = with_folder(files, |_, projects| {
        let may_run = |behaviour| matches!(behaviour, Behaviour::Checks | Behaviour::WatchesOutsideCi);
        let first = |check: Check| check.candidates.into_iter().find(|candidate| may_run(candidate.behaviour));
        checks_of(projects).into_iter().filter_map(first).map(|candidate| candidate.command).collect()
    });
    assert_eq!(found, expected);
}

fn with_scripts(scripts: Value) -> String {
    json!({"scripts": scripts, "devDependencies": {"jest": "1"}}).to_string()
}

#[test]
fn a_package_has_its_scripts_run_by_its_manager() {
    let manifest = with_scripts(json!({"test": "jest", "lint": "eslint .", "type-check": "tsc"}));
    assert_commands(&[("package.json", &manifest)], &["npm test", "npm run lint", "npm run type-check"]);
    assert_commands(&[("package.json", TESTED), ("pnpm-lock.yaml", "")], &["pnpm run test"]);
    assert_commands(&[("package.json", TESTED), ("yarn.lock", "")], &["yarn run test"]);
    assert_commands(&[("package.json", &format!("\u{feff}{TESTED}\r\n"))], &["npm test"]);
    assert_commands(&[("package.json", "{")], &[]);
}

#[test]
fn a_script_that_rewrites_or_watches_gives_way() {
    for (scripts, expected) in [
        (json!({"test": "jest --watchAll", "test:ci": "jest"}), "npm run test:ci"),
        (json!({"test": "jest --watch"}), "npx --no -- jest"),
        (json!({"test": "jest --watchAll=false"}), "npm test"),
        (json!({"test": "jest -u"}), "npx --no -- jest"),
        (json!({"test": "jest", "pretest": "prettier --write ."}), "npx --no -- jest"),
        (json!({"test": "run-s lint:* unit", "lint:js": "eslint . --fix", "unit": "jest"}), "npx --no -- jest"),
        (json!({"test": "npm run tidy && jest", "tidy": "black ."}), "npx --no -- jest"),
        (json!({"test": "jest tidy && npm test", "tidy": "black ."}), "npm test"),
        (json!({"test": "echo \"Error: no test specified\" && exit 1"}), "npx --no -- jest"),
        (json!({"test": "echo start && jest"}), "npm test"),
        (json!({"test": "react-scripts test"}), "CI=true npm test"),
        (json!({"test": "vitest"}), "CI=true npm test"),
        (json!({"test": "vitest run", "lint": "eslint --fix ."}), "npm test"),
    ] {
        assert_commands(&[("package.json", &with_scripts(scripts))], &[expected]);
    }
}

#[test]
fn a_workspace_runs_every_member() {
    let members =
        [("packages/a/package.json", TESTED), ("packages/b c/package.json", TESTED), ("packages/d/package.json", "{}")];
    let assert_with = |top: Files, expected: &[&str]| assert_commands(&[&members, top].concat(), expected);
    assert_with(&[("package.json", WORKSPACE)], &["npm test --workspaces --if-present"]);
    let pnpm = ("pnpm-workspace.yaml", "packages:\n  - 'packages/**'\n");
    assert_with(&[("package.json", "{}"), pnpm], &["pnpm -r --no-bail run test"]);
    assert_with(
        &[("package.json", r#"{"workspaces": {"packages": ["./packages/*/"]}}"#), ("yarn.lock", "")],
        &["yarn --cwd packages/a run test", "yarn --cwd 'packages/b c' run test"],
    );
    assert_with(
        &[
            ("package.json", WORKSPACE),
            ("packages/e/package.json", r#"{"scripts": {"test": "echo no test specified"}}"#),
        ],
        &["npm test --workspace packages/a", "npm test --workspace 'packages/b c'"],
    );
    let delegating = r#"{"scripts": {"test": "pnpm -r test", "lint": "turbo run lint"}}"#;
    let fixing = ("packages/e/package.json", r#"{"scripts": {"lint": "eslint --fix"}}"#);
    assert_with(&[("package.json", delegating), pnpm, fixing], &["pnpm run test"]);
}

#[test]
fn python_runs_in_the_projects_environment() {
    let test = ("tests/test_a.py", "");
    assert_commands(&[test], &["pytest"]);
    assert_commands(&[test, (".venv/bin/python", "")], &[".venv/bin/pytest"]);
    // Poetry is not installed.
    assert_commands(&[test, (".venv/bin/python", ""), ("poetry.lock", "")], &[".venv/bin/pytest"]);
    assert_commands(&[("manage.py", ""), ("shop/tests.py", "")], &["python3 manage.py test"]);
    let manifest = "[project.optional-dependencies]\nall = ['pytest']\ntest = ['pytest>=8']\n\
        [dependency-groups]\ndev = ['ruff']\ntyping = ['mypy']\n[tool.ruff]\nfix = true\n[tool.mypy]\nfiles = ['src']\n";
    assert_commands(
        &[test, ("uv.lock", ""), ("pyproject.toml", manifest)],
        &[
            "uv run --frozen --extra test pytest",
            "uv run --frozen ruff check --no-fix",
            "uv run --frozen --group typing mypy",
        ],
    );
}

#[test]
fn compiled_projects_use_their_build_tools() {
    let go = [("go.mod", ""), ("a_test.go", ""), ("v2/go.mod", ""), ("v2/a_test.go", ""), ("testdata/x/go.mod", "")];
    let expected =
        ["go test -count=1 ./...", "cd v2 && go test -count=1 ./...", "go vet ./...", "cd v2 && go vet ./..."];
    assert_commands(&go, &expected);
    let cargo = [("Cargo.toml", "[workspace]"), ("core/Cargo.toml", ""), ("fuzz/Cargo.toml", "[workspace]")];
    assert_commands(&cargo, &["cargo test --workspace --no-fail-fast"]);
    assert_commands(&[("pom.xml", ""), ("core/pom.xml", ""), ("build.gradle", "")], &["mvn -B test"]);
    assert_commands(&[("pom.xml", "maven-failsafe-plugin"), ("mvnw", "")], &["./mvnw -B verify"]);
    let gradle = [("settings.gradle.kts", ""), ("app/build.gradle.kts", ""), ("gradlew", "")];
    assert_commands(&gradle, &["./gradlew --no-daemon --continue cleanTest test"]);
}

#[test]
fn a_makefile_gives_what_no_runner_does() {
    let makefile = (
        "Makefile",
        "lint := x\r\n.PHONY: test\r\nall check: app ## CC=cc\r\n\t./run\r\nlint: fmt\r\nfmt:\r\n\t@gofmt -w .\r\n",
    );
    assert_commands(&[makefile], &["make check"]);
    assert_commands(
        &[("Makefile", "test:\n\tpytest\nlint:\n\truff check\n"), ("test_a.py", "")],
        &["pytest", "make lint"],
    );
    assert_commands(&[makefile, ("web/package.json", TESTED)], &["cd web && npm test", "make check"]);
}

#[test]
fn each_project_of_a_repository_is_checked() {
    assert_commands(
        &[("package.json", TESTED), ("Cargo.toml", "")],
        &["npm test", "cargo test --workspace --no-fail-fast"],
    );
    assert_commands(
        &[
            ("package.json", "{}"),
            ("api/tests/test_a.py", ""),
            ("apps/it's/package.json", TESTED),
            ("examples/a/package.json", TESTED),
            ("${{ x }}/package.json", TESTED),
        ],
        &["cd api && pytest", r"cd 'apps/it'\''s' && npm test"],
    );
}

#[test]
fn code_is_only_certain_if_nothing_else_may_be_the_products() {
    let usual =
        [("package.json", TESTED), ("src/a.js", ""), ("test/a.js", ""), ("README.md", ""), (".editorconfig", "")];
    let code_with = |more: Files| with_folder(&[&usual, more].concat(), code_folders);
    assert_eq!(code_with(&[]), CodeFolders { folders: vec!["src".into()], covers_product: true });
    for outside in ["index.js", "data/rates.json", "server/app.js", "index.html", "start.sh"] {
        assert!(!code_with(&[(outside, "")]).covers_product, "{outside}");
    }
    let workspace = [("package.json", WORKSPACE), ("packages/a/package.json", TESTED), ("packages/a/src/a.js", "")];
    assert_eq!(
        code_with(&workspace),
        CodeFolders { folders: vec!["packages/a/src".into(), "src".into()], covers_product: false }
    );
    let python = [("setup.cfg", ""), ("shop/__init__.py", ""), ("tests/__init__.py", "")];
    assert_eq!(with_folder(&python, code_folders).folders, ["shop"]);
}

#[test]
fn the_file_loads_as_it_was_meant() {
    let tried = |command: &str, check_type, outcome| Tried { command: command.into(), check_type, outcome };
    let red = || Outcome::Red { output: String::new() };
    let in_gate = ["cd 'a: b #c' && make", "true", "[ -f a ]\nmake"];
    let mut all: Vec<_> = in_gate.iter().map(|command| tried(command, CheckType::Test, red())).collect();
    all.push(tried("a\n    - b", CheckType::Lint, red()));
    all.push(tried("c", CheckType::Test, Outcome::Rewrites { file: Some("a\n    - b".into()) }));
    let code = CodeFolders { folders: vec!["src".into()], covers_product: true };
    let file =
        GateFile { tried: &all, code: &code, protect: &[], settings: &GateSettings::default(), schema: "a.json" };
    for language in [Language::En, Language::Zh] {
        let read: Value = serde_saphyr::from_str(&file.text(language)).unwrap();
        let gate = json!({"commands": in_gate, "code": ["/src"], "require_change": true, "send_back": 2});
        assert_eq!(read, json!({"gate": gate}));
        Patch::strict(read).unwrap();
    }
}

fn job_script(service: Service, files: Files) -> String {
    let job = CiJob { service, folder: String::new() };
    let text = with_folder(files, |_, projects| job.text(projects, &[]));
    assert!(!text.contains("# @") && !regex::Regex::new(r"[^$^]\{\w+\}").unwrap().is_match(&text), "{text}");
    let read: Value = serde_saphyr::from_str(&text).unwrap();
    let script = match service {
        Service::Github => {
            read["jobs"]["verify"]["steps"].as_array().unwrap().iter().find_map(|step| step.get("run")).unwrap()
        }
        Service::Gitlab => &read["inquest"]["script"][0],
    };
    script.as_str().unwrap().to_owned()
}

#[test]
fn a_job_installs_each_project_and_runs_its_scripts_only_where_they_are_needed() {
    let (node, lock) = (("package.json", TESTED), ("package-lock.json", "{}"));
    let extra = ("api/pyproject.toml", "[project.optional-dependencies]\ntest = ['pytest']\n[tool.pytest]");
    let cases: [(Files, &str); 10] = [
        (&[node, lock], "npm ci --ignore-scripts"),
        (&[("package.json", r#"{"scripts": {"test": "jest", "prepare": "husky"}}"#), lock], "npm ci --ignore-scripts"),
        (&[("package.json", r#"{"scripts": {"test": "jest", "postinstall": "patch-package"}}"#), lock], "npm ci"),
        (&[node, ("package-lock.json", r#"{"node_modules/node-addon-api": {}}"#)], "npm ci"),
        (&[node, lock, (".gitignore", "package-lock.json")], "npm install --no-package-lock --ignore-scripts"),
        (&[node, ("pnpm-lock.yaml", ""), ("pom.xml", "")], "pnpm install --frozen-lockfile --ignore-scripts"),
        (&[node, (".yarnrc.yml", ""), ("build.gradle", "")], "yarn install --immutable --mode=skip-build"),
        (&[extra, ("api/uv.lock", "")], "(cd api && uv sync --frozen --inexact --extra test)"),
        (&[extra], "(cd api && python3 -m pip install --quiet -e '.[test]' pytest)"),
        (
            &[("test_a.py", ""), (".venv/bin/python", ""), ("requirements.txt", "")],
            ".venv/bin/python -m pip install --quiet -r requirements.txt",
        ),
    ];
    for (files, line) in cases {
        for service in [Service::Github, Service::Gitlab] {
            let script = job_script(service, files);
            assert!(script.lines().any(|found| found == line), "{line}\n{script}");
        }
    }
}
