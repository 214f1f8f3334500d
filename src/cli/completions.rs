use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::invocation::Invocation;
use super::{Cli, CliError};
use crate::model::PLUGIN_NAME;

/// Print a shell's completion script
#[derive(Args)]
#[command(after_help = "Example:\n  source <(dsh-inquest completions bash)")]
pub struct Completions {
    /// The shell to complete for
    shell: Shell,
}

impl Completions {
    pub fn run(&self, invocation: &Invocation) -> Result<u8, CliError> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), PLUGIN_NAME, &mut script);
        invocation.print(&String::from_utf8_lossy(&script)).map(|()| 0)
    }
}
