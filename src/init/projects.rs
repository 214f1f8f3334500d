//! Finds the projects in a folder, each with its ecosystem, its package manager and its members.

use std::collections::VecDeque;

use serde_json::Value;

use super::checks::candidates;
use super::ecosystem::{COMMON, ECOSYSTEMS, Ecosystem, Files, Manager};
use super::folder::Folder;
use super::template::{fill, shell_path};
use crate::model::{CheckType, lists};

pub struct Project<'a> {
    pub folder: Folder<'a>,
    pub(super) ecosystem: &'static Ecosystem,
    pub(super) manager: &'static Manager,
    /// The folders of its workspace's packages, from its own.
    pub(super) members: Vec<String>,
}

/// Outer projects come first.
pub fn find_projects<'a>(root: &Folder<'a>, is_installed: &dyn Fn(&str) -> bool) -> Vec<Project<'a>> {
    let mut projects: Vec<Project> = Vec::new();
    let mut left = VecDeque::from([(root.clone(), 0)]);
    while let Some((folder, depth)) = left.pop_front() {
        for ecosystem in ECOSYSTEMS.iter().filter(|ecosystem| depth == 0 || !ecosystem.wraps_others) {
            let is_project = folder.meets_any(&ecosystem.marks) && !folder.meets_any(&ecosystem.unless);
            if is_project && !projects.iter().any(|outer| outer.covers(&folder, ecosystem)) {
                projects.extend(Project::new(folder.clone(), ecosystem, is_installed));
            }
        }
        if depth < COMMON.deepest_project {
            let names = folder.folder_names().into_iter().filter(|name| may_hold_project(name));
            left.extend(names.map(|name| (folder.inner(name), depth + 1)));
        }
    }
    projects
}

/// A CI service would expand a `$` in a job's file, whatever quotes stand around it.
pub(super) fn can_be_written(path: &str) -> bool {
    !path.contains(|letter: char| letter.is_control() || letter == '$')
}

fn may_hold_project(name: &str) -> bool {
    !name.starts_with('.') && !lists(&COMMON.foreign_folders, name) && can_be_written(name)
}

impl<'a> Project<'a> {
    fn new(folder: Folder<'a>, ecosystem: &'static Ecosystem, is_installed: &dyn Fn(&str) -> bool) -> Option<Self> {
        let fits = |manager: &&Manager| {
            (manager.when.is_empty() || folder.meets_any(&manager.when))
                && manager.program.as_deref().is_none_or(is_installed)
        };
        let manager = ecosystem.managers.iter().find(fits)?;
        Some(Self { members: members_of(&folder, ecosystem), folder, ecosystem, manager })
    }

    /// Whether this project's commands also check a project inside it.
    fn covers(&self, inner: &Folder, ecosystem: &Ecosystem) -> bool {
        if !std::ptr::eq(self.ecosystem, ecosystem) || !self.folder.contains(inner) {
            return false;
        }
        let is_member = self.members.iter().any(|member| self.folder.inner(member).contains(inner));
        is_member || !inner.meets_any(&ecosystem.separate_if) && !candidates(self, CheckType::Test).is_empty()
    }

    /// Fills in the manager's words and the ecosystem's values. `package` is what the command needs installed.
    pub(super) fn fill(&self, template: &str, package: Option<&str>) -> String {
        let with_words = fill(template, |word| self.manager.words.get(word).cloned());
        fill(&with_words, |word| match word {
            "package" => package.map(str::to_owned),
            "list" => Some(package.and_then(|package| self.flag_for_list_with(package)).unwrap_or_default()),
            _ => self.value(word),
        })
    }

    pub(super) fn value(&self, name: &str) -> Option<String> {
        let value = self.ecosystem.values.get(name)?;
        let first_group = |file| Some(value.from.with.0.captures(&self.folder.text(file))?.get(1)?.as_str().to_owned());
        Some(self.folder.matching(&value.from.files).find_map(first_group).unwrap_or_else(|| value.or.clone()))
    }

    /// `--extra test`, where only that list has the package.
    fn flag_for_list_with(&self, package: &str) -> Option<String> {
        let known = self.ecosystem.dependency_lists.as_ref()?;
        let manifest = self.folder.data(&known.file);
        // `pytest>=8` names it, and `pytest-cov` needs it.
        let names_it = |entry: &Value| entry.as_str().is_some_and(|entry| entry.to_lowercase().starts_with(package));
        let has_it = |list: &Value| list.as_array().is_some_and(|entries| entries.iter().any(names_it));
        if known.always_installed.iter().filter_map(|place| manifest.pointer(place)).any(has_it) {
            return None;
        }
        known.tables.iter().find_map(|(word, place)| {
            let with_it = manifest.pointer(place)?.as_object()?.iter().filter(|(_, list)| has_it(list));
            let names = with_it.map(|(name, _)| name).filter(|name| shell_path(name) == **name);
            // A list for the types or the docs may have the runner too, without its plugins.
            let name = names.min_by_key(|name| !name.starts_with("test"))?;
            Some(self.manager.words.get(word)?.replace("{name}", name))
        })
    }

    pub(super) fn in_own_folder(&self, command: &str) -> String {
        match self.folder.path() {
            "" => command.to_owned(),
            path => format!("cd {} && {command}", shell_path(path)),
        }
    }
}

fn members_of(folder: &Folder, ecosystem: &Ecosystem) -> Vec<String> {
    let listed =
        ecosystem.members.iter().find_map(|list| folder.data(&list.file).pointer(&list.at)?.as_array().cloned());
    let listed = listed.unwrap_or_default();
    let (excluded, included): (Vec<_>, Vec<_>) =
        listed.iter().filter_map(Value::as_str).partition(|glob| glob.starts_with('!'));
    let matchers = |globs: Vec<&str>| -> Vec<Files> {
        let plain = globs.into_iter().map(|glob| glob.trim_start_matches('!').trim_start_matches("./"));
        plain.filter_map(|glob| format!("{}/*", glob.trim_end_matches('/')).try_into().ok()).collect()
    };
    let (excluded, included) = (matchers(excluded), matchers(included));
    let is_in = |globs: &[Files], file: &str| globs.iter().any(|glob| glob.0.is_match(file));
    let Some(scripts) = &ecosystem.scripts else { return Vec::new() };
    let listed_files = folder.files().filter(|file| is_in(&included, file) && !is_in(&excluded, file));
    listed_files
        .filter_map(|file| file.rsplit_once('/'))
        .filter(|(member, name)| scripts.files.0.is_match(name) && can_be_written(member))
        .map(|(member, _)| member.to_owned())
        .collect()
}
