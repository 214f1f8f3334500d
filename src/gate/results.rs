//! What the runs of one tree show of each test.

use std::collections::HashSet;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::names::is_suite_of;
use super::runs::Tries;
use crate::model::source_files::is_source;
use crate::model::{OwnRun, RunEnding, TestResult, is_outside_any_test, path};
use crate::reading::says_name_is_missing;

/// A test's suite and its name. With no name it stands for a suite that does not load, and with neither for a command.
pub type Key<'w> = (&'w str, &'w str);

/// What one run showed of one test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Seen {
    Passed,
    /// The runner names only its failures, and this test is not among them.
    NotFailed,
    Failed,
    Skipped,
    Absent,
    NotLoaded,
    /// The run was not made, or ended before this test's turn.
    Unknown,
}

impl Seen {
    pub fn passes(self) -> bool {
        matches!(self, Self::Passed | Self::NotFailed)
    }

    pub fn is_red(self) -> bool {
        matches!(self, Self::Failed | Self::NotLoaded)
    }

    pub fn is_left_out(self) -> bool {
        matches!(self, Self::Skipped | Self::Absent)
    }
}

struct Named<'w> {
    seen: Seen,
    message: Option<&'w str>,
}

/// One run, by name.
pub struct RunResults<'w> {
    pub run: &'w OwnRun,
    named: IndexMap<Key<'w>, Named<'w>, foldhash::fast::RandomState>,
    suites: HashSet<&'w str>,
    pub not_loaded: Vec<&'w str>,
    pub lacked_build: bool,
    /// What it shows of a test that it does not name.
    unnamed: Seen,
}

impl<'w> RunResults<'w> {
    fn of(run: &'w OwnRun) -> Self {
        let unnamed = match &run.roll {
            Some(_) if run.passed() => Seen::Absent,
            None if run.passed() || run.names_all => Seen::NotFailed,
            // In `a && b`, the tests of `b` have no turn.
            _ => Seen::Unknown,
        };
        let mut results = Self {
            run,
            named: IndexMap::default(),
            suites: HashSet::new(),
            not_loaded: Vec::new(),
            lacked_build: false,
            unnamed,
        };
        if let Some(roll) = &run.roll {
            results.not_loaded.extend(roll.not_loaded.iter().map(String::as_str));
            for test in &roll.tests {
                let seen = match test.result {
                    TestResult::Passed => Seen::Passed,
                    TestResult::Failed => Seen::Failed,
                    TestResult::Skipped => Seen::Skipped,
                };
                results.add((&test.suite, &test.name), Named { seen, message: test.message.as_deref() });
            }
        }
        for failing in &run.failing {
            let suite = failing.file.as_deref().unwrap_or_default();
            match failing.test.as_deref() {
                // Node's runner names a file that does not load as if it were a test.
                Some(file) if is_source(file) && !file.contains(' ') => results.not_loaded.push(file),
                Some(name) => results.add((suite, name), Named { seen: Seen::Failed, message: None }),
                None => results.not_loaded.push(suite),
            }
        }
        results
    }

    /// Two names can become one when their secrets are masked, and a failure then stands for both.
    fn add(&mut self, key: Key<'w>, named: Named<'w>) {
        self.suites.insert(key.0);
        if !self.named.get(&key).is_some_and(|known| known.seen == Seen::Failed) {
            self.named.insert(key, named);
        }
    }

    pub fn seen(&self, key: Key<'w>) -> Seen {
        match self.named.get(&key) {
            Some(named) => named.seen,
            None if self.not_loaded.iter().any(|suite| holds(suite, key.0)) => Seen::NotLoaded,
            None if key.1.is_empty() && self.has_tests_under(key.0) => Seen::Passed,
            None if self.unnamed == Seen::Absent && is_outside_any_test(key.1) => Seen::Passed,
            None => self.unnamed,
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = Key<'w>> {
        self.named.keys().copied()
    }

    pub fn names(&self, key: Key<'w>) -> bool {
        self.named.contains_key(&key)
    }

    pub fn has_suite(&self, suite: &str) -> bool {
        self.suites.contains(suite)
    }

    pub fn suites(&self) -> impl Iterator<Item = &'w str> {
        self.suites.iter().copied()
    }

    pub fn has_tests_under(&self, suite: &str) -> bool {
        self.suites.iter().any(|known| holds(suite, known))
    }

    /// The tests that failed, and the suites that did not load.
    pub fn failures(&self) -> impl Iterator<Item = Key<'w>> {
        let failed = self.named.iter().filter(|(_, named)| named.seen == Seen::Failed).map(|(key, _)| *key);
        failed.chain(self.not_loaded.iter().map(|suite| (*suite, "")))
    }

    /// It passed and told of no test, although its runner did in another run.
    pub fn is_silent(&self) -> bool {
        self.run.roll.is_none() && self.unnamed == Seen::Absent
    }

    pub fn has_named_failure(&self) -> bool {
        self.failures().next().is_some()
    }

    /// It went wrong, and no test or suite is to blame: a floor of coverage, a linter in the same script, a timeout.
    pub fn fails_unnamed(&self) -> bool {
        self.run.went_wrong() && !self.has_named_failure() && !self.lacked_build
    }

    /// How many tests passed or failed. `None` if the run shows neither names nor counts.
    pub fn count_ran(&self) -> Option<u64> {
        let ran = self.named.values().filter(|named| named.seen != Seen::Skipped);
        match self.run.roll {
            Some(_) => Some(ran.count() as u64),
            None => self.run.counts.map(|counts| counts.ran()),
        }
    }

    pub fn has_a_pass(&self) -> bool {
        match (&self.run.roll, self.run.counts) {
            (Some(_), _) => self.named.values().any(|named| named.seen == Seen::Passed),
            (None, Some(counts)) => counts.passed > 0,
            (None, None) => false,
        }
    }

    /// Each of its failures is named, and is one that `other` has too.
    pub fn fails_only_as(&self, other: &RunResults<'w>) -> bool {
        // A linter names only files, so the count must not grow.
        let problems = |run: &OwnRun| run.counts.filter(|_| run.roll.is_none()).map(|counts| counts.failed);
        let mut failures = self.failures().peekable();
        self.run.names_all
            && failures.peek().is_some()
            && failures.all(|key| other.seen(key) == self.seen(key))
            && problems(self.run) <= problems(other.run)
    }
}

