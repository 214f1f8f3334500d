//! When a root's engine is called. It works on other threads than the sessions', so that those go on meanwhile.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Once, Weak};

use parking_lot::Mutex;

use serde::Deserialize;

use super::shared_folder::{SharedFolder, Work};
use super::{Handle, Sessions, guarded};
use crate::engine::{Ended, Engine, Job, Journal, Phase, Setup};
use crate::evidence::only_looks_around;
use crate::ledger::edited_paths;
use crate::load::shows_work;
use crate::model::source_files::is_likely_output;
use crate::model::{Author, CallRef, Look, Session, Time, Watched, When};
use crate::options::{Enabled, Options};
use crate::source::dsh::tools::{changes_no_file, is_bash};
use crate::workspace::now;

/// When the host waits for our runs.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Occasion {
    Start(CallRef),
    Stop,
    /// The agent has stopped, and is not sent back.
    Review,
}

pub struct Watcher {
    /// The id of its session.
    pub(super) root: String,
    setup: Setup,
    is_interactive: bool,
    /// `None` until the first look is over.
    engine: Mutex<Option<Engine>>,
    /// The looks that were asked for, which whoever has the engine takes first.
    due: Mutex<VecDeque<(When, Author)>>,
    has_seen_a_call: AtomicBool,
    open_calls: AtomicUsize,
    /// The agent has done something since our last runs at a stop.
    needs_verifying: AtomicBool,
    /// How many looks had been taken when those runs were over.
    verified_looks: AtomicUsize,
    /// Where our last run was made.
    job_folder: Mutex<PathBuf>,
    folder: Arc<SharedFolder>,
    is_at_work: AtomicBool,
    /// When a person began the turn, until its first call that may write.
    new_turn: Mutex<Option<Time>>,
    another_is_writing: AtomicBool,
}

pub fn may_watch(options: &Options) -> bool {
    options.workspace.watch != Enabled::Fixed(false)
}

/// `command` is the call's argument of that name.
pub fn may_write(tool: &str, command: Option<&str>) -> bool {
    !(changes_no_file(tool, command) || is_bash(tool) && command.is_some_and(only_looks_around))
}

/// Whether the agent may have changed more, in these looks, than what running the tests leaves behind.
fn worked_in(watched: &Watched, looks: &[Look]) -> bool {
    let mut changes = looks.iter().flat_map(|look| &look.changes).filter(|change| change.by == Author::Agent);
    let is_out_of_sight = watched.failure.is_some() || !watched.unseen.is_empty();
    is_out_of_sight || changes.any(|change| change.before.is_some() || !is_likely_output(&change.path))
}

/// Whether the watch shows that the last turn changed nothing.
pub(super) fn only_answered(root: &Session) -> bool {
    let Some((watched, turn)) = root.watched.as_ref().zip(root.turns.last()) else { return false };
    let start = watched.looks.iter().position(|look| look.when == When::At(turn.start.time));
    !worked_in(watched, &watched.looks[start.unwrap_or(0)..])
}

impl Watcher {
    fn with_engine<T>(&self, work: impl FnOnce(&mut Engine) -> T) -> Option<T> {
        let mut slot = self.engine.lock();
        let done = guarded(|| {
            for (when, by) in std::iter::from_fn(|| self.due.lock().pop_front()) {
                match &mut *slot {
                    Some(engine) => engine.look(when, by),
                    None => *slot = Some(Engine::start(&self.setup, when, by)),
                }
            }
            slot.as_mut().map(work)
        });
        done.unwrap_or_else(|cause| slot.as_mut().map(|engine| engine.lose(cause)).and(None))
    }

    fn look_soon(self: &Arc<Self>, time: Time, by: Author) {
        self.due.lock().push_back((When::At(time), by));
        let watcher = self.clone();
        // Without a thread, whoever next needs the engine takes the look.
        let _ = std::thread::Builder::new().name("dsh-inquest".into()).spawn(move || watcher.with_engine(|_| ()));
    }

    /// To this session, another's changes are like a person's.
    fn author(&self) -> Author {
        if self.another_is_writing.load(Relaxed) { Author::User } else { Author::Agent }
    }

    fn look(&self, when: When) {
        self.with_engine(|engine| engine.look(when, self.author()));
    }

