//! How each of the agent's checks stands at the end.

use std::cmp::Reverse;

use crate::model::{CheckType, Language, grouped, say};
use crate::records::{Check, CheckState, Effect, Weight};
use crate::render::words::{self, Tone};
use crate::report::Report;

pub struct CheckRow<'a> {
    pub check: &'a Check,
    pub tone: Tone,
    pub state: &'static str,
    /// Its counts, its doubt or what cleared it, and how often it ran. Code is between backticks.
    pub facts: Vec<String>,
    pub failing: Vec<String>,
    /// How many more failed than `failing` names.
    pub unlisted: usize,
    /// Of a failure that stands.
    pub output: Option<&'a str>,
}

/// A check did not pass itself, and a wider run passed in its place.
#[derive(Clone, Copy)]
pub struct Clearing<'a> {
    /// Otherwise its result was not known.
    pub had_failed: bool,
    pub by: &'a str,
}

impl<'a> Clearing<'a> {
    pub fn of(check: &'a Check) -> Option<Self> {
        let history = &check.history;
        let deciding =
            history.iter().rfind(|entry| Some(&entry.at) == check.decided_at.as_ref() && entry.effect.sets_state())?;
        let own = history.iter().rev().filter(|entry| entry.effect == Effect::Decided).map(|entry| entry.state);
        let since_own_pass: Vec<_> = own.take_while(|state| *state != CheckState::Passed).collect();
        let is_cleared = check.last_ok && deciding.effect.clears() && !since_own_pass.is_empty();
        let had_failed = since_own_pass.iter().any(|state| *state != CheckState::Unknown);
        Some(Self { had_failed, by: deciding.command.as_deref().filter(|_| is_cleared)? })
    }
}

pub fn rows(report: &Report, language: Language) -> Vec<CheckRow<'_>> {
    let mut checks: Vec<_> = report.checks.iter().rev().filter(|check| check.ours.is_none()).collect();
    checks.sort_by_cached_key(|check| {
        let is_cleared = Clearing::of(check).is_some();
        let size = Reverse(check.counts.map(|counts| counts.ran()));
        (!check.counts(), !check.went_wrong(), check.last_ok, is_cleared, !check.stale, check.check_type, size)
    });
    checks.into_iter().map(|check| row(check, language)).collect()
}

fn row(check: &Check, language: Language) -> CheckRow<'_> {
    let (tone, state) = words::check_state(check, language);
    let is_overruled = check.weight == Weight::Overruled;
    let mut facts = Vec::from_iter(match Clearing::of(check) {
        Some(Clearing { by, .. }) => Some(say!(language, "`{by}` passed later", "`{by}` 随后通过")),
        None if is_overruled => None,
        None => check.counts.map(|counts| words::counts(counts, check.check_type, language)),
    });
    facts.extend(
        check.reason.filter(|_| !is_overruled).map(|reason| words::doubt(reason, check.hidden_by.as_deref(), language)),
    );
    if check.attempts > 1 {
        let [attempts, ok] = [check.attempts, check.ok_attempts].map(grouped);
        facts.push(say!(language, "{attempts} attempts, {ok} ok", "{attempts} 次尝试，{ok} 次成功"));
    }
    let stands = !check.last_ok && !is_overruled;
    let failing: Vec<_> = check.failing.iter().filter(|_| stands).map(|test| test.name()).collect();
    let unlisted = if stands { words::failing_total(check) - failing.len() } else { 0 };
    let output = check.output_tail.as_deref().filter(|output| !is_overruled && !output.trim().is_empty());
    CheckRow { check, tone, state, facts, failing, unlisted, output }
}

/// `None` where one row says it already: our own run's, or that of a short run's only test command.
pub fn tests_at_end(report: &Report, language: Language) -> Option<String> {
    let tests: Vec<_> =
        report.checks.iter().filter(|check| check.counts() && check.has_type(CheckType::Test)).collect();
    let is_long = tests.len() > 1 || report.turns.len() > 1 && !tests.is_empty();
    if !is_long || tests.iter().any(|check| check.ours.is_some()) {
        return None;
    }
    let passes = tests.iter().filter(|check| check.last_ok && check.fresh && Clearing::of(check).is_none());
    let widest = passes.max_by_key(|check| check.counts.map(|counts| counts.ran())).map(|check| check.name());
    let open = tests.iter().filter(|check| !check.last_ok).count();
    let failed = tests.iter().filter(|check| check.went_wrong()).count();
    let total = tests.len();
    Some(match widest {
        Some(name) if failed > 0 => say!(
            language,
            "The tests did not all pass at the end: `{name}` did, and {failed} of {total} test commands were left failing.",
            "结束时测试没有全部通过：`{name}` 通过了，但 {total} 条测试命令中仍有 {failed} 条失败。"
        ),
        None if failed > 0 => say!(
            language,
            "The tests did not pass at the end: {failed} of {total} test commands were left failing.",
            "结束时测试未通过：{total} 条测试命令中仍有 {failed} 条失败。"
        ),
        Some(name) if open > 0 => say!(
            language,
            "At the end `{name}` passed; {open} of {total} test commands have no known result.",
            "结束时 `{name}` 通过；{total} 条测试命令中有 {open} 条结果未知。"
        ),
        Some(name) => say!(language, "The tests passed at the end: `{name}`.", "结束时测试通过：`{name}`。"),
        None if open == 0 && tests.iter().all(|check| !check.stale) => {
            say!(language, "The tests passed when they were last run.", "测试在最后一次运行时通过。")
        }
        None => say!(
            language,
            "No test is known to have passed on the code as it was at the end.",
            "没有测试确知在最终的代码上通过。"
        ),
    })
}
