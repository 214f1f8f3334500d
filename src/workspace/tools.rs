//! What `tools.yml` says. Its comments explain each key.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet};
use serde::{Deserialize, Deserializer};

pub static TOOLS: LazyLock<Tools> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("tools.yml")).expect("the file is tested"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tools {
    #[serde(deserialize_with = "globs")]
    pub settings_names: GlobSet,
    pub result_cache_names: Vec<String>,
    #[serde(deserialize_with = "globs")]
    pub not_copied: GlobSet,
    #[serde(deserialize_with = "globs")]
    pub path_holders: GlobSet,
    pub marked_path_holders: Vec<MarkedFolder>,
    pub built_in_paths: CompilerNotes,
    pub stale_after_removal: Vec<Outputs>,
    pub not_linked: Vec<String>,
    pub path_filter_names: Vec<String>,
    pub variables: BTreeMap<String, String>,
    pub build_folders: Vec<BuildFolder>,
    pub environments: Environments,
}

#[derive(Deserialize)]
pub struct MarkedFolder {
    pub mark: String,
    pub within: String,
}

#[derive(Deserialize)]
pub struct CompilerNotes {
    pub extension: String,
    pub lines: Vec<String>,
}

#[derive(Deserialize)]
pub struct Outputs {
    pub manifest: String,
    pub outputs: Vec<String>,
}

#[derive(Deserialize)]
pub struct BuildFolder {
    pub manifest: String,
    pub usual: Option<String>,
    pub variables: Vec<String>,
    /// Its keys in a TOML file.
    pub setting: Vec<String>,
    pub settings: SettingsFiles,
}

/// `folder` is looked for from the workspace upwards, and then in the home folder.
#[derive(Deserialize)]
pub struct SettingsFiles {
    pub folder: String,
    pub home_variable: String,
    pub files: Vec<String>,
}

#[derive(Deserialize)]
pub struct Environments {
    pub mark: String,
    pub variables: Vec<String>,
    pub places: Vec<String>,
    pub shared_places: Vec<String>,
    pub managed_places: Vec<String>,
    pub packages: Vec<String>,
    pub records: Vec<String>,
    pub manifests: Vec<String>,
    pub source_folder: String,
    pub package_mark: String,
    pub import_path: String,
    pub shared_variables: BTreeMap<String, String>,
}

fn globs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<GlobSet, D::Error> {
    let patterns = Vec::<String>::deserialize(deserializer)?;
    let globs = patterns.iter().map(|pattern| GlobBuilder::new(pattern).literal_separator(true).build());
    globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new).map_err(serde::de::Error::custom)
}
