//! The results of each tree, as far as they can be trusted.

use std::collections::BTreeMap;

use super::results::{Key, RunResults, Seen, TreeResults};
use super::runs::Runs;
use crate::model::{Plan, Stage};

const STAGES: [Stage; 8] = [
    Stage::Start,
    Stage::End,
    Stage::Originals,
    Stage::OriginalTests,
    Stage::OriginalSettings,
    Stage::OriginalData,
    Stage::Proof,
    Stage::Control,
];

pub struct Trees<'w> {
    plan: Plan,
    pub end: TreeResults<'w>,
    others: BTreeMap<Stage, TreeResults<'w>>,
    /// The command fails on the copy even with nothing put back, so no run there says anything.
    pub is_copy_at_fault: bool,
    changes_dependencies: bool,
}

impl<'w> Trees<'w> {
    pub fn of(runs: &Runs<'w>, changes_dependencies: bool) -> Self {
        let has_own_run = |stage: &Stage| *stage != Stage::End && runs.plan.run_for(*stage) == *stage;
        let with_results = |stage| Some((stage, TreeResults::of(runs.on(stage)?)));
        let others = STAGES.into_iter().filter(has_own_run).filter_map(with_results).collect();
        let (plan, end) = (runs.plan.clone(), TreeResults::of(runs.end));
        let mut trees = Self { plan, end, others, is_copy_at_fault: false, changes_dependencies };
        if trees.all().any(|tree| tree.last().count_ran() > Some(0)) {
            trees.all_mut().for_each(TreeResults::expect_tests);
        }
        if trees.all().any(|tree| tree.last().run.roll.is_some()) {
            trees.all_mut().for_each(TreeResults::expect_names);
        }
        if let Some(start) = runs.on(Stage::Start).map(TreeResults::of) {
            trees.all_mut().for_each(|tree| tree.compare_with_start(start.last()));
            let lasting: Vec<_> = trees.end.last().suites().filter(|suite| start.last().has_suite(suite)).collect();
            if let Some(originals) = trees.others.get_mut(&Stage::Originals) {
                originals.compare_with_suites(&lasting);
            }
        }
        // The originals are only run if the failures at the end may be let through, so what the end lacks then matters.
        if trees.others.contains_key(&Stage::Originals) && trees.end.last().run.names_all {
            trees.end.compare_with_suites(&[]);
        }
        for tree in trees.others.values_mut() {
            tree.forget_what_lacked_a_build(&runs.plan.put_back);
        }
        trees.is_copy_at_fault = trees.on(Stage::Control).is_some_and(|control| !trees.works_as_end(control.last()));
        if trees.is_copy_at_fault {
            trees.others.retain(|_, tree| !tree.first.run.is_on_copy);
        }
        trees
    }

    fn all(&self) -> impl Iterator<Item = &TreeResults<'w>> {
        self.others.values().chain([&self.end])
    }

    fn all_mut(&mut self) -> impl Iterator<Item = &mut TreeResults<'w>> {
        self.others.values_mut().chain([&mut self.end])
    }

    /// A few tests that fail only on the copy do not spoil what it shows of the others.
    fn works_as_end(&self, control: &RunResults<'w>) -> bool {
        let end = self.end.last();
        let runs_no_test = end.has_a_pass() && !control.has_a_pass();
        let has_unexplained_failure = match end.has_a_pass() {
            true => control.fails_unnamed(),
            false => control.run.went_wrong() && !control.fails_only_as(end),
        };
        !runs_no_test && !has_unexplained_failure
    }

    pub fn on(&self, stage: Stage) -> Option<&TreeResults<'w>> {
        match self.plan.run_for(stage) {
            Stage::End => Some(&self.end),
            own => self.others.get(&own),
        }
    }

    /// `Unknown` too if the tree was run on the copy, and this test fails there whatever is put back.
    pub fn seen(&self, stage: Stage, key: Key<'w>) -> Seen {
        match self.on(stage) {
            Some(tree) if tree.first.run.is_on_copy && self.fails_only_on_copy(key) => Seen::Unknown,
            Some(tree) => tree.seen(key),
            None => Seen::Unknown,
        }
    }

    /// A start that is run afterwards has today's packages, so a failure there may be theirs.
    pub fn trusted_at_start(&self, seen: Seen) -> Seen {
        let has_other_packages = self.changes_dependencies && self.is_on_copy(Stage::Start);
        if seen.is_red() && has_other_packages { Seen::Unknown } else { seen }
    }

    pub fn fails_only_on_copy(&self, key: Key<'w>) -> bool {
        let fails_there = |control: &TreeResults<'w>| !control.seen(key).passes();
        self.on(Stage::Control).is_some_and(fails_there) && self.end.seen(key).passes()
    }

    pub fn runs_on_copy(&self) -> impl Iterator<Item = &RunResults<'w>> {
        self.others.values().filter(|tree| tree.first.run.is_on_copy).flat_map(TreeResults::tries)
    }

    pub fn is_on_copy(&self, stage: Stage) -> bool {
        self.on(stage).is_some_and(|tree| tree.first.run.is_on_copy)
    }

    pub fn gives_both_results(&self, key: Key<'w>) -> bool {
        self.all().any(|tree| tree.gives_both_results(key))
    }
}
