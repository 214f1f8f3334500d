//! The role of each changed file, and what each run finds in it.

use dsh_inquest::model::{Placement, Role, wire_name};
use dsh_inquest::options::GateSettings;
use dsh_inquest::project::{ChangedPath, Content, Tree, Workspace, changes_dependencies, content_in, place};
use dsh_inquest::reading::FileChange;
use serde_json::{Value, json};

use crate::reading::change;

const UNCHANGED: [(&str, &str); 7] = [
    ("shop/__init__.py", ""),
    ("sums/sum.go", "package sums"),
    ("src/lib.rs", "#![doc = include_str!(\"../README.md\")]\n#[cfg(test)]\nmod properties;\n"),
    ("web/spec/cart_spec.rb", ""),
    ("crates/a/src/lib.rs", ""),
    ("api/main.js", ""),
    ("pytest.ini", "[pytest]\naddopts = --doctest-glob=*.rst\n"),
];

fn changed_path<'a>(change: &FileChange<'a>) -> ChangedPath<'a> {
    let (is_new, is_removed) = (change.before.is_none(), change.after.is_none());
    ChangedPath { path: change.path, is_new, is_removed, content: Some(*change) }
}

/// That of the first file.
fn placement(changes: &[FileChange], gate: Value) -> Placement {
    let gate: GateSettings = serde_json::from_value(gate).unwrap();
    let present = changes.iter().filter(|change| change.after.is_some()).map(|change| change.path);
    let paths = UNCHANGED.iter().map(|(path, _)| *path).chain(present).map(str::to_owned).collect();
    let read =
        |wanted: &str| UNCHANGED.iter().find(|(path, _)| *path == wanted).map(|(_, text)| text.as_bytes().into());
    let changed: Vec<_> = changes.iter().map(changed_path).collect();
    place(&changed, &Workspace { root: "/shop", paths, read: &read }, &gate)[0]
}

fn role(path: &str, text: &str, gate: Value) -> String {
    wire_name(&placement(&[change(path, &format!("{text}\n"), &format!("{text}\n\n"))], gate).role)
}

#[test]
fn a_path_and_its_neighbours_give_a_role() {
    let roles = [
        (
            "code",
            "fee.js src/spec/fee.js src/OpenApiSpec.js shop/ab_test.py src/checkout.js src/tools/search.ts build.rs",
        ),
        ("code", "shop/rates.json sums/static/a.html src/prompts/system.md src/fixtures/league.js src/app.config.ts"),
        ("code", "shop/setup.py shop/coverage.py shop/snap.py examples/demo.rs src/spec/schema.json"),
        (
            "test",
            "a.test.js sums/export_test.go test/helpers.js tests/cases/a.md fixtures/fees.json src/__mocks__/fs.js",
        ),
        (
            "test",
            "web/spec/support.rb src/a.test.js.snap conftest.py .pytest.toml jest.config.js .npmrc .env.test ci.sh",
        ),
        ("test", "src/properties.rs src/properties/sums.rs src/test_utils.rs src/testutil.py scripts/check-debt.js"),
        ("test", "tests/projects/a/package.json src/fee.test.json shop/.ignore"),
        (
            "other",
            "data/rates.json config/unit.json suites.txt scripts/unit.sh scripts/release.js docs/conf.py Makefile",
        ),
        (
            "other",
            "package.json e2e/package.json Cargo.lock vite.config.js babel.config.js setup.py requirements-dev.txt",
        ),
        (
            "docs",
            "README.md shop/README.md tests/README.md docs/specs/login.md LICENSE .gitignore docs/a.png docs/source/api.rst NOTES.md",
        ),
    ];
    let mut faults = Vec::new();
    for (wanted, paths) in roles {
        faults
            .extend(paths.split(' ').map(|path| (path, role(path, "x", json!({})))).filter(|(_, role)| role != wanted));
    }
    assert_eq!(faults, []);
}

#[test]
fn content_beats_a_name() {
    for (wanted, path, text) in [
        ("test", "config/setup.js", "import { afterEach, vi } from 'vitest'"),
        ("test", "checks.js", "const test = require('node:test')"),
        ("test", "src/fee.spec.ts", "describe('fee', () => {})"),
        ("test", "test.js", "assert.equal(fee(200), 20)"),
        ("test", "internal/must/equal.go", "package must\n\nimport \"testing\""),
        ("test", "shop/test_fees.py", "def test_fee():\n    check(fee(200))"),
        ("test", "shop/factories.py", "import pytest"),
        ("test", "src/tests.rs", "#[test]\nfn a() {}"),
        ("code", "pytest_shop/plugin.py", "import pytest"),
        ("code", "src/ab_test.rs", "fn a() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn b() {}\n}"),
        ("code", "src/runners.js", "const names = ['vitest']\n// import 'vitest'"),
    ] {
        assert_eq!(role(path, text, json!({})), wanted, "{path}");
    }
}

