//! The sessions that are being followed, each root with its subagents and its files.

use std::collections::HashMap;
use std::sync::Arc;

use super::exit::Exit;
use super::outputs::Outputs;
use crate::analysis::{Liveness, Run, Status};
use crate::fold::{Entry, Fold, Keep};
use crate::load::{Family, Reader};
use crate::model::{Body, Problem, ProblemKind, Session};
use crate::options::Options;
use crate::render::json;
use crate::report::{Build, EventRecord, Listing, Report};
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
    pub serves_web: bool,
    pub store: Store,
}

struct Member {
    fold: Fold,
    root: Handle,
}

struct Tree {
    /// `None` for a subagent whose root is not at hand.
    outputs: Option<Outputs>,
    serves_web: bool,
    /// Subagents that are no longer live.
    finished: Vec<Session>,
    /// Where to look, once, for subagents from before the root was followed.
    unsearched: Option<Store>,
    reports_due: bool,
}

pub struct Sessions {
    reader: Reader,
    members: HashMap<Handle, Member>,
    trees: HashMap<Handle, Tree>,
    first_root: Option<String>,
    /// What `set_options` changed, which outlives a session's fold.
    overrides: HashMap<String, Arc<Options>>,
    exit: Option<Exit>,
}

impl Sessions {
    pub fn new(reader: Reader, first_root: Option<String>) -> Self {
        Self {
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
        let options = self.overrides.get(&header.id).unwrap_or(&self.reader.options).clone();
        let root = opening.root.filter(|root| self.trees.contains_key(root)).unwrap_or(handle);
        if root == handle {
            let outputs = (!header.is_subagent).then(|| {
                let is_first = *self.first_root.get_or_insert_with(|| header.id.clone()) == header.id;
                Outputs::new(&header.id, header.cwd.as_deref(), is_first)
            });
            self.trees.insert(
                handle,
                Tree {
                    outputs,
                    serves_web: opening.serves_web,
                    finished: Vec::new(),
                    unsearched: Some(opening.store),
                    reports_due: false,
                },
            );
        }
        let problem = version_problem(&header);
        let mut fold = Fold::new(*header, options, &self.reader.secrets, Keep::ALL);
        fold.continue_at(opening.first_seq);
        problem.into_iter().for_each(|problem| fold.report(problem));
        self.members.insert(handle, Member { fold, root });
        if let Some((outputs, fold)) = self.outputs(handle) {
            outputs.discard_earlier(&fold.options().output);
        }
    }

    /// A root's files and its fold, if its files are on.
    fn outputs(&mut self, root: Handle) -> Option<(&mut Outputs, &mut Fold)> {
        let (tree, member) = (self.trees.get_mut(&root)?, self.members.get_mut(&root)?);
        let is_on = member.fold.options().output.enabled.is_on(tree.serves_web);
        Some((tree.outputs.as_mut().filter(|_| is_on)?, &mut member.fold))
    }

    pub(super) fn observe(&mut self, handle: Handle, json: &str, is_live: bool) {
        #[cfg(feature = "fault-injection")]
        assert!(!json.contains("[inject a panic]"));
        let Some(Member { fold, root }) = self.members.get_mut(&handle) else { return };
        let root = *root;
        let place = || format!("seq {}", fold.session().last_event.map_or(0, |last| last.seq + 1));
        let event = match Line::parse(json.as_bytes(), &|line| decode(line, true)).into_item(place) {
            Some(Item::Row(Row::Event(event) | Row::ForkCut(event))) => event,
            Some(Item::Problem(problem)) => return fold.report(problem),
            _ => return,
        };
        let moves_turn = matches!(event.body, Body::TurnStart { .. } | Body::TurnEnd { .. });
        if let Some(tree) = self.trees.get_mut(&root).filter(|_| moves_turn && is_live) {
            tree.reports_due = true;
            // A root whose first turn begins now can have no earlier subagents.
            tree.unsearched.take_if(|_| root == handle && fold.session().turns.is_empty());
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

    /// The session's past has been observed; its reports may now say how it stands.
    pub fn catch_up(&mut self, handle: Handle) {
        if let Some(member) = self.members.get(&handle).filter(|member| !member.fold.session().turns.is_empty()) {
            self.trees.entry(member.root).and_modify(|tree| tree.reports_due = true);
        }
    }

    pub(super) fn write_due(&mut self) {
        for root in self.trees.keys().copied().collect::<Vec<_>>() {
            let is_due = self.trees.get_mut(&root).is_some_and(|tree| std::mem::take(&mut tree.reports_due));
            if let Some((outputs, _)) = self.outputs(root) {
                outputs.flush();
                if is_due && let Some(report) = self.report(root, Liveness::Over, false) {
                    self.write(root, &report, false);
                }
            }
        }
    }

    /// What the host's checkpoint waits for.
    pub fn flush(&mut self) {
        self.write_due();
        self.trees.values_mut().filter_map(|tree| tree.outputs.as_mut()).for_each(Outputs::sync);
    }

    fn write(&mut self, root: Handle, report: &Report, is_last: bool) {
        let Some((outputs, fold)) = self.outputs(root) else { return };
        let options = &fold.options().output;
        if (report.outcome.status == Status::Empty || report.session.event_count == 0) && !options.write_empty {
            return;
        }
        outputs.write_reports(options, report, fold.options().locale.language(None));
        if is_last && options.ndjson {
            stream(outputs, fold, None);
            outputs.write_line(options, &json::session_end(report));
            outputs.sync();
        }
    }

    /// Lends the run of a session and all below it.
    pub fn with_run<T>(
        &mut self,
        handle: Handle,
        liveness: Liveness,
        look: impl FnOnce(Run, &Fold, &Reader) -> T,
    ) -> Option<T> {
        let root = self.members.get(&handle)?.root;
        self.members.values_mut().filter(|member| member.root == root).for_each(|member| member.fold.settle());
        let tree = self.trees.get_mut(&root)?;
        if let Some(store) = tree.unsearched.take() {
            let root_session = self.members.get(&root)?.fold.session();
            let stored = if root_session.turns.is_empty() {
                Vec::new()
            } else {
                Family::among(store.logs()).descendants(&self.reader, &root_session.header.id, Keep::EVIDENCE)
            };
            tree.finished.splice(..0, stored);
        }
        let live = self.members.values().filter(|member| member.root == root).map(|member| member.fold.session());
        let fold = &self.members.get(&handle)?.fold;
        Some(look(Run::below(fold.session(), tree.finished.iter().chain(live), liveness), fold, &self.reader))
    }

    fn report(&mut self, root: Handle, liveness: Liveness, looks_up_artifacts: bool) -> Option<Report> {
        self.with_run(root, liveness, |run, fold, reader| {
            let listing = Some(Listing { entries: fold.entries(), looks_up_artifacts });
            let (options, traces) = (fold.options(), fold.options().output.html);
            Build { options, listing, traces, ..Build::of(&run, &reader.options, &reader.secrets) }.report()
        })
    }

    /// A subagent's figures stay with its root. A root takes its subagents along, and writes its files a last time.
    pub fn release(&mut self, handle: Handle, liveness: Liveness) {
        if !self.trees.contains_key(&handle) {
            let Some(Member { fold, root }) = self.members.remove(&handle) else { return };
            if let Some(tree) = self.trees.get_mut(&root) {
                tree.finished.retain(|earlier| earlier.header.id != fold.session().header.id);
                tree.finished.push(fold.finish().0);
            }
            return;
        }
        let is_first = self
            .members
            .get(&handle)
            .is_some_and(|member| Some(&member.fold.session().header.id) == self.first_root.as_ref());
        if (is_first || self.outputs(handle).is_some())
            && let Some(report) = self.report(handle, liveness, true)
        {
            self.write(handle, &report, true);
            if is_first {
                self.exit = Exit::of(&report, self.reader.options.locale.language(None));
            }
        }
        self.trees.remove(&handle);
        self.members.retain(|_, member| member.root != handle);
    }

    pub fn close(&mut self, signalled: bool) {
        for root in self.trees.keys().copied().collect::<Vec<_>>() {
            self.release(root, if signalled { Liveness::Signalled } else { Liveness::Over });
        }
    }

    /// Of the first root, once it is released.
    pub(super) fn exit(&self) -> Option<Exit> {
        self.exit.clone()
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
        self.outputs(handle)
            .is_some_and(|(outputs, fold)| fold.options().output.ndjson && outputs.is_streaming(&fold.options().output))
    }

    pub(super) fn set_options(&mut self, handle: Handle, options: Options) {
        let Some(Member { fold, .. }) = self.members.get_mut(&handle) else { return };
        let options = Arc::new(options);
        self.overrides.insert(fold.session().header.id.clone(), options.clone());
        fold.set_options(options, &self.reader.secrets);
        self.trees.entry(handle).and_modify(|tree| tree.reports_due = true);
    }
}

/// A stream that starts in mid-session begins with the events that are still held.
fn stream(outputs: &mut Outputs, fold: &Fold, entry: Option<&Entry>) {
    let options = &fold.options().output;
    let earlier = outputs.starts_stream(options).then(|| fold.entries().iter());
    for entry in earlier.into_iter().flatten().chain(entry) {
        outputs.write_line(options, &json::text(&EventRecord::streamed(entry, fold.session(), fold.redactor()), false));
    }
}
