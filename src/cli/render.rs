use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::CliError;
use super::invocation::{INPUT_HELP, Invocation, warn_of_damage};
use crate::fold::{Entry, Fold, Keep};
use crate::load::Loaded;
use crate::render::{html, json, junit, otlp};
use crate::report::{EventRecord, Report};
use crate::source::Content;

/// Write a run's report
#[derive(Args)]
#[command(after_help = "Example:\n  dsh-inquest render dsh-output/report.json --format junit --out junit.xml")]
pub struct Render {
    #[arg(help = INPUT_HELP)]
    input: PathBuf,
    /// The report's format
    #[arg(long, value_enum, default_value = "json")]
    format: Format,
    /// For otlp: add answers, commands, failed calls' output and findings, redacted
    #[arg(long)]
    include_content: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Json,
    Junit,
    Ndjson,
    Html,
    Otlp,
}

pub fn warn_of_partial_trace(report: &Report) {
    if report.trace.is_none() && (report.events_truncated.is_some() || !report.subagents.is_empty()) {
        crate::stderr::warn(
            &"a stored report gives no spans for trimmed events or for subagents; the session's log does",
        );
    }
}

impl Render {
    pub fn run(&self, invocation: &Invocation) -> Result<u8, CliError> {
        let output = &invocation.reader.options.output;
        let report = |keep| invocation.report(&invocation.reader, Some(&self.input), keep);
        match self.format {
            Format::Json => invocation.print(&json::text(&report(Keep::EVENTS)?, output.pretty))?,
            Format::Junit => invocation.print(&junit::junit(&report(Keep::EVENTS)?, output.junit_cases))?,
            Format::Html => invocation.print(&html::html(&report(Keep::ALL)?, invocation.language()))?,
            Format::Otlp => {
                let report = report(Keep::ALL)?;
                warn_of_partial_trace(&report);
                invocation.print(&json::text(
                    &otlp::request(otlp::spans(&report, self.include_content), &[]),
                    output.pretty,
                ))?;
            }
            Format::Ndjson => self.stream(invocation)?,
        }
        Ok(0)
    }

    /// Every event, as a live run writes them: a stream is never trimmed.
    fn stream(&self, invocation: &Invocation) -> Result<(), CliError> {
        let input = invocation.input(Some(&self.input))?;
        let is_stream = matches!(input.file.content(), Ok(Content::EventStream));
        let reader =
            if is_stream { invocation.reader_with("events.max_events", "0")? } else { invocation.reader.clone() };
        let mut output = invocation.output()?;
        let mut write_event = |fold: &Fold, entry: &Entry| {
            output.write(&json::text(&EventRecord::streamed(entry, fold.session(), fold.redactor()), false))
        };
        let loaded = reader.load(&input, Keep::EVENTS, Some(&mut write_event))?;
        if let Loaded::Stored(report) = &loaded {
            report.events.iter().for_each(|event| output.write(&json::text(event, false)));
        }
        let report = loaded.into_report(&reader);
        warn_of_damage(&input, &report);
        output.write(&json::session_end(&report));
        output.finish()
    }
}
