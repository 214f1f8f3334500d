//! What a line's own `echo`s show: which of them ran, the statuses that they printed, and where each command's output is.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::model::lists;
use crate::shell::flow::{Behaviour, Knowledge, SeenChange};
use crate::shell::{Command, Script};

/// Hosts cut the middle out of longer outputs, so only in shorter ones does a missing line prove anything.
const NEVER_CUT_BYTES: usize = 8000;
const NEVER_CUT_LINES: usize = 250;

/// Whose status an expansion is.
#[derive(Clone, Copy, PartialEq)]
enum Status {
    /// `$?`, at this command.
    Before(usize),
    /// `${PIPESTATUS[0]}`: that of this command.
    Of(usize),
}

/// One line that an `echo` prints: texts with a status between each two.
struct Template {
    texts: Vec<String>,
    statuses: Vec<Status>,
}

pub struct Echoes {
    /// The usual knowledge, and what the echoes add.
    pub knowledge: Knowledge,
    /// Where in the output each echo that was found is, by its command.
    marks: BTreeMap<usize, Range<usize>>,
    output_bytes: usize,
}

/// The status that `word` starts with, for the command at `index`, and the rest of the word.
fn status_at<'w>(script: &Script, index: usize, word: &'w str) -> Option<(Status, &'w str)> {
    let rest = word.strip_prefix('$')?;
    let (name, after) = match rest.strip_prefix('{') {
        Some(braced) => braced.split_once('}')?,
        None if rest.starts_with('?') => rest.split_at(1),
        None => rest.split_at(
            rest.find(|letter: char| !letter.is_alphanumeric() && !"_[]".contains(letter)).unwrap_or(rest.len()),
        ),
    };
    let stage = |array: &str, first: usize| {
        let number: usize = name.strip_prefix(array)?.strip_suffix(']')?.parse().ok()?;
        script.commands[index].previous_stages.get(number.checked_sub(first)?).copied()
    };
    let status = match name {
        "?" | "LASTEXITCODE" => Status::Before(index),
        _ if name.starts_with("PIPESTATUS") => Status::Of(stage("PIPESTATUS[", 0)?),
        // zsh counts from 1.
        _ if name.starts_with("pipestatus") => Status::Of(stage("pipestatus[", 1)?),
        _ => {
            let sets_it =
                |earlier: &usize| script.commands[*earlier].variables.iter().any(|(variable, _)| variable == name);
            // With two assignments, which of them ran last is not known.
            let [assignment] = (0..index).filter(sets_it).collect::<Vec<_>>()[..] else { return None };
            let command = &script.commands[assignment];
            let [(_, value)] = &command.variables[..] else { return None };
            status_at(script, assignment, value).filter(|(_, rest)| rest.is_empty() && !command.repeated)?.0
        }
    };
    Some((status, after))
}

fn template(script: &Script, index: usize) -> Option<Template> {
    let command = &script.commands[index];
    let reaches_output = command.writes.is_empty() && command.filters.is_empty() && !command.is_captured;
    if !lists("echo printf", command.program()) || !reaches_output || command.repeated || command.background {
        return None;
    }
    let mut words = command.arguments().iter().skip_while(|word| lists("-e -n", word)).cloned();
    let text = match command.program() {
        "printf" => {
            let format = words.next()?.replace("%d", "%s");
            words.fold(format, |text, value| text.replacen("%s", &value, 1))
        }
        _ => words.collect::<Vec<_>>().join(" "),
    };
    let text = text.replace("\\n", "\n");
    let mut rest = text.trim();
    if rest.is_empty() || rest.contains(['\n', '\\', '`', '*']) {
        return None;
    }
    let mut found = Template { texts: Vec::new(), statuses: Vec::new() };
    while let Some(at) = rest.find('$') {
        let (status, after) = status_at(script, index, &rest[at..])?;
        found.texts.push(rest[..at].to_owned());
        found.statuses.push(status);
        rest = after;
    }
    found.texts.push(rest.to_owned());
    Some(found)
}

