//! Looks, at each stop, for what the agent wrote where git does not see it.

use std::collections::HashSet;

use super::Engine;
use super::read::Changed;
use crate::model::Measurement;

impl Engine {
    pub(super) fn find_ignored_edits(&mut self) {
        let watched = self.watched();
        // A finished change is judged as git has it, and nobody has worked in the checkout.
        let Some(watch) = self.watch.as_ref().filter(|_| watched.base.is_none()) else { return };
        let changes_dependencies = |path: &str| {
            watched
                .reading
                .as_ref()
                .and_then(|reading| reading.file(path))
                .is_some_and(|file| file.changes_dependencies)
        };
        let manifests: Vec<_> = watched.agents_changes().filter(|(path, _)| changes_dependencies(path)).collect();
        let mut new_lines = String::new();
        for manifest in Changed::load(watch, &manifests) {
            let [before, after] = [&manifest.before, &manifest.after]
                .map(|bytes| String::from_utf8_lossy(bytes.as_deref().unwrap_or_default()));
            let old_lines: HashSet<_> = before.lines().collect();
            new_lines.extend(after.lines().filter(|line| !old_lines.contains(line)).flat_map(|line| [line, "\n"]));
        }
        let edits = watch.ignored_edits(&self.agents_time, &new_lines);
        if edits != watched.ignored_edits {
            self.record(Measurement::IgnoredEdits(edits));
        }
    }
}
