//! The commands that may run each project's tests, linter and type checker.

use std::collections::BTreeMap;

use super::ecosystem::Line;
use super::projects::Project;
use super::scripts::{Behaviour, Scripts};
use super::template::{fill, shell_path};
use crate::model::CheckType;

const TYPES: [CheckType; 3] = [CheckType::Test, CheckType::Lint, CheckType::Typecheck];

/// One place in the gate, which the first of its candidates that works takes.
pub struct Check {
    pub check_type: CheckType,
    pub candidates: Vec<Candidate>,
}

pub struct Candidate {
    pub command: String,
    pub(super) behaviour: Behaviour,
    pub(super) also_if_red: bool,
    pub(super) package: Option<&'static str>,
    pub(super) variables: BTreeMap<String, String>,
}

impl Check {
    /// For a command that the user names.
    pub fn of_command(command: &str) -> Self {
        Self { check_type: CheckType::Test, candidates: vec![Candidate::new(command.to_owned(), Behaviour::Checks)] }
    }
}

impl Candidate {
    fn new(command: String, behaviour: Behaviour) -> Self {
        Self { command, behaviour, also_if_red: false, package: None, variables: BTreeMap::new() }
    }
}

/// Tests come first.
pub fn checks_of(projects: &[Project]) -> Vec<Check> {
    let mut checks = Vec::new();
    for check_type in TYPES {
        let (wrappers, others): (Vec<_>, Vec<_>) = projects.iter().partition(|project| project.ecosystem.wraps_others);
        let mut places: Vec<_> = others.iter().flat_map(|project| candidates(project, check_type)).collect();
        let is_done_at_top = others
            .iter()
            .any(|project| project.folder.path().is_empty() && !candidates(project, check_type).is_empty());
        for wrapper in wrappers.iter().flat_map(|project| candidates(project, check_type)) {
            match places.first_mut() {
                Some(first) if is_done_at_top => first.extend(wrapper),
                // Beside projects in subfolders, a Makefile may test code that is in none of them.
                _ => places.push(wrapper),
            }
        }
        checks.extend(places.into_iter().map(|candidates| Check { check_type, candidates }));
    }
    checks
}

/// The candidates for each place. There is one place, unless a workspace's members need a command each.
pub(super) fn candidates(project: &Project, check_type: CheckType) -> Vec<Vec<Candidate>> {
    let lines = project.ecosystem.checks.get(&check_type).into_iter().flatten();
    let mut places: Vec<Vec<Candidate>> = Vec::new();
    for line in lines.filter(|line| project.folder.suits(line)) {
        let found = if line.scripts.is_empty() { vec![vec![direct(project, line)]] } else { of_scripts(project, line) };
        match &mut places[..] {
            [] => places = found,
            [only] => only.extend(found.into_iter().flatten()),
            _ => {}
        }
        for candidate in places.iter_mut().flatten().filter(|_| !line.scripts.is_empty()) {
            candidate.also_if_red = line.also_if_red;
        }
    }
    for candidate in places.iter_mut().flatten() {
        let command = match candidate.behaviour {
            Behaviour::WatchesOutsideCi => format!("CI=true {}", candidate.command),
            Behaviour::Checks | Behaviour::Watches | Behaviour::Rewrites => candidate.command.clone(),
        };
        candidate.command = project.in_own_folder(&command);
        candidate.variables = project.manager.trial_variables.clone();
    }
    places
}

fn direct(project: &Project, line: &'static Line) -> Candidate {
    let package = line.package.as_deref();
    let plain = Candidate::new(project.fill(&line.run, package), Behaviour::Checks);
    Candidate { package, also_if_red: line.also_if_red, ..plain }
}

/// The project's own script stands for its members too. Without one, theirs are run.
fn of_scripts(project: &Project, line: &Line) -> Vec<Vec<Candidate>> {
    let Some(source) = &project.ecosystem.scripts else { return Vec::new() };
    let own = Scripts::read(&project.folder, source);
    let members: Vec<_> =
        project.members.iter().map(|member| Scripts::read(&project.folder.inner(member), source)).collect();
    let names_in = |scripts: &Scripts| -> Vec<&str> {
        line.scripts.iter().map(String::as_str).filter(|name| scripts.has_real(name)).collect()
    };
    let of_own =
        |name| Some(Candidate::new(script_command(project, "script", name, "")?, own.behaviour(name, &members)));
    let at_top: Vec<_> = names_in(&own).into_iter().filter_map(of_own).collect();
    if !at_top.is_empty() {
        return vec![at_top];
    }
    let first_name = members.iter().find_map(|scripts| names_in(scripts).first().copied());
    if let Some(together) = first_name.and_then(|name| all_members(project, name, &members, &line.scripts)) {
        return vec![vec![together]];
    }
    let of_member = |(member, scripts): (&String, &Scripts)| -> Vec<Candidate> {
        let candidate = |name| {
            Some(Candidate::new(script_command(project, "script_of_one", name, member)?, scripts.behaviour(name, &[])))
        };
        names_in(scripts).into_iter().filter_map(candidate).collect()
    };
    project.members.iter().zip(&members).map(of_member).filter(|place| !place.is_empty()).collect()
}

/// One command for all members, if it leaves out none's check and meets no script that cannot be in a gate.
fn all_members(project: &Project, name: &str, members: &[Scripts], all_names: &[String]) -> Option<Candidate> {
    let mut behaviour = Behaviour::Checks;
    for scripts in members {
        if !scripts.has_real(name) {
            if scripts.names(name) || all_names.iter().any(|other| scripts.has_real(other)) {
                return None;
            }
            continue;
        }
        match scripts.behaviour(name, &[]) {
            Behaviour::Checks => {}
            Behaviour::WatchesOutsideCi => behaviour = Behaviour::WatchesOutsideCi,
            Behaviour::Watches | Behaviour::Rewrites => return None,
        }
    }
    Some(Candidate::new(script_command(project, "script_of_all", name, "")?, behaviour))
}

/// `None` if the manager has no such word.
fn script_command(project: &Project, word: &str, name: &str, member: &str) -> Option<String> {
    let command = fill(project.manager.words.get(word)?, |word| match word {
        "name" => Some(name.to_owned()),
        "member" => Some(shell_path(member)),
        "./member" => Some(shell_path(&format!("./{member}"))),
        _ => None,
    });
    let shortened = project.ecosystem.shorter.iter().find_map(|(long, short)| {
        let rest = command.strip_prefix(long).filter(|rest| rest.is_empty() || rest.starts_with(' '))?;
        Some(format!("{short}{rest}"))
    });
    Some(shortened.unwrap_or(command))
}
