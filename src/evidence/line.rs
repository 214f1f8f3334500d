//! Gathers the evidence about each check of a line: whose status the line's is, and what its output shows.

use std::collections::BTreeSet;

use super::echoes::Echoes;
use super::output::{Checks, Shown, mentions_error};
use super::weigh::Evidence;
use super::{LineEnding, no_attempt};
use crate::model::{Attempt, AttemptOutcome, Basis, CheckType, Doubt, Formatted, Process, Results, SavedOutput, Text};
use crate::runners::Recognised;
use crate::shell::flow::{self, Behaviour, Fate, Knowledge, SeenChange};
use crate::shell::programs::{asks, prints_nothing, written_files};
use crate::shell::{Command, Script};

pub struct Line<'a> {
    pub script: &'a Script,
    pub output: &'a str,
    pub echoes: Echoes,
    ending: LineEnding<'a>,
    /// What is known without the echoes.
    usual: Knowledge,
}

impl<'a> Line<'a> {
    pub fn new(script: &'a Script, ending: LineEnding<'a>, output: &'a str) -> Self {
        let (exit_code, is_cut) = match ending {
            LineEnding::Ran { process, .. } if !process.killed() => (process.exit_code, process.output_lacks_end),
            _ => (None, true),
        };
        let mut echoes = Echoes::read(script, output, exit_code, is_cut);
        if let Some(index) = no_attempt::last_to_complain(script, output).filter(|_| exit_code > Some(0)) {
            echoes.knowledge.behaviours[index] = Behaviour::Fails;
        }
        Self { script, output, ending, echoes, usual: Knowledge::usual(script, output) }
    }

