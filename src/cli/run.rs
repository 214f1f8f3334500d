use std::io::{ErrorKind, Write};

use clap::Args;

use super::CliError;
use super::invocation::Common;
use super::live::LiveRun;
use crate::render::audit::verdict_with_output;
use crate::standalone::wrap;

/// Run any agent's command under the gate, write the reports, and exit by the verdict
#[derive(Args)]
#[command(after_help = "Example:\n  dsh-inquest run -- claude -p \"Make the tests pass\"\n\n\
The gate is the nearest inquest.yml, up to the repository's top. The verdict goes to standard error. Exit codes are those of `check`, and 66 if the command cannot start.")]
pub struct Run {
    /// The command and its arguments
    #[arg(required = true, last = true)]
    command: Vec<String>,
}

impl Run {
    pub fn run(&self, common: Common) -> Result<u8, CliError> {
        let LiveRun { invocation, workspace } = LiveRun::new(common, None)?;
        invocation.reader.options.check_for_run()?;
        let cannot_start = |error: std::io::Error| {
            let cause = if error.kind() == ErrorKind::NotFound { "no such program".into() } else { error.to_string() };
            CliError::CannotStart(format!("cannot start `{}`: {cause}", self.command[0]))
        };
        let report = wrap(&invocation.reader, &workspace, &self.command).map_err(cannot_start)?;
        let verdict = verdict_with_output(&report, invocation.language());
        match invocation.out() {
            Some(_) => invocation.print(&verdict.text(false))?,
            None => drop(anstream::stderr().write_all(verdict.text(true).as_bytes())),
        }
        Ok(report.exit_code())
    }
}
