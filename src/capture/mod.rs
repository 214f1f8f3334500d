//! Live capture. The host's thread only queues text; one thread of ours decodes, folds, writes and answers.

mod audit;
mod exit;
mod flight;
mod gate_command;
mod gating;
mod needs;
mod outputs;
mod project;
mod queue;
mod roster;
mod schedule;
mod sessions;
mod shared_folder;
mod tools;
mod watching;
mod writing;

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use serde_json::Value;

pub use audit::AuditRequest;
pub use gate_command::{GATE_HINT, gate_notice};
pub use outputs::Outputs;
pub use queue::guarded;
pub use sessions::{Handle, Opening, Sessions};
pub use tools::definitions;
pub use watching::{Occasion, Watcher, may_write};

use crate::analysis::Liveness;
use crate::load::{Locator, Reader, SessionGate, cores};
use crate::options::{Enabled, OptionError, Options, Patch};
use crate::redact::KnownSecrets;
use crate::rules::CANNOT_TELL;
use crate::source::dsh::live;
use crate::source::dsh::store::Store;
use exit::Exit;
use queue::Queue;
use roster::Roster;

/// dsh gives all of its plugins five seconds to stop.
const EXIT_WAIT: Duration = Duration::from_secs(4);

pub struct CaptureManager {
    reader: Reader,
    queue: Queue,
    roster: Roster,
    next_handle: Handle,
    /// Whether an agent may have turned its stream on.
    options_may_differ: bool,
    /// Whether a file may have to change for what was queued since the last checkpoint.
    writes_due: Cell<bool>,
    /// Whether the first root's gate decides the exit code, for when our thread does not answer in time.
    sets_exit_code: Arc<AtomicBool>,
}

impl CaptureManager {
    /// Warns of unknown keys. `first_root` keeps `report.json` with its session when the plugin is loaded again.
    pub fn new(
        config: Value,
        environment: impl IntoIterator<Item = (String, String)>,
        first_root: Option<String>,
    ) -> Result<Self, OptionError> {
        let (patch, unknown) = Patch::tolerant(config)?;
        unknown.iter().for_each(|key| crate::stderr::warn(key));
        // One core is left to the host.
        let reader = Reader {
            secrets: KnownSecrets::among(environment),
            threads: cores().saturating_sub(1).max(1),
            ..Reader::new(patch)?
        };
        reader.options.check_for_run()?;
        let sessions = Sessions::new(reader.clone(), first_root);
        let sets_exit_code = sessions.sets_exit_code.clone();
        let queue = Queue::start(sessions);
        Ok(Self {
            reader,
            queue,
            roster: Roster::default(),
            next_handle: 0,
            options_may_differ: false,
            writes_due: Cell::new(false),
            sets_exit_code,
        })
    }

    pub fn options(&self) -> &Arc<Options> {
        &self.reader.options
    }

    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    /// Whether every session must be folded as it runs. If not, one with no gate of its own is folded only when someone asks about it.
    pub fn follows_all(&self, serves_web: bool) -> bool {
        let options = self.options();
        let has_something_to_keep = options.gate.asks_anything() || options.audit != Default::default();
        has_something_to_keep
            || options.output.enabled.is_on(serves_web)
            || options.workspace.watch == Enabled::Fixed(true)
    }

    pub fn open(&mut self, opening: Opening) -> Handle {
        let handle = self.next_handle;
        self.next_handle = handle.wrapping_add(1);
        self.roster.add(handle, opening.root);
        self.run(move |sessions| sessions.open(handle, opening));
        handle
    }

    /// A session is busy while its turn is open or its past is being read.
    pub fn note_use(&mut self, handle: Handle, is_busy: bool) {
        self.roster.note_use(handle, is_busy);
    }

    /// The roots that have been idle for longest, which the caller is to release.
    pub fn surplus(&self) -> Vec<Handle> {
        self.roster.surplus()
    }

