//! Codex's rollout files, and what `codex exec --json` prints. A subagent has a rollout of its own, which names its parent.

mod calls;
mod exec;
mod items;
mod printout;
mod results;
mod rollout;
mod row;
mod scripts;
mod spelled;
mod tokens;
mod wire;
mod words;

use std::io;
use std::path::{Path, PathBuf};

use super::json::without_lone_surrogates;
use super::transcript::each_row;
use super::walk::files_under;
use super::{Emit, Glance, InputFile, Log, Sample, Source, home};
use crate::model::Header;
use rollout::Rollout;
use row::Said;

const FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];

pub struct Codex;

impl Source for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn homes(&self) -> Vec<PathBuf> {
        FOLDERS.map(|folder| home("CODEX_HOME", ".codex").join(folder)).into()
    }

    fn recognises(&self, sample: &Sample) -> bool {
        (sample.has("type") && sample.has("payload")) || exec::is_event(sample.type_name())
    }

    fn glance(&self, log: &Log) -> Option<Glance> {
        let line = log.file.first_lines().next()?;
        match row::parse(&without_lone_surrogates(&line)).ok()?.said {
            Said::Meta(meta) => Some(Glance { header: meta.header, history: None }),
            _ => Some(Glance { header: Header { id: exec::thread_id(&line)?, ..Header::default() }, history: None }),
        }
    }

    /// A run and its subagents need not be archived together.
    fn neighbours(&self, log: &Log) -> Vec<PathBuf> {
        let rollout = if is_exec_output(log) { self.rollout_of(log) } else { log.path.map(Path::to_owned) };
        let rollout = rollout.and_then(|rollout| rollout.canonicalize().ok()).unwrap_or_default();
        let is_store = |folder: &&Path| FOLDERS.iter().any(|name| folder.ends_with(name));
        let stores =
            rollout.ancestors().take(5).find(is_store).map(|store| FOLDERS.map(|name| store.with_file_name(name)));
        stores.iter().flatten().flat_map(|store| files_under(store, |file| self.may_be_log(file))).collect()
    }

    fn read(&self, log: &Log, emit: Emit) -> io::Result<()> {
        if !is_exec_output(log) {
            return read_rollout(log, emit);
        }
        // The output has no folders, no times and no subagent's work, and leaves out what the sandbox stopped.
        match self.rollout_of(log) {
            Some(rollout) => read_rollout(&Log { file: &InputFile::open(&rollout)?, ..*log }, emit),
            None => exec::read(log, emit),
        }
    }
}

impl Codex {
    /// The stored log of the thread whose output this is, if it is on this machine.
    fn rollout_of(&self, output: &Log) -> Option<PathBuf> {
        let id = output.file.first_lines().find_map(|line| exec::thread_id(&line))?;
        let ending = format!("-{id}.jsonl");
        let is_named_so = |file: &Path| file.to_str().is_some_and(|name| name.ends_with(&ending));
        self.homes().iter().find_map(|store| files_under(store, is_named_so).pop())
    }
}

fn is_exec_output(log: &Log) -> bool {
    let tells = |line: String| {
        let sample = Sample::of(&line);
        sample.has("type").then(|| !sample.has("payload") && exec::is_event(sample.type_name()))
    };
    log.file.first_lines().find_map(tells).unwrap_or_default()
}

fn read_rollout(log: &Log, emit: Emit) -> io::Result<()> {
    let mut rollout = None;
    each_row(log, &row::parse, emit, |row, emit| rollout.get_or_insert_with(|| Rollout::new(&row)).take(row, emit))?;
    rollout.into_iter().for_each(|rollout| rollout.finish(emit));
    Ok(())
}
