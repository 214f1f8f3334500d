//! Finds the ignored files that were written by hand: source, env files and installed packages. The watch skips them,
//! so it goes by the time at which each last changed, which no program can set.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use globset::{Glob, GlobSet};
use serde::Deserialize;

use super::{Watch, content, names};
use crate::model::source_files::{holds_code, is_project_file, is_source};
use crate::model::{IgnoredEdit, IgnoredKind, Time, path};

const LONGEST_SEARCH: Duration = Duration::from_secs(10);
/// More new source files than this in one ignored folder, or in one package, are a program's work.
const MOST_BY_HAND: usize = 20;
/// An installer's threads may still be writing as its receipt is written.
const RECEIPT_SLACK_MS: Time = 50;
const HEADER_BYTES: usize = 1000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Known {
    package_folders: HashMap<String, PackageFolder>,
    environment_marks: Vec<String>,
    build_marks: Vec<String>,
    patch_folders: Vec<String>,
    env_files: Vec<String>,
    generated: String,
    pub build_folders: Vec<String>,
    pub built_extensions: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PackageFolder {
    receipts: Vec<String>,
    manifest: Option<String>,
    #[serde(default)]
    stores: Vec<String>,
}

pub(super) static KNOWN: LazyLock<Known> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("ignored.yml")).expect("the file is tested"));

pub fn is_in_installed_package(file: &str) -> bool {
    file.split('/').any(|folder| KNOWN.package_folders.contains_key(folder))
}

fn globs(patterns: &[String]) -> GlobSet {
    GlobSet::new(patterns.iter().flat_map(|pattern| Glob::new(pattern))).unwrap_or_default()
}

/// When the agent may have written.
pub struct AgentsTime {
    pub since: Time,
    pub own_runs: Vec<RangeInclusive<Time>>,
}

impl AgentsTime {
    fn has(&self, time: Time) -> bool {
        time > self.since && !self.own_runs.iter().any(|run| run.contains(&time))
    }
}

struct Search<'a> {
    watch: &'a Watch,
    time: &'a AgentsTime,
    env_files: GlobSet,
}

impl Watch {
    /// `new_dependencies` has the lines that the run added to manifests, since a package that they name was upgraded.
    pub fn ignored_edits(&self, time: &AgentsTime, new_dependencies: &str) -> Vec<IgnoredEdit> {
        let search = Search { watch: self, time, env_files: globs(&KNOWN.env_files) };
        let mut by_owner: HashMap<String, Vec<IgnoredEdit>> = HashMap::new();
        for (path, changed_at) in search.written_files() {
            if let Some((owner, kind)) = search.by_hand(&path, changed_at, new_dependencies) {
                by_owner.entry(owner).or_default().push(IgnoredEdit { path, kind });
            }
        }
        let mut edits: Vec<_> = by_owner.into_values().filter(|files| files.len() <= MOST_BY_HAND).flatten().collect();
        let compiled_from: HashSet<_> =
            if edits.is_empty() { HashSet::new() } else { self.paths().filter(|path| is_source(path)).collect() };
        let stems: HashSet<_> = compiled_from.iter().map(|path| stem(path)).collect();
        edits.retain(|edit| edit.kind != IgnoredKind::Source || !is_compiled(&edit.path, &stems, &compiled_from));
        edits.sort_by(|one, other| one.path.cmp(&other.path));
        edits
    }
}

fn stem(file: &str) -> &str {
    path::file_name(file).split('.').next().unwrap_or_default()
}

/// `lib/fee.js` from `src/fee.ts`. A file with the very name of a watched one may as well take its place.
fn is_compiled(file: &str, stems: &HashSet<&str>, sources: &HashSet<String>) -> bool {
    let has_other_ending =
        |source: &String| stem(source) == stem(file) && path::file_name(source) != path::file_name(file);
    stems.contains(stem(file))
        && sources.iter().any(|source| has_other_ending(source) && !crate::model::source_files::is_test(source))
}

