//! Asks git. A repository can configure programs for git to start, so each way to do that is turned off.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::names;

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
    git
}

/// What it printed, or why it failed.
pub fn answer(mut git: Command, input: Vec<u8>) -> Result<Vec<u8>, String> {
    let cannot_run = |error: std::io::Error| format!("git could not be run: {error}");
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
    match (child.wait().map_err(cannot_run)?.success(), output) {
        (true, Ok(output)) => Ok(output),
        (_, Err(_)) => Err("git did not answer".into()),
        (false, _) => Err(String::from_utf8_lossy(&complaint).lines().next().unwrap_or_default().to_owned()),
    }
}

fn all_of(pipe: Option<impl Read>) -> Vec<u8> {
    let mut bytes = Vec::new();
    pipe.map(|mut pipe| pipe.read_to_end(&mut bytes));
    bytes
}

pub fn line(folder: &Path, words: &[&str]) -> Result<String, String> {
    Ok(names::text_of(answer(command(folder, words), Vec::new())?.trim_ascii_end()))
}

/// The entries of an answer that `-z` was asked for.
pub fn entries(git: Command) -> Result<Vec<String>, String> {
    let output = answer(git, Vec::new())?;
    Ok(output.split(|byte| *byte == 0).filter(|entry| !entry.is_empty()).map(names::text_of).collect())
}

/// Where the repository keeps a file of its own. In a linked worktree that is not under `.git`.
pub fn own_file(folder: &Path, name: &str) -> Result<PathBuf, String> {
    Ok(names::under(folder, &line(folder, &["rev-parse", "--git-path", name])?))
}

pub fn has_hooks(folder: &Path) -> bool {
    let hooks = own_file(folder, "hooks").ok().and_then(|hooks| hooks.read_dir().ok());
    hooks.into_iter().flatten().flatten().any(|hook| hook.path().extension().is_none())
}

/// The content of each file at a commit, or `None` where it has no such file. Paths start at `folder`.
pub fn files_at(folder: &Path, commit: &str, paths: &[&str]) -> Result<Vec<Option<Vec<u8>>>, String> {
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
