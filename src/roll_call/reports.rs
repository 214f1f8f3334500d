//! Finds the JUnit files that one run wrote.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use encoding_rs_io::DecodeReaderBytes;
use foldhash::HashSet;
use globset::GlobSet;

use super::files::{glob_set, is_searched, walk};
use super::junit::{self, Case};
use super::rows::Rows;
use super::settings::{Settings, all_settings};

/// Deep enough for `services/billing/api/build/test-results/test/`, and a bound on the search of a large tree.
const MAX_USUAL_DEPTH: usize = 8;

pub struct Reports {
    folder: PathBuf,
    /// Each of the project's globs: the path before its first wildcard, and the rest.
    named: Vec<(PathBuf, GlobSet)>,
    of_runners: GlobSet,
    otherwise: GlobSet,
    before: BTreeMap<PathBuf, Found>,
}

#[derive(PartialEq)]
struct Found {
    size: u64,
    modified: SystemTime,
    /// Only a common name speaks for it, so it may be what a test wrote.
    is_guess: bool,
}

impl Reports {
    pub fn before_run(folder: &Path, junit: &[String]) -> io::Result<Self> {
        let usual = |of: fn(&Settings) -> &[String]| glob_set(all_settings().iter().flat_map(of).map(String::as_str));
        let mut reports = Self {
            folder: folder.to_owned(),
            named: junit.iter().map(|glob| split_at_wildcard(folder, glob)).collect::<io::Result<_>>()?,
            of_runners: usual(|settings| &settings.junit)?,
            otherwise: usual(|settings| &settings.junit_otherwise)?,
            before: BTreeMap::new(),
        };
        reports.before = reports.find();
        let trusted = usual(|settings| if settings.trusts_old_reports { &settings.junit } else { &[] })?;
        let mut outdated_folders = HashSet::default();
        for (file, found) in &mut reports.before {
            let is_trusted = file.strip_prefix(folder).is_ok_and(|path| trusted.is_match(path));
            if is_trusted && outdated_folders.insert(file.parent()) {
                // Where we cannot write, the runner cannot either.
                let _ = outdate(file, found);
            }
        }
        Ok(reports)
    }

    /// Whether the run wrote any that count.
    pub fn read(&self, has_records: bool, rows: &mut Rows) -> bool {
        let mut written = self.find();
        written.retain(|file, found| self.before.get(file) != Some(found));
        let has_better = has_records || written.values().any(|found| !found.is_guess);
        written.retain(|_, found| !(found.is_guess && has_better));
        if written.is_empty() {
            return false;
        }
        let recorded: HashSet<String> =
            rows.names().flat_map(|name| [letters(name), letters(last_part(name))]).collect();
        let mut has_report = false;
        for file in written.keys() {
            let Ok(text) = text_of(file) else { continue };
            let report = junit::parse(&text);
            if !report.is_junit || repeats(&report.cases, &recorded) {
                continue;
            }
            has_report = true;
            rows.stopped_early |= report.is_cut_short;
            for case in report.cases {
                rows.add(&case.suite, &case.name, case.result, &case.message);
            }
        }
        has_report
    }

    fn find(&self) -> BTreeMap<PathBuf, Found> {
        let mut all = BTreeMap::new();
        let mut add = |file: &Path, is_guess: bool| {
            if let Ok((size, Ok(modified))) = file.metadata().map(|about| (about.len(), about.modified())) {
                all.insert(file.to_owned(), Found { size, modified, is_guess });
            }
        };
        walk(&self.folder, MAX_USUAL_DEPTH, &is_searched, &mut |file| {
            let path = file.strip_prefix(&self.folder).unwrap_or(file);
            if self.of_runners.is_match(path) {
                add(file, false);
            } else if self.otherwise.is_match(path) {
                add(file, true);
            }
        });
        for (start, rest) in &self.named {
            if start.is_file() {
                add(start, false);
            }
            walk(start, usize::MAX, &|name| !matches!(name, ".git" | "node_modules"), &mut |file| {
                if file.strip_prefix(start).is_ok_and(|path| rest.is_match(path)) {
                    add(file, false);
                }
            });
        }
        all
    }
}

/// With no wildcard, a glob names a file, or a folder of reports.
fn split_at_wildcard(folder: &Path, glob: &str) -> io::Result<(PathBuf, GlobSet)> {
    let (start, rest) = match glob.find(['*', '?', '[', '{']) {
        Some(wildcard) => glob.split_at(glob[..wildcard].rfind('/').map_or(0, |slash| slash + 1)),
        None => (glob, "**/*.xml"),
    };
    Ok((folder.join(start).components().collect(), glob_set([rest])?))
}

/// A line break at the end makes it another file to the runner, and leaves it the same report to everyone else.
fn outdate(file: &Path, found: &mut Found) -> io::Result<()> {
    let mut report = File::options().append(true).open(file)?;
    report.write_all(b"\n")?;
    let _ = report.set_modified(found.modified);
    let about = report.metadata()?;
    (found.size, found.modified) = (about.len(), about.modified()?);
    Ok(())
}

fn text_of(file: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    DecodeReaderBytes::new(File::open(file)?).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Whether the report is of a runner that wrote records too, as with `pytest --junitxml`. Each joins a test's groups
/// in its own way, and names hooks and subtests otherwise, so most of the names must agree in their letters.
fn repeats(cases: &[Case], recorded: &HashSet<String>) -> bool {
    !recorded.is_empty()
        && 2 * cases.iter().filter(|case| recorded.contains(&letters(&case.name))).count() > cases.len()
}

fn letters(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).collect()
}

fn last_part(name: &str) -> &str {
    ["::", " > ", " › "].iter().fold(name, |rest, separator| rest.rsplit(separator).next().unwrap_or(rest))
}
