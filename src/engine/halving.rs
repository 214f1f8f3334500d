//! Which parts of a change to undo next, so that few runs find those that no test notices.

use std::collections::VecDeque;

/// A group of no more than this is tried one by one, since halves would only add runs.
const FEW: usize = 4;

/// The place of a file, and of a part in it.
pub type PartId = (usize, usize);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Passed,
    TestFailed,
    NotBuilt,
}

#[derive(Default)]
pub struct Halving {
    waiting: VecDeque<Vec<PartId>>,
    pub unnoticed: Vec<PartId>,
    pub noticed: usize,
    pub not_built: usize,
}

impl Halving {
    /// `all` is what came of undoing the whole change.
    pub fn new(parts_per_file: &[usize], all: Outcome) -> Self {
        let of_file = |(file, count): (usize, &usize)| (0..*count).map(move |part| (file, part));
        let mut halving = Self::default();
        halving.learn(parts_per_file.iter().enumerate().flat_map(of_file).collect(), all);
        halving
    }

    pub fn next(&self) -> Option<&[PartId]> {
        self.waiting.front().map(Vec::as_slice)
    }

    /// Of the group that [`Self::next`] gave.
    pub fn answer(&mut self, outcome: Outcome) {
        if let Some(group) = self.waiting.pop_front() {
            self.learn(group, outcome);
        }
    }

    pub fn not_tried(&self) -> usize {
        self.waiting.iter().map(Vec::len).sum()
    }

    fn learn(&mut self, group: Vec<PartId>, outcome: Outcome) {
        match (outcome, group.len()) {
            (Outcome::Passed, _) | (_, 0) => self.unnoticed.extend(group),
            (Outcome::TestFailed, 1) => self.noticed += 1,
            (Outcome::NotBuilt, 1) => self.not_built += 1,
            _ => self.split(&group),
        }
    }

    /// Whole files come before the parts of any file.
    fn split(&mut self, group: &[PartId]) {
        let files: Vec<_> = group.chunk_by(|one, other| one.0 == other.0).collect();
        let units = if files.len() > 1 { files } else { group.chunks(1).collect() };
        let size = if units.len() > FEW { units.len().div_ceil(2) } else { 1 };
        let smaller = units.chunks(size).map(<[_]>::concat);
        if group.first().map(|first| first.0) == group.last().map(|last| last.0) {
            self.waiting.extend(smaller);
        } else {
            smaller.rev().for_each(|files| self.waiting.push_front(files));
        }
    }
}

#[cfg(test)]
#[test]
fn the_unnoticed_parts_are_found_in_few_runs() {
    let search = |parts_per_file: &[usize], tested: &[PartId]| {
        let (mut halving, mut runs) = (Halving::new(parts_per_file, Outcome::TestFailed), 0);
        while let Some(group) = halving.next() {
            let is_noticed = group.iter().any(|part| tested.contains(part));
            halving.answer(if is_noticed { Outcome::TestFailed } else { Outcome::Passed });
            runs += 1;
        }
        halving.unnoticed.sort_unstable();
        (halving.unnoticed, halving.noticed, runs)
    };
    assert_eq!(search(&[1], &[(0, 0)]), (vec![], 1, 0));
    assert_eq!(search(&[2, 2], &[(0, 1)]), (vec![(0, 0), (1, 0), (1, 1)], 1, 4));
    let (unnoticed, noticed, runs) = search(&[1; 32], &[(7, 0)]);
    assert_eq!((unnoticed.len(), noticed, runs), (31, 1, 10));
}
