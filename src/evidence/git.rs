//! What git's commands do to the files.

use super::edits::{Edit, moves, patched};
use super::line::Line;
use crate::model::EditAction::{AddWorktree, Change, Remove, Stash, Unstash};
use crate::model::source_files::{is_project_file, is_prose};
use crate::model::{lists, path};
use crate::shell::Command;

/// The branch that the session is on, as git last said.
#[derive(Default)]
pub struct Branch(Option<String>);

impl Branch {
    pub fn note(&mut self, line: &str, output: &str) {
        if !line.contains("git ") || !["commit", "checkout", "switch"].iter().any(|verb| line.contains(verb)) {
            return;
        }
        // Unless git names it, as it does not under `-q`, a switch leaves the branch unknown.
        let named = output.lines().rev().find_map(branch_in);
        if named.is_some() || line.contains("checkout") || line.contains("switch") {
            self.0 = named.map(str::to_owned);
        }
    }
}

/// In `Switched to branch 'fix'` or `[fix 1a2b3c4] Mend it`.
fn branch_in(line: &str) -> Option<&str> {
    if line.starts_with("Switched to ") {
        return line.split('\'').nth(1);
    }
    let (name, hash) = line.strip_prefix('[')?.split_once("] ")?.0.split_once(' ')?;
    is_hash(hash).then_some(name)
}

fn has(command: &Command, flags: &str) -> bool {
    command.arguments().iter().any(|word| lists(flags, word))
}

/// The subcommand, and then its operands. Empty for any other program.
fn operands(command: &Command) -> Vec<&str> {
    let words = if command.program() == "git" { command.arguments() } else { &[] };
    let takes_value =
        |flag: &str| lists("-C -c --source -s -m --message", flag) || has(command, "worktree") && lists("-b -B", flag);
    let is_operand = |at: &usize| !words[*at].starts_with('-') && (*at == 0 || !takes_value(&words[at - 1]));
    (0..words.len()).filter(is_operand).map(|at| words[at].as_str()).collect()
}

/// Whether a command that could have changed any file is seen to have changed none.
pub fn leaves_files(line: &Line, index: usize, branch: &Branch) -> bool {
    let command = &line.script.commands[index];
    let had_nothing_to_do = || {
        let merges = line.script.commands.iter().filter(|other| is_merge(other)).count();
        let says_so = |text: &str| {
            text.starts_with("Already up to date")
                || text.starts_with("Current branch ") && text.ends_with(" is up to date.")
        };
        merges == 1 && line.output.lines().any(says_so)
    };
    command.program() == "git"
        && (only_squashes(command) || is_merge(command) && had_nothing_to_do() || is_way_back(line, index, branch))
}

/// Another tool may have made them. A line of `git worktree list` is `/srv/app-fix  1a2b3c4 [fix]`.
pub fn listed_worktrees(line: &Line, index: usize) -> Vec<String> {
    if operands(&line.script.commands[index]) != ["worktree", "list"] {
        return Vec::new();
    }
    let folder_in = |text: &str| {
        let (start, _) = text.split_once(" [").or(text.split_once(" (detached"))?;
        let (folder, hash) = start.rsplit_once(' ')?;
        (path::is_absolute(folder) && is_hash(hash)).then(|| path::resolve("", folder.trim_end()))
    };
    line.output[line.region_of(index)].lines().filter_map(folder_in).collect()
}

fn is_hash(word: &str) -> bool {
    word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_merge(command: &Command) -> bool {
    operands(command).first().is_some_and(|verb| lists("merge pull rebase", verb))
}

/// `git rebase --autosquash HEAD~3`, unless an editor of the line's own may drop a commit.
fn only_squashes(command: &Command) -> bool {
    let is_own_history = match operands(command)[..] {
        ["rebase"] => has(command, "--root"),
        ["rebase", base] => base.starts_with("HEAD~") || base.starts_with("HEAD^") || has(command, "--keep-base"),
        _ => false,
    };
    let mut variables = command.variables.iter().chain(command.inherited.iter().map(|variable| &**variable));
    let edits_plan = variables.any(|(name, value)| name.ends_with("EDITOR") && !lists(": true cat", value));
    let has_other_plan =
        command.arguments().iter().any(|word| word.starts_with("--onto") || word.starts_with("--exec"));
    is_own_history && !edits_plan && !has_other_plan && !has(command, "-x -c")
}

/// `git checkout main && git merge fix` ends on the files of `fix`, where it began, if the merge is a fast-forward.
fn is_way_back(line: &Line, index: usize, branch: &Branch) -> bool {
    let commands = &line.script.commands;
    let before_switch = line.output.split("Switched to ").next().unwrap_or_default();
    let Some(own) = before_switch.lines().rev().find_map(branch_in).or(branch.0.as_deref()) else { return false };
    let switch = commands.iter().position(|command| matches!(operands(command)[..], ["checkout" | "switch", _]));
    let merge = commands.iter().rposition(|command| operands(command) == ["merge", own] && !has(command, "--squash"));
    let Some((switch, merge)) = switch.zip(merge) else { return false };
    // A pull on the way says `Fast-forward` too, and the merge after it says something else.
    let mut results = line.output.lines().filter(|text| {
        ["Fast-forward", "Merge made by", "Already up to date", "fatal: ", "CONFLICT"]
            .iter()
            .any(|start| text.starts_with(start))
    });
    let is_only_git = || commands[switch..merge].iter().all(|command| lists("git head tail echo", command.program()));
    let moves_head =
        || operands(&commands[index]).first().is_some_and(|verb| lists("checkout switch pull merge", verb));
    (switch..=merge).contains(&index) && moves_head() && is_only_git() && results.next_back() == Some("Fast-forward")
}

pub fn edits(command: &Command) -> Vec<Edit> {
    let (words, operands) = (command.arguments(), operands(command));
    let has = |flags: &str| has(command, flags);
    let Some((subcommand, operands)) = operands.split_first() else { return Vec::new() };
    let after_dashes: Vec<&str> = words.iter().skip_while(|word| *word != "--").skip(1).map(String::as_str).collect();
    let folder = if words[0] == "-C" { words.get(1).map_or("", String::as_str) } else { "" };
    let all = |files: &[&str], action| files.iter().map(|file| (path::resolve(folder, file), action)).collect();
    match (*subcommand, operands) {
        ("checkout" | "switch", [] | [_]) if has("-b -B -c -C") => Vec::new(),
        ("checkout", _) if !after_dashes.is_empty() => all(&after_dashes, Change),
        ("checkout", files) if files.iter().all(|file| is_prose(file) || is_project_file(file)) => all(files, Change),
        ("restore", _) if has("--staged -S") && !has("--worktree -W") => Vec::new(),
        ("restore", files) => all(files, Change),
        ("reset", _) if !has("--hard") => Vec::new(),
        ("stash", ["list" | "show" | "drop" | "clear", ..]) => Vec::new(),
        ("stash", ["pop" | "apply", ..]) => all(&[""], Unstash),
        ("stash", ["push", file]) => all(&[file], Stash),
        ("stash", _) => all(&[""], Stash),
        ("apply" | "rm", _) if has("--cached") => Vec::new(),
        ("apply", _) => patched(command),
        ("rm", files) => all(files, Remove),
        ("mv", files) => moves(files),
        ("worktree", ["add", place, ..]) => all(&[place], AddWorktree),
        ("checkout" | "switch" | "reset" | "am" | "revert" | "merge" | "rebase" | "cherry-pick" | "pull", _) => {
            all(&[""], Change)
        }
        _ => Vec::new(),
    }
}
