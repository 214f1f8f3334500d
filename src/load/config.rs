//! Config files: options in YAML or JSON, in the plain form or as the rows of a dsh patch.

use std::io::{self, Read};

use serde_json::Value;

use crate::options::rows::{ROW_ID, misplaced, with_inserted};
use crate::options::{OptionError, Patch};
use crate::source::InputFile;

/// The config that a project keeps for itself, and that is found with no flag.
pub const PROJECT_FILE: &str = "inquest.yml";
pub const MAX_BYTES: u64 = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error(transparent)]
    Read(#[from] io::Error),
    #[error("a config file may be 1 MiB at most")]
    TooLarge,
    #[error("{0}")]
    Syntax(String),
    /// A file that a failed step left empty would otherwise drop the job's gates unnoticed.
    #[error("the file is empty; write `{{}}` to set no option")]
    Empty,
    #[error("this list has no row with `id: {ROW_ID}`")]
    NoRow,
    #[error("{0}")]
    MisplacedGate(String),
    #[error(transparent)]
    Option(#[from] OptionError),
}

pub struct Config {
    pub patch: Patch,
    /// About settings that do not apply, none of which is the gate's.
    pub warnings: Vec<String>,
}

impl Config {
    pub fn of_bytes(content: &[u8]) -> Result<Self, ConfigError> {
        Self::of_file(&InputFile::spool(content)?)
    }

    pub fn of_file(file: &InputFile) -> Result<Self, ConfigError> {
        let mut warnings = Vec::new();
        let config = match parse(file)? {
            Value::Array(rows) => {
                for setting in misplaced(&rows) {
                    if setting.drops_gate {
                        return Err(ConfigError::MisplacedGate(setting.advice));
                    }
                    warnings.push(setting.advice);
                }
                // As in dsh, a later row that has no config leaves the earlier one's alone.
                let own: Vec<_> = with_inserted(&rows).filter(|row| row["id"] == ROW_ID).collect();
                let row = own.iter().rfind(|row| row.get("config").is_some()).or(own.last());
                row.ok_or(ConfigError::NoRow)?["config"].clone()
            }
            Value::Null => return Err(ConfigError::Empty),
            config => config,
        };
        let (patch, unknown) = Patch::tolerant(config)?;
        warnings.extend(unknown.iter().map(ToString::to_string));
        Ok(Self { patch, warnings })
    }
}

pub fn parse(file: &InputFile) -> Result<Value, ConfigError> {
    let text = io::read_to_string(file.text()?.take(MAX_BYTES))?;
    if text.len() as u64 == MAX_BYTES {
        return Err(ConfigError::TooLarge);
    }
    serde_saphyr::from_str(&text).map_err(|error| {
        ConfigError::Syntax(error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter))
    })
}
