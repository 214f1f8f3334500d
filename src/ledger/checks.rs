//! From single attempts to the state of each check at the end of the run.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::changes::{Moment, is_shell};
use super::{Change, Changes};
use crate::analysis::At;
use crate::model::{AttemptOutcome, CheckAttempt, CheckType, Doubt, Evidence, RunnerCall, Session, ToolCall, path};
use crate::options::{ArgsMode, Thresholds};
use crate::redact::{HIDDEN, Redacted, Redactor};

/// A runner, in one directory, with one selection of tests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    pub command: Redacted,
    #[serde(rename = "type")]
    pub check_type: CheckType,
    pub attempts: u64,
    pub ok_attempts: u64,
    pub failed_attempts: u64,
    /// True only if `state` is `passed`.
    pub last_ok: bool,
    pub dir: Redacted,
    pub state: CheckState,
    pub evidence: Option<Evidence>,
    /// Why the state is `unknown`.
    pub reason: Option<Doubt>,
    /// Code under `dir` changed after the last pass.
    pub stale: bool,
    /// The calls that ran it, and then any wider pass that cleared it.
    pub at: Vec<At>,
    /// The end of what its command line printed, if it failed, was killed or was in a chain that failed.
    #[serde(default)]
    pub output_tail: Option<Redacted>,
    #[serde(skip)]
    pub failures_since_pass: usize,
    /// The file whose change made it stale, and the call that changed it.
    #[serde(skip)]
    pub staled_by: Option<(Redacted, Vec<At>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CheckState {
    Passed,
    Failed,
    Killed,
    Unknown,
}

pub fn state_of(outcome: AttemptOutcome) -> CheckState {
    match outcome {
        AttemptOutcome::Passed(_) => CheckState::Passed,
        AttemptOutcome::Failed(_) => CheckState::Failed,
        AttemptOutcome::Killed => CheckState::Killed,
        AttemptOutcome::Unknown(_) => CheckState::Unknown,
    }
}

struct History<'a> {
    first: &'a CheckAttempt,
    dir: String,
    calls: Vec<(&'a Session, &'a ToolCall)>,
    cleared_by: Option<(&'a Session, &'a ToolCall)>,
    outcome: AttemptOutcome,
    /// Of the call that `outcome` comes from.
    excerpt: Option<&'a str>,
    last_pass: Option<Moment>,
    ok_attempts: u64,
    failed_attempts: u64,
    failures_since_pass: usize,
}

pub fn checks(
    calls: &[(&Session, &ToolCall)],
    changes: &Changes,
    thresholds: &Thresholds,
    redactor: &Redactor,
) -> Vec<Check> {
    let mut histories: IndexMap<_, History> = IndexMap::new();
    let mut unsettled = BTreeSet::new();
    let mut last_passes: HashMap<(CheckType, String), Moment> = HashMap::new();
    for (index, (session, call)) in
        calls.iter().copied().enumerate().filter(|(_, (_, call))| is_shell(call, thresholds))
    {
        for attempt in call.shell.iter().flat_map(|facts| &facts.checks) {
            let (dir, moment) = (path::resolve(&call.dir, &attempt.dir), (index, attempt.position));
            let entry = histories.entry((&attempt.runner, dir.clone(), &attempt.selection));
            unsettled.insert(entry.index());
            entry.or_insert_with(|| History::new(attempt, dir.clone())).add(attempt.outcome, session, call, moment);
            if let AttemptOutcome::Passed(_) = attempt.outcome {
                unsettled.retain(|other| !histories[*other].clear(attempt, &dir, (session, call), moment));
                last_passes.insert((attempt.check_type, dir), moment);
            }
        }
    }
    // The last change of each path that no later pass of the type covers, by type.
    let mut uncovered: HashMap<CheckType, Vec<&Change>> = HashMap::new();
    let latest: IndexMap<&str, &Change> = changes.code().map(|change| (change.path.as_str(), change)).collect();
    let finish = |history: History| {
        let check_type = history.first.check_type;
        let is_covered = |change: &Change| {
            last_passes.iter().any(|((passed_type, dir), moment)| {
                *passed_type == check_type && *moment >= change.moment && path::contains(dir, &change.path)
            })
        };
        let changes = uncovered
            .entry(check_type)
            .or_insert_with(|| latest.values().copied().filter(|change| !is_covered(change)).collect());
        history.finish(changes, redactor)
    };
    histories.into_values().map(finish).collect()
}

impl<'a> History<'a> {
    fn new(first: &'a CheckAttempt, dir: String) -> Self {
        Self {
            first,
            dir,
            calls: Vec::new(),
            cleared_by: None,
            outcome: first.outcome,
            excerpt: None,
            last_pass: None,
            ok_attempts: 0,
            failed_attempts: 0,
            failures_since_pass: 0,
        }
    }

    fn has_failed(&self) -> bool {
        matches!(self.outcome, AttemptOutcome::Failed(_) | AttemptOutcome::Killed)
    }

    fn add(&mut self, outcome: AttemptOutcome, session: &'a Session, call: &'a ToolCall, moment: Moment) {
        self.calls.push((session, call));
        self.cleared_by = None;
        match outcome {
            AttemptOutcome::Passed(_) => {
                self.ok_attempts += 1;
                self.pass(outcome, moment);
            }
            AttemptOutcome::Failed(_) | AttemptOutcome::Killed => {
                self.failed_attempts += 1;
                self.failures_since_pass += 1;
                self.outcome = outcome;
            }
            AttemptOutcome::Unknown(_) if self.has_failed() => return,
            AttemptOutcome::Unknown(_) => self.outcome = outcome,
        }
        self.excerpt = call.result.as_ref().and_then(|result| result.excerpt.as_deref());
    }

