//! Sorts the files under some folders by how they are to be read.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::load::{Family, glance};
use crate::parallel::in_parallel;
use crate::source::dsh::store::Store;
use crate::source::{Glance, InputFile, SOURCES, runs_under};

/// Where the agents keep their sessions. `dsh` stands in for dsh's usual home.
pub fn usual_folders(dsh: &Store) -> Vec<PathBuf> {
    let replaced = Store::in_home(&Store::default_home()).root;
    let homes = SOURCES.iter().flat_map(|source| source.homes()).filter(|home| *home != replaced);
    [dsh.root.clone()].into_iter().chain(homes).collect()
}

pub enum RunFile {
    /// A root's log, or a file that the user named, which is known by its content.
    Any(PathBuf),
    Report(PathBuf),
}

impl RunFile {
    fn path(&self) -> &Path {
        let (Self::Any(path) | Self::Report(path)) = self;
        path
    }
}

pub struct Files {
    /// In the order of their paths.
    pub runs: Vec<RunFile>,
    /// Their logs, with their ids.
    pub subagents: Vec<(PathBuf, String)>,
    pub family: Arc<Family>,
    /// For each log that shares its history with other sessions, the shorter logs of those, in which that history counts.
    pub originals: HashMap<PathBuf, Vec<PathBuf>>,
}

impl Files {
    pub fn under(folders: &[PathBuf]) -> Self {
        let (mut logs, mut json_files) = (Vec::new(), Vec::new());
        for folder in folders {
            let (more_logs, more_json) =
                if folder.is_file() { (vec![folder.clone()], Vec::new()) } else { runs_under(folder) };
            logs.extend(more_logs);
            json_files.extend(more_json);
        }
        logs.sort();
        logs.dedup();
        let reports = in_parallel(&json_files, |file| is_report(file).then(|| RunFile::Report(file.clone())));
        let mut runs: Vec<_> = reports.into_iter().flatten().collect();
        let glances = in_parallel(&logs, |log| glance(log));
        let (mut family, mut subagents) = (Family::default(), Vec::new());
        for (log, glance) in logs.iter().zip(&glances) {
            match glance {
                Some(Glance { header, .. }) if header.is_subagent => {
                    family.add(header, log.clone());
                    subagents.push((log.clone(), header.id.clone()));
                }
                _ => runs.push(RunFile::Any(log.clone())),
            }
        }
        runs.sort_by(|a, b| a.path().cmp(b.path()));
        runs.dedup_by(|a, b| a.path() == b.path());
        Self { runs, subagents, family: Arc::new(family), originals: originals(&logs, &glances) }
    }
}

/// One with the usual name is always tried, so that it gets named if it is empty or damaged.
fn is_report(file: &Path) -> bool {
    file.ends_with("report.json") || InputFile::open(file).and_then(|file| file.starts_like_report()).unwrap_or(true)
}

fn originals(logs: &[PathBuf], glances: &[Option<Glance>]) -> HashMap<PathBuf, Vec<PathBuf>> {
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
            originals.insert((*log).clone(), others.map(|(other, _)| (*other).clone()).collect());
        }
    }
    originals
}
