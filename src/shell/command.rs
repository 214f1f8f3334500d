//! One simple command, and the folder that it runs in.

use std::rc::Rc;

use super::wrappers;
use crate::model::path;

#[derive(Debug, Default)]
pub struct Command {
    /// The program and its arguments, without wrappers.
    pub words: Vec<String>,
    /// The same with its launcher, such as `npx`.
    pub shown: Vec<String>,
    /// Its text in the line, with variables and wrappers and without redirections.
    pub typed: String,
    /// The folder that the shell was in, which a launcher's flag can take `dir` out of.
    pub typed_in: String,
    /// The variables that it sets, for itself or for the shell.
    pub variables: Vec<(String, String)>,
    /// The variables that the line exported before it.
    pub inherited: Vec<Rc<(String, String)>>,
    /// The text of its here-document.
    pub input: Option<String>,
    pub dir: Dir,
    /// The workspace packages that a launcher keeps it to, as in `pnpm --filter web exec`.
    pub packages: Vec<String>,
    pub time_limited: bool,
    pub background: bool,
    /// `xargs` adds operands, and those are not plainly all of the project's files.
    pub takes_some_files: bool,
    /// In a loop.
    pub repeated: bool,
    /// How often that loop goes round, where it is the only one and spells that out.
    pub rounds: Option<usize>,
    /// The files that its standard output goes to.
    pub writes: Vec<String>,
    pub appends: bool,
    /// Its output becomes a variable's value or a word, in `$(…)`.
    pub is_captured: bool,
    pub hides_errors: bool,
    /// Its errors go where its output does.
    pub merges_errors: bool,
    /// Errors were already hidden when its output file was opened, so it may have failed to start without a word.
    pub may_not_start: bool,
    pub piped_in: bool,
    /// The commands that its output passes through.
    pub filters: Vec<usize>,
    /// What `PIPESTATUS` speaks of here: the stages of the pipeline before it, where each is one command.
    pub previous_stages: Vec<usize>,
}

impl Command {
    /// The program's name, without its folder, Windows extension or npm version.
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| wrappers::program_name(word))
    }

    pub fn arguments(&self) -> &[String] {
        self.words.get(1..).unwrap_or_default()
    }

    pub fn operands(&self) -> impl Iterator<Item = &str> {
        self.arguments().iter().map(String::as_str).filter(|word| !word.starts_with('-'))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dir {
    /// Relative to the call's folder, or absolute.
    pub path: String,
    /// A later `cd` whose target only the shell knew, such as `"$pkg"`.
    pub unresolved: Option<String>,
}

impl Dir {
    pub fn enter(&mut self, target: &str) {
        if target.starts_with("$(mktemp") || target.trim_start_matches(['$', '{']).starts_with("TMPDIR") {
            *self = Self { path: "/tmp".into(), unresolved: None };
        } else if let Some(below) = ["$PWD", "${PWD}", "$(pwd)"].iter().find_map(|here| target.strip_prefix(here)) {
            self.enter(below.trim_start_matches('/'));
        } else if let Some(below) = target.strip_prefix("$(git rev-parse --show-toplevel)") {
            *self = Self { path: path::resolve("", below.trim_start_matches('/')), unresolved: None };
        } else if target.contains(['$', '`', '*']) || target.starts_with('~') {
            self.unresolved = Some(target.to_owned());
        } else if let Some(unresolved) = self.unresolved.as_mut().filter(|_| !path::is_absolute(target)) {
            *unresolved = path::resolve(unresolved, target);
        } else {
            *self = Self { path: path::resolve(&self.path, target), unresolved: None };
        }
    }
}
