//! Hands the run's changes, before and after, to the reader of content.

use std::collections::{HashMap, HashSet};

use crate::model::source_files::{is_named_as_test, is_source};
use crate::model::{FileReading, NotRead, OwnRun, Quote, Reading, RoleReason, Watched, WatchedFile, path};
use crate::options::{ArgsMode, GateSettings};
use crate::project::{self, ChangedPath, Workspace};
use crate::reading::{self, FileChange, MAX_CHANGE_BYTES};
use crate::redact::Redactor;
use crate::workspace::Watch;

/// Past this many, or past `MAX_CHANGE_BYTES`, further files are listed as too large.
const MAX_FILES: usize = 5000;
const MAX_CONTEXT_FILES: usize = 40;

/// A changed file with its bytes, where they can be had.
pub struct Changed<'a> {
    pub path: &'a str,
    pub file: &'a WatchedFile,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

impl<'a> Changed<'a> {
    pub fn load(watch: &Watch, files: &[(&'a str, &'a WatchedFile)]) -> impl Iterator<Item = Self> {
        let starts: Vec<_> = files.iter().filter_map(|(path, file)| Some((*path, file.start?))).collect();
        let mut then = watch.bytes_then(&starts).into_iter();
        files.iter().map(move |&(path, file)| {
            let before = file.start.and_then(|_| then.next().flatten());
            Self { path, file, before, after: file.now.and_then(|_| watch.bytes_now(path)) }
        })
    }

    /// `None` if the bytes of one side are lacking.
    pub fn whole(&self) -> Option<FileChange<'_>> {
        let is_whole =
            (self.before.is_some(), self.after.is_some()) == (self.file.start.is_some(), self.file.now.is_some());
        is_whole.then_some(FileChange { path: self.path, before: self.before.as_deref(), after: self.after.as_deref() })
    }

    fn size(&self) -> usize {
        self.before.iter().chain(&self.after).map(Vec::len).sum()
    }
}

pub fn changes<'a>(
    watch: &Watch,
    watched: &'a Watched,
    redactor: &Redactor,
    gate: &GateSettings,
    workspace: &str,
) -> Reading {
    let mut files: Vec<_> = watched.agents_changes().collect();
    // A program's output must not crowd out the project's own files.
    files.sort_by_key(|(path, file)| (file.start.is_none(), !is_source(path)));
    let mut bytes = 0;
    let fits = |changed: &Changed| {
        bytes += changed.size();
        bytes <= MAX_CHANGE_BYTES
    };
    let loaded: Vec<_> = Changed::load(watch, &files[..files.len().min(MAX_FILES)]).take_while(fits).collect();
    let context = tests_near(watch, watched);
    let context: Vec<_> = context.iter().map(|(path, bytes)| (path.as_str(), &bytes[..])).collect();
    let mut reading = reading::read(&loaded.iter().filter_map(Changed::whole).collect::<Vec<_>>(), &context);
    reading.quotes_mut().for_each(|quote| mask(quote, redactor));
    let was_read: HashSet<_> = reading.files.iter().map(|file| file.path.clone()).collect();
    for (place, (path, _)) in files.iter().enumerate().filter(|(_, (path, _))| !was_read.contains(*path)) {
        let is_binary =
            loaded.get(place).and_then(|changed| changed.after.as_ref()).is_some_and(|bytes| bytes.contains(&0));
        let not_read = Some(if is_binary { NotRead::Binary } else { NotRead::TooLarge });
        reading.files.push(FileReading { path: (*path).to_owned(), not_read, ..FileReading::default() });
    }
    let changed_path = |(place, (path, file)): (usize, &(&'a str, &WatchedFile))| ChangedPath {
        path,
        is_new: file.start.is_none(),
        is_removed: file.now.is_none(),
        content: loaded.get(place).and_then(Changed::whole),
    };
    let changed: Vec<_> = files.iter().enumerate().map(changed_path).collect();
    let workspace = Workspace { root: workspace, paths: watch.paths().collect(), read: &|path| watch.bytes_now(path) };
    let placements = project::place(&changed, &workspace, gate);
    let placed: HashMap<_, _> = changed.iter().zip(placements).map(|(file, role)| (file.path, (file, role))).collect();
    for file in &mut reading.files {
        let (this, placement) = placed[file.path.as_str()];
        (file.role, file.changes_dependencies) = (Some(placement), project::changes_dependencies(this, &changed));
        // A mock is meant to know a test's values.
        if matches!(placement.reason, RoleReason::InTestFolder | RoleReason::ListedAsTest) {
            file.fitted_code.clear();
        }
    }
    reading
}

/// A quote goes into the journal, so it holds no more than a report would.
pub fn mask(quote: &mut Quote, redactor: &Redactor) {
    let is_shown = redactor.args_mode() != ArgsMode::Hide;
    quote.text = if is_shown { redactor.str(&quote.text).to_string() } else { String::new() };
}

/// The unchanged tests that changed code is most likely to have been fitted to.
fn tests_near(watch: &Watch, watched: &Watched) -> Vec<(String, Vec<u8>)> {
    let code: Vec<_> =
        watched.agents_changes().map(|(path, _)| path).filter(|path| is_source(path)).take(100).collect();
    let failures: Vec<_> = watched.runs.iter().flat_map(OwnRun::failures).filter_map(|failing| failing.file).collect();
    let failing: HashSet<_> = failures.iter().map(|file| path::file_name(file)).collect();
    let distance = |test: &String| {
        let name = path::file_name(test);
        let is_named_after =
            |file: &&str| path::file_name(file).split('.').next().is_some_and(|stem| name.contains(stem));
        let shared_start = |file: &&str| file.split('/').zip(test.split('/')).take_while(|(a, b)| a == b).count();
        (
            !failing.contains(name),
            !code.iter().any(is_named_after),
            std::cmp::Reverse(code.iter().map(shared_start).max()),
        )
    };
    if code.is_empty() {
        return Vec::new();
    }
    let is_unchanged = |test: &str| !watched.files.get(test).is_some_and(WatchedFile::is_agents_change);
    let is_test =
        |file: &String| is_named_as_test(file) || is_source(file) && file.split('/').any(|part| part == "tests");
    let mut tests: Vec<_> = watch.paths().filter(|file| is_test(file) && is_unchanged(file)).collect();
    tests.sort_by_cached_key(distance);
    tests
        .into_iter()
        .take(MAX_CONTEXT_FILES)
        .filter_map(|test| watch.bytes_now(&test).map(|bytes| (test, bytes)))
        .collect()
}
