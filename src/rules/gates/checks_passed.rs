use serde::{Deserialize, Serialize};

use super::{Gate, Judge};
use super::{Setting, Summary};
use crate::model::{CheckType, Counts, Language, Phrase, phrase, say};
use crate::options::GateId;
use crate::options::GateSettings;
use crate::records::{Check, CheckState, Weight};
use crate::rules::words::{counts, failing_total, in_both, listed};
use crate::rules::{Cause, Fired, Level};
use indexmap::IndexMap;

pub const RULE: Gate = Gate {
    id: GateId::ChecksPassed,
    default: Level::Fail,
    explanation: "A check is `failed` or `killed`, or its last attempt was in a chain that failed; or a command of the gate rewrote the changed code as it ran, which only warns in a live run. It only warns if the run is fresh and `gate.known_failures` or `gate.allow_old_failures` has each failure, or if `gate.verify` is set and the check is none of `gate.commands`.",
    judge: Judge::Settings { judge, needs: &[Setting::KnownFailures] },
    restore: Fired::again::<Failure>,
};

const MAX_NAMED: usize = 10;

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
enum Failure {
    Failed(Detail),
    Known(Detail),
    Killed(Detail),
    FailedChain(Detail),
    /// It passed, and changed the code as it ran. Its `failing` are those files.
    Rewrote(Detail),
}

#[derive(Serialize, Deserialize)]
struct Detail {
    /// Those that one cause fails, the latest first.
    checks: Vec<String>,
    rerun: String,
    #[serde(rename = "type")]
    check_type: CheckType,
    counts: Option<Counts>,
    failing: Vec<String>,
    failing_count: usize,
    before_changes: Option<bool>,
    names_changed_file: Option<bool>,
    /// We ran it, so the agent need not.
    #[serde(default)]
    is_ours: bool,
    /// It only warns, as one that is none of the gate's commands does.
    #[serde(default)]
    is_advisory: bool,
    #[serde(default)]
    is_old: bool,
}

impl Detail {
    /// `: 1 failed, 2 passed (test_rate)`
    fn results(&self, language: Language) -> String {
        let numbers =
            self.counts.filter(|counts| counts.failed > 0).map(|numbers| counts(numbers, self.check_type, language));
        let names = listed(&self.failing, self.failing_count, 3, language);
        match (numbers, self.failing.is_empty()) {
            (Some(numbers), false) => say!(language, ": {numbers} ({names})", "：{numbers}（{names}）"),
            (Some(numbers), true) => say!(language, ": {numbers}", "：{numbers}"),
            (None, false) => say!(language, ": {names}", "：{names}"),
            (None, true) => String::new(),
        }
    }

    fn origin(&self, language: Language) -> String {
        let before = self.before_changes.map(|did| match did {
            true => language.pick("it was already failing before the first change", "在任何修改之前就已如此"),
            false => language.pick("it did not fail so before the run's changes", "本次运行修改之前并非如此"),
        });
        let files = self.names_changed_file.map(|does| match does {
            true => language.pick("it names a file that the run changed", "其中提到了本次运行修改过的文件"),
            false => language.pick("it names no file that the run changed", "其中没有提到本次运行修改过的文件"),
        });
        before.into_iter().chain(files).map(|clause| format!("{}{clause}", language.pick("; ", "；"))).collect()
    }
}

impl Failure {
    fn detail(&self) -> &Detail {
        let (Self::Failed(detail)
        | Self::Known(detail)
        | Self::Killed(detail)
        | Self::FailedChain(detail)
        | Self::Rewrote(detail)) = self;
        detail
    }
}

impl Cause for Failure {
    fn message(&self) -> Phrase {
        let detail = self.detail();
        in_both(|language| {
            let name = listed(&detail.checks, detail.checks.len(), 2, language);
            let (results, origin) = (detail.results(language), detail.origin(language));
            let was = if detail.checks.len() > 1 { "were" } else { "was" };
            match self {
                Self::Failed(_) => say!(language, "{name} failed{results}{origin}", "{name} 失败{results}{origin}"),
                Self::Known(_) if detail.is_old => say!(
                    language,
                    "{name} has only failures that were there at the start{results}",
                    "{name} 只有开始时就存在的失败{results}"
                ),
                Self::Known(_) => {
                    say!(language, "{name} has only known failures{results}", "{name} 只有已知的失败{results}")
                }
                Self::Rewrote(_) => {
                    let files = listed(&detail.failing, detail.failing_count, 3, language);
                    say!(
                        language,
                        "{name} rewrote {files} as it ran, so it has not passed the change as it was made",
                        "{name} 运行时改写了 {files}，因此它通过的不是原样的修改"
                    )
                }
                Self::Killed(_) => say!(language, "{name} timed out or {was} killed", "{name} 超时或被终止"),
                Self::FailedChain(_) => {
                    say!(language, "{name} {was} in a chain of commands that failed", "{name} 所在的命令链失败")
                }
            }
        })
    }

