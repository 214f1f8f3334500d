//! The private folder that holds one run's scripts and what they write.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::settings::Settings;

const SCRIPTS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/roll_scripts.rs"));
/// The scripts know their own entries in a variable by this.
const PREFIX: &str = ".inquest-roll-";
const LOCK: &str = "lock";

pub struct Scratch {
    /// Held for as long as the run lives. It comes first, so that it is closed before its folder is removed.
    _lock: File,
    top: TempDir,
    root: PathBuf,
}

impl Scratch {
    pub fn create(folder: &Path, writable: &Path) -> io::Result<Self> {
        let writable = std::path::absolute(writable)?;
        let git_folder = writable.join(".git");
        let is_in_project = folder.starts_with(&writable) && git_folder.is_dir();
        let parent = if is_in_project { git_folder } else { writable };
        remove_abandoned(&parent);

        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let top = builder.prefix(PREFIX).tempdir_in(parent)?;
        let mut lock = File::create(top.path().join(LOCK))?;
        // On a file system with no locks, the file stays empty and so is never taken for abandoned.
        if lock.lock().is_ok() {
            lock.write_all(b"locked\n")?;
        }
        fs::write(top.path().join(".gitignore"), "*\n")?;

        // Linters, coverage and the search for tests all pass over a folder of this name.
        let root = top.path().join("node_modules");
        for part in ["bin", "records"] {
            fs::create_dir_all(root.join(part))?;
        }
        for (name, text) in SCRIPTS {
            let file = root.join(name);
            fs::create_dir_all(file.parent().unwrap_or(&root))?;
            // A checkout on Windows may have given them line ends that bash does not take.
            fs::write(file, text.replace("\r\n", "\n"))?;
        }
        Ok(Self { _lock: lock, top, root })
    }

    pub fn root_as_text(&self) -> String {
        with_forward_slashes(&self.root)
    }

    pub fn id(&self) -> &str {
        let name = self.top.path().file_name().and_then(OsStr::to_str);
        name.unwrap_or_default().trim_start_matches(PREFIX)
    }

    /// A program that is not installed gets no shim, since `command -v go` must go on failing.
    pub fn write_shims(&self, settings: &Settings, folder: &Path, search_path: &OsStr) -> io::Result<()> {
        // They are bash scripts, which few programs on Windows could start.
        if cfg!(windows) || settings.no_shims_beside.iter().any(|name| folder.join(name).exists()) {
            return Ok(());
        }
        let Some(bash) = find_program("bash", search_path) else { return Ok(()) };
        let bash = with_forward_slashes(&bash);
        // A `#!` line cannot quote. `-p` keeps out the caller's `BASH_ENV` and `SHELLOPTS`.
        let interpreter = if bash.contains(' ') { "/bin/bash" } else { &bash };
        let root = self.root_as_text().replace('\'', r"'\''");
        for (script, programs) in &settings.shims {
            for program in programs.iter().filter(|program| find_program(program, search_path).is_some()) {
                let mut options = File::options();
                #[cfg(unix)]
                std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o700);
                let mut shim = options.write(true).create_new(true).open(self.root.join("bin").join(program))?;
                writeln!(shim, "#!{interpreter} -p\nscratch='{root}' program={program}\n. \"$scratch/{script}\"")?;
            }
        }
        Ok(())
    }

    /// Each call of a runner takes the first free number, so these are in the order in which the calls began.
    pub fn record_files(&self) -> impl Iterator<Item = PathBuf> {
        (0..).map(|number: u32| self.root.join("records").join(number.to_string())).take_while(|file| file.is_file())
    }
}

pub fn with_forward_slashes(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { text.trim_start_matches(r"\\?\").replace('\\', "/") } else { text.into_owned() }
}

pub fn find_program(name: &str, search_path: &OsStr) -> Option<PathBuf> {
    let folders = std::env::split_paths(search_path).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(name)).find(|file| file.is_file())
}

/// Removes what killed runs left. A lock file has content only once it was locked, so a run that is starting is safe.
fn remove_abandoned(parent: &Path) {
    for entry in parent.read_dir().into_iter().flatten().flatten() {
        if !entry.file_name().to_string_lossy().starts_with(PREFIX) {
            continue;
        }
        let lock = entry.path().join(LOCK);
        let was_locked = lock.symlink_metadata().is_ok_and(|about| about.is_file() && about.len() > 0);
        if was_locked && File::open(lock).is_ok_and(|lock| lock.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
