use super::{Gate, Judge};
type Fired = (crate::model::Phrase, Vec<crate::analysis::At>);
use indexmap::IndexMap;

use crate::analysis::At;
use crate::ledger::Change;
use crate::model::{Denial, ToolCall, path, phrase};
use crate::options::GateId;
use crate::rules::{Facts, Level};

pub const RULE: Gate = Gate {
    id: GateId::WorkAllowed,
    default: Level::Fail,
    explanation: "A change to a workspace file was denied and that file was not changed later; or a command was denied a write and the run changed nothing.",
    judge: Judge::Log(|facts| super::worded(judge(facts))),
    restore: crate::rules::Fired::again::<super::Worded>,
};

fn judge(facts: &Facts) -> Vec<Fired> {
    let made = &facts.changes.made;
    let was_made_later = |denied: &Change| {
        made.iter()
            .rev()
            .take_while(|change| change.moment > denied.moment)
            .any(|change| change.path == denied.path || change.is_code && path::contains(&denied.path, &change.path))
    };
    let mut by_file: IndexMap<&str, Vec<&Change>> = IndexMap::new();
    for denied in facts.changes.denied.iter().filter(|denied| {
        denied.in_workspace && denied.call.denial() != Some(Denial::Declined) && !was_made_later(denied)
    }) {
        by_file.entry(&denied.path).or_default().push(denied);
    }
    let findings = by_file.into_iter().map(|(file, denials)| {
        let file = facts.redactor.argument_path(file);
        let at = At::list(denials.iter().map(|denied| (denied.session, denied.call.at)), facts.redactor);
        (phrase!("a change to `{file}` was denied and never made", "对 `{file}` 的修改被拒绝，之后也没有完成"), at)
    });
    let mut fired: Vec<_> = findings.collect();
    if fired.is_empty() && !made.iter().any(|change| change.in_workspace) {
        fired.extend(denied_commands(facts));
    }
    fired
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
    (!at.is_empty()).then(|| {
        (
            phrase!(
                "a command was denied a write, and the run changed nothing",
                "有命令的写入被拒绝，而本次运行没有修改任何文件"
            ),
            at,
        )
    })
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
        "a change to `a.js` was denied and never made",
    );
    RULE.fires(denied("git apply fix.patch").edit("NOTES.md"), "a change to `.` was denied and never made");
    RULE.fires(denied("touch a.js"), "a command was denied a write, and the run changed nothing");
    RULE.is_quiet(denied("touch a.js").passes("touch a.js"));
    RULE.is_quiet(denied("npm install -g x").edit("a.js"));
    RULE.is_quiet(Log::started().denied_edit("a.js").edit("a.js"));
    RULE.is_quiet(Log::started().denied_edit("/etc/hosts"));
}
