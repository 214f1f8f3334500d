//! What a line's output shows of one of its checks, and how far that can be believed.

use std::borrow::Cow;

use super::attribution::Claimant;
use super::line::Line;
use super::view::View;
use crate::model::{AttemptOutcome, Basis, CheckType, Compiles, Part, Results, Suites, lists};
use crate::runners::banner::{self, Banner, is_launchers_line};
use crate::runners::{Invoked, Printed, Reading, Runner, Sieve, Summary, Verdict, catalog};

/// A runner may print a blank line or two before its first error.
const ENOUGH_LINES: usize = 3;

/// A line's checks as (command, check), in order.
pub type Checks<'a> = [(usize, &'a Invoked)];

pub struct Shown<'a> {
    pub check: &'a Invoked,
    /// The part of the output that its own can be in, without the prefixes that launchers add.
    pub text: Cow<'a, str>,
    sieve: Sieve,
    pub view: View,
    pub banner: Banner,
    /// What the runners say that is surely this check's.
    pub readings: Vec<Reading>,
    /// The same for launchers.
    pub launchers: Vec<Reading>,
    /// A failure shows, which may be another command's.
    pub shares_failure: bool,
    /// No other command of the line printed between the same echoes.
    is_alone: bool,
    /// No other check of the line did.
    is_only_check: bool,
    is_blank: bool,
    /// The log holds only the start of the line's output.
    lacks_end: bool,
}

fn without_prefixes<'t>(text: Cow<'t, str>, view: &View, is_script: bool) -> Cow<'t, str> {
    let mut text = text;
    if view.searches.iter().any(|search| search.numbers_lines) {
        let unnumbered = |line: &'_ str| {
            line.trim_start_matches(|digit: char| digit.is_ascii_digit())
                .strip_prefix([':', '-'])
                .unwrap_or(line)
                .to_owned()
        };
        text = text.split_inclusive('\n').map(unnumbered).collect::<String>().into();
    }
    if !is_script {
        return text;
    }
    let printed = Printed::new(&text);
    let Some(prefixes) =
        catalog().families().map(|runner| printed.find(&runner.output.prefix)).find(|found| !found.is_empty())
    else {
        return text;
    };
    let starts = [0].into_iter().chain(prefixes.iter().map(|prefix| prefix.end));
    let ends = prefixes.iter().map(|prefix| prefix.start).chain([text.len()]);
    starts.zip(ends).map(|(start, end)| &text[start..end]).collect::<String>().into()
}

fn family_of(runner: &Runner) -> &'static Runner {
    catalog().get(runner.family).expect("a family is a runner")
}

impl<'a> Shown<'a> {
    /// `rank` is the check's place in `checks`.
    pub fn of(line: &Line<'a>, checks: &Checks<'a>, rank: usize) -> Self {
        let (index, check) = checks[rank];
        let (command, region) = (&line.script.commands[index], line.region_of(index));
        let own = &line.output[region.clone()];
        let mut view = View::of(line.script, index, own);
        view.may_lack_end |= line.lacks_end();
        let errors = line.echoes.last_region();
        let errors_may_be_last = !command.merges_errors
            && errors != region
            && checks.iter().all(|(other, _)| line.region_of(*other) != errors);
        let text: Cow<str> =
            if errors_may_be_last { format!("{own}\n{}", &line.output[errors]).into() } else { own.into() };
        let is_alone =
            line.neighbours(index).next().is_none() && checks.iter().filter(|(other, _)| *other == index).count() == 1;
        let is_first = line.neighbours(index).all(|(other, _)| other > index);
        let banner = match &check.script {
            Some(script) if is_first && !check.spans_workspaces() => banner::read(&text, script),
            _ => Banner::default(),
        };
        let mut shown = Self {
            check,
            text: without_prefixes(text, &view, check.runner.is_none()),
            is_blank: own.lines().all(is_launchers_line),
            view,
            banner,
            readings: Vec::new(),
            launchers: Vec::new(),
            shares_failure: false,
            sieve: Sieve::default(),
            is_alone,
            is_only_check: checks.iter().filter(|(other, _)| line.region_of(*other) == region).count() == 1,
            lacks_end: line.lacks_end(),
        };
        let hears_nothing = shown.view.is_unseen && command.hides_errors;
        // `a | (b; c)`: what is printed after the pipe is theirs.
        let feeds_checks = checks.iter().any(|(other, _)| command.filters.contains(other));
        if !feeds_checks && (!hears_nothing || command.is_captured) {
            let own = Claimant { line, checks, rank, banner: &shown.banner }.share_of(&shown.printed());
            (shown.readings, shown.launchers, shown.shares_failure) = (own.readings, own.launchers, own.shares_failure);
        }
        shown
    }

