//! Tells which checks a simple command is, what it selects, and whether it rewrites files.

use super::arguments::{ALL_PACKAGES, Arguments};
use super::runner::Launches;
use super::{Operands, Runner, catalog, tasks};
use crate::model::source_files::{is_named_as_test, is_source};
use crate::model::{CheckType, Compiles, Form, Scope, lists, path};
use crate::options::CustomCheck;
use crate::shell::{Command, is_python, program_name};

const INTERPRETERS: &str = "bash sh zsh dash node tsx ts-node bun deno ruby perl php lua pwsh";
/// `scripts/test.sh` and `tests/runtests.py` run a project's tests, whatever they print.
const TEST_SCRIPTS: &str = "test tests runtests run_tests run-tests runtest run_test run-test";
const SCRIPT_FOLDERS: &str = "bin script scripts tools hack ci";

/// A check as a command asks for it.
#[derive(Clone)]
pub struct Invoked {
    pub scope: Scope,
    pub check_type: CheckType,
    pub form: Form,
    /// `None` for a script or a target, which may run anything.
    pub runner: Option<&'static Runner>,
    pub launcher: Option<&'static Runner>,
    /// The script or target that it names, which may not exist.
    pub script: Option<String>,
    pub program_file: Option<String>,
    /// In place of the command's own words, where one command holds several checks.
    pub shown: Option<String>,
    /// The launcher was told to say nothing.
    pub is_quiet: bool,
    /// It may fail just before its summary, for too little coverage.
    pub has_threshold: bool,
    pub denies_warnings: bool,
    pub denies_flaky: bool,
    /// It was told to exit 0 whatever it finds.
    pub ignores_failures: bool,
    pub updates_snapshots: bool,
    pub compiles: Compiles,
    /// The variables and flags that may make it stricter, though no runner's file says that they do.
    pub settings: Vec<String>,
}

impl Invoked {
    pub(super) fn new(
        arguments: &Arguments,
        name: String,
        check_type: CheckType,
        form: Form,
        operands: Operands,
    ) -> Self {
        Self {
            scope: arguments.scope(name, operands),
            check_type,
            form,
            runner: None,
            launcher: None,
            script: None,
            program_file: None,
            shown: None,
            is_quiet: arguments.quiet,
            has_threshold: arguments.has_threshold,
            denies_warnings: arguments.denies_warnings,
            denies_flaky: arguments.denies_flaky,
            ignores_failures: arguments.ignores_failures,
            updates_snapshots: arguments.updates_snapshots && check_type == CheckType::Test,
            compiles: Compiles::NotKnown,
            settings: [&arguments.settings[..], &arguments.selection.unknown].concat(),
        }
    }

    /// It is one run in each of several packages.
    pub fn spans_workspaces(&self) -> bool {
        let Some(launcher) = self.launcher else { return false };
        let selection = &self.scope.selection;
        launcher.launches == Some(Launches::WorkspaceTargets)
            || selection.demands.iter().any(|flag| flag == ALL_PACKAGES)
            || selection.packages.len() > 1
            || selection.packages.iter().any(|package| package.contains('*'))
    }
}

#[derive(Default)]
pub struct Recognised {
    pub checks: Vec<Invoked>,
    /// The files or folders that it formats or fixes.
    pub rewrites: Vec<String>,
    /// A flag keeps it from some of those, as in `cargo fmt -p core`.
    pub skips_some_files: bool,
    /// The formatter, where the command names it.
    pub formatter: Option<&'static Runner>,
    /// It only prints help or a list, whatever its output looks like.
    pub is_idle: bool,
    /// The file that it runs as a program.
    pub program_file: Option<String>,
}

impl Recognised {
    pub(super) fn idle() -> Self {
        Self { is_idle: true, ..Self::default() }
    }

    fn check(check: Invoked) -> Self {
        Self { checks: vec![check], ..Self::default() }
    }
}

pub fn recognise(command: &Command, custom: &[CustomCheck]) -> Recognised {
    let found = own_check(command, custom)
        .or_else(|| by_name(&command.words, Arguments::of(command)))
        .or_else(|| test_script(command));
    let program_file = program_file(command).map(|(file, _)| path::resolve(&command.dir.path, file));
    Recognised { program_file, ..found.unwrap_or_default() }
}

