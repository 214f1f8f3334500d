//! What a line's output shows of one check, and how far that can be believed.

use super::recognise::Check;
use super::script::{Command, Script};
use super::summary::{self, Format, Summary};
use super::wrappers::lists;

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

/// The check's program, script or output file was missing, so it never started.
pub fn could_not_start(command: &Command, check: &Check, output: &str) -> bool {
    let names_it = |line: &str| {
        let line = line.trim_end();
        let launcher = command.shown.first().map_or("", String::as_str);
        let missing = |name: &str| {
            [": command not found", ": not found", ": No such file or directory", ": Permission denied"].iter().any(
                |ending| {
                    line.strip_suffix(ending)
                        .and_then(|rest| rest.strip_suffix(name))
                        .is_some_and(|shell| shell.ends_with(": "))
                },
            ) || line.contains(&format!("'{name}' is not recognized"))
                || line.contains(&format!("'{name}': No such file"))
                || line.contains(&format!("‘{name}’: No such file"))
        };
        let program = command.program();
        let script = check.script.as_deref().unwrap_or(program);
        let subcommand = command.operands().next().unwrap_or_default();
        missing(launcher)
            || command.words.first().is_some_and(|word| missing(word))
            || line.starts_with("bash: ") && command.writes.iter().any(|file| missing(file))
            || line.ends_with(&format!(": No module named {program}"))
            || line.contains(&format!("Failed to spawn: `{program}`"))
            || program == "cargo" && line.starts_with("error: could not find `Cargo.toml`")
            || program == "go"
                && (line.starts_with("go: go.mod file not found")
                    || line.ends_with("does not contain main module or its selected dependencies"))
            || program == "pytest"
                && (line.contains(": error: unrecognized arguments: ")
                    || line.starts_with("ERROR: file or directory not found"))
            || line == format!("Command not found: {program}")
            || line.contains(&format!("no such command: `{subcommand}`"))
            || line.contains(&format!("Command \"{script}\" not found"))
            || check.script.is_some()
                && [
                    format!("Missing script: \"{script}\""),
                    format!("Missing script: {script}"),
                    format!("Script not found \"{script}\""),
                    format!("No rule to make target '{script}'."),
                ]
                .iter()
                .any(|message| line.ends_with(message.as_str()) || line.contains(&format!("{message} ")))
            || check.script.is_some()
                && (line.contains("no makefile found") || line.contains("Could not read package.json"))
    };
    const HINTS: [&str; 12] = [
        "ot found",
        "No ",
        "no such",
        "no makefile",
        "Missing script",
        "denied",
        "not recognized",
        "package.json",
        "Failed to spawn",
        "Cargo.toml",
        "main module",
        "unrecognized arg",
    ];
    let hinted = |text: &str| HINTS.iter().any(|hint| text.contains(hint));
    hinted(output) && output.lines().filter(|line| hinted(line)).take(50).any(names_it)
}

/// A script whose own program is missing prints its banner and the shell's complaint, and nothing else.
pub fn script_lacks_program(output: &str) -> bool {
    let is_banner = |line: &&str| {
        line.is_empty() || line.starts_with(['>', '$', '[']) || line.starts_with("npm ") || line.contains("ELIFECYCLE")
    };
    output
        .lines()
        .find(|line| !is_banner(line))
        .is_some_and(|line| line.starts_with("sh: ") && line.ends_with("not found"))
}

pub struct Reading<'a> {
    pub script: &'a Script,
    pub line: &'a str,
    pub output: &'a str,
    /// Every check of the line that may have run, as (command, check), in order.
    pub checks: &'a [(usize, &'a Check)],
    pub killed: bool,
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
            Summary::Passed if self.checks.len() == 1 && summary::shows_later_failure(self.output) => {
                Some(Summary::Failed)
            }
            Summary::Passed if self.has_any_failure_beside(check) => None,
            Summary::Passed => {
                found.iter().all(|(format, _)| self.arrives_whole(index, *format)).then_some(Summary::Passed)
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
        match summaries.as_slice() {
            // The line could have printed it itself.
            _ if summaries.is_empty() || self.is_quoted_in_line(format) => None,
            // A runner's own summary is its last; earlier ones belong to its tests. A script may start several runs.
            [.., last] if rivals.len() == 1 && self.checks[rank].1.tool.is_some() && !self.line.contains("done") => {
                Some(*last)
            }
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

    /// A script can chain several tools, and then one tool's pass is not the script's.
    fn has_any_failure_beside(&self, check: &Check) -> bool {
        summary::shows_later_failure(self.output) || check.tool.is_none() && self.has_any_failure_of_other_tools()
    }

    pub fn has_any_failure_of_other_tools(&self) -> bool {
        [Format::Tsc, Format::Eslint].iter().any(|format| format.read(self.output).contains(&Summary::Failed))
    }

    /// Whether the end of the check's output, where a failure would show, can have reached us.
    fn arrives_whole(&self, index: usize, format: Format) -> bool {
        let commands = &self.script.commands;
        let command = &commands[index];
        if format.reports_in_parts()
            && (self.killed
                || command.time_limited
                || command.background
                || command.hides_errors && command.writes.is_empty())
        {
            return false;
        }
        let with_filters = |index: usize| [index].into_iter().chain(commands[index].filters.iter().copied());
        let saved: Vec<_> = with_filters(index).flat_map(|stage| files_written(&commands[stage])).collect();
        let readers = (0..commands.len())
            .filter(|reader| printed_files(&commands[*reader]).iter().any(|file| saved.contains(file)));
        let mut filters = command.filters.iter().copied().chain(readers.flat_map(with_filters));
        filters.all(|filter| match commands[filter].program() {
            "tail" | "tee" | "cat" => true,
            // pytest has its whole result on one line, which a search keeps or drops whole.
            "grep" | "egrep" | "rg" => {
                format == Format::Pytest
                    && !commands[filter]
                        .arguments()
                        .iter()
                        .any(|flag| flag.starts_with('-') && flag.contains(['o', 'm']))
            }
            _ => false,
        })
    }
}

fn files_written(command: &Command) -> impl Iterator<Item = &str> {
    command.writes.iter().map(String::as_str).chain(command.operands().filter(|_| command.program() == "tee"))
}