    fn process(&self) -> Option<&'a Process> {
        if let LineEnding::Ran { process, .. } = self.ending { Some(process) } else { None }
    }

    pub fn has_ended(&self) -> bool {
        self.process().is_some_and(|process| !process.killed())
    }

    pub fn has_failed(&self) -> bool {
        self.process().is_some_and(Process::failed)
    }

    pub fn lacks_end(&self) -> bool {
        self.process().is_some_and(|process| process.output_lacks_end)
    }

    pub fn was_denied(&self) -> bool {
        self.process().is_some_and(|process| process.sandbox_denied)
    }

    /// What can have become of a command, given the line's status. Empty if `known` contradicts that.
    fn fates(&self, known: &Knowledge, index: usize) -> BTreeSet<Fate> {
        if matches!(self.ending, LineEnding::NeverRan) {
            return BTreeSet::from([Fate::NotRun]);
        }
        let fates = flow::fates(self.script, known, index);
        match self.process().filter(|process| !process.killed()).and_then(|process| process.exit_code) {
            Some(0) => fates.on_success,
            Some(_) => fates.on_failure,
            None => &fates.on_success | &fates.on_failure,
        }
    }

    /// The same, by the status and the echoes.
    pub fn possible_fates(&self, index: usize) -> BTreeSet<Fate> {
        let with_echoes = self.fates(&self.echoes.knowledge, index);
        if with_echoes.is_empty() { self.fates(&self.usual, index) } else { with_echoes }
    }

    /// The attempts, and the runs that found nothing to check.
    pub fn attempts(&mut self, recognised: &'a [Recognised]) -> (Vec<Attempt>, Vec<Attempt>) {
        let all = recognised
            .iter()
            .enumerate()
            .flat_map(|(index, found)| found.checks.iter().map(move |check| (index, check)));
        let mut checks: Vec<_> = all.collect();
        // A check that did not run printed nothing, so the others' output is read again without it.
        loop {
            let shown: Vec<_> = (0..checks.len()).map(|rank| Shown::of(self, &checks, rank)).collect();
            let mut absent = Vec::new();
            for ((index, _), shown) in checks.iter().zip(&shown) {
                let is_known_pass =
                    self.has_ended() && self.fates(&self.usual, *index) == BTreeSet::from([Fate::Passed]);
                if !is_known_pass && no_attempt::could_not_start(&self.script.commands[*index], shown, self.output) {
                    self.usual.behaviours[*index] = Behaviour::Fails;
                    self.echoes.knowledge.behaviours[*index] = Behaviour::Fails;
                    absent.push(*index);
                }
            }
            let evidence: Vec<_> = (0..checks.len()).map(|rank| self.evidence(&checks, &shown, rank)).collect();
            absent.extend(
                checks.iter().zip(&evidence).filter(|(_, evidence)| evidence.is_none()).map(|((index, _), _)| *index),
            );
            if absent.is_empty() {
                let (mut attempts, mut empty_runs) = (Vec::new(), Vec::new());
                for (((index, _), shown), evidence) in checks.iter().zip(shown).zip(evidence.into_iter().flatten()) {
                    let has_failed = matches!(evidence.status, Some((false, _)));
                    let is_empty = self.process().is_some()
                        && no_attempt::had_nothing_to_check(&self.script.commands[*index], &shown, has_failed);
                    let list = if is_empty { &mut empty_runs } else { &mut attempts };
                    list.push(self.attempt(*index, shown, &evidence));
                }
                return (attempts, empty_runs);
            }
            checks.retain(|(index, _)| !absent.contains(index));
        }
    }

    /// The echoes, and what the output shows of every check but one: in `lint && test`, a summary of tests shows that the
    /// lint passed.
    fn with_other_checks(&self, checks: &Checks, shown: &[Shown], rank: usize) -> Knowledge {
        let mut known = self.echoes.knowledge.clone();
        for ((index, _), shown) in checks.iter().zip(shown).filter(|((index, _), _)| *index != checks[rank].0) {
            if self.script.commands[*index].repeated || !shown.has_spoken() {
                continue;
            }
            known.seen_changes[*index] = SeenChange::Ran;
            if shown.has_failed_summary() || shown.failure_lines().is_some() {
                known.behaviours[*index] = Behaviour::Fails;
            } else if shown.sign_of_success(false).is_some() {
                known.behaviours[*index] = Behaviour::Succeeds;
            }
        }
        known
    }

    /// `None` if the check was not reached.
    fn evidence(&self, checks: &Checks, shown: &[Shown], rank: usize) -> Option<Evidence> {
        let (index, own) = (checks[rank].0, &shown[rank]);
        let command = &self.script.commands[index];
        let (mut fates, mut basis) = (self.fates(&self.usual, index), Basis::ExitStatus);
        let others = self.with_other_checks(checks, shown, rank);
        for (known, by) in [(&self.echoes.knowledge, Basis::EchoedStatus), (&others, Basis::OtherChecks)] {
            if fates.len() != 1 && *known != self.usual {
                let narrowed = self.fates(known, index);
                if !narrowed.is_empty() && (narrowed.len() < fates.len() || fates.is_empty()) {
                    (fates, basis) = (narrowed, by);
                }
            }
        }
        if fates == BTreeSet::from([Fate::NotRun]) && (basis == Basis::ExitStatus || !own.has_spoken()) {
            return None;
        }
        let Some(process) = self.process() else { return Some(Evidence::default()) };
        let usual = flow::fates(self.script, &self.usual, index);
        // 124 is `timeout`'s; 128 plus a signal's number is the shell's, here for INT, KILL and TERM.
        let by_signal = process
            .exit_code
            .is_some_and(|code| matches!(code, 130 | 137 | 143) || code == 124 && command.time_limited);
        let was_killed = process.killed() || by_signal && usual.on_success == BTreeSet::from([Fate::Passed]);
        let shares_command = checks.iter().filter(|(other, _)| *other == index).count() > 1;
        let status = match Vec::from_iter(fates.iter().copied())[..] {
            [Fate::Passed] if own.check.ignores_failures => None,
            [Fate::Passed] if !process.killed() || basis != Basis::ExitStatus => Some((true, basis)),
            // Another check's passing summary is no proof that it exited 0, so this one's own summary has the last word.
            [Fate::Failed] if basis == Basis::OtherChecks && own.sign_of_success(false).is_some() => None,
            [Fate::Failed] if !was_killed && !shares_command => Some((false, basis)),
            _ => None,
        };
        // In `a && check` that failed, a summary shows that `a` passed, so the check failed after its summary.
        let must_have_failed = process.failed() && !was_killed && !usual.on_failure.contains(&Fate::Passed);
        let may_stop_early = was_killed || by_signal || command.time_limited || command.background;
        let may_not_have_run = fates.contains(&Fate::NotRun) && !own.has_spoken() && own.launchers.is_empty();
        let shows_every_run = !command.repeated || command.rounds.is_some_and(|rounds| own.has_passed_in_each(rounds));
        let can_pass = !must_have_failed && !may_not_have_run && shows_every_run;
        Some(Evidence {
            status,
            was_killed,
            failed_summary: own.has_failed_summary(),
            failure_lines: own.failure_lines(),
            sign_of_success: if can_pass { own.sign_of_success(may_stop_early) } else { None },
            may_have_failed_line: own.shares_failure || process.failed() && !usual.on_success.contains(&Fate::Failed),
            was_forbidden: own.was_forbidden(),
            in_background: command.background,
            host_saw_failed_tests: process.hides_failed_tests && own.check.check_type == CheckType::Test,
        })
    }

    fn attempt(&self, index: usize, shown: Shown, evidence: &Evidence) -> Attempt {
        let (command, check) = (&self.script.commands[index], shown.check);
        let outcome =
            if let LineEnding::Open(doubt) = self.ending { AttemptOutcome::Unknown(doubt) } else { evidence.outcome() };
        let (mut parts, main) = (shown.parts(), shown.main_reading().map(|reading| reading.runner));
        if outcome.passed() {
            parts.extend(shown.compiled_parts());
        }
        let words = check.shown.clone().unwrap_or_else(|| quoted_words(command));
        let is_hidden = outcome == AttemptOutcome::Unknown(Doubt::StatusHidden) && !shown.view.plumbing.is_empty();
        let suites = shown.suites(outcome);
        let mut results = shown.results();
        if !outcome.went_wrong() {
            results = Results {
                counts: results.counts,
                counts_are_partial: results.counts_are_partial,
                ..Results::default()
            };
        }
        let ran_tests = main.is_some_and(|main| main.check_type == Some(CheckType::Test));
        if !ran_tests && (outcome.passed() || check.check_type == CheckType::Test) {
            results.counts = None;
        }
        if let (Some(counts), Some(rounds)) = (&mut results.counts, command.rounds.filter(|_| outcome.passed())) {
            let rounds = rounds as u64;
            (counts.passed, counts.skipped) = (counts.passed / rounds, counts.skipped / rounds);
        }
        Attempt {
            typed: if check.shown.is_some() || command.typed.is_empty() { words.as_str() } else { &command.typed }
                .into(),
            typed_in: command.typed_in.clone(),
            command: words.into(),
            scope: check.scope.clone(),
            package_dir: shown.banner.dir.clone(),
            check_type: check.check_type,
            form: check.form,
            compiles: check.compiles,
            tool: shown.tool(),
            parts,
            program_file: check.program_file.clone(),
            position: index,
            outcome,
            results,
            showed_all: shown.view.is_whole(),
            hidden_by: is_hidden.then(|| Text::from(shown.view.plumbing)),
            suites,
        }
    }

    /// `None` unless the command only formats, and went through.
    pub fn formatted(&self, index: usize, found: &Recognised) -> Option<Formatted> {
        if found.rewrites.is_empty() || !found.checks.is_empty() || found.skips_some_files || !self.has_ended() {
            return None;
        }
        let went_through = match Vec::from_iter(self.possible_fates(index))[..] {
            [Fate::Passed] => true,
            ref fates => {
                let may_have = fates.contains(&Fate::Passed) && !fates.contains(&Fate::NotRun);
                may_have && !mentions_error(&self.output[self.region_of(index)])
            }
        };
        let tool = found.formatter.map(|runner| runner.id);
        went_through.then(|| Formatted { position: index, tool, paths: found.rewrites.clone() })
    }

    /// `None` unless the check surely started, and all that the file holds is its own.
    pub fn saved_output(&self, attempt: &Attempt) -> Option<SavedOutput> {
        let (position, command) = (attempt.position, &self.script.commands[attempt.position]);
        let [file] = &command.writes[..] else { return None };
        let is_unread = matches!(attempt.outcome, AttemptOutcome::Unknown(Doubt::StatusHidden | Doubt::Background));
        let writers = self.script.commands.iter().filter(|other| written_files(other).contains(&file.as_str()));
        let is_own_file = writers.count() == 1 && !command.appends && !command.repeated && file != "/dev/null";
        let has_started = || match command.background {
            // After `make && pytest > out.log &`, the file may be an earlier run's.
            true => {
                self.script.commands[..position].iter().all(|earlier| !earlier.background || prints_nothing(earlier))
            }
            false => !self.possible_fates(position).contains(&Fate::NotRun),
        };
        (is_unread && is_own_file && self.has_ended() && has_started()).then(|| {
            let errors = if command.merges_errors { "2>&1" } else { "2>/dev/null" };
            let may_be_unfinished = if command.background || command.time_limited { "&" } else { "" };
            let line = format!("{} > '{file}' {errors} {may_be_unfinished}", command.typed);
            SavedOutput { position, file: file.clone(), line }
        })
    }

    /// Status 1 came from a search or a comparison, and from no check.
    pub fn answered_no(&self) -> bool {
        let mut all_say_yes = self.usual.clone();
        for (behaviour, _) in
            all_say_yes.behaviours.iter_mut().zip(&self.script.commands).filter(|(_, command)| asks(command))
        {
            *behaviour = Behaviour::Succeeds;
        }
        // If the line cannot fail once every question says yes, a question failed it.
        self.script.commands.iter().any(asks)
            && flow::fates(self.script, &all_say_yes, usize::MAX).on_failure.is_empty()
    }
}

/// Quoted as it may have been typed, so that the redactor sees where a secret's value starts and ends.
fn quoted_words(command: &Command) -> String {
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
