//! Which runs a scan keeps.

use crate::model::{Time, iso_time, path, wire_name};
use crate::report::ScanRow;
use crate::rules::VerdictStatus;

/// A run must match all that are given.
#[derive(Default)]
pub struct Filters {
    /// Its last event is no earlier.
    pub since: Option<Time>,
    /// Its last event is earlier, so that one moment as `until` and as `since` parts the runs in two.
    pub until: Option<Time>,
    /// A part of its workspace's path.
    pub project: Option<String>,
    /// Any of these.
    pub verdicts: Vec<VerdictStatus>,
    /// A part of the name of any model that it used.
    pub model: Option<String>,
}

impl Filters {
    /// `rows` begins with the root's.
    pub(super) fn keep(&self, workspace: &str, rows: &[ScanRow]) -> bool {
        let (ended_at, verdict) = (rows[0].ended_at(), rows[0].verdict.as_ref());
        let mut models = rows.iter().flat_map(|row| row.stats.tokens_by_model.keys().chain(&row.model));
        let has_wanted_verdict = verdict.is_some_and(|verdict| self.verdicts.contains(&verdict.status));
        self.since.is_none_or(|since| ended_at.is_some_and(|end| end >= since))
            && self.until.is_none_or(|until| ended_at.is_some_and(|end| end < until))
            && self.project.as_ref().is_none_or(|project| workspace.contains(&path::resolve("", project)))
            && (self.verdicts.is_empty() || has_wanted_verdict)
            && self.model.as_ref().is_none_or(|wanted| models.any(|model| model.contains(wanted)))
    }

    pub(super) fn as_flags(&self) -> Vec<String> {
        let verdicts = self.verdicts.iter().map(wire_name).reduce(|all, next| format!("{all},{next}"));
        let flags = [
            ("since", self.since.map(iso_time)),
            ("until", self.until.map(iso_time)),
            ("project", self.project.clone()),
            ("verdict", verdicts),
            ("model", self.model.clone()),
        ];
        flags.into_iter().filter_map(|(name, value)| Some(format!("--{name} {}", value?))).collect()
    }
}
