//! The files that a command line plainly edits.

use super::line::Line;
use super::view::View;
use super::{git, inline};
use crate::model::EditAction::{self, AddWorktree, Change, MakeFolder, Remove, Run, Stash, Unstash, Write};
use crate::model::source_files::{holds_code, is_project_file, is_prose, is_source};
use crate::model::{ShellEdit, lists, path};
use crate::runners::{Printed, Recognised, Runner, catalog};
use crate::shell::flow::Fate;
use crate::shell::programs::edits_in_place;
use crate::shell::{Command, Script};

/// A path as the command names it. The empty one stands for files in its folder that it does not name.
pub type Edit = (String, EditAction);

pub fn of_line(
    line: &Line,
    recognised: &[Recognised],
    scripts: &mut inline::Remembered,
    branch: &git::Branch,
) -> Vec<ShellEdit> {
    let mut edits = Vec::new();
    for (index, (command, found)) in line.script.commands.iter().zip(recognised).enumerate() {
        let mut named =
            if git::leaves_files(line, index, branch) { Vec::new() } else { named_edits(line.script, index) };
        if let (Some(text), [script]) = (&command.input, &command.writes[..])
            && is_source(script)
        {
            scripts.note(script, text);
        }
        named.extend(
            found.program_file.iter().flat_map(|file| scripts.written_by(file)).map(|file| (file.clone(), Change)),
        );
        let mut own: Vec<_> = named.into_iter().filter_map(|(file, action)| resolved(command, &file, action)).collect();
        own.extend(git::listed_worktrees(line, index).into_iter().map(|folder| (folder, AddWorktree)));
        own.extend(found.program_file.clone().map(|file| (file, Run)));
        own.extend(rewritten(line, index, found).into_iter().map(|file| (file, Change)));
        own.extend(updated_snapshots(line, index, found).map(|files| (files, Change)));
        if own.is_empty() {
            continue;
        }
        let possible = line.possible_fates(index);
        // A fixer or a program that fails has still done what it could.
        let goes_on = !found.rewrites.is_empty()
            || found.program_file.is_some()
            || inline::program(command).is_some() && possible.len() > 1;
        let may_have = possible.contains(&Fate::Passed) || goes_on && possible.contains(&Fate::Failed);
        // `sed -i` names its temporary file, so only its own name shows that the complaint is about this edit.
        let complaint = format!("{}: ", command.program());
        let is_named = |file: &str| {
            line.output.contains(path::file_name(file)) || line.output.lines().any(|text| text.starts_with(&complaint))
        };
        let was_refused = |file: &str| line.was_denied() && !possible.iter().eq([&Fate::Passed]) && is_named(file);
        let is_missing = |file: &str, action| {
            action == Remove && line.output.contains(&format!("{}': No such file", path::file_name(file)))
        };
        edits.extend(own.into_iter().map(|(path, action)| ShellEdit {
            happened: may_have && !was_refused(&path) && !is_missing(&path, action),
            path,
            action,
            position: index,
        }));
    }
    edits
}

/// Relative to the call's folder, or absolute. `None` for what is no file of the project.
fn resolved(command: &Command, file: &str, action: EditAction) -> Option<Edit> {
    let is_elsewhere = ["/dev/", "~", "$TMP", "${TMP", "$HOME", "${HOME", "$GITHUB_", "$(mktemp", "$null"]
        .iter()
        .any(|start| file.starts_with(start));
    let is_unknown = file.contains(['$', '`']) || command.dir.unresolved.is_some() && !path::is_absolute(file);
    let is_in_home =
        command.dir.unresolved.as_ref().is_some_and(|dir| dir.starts_with('~')) && !path::is_absolute(file);
    match action {
        _ if is_elsewhere || is_in_home || file.ends_with(".log") => None,
        // Nothing tells whether such a file is new.
        Change | Write if is_unknown => Some((known_part(command, file), Change)),
        Stash | Unstash if is_unknown => Some((command.dir.path.clone(), action)),
        _ if is_unknown => None,
        _ => Some((path::resolve(&command.dir.path, file), action)),
    }
}

