//! Several commands of a line print into one output. This tells which of it is one check's.

use std::ops::Range;

use super::line::Line;
use super::output::Checks;
use super::view::route;
use crate::model::source_files::{is_project_file, is_runner_config};
use crate::model::{CheckType, lists};
use crate::runners::banner::Banner;
use crate::runners::{Invoked, Printed, Reading, Runner, catalog};
use crate::shell::programs::{names_each_file, printed_files, prints_nothing, written_files};
use crate::shell::{Command, program_name};

impl Line<'_> {
    /// Where the output of a command is, by the place of the one that printed it.
    pub fn region_of(&self, index: usize) -> Range<usize> {
        self.echoes.region(route(self.script, index).last().copied().unwrap_or(index))
    }

    /// The other commands that print between the same echoes.
    pub fn neighbours(&self, index: usize) -> impl Iterator<Item = (usize, &Command)> {
        let (own_route, region) = (route(self.script, index), self.region_of(index));
        self.script.commands.iter().enumerate().filter(move |(other, command)| {
            let is_own = *other == index || own_route.contains(other) || command.filters.contains(&index);
            let is_blank_echo = command.program() == "echo" && command.arguments().concat().is_empty();
            let prints = !prints_nothing(command) && !is_blank_echo && !command.is_captured && !command.piped_in;
            !is_own
                && prints
                && !self.echoes.was_found(*other)
                && self.region_of(*other) == region
                && !self.is_saved(*other)
                && !self.echoes.did_not_run(*other)
        })
    }

    /// Its output goes to a file that the line does not show.
    fn is_saved(&self, index: usize) -> bool {
        !self.script.commands[route(self.script, index).last().copied().unwrap_or(index)].writes.is_empty()
    }

    /// The line may itself have printed what looks like this command's summary: an old log, or its own text.
    pub fn may_show_other_text(&self, index: usize, runner: &'static Runner) -> bool {
        let commands = &self.script.commands;
        let is_written = |file: &str| commands.iter().any(|command| written_files(command).contains(&file));
        let reads_as_runner = |text: &str| Reading::of(runner, &Printed::new(text), false).is_some();
        self.neighbours(index).any(|(_, command)| {
            let may_be_log = |file: &&str| !is_written(file) && !is_project_file(file) && !is_runner_config(file);
            let shows_log = printed_files(command).iter().any(may_be_log) && !names_each_file(command);
            let own_text = command
                .input
                .clone()
                .unwrap_or_else(|| command.arguments().join(" ").replace("\\n", "\n").replace("\\t", "\t"));
            shows_log || lists("echo printf cat", command.program()) && reads_as_runner(&own_text)
        })
    }
}

/// How likely a check is to have printed in a runner's words.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// `pytest`, for Jest's words.
    None,
    /// `npm run lint`, for Jest's words: a script may run anything.
    Possible,
    /// `jest` or `npm test`, for Jest's words.
    Likely,
}

fn claim(check: &Invoked, family: &Runner) -> Claim {
    let is_of_same_type = (family.check_type == Some(CheckType::Test)) == (check.check_type == CheckType::Test);
    match check.runner {
        Some(own) if own.family == family.id => Claim::Likely,
        Some(_) => Claim::None,
        None if is_of_same_type => Claim::Likely,
        None => Claim::Possible,
    }
}

/// Whose a runner's or a launcher's words are.
enum Owner {
    ThisCheck(Reading),
    Another,
    /// It may be this check's, so a failure in it keeps this check from passing.
    Unclear {
        has_failed: bool,
    },
}

#[derive(Default)]
pub struct Share {
    pub readings: Vec<Reading>,
    pub launchers: Vec<Reading>,
    pub shares_failure: bool,
}

/// The check at `rank` in `checks`.
pub struct Claimant<'c, 'a> {
    pub line: &'c Line<'a>,
    pub checks: &'c Checks<'a>,
    pub rank: usize,
    pub banner: &'c Banner,
}

impl Claimant<'_, '_> {
    fn index(&self) -> usize {
        self.checks[self.rank].0
    }

    fn check(&self) -> &Invoked {
        self.checks[self.rank].1
    }

    fn command_of(&self, rank: usize) -> &Command {
        &self.line.script.commands[self.checks[rank].0]
    }

