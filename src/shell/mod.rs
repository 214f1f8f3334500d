//! What a command line did: which checks ran, how each ended, and which files were edited.

mod arguments;
mod banner;
mod bash;
mod edits;
mod flow;
mod line;
mod no_attempt;
mod output;
mod powershell;
mod recognise;
mod runners;
mod script;
mod summary;
mod tasks;
mod wrappers;

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::model::{Dialect, Doubt, Process, ShellFacts};
use crate::options::CustomCheck;
use crate::redact::strip_escapes;
use line::LineRun;
use recognise::recognise;
use script::Script;

/// Summaries come last, so only this much of the end of an output is read.
pub const MAX_OUTPUT_BYTES: usize = 256 << 10;
/// In one line. Each is weighed against the others.
const MAX_CHECKS: usize = 32;

/// How a call ended.
#[derive(Clone, Copy)]
pub enum Ending<'a> {
    /// It has no result yet, or runs in the background.
    Open(Doubt),
    /// The host refused it or could not start it.
    NeverRan,
    Ran {
        process: &'a Process,
        output: &'a str,
    },
}

pub fn analyse(line: &str, dialect: Dialect, ending: Ending, custom: &[CustomCheck]) -> ShellFacts {
    let said_no = matches!(ending, Ending::Ran { process, .. } if *process == Process::exited(1));
    if !said_no && custom.is_empty() && !may_matter(line, dialect) {
        return ShellFacts::default();
    }
    let output = match ending {
        Ending::Ran { output, .. } => {
            strip_escapes(&output[output.ceil_char_boundary(output.len().saturating_sub(MAX_OUTPUT_BYTES))..])
        }
        Ending::Open(_) | Ending::NeverRan => "".into(),
    };
    let Some(script) = Script::parse(line, dialect, &output) else {
        return ShellFacts { too_complex: true, ..ShellFacts::default() };
    };
    let recognised: Vec<_> = script.commands.iter().map(|command| recognise(command, custom)).collect();
    if recognised.iter().map(|found| found.checks.len()).sum::<usize>() > MAX_CHECKS {
        return ShellFacts { too_complex: true, ..ShellFacts::default() };
    }
    let behaviours = script.commands.iter().map(|command| flow::usual_behaviour(command, &output)).collect();
    let mut run = LineRun { line, script: &script, ending, output: &output, behaviours };
    let checks =
        recognised.iter().enumerate().flat_map(|(index, found)| found.checks.iter().map(move |check| (index, check)));
    let checks = run.attempts(checks.collect());
    let edits = (0..script.commands.len()).flat_map(|index| run.edits(index, &recognised[index].rewrites)).collect();
    ShellFacts { checks, edits, answered_no: said_no && run.answered_no(), too_complex: false }
}

/// Most lines only look around, and need no parsing.
fn may_matter(line: &str, dialect: Dialect) -> bool {
    static PROGRAMS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let others = [tasks::PACKAGE_MANAGERS, tasks::TARGET_RUNNERS, edits::EDITORS]
            .into_iter()
            .flat_map(|list| list.split(' '));
        let named = runners::RUNNERS.iter().filter_map(|runner| runner.name.split(' ').next());
        named.chain(others).filter_map(|program| program.split('.').next()).collect()
    });
    let is_separator = |letter: char| !letter.is_ascii_alphanumeric() && !"-_".contains(letter);
    dialect == Dialect::PowerShell || line.contains('>') || line.split(is_separator).any(|word| PROGRAMS.contains(word))
}
