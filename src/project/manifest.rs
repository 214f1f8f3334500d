//! A manifest with some parts as they were and others as they are.

use serde_json::{Map, Value};

use super::{Content, Tree};
use crate::reading::{FileChange, Manifest, decode, encode, value_at};

/// Picks a key's value from its old and its new one.
type Choice<'c> = &'c dyn Fn(Option<&Value>, Option<&Value>) -> Option<Value>;

/// The keys that lead to it, what it was and what it is.
type ChangedValue<'v> = (Vec<String>, Option<&'v Value>, Option<&'v Value>);

pub struct Versions {
    known: &'static Manifest,
    old: Value,
    new: Value,
    is_new: bool,
}

/// The entries that its lists of packages lost.
pub fn dropped_packages(known: &'static Manifest, change: &FileChange) -> Vec<String> {
    let Some(versions) = Versions::new(known, change) else { return Vec::new() };
    let mut dropped = Vec::new();
    for (_, old, new) in versions.values(&known.packages) {
        dropped.extend(items(old).iter().filter(|entry| !items(new).contains(entry)).filter_map(Value::as_str));
    }
    dropped.into_iter().map(str::to_owned).collect()
}

impl Versions {
    /// `None` if either does not parse.
    pub fn new(known: &'static Manifest, change: &FileChange) -> Option<Self> {
        let parse = |bytes: Option<&[u8]>| known.parse(&decode(bytes.unwrap_or_default()));
        Some(Self { known, old: parse(change.before)?, new: parse(change.after)?, is_new: change.before.is_none() })
    }

    fn values(&self, keys: &str) -> impl Iterator<Item = ChangedValue<'_>> + use<'_> {
        self.known.paths(keys, [&self.old, &self.new]).into_iter().filter_map(|path| {
            let (old, new) = (value_at(&self.old, &path), value_at(&self.new, &path));
            (old != new).then_some((path, old, new))
        })
    }

    pub fn changes_dependencies(&self) -> bool {
        self.values(&self.known.dependencies).next().is_some()
    }

    /// The old and the new name or version of the project itself, in quotes as a lock file has them.
    pub fn own_values(&self) -> Vec<String> {
        let changed = self.values(&self.known.modules).flat_map(|(_, old, new)| old.into_iter().chain(new));
        // A Cargo workspace has them in one table.
        let values = changed.map(|value| value.get("version").unwrap_or(value));
        values.filter(|value| value.is_string()).map(Value::to_string).collect()
    }

    pub fn gains_dependencies(&self) -> bool {
        self.values(&self.known.dependencies).any(|(_, old, new)| with_added(old, new, true).as_ref() != old)
    }

    /// With `follows_packages`, the packages that its lists lost are gone, and cannot be listed again.
    pub fn content_in(&self, tree: Tree, follows_packages: bool) -> Content {
        let Manifest { checks, packages, dependencies, modules, needed_if_new, .. } = self.known;
        let goes_back = matches!(tree, Tree::Originals | Tree::OriginalSettings);
        let mut mixed = if goes_back { self.old.clone() } else { self.new.clone() };
        let mut take = |keys: &str, choose: Choice| {
            for (path, old, new) in self.values(keys) {
                set(&mut mixed, &path, choose(old, new));
            }
        };
        if tree == Tree::Proof {
            let gains_some = self.gains_dependencies();
            take(dependencies, &|old, new| with_added(old, new, !gains_some));
            take(&format!("{modules} {packages}"), &|old, _| old.cloned());
        } else {
            match goes_back {
                true => take(&format!("{dependencies} {modules}"), &|_, new| new.cloned()),
                false => take(checks, &|old, _| old.cloned()),
            }
            take(packages, &|old, new| if follows_packages { new.cloned() } else { with_old_packages(old, new) });
            if self.is_new {
                take(needed_if_new, &|_, new| new.cloned());
            }
        }
        let is_like = |version: &Value| without_empty_tables(&mixed) == without_empty_tables(version);
        match (is_like(&self.old), is_like(&self.new)) {
            (true, true) if tree == Tree::Proof => Content::AsItWas,
            (_, true) => Content::AsItIs,
            (true, false) => Content::AsItWas,
            (false, false) => self.known.write(&mixed).map_or(Content::AsItWas, |text| Content::Mixed(encode(&text))),
        }
    }
}

fn items(list: Option<&Value>) -> &[Value] {
    list.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn set(manifest: &mut Value, path: &[String], value: Option<Value>) -> Option<()> {
    if value.is_none() {
        value_at(manifest, path)?;
    }
    let (key, parents) = path.split_last()?;
    let mut table = manifest.as_object_mut()?;
    for parent in parents {
        table = table.entry(parent).or_insert_with(|| Map::new().into()).as_object_mut()?;
    }
    match value {
        Some(value) => table.insert(key.clone(), value),
        None => table.shift_remove(key),
    };
    Some(())
}

fn without_empty_tables(value: &Value) -> Value {
    let Value::Object(table) = value else { return value.clone() };
    let fields = table.iter().map(|(key, value)| (key.clone(), without_empty_tables(value)));
    Value::Object(fields.filter(|(_, value)| !value.as_object().is_some_and(Map::is_empty)).collect())
}

/// The old dependencies, and those that are new by name. An upgrade brings indirect ones, which no test needs.
fn with_added(old: Option<&Value>, new: Option<&Value>, only_direct: bool) -> Option<Value> {
    // `requests` of `requests[socks]>=2`
    let name = |entry: &Value| {
        entry.as_str().and_then(|entry| entry.split(|sign| " <>=~!;[@".contains(sign)).next()).map(str::to_owned)
    };
    let is_indirect = |version: &Value| version.as_str().is_some_and(|version| version.ends_with("// indirect"));
    match (old, new) {
        (Some(Value::Array(old)), Some(Value::Array(new))) => {
            let added = new.iter().filter(|entry| !old.iter().any(|known| name(known) == name(entry)));
            Some(old.iter().chain(added).cloned().collect())
        }
        (Some(Value::Object(old)), Some(Value::Object(new))) => {
            let added =
                new.iter().filter(|(name, version)| !(old.contains_key(*name) || only_direct && is_indirect(version)));
            Some(Value::Object(
                old.iter().chain(added).map(|(name, version)| (name.clone(), version.clone())).collect(),
            ))
        }
        _ => old.or(new).cloned(),
    }
}

/// The old list and the new packages, if the new list drops or negates an entry. Old code may need a new package.
fn with_old_packages(old: Option<&Value>, new: Option<&Value>) -> Option<Value> {
    let (old_list, new_list) = (items(old), items(new));
    let is_negated = |entry: &&Value| entry.as_str().is_some_and(|entry| entry.starts_with('!'));
    let (negated, added): (Vec<_>, Vec<_>) =
        new_list.iter().filter(|entry| !old_list.contains(entry)).partition(is_negated);
    let is_narrowed =
        !negated.is_empty() || old_list.iter().any(|entry| !new_list.contains(entry) && !is_negated(&entry));
    if is_narrowed { Some(old_list.iter().chain(added).cloned().collect()) } else { new.cloned() }
}
