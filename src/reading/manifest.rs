//! A manifest as data, and the keys under which it has each of its parts.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    format: Format,
    #[serde(default)]
    pub checks: String,
    /// `npm test --workspaces` skips a package that is taken off its list.
    #[serde(default)]
    pub packages: String,
    #[serde(default)]
    commands: String,
    #[serde(default)]
    pub dependencies: String,
    #[serde(default)]
    pub modules: String,
    /// Without these, a manifest that is new could run nothing.
    #[serde(default)]
    pub needed_if_new: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Format {
    Json,
    Toml,
    Yaml,
    Ini,
    GoMod,
}

/// The keys that lead to a value.
pub type KeyPath = Vec<String>;

impl Manifest {
    pub fn parse(&self, text: &str) -> Option<Value> {
        let text = text.trim_start_matches('\u{feff}');
        match self.format {
            _ if text.trim().is_empty() => Some(Map::new().into()),
            Format::Json => serde_json::from_str(text).ok().filter(Value::is_object),
            Format::Toml => toml::from_str(text).ok(),
            Format::Yaml => serde_saphyr::from_str(text).ok().filter(Value::is_object),
            Format::Ini => parse_ini(text),
            Format::GoMod => Some(parse_go_mod(text)),
        }
    }

    pub fn write(&self, manifest: &Value) -> Option<String> {
        let line = |(key, value): (&String, &Value), between: &str| {
            format!("{key}{between}{}\n", value.as_str().unwrap_or_default())
        };
        match self.format {
            Format::Json | Format::Yaml => serde_json::to_string_pretty(manifest).ok(),
            Format::Toml => toml::to_string(manifest).ok(),
            Format::Ini => {
                let section = |(name, keys)| {
                    format!("[{name}]\n{}", fields(keys).map(|field| line(field, " = ")).collect::<String>())
                };
                Some(fields(manifest).map(section).collect())
            }
            Format::GoMod => {
                let directives = fields(&manifest["directives"]).map(|field| line(field, ""));
                let required = fields(&manifest["require"]).map(|field| format!("require {}", line(field, " ")));
                Some(directives.chain(required).collect())
            }
        }
    }

    /// Each of its scripts with its name, and its text without them. `None` if it has none.
    pub fn split_commands(&self, text: &str) -> Option<(Vec<(String, String)>, String)> {
        let mut manifest = self.parse(text)?;
        let scripts = manifest.as_object_mut()?.shift_remove(&self.commands)?;
        let command = |(name, line): (&String, &Value)| Some((name.clone(), line.as_str()?.to_owned()));
        Some((fields(&scripts).filter_map(command).collect(), self.write(&manifest)?))
    }

    /// The values of either version that these keys stand for.
    pub fn paths(&self, keys: &str, versions: [&Value; 2]) -> Vec<KeyPath> {
        let separator = if self.format == Format::Ini { '/' } else { '.' };
        let mut paths = Vec::new();
        for (key, version) in keys.split_whitespace().flat_map(|key| versions.map(|version| (key, version))) {
            let mut found = vec![(KeyPath::new(), version)];
            for part in key.split(separator) {
                let fits = |name: &str| part.strip_suffix('*').map_or(name == part, |start| name.starts_with(start));
                let mut deeper = Vec::new();
                for (path, table) in found {
                    let fitting = fields(table).filter(|(name, _)| fits(name));
                    deeper
                        .extend(fitting.map(|(name, value)| ([&path[..], std::slice::from_ref(name)].concat(), value)));
                }
                found = deeper;
            }
            paths.extend(found.into_iter().map(|(path, _)| path));
        }
        paths.sort();
        paths.dedup();
        paths
    }

    /// The keys and strings of the settings that differ, by which their lines can be found.
    pub fn changed_words(&self, before: &str, after: &str) -> HashSet<String> {
        let versions = [before, after].map(|text| self.parse(text).unwrap_or_default());
        let paths = self.paths(&format!("{} {}", self.checks, self.packages), versions.each_ref());
        let [old, new] = versions.map(|manifest| {
            let mut settings = HashSet::new();
            for path in &paths {
                collect(value_at(&manifest, path).unwrap_or(&Value::Null), &path.join("\n"), &mut settings);
            }
            settings
        });
        let mut words: HashSet<_> = old.symmetric_difference(&new).map(|(_, word)| word.clone()).collect();
        if self.format == Format::Ini {
            // A value may go on over lines that do not have its key.
            let lines = old.symmetric_difference(&new).flat_map(|(setting, _)| setting.split("\\n").skip(1));
            words.extend(lines.map(|line| line.trim_matches([' ', '"']).to_owned()).filter(|line| !line.is_empty()));
        }
        words
    }
}

fn fields(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}

pub fn value_at<'v>(manifest: &'v Value, path: &[String]) -> Option<&'v Value> {
    path.iter().try_fold(manifest, |value, key| value.get(key))
}

fn parse_ini(text: &str) -> Option<Value> {
    let (mut sections, mut section, mut key) = (Value::from(Map::new()), "", "");
    for line in text.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with(['#', ';'])) {
        if let Some(heading) = line.strip_prefix('[') {
            section = heading.split_once(']')?.0;
        } else if let Some(so_far) =
            sections.get(section).and_then(|keys| keys.get(key)?.as_str()).filter(|_| line.starts_with([' ', '\t']))
        {
            sections[section][key] = format!("{so_far}\n    {}", line.trim()).into();
        } else {
            let (name, value) = line.split_once(['=', ':'])?;
            key = name.trim();
            sections[section][key] = value.trim().into();
        }
    }
    Some(sections)
}

/// `require` has the version of each module. Every other line is a key of `directives`, with its block's verb.
fn parse_go_mod(text: &str) -> Value {
    let (mut manifest, mut block) = (Value::from(Map::new()), None);
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//")) {
        if line == ")" || line.ends_with('(') {
            block = line.strip_suffix('(').map(str::trim);
            continue;
        }
        let directive = block.map_or_else(|| line.to_owned(), |verb| format!("{verb} {line}"));
        match directive.strip_prefix("require ").and_then(|required| required.split_once(' ')) {
            Some((module, version)) => manifest["require"][module] = version.into(),
            None => manifest["directives"][directive] = "".into(),
        }
    }
    manifest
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
