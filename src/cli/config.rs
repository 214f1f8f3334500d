//! `--config FILE`: options in YAML or JSON, alone or as a profile's `cordis.patch.yml` has them.

use std::io::Read;
use std::path::Path;

use serde_json::Value;

use super::CliError;
use crate::load::Input;
use crate::options::Patch;

const MAX_CONFIG_BYTES: u64 = 1 << 20;
const ROW_ID: &str = "inquest";

pub fn read(path: &Path) -> Result<Patch, CliError> {
    let wrong = |cause: &dyn std::fmt::Display| CliError::Usage(format!("{}: {cause}", path.display()));
    let input = Input::file(path)?;
    let text = input
        .file
        .text()
        .and_then(|text| std::io::read_to_string(text.take(MAX_CONFIG_BYTES)))
        .map_err(|error| wrong(&error))?;
    if text.len() as u64 == MAX_CONFIG_BYTES {
        return Err(wrong(&"a config file may be 1 MiB at most"));
    }
    let parsed: Value =
        serde_saphyr::from_str(&text).map_err(|error| wrong(&error.to_string().lines().next().unwrap_or_default()))?;
    let config = match parsed {
        Value::Array(rows) => {
            let inserted = rows.iter().filter_map(|row| row["insert"].as_array()).flatten();
            let row = inserted.chain(&rows).rfind(|row| row["id"] == ROW_ID);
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
