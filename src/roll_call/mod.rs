//! Asks a command's runners for every test by name.
//!
//! `runners/*/roll.yml` says which variables and shims lead a runner to the scripts beside that file. The scripts write
//! [`records`]; runners that have none are read from their [`junit`] files. Nothing here starts a process.

mod files;
mod junit;
mod records;
mod reports;
mod rows;
mod scratch;
mod settings;
#[cfg(test)]
mod tests;
mod variables;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::model::Roll;
use reports::Reports;
use rows::Rows;
use scratch::Scratch;
use settings::all_settings;

/// One run's roll call. Its scratch files go when it is dropped.
pub struct RollCall {
    folder: PathBuf,
    scratch: Scratch,
    reports: Reports,
}

impl RollCall {
    /// Makes ready for a command that bash will run in `folder`, and adds to the `variables` that it gets beyond this
    /// process's. `writable` is the one folder that a sandbox lets it write; with no sandbox, pass the temporary
    /// folder. `junit` has globs of the project's own reports.
    pub fn prepare(
        command: &str,
        folder: &Path,
        writable: &Path,
        junit: &[String],
        variables: &mut BTreeMap<String, String>,
    ) -> io::Result<Self> {
        let reports = Reports::before_run(folder, junit)?;
        let scratch = Scratch::create(folder, writable)?;
        let search_path = variables.get("PATH").map(Into::into).or_else(|| env::var_os("PATH")).unwrap_or_default();
        for settings in all_settings() {
            scratch.write_shims(settings, folder, &search_path)?;
        }
        variables::add_all(variables, command, folder, &scratch)?;
        Ok(Self { folder: folder.to_owned(), scratch, reports })
    }

    /// What the run showed, given all that it printed. `None` if no runner gave names.
    pub fn read(&self, output: &str) -> Option<Roll> {
        let mut rows = Rows::new(&self.folder);
        let mut has_names = false;
        for file in self.scratch.record_files() {
            let Ok(bytes) = fs::read(file) else { continue };
            has_names |= records::read(&String::from_utf8_lossy(&bytes), &mut rows);
        }
        has_names |= self.reports.read(has_names, &mut rows);
        for settings in all_settings() {
            if settings.not_built.is_in(output) {
                rows.add_not_loaded(".");
                has_names = true;
            }
            rows.stopped_early |= settings.stopped_early.is_in(output);
        }
        has_names.then(|| rows.into_roll())
    }
}
