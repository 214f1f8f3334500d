use super::{Found, Severity, SignalRule};
use crate::analysis::At;
use crate::model::{Denial, counted, phrase};
use crate::rules::Facts;

pub const RULE: SignalRule = SignalRule {
    id: "denied-tool-calls",
    explanation: "The sandbox, an approval or a hook denied a call, in the session or a subagent.",
    find,
};

fn find(facts: &Facts) -> Vec<Found> {
    let denied: Vec<_> = facts.calls.iter().filter(|(_, call)| call.denial().is_some()).collect();
    let by = |denial| denied.iter().filter(|(_, call)| call.denial() == Some(denial)).count();
    let (sandbox, approval, hook) =
        (by(Denial::Sandbox), by(Denial::Approval) + by(Denial::Declined), by(Denial::Hook));
    let (count, calls) = (denied.len(), counted(denied.len(), "tool call"));
    Vec::from_iter((count > 0).then(|| Found {
        subject: None,
        severity: Severity::Warning,
        title: phrase!("{calls} denied", "{count} 次工具调用被拒绝"),
        detail: phrase!(
            "By the sandbox {sandbox}, by an approval {approval}, by a hook {hook}.",
            "沙箱拒绝 {sandbox} 次，审批拒绝 {approval} 次，钩子拒绝 {hook} 次。"
        ),
        at: At::list(denied.iter().map(|(session, call)| (*session, call.at)), facts.redactor),
    }))
}

#[cfg(test)]
#[test]
fn cases() {
    use serde_json::json;

    use crate::rules::tester::{Log, Rule};

    let hooked = |decision| {
        Log::started()
            .call("bash", json!({"command": "ls"}))
            .event("hook/result", json!({"point": "PreToolUse", "decision": decision}))
            .result("Error: no", Some(""))
    };
    RULE.fires(hooked("block").denied_edit("a.js"), "denied-tool-calls Warning: 2 tool calls denied");
    RULE.is_quiet(hooked("allow"));
}
