//! Folds a session's log, and its subagents' logs with it.

use std::borrow::Cow;
use std::collections::HashSet;

use super::locate::Input;
use super::{Family, LoadError, Reader, SessionGate};
use crate::analysis::{Liveness, Run};
use crate::engine::Journal;
use crate::fold::{Entry, Fold, Keep, Listener, Window};
use crate::model::{GATE_REFUSED, Header, Quality, Session};
use crate::options::Options;
use crate::redact::Redactor;
use crate::report::{Build, EventRecord, Listing, Report};
use crate::source::dsh::store::Store;
use crate::source::{Log, Piece};

pub struct LoadedRun {
    pub root: Session,
    pub subagents: Vec<Session>,
    entries: Option<Window<Entry>>,
    has_evidence: bool,
    source: &'static str,
    /// For a session whose journal has its gate.
    own_reader: Option<Reader>,
    /// The session is one of the web UI.
    is_interactive: bool,
}

impl LoadedRun {
    /// `None` if the log holds only bookkeeping, or copies of another's messages.
    pub fn read(
        reader: &Reader,
        input: &Input,
        keep: Keep,
        listener: Option<Listener>,
    ) -> Result<Option<Self>, LoadError> {
        let Folding { folds, reader, store, gate, .. } = fold_all(reader, input, keep, listener)?;
        let mut folds = folds.into_iter().map(Fold::finish);
        let Some((mut root, entries)) = folds.next() else { return Ok(None) };
        let journal = store.and_then(|store| Journal::of(store, &root.header.id).read());
        root.watched = journal.map(Into::into);
        let is_interactive = gate.as_ref().is_some_and(|gate| gate.is_interactive);
        let own_reader = gate.map(|gate| reader.under(gate.for_verdict(&reader.options, root.watched.as_deref())));
        let mut subagents: Vec<_> = folds.map(|(session, _)| session).collect();
        let family = input.family.clone().unwrap_or_else(|| Family::among(input.neighbours()).into());
        let stored_with_it: HashSet<_> = subagents.iter().map(|subagent| subagent.header.id.clone()).collect();
        let others = family.descendants(&reader, &root.header.id, Keep { events: false, ..keep });
        subagents.extend(others.into_iter().filter(|subagent| !stored_with_it.contains(&subagent.header.id)));
        let source = input.source().map_or("", |source| source.name());
        let entries = keep.events.then_some(entries);
        Ok(Some(Self { root, subagents, entries, has_evidence: keep.evidence, source, own_reader, is_interactive }))
    }

    /// `reader`, with the gate that the session ran under if that is known.
    pub fn judged_by<'a>(&'a self, reader: &'a Reader) -> &'a Reader {
        self.own_reader.as_ref().unwrap_or(reader)
    }

    pub fn without_events(root: Session, options: &Options, source: &'static str) -> Self {
        let entries = Window::new(&options.events);
        Self {
            root,
            subagents: Vec::new(),
            entries: Some(entries),
            has_evidence: true,
            source,
            own_reader: None,
            is_interactive: false,
        }
    }

    /// The events that are held, as a stream has them.
    pub fn streamed(&self, reader: &Reader) -> impl Iterator<Item = EventRecord> {
        let redactor = Redactor::new(&reader.options.redact, self.root.header.cwd.as_deref(), &reader.secrets);
        self.entries.iter().flat_map(Window::iter).map(move |entry| EventRecord::streamed(entry, &self.root, &redactor))
    }

    pub fn run(&self) -> Run<'_> {
        Run::new(&self.root, &self.subagents, Liveness::Over)
    }

    pub fn report(&self, reader: &Reader) -> Report {
        let reader = self.judged_by(reader);
        let listing = self.entries.as_ref().map(|entries| Listing { entries, looks_up_artifacts: false });
        let run = self.run();
        let build = Build {
            listing,
            traces: self.has_evidence,
            source: self.source,
            ..Build::of(&run, &reader.options, &reader.secrets)
        };
        Report { accepts_in_chat: self.is_interactive, ..build.report() }
    }
}

/// The session of a log of any agent, without its subagents.
pub fn fold_log(reader: &Reader, input: &Input, keep: Keep, listener: Option<Listener>) -> Result<Fold, LoadError> {
    fold_all(reader, input, keep, listener)?.folds.into_iter().next().ok_or_else(|| LoadError::no_session(input))
}

