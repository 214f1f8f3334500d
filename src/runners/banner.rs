//! What a script ran, by the line that its launcher prints first: `> eslint . && tsc`, or `[lint] $ go vet ./...`.

use super::{Invoked, recognise, suites};
use crate::model::{Dialect, lists};
use crate::shell::Script;

#[derive(Default)]
pub struct Banner {
    /// The runners that have passed if the script has.
    pub runners: Vec<Invoked>,
    /// The script is those runners and nothing else.
    pub is_only_runners: bool,
    /// The script only prints something or exits, as `echo ok` does.
    pub runs_nothing: bool,
    pub runs_several_suites: bool,
    /// Where the script ran, as pnpm tells.
    pub dir: Option<String>,
}

/// What a launcher says by itself, before or after a script's own output.
pub fn is_launchers_line(line: &str) -> bool {
    let is_notice = ["npm warn ", "npm WARN ", "npm notice", "yarn run v", "Done in ", "WARN "]
        .iter()
        .any(|start| line.trim_start().starts_with(start));
    line.trim().is_empty() || is_notice || line.starts_with("> ") || line.starts_with("$ ")
}

pub fn read(output: &str, script: &str) -> Banner {
    let opening = output.lines().take_while(|line| is_launchers_line(line));
    let mut lines: Vec<_> =
        opening.filter_map(|line| line.strip_prefix("> ").or(line.strip_prefix("$ "))).take(2).collect();
    let mut banner = Banner::default();
    // npm and pnpm name the package and the script first.
    if output.lines().find(|line| line.starts_with(['>', '$'])).is_some_and(|line| line.starts_with("> "))
        && !lines.is_empty()
    {
        let title = lines.remove(0);
        banner.dir =
            title.split_once(&format!(" {script} ")).map(|(_, dir)| dir.to_owned()).filter(|dir| dir.starts_with('/'));
    }
    // mise and Task print theirs on stderr, which a host may show last.
    let starts = [format!("[{script}] $ "), format!("task: [{script}] ")];
    lines.extend(output.lines().filter_map(|line| starts.iter().find_map(|start| line.strip_prefix(start))).take(8));
    // Any other construct could hide a failure, a `cd` moves the later commands, and mise shortens long lines.
    let is_plain_chain = |line: &&str| {
        !line.replace("&&", "").contains([';', '|', '&', '(', '$', '`', '!', '…']) && !line.contains("cd ")
    };
    banner.runs_several_suites = lines.iter().any(|line| suites::runs_several(line, &|_| None));
    banner.is_only_runners = !lines.is_empty() && lines.iter().all(is_plain_chain);
    let does_nothing = |command: &str| lists("echo true exit :", command.split_whitespace().next().unwrap_or(":"));
    banner.runs_nothing = banner.is_only_runners && lines.iter().flat_map(|line| line.split("&&")).all(does_nothing);
    for script in lines.into_iter().filter(is_plain_chain).filter_map(|line| Script::parse(line, Dialect::Bash, "")) {
        for command in &script.commands {
            let check = recognise(command, &[])
                .checks
                .pop()
                .filter(|check| check.runner.is_some() && check.scope.dir.is_empty());
            banner.is_only_runners &= check.is_some();
            banner.runners.extend(check);
        }
    }
    banner
}
