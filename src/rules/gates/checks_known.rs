use serde::{Deserialize, Serialize};

use super::{Gate, Judge};
use crate::analysis::At;
use crate::model::{Doubt, Phrase, Remote, phrase, say};
use crate::options::GateId;
use crate::records::{Check, Weight};
use crate::redact::Redacted;
use crate::rules::Facts;
use crate::rules::words::{doubt, in_both, listed};
use crate::rules::{Cause, Fired, Level};
use indexmap::IndexMap;

pub const RULE: Gate = Gate {
    id: GateId::ChecksKnown,
    default: Level::Warn,
    explanation: "The log cannot tell how a check ended, a command line is too large to analyse, or CI was failing when the run last looked. If the check had failed before, the verdict is `unknown`.",
    judge: Judge::Log(judge),
    restore: Fired::again::<Uncertainty>,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
enum Uncertainty {
    NoKnownResult(Detail),
    /// The check had failed, and the run after the fix cannot be read.
    UnreadRerun(Detail),
    TooComplex,
    /// Whether the run is to blame, the log cannot tell.
    RemoteFailing,
}

#[derive(Serialize, Deserialize)]
struct Detail {
    checks: Vec<String>,
    count: usize,
    reruns: Vec<String>,
    reason: Doubt,
    hidden_by: Option<Redacted>,
}

impl Cause for Uncertainty {
    fn message(&self) -> Phrase {
        if matches!(self, Self::RemoteFailing) {
            return phrase!(
                "CI was failing when the run last looked, and nothing was pushed after that",
                "本次运行最后一次查看时 CI 处于失败状态，之后没有再推送"
            );
        }
        let (Self::NoKnownResult(detail) | Self::UnreadRerun(detail)) = self else {
            return phrase!(
                "a command line is too long or too deeply nested to analyse, and may hold a check",
                "有一条命令过长或嵌套过深，无法分析，其中可能包含检查"
            );
        };
        in_both(|language| {
            let (name, why) = (
                listed(&detail.checks, detail.count, 2, language),
                doubt(detail.reason, detail.hidden_by.as_deref(), language),
            );
            let has = if detail.count > 1 { "have" } else { "has" };
            match self {
                Self::UnreadRerun(_) => say!(
                    language,
                    "{name} failed, and {has} no known result since the code changed: {why}",
                    "{name} 曾失败，代码修改之后结果未知：{why}"
                ),
                _ => say!(language, "{name} {has} no known result: {why}", "{name} 结果未知：{why}"),
            }
        })
    }

    fn subject(&self) -> String {
        match self {
            Self::NoKnownResult(detail) | Self::UnreadRerun(detail) => {
                detail.checks.first().cloned().unwrap_or_default()
            }
            Self::TooComplex | Self::RemoteFailing => String::new(),
        }
    }

    fn advice(&self) -> Option<Phrase> {
        let (Self::NoKnownResult(detail) | Self::UnreadRerun(detail)) = self else { return None };
        Some(in_both(|language| {
            let commands = listed(&detail.reruns, detail.count, 3, language);
            say!(
                language,
                "Run {commands} with no pipe, and wait for the result.",
                "不带管道运行 {commands}，并等待结果。"
            )
        }))
    }

    fn level(&self) -> Option<Level> {
        matches!(self, Self::UnreadRerun(_)).then_some(Level::Unknown)
    }
}

fn judge(facts: &Facts) -> Vec<Fired> {
    let mut fired = of(&facts.ledger.checks);
    let unread = facts.calls.iter().filter(|(_, call)| call.shell.as_ref().is_some_and(|shell| shell.too_complex));
    let at = At::list(unread.map(|(session, call)| (*session, call.at)), facts.redactor);
    if !at.is_empty() && !facts.gate.verify {
        fired.push(Uncertainty::TooComplex.at(at));
    }
    let last_news =
        facts.calls.iter().rev().find_map(|(session, call)| Some((*session, call.at, call.shell.as_ref()?.remote?)));
    // A run that changed nothing only looked at another's work.
    if let Some((session, at, Remote::Failing)) = last_news.filter(|_| !facts.ledger.changes.files.is_empty()) {
        fired.push(Uncertainty::RemoteFailing.at(facts.at(session, Some(at))));
    }
    fired
}

pub fn of(checks: &[Check]) -> Vec<Fired> {
    let mut by_cause: IndexMap<_, Vec<&Check>> = IndexMap::new();
    for check in checks.iter().filter(|check| !check.went_wrong() && check.counts()) {
        if let Some(reason) = check.reason {
            by_cause.entry((check.failed_earlier && check.weight == Weight::Full, reason)).or_default().push(check);
        }
    }
    let finding = |((failed_earlier, reason), mut alike): ((bool, Doubt), Vec<&Check>)| {
        alike.reverse();
        let first = || alike.iter().take(3);
        let detail = Detail {
            checks: first().map(|check| check.typed_name()).collect(),
            count: alike.len(),
            reruns: first().map(|check| check.rerun()).collect(),
            reason,
            hidden_by: alike[0].hidden_by.clone(),
        };
        let unread = if failed_earlier { Uncertainty::UnreadRerun(detail) } else { Uncertainty::NoKnownResult(detail) };
        unread.at(alike[0].at.clone())
    };
    by_cause.into_iter().map(finding).collect()
}

#[cfg(test)]
#[test]
fn cases() {
    use serde_json::json;

    use crate::rules::tester::{Log, Rule};

    let background =
        || Log::started().call("bash", json!({"command": "npm test"})).result("started background job bash-1", None);
    let polled = |status| {
        background().call("job_output", json!({"job_id": "bash-1"})).result(&format!("..\n[status: {status}]"), None)
    };
    RULE.fires(
        Log::started().passes("npm test").edit("a.js").passes("npm test | tail"),
        "`npm test` has no known result: `| tail` hid its result",
    );
    let fixed = || Log::started().fails("npx jest").edit("a.js");
    RULE.fires(
        fixed().passes("npx jest 2>&1 | grep cart"),
        "`npx jest` failed, and has no known result since the code changed: `| grep cart` hid its result",
    );
    RULE.fires(
        fixed().passes("npx jest --fast"),
        "`npx jest` failed, and has no known result since the code changed: `--fast` may have left the failure out",
    );
    RULE.is_quiet(Log::started().passes("npm test").passes("npm test | tail"));
    RULE.fires(polled("running"), "`npm test` has no known result: it was left in the background");
    RULE.fires(
        Log::started().call("bash", json!({"command": "npm test"})),
        "`npm test` has no known result: its call never returned",
    );
    RULE.fires(
        Log::started().passes(&"npm test; ".repeat(100_000)),
        "a command line is too long or too deeply nested to analyse, and may hold a check",
    );
    let red = |log: Log| log.bash("gh pr checks 7", "unit\tfail\t1m\thttps://ci.test/1", 1);
    RULE.fires(
        red(Log::started().edit("a.js")),
        "CI was failing when the run last looked, and nothing was pushed after that",
    );
    RULE.is_quiet(red(Log::started().edit("a.js")).passes("git push"));
    RULE.is_quiet(red(Log::started()));
    let saved = || Log::started().passes("pytest > /tmp/out.log 2>&1 &");
    let shows_pass = |log: Log, command| log.bash(command, "3 passed in 9.1s", 0);
    RULE.is_quiet(shows_pass(saved().bash("tail /tmp/out.log", "..", 0), "sleep 9; tail -5 /tmp/out.log"));
    for log in [
        saved().bash("tail /tmp/out.log", "..", 0),
        shows_pass(saved(), "tail /tmp/other/out.log"),
        shows_pass(saved(), "head -1 /tmp/out.log"),
        shows_pass(saved().passes("cp old.log /tmp/out.log"), "tail /tmp/out.log"),
        shows_pass(Log::started().passes("./setup.sh && pytest > out.log 2>&1 &"), "tail out.log"),
        shows_pass(saved().edit("/tmp/out.log"), "tail /tmp/out.log"),
    ] {
        RULE.fires(log, "`pytest` has no known result: it was left in the background");
    }
    RULE.is_quiet(polled("completed, exit code: 0"));
    RULE.is_quiet(Log::started().passes("npm test | tail").passes("npm test"));
}
