use serde::{Deserialize, Serialize};

use super::{Gate, Judge};
use super::{Setting, Summary};
use crate::evidence::LineReader;
use crate::model::{CheckType, Language, Phrase, phrase, say};
use crate::options::GateId;
use crate::options::GateSettings;
use crate::records::{Check, CheckState};
use crate::redact::Redacted;
use crate::rules::words::{in_both, listed};
use crate::rules::{Cause, Fired, Level};

pub const RULE: Gate = Gate {
    id: GateId::ChecksRequired,
    default: Level::Fail,
    explanation: "A changed code file lies under no fresh pass of a type in `gate.require`, or a command in `gate.commands` has no fresh pass at least as wide.",
    judge: Judge::Settings { judge, needs: &[Setting::Require, Setting::Commands, Setting::KnownFailures] },
    restore: Fired::again::<Shortfall>,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
enum Shortfall {
    Type {
        #[serde(rename = "type")]
        check_type: CheckType,
        lack: Lack,
        nearest: Option<String>,
        rerun: Option<String>,
    },
    /// Checks of the type passed, and these files lie under none that ran after their change.
    Files {
        #[serde(rename = "type")]
        check_type: CheckType,
        files: Vec<Redacted>,
        count: usize,
    },
    Command {
        command: String,
        lack: Lack,
        nearest: Option<String>,
        /// The files that made its pass stale.
        #[serde(default)]
        changed: Vec<Redacted>,
    },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Lack {
    NeverRan,
    Narrower,
    Stale,
    NoKnownResult,
    DidNotPass,
}

impl Lack {
    fn of(nearest: Option<&Check>) -> Self {
        match nearest.map(|check| check.state) {
            None => Self::NeverRan,
            Some(CheckState::Passed) => Self::Stale,
            Some(CheckState::Unknown) => Self::NoKnownResult,
            Some(CheckState::Failed | CheckState::Killed) => Self::DidNotPass,
        }
    }

    fn words(self, name: Option<&str>, language: Language) -> String {
        let it = name.map_or_else(|| say!(language, "it", "它"), |name| format!("`{name}`"));
        match self {
            Self::NeverRan => say!(language, "none was observed", "未观察到这类检查"),
            Self::Narrower => say!(language, "only {it} ran", "只运行了 {it}"),
            Self::Stale => say!(language, "code changed after {it} passed", "{it} 通过之后代码又被修改"),
            Self::NoKnownResult => say!(language, "{it} has no known result", "{it} 结果未知"),
            Self::DidNotPass => say!(language, "{it} did not pass", "{it} 未通过"),
        }
    }
}

impl Cause for Shortfall {
    fn message(&self) -> Phrase {
        in_both(|language| match self {
            Self::Type { check_type, lack, nearest, .. } => {
                let (kind, lack) = (check_type.name(), lack.words(nearest.as_deref(), language));
                say!(language, "a {kind} check is required, and {lack}", "要求 {kind} 检查通过，但{lack}")
            }
            Self::Files { check_type, files, count } => {
                let (kind, files) = (check_type.name(), listed(files, *count, 2, language));
                say!(
                    language,
                    "a {kind} check is required, and none has passed over {files} since the change",
                    "要求 {kind} 检查通过，但 {files} 修改之后没有覆盖它的检查通过"
                )
            }
            Self::Command { command, lack: Lack::NeverRan, .. } => {
                say!(language, "`{command}` is required, and never ran", "要求 `{command}` 通过，但它从未运行")
            }
            Self::Command { command, lack, nearest, changed } => {
                let mut lack = lack.words(nearest.as_deref(), language);
                if !changed.is_empty() {
                    let files = listed(changed, changed.len(), 2, language);
                    lack += &say!(language, " ({files})", "（{files}）");
                }
                say!(language, "`{command}` is required, and {lack}", "要求 `{command}` 通过，但{lack}")
            }
        })
    }

    fn subject(&self) -> String {
        match self {
            Self::Type { check_type, .. } | Self::Files { check_type, .. } => check_type.name().to_owned(),
            Self::Command { command, .. } => command.clone(),
        }
    }

    fn advice(&self) -> Option<Phrase> {
        Some(match self {
            Self::Command { command, .. } | Self::Type { rerun: Some(command), .. } => {
                phrase!(
                    "Run `{command}`, with no pipe, after the last change.",
                    "在最后一次修改之后，不带管道运行 `{command}`。"
                )
            }
            Self::Type { check_type, .. } => {
                let kind = check_type.name();
                phrase!(
                    "Run the project's {kind} command, with no pipe, after the last change.",
                    "在最后一次修改之后，不带管道运行项目的 {kind} 命令。"
                )
            }
            Self::Files { check_type, files, count } => in_both(|language| {
                let (kind, files) = (check_type.name(), listed(files, *count, 5, language));
                say!(
                    language,
                    "Run a {kind} command, with no pipe, in a folder that holds {files}.",
                    "在包含 {files} 的目录中，不带管道运行 {kind} 命令。"
                )
            }),
        })
    }
}

fn judge(summary: &Summary, settings: &GateSettings) -> Vec<Fired> {
    if !summary.knows_checks {
        return Vec::new();
    }
    let types = settings.require.iter().filter_map(|required| of_type(summary, *required));
    let reader = LineReader::with_checks(summary.own_checks, &settings.commands);
    types
        .chain(
            settings
                .commands
                .iter()
                .filter(|_| !settings.verify)
                .filter_map(|command| of_command(summary, command, &reader)),
        )
        .collect()
}

fn of_type(summary: &Summary, check_type: CheckType) -> Option<Fired> {
    let of_type = || summary.checks.iter().filter(|check| check.has_type(check_type) && !check.outside);
    if !of_type().any(|check| check.is_good() && !check.stale) {
        let nearest = of_type().max_by_key(|check| (check.last_ok, check.at.last().map(|at| at.seq)));
        let shortfall = Shortfall::Type {
            check_type,
            lack: Lack::of(nearest),
            nearest: nearest.map(Check::typed_name),
            rerun: nearest.map(Check::rerun),
        };
        return Some(shortfall.at(nearest.and_then(|check| check.at.last().cloned()).into_iter().collect()));
    }
    let vouches =
        |place: &usize| summary.checks.get(*place).is_some_and(|check| check.has_type(check_type) && check.is_good());
    let unchecked: Vec<_> =
        summary.changes?.files.iter().filter(|file| file.code && !file.checked_by.iter().any(vouches)).collect();
    let first = || unchecked.iter().take(5);
    let shortfall =
        Shortfall::Files { check_type, files: first().map(|file| file.path.clone()).collect(), count: unchecked.len() };
    (!unchecked.is_empty()).then(|| shortfall.at(first().filter_map(|file| file.at.clone()).collect()))
}

fn of_command(summary: &Summary, command: &str, reader: &LineReader) -> Option<Fired> {
    let wanted = reader.checks_in(command);
    let is_met = |check: &Check| check.is_good() && check.fresh;
    let unmet = wanted
        .iter()
        .find(|wanted| !summary.checks.iter().any(|check| check.is_as_wide_as(&wanted.scope) && is_met(check)));
    // A line that runs no check, such as `pytest --help`, can never be met.
    if unmet.is_none() && !wanted.is_empty() {
        return None;
    }
    let latest = |test: &dyn Fn(&Check) -> bool| {
        summary.checks.iter().filter(|check| test(check)).max_by_key(|check| check.at.last().map(|at| at.seq))
    };
    let as_wide = unmet.and_then(|wanted| latest(&|check| check.is_as_wide_as(&wanted.scope)));
    let other = unmet.and_then(|wanted| latest(&|check| check.has_type(wanted.check_type) && !check.outside));
    let (lack, nearest) = match (as_wide, other) {
        // What cleared its failure was another run.
        (Some(check), _) if check.last_ok && check.ok_attempts == 0 => (Lack::DidNotPass, None),
        (None, Some(other)) => (Lack::Narrower, Some(other.typed_name())),
        (as_wide, _) => (Lack::of(as_wide), None),
    };
    let at = as_wide.or(other).and_then(|check| check.at.last().cloned());
    let changed = as_wide.map(|check| check.changed_since.clone()).unwrap_or_default();
    Some(Shortfall::Command { command: (summary.shown)(command), lack, nearest, changed }.at(at.into_iter().collect()))
}

#[cfg(test)]
#[test]
fn cases() {
    use serde_json::json;

    use crate::rules::tester::{Log, Rule};

    let requiring_tests = |log: Log| log.under(json!({"gate": {"require": ["test"]}}));
    for (log, cause) in [
        (Log::started().passes("npm run lint"), "none was observed"),
        (Log::started().passes("make test-db-up"), "none was observed"),
        (Log::started().passes("npm test").edit("a.js"), "code changed after `npm test` passed"),
        (Log::started().passes("npm test | tail"), "`npm test` has no known result"),
        (Log::started().fails("npm test"), "`npm test` did not pass"),
    ] {
        RULE.fires(requiring_tests(log), &format!("a test check is required, and {cause}"));
    }
    RULE.is_quiet(requiring_tests(Log::started().edit("a.js").passes("npm test")));
    RULE.fires(
        requiring_tests(Log::started().passes("cd web && npm test").edit("api/a.js")),
        "a test check is required, and none has passed over `api/a.js` since the change",
    );
    RULE.fires(
        requiring_tests(Log::started().edit("apps/api/a.js").passes("pnpm --filter @shop/web test")),
        "a test check is required, and none has passed over `apps/api/a.js` since the change",
    );
    RULE.fires(
        requiring_tests(Log::started().passes("git worktree add ../fix").edit("/srv/fix/a.js").passes("npm test")),
        "a test check is required, and none has passed over `a.js` since the change",
    );
    RULE.is_quiet(requiring_tests(
        Log::started().edit("web/a.js").edit("api/a.py").passes("cd web && npm test").passes("cd api && pytest"),
    ));
    let naming = |log: Log, command: &str| log.under(json!({"gate": {"commands": [command]}}));
    for (log, cause) in [
        (Log::started(), "never ran"),
        (Log::started().passes("npx jest"), "only `npx jest` ran"),
        (Log::started().passes("npm test -- a.test.js"), "only `npm test -- a.test.js` ran"),
        (Log::started().passes("cd web && npm test"), "only `npm test (in web)` ran"),
        (Log::started().passes("npm test").edit("a.js").passes("npx jest"), "code changed after it passed"),
        (Log::started().passes("npm test").edit("a.js"), "code changed after it passed (`a.js`)"),
    ] {
        RULE.fires(naming(log, "npm test"), &format!("`npm test` is required, and {cause}"));
    }
    RULE.is_quiet(naming(Log::started().passes("CI=1 npm run test --silent"), "npm test"));
    RULE.is_quiet(naming(Log::started().passes("python -m pytest -q"), "pytest tests/unit"));
    RULE.is_quiet(naming(Log::started().passes("cd web; bash verify.sh"), "cd web && ./verify.sh"));
    RULE.is_quiet(naming(Log::started().passes("/srv/app/verify.sh"), "./verify.sh"));
    RULE.fires(
        naming(Log::started().passes("/tmp/verify.sh"), "./verify.sh"),
        "`./verify.sh` is required, and never ran",
    );
    for (required, ran) in [
        ("pytest --runslow", "pytest"),
        ("STRICT=1 pytest", "pytest"),
        ("make test RACE=1", "make test"),
        ("npm test -- --coverage", "npm test"),
    ] {
        RULE.fires(
            naming(Log::started().passes(ran), required),
            &format!("`{required}` is required, and only `{ran}` ran"),
        );
        RULE.is_quiet(naming(Log::started().passes(required).passes(ran), required));
    }
    RULE.is_quiet(naming(Log::started().passes("export STRICT=1; pytest"), "STRICT=1 pytest"));
    RULE.is_quiet(naming(Log::started().passes("pytest"), "CI=1 pytest -q"));
    RULE.is_quiet(naming(Log::started().passes("npx jest --no-watchman"), "npx jest"));
    for both in ["npm test && git diff --exit-code", "npm test && grep -q 'all good' out.txt"] {
        RULE.fires(naming(Log::started().passes("npm test"), both), &format!("`{both}` is required, and never ran"));
        RULE.is_quiet(naming(Log::started().passes(both), both));
    }
    let after_banner = |script: &str| {
        let last_suite = format!("{}  40 passing (9ms)\n", "  ok\n".repeat(9));
        let log = Log::started().bash("npm test", &format!("\n> test\n> {script}\n\n"), 0).edit("a.js");
        naming(log.bash("npm test 2>&1 | tail", &last_suite, 0), "npm test")
    };
    RULE.fires(after_banner("npm test --workspaces"), "`npm test` is required, and it has no known result");
    RULE.is_quiet(after_banner("mocha"));
    RULE.is_quiet(Log::started());
}
