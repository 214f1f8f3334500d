//! Weighs a line's exit status and its output, to tell what became of each check and edit in it.

use std::collections::BTreeSet;

use super::flow::{self, Behaviour, Fate, Fates};
use super::output::Reading;
use super::recognise::Check;
use super::script::{Command, Script};
use super::summary::{Format, Summary};
use super::{Ending, banner, edits, no_attempt};
use crate::model::{AttemptOutcome, CheckAttempt, CheckType, Doubt, Evidence, ShellEdit, lists, path};

/// These exit 1 to say "no".
const QUESTIONS: &str = "grep egrep fgrep rg ag diff cmp test [ which pgrep";

pub struct LineRun<'a> {
    pub line: &'a str,
    pub script: &'a Script,
    pub ending: Ending<'a>,
    pub output: &'a str,
    pub behaviours: Vec<Behaviour>,
}

impl LineRun<'_> {
    /// What can have become of a command, given the line's status.
    fn possible(&self, fates: &Fates) -> BTreeSet<Fate> {
        match self.ending {
            Ending::Ran { process, .. } if !process.killed() && process.exit_code == Some(0) => {
                fates.on_success.clone()
            }
            Ending::Ran { process, .. } if !process.killed() && process.exit_code.is_some() => fates.on_failure.clone(),
            Ending::Ran { .. } | Ending::Open(_) => &fates.on_success | &fates.on_failure,
            Ending::NeverRan => BTreeSet::from([Fate::NotRun]),
        }
    }

    fn fates(&self, index: usize) -> Fates {
        flow::fates(self.script, &self.behaviours, index)
    }

    pub fn attempts(&mut self, mut checks: Vec<(usize, &Check)>) -> Vec<CheckAttempt> {
        let (script, output) = (self.script, self.output);
        let lone = checks.len() == 1;
        checks.retain(|(index, check)| {
            let has_summary = || check.formats.iter().any(|format| !format.read(output).is_empty());
            let missing = no_attempt::could_not_start(&script.commands[*index], check, output)
                || lone && check.script.is_some() && no_attempt::script_lacks_program(output);
            let never_started = missing && !check.spans_workspaces() && !(lone && has_summary());
            if never_started {
                self.behaviours[*index] = Behaviour::Fails;
            }
            !never_started
        });
        checks.retain(|(index, _)| self.possible(&self.fates(*index)) != BTreeSet::from([Fate::NotRun]));
        let killed = matches!(self.ending, Ending::Ran { process, .. } if process.killed());
        let lacks_end = matches!(self.ending, Ending::Ran { process, .. } if process.output_lacks_end);
        let reading = Reading { script, line: self.line, output, checks: &checks, killed, lacks_end };
        let attempt = |(rank, (index, check)): (usize, &(usize, &Check))| {
            let outcome = self.outcome(&reading, rank)?;
            // The banner is the output's first line, and holds for the folder of one package.
            let owns_banner =
                lone && check.script.is_some() && !check.selection.iter().any(|word| word.contains("--workspace"));
            let vouches = owns_banner && outcome == AttemptOutcome::Passed(Evidence::Exit);
            Some(CheckAttempt {
                outcome,
                is_variant: check.is_variant(),
                passed_runners: if vouches { banner::runners(output) } else { Vec::new() },
                command: check.shown.clone().unwrap_or_else(|| shown(&script.commands[*index])).into(),
                runner: check.runner.clone(),
                tool: check.tool.or_else(|| reading.sole_format(rank).map(Format::runner)),
                check_type: check.check_type,
                dir: check.dir.clone(),
                selection: check.selection.clone(),
                position: *index,
            })
        };
        checks.iter().enumerate().filter_map(attempt).collect()
    }

    /// `None` if it was no attempt.
    fn outcome(&self, reading: &Reading, rank: usize) -> Option<AttemptOutcome> {
        let process = match self.ending {
            Ending::Ran { process, .. } => process,
            Ending::Open(doubt) => return Some(AttemptOutcome::Unknown(doubt)),
            Ending::NeverRan => return None,
        };
        let (index, check) = reading.checks[rank];
        let command = &self.script.commands[index];
        let summary = reading.summary(rank);
        let lone_test = check.check_type == CheckType::Test
            && reading.checks.iter().filter(|(_, other)| other.check_type == CheckType::Test).count() == 1;
        let absent_script = command.words.iter().any(|word| word == "--if-present") && self.output.trim().is_empty();
        let fates = self.fates(index);
        let possible = Vec::from_iter(self.possible(&fates));
        let shares_command = reading.checks.iter().filter(|(other, _)| *other == index).count() > 1;
        // 124 is `timeout`'s; 128 plus a signal's number is the shell's, here for INT, KILL and TERM.
        let by_signal = process
            .exit_code
            .is_some_and(|code| matches!(code, 130 | 137 | 143) || code == 124 && command.time_limited);
        // In `a && check` that failed, a summary shows that `a` passed, so the check failed after its summary.
        let unexplained = process.failed() && !fates.on_failure.contains(&Fate::Passed);
        // A script may go on after one of its runners found nothing, and then fail.
        let found_nothing =
            summary == Some(Summary::NoTests) && !(check.tool.is_none() && reading.has_any_failure_of_other_tools());
        // One package without tests says nothing of why the others failed.
        let one_of_many_failed = process.failed()
            && (check.spans_workspaces()
                || check.formats.iter().all(|format| format.reports_in_parts()) && !check.formats.is_empty());
        Some(match (possible.as_slice(), summary) {
            _ if absent_script
                || !process.failed() && summary.is_none() && no_attempt::had_nothing_to_run(check, self.output)
                || !one_of_many_failed
                    && (found_nothing || summary.is_none() && lone_test && no_attempt::found_no_tests(self.output)) =>
            {
                return None;
            }
            // A script such as `jest || true` exits 0 whatever happens.
            ([Fate::Passed], Some(Summary::Failed)) if check.tool.is_none() && check.check_type == CheckType::Test => {
                AttemptOutcome::Failed(Evidence::Output)
            }
            ([Fate::Passed], _) if !process.killed() => AttemptOutcome::Passed(Evidence::Exit),
            ([Fate::Failed], _) if !process.killed() && !by_signal && !shares_command => {
                AttemptOutcome::Failed(Evidence::Exit)
            }
            (_, Some(Summary::Failed)) => AttemptOutcome::Failed(Evidence::Output),
            (_, Some(Summary::Passed)) if process.killed() || by_signal || !unexplained => {
                AttemptOutcome::Passed(Evidence::Output)
            }
            _ if process.killed() || by_signal && fates.on_success == BTreeSet::from([Fate::Passed]) => {
                AttemptOutcome::Killed
            }
            _ if self.let_a_later_check_run(reading, rank) => AttemptOutcome::Passed(Evidence::Output),
            _ if command.background => AttemptOutcome::Unknown(Doubt::Background),
            _ if process.failed() && !fates.on_success.contains(&Fate::Failed) => {
                AttemptOutcome::Unknown(Doubt::FailedChain)
            }
            _ => AttemptOutcome::Unknown(Doubt::StatusHidden),
        })
    }

    /// In `lint && test`, the tests' summary shows that the lint passed.
    fn let_a_later_check_run(&self, reading: &Reading, rank: usize) -> bool {
        let mut if_it_failed = self.behaviours.clone();
        if_it_failed[reading.checks[rank].0] = Behaviour::Fails;
        (rank + 1..reading.checks.len()).filter(|later| reading.summary(*later).is_some()).any(|later| {
            let fates = flow::fates(self.script, &if_it_failed, reading.checks[later].0);
            &fates.on_success | &fates.on_failure == BTreeSet::from([Fate::NotRun])
        })
    }

    pub fn edits(&self, index: usize, rewrites: &[String]) -> Vec<ShellEdit> {
        let mut edited = edits::edited(self.script, index);
        edited.extend(rewrites.iter().map(|path| (path.clone(), false)));
        if edited.is_empty() {
            return Vec::new();
        }
        let possible = self.possible(&self.fates(index));
        // A fixer that fails has still fixed what it could.
        let may_have = possible.contains(&Fate::Passed) || !rewrites.is_empty() && possible.contains(&Fate::Failed);
        let denied = matches!(self.ending, Ending::Ran { process, .. } if process.sandbox_denied);
        // `sed -i` names its temporary file, so only its own name shows that the complaint is about this edit.
        let complaint = format!("{}: ", self.script.commands[index].program());
        let is_named = |file: &str| {
            self.output.contains(path::file_name(file)) || self.output.lines().any(|line| line.starts_with(&complaint))
        };
        let refused = |file: &str| denied && !possible.iter().eq([&Fate::Passed]) && is_named(file);
        edited
            .into_iter()
            .map(|(path, removal)| ShellEdit { happened: may_have && !refused(&path), path, removal, position: index })
            .collect()
    }

    /// Status 1 came from a search or a comparison, and from no check.
    pub fn answered_no(&self) -> bool {
        let asks = |command: &Command| {
            lists(QUESTIONS, command.program())
                || command.program() == "git"
                    && command.operands().next().is_some_and(|subcommand| lists("grep diff", subcommand))
                || command.program() == "command"
        };
        let behaviours = self
            .script
            .commands
            .iter()
            .zip(&self.behaviours)
            .map(|(command, usual)| if asks(command) { Behaviour::Succeeds } else { *usual });
        // If the line cannot fail once every question says yes, a question failed it.
        self.script.commands.iter().any(asks)
            && flow::fates(self.script, &behaviours.collect::<Vec<_>>(), usize::MAX).on_failure.is_empty()
    }
}

/// Quoted as it may have been typed, so that the redactor sees where a secret's value starts and ends.
fn shown(command: &Command) -> String {
    let quoted = |word: &String| {
        if !word.is_empty() && !word.contains([' ', '\n', ';', '|', '&']) {
            return word.clone();
        }
        let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
        let (name, value) = word.split_at(word.find('=').filter(|at| is_name(&word[..*at])).map_or(0, |at| at + 1));
        if value.contains('\'') {
            format!("{name}\"{}\"", value.replace('"', "\\\""))
        } else {
            format!("{name}'{value}'")
        }
    };
    command.shown.iter().map(quoted).collect::<Vec<_>>().join(" ")
}
