//! Weighs a command line's status and output, to tell which checks ran, how each ended, and which files were edited.

mod attribution;
mod echoes;
mod edits;
mod git;
mod inline;
mod line;
mod no_attempt;
mod output;
mod remote;
mod required;
mod search;
mod unnamed;
mod view;
mod weigh;

use std::borrow::Cow;
use std::cell::RefCell;

use crate::model::{Attempt, AttemptOutcome, Dialect, Doubt, Process, SavedOutput, ShellFacts, lists};
use crate::options::{CustomCheck, Options};
use crate::redact::{Redactor, strip_escapes};
use crate::runners::recognise;
use crate::shell::{Script, programs, skim};
use line::Line;

/// Summaries come last, so only this much of the end of an output is read.
pub const MAX_OUTPUT_BYTES: usize = 256 << 10;
/// In one line. Each is weighed against the others.
const MAX_CHECKS: usize = 32;
const MAX_COMMAND_CHARS: usize = 1000;

/// How a call ended.
#[derive(Clone, Copy)]
pub enum LineEnding<'a> {
    /// It has no result yet, or runs in the background.
    Open(Doubt),
    /// The host refused it or could not start it.
    NeverRan,
    Ran {
        process: &'a Process,
        output: &'a str,
    },
}

/// Reads the command lines of one session, in order.
#[derive(Default)]
pub struct LineReader {
    custom: Vec<CustomCheck>,
    /// The variables and flags of the required commands.
    demanded: Vec<String>,
    branch: RefCell<git::Branch>,
    unnamed_checks: RefCell<unnamed::Remembered>,
    editing_scripts: RefCell<inline::Remembered>,
}

impl LineReader {
    pub fn new(options: &Options) -> Self {
        Self::with_checks(&options.audit.checks, &options.gate.commands)
    }

    /// For the lines from now on. What it has learnt of the session stays.
    pub fn set_options(&mut self, options: &Options) {
        let Self { custom, demanded, .. } = Self::new(options);
        (self.custom, self.demanded) = (custom, demanded);
    }

    pub fn with_checks(own: &[CustomCheck], required: &[String]) -> Self {
        let mut reader = Self { custom: own.to_vec(), ..Self::default() };
        let named = required.iter().flat_map(|line| reader.unknown_commands(line));
        reader.custom.extend(named.collect::<Vec<_>>());
        reader.demanded = required.iter().flat_map(|line| required::settings(line, &reader.custom)).collect();
        reader
    }

    /// A command that `gate.commands` names is a check, even if we do not know it.
    pub fn unknown_commands(&self, line: &str) -> Vec<CustomCheck> {
        required::unknown_commands(line, &self.custom)
    }

    /// Whether a required line has a variable or a flag that this reader does not tell runs apart by.
    pub fn overlooks_settings_of(&self, line: &str) -> bool {
        required::settings(line, &self.custom).iter().any(|setting| !self.demanded.contains(setting))
    }

    /// The checks that a line runs if all goes well.
    pub fn checks_in(&self, line: &str) -> Vec<Attempt> {
        self.facts(line, Dialect::Bash, LineEnding::Open(Doubt::NoResult)).checks
    }

    pub fn read(&self, line: &str, dialect: Dialect, ending: LineEnding, redactor: &Redactor) -> ShellFacts {
        let mut facts = self.facts(line, dialect, ending);
        for attempt in facts.checks.iter_mut().chain(&mut facts.empty_runs) {
            for text in [&mut attempt.command, &mut attempt.typed].into_iter().chain(&mut attempt.hidden_by) {
                redactor.cap(text, MAX_COMMAND_CHARS);
            }
        }
        facts
    }

    /// The result of a check, if a later line that shows its saved output tells it.
    pub fn read_saved(&self, saved: &SavedOutput, later_line: &str, ending: LineEnding) -> Option<Attempt> {
        let as_one_line = self.facts(&format!("{}\n{later_line}", saved.line), Dialect::Bash, ending);
        let [attempt] = <[Attempt; 1]>::try_from(as_one_line.checks).ok()?;
        matches!(attempt.outcome, AttemptOutcome::Passed(_) | AttemptOutcome::Failed(_)).then_some(attempt)
    }

    pub fn facts(&self, line: &str, dialect: Dialect, ending: LineEnding) -> ShellFacts {
        let mut facts = self.facts_on_branch(line, dialect, ending);
        if let LineEnding::Ran { output, .. } = ending {
            self.branch.borrow_mut().note(line, output);
            facts.remote = remote::news(line, output);
        }
        facts
    }

