//! The shape of a `runner.yml`. docs/architecture.md explains each key.

use serde::Deserialize;

use super::pattern::Patterns;
use crate::model::CheckType;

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
    pub harmless: Words,
    pub harmless_with_value: Words,
    pub names: Words,
    pub paths: Words,
    pub excludes: Words,
    pub packages: Words,
    pub narrows: Words,
    pub narrows_with_value: Words,
    pub demands: Words,
    pub demands_with_value: Words,
    pub all_packages: Words,
    pub folder: Words,
    pub idle: Words,
    pub fixes: Words,
    pub only_checks: Words,
    pub quiet: Words,
    pub thresholds: Words,
    pub denies_warnings: Words,
    pub ignores_failures: Words,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Output {
    pub summary: Patterns,
    pub summary_lead: usize,
    pub in_parts: bool,
    pub tally: Patterns,
    pub failure: Patterns,
    pub problem: Patterns,
    pub other_failure: Patterns,
    pub names: Patterns,
    pub stopped_early: Patterns,
    pub no_tests: Patterns,
    pub no_start: Patterns,
    pub unchanged: Patterns,
    pub changed: Patterns,
    pub lists_changes: bool,
    pub prefix: Patterns,
    pub silent_on_success: bool,
    pub complains_within: Option<usize>,
    pub when_failing: Vec<String>,
    pub when_broken: Vec<String>,
}

impl Output {
    pub(super) fn patterns_mut(&mut self) -> [&mut Patterns; 12] {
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
            &mut self.unchanged,
            &mut self.changed,
            &mut self.prefix,
        ]
    }
}

impl Runner {
    pub fn name(&self) -> &str {
        self.commands.first().map_or(self.id, String::as_str)
    }
}
