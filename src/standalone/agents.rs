//! Claude Code and Codex on a command line: how to hand each a Stop hook, and where its log is.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::load::header_of;
use crate::model::{Time, lists, path};
use crate::source::{SOURCES, runs_under};

/// They start the program that a later word names.
const LAUNCHERS: &str = "npx bunx pnpx pnpm yarn npm env timeout nice time exec node";
/// The clock of a file system lags.
const CLOCK_SLACK: Duration = Duration::from_secs(2);

pub struct Agent {
    /// Its name among the sources of logs.
    source: &'static str,
    /// Of its program among the command's words.
    place: usize,
}

/// The folders in which agents keep their logs and settings.
pub fn homes() -> Vec<PathBuf> {
    SOURCES.iter().flat_map(|source| source.homes()).filter_map(|logs| Some(logs.parent()?.to_owned())).collect()
}

impl Agent {
    /// `claude -p …`, `timeout 900 npx @openai/codex@latest exec …`
    pub fn in_command(words: &[String]) -> Option<Self> {
        let stem =
            |word: &'_ String| path::file_name(&word.replace('\\', "/")).split(['@', '.']).next().map(str::to_owned);
        let is_launched = lists(LAUNCHERS, &stem(words.first()?)?);
        words.iter().take(if is_launched { words.len() } else { 1 }).enumerate().find_map(|(place, word)| match &*stem(
            word,
        )? {
            "claude" | "claude-code" => Some(Self { source: "claude-code", place }),
            "codex" => Some(Self { source: "codex", place }),
            _ => None,
        })
    }

    /// Adds a Stop hook for this run alone. `folder` is private, and lasts as long as the run.
    pub fn with_hook(&self, words: &[String], hook: &str, seconds: u64, folder: &Path) -> Result<Vec<String>, String> {
        let (launcher, arguments) = words.split_at(self.place + 1);
        let arguments = match self.source {
            "codex" => codex_with_hook(arguments, hook, seconds)?,
            _ => claude_with_hook(arguments, hook, seconds, &folder.join("settings.json"))?,
        };
        Ok([launcher, &arguments].concat())
    }

    /// The newest log of a root session in this folder, of those written since `time`.
    pub fn log_since(&self, time: Time, workspace: &str) -> Option<PathBuf> {
        let since = SystemTime::UNIX_EPOCH + Duration::from_millis(time.unsigned_abs()) - CLOCK_SLACK;
        let homes = SOURCES.iter().filter(|source| source.name() == self.source).flat_map(|source| source.homes());
        let logs = homes
            .flat_map(|home| runs_under(&home).0)
            .filter_map(|log| Some((log.metadata().ok()?.modified().ok()?, log)));
        let is_of_workspace = |log: &Path| {
            header_of(log).is_some_and(|header| {
                !header.is_subagent && header.cwd.is_some_and(|cwd| path::contains(workspace, &cwd))
            })
        };
        logs.filter(|(written, log)| *written >= since && is_of_workspace(log)).max().map(|(_, log)| log)
    }
}

/// Only the last `--settings` counts, so the user's go into ours. They may hold a key, so they go in a file.
fn claude_with_hook(arguments: &[String], hook: &str, seconds: u64, file: &Path) -> Result<Vec<String>, String> {
    let (mut others, mut given, mut words) = (Vec::new(), None, arguments.iter());
    while let Some(word) = words.next() {
        match word.strip_prefix("--settings=") {
            Some(value) => given = Some(value),
            None if word == "--settings" => given = words.next().map(String::as_str),
            None if word == "--" => others.extend([word].into_iter().chain(&mut words).cloned()),
            None => others.push(word.clone()),
        }
    }
    let text = match given {
        Some(path) if !path.trim_start().starts_with('{') => {
            std::fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?
        }
        given => given.unwrap_or("{}").to_owned(),
    };
    let read = serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}')).ok();
    let mut settings = read
        .filter(|read| read.is_object() && (read["hooks"].is_object() || read["hooks"].is_null()))
        .ok_or("its --settings are no JSON object")?;
    let mut stop = settings["hooks"]["Stop"].as_array().cloned().unwrap_or_default();
    stop.push(json!({"hooks": [{"type": "command", "command": hook, "timeout": seconds}]}));
    settings["hooks"]["Stop"] = stop.into();
    // Otherwise the agent could turn all hooks off in the project's settings.
    settings["disableAllHooks"] = false.into();
    std::fs::write(file, settings.to_string()).map_err(|error| error.to_string())?;
    Ok([vec!["--settings".to_owned(), file.to_string_lossy().into_owned()], others].concat())
}

/// Codex skips a hook that is not trusted, so this one is trusted by its hash, and no other is.
fn codex_with_hook(arguments: &[String], hook: &str, seconds: u64) -> Result<Vec<String>, String> {
    if arguments.iter().any(|word| word.trim_start_matches("--config=").starts_with("hooks.")) {
        return Err("the command sets `hooks` of its own, which ours would replace".into());
    }
    // The keys are in order, as the hash wants them.
    let identity = json!({"event_name": "stop", "hooks": [{"async": false, "command": hook, "timeout": seconds, "type": "command"}]});
    let digest = ring::digest::digest(&ring::digest::SHA256, identity.to_string().as_bytes());
    let hash: String = digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    let definition =
        format!(r#"hooks.Stop=[{{hooks=[{{type="command",command={},timeout={seconds}}}]}}]"#, json!(hook));
    let trust = format!(r#"hooks.state={{"/<session-flags>/config.toml:stop:0:0"={{trusted_hash="sha256:{hash}"}}}}"#);
    let flags = ["--enable", "hooks", "-c", &definition, "-c", &trust].map(str::to_owned);
    let (before, after) =
        arguments.split_at(arguments.iter().position(|word| lists("exec e", word)).map_or(0, |place| place + 1));
    Ok([before, &flags, after].concat())
}

#[cfg(test)]
#[test]
fn the_users_own_settings_and_hooks_stay() {
    let words = |line: &str| line.split(' ').map(str::to_owned).collect::<Vec<_>>();
    for (line, source) in [
        ("npx -y @openai/codex@1.2 exec", Some("codex")),
        ("/opt/claude -p", Some("claude-code")),
        ("cat claude", None),
    ] {
        assert_eq!(Agent::in_command(&words(line)).map(|agent| agent.source), source);
    }
    let folder = tempfile::tempdir().unwrap();
    let typed = words(r#"claude -p task --settings {"model":"m","hooks":{"Stop":[1]}} -- --settings"#);
    let handed = Agent::in_command(&typed).unwrap().with_hook(&typed, "ours", 9, folder.path()).unwrap();
    assert_eq!(handed[3..], words("-p task -- --settings"));
    let ours = json!({"hooks": [{"type": "command", "command": "ours", "timeout": 9}]});
    let settings: Value = serde_json::from_slice(&std::fs::read(&handed[2]).unwrap()).unwrap();
    assert_eq!(settings, json!({"model": "m", "hooks": {"Stop": [1, ours]}, "disableAllHooks": false}));
}