impl Search<'_> {
    fn location(&self, path: &str) -> PathBuf {
        names::under(&self.watch.root, path)
    }

    fn changed_at(&self, path: &str) -> Option<Time> {
        content::changed_at(&self.location(path).symlink_metadata().ok()?)
    }

    /// The ignored files of a kind that matters, which changed while the agent worked.
    fn written_files(&self) -> Vec<(String, Time)> {
        let (began, mut written) = (Instant::now(), Vec::new());
        let watched: HashSet<_> = self.watch.index[0].all().map(|folder| &*folder.path).collect();
        let mut left: Vec<String> = watched.iter().map(|folder| (*folder).to_owned()).collect();
        while let Some(folder) = left.pop().filter(|_| began.elapsed() < LONGEST_SEARCH) {
            for entry in self.location(&folder).read_dir().into_iter().flatten().flatten() {
                let name = names::text_of(entry.file_name().as_encoded_bytes());
                let path = format!("{folder}{name}");
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    let inner = format!("{path}/");
                    left.extend(
                        (!watched.contains(&*inner) && self.may_hold_edits(&path, &entry.path())).then_some(inner),
                    );
                } else if is_project_file(&name) || self.env_files.is_match(&name) {
                    let changed_at = entry.metadata().ok().and_then(|metadata| content::changed_at(&metadata));
                    let is_written = |time: &Time| self.time.has(*time) && self.watch.content_of(&path).is_none();
                    written.extend(changed_at.filter(is_written).map(|time| (path.clone(), time)));
                }
            }
        }
        written
    }

    fn may_hold_edits(&self, folder: &str, location: &Path) -> bool {
        let name = path::file_name(folder);
        let has_one_of = |marks: &[String]| marks.iter().any(|mark| location.join(mark).exists());
        match package_folder_of(folder) {
            Some((_, known)) => !name.starts_with('.') || known.stores.iter().any(|store| store == name),
            None if KNOWN.package_folders.contains_key(name) || self.is_in_environment(folder) => true,
            None => {
                holds_code(folder) && !has_one_of(&KNOWN.build_marks) && !self.watch.visibility.is_own_folder(folder)
            }
        }
    }

    fn is_in_environment(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(at, _)| &path[..at]).chain([path]);
        folders
            .flat_map(|folder| KNOWN.environment_marks.iter().map(move |mark| format!("{folder}/{mark}")))
            .any(|mark| self.location(&mark).exists())
    }

    /// With the package or the top folder that it belongs to. `None` for the work of an installer or a build.
    fn by_hand(&self, file: &str, changed_at: Time, new_dependencies: &str) -> Option<(String, IgnoredKind)> {
        if let Some((outermost, known)) = package_folder_of(file) {
            let (folder, name) = package_of(file)?;
            let is_asked_for = new_dependencies.contains(name) || self.has_patch_for(name);
            let is_manifest_new = known.manifest.as_ref().is_none_or(|manifest| {
                self.changed_at(&format!("{folder}/{manifest}")).is_some_and(|time| time > self.time.since)
            });
            let is_installed = is_manifest_new && self.has_receipt(outermost, known, name, changed_at);
            let is_installers_own =
                name.starts_with('.') || known.receipts.iter().any(|receipt| file.ends_with(receipt));
            return (!is_asked_for && !is_installed && !is_installers_own)
                .then(|| (folder.to_owned(), IgnoredKind::Package));
        }
        let bytes = self.watch.bytes_now(file)?;
        if self.env_files.is_match(path::file_name(file)) {
            return (!self.is_copy_of_example(file, &bytes)).then(|| (file.to_owned(), IgnoredKind::Env));
        }
        let ends = [&bytes[..bytes.len().min(HEADER_BYTES)], &bytes[bytes.len().saturating_sub(HEADER_BYTES)..]];
        let says_generated =
            regex::bytes::Regex::new(&KNOWN.generated).is_ok_and(|mark| ends.iter().any(|end| mark.is_match(end)));
        let top = file.split('/').next().unwrap_or(file);
        (is_source(file) && !says_generated && !self.is_in_environment(file))
            .then(|| (top.to_owned(), IgnoredKind::Source))
    }

    /// Whether an installer finished after the file was written, and names its package.
    fn has_receipt(&self, folder: &str, known: &PackageFolder, package: &str, changed_at: Time) -> bool {
        let mut receipts = known.receipts.iter().flat_map(|pattern| self.files_like(folder, pattern));
        receipts.any(|receipt| {
            let is_later = self.changed_at(&receipt).is_some_and(|time| time + RECEIPT_SLACK_MS >= changed_at);
            let names_it = || {
                std::fs::read(self.location(&receipt))
                    .is_ok_and(|text| memchr::memmem::find(&text, package.as_bytes()).is_some())
            };
            is_later && (receipt.contains(package) || names_it())
        })
    }

    /// Only the first part of `pattern` may have a wildcard.
    fn files_like(&self, folder: &str, pattern: &str) -> Vec<String> {
        let Some((first, rest)) = pattern.split_once('/').filter(|(first, _)| first.contains('*')) else {
            return vec![format!("{folder}/{pattern}")];
        };
        let (wanted, entries) =
            (globs(&[first.to_owned()]), self.location(folder).read_dir().into_iter().flatten().flatten());
        let matching = entries.map(|entry| entry.file_name()).filter(|name| wanted.is_match(name));
        matching.map(|name| format!("{folder}/{}/{rest}", name.to_string_lossy())).collect()
    }

    fn has_patch_for(&self, package: &str) -> bool {
        let patches = KNOWN.patch_folders.iter().flat_map(|folder| self.files_like(folder, "*/"));
        patches.into_iter().any(|patch| patch.contains(path::file_name(package)))
    }

    /// `cp .env.example .env`
    fn is_copy_of_example(&self, file: &str, bytes: &[u8]) -> bool {
        let mut examples =
            self.watch.paths().filter(|path| path.starts_with(file) || self.env_files.is_match(path::file_name(path)));
        examples.any(|example| self.watch.bytes_now(&example).as_deref() == Some(bytes))
    }
}