    fn work(&self, call: Option<CallRef>) -> Work {
        Work { root: self.root.clone(), call }
    }

    pub(super) fn set_another_is_writing(&self, is_writing: bool) {
        self.another_is_writing.store(is_writing, Relaxed);
    }

    /// A session at rest takes all that happened meanwhile for a person's work anyway.
    pub(super) fn look_if_at_work(&self) {
        if self.is_at_work.load(Relaxed) {
            self.look(When::At(now()));
        }
    }

    pub(super) fn rest(&self) {
        self.is_at_work.store(false, Relaxed);
        self.folder.end_all_of(&self.root);
    }

    pub fn verifies(&self) -> bool {
        self.setup.options.gate.verify
    }

    pub fn look_before(&self, call: CallRef) {
        self.open_calls.fetch_add(1, Relaxed);
        self.folder.begin(self.work(Some(call.clone())), || self.look(When::Before(call)));
    }

    pub fn look_after(&self, call: CallRef) {
        self.folder.end(&self.work(Some(call.clone())), || self.look(When::After(call)));
        let _ = self.open_calls.fetch_update(Relaxed, Relaxed, |open| open.checked_sub(1));
    }

    /// Whether this stop may have runs of ours. A person who asks a question does not want to wait for the tests.
    pub fn has_runs_at_stop(&self) -> bool {
        if !self.verifies() || !self.has_seen_a_call.load(Relaxed) {
            return false;
        }
        if !self.is_interactive {
            return true;
        }
        let watched = self.watched(true, false, Vec::new());
        let unverified = watched.looks.get(self.verified_looks.load(Relaxed)..).unwrap_or_default();
        shows_work(&watched) && worked_in(&watched, unverified)
    }

    pub fn next_run(&self, occasion: Occasion) -> Option<Job> {
        if let Some(time) = self.new_turn.lock().take_if(|_| matches!(occasion, Occasion::Start(_))) {
            self.with_engine(|engine| engine.begin_turn(time));
        }
        let phase = match occasion {
            Occasion::Start(call) => Phase::Start(When::Before(call)),
            Occasion::Stop if self.needs_verifying.load(Relaxed) => Phase::Stop,
            Occasion::Stop => return None,
            Occasion::Review => Phase::Review,
        };
        let Some(job) = self.with_engine(|engine| engine.next_run(&phase)).flatten() else {
            match phase {
                Phase::Stop => self.needs_verifying.store(false, Relaxed),
                Phase::Review => {
                    self.with_engine(|engine| self.verified_looks.store(engine.watched().looks.len(), Relaxed));
                }
                Phase::Start(_) | Phase::Exit => {}
            }
            return None;
        };
        self.job_folder.lock().clone_from(&job.folder);
        self.folder.begin(self.work(None), || ());
        Some(job)
    }

    pub fn end_run(&self, ended: Ended) {
        if let Ended::Exited { output, .. } | Ended::TimedOut { output, .. } = &ended {
            self.setup.secrets.learn_from_tests(output, &self.job_folder.lock());
        }
        self.folder.end(&self.work(None), || {
            self.with_engine(|engine| engine.end_run(ended));
        });
    }

    fn watched(&self, looks: bool, is_last: bool, edited: Vec<String>) -> Arc<Watched> {
        let measured = self.with_engine(|engine| {
            // A look in the middle of a call would blur the order of its commands. Only under the engine's lock can
            // no call begin between this question and the look.
            let is_between_calls = is_last || self.open_calls.load(Relaxed) == 0;
            if looks && is_between_calls {
                engine.look(When::At(now()), self.author());
            }
            engine.note_edits(edited);
            engine.watched()
        });
        measured.unwrap_or_else(|| {
            Arc::new(Watched { failure: Some("dsh-inquest failed internally".into()), ..Watched::default() })
        })
    }
}

impl Sessions {
    /// `None` if the watch of the session's root has not begun.
    pub fn watcher(&self, handle: Handle) -> Option<Arc<Watcher>> {
        self.trees.get(&self.members.get(&handle)?.root)?.watcher.clone()
    }

