//! The CI job that runs the gate on a pull request.

use indexmap::IndexSet;

use super::Tried;
use super::checks::candidates;
use super::ecosystem::Step;
use super::projects::Project;
use super::template::{fill, insert, shell_path};

pub const GITLAB_PIPELINE: &str = ".gitlab-ci.yml";
const NODE_VERSION: &str = "24";

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Service {
    Github,
    Gitlab,
}

/// Its paths start at the repository's top.
pub struct CiJob {
    pub service: Service,
    /// The folder of the gate, which is empty for the top.
    pub folder: String,
}

impl CiJob {
    /// Each folder's gate has a job of its own.
    fn name(&self) -> String {
        let words = self.folder.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        ["inquest"].into_iter().chain(words).collect::<Vec<_>>().join("-")
    }

    pub fn file(&self) -> String {
        match self.service {
            Service::Github => format!(".github/workflows/{}.yml", self.name()),
            Service::Gitlab => format!(".gitlab/{}.gitlab-ci.yml", self.name()),
        }
    }

    pub fn tarball(&self) -> &'static str {
        match self.service {
            Service::Github => ".github/dsh-inquest.tgz",
            Service::Gitlab => ".gitlab/dsh-inquest.tgz",
        }
    }

    pub fn has_writable_folder(&self) -> bool {
        super::projects::can_be_written(&self.folder)
    }

    /// `tried` is empty if the gate was there already.
    pub fn text(&self, projects: &[Project], tried: &[Tried]) -> String {
        let has_checks = |project: &&Project| {
            project.ecosystem.checks.keys().any(|check_type| !candidates(project, *check_type).is_empty())
        };
        let projects: Vec<_> = projects.iter().filter(has_checks).collect();
        let (template, setup) = match self.service {
            Service::Github => (include_str!("../../ecosystems/jobs/github.yml"), github_setup(&projects)),
            Service::Gitlab => (include_str!("../../ecosystems/jobs/gitlab.yml"), gitlab_setup(&projects)),
        };
        let node = projects.iter().find_map(|project| project.value("node")).unwrap_or_else(|| NODE_VERSION.into());
        let template = fill(template, |word| match word {
            "job" => Some(self.name()),
            "node" => Some(node.clone()),
            "package" => Some(format!("./{}", self.tarball())),
            "output" => Some(format!("{}/dsh-output", self.folder).trim_start_matches('/').replace('\'', "''")),
            _ => None,
        });
        let tools = lines(projects.iter().flat_map(|project| project.manager.tools.clone()));
        let enter = (!self.folder.is_empty()).then(|| format!("cd {}", shell_path(&self.folder)));
        let installs = projects.iter().flat_map(|project| install_commands(project, &packages_for(project, tried)));
        let steps = insert(include_str!("../../ecosystems/jobs/steps.sh"), "tools", &tools);
        let steps = insert(&steps, "install", &lines(enter.into_iter().chain(installs))).replace("\n\n\n", "\n\n");
        insert(&insert(&template, "setup", &setup), "steps", &steps)
    }
}

/// The packages that the project's commands need, but for those that were tried and left out of the gate.
fn packages_for(project: &Project, tried: &[Tried]) -> Vec<&'static str> {
    let mut packages = Vec::new();
    for place in project.ecosystem.checks.keys().flat_map(|check_type| candidates(project, *check_type)) {
        let chosen = place
            .iter()
            .find_map(|candidate| Some((candidate, tried.iter().find(|tried| tried.command == candidate.command)?)));
        match chosen {
            Some((candidate, tried)) => packages.extend(candidate.package.filter(|_| tried.is_in_gate())),
            // A make target or the user's own command stands in its place, and most likely runs the same tool.
            None => packages.extend(place.first().and_then(|candidate| candidate.package)),
        }
    }
    packages
}

fn install_commands(project: &Project, packages: &[&str]) -> Vec<String> {
    let mut templates = Vec::new();
    for step in project.manager.install.iter().chain(&project.ecosystem.install) {
        match step {
            Step::Always(run) => templates.push(run.clone()),
            Step::Conditional(line) if !project.folder.suits(line) => {}
            Step::Conditional(line) => match &line.for_each {
                Some(files) => {
                    let files = project.folder.matching(files).filter(|file| super::projects::can_be_written(file));
                    templates.extend(files.map(|file| line.run.replace("{file}", &shell_path(file))));
                }
                None => templates.push(line.run.clone()),
            },
        }
    }
    let mut commands = Vec::new();
    for template in &templates {
        commands.extend(packages.iter().map(|package| project.fill(template, Some(package))));
        if packages.is_empty() && !template.contains("{package}") {
            commands.push(project.fill(template, None));
        }
    }
    let in_folder = |command: String| match project.folder.path() {
        "" => command,
        _ => format!("({})", project.in_own_folder(command.trim_end())),
    };
    commands.into_iter().map(in_folder).collect()
}

fn github_setup(projects: &[&Project]) -> String {
    let steps: IndexSet<_> = projects.iter().map(|project| project.fill(&project.manager.github, None)).collect();
    steps.into_iter().collect()
}

fn gitlab_setup(projects: &[&Project]) -> String {
    let packages: IndexSet<_> = projects.iter().flat_map(|project| &project.manager.debian).cloned().collect();
    let packages = Vec::from_iter(packages).join(" ");
    let apt = ["apt-get update -qq".to_owned(), format!("apt-get install -y -qq {packages}")];
    let commands = projects.iter().flat_map(|project| project.manager.gitlab.clone());
    lines(apt.into_iter().filter(|_| !packages.is_empty()).chain(commands))
}

/// Each once.
fn lines(commands: impl Iterator<Item = String>) -> String {
    commands.collect::<IndexSet<_>>().into_iter().map(|command| command + "\n").collect()
}
