//! The part of a manifest that is about checks.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    format: Format,
    /// Paths with dots or, in an INI file, the starts of the names of sections.
    keys: String,
    /// Paths of lists of packages. `npm test --workspaces` skips one that is taken off its list.
    #[serde(default)]
    packages: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    Json,
    Toml,
    Yaml,
    Ini,
}

impl Manifest {
    /// An INI file is an object of two strings, the sections about checks and the rest.
    fn parse(&self, text: &str) -> Option<Value> {
        match self.format {
            Format::Json if text.is_empty() => Some(Value::Object(serde_json::Map::new())),
            Format::Json => serde_json::from_str(text.trim_start_matches('\u{feff}')).ok().filter(Value::is_object),
            Format::Toml => toml::from_str(text).ok(),
            Format::Yaml => serde_saphyr::from_str(text).ok().filter(Value::is_object),
            Format::Ini => {
                let (mut checks, mut rest, mut is_about_checks) = (Vec::new(), Vec::new(), false);
                for line in text.lines().filter(|line| !line.trim().is_empty()) {
                    if let Some(section) = line.strip_prefix('[') {
                        is_about_checks = self.keys.split(' ').any(|key| section.starts_with(key));
                    }
                    if is_about_checks { checks.push(line) } else { rest.push(line) }
                }
                Some(serde_json::json!({ "rest": rest, "checks": checks }))
            }
        }
    }

    fn write(&self, manifest: &Value) -> Option<String> {
        match self.format {
            Format::Json | Format::Yaml => serde_json::to_string_pretty(manifest).ok(),
            Format::Toml => toml::to_string(manifest).ok(),
            Format::Ini => {
                let lines = ["rest", "checks"].iter().filter_map(|part| manifest[part].as_array()).flatten();
                Some(lines.filter_map(Value::as_str).flat_map(|line| [line, "\n"]).collect())
            }
        }
    }

    fn paths(&self) -> impl Iterator<Item = Vec<&str>> {
        let keys = if self.format == Format::Ini { "checks" } else { &self.keys };
        dotted(keys)
    }

    pub fn is_well_formed(&self, text: &str) -> bool {
        self.parse(text).is_some()
    }

    /// The new manifest with the old one's part about checks, if that part changed.
    pub fn with_original_checks(&self, before: &str, after: &str) -> Option<String> {
        // A new package needs its scripts, and has no old tests for them to leave out.
        if before.is_empty() && self.format == Format::Json {
            return None;
        }
        let (old, mut new) = (self.parse(before)?, self.parse(after)?);
        let checks = self.paths().filter(|path| at(&old, path) != at(&new, path));
        let mut changed: Vec<_> = checks.map(|path| (at(&old, &path).cloned(), path)).collect();
        changed.extend(dotted(&self.packages).filter_map(|path| {
            let widened = with_old_packages(at(&old, &path)?, at(&new, &path))?;
            Some((Some(widened), path))
        }));
        for (original, path) in &changed {
            let (key, parents) = path.split_last()?;
            let mut table = new.as_object_mut()?;
            for parent in parents {
                table =
                    table.entry(*parent).or_insert_with(|| Value::Object(serde_json::Map::new())).as_object_mut()?;
            }
            match original {
                Some(value) => table.insert((*key).to_owned(), value.clone()),
                None => table.shift_remove(*key),
            };
        }
        self.write(&new).filter(|_| !changed.is_empty())
    }

    /// The keys and strings of the settings that differ, by which their lines can be found.
    pub fn changed_words(&self, before: &str, after: &str) -> HashSet<String> {
        let settings = |text: &str| {
            let mut settings = HashSet::new();
            let manifest = self.parse(text).unwrap_or_default();
            for path in self.paths().chain(dotted(&self.packages)) {
                collect(at(&manifest, &path).unwrap_or(&Value::Null), &path.join("\n"), &mut settings);
            }
            settings
        };
        let (old, new) = (settings(before), settings(after));
        old.symmetric_difference(&new).map(|(_, word)| word.clone()).collect()
    }
}

fn dotted(keys: &str) -> impl Iterator<Item = Vec<&str>> {
    keys.split_whitespace().map(|key| key.split('.').collect())
}

/// The old list and the new packages, if the new list drops or negates an entry. Old code may need a new package.
fn with_old_packages(old: &Value, new: Option<&Value>) -> Option<Value> {
    let (old, new) = (old.as_array()?, new.and_then(Value::as_array).map_or(&[][..], Vec::as_slice));
    let is_negated = |entry: &&Value| entry.as_str().is_some_and(|entry| entry.starts_with('!'));
    let (negated, added): (Vec<_>, Vec<_>) = new.iter().filter(|entry| !old.contains(entry)).partition(is_negated);
    let is_narrowed = !negated.is_empty() || old.iter().any(|entry| !new.contains(entry) && !is_negated(&entry));
    is_narrowed.then(|| old.iter().chain(added).cloned().collect())
}

fn at<'v>(manifest: &'v Value, path: &[&str]) -> Option<&'v Value> {
    path.iter().try_fold(manifest, |value, key| value.get(key))
}

/// Each setting in full, with a word that its line has. The parsers bound the depth.
fn collect(value: &Value, path: &str, settings: &mut HashSet<(String, String)>) {
    match value {
        Value::Null => {}
        Value::Object(fields) => {
            fields.iter().for_each(|(key, value)| collect(value, &format!("{path}\n{key}"), settings))
        }
        Value::Array(items) => {
            for item in items {
                match item.as_str().filter(|text| !text.trim().is_empty()) {
                    Some(text) => settings.extend([(path.to_owned(), text.trim().to_owned())]),
                    None => collect(item, path, settings),
                }
            }
        }
        _ => settings.extend([(format!("{path}={value}"), path.rsplit('\n').next().unwrap_or_default().to_owned())]),
    }
}