/// Every session that the log's source gives, its own first.
fn fold_all<'a, 'b>(
    reader: &'a Reader,
    input: &'a Input,
    keep: Keep,
    listener: Option<Listener<'b>>,
) -> Result<Folding<'a, 'b>, LoadError> {
    let unreadable = |cause| LoadError::Unreadable { name: input.name.clone(), cause };
    let source = input.source().ok_or_else(|| unreadable("not a session log".into()))?;
    let log = Log { threads: reader.threads, with_reasoning: keep.events || listener.is_some(), ..input.log() };
    let mut folding = Folding {
        reader: Cow::Borrowed(reader),
        store: reader.host_store.as_ref().or(input.store.as_ref()),
        gate: None,
        keep,
        listener,
        folds: Vec::new(),
        early: Quality::default(),
    };
    source
        .read(&log, &mut |session, piece| folding.take(session, piece))
        .map_err(|error| LoadError::io(&input.name, &error))?;
    match folding.early.problems.first() {
        Some(first) => Err(unreadable(format!("not a session log or a report: at {}, {}", first.at, first.message))),
        None if folding.early.torn_tail => Err(unreadable(
            "not a session log or a report: at line 1, the first row is cut short or is not JSON".into(),
        )),
        None => Ok(folding),
    }
}

struct Folding<'a, 'b> {
    reader: Cow<'a, Reader>,
    store: Option<&'a Store>,
    gate: Option<SessionGate>,
    keep: Keep,
    listener: Option<Listener<'b>>,
    folds: Vec<Fold>,
    /// Damage that no session has taken yet.
    early: Quality,
}

impl Folding<'_, '_> {
    fn take(&mut self, session: usize, piece: Piece) {
        match (piece, self.folds.get_mut(session)) {
            (Piece::Header(header), _) => self.start(*header),
            (Piece::Event(event), Some(fold)) if session == 0 => {
                fold.apply(event, self.listener.as_mut().map(|listen| &mut **listen as _));
            }
            (Piece::Event(event), Some(fold)) => fold.apply(event, None),
            (Piece::Unrecorded(unrecorded), Some(fold)) => fold.lack(unrecorded),
            (Piece::Problem(problem), Some(fold)) => fold.report(problem),
            (Piece::TornTail, Some(fold)) => fold.tear(),
            (Piece::Problem(problem), None) => self.early.report(problem),
            (Piece::TornTail, None) => self.early.torn_tail = true,
            (Piece::Event(_) | Piece::Unrecorded(_), None) => {}
        }
    }

    fn start(&mut self, mut header: Header) {
        header.cwd = header.cwd.or(self.reader.options.redact.base.clone());
        if header.id.is_empty() {
            header.id = "unknown".into();
        }
        let keep = Keep { events: self.keep.events && self.folds.is_empty(), ..self.keep };
        let was_watched_here = self.store.is_some_and(|store| Journal::of(store, &header.id).exists());
        if let Some(store) = self.store.filter(|_| self.folds.is_empty() && !header.is_subagent) {
            self.gate = self.reader.gate_of(store, &header.id);
        }
        if let Some(gate) = self.gate.as_ref().filter(|_| self.folds.is_empty()) {
            let mut reader = self.reader.under(gate.applied_to(&self.reader.options));
            // A scan of thousands quotes no output, and need not look for `.env` files.
            if let Some(workspace) = header.cwd.as_ref().filter(|_| was_watched_here && self.keep != Keep::FIGURES) {
                reader.secrets = reader.secrets.with_env_files_in(workspace.as_ref());
            }
            self.reader = Cow::Owned(reader);
        }
        let mut fold = Fold::new(header, self.reader.options.clone(), &self.reader.secrets, keep);
        // A gate that is named now takes the place of one that was refused.
        let names_gate = self.reader.patch.sets("gate", "commands");
        fold.set_lack(GATE_REFUSED, self.gate.as_ref().is_some_and(|gate| gate.refusal.is_some()) && !names_gate);
        if was_watched_here || self.reader.is_beside_run {
            fold.read_manifests();
        }
        let early = std::mem::take(&mut self.early);
        early.problems.into_iter().for_each(|problem| fold.report(problem));
        if early.torn_tail {
            fold.tear();
        }
        self.folds.push(fold);
    }
}
