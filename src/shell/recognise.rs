//! Tells which checks a simple command is, what it selects, and whether it rewrites files.

use super::arguments::Arguments;
use super::runners::{RUNNERS, SCRIPT};
use super::script::Command;
use super::summary::Format;
use super::tasks::{MONOREPO_RUNNERS, PACKAGE_MANAGERS, PLAIN_NAMES, TARGET_RUNNERS, package_script, targets};
use super::wrappers::program_name;
use crate::model::{CheckType, lists, path};
use crate::options::CustomCheck;

#[derive(Clone, Debug)]
pub struct Check {
    pub runner: String,
    pub check_type: CheckType,
    /// `None` for a script or a target, which may run anything.
    pub tool: Option<&'static str>,
    pub formats: Vec<Format>,
    /// The script or target that it names, which may not exist.
    pub script: Option<String>,
    pub dir: String,
    pub selection: Vec<String>,
    /// In place of the command's own words, where one command holds several checks.
    pub shown: Option<String>,
}

impl Check {
    pub fn spans_workspaces(&self) -> bool {
        let is_monorepo_tool = self.runner.split(' ').next().is_some_and(|tool| lists(MONOREPO_RUNNERS, tool));
        self.script.is_some() && (is_monorepo_tool || self.selection.iter().any(|flag| flag == "+--workspace"))
    }

    pub fn is_variant(&self) -> bool {
        self.script.as_deref().is_some_and(|name| !lists(PLAIN_NAMES, name))
    }
}

#[derive(Debug, Default)]
pub struct Recognised {
    pub checks: Vec<Check>,
    /// The files or folders that it formats or fixes.
    pub rewrites: Vec<String>,
}

pub fn recognise(command: &Command, custom: &[CustomCheck]) -> Recognised {
    let program = command.program();
    let found = own_check(command, custom).or_else(|| match program {
        _ if lists(PACKAGE_MANAGERS, program) || command.words.starts_with(&["node".into(), "--run".into()]) => {
            package_script(command)
        }
        _ if lists(TARGET_RUNNERS, program) => targets(&command.words, Arguments::of(command)),
        _ => from_table(&command.words, Arguments::of(command)),
    });
    found.unwrap_or_default()
}

fn own_check(command: &Command, custom: &[CustomCheck]) -> Option<Recognised> {
    // `bash scripts/ci.sh` runs `./scripts/ci.sh` too.
    let run_by_shell = command.words.get(1..).filter(|_| lists("bash sh zsh", command.program()));
    custom.iter().find_map(|own| {
        let wanted: Vec<_> = own.command.split_whitespace().map(|word| path::resolve("", word)).collect();
        let starts_so = |words: &&[String]| {
            words.len() >= wanted.len()
                && words.iter().zip(&wanted).all(|(word, wanted)| path::resolve("", word) == *wanted)
        };
        let words =
            [Some(&command.shown[..]), Some(&command.words[..]), run_by_shell].into_iter().flatten().find(starts_so)?;
        let arguments = Arguments::of(command).read(&words[wanted.len()..], &SCRIPT);
        let checks = (!arguments.idle).then(|| arguments.check(wanted.join(" "), own.check_type));
        Some(Recognised { checks: checks.into_iter().collect(), rewrites: Vec::new() })
    })
}

pub fn from_table(words: &[String], arguments: Arguments) -> Option<Recognised> {
    let (program, rest) = words.split_first()?;
    let (runner, rest) =
        RUNNERS.iter().find_map(|runner| Some((runner, after_name(runner.name, program_name(program), rest)?)))?;
    let mut arguments = arguments.read(&rest, runner);
    if arguments.idle {
        return None;
    }
    let rewritten = arguments.rewritten();
    let only_checks =
        runner.checks_if.map(|flags| rest.iter().any(|word| lists(flags, word)) || flags == "*" && !arguments.fixes);
    let writes = arguments.fixes || only_checks == Some(false) && runner.fixes.is_empty();
    // Go's tools take the one package here unless `./...` asks for all.
    if runner.selects_packages
        && (arguments.operands.is_empty() || arguments.operands.iter().any(|operand| !operand.ends_with("...")))
    {
        arguments.selection.push("--without-subpackages".into());
        if arguments.operands.iter().all(|operand| operand == ".") {
            arguments.selection.push("--this-package".into());
        }
    }
    // `tests.test_cart.Totals` lies under `tests.test_cart`, as a path would.
    if runner.name.starts_with("unittest") || runner.name == "manage.py test" {
        for operand in arguments.operands.iter_mut().filter(|operand| !operand.starts_with('.')) {
            *operand = operand.trim_end_matches(".py").replace('.', "/");
        }
    }
    let name = match runner.name {
        "py.test" => "pytest",
        "cargo t" => "cargo test",
        "vitest run" => "vitest",
        "ruff check" => "ruff",
        "unittest discover" => "unittest",
        name => name,
    };
    let check = Check {
        tool: Some(name),
        formats: runner.summary.into_iter().collect(),
        ..arguments.check(name.into(), runner.check_type)
    };
    Some(Recognised {
        checks: Vec::from_iter((only_checks != Some(false)).then_some(check)),
        rewrites: if writes { rewritten } else { Vec::new() },
    })
}

/// The words that are left if the command is the runner `name`. Flags may stand before a subcommand.
fn after_name(name: &str, program: &str, words: &[String]) -> Option<Vec<String>> {
    let mut parts = name.split(' ');
    if parts.next() != Some(program) {
        return None;
    }
    let mut rest: Vec<_> = words.iter().filter(|word| !word.starts_with('+')).cloned().collect();
    for part in parts {
        let is_operand = |at: &usize| {
            !rest[*at].starts_with('-')
                && (*at == 0
                    || !lists(
                        "-C --manifest-path --color --import --require -r --loader --test-reporter",
                        &rest[at - 1],
                    ))
        };
        let at = (0..rest.len()).find(|at| rest[*at] == part || is_operand(at)).filter(|at| rest[*at] == part)?;
        rest.remove(at);
    }
    Some(rest)
}
