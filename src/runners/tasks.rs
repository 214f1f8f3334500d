//! Package scripts and build targets, which are known only by their names.

use super::arguments::{ALL_PACKAGES, Arguments};
use super::recognise::{Invoked, Recognised, by_name};
use super::runner::Launches;
use super::{Operands, Runner};
use crate::model::{CheckType, Compiles, Form, lists};

/// These stand for all of a project's checks of their type. Any other name is one check among several.
const MAIN_NAMES: &str = "test tests test-all test:all test:run test:ci test:once spec verify check lint typecheck \
    type-check type:check check-types check:types tsc types build all compile assemble package install";
/// `test-db-up` and `build:clean` prepare a check.
const CHORES: &str =
    "up down start stop setup teardown prepare install init seed reset clean deps data fixtures report generate gen";

/// What a script's or target's name says that it does.
struct Purpose {
    check_type: Option<CheckType>,
    rewrites: bool,
}

/// `test:unit`, `unit-test` and `integrationTest` as their words, in lower case.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(letter.to_ascii_lowercase());
    }
    spaced.split([' ', ':', '-', '_', '.']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn purpose(name: &str) -> Purpose {
    let words = words_of(name);
    let has = |wanted: &str| words.iter().any(|word| lists(wanted, word));
    let starts = |wanted: &str| words.first().is_some_and(|word| lists(wanted, word));
    let is_chore = words.len() > 1 && (words.last().is_some_and(|word| lists(CHORES, word)) || starts(CHORES));
    let formats = has("format fmt prettier spotless") || name == "fix";
    let check_type = match () {
        () if is_chore => None,
        () if formats => has("check").then_some(CheckType::Lint),
        () if starts("build compile assemble") || name == "all" => Some(CheckType::Build),
        () if has("typecheck tsc mypy pyright") || has("type types") && has("check test") || name == "types" => {
            Some(CheckType::Typecheck)
        }
        () if has("lint eslint ktlint clippy vet detekt checkstyle") => Some(CheckType::Lint),
        () if has("test tests pytest unittest") || starts("e2e") => Some(CheckType::Test),
        () if lists("spec unit integration coverage verify", name) => Some(CheckType::Test),
        () if lists("check ci validate", name) => Some(CheckType::Lint),
        () => has("build").then_some(CheckType::Build),
    };
    let fixes = check_type == Some(CheckType::Lint) && has("fix");
    Purpose { check_type, rewrites: fixes || formats && check_type.is_none() && !is_chore }
}

fn script_check(
    launcher: &'static Runner,
    arguments: &Arguments,
    owner: &str,
    script: &str,
    check_type: CheckType,
) -> Invoked {
    // `lint:fix` is `lint` with `--fix`.
    let name = script.strip_suffix(":fix").or(script.strip_suffix("-fix")).unwrap_or(script);
    let form = if lists(MAIN_NAMES, name) { Form::MainScript } else { Form::SideScript };
    Invoked {
        launcher: Some(launcher),
        script: Some(script.into()),
        ..Invoked::new(arguments, format!("{owner} {name}"), check_type, form, Operands::PathFilters)
    }
}

/// `npm test`, `pnpm --filter web run lint`, and `pnpm vitest`, which runs the installed program.
pub fn package_script(manager: &'static Runner, words: &[String], before: Arguments) -> Option<Recognised> {
    let mut arguments = before.clone().read(words, manager);
    // Yarn's `workspace web test` and `workspaces foreach run test`.
    match arguments.operands.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["workspace", _, _, ..] => arguments.selection.packages.extend(arguments.operands.drain(..2).next_back()),
        ["workspaces", how, _, ..] => {
            arguments.operands.drain(..if how == "foreach" { 2 } else { 1 });
            arguments.selection.demands.push(ALL_PACKAGES.into());
        }
        _ => {}
    }
    let is_run = lists("run run-script", arguments.operands.first()?);
    let name = arguments.operands.get(usize::from(is_run))?.clone();
    arguments.operands.drain(..=usize::from(is_run));
    let script = if !is_run && lists("t tst", &name) { "test" } else { &name };
    let is_npm = manager.id == "npm";
    let is_own_command = !is_run && (is_npm && script != "test" || lists("ci validate", script));
    if is_own_command {
        return None;
    }
    let at = words.iter().position(|word| *word == name)?;
    let mut leading = Arguments { operands: Vec::new(), ..before.read(&words[..at], manager) };
    leading.selection.packages.clone_from(&arguments.selection.packages);
    if !is_npm && let Some(mut direct) = by_name(&words[at..], leading) {
        direct.checks.iter_mut().for_each(|check| check.launcher = check.launcher.or(Some(manager)));
        return Some(direct);
    }
    if arguments.idle {
        return Some(Recognised::idle());
    }
    let Purpose { check_type, rewrites } = purpose(script);
    let check = check_type.map(|check_type| script_check(manager, &arguments, "script", script, check_type));
    let rewrites = if rewrites || arguments.fixes && check.is_some() { arguments.rewritten() } else { Vec::new() };
    Some(Recognised {
        checks: Vec::from_iter(check),
        rewrites,
        skips_some_files: arguments.skips_some_files(),
        ..Recognised::default()
    })
}

