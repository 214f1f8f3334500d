use super::{Found, Severity, SignalRule, terms};
use std::collections::BTreeMap;

use crate::analysis::shown_reason;
use crate::model::{Language, Stamp, counted, phrase};
use crate::redact::Redacted;
use crate::rules::Facts;

pub const RULE: SignalRule =
    SignalRule { id: "turn-ending", explanation: "A turn ended in any other way than by completing.", find };

fn find(facts: &Facts) -> Vec<Found> {
    let mut by_reason: BTreeMap<Redacted, Vec<Stamp>> = BTreeMap::new();
    for (at, ending) in
        facts.run.root.turns.iter().filter_map(|turn| turn.end.as_ref()).filter(|(_, ending)| !ending.completed())
    {
        by_reason.entry(shown_reason(ending, facts.redactor)).or_default().push(*at);
    }
    let found = |(reason, ends): (Redacted, Vec<Stamp>)| {
        let (count, turns) = (ends.len(), counted(ends.len(), "turn"));
        let in_chinese = terms::ending(&reason, Language::Zh);
        Found {
            subject: Some(reason.to_string()),
            severity: Severity::Info,
            title: phrase!("{turns} ended with `{reason}`", "{count} 个轮次的结束方式为：{in_chinese}"),
            detail: phrase!("The work of such a turn may be unfinished.", "这些轮次的工作可能没有完成。"),
            at: facts.at(facts.run.root, ends),
        }
    };
    by_reason.into_iter().map(found).collect()
}

#[cfg(test)]
#[test]
fn cases() {
    use crate::rules::tester::{Log, Rule};

    RULE.fires(Log::started().ended("aborted").turn().done(), "turn-ending:aborted Info: 1 turn ended with `aborted`");
    RULE.is_quiet(Log::started().done());
}
