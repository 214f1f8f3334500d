use super::{Found, Severity, SignalRule};
use crate::model::phrase;
use crate::rules::Facts;

pub const RULE: SignalRule = SignalRule {
    id: "tool-failure-rate",
    explanation: "`failureRateWarning` of the calls with a result failed, and there are at least `failureRateMinSamples` of those.",
    find,
};

fn find(facts: &Facts) -> Vec<Found> {
    // The same calls as in the audit's own figures, so that it shows one rate.
    let calls = || facts.run.root.top_level_calls();
    let (resolved, failed) =
        (calls().filter(|call| call.result.is_some()).count(), calls().filter(|call| call.failed()).count());
    let rate = failed as f64 / resolved as f64;
    let percent = rate * 100.0;
    // A search that finds nothing counts in the rate, and is no reason to warn.
    let went_wrong = calls().filter(|call| call.went_wrong()).count();
    let fires = went_wrong > 0
        && resolved >= facts.thresholds.failure_rate_min_samples
        && went_wrong as f64 / resolved as f64 >= facts.thresholds.failure_rate_warning;
    Vec::from_iter(fires.then(|| Found {
        subject: None,
        severity: Severity::Warning,
        title: phrase!("tool failure rate is {percent:.1}%", "工具调用失败率为 {percent:.1}%"),
        detail: phrase!(
            "{failed} of {resolved} calls with a result failed.",
            "{resolved} 次有结果的调用中有 {failed} 次失败。"
        ),
        at: facts.at_calls(calls().filter(|call| call.failed())),
    }))
}

#[cfg(test)]
#[test]
fn cases() {
    use crate::rules::tester::{Log, Rule};

    RULE.fires(
        Log::started().fails("a").times(3, |log, _| log.passes("ls")),
        "tool-failure-rate Warning: tool failure rate is 25.0%",
    );
    let searches = || Log::started().fails("grep a b").fails("grep c d").passes("ls");
    RULE.fires(searches().fails("a"), "tool-failure-rate Warning: tool failure rate is 75.0%");
    RULE.is_quiet(searches());
    RULE.is_quiet(Log::started().fails("a").fails("b"));
    RULE.is_quiet(Log::started().fails("a").times(6, |log, _| log.passes("ls")));
}