    pub fn printed(&self) -> Printed<'_> {
        Printed::sifted(&self.text, &self.sieve)
    }

    fn summaries(&self) -> impl Iterator<Item = (&Reading, &Summary)> {
        self.readings.iter().flat_map(|reading| reading.summaries.iter().map(move |summary| (reading, summary)))
    }

    pub fn has_failed_summary(&self) -> bool {
        let is_denied = |summary: &Summary| {
            summary.has_warnings && self.check.denies_warnings || summary.has_flaky && self.check.denies_flaky
        };
        self.summaries().any(|(_, summary)| summary.verdict == Verdict::Failed || is_denied(summary))
    }

    pub fn failure_lines(&self) -> Option<Basis> {
        if self.readings.iter().any(|reading| reading.shows_failure) || self.is_only_check && self.fails_afterwards() {
            return Some(Basis::FailureLines);
        }
        if self.launchers.iter().any(Reading::has_failed) {
            return Some(Basis::Launcher);
        }
        let ends_with_it =
            self.is_alone && self.view.keeps_the_end() && self.view.searches.is_empty() && !self.has_spoken();
        (ends_with_it && Printed::sifted(&self.text, &self.sieve).has(&catalog().common().output.other_failure))
            .then_some(Basis::FailureLines)
    }

    /// A plugin or a wrapper, such as one for coverage, fails the run after the runner's summary.
    fn fails_afterwards(&self) -> bool {
        let Some(end) = self.summaries().map(|(_, summary)| summary.end).max() else { return false };
        self.printed().find(&catalog().common().output.failure).iter().any(|found| found.start >= end)
    }

    pub fn was_forbidden(&self) -> bool {
        let shows_result =
            |reading: &Reading| !reading.failing.is_empty() || reading.counts().is_some_and(|counts| counts.ran() > 0);
        let is_forbidden = || self.printed().has(&catalog().common().output.forbidden);
        self.is_only_check
            && self.check.check_type == CheckType::Test
            && !self.readings.iter().any(shows_result)
            && is_forbidden()
    }

    pub fn suites(&self, outcome: AttemptOutcome) -> Suites {
        let rests_on_last_summary = outcome == AttemptOutcome::Passed(Basis::Summary)
            && !self.view.is_whole()
            && !self.launcher_would_complain();
        match &self.check.script {
            _ if self.banner.runs_several_suites => Suites::Several,
            Some(script) if rests_on_last_summary && self.check.launcher.is_some_and(Runner::runs_package_scripts) => {
                Suites::OnlyLastShown { script: script.clone(), pipe: self.view.plumbing.clone() }
            }
            _ => Suites::NotInQuestion,
        }
    }

    /// The runner's own words show that it started.
    pub fn has_spoken(&self) -> bool {
        !self.readings.is_empty()
    }

    /// `may_stop_early`: it may have been ended before it was done.
    pub fn sign_of_success(&self, may_stop_early: bool) -> Option<Basis> {
        if self.shares_failure {
            None
        } else if self.has_passing_summary(may_stop_early) {
            Some(Basis::Summary)
        } else if may_stop_early || self.view.lacks_errors {
            None
        } else if self.was_silent() {
            Some(Basis::Silence)
        } else {
            (self.launcher_is_content() && !self.check.ignores_failures).then_some(Basis::Launcher)
        }
    }

    fn has_passing_summary(&self, may_stop_early: bool) -> bool {
        let (check, view) = (self.check, &self.view);
        let speaks_for_check = |(reading, summary): &(&Reading, &Summary)| {
            let is_of_tests = reading.runner.check_type == Some(CheckType::Test);
            let is_of_its_type = check.runner.is_some() || is_of_tests || check.check_type != CheckType::Test;
            is_of_its_type && summary.verdict == Verdict::Passed
        };
        let Some((reading, summary)) = self.summaries().filter(speaks_for_check).max_by_key(|(_, summary)| summary.end)
        else {
            return false;
        };
        let output = &reading.runner.output;
        let lead = output.summary_lead + usize::from(check.has_threshold);
        let lacks_lead = view.may_lack_start && self.text[..summary.start].lines().count() < lead;
        let may_lack_parts = output.in_parts && (may_stop_early || view.lacks_errors);
        let may_hide_threshold = check.has_threshold && !view.searches.is_empty();
        if lacks_lead
            || may_hide_threshold
            || may_lack_parts
            || !view.keeps_the_end()
            || !view.lets_failure_through(reading.runner, true)
        {
            return false;
        }
        if check.runner.is_some() {
            return true;
        }
        // A script may go on after this runner, may deny warnings, and may be one of several whose others were cut.
        let runs_several = check.spans_workspaces() || self.banner.runs_several_suites;
        let is_one_of_many = runs_several && (!view.is_whole() || view.lacks_errors);
        let may_have_failed = is_one_of_many || summary.has_warnings || mentions_error(&self.text[summary.end..]);
        !may_have_failed || self.launcher_would_complain() && !may_stop_early
    }

    /// A round of a loop that crashed leaves no summary, so they are counted.
    pub fn has_passed_in_each(&self, rounds: usize) -> bool {
        let Some(reading) = self.main_reading() else { return false };
        let passes = reading.summaries.iter().filter(|summary| summary.verdict == Verdict::Passed).count();
        match reading.runner.output.in_parts {
            true => passes > 0 && passes.is_multiple_of(rounds) && self.view.is_whole(),
            false => passes == rounds,
        }
    }

    /// It printed nothing, or nothing that a search for its failures found.
    fn was_silent(&self) -> bool {
        let (view, is_searched) = (&self.view, !self.view.searches.is_empty());
        let is_silent = |runner: &'static Runner| {
            runner.output.silent_on_success || self.check.is_quiet && self.check.runner.is_some()
        };
        let runners: Vec<_> = match self.check.runner {
            Some(runner) => vec![runner],
            None if self.banner.is_only_runners => self.banner.runners.iter().filter_map(|part| part.runner).collect(),
            None => return false,
        };
        if view.is_unseen || view.is_rewritten || mentions_error(&self.text) || runners.is_empty() {
            return false;
        }
        if is_searched {
            let is_whole = view.keeps_the_end() && !view.may_lack_start;
            return is_whole && runners.iter().all(|runner| view.lets_failure_through(family_of(runner), false));
        }
        // Such a runner's first lines, and its last, would be of its failure, so other text is another command's.
        let shows_first_lines =
            !self.lacks_end && view.head_limit.into_iter().chain(view.tail_limit).all(|limit| limit >= ENOUGH_LINES);
        let is_blank = self.is_blank && view.keeps_the_end() && (!view.may_lack_start || self.check.runner.is_none());
        let is_others_text = !self.is_alone && self.check.runner.is_some() && shows_first_lines;
        (is_blank || is_others_text) && runners.into_iter().all(is_silent)
    }

    fn launcher_would_complain(&self) -> bool {
        let (view, check) = (&self.view, self.check);
        let Some(lines) = check.launcher.and_then(|launcher| launcher.output.complains_within) else { return false };
        // Other packages may go on printing after one has failed.
        let needed_lines = if check.spans_workspaces() { lines.max(20) } else { lines };
        let shows_enough = !view.may_lack_start || view.tail_limit.is_none_or(|limit| limit >= needed_lines);
        shows_enough && !check.is_quiet && view.keeps_the_end() && view.searches.is_empty() && !view.lacks_errors
    }

    fn launcher_is_content(&self) -> bool {
        let says_so = |reading: &Reading| {
            self.check.launcher.is_some_and(|own| own.family == reading.runner.id)
                && reading.verdict() == Some(Verdict::Passed)
        };
        let has_said_so = self.launchers.iter().any(says_so) && !self.view.is_rewritten;
        has_said_so || self.launcher_would_complain() && !mentions_error(&self.text)
    }

    /// The one runner that did the work, or whose failure it is.
    pub fn main_reading(&self) -> Option<&Reading> {
        let weight = |reading: &&Reading| {
            (reading.has_failed(), reading.runner.check_type == Some(CheckType::Test), !reading.summaries.is_empty())
        };
        let heaviest = self.readings.iter().map(|reading| weight(&reading)).max()?;
        let mut equals = self.readings.iter().filter(|reading| weight(reading) == heaviest);
        match (equals.next(), equals.next()) {
            (only, None) => only,
            _ => None,
        }
    }

    /// The runners that a script's banner names, and the others whose summaries show.
    pub fn parts(&self) -> Vec<Part> {
        let named = self.banner.runners.iter().filter_map(|part| {
            Some(Part {
                tool: part.runner?.id,
                check_type: part.check_type,
                selection: Some(part.scope.selection.clone()),
            })
        });
        let is_new = |reading: &&Reading| {
            self.check.runner.is_none()
                && reading.verdict() > Some(Verdict::NoTests)
                && self.named_in_banner(reading).is_none()
        };
        let summarised = self.readings.iter().filter(is_new).filter_map(|reading| {
            Some(Part { tool: reading.runner.id, check_type: reading.runner.check_type?, selection: None })
        });
        named.chain(summarised).collect()
    }

    /// `cargo test` has compiled all that `cargo check` would, unless it keeps to a part.
    pub fn compiled_parts(&self) -> Vec<Part> {
        let is_whole = !self.check.scope.selection.leaves_files_out();
        let Some(tool) = self.check.runner.or(self.check.launcher).filter(|_| is_whole) else { return Vec::new() };
        let included = tool
            .includes
            .iter()
            .filter_map(|id| catalog().get(id))
            .filter_map(|runner| Some((runner.id, runner.check_type?)));
        let compilers = included.filter(|(_, check_type)| *check_type != self.check.check_type);
        let own_build = (self.check.compiles == Compiles::First).then_some((tool.id, CheckType::Build));
        compilers.chain(own_build).map(|(tool, check_type)| Part { tool, check_type, selection: None }).collect()
    }

    fn named_in_banner(&self, reading: &Reading) -> Option<&'static Runner> {
        self.banner.runners.iter().filter_map(|part| part.runner).find(|runner| runner.family == reading.runner.id)
    }

    pub fn tool(&self) -> Option<&'static str> {
        let by_output = self.main_reading().map(|reading| self.named_in_banner(reading).unwrap_or(reading.runner));
        let by_banner = match &self.banner.runners[..] {
            [only] if self.banner.is_only_runners => only.runner,
            _ => None,
        };
        self.check.runner.or(by_output).or(by_banner).map(|runner| runner.id)
    }

    pub fn results(&self) -> Results {
        let main = self.main_reading();
        let tally = if self.view.is_whole() { main.and_then(|reading| reading.tally) } else { None };
        let is_in_parts = main.is_some_and(|reading| reading.runner.output.in_parts) || self.check.spans_workspaces();
        let failed: Vec<_> = self.readings.iter().filter(|reading| reading.has_failed()).collect();
        let names_all = |reading: &&Reading| {
            let is_enough = match reading.counts() {
                Some(counts) => reading.named_count >= counts.failed && (self.view.is_whole() || !is_in_parts),
                None => self.view.is_whole(),
            };
            is_enough && !reading.has_other_failure && !reading.failing.is_empty()
        };
        let all = failed.iter().copied().chain(&self.launchers);
        Results {
            counts: tally.or(main.and_then(Reading::counts)),
            counts_are_partial: is_in_parts && !self.view.is_whole(),
            failing: all.flat_map(|reading| reading.failing.iter().cloned()).collect(),
            names_all: !failed.is_empty() && failed.iter().all(names_all),
            stopped_early: failed.iter().any(|reading| reading.stopped_early),
        }
    }
}

/// A word that programs use for their failures, other than in `0 errors` or a file's name.
pub fn mentions_error(text: &str) -> bool {
    const WORDS: &str = "error errors err fail failed failure failures fatal panic panicked traceback exception killed oops \
        invalid cannot unable denied undefined";
    const PHRASES: [&str; 4] = ["not found", "o such file", "ould not ", "╰──"];
    let is_ominous = |word: &str| {
        let word = word.trim_matches(|letter: char| !letter.is_ascii_alphanumeric()).to_ascii_lowercase();
        lists(WORDS, &word) || word.ends_with("error") && !word.contains(['/', '.', '-', '_'])
    };
    let has_ominous_word = |line: &str| {
        let words: Vec<_> = [""].into_iter().chain(line.split_ascii_whitespace()).collect();
        words.windows(2).any(|pair| is_ominous(pair[1]) && !lists("0 no No", pair[0]))
    };
    let mut own_lines = text.lines().filter(|line| !is_launchers_line(line));
    own_lines.any(|line| has_ominous_word(line) || PHRASES.iter().any(|phrase| line.contains(phrase)))
}
