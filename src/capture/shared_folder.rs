//! Several sessions in one folder. A change belongs to the session whose open call, or own run, began last.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::watching::Watcher;
use crate::model::CallRef;

/// It is locked before an engine is, and never while one is.
#[derive(Default)]
pub struct SharedFolder(Mutex<State>);

#[derive(Default)]
struct State {
    watchers: Vec<Weak<Watcher>>,
    /// The oldest first.
    open: Vec<Work>,
}

#[derive(PartialEq)]
pub struct Work {
    pub root: String,
    /// `None` for one of our own runs.
    pub call: Option<CallRef>,
}

impl SharedFolder {
    pub fn join(&self, watcher: &Arc<Watcher>) {
        let mut state = self.0.lock();
        state.watchers.retain(|known| known.strong_count() > 0);
        state.watchers.push(Arc::downgrade(watcher));
        state.tell_whose_changes_follow();
    }

    /// `look` is that of the session whose work it is.
    pub fn begin(&self, work: Work, look: impl FnOnce()) {
        let mut state = self.0.lock();
        state.have_others_look(&work.root);
        look();
        state.open.push(work);
        state.tell_whose_changes_follow();
    }

    pub fn end(&self, work: &Work, look: impl FnOnce()) {
        let mut state = self.0.lock();
        look();
        state.have_others_look(&work.root);
        state.open.retain(|open| open != work);
        state.tell_whose_changes_follow();
    }

    /// A call whose end never came must not excuse the others for good.
    pub fn end_all_of(&self, root: &str) {
        let mut state = self.0.lock();
        state.open.retain(|open| open.root != root);
        state.tell_whose_changes_follow();
    }
}

impl State {
    fn watchers(&self) -> impl Iterator<Item = Arc<Watcher>> {
        self.watchers.iter().filter_map(Weak::upgrade)
    }

    fn have_others_look(&self, root: &str) {
        for watcher in self.watchers().filter(|watcher| watcher.root != root) {
            watcher.look_if_at_work();
        }
    }

    fn tell_whose_changes_follow(&self) {
        for watcher in self.watchers() {
            watcher.set_another_is_writing(self.open.last().is_some_and(|work| work.root != watcher.root));
        }
    }
}
