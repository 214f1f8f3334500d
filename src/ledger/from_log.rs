//! A timeline from the edits that a log shows.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::edits::{Edit, Edits, is_shell};
use super::roots::Roots;
use super::timeline::{File, Timeline, Version};
use super::{Calls, Moment};
use crate::model::source_files::{holds_code, is_named_as_test, is_source};
use crate::model::{ChangeKind, EditAction, ToolKind, path};
use crate::options::Audit;
use crate::records::ChangeSource;

pub fn timeline(calls: &Calls, edits: &Edits, roots: &Roots, options: &Audit) -> Timeline {
    Timeline::new(ChangeSource::Log, files(calls, edits, roots), stashes(edits), may_miss_changes(calls, options))
}

pub fn may_miss_changes(calls: &Calls, options: &Audit) -> bool {
    calls.iter().any(|(_, call)| {
        is_shell(call, &options.thresholds)
            && call.shell.as_ref().is_some_and(|facts| !facts.writers.is_empty() || facts.too_complex)
    })
}

/// What ran between `git stash` and its `git stash pop` ran on other code, and the two change nothing.
pub fn stashes(edits: &Edits) -> Vec<Range<Moment>> {
    let (mut open, mut closed) = (Vec::new(), Vec::new());
    for edit in &edits.made {
        match edit.action {
            EditAction::Stash => open.push(edit.moment),
            EditAction::Unstash => closed.extend(open.pop().map(|start| start..edit.moment)),
            _ => {}
        }
    }
    closed
}

/// When each path is first seen to exist: read, run, selected or named in a failure.
fn first_mentions(calls: &Calls, edits: &Edits) -> BTreeMap<String, Moment> {
    let mut first = BTreeMap::new();
    let mut note = |path: String, moment: Moment| {
        let at = first.entry(path).or_insert(moment);
        *at = moment.min(*at);
    };
    for (index, (_, call)) in calls.iter().enumerate() {
        if call.kind == ToolKind::Read && !call.failed() {
            call.paths.iter().for_each(|(_, file)| note(path::resolve(&call.dir, file), (index, 0)));
        }
        for attempt in call.shell.iter().flat_map(|facts| &facts.checks) {
            let dir = path::resolve(&call.dir, &attempt.scope.dir);
            let failing = attempt.results.failing.iter().filter_map(|failing| failing.file.as_ref());
            for file in attempt.scope.selection.targets.iter().chain(failing) {
                note(path::resolve(&dir, file.split("::").next().unwrap_or_default()), (index, attempt.position));
            }
        }
    }
    let ran = edits.others.iter().filter(|edit| edit.action == EditAction::Run);
    edits.made.iter().chain(ran).for_each(|edit| note(edit.path.clone(), edit.moment));
    first
}

fn inside<'m, T>(map: &'m BTreeMap<String, T>, folder: &'m str) -> impl Iterator<Item = (&'m String, &'m T)> {
    let alike = map.range::<str, _>((std::ops::Bound::Included(folder), std::ops::Bound::Unbounded));
    alike.take_while(move |(path, _)| path.starts_with(folder)).filter(move |(path, _)| path::contains(folder, path))
}

pub fn files(calls: &Calls, edits: &Edits, roots: &Roots) -> Vec<File> {
    if edits.made.is_empty() {
        return Vec::new();
    }
    let (mentions, stashes) = (first_mentions(calls, edits), stashes(edits));
    let is_new = |edit: &Edit| inside(&mentions, &edit.path).all(|(_, first)| *first >= edit.moment);
    let made_folders: HashSet<_> = edits
        .others
        .iter()
        .filter(|edit| edit.action == EditAction::MakeFolder && is_new(edit))
        .map(|edit| &edit.path)
        .collect();
    let is_paired = |edit: &Edit| {
        matches!(edit.action, EditAction::Stash | EditAction::Unstash)
            && stashes.iter().any(|stash| [stash.start, stash.end].contains(&edit.moment))
    };
    let mut files: BTreeMap<String, File> = BTreeMap::new();
    for (number, edit) in edits.made.iter().enumerate().filter(|(_, edit)| edit.in_workspace && !is_paired(edit)) {
        let removes = edit.action == EditAction::Remove;
        let version =
            Version { since: edit.moment, content: (!removes).then_some(number as u64 + 1), call: Some(edit.moment.0) };
        if removes {
            let known = removed_by(&files, &edit.path);
            for path in &known {
                files.entry(path.clone()).and_modify(|file| file.versions.push(version));
            }
            let is_pattern_of_own_files = edit.path.contains('*') && !known.is_empty();
            let takes_code_away = roots.split(&edit.path).is_some_and(|(_, relative)| holds_code(relative));
            if known.contains(&edit.path) || is_pattern_of_own_files || !takes_code_away {
                continue;
            }
        }
        let was_absent = match edit.action {
            EditAction::Remove => made_folders.contains(&edit.path),
            EditAction::Write => is_new(edit),
            _ => edit.kind == Some(ChangeKind::Added),
        };
        let file = files.entry(edit.path.clone()).or_insert_with(|| File {
            path: edit.path.clone(),
            original: (!was_absent).then_some(0),
            start: (!was_absent).then_some(0),
            versions: Vec::new(),
            is_code: edit.is_code,
            is_by_product: false,
            is_left_by_check: false,
            is_ignored: false,
            way_up: None,
        });
        file.versions.push(version);
    }
    // A log does not show whether other code imports a file, so only what nothing would import is taken for scratch.
    let programs: HashSet<_> =
        edits.others.iter().filter(|edit| edit.action == EditAction::Run).map(|edit| &edit.path).collect();
    for file in files.values_mut().filter(|file| file.was_made_and_removed()) {
        let is_in_own_folder = made_folders.iter().any(|folder| path::contains(folder, &file.path));
        let stands_alone = programs.contains(&file.path) || is_named_as_test(&file.path) || !is_source(&file.path);
        file.is_code &= !stands_alone && !is_in_own_folder;
    }
    files.into_values().collect()
}

/// The known files that `rm -r` of a path or a pattern takes away.
fn removed_by(files: &BTreeMap<String, File>, removed: &str) -> Vec<String> {
    let present = |(path, file): (&String, &File)| file.now().map(|_| path.clone());
    if !removed.contains('*') {
        return inside(files, removed).filter_map(present).collect();
    }
    let Ok(pattern) = globset::Glob::new(removed).map(|glob| glob.compile_matcher()) else { return Vec::new() };
    files.iter().filter(|(path, _)| pattern.is_match(path)).filter_map(present).collect()
}
