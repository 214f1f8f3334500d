use std::path::PathBuf;

use clap::Args;

use super::CliError;
use super::invocation::{INPUT_HELP, Invocation};
use crate::fold::Keep;
use crate::render::comparison::comparison;
use crate::render::document::Format;

/// Show what differs between two runs
#[derive(Args)]
#[command(after_help = "Example:\n  dsh-inquest compare baseline.json dsh-output/report.json --format markdown")]
pub struct Compare {
    #[arg(help = INPUT_HELP)]
    a: PathBuf,
    /// The run to compare with it, given in any of the same ways
    b: PathBuf,
    /// The comparison's format
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

impl Compare {
    pub fn run(&self, invocation: &Invocation) -> Result<u8, CliError> {
        // The first half of these are compared call by call.
        let is_set = invocation.reader.patch.sets("events", "max_events");
        let reader =
            if is_set { invocation.reader.clone() } else { invocation.reader_with("events.max_events", "20000")? };
        let (a, b) = (
            invocation.report(&reader, Some(&self.a), Keep::EVENTS)?,
            invocation.report(&reader, Some(&self.b), Keep::EVENTS)?,
        );
        invocation.print(&comparison(&a, &b, self.format, invocation.language(), invocation.colour()))?;
        Ok(0)
    }
}
