use std::sync::Arc;

use clap::{Args, ValueEnum};

use super::CliError;
use super::invocation::Common;
use super::live::LiveRun;
use crate::options::GateSettings;
use crate::render::audit::verdict_with_output;
use crate::render::{json, sarif};
use crate::standalone::verify;
use crate::workspace::base::Base;

/// Judge a finished change, from the merge base to the working tree, and exit by the verdict
#[derive(Args)]
#[command(after_help = "Example:\n  dsh-inquest verify --base origin/main\n\n\
It runs gate.commands, and again with the base's tests. The gate is the nearest inquest.yml, and a config inside the repository is read as it is at the base.")]
pub struct Verify {
    /// The branch or commit that the change is meant for
    #[arg(long, value_name = "REF")]
    base: String,
    /// Only read the change, and run no command
    #[arg(long)]
    no_run: bool,
    /// The pull request's labels, as a JSON list or with commas; each `inquest-accept:ID` accepts that finding
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    labels: String,
    /// What to print; `sarif` is for code scanning
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Sarif,
}

impl Verify {
    pub fn run(&self, common: Common) -> Result<u8, CliError> {
        let base_in =
            |folder: &str| Base::find(folder.as_ref(), &self.base).map_err(|error| CliError::Usage(error.to_string()));
        let here = super::workspace()?;
        let base = base_in(&here)?;
        let LiveRun { mut invocation, workspace } = LiveRun::new(common, Some((&base, &self.base)))?;
        let base = if workspace == here { base } else { base_in(&workspace)? };
        let options = Arc::make_mut(&mut invocation.reader.options);
        options.gate.accept.extend(super::labels::accepted_ids(&self.labels));
        if self.no_run {
            options.gate = GateSettings { only_reads: true, ..options.gate.without_checks() };
        }
        // There is no log, so a command counts only if we run it.
        options.gate.verify |= !options.gate.commands.is_empty();
        options.check_for_run()?;
        let report =
            verify(&invocation.reader, &workspace, &base).map_err(|error| CliError::Usage(error.to_string()))?;
        invocation.print(&match self.format {
            Format::Text => verdict_with_output(&report, invocation.language()).text(invocation.colour()),
            Format::Sarif => json::text(&sarif::log(&report, invocation.language()), true),
        })?;
        Ok(report.exit_code())
    }
}
