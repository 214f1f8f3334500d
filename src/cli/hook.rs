use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use clap::Args;
use serde_json::json;

use super::CliError;
use super::invocation::{Common, Invocation};
use crate::analysis::{Liveness, Run};
use crate::fold::Keep;
use crate::load::{Input, Loaded, header_of};
use crate::model::{Header, Session, Time};
use crate::report::Build;
use crate::rules::send_back::count_in_turn;
use crate::source::dsh::store::encode;
use crate::standalone::{Stop, join_turns_since_prompt, state_folder};
use crate::workspace::base::Base;

const USUAL_SEND_BACK: u32 = 2;

/// As a Stop hook of Claude Code or Codex, send the agent back to mend what would fail the gate
#[derive(Args)]
#[command(after_help = "Example, as the hook's command:\n  dsh-inquest hook --set \"gate.commands=npm test\"\n\n\
It reads the hook's JSON on standard input and always exits 0. If anything goes wrong, the agent may stop.")]
pub struct Hook {}

/// A hook's stderr is shown to nobody.
pub fn tell_person(message: &str) {
    let _ = writeln!(std::io::stdout(), "{}", json!({"systemMessage": format!("dsh-inquest: {message}")}));
}

impl Hook {
    pub fn run(&self, mut common: Common) -> Result<u8, CliError> {
        let stop = read_stop()?;
        if stop.is_not_the_end() {
            return Ok(0);
        }
        let no_log =
            || CliError::Usage("the hook's input names no transcript_path, so there is no log to judge".into());
        let log = stop.transcript_path.as_deref().ok_or_else(no_log)?;
        let (input, header) = (Input::file(log)?, header_of(log).unwrap_or_default());
        common.find_config_from(&project_folder(&header));
        let stand_in = common.config().zip(header.created_at).and_then(|(config, start)| stand_in_for(config, start));
        let (content, notice) = stand_in.map(|stand_in| (stand_in.content, stand_in.notice)).unzip();
        let invocation = Invocation::with_config(common, content)?;
        // A hook runs nothing, so the agent's own runs have to do.
        let reader = invocation.reader_with("gate.verify", "false")?.beside_the_run(&project_folder(&header));
        let Loaded::Run(mut loaded) = reader.load(&input, Keep::FIGURES, None)? else {
            return Err(CliError::Usage(format!("{} is a report, and not an agent's log", input.name)));
        };
        join_turns_since_prompt(&mut loaded.root);
        let most = if reader.patch.sets("gate", "send_back") { reader.options.gate.send_back } else { USUAL_SEND_BACK };
        let run = Run::new(&loaded.root, &loaded.subagents, Liveness::Running);
        let reason = Build::of(&run, &reader.options, &reader.secrets).send_back(most, invocation.language());
        match reason {
            Some(reason) if may_block(&stop, &loaded.root, most)? => invocation.print(&Stop::block(&reason))?,
            _ => notice.as_deref().into_iter().for_each(tell_person),
        }
        Ok(0)
    }
}

fn read_stop() -> Result<Stop, CliError> {
    let input = std::io::stdin();
    if input.is_terminal() {
        return Err(CliError::Usage("hook reads a Stop hook's JSON on standard input; see hook --help".into()));
    }
    Stop::read(input.lock())
        .map_err(|error| CliError::Usage(format!("standard input is not a Stop hook's JSON: {error}")))
}

/// Claude Code starts a hook wherever the agent's last `cd` led.
fn project_folder(header: &Header) -> PathBuf {
    let named = std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from).or(header.cwd.as_ref().map(PathBuf::from));
    named.filter(|folder| folder.is_dir()).unwrap_or_default()
}

/// What is read in place of a config that the agent may have edited or removed.
struct StandIn {
    content: Vec<u8>,
    notice: String,
}

/// `None` if the file is as it was at `start`.
fn stand_in_for(config: &Path, start: Time) -> Option<StandIn> {
    let changed_at = config.metadata().ok().and_then(|found| found.modified().ok()?.duration_since(UNIX_EPOCH).ok());
    if changed_at.is_some_and(|time| time.as_millis() as Time <= start) {
        return None;
    }
    let (name, cause) =
        (config.display(), if changed_at.is_some() { "changed during this session" } else { "is not there" });
    let base = Base::at_time(config.parent()?, start);
    match base.and_then(|base| base.file(&base.path_of(config)?).ok().flatten()) {
        Some(content) if std::fs::read(config).is_ok_and(|now| now == content) => None,
        Some(content) => {
            let notice = format!("{name} {cause}, so it is read from the last commit before the session");
            Some(StandIn { content, notice })
        }
        None => {
            let notice = format!(
                "{name} {cause}, and no earlier commit has it, so the default gate is used; commit it, and start a new session"
            );
            Some(StandIn { content: b"{}".into(), notice })
        }
    }
}

/// Codex sets no limit of its own, and after another hook's message the log may not show ours. So from the second
/// stop of a turn on, blocks that the log does not show are counted in a file.
fn may_block(stop: &Stop, root: &Session, most: u32) -> Result<bool, CliError> {
    if !stop.stop_hook_active || count_in_turn(root) > 0 {
        return Ok(true);
    }
    let name = || "the count of send-backs".to_owned();
    let file = state_folder()
        .map_err(|error| CliError::Write { name: name(), error })?
        .join(format!("{}.count", encode(&root.header.id)));
    let turn = format!("{}\n", root.turns.last().map_or(0, |turn| turn.start.seq));
    let earlier =
        std::fs::read_to_string(&file).unwrap_or_default().split_inclusive('\n').filter(|line| *line == turn).count();
    std::fs::write(&file, turn.repeat(earlier + 1)).map_err(|error| CliError::Write { name: name(), error })?;
    Ok(earlier < most as usize)
}