    pub fn release(&mut self, handle: Handle, liveness: Liveness) {
        self.roster.remove(handle);
        self.run(move |sessions| sessions.release(handle, liveness));
    }

    /// `is_live` is false for an event from the session's past, which must not cause a report to be written.
    pub fn observe(&self, handle: Handle, event: String, is_live: bool) {
        let may_stream = self.options().output.ndjson || self.options_may_differ;
        let may_write = may_stream && !live::is_chunk(&event) || live::may_move_turn(&event);
        self.writes_due.set(self.writes_due.get() || may_write);
        self.queue.push_event(handle, event, is_live, !(is_live && may_write));
    }

    /// The host's checkpoint, which comes several times in a step, waits for our thread only if this is true.
    pub fn take_due_writes(&self) -> bool {
        let is_due = self.writes_due.take();
        if !is_due {
            // Nobody waits, but an old report that the agent has put back is found.
            self.queue.wake();
        }
        is_due
    }

    pub fn flush(&self, done: impl FnOnce() + Send + 'static) {
        self.queue.push_job(Box::new(|sessions| {
            let _ = guarded(|| sessions.flush());
            done();
        }));
    }

    pub fn note_tool_call(&mut self, tool: &str) {
        self.options_may_differ |= tool == "set_options";
    }

    /// Runs after every event that was observed so far.
    pub fn run(&self, job: impl FnOnce(&mut Sessions) + Send + 'static) {
        self.writes_due.set(true);
        self.queue.push_job(Box::new(job));
    }

    /// The same, for a job that changes no file, so that the host's next checkpoint need not wait.
    pub fn inspect(&self, job: impl FnOnce(&mut Sessions) + Send + 'static) {
        self.queue.push_job(Box::new(job));
    }

    /// After the plugin's disposal. What little is asked later is done on the caller's thread.
    pub fn retire_thread(&self) {
        self.queue.retire_thread();
    }

    /// Writes whatever is still unwritten and waits for it. Returns the code that `gate.exit` asks for, if any.
    pub fn close_and_wait(&self, signalled: bool, serves_web: bool) -> Option<u8> {
        let (reply, answer) = std::sync::mpsc::channel();
        self.run(move |sessions| {
            sessions.close(signalled);
            let _ = reply.send(sessions.exit.clone());
        });
        let unfinished = |_| {
            let reason = "the last report could not be made in time".into();
            self.sets_exit_code.load(Relaxed).then_some(Exit { code: Some(CANNOT_TELL), reason })
        };
        let Exit { code, reason } =
            answer.recv_timeout(EXIT_WAIT).unwrap_or_else(unfinished).filter(|_| !serves_web)?;
        match code {
            Some(code) => crate::stderr::say(&format_args!("{reason} (exit code {code})")),
            None => crate::stderr::say(&reason),
        }
        code
    }
}

/// Whether a session has a gate that is not the profile's: its project's, or one that it ran under before.
pub fn has_own_gate(workspace: Option<&str>, session: &str, store: &Store) -> bool {
    workspace.is_some_and(project::has_project_file) || SessionGate::is_stored(store, session)
}

/// For a headless run whose config was refused. Returns whether a gate was meant, so that the run must not end green.
pub fn refuse_run(config: &Value, cwd: &str) -> bool {
    let output = Options::default().patched(&Patch::of_output_in(config)).unwrap_or_default().output;
    Outputs::new("", Some(cwd), true).discard_recognised(&output);
    let names_gate = matches!(Patch::tolerant(config.clone()), Err(OptionError::Unknown(_)));
    (names_gate || config.get("gate").is_some() || project::has_project_file(cwd)) && config["gate"]["exit"] != false
}

/// `root` is where the host keeps its sessions, if it says.
pub fn locator(root: Option<String>) -> Locator {
    root.map_or_else(|| Locator::in_home(None), |root| Locator { store: Store { root: PathBuf::from(root) } })
}
