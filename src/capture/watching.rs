//! When a root's workspace is looked at. The first look and those around checks have threads of their own.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::{Handle, Sessions, guarded};
use crate::model::{Time, Watched, path};
use crate::options::Output;
use crate::workspace::{self, MAX_FILES, OwnOutput, Watch};

pub struct Watcher {
    root: PathBuf,
    own: OwnOutput,
    started_at: Time,
    /// Empty until the first look is over. `None` after a panic.
    watch: OnceLock<Mutex<Option<Watch>>>,
}

/// What a tool call has to wait for.
pub struct Wait {
    watcher: Arc<Watcher>,
    looks: bool,
    waiting_call: Option<String>,
}

impl Watcher {
    fn start(workspace: &str, output: &Output, sessions_root: &Path) -> Arc<Self> {
        let (root, own) = (workspace.into(), own_output(workspace, output, sessions_root));
        let watcher = Arc::new(Self { root, own, started_at: workspace::now(), watch: OnceLock::new() });
        let first = watcher.clone();
        // Without a thread, whoever needs the first look takes it.
        let _ = std::thread::Builder::new().name("dsh-inquest".into()).spawn(move || drop(first.watch().lock()));
        watcher
    }

    fn watch(&self) -> &Mutex<Option<Watch>> {
        let first_look = || guarded(|| Watch::start(&self.root, &self.own, MAX_FILES, self.started_at)).ok();
        self.watch.get_or_init(|| Mutex::new(first_look()))
    }

    fn look(&self, waiting_call: Option<String>) {
        let mut watch = self.watch().lock();
        if guarded(|| watch.as_mut().map(|watch| watch.look(waiting_call))).is_err() {
            *watch = None;
        }
    }

    fn watched(&self) -> Arc<Watched> {
        let failed =
            || Arc::new(Watched { failure: Some("dsh-inquest failed internally".into()), ..Watched::default() });
        self.watch().lock().as_ref().map_or_else(failed, |watch| watch.watched().clone())
    }

    /// Looks again if the run has moved since the last look. Before its first call it has changed nothing.
    fn watched_now(&self, last_call: Option<Time>, last_event: Option<Time>) -> Arc<Watched> {
        if last_call < Some(self.started_at) {
            let unchanged = || Arc::new(Watched { started_at: self.started_at, ..Watched::default() });
            return self.watch.get().map_or_else(unchanged, |_| self.watched());
        }
        if self.watched().looks.last().map(|look| look.time) <= last_event {
            self.look(None);
        }
        self.watched()
    }
}

impl Wait {
    /// Whether the call can go on at once.
    pub fn is_over(&self) -> bool {
        !self.looks && self.watcher.watch.get().is_some()
    }

    /// Returns whether it looked.
    pub fn pass(self) -> bool {
        self.watcher.watch();
        if self.looks {
            self.watcher.look(self.waiting_call);
        }
        self.looks
    }
}

fn own_output(workspace: &str, output: &Output, sessions_root: &Path) -> OwnOutput {
    let reports = path::resolve(workspace, &output.dir);
    let dsh_home = sessions_root.parent().unwrap_or(sessions_root);
    let glob = |name: &String| match name.replace("{session}", "*").rsplit_once('.') {
        Some((stem, extension)) => format!("{stem}*.{extension}"),
        None => format!("{name}*"),
    };
    let mut names = Vec::new();
    if reports == workspace {
        names.extend([&output.json_file, &output.junit_file, &output.ndjson_file, &output.html_file].map(glob));
        names.push(".inquest-*".into());
    }
    OwnOutput { folders: vec![reports.into(), sessions_root.into(), dsh_home.into()], names }
}

impl Sessions {
    /// The watch of a session's root, which begins now if it has not.
    pub(super) fn watcher(&mut self, handle: Handle) -> Option<Arc<Watcher>> {
        let root = self.members.get(&handle)?.root;
        let (tree, session) = (self.trees.get_mut(&root)?, self.members.get(&root)?.fold.session());
        let options = &self.reader.options;
        if tree.watcher.is_none() && super::watches(options, tree.serves_web) && session.header.cwd.is_some() {
            tree.watcher = Some(Watcher::start(&session.workspace(), &options.output, &tree.store.root));
        }
        tree.watcher.clone()
    }

    /// No call runs before the first look is over, and a check gets a look of its own.
    pub fn before_call(&mut self, handle: Handle, call: String, command: Option<&str>) -> Option<Wait> {
        let (watcher, fold) = (self.watcher(handle)?, self.fold(handle)?);
        let looks = command.is_some_and(|command| fold.runs_check(command));
        Some(Wait { watcher, looks, waiting_call: Some(call) })
    }

    pub fn after_check(&mut self, handle: Handle) -> Option<Wait> {
        Some(Wait { watcher: self.watcher(handle)?, looks: true, waiting_call: None })
    }

    /// Gives the root's session what the watch has seen.
    pub(super) fn update_watched(&mut self, root: Handle) {
        let Some(tree) = self.trees.get(&root) else { return };
        let Some(watcher) = &tree.watcher else { return };
        let live = self.members.values().filter(|member| member.root == root).map(|member| member.fold.session());
        let (mut last_call, mut last_event) = (None, None);
        for session in live.chain(tree.finished.values()) {
            last_call = last_call.max(session.calls.last().map(|call| call.at.time));
            last_event = last_event.max(session.last_event.map(|event| event.time));
        }
        let watched = watcher.watched_now(last_call, last_event);
        self.members.entry(root).and_modify(|member| member.fold.set_watched(watched));
    }
}
