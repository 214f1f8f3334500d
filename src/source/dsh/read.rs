//! A stored log, row by row.

use std::io;
use std::ops::ControlFlow;

use super::{Row, decode, version_problem};
use crate::model::{Header, Problem, ProblemKind};
use crate::source::rows::Item;
use crate::source::{Emit, Log, Piece};

/// A file with this many bad rows before any good one is something else, however long it is.
const MAX_EARLY_PROBLEMS: usize = 100;

pub fn read(log: &Log, emit: Emit) -> io::Result<()> {
    let with_reasoning = log.with_reasoning;
    let parse = |line: &str| decode(line, with_reasoning);
    let mut reading = Reading::default();
    log.file.rows(log.threads, &parse, &mut |item| reading.take(item, emit))?;
    if reading.needs_cut {
        reading = Reading { fork_cut: Some(last_fork_cut(log)?), ..Reading::default() };
        log.file.rows(log.threads, &parse, &mut |item| reading.take(item, emit))?;
    }
    if !reading.has_started && reading.early.is_empty() && log.file.is_array()? {
        reading.start(Header::default(), emit);
    } else if !reading.has_started && reading.early.is_empty() {
        return Err(io::Error::new(io::ErrorKind::InvalidData, "the file is empty"));
    }
    reading.early.into_iter().for_each(|damage| emit(0, damage));
    Ok(())
}

/// From format 2 only the last marker in a fork's log says where its own events begin.
fn last_fork_cut(log: &Log) -> io::Result<u64> {
    let mut cut = u64::MAX;
    log.file.rows(log.threads, &|line| decode(line, false), &mut |item| {
        if let Item::Row(Row::ForkCut(marker)) = item {
            cut = marker.at.seq;
        }
        ControlFlow::Continue(())
    })?;
    Ok(cut)
}

#[derive(Default)]
struct Reading {
    has_started: bool,
    /// Damage from before the first good row, held back since a fork's log is read again.
    early: Vec<Piece>,
    next_seq: Option<u64>,
    fork_cut: Option<u64>,
    needs_cut: bool,
}

impl Reading {
    fn take(&mut self, item: Item<Row>, emit: Emit) -> ControlFlow<()> {
        match item {
            Item::Row(Row::Header { .. }) if self.has_started => {
                let at = self.next_seq.map_or("the start".into(), |seq| format!("seq {seq}"));
                let message = "a second session header stands here".into();
                emit(0, Piece::Problem(Problem { kind: ProblemKind::Overlap, at, message }));
            }
            Item::Row(Row::Header { cut_in_log: true, .. }) if self.fork_cut.is_none() => {
                self.needs_cut = true;
                return ControlFlow::Break(());
            }
            Item::Row(Row::Header { header, .. }) => {
                let inherited_events = self.fork_cut.unwrap_or(header.inherited_events);
                self.start(Header { inherited_events, ..*header }, emit);
            }
            Item::Row(Row::Event(event) | Row::ForkCut(event)) => {
                if !self.has_started {
                    self.start(Header::default(), emit);
                }
                self.next_seq = Some(event.at.seq.saturating_add(event.width));
                emit(0, Piece::Event(event));
            }
            Item::Problem(problem) => return self.report(Piece::Problem(problem), emit),
            Item::TornTail => return self.report(Piece::TornTail, emit),
        }
        ControlFlow::Continue(())
    }

    fn report(&mut self, damage: Piece, emit: Emit) -> ControlFlow<()> {
        if self.has_started {
            emit(0, damage);
        } else if self.early.len() < MAX_EARLY_PROBLEMS {
            self.early.push(damage);
        } else {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    fn start(&mut self, header: Header, emit: Emit) {
        self.has_started = true;
        self.early.extend(version_problem(&header).map(Piece::Problem));
        emit(0, Piece::Header(Box::new(header)));
        self.early.drain(..).for_each(|damage| emit(0, damage));
    }
}