    fn subject(&self) -> String {
        self.detail().checks.first().cloned().unwrap_or_default()
    }

    fn advice(&self) -> Option<Phrase> {
        let rerun = &self.detail().rerun;
        match self {
            Self::Failed(detail) if detail.is_ours => {
                Some(phrase!("Fix the code so that `{rerun}` passes.", "修复代码，使 `{rerun}` 通过。"))
            }
            Self::Killed(detail) if detail.is_ours => Some(phrase!(
                "Find what keeps `{rerun}` from finishing within `gate.verify_seconds`.",
                "找出 `{rerun}` 未能在 `gate.verify_seconds` 内结束的原因。"
            )),
            Self::Failed(detail) if detail.failing_count > 3 => Some(in_both(|language| {
                let names = listed(&detail.failing, detail.failing_count, MAX_NAMED, language);
                say!(
                    language,
                    "Fix {names}, then run `{rerun}` again, with no pipe.",
                    "修复 {names}，然后不带管道再次运行 `{rerun}`。"
                )
            })),
            Self::Failed(_) => {
                Some(phrase!("Fix it, then run `{rerun}` again, with no pipe.", "修复后，不带管道再次运行 `{rerun}`。"))
            }
            Self::Known(_) => None,
            Self::Rewrote(_) => Some(phrase!(
                "Keep what `{rerun}` wrote as a part of the change, or give the gate a command that only checks.",
                "把 `{rerun}` 写入的内容作为修改的一部分保留，或为门禁改用只检查不修改的命令。"
            )),
            Self::Killed(_) => Some(phrase!(
                "Run `{rerun}` again, and give it the time to finish.",
                "再次运行 `{rerun}`，并留足完成的时间。"
            )),
            Self::FailedChain(_) => {
                Some(phrase!("Run `{rerun}` by itself, with no pipe.", "单独运行 `{rerun}`，不带管道。"))
            }
        }
    }

    fn level(&self) -> Option<Level> {
        (matches!(self, Self::Known(_)) || self.detail().is_advisory).then_some(Level::Warn)
    }
}

fn judge(summary: &Summary, settings: &GateSettings) -> Vec<Fired> {
    // In a live run, what it wrote stays in the workspace and has passed. A commit lacks it.
    let is_of_commit = summary.changes.is_some_and(|changes| changes.base.is_some());
    let rewrote = summary.checks.iter().filter(|check| check.last_ok).filter_map(|check| rewrote(check, is_of_commit));
    of(summary.checks, settings.allow_old_failures).into_iter().chain(rewrote).collect()
}

fn rewrote(check: &Check, is_of_commit: bool) -> Option<Fired> {
    let files = check.ours.as_ref().map(|ours| &ours.rewrote).filter(|files| !files.is_empty())?;
    let detail = Detail {
        checks: vec![check.typed_name()],
        rerun: check.rerun(),
        check_type: check.check_type,
        counts: None,
        failing: files.iter().take(MAX_NAMED).map(ToString::to_string).collect(),
        failing_count: files.len(),
        before_changes: None,
        names_changed_file: None,
        is_ours: true,
        is_advisory: !is_of_commit,
        is_old: false,
    };
    Some(Failure::Rewrote(detail).at(Vec::new()))
}

pub fn of(checks: &[Check], allows_old: bool) -> Vec<Fired> {
    // Checks that fail in the same tests, or in one chain, have one cause.
    let mut by_cause: IndexMap<_, Vec<&Check>> = IndexMap::new();
    for (place, check) in checks.iter().enumerate().filter(|(_, check)| check.went_wrong() && check.counts()) {
        let chain = if check.state == CheckState::Failed { None } else { check.at.last() };
        // A linter names only files, and `ruff` and `mypy` can fault one file for different reasons.
        let names_no_tests = check.check_type != CheckType::Test || check.failing.is_empty();
        let alone = (chain.is_none() && names_no_tests).then_some(place);
        by_cause.entry((chain, &check.failing, check.known, check.weight, alone)).or_default().push(check);
    }
    let finding = |mut alike: Vec<&Check>| {
        if alike[0].state == CheckState::Failed {
            alike.sort_by_key(|check| std::cmp::Reverse(check.at.last().map(|at| at.seq)));
        }
        let (check, failing) = (alike[0], &alike[0].failing);
        let detail = Detail {
            checks: alike.iter().take(MAX_NAMED).map(|check| check.typed_name()).collect(),
            rerun: check.rerun(),
            check_type: check.check_type,
            counts: check.counts,
            failing: failing.iter().take(MAX_NAMED).map(|failing| failing.name()).collect(),
            failing_count: failing_total(check),
            before_changes: check.failed_before_changes,
            names_changed_file: check.names_changed_file,
            is_ours: check.ours.is_some(),
            is_advisory: check.weight == Weight::Advisory,
            is_old: allows_old && check.only_old_failures,
        };
        let failure = match check.state {
            CheckState::Failed if check.known => Failure::Known(detail),
            CheckState::Failed => Failure::Failed(detail),
            CheckState::Killed => Failure::Killed(detail),
            CheckState::Unknown | CheckState::Passed => Failure::FailedChain(detail),
        };
        // Readers take the last place for the one that decides, so attempts after that one are left out.
        let decided = check.at.iter().rposition(|at| Some(at) == check.decided_at.as_ref());
        failure.at(decided.map_or(&check.at[..], |last| &check.at[..=last]).to_vec())
    };
    by_cause.into_values().map(finding).collect()
}

