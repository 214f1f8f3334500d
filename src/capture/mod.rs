//! Live capture. The host's thread only queues text; one thread of ours decodes, folds, writes and answers.

mod audit;
mod exit;
mod flight;
mod needs;
mod outputs;
mod queue;
mod roster;
mod schedule;
mod sessions;
mod tools;
mod watching;
mod writing;

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

pub use audit::AuditRequest;
pub use outputs::Outputs;
pub use queue::guarded;
pub use sessions::{Handle, Opening, Sessions};
pub use tools::definitions;
pub use watching::Watcher;

use crate::analysis::Liveness;
use crate::load::{Locator, Reader, cores};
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
        let mut reader = Reader {
            secrets: KnownSecrets::among(environment),
            threads: cores().saturating_sub(1).max(1),
            ..Reader::new(patch)?
        };
        Arc::make_mut(&mut reader.options).choose_live_defaults(&reader.patch);
        reader.options.check_for_run()?;
        let queue = Queue::start(Sessions::new(reader.clone(), first_root));
        Ok(Self {
            reader,
            queue,
            roster: Roster::default(),
            next_handle: 0,
            options_may_differ: false,
            writes_due: Cell::new(false),
        })
    }

    pub fn options(&self) -> &Arc<Options> {
        &self.reader.options
    }

    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    /// Whether every session must be folded as it runs. If not, one is folded only when someone asks about it.
    pub fn follows_all(&self, serves_web: bool) -> bool {
        let needs_verdict = self.sets_exit_code(serves_web) || self.options().gate.send_back > 0;
        needs_verdict || self.options().output.enabled.is_on(serves_web) || self.watches(serves_web)
    }

    pub fn watches(&self, serves_web: bool) -> bool {
        watches(self.options(), serves_web)
    }

    fn sets_exit_code(&self, serves_web: bool) -> bool {
        self.options().gate.exit && !serves_web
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
        let unfinished =
            |_| Some(Exit { code: CANNOT_TELL, reason: "the last report could not be made in time".into() });
        let Exit { code, reason } =
            answer.recv_timeout(EXIT_WAIT).unwrap_or_else(unfinished).filter(|_| self.sets_exit_code(serves_web))?;
        crate::stderr::say(&format_args!("{reason} (exit code {code})"));
        Some(code)
    }
}

fn watches(options: &Options, serves_web: bool) -> bool {
    match options.workspace.watch {
        Enabled::Fixed(is_on) => is_on,
        Enabled::Auto(_) => {
            options.output.enabled.is_on(serves_web)
                || (options.gate.exit && !serves_web)
                || options.gate.send_back > 0
                || !options.gate.needing_watch().is_empty()
        }
    }
}

/// `root` is where the host keeps its sessions, if it says.
pub fn locator(root: Option<String>) -> Locator {
    root.map_or_else(|| Locator::in_home(None), |root| Locator { store: Store { root: PathBuf::from(root) } })
}