    pub(super) fn watches(&self, root: Handle) -> bool {
        let Some((tree, fold)) = self.trees.get(&root).zip(self.fold(root)) else { return false };
        let (options, gate) = (&self.reader.options, &tree.gate.gate);
        match options.workspace.watch {
            Enabled::Fixed(is_on) => is_on,
            Enabled::Auto(_) => {
                options.output.enabled.is_on(tree.serves_web)
                    || (gate.exit && !tree.serves_web)
                    || gate.send_back > 0
                    || !gate.needing_watch().is_empty()
                    // A journal that missed a turn would vouch for what it never saw.
                    || Journal::of(&tree.store, &fold.session().header.id).exists()
            }
        }
    }

    fn setup(&self, root: Handle) -> Option<Setup> {
        let (tree, session) = (self.trees.get(&root)?, self.fold(root)?.session());
        let store = &tree.store;
        Some(Setup {
            workspace: session.workspace(),
            options: Arc::new(tree.gate.applied_to(&self.reader.options)),
            secrets: tree.secrets.clone(),
            host_folders: store.root.ancestors().take(2).map(Into::into).chain([Journal::folder_of(store)]).collect(),
            journal: Some(Journal::of(store, &session.header.id)),
        })
    }

    /// Begins the watch of a root, if it is wanted. No call from `time` on has run yet.
    fn begin_watch(&mut self, root: Handle, time: Time, by: Author) -> Option<Arc<Watcher>> {
        static TIDIED: Once = Once::new();
        let setup = self.setup(root).filter(|_| self.watches(root))?;
        let (tree, session) = (self.trees.get_mut(&root)?, self.members.get(&root)?.fold.session());
        // A stored gate is only for judging: its commands are masked, and may no longer be trusted.
        if session.header.cwd.is_none() || !tree.is_gate_current {
            return None;
        }
        self.folders.retain(|_, folder| folder.strong_count() > 0);
        let folder = self.folders.get(&setup.workspace).and_then(Weak::upgrade).unwrap_or_default();
        self.folders.insert(setup.workspace.clone(), Arc::downgrade(&folder));
        // The plugin was loaded again in mid-turn, and its predecessor may not have made its runs.
        let has_earlier_calls = session
            .open_turn()
            .is_some_and(|turn| session.calls.iter().any(|call| call.at.seq > turn.start.seq && call.result.is_some()));
        let store = tree.store.clone();
        let watcher = tree.watcher.insert(Arc::new(Watcher {
            root: session.header.id.clone(),
            setup,
            is_interactive: tree.gate.is_interactive,
            engine: Mutex::default(),
            due: Mutex::default(),
            has_seen_a_call: has_earlier_calls.into(),
            open_calls: 0.into(),
            needs_verifying: has_earlier_calls.into(),
            verified_looks: 0.into(),
            job_folder: Mutex::default(),
            folder,
            is_at_work: true.into(),
            new_turn: Mutex::default(),
            another_is_writing: false.into(),
        }));
        watcher.look_soon(time, by);
        watcher.folder.join(watcher);
        TIDIED.call_once(|| drop(std::thread::Builder::new().spawn(move || Journal::remove_orphans(&store))));
        Some(watcher.clone())
    }

    /// The look is taken while the model answers. `was_idle`: no session of the root was at work until now.
    pub(super) fn look_as_turn_begins(&mut self, root: Handle, time: Time, was_idle: bool) {
        self.look_for_turn(root, time, was_idle);
        if let Some(watcher) = self.watcher(root).filter(|_| was_idle && self.serves_web(root)) {
            *watcher.new_turn.lock() = Some(time);
        }
    }

    fn look_for_turn(&mut self, root: Handle, time: Time, was_idle: bool) {
        let Some(watcher) = self.watcher(root) else { return drop(self.begin_watch(root, time, Author::User)) };
        let is_outdated = |setup: Setup| {
            setup.options != watcher.setup.options || !setup.secrets.has_same_variables(&watcher.setup.secrets)
        };
        if was_idle && self.serves_web(root) && self.setup(root).is_some_and(is_outdated) {
            return self.replace_watcher(root, &watcher, time);
        }
        // With no person there, only the agent's background jobs change files between turns.
        watcher.look_soon(time, if was_idle && self.serves_web(root) { Author::User } else { watcher.author() });
        watcher.is_at_work.store(true, Relaxed);
    }

