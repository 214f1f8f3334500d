use std::path::PathBuf;

use clap::Args;

use super::CliError;
use super::invocation::{Invocation, OPTIONAL_INPUT_HELP};
use crate::fold::Keep;
use crate::render::audit::verdict_with_output;

/// Print a run's verdict, and exit non-zero if it is `fail` or `unknown`
#[derive(Args)]
#[command(after_help = "Example:\n  dsh-inquest check dsh-output/report.json --set gate.require=test\n\n\
On fail it exits with the outcome's code, or 5 if the run itself completed; on unknown, 6; otherwise 0.")]
pub struct Check {
    #[arg(help = OPTIONAL_INPUT_HELP)]
    input: Option<PathBuf>,
    /// Make warnings fail
    #[arg(long)]
    strict: bool,
}

impl Check {
    pub fn run(&self, invocation: &Invocation) -> Result<u8, CliError> {
        let reader =
            if self.strict { invocation.reader_with("gate.strict", "true")? } else { invocation.reader.clone() };
        let report = invocation.report(&reader, self.input.as_deref(), Keep::FIGURES)?;
        invocation.print(&verdict_with_output(&report, invocation.language()).text(invocation.colour()))?;
        Ok(report.exit_code())
    }
}
