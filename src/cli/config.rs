//! `--config FILE`, with errors and warnings that name the file.

use std::fmt::Display;
use std::path::Path;

use serde_json::Value;

use super::CliError;
use crate::load::Input;
use crate::load::config::{self, Config};
use crate::options::Patch;

/// `content` stands in for what the file holds now.
pub fn read(path: &Path, content: Option<Vec<u8>>) -> Result<Patch, CliError> {
    let config = match content {
        Some(content) => Config::of_bytes(&content),
        None => Config::of_file(&Input::file(path)?.file),
    };
    let Config { patch, warnings } = config.map_err(|error| wrong(path, &error))?;
    for warning in warnings {
        crate::stderr::warn(&wrong(path, &warning));
    }
    Ok(patch)
}

/// For a file that nobody named. It may not loosen redaction, move an output or change an exit code.
pub fn read_found(path: &Path, content: Option<Vec<u8>>) -> Result<Patch, CliError> {
    let whole = read(path, content)?;
    let mut allowed = whole.clone();
    for section in whole.sections().filter(|section| whole.only(section).loosens_defaults()) {
        let advice = format!("its `{section}` would loosen a default, and applies only if --config names the file");
        crate::stderr::warn(&wrong(path, &advice));
        allowed = allowed.without(section);
    }
    Ok(allowed)
}

pub fn parse(path: &Path) -> Result<Value, CliError> {
    config::parse(&Input::file(path)?.file).map_err(|error| wrong(path, &error))
}

fn wrong(path: &Path, cause: &dyn Display) -> CliError {
    CliError::Usage(format!("{}: {cause}", path.display()))
}
