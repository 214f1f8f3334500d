//! Finds a session's subagents among other logs, by their headers.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::locate::{Input, header_of};
use super::{Reader, fold_log};
use crate::fold::Keep;
use crate::model::{Header, Session};

/// Each parent's children, with their logs.
#[derive(Default)]
pub struct Family(HashMap<String, Vec<(String, PathBuf)>>);

impl Family {
    pub fn among(logs: impl IntoIterator<Item = PathBuf>) -> Self {
        let mut family = Self::default();
        for log in logs {
            header_of(&log).into_iter().for_each(|header| family.add(&header, log.clone()));
        }
        family
    }

    pub fn add(&mut self, header: &Header, log: PathBuf) {
        if let Some(parent) = header.parent.clone().filter(|_| header.is_subagent) {
            self.0.entry(parent).or_default().push((header.id.clone(), log));
        }
    }

    /// To any depth. One whose log cannot be read is left to the gate that misses it.
    pub fn descendants(&self, reader: &Reader, id: &str, keep: Keep) -> Vec<Session> {
        let (mut sessions, mut parents, mut seen) = (Vec::new(), vec![id], HashSet::from([id]));
        while let Some(parent) = parents.pop() {
            for (id, log) in self.0.get(parent).into_iter().flatten().filter(|(id, _)| seen.insert(id)) {
                sessions.extend(
                    Input::file(log).and_then(|input| fold_log(reader, &input, keep, None)).map(|fold| fold.finish().0),
                );
                parents.push(id);
            }
        }
        sessions
    }
}
