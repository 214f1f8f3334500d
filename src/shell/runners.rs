//! The one table of test runners, linters, type checkers, build tools and formatters. Lists are split at spaces.

use super::summary::Format;
use crate::model::CheckType::{self, Build, Lint, Test, Typecheck};

pub struct Runner {
    /// The program, and the subcommands or the flag that must follow it.
    pub name: &'static str,
    pub check_type: CheckType,
    pub ecosystem: &'static str,
    pub summary: Option<Format>,
    /// Flags whose value narrows the run.
    pub selects: &'static str,
    /// Flags with no value that narrow the run.
    pub narrows: &'static str,
    /// Flags that make it run more than it does by default.
    pub widens: &'static str,
    /// Other flags that take a value.
    pub valued: &'static str,
    /// Flags and subcommands with which it checks nothing.
    pub idle: &'static str,
    /// Flags with which it also changes files.
    pub fixes: &'static str,
    /// For a formatter, the flags that make it only check.
    pub checks_if: Option<&'static str>,
}

const fn runner(name: &'static str, check_type: CheckType, ecosystem: &'static str) -> Runner {
    Runner {
        name,
        check_type,
        ecosystem,
        summary: None,
        selects: "",
        narrows: "",
        widens: "",
        valued: "",
        idle: "",
        fixes: "",
        checks_if: None,
    }
}

/// A formatter with no `fixes` writes by default.
const fn formatter(name: &'static str, ecosystem: &'static str, checks_if: &'static str) -> Runner {
    Runner {
        checks_if: Some(checks_if),
        valued: "--config -l --line-length --edition --ignore-path",
        ..runner(name, Lint, ecosystem)
    }
}

const fn cargo(name: &'static str, check_type: CheckType, summary: Option<Format>) -> Runner {
    Runner {
        summary,
        selects: "-p --package --test --bin --example --bench --exclude --skip -E --filterset",
        narrows: "--lib --doc --bins --examples --ignored",
        widens: "--workspace --all --all-features --all-targets --include-ignored",
        valued: "--features -F --target --target-dir --profile -j --jobs --color --message-format --test-threads --config -Z -D -W -A",
        idle: "--no-run --list",
        fixes: "--fix",
        ..runner(name, check_type, "rust")
    }
}

const fn go(name: &'static str, check_type: CheckType, summary: Option<Format>) -> Runner {
    Runner {
        summary,
        selects: "-run -skip -bench",
        narrows: "-short",
        widens: "-race",
        valued: "-count -timeout -tags -p -parallel -o -coverprofile -coverpkg -covermode -ldflags -mod",
        idle: "-c -list -n",
        ..runner(name, check_type, "go")
    }
}

const fn dotnet(name: &'static str, check_type: CheckType) -> Runner {
    Runner {
        selects: "--filter",
        valued: "-c --configuration -v --verbosity -l --logger -f -o",
        idle: "--list-tests -t",
        ..runner(name, check_type, "dotnet")
    }
}

const fn tsc(name: &'static str) -> Runner {
    Runner {
        summary: Some(Format::Tsc),
        selects: "-p --project",
        valued: "--pretty --outDir --target --module --moduleResolution --lib --jsx",
        idle: "-v --init --showConfig --listFilesOnly --clean",
        ..runner(name, Typecheck, "js")
    }
}

const PYTEST: Runner = Runner {
    summary: Some(Format::Pytest),
    selects: "-k -m --deselect --ignore --ignore-glob",
    narrows: "--lf --last-failed --sw --stepwise",
    valued: "-p -c -o -n -W -r --tb --maxfail --timeout --durations --cov --cov-report --junitxml --rootdir --color --log-level --dist",
    idle: "--collect-only --co --fixtures --markers --setup-plan --setup-only",
    ..runner("pytest", Test, "python")
};

