//! `--config FILE`: options in YAML or JSON, alone or as a profile's `cordis.patch.yml` has them.

use std::fmt::Display;
use std::io::Read;
use std::path::Path;

use indexmap::IndexSet;
use serde_json::Value;

use super::CliError;
use crate::load::Input;
use crate::options::Patch;

const MAX_CONFIG_BYTES: u64 = 1 << 20;
const ROW_ID: &str = "inquest";
pub const REPLACED: [&str; 3] = ["dsh-headless-json", "dsh-session-audit", "dsh-request-flight-recorder"];

pub fn read(path: &Path) -> Result<Patch, CliError> {
    let wrong = |cause: &dyn Display| wrong(path, cause);
    let config = match parse(path)? {
        Value::Array(rows) => {
            left_behind(&rows).iter().for_each(|advice| crate::stderr::warn(&wrong(advice)));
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

/// What to do about each of the loader's rows that still has a replaced plugin's config.
pub fn left_behind(rows: &[Value]) -> Vec<String> {
    let is_old = |id: &&str| REPLACED.iter().any(|plugin| plugin == id || plugin.strip_prefix("dsh-") == Some(id));
    let configured = with_inserted(rows).filter(|row| row["config"].as_object().is_some_and(|keys| !keys.is_empty()));
    let ids: IndexSet<_> = configured.filter_map(|row| row["id"].as_str()).filter(is_old).collect();
    ids.iter().map(|id| format!("the config under `id: {id}` does not apply here; move it to `id: {ROW_ID}`")).collect()
}

fn with_inserted(rows: &[Value]) -> impl DoubleEndedIterator<Item = &Value> {
    rows.iter().filter_map(|row| row["insert"].as_array()).flatten().chain(rows)
}

fn wrong(path: &Path, cause: &dyn Display) -> CliError {
    CliError::Usage(format!("{}: {cause}", path.display()))
}

pub fn parse(path: &Path) -> Result<Value, CliError> {
    let wrong = |cause: &dyn Display| wrong(path, cause);
    let input = Input::file(path)?;
    let text = input
        .file
        .text()
        .and_then(|text| std::io::read_to_string(text.take(MAX_CONFIG_BYTES)))
        .map_err(|error| wrong(&error))?;
    if text.len() as u64 == MAX_CONFIG_BYTES {
        return Err(wrong(&"a config file may be 1 MiB at most"));
    }
    serde_saphyr::from_str(&text)
        .map_err(|error| wrong(&error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter)))
}
