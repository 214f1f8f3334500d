//! When a root's engine is called. It works on other threads than the sessions', so that those go on meanwhile.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Once};

use parking_lot::Mutex;

use super::{Handle, Sessions, guarded};
use crate::engine::{Ended, Engine, Job, Journal, Phase, Setup};
use crate::evidence::only_looks_around;
use crate::ledger::edited_paths;
use crate::model::{Author, CallRef, Time, Watched, When};
use crate::source::dsh::tools::{changes_no_file, is_bash};
use crate::workspace::now;

pub struct Watcher {
    setup: Setup,
    /// `None` until the first look is over.
    engine: Mutex<Option<Engine>>,
    /// The looks that were asked for, which whoever has the engine takes first.
    due: Mutex<VecDeque<(When, Author)>>,
    has_seen_a_call: AtomicBool,
    open_calls: AtomicUsize,
    /// The agent has done something since our last runs at a stop.
    needs_verifying: AtomicBool,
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

    pub fn look_before(&self, call: CallRef) {
        self.open_calls.fetch_add(1, Relaxed);
        self.with_engine(|engine| engine.look(When::Before(call), Author::Agent));
    }

    pub fn look_after(&self, call: CallRef) {
        self.with_engine(|engine| engine.look(When::After(call), Author::Agent));
        let _ = self.open_calls.fetch_update(Relaxed, Relaxed, |open| open.checked_sub(1));
    }

    /// Our next run before this call, or with none at a stop.
    pub fn next_run(&self, call: Option<CallRef>) -> Option<Job> {
        let phase = match call {
            Some(call) => Phase::Start(When::Before(call)),
            None if self.needs_verifying.load(Relaxed) => Phase::Stop,
            None => return None,
        };
        let job = self.with_engine(|engine| engine.next_run(&phase)).flatten();
        if job.is_none() && matches!(phase, Phase::Stop) {
            self.needs_verifying.store(false, Relaxed);
        }
        job
    }

    pub fn end_run(&self, ended: Ended) {
        self.with_engine(|engine| engine.end_run(ended));
    }

    fn watched(&self, looks: bool, is_last: bool, edited: Vec<String>) -> Arc<Watched> {
        let measured = self.with_engine(|engine| {
            // A look in the middle of a call would blur the order of its commands. Only under the engine's lock can
            // no call begin between this question and the look.
            let is_between_calls = is_last || self.open_calls.load(Relaxed) == 0;
            if looks && is_between_calls {
                engine.look(When::At(now()), Author::Agent);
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

    /// Begins the watch of a root, if it is wanted. No call from `time` on has run yet.
    fn begin_watch(&mut self, root: Handle, time: Time, by: Author) -> Option<Arc<Watcher>> {
        static TIDIED: Once = Once::new();
        let (tree, session) = (self.trees.get_mut(&root)?, self.members.get(&root)?.fold.session());
        if !super::watches(&self.reader.options, tree.serves_web) || session.header.cwd.is_none() {
            return None;
        }
        let store = tree.store.clone();
        let setup = Setup {
            workspace: session.workspace(),
            options: self.reader.options.clone(),
            secrets: self.reader.secrets.clone(),
            host_folders: store.root.ancestors().take(2).map(Into::into).chain([Journal::folder_of(&store)]).collect(),
            journal: Some(Journal::of(&store, &session.header.id)),
        };
        let watcher = tree.watcher.insert(Arc::new(Watcher {
            setup,
            engine: Mutex::default(),
            due: Mutex::default(),
            has_seen_a_call: false.into(),
            open_calls: 0.into(),
            needs_verifying: false.into(),
        }));
        watcher.look_soon(time, by);
        TIDIED.call_once(|| drop(std::thread::Builder::new().spawn(move || Journal::remove_orphans(&store))));
        Some(watcher.clone())
    }

    /// The look is taken while the model answers. `was_idle`: no session of the root was at work until now.
    pub(super) fn look_as_turn_begins(&mut self, root: Handle, time: Time, was_idle: bool) {
        match self.watcher(root) {
            // With no person there, only the agent's background jobs change files between turns.
            Some(watcher) => {
                watcher.look_soon(time, if was_idle && self.serves_web(root) { Author::User } else { Author::Agent })
            }
            None => drop(self.begin_watch(root, time, Author::User)),
        }
    }

    pub(super) fn look_as_turn_ends(&self, root: Handle) {
        if let Some(watcher) = self.watcher(root).filter(|watcher| watcher.has_seen_a_call.load(Relaxed)) {
            watcher.look_soon(now(), Author::Agent);
        }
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
        let writes = !(changes_no_file(tool, command) || is_bash(tool) && command.is_some_and(only_looks_around));
        // A person who asks a question about the code does not want to wait for the tests. A job needs its verdict.
        watcher.needs_verifying.fetch_or(writes || !self.serves_web(root), Relaxed);
        // No call may come before the first look, or before the start run that a job will need anyway.
        let is_first = !watcher.has_seen_a_call.swap(true, Relaxed);
        let would_start_runs = self.reader.options.gate.verify && self.serves_web(root);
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
