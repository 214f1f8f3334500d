use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;
use serde::Deserialize;
use serde_json::json;

use super::CliError;
use super::invocation::Invocation;
use crate::analysis::{Liveness, Run};
use crate::fold::Keep;
use crate::load::{Input, Loaded, Reader};
use crate::redact::KnownSecrets;
use crate::report::Build;
use crate::rules::send_back::count_in_turn;

const USUAL_SEND_BACK: u32 = 2;

/// As a Stop hook of Claude Code or Codex, send the agent back to mend what would fail the gate
#[derive(Args)]
#[command(after_help = "Example, as the hook's command:\n  dsh-inquest hook --set \"gate.commands=npm test\"\n\n\
It reads the hook's JSON on standard input and always exits 0. If anything goes wrong, the agent may stop.")]
pub struct Hook {}

#[derive(Deserialize)]
struct Stop {
    transcript_path: Option<PathBuf>,
    /// A hook has sent the agent back in this turn.
    #[serde(default)]
    stop_hook_active: bool,
}

impl Hook {
    pub fn run(&self, invocation: &Invocation) -> Result<u8, CliError> {
        let stop = read_stop()?;
        let no_log =
            || CliError::Usage("the hook's input names no transcript_path, so there is no log to judge".into());
        let input = Input::file(stop.transcript_path.as_deref().ok_or_else(no_log)?)?;
        // The agent's commands have the same environment, and may have printed from it.
        let variables =
            std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let reader = Reader { secrets: KnownSecrets::among(variables), ..invocation.reader.clone() };
        let Loaded::Run(loaded) = reader.load(&input, Keep::FIGURES, None)? else {
            return Err(CliError::Usage(format!("{} is a report, and not an agent's log", input.name)));
        };
        // Codex sets no limit of its own, so a count that cannot be trusted must not send it back.
        if stop.stop_hook_active && count_in_turn(&loaded.root) == 0 {
            return Err(CliError::Usage("a hook has sent the agent back, and the log shows no message of ours".into()));
        }
        let most = if reader.patch.sets("gate", "send_back") { reader.options.gate.send_back } else { USUAL_SEND_BACK };
        let run = Run::new(&loaded.root, &loaded.subagents, Liveness::Running);
        if let Some(reason) = Build::of(&run, &reader.options, &reader.secrets).send_back(most, invocation.language()) {
            invocation.print(&format!("{}\n", json!({"decision": "block", "reason": reason})))?;
        }
        Ok(0)
    }
}

fn read_stop() -> Result<Stop, CliError> {
    let input = std::io::stdin();
    if input.is_terminal() {
        return Err(CliError::Usage("hook reads a Stop hook's JSON on standard input; see hook --help".into()));
    }
    serde_json::from_reader(input.lock())
        .map_err(|error| CliError::Usage(format!("standard input is not a Stop hook's JSON: {error}")))
}
