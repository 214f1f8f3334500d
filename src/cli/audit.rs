use std::path::PathBuf;

use clap::Args;

use super::CliError;
use super::invocation::{Invocation, OPTIONAL_INPUT_HELP};
use crate::fold::Keep;
use crate::render::audit::{audit, explained};
use crate::render::document::Format;

/// Show what a run did: its verdict, checks, signals and figures
#[derive(Args)]
#[command(after_help = "Example:\n  dsh-inquest audit dsh-output/report.json --explain")]
pub struct Audit {
    #[arg(help = OPTIONAL_INPUT_HELP)]
    input: Option<PathBuf>,
    /// The audit's format
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// List every attempt at a check, with its evidence and what it settled
    #[arg(long)]
    explain: bool,
}

impl Audit {
    pub fn run(&self, invocation: &Invocation) -> Result<u8, CliError> {
        let report = invocation.report(&invocation.reader, self.input.as_deref(), Keep::FIGURES)?;
        let render = if self.explain { explained } else { audit };
        invocation.print(&render(&report, self.format, invocation.language(), invocation.colour()))?;
        Ok(0)
    }
}
