//! Follows each check through the run: which attempt decides its state, and what each later one did to it.

use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::IndexMap;

use super::edits::is_shell;
use super::ran::Ran;
use super::reach::{Reach, reach};
use super::reformatted::Rewrites;
use super::rerun::miss;
use super::roots::Roots;
use super::timeline::{END, Timeline};
use super::{Calls, Moment};
use crate::model::{AttemptOutcome, Doubt, Failing, Scope, path};
use crate::options::Thresholds;
use crate::records::{Effect, Miss};

/// A narrow run is held against this many of the latest open checks, which keeps a run with thousands of them linear.
const MAX_COMPARED: usize = 64;
/// Of the runs of other checks that did not settle one, its history notes this many.
const MAX_NEAR_MISSES: usize = 5;

pub struct History<'a> {
    /// Its own attempts, and those of other checks that bore on it.
    pub entries: Vec<(Rc<Ran<'a>>, Effect)>,
    /// The attempt that its state comes from. It can be another check's.
    pub deciding: Rc<Ran<'a>>,
    pub outcome: AttemptOutcome,
    /// A failure that no pass has cleared, whatever `outcome` is.
    pub failure: Option<Rc<Ran<'a>>>,
    pub failures_since_pass: usize,
    pub is_outside: bool,
    /// For the narrower passes among `entries`, why each did not run a failing test.
    pub misses: Vec<(Moment, Miss)>,
    /// Of `failure`'s failing tests, those that have not passed since.
    not_rerun: Vec<&'a Failing>,
    near_misses: usize,
}

/// A failure, and the later run that passed or that found no tests.
pub struct FailureThenPass<'a> {
    pub failure: Rc<Ran<'a>>,
    pub later: Rc<Ran<'a>>,
    /// The later run was as wide, so it should have run as many tests.
    pub is_as_wide: bool,
    pub found_no_tests: bool,
}

pub struct Histories<'a> {
    pub checks: IndexMap<Scope, History<'a>>,
    /// Attempts that belong to no check's history.
    pub uncounted: Vec<(Rc<Ran<'a>>, Effect)>,
    pub failures_then_passes: Vec<FailureThenPass<'a>>,
    /// The checks that have not passed, by the moment of their last attempt.
    open: BTreeSet<(usize, usize)>,
    last_attempts: Vec<usize>,
    attempts: usize,
}

impl<'a> History<'a> {
    pub fn first(&self) -> &Ran<'a> {
        &self.entries[0].0
    }

    pub fn own_attempts(&self) -> impl DoubleEndedIterator<Item = &Rc<Ran<'a>>> {
        let own = self.entries.iter().filter(|(_, effect)| matches!(effect, Effect::Decided | Effect::NothingChanged));
        own.map(|(ran, _)| ran)
    }

    /// The deciding attempt, if it is this check's own and tells how it ended.
    pub fn own_result(&self) -> Option<&Ran<'a>> {
        let is_known = matches!(self.outcome, AttemptOutcome::Passed(_) | AttemptOutcome::Failed(_));
        (is_known && self.deciding.scope == self.first().scope).then_some(&*self.deciding)
    }

    fn decide(&mut self, ran: &Rc<Ran<'a>>, outcome: AttemptOutcome, effect: Effect) {
        (self.deciding, self.outcome) = (ran.clone(), outcome);
        if outcome.passed() {
            (self.failure, self.failures_since_pass) = (None, 0);
        }
        self.entries.push((ran.clone(), effect));
    }

    fn note_near_miss(&mut self, ran: &Rc<Ran<'a>>, effect: Effect, miss: Option<Miss>) {
        if self.near_misses < MAX_NEAR_MISSES {
            self.misses.extend(miss.map(|miss| (ran.moment, miss)));
            self.near_misses += 1;
            self.entries.push((ran.clone(), effect));
        }
    }
}

