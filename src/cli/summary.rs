use std::path::PathBuf;

use clap::Args;

use super::CliError;
use super::invocation::{Invocation, OPTIONAL_INPUT_HELP};
use crate::fold::Keep;
use crate::render::summary::summary;

/// Write Markdown for a pull request: the verdict, the task, the changes and the checks
#[derive(Args)]
#[command(after_help = "Example:\n  dsh-inquest summary dsh-output/report.json >> \"$GITHUB_STEP_SUMMARY\"")]
pub struct Summary {
    #[arg(help = OPTIONAL_INPUT_HELP)]
    input: Option<PathBuf>,
}

impl Summary {
    pub fn run(&self, invocation: &Invocation) -> Result<u8, CliError> {
        let report = invocation.report(&invocation.reader, self.input.as_deref(), Keep::EVENTS)?;
        invocation.print(&summary(&report, invocation.language()))?;
        Ok(0)
    }
}
