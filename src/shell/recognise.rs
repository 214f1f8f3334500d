//! Tells which checks a simple command is, what it selects, and whether it rewrites files.

use super::runners::{RUNNERS, Runner, SCRIPT, TARGETS};
use super::script::{Command, Dir};
use super::summary::Format;
use super::wrappers::{DIRECTORY_FLAGS, lists, program_name};
use crate::model::{CheckType, path};
use crate::options::CustomCheck;

pub const PACKAGE_MANAGERS: &str = "npm pnpm yarn bun";
pub const TARGET_RUNNERS: &str = "make gmake just task turbo rake mvn mvnw gradle gradlew";
const ALWAYS_IDLE: &str = "--help -h -help --version -V -version --dry-run --exit-zero";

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
        self.script.is_some() && self.selection.iter().any(|flag| flag == "+--workspace")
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
        _ if lists(PACKAGE_MANAGERS, program) => package_script(command),
        _ if lists(TARGET_RUNNERS, program) => targets(command),
        _ => from_table(&command.words, Arguments::of(command)),
    });
    found.unwrap_or_default()
}

/// What a runner's arguments amount to.
#[derive(Clone, Default)]
struct Arguments {
    dir: Dir,
    /// Flags, with `+` in front of those that widen the run.
    selection: Vec<String>,
    operands: Vec<String>,
    idle: bool,
    fixes: bool,
}

impl Arguments {
    fn of(command: &Command) -> Self {
        Self { dir: command.dir.clone(), selection: command.selection.clone(), ..Self::default() }
    }

    fn read(mut self, words: &[String], runner: &Runner) -> Self {
        let mut words = words.iter().peekable();
        while let Some(word) = words.next() {
            let (flag, attached) =
                word.split_once('=').map_or((word.as_str(), None), |(flag, value)| (flag, Some(value)));
            let mut value = || {
                attached
                    .or_else(|| words.next_if(|next| !next.starts_with('-')).map(String::as_str))
                    .unwrap_or_default()
            };
            self.idle |= lists(ALWAYS_IDLE, flag) || lists(runner.idle, flag);
            self.fixes |= lists(runner.fixes, flag);
            match flag {
                _ if !flag.starts_with('-') => self.operands.push(word.clone()),
                _ if lists(runner.varies, flag) => {
                    let value = value();
                    self.selection.extend((!lists(". tsconfig.json", value)).then(|| format!("+{flag}={value}")));
                }
                _ if lists(runner.selects, flag) => {
                    let flag =
                        if lists("-w -F --filter", flag) && runner.name.is_empty() { "--workspace" } else { flag };
                    self.selection.push(format!("{flag}={}", value()));
                }
                // It runs other tests than the default does: neither run includes the other.
                "--ignored" => self.selection.extend(["--ignored".into(), "+--ignored".into()]),
                _ if lists(runner.narrows, flag) => self.selection.push(flag.to_owned()),
                _ if lists(runner.widens, flag) => self.selection.push(format!(
                    "+{}",
                    if lists("--all -r --recursive -ws --workspaces", flag) { "--workspace" } else { flag }
                )),
                _ if lists(DIRECTORY_FLAGS, flag) && runner.name != "ctest" => self.dir.enter(value()),
                "--manifest-path" => self.dir.enter(&format!("{}/..", value())),
                _ if lists(runner.valued, flag) => drop(value()),
                // `-kfoo`
                _ if !flag.starts_with("--")
                    && flag.get(..2).is_some_and(|short| lists("-k -m", short) && lists(runner.selects, short)) =>
                {
                    self.selection.push(word.clone())
                }
                _ => {}
            }
        }
        self
    }

    fn check(&self, runner: String, check_type: CheckType) -> Check {
        let operands = self.operands.iter().map(|operand| path::resolve("", operand.trim_end_matches("...")));
        let unresolved = self.dir.unresolved.iter().map(|dir| format!("--in={dir}"));
        let mut selection: Vec<_> =
            self.selection.iter().cloned().chain(operands).chain(unresolved).filter(|word| !word.is_empty()).collect();
        selection.sort();
        selection.dedup();
        let formats = Format::for_type(check_type).to_vec();
        Check {
            runner,
            check_type,
            tool: None,
            formats,
            script: None,
            dir: self.dir.path.clone(),
            selection,
            shown: None,
        }
    }

