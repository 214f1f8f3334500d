//! How much of a command's output reached the log, after its pipes and redirections.

use super::search::Search;
use crate::runners::{Printed, Reading, Runner};
use crate::shell::programs::{printed_files, written_files};
use crate::shell::{Command, Script};

/// Hosts trim blank lines at both ends, so a filter may have passed this many more than the log shows.
const TRIMMED_LINES: usize = 3;

#[derive(Default)]
pub struct View {
    /// Nothing of its output was printed: it went to a file that the line does not show.
    pub is_unseen: bool,
    pub may_lack_start: bool,
    pub may_lack_end: bool,
    /// The fewest lines that a `head` lets through, and the same for `tail`.
    pub head_limit: Option<usize>,
    pub tail_limit: Option<usize>,
    pub lacks_errors: bool,
    /// It went through a filter whose effect is not known, such as `awk`.
    pub is_rewritten: bool,
    pub searches: Vec<Search>,
    /// Its pipes and redirections, as they were typed.
    pub plumbing: String,
}

enum Filter {
    KeepsAll,
    Head(usize),
    Tail(usize),
    Search(Search),
    Other,
}

/// The number in `-20`, `-n 20`, `-n20` or `--lines=20`. Zero for a count of bytes or an offset, which may cut anywhere.
fn line_count(command: &Command) -> usize {
    let words = command.arguments();
    if words.iter().any(|word| word.starts_with("-c") || word.contains('+'))
        || words.windows(2).any(|pair| pair[0] == "-n" && pair[1].starts_with('-'))
    {
        return 0;
    }
    words
        .iter()
        .find_map(|word| word.trim_start_matches(|letter: char| !letter.is_ascii_digit() && letter != '/').parse().ok())
        .unwrap_or(10)
}

fn filter(command: &Command) -> Filter {
    match command.program() {
        "cat" | "tee" | "uniq" | "less" | "more"
            if !command.arguments().iter().any(|flag| flag == "-n" || flag == "-c") =>
        {
            Filter::KeepsAll
        }
        "sort" => Filter::KeepsAll,
        "head" => Filter::Head(line_count(command)),
        "tail" => Filter::Tail(line_count(command)),
        "grep" | "egrep" | "fgrep" | "rg" => Search::of(command).map_or(Filter::Other, Filter::Search),
        "sed" => match command.operands().next().unwrap_or_default() {
            // `sed 's/\x1b\[[0-9;]*m//g'` takes colours out.
            script if script.starts_with(r"s/\x1b") || script.starts_with(r"s/\x1B") => Filter::KeepsAll,
            script => {
                let last_line = script.strip_prefix("1,").and_then(|rest| rest.strip_suffix('p')?.parse().ok());
                last_line.map_or(Filter::Other, Filter::Head)
            }
        },
        _ => Filter::Other,
    }
}

/// The commands that an output passes through, in a pipe and by way of a file. The last one prints it, if any does.
pub fn route(script: &Script, index: usize) -> Vec<usize> {
    let commands = &script.commands;
    let mut route = commands[index].filters.clone();
    let last = route.last().copied().unwrap_or(index);
    let saved = &commands[last].writes;
    let reads_it =
        |reader: &usize| printed_files(&commands[*reader]).iter().any(|file| saved.iter().any(|own| own == file));
    if !saved.is_empty()
        && let Some(reader) = (last + 1..commands.len()).find(reads_it)
    {
        route.extend([reader].into_iter().chain(commands[reader].filters.iter().copied()));
    }
    route
}

impl View {
    /// `shown` is the part of the line's output that this command's can be in.
    pub fn of(script: &Script, index: usize, shown: &str) -> Self {
        let (command, route) = (&script.commands[index], route(script, index));
        let printer = &script.commands[route.last().copied().unwrap_or(index)];
        let mut view = Self {
            is_unseen: !printer.writes.is_empty() || command.is_captured,
            lacks_errors: command.hides_errors && !command.merges_errors,
            // A file that is appended to may hold an earlier run.
            is_rewritten: command.appends && !command.writes.is_empty(),
            plumbing: plumbing(script, index),
            ..Self::default()
        };
        let filters: Vec<_> = route.iter().map(|stage| filter(&script.commands[*stage])).collect();
        view.head_limit = filters
            .iter()
            .filter_map(|filter| if let Filter::Head(limit) = filter { Some(*limit) } else { None })
            .min();
        view.tail_limit = filters
            .iter()
            .filter_map(|filter| if let Filter::Tail(limit) = filter { Some(*limit) } else { None })
            .min();
        let shown_lines = shown.trim_matches('\n').lines().count();
        let keeps_only_matches = filters
            .iter()
            .any(|filter| matches!(filter, Filter::Search(search) if !search.is_inverted && !search.has_context));
        let passed_lines = shown_lines + if keeps_only_matches { 0 } else { TRIMMED_LINES };
        // From the last filter back: once a later one may have dropped lines, their number says nothing of earlier ones.
        let mut count_is_known = true;
        for filter in filters.into_iter().rev() {
            let may_cut = |limit: usize| !count_is_known || passed_lines >= limit;
            match filter {
                Filter::KeepsAll => continue,
                // `tail` cannot have cut all of an output away.
                Filter::Tail(limit) if !may_cut(limit) || count_is_known && shown_lines == 0 && limit > 2 => continue,
                Filter::Head(limit) if !may_cut(limit) => continue,
                Filter::Tail(_) => view.may_lack_start = true,
                Filter::Head(_) => view.may_lack_end = true,
                Filter::Search(search) => view.searches.push(search),
                Filter::Other => view.is_rewritten = true,
            }
            count_is_known = false;
        }
        view
    }

    pub fn keeps_the_end(&self) -> bool {
        !self.is_unseen && !self.may_lack_end && !self.is_rewritten
    }

    pub fn is_whole(&self) -> bool {
        self.keeps_the_end() && !self.may_lack_start && self.searches.is_empty()
    }

    /// Whether its searches let a failure of this runner through, in each way that it can fail. `has_passed`: a passing
    /// summary shows, so the runner started, and the text between `«` and `»` would be there too.
    pub fn lets_failure_through(&self, runner: &'static Runner, has_passed: bool) -> bool {
        let shows = |printed: &String| {
            let parts = printed.split(['«', '»']).enumerate().filter(|(at, _)| has_passed || at % 2 == 0);
            let printed: String = parts.map(|(_, part)| part).collect();
            let kept = printed.lines().filter(|line| self.searches.iter().all(|search| search.surely_keeps(line)));
            let kept = kept.collect::<Vec<_>>().join("\n");
            Reading::of(runner, &Printed::new(&kept), true).is_some_and(|reading| reading.has_failed())
        };
        let all_show = |ways: &[String]| !ways.is_empty() && ways.iter().all(shows);
        let cannot_hide_breakage = has_passed || all_show(&runner.output.when_broken);
        self.searches.is_empty() || all_show(&runner.output.when_failing) && cannot_hide_breakage
    }
}

fn plumbing(script: &Script, index: usize) -> String {
    let command = &script.commands[index];
    let pipes = command.filters.iter().map(|stage| format!("| {}", script.commands[*stage].typed));
    let files = written_files(command).into_iter().map(|file| format!("> {file}"));
    files.chain(pipes).collect::<Vec<_>>().join(" ")
}
