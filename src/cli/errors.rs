//! Every anticipated failure, as a message and an exit code from `sysexits.h`.

use std::io;

use crate::load::LoadError;
use crate::options::OptionError;

pub const USAGE: u8 = 64;
const UNREADABLE: u8 = 65;
const NO_INPUT: u8 = 66;
const CANNOT_WRITE: u8 = 74;

#[derive(Debug, thiserror::Error)]
pub enum CliError {
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Option(#[from] OptionError),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error("{0}")]
    Send(String),
    #[error("{0}")]
    CannotStart(String),
    #[error("cannot write {name}: {error}")]
    Write { name: String, error: io::Error },
}

impl CliError {
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Usage(_) | Self::Option(_) | Self::Load(LoadError::Ambiguous(_) | LoadError::Option(_)) => USAGE,
            Self::Load(LoadError::Unreadable { .. }) => UNREADABLE,
            Self::Load(LoadError::NotFound(_)) | Self::CannotStart(_) => NO_INPUT,
            Self::Write { .. } | Self::Send(_) => CANNOT_WRITE,
        }
    }
}
