//! A copy of the workspace to run commands in. It borrows the installed packages, and is removed when it is dropped.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::content::Kind;
use super::visibility::repository_of;
use super::walk::Folder;
use super::{Watch, git, names};
use crate::model::lists;

/// An ignored folder with more than this is linked, not copied.
const MAX_COPIED_ENTRIES: usize = 5000;
const MAX_COPIED_BYTES: u64 = 200 << 20;
/// They hold the workspace's own paths, or results that would be taken for the copy's.
const CACHES: &str =
    ".git __pycache__ .pytest_cache .mypy_cache .ruff_cache .eslintcache .cache .vite .vite-temp .vitest .turbo .nx";

/// A file that the copy is to have otherwise than the workspace.
#[derive(Clone, Debug, PartialEq)]
pub struct Swap {
    pub path: String,
    /// A hash of the watch's, which only tells the kind of file, and the bytes. `None` removes it.
    pub content: Option<(u64, Vec<u8>)>,
}

pub struct Copy {
    /// What a sandbox must let a command write.
    pub top: TempDir,
    /// The workspace's counterpart.
    pub root: PathBuf,
    source: PathBuf,
}

impl Copy {
    pub fn of(watch: &Watch) -> io::Result<Self> {
        let top = tempfile::Builder::new().prefix("inquest-copy-").tempdir_in(std::env::temp_dir().canonicalize()?)?;
        let repository = repository_of(&watch.root);
        // Tools take a project's name from its folder's.
        let outermost = repository.unwrap_or(&watch.root);
        let mirror = top.path().join(outermost.file_name().unwrap_or("workspace".as_ref()));
        let root = mirror.join(watch.root.strip_prefix(outermost).unwrap_or(Path::new("")));
        let copy = Self { top, root: root.components().collect(), source: watch.root.clone() };
        if let Some(repository) = repository {
            lend_history(repository, &mirror);
        }
        fs::create_dir_all(&copy.root)?;
        // A package of a monorepo may need what lies beside and above it.
        let above = watch.root.ancestors().zip(copy.root.ancestors()).skip(1);
        for (real, mirrored) in above.take_while(|(real, _)| real.starts_with(outermost)) {
            for entry in real.read_dir()?.flatten().filter(|entry| !mirrored.join(entry.file_name()).exists()) {
                link(&entry.path(), &mirrored.join(entry.file_name()))?;
            }
        }
        watch.index[0].all().try_for_each(|folder| copy.add_folder(folder))?;
        Ok(copy)
    }

    /// The workspace's counterpart.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// What a sandbox must let a command write.
    pub fn top(&self) -> &Path {
        self.top.path()
    }

    /// Makes the copy what the workspace is now but for these files, whatever earlier runs did to it.
    pub fn arrange(&mut self, _: &Watch, swaps: &[Swap]) -> io::Result<()> {
        swaps
            .iter()
            .try_for_each(|swap| self.put(&swap.path, swap.content.as_ref().map(|(hash, bytes)| (*hash, &bytes[..]))))
    }

    pub fn command(&self, command: &str) -> String {
        moved_to(&self.root, command, &self.source.to_string_lossy())
    }

    pub fn variables(&self) -> BTreeMap<String, String> {
        variables_for(&self.root).into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }

    /// A command's output, with the workspace's paths in place of the copy's.
    pub fn as_in_workspace(&self, output: &str) -> String {
        output.replace(&*self.root.to_string_lossy(), &self.source.to_string_lossy())
    }

    /// What was too large to copy, by its path in the repository.
    pub fn left_out(&self) -> &[String] {
        &[]
    }

