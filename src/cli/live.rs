//! What `run` and `verify` do before they measure: remove an earlier run's files, and find the gate.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::ArgMatches;

use super::invocation::{Common, Invocation};
use super::{CliError, config};
use crate::capture::Outputs;
use crate::load::config::PROJECT_FILE;
use crate::model::path;
use crate::options::{Options, Output, Patch};
use crate::workspace::base::Base;

/// It comes before anything that can be refused or stopped, so it makes do with flags and a config that are wrong.
pub fn remove_earlier_files(flags: &ArgMatches) {
    let config = flags.get_one::<PathBuf>("config").filter(|file| file.is_file());
    let config = config.and_then(|file| config::parse(file).ok()).unwrap_or_default();
    let mut patch = Patch::of_output_in(&config);
    for (key, value) in flags.get_many::<String>("set").into_iter().flatten().filter_map(|set| set.split_once('=')) {
        patch.extend(&Patch::assignment(key.trim(), value).unwrap_or_default().only("output"));
    }
    let output = Options::default().patched(&patch).map_or_else(|_| Output::default(), |options| options.output);
    Outputs::new("", super::workspace().ok().as_deref(), true).discard_recognised(&output);
    if let Some(out) = flags.get_one::<PathBuf>("out").filter(|out| !out.is_symlink() && out.is_file()) {
        let _ = std::fs::remove_file(out);
    }
}

pub struct LiveRun {
    pub invocation: Invocation,
    /// The current folder, or the one further up in which the gate was found.
    pub workspace: String,
}

/// A config file, and what it holds at the base if it is read from there.
struct Source {
    file: PathBuf,
    content: Option<Vec<u8>>,
}

impl LiveRun {
    /// With a base and its name, a config inside the repository is read as the base has it.
    pub fn new(common: Common, base: Option<(&Base, &str)>) -> Result<Self, CliError> {
        let here = super::workspace()?;
        let (patch, file, workspace) = match common.config() {
            Some(named) => {
                let content = base.map(|(base, name)| named_at_base(named, base, name)).transpose()?.flatten();
                (config::read(named, content)?, Some(named.to_owned()), here.clone())
            }
            None => match find(here.as_ref(), base.map(|(base, _)| base))? {
                Some(Source { file, content }) => {
                    let folder = path::resolve(&file.to_string_lossy(), "..");
                    (config::read_found(&file, content)?, Some(file), folder)
                }
                None => (Patch::default(), None, here.clone()),
            },
        };
        let mut invocation = Invocation::with_patch(common, patch)?;
        let options = Arc::make_mut(&mut invocation.reader.options);
        options.choose_live_defaults(&invocation.reader.patch);
        if let Some(file) = file.and_then(|file| path_in(&workspace, &file)) {
            options.gate.protect.add_file(&file);
        }
        if workspace != here {
            options.output.dir = path::resolve(&here, &options.output.dir);
        }
        Ok(Self { invocation, workspace })
    }
}

/// `None` for a file outside the repository.
fn named_at_base(file: &Path, base: &Base, base_name: &str) -> Result<Option<Vec<u8>>, CliError> {
    let Some(path) = base.path_of(file) else { return Ok(None) };
    let content = base.file(&path).map_err(|error| CliError::Usage(error.to_string()))?;
    content.map(Some).ok_or_else(|| {
        CliError::Usage(format!(
            "{path} is not there at `{base_name}`, where the gate is read from; merge it first, or name a config outside the repository"
        ))
    })
}

/// The nearest project's file, up to the repository's top. Outside a repository only `here` counts.
fn find(here: &Path, base: Option<&Base>) -> Result<Option<Source>, CliError> {
    let steps_to_top = here.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    for file in here.ancestors().take(steps_to_top + 1).map(|folder| folder.join(PROJECT_FILE)) {
        let Some(base) = base else {
            if file.symlink_metadata().is_ok() {
                return Ok(Some(Source { file, content: None }));
            }
            continue;
        };
        let content = base.path_of(&file).map(|path| base.file(&path)).transpose();
        if let Some(content) = content.map_err(|error| CliError::Usage(error.to_string()))?.flatten() {
            return Ok(Some(Source { file, content: Some(content) }));
        }
    }
    Ok(None)
}

/// The folders on the way may be links, as in `--config $PWD/inquest.yml`.
fn path_in(workspace: &str, file: &Path) -> Option<String> {
    let file = std::path::absolute(file).ok()?;
    let real = file.parent()?.canonicalize().ok()?.join(file.file_name()?);
    let below = real.strip_prefix(Path::new(workspace).canonicalize().ok()?).ok()?;
    Some(path::resolve("", &below.to_string_lossy()))
}
