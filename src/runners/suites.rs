//! Whether a package script can end on a passing suite after an earlier one has failed.

use super::{Invoked, catalog, recognise};
use crate::model::{CheckType, Dialect};
use crate::shell::{Command, Script};

const MAX_DEPTH: usize = 4;

/// `line` is the script's text, and `script_named` gives that of another script of its package.
pub fn runs_several<'t>(line: &str, script_named: &dyn Fn(&str) -> Option<&'t str>) -> bool {
    runs_several_within(line, script_named, MAX_DEPTH)
}

fn runs_several_within<'t>(line: &str, script_named: &dyn Fn(&str) -> Option<&'t str>, depth: usize) -> bool {
    let Some(script) = Script::parse(line, Dialect::Bash, "") else { return false };
    let checks: Vec<_> = script.commands.iter().flat_map(|command| recognise(command, &[]).checks).collect();
    let suites = checks.iter().filter(|check| check.check_type == CheckType::Test).count();
    // In `jest && mocha` a failure is the last thing printed.
    let goes_on = line.replace("&&", "").replace("2>&1", "").contains([';', '&', '\n']) || line.contains("||");
    let runs_other_scripts = |command: &Command| catalog().common().side_by_side.has(command.program());
    let hands_on = |check: &Invoked| {
        let inner = check.script.as_deref().and_then(script_named);
        depth > 0 && inner.is_some_and(|inner| inner != line && runs_several_within(inner, script_named, depth - 1))
    };
    goes_on && suites > 1
        || script.commands.iter().any(runs_other_scripts)
        || checks.iter().any(spans_workspaces_silently)
        || checks.iter().take(MAX_DEPTH).any(hands_on)
}

/// `npm test --workspaces` goes on after a failure, and does not mention it again at the end, as pnpm and turbo do.
fn spans_workspaces_silently(check: &Invoked) -> bool {
    let is_silent = check
        .launcher
        .is_some_and(|launcher| launcher.runs_package_scripts() && launcher.output.complains_within.is_none());
    check.spans_workspaces() && is_silent
}

#[cfg(test)]
#[test]
fn a_script_runs_several_suites_if_it_goes_on_after_one_has_failed() {
    let others = |name: &str| (name == "test:all").then_some("npm run test -w a -w b");
    for line in ["npm test --workspaces", "jest; mocha", "run-p test:*", "tsc && npm run test:all"] {
        assert!(runs_several(line, &others), "{line}");
    }
    for line in ["node --test", "jest && mocha 2>&1", "pnpm -r test", "turbo run test", "npm run test:unit"] {
        assert!(!runs_several(line, &others), "{line}");
    }
}
