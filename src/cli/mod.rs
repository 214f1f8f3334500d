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
mod invocation;
mod list;
mod output;
mod render;
mod scan;
mod summary;

use std::ffi::OsString;

use clap::{CommandFactory, Parser, Subcommand};

use errors::CliError;
use invocation::{Common, Invocation};

const AFTER_HELP: &str = "\
Examples:
  dsh-inquest audit                            What did the last run in this folder do?
  dsh-inquest check dsh-output/report.json     Fail the CI job if the run was bad

Exit codes:
  0-4, 130  The run's outcome, from `exit` and `check` only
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
    if lenient.is_ok_and(|matches| matches.subcommand_name() == Some("hook")) {
        // An agent takes any other code for a hook's objection or its fault.
        if crate::capture::guarded(|| run_command(arguments)) != Ok(0) {
            crate::stderr::say(&"the agent may stop");
        }
        return 0;
    }
    run_command(arguments)
}

fn run_command(arguments: Vec<OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            // clap's own code for wrong usage is 2, which here means that a run timed out.
            return if error.use_stderr() { errors::USAGE } else { 0 };
        }
    };
    let finished = Invocation::new(cli.common).and_then(|invocation| match cli.command {
        Command::Render(command) => command.run(&invocation),
        Command::Exit(command) => command.run(&invocation),
        Command::Audit(command) => command.run(&invocation),
        Command::Check(command) => command.run(&invocation),
        Command::Summary(command) => command.run(&invocation),
        Command::Compare(command) => command.run(&invocation),
        Command::Scan(command) => command.run(&invocation),
        Command::Export(command) => command.run(&invocation),
        Command::Hook(command) => command.run(&invocation),
        Command::Doctor(command) => command.run(&invocation),
        Command::Completions(command) => command.run(&invocation),
        Command::List(command) => command.run(&invocation),
        Command::Flight(command) => command.run(&invocation),
    });
    finished.unwrap_or_else(|error: CliError| {
        crate::stderr::say(&error);
        error.exit_code()
    })
}
