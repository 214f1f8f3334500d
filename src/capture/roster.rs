//! Which sessions stay folded. It lives on the host's thread, which must know at once whether a handle is still good.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::Handle;

/// The web profile seldom disposes a session, so all idle roots but this many are let go, and folded again when needed.
const IDLE_ROOTS: usize = 8;

#[derive(Default)]
pub struct Roster {
    /// Each root with those of its sessions that are busy, the least recently used first.
    roots: IndexMap<Handle, HashSet<Handle>>,
    /// Each subagent's root.
    subagents: HashMap<Handle, Handle>,
}

impl Roster {
    pub fn add(&mut self, handle: Handle, root: Option<Handle>) {
        match root {
            Some(root) => drop(self.subagents.insert(handle, root)),
            None => drop(self.roots.insert(handle, HashSet::new())),
        }
    }

    pub fn remove(&mut self, handle: Handle) {
        if self.roots.shift_remove(&handle).is_some() {
            self.subagents.retain(|_, root| *root != handle);
        } else if let Some(busy) = self.subagents.remove(&handle).and_then(|root| self.roots.get_mut(&root)) {
            busy.remove(&handle);
        }
    }

    pub fn note_use(&mut self, handle: Handle, is_busy: bool) {
        let root = self.subagents.get(&handle).copied().unwrap_or(handle);
        let Some(mut busy) = self.roots.shift_remove(&root) else { return };
        if is_busy {
            busy.insert(handle);
        } else {
            busy.remove(&handle);
        }
        self.roots.insert(root, busy);
    }

    /// The roots to let go.
    pub fn surplus(&self) -> Vec<Handle> {
        let idle = self.roots.iter().rev().filter(|(_, busy)| busy.is_empty());
        idle.skip(IDLE_ROOTS).map(|(root, _)| *root).collect()
    }
}
