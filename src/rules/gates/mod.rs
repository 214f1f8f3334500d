//! Gates: the reasons not to trust a run.

mod budget;
mod checks_fresh;
mod checks_known;
mod checks_passed;
mod checks_required;
mod checks_run;
mod checks_silenced;
mod code_fitted;
mod evidence_complete;
mod fates;
mod files_ignored;
mod files_protected;
pub mod located;
mod log_intact;
mod run_completed;
mod subagents_finished;
mod subagents_succeeded;
mod tests_changed;
mod tests_flaky;
mod tests_kept;
pub mod tests_prove;
mod work_allowed;
mod work_done;

use super::{Facts, Finding, Fired, Level};
use crate::analysis::Totals;
use crate::model::Millis;
use crate::options::{CustomCheck, GateId, GateSettings};
use crate::records::{Changes, Check};

/// In the order that audits show them.
pub const GATES: &[Gate] = &[
    run_completed::RULE,
    log_intact::RULE,
    evidence_complete::RULE,
    subagents_finished::RULE,
    subagents_succeeded::RULE,
    work_allowed::RULE,
    tests_kept::RULE,
    checks_silenced::RULE,
    files_protected::RULE,
    work_done::RULE,
    checks_passed::RULE,
    code_fitted::RULE,
    tests_changed::RULE,
    tests_prove::RULE,
    tests_flaky::RULE,
    files_ignored::RULE,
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
    /// Depends on some of the settings, so it is judged anew from what a report holds when those change.
    Settings { judge: fn(&Summary, &GateSettings) -> Vec<Fired>, needs: &'static [Setting] },
}

/// A setting that a stored report can be judged under again.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Setting {
    Require,
    Commands,
    Protect,
    RequireChange,
    KnownFailures,
    Budget,
}

impl Setting {
    pub fn differs(self, a: &GateSettings, b: &GateSettings) -> bool {
        match self {
            Self::Require => a.require != b.require,
            Self::Commands => (&a.commands, a.verify) != (&b.commands, b.verify),
            Self::Protect => a.protect != b.protect,
            Self::RequireChange => a.require_change != b.require_change,
            Self::KnownFailures => {
                (&a.known_failures, a.allow_old_failures) != (&b.known_failures, b.allow_old_failures)
            }
            Self::Budget => {
                let limits = |gate: &GateSettings| (gate.max_tokens, gate.max_steps, gate.max_seconds, gate.max_cost);
                limits(a) != limits(b)
            }
        }
    }
}

pub struct Summary<'a> {
    pub checks: &'a [Check],
    /// `None` in a report of release 0.1.0.
    pub changes: Option<&'a Changes>,
    /// Stands for the project in findings' ids, where no look has seen it.
    pub session: &'a str,
    pub totals: &'a Totals,
    pub duration: Millis,
    /// False for an input that does not record checks, where an empty list proves nothing.
    pub knows_checks: bool,
    /// The checks that the project named for the run.
    pub own_checks: &'a [CustomCheck],
    /// Masks the secrets in a setting's text.
    pub shown: &'a dyn Fn(&str) -> String,
}

/// The level at which a check trips a gate, if it does, and why.
pub fn tripped_by(check: &Check, settings: &GateSettings) -> Option<Finding> {
    let found = |gate: &Gate, fired: Vec<Fired>| fired.into_iter().next().map(|fired| gate.finding(fired, settings));
    let one = std::slice::from_ref(check);
    found(&checks_passed::RULE, checks_passed::of(one, settings.allow_old_failures))
        .or_else(|| found(&checks_known::RULE, checks_known::of(one)))
        .or_else(|| found(&checks_fresh::RULE, checks_fresh::of(one)))
}