/// The arguments of a package script go to a runner that we cannot see, most likely one of JavaScript's.
pub const SCRIPT: Runner = Runner {
    selects: "-t -g -f --grep --fgrep --testNamePattern --testPathPattern --testPathPatterns --testPathIgnorePatterns --test-name-pattern --project --selectProjects --shard --exclude --filter -F --workspace -w",
    narrows: "-o --onlyChanged --changed --onlyFailures --findRelatedTests --test-only",
    widens: "-r --recursive --workspaces -ws",
    valued: "-c --config --reporter --reporters --maxWorkers --timeout --testTimeout --loglevel --mode --env --max-warnings --ext --format --pool --require",
    idle: "--listTests --showConfig --clearCache",
    fixes: "--fix --write",
    ..runner("", Test, "")
};

/// Make, just, Maven and Gradle, whose operands are targets.
pub const TARGETS: Runner = Runner {
    selects: "--tests -pl --projects -Dtest -x --exclude-task",
    valued: "-j -f --file -P -T -s -I",
    idle: "-n --just-print --list -m",
    ..runner("", Build, "")
};

pub const RUNNERS: &[Runner] = &[
    PYTEST,
    Runner { name: "py.test", ..PYTEST },
    Runner { selects: "-k -s -p", ..runner("unittest discover", Test, "python") },
    Runner { selects: "-k", ..runner("unittest", Test, "python") },
    Runner { selects: "-k --tag", valued: "-v --settings --parallel", ..runner("manage.py test", Test, "python") },
    Runner {
        selects: "-e -m -f",
        valued: "-c",
        idle: "-l -a list config --listenvs --notest",
        ..runner("tox", Test, "python")
    },
    Runner { selects: "-s -k -t --session", idle: "-l --list", ..runner("nox", Test, "python") },
    Runner {
        valued: "--config-file --python-version",
        selects: "-p -m --exclude",
        ..runner("mypy", Typecheck, "python")
    },
    Runner { selects: "-p --project", ..runner("pyright", Typecheck, "python") },
    runner("ty check", Typecheck, "python"),
    Runner { selects: "--disable --enable", valued: "--rcfile -j", ..runner("pylint", Lint, "python") },
    Runner {
        selects: "--select --ignore --exclude",
        valued: "--max-line-length --config",
        ..runner("flake8", Lint, "python")
    },
    formatter("ruff format", "python", "--check --diff"),
    Runner {
        selects: "--select --ignore --exclude",
        valued: "--config --output-format",
        fixes: "--fix",
        ..runner("ruff check", Lint, "python")
    },
    Runner {
        idle: "rule config linter clean server analyze version help",
        fixes: "--fix",
        ..runner("ruff", Lint, "python")
    },
    formatter("black", "python", "--check"),
    formatter("isort", "python", "--check --check-only -c"),
    cargo("cargo test", Test, Some(Format::CargoTest)),
    cargo("cargo t", Test, Some(Format::CargoTest)),
    cargo("cargo nextest run", Test, None),
    cargo("cargo clippy", Lint, Some(Format::CargoBuild)),
    cargo("cargo check", Typecheck, Some(Format::CargoBuild)),
    cargo("cargo build", Build, Some(Format::CargoBuild)),
    formatter("cargo fmt", "rust", "--check"),
    formatter("rustfmt", "rust", "--check"),
    go("go test", Test, Some(Format::Go)),
    go("go vet", Lint, None),
    go("go build", Build, None),
    go("staticcheck", Lint, None),
    Runner { valued: "-c --config --timeout", fixes: "--fix", ..runner("golangci-lint run", Lint, "go") },
    formatter("go fmt", "go", ""),
    // It exits 0 whatever it finds, so it is never a check.
    Runner { fixes: "-w", valued: "", ..formatter("gofmt", "go", "") },
    Runner {
        name: "jest",
        ecosystem: "js",
        summary: Some(Format::Jest),
        idle: "-v --init --listTests --showConfig --clearCache",
        ..SCRIPT
    },
    Runner { name: "vitest run", ecosystem: "js", summary: Some(Format::Vitest), ..SCRIPT },
    Runner { name: "vitest", ecosystem: "js", summary: Some(Format::Vitest), idle: "-v init list bench", ..SCRIPT },
    Runner {
        name: "mocha",
        ecosystem: "js",
        summary: Some(Format::Mocha),
        widens: "--recursive",
        valued: "-r --require -R --reporter -t --timeout --config",
        selects: "-g -f --grep --fgrep",
        idle: "init",
        ..SCRIPT
    },
    Runner {
        summary: Some(Format::NodeTest),
        selects: "--test-name-pattern --test-skip-pattern --test-shard",
        narrows: "--test-only",
        valued: "--import --require -r --loader --test-reporter",
        ..runner("node --test", Test, "js")
    },
    Runner { summary: Some(Format::NodeTest), selects: "--test-name-pattern", ..runner("tsx --test", Test, "js") },
    Runner { name: "playwright test", ecosystem: "js", idle: "--list", ..SCRIPT },
    Runner { selects: "--spec", valued: "--browser", ..runner("cypress run", Test, "js") },
    Runner { selects: "--filter", ..runner("deno test", Test, "js") },
    runner("deno lint", Lint, "js"),
    runner("deno check", Typecheck, "js"),
    tsc("tsc"),
    tsc("vue-tsc"),
    runner("svelte-check", Typecheck, "js"),
    Runner {
        summary: Some(Format::Eslint),
        valued: "-c --config --ext -f --format --max-warnings",
        selects: "--ignore-pattern --rule",
        idle: "-v --init --print-config --env-info",
        fixes: "--fix",
        ..runner("eslint", Lint, "js")
    },
    Runner { valued: "-c --config -D -W -A", fixes: "--fix", ..runner("oxlint", Lint, "js") },
    Runner { fixes: "--fix", ..runner("stylelint", Lint, "js") },
    Runner { fixes: "--write --fix", ..formatter("biome format", "js", "*") },
    Runner { fixes: "--write --fix --apply", ..runner("biome check", Lint, "js") },
    Runner { fixes: "--write --fix --apply", ..runner("biome lint", Lint, "js") },
    runner("biome ci", Lint, "js"),
    Runner {
        fixes: "--write -w",
        valued: "--config --ignore-path",
        ..formatter("prettier", "js", "--check -c --list-different -l")
    },
    Runner { valued: "--mode -c --config", ..runner("vite build", Build, "js") },
    runner("next build", Build, "js"),
    runner("next lint", Lint, "js"),
    dotnet("dotnet test", Test),
    dotnet("dotnet build", Build),
    formatter("dotnet format", "dotnet", "--verify-no-changes"),
    Runner {
        selects: "-R -E -L --test-dir",
        narrows: "--rerun-failed",
        valued: "-j --timeout --preset",
        idle: "-N --show-only",
        ..runner("ctest", Test, "c")
    },
    Runner { selects: "--target -t", valued: "-j --parallel --config", ..runner("cmake --build", Build, "c") },
    Runner { fixes: "-i", ..formatter("clang-format", "c", "--Werror") },
    Runner {
        selects: "-e --example -t --tag",
        narrows: "--only-failures",
        valued: "-f --format --seed",
        idle: "-v --init",
        ..runner("rspec", Test, "ruby")
    },
    Runner { selects: "-n --name", ..runner("rails test", Test, "ruby") },
    Runner { selects: "--only --except", fixes: "-a -A --autocorrect", ..runner("rubocop", Lint, "ruby") },
    Runner { selects: "--filter --testsuite --group", valued: "-c", ..runner("phpunit", Test, "php") },
    Runner { selects: "--only --exclude", narrows: "--failed --stale", ..runner("mix test", Test, "elixir") },
    Runner { selects: "--filter", ..runner("swift test", Test, "swift") },
    runner("swift build", Build, "swift"),
    Runner { selects: "--name --plain-name", ..runner("flutter test", Test, "dart") },
    Runner { selects: "--name -n", ..runner("dart test", Test, "dart") },
    runner("shellcheck", Lint, "shell"),
];
