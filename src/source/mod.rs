//! Files and live events in, [`Event`](crate::model::Event)s out. The only code that knows a vendor's fields.

mod arguments;
pub mod array;
mod claude;
mod codex;
pub mod dsh;
mod file;
mod foreign;
pub mod json;
mod patch;
mod printed;
pub mod rows;
mod sample;
mod shape;
mod transcript;
mod walk;

use std::io;
use std::path::{Path, PathBuf};

use crate::model::{Event, Header, Problem, Unrecorded};
pub use file::{Content, InputFile};
pub use printed::no_sandbox_could_start;
pub use sample::Sample;
pub use walk::runs_under;

/// Every agent that we read.
pub const SOURCES: [&dyn Source; 3] = [&dsh::Dsh, &claude::ClaudeCode, &codex::Codex];

/// Finds, recognises and reads one agent's sessions.
pub trait Source: Sync {
    /// As `scan` shows it.
    fn name(&self) -> &'static str;

    /// The folders where the agent keeps its sessions. They need not exist.
    fn homes(&self) -> Vec<PathBuf>;

    /// Whether a file in a folder may be a session's log.
    fn may_be_log(&self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        [".jsonl", ".jsonl.zst", ".jsonl.zstd"].iter().any(|ending| name.ends_with(ending))
    }

    /// Whether another log stands for the file: it is read with that one, or is an older form of it.
    fn is_covered(&self, _file: &Path) -> bool {
        false
    }

    fn recognises(&self, sample: &Sample) -> bool;

    /// What the start of a log tells, without reading the rest.
    fn glance(&self, log: &Log) -> Option<Glance>;

    /// The logs among which are those of its subagents that [`Self::read`] does not give.
    fn neighbours(&self, log: &Log) -> Vec<PathBuf>;

    /// Gives the log's session, as number 0, and any subagents that are stored with it. It may open other files.
    fn read(&self, log: &Log, emit: Emit) -> io::Result<()>;
}

/// A log, and how to read it.
#[derive(Clone, Copy)]
pub struct Log<'a> {
    pub file: &'a InputFile,
    /// A pipe has none.
    pub path: Option<&'a Path>,
    pub threads: usize,
    /// Whether the model's reasoning is wanted.
    pub with_reasoning: bool,
    /// Logs of the same [`Glance::history`]. What they hold counts there, and not here.
    pub counted_elsewhere: &'a [PathBuf],
}

impl<'a> Log<'a> {
    pub fn of(file: &'a InputFile, path: Option<&'a Path>) -> Self {
        Self { file, path, threads: 1, with_reasoning: false, counted_elsewhere: &[] }
    }
}

pub struct Glance {
    pub header: Header,
    /// The same for logs that begin with one history, and do not say which of them copied it.
    pub history: Option<u64>,
}

/// What a source gives for a session. The header comes before its events; damage can come at any time.
pub enum Piece {
    Header(Box<Header>),
    Event(Event),
    Unrecorded(Unrecorded),
    Problem(Problem),
    TornTail,
}

/// Takes a piece, with the number of its session.
pub type Emit<'a> = &'a mut dyn FnMut(usize, Piece);

/// The folder that an environment variable names, or else the usual one in the user's home.
pub fn home(variable: &str, usual: &str) -> PathBuf {
    let configured = std::env::var_os(variable).filter(|folder| !folder.is_empty());
    configured.map_or_else(|| std::env::home_dir().unwrap_or_default().join(usual), PathBuf::from)
}
