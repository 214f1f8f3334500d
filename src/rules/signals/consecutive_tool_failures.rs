use super::{Found, Severity, SignalRule};
use crate::model::phrase;
use crate::rules::Facts;

pub const RULE: SignalRule = SignalRule {
    id: "consecutive-tool-failures",
    explanation: "`consecutiveFailuresWarning` calls in a row failed. A search that exits 1 to say no is no failure.",
    find,
};

fn find(facts: &Facts) -> Vec<Found> {
    let resolved: Vec<_> = facts.run.root.calls.iter().filter(|call| call.result.is_some()).collect();
    let longest = resolved.split(|call| !call.went_wrong()).max_by_key(|streak| streak.len()).unwrap_or_default();
    let count = longest.len();
    Vec::from_iter((count >= facts.thresholds.consecutive_failures_warning).then(|| Found {
        subject: None,
        severity: Severity::Warning,
        title: phrase!("{count} consecutive failed tool calls detected", "连续 {count} 次工具调用失败"),
        detail: phrase!(
            "This is the longest such streak; its first failure usually shows the cause.",
            "这是最长的一段连续失败，其中第一次失败通常说明了原因。"
        ),
        at: facts.at_calls(longest.iter().copied()),
    }))
}

#[cfg(test)]
#[test]
fn cases() {
    use crate::rules::tester::{Log, Rule};

    RULE.fires(
        Log::started().fails("a").fails("b").fails("c"),
        "consecutive-tool-failures Warning: 3 consecutive failed tool calls detected",
    );
    RULE.is_quiet(Log::started().fails("a").fails("b").passes("ls").fails("c"));
    RULE.is_quiet(Log::started().fails("grep -r a .").fails("cd src && rg b").fails("diff a b").fails("test -f c"));
}
