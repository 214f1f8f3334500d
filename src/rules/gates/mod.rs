//! Gates: the reasons not to trust a run.

mod budget;
mod checks_fresh;
mod checks_known;
mod checks_passed;
mod checks_required;
mod checks_run;
mod evidence_complete;
mod log_intact;
mod run_completed;
mod subagents_finished;
mod subagents_succeeded;
mod work_allowed;

use super::{Facts, Finding, Fired, Level};
use crate::analysis::Totals;
use crate::ledger::Check;
use crate::model::{Millis, Phrase};
use crate::options::{GateId, GateSettings};

/// In the order that audits show them.
pub const GATES: &[Gate] = &[
    run_completed::RULE,
    log_intact::RULE,
    evidence_complete::RULE,
    subagents_finished::RULE,
    subagents_succeeded::RULE,
    work_allowed::RULE,
    checks_passed::RULE,
    checks_known::RULE,
    checks_fresh::RULE,
    checks_run::RULE,
    checks_required::RULE,
    budget::RULE,
];

pub use evidence_complete::{Gap, RULE as EVIDENCE_COMPLETE};
pub use log_intact::{Damage, RULE as LOG_INTACT};
pub use run_completed::{RULE as RUN_COMPLETED, Unfinished};

pub struct Gate {
    pub id: GateId,
    pub default: Level,
    /// For the rule reference.
    pub explanation: &'static str,
    pub(super) judge: Judge,
    /// [`Fired::again`] for the gate's own causes.
    pub(super) restore: fn(&Finding) -> Fired,
}

pub(super) enum Judge {
    /// Needs the log. Its findings are stored, and only their level can change later.
    Log(fn(&Facts) -> Vec<Fired>),
    /// Depends on the settings, so it is judged anew from what a report holds.
    Settings(fn(&Summary, &GateSettings) -> Vec<Fired>),
}

pub struct Summary<'a> {
    pub checks: &'a [Check],
    pub totals: &'a Totals,
    pub duration: Millis,
    /// False for an input that does not record checks, where an empty list proves nothing.
    pub knows_checks: bool,
}

/// The gate that a check trips, if any, and its message.
pub fn tripped_by(check: &Check) -> Option<(&'static Gate, Phrase)> {
    let failed = checks_passed::message(check).map(|message| (&checks_passed::RULE, message));
    failed
        .or_else(|| checks_known::message(check).map(|message| (&checks_known::RULE, message)))
        .or_else(|| checks_fresh::message(check).map(|message| (&checks_fresh::RULE, message)))
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Worded {
    text: Phrase,
}

impl super::Cause for Worded {
    fn message(&self) -> Phrase {
        self.text.clone()
    }
}

fn worded(found: Vec<(Phrase, Vec<crate::analysis::At>)>) -> Vec<Fired> {
    found.into_iter().map(|(text, at)| super::Cause::at(&Worded { text }, at)).collect()
}
