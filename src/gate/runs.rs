//! Picks, from all our runs of a command, those that are about the change as it is now.

use crate::model::{OwnRun, Plan, RunEnding, Stage, Watched};

/// The runs of one tree.
#[derive(Clone, Copy)]
pub struct Tries<'w> {
    pub first: &'w OwnRun,
    pub second: Option<&'w OwnRun>,
}

impl<'w> Tries<'w> {
    pub fn last(self) -> &'w OwnRun {
        self.second.unwrap_or(self.first)
    }

    /// The last first try with a result, and the second try after it.
    fn among(runs: impl Iterator<Item = &'w OwnRun>) -> Option<Self> {
        let mut found: Option<Self> = None;
        for run in runs.filter(|run| run.has_result()) {
            match &mut found {
                Some(tries) if run.is_second_try => tries.second = Some(run),
                _ => found = Some(Self { first: run, second: None }),
            }
        }
        found
    }
}

pub struct Runs<'w> {
    pub plan: Plan,
    pub end: Tries<'w>,
    start: Option<Tries<'w>>,
    /// The runs of this command since the first try at the end.
    later: Vec<&'w OwnRun>,
}

/// There is no result on the final code. It has the cause, if a run was attempted.
pub struct NoEnd<'w>(pub Option<&'w str>);

impl<'w> Runs<'w> {
    pub fn of(watched: &'w Watched, command: &str) -> Result<Self, NoEnd<'w>> {
        let runs: Vec<_> = watched.runs.iter().filter(|run| run.is_of(command)).collect();
        let is_in_workspace = |run: &&OwnRun| !run.is_on_copy && !run.is_second_try;
        let place = runs.iter().rposition(is_in_workspace).ok_or(NoEnd(None))?;
        let (first, later) = (runs[place], runs[place + 1..].to_vec());
        if let RunEnding::Unknown(cause) = &first.ending {
            return Err(NoEnd(Some(cause)));
        }
        let second = later.iter().copied().rfind(|run| run.stage == Stage::End && run.has_result());
        // The end of one turn is the start of the next, and its plan is then of a change that is over.
        let has_changes = watched.agents_changes().next().is_some();
        let plan = first.plan.clone().filter(|_| has_changes).unwrap_or_default();
        let start = Tries::among(runs.iter().copied().filter(|run| watched.is_of_start(run)));
        Ok(Self { plan, end: Tries { first, second }, start, later })
    }

    /// `None` if that tree has no run with a result.
    pub fn on(&self, stage: Stage) -> Option<Tries<'w>> {
        match self.plan.run_for(stage) {
            Stage::End => Some(self.end),
            Stage::Start => self.start,
            own => Tries::among(self.later.iter().copied().filter(|run| run.stage == own)),
        }
    }

    /// Whether asking for this run again would be of no use.
    pub fn was_attempted(&self, stage: Stage, is_second_try: bool) -> bool {
        let stage = self.plan.run_for(stage);
        let has_result = self.on(stage).is_some_and(|tries| !is_second_try || tries.second.is_some());
        has_result || self.later.iter().any(|run| run.stage == stage && run.is_second_try == is_second_try)
    }

    /// Why an attempt at this stage has no result.
    pub fn obstacle(&self, stage: Stage) -> Option<&'w str> {
        let run = self.later.iter().rfind(|run| run.stage == self.plan.run_for(stage))?;
        match &run.ending {
            RunEnding::Unknown(cause) => Some(cause),
            RunEnding::Passed | RunEnding::Failed | RunEnding::TimedOut => None,
        }
    }

    pub fn shares_run(&self, one: Stage, other: Stage) -> bool {
        self.plan.run_for(one) == self.plan.run_for(other)
    }

    /// The runs that were made for this change, beside the first at the end.
    pub fn later(&self) -> &[&'w OwnRun] {
        &self.later
    }
}
