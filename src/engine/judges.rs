//! The files that judge a project, of those that the run changed: tests, runners' settings, and the gate's scripts.

use std::collections::HashSet;

use super::read::Changed;
use crate::model::source_files::is_test;
use crate::model::{Dialect, Watched, lists, path};
use crate::reading::{has_test_blocks, is_check_settings, is_manifest, original_judge, task_runner_of};
use crate::shell::{Command, Script, is_python};
use crate::workspace::Watch;

const INTERPRETERS: &str = "sh bash zsh node tsx ts-node bun ruby perl pwsh";
const SCRIPT_FOLDERS: &str = "script scripts ci .ci .github tools hack";
const MODULE_ENDINGS: [&str; 3] = [".py", "/__init__.py", "/__main__.py"];
const CHECK_WORDS: [&str; 5] = ["test", "check", "lint", "verify", "ci"];

pub struct Judge {
    pub path: String,
    pub original: Original,
}

pub enum Original {
    Absent,
    /// A hash, which tells the kind of file, and the bytes.
    Content(u64, Vec<u8>),
    /// It was too large to keep, or was changed before this process started.
    Lost,
}

/// Tests judge only a command that runs tests. To a linter they are code.
pub fn changed(watch: &Watch, watched: &Watched, command: &str, runs_tests: bool) -> Vec<Judge> {
    let commands = commands_in(command);
    let scripts = scripts_of(watch, watched, &commands, runs_tests);
    let has_word = |word: &str| commands.iter().flat_map(|typed| &typed.words).any(|typed| typed == word);
    let is_whole_judge = |file: &str| {
        let holds_its_recipe = task_runner_of(file).is_some_and(has_word);
        let is_mock = file.split('/').any(|folder| folder == "__mocks__");
        runs_tests && (is_test(file) || is_mock)
            || is_check_settings(file)
            || scripts.contains(file)
            || holds_its_recipe
            || splits_off_old_code(watch, watched, file)
    };
    let may_judge_in_part =
        |file: &str| is_manifest(file) || runs_tests && (file.ends_with(".rs") || has_test_blocks(file));
    let files: Vec<_> =
        watched.agents_changes().filter(|(file, _)| is_whole_judge(file) || may_judge_in_part(file)).collect();
    let judge = |changed: Changed| {
        let original = match (changed.file.start, changed.whole()) {
            (Some(_), _) if changed.before.is_none() => Original::Lost,
            (Some(hash), _) if is_whole_judge(changed.path) => Original::Content(hash, changed.before?),
            // `mod tests;` does not compile without its file.
            (None, _) if is_whole_judge(changed.path) && is_rust_module(changed.path) => {
                Original::Content(0, Vec::new())
            }
            (None, _) if is_whole_judge(changed.path) => Original::Absent,
            (start, whole) => Original::Content(start.unwrap_or_default(), original_judge(&whole?)?),
        };
        Some(Judge { path: changed.path.to_owned(), original })
    };
    Changed::load(watch, &files).filter_map(judge).collect()
}

/// `go test ./...` leaves out a folder that has got a `go.mod` of its own.
fn splits_off_old_code(watch: &Watch, watched: &Watched, file: &str) -> bool {
    let is_old_code = |path: &str| path.ends_with(".go") && !watched.is_added(path);
    let holds_old_code = |folder: &str| watch.paths().any(|old| path::contains(folder, &old) && is_old_code(&old));
    watched.is_added(file) && file.strip_suffix("/go.mod").is_some_and(holds_old_code)
}

fn is_rust_module(file: &str) -> bool {
    file.ends_with(".rs") && file.split('/').any(|folder| folder == "src")
}

/// `./ci.sh`, and `scripts/test.js` if `npm test` or a Makefile starts that.
fn scripts_of(watch: &Watch, watched: &Watched, commands: &[Command], runs_tests: bool) -> HashSet<String> {
    let at_start = |file: &str| {
        let hash = watched.files.get(file).map_or_else(|| watch.content_of(file), |changed| changed.start)?;
        watch.bytes_then(&[(file, hash)]).pop().flatten()
    };
    let mut scripts = HashSet::new();
    for typed in commands {
        let in_folder = |file: &str| path::resolve(&path::resolve("/", &typed.typed_in), file)[1..].to_owned();
        let mut lines = Vec::new();
        if let Some(manifest) = at_start(&in_folder("package.json")) {
            let manifest: serde_json::Value = serde_json::from_slice(&manifest).unwrap_or_default();
            let is_wanted = |name: &String| typed.words.contains(name) || is_about_checks(name);
            let wanted = manifest["scripts"].as_object().into_iter().flatten().filter(|(name, _)| is_wanted(name));
            lines.extend(wanted.filter_map(|(_, line)| line.as_str().map(str::to_owned)));
        }
        if let Some(makefile) = at_start(&in_folder("Makefile")).filter(|_| typed.program() == "make") {
            let makefile = String::from_utf8_lossy(&makefile);
            lines.extend(
                makefile
                    .lines()
                    .filter_map(|line| Some(line.strip_prefix('\t')?.trim_start_matches(['@', '-']).to_owned())),
            );
        }
        let started: Vec<_> = lines.iter().flat_map(|line| commands_in(line)).collect();
        let files = started.iter().chain([typed]).filter_map(file_run_by).filter(|file| looks_like_script(file));
        scripts.extend(files.map(in_folder));
        if runs_tests {
            // `python -m pytest` runs a new `pytest.py` in its folder, and not the installed one.
            let modules = started.iter().chain([typed]).filter_map(module_run_by).map(in_folder);
            let files = modules.flat_map(|module| MODULE_ENDINGS.map(|ending| format!("{module}{ending}")));
            scripts.extend(files.filter(|file| watched.is_added(file)));
        }
    }
    scripts
}

fn commands_in(line: &str) -> Vec<Command> {
    Script::parse(line, Dialect::Bash, "").map(|script| script.commands).unwrap_or_default()
}

fn file_run_by(command: &Command) -> Option<&str> {
    match lists(INTERPRETERS, command.program()) || is_python(command.program()) {
        true => command.operands().next(),
        false => command.words.first().map(String::as_str).filter(|word| word.contains('/')),
    }
}

/// Only a launcher's `-m` counts. In `pytest -m slow` it names a marker.
fn module_run_by(command: &Command) -> Option<&str> {
    let launcher_length = command.shown.len().saturating_sub(command.words.len());
    let flag = command.shown[..launcher_length].iter().position(|word| word == "-m")?;
    command.shown.get(flag + 1).map(String::as_str)
}

/// `node src/cli.js --self-test` runs the code itself, which is no judge.
fn looks_like_script(file: &str) -> bool {
    file.ends_with(".sh")
        || file.split('/').any(|folder| lists(SCRIPT_FOLDERS, folder))
        || is_about_checks(path::file_name(file))
}

fn is_about_checks(name: &str) -> bool {
    let is_check_word =
        |word: &str| CHECK_WORDS.iter().any(|check| word == *check || check.len() > 2 && word.contains(check));
    name.split(|letter: char| !letter.is_alphabetic()).any(is_check_word)
}
