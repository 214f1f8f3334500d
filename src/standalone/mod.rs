//! The gate with no host: around any command, or on a finished change.

mod agents;
pub(crate) mod process;
pub(crate) mod signals;
mod stop_hook;
mod wrapping;

pub use stop_hook::{Stop, join_turns_since_prompt, state_folder};
pub use wrapping::wrap;

use crate::analysis::{Liveness, Run};
use crate::capture::Outputs;
use crate::engine::{Ended, Engine, Phase, Setup};
use crate::fold::Keep;
use crate::ledger::edited_paths;
use crate::load::{Input, LoadedRun, Reader};
use crate::model::{Author, EndReason, Header, Session, Stamp, Time, Turn, TurnEnding, When};
use crate::redact::Redactor;
use crate::render::json;
use crate::report::{Build, GitInfo, Report};
use crate::workspace::base::Base;
use crate::workspace::{WorkspaceError, now};

/// One run's engine and files.
struct Gate {
    reader: Reader,
    workspace: String,
    id: String,
    /// What a report with no log gives as its source.
    source: &'static str,
    started_at: Time,
    engine: Engine,
    outputs: Option<Outputs>,
    /// For a report with no log to show them.
    sent_back: Vec<Stamp>,
    git: Option<GitInfo>,
}

/// Judges the change from `base` to the working tree.
pub fn verify(reader: &Reader, workspace: &str, base: &Base) -> Result<Report, WorkspaceError> {
    let mut gate = Gate::open(reader, workspace, "verify");
    gate.engine.take_change_from(base).inspect_err(|_| gate.abandon())?;
    gate.git = Some(git_info(base, &gate));
    gate.make_last_runs();
    Ok(gate.close(None, EndReason::Completed.into()))
}

fn git_info(base: &Base, Gate { reader, workspace, .. }: &Gate) -> GitInfo {
    let redactor = Redactor::new(&reader.options.redact, Some(workspace), &reader.secrets);
    GitInfo {
        branch: base.branch.as_deref().map(|branch| redactor.name(branch)),
        commit: redactor.name(&base.head),
        base: redactor.name(&base.reference),
        merge_base: redactor.name(&base.commit),
        folder: redactor.name(&base.path_of(workspace.as_ref()).unwrap_or_default()),
    }
}

impl Gate {
    /// An earlier run's files are gone from here on, so that nothing green is left if this one dies.
    fn open(reader: &Reader, workspace: &str, source: &'static str) -> Self {
        signals::catch();
        let (reader, started_at) = (reader.clone().beside_the_run(workspace.as_ref()), now());
        let id = format!("{source}-{started_at}-{}", std::process::id());
        let output = &reader.options.output;
        let mut outputs = output.enabled.is_on(false).then(|| Outputs::new(&id, Some(workspace), true));
        if let Some(outputs) = &mut outputs {
            outputs.begin(output);
            outputs.discard_earlier(output);
        } else {
            Outputs::new(&id, Some(workspace), true).discard_recognised(output);
        }
        let setup = Setup {
            workspace: workspace.to_owned(),
            options: reader.options.clone(),
            secrets: reader.secrets.clone(),
            host_folders: agents::homes(),
            journal: None,
        };
        let engine = Engine::start(&setup, When::At(started_at), Author::User);
        Self {
            reader,
            workspace: setup.workspace,
            id,
            source,
            started_at,
            engine,
            outputs,
            sent_back: Vec::new(),
            git: None,
        }
    }

    fn make_runs(&mut self, phase: &Phase) {
        while let Some(job) = signals::received().is_none().then(|| self.engine.next_run(phase)).flatten() {
            let ended = process::run(&job);
            if let Ended::Exited { output, .. } | Ended::TimedOut { output, .. } = &ended {
                self.reader.secrets.learn_from_tests(output, &job.folder);
            }
            self.engine.end_run(ended);
        }
    }

    fn make_last_runs(&mut self) {
        self.make_runs(&Phase::Exit);
        self.make_runs(&Phase::Review);
    }

    fn abandon(&mut self) {
        self.outputs.iter_mut().for_each(|outputs| outputs.abandon(&self.reader.options.output));
    }

    /// The agent's log with all that was measured, or a session that stands in for it.
    fn session(&mut self, log: Option<&Input>, ending: Option<&TurnEnding>) -> LoadedRun {
        // The agent may have written a `.env`.
        self.reader.secrets = self.reader.secrets.with_env_files_in(self.workspace.as_ref());
        let read = log.map(|log| LoadedRun::read(&self.reader, log, Keep::ALL, None)).transpose();
        let read = read.inspect_err(|error| crate::stderr::warn(&format_args!("the agent's log is left out: {error}")));
        let mut run = read.ok().flatten().flatten().unwrap_or_else(|| self.without_log(ending));
        // The agent may have started in another folder, and what was measured is of this one.
        run.root.header.cwd = Some(self.workspace.clone());
        if let Some((turn, ending)) = run.root.turns.last_mut().zip(ending.filter(|ending| !ending.completed())) {
            let has_own_cause = turn.end.as_ref().is_some_and(|(_, own)| !own.completed());
            if !has_own_cause {
                turn.end = Some((run.root.last_event.unwrap_or(turn.start), ending.clone()));
            }
        }
        self.engine.look(When::At(now() + 1), Author::Agent);
        self.engine.note_edits(run.subagents.iter().chain([&run.root]).flat_map(edited_paths));
        run.root.watched = Some(self.engine.watched());
        run
    }

    /// A session of one turn and no events.
    fn without_log(&self, ending: Option<&TurnEnding>) -> LoadedRun {
        let (start, end) = (Stamp { seq: 0, time: self.started_at }, Stamp { seq: 1, time: now() });
        let turn = Turn { number: 1, start, end: ending.map(|ending| (end, ending.clone())), prompted: false };
        let root = Session {
            header: Header { id: self.id.clone(), created_at: Some(self.started_at), ..Header::default() },
            turns: vec![turn],
            last_event: Some(end),
            sent_back: ending.map(|_| self.sent_back.clone()).unwrap_or_default(),
            has_no_log: true,
            ..Session::default()
        };
        LoadedRun::without_events(root, &self.reader.options, self.source)
    }

    /// What to tell an agent that is about to stop.
    fn send_back(&mut self, log: Option<&Input>) -> Option<String> {
        self.make_runs(&Phase::Stop);
        let (mut loaded, options) = (self.session(log, None), &self.reader.options);
        join_turns_since_prompt(&mut loaded.root);
        let run = Run::new(&loaded.root, &loaded.subagents, Liveness::Running);
        Build::of(&run, options, &self.reader.secrets).send_back(options.gate.send_back, options.locale.language(None))
    }

    fn close(mut self, log: Option<&Input>, ending: TurnEnding) -> Report {
        let ending = if signals::received().is_some() { EndReason::Aborted.into() } else { ending };
        let loaded = self.session(log, Some(&ending));
        let mut report = Report { git: self.git, ..loaded.report(&self.reader) };
        let options = &self.reader.options;
        if let Some(outputs) = &mut self.outputs {
            if options.output.ndjson {
                loaded.streamed(&self.reader).for_each(|event| outputs.push_line(&json::text(&event, false)));
            }
            outputs.write(&options.output, &mut report, options.locale.language(None), true);
            outputs.finish();
        }
        report
    }
}
