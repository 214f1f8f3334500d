//! The command line: one file for each command.

mod audit;
mod check;
mod compare;
mod completions;
mod config;
mod doctor;
mod errors;
mod exit;
mod export;
mod flight;
mod hook;
mod init;
mod invocation;
mod labels;
mod list;
mod live;
mod output;
mod render;
mod run;
mod scan;
mod summary;
mod verify;

use std::ffi::OsString;

use clap::{CommandFactory, Parser, Subcommand};

use errors::CliError;
use invocation::{Common, Invocation};

const AFTER_HELP: &str = "\
Examples:
  dsh-inquest init                             Write this project's gate
  dsh-inquest run -- CMD                       Put any agent under the gate
  dsh-inquest verify --base origin/main        Judge a pull request
  dsh-inquest audit                            What did the last run in this folder do?
  dsh-inquest check dsh-output/report.json     Fail the CI job if the run was bad

Exit codes:
  0-4, 130  The run's outcome, from `exit`, `check`, `run` and `verify` only
  5, 6      A gate failed; the input cannot tell
  64        Wrong usage
  65        Not a readable log
  66        No such input
  74        Cannot write or send";

/// Find out what a coding agent really did.
#[derive(Parser)]
#[command(name = "dsh-inquest", version, after_help = AFTER_HELP, arg_required_else_help = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Init),
    Run(run::Run),
    Verify(verify::Verify),
    Render(render::Render),
    Exit(exit::Exit),
    Audit(audit::Audit),
    Check(check::Check),
    Summary(summary::Summary),
    List(list::List),
    Flight(flight::Flight),
    Compare(compare::Compare),
    Scan(scan::Scan),
    Export(export::Export),
    Hook(hook::Hook),
    Doctor(doctor::Doctor),
    Completions(completions::Completions),
}

/// Returns the exit code. `arguments` begins with the program's name.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    let lenient = Cli::command().ignore_errors(true).try_get_matches_from(&arguments);
    let command = lenient.as_ref().ok().and_then(|matches| matches.subcommand());
    if let Some(("run" | "verify", flags)) = command {
        live::remove_earlier_files(flags);
    }
    if let Some(("hook", _)) = command {
        // An agent takes any other code for a hook's objection or its fault.
        let cause = match crate::capture::guarded(|| run_command(arguments)) {
            Ok(Ok(0)) => return 0,
            Ok(Ok(_)) => "its command line is wrong".to_owned(),
            Ok(Err(error)) => error.to_string(),
            Err(cause) => cause,
        };
        crate::stderr::say(&cause);
        crate::stderr::say(&"the agent may stop");
        hook::tell_person(&format!("the Stop hook could not judge this turn: {cause}"));
        return 0;
    }
    run_command(arguments).unwrap_or_else(|error| {
        crate::stderr::say(&error);
        error.exit_code()
    })
}

fn run_command(arguments: Vec<OsString>) -> Result<u8, CliError> {
    let Cli { command, common } = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            // clap's own code for wrong usage is 2, which here means that a run timed out.
            return Ok(if error.use_stderr() { errors::USAGE } else { 0 });
        }
    };
    match command {
        // These three choose which version of the config to read.
        Command::Verify(command) => command.run(common),
        Command::Hook(command) => command.run(common),
        Command::Run(command) => command.run(common),
        Command::Init(command) => command.run(&Invocation::new(common)?),
        Command::Render(command) => command.run(&Invocation::new(common)?),
        Command::Exit(command) => command.run(&Invocation::new(common)?),
        Command::Audit(command) => command.run(&Invocation::new(common)?),
        Command::Check(command) => command.run(&Invocation::new(common)?),
        Command::Summary(command) => command.run(&Invocation::new(common)?),
        Command::Compare(command) => command.run(&Invocation::new(common)?),
        Command::Scan(command) => command.run(&Invocation::new(common)?),
        Command::Export(command) => command.run(&Invocation::new(common)?),
        Command::Doctor(command) => command.run(&Invocation::new(common)?),
        Command::Completions(command) => command.run(&Invocation::new(common)?),
        Command::List(command) => command.run(&Invocation::new(common)?),
        Command::Flight(command) => command.run(&Invocation::new(common)?),
    }
}

fn workspace() -> Result<String, CliError> {
    let here =
        std::env::current_dir().map_err(|error| CliError::Usage(format!("this folder cannot be read: {error}")))?;
    Ok(crate::model::path::resolve(&here.to_string_lossy(), "."))
}
