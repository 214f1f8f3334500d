use std::path::PathBuf;

use clap::{Args, ValueEnum};
use indicatif::ProgressBar;
use jiff::{Span, SpanRelativeTo, Timestamp};

use super::CliError;
use super::invocation::Invocation;
use crate::load::LoadError;
use crate::model::Time;
use crate::render::{self, html, json};
use crate::report::ScanSummary;
use crate::rules::VerdictStatus;
use crate::scan::{Filters, scan, usual_folders};

/// Audit every session under some folders
#[derive(Args)]
#[command(after_help = "Example:\n  dsh-inquest scan --since 7d --verdict fail")]
pub struct Scan {
    /// Where to look [default: the homes of dsh, Claude Code and Codex]
    folders: Vec<PathBuf>,
    /// `ndjson` gives one row for each session
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Only runs that ended since then: an age such as 12h or 7d, a UTC date, or an ISO time
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Time>,
    /// Only runs whose workspace's path contains this
    #[arg(long, value_name = "TEXT")]
    project: Option<String>,
    /// Only runs with one of these verdicts
    #[arg(long, value_enum, value_delimiter = ',')]
    verdict: Vec<VerdictStatus>,
    /// Only runs that used a model whose name contains this
    #[arg(long, value_name = "TEXT")]
    model: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Ndjson,
    Html,
}

fn moment(text: &str) -> Result<Time, &'static str> {
    let date = || format!("{text}T00:00Z").parse().ok();
    let age = || {
        Timestamp::now()
            .checked_sub(text.parse::<Span>().ok()?.abs().to_duration(SpanRelativeTo::days_are_24_hours()).ok()?)
            .ok()
    };
    text.parse()
        .ok()
        .or_else(date)
        .or_else(age)
        .map(Timestamp::as_millisecond)
        .ok_or("give an age such as 12h or 7d, a date such as 2026-12-01, or an ISO time with its offset")
}

impl Scan {
    pub fn run(self, invocation: &Invocation) -> Result<u8, CliError> {
        if let Some(missing) = self.folders.iter().find(|folder| !folder.exists()) {
            return Err(LoadError::NotFound(format!("{}: no such folder", missing.display())).into());
        }
        let folders = if self.folders.is_empty() { usual_folders(&invocation.locator.store) } else { self.folders };
        let filters = Filters { since: self.since, project: self.project, verdicts: self.verdict, model: self.model };
        let bar = if anstream::AutoStream::choice(&std::io::stderr()) == anstream::ColorChoice::Never {
            ProgressBar::hidden()
        } else {
            ProgressBar::new(0)
        };
        let advance = |runs: usize| {
            bar.set_length(runs as u64);
            bar.inc(1);
        };
        let found = scan(&invocation.reader, &folders, &filters, &advance);
        bar.finish_and_clear();
        found.unreadable.iter().for_each(|cause| crate::stderr::warn(cause));
        let (summary, language, mut output) =
            (ScanSummary::of(&found.rows, &found.unreadable), invocation.language(), invocation.output()?);
        match self.format {
            Format::Text => output.write(&render::scan::scan(&summary, language).text(invocation.colour())),
            Format::Json => output.write(&json::text(&summary, true)),
            Format::Ndjson => found.rows.iter().for_each(|row| output.write(&json::text(row, false))),
            Format::Html => output.write(&html::scan(&found.rows, &summary, language)),
        }
        output.finish().map(|()| 0)
    }
}
