//! The gate around a command.

use std::io;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::channel;

use super::agents::Agent;
use super::stop_hook::{Pipes, Stop};
use super::{Gate, signals};
use crate::engine::Phase;
use crate::load::{Input, Reader};
use crate::model::{Author, EndReason, Failure, Stamp, TurnEnding, When, path};
use crate::options::GateSettings;
use crate::report::Report;
use crate::stderr::warn;
use crate::workspace::now;

/// Of one command, with the runs on the copy and those that tell a flaky test.
const MOST_RUNS_AT_A_STOP: u64 = 8;
const SECONDS_FOR_JUDGING: u64 = 600;

enum News {
    Stopping(Stop),
    Exited(io::Result<ExitStatus>),
}

/// What the agent's stops have shown so far.
#[derive(Default)]
struct Stops {
    has_come: bool,
    log: Option<PathBuf>,
    /// At the last stop it waited for background work, so the next has no new prompt behind it.
    was_waiting: bool,
    sent_back_since_prompt: u32,
    changes_when_sent_back: usize,
}

impl Stops {
    /// What to tell the agent, or `None` if it may stop.
    fn judge(&mut self, stop: &Stop, gate: &mut Gate) -> Option<String> {
        self.has_come = true;
        self.log = self.log.take().or(stop.transcript_path.clone().filter(|log| log.is_file()));
        let has_new_prompt = !stop.stop_hook_active && !self.was_waiting;
        if has_new_prompt {
            self.sent_back_since_prompt = 0;
        }
        self.was_waiting = stop.is_not_the_end();
        if self.was_waiting || self.sent_back_since_prompt >= gate.reader.options.gate.send_back {
            return None;
        }
        let log = self.log.as_ref().and_then(|log| Input::file(log).ok());
        let message = gate.send_back(log.as_ref())?;
        let watched = gate.engine.watched();
        let changes =
            watched.looks.iter().flat_map(|look| &look.changes).filter(|seen| seen.by == Author::Agent).count();
        // Only a log shows calls, so without one an agent that changed nothing is taken to have only answered.
        if log.is_none() && self.sent_back_since_prompt > 0 && changes == self.changes_when_sent_back {
            return None;
        }
        self.sent_back_since_prompt += 1;
        self.changes_when_sent_back = changes;
        gate.sent_back.push(Stamp { seq: 0, time: now() });
        Some(message)
    }
}

/// Fails only if the command cannot start, and then leaves no report.
pub fn wrap(reader: &Reader, workspace: &str, words: &[String]) -> io::Result<Report> {
    let mut gate = Gate::open(reader, workspace, "run");
    gate.make_runs(&Phase::Start(When::At(gate.started_at)));
    if signals::received().is_some() {
        return Ok(gate.close(None, EndReason::Aborted.into()));
    }
    let (agent, settings) = (Agent::in_command(words), &reader.options.gate);
    let hooked = (settings.send_back > 0).then(|| with_hook(agent.as_ref(), words, settings)).and_then(|hooked| {
        hooked.inspect_err(|cause| warn(&format_args!("the agent cannot be sent back: {cause}"))).ok()
    });
    let began = now();
    let mut child = start(hooked.as_ref().map_or(words, |(_, words)| words)).inspect_err(|_| gate.abandon())?;
    signals::pass_on_to(Some(child.id()));
    let (tell, news) = channel();
    if let Some((pipes, _)) = &hooked {
        let tell = tell.clone();
        pipes.listen(move |stop| drop(tell.send(News::Stopping(stop))));
    }
    std::thread::spawn(move || {
        let status = child.wait();
        signals::pass_on_to(None);
        tell.send(News::Exited(status))
    });
    let mut stops = Stops::default();
    let status = loop {
        let stop = match news.recv().map_err(io::Error::other)? {
            News::Exited(status) => break status?,
            News::Stopping(stop) => stop,
        };
        let message = stops.judge(&stop, &mut gate);
        hooked.iter().for_each(|(pipes, _)| pipes.answer(message.as_deref().map(Stop::block).unwrap_or_default()));
    };
    if hooked.is_some() && !stops.has_come && status.success() {
        warn(
            &"the agent never called our Stop hook, so it could not be sent back; the verdict does not depend on that",
        );
    }
    gate.make_last_runs();
    // The gate's file may lie above the folder that the agent ran in.
    let here = std::env::current_dir().map_or(workspace.into(), |here| path::resolve(&here.to_string_lossy(), "."));
    let log = stops.log.or_else(|| agent?.log_since(began, &here)).and_then(|log| Input::file(&log).ok());
    Ok(gate.close(log.as_ref(), ending_of(status)))
}

fn with_hook(agent: Option<&Agent>, words: &[String], settings: &GateSettings) -> Result<(Pipes, Vec<String>), String> {
    let agent = agent.ok_or("that needs `claude` or `codex` as the command; the verdict does not depend on it")?;
    let pipes = Pipes::make().map_err(|error| error.to_string())?;
    let seconds =
        u64::from(settings.verify_seconds) * MOST_RUNS_AT_A_STOP * settings.commands.len() as u64 + SECONDS_FOR_JUDGING;
    let words = agent.with_hook(words, &pipes.command(), seconds, pipes.folder())?;
    Ok((pipes, words))
}

fn start(words: &[String]) -> io::Result<Child> {
    let (program, arguments) = words.split_first().ok_or(io::ErrorKind::NotFound)?;
    Command::new(program)
        .args(arguments)
        .stdin(own(io::stdin())?)
        .stdout(own(io::stdout())?)
        .stderr(own(io::stderr())?)
        .spawn()
}

/// Node marks its standard streams to be closed in a child, so the child gets duplicates.
#[cfg(unix)]
fn own(stream: impl std::os::fd::AsFd) -> io::Result<Stdio> {
    stream.as_fd().try_clone_to_owned().map(Stdio::from)
}

#[cfg(not(unix))]
fn own<T>(_: T) -> io::Result<Stdio> {
    Ok(Stdio::inherit())
}

fn ending_of(status: ExitStatus) -> TurnEnding {
    let code = match status.code() {
        Some(0) => return EndReason::Completed.into(),
        Some(code) => format!("exit code {code}"),
        None => status.to_string(),
    };
    TurnEnding::failed(Failure {
        message: format!("the command ended with {code}").as_str().into(),
        code: Some(code),
        status: None,
    })
}
