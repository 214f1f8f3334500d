//! What a check was asked to run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Two attempts with the same scope are attempts at one check.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Scope {
    /// The same for every spelling of one runner, script or target.
    pub runner: String,
    pub dir: String,
    pub selection: Selection,
}

/// Each list is sorted. All are empty for a run of the default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Selection {
    /// The files and folders that it names. `pkg/*` is a Go package without those below it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<String>,
    /// The files and folders that it leaves out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub excluded: Vec<String>,
    /// Filters on the names of tests.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
    /// The packages of a JavaScript workspace that it keeps to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub packages: Vec<String>,
    /// Other flags that narrow it, such as `--lf`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub limits: Vec<String>,
    /// Flags that make it a wider, stricter or other run, such as `-race`. A run without them does not vouch for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub demands: Vec<String>,
    /// Flags and variables whose effect is not known.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unknown: Vec<String>,
    /// It ran after a `cd` whose target only the shell knew, such as `"$pkg"` or `~/app`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unknown_folder: Option<String>,
}

impl Selection {
    pub fn lists_mut(&mut self) -> [&mut Vec<String>; 7] {
        let Self { targets, excluded, names, packages, limits, demands, unknown, unknown_folder: _ } = self;
        [targets, excluded, names, packages, limits, demands, unknown]
    }

    pub fn sorted(mut self) -> Self {
        for list in self.lists_mut() {
            list.sort();
            list.dedup();
        }
        self
    }

    pub fn narrows(&self) -> bool {
        !self.names.is_empty() || self.leaves_files_out()
    }

    pub fn leaves_files_out(&self) -> bool {
        let lists = [&self.targets, &self.excluded, &self.packages, &self.limits];
        self.unknown_folder.is_some() || lists.iter().any(|list| !list.is_empty())
    }

    /// It has no flag that narrows it, and no unknown folder, that `other` lacks.
    pub fn has_only_limits_of(&self, other: &Self) -> bool {
        let is_in_same_folder = self.unknown_folder.is_none() || self.unknown_folder == other.unknown_folder;
        is_in_same_folder && self.limits.iter().all(|limit| other.limits.contains(limit))
    }
}
