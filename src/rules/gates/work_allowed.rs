use serde::{Deserialize, Serialize};

use super::{Gate, Judge};
use crate::analysis::At;
use crate::ledger::Edit;
use crate::model::{Denial, Phrase, ToolCall, path, phrase, say};
use crate::options::GateId;
use crate::redact::Redacted;
use crate::rules::Facts;
use crate::rules::words::{in_both, listed};
use crate::rules::{Cause, Fired, Level};
use indexmap::IndexSet;

pub const RULE: Gate = Gate {
    id: GateId::WorkAllowed,
    default: Level::Fail,
    explanation: "A change to a workspace file was denied and that file was not changed later; or a command was denied a write and the run changed nothing. A change that a person declined does not count.",
    judge: Judge::Log(judge),
    restore: Fired::again::<Denied>,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
enum Denied {
    Changes {
        files: Vec<Redacted>,
        count: usize,
    },
    Command,
    /// The machine has no sandbox that works, so no permission would have helped.
    NoSandbox,
}

impl Cause for Denied {
    fn message(&self) -> Phrase {
        match self {
            Self::Changes { files, count } => in_both(|language| {
                let files = listed(files, *count, 3, language);
                say!(
                    language,
                    "a change to {files} was denied and never made",
                    "对 {files} 的修改被拒绝，之后也没有完成"
                )
            }),
            Self::NoSandbox => phrase!(
                "the agent's work was denied, because its sandbox could not start on this machine",
                "Agent 的工作被拒绝，因为它的沙箱无法在这台机器上启动"
            ),
            Self::Command => phrase!(
                "a command was denied a write, and the run changed nothing",
                "有命令的写入被拒绝，而本次运行没有修改任何文件"
            ),
        }
    }

    fn advice(&self) -> Option<Phrase> {
        if matches!(self, Self::NoSandbox) {
            return Some(phrase!(
                "Give the machine a sandbox that works (on Linux, bubblewrap with user namespaces allowed), and run the agent again.",
                "为这台机器提供可用的沙箱（Linux 上为 bubblewrap，并允许用户命名空间），然后重新运行。"
            ));
        }
        Some(phrase!(
            "Give the agent the permission to write there, and run it again.",
            "授予 Agent 写入该处的权限，然后重新运行。"
        ))
    }
}

fn judge(facts: &Facts) -> Vec<Fired> {
    let edits = &facts.ledger.edits;
    let was_made_later = |denied: &Edit| {
        let mut later = edits.made.iter().rev().take_while(|edit| edit.moment > denied.moment);
        later.any(|edit| edit.path == denied.path || edit.is_code && path::contains(&denied.path, &edit.path))
    };
    let stands = |denied: &&Edit| {
        denied.in_workspace && denied.call.denial() != Some(Denial::Declined) && !was_made_later(denied)
    };
    let denied: Vec<_> = edits.denied.iter().filter(stands).collect();
    if denied.is_empty() {
        let has_changed = edits.made.iter().any(|edit| edit.in_workspace) || !facts.ledger.changes.files.is_empty();
        return if has_changed { Vec::new() } else { Vec::from_iter(denied_commands(facts)) };
    }
    let files: IndexSet<_> = denied.iter().map(|denied| &denied.path).collect();
    let named = files.iter().take(10).map(|file| facts.redactor.argument_path(file)).collect();
    let at = At::list(denied.iter().map(|denied| (denied.session, denied.call.at)), facts.redactor);
    if denied.iter().all(|denied| denied.session.lacks_sandbox && denied.call.denial() == Some(Denial::Sandbox)) {
        return vec![Denied::NoSandbox.at(at)];
    }
    vec![Denied::Changes { files: named, count: files.len() }.at(at)]
}

fn denied_commands(facts: &Facts) -> Option<Fired> {
    // With wider permissions the same command can succeed, and we cannot see every kind of write.
    let ran_later = |index: usize, denied: &ToolCall| {
        facts.calls[index..]
            .iter()
            .any(|(_, call)| call.command_hash == denied.command_hash && call.result.is_some() && !call.failed())
    };
    let is_denied = |call: &ToolCall| call.command_hash.is_some() && call.denial() == Some(Denial::Sandbox);
    let denied =
        facts.calls.iter().enumerate().filter(|(index, (_, call))| is_denied(call) && !ran_later(*index, call));
    let at = At::list(denied.map(|(_, (session, call))| (*session, call.at)), facts.redactor);
    let cause =
        if facts.run.sessions().any(|session| session.lacks_sandbox) { Denied::NoSandbox } else { Denied::Command };
    (!at.is_empty()).then(|| cause.at(at))
}

#[cfg(test)]
#[test]
fn cases() {
    use crate::rules::tester::{Log, Rule};

    let denied = |command| {
        Log::started().bash(command, "a.js: Permission denied\n[sandbox: file access denied under read-only mode]", 1)
    };
    RULE.fires(Log::started().denied_edit("a.js").edit("b.js").done(), "a change to `a.js` was denied and never made");
    RULE.fires(denied("sed -i s/a/b/ a.js").edit("b.js"), "a change to `a.js` was denied and never made");
    let by_sed = "sed: couldn't open temporary file ./sedAbc\n[sandbox: file access denied under read-only mode]";
    RULE.fires(
        Log::started().bash("sed -i s/a/b/ a.js; npm test", by_sed, 0),
        "a change to `a.js` was denied and never made",
    );
    let unconfined = "Error: sandbox mode \"read-only\" is requested but no sandbox backend is usable on this host";
    RULE.fires(
        Log::started().call("bash", serde_json::json!({"command": "echo 1 > a.js"})).result(unconfined, Some("")),
        "the agent's work was denied, because its sandbox could not start on this machine",
    );
    RULE.fires(denied("git apply fix.patch").edit("NOTES.md"), "a change to `.` was denied and never made");
    RULE.fires(denied("touch a.js"), "a command was denied a write, and the run changed nothing");
    RULE.is_quiet(denied("touch a.js").passes("touch a.js"));
    RULE.is_quiet(denied("npm install -g x").edit("a.js"));
    RULE.is_quiet(Log::started().denied_edit("a.js").edit("a.js"));
    RULE.is_quiet(Log::started().denied_edit("/etc/hosts"));
}
