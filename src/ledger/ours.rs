//! Our own runs as checks. Where they have a result, the agent's runs of the same checks give way.

use std::collections::BTreeSet;

use super::originals::{self, Bent};
use super::recorder::Recorder;
use super::timeline::File;
use super::{Check, CheckDetail, CheckState, Ours, OwnResult, Weight};
use crate::evidence::LineReader;
use crate::model::{Attempt, CheckType, Evidence, Failing, OwnRun, RunEnding, Stage, Watched, path};
use crate::options::{ArgsMode, Options};
use crate::redact::Redacted;

const MAX_LISTED: usize = 50;

#[derive(Default)]
pub struct Verification {
    pub bent: Vec<Bent>,
    pub lacking: Vec<Lacking>,
}

/// A command of the gate for which our runs have no result.
pub struct Lacking {
    pub command: Redacted,
    pub stage: Stage,
    /// `None` if the run was not made on this code.
    pub cause: Option<Redacted>,
}

/// The runs of one command that are about the code as it is now.
pub struct Runs<'w> {
    pub start: Option<&'w OwnRun>,
    pub end: &'w OwnRun,
    /// Only if its result can be trusted.
    pub originals: Option<&'w OwnRun>,
}

/// Adds a check for each command that has a result.
pub(super) fn add(
    checks: &mut Vec<Check>,
    recorder: &Recorder,
    watched: Option<&Watched>,
    options: &Options,
) -> Verification {
    let (mut verification, agents) = (Verification::default(), checks.len());
    let (reader, unwatched) = (LineReader::new(options), Watched::default());
    let watched = watched.unwrap_or(&unwatched);
    let is_elsewhere =
        |file: &File| file.is_code && file.kind().is_some() && !recorder.roots.is_in_workspace_itself(&file.path);
    let has_code_elsewhere = recorder.timeline.files().any(is_elsewhere)
        && watched
            .agents_changes()
            .all(|(file, _)| !recorder.roots.is_in_workspace_itself(&path::resolve(&recorder.roots.workspace, file)));
    for command in options.gate.commands.iter().filter(|_| options.gate.verify) {
        let shown = recorder.shown(command);
        let mut lack = |stage, cause: Option<&str>| {
            let cause = cause.map(|cause| recorder.redactor.str(cause));
            verification.lacking.push(Lacking { command: shown.clone(), stage, cause });
        };
        if has_code_elsewhere {
            lack(Stage::End, Some("the run changed code in another worktree, and our runs are in the workspace"));
            continue;
        }
        let current =
            |stages: &[Stage]| watched.last_run(command, stages).filter(|run| is_current(run, watched, recorder));
        let end = match with_result(current(&[Stage::Start, Stage::End])) {
            Ok(end) => end,
            Err(cause) => {
                lack(Stage::End, cause);
                continue;
            }
        };
        let originals = watched
            .needs_originals(end)
            .then(|| trusted(current(&[Stage::Originals]), current(&[Stage::Control]), end));
        let originals = originals.and_then(|found| found.map_err(|cause| lack(Stage::Originals, cause)).ok());
        let runs = Runs { start: with_result(watched.last_run(command, &[Stage::Start])).ok(), end, originals };
        let wanted = reader.checks_in(command);
        let had_passed = checks[..agents].iter().any(|check| check.ok_attempts > 0 && is_run_by(check, &wanted));
        let check = check_of(recorder, command, &wanted, &runs, had_passed);
        for other in &mut checks[..agents] {
            let still_fails = other.went_wrong() && other.detail.fresh;
            let is_settled = is_run_by(other, &wanted) || check.has_type(other.check_type) && !still_fails;
            other.detail.weight =
                other.detail.weight.max(if is_settled { Weight::Overruled } else { Weight::Advisory });
        }
        verification.bent.extend(originals::compare(recorder, &shown, &runs, watched));
        checks.push(check);
    }
    verification
}

/// No code has changed since it began, and the watch would have seen that.
fn is_current(run: &OwnRun, watched: &Watched, recorder: &Recorder) -> bool {
    let is_code = |relative| {
        recorder.timeline.file(&path::resolve(&recorder.roots.workspace, relative)).is_some_and(|file| file.is_code)
    };
    watched.failure.is_none() && !watched.changed_since(run).any(is_code)
}

