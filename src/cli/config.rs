//! `--config FILE`: options in YAML or JSON, alone or as a profile's `cordis.patch.yml` has them.

use std::fmt::Display;
use std::io::Read;
use std::path::Path;

use serde_json::Value;

use super::CliError;
use crate::load::Input;
use crate::options::Patch;
use crate::options::rows::{ROW_ID, misplaced, with_inserted};
use crate::source::InputFile;

const MAX_CONFIG_BYTES: u64 = 1 << 20;

/// `content` stands in for what the file holds now.
pub fn read(path: &Path, content: Option<Vec<u8>>) -> Result<Patch, CliError> {
    let wrong = |cause: &dyn Display| wrong(path, cause);
    let file = match content {
        Some(content) => InputFile::spool(&content[..]).map_err(|error| wrong(&error))?,
        None => Input::file(path)?.file,
    };
    let config = match parse_file(path, &file)? {
        Value::Array(rows) => {
            misplaced(&rows).iter().for_each(|advice| crate::stderr::warn(&wrong(advice)));
            let row = with_inserted(&rows).rfind(|row| row["id"] == ROW_ID);
            row.ok_or_else(|| wrong(&format!("this list has no row with `id: {ROW_ID}`")))?["config"].clone()
        }
        // A file that a failed step left empty would otherwise drop the job's gates unnoticed.
        Value::Null => return Err(wrong(&"the file is empty; write `{}` to set no option")),
        config => config,
    };
    let (patch, unknown) = Patch::tolerant(config).map_err(|error| wrong(&error))?;
    unknown.iter().for_each(|key| crate::stderr::warn(&wrong(key)));
    Ok(patch)
}

fn wrong(path: &Path, cause: &dyn Display) -> CliError {
    CliError::Usage(format!("{}: {cause}", path.display()))
}

pub fn parse(path: &Path) -> Result<Value, CliError> {
    parse_file(path, &Input::file(path)?.file)
}

fn parse_file(path: &Path, file: &InputFile) -> Result<Value, CliError> {
    let wrong = |cause: &dyn Display| wrong(path, cause);
    let text = file
        .text()
        .and_then(|text| std::io::read_to_string(text.take(MAX_CONFIG_BYTES)))
        .map_err(|error| wrong(&error))?;
    if text.len() as u64 == MAX_CONFIG_BYTES {
        return Err(wrong(&"a config file may be 1 MiB at most"));
    }
    serde_saphyr::from_str(&text)
        .map_err(|error| wrong(&error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter)))
}
