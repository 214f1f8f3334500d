use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use clap::Args;

use super::CliError;
use super::invocation::Invocation;
use crate::init::advice::{self, JobNeeds};
use crate::init::gate_file::{self, COPIED_SCHEMA, GateFile, INSTALLED_SCHEMA};
use crate::init::job::{CiJob, GITLAB_PIPELINE, Service};
use crate::init::{Check, Folder, Project, Trial, TrialError, Tried, checks_of, code_folders, find_projects, watch_of};
use crate::load::config::PROJECT_FILE;
use crate::model::{CheckType, Language, path};
use crate::redact::Redactor;
use crate::workspace::Watch;

/// Shorter than the gate's own limit, since a person waits, perhaps for a command that never ends.
const TRIAL_SECONDS: u32 = 600;
const INTERRUPTED: u8 = 130;

/// Find this project's commands, try each on a copy, and write its inquest.yml
#[derive(Args)]
#[command(after_help = "Example:\n  dsh-inquest init --ci github\n\n\
It asks nothing and overwrites no file. --set gate.commands=CMD names the commands in place of those that it finds.")]
pub struct Init {
    /// Also write the job for pull requests
    #[arg(long, value_enum, value_name = "SERVICE")]
    ci: Option<Service>,
}

impl Init {
    pub fn run(&self, invocation: &Invocation) -> Result<u8, CliError> {
        let (here, language) = (super::workspace()?, invocation.language());
        let repository = Path::new(&here).ancestors().find(|folder| folder.join(".git").exists());
        let top = repository.unwrap_or(here.as_ref());
        let folder = path::below(&top.to_string_lossy(), &here).unwrap_or_default().to_owned();
        let job = self.ci.map(|service| CiJob { service, folder });
        if job.as_ref().is_some_and(|job| !job.has_writable_folder()) {
            return Err(CliError::Usage("a job cannot name this folder; run it at the repository's top".into()));
        }
        let has_gate = Path::new(PROJECT_FILE).symlink_metadata().is_ok();
        if has_gate && job.is_none() {
            let error = io::Error::other("it is there already; remove it to start anew, or add a job with --ci");
            return Err(CliError::Write { name: PROJECT_FILE.into(), error });
        }

        let watch = watch_of(here.as_ref()).map_err(|error| CliError::CannotStart(error.to_string()))?;
        let mut paths: Vec<_> = watch.paths().collect();
        paths.sort();
        let root = Folder::new(here.as_ref(), &paths);
        let projects = find_projects(&root, &is_on_path);
        let redactor = Redactor::new(&invocation.reader.options.redact, Some(&here), &invocation.reader.secrets);
        let tried = match if has_gate { Ok(Vec::new()) } else { try_checks(&watch, &projects, invocation, &redactor) } {
            Ok(tried) => tried,
            Err(error @ TrialError::Cancelled) => {
                crate::stderr::say(&error);
                return Ok(INTERRUPTED);
            }
            Err(error) => return Err(CliError::CannotStart(error.to_string())),
        };
        let described = |tried: &Tried| advice::of_trial(tried, &redactor.name(&tried.command), language);
        let mut said: String = tried.iter().map(described).collect();
        if has_gate {
            said += &advice::of_file(PROJECT_FILE, false, language);
        } else if tried.iter().any(|tried| tried.is_in_gate() && tried.check_type == CheckType::Test) {
            let job_at_top = job.iter().filter(|job| job.folder.is_empty());
            let protect: Vec<_> = job_at_top.map(CiJob::file).collect();
            let is_installed = root.location(INSTALLED_SCHEMA).is_file();
            let file = GateFile {
                tried: &tried,
                code: &code_folders(&root, &projects),
                protect: &protect,
                settings: &invocation.reader.options.gate,
                schema: if is_installed { INSTALLED_SCHEMA } else { COPIED_SCHEMA },
            };
            said += "\n";
            said += &write_new(here.as_ref(), PROJECT_FILE, &file.text(language), language)?;
            if !is_installed {
                said += &write_new(here.as_ref(), COPIED_SCHEMA, gate_file::SCHEMA, language)?;
            }
        } else {
            invocation.print(&said)?;
            return Err(CliError::CannotStart(advice::no_test_command(language)));
        }

        let mut needs = None;
        if let Some(job) = &job {
            said += &write_new(top, &job.file(), &job.text(&projects, &tried), language)?;
            let pipeline = top.join(GITLAB_PIPELINE);
            let is_gitlab = job.service == Service::Gitlab;
            if is_gitlab && !pipeline.exists() {
                said += &write_new(top, GITLAB_PIPELINE, &format!("include:\n  - local: {}\n", job.file()), language)?;
            }
            let lacks_include = is_gitlab && !fs::read_to_string(pipeline).is_ok_and(|text| text.contains(&job.file()));
            needs = Some(JobNeeds { job, lacks_tarball: !top.join(job.tarball()).exists(), lacks_include });
        }
        invocation.print(&(said + &advice::next_steps(needs.as_ref(), language)))?;
        Ok(0)
    }
}

fn try_checks(
    watch: &Watch,
    projects: &[Project],
    invocation: &Invocation,
    redactor: &Redactor,
) -> Result<Vec<Tried>, TrialError> {
    let options = &invocation.reader.options;
    let checks = match &options.gate.commands[..] {
        [] => checks_of(projects),
        named => named.iter().map(|command| Check::of_command(command)).collect(),
    };
    let is_limit_set = invocation.reader.patch.sets("gate", "verify_seconds");
    let seconds = if is_limit_set { options.gate.verify_seconds } else { TRIAL_SECONDS };
    let mut trial = Trial::new(watch, options, redactor, seconds);
    checks.iter().filter_map(|check| trial.choose(check).transpose()).collect()
}

fn is_on_path(program: &str) -> bool {
    let file = format!("{program}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(&file).is_file())
}

/// Returns the line that says what became of the file.
fn write_new(folder: &Path, name: &str, text: &str, language: Language) -> Result<String, CliError> {
    let location = folder.join(name);
    let failed = |error| CliError::Write { name: name.to_owned(), error };
    fs::create_dir_all(location.parent().unwrap_or(folder)).map_err(failed)?;
    match File::create_new(&location) {
        Ok(mut file) => file.write_all(text.as_bytes()).map(|()| advice::of_file(name, true, language)).map_err(failed),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(advice::of_file(name, false, language)),
        Err(error) => Err(failed(error)),
    }
}
