//! Measures one run: it starts, looks, runs the gate's commands, and journals all of that.
//! It knows no host. The plugin, `run` and `verify` call it, and start the processes that it asks for.

mod halving;
mod ignored;
mod job;
mod journal;
mod migration;
pub mod next;
mod own_runs;
mod preparation;
mod read;
mod trees;
mod turns;
mod undoing;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

pub use job::{Ended, Job};
pub use journal::Journal;
pub use own_runs::Phase;

use crate::model::{Author, Look, Measurement, SeenChange, Watched, When, path};
use crate::options::Options;
use crate::redact::{KnownSecrets, Redactor};
use crate::workspace::base::Base;
use crate::workspace::{AgentsTime, Copy, MAX_FILES, OwnOutput, Watch, WorkspaceError};
use own_runs::{Round, Running};

#[derive(Clone)]
pub struct Setup {
    pub workspace: String,
    pub options: Arc<Options>,
    pub secrets: KnownSecrets,
    /// Where the host keeps its own files, which may be in the workspace.
    pub host_folders: Vec<PathBuf>,
    pub journal: Option<Journal>,
}

pub struct Engine {
    workspace: String,
    options: Arc<Options>,
    redactor: Redactor,
    journal: Option<Journal>,
    /// `None` once it is lost.
    watch: Option<Watch>,
    watched: Arc<Watched>,
    is_reading_outdated: bool,
    round: Option<Round>,
    running: Option<Running>,
    /// One serves all the runs of a stop.
    copy: Option<Copy>,
    undoing: Option<undoing::Search>,
    /// The files that earlier turns changed. They become a part of the start with this turn's first change.
    earlier_work: Vec<String>,
    agents_time: AgentsTime,
    /// The commands that were seen to write a build of the changed code, as `npx tsc` does.
    builders: HashSet<String>,
}

impl Setup {
    fn own_output(&self) -> OwnOutput {
        let output = &self.options.output;
        let reports = path::resolve(&self.workspace, &output.dir);
        let glob = |name: &String| match name.replace("{session}", "*").rsplit_once('.') {
            Some((stem, extension)) => format!("{stem}*.{extension}"),
            None => format!("{name}*"),
        };
        let mut own = OwnOutput { folders: self.host_folders.clone(), ..OwnOutput::default() };
        if reports == self.workspace {
            let names = [&output.json_file, &output.junit_file, &output.ndjson_file, &output.html_file].map(glob);
            let globs = names.into_iter().chain([".inquest-*".into()]).flat_map(|name| globset::Glob::new(&name));
            own.names = globset::GlobSet::new(globs).unwrap_or_default();
        }
        own.folders.push(reports.into());
        own
    }
}

impl Engine {
    /// Takes the first look, and goes on from the journal if there is one. What differs from that was done `by` someone.
    pub fn start(setup: &Setup, when: When, by: Author) -> Self {
        let mut journal = setup.journal.clone();
        let mut engine = Self {
            workspace: setup.workspace.clone(),
            options: setup.options.clone(),
            redactor: Redactor::new(&setup.options.redact, Some(&setup.workspace), &setup.secrets),
            watched: Arc::new(journal.as_mut().and_then(Journal::read).unwrap_or_default()),
            journal,
            watch: None,
            is_reading_outdated: false,
            round: None,
            running: None,
            copy: None,
            undoing: None,
            earlier_work: Vec::new(),
            builders: HashSet::new(),
            agents_time: AgentsTime { since: crate::workspace::now(), own_runs: Vec::new() },
        };
        let protected = setup.options.gate.protect.in_workspace(&setup.workspace);
        match Watch::start(setup.workspace.as_ref(), &setup.own_output(), protected.clone(), MAX_FILES) {
            Ok(mut watch) => {
                if let Some(journal) = &engine.journal {
                    watch.keep_in(journal.folder());
                }
                for pattern in protected.matching_none_of(watch.paths()) {
                    crate::stderr::warn(&format_args!("`{pattern}` in gate.protect matches no file"));
                }
                let known = engine.watched.files.iter().map(|(path, file)| (path, file.now, watch.content_of(path)));
                let differing = known.filter(|(_, before, after)| before != after);
                let changes = differing.map(|(path, before, after)| SeenChange {
                    path: path.clone(),
                    before,
                    after,
                    by,
                    ..SeenChange::default()
                });
                let look = Look { when, is_first: true, has_hooks: false, changes: changes.collect() };
                let project =
                    Measurement::Project { identity: watch.project_identity(), content: watch.content_digest() };
                engine.watch = Some(watch);
                engine.add_look(look);
                if engine.watched.project.is_none() {
                    engine.record(project);
                }
            }
            Err(cause) => engine.lose(cause.to_string()),
        }
        engine
    }

