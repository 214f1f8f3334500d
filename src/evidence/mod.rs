//! Weighs a command line's status and output, to tell which checks ran, how each ended, and which files were edited.

use crate::model::{Dialect, ShellFacts};
use crate::options::{CustomCheck, Options};
use crate::redact::Redactor;
pub use crate::shell::{Ending as LineEnding, MAX_OUTPUT_BYTES};

pub struct LineReader {
    custom: Vec<CustomCheck>,
}

impl LineReader {
    pub fn new(options: &Options) -> Self {
        Self { custom: options.audit.checks.clone() }
    }

    pub fn read(&self, line: &str, dialect: Dialect, ending: LineEnding, redactor: &Redactor) -> ShellFacts {
        let mut facts = crate::shell::analyse(line, dialect, ending, &self.custom);
        facts.checks.iter_mut().for_each(|check| redactor.cap(&mut check.command, 1000));
        facts
    }
}
