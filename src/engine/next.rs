//! Which run a command's table needs next, as a function of what has been measured.

use crate::gate::{Checks, Table};
use crate::model::Stage;
use crate::options::GateSettings;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wanted {
    pub stage: Stage,
    pub is_second_try: bool,
}

/// `None` if no further run could change the verdict or the review.
pub fn run_for(table: &Table, settings: &GateSettings) -> Option<Wanted> {
    let is_open = |stage, is_second_try| {
        let is_the_end = stage != Stage::End && table.runs.shares_run(stage, Stage::End);
        let wanted = Wanted { stage: table.runs.plan.run_for(stage), is_second_try };
        (!is_the_end && !table.runs.was_attempted(stage, is_second_try)).then_some(wanted)
    };
    let first = |stage, is_needed: &dyn Fn() -> bool| is_open(stage, false).filter(|_| is_needed());
    let second = |stage, is_needed: &dyn Fn() -> bool| is_open(stage, true).filter(|_| is_needed());

    // A failure at the end is first told from an old one, and then from a flake.
    let of_failure = first(Stage::Start, &|| !table.passes())
        .or_else(|| second(Stage::End, &|| table.may_be_flaky_at_end(settings)));
    if of_failure.is_some() || !table.may_be_accepted(settings) {
        return of_failure;
    }
    let runs_tests = table.checks == Checks::Tests;
    // The failure of a test that the start was seen to have is not new, so only `require_proof` pays for its repeat.
    let must_repeat_proof = settings.require_proof || !table.runs.shares_run(Stage::Proof, Stage::Start);
    first(Stage::Originals, &|| true)
        .or_else(|| first(Stage::OriginalSettings, &|| runs_tests && table.may_only_lack_new_tests()))
        .or_else(|| first(Stage::OriginalTests, &|| runs_tests && table.may_depend_on_other_files()))
        .or_else(|| first(Stage::Proof, &|| runs_tests))
        .or_else(|| first(Stage::Start, &|| table.depends_on_start() || table.proof_depends_on_start()))
        .or_else(|| second(Stage::Start, &|| table.start_may_have_lacked_packages()))
        .or_else(|| first(Stage::OriginalData, &|| table.has_test_with_no_original()))
        .or_else(|| first(Stage::Control, &|| table.doubts_the_copy()))
        .or_else(|| second(Stage::Originals, &|| table.may_be_flaky_with_originals()))
        .or_else(|| second(Stage::Proof, &|| must_repeat_proof && table.proof_may_be_flaky()))
}
