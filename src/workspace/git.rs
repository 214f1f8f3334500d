//! Asks git. A repository can configure programs for git to start, so each way to do that is turned off.
//! Only filters run, since a file's content depends on them, and they get no secret.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use super::{WorkspaceError, names};

/// A pipe in place of one of its files would make git wait for ever.
const LONGEST_ANSWER: Duration = Duration::from_secs(60);
const SETTINGS: [&str; 4] =
    ["core.fsmonitor=false", "protocol.allow=never", "safe.directory=*", "core.useReplaceRefs=false"];

pub fn command(folder: &Path, words: &[&str]) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder).args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(words);
    git.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_OPTIONAL_LOCKS", "0"), ("LC_ALL", "C")]);
    for inherited in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        git.env_remove(inherited);
    }
    for secret in crate::redact::secret_variables() {
        // Git refuses to start if one of the settings that this counts is missing.
        if secret.starts_with("GIT_CONFIG_") {
            git.env_remove("GIT_CONFIG_COUNT");
        }
        git.env_remove(secret);
    }
    git
}

/// What it printed, or why it failed.
pub fn answer(git: Command, input: Vec<u8>) -> Result<Vec<u8>, WorkspaceError> {
    let folder = folder_of(&git);
    let Output { status, stdout, stderr } = output(git, input)?;
    if status.success() {
        return Ok(stdout);
    }
    let message = String::from_utf8_lossy(&stderr).lines().next().unwrap_or_default().to_owned();
    Err(WorkspaceError::GitFailed { folder, message })
}

fn folder_of(git: &Command) -> PathBuf {
    git.get_current_dir().map(Path::to_owned).unwrap_or_default()
}

pub fn output(mut git: Command, input: Vec<u8>) -> Result<Output, WorkspaceError> {
    let cannot_run = |cause| WorkspaceError::GitNotRun { cause };
    let mut child =
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(cannot_run)?;
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (send, printed) = std::sync::mpsc::channel();
    let (output, complaint) = std::thread::scope(|scope| {
        scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(&input)));
        scope.spawn(move || send.send(all_of(stdout)));
        let complaint = scope.spawn(move || all_of(stderr));
        let output = printed.recv_timeout(LONGEST_ANSWER).inspect_err(|_| drop(child.kill()));
        (output, complaint.join().unwrap_or_default())
    });
    let status = child.wait().map_err(cannot_run)?;
    let stdout = output.map_err(|_| WorkspaceError::GitSilent { folder: folder_of(&git) })?;
    Ok(Output { status, stdout, stderr: complaint })
}

fn all_of(pipe: Option<impl Read>) -> Vec<u8> {
    let mut bytes = Vec::new();
    pipe.map(|mut pipe| pipe.read_to_end(&mut bytes));
    bytes
}

pub fn line(folder: &Path, words: &[&str]) -> Result<String, WorkspaceError> {
    Ok(names::text_of(answer(command(folder, words), Vec::new())?.trim_ascii_end()))
}

/// The entries of an answer that `-z` was asked for.
pub fn entries(git: Command) -> Result<Vec<String>, WorkspaceError> {
    let output = answer(git, Vec::new())?;
    Ok(output.split(|byte| *byte == 0).filter(|entry| !entry.is_empty()).map(names::text_of).collect())
}

/// Where the repository keeps a file of its own. In a linked worktree that is not under `.git`.
pub fn own_file(folder: &Path, name: &str) -> Result<PathBuf, WorkspaceError> {
    Ok(names::under(folder, &line(folder, &["rev-parse", "--git-path", name])?))
}

pub fn has_hooks(folder: &Path) -> bool {
    let hooks = own_file(folder, "hooks").ok().and_then(|hooks| hooks.read_dir().ok());
    hooks.into_iter().flatten().flatten().any(|hook| hook.path().extension().is_none())
}

/// The content of each file at a commit, or `None` where it has no such file. Paths start at `folder`.
pub fn files_at(folder: &Path, commit: &str, paths: &[&str]) -> Result<Vec<Option<Vec<u8>>>, WorkspaceError> {
    // A line break would start another request.
    let request = |path: &&str| format!("{commit}:./{}\n", path.replace('\n', "/ /"));
    let requests = names::bytes_of(&paths.iter().map(request).collect::<String>()).into_owned();
    let output = answer(command(folder, &["cat-file", "--batch"]), requests)?;
    let mut rest = &output[..];
    let mut next = || {
        let (header, after) = rest.split_at(rest.iter().position(|byte| *byte == b'\n')? + 1);
        rest = after;
        let mut fields = str::from_utf8(header).ok()?.trim_end().rsplit(' ');
        let (content, after) = rest.split_at_checked(fields.next()?.parse().ok()?)?;
        rest = after.get(1..)?;
        (fields.next()? == "blob").then(|| content.to_vec())
    };
    Ok(paths.iter().map(|_| next()).collect())
}