    fn rewritten(&self) -> Vec<String> {
        let literal: Vec<_> = self
            .operands
            .iter()
            .map(|operand| if operand.contains(['*', '$']) { "" } else { operand.trim_end_matches("...") })
            .collect();
        let targets = if literal.is_empty() { vec![""] } else { literal };
        targets.into_iter().map(|target| path::resolve(&self.dir.path, target)).collect()
    }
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

fn from_table(words: &[String], arguments: Arguments) -> Option<Recognised> {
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

/// The type that a script's or target's name stands for, and whether it rewrites files.
fn purpose(name: &str) -> (Option<CheckType>, bool) {
    let starts = |prefixes: &str| prefixes.split(' ').any(|prefix| name.starts_with(prefix));
    let formats = starts("format fmt prettier") || name == "fix";
    let check_type = match name {
        _ if formats => name.ends_with("check").then_some(CheckType::Lint),
        _ if starts("typecheck type-check type:check check-types check:types") || lists("tsc types mypy", name) => {
            Some(CheckType::Typecheck)
        }
        _ if starts("test") || lists("spec e2e verify", name) => Some(CheckType::Test),
        _ if starts("lint") || lists("check clippy vet", name) => Some(CheckType::Lint),
        _ if starts("build") || lists("all compile assemble", name) => Some(CheckType::Build),
        _ => None,
    };
    (check_type, formats && check_type.is_none() || check_type == Some(CheckType::Lint) && name.ends_with("fix"))
}

fn package_script(command: &Command) -> Option<Recognised> {
    let manager = command.program();
    // For pnpm, `-w` is the workspace's root and takes no value.
    let words: Vec<_> = command.arguments().iter().filter(|word| manager != "pnpm" || *word != "-w").cloned().collect();
    let mut arguments = Arguments::of(command).read(&words, &SCRIPT);
    if arguments.operands.len() > 2 && arguments.operands[0] == "workspace" {
        let workspace = arguments.operands.drain(..2).next_back()?;
        arguments.selection.push(format!("--workspace={workspace}"));
    }
    let is_run = lists("run run-script", arguments.operands.first()?);
    let name = arguments.operands.get(usize::from(is_run))?.clone();
    arguments.operands.drain(..=usize::from(is_run));
    let script = if !is_run && lists("t tst", &name) { "test" } else { &name };
    if arguments.idle || manager == "npm" && !is_run && script != "test" {
        return None;
    }
    // `pnpm vitest` and `yarn tsc` run the installed program.
    let at = words.iter().position(|word| *word == name)?;
    if manager != "npm"
        && let Some(direct) = from_table(
            &words[at..],
            Arguments { operands: Vec::new(), ..Arguments::of(command).read(&words[..at], &SCRIPT) },
        )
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

fn targets(command: &Command) -> Option<Recognised> {
    let tool = match command.program() {
        "gmake" => "make",
        program => program.trim_end_matches('w'),
    };
    let mut arguments = Arguments::of(command).read(command.arguments(), &TARGETS);
    let (variables, mut names): (Vec<_>, Vec<_>) =
        arguments.operands.drain(..).partition(|operand| operand.contains('='));
    if arguments.idle || command.arguments().iter().any(|word| lists("-v", word)) {
        return None;
    }
    // `make test TEST=one`; `CI=1` or `V=1` selects nothing.
    arguments.selection.extend(
        variables
            .iter()
            .filter(|variable| !variable.ends_with("=1") && !variable.ends_with("=true"))
            .map(|variable| format!("--{variable}")),
    );
    if names.is_empty() && tool == "make" {
        names.push("all".into());
    }
    let skips_tests =
        command.arguments().iter().any(|word| word.starts_with("-DskipTests") || word.starts_with("-Dmaven.test.skip"));
    let mut found = Recognised::default();
    for name in &names {
        let (project, target) = name.rsplit_once(':').filter(|_| tool == "gradle").unwrap_or(("", name));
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
            check.shown = Some(format!("{} {name}", command.words[0]));
        }
    }
    if let [only] = &mut found.checks[..] {
        only.shown = None;
    }
    Some(found)
}