/// What stands for a file that a variable names: `src` for `src/$name.js`, and `docs/*.md` for `docs/$name.md`.
fn known_part(command: &Command, file: &str) -> String {
    let literal_start = file.split(['$', '`']).next().unwrap_or_default();
    let can_be_placed = command.dir.unresolved.is_none() || path::is_absolute(file);
    let named_folder = if can_be_placed { literal_start.rsplit_once('/').map_or("", |(folder, _)| folder) } else { "" };
    let folder = path::resolve(&command.dir.path, named_folder);
    match file.rsplit_once('.') {
        Some((_, extension)) if is_prose(file) => path::resolve(&folder, &format!("*.{extension}")),
        _ => folder,
    }
}

/// What a formatter changed: the files that it names, nothing if it says so, or else all that it was given.
fn rewritten(line: &Line, index: usize, found: &Recognised) -> Vec<String> {
    if found.rewrites.is_empty() {
        return Vec::new();
    }
    let text = &line.output[line.region_of(index)];
    let (printed, view) = (Printed::new(text), View::of(line.script, index, text));
    let formatters: Vec<&Runner> = found.formatter.map_or_else(|| catalog().families().collect(), |own| vec![own]);
    let changed: Vec<_> = formatters.iter().flat_map(|runner| printed.find(&runner.output.changed)).collect();
    let says_unchanged = |runner: &&Runner| {
        let sees_enough = if runner.output.lists_changes { view.is_whole() } else { view.keeps_the_end() };
        let is_silent = found.formatter.is_some()
            && runner.output.silent_on_success
            && runner.output.lists_changes
            && view.is_whole()
            && text.trim().is_empty();
        is_silent || sees_enough && printed.has(&runner.output.unchanged)
    };
    if changed.is_empty() && line.has_ended() && formatters.iter().any(says_unchanged) {
        return Vec::new();
    }
    let files: Vec<_> = changed.iter().filter_map(|found| found.text("file")).collect();
    if files.is_empty() || !view.is_whole() {
        return found.rewrites.clone();
    }
    files.into_iter().map(|file| path::resolve(&line.script.commands[index].dir.path, file)).collect()
}

/// What stands for the snapshots that `jest -u` rewrote, unless its whole output shows that it rewrote none.
fn updated_snapshots(line: &Line, index: usize, found: &Recognised) -> Option<String> {
    let check = found.checks.iter().find(|check| check.updates_snapshots)?;
    let text = &line.output[line.region_of(index)];
    let printed = Printed::new(text);
    let would_have_said_so = |runner: &Runner| {
        let output = &runner.output;
        !output.updated_snapshots.is_empty() && printed.has(&output.summary) && !printed.has(&output.updated_snapshots)
    };
    let rewrote_none = View::of(line.script, index, text).is_whole() && catalog().families().any(would_have_said_so);
    (!rewrote_none).then(|| path::resolve(&check.scope.dir, "*.snap"))
}

fn named_edits(script: &Script, index: usize) -> Vec<Edit> {
    let command = &script.commands[index];
    let all = |files: Vec<&str>, action| files.into_iter().map(|file| (file.to_owned(), action)).collect::<Vec<_>>();
    let operands: Vec<_> = command.operands().collect();
    let has = |flags: &str| command.arguments().iter().any(|flag| lists(flags, flag));
    let mut edits = match command.program() {
        _ if has("--dry-run --check --stat --numstat --help") => Vec::new(),
        "sed" | "gsed" | "perl" if edits_in_place(command.arguments()) => all(files_after_script(command), Change),
        "awk" | "gawk" if has("inplace") => all(sources_among(operands), Change),
        "curl" | "wget" => all(sources_among(downloaded(command)), Write),
        "find" => found_and_edited(command),
        "patch" | "apply_patch" => patched(command),
        "git" => git::edits(command),
        "tee" => {
            let has_given_text = !command.piped_in
                || script.commands.iter().any(|source| source.filters.contains(&index) && writes_given_text(source));
            let files = operands.into_iter().filter(|file| has_given_text || is_source(file)).collect();
            all(files, if has("-a --append") { Change } else { Write })
        }
        "cp" | "rsync" if brings_folder_in(&operands) => all(operands[operands.len() - 1..].to_vec(), Change),
        "cp" | "rsync" => copies(&operands).into_iter().map(|file| (file, Write)).collect(),
        "mv" => moves(&operands),
        "rm" | "unlink" => all(operands, Remove),
        "truncate" => all(operands.into_iter().filter(|file| is_project_file(file)).collect(), Change),
        "mkdir" => all(operands, MakeFolder),
        _ => inline::program(command)
            .map(inline::written_by)
            .unwrap_or_default()
            .into_iter()
            .map(|file| (file, Change))
            .collect(),
    };
    // Other programs' output is mostly a log, unless it is named as source.
    let written = command.writes.iter().filter(|file| writes_given_text(command) || is_source(file));
    edits.extend(written.map(|file| (file.clone(), if command.appends { Change } else { Write })));
    edits
}

