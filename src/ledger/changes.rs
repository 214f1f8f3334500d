//! Which files a run changed, and which changes it was denied.

use std::collections::HashSet;

use crate::model::{Session, ToolCall, ToolKind, path};
use crate::options::{Audit, Thresholds};

/// A place in the run: an index into [`Run::calls`](super::Run::calls), and a position in that call's command line.
pub type Moment = (usize, usize);

#[derive(Clone, Debug)]
pub struct Change<'a> {
    pub session: &'a Session,
    pub call: &'a ToolCall,
    pub moment: Moment,
    /// Resolved. A folder stands for files in it that the command did not name.
    pub path: String,
    pub in_workspace: bool,
    pub is_code: bool,
}

/// Each in the order of the run.
#[derive(Debug, Default)]
pub struct Changes<'a> {
    pub made: Vec<Change<'a>>,
    pub denied: Vec<Change<'a>>,
}

pub fn is_shell(call: &ToolCall, thresholds: &Thresholds) -> bool {
    match &thresholds.shell_tools {
        Some(names) => names.iter().any(|name| *name == *call.name),
        None => matches!(call.kind, ToolKind::Shell(_)),
    }
}

impl<'a> Changes<'a> {
    pub fn of(root: &Session, calls: &[(&'a Session, &'a ToolCall)], options: &Audit) -> Self {
        let (ignored, root_workspace) = (options.ignore_changes.matcher(), root.workspace());
        let (mut changes, mut edited) = (Self::default(), HashSet::new());
        for (index, (session, call)) in calls.iter().copied().enumerate() {
            let succeeded = call.result.is_some() && !call.failed();
            let by_tool = call
                .paths
                .iter()
                .filter(|_| call.kind == ToolKind::Edit)
                .map(|(_, file)| (&**file, 0, succeeded, false));
            let by_shell =
                call.shell.iter().filter(|_| is_shell(call, &options.thresholds)).flat_map(|facts| &facts.edits);
            for (file, position, happened, removal) in
                by_tool.chain(by_shell.map(|edit| (edit.path.as_str(), edit.position, edit.happened, edit.removal)))
            {
                let path = path::resolve(&call.dir, file);
                if removal
                    && !edited.contains(&path)
                    && !edited.iter().any(|earlier: &String| path::contains(&path, earlier))
                {
                    continue;
                }
                // A subagent may have a workspace of its own.
                let inside = path::below(&root_workspace, &path).or_else(|| path::below(&session.workspace(), &path));
                let (in_workspace, is_code) =
                    (inside.is_some(), inside.is_some_and(|relative| !ignored.is_match(relative)));
                let change = Change { session, call, moment: (index, position), path, in_workspace, is_code };
                if happened {
                    edited.insert(change.path.clone());
                    changes.made.push(change);
                } else if call.denial().is_some() {
                    changes.denied.push(change);
                }
            }
        }
        changes
    }

    pub fn code(&self) -> impl DoubleEndedIterator<Item = &Change<'a>> {
        self.made.iter().filter(|change| change.is_code)
    }
}
