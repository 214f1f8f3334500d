//! The edits that a log shows, in order: those that were made, and those that were denied.

use super::roots::Roots;
use super::{Calls, Moment};
use crate::model::source_files::is_paperwork;
use crate::model::{ChangeKind, EditAction, Session, ToolCall, ToolKind, path};
use crate::options::{Audit, Thresholds};

#[derive(Clone, Debug)]
pub struct Edit<'a> {
    pub session: &'a Session,
    pub call: &'a ToolCall,
    pub moment: Moment,
    /// Resolved. A folder stands for files in it that the command did not name.
    pub path: String,
    pub action: EditAction,
    /// What the tool's result says of it.
    pub kind: Option<ChangeKind>,
    pub in_workspace: bool,
    pub is_code: bool,
}

#[derive(Debug, Default)]
pub struct Edits<'a> {
    pub made: Vec<Edit<'a>>,
    pub denied: Vec<Edit<'a>>,
    /// What tells of files without changing them, such as running one.
    pub(super) others: Vec<Edit<'a>>,
}

pub fn is_shell(call: &ToolCall, thresholds: &Thresholds) -> bool {
    match &thresholds.shell_tools {
        Some(names) => names.iter().any(|name| *name == *call.name),
        None => matches!(call.kind, ToolKind::Shell(_)),
    }
}

fn by_tool(call: &ToolCall) -> Vec<(&str, Option<ChangeKind>)> {
    match call.result.as_ref().map(|result| &result.changed[..]) {
        Some(changed @ [_, ..]) => changed.iter().map(|(file, kind)| (&**file, Some(*kind))).collect(),
        _ if call.kind == ToolKind::Edit => call.paths.iter().map(|(_, file)| (&**file, None)).collect(),
        _ => Vec::new(),
    }
}

/// Every path that a session's calls may have edited, resolved.
pub fn edited_paths(session: &Session) -> impl Iterator<Item = String> {
    session.calls.iter().flat_map(|call| {
        let by_shell = call.shell.iter().flat_map(|facts| &facts.edits).map(|edit| edit.path.as_str());
        by_tool(call).into_iter().map(|(file, _)| file).chain(by_shell).map(|file| path::resolve(&call.dir, file))
    })
}

impl<'a> Edits<'a> {
    pub(super) fn of(calls: &Calls<'a>, roots: &Roots, options: &Audit) -> Self {
        let (ignored, mut edits) = (options.ignore_changes.matcher(), Self::default());
        for (index, (session, call)) in calls.iter().copied().enumerate() {
            let mut add = |file: &str, action, kind, position, happened: bool| {
                let path = path::resolve(&call.dir, file);
                let relative = roots.split(&path).map(|(_, relative)| relative);
                let in_workspace = relative.is_some_and(|relative| !path::contains(".git", relative));
                let is_code = in_workspace
                    && relative.is_some_and(|relative| !ignored.is_match(relative) && !is_paperwork(relative));
                let edit = Edit { session, call, moment: (index, position), path, action, kind, in_workspace, is_code };
                let changes_files =
                    !matches!(action, EditAction::Run | EditAction::MakeFolder | EditAction::AddWorktree);
                match (happened, changes_files) {
                    (true, true) => edits.made.push(edit),
                    (true, false) => edits.others.push(edit),
                    (false, true) if call.denial().is_some() => edits.denied.push(edit),
                    (false, _) => {}
                }
            };
            for (file, kind) in by_tool(call) {
                let action = if kind == Some(ChangeKind::Removed) { EditAction::Remove } else { EditAction::Change };
                add(file, action, kind, 0, call.result.is_some() && !call.failed());
            }
            if is_shell(call, &options.thresholds) {
                for edit in call.shell.iter().flat_map(|facts| &facts.edits) {
                    add(&edit.path, edit.action, None, edit.position, edit.happened);
                }
            }
        }
        edits
    }
}
