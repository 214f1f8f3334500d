//! Checks whose output went to a file, which a later call may show: `pytest > out.log 2>&1 &`, then `tail out.log`.

use std::collections::VecDeque;

use crate::model::{Attempt, SavedOutput, ShellFacts, path};

const MAX_UNREAD: usize = 16;

pub struct Unread {
    /// The index of the call that ran the check.
    pub call: usize,
    pub saved: SavedOutput,
}

#[derive(Default)]
pub struct SavedOutputs(VecDeque<Unread>);

impl SavedOutputs {
    pub fn keep(&mut self, unread: Unread) {
        if self.0.len() == MAX_UNREAD {
            self.0.pop_front();
        }
        self.0.push_back(unread);
    }

    /// Takes out those whose file a command line or a path mentions.
    pub fn take_named_in(&mut self, text: &str) -> VecDeque<Unread> {
        let is_named = |unread: &Unread| text.contains(path::file_name(&unread.saved.file));
        let (named, others) = std::mem::take(&mut self.0).into_iter().partition(is_named);
        self.0 = others;
        named
    }
}

/// A line that does more than this may have replaced the file.
pub fn only_shows(facts: &ShellFacts) -> bool {
    facts.checks.is_empty() && facts.writers.is_empty() && facts.edits.is_empty() && !facts.too_complex
}

/// Gives an attempt the result that its saved output shows.
pub fn complete(attempt: &mut Attempt, shown: Attempt) {
    let Attempt { package_dir, tool, parts, outcome, results, showed_all, hidden_by, suites, .. } = shown;
    *attempt = Attempt { package_dir, tool, parts, outcome, results, showed_all, hidden_by, suites, ..attempt.clone() };
}
