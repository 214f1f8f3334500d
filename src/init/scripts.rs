//! A project's own scripts or make targets, and what their text shows before they are run.

use indexmap::{IndexMap, IndexSet};

use super::ecosystem::{COMMON, ScriptFile, ScriptFormat, shows_any};
use super::folder::Folder;
use crate::model::{Dialect, lists};
use crate::runners::recognise;
use crate::shell::{Command, Script};

/// Each name with its commands.
pub struct Scripts(IndexMap<String, String>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Behaviour {
    Checks,
    WatchesOutsideCi,
    Watches,
    /// On tidy files `eslint --fix` changes nothing, so a trial would not show it.
    Rewrites,
}

impl Scripts {
    pub fn read(folder: &Folder, source: &ScriptFile) -> Self {
        let Some(file) = folder.matching(&source.files).next() else { return Self(IndexMap::new()) };
        Self(match source.format {
            ScriptFormat::PackageJson => serde_json::from_value(folder.data(file)["scripts"].clone())
                .map(|scripts: IndexMap<String, serde_json::Value>| {
                    scripts.into_iter().filter_map(|(name, text)| Some((name, text.as_str()?.to_owned()))).collect()
                })
                .unwrap_or_default(),
            ScriptFormat::Makefile => targets(&folder.text(file)),
        })
    }

    pub fn names(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// `npm init` writes a `test` that only fails.
    pub fn has_real(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|text| !shows_any(&COMMON.placeholders, text))
    }

    /// It may start the scripts of `members` too.
    pub fn behaviour(&self, name: &str, members: &[Self]) -> Behaviour {
        let texts = self.reached_from(name, members);
        let rewrites = |command: &Command| {
            let found = recognise(command, &[]);
            !found.rewrites.is_empty() || found.checks.iter().any(|check| check.updates_snapshots)
        };
        let any_shows = |signs| texts.iter().any(|text| shows_any(signs, text));
        if any_shows(&COMMON.rewriters) || texts.iter().any(|text| commands_in(text).iter().any(rewrites)) {
            Behaviour::Rewrites
        } else if any_shows(&COMMON.watchers) {
            Behaviour::Watches
        } else if any_shows(&COMMON.watchers_outside_ci) {
            Behaviour::WatchesOutsideCi
        } else {
            Behaviour::Checks
        }
    }

    /// The text of a script, and of all that it starts.
    fn reached_from<'a>(&'a self, name: &str, members: &'a [Self]) -> IndexSet<&'a str> {
        let mut texts: IndexSet<_> = self.started_by(name).collect();
        let mut next = 0;
        while let Some(text) = texts.get_index(next).copied() {
            let launchers =
                commands_in(text).into_iter().filter(|each| lists(&COMMON.script_launchers, each.program()));
            for launcher in launchers {
                // `concurrently "npm run lint" npm:test`
                for word in launcher.operands().flat_map(str::split_whitespace) {
                    let name = word.trim_start_matches("npm:");
                    texts.extend([self].into_iter().chain(members).flat_map(|scripts| scripts.started_by(name)));
                }
            }
            next += 1;
        }
        texts
    }

    /// `test` starts `pretest` too, and `lint:*` each script that begins so.
    fn started_by<'a>(&'a self, wanted: &str) -> impl Iterator<Item = &'a str> {
        let is_started = move |name: &str| match wanted.split_once('*') {
            Some((start, _)) => !start.is_empty() && name.starts_with(start),
            None => ["", "pre", "post"].iter().any(|hook| name.strip_prefix(hook) == Some(wanted)),
        };
        self.0.iter().filter(move |(name, _)| is_started(name)).map(|(_, text)| text.as_str())
    }
}

fn commands_in(text: &str) -> Vec<Command> {
    text.lines().filter_map(|line| Script::parse(line, Dialect::Bash, "")).flat_map(|script| script.commands).collect()
}

/// A target's prerequisites stand in its text as a call of make.
fn targets(makefile: &str) -> IndexMap<String, String> {
    let mut targets: IndexMap<String, String> = IndexMap::new();
    let mut current: Vec<&str> = Vec::new();
    let joined = makefile.replace("\\\n", " ").replace("$(MAKE)", "make");
    for line in joined.lines().filter(|line| !line.starts_with('#')) {
        let added = match (line.strip_prefix('\t'), line.split_once(':')) {
            (Some(recipe), _) => recipe.trim_start_matches(['@', '-', '+']).to_owned(),
            // `CC := gcc` and `test: DEBUG = 1` set variables.
            (None, Some((names, rest))) if !line.split(['#', ';']).next().unwrap_or_default().contains('=') => {
                current = names.split_whitespace().collect();
                format!("make {}", rest.trim_start_matches(':').replace('|', " "))
            }
            _ => continue,
        };
        for name in &current {
            targets.entry((*name).to_owned()).or_default().extend([added.as_str(), "\n"]);
        }
    }
    targets
}
