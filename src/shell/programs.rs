//! What everyday programs do with files and output.

use super::Command;
use crate::model::lists;

/// These only print text: their own, a file's, a log's or a remote one. None of them runs a check,
/// though an agent's answer may quote one.
const PRINTERS: &str = ": true false echo printf cat bat tac nl head tail less more grep egrep fgrep rg ag sed awk cut tr sort \
    uniq wc tee jq yq diff cmp comm column ls tree find fd stat file du df pwd which type command date ps pgrep lsof sleep \
    wait test [ cd pushd popd set export unset exit basename dirname realpath env printenv strings xxd od zcat \
    git gh glab curl wget journalctl tmux screen claude codex gemini dsh dsh-inquest";
/// These move files about or set the shell up, and print next to nothing.
const QUIET: &str = ": true false cd pushd popd set export unset exit source . sleep wait mkdir rm rmdir mv cp touch chmod ln \
    kill test [";
/// These exit 1 to say "no".
const QUESTIONS: &str = "grep egrep fgrep rg ag diff cmp test [ which pgrep command";
const READING_GIT: &str =
    "status diff log show add commit push fetch branch tag remote rev-parse ls-files blame grep config";

pub fn only_prints(program: &str) -> bool {
    lists(PRINTERS, program)
}

pub fn is_reading_git(subcommand: &str) -> bool {
    lists(READING_GIT, subcommand)
}

pub fn is_git_with_hooks(subcommand: &str) -> bool {
    lists("commit push", subcommand)
}

pub fn runs_hooks(command: &Command) -> bool {
    command.program() == "git" && command.operands().any(is_git_with_hooks)
}

/// A search or a comparison, whose status is its answer.
pub fn asks(command: &Command) -> bool {
    let asks_git = command.program() == "git" && command.operands().next().is_some_and(|verb| lists("grep diff", verb));
    asks_git || lists(QUESTIONS, command.program())
}

/// Whether it can have run a check that we do not know by name.
pub fn may_run_checks(command: &Command) -> bool {
    // `docker logs`, `docker compose logs`, `kubectl logs`
    let shows_log = command.operands().take(2).any(|word| lists("logs log", word));
    // The grammar takes the braces of `! { { …; }; }` for a program.
    let is_misread = command.program().starts_with(['{', '}']);
    !prints_nothing(command) && !only_prints(command.program()) && !shows_log && !is_misread
}

pub fn prints_nothing(command: &Command) -> bool {
    command.words.is_empty() || lists(QUIET, command.program())
}

pub fn may_write(command: &Command) -> bool {
    let has = |flags: &str| command.arguments().iter().any(|word| lists(flags, word));
    let saves_text =
        lists("cat echo printf", command.program()) && command.writes.iter().any(|file| file != "/dev/null");
    match command.program() {
        // The first operands may be settings, as in `git -c user.name=a commit`, and then a folder.
        "git" => !command.operands().filter(|word| !word.contains('=')).take(2).any(is_reading_git),
        "sed" => edits_in_place(command.arguments()),
        "find" => has("-exec -execdir -delete"),
        "curl" | "wget" | "claude" | "codex" | "gemini" | "dsh" => true,
        "" | "source" | "." | "mkdir" | "kill" => false,
        program => saves_text || !only_prints(program),
    }
}

/// For `sed` and `perl`: `-i`, `-i.bak`, `-pi`, `--in-place`.
pub fn edits_in_place(arguments: &[String]) -> bool {
    let is_cluster_with_i = |flag: &str| {
        let letters = flag.split('.').next().unwrap_or_default();
        letters.starts_with('-') && !letters.starts_with("--") && letters.len() <= 5 && letters.contains('i')
    };
    arguments.iter().any(|flag| flag.starts_with("--in-place") || is_cluster_with_i(flag))
}

/// The files that a command such as `cat` or `tail` copies to its output.
pub fn printed_files(command: &Command) -> Vec<&str> {
    let patterns = match command.program() {
        _ if !command.writes.is_empty() => return Vec::new(),
        "cat" | "bat" | "tail" | "head" | "less" | "more" | "tac" => 0,
        "sed" if edits_in_place(command.arguments()) => return Vec::new(),
        "grep" | "egrep" | "rg" | "sed" | "awk" => {
            command.arguments().iter().filter(|flag| *flag == "-e").count().max(1)
        }
        _ => return Vec::new(),
    };
    let is_count = |operand: &&str| operand.trim_start_matches('+').parse::<u64>().is_ok();
    command.operands().filter(|operand| !is_count(operand)).skip(patterns).collect()
}

/// `grep -rn TODO src` starts each line with a file's name, so none reads as a runner's own.
pub fn names_each_file(command: &Command) -> bool {
    let clusters = command.arguments().iter().filter(|word| word.starts_with('-') && !word.starts_with("--"));
    let letters: String = clusters.map(String::as_str).collect();
    command.program() == "grep" && letters.contains(['r', 'R']) && !letters.contains('h') && command.filters.is_empty()
}

pub fn written_files(command: &Command) -> Vec<&str> {
    let mut files: Vec<_> = command.writes.iter().map(String::as_str).collect();
    if command.program() == "tee" {
        files.extend(command.operands());
    }
    files
}
