use clap::{Args, ValueEnum};

use super::CliError;
use super::invocation::{Common, Invocation};
use crate::render::audit::verdict_with_output;
use crate::render::{json, sarif};
use crate::standalone::verify;
use crate::workspace::base::Base;

/// Judge a finished change, from the merge base to the working tree, and exit by the verdict
#[derive(Args)]
#[command(after_help = "Example:\n  dsh-inquest verify --base origin/main --config inquest.yml\n\n\
It runs gate.commands, and again with the base's tests. A config inside the repository is read as it is at the base.")]
pub struct Verify {
    /// The branch or commit that the change is meant for
    #[arg(long, value_name = "REF")]
    base: String,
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
        let workspace = super::workspace()?;
        let base = Base::find(workspace.as_ref(), &self.base).map_err(CliError::Usage)?;
        let at_base = |path: String| {
            let lacking = || {
                format!(
                    "{path} is not there at `{}`, where the gate is read from; merge it first, or name a config outside the repository",
                    self.base
                )
            };
            base.file(&path).and_then(|content| content.ok_or_else(lacking)).map_err(CliError::Usage)
        };
        let config = common.config().and_then(|config| base.path_of(config)).map(at_base).transpose()?;
        let invocation = Invocation::with_config(common, config)?;
        let has_commands = !invocation.reader.options.gate.commands.is_empty();
        invocation.reader.options.check_for_run()?;
        let reader = invocation.reader_with("gate.verify", &has_commands.to_string())?;
        let report = verify(&reader, &workspace, &base).map_err(CliError::Usage)?;
        invocation.print(&match self.format {
            Format::Text => verdict_with_output(&report, invocation.language()).text(invocation.colour()),
            Format::Sarif => json::text(&sarif::log(&report, invocation.language()), true),
        })?;
        Ok(report.exit_code())
    }
}