/// `pixi run pytest` runs a program, and `pixi run test` a task.
pub fn task_or_program(launcher: &'static Runner, words: &[String], before: Arguments) -> Option<Recognised> {
    let mut arguments = before.clone().read(words, launcher);
    let name = arguments.operands.drain(..1.min(arguments.operands.len())).next()?;
    let at = words.iter().position(|word| *word == name)?;
    let program =
        if crate::shell::is_python(&name) && words.get(at + 1).is_some_and(|flag| flag == "-m") { at + 2 } else { at };
    by_name(&words[program..], before).or_else(|| {
        let check = script_check(launcher, &arguments, launcher.id, &name, purpose(&name).check_type?);
        Some(if arguments.idle {
            Recognised::idle()
        } else {
            Recognised { checks: vec![check], ..Recognised::default() }
        })
    })
}

/// `make lint test`, `./gradlew :app:test`, `nx run-many -t lint`
pub fn targets(launcher: &'static Runner, program: &str, words: &[String], arguments: Arguments) -> Recognised {
    let known = &launcher.targets;
    // `nx affected --target=lint,test`
    let spelled_out = |word: &String| match word.split_once('=') {
        Some((flag, names)) if launcher.flags.targets.has(flag) => names.split(',').map(str::to_owned).collect(),
        _ => vec![word.clone()],
    };
    let mut arguments = arguments.read(&words.iter().flat_map(spelled_out).collect::<Vec<_>>(), launcher);
    if arguments.idle {
        return Recognised::idle();
    }
    let (variables, mut names): (Vec<_>, Vec<_>) =
        arguments.operands.drain(..).partition(|operand| operand.contains('='));
    arguments.settings.extend(variables.iter().cloned());
    // `make test TEST=one`; `CI=1` or `V=1` selects nothing.
    let selecting = variables.into_iter().filter(|variable| !variable.ends_with("=1") && !variable.ends_with("=true"));
    arguments.selection.unknown.extend(selecting);
    match &names[..] {
        [] => names.extend(known.default.clone()),
        [subcommand, ..] if known.narrowing.has(subcommand) => {
            arguments.selection.limits.push(format!("--{subcommand}"))
        }
        [target, project, ..] if known.before_project && purpose(target).check_type.is_some() => {
            names = vec![format!("{project}:{target}")];
        }
        _ => {}
    }
    let mut found = Recognised::default();
    for name in &names {
        let (project, target) = name.rsplit_once(':').filter(|_| known.after_project).unwrap_or(("", name));
        let Purpose { check_type, rewrites } = match known.types.get(target) {
            Some(check_type) => Purpose { check_type: Some(*check_type), rewrites: false },
            None => purpose(target),
        };
        found.rewrites.extend(rewrites.then(|| arguments.dir.path.clone()));
        let is_skipped = |check_type: &CheckType| arguments.skips_tests && *check_type == CheckType::Test;
        let Some(check_type) = check_type.filter(|check_type| !is_skipped(check_type)) else { continue };
        let mut arguments = arguments.clone();
        match launcher.launches {
            _ if project.is_empty() => {}
            Some(Launches::WorkspaceTargets) => arguments.selection.packages.push(project.to_owned()),
            _ => arguments.operands.push(project.trim_start_matches(':').replace(':', "/")),
        }
        let compiles = match target {
            _ if known.only_compile.has(target) => Compiles::Only,
            _ if known.compile_first.has(target) => Compiles::First,
            _ => Compiles::NotKnown,
        };
        let check = script_check(launcher, &arguments, launcher.name(), target, check_type);
        found.checks.push(Invoked { shown: Some(format!("{program} {name}")), compiles, ..check });
    }
    if let [only] = &mut found.checks[..] {
        only.shown = None;
    }
    found
}