fn holds(outer: &str, suite: &str) -> bool {
    outer == "." || is_suite_of(suite, outer) || !outer.is_empty() && path::contains(outer, suite)
}

/// One tree, with its second try if it had one.
pub struct TreeResults<'w> {
    pub first: RunResults<'w>,
    pub second: Option<RunResults<'w>>,
}

impl<'w> TreeResults<'w> {
    pub fn of(tries: Tries<'w>) -> Self {
        Self { first: RunResults::of(tries.first), second: tries.second.map(RunResults::of) }
    }

    pub fn tries(&self) -> impl Iterator<Item = &RunResults<'w>> {
        [&self.first].into_iter().chain(&self.second)
    }

    pub fn last(&self) -> &RunResults<'w> {
        self.second.as_ref().unwrap_or(&self.first)
    }

    /// A failure in either try stands. A suite that loads at the second try had only lacked a package.
    pub fn seen(&self, key: Key<'w>) -> Seen {
        let first = self.first.seen(key);
        match self.second.as_ref().map(|second| second.seen(key)) {
            Some(second) if first == Seen::NotLoaded || first != Seen::Failed && second != Seen::Unknown => second,
            _ => first,
        }
    }

    pub fn gives_both_results(&self, key: Key<'w>) -> bool {
        self.second.is_some()
            && self.tries().any(|run| run.seen(key) == Seen::Failed)
            && self.tries().any(|run| run.seen(key).passes())
    }

    pub fn message(&self, key: Key<'w>) -> Option<&'w str> {
        self.tries().find_map(|run| run.named.get(&key)?.message)
    }

    /// A run that fails just as the start did got as far as the start, so a test that it lacks is absent.
    pub fn compare_with_start(&mut self, start: &RunResults<'w>) {
        for results in [&mut self.first].into_iter().chain(&mut self.second) {
            let went_to_its_end = results.run.roll.as_ref().is_some_and(|roll| !roll.stopped_early);
            if went_to_its_end && results.failures().all(|key| start.seen(key).is_red()) && results.run.names_all {
                results.unnamed = Seen::Absent;
            }
        }
    }

    /// So did a run that reached each of these suites, whatever failed on its way.
    pub fn compare_with_suites(&mut self, suites: &[&'w str]) {
        for results in [&mut self.first].into_iter().chain(&mut self.second) {
            let went_to_its_end = results.run.roll.as_ref().is_some_and(|roll| !roll.stopped_early);
            let is_reached =
                |suite: &&str| results.has_suite(suite) || results.not_loaded.iter().any(|outer| holds(outer, suite));
            if went_to_its_end && suites.iter().all(is_reached) {
                results.unnamed = Seen::Absent;
            }
        }
    }

    /// If tests that the change left alone miss the build that was taken away, such failures say nothing of the code.
    pub fn forget_what_lacked_a_build(&mut self, changed_files: &[String]) {
        for results in [&mut self.first].into_iter().chain(&mut self.second).filter(|results| results.run.lacks_build) {
            let misses_name = |named: &Named| named.message.is_some_and(says_name_is_missing);
            let missing = results.named.iter().filter(|(_, named)| misses_name(named)).map(|(key, _)| key.0);
            let mut suites = missing.chain(results.not_loaded.iter().copied());
            let has_no_pass =
                results.run.went_wrong() && !results.has_a_pass() && results.named.values().all(misses_name);
            if suites.any(|suite| !changed_files.iter().any(|file| file == suite)) || has_no_pass {
                results.named.retain(|_, named| !misses_name(named));
                (results.not_loaded, results.unnamed, results.lacked_build) = (Vec::new(), Seen::Unknown, true);
            }
        }
    }

    /// In `tsc && node --test`, a run that names only a compiler's complaints has not come to its tests.
    pub fn expect_names(&mut self) {
        for results in [&mut self.first].into_iter().chain(&mut self.second) {
            if results.run.roll.is_none() && results.run.went_wrong() && results.named.is_empty() {
                results.unnamed = Seen::Unknown;
            }
        }
    }

    /// Where the command's runner is known to tell of its tests, a run that tells of none ran none.
    pub fn expect_tests(&mut self) {
        for results in [&mut self.first].into_iter().chain(&mut self.second) {
            let is_silent =
                results.run.roll.is_none() && results.run.counts.is_none() && results.run.failing.is_empty();
            match results.run.ending {
                RunEnding::Passed if is_silent => results.unnamed = Seen::Absent,
                RunEnding::Failed if is_silent => results.not_loaded.push("."),
                _ => {}
            }
        }
    }
}
