//! What `runners/*/roll.yml` can say.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/roll_settings.rs"));

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// `{scratch}` stands for the scratch folder, which has the scripts of `runners/`. Between double quotes,
    /// write `{quoted scratch}`. `{run}` is a word that no other run has.
    pub variables: BTreeMap<String, Addition>,
    /// Globs of the names of files that start runners.
    pub scripts: Vec<String>,
    /// In those and in the command: the first group is a variable that we leave empty if it is.
    pub expects_empty: Patterns,
    /// For a bash script in the scratch folder, the programs that it stands in for on `PATH`, if they are installed.
    pub shims: BTreeMap<String, Vec<String>>,
    /// The shims are left out in a folder that has one of these files.
    pub no_shims_beside: Vec<String>,
    /// Globs of the JUnit files that the runner writes.
    pub junit: Vec<String>,
    /// Globs of JUnit files that count only if no runner wrote records.
    pub junit_otherwise: Vec<String>,
    /// The runner skips its tests for as long as its `junit` files are as it left them.
    pub trusts_old_reports: bool,
    /// Names of folders in which no script or JUnit file is looked for, unless the project names it.
    pub not_searched: Vec<String>,
    /// In the output: the tests did not compile.
    pub not_built: Patterns,
    /// In the output: some tests had no turn.
    pub stopped_early: Patterns,
    /// In a test's name: what differs from run to run. The first group is kept.
    pub unstable: Patterns,
}

/// What a variable gains.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Addition {
    /// In place of what it had.
    Value(String),
    /// At its end, after a space.
    Option(String),
    /// At its end, after a comma.
    Item(String),
    /// At the start of a search path.
    Folder(String),
}

#[derive(Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Patterns(pub Vec<Regex>);

impl TryFrom<Vec<String>> for Patterns {
    type Error = regex::Error;

    fn try_from(sources: Vec<String>) -> Result<Self, Self::Error> {
        sources.iter().map(|source| Regex::new(source)).collect::<Result<_, _>>().map(Self)
    }
}

impl Patterns {
    pub fn is_in(&self, text: &str) -> bool {
        self.0.iter().any(|pattern| pattern.is_match(text))
    }
}

pub fn all_settings() -> &'static [Settings] {
    static ALL: LazyLock<Vec<Settings>> = LazyLock::new(|| {
        let parse = |(id, text): &(&str, &str)| {
            serde_saphyr::from_str(text).unwrap_or_else(|error| panic!("runners/{id}/roll.yml: {error}"))
        };
        FILES.iter().map(parse).collect()
    });
    &ALL
}
