use super::{Found, Severity, SignalRule};
use crate::model::phrase;
use crate::rules::Facts;

pub const RULE: SignalRule = SignalRule {
    id: "open-turn",
    explanation: "A turn has no end: the session is running, or its process was stopped.",
    find,
};

fn find(facts: &Facts) -> Vec<Found> {
    let open: Vec<_> = facts.run.root.turns.iter().filter(|turn| turn.end.is_none()).map(|turn| turn.start).collect();
    Vec::from_iter((!open.is_empty()).then(|| Found {
        subject: None,
        severity: Severity::Info,
        title: phrase!("session has a turn that never closed", "会话中有一个未结束的轮次"),
        detail: phrase!("It is still running, or its process was stopped.", "它仍在运行，或者进程已被终止。"),
        at: facts.at(facts.run.root, open),
    }))
}

#[cfg(test)]
#[test]
fn cases() {
    use crate::rules::tester::{Log, Rule};

    RULE.fires(Log::started().done().turn(), "open-turn Info: session has a turn that never closed");
    RULE.is_quiet(Log::started().done());
}