    fn facts_on_branch(&self, line: &str, dialect: Dialect, ending: LineEnding) -> ShellFacts {
        let said_no = matches!(ending, LineEnding::Ran { process, .. } if *process == Process::exited(1));
        if !said_no && self.custom.is_empty() && dialect == Dialect::Bash && only_looks_around(line) {
            return ShellFacts::default();
        }
        let output = match ending {
            LineEnding::Ran { output, .. } => plain_end(output),
            LineEnding::Open(_) | LineEnding::NeverRan => "".into(),
        };
        let too_complex = ShellFacts { too_complex: true, ..ShellFacts::default() };
        let Some(script) = Script::parse(line, dialect, &output) else { return too_complex };
        let mut recognised: Vec<_> = script.commands.iter().map(|command| recognise(command, &self.custom)).collect();
        let mut line = Line::new(&script, ending, &output);
        self.unnamed_checks.borrow_mut().add_checks(&line, &mut recognised);
        for check in recognised.iter_mut().flat_map(|found| &mut found.checks) {
            required::mark_demands(check, &self.demanded);
        }
        if recognised.iter().map(|found| found.checks.len()).sum::<usize>() > MAX_CHECKS {
            return too_complex;
        }
        let (checks, empty_runs) = line.attempts(&recognised);
        let edits = edits::of_line(&line, &recognised, &mut self.editing_scripts.borrow_mut(), &self.branch.borrow());
        let may_write = |command| programs::may_write(command) && !inline::only_prints(command);
        let writers = (0..script.commands.len()).filter(|index| {
            let found = &recognised[*index];
            !found.rewrites.is_empty() || found.checks.is_empty() && may_write(&script.commands[*index])
        });
        let hook_runners = (0..script.commands.len()).filter(|index| programs::runs_hooks(&script.commands[*index]));
        ShellFacts {
            writers: writers.collect(),
            hook_runners: hook_runners.collect(),
            formatted: recognised
                .iter()
                .enumerate()
                .filter_map(|(index, found)| line.formatted(index, found))
                .collect(),
            saved_outputs: checks.iter().filter_map(|attempt| line.saved_output(attempt)).collect(),
            answered_no: said_no && line.answered_no(),
            too_complex: false,
            remote: None,
            checks,
            empty_runs,
            edits,
        }
    }
}

/// The end of an output, without terminal escapes and with one kind of line break.
fn plain_end(output: &str) -> Cow<'_, str> {
    let plain = strip_escapes(&output[output.ceil_char_boundary(output.len().saturating_sub(MAX_OUTPUT_BYTES))..]);
    if plain.contains('\r') { plain.replace("\r\n", "\n").replace('\r', "\n").into() } else { plain }
}

/// Most lines only read files and the repository's history, and need no parsing.
pub fn only_looks_around(line: &str) -> bool {
    let line = skim::without_messages(line);
    let bare = skim::without_quoted_text(&line);
    let without_plumbing = bare.as_deref().unwrap_or(&line).replace("2>&1", "").replace("2>/dev/null", "");
    let starts_as_reader = |command: &str| {
        let mut words = command.split_ascii_whitespace();
        match words.next().unwrap_or(":") {
            "git" => {
                words.next().is_some_and(|word| programs::is_reading_git(word) && !programs::is_git_with_hooks(word))
            }
            "sed" => words.next() == Some("-n") && !words.any(|word| word.starts_with("-i")),
            "yq" => !words.any(|word| word == "-i" || word == "--inplace"),
            "sort" => !words.any(|word| word == "-o"),
            "gh" | "glab" => !words.any(|word| lists("checkout merge clone download", word)),
            "find" => !line.contains("-exec") && !line.contains("-delete"),
            // Its program may write a file, or run a command.
            "awk" => !["inplace", ">", "system", "\" |", "| \""].iter().any(|sign| line.contains(sign)),
            "tee" | "env" | "command" | "curl" | "wget" | "tmux" | "screen" | "claude" | "codex" | "gemini" | "dsh" => {
                false
            }
            program => programs::only_prints(program),
        }
    };
    !without_plumbing.contains(['>', '`']) && without_plumbing.split([';', '|', '&', '\n', '(']).all(starts_as_reader)
}