impl<'a> Histories<'a> {
    pub fn of(calls: &Calls<'a>, roots: &Roots, timeline: &Timeline, thresholds: &Thresholds) -> Self {
        let mut all = Self {
            checks: IndexMap::new(),
            uncounted: Vec::new(),
            failures_then_passes: Vec::new(),
            open: BTreeSet::new(),
            last_attempts: Vec::new(),
            attempts: 0,
        };
        let context = Context { roots, timeline };
        for (index, (_, call)) in calls.iter().enumerate().filter(|(_, (_, call))| is_shell(call, thresholds)) {
            let Some(facts) = &call.shell else { continue };
            for ran in facts.checks.iter().map(|attempt| Rc::new(Ran::new(attempt, index, call))) {
                match context.reason_not_to_count(&ran) {
                    Some(reason) => all.uncounted.push((ran, reason)),
                    None => all.add(&ran, &context),
                }
            }
            for ran in facts.empty_runs.iter().map(|attempt| Rc::new(Ran::new(attempt, index, call))) {
                all.note_empty_run(&ran);
                all.uncounted.push((ran, Effect::NothingToCheck));
            }
        }
        let rewrites = Rewrites::of(calls);
        for (_, history) in all.checks.extract_if(.., |_, history| rewrites.have_mended(history)) {
            all.uncounted.extend(history.own_attempts().map(|ran| (ran.clone(), Effect::Reformatted)));
        }
        all.checks.retain(|_, history| context.settle_put_back(history, &mut all.uncounted));
        all
    }

    fn add(&mut self, ran: &Rc<Ran<'a>>, context: &Context) {
        let entry = self.checks.entry(ran.scope.clone());
        let (index, outcome) = (entry.index(), ran.attempt.outcome);
        let history = entry.or_insert_with(|| History {
            entries: Vec::new(),
            deciding: ran.clone(),
            outcome,
            failure: None,
            failures_since_pass: 0,
            is_outside: ran.is_outside(context.roots),
            not_rerun: Vec::new(),
            misses: Vec::new(),
            near_misses: 0,
        });
        let is_known = !matches!(outcome, AttemptOutcome::Unknown(_));
        let had_result = !history.entries.is_empty()
            && !matches!(history.outcome, AttemptOutcome::Unknown(doubt) if doubt != Doubt::FailedChain);
        let would_mask_failure = outcome.went_wrong() && history.outcome.passed();
        if !is_known && had_result && !would_mask_failure && !context.has_changed(&history.deciding, ran) {
            history.entries.push((ran.clone(), Effect::NothingChanged));
        } else {
            if outcome.passed()
                && let Some(failure) = history.failure.clone()
            {
                self.failures_then_passes.push(FailureThenPass {
                    failure,
                    later: ran.clone(),
                    is_as_wide: true,
                    found_no_tests: false,
                });
            }
            history.decide(ran, outcome, Effect::Decided);
        }
        if outcome.went_wrong() && Rc::ptr_eq(&history.deciding, ran) {
            (history.failure, history.not_rerun) = (Some(ran.clone()), ran.attempt.results.failing.iter().collect());
            history.failures_since_pass += usize::from(is_known);
        }
        let (is_open, is_outside) = (!history.outcome.passed(), history.is_outside);
        self.last_attempts.resize(self.checks.len(), 0);
        self.open.remove(&(self.last_attempts[index], index));
        if !outcome.went_wrong() && !is_outside {
            self.settle_others(ran, context);
        }
        self.attempts += 1;
        self.last_attempts[index] = self.attempts;
        if is_open {
            self.open.insert((self.attempts, index));
        }
    }

    fn latest_open(&self, ran: &Ran) -> Vec<(usize, usize)> {
        let is_wide_pass = ran.attempt.outcome.passed() && !ran.scope.selection.narrows();
        self.open.iter().rev().take(if is_wide_pass { usize::MAX } else { MAX_COMPARED }).copied().collect()
    }

    fn settle_others(&mut self, ran: &Rc<Ran<'a>>, context: &Context) {
        for key in self.latest_open(ran) {
            let history = &mut self.checks[key.1];
            if history.is_outside || !context.roots.share_checkout(&ran.scope.dir, &history.first().scope.dir) {
                continue;
            }
            let earlier = history.failure.clone().unwrap_or_else(|| history.entries[0].0.clone());
            let reach = reach(ran, &earlier);
            let follows_fix = || history.failure.is_some() && context.has_changed(&earlier, ran);
            if !ran.attempt.outcome.passed() {
                if reach >= Reach::Unsure && follows_fix() {
                    history.decide(ran, ran.attempt.outcome, Effect::Unreadable);
                }
                continue;
            }
            let is_doubtful = reach == Reach::Unsure && follows_fix();
            let (was_left, mut last_miss) = (history.not_rerun.len(), None);
            if reach < Reach::ByCounts && history.failure.is_some() && earlier.attempt.results.names_all {
                history
                    .not_rerun
                    .retain(|failing| miss(ran, &earlier, failing).inspect(|why| last_miss = Some(*why)).is_some());
            }
            let effect = match reach {
                Reach::BySpelling => Effect::AsWide,
                Reach::ByCounts => Effect::SameCounts,
                _ if was_left > 0 && history.not_rerun.is_empty() && history.failure.is_some() => {
                    Effect::RanFailingTests
                }
                Reach::Unsure if is_doubtful => {
                    history.decide(ran, AttemptOutcome::Unknown(Doubt::UnknownFlag), Effect::UnknownFlag);
                    continue;
                }
                Reach::Unsure | Reach::Narrower => {
                    history.note_near_miss(
                        ran,
                        if reach == Reach::Unsure { Effect::UnknownFlag } else { Effect::Narrower },
                        last_miss,
                    );
                    continue;
                }
                Reach::Unrelated => continue,
            };
            if history.failure.is_some() {
                let is_as_wide = effect != Effect::RanFailingTests;
                self.failures_then_passes.push(FailureThenPass {
                    failure: earlier,
                    later: ran.clone(),
                    is_as_wide,
                    found_no_tests: false,
                });
            }
            history.decide(ran, ran.attempt.outcome, effect);
            self.open.remove(&key);
        }
    }

