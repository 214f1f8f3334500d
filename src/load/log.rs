//! Folds a session's log, and its subagents' logs with it.

use std::io;
use std::ops::ControlFlow;

use super::locate::Input;
use super::{Family, LoadError, Reader, transcripts};
use crate::analysis::{Liveness, Run};
use crate::fold::{Entry, Fold, Keep, Listener, Window};
use crate::model::{Header, Problem, ProblemKind, Session};
use crate::report::{Build, Listing, Report};
use crate::source::dsh::{Row, decode, version_problem};
use crate::source::rows::{Item, Sink};
use crate::source::{Content, array};

pub struct LoadedRun {
    pub root: Session,
    pub subagents: Vec<Session>,
    entries: Option<Window<Entry>>,
    has_evidence: bool,
}

impl LoadedRun {
    pub(super) fn read(
        reader: &Reader,
        input: &Input,
        keep: Keep,
        listener: Option<Listener>,
    ) -> Result<Self, LoadError> {
        let (root, in_file) = fold_all(reader, input, keep, listener)?;
        let (root, entries) = root.finish();
        let family = input.family.clone().unwrap_or_else(|| Family::among(input.neighbours()).into());
        let mut subagents = family.descendants(reader, &root.header.id, Keep { events: false, ..keep });
        subagents.extend(in_file.into_iter().map(|fold| fold.finish().0));
        Ok(Self { root, subagents, entries: keep.events.then_some(entries), has_evidence: keep.evidence })
    }

    pub fn run(&self) -> Run<'_> {
        Run::new(&self.root, &self.subagents, Liveness::Over)
    }

    pub fn report(&self, reader: &Reader) -> Report {
        let listing = self.entries.as_ref().map(|entries| Listing { entries, looks_up_artifacts: false });
        Build { listing, traces: self.has_evidence, ..Build::of(&self.run(), &reader.options, &reader.secrets) }
            .report()
    }
}

fn read_rows(reader: &Reader, input: &Input, with_messages: bool, sink: Sink<Row>) -> io::Result<()> {
    let parse = |line: &str| decode(line, with_messages);
    match input.file.content()? {
        Content::EventArray => array::read(input.file.text()?, &parse, sink),
        _ => input.file.rows(reader.threads, &parse, sink),
    }
}

/// The session of a log of any agent, without its subagents.
pub fn fold_log(reader: &Reader, input: &Input, keep: Keep, listener: Option<Listener>) -> Result<Fold, LoadError> {
    fold_all(reader, input, keep, listener).map(|(root, _)| root)
}

fn fold_all(
    reader: &Reader,
    input: &Input,
    keep: Keep,
    listener: Option<Listener>,
) -> Result<(Fold, Vec<Fold>), LoadError> {
    match input.file.content().map_err(|error| LoadError::io(&input.name, &error))? {
        content @ (Content::ClaudeLog | Content::CodexLog) => transcripts::fold(reader, input, content, keep, listener),
        _ => Ok((fold_dsh(reader, input, keep, listener)?, Vec::new())),
    }
}

fn fold_dsh(reader: &Reader, input: &Input, keep: Keep, mut listener: Option<Listener>) -> Result<Fold, LoadError> {
    let failed = |error| LoadError::io(&input.name, &error);
    let mut folding =
        Folding { reader, keep, fold: None, early: Vec::new(), torn: false, fork_cut: None, needs_cut: false };
    let with_messages = keep.events || listener.is_some();
    read_rows(reader, input, with_messages, &mut |item| folding.take(item, &mut listener)).map_err(failed)?;
    if folding.needs_cut {
        // From format 2 only the last marker in a fork's log says where its own events begin.
        let mut cut = u64::MAX;
        let mut find_cut = |item| {
            if let Item::Row(Row::ForkCut(marker)) = item {
                cut = marker.at.seq;
            }
            ControlFlow::Continue(())
        };
        read_rows(reader, input, false, &mut find_cut).map_err(failed)?;
        (folding.fork_cut, folding.early) = (Some(cut), Vec::new());
        read_rows(reader, input, with_messages, &mut |item| folding.take(item, &mut listener)).map_err(failed)?;
    }
    let is_empty_array = folding.fold.is_none()
        && folding.early.is_empty()
        && !folding.torn
        && input.file.content().map_err(failed)? == Content::EventArray;
    if is_empty_array {
        folding.started(Header::default());
    }
    let cause = match (folding.fold, folding.early.first()) {
        (Some(fold), _) => return Ok(fold),
        (None, Some(first)) => format!("not a session log or a report: at {}, {}", first.at, first.message),
        (None, None) if folding.torn => {
            "not a session log or a report: at line 1, the first row is cut short or is not JSON".into()
        }
        (None, None) => "the file is empty".into(),
    };
    Err(LoadError::Unreadable { name: input.name.clone(), cause })
}

struct Folding<'a> {
    reader: &'a Reader,
    keep: Keep,
    fold: Option<Fold>,
    /// Problems from before the first good row.
    early: Vec<Problem>,
    torn: bool,
    fork_cut: Option<u64>,
    needs_cut: bool,
}

impl Folding<'_> {
    /// A file with this many bad rows before any good one is something else, however long it is.
    const MAX_EARLY_PROBLEMS: usize = 100;

    fn take(&mut self, item: Item<Row>, listener: &mut Option<Listener>) -> ControlFlow<()> {
        match (item, &mut self.fold) {
            (Item::Row(Row::Header { cut_in_log: true, .. }), None) if self.fork_cut.is_none() => {
                self.needs_cut = true;
                return ControlFlow::Break(());
            }
            (Item::Row(Row::Header { header, .. }), None) => {
                self.started(Header { inherited_events: self.fork_cut.unwrap_or(header.inherited_events), ..*header });
            }
            (Item::Row(Row::Header { .. }), Some(fold)) => {
                let at = fold.session().last_event.map_or("the start".into(), |last| format!("seq {}", last.seq + 1));
                fold.report(Problem {
                    kind: ProblemKind::Overlap,
                    at,
                    message: "a second session header stands here".into(),
                });
            }
            (Item::Row(Row::Event(event) | Row::ForkCut(event)), Some(fold)) => {
                fold.apply(event, listener.as_mut().map(|listen| &mut **listen as _))
            }
            (item @ Item::Row(_), None) => {
                self.started(Header::default());
                return self.take(item, listener);
            }
            (Item::Problem(problem), Some(fold)) => fold.report(problem),
            (Item::Problem(_), None) if self.early.len() == Self::MAX_EARLY_PROBLEMS => return ControlFlow::Break(()),
            (Item::Problem(problem), None) => self.early.push(problem),
            (Item::TornTail, Some(fold)) => fold.tear(),
            (Item::TornTail, None) => self.torn = true,
        }
        ControlFlow::Continue(())
    }

    fn started(&mut self, mut header: Header) {
        header.cwd = header.cwd.or(self.reader.options.redact.base.clone());
        if header.id.is_empty() {
            header.id = "unknown".into();
        }
        self.early.extend(version_problem(&header));
        let mut fold = Fold::new(header, self.reader.options.clone(), &self.reader.secrets, self.keep);
        self.early.drain(..).for_each(|problem| fold.report(problem));
        self.fold = Some(fold);
    }
}