    /// The new engine goes on from the journal.
    fn replace_watcher(&mut self, root: Handle, old: &Watcher, time: Time) {
        old.with_engine(Engine::watched);
        self.trees.entry(root).and_modify(|tree| tree.watcher = None);
        let Some(new) = self.begin_watch(root, time, Author::User) else { return };
        new.has_seen_a_call.store(old.has_seen_a_call.load(Relaxed), Relaxed);
        // Commands that were only now trusted have yet to run on the work so far.
        let has_new_commands = new.setup.options.gate.commands != old.setup.options.gate.commands;
        new.needs_verifying.store(has_new_commands || old.needs_verifying.load(Relaxed), Relaxed);
        new.verified_looks.store(if has_new_commands { 0 } else { old.verified_looks.load(Relaxed) }, Relaxed);
    }

    pub(super) fn look_as_turn_ends(&self, root: Handle) {
        let Some(watcher) = self.watcher(root) else { return };
        if watcher.has_seen_a_call.load(Relaxed) {
            watcher.look_soon(now(), watcher.author());
        }
        watcher.rest();
    }

    /// The watcher of a root whose agent is about to stop.
    pub fn before_stop(&mut self, root: Handle) -> Option<Arc<Watcher>> {
        let watcher = self.watcher(root).or_else(|| self.begin_watch(root, now(), Author::Agent))?;
        // A job needs its verdict, even if the agent made no call.
        if watcher.verifies() && !self.serves_web(root) && !watcher.has_seen_a_call.swap(true, Relaxed) {
            watcher.needs_verifying.store(true, Relaxed);
        }
        Some(watcher)
    }

    /// `None` if the call cannot write, so that it needs no look. `command` is its argument of that name.
    pub fn before_call(
        &mut self,
        handle: Handle,
        id: String,
        tool: &str,
        command: Option<&str>,
    ) -> Option<(Arc<Watcher>, CallRef)> {
        let (root, session) = (self.members.get(&handle)?.root, self.fold(handle)?.session());
        let last = session.last_event?;
        let began = session
            .calls
            .iter()
            .rfind(|call| *call.id == id && call.result.is_none())
            .map_or(last.time, |call| call.at.time);
        let call = CallRef { session: session.header.id.clone(), id, seq: last.seq };
        let watcher = self.watcher(root).or_else(|| self.begin_watch(root, began, Author::Agent))?;
        let writes = may_write(tool, command);
        // A person who asks a question about the code does not want to wait for the tests. A job needs its verdict.
        watcher.needs_verifying.fetch_or(writes || !self.serves_web(root), Relaxed);
        // No call may come before the first look, or before the start run that a job will need anyway.
        let is_first = !watcher.has_seen_a_call.swap(true, Relaxed);
        let would_start_runs = watcher.verifies() && self.serves_web(root);
        (writes || is_first && !would_start_runs).then_some((watcher, call))
    }

    /// Gives the root's session what has been measured.
    pub(super) fn update_watched(&mut self, root: Handle, is_last: bool) {
        let (Some(tree), Some(session)) = (self.trees.get(&root), self.fold(root).map(|fold| fold.session())) else {
            return;
        };
        let watched = match tree.watcher.as_ref().filter(|watcher| watcher.has_seen_a_call.load(Relaxed)) {
            Some(watcher) => {
                let live =
                    self.members.values().filter(|member| member.root == root).map(|member| member.fold.session());
                let edited = live.chain(tree.finished.values()).flat_map(edited_paths).collect();
                Some(watcher.watched(tree.schedule.is_working() || !tree.serves_web, is_last, edited))
            }
            // Until then it has changed nothing, and a report need not wait for the first look.
            None if session.watched.as_ref().is_some_and(|watched| !watched.looks.is_empty()) => None,
            None => {
                let stored = Journal::of(&tree.store, &session.header.id).read();
                stored.or_else(|| tree.watcher.as_ref().map(|_| Watched::default())).map(Arc::new)
            }
        };
        if let Some((member, watched)) = self.members.get_mut(&root).zip(watched) {
            member.fold.set_watched(watched);
        }
    }
}