    pub fn share_of(&self, printed: &Printed) -> Share {
        let mut share = Share::default();
        for family in catalog().families() {
            let is_launcher = family.launches.is_some();
            if !is_launcher && claim(self.check(), family) == Claim::None {
                continue;
            }
            let Some(reading) = Reading::of(family, printed, self.names(family)) else { continue };
            if self.line.may_show_other_text(self.index(), family) {
                continue;
            }
            match if is_launcher {
                self.launchers_owner(reading, printed)
            } else {
                self.runners_owner(reading, printed)
            } {
                Owner::ThisCheck(reading) if is_launcher => share.launchers.push(reading),
                Owner::ThisCheck(reading) => share.readings.push(reading),
                Owner::Unclear { has_failed } => share.shares_failure |= has_failed,
                Owner::Another => {}
            }
        }
        share
    }

    /// The command or its script's banner names a runner of this family.
    fn names(&self, family: &Runner) -> bool {
        let in_banner = self.banner.runners.iter().map(|part| part.runner);
        let mut named = [self.check().runner, self.check().launcher].into_iter().chain(in_banner).flatten();
        named.any(|runner| runner.family == family.id)
    }

    fn launchers_owner(&self, reading: Reading, printed: &Printed) -> Owner {
        // `make: *** Error 1` is not the complaint of a plain `pytest`.
        if self.check().runner.is_some() && !starts_with_launcher(self.command_of(self.rank)) {
            return Owner::Another;
        }
        let complaints = printed.find(&reading.runner.output.failure);
        // `error: script "lint" exited with code 1`
        let blames = |check: &Invoked| {
            check.script.is_some() && complaints.iter().any(|found| found.text("script") == check.script.as_deref())
        };
        if !self.has_rival_launcher() || blames(self.check()) {
            Owner::ThisCheck(reading)
        } else if self.checks.iter().any(|(_, other)| blames(other)) {
            Owner::Another
        } else {
            Owner::Unclear { has_failed: reading.has_failed() }
        }
    }

    /// As in `npm run lint; npm test`, or `make lint test`.
    fn has_rival_launcher(&self) -> bool {
        let checks_of = |command: usize| self.checks.iter().filter(move |(other, _)| *other == command);
        let is_script = |command: usize| checks_of(command).any(|(_, check)| check.runner.is_none());
        let mut neighbours = self.line.neighbours(self.index());
        neighbours.any(|(other, command)| starts_with_launcher(command) || is_script(other))
            || checks_of(self.index()).count() > 1
    }

    fn runners_owner(&self, mut reading: Reading, printed: &Printed) -> Owner {
        let owners = self.likeliest_printers(reading.runner);
        let Some(place) = owners.iter().position(|owner| *owner == self.rank) else { return Owner::Another };
        if owners.len() == 1 {
            // A runner's own summary is its last; earlier ones belong to its tests. A script may start several runs.
            if self.check().runner.is_some() && !self.command_of(self.rank).repeated {
                reading.summaries.drain(..reading.summaries.len().saturating_sub(1));
            }
            return Owner::ThisCheck(reading);
        }
        // `pytest a; pytest b` prints two summaries, which are in order only if they came on one stream.
        let merges_errors = |owner: &usize| self.command_of(*owner).merges_errors;
        let is_one_stream = owners.iter().all(|owner| merges_errors(owner) == merges_errors(&self.rank));
        if owners.len() != reading.summaries.len() || !is_one_stream {
            return Owner::Unclear { has_failed: reading.has_failed() };
        }
        let start = place.checked_sub(1).map_or(0, |before| reading.summaries[before].end);
        let end = if place + 1 == owners.len() { printed.text.len() } else { reading.summaries[place].end };
        match Reading::of(reading.runner, &Printed::new(&printed.text[start..end]), self.names(reading.runner)) {
            Some(own) => Owner::ThisCheck(Reading { summaries: vec![reading.summaries[place]], ..own }),
            None => Owner::Another,
        }
    }

    /// The ranks of the checks with the best claim, among those that print where this one does.
    fn likeliest_printers(&self, family: &Runner) -> Vec<usize> {
        let prints_here = |rank: &usize| {
            let index = self.checks[*rank].0;
            let is_unheard = self.line.is_saved(index) && self.command_of(*rank).hides_errors;
            *rank == self.rank || self.line.region_of(index) == self.line.region_of(self.index()) && !is_unheard
        };
        let claim_of = |rank: &usize| claim(self.checks[*rank].1, family);
        let mut ranks: Vec<_> = (0..self.checks.len()).filter(prints_here).collect();
        let best = ranks.iter().map(claim_of).max();
        ranks.retain(|rank| Some(claim_of(rank)) == best);
        ranks
    }
}

/// `npm test`, and also `pnpm exec jest`.
fn starts_with_launcher(command: &Command) -> bool {
    let typed_first = command.shown.first().map_or("", |word| program_name(word));
    [command.program(), typed_first].iter().any(|name| catalog().launcher(name).is_some())
}
