//! What the lines of `gate.commands` add to the reading of a run: checks that we do not know, and settings that count.

use crate::model::{CheckType, Dialect};
use crate::options::CustomCheck;
use crate::runners::{Invoked, KEEPS_SNAPSHOTS, recognise};
use crate::shell::{Command, Script, programs};

fn commands(line: &str) -> Vec<Command> {
    Script::parse(line, Dialect::Bash, "").map(|script| script.commands).unwrap_or_default()
}

pub fn unknown_commands(line: &str, custom: &[CustomCheck]) -> Vec<CustomCheck> {
    let commands = commands(line);
    // The second half of `npm test && git diff --exit-code`.
    let is_assertion = |command: &Command| programs::asks(command) && !command.piped_in && !command.is_captured;
    let is_meant =
        |command: &&Command| commands.len() == 1 || programs::may_run_checks(command) || is_assertion(command);
    let check = |command: &Command| {
        let words = command.words.join(" ");
        let is_named = |kind: &CheckType| words.contains(kind.name());
        let named = [CheckType::Lint, CheckType::Typecheck, CheckType::Build].into_iter().find(is_named);
        let otherwise = if programs::asks(command) { CheckType::Lint } else { CheckType::Test };
        CustomCheck { check_type: named.unwrap_or(otherwise), command: words }
    };
    commands.iter().filter(is_meant).filter(|command| recognise(command, custom).checks.is_empty()).map(check).collect()
}

/// `RUN_SLOW=1` and `--coverage` in `RUN_SLOW=1 npm test -- --coverage`.
pub fn settings(line: &str, custom: &[CustomCheck]) -> Vec<String> {
    commands(line)
        .iter()
        .flat_map(|command| recognise(command, custom).checks)
        .flat_map(|check| check.settings)
        .collect()
}

/// A setting that a required command has makes a run a stricter one, which no run without it vouches for.
pub fn mark_demands(check: &mut Invoked, demanded: &[String]) {
    // `jest -u` compares no snapshot, so it checks less than a required `jest --ci`. A plain `jest` does not.
    if check.updates_snapshots && demanded.iter().any(|setting| setting == KEEPS_SNAPSHOTS) {
        check.scope.selection.limits.push("--updateSnapshot".into());
        check.scope.selection.limits.sort();
    }
    let is_demanded = |setting: &&String| demanded.contains(setting) && *setting != KEEPS_SNAPSHOTS;
    let demands = &mut check.scope.selection.demands;
    demands.extend(check.settings.iter().filter(is_demanded).cloned());
    demands.sort();
    demands.dedup();
}
