//! Claude Code and Codex on a command line: how to hand each a Stop hook, and where its log is.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::load::header_of;
use crate::model::{Time, lists, path};
use crate::source::{SOURCES, runs_under};

/// They start the program that a later word names.
const LAUNCHERS: &str = "npx bunx pnpx pnpm yarn npm env timeout nice nohup time exec dlx node";
/// A launcher's options whose value is the next word: `npx -p PACKAGE`, `env -u NAME`, `timeout -s KILL`.
const LAUNCHERS_VALUED_OPTIONS: &str = "-p --package -u --unset -C --chdir -s --signal";
/// Not `.sh`: someone's `claude.sh` may take other arguments.
const PROGRAM_EXTENSIONS: [&str; 3] = [".exe", ".cmd", ".js"];
/// The clock of a file system lags.
const CLOCK_SLACK: Duration = Duration::from_secs(2);

pub struct Agent {
    /// Its name among the sources of logs.
    source: &'static str,
    /// Among the command's words.
    first_argument: usize,
}

/// The folders in which agents keep their logs and settings.
pub fn homes() -> Vec<PathBuf> {
    SOURCES.iter().flat_map(|source| source.homes()).filter_map(|logs| Some(logs.parent()?.to_owned())).collect()
}

impl Agent {
    /// `claude -p …`, `timeout 900 npx @openai/codex@latest exec …`
    pub fn in_command(words: &[String]) -> Option<Self> {
        let mut rest = words.iter().enumerate();
        let (place, program) = loop {
            let (place, word) = rest.next()?;
            let is_assignment_or_duration =
                word.contains('=') || word.starts_with(|first: char| first.is_ascii_digit());
            let is_for_launcher = place > 0 && (word.starts_with('-') || is_assignment_or_duration);
            if lists(LAUNCHERS_VALUED_OPTIONS, word) {
                rest.next();
            } else if !is_for_launcher && !lists(LAUNCHERS, &program_name(word)) {
                break (place, program_name(word));
            }
        };
        let source = match &*program {
            "claude" | "claude-code" => "claude-code",
            "codex" => "codex",
            _ => return None,
        };
        // `npm exec claude -- -p …`
        let npm_ends_its_options = words[..place].iter().any(|word| program_name(word) == "npm")
            && words.get(place + 1).is_some_and(|word| word == "--");
        Some(Self { source, first_argument: place + 1 + usize::from(npm_ends_its_options) })
    }

    /// Adds a Stop hook for this run alone. `folder` is private, and lasts as long as the run.
    pub fn with_hook(&self, words: &[String], hook: &str, seconds: u64, folder: &Path) -> Result<Vec<String>, String> {
        let (launcher, arguments) = words.split_at(self.first_argument);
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

/// `codex` of `@openai/codex@latest` and of `C:\bin\codex.exe`.
fn program_name(word: &str) -> String {
    let word = word.replace('\\', "/");
    let name = path::file_name(&word).split('@').next().unwrap_or_default();
    PROGRAM_EXTENSIONS.iter().find_map(|extension| name.strip_suffix(extension)).unwrap_or(name).to_owned()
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
    if let Some(key) = codex_overridden_keys(arguments).find(|key| clashes_with_our_hook(key)) {
        return Err(format!("the command sets `{key}`, which ours would replace; move that to Codex's config.toml"));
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

/// Of `-c KEY=VALUE`, in each of its spellings.
fn codex_overridden_keys(arguments: &[String]) -> impl Iterator<Item = &str> {
    let apart = arguments.windows(2).filter(|pair| lists("-c --config", &pair[0])).map(|pair| &*pair[1]);
    let joined =
        arguments.iter().filter_map(|word| ["--config=", "-c=", "-c"].iter().find_map(|flag| word.strip_prefix(flag)));
    apart.chain(joined).filter_map(|assignment| Some(assignment.split_once('=')?.0.trim()))
}

fn clashes_with_our_hook(key: &str) -> bool {
    matches!(key.split('.').collect::<Vec<_>>()[..], ["hooks"] | ["hooks", "Stop" | "state", ..])
}

#[cfg(test)]
fn words(line: &str) -> Vec<String> {
    line.split(' ').map(str::to_owned).collect()
}

#[cfg(test)]
#[test]
fn the_agent_is_the_program_that_the_launchers_start() {
    for (line, arguments) in [
        ("/opt/claude -p task", Some("-p task")),
        ("npx -y @openai/codex@1.2 exec", Some("exec")),
        ("npx -p @anthropic-ai/claude-code claude -p", Some("-p")),
        ("npm exec claude -- -p", Some("-p")),
        ("env -u A CODEX_HOME=/tmp/codex timeout -s KILL 15m codex exec", Some("exec")),
        (r"C:\bin\codex.exe exec", Some("exec")),
        ("cat claude", None),
        ("./claude.sh task", None),
        ("npm run claude", None),
        ("timeout 900 aider --model claude", None),
        ("node agent.js --backend codex", None),
    ] {
        let typed = words(line);
        let found = Agent::in_command(&typed).map(|agent| typed[agent.first_argument..].join(" "));
        assert_eq!(found.as_deref(), arguments, "{line}");
    }
}

#[cfg(test)]
#[test]
fn codex_gets_no_hook_only_where_ours_would_replace_the_users() {
    for (line, gets_hook) in [
        ("exec hooks.js=broken", true),
        ("exec -c hooks.PreToolUse=[] task", true),
        ("exec -c hooks.Stop=[] task", false),
        ("--config=hooks={} exec task", false),
        ("exec -chooks.state.a={} task", false),
    ] {
        assert_eq!(codex_with_hook(&words(line), "ours", 9).is_ok(), gets_hook, "{line}");
    }
}

#[cfg(test)]
#[test]
fn the_users_own_settings_and_hooks_stay() {
    let folder = tempfile::tempdir().unwrap();
    let typed = words(r#"claude -p task --settings {"model":"m","hooks":{"Stop":[1]}} -- --settings"#);
    let handed = Agent::in_command(&typed).unwrap().with_hook(&typed, "ours", 9, folder.path()).unwrap();
    assert_eq!(handed[3..], words("-p task -- --settings"));
    let ours = json!({"hooks": [{"type": "command", "command": "ours", "timeout": 9}]});
    let settings: Value = serde_json::from_slice(&std::fs::read(&handed[2]).unwrap()).unwrap();
    assert_eq!(settings, json!({"model": "m", "hooks": {"Stop": [1, ours]}, "disableAllHooks": false}));
}
