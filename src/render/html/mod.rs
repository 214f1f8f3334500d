//! Self-contained pages. A run's report has no script and loads nothing, so it opens from any CI artifact.

mod checks;
mod context;
mod links;
mod marks;
mod parts;
mod prose;
mod scan;
mod spending;
mod step_list;
mod steps;
mod story;
mod timeline;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::review::Review;
use super::words::status_word;
use crate::model::{Language, PLUGIN_NAME, Time};
use crate::redact::printable;
use crate::report::{MessageRecord, Report, Trace};
use context::Chart;
use marks::Marks;
use prose::Prose;
pub use scan::{Way, scan};
use steps::Steps;

const MAX_ROWS: usize = 50;

/// `script_policy` is the `script-src` of a page that has a script.
pub(super) fn document(title: &str, language: Language, script_policy: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang=(language.pick("en", "zh")) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content={ "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src " (script_policy) };
                link rel="icon" href="data:,";
                title { (printable(title)) " · " (PLUGIN_NAME) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { (body) }
        }
    };
    page.into_string() + "\n"
}

/// A message, with its backticks as code.
pub(super) fn message(text: &str) -> Markup {
    Prose::default().markup(text)
}

/// What tells the page of one run from that of another, and from that of the same session before it was resumed.
pub fn run_mark(session: &str, ended_at: Option<Time>) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(format!("{session} {ended_at:?}").as_bytes()))
}

struct Page<'a> {
    report: &'a Report,
    review: &'a Review<'a>,
    trace: &'a Trace,
    marks: Marks<'a>,
    charts: Vec<Chart<'a>>,
    steps: Steps<'a>,
    messages: Vec<MessageRecord>,
    prose: Prose,
    language: Language,
}

pub fn html(report: &Report, language: Language) -> String {
    let from_events = if report.trace.is_none() { Trace::of_stored(report) } else { Trace::default() };
    let trace = report.trace.as_ref().unwrap_or(&from_events);
    let review = &Review::of(report, language);
    let marks = Marks::of(report, review, trace);
    let charts = Chart::all(report, trace);
    let steps = Steps::choose(report, review, trace, &marks, &charts);
    let page = Page {
        report,
        review,
        trace,
        marks,
        charts,
        steps,
        messages: MessageRecord::of_report(report),
        prose: Prose::of(report),
        language,
    };
    let title = format!(
        "{}: {}",
        status_word(report.verdict.status, language),
        report.overview.title.as_ref().unwrap_or(&report.session.id)
    );
    // Each part has an id, by which the tab updates it in place.
    let body = html! {
        main.run data-run=(run_mark(&report.session.id, report.session.ended_at.or(report.session.created_at))) {
            (page.verdict()) (page.story()) (page.checks()) (page.agents()) (page.signals())
            (page.timeline()) (page.contexts()) (page.tools()) @if report.has_log() { (page.step_list()) }
        }
    };
    document(&title, language, "'none'", body)
}

impl Page<'_> {
    fn say(&self, en: &'static str, zh: &'static str) -> &'static str {
        self.language.pick(en, zh)
    }

    fn more(&self, left_out: usize) -> Markup {
        html! { @if left_out > 0 { p.soft { (left_out) (self.say(" more are left out; report.json lists them.", " 项未显示，见 report.json。")) } } }
    }
}
