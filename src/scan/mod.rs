//! Audits every session under some folders, on all cores. The result does not depend on their number.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use crate::analysis::Run;
use crate::fold::Keep;
use crate::load::{Family, Input, LoadError, LoadedRun, Reader, glance};
use crate::model::{Session, Time, Usage, path};
use crate::redact::{Redacted, Redactor};
use crate::report::{Build, ScanRow};
use crate::rules::VerdictStatus;
use crate::source::dsh::store::Store;
use crate::source::{Glance, SOURCES, logs_under};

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

/// Where the agents keep their sessions, of those that exist. `dsh` stands in for dsh's usual home.
pub fn usual_folders(dsh: &Store) -> Vec<PathBuf> {
    let replaced = Store::in_home(&Store::default_home()).root;
    let homes = SOURCES.iter().flat_map(|source| source.homes()).filter(|home| *home != replaced);
    [dsh.root.clone()].into_iter().chain(homes).filter(|folder| folder.is_dir()).collect()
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
    logs.sort();
    logs.dedup();
    let glances = in_parallel(&logs, |log| glance(log));
    let (mut family, mut roots, mut subagents) = (Family::default(), Vec::new(), Vec::new());
    for (log, glance) in logs.iter().zip(&glances) {
        match glance {
            Some(Glance { header, .. }) if header.is_subagent => {
                family.add(header, log.clone());
                subagents.push((log, &header.id));
            }
            _ => roots.push(log),
        }
    }
    let scanning = Scanning {
        reader: Reader { threads: if roots.len() > 1 { 1 } else { reader.threads }, ..reader.clone() },
        filters,
        originals: originals(&logs, &glances),
        loaded_ids: Mutex::default(),
    };
    let family = Arc::new(family);
    let mut found = in_parallel(&roots, |log| {
        let rows = scanning.rows_of(log, family.clone());
        progress(roots.len());
        rows
    });
    // A subagent whose parent is not here is no run, but its figures count.
    subagents.retain(|(_, id)| !scanning.loaded_ids.lock().contains(*id));
    found.extend(in_parallel(&subagents, |(log, _)| scanning.rows_of(log, Arc::default())));
    let (mut scan, mut seen) = (Scan::default(), HashSet::new());
    for rows in found {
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

/// For each log that shares its history with other sessions, the shorter logs of those, in which that history counts.
fn originals<'a>(logs: &'a [PathBuf], glances: &[Option<Glance>]) -> HashMap<&'a Path, Vec<PathBuf>> {
    let mut by_history: HashMap<u64, Vec<(&PathBuf, &str)>> = HashMap::new();
    for (log, glance) in logs.iter().zip(glances) {
        if let Some(Glance { header, history: Some(history) }) = glance {
            by_history.entry(*history).or_default().push((log, &header.id));
        }
    }
    let mut originals = HashMap::new();
    for mut sharing in by_history.into_values().filter(|sharing| sharing.len() > 1) {
        sharing.sort_by_cached_key(|(log, _)| log.metadata().map_or(0, |file| file.len()));
        for (index, (log, id)) in sharing.iter().enumerate() {
            let others = sharing[..index].iter().filter(|(_, other)| other != id);
            originals.insert(log.as_path(), others.map(|(other, _)| (*other).clone()).collect());
        }
    }
    originals
}

struct Scanning<'a> {
    reader: Reader,
    filters: &'a Filters,
    originals: HashMap<&'a Path, Vec<PathBuf>>,
    /// Of the subagents that were read with a run, whether or not it matched.
    loaded_ids: Mutex<HashSet<String>>,
}

impl Scanning<'_> {
    fn rows_of(&self, log: &Path, family: Arc<Family>) -> Result<Vec<ScanRow>, LoadError> {
        let Reader { options, secrets, .. } = &self.reader;
        let counted_elsewhere = self.originals.get(log).cloned().unwrap_or_default();
        let input = Input { family: Some(family), counted_elsewhere, ..Input::file(log)? };
        let Some(source) = input.source() else {
            return self.reader.load(&input, Keep::FIGURES, None).map(|_| Vec::new());
        };
        let Some(loaded) = LoadedRun::read(&self.reader, &input, Keep::FIGURES, None)? else { return Ok(Vec::new()) };
        self.loaded_ids.lock().extend(loaded.subagents.iter().map(|subagent| subagent.header.id.clone()));
        let (run, redactor) = (loaded.run(), Redactor::new(&options.redact, None, secrets));
        let row = |session: &Session| {
            let is_run = std::ptr::eq(session, run.root) && !session.header.is_subagent;
            let judged = if is_run { run.clone() } else { Run::alone(session) };
            let report = Build::of(&judged, options, secrets).report();
            ScanRow::of(report, source.name(), &input.name, !is_run, tokens_by_model(session, &redactor))
        };
        let rows: Vec<_> = run.sessions().map(row).collect();
        Ok(if self.filters.keep(run.root, &rows) { rows } else { Vec::new() })
    }
}

impl Filters {
    /// `rows` begins with the root's.
    fn keep(&self, root: &Session, rows: &[ScanRow]) -> bool {
        let ScanRow { session, verdict, .. } = &rows[0];
        let mut models = rows.iter().flat_map(|row| row.tokens_by_model.keys().chain(&row.model));
        self.since.is_none_or(|since| session.ended_at.or(session.created_at) >= Some(since))
            && self.project.as_ref().is_none_or(|project| root.workspace().contains(&path::resolve("", project)))
            && (self.verdicts.is_empty() || self.verdicts.contains(&verdict.status))
            && self.model.as_ref().is_none_or(|wanted| models.any(|model| model.contains(wanted)))
    }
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
    let compactions = session.compactions.iter().map(|compaction| (model_at(compaction.at.seq), compaction.usage));
    let others = session.other_usage.iter().map(|(model, usage)| (&**model, Some(*usage)));
    let mut sums: BTreeMap<&str, Usage> = BTreeMap::new();
    for (model, usage) in requests.chain(compactions).chain(others) {
        if let Some(usage) = usage {
            sums.entry(if model.is_empty() { "unknown" } else { model })
                .and_modify(|sum| *sum = *sum + usage)
                .or_insert(usage);
        }
    }
    sums.into_iter().map(|(model, usage)| (redactor.name(model), usage)).collect()
}
