//! How each check stands at the end.

use std::cmp::Reverse;

use crate::ledger::{Check, CheckState, Effect, Weight};
use crate::model::{Language, grouped, say};
use crate::render::words::{self, Tone};
use crate::report::Report;

pub struct CheckRow<'a> {
    pub check: &'a Check,
    pub tone: Tone,
    pub state: &'static str,
    /// Its counts, its doubt or what cleared it, and how often it ran. Code is between backticks.
    pub facts: Vec<String>,
    pub failing: Vec<String>,
    /// Of a failure that stands, or else of the original tests' failure.
    pub output: Option<&'a str>,
}

/// A check did not pass itself, and a wider run passed in its place.
#[derive(Clone, Copy)]
pub struct Clearing<'a> {
    /// Otherwise its result was not known.
    pub had_failed: bool,
    pub by: &'a str,
}

impl CheckRow<'_> {
    pub fn is_of_originals(&self) -> bool {
        self.check.output_tail.is_none()
    }
}

impl<'a> Clearing<'a> {
    pub fn of(check: &'a Check) -> Option<Self> {
        let history = &check.detail.history;
        let deciding = history
            .iter()
            .rfind(|entry| Some(&entry.at) == check.detail.decided_at.as_ref() && entry.effect.sets_state())?;
        let own = history.iter().rev().filter(|entry| entry.effect == Effect::Decided).map(|entry| entry.state);
        let since_own_pass: Vec<_> = own.take_while(|state| *state != CheckState::Passed).collect();
        let is_cleared = check.last_ok && deciding.effect.clears() && !since_own_pass.is_empty();
        let had_failed = since_own_pass.iter().any(|state| *state != CheckState::Unknown);
        Some(Self { had_failed, by: deciding.command.as_deref().filter(|_| is_cleared)? })
    }
}

pub fn rows(report: &Report, language: Language) -> Vec<CheckRow<'_>> {
    let mut checks: Vec<_> = report.checks.iter().rev().collect();
    checks.sort_by_cached_key(|check| {
        let is_cleared = Clearing::of(check).is_some();
        let size = Reverse(check.detail.counts.map(|counts| counts.ran()));
        (
            !check.counts(),
            check.detail.ours.is_none(),
            !check.went_wrong(),
            check.last_ok,
            is_cleared,
            !check.stale,
            check.check_type,
            size,
        )
    });
    checks.into_iter().map(|check| row(check, language)).collect()
}

fn row(check: &Check, language: Language) -> CheckRow<'_> {
    let (detail, (tone, state)) = (&check.detail, words::check_state(check, language));
    let is_overruled = detail.weight == Weight::Overruled;
    let mut facts = Vec::from_iter(match Clearing::of(check) {
        Some(Clearing { by, .. }) => Some(say!(language, "`{by}` passed later", "`{by}` 随后通过")),
        None if is_overruled => None,
        None => detail.counts.map(|counts| words::counts(counts, check.check_type, language)),
    });
    facts.extend(
        check
            .reason
            .filter(|_| !is_overruled)
            .map(|reason| words::doubt(reason, detail.hidden_by.as_deref(), language)),
    );
    if check.attempts > 1 {
        let [attempts, ok] = [check.attempts, check.ok_attempts].map(grouped);
        facts.push(say!(language, "{attempts} attempts, {ok} ok", "{attempts} 次尝试，{ok} 次成功"));
    }
    let failing = detail.failing.iter().filter(|_| !check.last_ok && !is_overruled).map(|test| test.name()).collect();
    let of_originals = detail.ours.as_ref().and_then(|ours| ours.originals.as_ref()?.output_tail.as_deref());
    let output = check.output_tail.as_deref().filter(|_| !is_overruled).or(of_originals);
    CheckRow { check, tone, state, facts, failing, output }
}