    fn note_empty_run(&mut self, ran: &Rc<Ran<'a>>) {
        for (_, index) in self.latest_open(ran) {
            if let Some(failure) = self.checks[index].failure.clone().filter(|failure| covers_by_spelling(ran, failure))
            {
                self.failures_then_passes.push(FailureThenPass {
                    failure,
                    later: ran.clone(),
                    is_as_wide: true,
                    found_no_tests: true,
                });
            }
        }
    }
}

fn covers_by_spelling(later: &Ran, earlier: &Ran) -> bool {
    later.scope.runner == earlier.scope.runner
        && super::reach::covers(&later.scope, &earlier.scope) == Reach::BySpelling
}

struct Context<'c> {
    roots: &'c Roots,
    timeline: &'c Timeline,
}

impl Context<'_> {
    fn has_changed(&self, earlier: &Ran, later: &Ran) -> bool {
        self.timeline
            .changed_between(earlier.moment, later.moment)
            .any(|file| earlier.is_touched_by(&file.path, self.roots))
    }

    fn reason_not_to_count(&self, ran: &Ran) -> Option<Effect> {
        let is_scratch = |file: &str| self.timeline.is_scratch(file) || self.timeline.is_scratch(&format!("{file}.py"));
        let names_only_scratch = ran.named_files().next().is_some() && ran.named_files().all(is_scratch);
        let results = &ran.attempt.results;
        let is_in_scratch = |failing: &Failing| {
            failing.file.as_ref().is_some_and(|file| is_scratch(&path::resolve(&ran.scope.dir, file)))
        };
        let fails_only_in_scratch = results.names_all && results.failing.iter().all(is_in_scratch);
        if self.timeline.is_stashed(ran.moment) {
            Some(Effect::Stashed)
        } else if names_only_scratch
            || fails_only_in_scratch
            || is_scratch(&ran.scope.dir)
            || ran.program_file.as_deref().is_some_and(is_scratch)
        {
            Some(Effect::Scratch)
        } else {
            None
        }
    }

    /// A result on content that was put back gives way to one on the content that is there now. Returns whether the check
    /// has anything left to say.
    fn settle_put_back<'a>(&self, history: &mut History<'a>, uncounted: &mut Vec<(Rc<Ran<'a>>, Effect)>) -> bool {
        if !self.timeline.was_put_back(history.deciding.moment) {
            return true;
        }
        let is_current = |ran: &&Rc<Ran>| {
            !matches!(ran.attempt.outcome, AttemptOutcome::Unknown(_))
                && !self.timeline.changed_since(ran.moment).any(|file| ran.is_touched_by(&file.path, self.roots))
        };
        let current = history.own_attempts().rfind(is_current).cloned();
        match current {
            Some(ran) if Rc::ptr_eq(&ran, &history.deciding) => {}
            Some(ran) => {
                history.failure = ran.attempt.outcome.went_wrong().then(|| ran.clone());
                history.decide(&ran, ran.attempt.outcome, Effect::ContentIsBack);
            }
            None if history.failure.is_none() => {}
            None if self.timeline.is_original_at(END) => {
                uncounted.extend(history.own_attempts().map(|ran| (ran.clone(), Effect::PutBack)));
                return false;
            }
            None => history.outcome = AttemptOutcome::Unknown(Doubt::PutBack),
        }
        true
    }
}
