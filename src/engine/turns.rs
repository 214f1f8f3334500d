//! A turn that a person begins is judged on its own work.

use super::Engine;
use crate::gate::Table;
use crate::model::source_files::is_likely_output;
use crate::model::{Author, Look, Measurement, SeenChange, Time};
use crate::workspace::AgentsTime;

impl Engine {
    /// Call it before the first call that may write, in a turn that a person began at `time`. The start moves only
    /// once the agent changes something, so that a question leaves the verdict on the earlier work as it is.
    pub fn begin_turn(&mut self, time: Time) {
        self.agents_time = AgentsTime { since: time, own_runs: Vec::new() };
        self.earlier_work.clear();
        let watched = self.watched();
        // A failure that was hidden stays a finding until a person changes a file, so a further prompt does not clear it.
        let hides_failure = |command: String| {
            let table = Table::of(&watched, &command, self.checks_of(&command));
            self.on_this_tree(&command).is_some()
                && table.is_ok_and(|table| table.all_rows().any(|row| row.fate.hides_failure()))
        };
        let Some(watch) = self.watch.as_ref().filter(|_| !self.commands().any(hides_failure)) else { return };
        let protected = self.options.gate.protect.in_workspace(&self.workspace);
        for (path, _) in watched.agents_changes().filter(|(path, _)| !protected.has(path)) {
            watch.keep(path);
            self.earlier_work.push(path.to_owned());
        }
    }

    pub(super) fn move_start_before(&mut self, look: &Look) {
        let is_work = |change: &SeenChange| change.by == Author::Agent && !is_likely_output(&change.path);
        if !self.earlier_work.is_empty() && look.changes.iter().any(is_work) {
            let files = std::mem::take(&mut self.earlier_work);
            self.record(Measurement::NewStart { files });
        }
    }
}