fn with_result(run: Option<&OwnRun>) -> Result<&OwnRun, Option<&str>> {
    match run.map(|run| &run.ending) {
        Some(RunEnding::Unknown(cause)) => Err(Some(cause)),
        _ => run.ok_or(None),
    }
}

/// A failure on the copy counts only if the copy is sound without the swap.
fn trusted<'w>(
    originals: Option<&'w OwnRun>,
    control: Option<&'w OwnRun>,
    end: &OwnRun,
) -> Result<&'w OwnRun, Option<&'w str>> {
    let is_sound = |run: &OwnRun| run.passed() || run.fails_only_as(end);
    let originals = with_result(originals)?;
    match is_sound(originals) || is_sound(with_result(control)?) {
        true => Ok(originals),
        false => Err(Some("it fails on a copy of the workspace even with nothing put back")),
    }
}

fn is_run_by(check: &Check, wanted: &[Attempt]) -> bool {
    wanted.iter().any(|wanted| check.is_part_of(&wanted.scope))
}

fn state_of(run: &OwnRun) -> CheckState {
    match run.ending {
        RunEnding::Passed => CheckState::Passed,
        RunEnding::Failed => CheckState::Failed,
        RunEnding::TimedOut => CheckState::Killed,
        RunEnding::Unknown(_) => CheckState::Unknown,
    }
}

/// `had_passed`: the agent saw it pass, so what fails now is not simply left from the start.
fn check_of(recorder: &Recorder, command: &str, wanted: &[Attempt], runs: &Runs, had_passed: bool) -> Check {
    let Runs { start, end, originals } = *runs;
    let hides = recorder.redactor.args_mode() == ArgsMode::Hide;
    let listed = |failing: &mut dyn Iterator<Item = &Failing>| {
        failing.filter(|_| !hides).take(MAX_LISTED).map(|failing| recorder.failing(failing)).collect()
    };
    let output =
        |run: &OwnRun| run.output.as_ref().filter(|_| !hides).map(|output| recorder.redactor.ending(output.trim()));
    let result = |run: &OwnRun| OwnResult {
        state: state_of(run),
        counts: run.counts,
        failing: listed(&mut run.failing.iter()),
        duration_ms: run.millis,
        output_tail: output(run).filter(|_| run.stage == Stage::Originals),
    };
    // A list of failures that may lack some cannot show that a test is not among them.
    let only_in = |one: Option<&OwnRun>, other: Option<&OwnRun>| match one.zip(other) {
        Some((one, other)) if other.passed() || other.names_all => {
            listed(&mut one.failing.iter().filter(|failing| !other.failing.contains(failing)))
        }
        _ => Vec::new(),
    };
    let check_type = wanted.first().map_or(CheckType::Test, |first| first.check_type);
    let also: BTreeSet<_> = wanted.iter().map(|check| check.check_type).filter(|other| *other != check_type).collect();
    let is_old = !had_passed && start.is_some_and(|start| end.fails_only_as(start));
    let has_new = start.is_some_and(OwnRun::passed) || !only_in(Some(end), start).is_empty();
    let scope = wanted.first().map(|first| first.scope.clone()).unwrap_or_default();
    let ours = Ours {
        start: start.map(result),
        end: result(end),
        originals: originals.map(result),
        judges: end.judges.iter().take(MAX_LISTED).map(|judge| recorder.shown(judge)).collect(),
        mended: only_in(start, Some(end)),
        new_failures: only_in(Some(end), start),
    };
    Check {
        command: recorder.shown(command),
        check_type,
        attempts: 1,
        ok_attempts: end.passed().into(),
        failed_attempts: end.went_wrong().into(),
        last_ok: end.passed(),
        dir: ".".into(),
        state: state_of(end),
        evidence: Some(Evidence::Exit),
        reason: None,
        stale: false,
        at: Vec::new(),
        output_tail: output(end),
        failures_since_pass: 0,
        detail: CheckDetail {
            typed: Some(recorder.shown(command)),
            scope: (!hides).then(|| recorder.redacted_scope(scope.clone())),
            also: also.into_iter().collect(),
            counts: end.counts,
            failing: listed(&mut end.failing.iter()),
            names_all: end.names_all,
            fresh: true,
            failed_before_changes: (end.went_wrong() && (is_old || has_new)).then_some(is_old),
            only_old_failures: is_old,
            ours: Some(ours),
            unredacted: Some((scope, end.failing.clone())),
            ..CheckDetail::default()
        },
    }
}
