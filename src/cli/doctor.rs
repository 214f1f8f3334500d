use std::collections::BTreeMap;
use std::path::Path;

use clap::Args;
use serde_json::Value;

use super::CliError;
use super::config;
use super::invocation::Invocation;
use crate::model::{PLUGIN_NAME, PLUGIN_VERSION, counted};
use crate::options::rows::{REPLACED, misplaced};
use crate::render::document::Document;
use crate::source::dsh::NEWEST_FORMAT;
use crate::source::dsh::store::generation;

/// A user's changes to the loader's rows, in the dsh home and in each profile.
const PATCH_FILE: &str = "cordis.patch.yml";

/// Show which binary, dsh home, log formats and profiles this command sees
#[derive(Args)]
#[command(after_help = "Example:\n  dsh-inquest doctor --home ~/.dsh")]
pub struct Doctor;

impl Doctor {
    pub fn run(&self, invocation: &Invocation) -> Result<u8, CliError> {
        let store = &invocation.locator.store;
        let home = store.root.parent().unwrap_or(&store.root);
        let mut document = Document::new(format!(
            "{PLUGIN_NAME} {PLUGIN_VERSION} for {} {}",
            std::env::consts::OS,
            std::env::consts::ARCH
        ));
        let program = std::env::current_exe().unwrap_or_default();
        let is_own_program = program.file_stem().is_some_and(|name| name == PLUGIN_NAME);
        let binary = format!("{}: {}", if is_own_program { "Program" } else { "Addon, in" }, program.display());
        document.section(
            "",
            [
                binary,
                format!(
                    "dsh home: {}{}",
                    home.display(),
                    if home.is_dir() { "" } else { " (missing; set DSH_HOME or give --home)" }
                ),
            ],
        );
        let mut formats: BTreeMap<u32, usize> = BTreeMap::new();
        store
            .logs()
            .iter()
            .filter_map(|log| generation(log.file_name()?.to_str()?))
            .for_each(|format| *formats.entry(format).or_default() += 1);
        let logs = formats.iter().map(|(format, count)| {
            format!(
                "format {format}: {}{}",
                counted(*count, "session"),
                if *format > NEWEST_FORMAT { ", too new for this release" } else { "" }
            )
        });
        let database = store.has_database().then(|| "a session database, which is not read".to_owned());
        document.section("Logs", or_none(logs.chain(database).collect()));
        let entries = std::fs::read_dir(home.join("profiles")).into_iter().flatten().flatten();
        let mut profiles: Vec<_> = entries.map(|entry| entry.path()).collect();
        profiles.sort();
        document.section("Profiles", or_none(profiles.iter().filter_map(|folder| profile(folder)).collect()));
        let patch_files = profiles.iter().map(|folder| folder.join(PATCH_FILE)).chain([home.join(PATCH_FILE)]);
        document.section("Config", patch_files.filter(|file| file.is_file()).flat_map(|file| config_problems(&file)));
        invocation.print(&document.text(false)).map(|()| 0)
    }
}

fn or_none(mut lines: Vec<String>) -> Vec<String> {
    lines.sort();
    if lines.is_empty() { vec!["none".into()] } else { lines }
}

fn config_problems(file: &Path) -> Vec<String> {
    match config::parse(file) {
        Ok(Value::Array(rows)) => {
            misplaced(&rows).iter().map(|setting| format!("{}: {}", file.display(), setting.advice)).collect()
        }
        Ok(_) => Vec::new(),
        Err(error) => vec![error.to_string()],
    }
}

fn profile(folder: &Path) -> Option<String> {
    let manifest: Value = serde_json::from_slice(&std::fs::read(folder.join("package.json")).ok()?).ok()?;
    let (name, bundles) = (folder.file_name()?.to_string_lossy(), manifest["dsh"]["profile"]["bundles"].as_array()?);
    let has = |plugin: &str| bundles.iter().any(|bundle| bundle == plugin);
    let state = match has(PLUGIN_NAME) {
        true if folder.join("node_modules").join(PLUGIN_NAME).join("js/native/binding.cjs").is_file() => {
            "the plugin is installed".into()
        }
        true => "the plugin is listed but not built; run `npm run build` in its checkout".into(),
        false => format!("the plugin is not installed; add it with `dsh plugin --profile {name} add <tarball>`"),
    };
    let replaced = REPLACED
        .into_iter()
        .filter(|plugin| has(plugin) && has(PLUGIN_NAME))
        .map(|plugin| format!("; remove {plugin}, which it replaces"));
    Some(format!("{name}: {state}{}", replaced.collect::<Vec<_>>().concat()))
}
