//! Reads a runner's flags and operands: where it runs, what it selects, and whether it checks or fixes.

use super::runner::{Flags, Words};
use super::{Operands, Runner, catalog};
use crate::model::{Scope, Selection, lists, path};
use crate::shell::{Command, DIRECTORY_FLAGS, Dir};

/// What every flag that asks for all packages of a workspace is called in a selection.
pub const ALL_PACKAGES: &str = "--workspace";
/// What every flag that forbids writing snapshots is called among a check's settings.
pub const KEEPS_SNAPSHOTS: &str = "--ci";
/// A variable with one of these in its name chooses tests: `TEST_FILTER`, `SKIP_SLOW`.
const SELECTING_WORDS: &str = "SKIP ONLY FILTER GREP PATTERN TAGS";
/// One of these may, where it is set for the check alone: `RUN_SLOW=1 pytest`, but not `export TEST_DB=…`.
const VAGUE_WORDS: &str = "TEST TESTS SPEC RUN SLOW INTEGRATION E2E";
/// These change how a run looks, and not what it checks.
const COSMETIC_VARIABLES: &str = "CI NO_COLOR FORCE_COLOR CLICOLOR TERM COLUMNS PYTHONUNBUFFERED RUST_BACKTRACE";

#[derive(Clone, Default)]
pub struct Arguments {
    pub dir: Dir,
    pub selection: Selection,
    pub operands: Vec<String>,
    pub idle: bool,
    pub fixes: bool,
    pub only_checks: bool,
    pub quiet: bool,
    pub has_threshold: bool,
    pub denies_warnings: bool,
    pub denies_flaky: bool,
    pub ignores_failures: bool,
    pub skips_tests: bool,
    pub skips_build: bool,
    pub updates_snapshots: bool,
    /// The variables that it is given, and its flags that can fail a run whose tests pass.
    pub settings: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    None,
    NoneWithValue,
    Names,
    Paths,
    Excludes,
    Packages,
    Narrows,
    NarrowsWithValue,
    Demands,
    DemandsWithValue,
    AllPackages,
    Folder,
}

fn effect_in(flags: &Flags, flag: &str) -> Option<Effect> {
    let kinds: [(&Words, Effect); 19] = [
        (&flags.names, Effect::Names),
        (&flags.paths, Effect::Paths),
        (&flags.excludes, Effect::Excludes),
        (&flags.packages, Effect::Packages),
        (&flags.narrows, Effect::Narrows),
        (&flags.narrows_with_value, Effect::NarrowsWithValue),
        (&flags.demands, Effect::Demands),
        (&flags.demands_with_value, Effect::DemandsWithValue),
        (&flags.all_packages, Effect::AllPackages),
        (&flags.folder, Effect::Folder),
        (&flags.harmless_with_value, Effect::NoneWithValue),
        (&flags.harmless, Effect::None),
        (&flags.fixes, Effect::None),
        (&flags.updates_snapshots, Effect::None),
        (&flags.only_checks, Effect::None),
        (&flags.quiet, Effect::None),
        (&flags.ignores_failures, Effect::None),
        (&flags.denies_flaky, Effect::Demands),
        (&flags.idle, Effect::None),
    ];
    kinds.into_iter().find(|(words, _)| words.has(flag)).map(|(_, effect)| effect)
}

fn effect(runner: &Runner, flag: &str) -> Option<Effect> {
    let is_folder = lists(DIRECTORY_FLAGS, flag).then_some(Effect::Folder);
    effect_in(&runner.flags, flag).or(is_folder).or_else(|| effect_in(&catalog().common().flags, flag))
}

pub fn takes_value(runner: &Runner, flag: &str) -> bool {
    !matches!(effect(runner, flag), None | Some(Effect::None | Effect::Narrows | Effect::Demands | Effect::AllPackages))
}

