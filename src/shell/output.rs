//! What a line's output shows of one check, and how far that can be believed.

use super::recognise::Check;
use super::script::{Command, Script};
use super::summary::{self, Format, Summary};
use super::tasks::{PACKAGE_MANAGERS, TARGET_RUNNERS};
use super::wrappers::program_name;
use crate::model::lists;

/// The files that a command such as `cat` or `tail` copies to its output.
pub fn printed_files(command: &Command) -> Vec<&str> {
    let patterns = match command.program() {
        _ if !command.writes.is_empty() => return Vec::new(),
        "cat" | "tail" | "head" | "less" | "more" | "tac" => 0,
        "sed" if command.arguments().iter().any(|word| word.starts_with("-i")) => return Vec::new(),
        "grep" | "egrep" | "rg" | "sed" | "awk" => {
            command.arguments().iter().filter(|flag| *flag == "-e").count().max(1)
        }
        _ => return Vec::new(),
    };
    command
        .operands()
        .filter(|operand| operand.trim_start_matches('+').parse::<u64>().is_err())
        .skip(patterns)
        .collect()
}

pub struct Reading<'a> {
    pub script: &'a Script,
    pub line: &'a str,
    pub output: &'a str,
    /// Every check of the line that may have run, as (command, check), in order.
    pub checks: &'a [(usize, &'a Check)],
    pub killed: bool,
    /// The log holds only the start of the output.
    pub lacks_end: bool,
}