    /// Makes a file what it was, or with `None` removes it.
    pub fn put(&self, path: &str, content: Option<(u64, &[u8])>) -> io::Result<()> {
        let location = names::under(&self.root, path);
        // A link in place of one of its folders would lead the write out of the copy.
        for folder in
            location.ancestors().skip(1).take_while(|folder| *folder != self.root).collect::<Vec<_>>().iter().rev()
        {
            if folder.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
                fs::remove_file(folder)?;
            }
        }
        match location.symlink_metadata() {
            Ok(found) if found.is_dir() => fs::remove_dir_all(&location)?,
            Ok(_) => fs::remove_file(&location)?,
            Err(_) => {}
        }
        let Some((hash, bytes)) = content else { return Ok(()) };
        fs::create_dir_all(location.parent().unwrap_or(&self.root))?;
        match Kind::of(hash) {
            Kind::Link => link(&names::under(Path::new(""), &names::text_of(bytes)), &location),
            Kind::Plain => fs::write(&location, bytes),
            Kind::Executable => fs::write(&location, bytes).and_then(|()| make_executable(&location)),
        }
    }

    fn add_folder(&self, folder: &Folder) -> io::Result<()> {
        let (from, to) = (names::under(&self.source, &folder.path), names::under(&self.root, &folder.path));
        fs::create_dir_all(&to)?;
        let watched: HashSet<_> = folder.folders.iter().map(|inner| names::under(&self.source, &inner.path)).collect();
        let Ok(entries) = from.read_dir() else { return Ok(()) };
        for entry in entries.flatten().filter(|entry| !watched.contains(&entry.path())) {
            let (name, target) = (entry.file_name(), to.join(entry.file_name()));
            if lists(CACHES, &name.to_string_lossy()) {
                continue;
            } else if !entry.file_type()?.is_dir() {
                self.add_entry(&entry, &target)?;
            } else if name == "node_modules" {
                self.add_packages(&entry.path(), &target)?;
            } else {
                self.add_ignored_folder(&entry.path(), &target)?;
            }
        }
        Ok(())
    }

    /// A link to one of the workspace's own packages must lead to the copy's.
    fn add_packages(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::create_dir(to)?;
        for entry in from.read_dir()?.flatten() {
            let (name, target) = (entry.file_name().to_string_lossy().into_owned(), to.join(entry.file_name()));
            match entry.file_type()?.is_dir() {
                _ if lists(CACHES, &name) => {}
                true if name.starts_with('@') || name == ".bin" => self.add_packages(&entry.path(), &target)?,
                true => link(&entry.path(), &target)?,
                false => self.add_entry(&entry, &target)?,
            }
        }
        Ok(())
    }

    fn add_ignored_folder(&self, from: &Path, to: &Path) -> io::Result<()> {
        let is_environment = from.join("pyvenv.cfg").exists() || from.join("conda-meta").exists();
        // Cargo's `target`, CMake's `build`: shared with the copy, the workspace's next build would take the copy's for its own.
        let is_build_cache =
            !is_environment && ["CACHEDIR.TAG", "CMakeCache.txt"].iter().any(|mark| from.join(mark).exists());
        match is_build_cache {
            true => Ok(()),
            false if is_environment || self.source.starts_with(from) || is_large(from) => link(from, to),
            false => self.add_all(from, to),
        }
    }

    fn add_all(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::create_dir(to)?;
        from.read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .try_for_each(|entry| self.add_entry(&entry, &to.join(entry.file_name())))
    }

    fn add_entry(&self, entry: &fs::DirEntry, to: &Path) -> io::Result<()> {
        let (from, kind) = (entry.path(), entry.file_type()?);
        if kind.is_dir() {
            self.add_all(&from, to)
        } else if kind.is_symlink() {
            let named = from.parent().unwrap_or(&self.source).join(from.read_link()?);
            let real = from.canonicalize().unwrap_or(named);
            let within = self
                .source
                .canonicalize()
                .ok()
                .and_then(|source| Some(self.root.join(real.strip_prefix(source).ok()?)));
            link(&within.unwrap_or(real), to)
        } else if kind.is_file() {
            copy_file(&from, to).or_else(|error| match error.kind() {
                io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied => Ok(()),
                _ => Err(error),
            })
        } else {
            Ok(())
        }
    }
}

