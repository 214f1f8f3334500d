//! The message for an agent whose turn is about to end, in dsh and in other agents' Stop hooks.

use super::Build;
use crate::model::Language;
use crate::rules::send_back::{Stopping, may_go_on};

impl Build<'_> {
    /// `None` if the agent may stop. It is sent back `most` times in a turn.
    pub fn send_back(&self, most: u32, language: Language) -> Option<String> {
        if !may_go_on(self.run, most) {
            return None;
        }
        let report = self.report();
        Stopping { run: self.run, verdict: &report.verdict, checks: &report.checks, changes: report.changes.as_ref() }
            .message(language)
    }
}
