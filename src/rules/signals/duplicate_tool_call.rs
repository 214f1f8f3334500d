use super::{Found, Severity, SignalRule};
use indexmap::IndexMap;

use crate::model::{ToolCall, ToolKind, phrase};
use crate::rules::Facts;

pub const RULE: SignalRule = SignalRule {
    id: "duplicate-tool-call",
    explanation: "One call was made `duplicateToolCallMin` times with the same arguments, in any key order. A command, read or search that follows a change to a file is no repeat, nor is polling a job.",
    find,
};

fn find(facts: &Facts) -> Vec<Found> {
    let mut groups: IndexMap<_, Vec<&ToolCall>> = IndexMap::new();
    for (stretch, calls) in facts.stretches_without_change().into_iter().enumerate() {
        for call in calls.into_iter().filter(|call| call.kind != ToolKind::JobOutput) {
            let stretch =
                matches!(call.kind, ToolKind::Shell(_) | ToolKind::Read | ToolKind::Search).then_some(stretch);
            groups.entry((stretch, &call.name, call.arguments_hash)).or_default().push(call);
        }
    }
    let found = |calls: Vec<&ToolCall>| {
        let (tool, count) = (facts.redactor.name(&calls[0].name), calls.len());
        Found {
            subject: Some(format!("{tool}:{}", calls[0].at.seq)),
            severity: Severity::Warning,
            title: phrase!(
                "`{tool}` called {count} times with identical arguments",
                "`{tool}` 以完全相同的参数调用了 {count} 次"
            ),
            detail: phrase!("The agent may have been going in circles.", "Agent 可能在原地打转。"),
            at: facts.at_calls(calls),
        }
    };
    groups.into_values().filter(|calls| calls.len() >= facts.thresholds.duplicate_tool_call_min).map(found).collect()
}

#[cfg(test)]
#[test]
fn cases() {
    use serde_json::json;

    use crate::rules::tester::{Log, Rule};

    let reordered = Log::started()
        .times(2, |log, _| log.call("grep", json!({"a": 1, "b": 2})))
        .call("grep", json!({"b": 2, "a": 1}));
    RULE.fires(reordered, "duplicate-tool-call:grep:3 Warning: `grep` called 3 times with identical arguments");
    let between_edits =
        |tool: &'static str| Log::started().times(3, |log, _| log.call(tool, json!({"q": 1})).edit("a.js"));
    RULE.fires(
        between_edits("web_search"),
        "duplicate-tool-call:web_search:3 Warning: `web_search` called 3 times with identical arguments",
    );
    RULE.is_quiet(between_edits("grep"));
    RULE.is_quiet(Log::started().times(4, |log, _| log.fails("npm test").edit("a.js")));
    RULE.is_quiet(Log::started().times(4, |log, _| log.call("job_output", json!({"job_id": "bash-1"}))));
}
