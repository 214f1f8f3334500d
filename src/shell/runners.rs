//! The one table of test runners, linters, type checkers, build tools and formatters. Lists are split at spaces.

use super::summary::Format;
use crate::model::CheckType::{self, Build, Lint, Test, Typecheck};

pub struct Runner {
    /// The program, and the subcommands or the flag that must follow it.
    pub name: &'static str,
    pub check_type: CheckType,
    pub summary: Option<Format>,
    /// Flags whose value narrows the run.
    pub selects: &'static str,
    /// Flags with no value that narrow the run.
    pub narrows: &'static str,
    /// Flags that make it run more than it does by default.
    pub widens: &'static str,
    /// Flags whose value makes it a stricter or another run, which a run without them does not vouch for.
    pub varies: &'static str,
    /// With no operand it takes one package, not all.
    pub selects_packages: bool,
    /// Other flags that take a value.
    pub valued: &'static str,
    /// Flags and subcommands with which it checks nothing.
    pub idle: &'static str,
    /// Flags with which it also changes files.
    pub fixes: &'static str,
    /// For a formatter, the flags that make it only check.
    pub checks_if: Option<&'static str>,
}

const fn runner(name: &'static str, check_type: CheckType) -> Runner {
    Runner {
        name,
        check_type,
        summary: None,
        selects: "",
        narrows: "",
        widens: "",
        varies: "",
        selects_packages: false,
        valued: "",
        idle: "",
        fixes: "",
        checks_if: None,
    }
}

/// A formatter with no `fixes` writes by default.
const fn formatter(name: &'static str, checks_if: &'static str) -> Runner {
    Runner {
        checks_if: Some(checks_if),
        valued: "--config -l --line-length --edition --ignore-path",
        ..runner(name, Lint)
    }
}

const fn cargo(name: &'static str, check_type: CheckType, summary: Option<Format>) -> Runner {
    Runner {
        summary,
        selects: "-p --package --test --bin --example --bench --exclude --skip -E --filterset",
        narrows: "--lib --doc --bins --examples",
        varies: "--features -F -D --deny",
        widens: "--workspace --all --all-features --all-targets --include-ignored",
        valued: "--target --target-dir --profile -j --jobs --color --message-format --test-threads --config -Z -W -A",
        idle: "--no-run --list",
        fixes: "--fix",
        ..runner(name, check_type)
    }
}

const fn go(name: &'static str, check_type: CheckType, summary: Option<Format>) -> Runner {
    Runner {
        summary,
        selects: "-run -skip -bench",
        narrows: "-short",
        widens: "-race",
        varies: "-tags",
        selects_packages: true,
        valued: "-count -timeout -p -parallel -o -coverprofile -coverpkg -covermode -ldflags -mod",
        idle: "-c -list -n",
        ..runner(name, check_type)
    }
}

const fn dotnet(name: &'static str, check_type: CheckType) -> Runner {
    Runner {
        selects: "--filter",
        valued: "-c --configuration -v --verbosity -l --logger -f -o",
        idle: "--list-tests -t",
        ..runner(name, check_type)
    }
}

const fn tsc(name: &'static str) -> Runner {
    Runner {
        summary: Some(Format::Tsc),
        varies: "-p --project",
        widens: "--strict -b --build",
        valued: "--pretty --outDir --target --module --moduleResolution --lib --jsx",
        idle: "-v --init --showConfig --listFilesOnly --clean",
        ..runner(name, Typecheck)
    }
}

const PYTEST: Runner = Runner {
    summary: Some(Format::Pytest),
    selects: "-k -m --deselect --ignore --ignore-glob",
    narrows: "--lf --last-failed --sw --stepwise",
    varies: "--cov-fail-under",
    valued: "-p -c -o -n -W -r --tb --maxfail --timeout --durations --cov --cov-report --junitxml --junit-xml --import-mode --basetemp --capture --cov-config --reruns --asyncio-mode --log-cli-level --rootdir --color --log-level --dist",
    idle: "--collect-only --co --fixtures --markers --setup-plan --setup-only",
    ..runner("pytest", Test)
};