/// As [`files_at`], but as a checkout would write them: with their line endings, and through their filters.
/// Where a filter fails, the file is as git stores it.
pub fn checked_out_at(folder: &Path, commit: &str, paths: &[&str]) -> Result<Vec<Option<Vec<u8>>>, WorkspaceError> {
    let mut files = files_at(folder, commit, paths)?;
    let present: Vec<_> = paths.iter().zip(&files).filter(|(_, file)| file.is_some()).map(|(path, _)| *path).collect();
    if present.is_empty() {
        return Ok(files);
    }
    let index = ScratchIndex::empty(folder)?;
    answer(index.command(&["-c", "core.sparseCheckout=false", "read-tree", commit]), Vec::new())?;
    let tree = index.scratch.path().join("tree");
    let mut checkout = index.command(&["-c", "core.symlinks=false", "checkout-index", "-z", "--stdin"]);
    checkout.arg(format!("--prefix={}/", tree.display()));
    output(checkout, path_list(&present))?;
    let written = names::under(&tree, &line(folder, &["rev-parse", "--show-prefix"])?);
    for (path, file) in paths.iter().zip(&mut files).filter(|(_, file)| file.is_some()) {
        // The folders between may not have been written.
        let location = super::links::join(&written, &names::under(Path::new(""), path));
        if let Ok(bytes) = std::fs::read(location) {
            *file = Some(bytes);
        }
    }
    Ok(files)
}

/// The input that `-z --stdin` takes.
pub fn path_list(paths: &[&str]) -> Vec<u8> {
    names::bytes_of(&(paths.join("\0") + "\0")).into_owned()
}

pub enum Followed {
    File(Vec<u8>),
    /// A link leads out of the repository, to this path from its top.
    Outside(String),
    Nothing,
}

pub fn through_links(top: &Path, commit: &str, path: &str) -> Result<Followed, WorkspaceError> {
    let request = names::bytes_of(&format!("{commit}:{path}\n")).into_owned();
    let output = answer(command(top, &["cat-file", "--batch=%(objecttype)", "--follow-symlinks"]), request)?;
    let mut parts = output.strip_suffix(b"\n").unwrap_or(&output).splitn(2, |byte| *byte == b'\n');
    Ok(match (parts.next(), parts.next()) {
        (Some(b"blob"), Some(bytes)) => Followed::File(bytes.to_vec()),
        (Some(header), Some(target)) if header.starts_with(b"symlink ") => Followed::Outside(names::text_of(target)),
        _ => Followed::Nothing,
    })
}

/// Only its owner can enter it.
pub fn private_folder() -> Result<TempDir, WorkspaceError> {
    let place = std::env::temp_dir();
    super::private::folder_in(&place, "inquest-git-").map_err(WorkspaceError::file("written", &place))
}

/// An index that git may write, as `git diff` does, in place of the repository's.
pub struct ScratchIndex {
    folder: PathBuf,
    scratch: TempDir,
}

impl ScratchIndex {
    fn empty(folder: &Path) -> Result<Self, WorkspaceError> {
        Ok(Self { folder: folder.to_owned(), scratch: private_folder()? })
    }

    pub fn copy_of_real(folder: &Path) -> Result<Self, WorkspaceError> {
        let (index, real) = (Self::empty(folder)?, own_file(folder, "index")?);
        if let Ok(metadata) = real.metadata() {
            // By the index's own time, git knows which files it must read again.
            super::copy::copy_with_time(&real, &metadata, &index.file())
                .map_err(WorkspaceError::file("copied", &real))?;
        }
        Ok(index)
    }

    fn file(&self) -> PathBuf {
        self.scratch.path().join("index")
    }

    pub fn command(&self, words: &[&str]) -> Command {
        // Writing an index starts a hook, and writes the shared part of a split one into the repository.
        let mut git = command(&self.folder, &["-c", "core.hooksPath=/dev/null", "-c", "core.splitIndex=false"]);
        git.args(words).env("GIT_INDEX_FILE", self.file());
        git
    }
}
