use super::{Found, Severity, SignalRule};
use crate::model::phrase;
use crate::rules::Facts;

pub const RULE: SignalRule = SignalRule {
    id: "no-verification-detected",
    explanation: "No test, lint, typecheck or build command was observed.",
    find,
};

fn find(facts: &Facts) -> Vec<Found> {
    Vec::from_iter(facts.ledger.checks.is_empty().then(|| Found {
        subject: None,
        severity: Severity::Info,
        title: phrase!("no verification command was observed", "未观察到验证命令"),
        detail: phrase!(
            "The work may have been checked in a way that the log does not show.",
            "验证可能通过日志看不到的方式完成。"
        ),
        at: Vec::new(),
    }))
}

#[cfg(test)]
#[test]
fn cases() {
    use crate::rules::tester::{Log, Rule};

    RULE.fires(
        Log::started().passes("cat jest.config.js"),
        "no-verification-detected Info: no verification command was observed",
    );
    RULE.is_quiet(Log::started().fails("npm test"));
}
