//! The sessions that are being followed, each root with its subagents and its files.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Weak};
use std::time::Instant;

use super::exit::Exit;
use super::outputs::Outputs;
use super::schedule::Schedule;
use super::shared_folder::SharedFolder;
use super::watching::{Watcher, only_answered};
use super::writing::stream;
use crate::analysis::{Liveness, Run};
use crate::fold::{Fold, Keep};
use crate::load::{Family, Reader, SessionGate};
use crate::model::{Body, Language, Problem, ProblemKind, Session};
use crate::options::Options;
use crate::redact::KnownSecrets;
use crate::report::Build;
use crate::source::dsh::store::Store;
use crate::source::dsh::{Row, decode, version_problem};
use crate::source::rows::{Item, Line};

pub type Handle = u32;

pub struct Opening {
    /// As the first row of a log.
    pub header: String,
    /// The root's handle, for a subagent.
    pub root: Option<Handle>,
    /// The seq of the first event that will be observed.
    pub first_seq: u64,
    /// Whether the host has just created or resumed it. If not, it was there before we looked.
    pub is_announced: bool,
    pub serves_web: bool,
    /// Whether the host can run a command for us.
    pub has_shell: bool,
    pub store: Store,
}

pub(super) struct Member {
    pub fold: Fold,
    pub root: Handle,
}

pub(super) struct Tree {
    /// `None` for a subagent whose root is not at hand.
    pub outputs: Option<Outputs>,
    pub schedule: Schedule,
    pub serves_web: bool,
    /// Whether it was announced for a run whose first turn has not begun.
    pub awaits_work: bool,
    /// Whether a turn has moved since it was folded.
    pub has_worked: bool,
    /// Subagents that are no longer live, by id.
    pub finished: HashMap<String, Session>,
    pub store: Store,
    /// Whether the store may hold subagents from before the root was followed. It is searched once.
    is_unsearched: bool,
    pub watcher: Option<Arc<Watcher>>,
    pub has_shell: bool,
    pub gate: SessionGate,
    /// If not, it is the one that the session last ran under, and its commands are masked.
    pub is_gate_current: bool,
    /// The process's, and those in the workspace's `.env` files.
    pub secrets: KnownSecrets,
}

pub struct Sessions {
    pub(super) reader: Reader,
    pub(super) members: HashMap<Handle, Member>,
    pub(super) trees: HashMap<Handle, Tree>,
    pub(super) first_root: Option<String>,
    /// What `set_options` changed, which outlives a session's fold.
    pub(super) overrides: HashMap<String, Arc<Options>>,
    /// Of the first root, once it is released.
    pub(super) exit: Option<Exit>,
    pub(super) sets_exit_code: Arc<AtomicBool>,
    /// What is wrong with the profile's gate.
    pub(super) refusal: Option<String>,
    /// By workspace.
    pub(super) folders: HashMap<String, Weak<SharedFolder>>,
}

impl Sessions {
    pub fn new(reader: Reader, first_root: Option<String>) -> Self {
        Self {
            sets_exit_code: Arc::default(),
            refusal: None,
            folders: HashMap::new(),
            reader,
            members: HashMap::new(),
            trees: HashMap::new(),
            first_root,
            overrides: HashMap::new(),
            exit: None,
        }
    }

    pub(super) fn open(&mut self, handle: Handle, opening: Opening) {
        let Ok(Row::Header { header, .. }) =
            decode(&crate::source::json::without_lone_surrogates(&opening.header), false)
        else {
            return crate::stderr::say(
                &"a session's header has a shape that this version does not know, so the session gets no report",
            );
        };
        let root = opening.root.filter(|root| self.trees.contains_key(root)).unwrap_or(handle);
        if root == handle {
            let outputs = (!header.is_subagent).then(|| {
                let is_first = *self.first_root.get_or_insert_with(|| header.id.clone()) == header.id;
                Outputs::new(&header.id, header.cwd.as_deref(), is_first)
            });
            let in_host = Reader { host_store: Some(opening.store.clone()), ..self.reader.clone() };
            let gate = in_host.gate_of(&opening.store, &header.id).unwrap_or_else(|| SessionGate::of(&in_host.options));
            self.trees.insert(
                handle,
                Tree {
                    outputs,
                    schedule: Schedule::default(),
                    serves_web: opening.serves_web,
                    awaits_work: false,
                    has_worked: false,
                    finished: HashMap::new(),
                    store: opening.store,
                    is_unsearched: true,
                    watcher: None,
                    has_shell: opening.has_shell,
                    gate,
                    is_gate_current: false,
                    secrets: self.reader.secrets.clone(),
                },
            );
        } else if let Some(tree) = self.trees.get_mut(&root) {
            tree.schedule.add_subagents(1);
        }
        let problem = version_problem(&header);
        let tree = &self.trees[&root];
        let options = tree.gate.applied_to(self.overrides.get(&header.id).unwrap_or(&self.reader.options));
        let mut fold = Fold::new(*header, Arc::new(options), &tree.secrets, Keep::ALL);
        fold.read_manifests();
        fold.continue_at(opening.first_seq);
        problem.into_iter().for_each(|problem| fold.report(problem));
        self.members.insert(handle, Member { fold, root });
        if root == handle && opening.serves_web {
            self.apply_gate(root);
        } else if root == handle {
            self.renew_gate(root);
        }
        if opening.is_announced && !opening.serves_web {
            self.begin_run(handle);
        }
    }

