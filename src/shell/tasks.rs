//! Package scripts and build targets, which are known only by their names.

use super::arguments::Arguments;
use super::recognise::{Check, Recognised, from_table};
use super::runners::{SCRIPT, TARGETS};
use super::script::Command;
use super::wrappers::program_name;
use crate::model::{CheckType, lists};

pub const PACKAGE_MANAGERS: &str = "npm pnpm yarn bun composer";
pub const TARGET_RUNNERS: &str = "make gmake just task mise turbo nx lerna rake mvn mvnw gradle gradlew sbt";
pub const MONOREPO_RUNNERS: &str = "turbo nx lerna";
/// These stand for all of a project's checks of their type. Any other name is one check among several.
pub const PLAIN_NAMES: &str = "test tests test-all test:all spec verify check lint typecheck type-check type:check check-types check:types tsc types build all compile assemble package install";
/// `test-db-up` and `build:clean` prepare a check.
const CHORES: &str = "up down start stop setup teardown prepare install init seed reset clean deps";

/// The type that a script's or target's name stands for, and whether it rewrites files.
fn purpose(name: &str) -> (Option<CheckType>, bool) {
    let starts = |prefixes: &str| prefixes.split(' ').any(|prefix| name.starts_with(prefix));
    let formats = starts("format fmt prettier") || name == "fix";
    let check_type = match name {
        _ if name.rsplit_once([':', '-', '_']).is_some_and(|(_, last)| lists(CHORES, last)) => None,
        _ if formats => name.ends_with("check").then_some(CheckType::Lint),
        _ if starts("typecheck type-check type:check check-types check:types") || lists("tsc types mypy", name) => {
            Some(CheckType::Typecheck)
        }
        _ if starts("test") || lists("spec e2e unit integration coverage verify", name) => Some(CheckType::Test),
        _ if starts("lint") || lists("check ci validate clippy vet", name) => Some(CheckType::Lint),
        _ if starts("build") || lists("all compile assemble", name) => Some(CheckType::Build),
        _ => None,
    };
    (check_type, formats && check_type.is_none() || check_type == Some(CheckType::Lint) && name.ends_with("fix"))
}

pub fn package_script(command: &Command) -> Option<Recognised> {
    let manager = command.program();
    // For pnpm, `-w` is the workspace's root and takes no value.
    let words: Vec<_> = command.arguments().iter().filter(|word| manager != "pnpm" || *word != "-w").cloned().collect();
    let mut arguments = Arguments::of(command).read(&words, &SCRIPT);
    if arguments.operands.len() > 2 && arguments.operands[0] == "workspace" {
        let workspace = arguments.operands.drain(..2).next_back()?;
        arguments.selection.push(format!("--workspace={workspace}"));
    }
    if arguments.operands.len() > 2 && arguments.operands[0] == "workspaces" {
        arguments.operands.drain(..if arguments.operands[1] == "foreach" { 2 } else { 1 });
        arguments.selection.push("+--workspace".into());
    }
    let is_run = lists("run run-script", arguments.operands.first()?);
    let name = arguments.operands.get(usize::from(is_run))?.clone();
    arguments.operands.drain(..=usize::from(is_run));
    let script = if !is_run && lists("t tst", &name) { "test" } else { &name };
    if arguments.idle || !is_run && (manager == "npm" && script != "test" || lists("ci validate", script)) {
        return None;
    }
    // `pnpm vitest` and `yarn tsc` run the installed program.
    let at = words.iter().position(|word| *word == name)?;
    let leading = Arguments { operands: Vec::new(), ..Arguments::of(command).read(&words[..at], &SCRIPT) };
    if manager != "npm" && lists(MONOREPO_RUNNERS, &name) {
        return targets(&words[at..], leading);
    }
    if manager != "npm"
        && let Some(direct) = from_table(&words[at..], leading)
    {
        return Some(direct);
    }
    let (check_type, rewrites) = purpose(script);
    let check = check_type.map(|check_type| Check {
        script: Some(script.into()),
        ..arguments.check(format!("script {script}"), check_type)
    });
    let rewrites = if rewrites || arguments.fixes && check.is_some() { arguments.rewritten() } else { Vec::new() };
    Some(Recognised { checks: Vec::from_iter(check), rewrites })
}

pub fn targets(words: &[String], arguments: Arguments) -> Option<Recognised> {
    let (program, rest) = words.split_first()?;
    let tool = match program_name(program) {
        "gmake" => "make",
        program => program.trim_end_matches('w'),
    };
    let mut arguments = arguments.read(rest, &TARGETS);
    let (variables, mut names): (Vec<_>, Vec<_>) =
        arguments.operands.drain(..).partition(|operand| operand.contains('='));
    if arguments.idle || rest.iter().any(|word| word == "-v") {
        return None;
    }
    // `make test TEST=one`; `CI=1` or `V=1` selects nothing.
    arguments.selection.extend(
        variables
            .iter()
            .filter(|variable| !variable.ends_with("=1") && !variable.ends_with("=true"))
            .map(|variable| format!("--{variable}")),
    );
    // `nx test web` names a project, and `nx run web:test` both.
    if tool == "nx" && names.len() > 1 && purpose(&names[0]).0.is_some() {
        names = vec![format!("{}:{}", names[1], names[0])];
    }
    if tool == "nx" && names.first().is_some_and(|action| action == "affected") {
        arguments.selection.push("--affected".into());
    }
    if names.is_empty() && tool == "make" {
        names.push("all".into());
    }
    let skips_tests = rest.iter().any(|word| word.starts_with("-DskipTests") || word.starts_with("-Dmaven.test.skip"));
    let mut found = Recognised::default();
    for name in &names {
        let (project, target) = name.rsplit_once(':').filter(|_| lists("gradle nx", tool)).unwrap_or(("", name));
        let (check_type, rewrites) = match (tool, target) {
            ("mvn", "package" | "install") | ("gradle" | "mvn", "testClasses" | "test-compile") => {
                (Some(CheckType::Build), false)
            }
            ("make" | "gradle", "check") => (Some(CheckType::Test), false),
            _ => purpose(target),
        };
        found.rewrites.extend(rewrites.then(|| arguments.dir.path.clone()));
        let Some(check_type) = check_type.filter(|check_type| !(skips_tests && *check_type == CheckType::Test)) else {
            continue;
        };
        let arguments = Arguments { operands: vec![project.to_owned()], ..arguments.clone() };
        found
            .checks
            .push(Check { script: Some(target.into()), ..arguments.check(format!("{tool} {target}"), check_type) });
        if let Some(check) = found.checks.last_mut() {
            check.shown = Some(format!("{program} {name}"));
        }
    }
    if let [only] = &mut found.checks[..] {
        only.shown = None;
    }
    Some(found)
}
