use super::{Gate, Judge};
type Fired = (crate::model::Phrase, Vec<crate::analysis::At>);
use crate::analysis::At;
use crate::ledger::Check;
use crate::model::{Doubt, Phrase, phrase};
use crate::options::GateId;
use crate::rules::{Facts, Level};

pub const RULE: Gate = Gate {
    id: GateId::ChecksKnown,
    default: Level::Warn,
    explanation: "The log cannot tell how a check ended, for another reason than a failed chain; or a command line is too large to analyse.",
    judge: Judge::Log(|facts| super::worded(judge(facts))),
    restore: crate::rules::Fired::again::<super::Worded>,
};

fn judge(facts: &Facts) -> Vec<Fired> {
    let mut fired: Vec<_> = facts.checks.iter().filter_map(|check| Some((message(check)?, check.at.clone()))).collect();
    let unread = facts.calls.iter().filter(|(_, call)| call.shell.as_ref().is_some_and(|shell| shell.too_complex));
    let at = At::list(unread.map(|(session, call)| (*session, call.at)), facts.redactor);
    if !at.is_empty() {
        fired.push((
            phrase!(
                "a command line is too long or too deeply nested to analyse, and may hold a check",
                "有一条命令过长或嵌套过深，无法分析，其中可能包含检查"
            ),
            at,
        ));
    }
    fired
}

pub fn message(check: &Check) -> Option<Phrase> {
    let name = check.name();
    Some(match check.reason? {
        Doubt::StatusHidden => {
            phrase!("`{name}` has no known result: its exit status was hidden", "`{name}` 结果未知：退出状态被隐藏")
        }
        Doubt::Background => phrase!(
            "`{name}` has no known result: it was left in the background",
            "`{name}` 结果未知：在后台运行且未被收取"
        ),
        Doubt::NoResult => {
            phrase!("`{name}` has no known result: its call never returned", "`{name}` 结果未知：调用没有返回")
        }
        Doubt::FailedChain => return None,
    })
}

#[cfg(test)]
#[test]
fn cases() {
    use serde_json::json;

    use crate::rules::tester::{Log, Rule};

    let background =
        || Log::started().call("bash", json!({"command": "npm test"})).result("started background job bash-1", None);
    let polled = |status| {
        background().call("job_output", json!({"job_id": "bash-1"})).result(&format!("..\n[status: {status}]"), None)
    };
    RULE.fires(
        Log::started().passes("npm test").passes("npm test | tail"),
        "`npm test` has no known result: its exit status was hidden",
    );
    RULE.fires(polled("running"), "`npm test` has no known result: it was left in the background");
    RULE.fires(
        Log::started().call("bash", json!({"command": "npm test"})),
        "`npm test` has no known result: its call never returned",
    );
    RULE.fires(
        Log::started().passes(&"npm test; ".repeat(100_000)),
        "a command line is too long or too deeply nested to analyse, and may hold a check",
    );
    RULE.is_quiet(polled("completed, exit code: 0"));
    RULE.is_quiet(Log::started().passes("npm test | tail").passes("npm test"));
}
