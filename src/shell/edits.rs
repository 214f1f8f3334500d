//! The files that a command plainly edits.

use super::script::{Command, Script};
use crate::model::{lists, path};

/// The programs that [`edited`] knows, besides any that is redirected.
pub const EDITORS: &str = "sed gsed perl patch git tee cp rm mv unlink apply_patch";
const SOURCE_EXTENSIONS: &str =
    "js jsx mjs cjs ts tsx mts cts py rs go java kt c h cc cpp hpp cs rb php swift sh vue svelte css scss sql toml";

/// Each path, relative to the call's folder, and whether it is only removed or moved. A folder stands for unnamed files.
pub fn edited(script: &Script, index: usize) -> Vec<(String, bool)> {
    let command = &script.commands[index];
    let operands = || command.operands().collect::<Vec<_>>();
    let copies = copied_sources(command);
    let only_tries = command.arguments().iter().any(|flag| lists("--dry-run --check --stat --numstat --help", flag));
    let (mut changed, removed) = match command.program() {
        _ if only_tries => (vec![], vec![]),
        "sed" | "gsed" | "perl" if in_place(command.arguments()) => (files_after_script(command), vec![]),
        "find" if executes_editor(command) => (found(command), vec![]),
        "patch" | "apply_patch" => (vec![""], vec![]),
        "git" => git(command),
        "tee"
            if !command.piped_in
                || script
                    .commands
                    .iter()
                    .any(|source| source.filters.contains(&index) && writes_given_text(source)) =>
        {
            (operands(), vec![])
        }
        "tee" => (operands().into_iter().filter(|file| is_source(file)).collect(), vec![]),
        "cp" => (copies.iter().map(String::as_str).collect(), vec![]),
        "mv" => {
            let mut moved = operands();
            let target = moved.pop();
            // `jq … > tmp && mv tmp package.json`
            let was_written = |file: &&str| {
                script.commands[..index].iter().any(|earlier| earlier.writes.iter().any(|written| written == file))
            };
            let replaced = target.filter(|_| copies.is_empty() && moved.iter().any(was_written));
            (copies.iter().map(String::as_str).chain(replaced).collect(), moved)
        }
        "rm" | "unlink" => (vec![], operands()),
        _ => (vec![], vec![]),
    };
    // Other programs' output is mostly a log, unless it is named as source.
    changed
        .extend(command.writes.iter().map(String::as_str).filter(|file| writes_given_text(command) || is_source(file)));
    changed.retain(|file| {
        !file.starts_with("/dev/")
            && !file.starts_with('~')
            && !file.ends_with(".log")
            && !lists("$null $GITHUB_OUTPUT $GITHUB_ENV", file)
            && !file.starts_with("$TMP")
    });
    let resolve = |file: &str| {
        path::resolve(
            &command.dir.path,
            if file.contains(['$', '`']) || command.dir.unresolved.is_some() && !path::is_absolute(file) {
                ""
            } else {
                file
            },
        )
    };
    changed
        .into_iter()
        .map(|file| (resolve(file), false))
        .chain(removed.into_iter().filter(|file| !file.contains('$')).map(|file| (resolve(file), true)))
        .collect()
}

fn in_place(arguments: &[String]) -> bool {
    arguments.iter().any(|flag| {
        flag.starts_with("--in-place")
            || flag.starts_with('-')
                && !flag.starts_with("--")
                && flag.split('.').next().is_some_and(|letters| letters.len() <= 5 && letters.contains('i'))
    })
}

/// `find … -exec sed -i …`
fn executes_editor(command: &Command) -> bool {
    let words = command.arguments();
    words.iter().position(|word| lists("sed gsed perl", word)).is_some_and(|at| in_place(&words[at..]))
}

/// The source files that `cp` or `mv` would make.
fn copied_sources(command: &Command) -> Vec<String> {
    let mut files: Vec<_> = command.operands().collect();
    let targets = match files.pop() {
        Some(folder) if folder.ends_with('/') || folder == "." => {
            files.iter().map(|file| format!("{}/{}", folder.trim_end_matches('/'), path::file_name(file))).collect()
        }
        target => Vec::from_iter(target.map(str::to_owned)),
    };
    targets.into_iter().filter(|file| is_source(file)).collect()
}

/// The folder that `find` searches, or its pattern if that shows that only documents match.
fn found(command: &Command) -> Vec<&str> {
    let pattern = command.arguments().iter().skip_while(|word| *word != "-name").nth(1);
    let documents = pattern.filter(|pattern| pattern.ends_with(".md") || pattern.ends_with(".rst"));
    Vec::from_iter(documents.or(command.arguments().first().filter(|word| !word.starts_with('-'))).map(String::as_str))
}

fn writes_given_text(command: &Command) -> bool {
    lists("cat echo printf", command.program())
}

pub fn is_source(file: &str) -> bool {
    file.rsplit_once('.').is_some_and(|(_, extension)| lists(SOURCE_EXTENSIONS, extension))
}

fn files_after_script(command: &Command) -> Vec<&str> {
    let scripts = command.arguments().iter().filter(|flag| lists("-e --expression -f", flag)).count().max(1);
    let files: Vec<_> = command.operands().filter(|operand| !operand.is_empty()).skip(scripts).collect();
    // With none, the files come from `xargs`.
    if files.is_empty() { vec![""] } else { files }
}

fn git(command: &Command) -> (Vec<&str>, Vec<&str>) {
    let has = |flags: &str| command.arguments().iter().any(|word| lists(flags, word));
    let words = command.arguments();
    let is_operand =
        |at: &usize| !words[*at].starts_with('-') && (*at == 0 || !lists("-C -c --source -s", &words[at - 1]));
    let operands: Vec<&str> = (0..words.len()).filter(is_operand).map(|at| words[at].as_str()).collect();
    let Some((subcommand, operands)) = operands.split_first() else { return (vec![], vec![]) };
    let named: Vec<&str> = words.iter().skip_while(|word| *word != "--").skip(1).map(String::as_str).collect();
    let changed = match *subcommand {
        "checkout" | "switch" if has("-b -B -c -C") && operands.len() <= 1 => vec![],
        "checkout" if !named.is_empty() => named,
        "checkout" if operands.iter().all(|operand| operand.ends_with(".md") || is_source(operand)) => {
            operands.to_vec()
        }
        "restore" if has("--staged -S") && !has("--worktree -W") => vec![],
        "restore" => operands.to_vec(),
        "reset" if !has("--hard") => vec![],
        "stash" if operands.first().is_some_and(|action| lists("list show drop clear", action)) => vec![],
        "apply" if has("--cached") => vec![],
        "checkout" | "switch" | "reset" | "stash" | "apply" | "am" | "revert" | "merge" | "rebase" | "cherry-pick"
        | "pull" => vec![""],
        _ => vec![],
    };
    (changed, if lists("rm mv", subcommand) && !has("--cached") { operands.to_vec() } else { vec![] })
}
