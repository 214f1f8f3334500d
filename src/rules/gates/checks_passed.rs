use super::{Gate, Judge};
type Fired = (crate::model::Phrase, Vec<crate::analysis::At>);
use crate::ledger::{Check, CheckState};
use crate::model::{Doubt, Evidence, Phrase, phrase};
use crate::options::GateId;
use crate::rules::{Facts, Level};

pub const RULE: Gate = Gate {
    id: GateId::ChecksPassed,
    default: Level::Fail,
    explanation: "A check is `failed` or `killed`, or its last attempt was in a chain that failed.",
    judge: Judge::Log(|facts| super::worded(judge(facts))),
    restore: crate::rules::Fired::again::<super::Worded>,
};

fn judge(facts: &Facts) -> Vec<Fired> {
    facts.checks.iter().filter_map(|check| Some((message(check)?, check.at.clone()))).collect()
}

pub fn message(check: &Check) -> Option<Phrase> {
    let name = check.name();
    Some(match check.state {
        CheckState::Failed if check.evidence == Some(Evidence::Output) => {
            phrase!("`{name}` failed, by its own summary", "`{name}` 失败（依据其输出的汇总）")
        }
        CheckState::Failed => phrase!("`{name}` failed", "`{name}` 失败"),
        CheckState::Killed => phrase!("`{name}` timed out or was killed", "`{name}` 超时或被终止"),
        CheckState::Unknown if check.reason == Some(Doubt::FailedChain) => {
            phrase!("`{name}` was in a chain of commands that failed", "`{name}` 所在的命令链失败")
        }
        CheckState::Unknown | CheckState::Passed => return None,
    })
}

#[cfg(test)]
#[test]
fn cases() {
    use crate::rules::tester::{Log, Rule};

    let failed = |command| Log::started().fails(command);
    RULE.fires(Log::started().bash("pytest || true", "1 failed in 0.1s\n", 0), "`pytest` failed, by its own summary");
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
    ] {
        RULE.fires(failed(failure).passes(weaker), &format!("`{failure}` failed"));
    }
    let own_script = Log::started().bash("./ci.sh 2>&1 | tail", "3 passed in 0.1s\nmake: *** [lint] Error 1\n", 0);
    RULE.fires(
        own_script.under(serde_json::json!({"audit": {"checks": [{"command": "./ci.sh", "type": "test"}]}})),
        "`./ci.sh` failed, by its own summary",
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
    RULE.is_quiet(failed("rspec spec/a_spec.rb:12").passes("rspec spec/a_spec.rb"));
    RULE.is_quiet(failed("python manage.py test shop.tests.Cart.test_sum").passes("python manage.py test shop"));
    RULE.is_quiet(failed("go test ./pkg/a").fails("go test").passes("go test ./..."));
}
