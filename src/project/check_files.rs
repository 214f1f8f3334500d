//! The files that the project's checks start, or load with the tests, whatever those files are called.

use std::collections::HashSet;

use super::layout::folder_of;
use super::{ChangedPath, Workspace};
use crate::model::source_files::{PATHS, is_program, is_runner_config};
use crate::model::{Dialect, lists, path};
use crate::reading::{build_file, decode, loaded_set_up, manifest};
use crate::shell::{Command, Script, is_python};

#[derive(Default)]
pub struct CheckFiles {
    started: HashSet<String>,
    /// Settings may leave out the extension.
    loaded: HashSet<String>,
}

impl CheckFiles {
    /// From the gate's commands, and from the settings and scripts in the folders around the changed files.
    pub fn find(changed: &[ChangedPath], workspace: &Workspace, commands: &[String]) -> Self {
        let mut found = Self::default();
        commands.iter().for_each(|line| found.add_command("", line));
        let around = |file: &ChangedPath<'_>| -> Vec<String> {
            file.path.match_indices('/').map(|(end, _)| file.path[..end].to_owned()).collect()
        };
        let folders: HashSet<_> = changed.iter().flat_map(around).chain([String::new()]).collect();
        let is_near = |file: &&String| folders.contains(folder_of(file));
        let mut manifests_at_start = String::new();
        for settings in workspace.paths.iter().filter(is_near).filter(|file| is_runner_config(file)) {
            let before = changed.iter().find(|file| file.path == settings).and_then(|file| file.content?.before);
            let now = (workspace.read)(settings);
            let texts: Vec<_> = before.into_iter().chain(now.as_deref()).map(decode).collect();
            texts.iter().for_each(|text| found.add_settings(settings, text));
            if let Some(oldest) = texts.first().filter(|_| manifest(settings).is_some()) {
                manifests_at_start += &split_scripts(settings, oldest).1;
            }
        }
        // What a manifest named outside its scripts, as its `bin`, is the product. A new mention does not count.
        found.started.retain(|file| !is_program(file) || !manifests_at_start.contains(path::file_name(file)));
        found
    }

    fn add_settings(&mut self, file: &str, text: &str) {
        // `"start": "node -r ./tracing.js"` says nothing of the tests.
        let (scripts, other_text) = split_scripts(file, text);
        let recipes = build_file(file).map(|known| known.check_commands(text)).unwrap_or_default();
        for (name, line) in scripts {
            if is_named_as_check(name.trim_start_matches("pre").trim_start_matches("post")) {
                self.add_command(folder_of(file), &line);
            }
        }
        recipes.iter().for_each(|line| self.add_command(folder_of(file), line));
        if !build_file(file).is_some_and(|known| known.holds_recipes) {
            self.add_loaded(folder_of(file), &other_text);
        }
    }

    fn add_command(&mut self, folder: &str, line: &str) {
        self.add_loaded(folder, line);
        for command in Script::parse(line, Dialect::Bash, "").into_iter().flat_map(|script| script.commands) {
            let typed_in = path::resolve(&format!("/{folder}"), &command.typed_in);
            self.started.extend(file_started_by(&command).and_then(|file| in_workspace(&typed_in, file)));
        }
    }

    fn add_loaded(&mut self, folder: &str, text: &str) {
        self.loaded.extend(loaded_set_up(text).filter_map(|file| in_workspace(&format!("/{folder}"), file)));
    }

    pub fn starts(&self, file: &str) -> bool {
        self.started.contains(file)
    }

    pub fn loads(&self, file: &str) -> bool {
        self.loaded.contains(file) || file.rsplit_once('.').is_some_and(|(module, _)| self.loaded.contains(module))
    }
}

/// A file's scripts by name, and the rest of its text.
fn split_scripts(file: &str, text: &str) -> (Vec<(String, String)>, String) {
    manifest(file).and_then(|known| known.split_commands(text)).unwrap_or_else(|| (Vec::new(), text.to_owned()))
}

/// `folder` starts with a slash, which stands for the workspace.
fn in_workspace(folder: &str, file: &str) -> Option<String> {
    path::resolve(folder, file).strip_prefix('/').map(str::to_owned)
}

/// `ci.sh`, `run-tests.py`, but not `checkout.js`.
pub fn is_named_as_check(file: &str) -> bool {
    path::file_name(file)
        .split(|letter: char| !letter.is_alphabetic())
        .any(|word| lists(&PATHS.words.check_words, word))
}

fn file_started_by(command: &Command) -> Option<&str> {
    match lists(&PATHS.words.interpreters, command.program()) || is_python(command.program()) {
        true => command.operands().next(),
        false => command.words.first().map(String::as_str).filter(|word| word.contains('/')),
    }
}
