use clap::Args;

use super::CliError;
use super::invocation::Invocation;
use crate::load::{self, LoadError};
use crate::render::document::Format;
use crate::render::sessions::sessions;

/// List stored sessions with their verdicts, newest first
#[derive(Args)]
#[command(after_help = "Example:\n  dsh-inquest list --limit 5")]
pub struct List {
    /// The list's format
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// How many sessions to show
    #[arg(long, value_name = "N", default_value_t = load::LISTED_SESSIONS)]
    limit: usize,
}

impl List {
    pub fn run(&self, invocation: &Invocation) -> Result<u8, CliError> {
        let store = &invocation.locator.store;
        if !store.root.parent().is_some_and(|home| home.is_dir() || home.as_os_str().is_empty()) {
            return Err(LoadError::NotFound(format!(
                "{}: no such folder; give the dsh home with --home",
                store.root.display()
            ))
            .into());
        }
        let listed =
            load::list(&invocation.reader, store, self.limit, false, &mut |warning| crate::stderr::warn(&warning));
        invocation.print(&sessions(
            &listed,
            jiff::Timestamp::now().as_millisecond(),
            self.format,
            invocation.language(),
        ))?;
        Ok(0)
    }
}
