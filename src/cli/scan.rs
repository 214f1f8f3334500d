use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use indicatif::ProgressBar;
use jiff::{Span, SpanRelativeTo, Timestamp};

use super::CliError;
use super::invocation::Invocation;
use crate::load::LoadError;
use crate::model::Time;
use crate::options::Prices;
use crate::render::{self, html, json};
use crate::report::{Digest, Grouping, ScanRow, ScanSummary, Search, tell_projects_apart};
use crate::rules::VerdictStatus;
use crate::scan::{Condense, Filters, scan, usual_folders};
use crate::stderr::warn;

/// Sum up every log and stored report under some folders
#[derive(Args)]
#[command(
    after_help = "Example:\n  dsh-inquest scan --since 7d --verdict fail\n  dsh-inquest scan artifacts --by week"
)]
pub struct Scan {
    /// Where to look [default: the homes of dsh, Claude Code and Codex]
    folders: Vec<PathBuf>,
    /// `ndjson` gives one row for each session
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Compare groups of runs
    #[arg(long, value_enum)]
    by: Option<Grouping>,
    /// Only runs that ended since then: an age such as 12h or 7d, a UTC date, or an ISO time
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Time>,
    /// Only runs that ended before then, given in the same ways
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    until: Option<Time>,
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

#[derive(Clone, Copy, PartialEq, ValueEnum)]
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
        let language = invocation.language();
        let write_sums = |render: &dyn Fn(&[Digest], &ScanSummary) -> String| {
            let (mut found, search) = self.find(invocation, &Digest::of);
            tell_projects_apart(&mut found);
            invocation.print(&render(&found, &ScanSummary::of(&found, self.by, &search)))
        };
        match self.format {
            Format::Text => write_sums(&|_, summary| render::scan::scan(summary, language).text(invocation.colour())),
            Format::Json => write_sums(&|_, summary| json::text(summary, true)),
            Format::Html => {
                write_sums(&|found, summary| html::scan(found, summary, &|run| way_to(run, invocation.out()), language))
            }
            Format::Ndjson => self.write_rows(invocation),
        }
        .map(|()| 0)
    }

    fn write_rows(&self, invocation: &Invocation) -> Result<(), CliError> {
        if self.by.is_some() {
            return Err(CliError::Usage("--by makes groups, and ndjson has only rows; use --format json".into()));
        }
        let lines_of = |rows: &[ScanRow], _: &Prices| -> Box<str> {
            rows.iter().map(|row| json::text(row, false)).collect::<Vec<_>>().concat().into()
        };
        let (runs, mut output) = (self.find(invocation, &lines_of).0, invocation.output()?);
        runs.iter().for_each(|lines| output.write(lines));
        output.finish()
    }

    fn find<T: Send>(&self, invocation: &Invocation, condense: Condense<T>) -> (Vec<T>, Search) {
        let folders =
            if self.folders.is_empty() { usual_folders(&invocation.locator.store) } else { self.folders.clone() };
        let filters = Filters {
            since: self.since,
            until: self.until,
            project: self.project.clone(),
            verdicts: self.verdict.clone(),
            model: self.model.clone(),
        };
        let bar = if anstream::AutoStream::choice(&std::io::stderr()) == anstream::ColorChoice::Never {
            ProgressBar::hidden()
        } else {
            ProgressBar::new(0)
        };
        let advance = |files: usize| {
            bar.set_length(files as u64);
            bar.inc(1);
        };
        let (found, search) = scan(&invocation.reader, &folders, &filters, condense, &advance);
        bar.finish_and_clear();
        search.unreadable.iter().chain(&search.disagreements).for_each(|cause| warn(cause));
        // The text says so itself.
        if found.is_empty() && self.format != Format::Text {
            warn(&render::scan::nothing_found(&search, invocation.language()));
        }
        (found, search)
    }
}

/// A run's page lies beside its report, under the same name. One that another run left there gets no link.
fn way_to(run: &Digest, out: Option<&Path>) -> html::Way {
    let file = Path::new(&run.path);
    let file = file.canonicalize().unwrap_or(file.to_owned());
    let page = file.with_extension("html");
    let is_report = file.extension().is_some_and(|ending| ending == "json");
    let is_of_this_run = |text: String| text.contains(&html::run_mark(&run.id, run.ended_at));
    if is_report && page.is_file() && std::fs::read_to_string(&page).is_ok_and(is_of_this_run) {
        let folder = out.and_then(|out| std::path::absolute(out).ok()?.parent()?.canonicalize().ok());
        html::Way::link(&page, folder.as_deref())
    } else {
        html::Way::Command(Digest::command(&std::path::absolute(&run.path).unwrap_or(file)))
    }
}