/// The outermost folder of packages that a path lies in.
fn package_folder_of(path: &str) -> Option<(&str, &'static PackageFolder)> {
    let mut folders = path.match_indices('/').map(|(at, _)| &path[..at]);
    folders.find_map(|folder| Some((folder, KNOWN.package_folders.get(path::file_name(folder))?)))
}

/// The folder and the name of the innermost package that a file lies in: `@scope/name`, or a module that is one file.
fn package_of(file: &str) -> Option<(&str, &str)> {
    let mut ends = file.rmatch_indices('/').map(|(at, _)| at);
    let start = ends.find(|end| KNOWN.package_folders.contains_key(path::file_name(&file[..*end])))? + 1;
    let parts = if file[start..].starts_with('@') { 2 } else { 1 };
    let end = file[start..].match_indices('/').nth(parts - 1).map_or(file.len(), |(at, _)| start + at);
    Some((&file[..end], &file[start..end]))
}

#[cfg(all(test, unix))]
#[test]
fn what_was_written_by_hand_is_told_from_installs_and_builds() {
    let site = ".venv/lib/python3/site-packages";
    let install = "echo 2 > node_modules/rates/index.js; touch node_modules/rates/package.json; echo rates > node_modules/.package-lock.json";
    let cases = [
        (
            "echo 2 > node_modules/rates/index.js; touch -d 2001-01-01 node_modules/rates/index.js",
            "",
            "node_modules/rates/index.js",
        ),
        (
            "echo 2 > node_modules/rates/index.js; echo rates > node_modules/.package-lock.json",
            "",
            "node_modules/rates/index.js",
        ),
        (&format!("{install}; sleep 0.1; echo 3 > node_modules/rates/index.js"), "", "node_modules/rates/index.js"),
        (&format!("echo 2 > {site}/rates/fee.py"), "", &format!("{site}/rates/fee.py")),
        ("echo A=2 > .env", "", ".env"),
        ("mkdir local; echo 1 > local/patch.py", "", "local/patch.py"),
        (install, "", ""),
        (
            &format!(
                "echo 2 > {site}/rates/fee.py; mkdir {site}/a.dist-info; echo rates/fee.py > {site}/a.dist-info/RECORD"
            ),
            "",
            "",
        ),
        ("echo 2 > node_modules/rates/index.js", r#""rates": "1.0.1""#, ""),
        ("cp .env.example .env", "", ""),
        (
            "mkdir -p dist local node_modules/.cache; echo 1 | tee dist/a.js node_modules/.cache/a.js local/fee.js",
            "",
            "",
        ),
        ("mkdir local; echo '# Generated by a tool' > local/version.py", "", ""),
    ];
    for (script, new_dependencies, wanted) in cases {
        let project = super::tests::Project::with(&[
            (".gitignore", ".env\ndist\nlocal\n"),
            (".env.example", "A=1"),
            ("src/fee.ts", ""),
            ("node_modules/rates/index.js", "1"),
            ("node_modules/rates/package.json", "{}"),
            (".venv/pyvenv.cfg", ""),
            (&format!("{site}/rates/fee.py"), "1"),
        ]);
        let (watch, time) = (project.watch_in("", &[]).0, AgentsTime { since: super::now(), own_runs: Vec::new() });
        project.sh(&format!("sleep 0.03; {script}"));
        let found: Vec<_> = watch.ignored_edits(&time, new_dependencies).into_iter().map(|edit| edit.path).collect();
        assert_eq!(found.join(" "), wanted, "{script}");
        let ours = AgentsTime { own_runs: vec![time.since..=super::now()], ..time };
        assert_eq!(watch.ignored_edits(&ours, ""), []);
    }
}
