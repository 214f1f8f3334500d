use super::{Found, Severity, SignalRule};
use crate::model::phrase;
use crate::records::{Check, Weight};
use crate::rules::Facts;

pub const RULE: SignalRule = SignalRule {
    id: "verification-failed",
    explanation: "A check failed or was killed, and no run as wide passed later.",
    find,
};

fn find(facts: &Facts) -> Vec<Found> {
    let found = |check: &Check| {
        let (name, Check { failed_attempts, attempts, .. }) = (check.name(), check);
        Found {
            severity: Severity::Warning,
            title: phrase!("`{name}` failed", "`{name}` 失败"),
            detail: phrase!(
                "{failed_attempts} of its {attempts} attempts failed.",
                "{attempts} 次尝试中有 {failed_attempts} 次失败。"
            ),
            at: check.at.clone(),
            subject: Some(name),
        }
    };
    facts
        .ledger
        .checks
        .iter()
        .filter(|check| check.weight != Weight::Overruled && check.failures_since_pass > 0)
        .map(found)
        .collect()
}

#[cfg(test)]
#[test]
fn cases() {
    use crate::rules::tester::{Log, Rule};

    RULE.fires(
        Log::started().passes("npm test").fails("npm test"),
        "verification-failed:npm test Warning: `npm test` failed",
    );
    RULE.is_quiet(Log::started().fails("npm test").passes("npm test"));
    RULE.is_quiet(Log::started().passes("npm test | tail"));
}