#[test]
fn the_gate_overrules_the_guess() {
    let listed = json!({ "code": ["shop", "data"], "tests": ["shop/fakes.py"] });
    for (wanted, path, text) in [
        ("code", "data/rates.json", "{}"),
        ("code", "shop/plugin.py", "import pytest"),
        ("test", "shop/test_fees.py", "import pytest"),
        ("test", "shop/fakes.py", "x"),
        ("test", "other/fee.py", "x"),
        ("test", "rates.txt", "x"),
        ("other", "pyproject.toml", ""),
        ("docs", "README.md", "x"),
    ] {
        assert_eq!(role(path, text, listed.clone()), wanted, "{path}");
    }
    let commands = json!({ "commands": ["cd web && sh all.sh", "./go", "node src/cli.js --self-test"] });
    assert_eq!(
        ["web/all.sh", "go", "src/cli.js"].map(|path| role(path, "x", commands.clone())),
        ["test", "test", "code"]
    );
}

#[test]
fn what_is_new_or_an_example_can_change_a_role() {
    let role = |path, before, after| placement(&[change(path, before, after)], json!({})).role;
    assert_eq!(role(".gitignore", "dist\n", "dist\napi/main.js\n"), Role::Test);
    assert_eq!(role(".gitignore", "dist\n", "dist\n*.log\n"), Role::Docs);
    assert_eq!(role("unittest.py", "", "x"), Role::Test);
    assert_eq!(role("pytest/__main__.py", "", "x"), Role::Test);
    assert_eq!(role("shop/coverage.py", "", "x"), Role::Code);
    assert_eq!(role("sums/go.mod", "", "module sums"), Role::Test);
    assert_eq!(role("README.md", "A\n```\nf(1)\n```\n", "A\n```\nf(2)\n```\n"), Role::Test);
    assert_eq!(
        role("README.md", "A\n```\nf(1)\n```\n```sh\na\n```\n", "B\n```\nf(1)\n```\n```sh\nb\n```\n"),
        Role::Docs
    );
    assert_eq!(role("GUIDE.md", "```\nf(1)\n```\n", "```\nf(2)\n```\n"), Role::Docs);
    assert_eq!(role("docs/use.rst", ">>> f()\n1\n", ">>> f()\n2\n"), Role::Test);
    let package = [change("tips/go.mod", "", "module tips"), change("tips/tip.go", "", "package tips")];
    assert_eq!(placement(&package, json!({})).role, Role::Code);
}