fn own_check(command: &Command, custom: &[CustomCheck]) -> Option<Recognised> {
    // `bash scripts/ci.sh` runs `./scripts/ci.sh` too.
    let script = if lists("bash sh zsh", command.program()) { command.arguments() } else { &[] };
    custom.iter().find_map(|own| {
        let wanted = own.command.split_whitespace().skip_while(|word| lists("bash sh zsh", word));
        let wanted: Vec<_> = wanted.map(|word| path::resolve("", word)).collect();
        let (program, wanted_arguments) = wanted.split_first()?;
        // `/srv/app/ci.sh` is the `./ci.sh` of `/srv/app`.
        let folder_in = |word: &str| {
            let folder = word.strip_suffix(program.as_str()).filter(|folder| folder.ends_with('/'))?;
            (path::is_absolute(word) && is_source(program)).then(|| folder.to_owned())
        };
        let starts_so = |words: &&[String]| {
            let mut start = words.iter().map(|word| path::resolve("", word));
            start.next().is_some_and(|first| first == *program || folder_in(&first).is_some())
                && wanted_arguments.iter().all(|wanted| start.next().as_ref() == Some(wanted))
        };
        // `grep -q 'a b' out.txt` is named by its words, however they are quoted.
        let unquoted: Vec<_> =
            command.words.iter().flat_map(|word| word.split_whitespace()).map(str::to_owned).collect();
        let words = [&command.shown[..], &command.words[..], script, &unquoted[..]].into_iter().find(starts_so)?;
        let mut arguments = Arguments::of(command).read(&words[wanted.len()..], catalog().common());
        if let Some(folder) = folder_in(&words[0]) {
            arguments.dir.enter(&folder);
        }
        let check = Invoked::new(&arguments, wanted.join(" "), own.check_type, Form::MainScript, Operands::Paths);
        Some(if arguments.idle { Recognised::idle() } else { Recognised::check(check) })
    })
}

/// A runner or a launcher of the catalog. `arguments` has what the words before these selected.
pub(super) fn by_name(words: &[String], arguments: Arguments) -> Option<Recognised> {
    let (program, rest) = words.split_first()?;
    let (runner, rest) = catalog()
        .spellings(program_name(program))
        .find_map(|(runner, spelling)| Some((runner, after_subcommands(spelling, runner, rest)?)))?;
    match runner.launches {
        Some(Launches::Scripts) => tasks::package_script(runner, &rest, arguments),
        Some(Launches::Tasks) => tasks::task_or_program(runner, &rest, arguments),
        Some(Launches::Targets | Launches::WorkspaceTargets) => Some(tasks::targets(runner, program, &rest, arguments)),
        Some(Launches::Others) | None => Some(direct(runner, arguments.read(&rest, runner))),
    }
}

fn direct(runner: &'static Runner, arguments: Arguments) -> Recognised {
    if arguments.idle {
        return Recognised::idle();
    }
    let writes = arguments.fixes || runner.writes && !arguments.only_checks;
    let check_type = if runner.is_formatter() && !arguments.only_checks { None } else { runner.check_type };
    let check = check_type.map(|check_type| {
        let new = |form| Invoked::new(&arguments, runner.name().to_owned(), check_type, form, runner.operands);
        match runner.launches {
            Some(_) => Invoked { launcher: Some(runner), ..new(Form::MainScript) },
            None if arguments.skips_build => Invoked { runner: Some(runner), ..new(Form::Runner) },
            None => Invoked { runner: Some(runner), compiles: runner.compiles, ..new(Form::Runner) },
        }
    });
    Recognised {
        is_idle: check.is_none(),
        checks: Vec::from_iter(check),
        rewrites: if writes { arguments.rewritten() } else { Vec::new() },
        skips_some_files: arguments.skips_some_files(),
        formatter: Some(runner),
        program_file: None,
    }
}

