//! What an output says in one runner's words.

use indexmap::IndexSet;

use super::pattern::{Found, Printed};
use super::{Operands, Runner};
use crate::model::{CheckType, Counts, Failing, ellipsized};

/// More failures than this are counted, and not named.
const MAX_FAILING: usize = 200;
const MAX_NAME_CHARS: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    NoTests,
    Passed,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    pub verdict: Verdict,
    pub counts: Option<Counts>,
    pub has_warnings: bool,
    /// A test passed only when it was tried again.
    pub has_flaky: bool,
    /// Offsets in the output.
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Debug)]
pub struct Reading {
    pub runner: &'static Runner,
    /// One for each run that the output shows; at most one where a run reports in parts.
    pub summaries: Vec<Summary>,
    /// A line shows a failure.
    pub shows_failure: bool,
    /// One that belongs to no test or file, such as a missed coverage threshold.
    pub has_other_failure: bool,
    pub stopped_early: bool,
    /// From lines that stand for one test each.
    pub tally: Option<Counts>,
    pub failing: Vec<Failing>,
    /// How many failures have a name. A file counts once for each of its problems.
    pub named_count: u64,
}

impl Reading {
    /// `is_expected`: the command or a banner names this runner, so that lines which other programs print too are its own.
    pub fn of(runner: &'static Runner, printed: &Printed, is_expected: bool) -> Option<Self> {
        let output = &runner.output;
        let summaries = summaries(runner, printed);
        let (mut named, has_other_failure) = (printed.find(&output.failure), printed.has(&output.other_failure));
        if is_expected || !summaries.is_empty() || !named.is_empty() || has_other_failure {
            named.extend(printed.find(&output.problem));
        }
        let shows_failure = has_other_failure || !named.is_empty();
        let tallied = if is_expected || !summaries.is_empty() { printed.find(&output.tally) } else { Vec::new() };
        if !shows_failure && summaries.is_empty() && tallied.is_empty() {
            return None;
        }
        let mut reading = Self {
            runner,
            summaries,
            shows_failure,
            has_other_failure,
            stopped_early: printed.has(&output.stopped_early),
            tally: Some(tallied.iter().filter_map(counts).sum()).filter(|all: &Counts| all.passed + all.skipped > 0),
            failing: Vec::new(),
            named_count: 0,
        };
        if reading.has_failed() {
            named.extend(printed.find(&output.names));
            named.sort_by_key(|found| found.start);
            reading.name_failures(&named);
        }
        Some(reading)
    }

    pub fn verdict(&self) -> Option<Verdict> {
        self.summaries.iter().map(|summary| summary.verdict).max()
    }

    pub fn has_failed(&self) -> bool {
        self.shows_failure || self.verdict() == Some(Verdict::Failed)
    }

    pub fn counts(&self) -> Option<Counts> {
        let counted: Vec<_> = self.summaries.iter().filter_map(|summary| summary.counts).collect();
        if counted.is_empty() { None } else { Some(counted.into_iter().sum()) }
    }

    /// A `heading` is the file of the tests after it, and a `footer` that of the tests before it.
    fn name_failures(&mut self, lines: &[Found]) {
        let owned = |text: &str| ellipsized(text, MAX_NAME_CHARS);
        let (mut all, mut heading, mut last_footer) = (Vec::<Failing>::new(), None, 0);
        for line in lines {
            if let Some(file) = line.text("heading") {
                heading = Some(file).filter(|file| !file.is_empty());
            }
            if let Some(footer) = line.text("footer") {
                let file = match self.runner.operands {
                    Operands::Packages => format!("{}/*", owned(footer)),
                    _ => owned(footer),
                };
                for failing in &mut all[last_footer..] {
                    failing.file.get_or_insert_with(|| file.clone());
                }
                if all.len() == last_footer {
                    all.push(Failing { test: None, file: Some(file) });
                }
                last_footer = all.len();
            } else if line.text("test").or(line.text("file")).or(line.text("problem")).is_some() {
                all.push(Failing {
                    test: line.text("test").map(owned),
                    file: line.text("file").or(heading).map(owned),
                });
            }
        }
        let problems = all.len();
        all.retain(|failing| failing.test.is_some() || failing.file.is_some());
        let mut distinct: Vec<_> = IndexSet::<Failing>::from_iter(all).into_iter().take(2 * MAX_FAILING).collect();
        let listed = distinct.clone();
        distinct.retain(|failing| !listed.iter().any(|other| says_more(other, failing)));
        let is_whole = distinct.len() <= MAX_FAILING;
        distinct.truncate(MAX_FAILING);
        self.has_other_failure |= !is_whole;
        self.named_count =
            if self.runner.check_type == Some(CheckType::Test) { distinct.len() } else { problems } as u64;
        self.failing = distinct;
    }
}

/// Runners name a failure more than once: `TestCart.test_sum` in a heading, and `test_cart.py::TestCart::test_sum` later.
fn says_more(fuller: &Failing, failing: &Failing) -> bool {
    let letters = |name: &str| name.replace("::", ".");
    match (&fuller.test, &fuller.file, &failing.test, &failing.file) {
        (Some(full_name), Some(_), Some(name), None) => letters(full_name).ends_with(&letters(name)),
        (Some(_), Some(its_file), None, Some(file)) => its_file == file,
        // Go fails `TestSum` for `TestSum/zero`.
        (Some(subtest), _, Some(name), _) => subtest.strip_prefix(name).is_some_and(|rest| rest.starts_with('/')),
        _ => false,
    }
}

fn counts(found: &Found) -> Option<Counts> {
    let [passed, failed, skipped, total] = ["passed", "failed", "skipped", "total"].map(|name| found.count(name));
    passed.or(failed).or(skipped).or(total)?;
    let (failed, skipped) = (failed.unwrap_or_default(), skipped.unwrap_or_default());
    let rest = total.map(|total| total.saturating_sub(failed).saturating_sub(skipped));
    Some(Counts { passed: passed.or(rest).unwrap_or_default(), failed, skipped })
}

fn summaries(runner: &Runner, printed: &Printed) -> Vec<Summary> {
    let read = |found: &Found| {
        let counts = counts(found);
        let verdict = match counts {
            _ if found.text("bad").is_some() => Verdict::Failed,
            _ if found.text("empty").is_some() => Verdict::NoTests,
            Some(counts) if counts.failed > 0 => Verdict::Failed,
            Some(counts) if counts.passed == 0 && runner.check_type == Some(CheckType::Test) => Verdict::NoTests,
            _ => Verdict::Passed,
        };
        let has = |name: &str| found.count(name) > Some(0);
        Summary {
            verdict,
            counts,
            has_warnings: has("warnings"),
            has_flaky: has("flaky") || has("passed_flaky"),
            start: found.start,
            end: found.end,
        }
    };
    let each: Vec<_> = printed.find(&runner.output.summary).iter().map(read).collect();
    let (Some(first), Some(last), true) = (each.first(), each.last(), runner.output.in_parts) else { return each };
    vec![Summary {
        verdict: each.iter().map(|part| part.verdict).max().unwrap_or(first.verdict),
        counts: each.iter().any(|part| part.counts.is_some()).then(|| each.iter().filter_map(|part| part.counts).sum()),
        has_warnings: each.iter().any(|part| part.has_warnings),
        has_flaky: each.iter().any(|part| part.has_flaky),
        start: first.start,
        end: last.end,
    }]
}
