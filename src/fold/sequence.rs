//! Finds gaps, repeats and overlaps in a session's seqs.

use foldhash::HashSet;

use crate::model::{Body, Event, Problem, ProblemKind, Quality};

/// Chunk rows are nine in ten of a log and change few figures, so only the recent ones are remembered.
const RECENT_CHUNK_ROWS: usize = 16 << 10;

#[derive(Default)]
pub struct Sequence {
    next: Option<u64>,
    rows: HashSet<u64>,
    recent_chunks: [HashSet<u64>; 2],
    /// The first seq of each generation of `recent_chunks`.
    recent_since: [u64; 2],
    /// What was wrong with the previous row, so that a stretch of rows is one problem.
    ongoing: Option<ProblemKind>,
}

impl Sequence {
    pub fn starting_at(seq: Option<u64>) -> Self {
        Self { next: seq, ..Self::default() }
    }

    /// False for a repeat, which must not count again.
    pub fn admit(&mut self, event: &Event, quality: &mut Quality) -> bool {
        let seq = event.at.seq;
        // Events that someone put together without a header may count from 1.
        let expected = self.next.unwrap_or(seq.min(1));
        let is_new = self.remember(event, seq < expected);
        let kind = match seq.cmp(&expected) {
            _ if !is_new => Some(ProblemKind::Repeat),
            std::cmp::Ordering::Less => Some(ProblemKind::Overlap),
            std::cmp::Ordering::Equal => None,
            std::cmp::Ordering::Greater => Some(ProblemKind::Gap),
        };
        if let Some(kind) = kind.filter(|kind| *kind == ProblemKind::Gap || self.ongoing != Some(*kind)) {
            let (at, message) = match kind {
                ProblemKind::Gap => (expected, format!("events {expected} to {} are missing", seq - 1)),
                ProblemKind::Repeat => (seq, "rows are repeated from here; each counts once".into()),
                _ => (
                    seq,
                    format!("different events use seqs from here again, after seq {}; all are kept", expected - 1),
                ),
            };
            quality.report(Problem { kind, at: format!("seq {at}"), message });
        }
        self.ongoing = kind;
        self.next = Some(expected.max(seq.saturating_add(event.width)));
        is_new
    }

    fn remember(&mut self, event: &Event, is_behind: bool) -> bool {
        if !matches!(event.body, Body::Chunks(_)) {
            return self.rows.insert(event.row_hash);
        }
        if is_behind && (event.at.seq < self.recent_since[1] || self.recent_chunks[1].contains(&event.row_hash)) {
            return false;
        }
        if self.recent_chunks[0].len() == RECENT_CHUNK_ROWS && !is_behind {
            self.recent_chunks.swap(0, 1);
            self.recent_chunks[0].clear();
            self.recent_since = [event.at.seq, self.recent_since[0]];
        }
        self.recent_chunks[0].insert(event.row_hash)
    }
}