    pub(super) fn observe(&mut self, handle: Handle, json: &str, is_live: bool) {
        // Lets a test make the addon panic inside real dsh. Packages are built without it.
        debug_assert!(!json.contains("[inject a panic]"));
        let Some(Member { fold, root }) = self.members.get_mut(&handle) else { return };
        let root = *root;
        let place = || format!("seq {}", fold.session().last_event.map_or(0, |last| last.seq + 1));
        let event = match Line::parse(json.as_bytes(), &|line| decode(line, true)).into_item(place) {
            Some(Item::Row(Row::Event(event) | Row::ForkCut(event))) => event,
            Some(Item::Problem(problem)) => return fold.report(problem),
            _ => return,
        };
        let Some(tree) = self.trees.get_mut(&root) else { return };
        let was_idle = !tree.schedule.is_working();
        let is_news = match event.body {
            Body::TurnStart { .. } | Body::TurnEnd { .. } => {
                tree.schedule.set_working(handle, matches!(event.body, Body::TurnStart { .. }));
                // A root whose first turn begins now can have no earlier subagents.
                if is_live && root == handle && fold.session().turns.is_empty() {
                    tree.is_unsearched = false;
                }
                true
            }
            // The title of a short turn comes after its end.
            Body::Title(_) => tree.has_worked && !tree.schedule.is_working(),
            _ => false,
        };
        let is_idle = !tree.schedule.is_working();
        match event.body {
            Body::TurnStart { .. } if is_live && root == handle => {
                if was_idle {
                    self.choose_gate_for_turn(root);
                }
                self.look_as_turn_begins(root, event.at.time, was_idle)
            }
            Body::TurnEnd { .. } if is_live && is_idle => {
                self.look_as_turn_ends(root);
                self.note_how_turn_left_gate(root);
            }
            _ => {}
        }
        if is_news && is_live {
            self.note_work(root);
        }
        match self.outputs(handle) {
            Some((outputs, fold)) if fold.options().output.ndjson => {
                fold.apply(event, Some(&mut |fold, entry| stream(outputs, fold, Some(entry))))
            }
            _ => {
                if let Some(member) = self.members.get_mut(&handle) {
                    member.fold.apply(event, None);
                }
            }
        }
    }

    /// After a panic the figures may be wrong, and the verdict must not pass.
    pub(super) fn lose_event(&mut self, handle: Handle) {
        if let Some(Member { fold, .. }) = self.members.get_mut(&handle) {
            let at = format!("seq {}", fold.session().last_event.map_or(0, |last| last.seq + 1));
            fold.report(Problem {
                kind: ProblemKind::Internal,
                at,
                message: "dsh-inquest failed on this event; the session's log still has it".into(),
            });
        }
    }

    /// The session's past has been observed. A turn that is open goes on, as after a reload. One that is over must
    /// not leave a green report for the run that is about to start.
    pub fn catch_up(&mut self, handle: Handle) {
        if let Some(member) = self.members.get(&handle).filter(|member| member.fold.session().open_turn().is_some()) {
            let root = member.root;
            if root == handle {
                self.choose_gate_for_turn(root);
            }
            self.note_work(root);
        }
    }

