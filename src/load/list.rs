//! The newest stored sessions. Only those that are shown are decoded, with their subagents.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::locate::{Input, header_of};
use super::{Family, Reader};
use crate::analysis::Status;
use crate::fold::Keep;
use crate::redact::Redactor;
use crate::render::sessions::Listed;
use crate::report::Report;
use crate::source::dsh::store::Store;

pub const LISTED_SESSIONS: usize = 20;
const TITLE_CHARS: usize = 80;

/// Root sessions only. The web UI makes an empty one whenever it is opened. `warn` gets a line for each file that is damaged.
pub fn list(
    reader: &Reader,
    store: &Store,
    limit: usize,
    skips_empty: bool,
    warn: &mut dyn FnMut(String),
) -> Vec<Listed> {
    let (mut family, mut roots) = (Family::default(), Vec::new());
    for log in store.newest_first() {
        match header_of(&log) {
            Some(header) if header.is_subagent => family.add(&header, log),
            _ => roots.push(log),
        }
    }
    let (family, redactor) = (Arc::new(family), Redactor::new(&reader.options.redact, None, &reader.secrets));
    let describe = |log: &PathBuf| {
        let input = Input::file(log).map(|input| Input { family: Some(family.clone()), ..input });
        match input.and_then(|input| reader.report(&input, Keep::FIGURES)) {
            Ok(report) => {
                damage_of(&report).into_iter().for_each(|damage| warn(format!("{}: {damage}", log.display())));
                readable(report, &redactor)
            }
            Err(error) => {
                warn(error.to_string());
                unreadable(log, &redactor)
            }
        }
    };
    let is_shown = |session: &Listed| !(skips_empty && session.outcome == Some(Status::Empty));
    let mut listed: Vec<_> = roots.iter().map(describe).filter(is_shown).take(limit).collect();
    // Copying a home gives its files new times; the events keep theirs.
    listed.sort_by_key(|session| std::cmp::Reverse(session.ended_at.or(session.created_at)));
    listed
}

fn damage_of(Report { data_quality: quality, .. }: &Report) -> Option<String> {
    let torn = quality.torn_tail.then(|| "its end is torn".to_owned());
    quality.problems.first().map(|problem| format!("{}: {}", problem.at, problem.message)).or(torn)
}

fn readable(report: Report, redactor: &Redactor) -> Listed {
    // A log cannot tell a run that is still going from one that was killed.
    let has_ended_work = report.outcome.complete;
    Listed {
        damaged: damage_of(&report).is_some(),
        id: report.session.id,
        title: report.overview.title.map(|title| redactor.line(&(&*title).into(), TITLE_CHARS)),
        cwd_name: report.session.cwd_name,
        created_at: report.session.created_at,
        ended_at: report.session.ended_at,
        outcome: Some(report.outcome.status),
        reason: report.outcome.reason,
        verdict: has_ended_work.then_some(report.verdict.status),
    }
}

fn unreadable(log: &Path, redactor: &Redactor) -> Listed {
    let folder = log.parent().and_then(|folder| folder.file_name()).unwrap_or_default();
    Listed {
        id: redactor.name(&folder.to_string_lossy()),
        title: None,
        cwd_name: None,
        created_at: None,
        ended_at: None,
        outcome: None,
        reason: "unreadable".into(),
        damaged: true,
        verdict: None,
    }
}