/// It keeps the time, by which build tools tell what is up to date.
pub(super) fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    let mut source = fs::File::open(from)?;
    let (metadata, mut target) = (source.metadata()?, fs::File::create_new(to)?);
    io::copy(&mut source, &mut target)?;
    target.set_modified(metadata.modified()?)?;
    target.set_permissions(metadata.permissions())
}

fn is_large(folder: &Path) -> bool {
    let (mut left, mut entries, mut bytes) = (vec![folder.to_owned()], 0, 0);
    while let Some(next) = left.pop() {
        for entry in next.read_dir().into_iter().flatten().flatten() {
            let Ok(metadata) = entry.metadata() else { continue };
            (entries, bytes) = (entries + 1, bytes + metadata.len());
            if entries > MAX_COPIED_ENTRIES || bytes > MAX_COPIED_BYTES {
                return true;
            }
            left.extend(metadata.is_dir().then(|| entry.path()));
        }
    }
    false
}

/// Tests may ask git for a version or for the top folder. The copy gets a repository of its own on the same objects;
/// if that fails, only such tests notice.
fn lend_history(repository: &Path, mirror: &Path) {
    let words =
        ["-c", "protocol.file.allow=always", "clone", "--quiet", "--shared", "--no-checkout", "--template=", "."];
    let mut clone = git::command(repository, &words);
    clone.arg(mirror);
    if git::answer(clone, Vec::new()).is_ok() {
        let _ = git::line(mirror, &["read-tree", "HEAD"]);
    }
}

#[cfg(unix)]
fn link(target: &Path, location: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, location)
}

#[cfg(windows)]
fn link(target: &Path, location: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if target.is_file() { symlink_file(target, location) } else { symlink_dir(target, location) }
}

#[cfg(unix)]
fn make_executable(file: &Path) -> io::Result<()> {
    fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o755))
}

#[cfg(windows)]
fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}

/// `cd /srv/app/web && npm test` must not leave the copy. The workspace's own installed programs are linked there.
fn moved_to(copy: &Path, command: &str, workspace: &str) -> String {
    let pattern = regex::Regex::new(&format!(r#"(^|[\s"'=]){}($|[/\s"';&])"#, regex::escape(workspace)));
    let moved = |found: &regex::Captures| format!("{}{}{}", &found[1], copy.display(), &found[2]);
    pattern.map_or(command.to_owned(), |pattern| pattern.replace_all(command, moved).into_owned())
}

fn variables_for(copy: &Path) -> BTreeMap<&'static str, String> {
    // These would install into the workspace's packages, which the copy only borrows.
    let no_install = [
        ("UV_NO_SYNC", "1"),
        ("npm_config_verify_deps_before_run", "false"),
        ("pnpm_config_verify_deps_before_run", "false"),
    ];
    let mut variables: BTreeMap<_, _> = no_install.into_iter().map(|(name, value)| (name, value.to_owned())).collect();
    // `pip install -e` leads imports to the workspace, and so to any tests inside the package.
    if ["pyproject.toml", "setup.py"].iter().any(|manifest| copy.join(manifest).exists()) {
        let is_src_layout = copy.join("src").is_dir() && !copy.join("src/__init__.py").exists();
        let inherited = std::env::var_os("PYTHONPATH");
        let first = if is_src_layout { copy.join("src") } else { copy.to_owned() };
        let folders = std::env::join_paths([first].into_iter().chain(inherited.iter().flat_map(std::env::split_paths)));
        variables.extend(folders.map(|folders| ("PYTHONPATH", folders.to_string_lossy().into_owned())));
    }
    // Cargo would take the copy's build for the workspace's.
    if std::env::var_os("CARGO_TARGET_DIR").is_some() {
        variables.insert("CARGO_TARGET_DIR", copy.join("target").to_string_lossy().into_owned());
    }
    variables
}
