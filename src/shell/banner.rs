//! What a package script ran, by the line that its package manager prints first: `> eslint . && tsc`.

use super::arguments::Arguments;
use super::recognise::from_table;
use crate::model::RunnerCall;

/// The runners that have passed if the script has.
pub fn runners(output: &str) -> Vec<RunnerCall> {
    let banners = output
        .lines()
        .filter(|line| !line.is_empty() && *line != "[stderr]" && !line.starts_with("yarn run "))
        .map_while(|line| line.strip_prefix("> ").or(line.strip_prefix("$ ")))
        .take(2);
    // Any other construct could hide a failure, and a `cd` moves the later commands.
    let is_plain_chain = |line: &&str| {
        !line.replace("&&", "").contains([';', '|', '&', '(', '$', '`', '!', '"', '\'']) && !line.contains("cd ")
    };
    let called = |command: &str| {
        let words: Vec<_> = command.split_whitespace().map(str::to_owned).collect();
        let check = from_table(&words, Arguments::default())?.checks.pop().filter(|check| check.dir.is_empty())?;
        Some(RunnerCall { tool: check.tool?, selection: check.selection })
    };
    banners.filter(is_plain_chain).flat_map(|line| line.split("&&")).filter_map(called).collect()
}
