use super::{Found, Severity, SignalRule};
use std::collections::BTreeMap;

use crate::model::{ToolCall, phrase};
use crate::rules::Facts;

pub const RULE: SignalRule = SignalRule {
    id: "high-frequency-tool",
    explanation: "One tool was called `toolCallsInfo` times; a warning from `toolCallsWarning`.",
    find,
};

fn find(facts: &Facts) -> Vec<Found> {
    let (thresholds, total) = (facts.thresholds, facts.run.root.calls.len());
    let mut by_tool: BTreeMap<&str, Vec<&ToolCall>> = BTreeMap::new();
    facts.run.root.calls.iter().for_each(|call| by_tool.entry(&call.name).or_default().push(call));
    let found = |(tool, calls): (&str, Vec<&ToolCall>)| {
        let (tool, count) = (facts.redactor.name(tool), calls.len());
        Found {
            subject: Some(tool.to_string()),
            severity: Severity::warning_if(count >= thresholds.tool_calls_warning),
            title: phrase!("`{tool}` called {count} times", "`{tool}` 被调用了 {count} 次"),
            detail: phrase!("That is {count} of {total} calls.", "占全部 {total} 次调用中的 {count} 次。"),
            at: facts.at_calls(calls),
        }
    };
    by_tool
        .into_iter()
        .filter(|(_, calls)| calls.len() >= thresholds.tool_calls_info.min(thresholds.tool_calls_warning))
        .map(found)
        .collect()
}

#[cfg(test)]
#[test]
fn cases() {
    use crate::rules::tester::{Log, Rule};

    let calls = |count| Log::started().times(count, |log, _| log.passes("ls"));
    RULE.is_quiet(calls(14));
    RULE.fires(calls(15), "high-frequency-tool:bash Info: `bash` called 15 times");
    RULE.fires(calls(30), "high-frequency-tool:bash Warning: `bash` called 30 times");
}
