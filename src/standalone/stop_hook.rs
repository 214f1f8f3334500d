//! The Stop hook of Claude Code and Codex: what it is told, and a pair of pipes that brings that to a wrapping `run`.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::json;
use tempfile::TempDir;

use crate::model::Session;

const MAX_INPUT_BYTES: u64 = 16 << 20;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Stop {
    pub session_id: String,
    pub transcript_path: Option<PathBuf>,
    /// Some hook has sent the agent back in this turn.
    pub stop_hook_active: bool,
    permission_mode: Option<String>,
    background_tasks: Vec<Task>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Task {
    status: String,
}

impl Stop {
    pub fn read(input: impl Read) -> serde_json::Result<Self> {
        serde_json::from_reader(io::BufReader::new(input.take(MAX_INPUT_BYTES)))
    }

    /// An agent that waits for background work stops again when that has ended.
    pub fn is_not_the_end(&self) -> bool {
        let awaits_task = self.background_tasks.iter().any(|task| matches!(&*task.status, "running" | "pending"));
        awaits_task || self.permission_mode.as_deref() == Some("plan")
    }

    pub fn block(reason: &str) -> String {
        format!("{}\n", json!({"decision": "block", "reason": reason}))
    }
}

/// An agent that waited for background work goes on in a turn that only a notice began. It was not judged when it
/// began to wait, so all since the person's prompt counts as one turn, with one count of send-backs.
pub fn join_turns_since_prompt(root: &mut Session) {
    if let Some(prompted) = root.turns.iter().rposition(|turn| turn.prompted)
        && let Some(last) = root.turns.split_off(prompted + 1).pop()
    {
        root.turns[prompted].end = last.end;
    }
}

/// Where a sandbox does not let an agent write, as Codex's does in the temporary folder.
pub fn state_folder() -> io::Result<PathBuf> {
    let folder = crate::source::home("XDG_STATE_HOME", ".local/state").join("dsh-inquest");
    fs::create_dir_all(&folder).map(|()| folder)
}

/// The hook is two `cat`s, so it depends on no file that the agent could edit.
pub struct Pipes(TempDir);

impl Pipes {
    pub fn make() -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let pipes = Self(builder.prefix("run-").tempdir_in(state_folder()?)?);
        match std::process::Command::new("mkfifo").args([pipes.questions(), pipes.answers()]).status()?.success() {
            true => Ok(pipes),
            false => Err(io::Error::other("no named pipe could be made")),
        }
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    fn questions(&self) -> PathBuf {
        self.folder().join("questions")
    }

    fn answers(&self) -> PathBuf {
        self.folder().join("answers")
    }

    /// With nobody at the other end it would wait for ever, so it first sees that this process is there.
    pub fn command(&self) -> String {
        let quoted = |pipe: PathBuf| format!("'{}'", pipe.to_string_lossy().replace('\'', r"'\''"));
        format!(
            "kill -0 {} && cat > {} && cat {}",
            std::process::id(),
            quoted(self.questions()),
            quoted(self.answers())
        )
    }

    /// Hands each stop to `take`, on a thread that ends with this process.
    pub fn listen(&self, take: impl Fn(Stop) + Send + 'static) {
        let questions = self.questions();
        std::thread::spawn(move || {
            while let Ok(pipe) = fs::File::open(&questions) {
                take(Stop::read(pipe).unwrap_or_default());
            }
        });
    }

    /// On a thread, since the hook may have been killed meanwhile.
    pub fn answer(&self, text: String) {
        let answers = self.answers();
        std::thread::spawn(move || fs::File::options().write(true).open(answers)?.write_all(text.as_bytes()));
    }
}