    /// Lends the run of a session and all below it, and the reader that has its gate.
    pub fn with_run<T>(
        &mut self,
        handle: Handle,
        liveness: Liveness,
        look: impl FnOnce(Run, &Fold, &Reader) -> T,
    ) -> Option<T> {
        let root = self.members.get(&handle)?.root;
        self.members.values_mut().filter(|member| member.root == root).for_each(|member| member.fold.settle());
        self.update_watched(root, liveness == Liveness::Signalled);
        let tree = self.trees.get_mut(&root)?;
        let with_options =
            |options| Reader { options: Arc::new(options), secrets: tree.secrets.clone(), ..self.reader.clone() };
        if std::mem::take(&mut tree.is_unsearched) {
            let reader = with_options(tree.gate.applied_to(&self.reader.options));
            let root_session = self.members.get(&root)?.fold.session();
            let stored = if root_session.turns.is_empty() {
                Vec::new()
            } else {
                Family::among(tree.store.logs()).descendants(&reader, &root_session.header.id, Keep::EVIDENCE)
            };
            for session in stored {
                tree.finished.entry(session.header.id.clone()).or_insert(session);
            }
        }
        let live = self.members.values().filter(|member| member.root == root).map(|member| member.fold.session());
        let fold = &self.members.get(&handle)?.fold;
        let watched = self.members.get(&root)?.fold.session().watched.as_deref();
        let reader = with_options(tree.gate.for_verdict(&self.reader.options, watched));
        Some(look(Run::below(fold.session(), tree.finished.values().chain(live), liveness), fold, &reader))
    }

    /// What to tell a root's agent, whose turn is about to end. `None` lets it stop.
    pub fn send_back(&mut self, root: Handle, language: Language) -> Option<String> {
        let task = || self.fold(root).and_then(|fold| fold.session().task.as_ref());
        debug_assert!(!task().is_some_and(|task| task.kept.contains("[panic when it stops]")));
        let tree = self.trees.get(&root).filter(|tree| tree.gate.gate.send_back > 0)?;
        let is_interactive = tree.gate.is_interactive;
        self.with_run(root, Liveness::Running, |run, _, reader| {
            if is_interactive && only_answered(run.root) {
                return None;
            }
            Build::of(&run, &reader.options, &reader.secrets).send_back(reader.options.gate.send_back, language)
        })?
    }

    /// A subagent's figures stay with its root. A root takes its subagents along, and writes its files a last time.
    pub fn release(&mut self, handle: Handle, liveness: Liveness) {
        if !self.trees.contains_key(&handle) {
            let Some(Member { fold, root }) = self.members.remove(&handle) else { return };
            let Some(tree) = self.trees.get_mut(&root) else { return };
            tree.finished.insert(fold.session().header.id.clone(), fold.finish().0);
            let was_cut_off = tree.schedule.set_working(handle, false);
            if was_cut_off && tree.has_worked {
                self.note_work(root);
            }
            return;
        }
        self.end_files(handle, liveness);
        if let Some(watcher) = self.trees.remove(&handle).and_then(|tree| tree.watcher) {
            watcher.rest();
        }
        self.members.retain(|_, member| member.root != handle);
    }

    pub fn close(&mut self, signalled: bool) {
        for root in self.trees.keys().copied().collect::<Vec<_>>() {
            self.release(root, if signalled { Liveness::Signalled } else { Liveness::Over });
        }
    }

    pub(super) fn fold(&self, handle: Handle) -> Option<&Fold> {
        self.members.get(&handle).map(|member| &member.fold)
    }

    pub(super) fn operator(&self) -> &Options {
        &self.reader.options
    }

    pub(super) fn serves_web(&self, handle: Handle) -> bool {
        self.members.get(&handle).and_then(|member| self.trees.get(&member.root)).is_some_and(|tree| tree.serves_web)
    }

    pub(super) fn is_streaming(&mut self, handle: Handle) -> bool {
        self.outputs(handle).is_some_and(|(outputs, _)| outputs.is_streaming())
    }

    pub(super) fn set_options(&mut self, handle: Handle, options: Options) {
        let Some(Member { fold, root }) = self.members.get_mut(&handle) else { return };
        let options = Arc::new(options);
        self.overrides.insert(fold.session().header.id.clone(), options.clone());
        fold.set_options(options, &self.trees[root].secrets);
        let Some(tree) = self.trees.get_mut(&handle) else { return };
        let output = &fold.options().output;
        let streams = output.ndjson && output.enabled.is_on(tree.serves_web);
        if !streams && let Some(outputs) = &mut tree.outputs {
            outputs.forget_stream();
        }
        tree.schedule.note_outdated(Instant::now());
        self.note_work(handle);
    }
}