impl Reading<'_> {
    /// The summary that is surely this check's. `rank` is its place in `checks`.
    pub fn summary(&self, rank: usize) -> Option<Summary> {
        let (index, check) = self.checks[rank];
        if self.shows_other_text() {
            return None;
        }
        let found: Vec<_> =
            check.formats.iter().filter_map(|format| Some((*format, self.attributed(rank, *format)?))).collect();
        match found.iter().map(|(_, summary)| *summary).max()? {
            Summary::Passed if self.run_failed(index) => (self.checks.len() == 1).then_some(Summary::Failed),
            Summary::Passed if self.script_failed(index, check) => {
                self.is_only_script(index).then_some(Summary::Failed)
            }
            // A script can chain several tools, and then one tool's pass is not the script's.
            Summary::Passed if check.tool.is_none() && self.has_any_failure_of_other_tools() => None,
            Summary::Passed if !self.shows_every_run(index, check) => None,
            Summary::Passed => {
                found.iter().all(|(format, _)| self.arrives_whole(index, *format)).then_some(Summary::Passed)
            }
            // The last part, such as cargo's doc tests, is often empty.
            Summary::NoTests if self.is_tailed(index) && found.iter().any(|(format, _)| format.reports_in_parts()) => {
                None
            }
            summary => Some(summary),
        }
    }

    /// The one format in which the output has a summary for this check.
    pub fn sole_format(&self, rank: usize) -> Option<Format> {
        let mut found = self.checks[rank].1.formats.iter().filter(|format| self.attributed(rank, **format).is_some());
        found.next().copied().filter(|_| found.next().is_none())
    }

    fn attributed(&self, rank: usize, format: Format) -> Option<Summary> {
        let summaries = format.read(self.output);
        // A test build prints what `cargo build` does.
        let prints = |check: &Check| {
            check.formats.contains(&format) || format == Format::CargoBuild && check.runner.starts_with("cargo ")
        };
        let rivals: Vec<_> = (0..self.checks.len()).filter(|other| prints(self.checks[*other].1)).collect();
        let is_repeated = self.script.commands[self.checks[rank].0].repeated;
        match summaries.as_slice() {
            // The line could have printed it itself.
            _ if summaries.is_empty() || self.is_quoted_in_line(format) => None,
            // A runner's own summary is its last; earlier ones belong to its tests. A script may start several runs.
            [.., last] if rivals.len() == 1 && self.checks[rank].1.tool.is_some() && !is_repeated => Some(*last),
            _ if rivals.len() == 1 => summaries.iter().max().copied(),
            _ if rivals.len() == summaries.len() && self.in_one_stream(&summaries, format) => {
                rivals.iter().position(|other| *other == rank).map(|at| summaries[at])
            }
            _ => None,
        }
    }

    /// The host shows stderr after stdout, so summaries that differ are in order only within one of them.
    fn in_one_stream(&self, summaries: &[Summary], format: Format) -> bool {
        let in_stdout = self.output.split_once("[stderr]\n").map_or(0, |(stdout, _)| format.read(stdout).len());
        summaries.iter().all(|summary| *summary == summaries[0]) || in_stdout == 0 || in_stdout == summaries.len()
    }

    fn is_quoted_in_line(&self, format: Format) -> bool {
        let printers = self.script.commands.iter().filter(|command| lists("echo printf", command.program()));
        printers
            .map(|command| command.arguments().join(" ").replace("\\n", "\n").replace("\\t", "\t"))
            .any(|text| !format.read(&text).is_empty())
            || self.line.contains("<<") && !format.read(self.line).is_empty()
    }

    /// The line prints a file that it did not write, such as the log of an earlier run.
    fn shows_other_text(&self) -> bool {
        let commands = &self.script.commands;
        let written = |file: &str| commands.iter().any(|command| files_written(command).any(|written| written == file));
        commands.iter().flat_map(printed_files).any(|file| !written(file) && !super::edits::is_source(file))
    }

    /// The runner, or an `echo $?` after it, says that it failed in spite of its summary.
    fn run_failed(&self, index: usize) -> bool {
        summary::shows_failed_threshold(self.output) || self.echoed_status(index).is_some_and(|status| status != 0)
    }

    /// A project's own script may start a package manager too.
    fn script_failed(&self, index: usize, check: &Check) -> bool {
        (check.tool.is_none() || starts_scripts(&self.script.commands[index]))
            && summary::shows_failed_script(self.output)
    }

    fn is_only_script(&self, index: usize) -> bool {
        let mut commands = self.script.commands.iter().enumerate();
        self.checks.len() == 1 && commands.all(|(other, command)| other == index || !starts_scripts(command))
    }

    fn echoed_status(&self, index: usize) -> Option<u8> {
        let next = self.script.commands.get(index + 1).filter(|next| next.program() == "echo" && !next.piped_in)?;
        let text = next.arguments().join(" ");
        let (before, after) = text.split_once("$?")?;
        self.output.lines().rev().find_map(|line| line.strip_prefix(before)?.strip_suffix(after)?.parse().ok())
    }

    /// A loop or a command over workspaces is many runs, and the summaries that we see may be those of a few.
    fn shows_every_run(&self, index: usize, check: &Check) -> bool {
        let command = &self.script.commands[index];
        !command.repeated && !(check.spans_workspaces() && (self.is_tailed(index) || command.hides_errors))
    }

    fn is_tailed(&self, index: usize) -> bool {
        self.filters_of(index).iter().any(|filter| filter.program() == "tail")
    }

    /// The commands that its output passed through, in a pipe or by way of a file.
    fn filters_of(&self, index: usize) -> Vec<&Command> {
        let commands = &self.script.commands;
        let with_filters = |index: usize| [index].into_iter().chain(commands[index].filters.iter().copied());
        let saved: Vec<_> = with_filters(index).flat_map(|stage| files_written(&commands[stage])).collect();
        let readers = (0..commands.len())
            .filter(|reader| printed_files(&commands[*reader]).iter().any(|file| saved.contains(file)));
        let filters = commands[index].filters.iter().copied().chain(readers.flat_map(with_filters));
        filters.map(|filter| &commands[filter]).collect()
    }

    pub fn has_any_failure_of_other_tools(&self) -> bool {
        [Format::Tsc, Format::Eslint].iter().any(|format| format.read(self.output).contains(&Summary::Failed))
    }

    /// Whether the end of the check's output, where a failure would show, can have reached us.
    fn arrives_whole(&self, index: usize, format: Format) -> bool {
        let command = &self.script.commands[index];
        let may_stop_early = self.killed
            || self.lacks_end
            || command.time_limited
            || command.background
            || command.hides_errors && command.writes.is_empty();
        let keeps_the_end = |filter: &&Command| match filter.program() {
            "tail" | "tee" | "cat" => true,
            // pytest has its whole result on one line, which a search keeps or drops whole.
            "grep" | "egrep" | "rg" => {
                format == Format::Pytest
                    && !filter.arguments().iter().any(|flag| flag.starts_with('-') && flag.contains(['o', 'm']))
            }
            _ => false,
        };
        !(format.reports_in_parts() && may_stop_early) && self.filters_of(index).iter().all(keeps_the_end)
    }
}

/// Such a program adds a line of its own when what it started fails.
fn starts_scripts(command: &Command) -> bool {
    let launcher = command.shown.first().map_or("", |word| program_name(word));
    [launcher, command.program()].iter().any(|name| lists(PACKAGE_MANAGERS, name) || lists(TARGET_RUNNERS, name))
}

fn files_written(command: &Command) -> impl Iterator<Item = &str> {
    command.writes.iter().map(String::as_str).chain(command.operands().filter(|_| command.program() == "tee"))
}
