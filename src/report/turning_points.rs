//! The calls that tell how a long run went wrong or right, which a report keeps however its events are trimmed.

use std::collections::{BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::trace::{changed_code, failure_of};
use crate::analysis::At;
use crate::model::{Time, ToolCall};
use crate::records::Check;
use crate::redact::{Redacted, Redactor};
use crate::rules::Facts;

/// For each reason to keep a call, so that none crowds out the others. The latest stay.
const MAX_OF_A_KIND: usize = 200;
const MAX_FILES: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TurningPoint {
    pub at: At,
    pub time: Time,
    pub turn: u32,
    pub step: u32,
    pub tool: Redacted,
    /// `denied`, `killed`, `error`, or `exit` and a code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// The first 10 files of code that it changed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<Redacted>,
}

impl TurningPoint {
    pub(super) fn list(facts: &Facts, redactor: &Redactor) -> Vec<Self> {
        let (calls, changed) = (&facts.calls, changed_code(facts, redactor));
        let changed_by = |call: &ToolCall| changed.get(&std::ptr::from_ref(call));
        let places_where =
            |is_so: &dyn Fn(&ToolCall) -> bool| Vec::from_iter((0..calls.len()).filter(|place| is_so(calls[*place].1)));
        let at_of = |place: usize| At::list([(calls[place].0, calls[place].1.at)], facts.redactor).pop();
        let of_checks = places_where(&|call| call.shell.iter().any(|shell| !shell.checks.is_empty()));
        let places: HashMap<At, usize> = of_checks.into_iter().filter_map(|at| Some((at_of(at)?, at))).collect();
        let state_changes = facts.ledger.checks.iter().flat_map(state_changes);
        let state_changes = state_changes.filter_map(|(from, to)| Some((*places.get(to)?, *places.get(from)?)));
        let (edits, failures) = (places_where(&|call| changed_by(call).is_some()), places_where(&went_wrong));
        let point = |place: usize| {
            let call = calls[place].1;
            Some(Self {
                at: at_of(place)?,
                time: call.at.time,
                turn: call.step.turn,
                step: call.step.step,
                tool: redactor.name(&call.name),
                failure: failure_of(call),
                changed: changed_by(call).into_iter().flatten().take(MAX_FILES).cloned().collect(),
            })
        };
        chosen(&state_changes.collect(), &edits, &failures).into_iter().filter_map(point).collect()
    }
}

/// The calls before and after each change.
fn state_changes(check: &Check) -> Vec<(&At, &At)> {
    let deciding: Vec<_> = check.history.iter().filter(|entry| entry.effect.sets_state()).collect();
    deciding.windows(2).filter(|pair| pair[0].state != pair[1].state).map(|pair| (&pair[0].at, &pair[1].at)).collect()
}

/// A pipe can hide a check's failure from its call.
fn went_wrong(call: &ToolCall) -> bool {
    call.failed() || call.shell.iter().flat_map(|shell| &shell.checks).any(|attempt| attempt.outcome.went_wrong())
}

/// All are places among the run's calls, in order. A change of state is the later call and then the earlier one.
fn chosen(state_changes: &BTreeSet<(usize, usize)>, edits: &[usize], failures: &[usize]) -> BTreeSet<usize> {
    let edits_up_to = |place: usize| &edits[..edits.partition_point(|edit| *edit <= place)];
    let latest_changes = || state_changes.iter().rev().take(MAX_OF_A_KIND).copied();
    let edits_between = |(to, from)| edits_up_to(to).iter().rev().copied().take_while(move |edit| *edit >= from);
    let mut kept = BTreeSet::new();
    for change @ (to, from) in latest_changes() {
        kept.extend([from, to].into_iter().chain(edits_between(change).next()));
    }
    kept.extend(latest_changes().flat_map(edits_between).take(MAX_OF_A_KIND));
    let mut after_edits: Vec<_> =
        failures.iter().filter_map(|failure| Some([*edits_up_to(*failure).last()?, *failure])).collect();
    after_edits.dedup_by_key(|[edit, _]| *edit);
    kept.extend(after_edits.into_iter().rev().take(MAX_OF_A_KIND).flatten());
    kept
}

#[cfg(test)]
#[test]
fn a_change_of_state_outlasts_the_failures_that_follow_it() {
    let (edits, failures) = ((1..2000).step_by(2).collect::<Vec<_>>(), (8..2000).step_by(2).collect::<Vec<_>>());
    let kept = Vec::from_iter(chosen(&BTreeSet::from([(8, 2)]), &edits, &failures));
    assert_eq!(kept[..6], [2, 3, 5, 7, 8, 1599]);
    assert_eq!(kept.len(), 5 + 2 * MAX_OF_A_KIND);
}
