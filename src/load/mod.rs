//! From what a user names to a run or a report.

pub mod config;
mod family;
mod list;
mod locate;
mod log;
mod replay;
mod session_gate;
mod stored;

use std::io;
use std::path::Path;
use std::sync::Arc;

pub use family::Family;
pub use list::{LISTED_SESSIONS, list};
pub use locate::{Input, Locator, glance, header_of};
pub use log::{LoadedRun, fold_log};
pub use session_gate::{ProjectFileState, ProjectGate, SessionGate, shows_work};

use crate::engine::Journal;
use crate::fold::{Keep, Listener};
use crate::options::{OptionError, Options, Patch};
use crate::redact::{KnownSecrets, environment};
use crate::report::Report;
use crate::source::Content;
use crate::source::dsh::store::Store;

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Ambiguous(String),
    #[error("{name}: {cause}")]
    Unreadable { name: String, cause: String },
    #[error(transparent)]
    Option(#[from] OptionError),
}

impl LoadError {
    fn no_session(input: &Input) -> Self {
        Self::Unreadable { name: input.name.clone(), cause: "this transcript holds no message of its own".into() }
    }

    fn io(name: &str, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied => Self::NotFound(format!("{name}: {error}")),
            _ => Self::Unreadable { name: name.to_owned(), cause: error.to_string() },
        }
    }
}

/// How logs are read.
#[derive(Clone)]
pub struct Reader {
    pub options: Arc<Options>,
    /// What the user set, which alone overrides the settings that a stored report has.
    pub patch: Patch,
    pub secrets: KnownSecrets,
    pub threads: usize,
    /// The run is on this machine, and is going on or has just ended.
    pub is_beside_run: bool,
    /// In dsh: the sessions root that has the journals, wherever a log is read from. `options` are then today's
    /// profile's, whose gate does not judge an old session.
    pub host_store: Option<Store>,
}

pub enum Loaded {
    Run(Box<LoadedRun>),
    Stored(Box<Report>),
}

impl Reader {
    pub fn new(patch: Patch) -> Result<Self, OptionError> {
        Ok(Self {
            options: Arc::new(Options::default().patched(&patch)?),
            patch,
            secrets: KnownSecrets::default(),
            threads: cores(),
            is_beside_run: false,
            host_store: None,
        })
    }

    /// The agent's commands have this process's environment and the workspace's `.env` files, and may have printed from them.
    pub fn beside_the_run(self, workspace: &Path) -> Self {
        let secrets = KnownSecrets::among(environment()).with_env_files_in(workspace);
        Self { secrets, is_beside_run: true, ..self }
    }

    /// Shows paths relative to `base`, which is also the workspace of a log that names none.
    pub fn relative_to(mut self, base: Option<String>) -> Self {
        Arc::make_mut(&mut self.options).redact.base = base;
        self
    }

    /// `listener` gets the root's events as they are read, if the input is a log.
    pub fn load(&self, input: &Input, keep: Keep, listener: Option<Listener>) -> Result<Loaded, LoadError> {
        Ok(match input.file.content().map_err(|error| LoadError::io(&input.name, &error))? {
            Content::Report => Loaded::Stored(Box::new(stored::report(self, input)?)),
            Content::EventStream => Loaded::Stored(Box::new(stored::stream(self, input, keep)?)),
            Content::Log(_) => {
                let run = LoadedRun::read(self, input, keep, listener)?;
                Loaded::Run(Box::new(run.ok_or_else(|| LoadError::no_session(input))?))
            }
        })
    }

    pub fn report(&self, input: &Input, keep: Keep) -> Result<Report, LoadError> {
        Ok(self.load(input, keep, None)?.into_report(self))
    }

    /// Of a file that is taken to be a `report.json`. Its `events`, `requests` and `artifacts` may be left empty.
    pub fn stored_figures(&self, input: &Input) -> Result<Report, LoadError> {
        stored::figures(self, input)
    }

    /// The gate that a stored session ran under. `None` leaves it to this reader's options.
    pub fn gate_of(&self, store: &Store, session: &str) -> Option<SessionGate> {
        // Release 0.3.0 kept a journal and no gate, so there today's profile is the best guess.
        let had_none = || self.host_store.is_some() && !Journal::of(store, session).exists();
        SessionGate::read(store, session).or_else(|| had_none().then(SessionGate::default))
    }

    /// With a session's own options, under what the user has set now.
    pub fn under(&self, own: Options) -> Self {
        let mut options = own.patched(&self.patch).unwrap_or(own);
        options.redact.base.clone_from(&self.options.redact.base);
        Self { options: Arc::new(options), ..self.clone() }
    }

    pub fn without_labels(&self) -> Self {
        let mut reader = Self { patch: self.patch.without("labels"), ..self.clone() };
        Arc::make_mut(&mut reader.options).labels.clear();
        reader
    }
}

impl Loaded {
    pub fn into_report(self, reader: &Reader) -> Report {
        match self {
            Self::Run(run) => run.report(reader),
            Self::Stored(report) => *report,
        }
    }
}

/// More threads than this would only wait for the fold, and each holds a decoded group.
const MAX_THREADS: usize = 6;

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS)
}
