use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::CliError;
use super::invocation::{Invocation, OPTIONAL_INPUT_HELP, warn_of_damage};
use crate::flight::{Command, SLASH_NAME, View};
use crate::fold::Keep;
use crate::load::{LoadError, Loaded};
use crate::options::Events;
use crate::redact::Redactor;
use crate::render::json;
use crate::report::{RequestRecord, flight_records};

const NAME: &str = "dsh-inquest flight";

/// Show a run's model requests, without their content
#[derive(Args)]
#[command(
    after_help = "Examples:\n  dsh-inquest flight list failed\n  dsh-inquest flight --session dsh-output/report.json stats"
)]
pub struct Flight {
    /// As for /flight: latest, list [failed|slow] [limit], show <id>, diff [<from> <to>], explain [<id>], stats
    words: Vec<String>,
    #[arg(long, value_name = "INPUT", help = OPTIONAL_INPUT_HELP)]
    session: Option<PathBuf>,
    /// `json` gives every request, as report.json has them
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Flight {
    pub fn run(&self, invocation: &Invocation) -> Result<u8, CliError> {
        let (reader, language) = (&invocation.reader, invocation.language());
        let command = Command::parse(&self.words.join(" "), language).map_err(|message| match self.words.first() {
            Some(word) if Path::new(word).exists() => CliError::Usage(format!("name the input with --session {word}")),
            // This is the usage, which has none of the user's words.
            _ => CliError::Usage(message.replace(SLASH_NAME, NAME)),
        })?;
        let input = invocation.input(self.session.as_deref())?;
        let loaded = reader.load(&input, Keep::FIGURES, None)?;
        let from_log = match &loaded {
            Loaded::Run(run) => Some(
                RequestRecord::list(
                    &run.root,
                    &Events::UNTRIMMED,
                    &Redactor::new(&reader.options.redact, None, &reader.secrets),
                )
                .into_vec(),
            ),
            Loaded::Stored(_) => None,
        };
        let report = loaded.into_report(reader);
        warn_of_damage(&input, &report);
        if let Some(trimmed) = report.requests_truncated {
            crate::stderr::warn(&format!(
                "{}: this report lists {} of {} requests; the session's log has them all",
                input.name, trimmed.kept, trimmed.total
            ));
        }
        let requests = from_log.unwrap_or(report.requests);
        if self.format == Format::Json {
            return invocation.print(&json::text(&requests, reader.options.output.pretty)).map(|()| 0);
        }
        let view = View {
            records: &flight_records(&report.session.id, &requests),
            health: None,
            limits: &reader.options.flight,
            language,
            name: NAME,
        };
        let text = command.run(&view).map_err(|message| {
            if requests.is_empty() {
                LoadError::NotFound(format!("{}: {message}", input.name)).into()
            } else {
                CliError::Usage(message)
            }
        })?;
        invocation.print(&(text + "\n"))?;
        Ok(0)
    }
}