/// A word as a flag that the runner knows, with its attached value: `--tb=short`, `-kfoo`, `-xvs`, or Go's `--run`.
fn known_flag<'w>(runner: &Runner, word: &'w str) -> Option<(&'w str, Effect, Option<&'w str>)> {
    let (flag, attached) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
    if let Some(effect) = effect(runner, flag) {
        return Some((flag, effect, attached));
    }
    if flag.starts_with("--") {
        return effect_in(&runner.flags, &flag[1..]).map(|effect| (&flag[1..], effect, attached));
    }
    let (short, rest) = word.split_at_checked(2)?;
    let is_harmless = |letter: char| effect(runner, &format!("-{letter}")) == Some(Effect::None);
    match effect(runner, short)? {
        Effect::None => rest.chars().all(is_harmless).then_some((short, Effect::None, None)),
        Effect::Narrows | Effect::Demands | Effect::AllPackages => None,
        with_value => Some((short, with_value, Some(rest.trim_start_matches(':')))),
    }
}

fn has_word(variable: &str, words: &str) -> bool {
    variable.split('_').any(|word| lists(words, word)) && !variable.ends_with("URL")
}

/// `PYTEST_ADDOPTS='-k rate'` does, and `GOFLAGS=-mod=mod` does not.
fn selects(variable: &str, value: &str) -> bool {
    let reader = catalog().all().iter().find(|runner| runner.flags_variable.as_deref() == Some(variable));
    let Some(runner) = reader else { return has_word(variable, SELECTING_WORDS) };
    let words: Vec<_> = value.split_whitespace().map(str::to_owned).collect();
    let flags = Arguments::default().read(&words, runner);
    flags.idle || !flags.operands.is_empty() || flags.selection != Selection::default()
}

impl Arguments {
    pub fn of(command: &Command) -> Self {
        let own = command.variables.iter().filter(|(name, value)| selects(name, value) || has_word(name, VAGUE_WORDS));
        let inherited = command.inherited.iter().map(|variable| &**variable);
        let variables = own.chain(inherited.filter(|(name, value)| selects(name, value)));
        let operands_from_input = command.takes_some_files.then(|| "xargs".to_owned());
        let selection = Selection {
            packages: command.packages.clone(),
            unknown: variables.map(|(name, value)| format!("{name}={value}")).chain(operands_from_input).collect(),
            ..Selection::default()
        };
        let given = command.variables.iter().chain(command.inherited.iter().map(|variable| &**variable));
        let settings = given.filter(|(name, _)| !lists(COSMETIC_VARIABLES, name));
        let settings = settings.map(|(name, value)| format!("{name}={value}")).collect();
        let asks_for_update = |(name, value): &(String, String)| {
            catalog().common().flags.updates_snapshots.has(name) && !lists("0 no false none new", value)
        };
        let updates_snapshots = command.variables.iter().any(asks_for_update);
        Self { dir: command.dir.clone(), selection, settings, updates_snapshots, ..Self::default() }
    }

    pub fn read(mut self, words: &[String], runner: &Runner) -> Self {
        let mut words = words.iter().peekable();
        while let Some(word) = words.next() {
            if !word.starts_with('-') {
                self.idle |= self.operands.is_empty() && runner.flags.idle.has(word);
                self.operands.push(word.clone());
                continue;
            }
            let Some((flag, effect, attached)) = known_flag(runner, word) else {
                // The word after it may be its value, unless that is plainly a file.
                let value = words.next_if(|next| {
                    !word.contains('=')
                        && runner.launches.is_none()
                        && !next.starts_with('-')
                        && !next.contains(['/', '.'])
                });
                self.selection.unknown.push(value.map_or(word.clone(), |value| format!("{word}={value}")));
                continue;
            };
            self.note_modes(&runner.flags, flag, word);
            let flag = runner.flags.usual_spelling(flag);
            let mut value = || {
                attached
                    .or_else(|| words.next_if(|next| !next.starts_with('-')).map(String::as_str))
                    .unwrap_or_default()
            };
            let selection = &mut self.selection;
            match effect {
                Effect::None => {}
                Effect::NoneWithValue => drop(value()),
                Effect::Names => selection.names.push(value().to_owned()),
                Effect::Paths => selection.targets.push(path::resolve("", value())),
                Effect::Excludes => selection.excluded.push(path::resolve("", value())),
                Effect::Packages => selection.packages.push(value().to_owned()),
                Effect::Narrows => selection.limits.push(flag.to_owned()),
                Effect::NarrowsWithValue => selection.limits.push(format!("{flag}={}", value())),
                Effect::Demands => selection.demands.push(flag.to_owned()),
                Effect::DemandsWithValue => match value() {
                    "." | "tsconfig.json" | "./tsconfig.json" => {}
                    value => selection.demands.push(format!("{flag}={value}")),
                },
                Effect::AllPackages => selection.demands.push(ALL_PACKAGES.into()),
                // `--manifest-path sub/Cargo.toml`
                Effect::Folder if flag.ends_with("-path") => self.dir.enter(&format!("{}/..", value())),
                Effect::Folder => self.dir.enter(value()),
            }
            // `cargo test -- --ignored` runs other tests than the default does, so neither run includes the other.
            if effect == Effect::Narrows && runner.flags.demands.has(flag) {
                self.selection.demands.push(flag.to_owned());
            }
        }
        self
    }

