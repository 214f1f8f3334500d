//! Asks a command's runners for every test by name.
//!
//! `runners/*/roll.yml` says which variables and shims lead a runner to the scripts beside that file. The scripts write
//! [`records`]; runners that have none are read from their [`junit`] files. Nothing here starts a process.

mod junit;
mod records;
mod reports;
mod rows;
mod scratch;
mod settings;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::model::Roll;
use reports::Reports;
use rows::Rows;
use scratch::Scratch;
use settings::{Addition, all_settings};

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
    ///
    /// The command is not looked at, since a runner may hide behind any script.
    pub fn prepare(
        _command: &str,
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
            for (name, addition) in &settings.variables {
                add_to(variables, name, addition, &scratch);
            }
        }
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

fn add_to(variables: &mut BTreeMap<String, String>, name: &str, addition: &Addition, scratch: &Scratch) {
    let root = scratch.root_as_text();
    let present = match variables.get(name).cloned().map_or_else(|| env::var(name), Ok) {
        Ok(present) => present,
        Err(env::VarError::NotPresent) => String::new(),
        // We could not hand it on as it is.
        Err(env::VarError::NotUnicode(_)) => return,
    };
    let filled = |text: &str| {
        let quoted_root = root.replace('\\', "\\\\").replace('"', "\\\"");
        text.replace("{scratch}", &root).replace("{quoted scratch}", &quoted_root).replace("{run}", scratch.id())
    };
    let path_separator = if cfg!(windows) { ";" } else { ":" };
    let (parts, separator) = match addition {
        Addition::Value(value) => ([filled(value), String::new()], ""),
        Addition::Option(option) => ([present, filled(option)], " "),
        Addition::Item(item) => ([present, filled(item)], ","),
        Addition::Folder(_) if root.contains(path_separator) => return,
        Addition::Folder(folder) => ([filled(folder), present], path_separator),
    };
    let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    variables.insert(name.to_owned(), parts.join(separator));
}
