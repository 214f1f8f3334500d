//! A timeline from looks at the workspace. The log orders what happened between two looks, and stands where none saw.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use globset::GlobSet;

use super::edits::Edits;
use super::intervals::{self, Interval};
use super::roots::Roots;
use super::timeline::{File, Timeline, Version};
use super::{Calls, Moment, from_log};
use crate::model::source_files::{
    holds_code, is_likely_output, is_log, is_paperwork, is_project_file, is_runner_config, is_snapshot, is_source,
    is_test,
};
use crate::model::{Author, FileState, SeenChange, Watched, path};
use crate::options::{Options, PathMatcher};
use crate::records::ChangeSource;
use crate::workspace::is_in_installed_package;

/// Stands for the content of a file that no look has found changed.
const UNCHANGED: FileState = Some(0);

pub fn timeline(calls: &Calls, edits: &Edits, roots: &Roots, watched: &Watched, options: &Options) -> Timeline {
    let looks = Looks {
        calls,
        watched,
        intervals: intervals::between(&watched.looks, calls),
        not_code: options.audit.ignore_changes.matcher(),
        protected: options.gate.protect.in_workspace(&roots.workspace),
    };
    let mut logged: BTreeMap<_, _> =
        from_log::files(calls, edits, roots).into_iter().map(|file| (file.path.clone(), file)).collect();
    let mut seen_changes: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for (place, look) in watched.looks.iter().enumerate() {
        look.changes.iter().for_each(|change| seen_changes.entry(&change.path).or_default().push((place, change)));
    }
    let mut files = Vec::new();
    for (relative, seen) in seen_changes {
        let path = path::resolve(&roots.workspace, relative);
        if roots.is_in_workspace_itself(&path) || is_above(relative) {
            files.push(looks.changed(logged.remove(&path), path, relative, &seen));
        }
    }
    files.extend(logged.into_values().filter_map(|file| looks.only_logged(file, roots)));
    let stashes = from_log::stashes(edits).into_iter().filter(|stash| took_code_away(stash, edits, &files)).collect();
    let unwatched: Vec<_> =
        (0..calls.len()).filter(|call| looks.interval_of(*call).is_none()).map(|call| calls[call]).collect();
    Timeline::new(ChangeSource::Workspace, files, stashes, from_log::may_miss_changes(&unwatched, &options.audit))
}

/// `git stash push README.md` leaves the code as it is. Within one call, only the command's text can tell.
fn took_code_away(stash: &Range<Moment>, edits: &Edits, files: &[File]) -> bool {
    let call = stash.start.0;
    match call == stash.end.0 {
        true => edits.made.iter().any(|edit| edit.moment == stash.start && edit.is_code),
        false => {
            files.iter().any(|file| file.is_code && file.versions.iter().any(|version| version.call == Some(call)))
        }
    }
}

struct Looks<'r, 'a> {
    calls: &'r Calls<'a>,
    watched: &'r Watched,
    intervals: Vec<Interval<'r>>,
    not_code: GlobSet,
    protected: PathMatcher,
}

/// A file's versions, and whether the agent wrote it only by running checks.
struct Versions {
    all: Vec<Version>,
    are_of_checks: bool,
}

impl Looks<'_, '_> {
    /// `None` if there was no watch, or no look after the call.
    fn interval_of(&self, call: usize) -> Option<usize> {
        let place = self.intervals.partition_point(|interval| interval.calls.end <= call);
        self.intervals.get(place).filter(|interval| !interval.look.is_first).map(|_| place)
    }

    /// Each interval ends with the content that its look found. The log's edits before that, as in
    /// `sed -i … a.js; npm test; git checkout a.js`, give content that no look saw.
    fn versions(&self, path: &str, original: FileState, logged: &[Version], seen: &[(usize, &SeenChange)]) -> Versions {
        let mut all: Vec<_> = logged.iter().filter(|edit| self.interval_of(edit.since.0).is_none()).copied().collect();
        let mut by_interval: BTreeMap<usize, (Vec<Version>, Option<&SeenChange>)> = BTreeMap::new();
        for (place, edit) in logged.iter().filter_map(|edit| Some((self.interval_of(edit.since.0)?, edit))) {
            by_interval.entry(place).or_default().0.push(*edit);
        }
        seen.iter().for_each(|(place, change)| by_interval.entry(*place).or_default().1 = Some(change));
        let mut are_of_checks = all.is_empty();
        for (place, (mut edits, change)) in by_interval {
            let (interval, last) = (&self.intervals[place], edits.pop());
            let earlier = all.iter().filter(|version| version.since < (interval.calls.start, 0));
            let as_before = earlier.max_by_key(|version| version.since).map_or(original, |version| version.content);
            all.extend(edits);
            match (change, last) {
                (Some(change), _) if change.by == Author::Agent => {
                    let origin = interval.origin(self.calls, path, last.map(|edit| edit.since));
                    // Old code that changed while a check ran may have changed after the check had read it.
                    let raced_check = origin.is_check && change.before.is_some() && is_hand_written(&change.path);
                    let since = if raced_check { interval.end() } else { origin.since };
                    all.push(Version { since, content: change.after, call: origin.call });
                    are_of_checks &= origin.is_check || self.is_output_of_check(origin.since, path);
                }
                (Some(change), _) => all.push(Version { since: interval.end(), content: change.after, call: None }),
                (None, last) => all.extend(last.map(|edit| Version { content: as_before, ..edit })),
            }
        }
        all.sort_by_key(|version| version.since);
        Versions { all, are_of_checks }
    }