impl Template {
    /// Whether each of its statuses is zero, if the line is this template's.
    fn read(&self, line: &str) -> Option<Vec<bool>> {
        let (mut rest, mut successes) = (line.trim().strip_prefix(&self.texts[0])?, Vec::new());
        for text in &self.texts[1..] {
            let (digits, after) =
                rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(rest.len()));
            successes.push(digits.parse::<u8>().ok()? == 0);
            rest = after.strip_prefix(text)?;
        }
        rest.is_empty().then_some(successes)
    }
}

impl Echoes {
    /// `exit_code` is the line's, and `is_cut` whether the log lacks the output's end.
    pub fn read(script: &Script, output: &str, exit_code: Option<i32>, is_cut: bool) -> Self {
        let mut echoes =
            Self { knowledge: Knowledge::usual(script, output), marks: BTreeMap::new(), output_bytes: output.len() };
        let templates: Vec<_> =
            (0..script.commands.len()).filter_map(|index| Some((index, template(script, index)?))).collect();
        let is_short = || output.len() < NEVER_CUT_BYTES && output.lines().count() < NEVER_CUT_LINES;
        for (index, own) in &templates {
            let alike: Vec<_> =
                templates.iter().filter(|(_, other)| other.texts == own.texts).map(|(other, _)| other).collect();
            let mut offset = 0;
            let printed = output.split_inclusive('\n').filter_map(|line| {
                offset += line.len();
                Some((offset - line.len()..offset, own.read(line)?))
            });
            let mut printed: Vec<_> = printed.take(alike.len() + 1).collect();
            let is_among_last = || script.commands[*index..].iter().all(is_echo_or_exit);
            let is_absent = || printed.is_empty() && !output.contains(own.texts[0].as_str());
            if printed.len() == alike.len() {
                let (place, successes) =
                    printed.swap_remove(alike.iter().position(|other| *other == index).unwrap_or_default());
                echoes.marks.insert(*index, place);
                echoes.note_ran(*index);
                own.statuses.iter().zip(successes).for_each(|(status, success)| echoes.note(*status, success));
            } else if is_absent() && !is_cut && (is_among_last() || is_short()) {
                echoes.knowledge.seen_changes[*index] = SeenChange::DidNotRun;
            }
        }
        echoes.note_last_exit(script, exit_code);
        // A program's own line was taken for an echo's.
        if !echoes.marks.values().is_sorted_by_key(|place| place.start) {
            echoes.marks.clear();
        }
        echoes
    }

    fn note_ran(&mut self, index: usize) {
        self.knowledge.seen_changes[index] = SeenChange::Ran;
    }

    fn note(&mut self, status: Status, success: bool) {
        match status {
            Status::Before(index) => self.knowledge.seen_changes[index] = SeenChange::RanAfter { success },
            Status::Of(index) => {
                self.knowledge.behaviours[index] = if success { Behaviour::Succeeds } else { Behaviour::Fails }
            }
        }
    }

    /// `pytest | tail; exit ${PIPESTATUS[0]}`, and `code=$?; …; exit $code`
    fn note_last_exit(&mut self, script: &Script, exit_code: Option<i32>) {
        let Some((last, earlier)) = script.commands.split_last() else { return };
        let may_end_sooner = earlier.iter().any(|command| lists("exit set", command.program()));
        if last.program() == "exit"
            && !may_end_sooner
            && script.ends_unconditionally()
            && let (Some(word), Some(code)) = (last.arguments().first(), exit_code)
            && let Some((status, "")) = status_at(script, earlier.len(), word)
        {
            self.note(status, code == 0);
        }
    }

    /// The part of the output between the echoes before and after a command.
    pub fn region(&self, index: usize) -> Range<usize> {
        let start = self.marks.range(..index).next_back().map_or(0, |(_, place)| place.end);
        start..self.marks.range(index + 1..).next().map_or(self.output_bytes, |(_, place)| place.start)
    }

    /// Where a host that keeps the two streams apart puts stderr.
    pub fn last_region(&self) -> Range<usize> {
        self.marks.values().next_back().map_or(0, |place| place.end)..self.output_bytes
    }

    pub fn did_not_run(&self, index: usize) -> bool {
        self.knowledge.seen_changes[index] == SeenChange::DidNotRun
    }

    pub fn was_found(&self, index: usize) -> bool {
        self.marks.contains_key(&index)
    }
}

fn is_echo_or_exit(command: &Command) -> bool {
    lists("echo printf exit :", command.program())
}
