//! Audits every session under some folders, on all cores. The result does not depend on their number.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use crate::analysis::{Liveness, Run};
use crate::fold::Keep;
use crate::load::{Family, Input, LoadError, Loaded, Reader, header_of};
use crate::model::{Session, Time, Usage, path};
use crate::redact::{Redacted, Redactor};
use crate::report::{Build, ScanRow};
use crate::rules::VerdictStatus;
use crate::source::dsh::store::Store;
use crate::source::{Content, claude, logs_under};

/// A run must match all that are given.
#[derive(Default)]
pub struct Filters {
    /// Its last event is no earlier.
    pub since: Option<Time>,
    /// A part of its workspace's path.
    pub project: Option<String>,
    /// Any of these.
    pub verdicts: Vec<VerdictStatus>,
    /// A part of the name of any model that it used.
    pub model: Option<String>,
}

#[derive(Default)]
pub struct Scan {
    /// In the order of the logs' paths.
    pub rows: Vec<ScanRow>,
    pub unreadable: Vec<String>,
}

/// Where dsh, Claude Code and Codex keep their sessions, of those that exist.
pub fn usual_folders(dsh: &Store) -> Vec<PathBuf> {
    let home = std::env::home_dir().unwrap_or_default();
    let configured =
        |variable: &str, usual: &str| std::env::var_os(variable).map_or_else(|| home.join(usual), PathBuf::from);
    let (claude, codex) = (configured("CLAUDE_CONFIG_DIR", ".claude"), configured("CODEX_HOME", ".codex"));
    let folders = [
        dsh.root.clone(),
        claude.join("projects"),
        home.join(".config/claude/projects"),
        codex.join("sessions"),
        codex.join("archived_sessions"),
    ];
    folders.into_iter().filter(|folder| folder.is_dir()).collect()
}

fn in_parallel<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let (next, results) = (AtomicUsize::new(0), Mutex::new(BTreeMap::new()));
    let serve = || {
        while let Some((index, item)) =
            Some(next.fetch_add(1, Ordering::Relaxed)).and_then(|index| Some((index, items.get(index)?)))
        {
            let result = work(item);
            results.lock().insert(index, result);
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..std::thread::available_parallelism().map_or(1, usize::from) {
            let _ = std::thread::Builder::new().spawn_scoped(scope, serve);
        }
        serve();
    });
    results.into_inner().into_values().collect()
}

/// `progress` gets the number of runs, each time that one is done.
pub fn scan(reader: &Reader, folders: &[PathBuf], filters: &Filters, progress: &(dyn Fn(usize) + Sync)) -> Scan {
    let mut logs: Vec<_> = folders.iter().flat_map(|folder| logs_under(folder)).collect();
    // Claude Code's subagents are read with their session.
    logs.retain(|log| !(claude::is_subagent_file(log) && log.ancestors().any(|folder| folder.ends_with("subagents"))));
    logs.sort();
    let headers = in_parallel(&logs, |log| header_of(log));
    let ids: HashSet<&str> = headers.iter().flatten().map(|header| header.id.as_str()).collect();
    let (mut family, mut roots) = (Family::default(), Vec::new());
    for (log, header) in logs.iter().zip(&headers) {
        match header {
            Some(header)
                if header.is_subagent && header.parent.as_deref().is_some_and(|parent| ids.contains(parent)) =>
            {
                family.add(header, log.clone())
            }
            _ => roots.push(log),
        }
    }
    let (family, reader) =
        (Arc::new(family), Reader { threads: if roots.len() > 1 { 1 } else { reader.threads }, ..reader.clone() });
    let audit = |log: &&PathBuf| {
        let rows = rows_of(&reader, log, &family, filters);
        progress(roots.len());
        rows
    };
    let (mut scan, mut seen) = (Scan::default(), HashSet::new());
    for rows in in_parallel(&roots, audit) {
        match rows {
            // A session that lies in two places counts once.
            Ok(rows)
                if rows.first().is_some_and(|root| {
                    !seen.insert((root.session.id.clone(), root.session.created_at, root.session.started_at))
                }) => {}
            Ok(rows) => scan.rows.extend(rows),
            Err(error) => scan.unreadable.push(error.to_string()),
        }
    }
    scan
}

fn rows_of(reader: &Reader, log: &Path, family: &Arc<Family>, filters: &Filters) -> Result<Vec<ScanRow>, LoadError> {
    let input = Input { family: Some(family.clone()), ..Input::file(log)? };
    let Loaded::Run(loaded) = reader.load(&input, Keep::FIGURES, None)? else { return Ok(Vec::new()) };
    let source = match input.file.content() {
        Ok(Content::ClaudeLog) => "claude-code",
        Ok(Content::CodexLog) => "codex",
        _ => "dsh",
    };
    let (run, redactor) = (loaded.run(), Redactor::new(&reader.options.redact, None, &reader.secrets));
    let row = |session: &Session| {
        let own = Run::below(session, run.subagents().iter().copied(), Liveness::Over);
        let report = Build::of(&own, &reader.options, &reader.secrets).report();
        ScanRow::of(report, source, &input.name, !std::ptr::eq(session, run.root), tokens_by_model(session, &redactor))
    };
    let rows: Vec<_> = run.sessions().map(row).collect();
    let matches = filters
        .since
        .is_none_or(|since| rows[0].session.ended_at.or(rows[0].session.created_at) >= Some(since))
        && filters.project.as_ref().is_none_or(|project| run.root.workspace().contains(&path::resolve("", project)))
        && (filters.verdicts.is_empty() || filters.verdicts.contains(&rows[0].verdict.status))
        && filters.model.as_ref().is_none_or(|wanted| {
            rows.iter().flat_map(|row| row.tokens_by_model.keys().chain(&row.model)).any(|model| model.contains(wanted))
        });
    Ok(if matches { rows } else { Vec::new() })
}

/// Compaction is put to the model of the request that follows it.
fn tokens_by_model(session: &Session, redactor: &Redactor) -> BTreeMap<Redacted, Usage> {
    let model_at = |seq: u64| {
        session
            .requests
            .iter()
            .find(|request| request.start.seq >= seq)
            .or(session.requests.last())
            .map_or("", |request| &request.prefix.route.model)
    };
    let requests = session.requests.iter().map(|request| (&*request.prefix.route.model, request.stream.usage));
    let mut sums: BTreeMap<&str, Usage> = BTreeMap::new();
    for (model, usage) in
        requests.chain(session.compactions.iter().map(|compaction| (model_at(compaction.at.seq), compaction.usage)))
    {
        if let Some(usage) = usage {
            sums.entry(if model.is_empty() { "unknown" } else { model })
                .and_modify(|sum| *sum = *sum + usage)
                .or_insert(usage);
        }
    }
    sums.into_iter().map(|(model, usage)| (redactor.name(model), usage)).collect()
}
