//! What each of our own runs printed, as one text for the report folder.

use crate::model::{OwnRun, PLUGIN_NAME, RunEnding, Session, Stage};
use crate::options::GateSettings;
use crate::records::Quoter;
use crate::redact::{Redacted, Redactor, printable};

const MAX_BYTES: usize = 2 << 20;

/// `None` if this process made no run, or arguments are hidden.
pub fn of(session: &Session, gate: &GateSettings, redactor: &Redactor) -> Option<Redacted> {
    let runs = &session.watched.as_ref().filter(|_| !Quoter(redactor).hides_arguments())?.runs;
    let (mut sections, mut bytes) = (Vec::new(), 0);
    for run in runs.iter().rev() {
        let Some(log) = &run.log else { continue };
        bytes += log.len();
        if bytes > MAX_BYTES {
            break;
        }
        let command =
            gate.commands.iter().find(|command| run.is_of(command)).map_or("an earlier command", String::as_str);
        sections.push(format!("\n━━ {command}: {}\n{}\n", heading(run), printable(log).trim_end()));
    }
    sections.reverse();
    let (kept, total) = (sections.len(), runs.len());
    let text =
        format!("The end of what the last {kept} of {PLUGIN_NAME}'s {total} runs printed.\n{}", sections.concat());
    // Unlike the methods for free text, this one masks secrets and folders without cutting to `redact.text_length`.
    (kept > 0).then(|| redactor.path(&text))
}

fn heading(run: &OwnRun) -> String {
    let tree = match run.stage {
        Stage::Start => "the old code with the old tests",
        Stage::End => "the new code with the new tests",
        Stage::Originals => "the new code with all else as it was",
        Stage::OriginalTests => "the new code with the old tests",
        Stage::OriginalSettings => "the new code and tests with the old settings",
        Stage::OriginalData => "the new code and tests with the old fixtures and helpers",
        Stage::Proof => "the old code with the new tests",
        Stage::Control => "the new code with the new tests, to check the copy",
    };
    let ending = match run.ending {
        RunEnding::Passed => "passed",
        RunEnding::Failed => "failed",
        RunEnding::TimedOut => "timed out",
        RunEnding::Unknown(_) => "no result",
    };
    let again = if run.is_second_try { ", second try" } else { "" };
    format!("{tree}{again}: {ending} in {} ms", run.millis)
}
