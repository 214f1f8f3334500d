//! Reads every log and stored report under some folders, on all cores, and counts each run once.

mod files;
mod filters;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

pub use files::usual_folders;
pub use filters::Filters;

use crate::analysis::Run;
use crate::fold::Keep;
use crate::load::{Family, Input, LoadError, LoadedRun, Reader};
use crate::model::{Time, path, wire_name};
use crate::options::Prices;
use crate::parallel::in_parallel;
use crate::redact::{Redacted, Redactor};
use crate::report::{Build, Report, ScanRow, Search};
use crate::rules::VerdictStatus;
use files::{Files, RunFile};

/// Makes what is held of a run from its rows, which begin with the root's, and from its prices.
pub type Condense<'a, T> = &'a (dyn Fn(&[ScanRow], &Prices) -> T + Sync);

/// The runs are in the order of their paths. `progress` gets the number of files, each time that one is done.
pub fn scan<T: Send>(
    reader: &Reader,
    folders: &[PathBuf],
    filters: &Filters,
    condense: Condense<T>,
    progress: &(dyn Fn(usize) + Sync),
) -> (Vec<T>, Search) {
    let files = Files::under(folders);
    let scanning = Scanning {
        // A label says how one job ran, so those of the job that scans must not be put on every run.
        reader: Reader { threads: if files.runs.len() > 1 { 1 } else { reader.threads }, ..reader.without_labels() },
        filters,
        condense,
        originals: &files.originals,
        counted_subagents: Mutex::default(),
    };
    let mut read = in_parallel(&files.runs, |file| {
        let found = match file {
            RunFile::Any(path) => scanning.any_file(path, files.family.clone()),
            RunFile::Report(path) => scanning.report_file(path),
        };
        progress(files.runs.len());
        found
    });
    // A subagent whose parent is not here is no run, but its figures count.
    let orphans: Vec<_> =
        files.subagents.iter().filter(|(_, id)| !scanning.counted_subagents.lock().contains(id)).collect();
    read.extend(in_parallel(&orphans, |(log, _)| scanning.any_file(log, Arc::default())));

    let mut search = Search {
        looked_in: folders.iter().map(|folder| folder.display().to_string()).collect(),
        filters: filters.as_flags(),
        unreadable: read.iter().filter_map(|result| Some(result.as_ref().err()?.to_string())).collect(),
        ..Search::default()
    };
    let mut found: Vec<_> = read.into_iter().flatten().flatten().collect();
    search.disagreements = drop_copies(&mut found);
    search.filtered_out = found.iter().filter(|one| one.is_run && one.kept.is_none()).count();
    (found.into_iter().filter_map(|one| Some(*one.kept?)).collect(), search)
}

struct Found<T> {
    /// The session's id and start, which all of its copies share.
    identity: (Redacted, Option<Time>),
    is_run: bool,
    steps: u64,
    is_stored: bool,
    verdict: Option<VerdictStatus>,
    path: String,
    /// `None` if the filters leave it out. It still stands for its copies, which might match them.
    kept: Option<Box<T>>,
}

/// The copy that goes furthest stands, since a session can be resumed. Of equals the worse verdict stands, then a
/// report, and else the first. Returns a line for each better verdict that was dropped.
fn drop_copies<T>(found: &mut Vec<Found<T>>) -> Vec<String> {
    let weight = |one: &Found<T>| (one.steps, one.verdict.map(Reverse), one.is_stored);
    let mut best = HashMap::new();
    for (index, one) in found.iter().enumerate() {
        let so_far = best.entry(&one.identity).or_insert(index);
        if weight(one) > weight(&found[*so_far]) {
            *so_far = index;
        }
    }
    let disagreement = |one: &Found<T>| {
        let kept = &found[best[&one.identity]];
        let (worse, better) =
            kept.verdict.zip(one.verdict).filter(|(own, other)| own != other && kept.steps == one.steps)?;
        let (id, worse, better) = (&one.identity.0, wire_name(&worse), wire_name(&better));
        Some(format!("run {id} is `{worse}` in {} and `{better}` in {}; the worse verdict counts", kept.path, one.path))
    };
    let disagreements = found.iter().filter_map(disagreement).collect();
    let (standing, mut indices): (HashSet<_>, _) = (best.into_values().collect(), 0..);
    found.retain(|_| indices.next().is_some_and(|index| standing.contains(&index)));
    disagreements
}