/// The arguments of a package script go to a runner that we cannot see, most likely one of JavaScript's.
pub const SCRIPT: Runner = Runner {
    selects: "-t -g -f --grep --fgrep --testNamePattern --testPathPattern --testPathPatterns --testPathIgnorePatterns --test-name-pattern --project --selectProjects --shard --exclude --filter -F --workspace -w",
    narrows: "-o --onlyChanged --changed --onlyFailures --findRelatedTests --test-only",
    widens: "-r --recursive --workspaces -ws",
    varies: "-c --config",
    valued: "--reporter --reporters --maxWorkers --timeout --testTimeout --loglevel --mode --env --max-warnings --ext --format --pool --require",
    idle: "--listTests --showConfig --clearCache",
    fixes: "--fix --write",
    ..runner("", Test)
};

/// Make, Maven, Gradle and the like, whose operands are targets.
pub const TARGETS: Runner = Runner {
    selects: "--tests -pl --projects -Dtest -x --exclude-task --filter --scope",
    narrows: "-DskipTests -DskipITs -Dmaven.test.skip",
    varies: "-P",
    valued: "-j -f --file -T -s -I",
    idle: "-n --just-print --list -m -Dmaven.test.failure.ignore",
    ..runner("", Build)
};

pub const RUNNERS: &[Runner] = &[
    PYTEST,
    Runner { name: "py.test", ..PYTEST },
    Runner { selects: "-k -s -p", ..runner("unittest discover", Test) },
    Runner { selects: "-k", ..runner("unittest", Test) },
    Runner { selects: "-k --tag", valued: "-v --settings --parallel", ..runner("manage.py test", Test) },
    Runner { selects: "-e -m -f", valued: "-c", idle: "-l -a list config --listenvs --notest", ..runner("tox", Test) },
    Runner { selects: "-s -k -t --session", idle: "-l --list", ..runner("nox", Test) },
    Runner {
        widens: "--strict",
        valued: "--config-file --python-version",
        selects: "-p -m --exclude",
        ..runner("mypy", Typecheck)
    },
    Runner { selects: "-p --project", ..runner("pyright", Typecheck) },
    runner("ty check", Typecheck),
    Runner { selects: "--disable --enable", valued: "--rcfile -j", ..runner("pylint", Lint) },
    Runner { selects: "--select --ignore --exclude", valued: "--max-line-length --config", ..runner("flake8", Lint) },
    formatter("ruff format", "--check --diff"),
    Runner {
        selects: "--select --ignore --exclude",
        valued: "--config --output-format",
        fixes: "--fix",
        ..runner("ruff check", Lint)
    },
    Runner { idle: "rule config linter clean server analyze version help", fixes: "--fix", ..runner("ruff", Lint) },
    formatter("black", "--check"),
    formatter("isort", "--check --check-only -c"),
    cargo("cargo test", Test, Some(Format::CargoTest)),
    cargo("cargo t", Test, Some(Format::CargoTest)),
    cargo("cargo nextest run", Test, None),
    cargo("cargo clippy", Lint, Some(Format::CargoBuild)),
    cargo("cargo check", Typecheck, Some(Format::CargoBuild)),
    cargo("cargo build", Build, Some(Format::CargoBuild)),
    formatter("cargo fmt", "--check"),
    formatter("rustfmt", "--check"),
    go("go test", Test, Some(Format::Go)),
    go("go vet", Lint, None),
    go("go build", Build, None),
    go("staticcheck", Lint, None),
    Runner { valued: "-c --config --timeout", fixes: "--fix", ..runner("golangci-lint run", Lint) },
    formatter("go fmt", ""),
    // It exits 0 whatever it finds, so it is never a check.
    Runner { fixes: "-w", valued: "", ..formatter("gofmt", "") },
    Runner {
        name: "jest",
        summary: Some(Format::Jest),
        idle: "-v --init --listTests --showConfig --clearCache",
        ..SCRIPT
    },
    Runner { name: "vitest run", summary: Some(Format::Vitest), ..SCRIPT },
    Runner { name: "vitest", summary: Some(Format::Vitest), idle: "-v init list bench", ..SCRIPT },
    Runner {
        name: "mocha",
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
        ..runner("node --test", Test)
    },
    Runner { summary: Some(Format::NodeTest), selects: "--test-name-pattern", ..runner("tsx --test", Test) },
    Runner { name: "playwright test", idle: "--list", ..SCRIPT },
    Runner { selects: "--spec", valued: "--browser", ..runner("cypress run", Test) },
    Runner { selects: "--filter", ..runner("deno test", Test) },
    runner("deno lint", Lint),
    runner("deno check", Typecheck),
    tsc("tsc"),
    tsc("vue-tsc"),
    runner("svelte-check", Typecheck),
    Runner {
        summary: Some(Format::Eslint),
        varies: "--max-warnings",
        valued: "-c --config --ext -f --format",
        selects: "--ignore-pattern --rule",
        idle: "-v --init --print-config --env-info",
        fixes: "--fix",
        ..runner("eslint", Lint)
    },
    Runner { valued: "-c --config -D -W -A", fixes: "--fix", ..runner("oxlint", Lint) },
    Runner { fixes: "--fix", ..runner("stylelint", Lint) },
    Runner { fixes: "--write --fix", ..formatter("biome format", "*") },
    Runner { fixes: "--write --fix --apply", ..runner("biome check", Lint) },
    Runner { fixes: "--write --fix --apply", ..runner("biome lint", Lint) },
    runner("biome ci", Lint),
    Runner {
        fixes: "--write -w",
        valued: "--config --ignore-path",
        ..formatter("prettier", "--check -c --list-different -l")
    },
    Runner { valued: "--mode -c --config", ..runner("vite build", Build) },
    runner("next build", Build),
    runner("next lint", Lint),
    dotnet("dotnet test", Test),
    dotnet("dotnet build", Build),
    formatter("dotnet format", "--verify-no-changes"),
    Runner {
        selects: "-R -E -L --test-dir",
        narrows: "--rerun-failed",
        valued: "-j --timeout --preset",
        idle: "-N --show-only",
        ..runner("ctest", Test)
    },
    Runner { selects: "--target -t", valued: "-j --parallel --config", ..runner("cmake --build", Build) },
    Runner { fixes: "-i", ..formatter("clang-format", "--Werror") },
    Runner {
        selects: "-e --example -t --tag",
        narrows: "--only-failures",
        valued: "-f --format --seed",
        idle: "-v --init",
        ..runner("rspec", Test)
    },
    Runner { selects: "-n --name", ..runner("rails test", Test) },
    Runner { selects: "--only --except", fixes: "-a -A --autocorrect", ..runner("rubocop", Lint) },
    Runner { selects: "--filter --testsuite --group", valued: "-c", ..runner("phpunit", Test) },
    Runner { selects: "--only --exclude", narrows: "--failed --stale", ..runner("mix test", Test) },
    Runner { selects: "--filter", ..runner("swift test", Test) },
    runner("swift build", Build),
    Runner { selects: "--name --plain-name", ..runner("flutter test", Test) },
    Runner { selects: "--name -n", ..runner("dart test", Test) },
    runner("shellcheck", Lint),
    Runner { valued: "--hook-stage -c", selects: "--files", ..runner("pre-commit run", Lint) },
    Runner { name: "hatch test", ..PYTEST },
    Runner { name: "react-scripts test", summary: Some(Format::Jest), ..SCRIPT },
    runner("react-scripts build", Build),
    Runner { selects: "--include", valued: "--browsers", ..runner("ng test", Test) },
    Runner { valued: "-c --configuration", ..runner("ng build", Build) },
    Runner { fixes: "--fix", ..runner("ng lint", Lint) },
    Runner { selects: "-m --match", ..runner("ava", Test) },
    Runner { valued: "--format --junitfile -count -timeout", ..go("gotestsum", Test, None) },
    Runner { selects: "--test_filter", valued: "--config", ..runner("bazel test", Test) },
    Runner { valued: "--config", ..runner("bazel build", Build) },
    Runner { selects: "--suite", idle: "--list", ..runner("meson test", Test) },
    Runner { selects: "--filter --testsuite --group", ..runner("artisan test", Test) },
    Runner { selects: "--filter --testsuite --group", ..runner("pest", Test) },
];