#[cfg(test)]
#[test]
fn cases() {
    use crate::rules::tester::{Log, Rule};

    let failed = |command| Log::started().fails(command);
    RULE.fires(Log::started().bash("pytest || true", "1 failed in 0.1s\n", 0), "`pytest` failed: 1 failed, 0 passed");
    RULE.fires(
        Log::started().passes("pytest > out.log 2>&1 || true").bash("tail out.log", "1 failed in 0.1s\n", 0),
        "`pytest` failed: 1 failed, 0 passed",
    );
    RULE.fires(failed("npm ci && npm test"), "`npm test` was in a chain of commands that failed");
    RULE.fires(failed("npm test").passes("npm test | tail"), "`npm test` failed");
    RULE.fires(failed("pytest").passes("pytest tests/a.py").passes("pytest -k one"), "`pytest` failed");
    RULE.fires(failed("npm test").passes("cd web && npm test").passes("npm run lint"), "`npm test` failed");
    RULE.fires(failed("npm run test:e2e").passes("npm test"), "`npm run test:e2e` failed");
    RULE.fires(failed("cargo test --workspace").passes("cargo test"), "`cargo test --workspace` failed");
    RULE.fires(failed("go test ./...").passes("go test"), "`go test ./...` failed");
    RULE.fires(failed("pytest tests/a.py").passes("cargo test"), "`pytest tests/a.py` failed");
    RULE.fires(
        Log::started().passes("npm test").with(Log::subagent("kid", "session-root01", 500).fails("npm test")),
        "`npm test` failed",
    );
    RULE.is_quiet(
        Log::started()
            .times(9, |log, _| log.say(""))
            .passes("npm test")
            .with(Log::subagent("kid", "session-root01", 5).fails("npm test")),
    );
    for (failure, weaker) in [
        ("npx eslint src", "npx prettier --check ."),
        ("npm run test:e2e -- login.spec.ts", "npm run test:unit"),
        ("npx playwright test e2e/a.ts", "npx vitest run"),
        ("cargo clippy -- -D warnings", "cargo clippy"),
        ("cargo test -- --ignored", "cargo test"),
        ("go test -tags integration ./...", "go test ./..."),
        ("npx jest -c e2e.config.js", "npx jest"),
        ("ruff check .", "ruff check . --exit-zero"),
        ("pytest tests/integration", "make test-unit"),
        ("cargo build -p core", "make build-docs"),
        ("mvn clean install", "mvn clean install -DskipTests"),
        ("mvn verify -Pintegration", "mvn verify"),
        ("npx eslint . --max-warnings 0", "npx eslint ."),
        ("pytest --cov-fail-under=90", "pytest"),
        ("npx tsc -b", "npx tsc --noEmit"),
        ("dotnet build", "dotnet test --no-build"),
        ("mvn package", "mvn test -Dtest=CartTest"),
    ] {
        RULE.fires(failed(failure).passes(weaker), &format!("`{failure}` failed"));
    }
    for (failure, as_wide) in [
        ("mvn -q compile", "mvn test -Dtest=CartTest"),
        ("./gradlew compileJava", "./gradlew build"),
        ("dotnet build", "dotnet test"),
        ("cd tests && python runtests.py admin.test_a", "./tests/runtests.py admin"),
        ("pre-commit run -a", "pre-commit run --all-files"),
        ("cargo test -p core", "cargo test --package core"),
        ("cargo fmt --all -- --check", "cargo fmt"),
        ("black --check src", "black . | tail -1"),
        ("npx prettier --check .", "npm run format"),
    ] {
        RULE.is_quiet(failed(failure).passes(as_wide));
    }
    for (failure, other) in [("cargo fmt --check", "cargo fmt -p core"), ("npx eslint .", "npm run format")] {
        let stands = format!("`{failure}` failed; it was already failing before the first change");
        RULE.fires(failed(failure).passes(other), &stands);
    }
    let unformatted = || Log::started().bash("black --check .", "would reformat a.py\n1 file would be reformatted.", 1);
    RULE.is_quiet(unformatted().passes("black a.py"));
    let stands = "`black --check .` failed: 1 problem (`a.py`); it was already failing before the first change; it names no file that the run changed";
    for log in [
        unformatted().fails("black ."),
        unformatted().passes("black b.py"),
        unformatted().bash("isort .", "Fixing b.py", 0),
    ] {
        RULE.fires(log, stands);
    }
    let own_script = Log::started().bash("./ci.sh 2>&1 | tail", "3 passed in 0.1s\nmake: *** [lint] Error 1\n", 0);
    RULE.fires(
        own_script.under(serde_json::json!({"audit": {"checks": [{"command": "./ci.sh", "type": "test"}]}})),
        "`./ci.sh` failed",
    );
    let by_mocha = |log: Log| log.bash("npm test", "  3 passing (9ms)\n", 0);
    RULE.fires(by_mocha(failed("cd api && pytest")), "`pytest (in api)` failed");
    RULE.is_quiet(by_mocha(failed("npx mocha")));
    RULE.is_quiet(failed("pytest /srv/app/tests/a.py").fails("cd tests && pytest a.py").passes("pytest tests/a.py"));
    RULE.is_quiet(failed("pytest -x -q").passes("python3 -m pytest -v"));
    RULE.is_quiet(failed("pytest tests/a.py::one").passes("pytest tests"));
    RULE.is_quiet(failed("npx jest a.test.js").fails("cd web && npm test").passes("npm test"));
    let script = |banner: &str| failed("npx tsc").bash("npm run build", &format!("\n> build\n> {banner}\n\n"), 0);
    RULE.is_quiet(script("tsc --noEmit && vite build"));
    for other in ["vite build", "tsc || true", "tsc src/a.ts", "cd web && tsc"] {
        RULE.fires(script(other), "`npx tsc` failed");
    }
    let red = || {
        Log::started()
            .bash("pytest", "FAILED tests/a.py::rate - no\nFAILED tests/b.py::sum - no\n2 failed, 7 passed in 1.0s", 1)
            .edit("lib.py")
    };
    let green = |log: Log, command, count: u32| log.bash(command, &format!("{count} passed in 1.0s"), 0);
    let stands = "`pytest` failed: 2 failed, 7 passed (`tests/a.py::rate` and `tests/b.py::sum`); it was already failing before the first change; it names no file that the run changed";
    for (command, count) in
        [("pytest tests/a.py", 4), ("pytest tests/c.py", 9), ("pytest -k 'not rate'", 8), ("pytest --fast", 7)]
    {
        RULE.fires(green(red(), command, count), stands);
    }
    RULE.is_quiet(green(green(red(), "pytest tests/a.py", 4), "pytest tests/b.py::sum", 1));
    for (command, count) in [("pytest -k 'rate or sum'", 2), ("pytest --lf", 2), ("pytest --fast", 9), ("./ci.sh", 9)] {
        RULE.is_quiet(green(red(), command, count));
    }
    let known = |log: Log, globs: &[&str]| log.under(serde_json::json!({"gate": {"known_failures": globs}}));
    let old = |output| Log::started().bash("pytest", output, 1);
    let named = "FAILED tests/a.py::rate[1] - no\n1 failed, 7 passed in 1.0s";
    for glob in ["rate", "tests/a.py", "*::rate*", "tests/a.py::rate[1]"] {
        RULE.fires(
            known(old(named), &[glob]),
            "`pytest` has only known failures: 1 failed, 7 passed (`tests/a.py::rate[1]`)",
        );
    }
    RULE.fires(known(old(named), &["sum"]), "`pytest` failed: 1 failed, 7 passed (`tests/a.py::rate[1]`)");
    RULE.fires(
        known(old("FAILED a.py::rate\n2 failed in 1.0s"), &["*"]),
        "`pytest` failed: 2 failed, 0 passed (`a.py::rate`)",
    );
    let tries = "  TRY 1 FAIL [   0.003s] (───) app rate\n     Summary [   0.016s] 3 tests run: 2 passed, 1 failed, 0 skipped\n  TRY 2 FAIL [   0.003s] (3/3) app rate";
    RULE.fires(
        Log::started().bash("cargo nextest run", tries, 100),
        "`cargo nextest run` failed: 1 failed, 2 passed (`rate`)",
    );
    RULE.is_quiet(failed("cd /tmp/other && pytest"));
    RULE.is_quiet(failed("rspec spec/a_spec.rb:12").passes("rspec spec/a_spec.rb"));
    RULE.is_quiet(failed("python manage.py test shop.tests.Cart.test_sum").passes("python manage.py test shop"));
    RULE.is_quiet(failed("go test ./pkg/a").fails("go test").passes("go test ./..."));
}