struct Scanning<'a, T> {
    reader: Reader,
    filters: &'a Filters,
    condense: Condense<'a, T>,
    originals: &'a HashMap<PathBuf, Vec<PathBuf>>,
    /// The ids of those that were read with a run, whether or not it matched.
    counted_subagents: Mutex<HashSet<String>>,
}

impl<T> Scanning<'_, T> {
    fn any_file(&self, path: &Path, family: Arc<Family>) -> Result<Option<Found<T>>, LoadError> {
        let counted_elsewhere = self.originals.get(path).cloned().unwrap_or_default();
        let input = Input { family: Some(family), counted_elsewhere, ..Input::file(path)? };
        let Some(source) = input.source() else {
            return Ok(Some(self.stored(&self.reader.report(&input, Keep::FIGURES)?, &input)));
        };
        let Some(loaded) = LoadedRun::read(&self.reader, &input, Keep::FIGURES, None)? else { return Ok(None) };
        self.counted_subagents.lock().extend(loaded.subagents.iter().map(|subagent| subagent.header.id.clone()));
        let (run, Reader { options, secrets, .. }) = (loaded.run(), loaded.judged_by(&self.reader));
        let mut rows = Vec::new();
        for session in run.sessions() {
            let is_run = std::ptr::eq(session, run.root) && !session.header.is_subagent;
            let judged = if is_run { run.clone() } else { Run::alone(session) };
            let report = Build { source: source.name(), ..Build::of(&judged, options, secrets) }.report();
            rows.push(ScanRow::of(&report, &input.name, !is_run));
        }
        let redactor = Redactor::new(&options.redact, None, secrets);
        rows[0].folder = run.root.header.cwd.as_ref().map(|_| redactor.name(&run.root.workspace()).to_string());
        Ok(Some(self.found(&rows, &run.root.workspace(), &options.prices)))
    }

    fn report_file(&self, path: &Path) -> Result<Option<Found<T>>, LoadError> {
        let input = Input::file(path)?;
        Ok(Some(self.stored(&self.reader.stored_figures(&input)?, &input)))
    }

    fn stored(&self, report: &Report, input: &Input) -> Found<T> {
        self.counted_subagents.lock().extend(report.subagents.iter().map(|subagent| subagent.id.to_string()));
        // With relative paths, a report has only the last name of its workspace.
        let whole_path = report.session.cwd.as_deref().filter(|cwd| *cwd != ".");
        let workspace = whole_path.or(report.session.cwd_name.as_deref()).unwrap_or_default();
        let mut rows = ScanRow::all_of_stored(report, &input.name);
        // A report that was not moved lies in a folder of its workspace.
        let file = std::path::absolute(&input.name).unwrap_or_default();
        let above = file.ancestors().nth(2).filter(|folder| folder.ends_with(workspace) && !workspace.is_empty());
        let above = above.map(|folder| path::resolve("", &folder.to_string_lossy()));
        rows[0].folder = whole_path.map(str::to_owned).or(above);
        Found { is_stored: true, ..self.found(&rows, workspace, &report.prices) }
    }

    fn found(&self, rows: &[ScanRow], workspace: &str, prices: &Prices) -> Found<T> {
        let ScanRow { session, subagent, stats, verdict, path, .. } = &rows[0];
        Found {
            identity: (session.id.clone(), session.created_at.or(session.started_at)),
            is_run: !subagent,
            steps: stats.steps,
            is_stored: false,
            verdict: verdict.as_ref().map(|verdict| verdict.status),
            path: path.clone(),
            kept: self.filters.keep(workspace, rows).then(|| Box::new((self.condense)(rows, prices))),
        }
    }
}