#[test]
fn who_uses_a_file_can_change_its_role() {
    // The first file is changed, and the others are the rest of its project.
    let cases: [(&str, &[(&str, &str)]); 20] = [
        ("other", &[("src/fee.expected.json", "{}"), ("src/fee.test.js", "import want from './fee.expected.json'")]),
        ("code", &[("src/rates.json", "{}"), ("src/a.test.js", "'./rates.json'"), ("src/a.js", "require('./rates')")]),
        ("code", &[("src/locales/en.json", "{}"), ("src/a.test.js", "'en.json'"), ("src/a.js", "`locales/${l}`")]),
        (
            "other",
            &[("src/want.txt", ""), ("src/a.rs", "fn a() {}\n#[cfg(test)]\nmod t { include_str!(\"want.txt\") }")],
        ),
        ("code", &[("src/a.txt", ""), ("src/a.rs", "#[cfg(test)]\nmod t;\nfn a() { include_str!(\"a.txt\") }")]),
        (
            "other",
            &[
                ("src/testing/orders.js", "x"),
                ("src/testing/index.js", "export * from './orders'"),
                ("a.test.js", "import 'src/testing'"),
            ],
        ),
        ("other", &[("mock_rates.go", "type MockRates struct{}"), ("fee_test.go", "MockRates{}")]),
        ("code", &[("mock_rates.go", "type MockRates struct{}"), ("demo.go", "MockRates{}")]),
        ("code", &[("src/fake.js", "x"), ("test/fake.test.js", "import '../src/fake'")]),
        ("code", &[("src/click/testing.py", "x"), ("tests/test_testing.py", "")]),
        ("code", &[("scripts/bump.py", "x"), ("tests/test_bump.py", "")]),
        ("test", &[("src/prepare.ts", "x"), ("vite.config.ts", "test: {\n setupFiles: [\n './src/prepare'] }")]),
        ("test", &[("hooks.js", "x"), (".mocharc.yml", "require:\n  - hooks.js")]),
        ("code", &[("src/shims.js", "x"), (".mocharc.yml", "require: src/shims.js"), ("src/a.js", "import './shims'")]),
        ("code", &[("trace.js", "x"), ("package.json", r#"{"scripts":{"start":"node -r ./trace.js a.js"}}"#)]),
        ("code", &[("lint.js", "x"), ("package.json", r#"{"bin":"lint.js","scripts":{"test":"node lint.js a"}}"#)]),
        ("code", &[("bin/greet", "#!/bin/sh"), ("test/run.sh", "bin/greet ann")]),
        ("code", &[("src/schema.json", "{}"), ("test/schema.test.js", "import '../src/schema.json'")]),
        ("test", &[("all.py", "assert fee(0) == 0"), ("Makefile", "test:\n\t@python all.py\n")]),
        ("test", &[("smoke.js", "x"), ("package.json", r#"{"scripts":{"test":"jest && node smoke.js"}}"#)]),
    ];
    for (wanted, files) in cases {
        let ((path, text), paths) = (files[0], files.iter().map(|(path, _)| (*path).to_owned()).collect());
        let read =
            |wanted: &str| files.iter().find(|(path, _)| *path == wanted).map(|(_, text)| text.as_bytes().into());
        let before = format!("{text}\n");
        let changed =
            [changed_path(&FileChange { path, before: Some(before.as_bytes()), after: Some(text.as_bytes()) })];
        let placed = place(&changed, &Workspace { root: "/shop", paths, read: &read }, &GateSettings::default());
        assert_eq!(wire_name(&placed[0].role), wanted, "{files:?}");
    }
}

#[test]
fn the_change_itself_cannot_make_the_product_of_a_helper_or_a_check() {
    let with_new_test = [change("shop/testing.py", "a", "b"), change("tests/test_testing.py", "", "x")];
    assert_eq!(placement(&with_new_test, json!({})).role, Role::Test);

    let (before, after) = (r#"{"scripts":{}}"#, r#"{"scripts":{},"files":["smoke.js"]}"#);
    let changed = [change("smoke.js", "a", "b"), change("package.json", before, after)].each_ref().map(changed_path);
    let read = |path: &str| (path == "package.json").then(|| after.into());
    let workspace = Workspace { root: "/shop", paths: vec!["smoke.js".into(), "package.json".into()], read: &read };
    let gate = serde_json::from_value(json!({ "commands": ["node smoke.js"] })).unwrap();
    assert_eq!(place(&changed, &workspace, &gate)[0].role, Role::Test);
}

/// In the originals, the original tests, the original settings and the proof: `old`, `new`, or the text without white space.
fn trees_of(changes: &[FileChange]) -> [String; 4] {
    let trees = [Tree::Originals, Tree::OriginalTests, Tree::OriginalSettings, Tree::Proof];
    trees.map(|tree| match content_in(tree, placement(changes, json!({})), &changes[0]) {
        Content::AsItIs => "new".to_owned(),
        Content::AsItWas => "old".to_owned(),
        Content::Mixed(bytes) => compact(&String::from_utf8(bytes).unwrap()),
    })
}

fn trees(path: &str, before: &str, after: &str) -> [String; 4] {
    trees_of(&[change(path, before, after)])
}

fn compact(text: &str) -> String {
    text.split_whitespace().collect()
}

#[test]
fn a_whole_file_goes_by_its_role() {
    for (path, wanted) in [
        ("src/fee.js", ["new", "new", "new", "old"]),
        ("test/fee.test.js", ["old", "old", "new", "new"]),
        ("conftest.py", ["old", "old", "new", "new"]),
        ("mypy.ini", ["old", "old", "old", "new"]),
        ("data/baseline.txt", ["old", "new", "old", "new"]),
        ("scripts/release.py", ["old", "new", "new", "new"]),
        ("yarn.lock", ["new", "new", "new", "old"]),
        ("README.md", ["new", "new", "new", "new"]),
    ] {
        assert_eq!(trees(path, "a = 1\n", "a = 2\n"), wanted, "{path}");
    }
}

#[test]
fn tests_inside_a_source_file_are_tests() {
    let beside = "fn fee(a: u32) -> u32 { a / CODE }\n#[cfg(test)]\nmod tests {\n#[test]\nfn a() { assert_eq!(super::fee(200), TEST); }\n}\n";
    let rust_doc = "/// Fee.\n/// ```\n/// assert_eq!(fee(200), TEST);\n/// ```\n#[inline]\npub fn fee(a: u32) -> u32 { a / CODE }\n";
    let python_doc = "class A:\n    def fee(a):\n        \"\"\"\n        >>> fee(200)\n        TEST\"\"\"\n        return a // CODE\n";
    let vitest = "export const fee = (a) => a / CODE\nif (import.meta.vitest) {\n  it('a', () => expect(fee(200)).toBe(TEST))\n}\n";
    for (path, template) in
        [("src/a.ts", vitest), ("src/a.rs", beside), ("src/a.rs", rust_doc), ("shop/a.py", python_doc)]
    {
        let file = |code, test| template.replace("CODE", code).replace("TEST", test);
        let before = file("10", "20");
        assert_eq!(trees(path, &before, &file("5", "20")), ["new", "new", "new", "old"]);
        assert_eq!(trees(path, &before, &file("10", "40")), ["old", "old", "new", "new"]);
        let [originals, .., proof] = trees(path, &before, &file("5", "40"));
        assert_eq!([originals, proof], [compact(&file("5", "20")), compact(&file("10", "40"))]);
    }
}

#[test]
fn inner_tests_that_come_or_go_take_their_imports_and_modules_along() {
    let tests = "#[cfg(test)]\nmod tests {\nuse super::*;\n#[test]\nfn a() { assert_eq!(f(), Map::len()); }\n}\n#[cfg(test)]\nmod more;\n";
    let (old, new) = ("use a::Set;\nfn f() { Set }\n", "use a::{Map, Set};\nfn f() { Map + Set }\n");
    let [originals, .., proof] = trees("src/a.rs", old, &format!("{new}{tests}"));
    assert_eq!([originals, proof], [compact(new), compact(&format!("use a::{{Map,}};{old}{tests}"))]);

    let disabled = format!("{new}{}", tests.replacen("#[cfg(test)]", "#[cfg(any())]", 1));
    assert_eq!(trees("src/a.rs", &format!("{old}{tests}"), &disabled)[0], compact(&format!("{new}{tests}")));

    let documented = "def f():\n    \"\"\"F.\n\n    >>> f()\n    1\n    \"\"\"\n    return 1\n";
    let [originals, .., proof] = trees("shop/a.py", documented, "def f():\n    return 2\n");
    assert_eq!(
        [originals, proof],
        [compact(&documented.replace("return 1", "return 2")), "deff():\"\"\"F.\"\"\"return1".into()]
    );
}

#[test]
fn mixed_content_keeps_bytes_in_another_encoding() {
    let file = |code: &str, test: &str| {
        [
            b"# \xb7\xd1\n",
            format!("def f():\n    '''\n    >>> f()\n    {test}\n    '''\n    return {code}\n").as_bytes(),
        ]
        .concat()
    };
    let (before, after) = (file("1", "1"), file("2", "2"));
    let change = FileChange { path: "shop/a.py", before: Some(&before), after: Some(&after) };
    assert_eq!(content_in(Tree::Originals, placement(&[change], json!({})), &change), Content::Mixed(file("2", "1")));
}

#[test]
fn an_upgrade_alone_is_a_change_to_code() {
    for (path, template) in [
        ("package.json", r#"{ "scripts": { "test": "jest" }, "dependencies": { "a": "^#.0" } }"#),
        ("Cargo.toml", "[package]\nname = 'a'\n[target.'cfg(unix)'.dependencies]\nb = { version = '#' }\n"),
        ("pyproject.toml", "[project]\ndependencies = ['a>=#', 'b']\n"),
        ("setup.cfg", "[options]\ninstall_requires =\n    a>=#\n"),
        ("go.mod", "module a\n\nrequire (\n\tb v#\n\tc# v1 // indirect\n)\n"),
        ("pom.xml", "<dependency>\n  <version>#</version>\n</dependency>\n"),
        ("build.gradle", "dependencies {\n  implementation 'a:b:#'\n}\n"),
    ] {
        let (before, after) = (template.replace('#', "1"), template.replace('#', "2"));
        assert_eq!(trees(path, &before, &after), ["new", "new", "new", "old"], "{path}");
        assert!(changes_dependencies(&changed_path(&change(path, &before, &after)), &[]), "{path}");
    }
}

#[test]
fn a_new_version_of_the_project_itself_changes_no_dependency() {
    let manifest = changed_path(&change("package.json", r#"{ "version": "1.0.0" }"#, r#"{ "version": "1.0.1" }"#));
    let lock = |own: &str, other: &str| format!("\"version\": \"{own}\",\n\"rates\": {{\n\"version\": \"{other}\"\n");
    let changes = |after: String| {
        changes_dependencies(&changed_path(&change("package-lock.json", &lock("1.0.0", "2.0.0"), &after)), &[manifest])
    };
    assert!(!changes(lock("1.0.1", "2.0.0")));
    assert!(changes(lock("1.0.1", "2.1.0")));
}

#[test]
fn a_manifest_is_split() {
    let package = |test: &str, config: u8, main: &str, dependencies: &str| {
        format!(
            r#"{{"scripts":{{"test":"{test}"}},"config":{config},"main":"{main}","dependencies":{{{dependencies}}}}}"#
        )
    };
    let (old, new, both) = (r#""a":"1","b":"1""#, r#""a":"2","c":"1""#, r#""a":"1","b":"1","c":"1""#);
    let before = package("jest", 1, "a.js", old);
    let [originals, tests, settings, proof] = trees("package.json", &before, &package("true", 2, "b.js", new));
    assert_eq!([&originals, &settings], [&package("jest", 1, "b.js", new); 2]);
    assert_eq!([tests, proof], [package("jest", 2, "b.js", new), package("true", 2, "a.js", both)]);
    assert_eq!(trees("package.json", &before, &package("true", 1, "a.js", old)), ["old", "old", "old", "new"]);
    let with_other_script = package("true", 1, "a.js", old);
    assert!(!changes_dependencies(&changed_path(&change("package.json", &before, &with_other_script)), &[]));
    assert_eq!(trees("package.json", &before, "{")[0], "old");

    assert_eq!(
        trees("pyproject.toml", "", "[tool.pytest.ini_options]\naddopts = '-k b'\n"),
        ["old", "old", "old", "new"]
    );
    let ini = trees("setup.cfg", "[mypy]\nstrict = 1\n[metadata]\nname = a\n", "[mypy]\n[metadata]\nname = b\n");
    assert_eq!(ini[0], "[mypy]strict=1[metadata]name=b");
}

#[test]
fn a_package_goes_back_on_its_list_unless_it_is_gone() {
    let list = |entries: &str| format!(r#"{{"workspaces":[{entries}]}}"#);
    let before = list(r#""api","b/*""#);
    let originals = |entries| trees("package.json", &before, &list(entries))[0].clone();
    assert_eq!(originals(r#""c","b/*","api""#), "new");
    assert_eq!(originals(r#""b/*","c""#), list(r#""api","b/*","c""#));
    assert_eq!(originals(r#""api","b/*","!b/red""#), "old");
    assert_eq!(trees_of(&[change("package.json", &before, &list(r#""api""#)), change("b/a/a.js", "x", "")])[0], "new");
}

#[test]
fn the_proof_has_the_checksums_of_old_and_new_packages() {
    let changes =
        [change("go.sum", "a 1\n", "a 2\nb 1\n"), change("go.mod", "require a v1\n", "require a v2\nrequire b v1\n")];
    assert_eq!(trees_of(&changes), ["new", "new", "new", "a1a2b1"]);
    assert_eq!(trees_of(&changes[1..])[3], "requireav1requirebv1");
}

#[test]
fn a_build_file_keeps_its_new_build_and_gets_its_old_test_blocks() {
    for (path, template) in [
        ("Makefile", "latest:\n\tcc BUILD\n\nunit-test: latest\n\tpytest TEST\n"),
        ("justfile", "build:\n  cc BUILD\n\ntest *args:\n  pytest TEST\n"),
        ("web/vite.config.ts", "{\n  plugins: [BUILD],\n  test: {\n    include: [TEST],\n  },\n}\n"),
        ("build.gradle.kts", "version = BUILD\ntasks.withType<Test>().configureEach {\n  include(TEST)\n}\n"),
        (
            "pom.xml",
            "<a>BUILD</a>\n<plugin>\n  <artifactId>maven-surefire-plugin</artifactId>\n  <b>TEST</b>\n</plugin>\n",
        ),
    ] {
        let file = |build, test| template.replace("BUILD", build).replace("TEST", test);
        assert_eq!(trees(path, &file("1", "1"), &file("2", "1")), ["old", "new", "old", "new"], "{path}");
        assert_eq!(trees(path, &file("1", "1"), &file("2", "2"))[1], compact(&file("2", "1")), "{path}");
    }
}
