//! Our runs of a command as an entry of a report's `checks`. The agent's runs of the same checks give way to it.

use std::collections::BTreeSet;

use super::{Command, Measured};
use crate::gate::{Fate, Key, Table};
use crate::ledger::{Ledger, marks};
use crate::model::{Author, CheckType, Evidence, Failing, OwnRun, RunEnding, Stage};
use crate::options::GateSettings;
use crate::records::{Check, CheckState, FailingTest, Ours, OwnResult, Weight};
use crate::redact::Redacted;

const MAX_LISTED: usize = 50;
/// A stored report with no more failures than this can be judged again under other `known_failures`.
const MAX_FAILING: usize = 1000;

impl Measured<'_> {
    pub fn add_checks(&self, ledger: &mut Ledger, settings: &GateSettings) {
        let mut ours = Vec::new();
        for (command, table) in self.tables() {
            let is_run_by_it = |check: &Check| command.found.iter().any(|found| check.is_part_of(&found.scope));
            let had_passed = ledger.checks.iter().any(|check| check.ok_attempts > 0 && is_run_by_it(check));
            let check = self.check(command, table, had_passed);
            for other in &mut ledger.checks {
                let still_fails = other.went_wrong() && other.fresh;
                let is_settled = is_run_by_it(other) || check.has_type(other.check_type) && !still_fails;
                other.weight = other.weight.max(if is_settled { Weight::Overruled } else { Weight::Advisory });
            }
            ours.push(check);
        }
        marks::mark_known(&mut ours, settings);
        for check in &mut ours {
            check.names_all &= check.unredacted.as_ref().is_some_and(|(_, all)| all.len() <= MAX_FAILING);
        }
        let places = ledger.checks.len()..ledger.checks.len() + ours.len();
        for file in ledger.changes.files.iter_mut().filter(|file| file.code && file.worktree.is_none()) {
            file.checked_by.extend(places.clone());
        }
        ledger.checks.extend(ours);
    }

    /// `had_passed`: the agent saw it pass, so what fails now is not simply left from the start.
    fn check(&self, command: &Command, table: &Table, had_passed: bool) -> Check {
        let (end, passes) = (table.deciding_end(), table.passes());
        let state = if passes { CheckState::Passed } else { state_of(end) };
        // The counts of `npm run lint && npm test` are of tests.
        let main = command.found.iter().find(|check| check.check_type == CheckType::Test).or(command.found.first());
        let check_type = main.map_or(CheckType::Test, |main| main.check_type);
        let also: BTreeSet<_> =
            command.found.iter().map(|check| check.check_type).filter(|other| *other != check_type).collect();
        let is_old = !had_passed && table.has_only_old_failures();
        let has_new = table.runs.on(Stage::Start).is_some_and(|start| start.last().passed())
            || table.new_failures().next().is_some();
        let scope = main.map(|main| main.scope.clone()).unwrap_or_default();
        let failing: Vec<_> = table
            .failures
            .iter()
            .copied()
            .chain(table.names_at_start())
            .map(|(suite, name)| Failing::of(suite, name))
            .collect();
        Check {
            command: command.shown.clone(),
            check_type,
            attempts: 1,
            ok_attempts: passes.into(),
            failed_attempts: (!passes).into(),
            last_ok: passes,
            dir: ".".into(),
            state,
            evidence: Some(Evidence::Exit),
            reason: None,
            stale: false,
            at: Vec::new(),
            output_tail: self.output(end).filter(|_| !passes),
            failures_since_pass: 0,
            typed: Some(command.shown.clone()),
            scope: (!self.quoter.hides_arguments()).then(|| self.quoter.scope(scope.clone())),
            also: also.into_iter().collect(),
            counts: end.counts,
            failing: self.listed(table.failures.iter().copied(), MAX_FAILING),
            names_all: !passes && table.names_all(),
            fresh: true,
            failed_before_changes: (!passes && (is_old || has_new)).then_some(is_old),
            only_old_failures: is_old,
            ours: Some(self.ours(command, table)),
            unredacted: Some((scope, failing)),
            rerun_in: None,
            decided_at: None,
            changed_since: Vec::new(),
            changed_at: None,
            failed_earlier: false,
            hidden_by: None,
            outside: false,
            names_changed_file: None,
            known: false,
            weight: Weight::Full,
            history: Vec::new(),
        }
    }

    fn ours(&self, command: &Command, table: &Table) -> Ours {
        let (runs, end) = (&table.runs, table.deciding_end());
        let unless_shared_with = |stage, others: &[Stage]| {
            let has_own_run = !others.iter().any(|other| runs.shares_run(stage, *other));
            runs.on(stage).filter(|_| has_own_run).map(|tries| tries.last())
        };
        let control =
            runs.on(Stage::Control).map(|tries| tries.last()).filter(|run| run.went_wrong() && table.passes());
        let shown = |texts: &[String]| texts.iter().take(MAX_LISTED).map(|text| self.quoter.shown(text)).collect();
        let mended = table.rows.iter().filter(|row| row.fate == Fate::Mended).map(|row| row.key);
        let start = runs.on(Stage::Start).map(|tries| tries.first);
        let live_start = start.filter(|run| !run.is_on_copy && !std::ptr::eq(*run, runs.end.first));
        Ours {
            start: start.map(|run| self.result(run)),
            end: self.result(end),
            originals: unless_shared_with(Stage::Originals, &[Stage::End])
                .filter(|_| !table.is_copy_at_fault())
                .map(|run| OwnResult { output_tail: self.output(run), ..self.result(run) }),
            proof: unless_shared_with(Stage::Proof, &[Stage::End, Stage::Start]).map(|run| self.result(run)),
            copy: control.map(|run| OwnResult { output_tail: self.output(run), ..self.result(run) }),
            judges: shown(&runs.plan.put_back),
            mended: self.listed(mended, MAX_LISTED),
            new_failures: self.listed(table.new_failures(), MAX_LISTED),
            has_names: table.has_names(),
            rewrote: shown(&self.rewritten_by(command)),
            withheld: end.withheld.iter().filter(|_| !table.passes()).map(|name| self.quoter.0.name(name)).collect(),
            left_out: control.map(|run| shown(&run.left_out)).unwrap_or_default(),
            duration_ms: runs
                .later()
                .iter()
                .copied()
                .chain([runs.end.first])
                .chain(live_start)
                .map(|run| run.millis)
                .sum(),
        }
    }

    /// The files that still hold what one of its runs wrote.
    fn rewritten_by(&self, command: &Command) -> Vec<String> {
        let Some(watched) = self.watched else { return Vec::new() };
        let mut files = BTreeSet::new();
        for run in watched.runs.iter().filter(|run| run.is_of(command.typed)) {
            let later = || watched.looks.iter().skip(run.after_looks + 1).flat_map(|look| &look.changes);
            let is_as_it_left_it = |path: &&String| !later().any(|seen| seen.path == **path && seen.by != Author::Us);
            let is_of_this_change =
                |path: &&String| watched.files.get(*path).is_some_and(|file| file.start != file.now);
            files.extend(run.rewrote.iter().filter(is_as_it_left_it).filter(is_of_this_change).cloned());
        }
        files.into_iter().collect()
    }

    fn result(&self, run: &OwnRun) -> OwnResult {
        let failures = run.failures();
        let failing = failures.iter().filter(|_| !self.quoter.hides_arguments()).take(MAX_LISTED);
        let failing = failing.map(|failing| self.quoter.failing(failing)).collect();
        OwnResult { state: state_of(run), counts: run.counts, failing, duration_ms: run.millis, output_tail: None }
    }

    fn output(&self, run: &OwnRun) -> Option<Redacted> {
        run.output.as_ref().filter(|_| !self.quoter.hides_arguments()).map(|output| self.quoter.0.ending(output.trim()))
    }

    fn listed<'k>(&self, tests: impl Iterator<Item = Key<'k>>, most: usize) -> Vec<FailingTest> {
        let shown = tests.filter(|_| !self.quoter.hides_arguments()).take(most);
        shown.map(|(suite, name)| self.quoter.failing(&Failing::of(suite, name))).collect()
    }
}

fn state_of(run: &OwnRun) -> CheckState {
    match run.ending {
        RunEnding::Passed => CheckState::Passed,
        RunEnding::Failed => CheckState::Failed,
        RunEnding::TimedOut => CheckState::Killed,
        RunEnding::Unknown(_) => CheckState::Unknown,
    }
}