    fn note_modes(&mut self, flags: &Flags, flag: &str, word: &str) {
        let is_turned_off = word.ends_with("=false");
        let is_among = |words: &Words| words.has(flag) && !is_turned_off;
        // A runner's own meaning for `-h` or `-V` comes first.
        let is_idle_anywhere = effect_in(flags, flag).is_none() && is_among(&catalog().common().flags.idle);
        self.idle |= is_among(&flags.idle) || is_idle_anywhere;
        self.fixes |= is_among(&flags.fixes);
        self.only_checks |= is_among(&flags.only_checks);
        self.quiet |= is_among(&flags.quiet);
        self.has_threshold |= is_among(&flags.thresholds);
        self.ignores_failures |= is_among(&flags.ignores_failures);
        self.denies_warnings |= is_among(&flags.denies_warnings);
        self.denies_flaky |= is_among(&flags.denies_flaky);
        self.skips_tests |= is_among(&flags.skips_tests);
        self.updates_snapshots |= is_among(&flags.updates_snapshots);
        self.skips_build |= is_among(&flags.skips_build);
        let is_stricter = [&flags.thresholds, &flags.denies_warnings, &flags.denies_flaky].into_iter().any(is_among);
        self.settings.extend(is_among(&flags.keeps_snapshots).then(|| KEEPS_SNAPSHOTS.to_owned()));
        self.settings.extend(is_stricter.then(|| flag.to_owned()));
    }

    pub fn scope(&self, runner: String, kind: Operands) -> Scope {
        let mut selection = self.selection.clone();
        match kind {
            Operands::Names => selection.names.extend(self.operands.iter().cloned()),
            Operands::Packages if self.operands.is_empty() => selection.targets.push("*".into()),
            _ => selection.targets.extend(self.operands.iter().map(|operand| target(operand, kind))),
        }
        // `.` is everything, whatever else is named.
        if selection.targets.iter().any(String::is_empty) {
            selection.targets.clear();
        }
        selection.unknown_folder.clone_from(&self.dir.unresolved);
        Scope { runner, dir: self.dir.path.clone(), selection: selection.sorted() }
    }

    pub fn skips_some_files(&self) -> bool {
        let Selection { excluded, packages, limits, .. } = &self.selection;
        [excluded, packages, limits].iter().any(|list| !list.is_empty())
    }

    /// The files or folders that a formatter with these arguments rewrites.
    pub fn rewritten(&self) -> Vec<String> {
        let literal = |operand: &'_ String| {
            let pattern_at = operand.find(['*', '$', '{']);
            let fixed =
                pattern_at.map_or(operand.as_str(), |at| operand[..at].rsplit_once('/').map_or("", |(dir, _)| dir));
            path::resolve(&self.dir.path, fixed.trim_end_matches("..."))
        };
        if self.operands.is_empty() { vec![self.dir.path.clone()] } else { self.operands.iter().map(literal).collect() }
    }
}

fn target(operand: &str, kind: Operands) -> String {
    match (kind, operand.strip_suffix("...")) {
        (_, Some(folder)) => path::resolve("", folder.trim_start_matches("//")),
        (Operands::Packages, None) if !operand.ends_with(".go") => path::resolve(operand, "*"),
        // `tests.test_cart.Totals` lies under `tests.test_cart`, as a path would.
        (Operands::Modules, None) if !operand.starts_with('.') => {
            path::resolve("", &operand.trim_end_matches(".py").replace('.', "/"))
        }
        _ => path::resolve("", operand),
    }
}
