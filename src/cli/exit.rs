use std::path::PathBuf;

use clap::Args;

use super::CliError;
use super::invocation::{INPUT_HELP, Invocation};
use crate::fold::Keep;

/// Print the code of a run's outcome and exit with it; gates play no part
#[derive(Args)]
#[command(after_help = "Example:\n  dsh-inquest exit dsh-output/report.json")]
pub struct Exit {
    #[arg(help = INPUT_HELP)]
    input: PathBuf,
    /// dsh-headless-json takes the same flags for both of its commands.
    #[arg(long = "format", hide = true)]
    _format: Option<String>,
}

impl Exit {
    pub fn run(&self, invocation: &Invocation) -> Result<u8, CliError> {
        let code = invocation.report(&invocation.reader, Some(&self.input), Keep::FIGURES)?.outcome.exit_code;
        invocation.print(&format!("{code}\n"))?;
        Ok(code)
    }
}
