//! The shape of a `runner.yml`.
//!
//! `like: other` takes another runner's output. Patterns are matched against lines, and say what they found by the names of
//! their groups: `passed`, `failed`, `skipped` (each with any suffix), `total`, `test`, `file`, `flaky`, `bad` and `empty`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::pattern::Patterns;
use crate::model::{CheckType, Compiles};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Runner {
    /// The name of its folder.
    #[serde(skip)]
    pub id: &'static str,
    /// The runner whose `output` it has, which is itself unless it is `like` another.
    #[serde(skip)]
    pub family: &'static str,
    /// Each a program, with the subcommands or the flag that must follow it. The first is its name.
    pub commands: Vec<String>,
    /// `None` for a launcher, and for a formatter that cannot check.
    #[serde(rename = "type")]
    pub check_type: Option<CheckType>,
    pub launches: Option<Launches>,
    pub operands: Operands,
    /// It rewrites files unless a flag in `only_checks` is given.
    pub writes: bool,
    /// Other runners whose tests it runs too.
    pub includes: Vec<String>,
    /// `only` for `dotnet build`, and `first` for `dotnet test`, whose pass stands for that build.
    pub compiles: Compiles,
    /// The files that a project runs it by, each with the folder that it lies in and behaves as if it were run in:
    /// `{runtests.py: tests}`.
    pub project_scripts: BTreeMap<String, String>,
    /// Extensions of programs that no name identifies, and whose flags are most likely this runner's.
    pub lends_flags_to: Words,
    /// The calls with which a program that is typed into a line starts it.
    pub started_by: Words,
    /// What it can check, named as in `languages/`. Empty if that may be anything.
    pub languages: Words,
    /// The variable that holds more of its flags.
    pub flags_variable: Option<String>,
    /// In `any`: programs that run several scripts, and go on after one has failed.
    pub side_by_side: Words,
    pub targets: Targets,
    pub flags: Flags,
    pub output: Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Launches {
    /// One script of a package, which gets the later words.
    Scripts,
    /// Any number of targets.
    Targets,
    /// One task, or else a program.
    Tasks,
    /// A target in each package of a workspace.
    WorkspaceTargets,
    /// Whatever its config names, as one check.
    Others,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operands {
    #[default]
    Paths,
    /// Any part of a test file's path, as for Jest.
    PathFilters,
    /// `shop.tests.Cart`
    Modules,
    /// Go's: the one package here, unless `./...` asks for more.
    Packages,
    /// Any part of a test's name, as for Cargo.
    Names,
}

/// What a launcher's targets mean, where their names alone would mislead.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Targets {
    /// What it makes when it is given none.
    pub default: Option<String>,
    /// `{check: test}`
    pub types: BTreeMap<String, CheckType>,
    /// A project may stand before a target, with a colon: `:app:test`.
    pub after_project: bool,
    /// A project may follow a target: `nx test web`.
    pub before_project: bool,
    /// Subcommands that leave an unknown part out: `nx affected`.
    pub narrowing: Words,
    pub only_compile: Words,
    /// They do all that those of `only_compile` do.
    pub compile_first: Words,
}

/// Words with spaces between them. A word that ends in `*` stands for all that start so.
#[derive(Debug, Default, Deserialize)]
pub struct Words(String);

impl Words {
    pub fn has(&self, word: &str) -> bool {
        let is_it = |entry: &str| entry.strip_suffix('*').map_or(entry == word, |start| word.starts_with(start));
        self.0.split_ascii_whitespace().any(is_it)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split_ascii_whitespace()
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Flags {
    /// They change nothing about what runs. A flag in no list may narrow the run, or may not.
    pub harmless: Words,
    pub harmless_with_value: Words,
    /// Its value picks tests by name.
    pub names: Words,
    /// Its value is a path to check.
    pub paths: Words,
    /// Its value is left out.
    pub excludes: Words,
    /// Its value picks a package of a workspace.
    pub packages: Words,
    /// They leave an unknown part out, as `--last-failed` does.
    pub narrows: Words,
    pub narrows_with_value: Words,
    /// They ask for more, so only a pass with them clears a failure with them.
    pub demands: Words,
    pub demands_with_value: Words,
    /// Every package of a workspace.
    pub all_packages: Words,
    /// Its value is the folder that the run is in.
    pub folder: Words,
    /// Nothing is checked, as with `--collect-only`.
    pub idle: Words,
    /// It rewrites files.
    pub fixes: Words,
    /// A formatter that `writes` leaves the files alone.
    pub only_checks: Words,
    /// A launcher prints no banner and no complaint.
    pub quiet: Words,
    /// It can fail after a passing summary, as on coverage.
    pub thresholds: Words,
    /// Warnings fail it.
    pub denies_warnings: Words,
    /// It exits 0 whatever it finds.
    pub ignores_failures: Words,
    /// A test that passes only when it is tried again fails it.
    pub denies_flaky: Words,
    /// Its value is a list of targets, with commas.
    pub targets: Words,
    /// A launcher's test targets run no tests.
    pub skips_tests: Words,
    /// It uses an earlier build.
    pub skips_build: Words,
    /// It rewrites the snapshots that tests compare with. In `any`, also the variables that ask for that.
    pub updates_snapshots: Words,
    /// It writes no snapshot, so a run that rewrites them does not stand for it.
    pub keeps_snapshots: Words,
    /// In `any`: of those that narrow, the ones that run just what failed last time.
    pub reruns_failures: Words,
    /// `--package=-p`: two spellings of a flag that narrows or demands.
    pub synonyms: Words,
}

impl Flags {
    pub fn usual_spelling<'a>(&'a self, flag: &'a str) -> &'a str {
        self.synonyms.iter().find_map(|pair| pair.strip_prefix(flag)?.strip_prefix('=')).unwrap_or(flag)
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Output {
    /// The lines that say how a run ended.
    pub summary: Patterns,
    /// How many lines above its summary can still report a failure.
    pub summary_lead: usize,
    /// One run prints several summaries, as for each package.
    pub in_parts: bool,
    /// A line for each test, to count where no summary does.
    pub tally: Patterns,
    /// Lines that it prints only when it fails. In `any`: after a runner's summary.
    pub failure: Patterns,
    /// A linter's or compiler's report of one problem.
    pub problem: Patterns,
    /// A failure that belongs to no test.
    pub other_failure: Patterns,
    /// Lines that name a failing test, and prove no failure by themselves.
    pub names: Patterns,
    /// It gave up at its first failures.
    pub stopped_early: Patterns,
    /// It found nothing to check.
    pub no_tests: Patterns,
    /// It could not start, as after a wrong flag.
    pub no_start: Patterns,
    /// In `any`: a sandbox kept it from starting.
    pub forbidden: Patterns,
    /// In `any`: a test file that is run as a program has failed.
    pub failed_assertion: Patterns,
    /// A mistyped selection that it counts as a failed test. `file` is the module that is missing, or `test` the name in one.
    pub no_such_test: Patterns,
    /// It has rewritten snapshots. A runner with such a pattern always says so.
    pub updated_snapshots: Patterns,
    /// A formatter had nothing to do.
    pub unchanged: Patterns,
    /// A formatter rewrote a file.
    pub changed: Patterns,
    /// A formatter names each file that it rewrites, so naming none means none.
    pub lists_changes: bool,
    /// What a launcher puts before each line of the runners that it runs.
    pub prefix: Patterns,
    /// It prints nothing when it passes.
    pub silent_on_success: bool,
    /// A launcher whose script fails always says so within this many last lines.
    pub complains_within: Option<usize>,
    /// What it prints when a check fails, to try a pipe's filter on. `§` is any text, and `«…»` is there only if tests passed too.
    pub when_failing: Vec<String>,
    /// The same, when it fails before it checks anything.
    pub when_broken: Vec<String>,
}

impl Output {
    pub(super) fn patterns_mut(&mut self) -> [&mut Patterns; 16] {
        [
            &mut self.summary,
            &mut self.tally,
            &mut self.failure,
            &mut self.problem,
            &mut self.other_failure,
            &mut self.names,
            &mut self.stopped_early,
            &mut self.no_tests,
            &mut self.no_start,
            &mut self.forbidden,
            &mut self.failed_assertion,
            &mut self.no_such_test,
            &mut self.updated_snapshots,
            &mut self.unchanged,
            &mut self.changed,
            &mut self.prefix,
        ]
    }
}

impl Runner {
    pub fn is_formatter(&self) -> bool {
        self.writes || !self.flags.only_checks.is_empty()
    }

    pub fn is_of_tests(&self) -> bool {
        self.check_type == Some(CheckType::Test)
    }

    pub fn runs_package_scripts(&self) -> bool {
        self.launches == Some(Launches::Scripts)
    }

    pub fn name(&self) -> &str {
        self.commands.first().map_or(self.id, String::as_str)
    }
}
