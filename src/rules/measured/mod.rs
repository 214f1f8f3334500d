//! The tables of the gate's commands, as rules and the report need them.

mod checks;
mod records;

use std::collections::HashSet;

use super::gates::Gap;
use crate::evidence::LineReader;
use crate::gate::{Checks, Fate, NoEnd, Obstacle, Proof, Seen, Table, is_failure_of};
use crate::ledger::{Complaint, Ledger};
use crate::model::{Attempt, CheckType, Failing, OwnRun, Stage, TestChange, Watched};
use crate::options::{GateSettings, Options};
use crate::records::Quoter;
use crate::redact::Redacted;

const ELSEWHERE: &str = "the run changed code in another worktree, and our runs are in the workspace";

/// One of the gate's commands.
pub struct Command<'a> {
    typed: &'a str,
    pub shown: Redacted,
    /// The checks that its text shows.
    found: Vec<Attempt>,
    table: Result<Table<'a>, NoEnd<'a>>,
}

pub struct Measured<'a> {
    watched: Option<&'a Watched>,
    quoter: Quoter<'a>,
    commands: Vec<Command<'a>>,
    pub proof: Proof<'a>,
    /// The changed tests of which a row says all that the reading could.
    judged: HashSet<*const TestChange>,
}

impl<'a> Measured<'a> {
    pub fn of(watched: Option<&'a Watched>, ledger: &Ledger, options: &'a Options, quoter: Quoter<'a>) -> Self {
        let reader = LineReader::new(options);
        let command = |typed: &'a String| {
            let found = reader.checks_in(typed);
            let table = current_table(watched, ledger, typed, Checks::of(&found));
            Command { typed, shown: quoter.shown(typed), found, table }
        };
        let commands: Vec<_> = options.gate.commands.iter().filter(|_| options.gate.verify).map(command).collect();
        let tables: Vec<_> = commands.iter().filter_map(|command| command.table.as_ref().ok()).collect();
        let judging = tables.iter().flat_map(|table| &table.rows).filter(|row| Table::has_judged(row));
        let judged = judging.filter_map(|row| row.edited).map(|edited| std::ptr::from_ref(edited.test)).collect();
        Self { watched, quoter, proof: Proof::of(&tables, tables.len() == commands.len()), judged, commands }
    }

    pub fn tables(&self) -> impl Iterator<Item = (&Command<'a>, &Table<'a>)> {
        self.commands.iter().filter_map(|command| Some((command, command.table.as_ref().ok()?)))
    }

    /// Our runs then show what a pass of the tests rests on, and the agent's runs need not be guessed from.
    pub fn has_run_tests(&self) -> bool {
        self.commands.iter().all(|command| command.table.is_ok())
            && self.tables().any(|(_, table)| table.checks == Checks::Tests)
    }

    pub fn has_judged(&self, test: &TestChange) -> bool {
        self.judged.contains(&std::ptr::from_ref(test))
    }

    pub fn has_run_original_of(&self, file: &str) -> bool {
        let mut rows = self.tables().flat_map(|(_, table)| &table.rows);
        rows.any(|row| row.key.0 == file && (row.evidence.originals.passes() || row.evidence.originals == Seen::Failed))
    }

    /// `name` is as the test is declared.
    pub fn failed_on_old_code(&self, name: &str) -> bool {
        let rows = self.tables().flat_map(|(_, table)| &table.rows);
        let mut red =
            rows.filter(|row| !row.is_new && (row.fate == Fate::Mended || row.without_change == Seen::Failed));
        red.any(|row| is_failure_of(&Failing::of(row.key.0, row.key.1), name))
    }

    pub fn gaps(&self, settings: &GateSettings) -> Vec<Gap> {
        let masked = |cause: Option<&str>| cause.map(|cause| self.quoter.0.str(cause));
        let gap = |command: &Command| {
            let shown = command.shown.clone();
            Some(match command.table.as_ref().map(|table| table.obstacle(settings)) {
                Err(NoEnd(cause)) => Gap::NotVerified { command: shown, cause: masked(*cause) },
                Ok(Some(Obstacle::NotRun(Stage::Start, cause))) => {
                    Gap::StartUnknown { command: shown, cause: masked(cause) }
                }
                Ok(Some(Obstacle::NotRun(_, cause))) => Gap::OriginalsUnknown { command: shown, cause: masked(cause) },
                Ok(Some(Obstacle::CopyAtFault)) => Gap::CopyAtFault { command: shown },
                Ok(None) => return None,
            })
        };
        self.commands.iter().filter_map(gap).collect()
    }

    /// The failures of linters and type checkers in our runs, at the start and at any stop.
    pub fn complaints(&self) -> Vec<Complaint> {
        let mut complaints = Vec::new();
        for command in &self.commands {
            let is_only_tests =
                !command.found.is_empty() && command.found.iter().all(|check| check.check_type == CheckType::Test);
            let is_its_failure = |run: &&OwnRun| {
                run.is_of(command.typed) && run.went_wrong() && matches!(run.stage, Stage::Start | Stage::End)
            };
            for run in self.watched.iter().flat_map(|watched| &watched.runs).filter(is_its_failure) {
                let failing = run.failures();
                if !is_only_tests || failing.iter().all(|failing| failing.test.is_none()) {
                    complaints.push(Complaint {
                        check: command.shown.clone(),
                        runners: command.found.iter().flat_map(Complaint::runners_of).collect(),
                        failing,
                        output: run.output.clone().unwrap_or_default(),
                        is_of_start: run.stage == Stage::Start,
                    });
                }
            }
        }
        complaints
    }
}

/// A table counts only if no code has changed since its run at the end began, and the watch would have seen that.
fn current_table<'a>(
    watched: Option<&'a Watched>,
    ledger: &Ledger,
    command: &str,
    checks: Checks,
) -> Result<Table<'a>, NoEnd<'a>> {
    let changed = &ledger.changes.files;
    if changed.iter().any(|file| file.code) && changed.iter().all(|file| file.worktree.is_some()) {
        return Err(NoEnd(Some(ELSEWHERE)));
    }
    let watched = watched.filter(|watched| watched.failure.is_none()).ok_or(NoEnd(None))?;
    let table = Table::of(watched, command, checks)?;
    let is_stale = watched.changed_since(table.runs.end.first).any(|path| ledger.code_files.contains(path));
    if is_stale { Err(NoEnd(None)) } else { Ok(table) }
}
