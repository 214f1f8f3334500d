//! What the watch looks at: what git would show, and every protected path.
//! The ignore rules are those that stood at the start, so a run cannot hide a file by adding one.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use gix_ignore::glob::Pattern;
use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::wildmatch::Mode;
use globset::GlobSet;
use parking_lot::RwLock;

use super::tools::TOOLS;
use super::{content, git, names};
use crate::model::{lists, path};
use crate::options::PathMatcher;

/// Tools write these whether or not a project ignores them.
const CACHES: &str = ".git .hg .svn .jj node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox \
    .nox .venv .gradle .eslintcache .DS_Store";

/// What the host and we write in the workspace.
#[derive(Clone, Default)]
pub struct OwnOutput {
    pub folders: Vec<PathBuf>,
    /// Files at its top, where the reports have no folder of their own.
    pub names: GlobSet,
}

/// How git regards a path that is watched, or a folder that holds one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum GitStatus {
    #[default]
    Visible,
    Ignored,
    /// In a tool's cache, where only a pattern that names the cache protects.
    InCache,
}

/// The rules of one folder.
#[derive(Default)]
struct Rules {
    patterns: Vec<Pattern>,
    /// A repository starts here, so the rules above do not apply.
    is_top: bool,
}

pub struct Visibility {
    own_folders: Vec<String>,
    own_names: GlobSet,
    protected: PathMatcher,
    /// The workspace's path in its repository, ending in `/` unless it is empty.
    prefix: String,
    pub is_ignored_by_repository: bool,
    ignore_rules: RwLock<IgnoreRules>,
}

#[derive(Default)]
struct IgnoreRules {
    /// By each folder's path in the repository.
    rules: HashMap<String, Rules>,
    /// Tracked files that a rule would leave out, by their paths in the workspace.
    tracked: BTreeSet<String>,
    ignores_case: bool,
}

pub fn repository_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| above.join(".git").exists())
}

impl Visibility {
    pub fn new(root: &Path, own: &OwnOutput, protected: PathMatcher) -> Self {
        let top = repository_of(root).unwrap_or(root);
        let mut visibility = Self {
            own_folders: own.folders.iter().filter_map(|folder| names::folder_below(root, folder)).collect(),
            own_names: own.names.clone(),
            protected,
            is_ignored_by_repository: false,
            prefix: names::folder_below(top, root).unwrap_or_default(),
            ignore_rules: RwLock::default(),
        };
        let mut above = String::new();
        for name in visibility.prefix.clone().split_terminator('/') {
            visibility.learn_rules(&names::under(top, &above), above.clone());
            // A workspace that its repository ignores is no part of that repository.
            if visibility.ignore_rules.read().ignores(&format!("{above}{name}"), true) {
                (visibility.prefix, visibility.ignore_rules) = Default::default();
                visibility.is_ignored_by_repository = true;
                break;
            }
            above = format!("{above}{name}/");
        }
        visibility
    }