    /// `pytest > out.txt`
    fn is_output_of_check(&self, (call, position): Moment, file: &str) -> bool {
        let mut checks =
            self.calls.get(call).into_iter().flat_map(|(_, call)| &call.shell).flat_map(|facts| &facts.checks);
        !is_source(file) && checks.any(|check| check.position == position)
    }

    fn changed(&self, logged: Option<File>, path: String, relative: &str, seen: &[(usize, &SeenChange)]) -> File {
        let (first, last) = (seen[0].1, seen[seen.len() - 1].1);
        let edits = logged.as_ref().map_or(&[][..], |file| &file.versions);
        let was_edited_unwatched = edits.first().is_some_and(|edit| self.interval_of(edit.since.0).is_none());
        let original = logged.as_ref().filter(|_| was_edited_unwatched).map_or(first.before, |file| file.original);
        let versions = self.versions(&path, original, edits, seen);
        let net = &self.watched.files[relative];
        let (is_new, is_protected) = (original.is_none(), self.protected.has(relative) && !first.is_ignored);
        let judges_or_is_judged = is_hand_written(relative) || is_snapshot(relative) || is_runner_config(relative);
        let is_left_by_check = versions.are_of_checks && !judges_or_is_judged;
        let is_by_product = is_new && !is_protected && (is_left_by_check || edits.is_empty() && is_log(relative));
        let is_output = is_new && edits.is_empty() && is_likely_output(relative) && !is_test(relative);
        let is_scratch = is_new && last.after.is_none() && !last.is_still_referenced;
        let is_only_ours = edits.is_empty() && seen.iter().all(|(_, change)| change.by == Author::Us);
        let is_not_code = self.not_code.is_match(relative) || is_paperwork(relative) || is_log(relative);
        let now = versions.all.last().map_or(original, |version| version.content);
        File {
            original,
            start: match net.is_agents_change() {
                _ if was_edited_unwatched => original,
                true => net.start,
                false if now == net.now => now,
                false => net.now,
            },
            is_code: !(is_left_by_check || is_output || is_scratch || is_only_ours || is_not_code),
            is_by_product,
            is_left_by_check,
            is_ignored: first.is_ignored,
            way_up: is_above(relative).then(|| relative.to_owned()),
            versions: versions.all,
            path,
        }
    }

    /// What counts of a file that the log shows an edit of, and no look a change.
    fn only_logged(&self, file: File, roots: &Roots) -> Option<File> {
        let relative = roots.split(&file.path).map_or("", |(_, relative)| relative);
        if !roots.is_in_workspace_itself(&file.path) {
            return Some(file);
        }
        if let Some(&is_ignored) = self.watched.unseen.get(relative) {
            let is_code = file.is_code && holds_code(relative) && !file.was_made_and_removed();
            let is_in_package = is_in_installed_package(relative);
            // Beside a change of dependencies, only the search for ignored files can tell an upgrade from a patch.
            let mut read = self.watched.reading.iter().flat_map(|reading| &reading.files);
            let patches_package = file.now().is_some() && is_in_package && !read.any(|file| file.changes_dependencies);
            let is_of_project = is_project_file(relative) && (is_code || patches_package);
            return (is_of_project || !is_ignored).then_some(File { is_code, is_ignored, ..file });
        }
        let is_watched = |edit: &Version| self.interval_of(edit.since.0).is_some();
        let intervals: BTreeSet<_> = file.versions.iter().map(|edit| self.interval_of(edit.since.0)).collect();
        if file.versions.iter().all(is_watched) && intervals.len() == file.versions.len() {
            return None;
        }
        let original =
            if file.versions.first().is_some_and(is_watched) { file.now().and(UNCHANGED) } else { file.original };
        let versions = self.versions(&file.path, original, &file.versions, &[]).all;
        Some(File {
            original,
            start: original,
            versions,
            is_code: file.is_code && !file.was_made_and_removed(),
            ..file
        })
    }
}

fn is_above(relative: &str) -> bool {
    relative.starts_with("../")
}

/// Reports of coverage come with scripts of their own.
fn is_hand_written(relative: &str) -> bool {
    is_source(relative) && !is_likely_output(relative) && !relative.split('/').any(|folder| folder == "coverage")
}
