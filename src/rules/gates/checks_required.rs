use super::Summary;
use super::{Gate, Judge};
type Fired = (crate::model::Phrase, Vec<crate::analysis::At>);
use crate::ledger::{Check, CheckState};
use crate::model::{Phrase, phrase};
use crate::options::GateId;
use crate::options::GateSettings;
use crate::rules::Level;

pub const RULE: Gate = Gate {
    id: GateId::ChecksRequired,
    default: Level::Fail,
    explanation: "A type listed in `gate.require` has no fresh pass.",
    judge: Judge::Settings(|a, b| super::worded(judge(a, b))),
    restore: crate::rules::Fired::again::<super::Worded>,
};

fn judge(summary: &Summary, settings: &GateSettings) -> Vec<Fired> {
    let findings = settings.require.iter().filter(|_| summary.knows_checks).filter_map(|required| {
        let of_type = || summary.checks.iter().filter(|check| check.check_type == *required);
        let (name, at) = (required.name(), of_type().filter_map(|check| check.at.last().cloned()).collect());
        let message = match of_type().max_by_key(|check| check.last_ok) {
            None => {
                phrase!("a {name} check is required, and none was observed", "要求 {name} 检查通过，但未观察到这类检查")
            }
            Some(nearest) => shortfall(name, nearest),
        };
        (!of_type().any(|check| check.last_ok && !check.stale)).then_some((message, at))
    });
    findings.collect()
}

fn shortfall(kind: &str, check: &Check) -> Phrase {
    let name = check.name();
    match check.state {
        CheckState::Passed => phrase!(
            "a {kind} check is required, and code changed after `{name}` passed",
            "要求 {kind} 检查通过，但 `{name}` 通过之后代码又被修改"
        ),
        CheckState::Unknown => phrase!(
            "a {kind} check is required, and `{name}` has no known result",
            "要求 {kind} 检查通过，但 `{name}` 结果未知"
        ),
        CheckState::Failed | CheckState::Killed => {
            phrase!("a {kind} check is required, and `{name}` did not pass", "要求 {kind} 检查通过，但 `{name}` 未通过")
        }
    }
}

#[cfg(test)]
#[test]
fn cases() {
    use serde_json::json;

    use crate::rules::tester::{Log, Rule};

    let requiring_tests = |log: Log| log.under(json!({"gate": {"require": ["test"]}}));
    for (log, cause) in [
        (Log::started().passes("npm run lint"), "none was observed"),
        (Log::started().passes("make test-db-up"), "none was observed"),
        (Log::started().passes("npm test").edit("a.js"), "code changed after `npm test` passed"),
        (Log::started().passes("npm test | tail"), "`npm test` has no known result"),
        (Log::started().fails("npm test"), "`npm test` did not pass"),
    ] {
        RULE.fires(requiring_tests(log), &format!("a test check is required, and {cause}"));
    }
    RULE.is_quiet(requiring_tests(Log::started().edit("a.js").passes("npm test")));
    RULE.is_quiet(Log::started());
}
