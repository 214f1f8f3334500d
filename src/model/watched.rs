//! What was measured of a run: looks at its workspace, and our own runs of the gate's commands.
//! It is a fold of journal events, so a live verdict and a later one come from the same code.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{OwnRun, Reading, Stage, Time, Undoing};

/// The hash of a file, or `None` if it is not there.
pub type FileState = Option<u64>;

/// One line of a journal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measurement {
    Look(Look),
    Ran(Box<OwnRun>),
    Undone(Undoing),
    /// The ignored files that the agent has written by hand. It replaces any earlier list.
    IgnoredEdits(Vec<IgnoredEdit>),
    /// From here on, these files are measured from what they hold now.
    NewStart {
        files: Vec<String>,
    },
    /// Hashes that tell this project from others, and its content at the first look from any other.
    Project {
        identity: u64,
        content: u64,
    },
    /// The log names an edit of this path, and no look would show it.
    Unseen {
        path: String,
        is_ignored: bool,
    },
    Lost {
        cause: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IgnoredEdit {
    pub path: String,
    pub kind: IgnoredKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IgnoredKind {
    Source,
    Env,
    /// A file of an installed package.
    Package,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Look {
    pub when: When,
    /// A watch began with it, so it cannot tell what changed before.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_first: bool,
    /// The repository had hooks, so a commit may be behind the changes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_hooks: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<SeenChange>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum When {
    Before(CallRef),
    After(CallRef),
    /// With no call to go by: as a turn begins or ends, or for a report.
    At(Time),
}

/// Ids can repeat, so it is the first call with this id that had no result at `seq`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallRef {
    pub session: String,
    pub id: String,
    pub seq: u64,
}

/// A file that differs from the look before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SeenChange {
    pub path: String,
    pub before: FileState,
    pub after: FileState,
    #[serde(default)]
    pub by: Author,
    /// Git ignores it, and it is watched because it is protected.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_ignored: bool,
    /// The run added and removed it, and a file that it changed still names it.
    #[serde(default, rename = "is_missed", skip_serializing_if = "std::ops::Not::not")]
    pub is_still_referenced: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    #[default]
    Agent,
    /// It changed between two turns.
    User,
    /// One of our own runs wrote it.
    Us,
}

#[derive(Clone, Debug, Default)]
pub struct Watched {
    pub looks: Vec<Look>,
    /// Each file that a look has found changed.
    pub files: BTreeMap<String, WatchedFile>,
    pub runs: Vec<OwnRun>,
    pub undoing: Option<Undoing>,
    /// The time that undoing parts has taken in all.
    pub undoing_millis: u64,
    /// How many looks had been taken when the start last moved.
    pub looks_at_start: usize,
    pub project: Option<(u64, u64)>,
    pub ignored_edits: Vec<IgnoredEdit>,
    /// For each path out of sight, whether git ignores it.
    pub unseen: BTreeMap<String, bool>,
    /// Why the watch gave up. What it had seen by then stands.
    pub failure: Option<String>,
    /// What the run's changes say, as of the last report.
    pub reading: Option<Arc<Reading>>,
    /// The command that we are running now.
    pub running: Option<String>,
    /// The commit that the change starts from, if it was read from git and not watched.
    pub base: Option<String>,
}

#[derive(Clone, Debug)]
pub struct WatchedFile {
    /// What the agent's change is measured from. It follows a person's changes, and ours to a file that the agent has left alone.
    pub start: FileState,
    pub now: FileState,
    before_our_runs: FileState,
    /// One of our runs made it, and the agent has not touched it since.
    is_ours: bool,
}

impl WatchedFile {
    pub fn is_agents_change(&self) -> bool {
        !self.is_ours && self.now != self.start && self.now != self.before_our_runs
    }

    fn start_from(&mut self, state: FileState) {
        (self.start, self.before_our_runs, self.is_ours) = (state, state, false);
    }

    fn follow(&mut self, change: &SeenChange) {
        match change.by {
            Author::Agent => self.is_ours = false,
            Author::User => self.start_from(change.after),
            Author::Us if self.is_agents_change() => {}
            Author::Us if self.start.is_none() => self.is_ours = true,
            Author::Us => self.start = change.after,
        }
        self.now = change.after;
    }
}

impl Watched {
    pub fn apply(&mut self, measurement: Measurement) {
        match measurement {
            Measurement::Look(look) => {
                for change in &look.changes {
                    let start = change.before;
                    let untouched = WatchedFile { start, now: start, before_our_runs: start, is_ours: false };
                    self.files.entry(change.path.clone()).or_insert(untouched).follow(change);
                }
                let moves_start = look.changes.iter().any(|change| change.by == Author::User);
                self.looks.push(look);
                if moves_start {
                    self.looks_at_start = self.looks.len();
                }
            }
            Measurement::Ran(run) => self.runs.push(*run),
            Measurement::Undone(undoing) => {
                self.undoing_millis += undoing.millis;
                self.undoing = Some(undoing);
            }
            Measurement::IgnoredEdits(edits) => self.ignored_edits = edits,
            Measurement::NewStart { files } => {
                for path in &files {
                    if let Some(file) = self.files.get_mut(path) {
                        file.start_from(file.now);
                    }
                }
                (self.looks_at_start, self.undoing) = (self.looks.len(), None);
            }
            Measurement::Project { identity, content } => drop(self.project.get_or_insert((identity, content))),
            Measurement::Unseen { path, is_ignored } => drop(self.unseen.insert(path, is_ignored)),
            Measurement::Lost { cause } => drop(self.failure.get_or_insert(cause)),
        }
    }

    pub fn agents_changes(&self) -> impl Iterator<Item = (&str, &WatchedFile)> {
        self.files.iter().filter(|(_, file)| file.is_agents_change()).map(|(path, file)| (path.as_str(), file))
    }

    pub fn is_added(&self, file: &str) -> bool {
        self.files.get(file).is_some_and(|file| file.start.is_none())
    }

    /// Whether a run is of the tree that the agent's changes are measured from.
    pub fn is_of_start(&self, run: &OwnRun) -> bool {
        match self.looks.get(run.after_looks..self.looks_at_start) {
            Some([]) | None if run.stage == Stage::Start => true,
            // The end of one turn is the start of the next, unless a person changed something in between.
            Some(between) => {
                let mut changes = between.iter().flat_map(|look| &look.changes);
                !run.is_on_copy && changes.all(|change| change.by == Author::Us)
            }
            None => false,
        }
    }

    /// `None` unless it was made after the last of our runs.
    pub fn current_undoing(&self) -> Option<&Undoing> {
        self.undoing.as_ref().filter(|undoing| undoing.after_runs == self.runs.len())
    }

    /// The time that all our runs took.
    pub fn own_millis(&self) -> u64 {
        self.runs.iter().map(|run| run.millis).sum::<u64>() + self.undoing_millis
    }

    /// The paths in which the workspace differs from the tree that one of our runs began on, but for what our runs wrote.
    pub fn changed_since(&self, run: &OwnRun) -> impl Iterator<Item = &str> {
        let mut then = BTreeMap::new();
        let later = self.looks.iter().skip(run.after_looks).flat_map(|look| &look.changes);
        for change in later.filter(|change| change.by != Author::Us) {
            then.entry(change.path.as_str()).or_insert(change.before);
        }
        then.into_iter().filter(|(path, then)| self.files[*path].now != *then).map(|(path, _)| path)
    }
}
