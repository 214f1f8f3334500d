//! The files of a checkout that may differ from a commit, whatever git was told to overlook.

use std::collections::BTreeMap;
use std::path::Path;

use super::content::Kind;
use super::git::{self, ScratchIndex};
use super::{WorkspaceError, names};

const SUBMODULE_MODE: &str = "160000";

/// A hash and its bytes.
type Content = (u64, Vec<u8>);

pub struct Differing {
    /// In the repository.
    pub path: String,
    pub before: Option<Content>,
    /// What it holds now, if no file shows that: a submodule's commit, or a file outside a sparse checkout.
    pub only_in_git: Option<Content>,
}

/// A line of `git ls-files -v --stage`.
struct Tracked {
    mode: String,
    id: String,
    is_assumed_unchanged: bool,
    skips_worktree: bool,
}

/// `prefix` is the workspace's folder in the repository. The files in the folders above it count too.
pub fn since(top: &Path, commit: &str, prefix: &str) -> Result<Vec<Differing>, WorkspaceError> {
    let is_wanted = |path: &str| names::from_workspace(prefix, path).is_some();
    let index = ScratchIndex::copy_of_real(top)?;
    let mut tracked = tracked_files(&index)?;
    tracked.retain(|path, _| is_wanted(path));
    let is_sparse = git::line(top, &["config", "--bool", "core.sparseCheckout"]).is_ok_and(|value| value == "true");
    let is_left_out = |path: &str, file: &Tracked| {
        is_sparse && file.skips_worktree && names::under(top, path).symlink_metadata().is_err()
    };
    let marked = tracked.iter().filter(|(_, file)| file.is_assumed_unchanged || file.skips_worktree);
    let hidden: Vec<_> = marked.filter(|(path, file)| !is_left_out(path, file)).map(|(path, _)| &**path).collect();
    if !hidden.is_empty() {
        for unmark in ["--no-assume-unchanged", "--no-skip-worktree"] {
            git::answer(index.command(&["update-index", unmark, "-z", "--stdin"]), git::path_list(&hidden))?;
        }
    }

    // Each with its mode and id at the commit.
    let mut listed = BTreeMap::new();
    let untracked = git::entries(index.command(&["ls-files", "-z", "--others", "--exclude-standard"]))?;
    listed.extend(untracked.into_iter().filter(|path| !path.ends_with('/')).map(|path| (path, Default::default())));
    let words = ["diff", "--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=dirty", commit, "--"];
    for [fields, path] in git::entries(index.command(&words))?.as_chunks().0 {
        let fields: Vec<_> = fields.trim_start_matches(':').split(' ').collect();
        if let [mode, _, id, ..] = fields[..] {
            listed.insert(path.clone(), (mode.to_owned(), id.to_owned()));
        }
    }
    listed.retain(|path, _| is_wanted(path));

    let paths: Vec<_> = listed.keys().map(String::as_str).collect();
    let mut found = Vec::new();
    for ((path, (mode, id)), bytes) in listed.iter().zip(git::checked_out_at(top, commit, &paths)?) {
        let before = if mode == SUBMODULE_MODE { Some(submodule_at(id)) } else { content_of(mode, bytes) };
        let only_in_git = match tracked.get(path) {
            Some(file) if file.mode == SUBMODULE_MODE => {
                let head =
                    is_checked_out(top, path).then(|| git::line(&names::under(top, path), &["rev-parse", "HEAD"]));
                Some(submodule_at(&head.transpose()?.unwrap_or_else(|| file.id.clone())))
            }
            Some(file) if is_left_out(path, file) => {
                content_of(&file.mode, git::answer(git::command(top, &["cat-file", "blob", &file.id]), Vec::new()).ok())
            }
            _ => None,
        };
        found.push(Differing { path: path.clone(), before, only_in_git });
    }

    for (path, file) in tracked.iter().filter(|(path, file)| file.mode == SUBMODULE_MODE && is_checked_out(top, path)) {
        let then = listed.get(path).map_or(&file.id, |(_, id)| id);
        // A new or shallow submodule lacks that commit. It is then known by its own entry alone.
        for inner in since(&names::under(top, path), then, "").unwrap_or_default() {
            found.push(Differing { path: format!("{path}/{}", inner.path), ..inner });
        }
    }
    Ok(found)
}

fn tracked_files(index: &ScratchIndex) -> Result<BTreeMap<String, Tracked>, WorkspaceError> {
    let parse = |entry: &String| {
        let (fields, path) = entry.split_once('\t')?;
        let mut fields = fields.split(' ');
        let (tag, mode, id) = (fields.next()?, fields.next()?.to_owned(), fields.next()?.to_owned());
        let (is_assumed_unchanged, skips_worktree) = (tag.starts_with(char::is_lowercase), matches!(tag, "S" | "s"));
        Some((path.to_owned(), Tracked { mode, id, is_assumed_unchanged, skips_worktree }))
    };
    Ok(git::entries(index.command(&["ls-files", "-z", "-v", "--stage"]))?.iter().filter_map(parse).collect())
}

fn is_checked_out(top: &Path, submodule: &str) -> bool {
    let folder = names::under(top, submodule);
    !folder.is_symlink() && folder.join(".git").exists()
}

/// As `git diff` shows it.
fn submodule_at(commit: &str) -> Content {
    let bytes = format!("Subproject commit {commit}\n").into_bytes();
    (Kind::Plain.hash(&bytes), bytes)
}

fn content_of(mode: &str, bytes: Option<Vec<u8>>) -> Option<Content> {
    let kind = match mode {
        "100755" if cfg!(unix) => Kind::Executable,
        "120000" => Kind::Link,
        _ => Kind::Plain,
    };
    bytes.map(|bytes| (kind.hash(&bytes), bytes))
}
