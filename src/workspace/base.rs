//! A finished change as git has it: from the merge base to the working tree.

use std::path::{Path, PathBuf};

use super::content::Kind;
use super::sight::repository_of;
use super::{Watch, git, names};
use crate::model::{Sighting, Time};

pub struct Base {
    root: PathBuf,
    pub commit: String,
}

impl Base {
    /// Each error has its remedy.
    pub fn find(root: &Path, reference: &str) -> Result<Self, String> {
        if repository_of(root).is_none() {
            return Err(
                "this folder is in no git repository; run it in a checkout, or use `run` around the agent".into()
            );
        }
        let is_shallow = git::line(root, &["rev-parse", "--is-shallow-repository"])? == "true";
        let remedy = |otherwise: &str| {
            match is_shallow {
            true => "this clone is shallow, so fetch its history (`git fetch --unshallow`, or `fetch-depth: 0` on GitHub) and that ref".into(),
            false => otherwise.to_owned(),
        }
        };
        let named = git::line(root, &["rev-parse", "--verify", "--end-of-options", &format!("{reference}^{{commit}}")])
            .map_err(|_| {
                let remedy = remedy("fetch it, or name it with its remote, as in `origin/main`");
                format!("git knows no commit `{reference}`; {remedy}")
            })?;
        let commit = git::line(root, &["merge-base", &named, "HEAD"]).map_err(|_| {
            let remedy = remedy("name the branch that the change is meant for");
            format!("`{reference}` and HEAD have no commit in common; {remedy}")
        })?;
        Ok(Self { root: root.to_owned(), commit })
    }

    /// The last commit before a time.
    pub fn at_time(folder: &Path, time: Time) -> Option<Self> {
        let commit = git::line(folder, &["rev-list", "-1", &format!("--before=@{}", time / 1000), "HEAD"]).ok()?;
        (!commit.is_empty()).then(|| Self { root: folder.to_owned(), commit })
    }

    /// The path in the repository of a file that lies in it, whether or not it is there now. Links are not followed,
    /// since the change may have made them.
    pub fn path_of(&self, file: &Path) -> Option<String> {
        let text =
            |location: &Path| crate::model::path::resolve(&self.root.to_string_lossy(), &location.to_string_lossy());
        crate::model::path::below(&text(repository_of(&self.root)?), &text(file)).map(str::to_owned)
    }

    /// `None` if the base has no such file. `path` is from [`Self::path_of`].
    pub fn file(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        Ok(git::files_at(repository_of(&self.root).unwrap_or(&self.root), &self.commit, &[path])?.pop().flatten())
    }

    /// What differs from the base, whose content `watch` then keeps as the start's.
    pub fn changes(&self, watch: &Watch) -> Result<Vec<Sighting>, String> {
        let listed = self.differing()?;
        let paths: Vec<_> = listed.keys().map(String::as_str).collect();
        let mut changes = Vec::new();
        for ((path, kind), bytes) in listed.iter().zip(git::files_at(&self.root, &self.commit, &paths)?) {
            let before = bytes.as_ref().map(|bytes| kind.hash(bytes));
            if let Some((hash, bytes)) = before.zip(bytes) {
                watch.kept.add(path, hash, &bytes);
            }
            changes.push(Sighting { path: path.clone(), before, after: watch.content_of(path), ..Sighting::default() });
        }
        changes.retain(|change| change.before != change.after);
        Ok(changes)
    }

    /// Each with its kind at the base.
    fn differing(&self) -> Result<std::collections::BTreeMap<String, Kind>, String> {
        // `git diff` refreshes the index, so it gets a copy.
        let scratch = tempfile::tempdir().map_err(|error| format!("no temporary folder could be made: {error}"))?;
        let index = scratch.path().join("index");
        let real = git::own_file(&self.root, "index")?;
        if real.exists() {
            super::copy::copy_file(&real, &index).map_err(|error| format!("git's index cannot be read: {error}"))?;
        }
        let words =
            ["diff", "--raw", "-z", "--no-renames", "--relative", "--ignore-submodules=dirty", &self.commit, "--"];
        let mut diff = git::command(&self.root, &words);
        diff.env("GIT_INDEX_FILE", index);
        let untracked = git::entries(git::command(&self.root, &["ls-files", "-z", "--others", "--exclude-standard"]))?;
        let mut listed: std::collections::BTreeMap<_, _> =
            untracked.into_iter().map(|path| (path, Kind::Plain)).collect();
        for [modes, path] in git::entries(diff)?.as_chunks().0 {
            let kind = match modes.get(1..7) {
                Some("100755") if cfg!(unix) => Kind::Executable,
                Some("120000") => Kind::Link,
                _ => Kind::Plain,
            };
            listed.insert(path.clone(), kind);
        }
        listed.retain(|path, _| !names::under(&self.root, path).symlink_metadata().is_ok_and(|found| found.is_dir()));
        Ok(listed)
    }
}