    fn pass(&mut self, outcome: AttemptOutcome, moment: Moment) {
        (self.outcome, self.last_pass, self.failures_since_pass) = (outcome, Some(moment), 0);
    }

    /// Lets a pass that is at least as wide settle this check. Returns whether the check has passed now.
    fn clear(
        &mut self,
        pass: &CheckAttempt,
        pass_dir: &str,
        call: (&'a Session, &'a ToolCall),
        moment: Moment,
    ) -> bool {
        let own = self.first;
        let same_tool = own.runner == pass.runner
            || own.tool.is_some() && own.tool == pass.tool && !own.is_variant && !pass.is_variant;
        // `npm test` and `make test` stand for the project's tests, unless a summary shows that they run others.
        let stands_for_it = !own.is_variant
            && !pass.is_variant
            && (pass.tool.is_none() || own.tool.is_none() && own.runner.starts_with("script ") && self.dir == pass_dir);
        let is_narrower = self.dir != pass_dir || narrows(&own.selection);
        let is_related = own.check_type == pass.check_type
            && path::contains(pass_dir, &self.dir)
            && (same_tool || stands_for_it && is_narrower && !narrows(&pass.selection));
        let includes_it = |selection: &[String]| covers((pass_dir, selection), (&self.dir, &own.selection));
        let ran_it =
            |call: &RunnerCall| call.tool == own.runner && self.dir == pass_dir && includes_it(&call.selection);
        if !matches!(self.outcome, AttemptOutcome::Passed(_))
            && (is_related && includes_it(&pass.selection) || pass.passed_runners.iter().any(ran_it))
        {
            self.pass(pass.outcome, moment);
            self.cleared_by = Some(call);
        }
        matches!(self.outcome, AttemptOutcome::Passed(_))
    }

    fn finish(self, uncovered: &[&Change], redactor: &Redactor) -> Check {
        let state = state_of(self.outcome);
        let (evidence, reason) = match self.outcome {
            AttemptOutcome::Passed(evidence) | AttemptOutcome::Failed(evidence) => (Some(evidence), None),
            AttemptOutcome::Killed => (Some(Evidence::Exit), None),
            AttemptOutcome::Unknown(doubt) => (None, Some(doubt)),
        };
        let touches =
            |change: &&&Change| path::contains(&self.dir, &change.path) || path::contains(&change.path, &self.dir);
        let last_pass = self.last_pass.filter(|_| !self.has_failed());
        let staled_by = last_pass.and_then(|pass| {
            uncovered.iter().filter(|change| change.moment > pass).filter(touches).max_by_key(|change| change.moment)
        });
        let command = match redactor.args_mode() {
            ArgsMode::Hide if self.first.selection.is_empty() => redactor.name(&self.first.runner),
            ArgsMode::Hide => redactor.name(&format!("{} {HIDDEN}", self.first.runner)),
            ArgsMode::Full | ArgsMode::Truncate => redactor.line(&self.first.command, 200),
        };
        let dir = redactor.path(&self.dir);
        // Runners echo their arguments.
        let shows_output =
            (self.has_failed() || reason == Some(Doubt::FailedChain)) && redactor.args_mode() != ArgsMode::Hide;
        Check {
            command,
            check_type: self.first.check_type,
            attempts: self.calls.len() as u64,
            ok_attempts: self.ok_attempts,
            failed_attempts: self.failed_attempts,
            last_ok: state == CheckState::Passed,
            dir: if *dir == *"." || redactor.args_mode() != ArgsMode::Hide { dir } else { HIDDEN.into() },
            state,
            evidence,
            reason,
            stale: staled_by.is_some(),
            at: At::list(
                self.calls.iter().chain(&self.cleared_by).map(|(session, call)| (*session, call.at)),
                redactor,
            ),
            output_tail: self.excerpt.filter(|_| shows_output).map(|excerpt| redactor.ending(excerpt.trim())),
            failures_since_pass: self.failures_since_pass,
            staled_by: staled_by.map(|change| {
                (redactor.argument_path(&change.path), At::list([(change.session, change.call.at)], redactor))
            }),
        }
    }
}

fn narrows(selection: &[String]) -> bool {
    selection.iter().any(|word| !word.starts_with('+'))
}

/// Whether a run with the selection `wide` includes all that one with `narrow` does.
fn covers((wide_dir, wide): (&str, &[String]), (narrow_dir, narrow): (&str, &[String])) -> bool {
    let operands = |dir: &str, selection: &[String]| {
        selection
            .iter()
            .filter(|word| !word.starts_with(['-', '+']))
            .map(|word| path::resolve(dir, word))
            .collect::<Vec<_>>()
    };
    let includes = |outer: &String, inner: &String| {
        // `file::test` and `file:12`
        let place = inner.strip_prefix(outer).and_then(|rest| rest.strip_prefix(':'));
        path::contains(outer, inner)
            || place.is_some_and(|place| place.starts_with(|first: char| first == ':' || first.is_ascii_digit()))
    };
    let (wide_operands, narrow_operands) = (operands(wide_dir, wide), operands(narrow_dir, narrow));
    wide.iter().filter(|word| word.starts_with('-')).all(|flag| narrow.contains(flag))
        && narrow.iter().filter(|word| word.starts_with('+')).all(|flag| wide.contains(flag))
        && (wide_operands.is_empty()
            || !narrow_operands.is_empty()
                && narrow_operands.iter().all(|inner| wide_operands.iter().any(|outer| includes(outer, inner))))
}
