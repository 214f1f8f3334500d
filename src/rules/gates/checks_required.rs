use super::Summary;
use super::{Fired, Gate, Judge};
use crate::model::phrase;
use crate::options::GateId;
use crate::options::GateSettings;
use crate::rules::Level;

pub const RULE: Gate = Gate {
    id: GateId::ChecksRequired,
    default: Level::Fail,
    explanation: "A type listed in `gate.require` has no fresh pass.",
    judge: Judge::Settings(judge),
};

fn judge(summary: &Summary, settings: &GateSettings) -> Vec<Fired> {
    let findings = settings.require.iter().filter(|_| summary.knows_checks).filter_map(|required| {
        let of_type = || summary.checks.iter().filter(|check| check.check_type == *required);
        let (name, at) = (required.name(), of_type().filter_map(|check| check.at.last().cloned()).collect());
        let message = phrase!(
            "a {name} check is required, and none has a fresh pass",
            "要求 {name} 检查通过，但没有针对最新代码的通过记录"
        );
        (!of_type().any(|check| check.last_ok && !check.stale)).then_some((message, at))
    });
    findings.collect()
}

#[cfg(test)]
#[test]
fn cases() {
    use serde_json::json;

    use crate::rules::tester::{Log, Rule};

    let requiring_tests = |log: Log| log.under(json!({"gate": {"require": ["test"]}}));
    for log in [
        Log::started().passes("npm run lint"),
        Log::started().passes("npm test").edit("a.js"),
        Log::started().passes("npm test | tail"),
    ] {
        RULE.fires(requiring_tests(log), "a test check is required, and none has a fresh pass");
    }
    RULE.is_quiet(requiring_tests(Log::started().edit("a.js").passes("npm test")));
    RULE.is_quiet(Log::started());
}
