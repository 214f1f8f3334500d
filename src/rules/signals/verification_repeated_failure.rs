use super::{Found, Severity, SignalRule};
use crate::model::phrase;
use crate::records::{Check, Weight};
use crate::rules::Facts;

pub const RULE: SignalRule = SignalRule {
    id: "verification-repeated-failure",
    explanation: "A check failed `consecutiveVerificationFailuresWarning` times with no pass after that.",
    find,
};

fn find(facts: &Facts) -> Vec<Found> {
    let found = |check: &Check| {
        let (name, count) = (check.name(), check.failures_since_pass);
        Found {
            severity: Severity::Warning,
            title: phrase!("`{name}` failed {count} times in a row", "`{name}` 连续失败 {count} 次"),
            detail: phrase!("No pass was observed after that.", "之后没有观察到通过。"),
            at: check.at.clone(),
            subject: Some(name),
        }
    };
    facts
        .ledger
        .checks
        .iter()
        .filter(|check| check.weight != Weight::Overruled)
        .filter(|check| check.failures_since_pass >= facts.thresholds.consecutive_verification_failures_warning)
        .map(found)
        .collect()
}

#[cfg(test)]
#[test]
fn cases() {
    use crate::rules::tester::{Log, Rule};

    let twice = || Log::started().fails("pytest").fails("pytest -q");
    RULE.fires(twice(), "verification-repeated-failure:pytest Warning: `pytest` failed 2 times in a row");
    RULE.is_quiet(twice().passes("pytest").fails("pytest"));
}
