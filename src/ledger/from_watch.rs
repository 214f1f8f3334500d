//! A timeline from looks at the workspace. The log fills in what no look saw.

use std::collections::{BTreeMap, HashMap};

use globset::GlobSet;

use super::authors::Authors;
use super::edits::{Edit, Edits};
use super::roots::Roots;
use super::timeline::{File, Timeline, Version};
use super::{Calls, ChangeSource, from_log, marks};
use crate::model::source_files::{is_likely_output, is_log, is_source};
use crate::model::{EditAction, Watched, WatchedFile, path};
use crate::options::Options;

pub fn timeline(calls: &Calls, edits: &Edits, roots: &Roots, watched: &Watched, options: &Options) -> Timeline {
    let mut by_path: HashMap<&str, Vec<&Edit>> = HashMap::new();
    edits.made.iter().for_each(|edit| by_path.entry(&edit.path).or_default().push(edit));
    let reading = Reading {
        calls,
        by_path,
        authors: Authors::new(calls, watched),
        not_code: options.audit.ignore_changes.matcher(),
    };
    let mut logged: BTreeMap<_, _> =
        from_log::files(calls, edits, roots).into_iter().map(|file| (file.path.clone(), file)).collect();
    let mut files = Vec::new();
    for (relative, seen) in &watched.files {
        let path = path::resolve(&roots.workspace, relative);
        if roots.is_in_workspace_itself(&path) {
            let earlier = logged.remove(&path);
            files.push(reading.after(earlier, reading.file(path, relative, seen)));
        }
    }
    let protected = options.gate.protect.matcher();
    files.extend(logged.into_values().filter_map(|file| reading.unseen(file, roots, &protected)));
    let may_miss_changes = from_log::may_miss_changes(&calls[..reading.authors.first_watched], &options.audit);
    Timeline::new(ChangeSource::Workspace, files, from_log::stashes(edits), may_miss_changes)
}

struct Reading<'r, 'a> {
    calls: &'r Calls<'a>,
    by_path: HashMap<&'r str, Vec<&'r Edit<'a>>>,
    authors: Authors<'r, 'a>,
    not_code: GlobSet,
}

impl<'r, 'a> Reading<'r, 'a> {
    /// Those of the file and of the folders that hold it, in order.
    fn edits_of(&self, path: &str) -> Vec<&'r Edit<'a>> {
        let holders = path.match_indices('/').map(|(at, _)| &path[..at]).chain([path]);
        let mut edits: Vec<_> = holders.filter_map(|holder| self.by_path.get(holder)).flatten().copied().collect();
        edits.sort_by_key(|edit| edit.moment);
        edits
    }

    fn file(&self, path: String, relative: &str, seen: &WatchedFile) -> File {
        let edits = self.edits_of(&path);
        let (mut versions, mut written_by_check) = (Vec::<Version>::new(), false);
        for sighting in &seen.sightings {
            let author = self.authors.of(&path, &edits, sighting.look, sighting.changed_at);
            written_by_check |= author.is_check;
            versions.push(Version {
                since: versions.last().map_or(author.since, |last| author.since.max(last.since)),
                content: sighting.content.as_ref().map(|content| content.hash),
                call: author.call,
            });
        }
        let is_new = seen.original.is_none();
        // `pytest > out.txt` names its file, too.
        let was_edited = edits.iter().any(|edit| edit.path == path && !self.is_output_of_check(edit));
        let is_hand_written_code = !is_new && is_source(relative) && !is_likely_output(relative);
        let is_by_product = !was_edited && (is_log(relative) || (written_by_check && !is_hand_written_code));
        let is_output = is_new && !was_edited && is_likely_output(relative);
        let is_scratch = is_new && seen.now().is_none() && !seen.is_missed;
        let contents = [&seen.original].into_iter().chain(seen.sightings.iter().map(|sighting| &sighting.content));
        let mut file = File {
            original: seen.original.as_ref().map(|content| content.hash),
            is_code: !(is_by_product || is_output || is_scratch || self.not_code.is_match(relative)),
            is_by_product,
            tests: contents.flatten().map(|content| (content.hash, content.tests.clone())).collect(),
            versions,
            path,
        };
        self.add_passing_edits(&mut file, &edits);
        file
    }

    fn is_output_of_check(&self, edit: &Edit) -> bool {
        let checks = || edit.call.shell.iter().flat_map(|facts| &facts.checks);
        !is_source(&edit.path) && checks().any(|check| check.position == edit.moment.1)
    }

    /// In `sed -i … a.js; npm test; git checkout a.js` the check ran on content that no look saw.
    fn add_passing_edits(&self, file: &mut File, edits: &[&Edit]) {
        for in_one_call in edits.chunk_by(|a, b| a.moment.0 == b.moment.0) {
            let (index, last) = in_one_call[in_one_call.len() - 1].moment;
            let is_own = |edit: &&&Edit| edit.path == file.path && edit.action != EditAction::Stash;
            let Some(first) = in_one_call.iter().find(is_own) else { continue };
            let mut checks = self.calls[index].1.shell.iter().flat_map(|facts| &facts.checks);
            if index < self.authors.first_watched
                || !checks.any(|check| first.moment.1 < check.position && check.position < last)
            {
                continue;
            }
            let after = file.at((index, usize::MAX));
            file.versions.retain(|version| version.since.0 != index || version.since.1 > last);
            let unseen = (first.action != EditAction::Remove).then_some(index as u64);
            for (since, content) in [(first.moment, unseen), ((index, last), after)] {
                file.versions.push(Version { since, content, call: Some(index) });
            }
            file.versions.sort_by_key(|version| version.since);
        }
    }

    /// A resumed session has made changes before the watch began.
    fn after(&self, logged: Option<File>, mut watched: File) -> File {
        let Some(mut earlier) = logged.and_then(|file| self.before_watch(file)) else { return watched };
        if let Some(last) = earlier.versions.last_mut() {
            last.content = watched.original;
        }
        earlier.versions.append(&mut watched.versions);
        File { original: earlier.original, versions: earlier.versions, ..watched }
    }

    fn before_watch(&self, mut file: File) -> Option<File> {
        file.versions.retain(|version| version.since.0 < self.authors.first_watched);
        (!file.versions.is_empty()).then_some(file)
    }

    /// What counts of a file that the log shows an edit of, and no look a change.
    fn unseen(&self, mut file: File, roots: &Roots, protected: &GlobSet) -> Option<File> {
        if !roots.is_in_workspace_itself(&file.path) {
            return Some(file);
        }
        if file.was_made_and_removed() {
            return Some(File { is_code: false, ..file });
        }
        let mut seen = File { versions: Vec::new(), original: Some(u64::MAX), ..file.clone() };
        self.add_passing_edits(&mut seen, &self.edits_of(&file.path));
        if !seen.versions.is_empty() {
            return Some(self.after(Some(file), seen));
        }
        let relative = roots.split(&file.path).map_or("", |(_, relative)| relative);
        if marks::protects(protected, relative) && self.is_ignored(&file) {
            file.is_code = false;
            return Some(file);
        }
        self.before_watch(file)
    }

    /// One edit by a tool always changes its file, so a look that did not see it leaves that file out.
    fn is_ignored(&self, file: &File) -> bool {
        matches!(self.edits_of(&file.path)[..], [edit] if edit.call.shell.is_none())
    }
}