fn writes_given_text(command: &Command) -> bool {
    lists("cat echo printf :", command.program())
}

fn files_after_script(command: &Command) -> Vec<&str> {
    let scripts = command.arguments().iter().filter(|flag| lists("-e --expression -f", flag)).count().max(1);
    let files: Vec<_> = command.operands().filter(|operand| !operand.is_empty()).skip(scripts).collect();
    // With none, the files come from `xargs`.
    if files.is_empty() { vec![""] } else { files }
}

fn sources_among(files: Vec<&str>) -> Vec<&str> {
    files.into_iter().filter(|file| is_source(file)).collect()
}

/// `curl -sSo src/a.js URL`, `wget -O src/a.js URL`
fn downloaded(command: &Command) -> Vec<&str> {
    let letter = if command.program() == "curl" { 'o' } else { 'O' };
    let names_file = |flag: &str| {
        let is_cluster = flag.starts_with('-') && !flag.starts_with("--");
        is_cluster && flag.ends_with(letter) || lists("--output --output-document", flag)
    };
    command.arguments().windows(2).filter(|pair| names_file(&pair[0])).map(|pair| pair[1].as_str()).collect()
}

/// `rsync -a /tmp/saved/ src/` and `cp -r /tmp/saved/* src` replace what the folder holds.
fn brings_folder_in(operands: &[&str]) -> bool {
    let [source, target] = operands else { return false };
    let names_content = source.ends_with(['/', '*']) || source.ends_with("/.");
    source.starts_with("/tmp/") && names_content && holds_code(&path::resolve("", target))
}

/// The files of the project that `cp` or `mv` would make.
fn copies(operands: &[&str]) -> Vec<String> {
    let Some((target, sources)) = operands.split_last() else { return Vec::new() };
    let is_folder = target.ends_with('/') || *target == "." || sources.len() > 1;
    let into_folder = sources.iter().map(|file| format!("{}/{}", target.trim_end_matches('/'), path::file_name(file)));
    let made: Vec<_> = if is_folder { into_folder.collect() } else { vec![target.to_string()] };
    made.into_iter().filter(|file| is_project_file(file)).collect()
}

pub fn moves(operands: &[&str]) -> Vec<Edit> {
    let sources = operands[..operands.len().saturating_sub(1)].iter().map(|file| (file.to_string(), Remove));
    sources.chain(copies(operands).into_iter().map(|file| (file, Write))).collect()
}

/// `find src -name '*.js' -exec sed -i … {} +` changes `src/*.js`, and with `-delete` removes it.
fn found_and_edited(command: &Command) -> Vec<Edit> {
    let words = command.arguments();
    let edits =
        words.iter().position(|word| lists("sed gsed perl", word)).is_some_and(|at| edits_in_place(&words[at..]));
    let removes = words.iter().any(|word| word == "-delete" || word == "rm");
    let folder = words.first().filter(|word| !word.starts_with('-')).map_or(".", String::as_str);
    let pattern = words.iter().skip_while(|word| *word != "-name").nth(1);
    match pattern {
        Some(pattern) if removes => vec![(format!("{folder}/{pattern}"), Remove)],
        Some(pattern) if edits => vec![(format!("{folder}/{pattern}"), Change)],
        None if edits => vec![(folder.to_owned(), Change)],
        _ => Vec::new(),
    }
}

/// The files that the headers of a patch in a here-document name.
pub fn patched(command: &Command) -> Vec<Edit> {
    let headers =
        [("*** Update File: ", Change), ("*** Add File: ", Write), ("*** Delete File: ", Remove), ("+++ b/", Change)];
    let header = |line: &str| {
        headers.iter().find_map(|(start, action)| Some((line.strip_prefix(start)?.trim().to_owned(), *action)))
    };
    let text = command.input.as_deref().or(command.operands().last()).unwrap_or_default();
    let named: Vec<_> = text.lines().filter_map(header).collect();
    if named.is_empty() { vec![(String::new(), Change)] } else { named }
}