    /// Takes all that differs from `base` for the run's work.
    pub fn take_change_from(&mut self, base: &Base) -> Result<(), WorkspaceError> {
        let Some(watch) = &self.watch else { return Ok(()) };
        let changes = base.changes(watch)?;
        self.add_look(Look { when: When::At(crate::workspace::now()), is_first: false, has_hooks: false, changes });
        Arc::make_mut(&mut self.watched).base = Some(base.commit.clone());
        Ok(())
    }

    pub fn look(&mut self, when: When, by: Author) {
        // Our own run ends with a look that tells what it wrote.
        if self.running.is_none() || !matches!(when, When::At(_)) {
            self.look_and_sort(when, |_| by);
        }
    }

    fn look_and_sort(&mut self, when: When, author_of: impl Fn(&SeenChange) -> Author) {
        let Some(watch) = &mut self.watch else { return };
        let mut found = watch.look(&self.watched);
        found.changes.iter_mut().for_each(|change| change.by = author_of(change));
        let has_hooks = matches!(when, When::After(_)) && !found.changes.is_empty() && watch.has_hooks();
        self.add_look(Look { when, is_first: false, has_hooks, changes: found.changes });
        if let Some(cause) = found.failure {
            self.lose(cause.to_string());
        }
    }

    fn add_look(&mut self, look: Look) {
        self.move_start_before(&look);
        if let Some(watch) = &self.watch {
            for change in look.changes.iter().filter(|change| change.by != Author::Agent) {
                watch.keep(&change.path);
            }
            // What the agent's change is measured from must outlive this process.
            let start_of =
                |change: &SeenChange| self.watched.files.get(&change.path).map_or(change.before, |file| file.start);
            let by_agent = look.changes.iter().filter(|change| change.by == Author::Agent);
            watch.store(&Vec::from_iter(by_agent.filter_map(|change| Some((change.path.as_str(), start_of(change)?)))));
        }
        self.is_reading_outdated |= !look.changes.is_empty();
        self.record(Measurement::Look(look));
    }

    /// `paths` are resolved, and the log shows edits of them. Where no look would see one, that edit has to stand.
    pub fn note_edits(&mut self, paths: impl IntoIterator<Item = String>) {
        for edited in paths {
            let (Some(watch), Some(relative)) = (&self.watch, path::below(&self.workspace, &edited)) else { continue };
            let is_known = self.watched.unseen.contains_key(relative) || self.watched.files.contains_key(relative);
            if is_known || relative.is_empty() || relative.contains('*') {
                continue;
            }
            let is_ignored = watch.is_ignored(relative);
            if is_ignored || watch.leads_outside(relative) {
                self.record(Measurement::Unseen { path: relative.to_owned(), is_ignored });
            }
        }
    }

    /// All that has been measured, with the changes read as the last look found them.
    pub fn watched(&mut self) -> Arc<Watched> {
        if let Some(watch) = self.watch.as_ref().filter(|_| std::mem::take(&mut self.is_reading_outdated)) {
            let reading = read::changes(watch, &self.watched, &self.redactor, &self.options.gate, &self.workspace);
            if let Some(journal) = &mut self.journal {
                journal.replace_reading(&reading);
            }
            Arc::make_mut(&mut self.watched).reading = Some(Arc::new(reading));
        }
        self.watched.clone()
    }

    pub fn lose(&mut self, cause: String) {
        let cause = self.redactor.str(&cause).to_string();
        crate::stderr::warn(&format_args!("the workspace is no longer watched: {cause}"));
        self.watch = None;
        self.record(Measurement::Lost { cause });
    }

    fn record(&mut self, measurement: Measurement) {
        if let Some(journal) = &mut self.journal {
            journal.append(&measurement, &self.redactor);
        }
        Arc::make_mut(&mut self.watched).apply(measurement);
    }
}