    /// Takes in the rules of a folder that the first look enters. `folder` is its path in the workspace.
    pub fn learn(&self, location: &Path, folder: &str) {
        let is_top = self.learn_rules(location, format!("{}{folder}", self.prefix));
        if is_top || folder.is_empty() && !self.prefix.is_empty() {
            let mut list = git::command(location, &["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]);
            list.args(CACHES.split_whitespace().map(|cache| format!("--exclude={cache}")));
            let tracked = git::entries(list).unwrap_or_default();
            self.ignore_rules.write().tracked.extend(tracked.into_iter().map(|file| format!("{folder}{file}")));
        }
    }

    /// Returns whether a repository starts there.
    fn learn_rules(&self, location: &Path, key: String) -> bool {
        let mut rules = Rules { is_top: location.join(".git").exists(), ..Rules::default() };
        if rules.is_top {
            let setting = |kind, name| git::line(location, &["config", kind, "--get", name]).ok();
            let global = setting("--path", "core.excludesFile").map(|file| names::under(location, &file));
            let local = git::own_file(location, "info/exclude").unwrap_or_else(|_| location.join(".git/info/exclude"));
            // Unlike a .gitignore, these may be links.
            let files =
                global.or_else(usual_excludes_file).into_iter().chain([local]).flat_map(|file| file.canonicalize());
            rules.patterns.extend(files.flat_map(|file| patterns_in(&file)));
            self.ignore_rules.write().ignores_case |= setting("--bool", "core.ignoreCase").as_deref() == Some("true");
        }
        rules.patterns.extend(patterns_in(&location.join(".gitignore")));
        let is_top = rules.is_top;
        if is_top || !rules.patterns.is_empty() {
            self.ignore_rules.write().rules.insert(key, rules);
        }
        is_top
    }

    /// Whether the host or we write there.
    pub fn is_own_folder(&self, relative: &str) -> bool {
        self.own_folders.contains(&format!("{relative}/"))
    }

    /// `None` if the watch leaves it out. `around` is that of the folder that it is in.
    pub fn git_status(&self, relative: &str, is_folder: bool, around: GitStatus) -> Option<GitStatus> {
        if relative.starts_with("../") {
            return (!is_folder && self.is_setting_above(relative)).then_some(GitStatus::Visible);
        }
        let (ignore_rules, as_folder) = (self.ignore_rules.read(), format!("{relative}/"));
        if self.own_folders.contains(&as_folder) || !relative.contains('/') && self.own_names.is_match(relative) {
            return None;
        }
        if ignore_rules.tracked.contains(relative) {
            return Some(GitStatus::Visible);
        }
        let is_cache = lists(CACHES, path::file_name(relative));
        let (git_status, is_protected) = match around {
            _ if is_cache && self.protected.names(relative) => (GitStatus::Ignored, true),
            _ if is_cache => (GitStatus::InCache, false),
            GitStatus::InCache => (GitStatus::InCache, false),
            GitStatus::Visible if !ignore_rules.ignores(&format!("{}{relative}", self.prefix), is_folder) => {
                return Some(GitStatus::Visible);
            }
            _ => (GitStatus::Ignored, self.protected.has(relative) || is_folder && self.protected.names(relative)),
        };
        let next_tracked = ignore_rules.tracked.range(as_folder.clone()..).next();
        let holds_tracked = is_folder && next_tracked.is_some_and(|file| file.starts_with(&as_folder));
        (is_protected || holds_tracked).then_some(git_status)
    }

    fn is_setting_above(&self, relative: &str) -> bool {
        let in_repository = path::resolve(&format!("/{}", self.prefix), relative);
        TOOLS.settings_names.is_match(path::file_name(relative))
            && !self.ignore_rules.read().ignores(in_repository.trim_start_matches('/'), false)
    }

    /// How many folders the repository's top lies above the workspace.
    pub fn depth(&self) -> usize {
        self.prefix.matches('/').count()
    }

    /// Whether the watch would see a file or folder at this path, if no link led there.
    pub fn covers(&self, relative: &str, is_folder: bool) -> bool {
        let mut folders = relative
            .match_indices('/')
            .map(|(at, _)| &relative[..at])
            .filter(|folder| !folder.ends_with("/..") && *folder != "..");
        let around = folders.try_fold(GitStatus::Visible, |around, folder| self.git_status(folder, true, around));
        around.and_then(|around| self.git_status(relative, is_folder, around)).is_some()
    }
}

impl IgnoreRules {
    /// The nearest folder's rules come first, and among those the last pattern.
    fn ignores(&self, in_repository: &str, is_folder: bool) -> bool {
        let case = if self.ignores_case { Case::Fold } else { Case::Sensitive };
        for start in in_repository.rmatch_indices('/').map(|(at, _)| at + 1).chain([0]) {
            let Some(rules) = self.rules.get(&in_repository[..start]) else { continue };
            let rest = names::bytes_of(&in_repository[start..]);
            let name_start = rest.iter().rposition(|byte| *byte == b'/').map(|slash| slash + 1);
            let matches = |pattern: &&Pattern| {
                let mode = Mode::NO_MATCH_SLASH_LITERAL;
                pattern.matches_repo_relative_path((*rest).into(), name_start, Some(is_folder), case, mode)
            };
            match rules.patterns.iter().rfind(matches) {
                Some(pattern) => return !pattern.is_negative(),
                None if rules.is_top => break,
                None => {}
            }
        }
        false
    }
}

fn patterns_in(file: &Path) -> Vec<Pattern> {
    let bytes = content::bytes_of(file).unwrap_or_default();
    gix_ignore::parse(&bytes, false).map(|(pattern, _, _)| pattern).collect()
}

fn usual_excludes_file() -> Option<PathBuf> {
    let given = std::env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    Some(given.or_else(|| Some(std::env::home_dir()?.join(".config")))?.join("git/ignore"))
}