/// The words that are left if they have the subcommands of `spelling`. Flags may stand before a subcommand.
fn after_subcommands(spelling: &str, runner: &Runner, words: &[String]) -> Option<Vec<String>> {
    // `cargo +nightly test`
    let mut rest: Vec<_> = words.iter().filter(|word| !word.starts_with('+')).cloned().collect();
    let takes_value = |flag: &str| flag == "--filter" || super::arguments::takes_value(runner, flag);
    for part in spelling.split(' ').skip(1) {
        let is_operand = |at: &usize| !rest[*at].starts_with('-') && (*at == 0 || !takes_value(&rest[at - 1]));
        let at = (0..rest.len()).find(|at| rest[*at] == part || is_operand(at)).filter(|at| rest[*at] == part)?;
        // With `bun --filter web test` it is the package's script that runs.
        if rest[..at].iter().any(|flag| flag.starts_with("--filter")) {
            return None;
        }
        rest.remove(at);
    }
    Some(rest)
}

/// The file that `./a.sh`, `bash a.sh` or `python a.py` runs, and the words after it.
fn program_file(command: &Command) -> Option<(&str, &[String])> {
    let (first, rest) = command.words.split_first()?;
    if !is_python(command.program()) && !lists(INTERPRETERS, command.program()) {
        return first.contains('/').then_some((first, rest));
    }
    let at = rest.iter().position(|word| !word.starts_with('-') && word != "run")?;
    let is_inline = rest[..at].iter().any(|flag| lists("-c -e -p -n --eval --check -", flag));
    let is_file = is_source(&rest[at]) || rest[at].contains('/');
    (is_file && !is_inline).then(|| (rest[at].as_str(), &rest[at + 1..]))
}

fn test_script(command: &Command) -> Option<Recognised> {
    let (file, _) = program_file(command)?;
    let (folder, name) = file.rsplit_once('/').unwrap_or_default();
    let name = if name.is_empty() { file } else { name };
    let (stem, extension) = name.split_once('.').unwrap_or((name, ""));
    // `test.py` and `test.js` are as often a quick try; `/usr/bin/test` is the shell's.
    let is_script = lists("sh bash ps1", extension)
        || lists(SCRIPT_FOLDERS, path::file_name(folder)) && !folder.starts_with("/usr");
    if !lists(TEST_SCRIPTS, stem) || !(stem.starts_with("run") || is_script) {
        return None;
    }
    Some(unnamed_check(command, CheckType::Test).map_or_else(Recognised::idle, Recognised::check))
}

/// A command that no runner's name identifies, as a check of this type. `None` if it only prints help.
pub fn unnamed_check(command: &Command, check_type: CheckType) -> Option<Invoked> {
    let file = program_file(command);
    let launcher = catalog().launcher(command.program());
    let (mut name, rest) = match file {
        Some((file, rest)) => (path::resolve("", file), rest),
        None => {
            let named =
                command.arguments().iter().take(2).take_while(|word| !word.starts_with('-') && !word.contains('/'));
            let (name, rest) = command.words.split_at(1 + named.count());
            (name.join(" "), rest)
        }
    };
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let flags =
        catalog().all().iter().find(|runner| runner.lends_flags_to.has(extension)).unwrap_or(catalog().common());
    let mut arguments = Arguments::of(command).read(rest, flags);
    arguments
        .selection
        .unknown
        .extend(command.input.iter().map(|program| format!("{:x}", xxhash_rust::xxh3::xxh3_64(program.as_bytes()))));
    // `tests/runtests.py admin` is `cd tests && ./runtests.py admin`.
    if let Some((folder, script)) = name.rsplit_once('/')
        && flags.project_scripts.get(script).is_some_and(|own| own == path::file_name(folder))
    {
        arguments.dir.enter(folder);
        name = script.to_owned();
    }
    // `python tests/test_cart.py` runs what `pytest tests/test_cart.py` does.
    let is_test_file = is_named_as_test(&name) && !name.ends_with(".sh") && !name.contains("run");
    if is_test_file {
        arguments.selection.names.append(&mut arguments.operands);
        arguments.selection.targets.push(name.clone());
    }
    let form = if is_test_file { Form::Runner } else { Form::SideScript };
    let program_file = file.map(|(file, _)| path::resolve(&command.dir.path, file));
    let check = Invoked { launcher, program_file, ..Invoked::new(&arguments, name, check_type, form, flags.operands) };
    (!arguments.idle).then_some(check)
}
