//! What the watch leaves out. The ignore rules are those that stood at the start, so a run cannot hide a file by adding one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use parking_lot::RwLock;

use super::content;
use crate::model::lists;

/// Tools write these whether or not a project ignores them.
const CACHES: &str = ".git .hg .svn .jj node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox \
    .nox .venv .gradle .eslintcache .DS_Store";

/// What dsh and we write in the workspace.
#[derive(Clone, Default)]
pub struct OwnOutput {
    pub folders: Vec<PathBuf>,
    /// Globs for files at its top, where the reports have no folder of their own.
    pub names: Vec<String>,
}

pub struct Ignored {
    own_folders: Vec<PathBuf>,
    /// Ours, the repository's `info/exclude` and the user's global ones.
    general: Vec<Gitignore>,
    by_folder: RwLock<HashMap<PathBuf, Gitignore>>,
    is_frozen: AtomicBool,
}

impl Ignored {
    pub fn new(root: &Path, own: &OwnOutput) -> Self {
        let repository = root.ancestors().find(|folder| folder.join(".git").exists());
        let top = repository.unwrap_or(root);
        let own_names = own.names.iter().map(|name| format!("/{name}\n")).collect::<String>();
        let mut general = vec![rules(root, &own_names)];
        if repository.is_some() {
            general.extend(rules_in(top, ".git/info/exclude"));
            general.push(GitignoreBuilder::new(top).build_global().0);
        }
        let ignored = Self {
            own_folders: own.folders.clone(),
            general,
            by_folder: RwLock::default(),
            is_frozen: AtomicBool::new(false),
        };
        // A workspace that its repository ignores is no part of that repository.
        let above: Vec<_> = root.ancestors().skip(1).take_while(|folder| folder.starts_with(top)).collect();
        above.iter().for_each(|folder| ignored.learn(folder));
        let mut below_top = root.ancestors().take(above.len());
        if below_top.any(|folder| ignored.has(folder, true)) {
            ignored.by_folder.write().clear();
        }
        ignored.learn(root);
        ignored
    }

    pub fn freeze(&self) {
        self.is_frozen.store(true, Relaxed);
    }

    /// Whether the walk goes into a folder. The first walk takes in its rules.
    pub fn enters(&self, folder: &Path) -> bool {
        let is_left_out = self.own_folders.iter().any(|own| own == folder) || self.has(folder, true);
        if !is_left_out && !self.is_frozen.load(Relaxed) {
            self.learn(folder);
        }
        !is_left_out
    }

    pub fn has_file(&self, file: &Path) -> bool {
        self.has(file, false)
    }

    fn learn(&self, folder: &Path) {
        if let Some(rules) = rules_in(folder, ".gitignore") {
            self.by_folder.write().insert(folder.to_owned(), rules);
        }
    }

    fn has(&self, path: &Path, is_folder: bool) -> bool {
        if path.file_name().is_some_and(|name| lists(CACHES, &name.to_string_lossy())) {
            return true;
        }
        let by_folder = self.by_folder.read();
        let nearest_first = path.ancestors().skip(1).filter_map(|folder| by_folder.get(folder));
        let mut matches = nearest_first.chain(&self.general).map(|rules| rules.matched(path, is_folder));
        matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
    }
}

fn rules_in(folder: &Path, file: &str) -> Option<Gitignore> {
    let bytes = content::bytes_of(&folder.join(file)).ok()?;
    Some(rules(folder, String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}')))
}

/// Like git, it passes over a line that is no pattern.
fn rules(folder: &Path, text: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    for line in text.lines() {
        let _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
