//! Runs one rule on logs that must make it fire and logs that must not.

use std::sync::Arc;

use serde_json::{Value, json};

use super::gates::{Gate, Summary};
use super::signals::SignalRule;
use super::{Facts, Verdict};
use crate::analysis::{Liveness, Run, Stats, Totals};
use crate::fold::{Fold, Keep};
use crate::model::Session;
use crate::options::{Options, Patch};
use crate::redact::{KnownSecrets, Redactor};
use crate::source::dsh::{Row, decode};
pub use crate::test_log::Log;

/// A root's log, then its subagents', and the options.
pub struct Case(Vec<Log>, Value);

impl From<Log> for Case {
    fn from(log: Log) -> Self {
        Self(vec![log], json!({}))
    }
}

impl Log {
    pub fn with(self, subagent: Log) -> Case {
        Case(vec![self, subagent], json!({}))
    }

    pub fn under(self, options: Value) -> Case {
        Case(vec![self], options)
    }
}

fn fold(log: &Log, options: &Arc<Options>) -> Session {
    let mut rows = log.rows.iter().map(|row| decode(&row.to_string(), true).unwrap());
    let Some(Row::Header { header, .. }) = rows.next() else { panic!("no header") };
    let mut fold = Fold::new(*header, options.clone(), &KnownSecrets::default(), Keep::FIGURES);
    for row in rows {
        let Row::Event(event) = row else { panic!("no event") };
        fold.apply(event, None);
    }
    fold.finish().0
}

fn with_facts<T>(Case(logs, config): Case, look: impl FnOnce(&Facts, &Options) -> T) -> T {
    let options = Arc::new(Options::default().patched(&Patch::strict(config).unwrap()).unwrap());
    let sessions: Vec<_> = logs.iter().map(|log| fold(log, &options)).collect();
    let redactor = Redactor::new(&options.redact, Some("/srv/app"), &KnownSecrets::default());
    look(&Facts::of(&Run::new(&sessions[0], &sessions[1..], Liveness::Over), &options, &redactor), &options)
}

pub trait Rule {
    fn messages(&self, case: Case) -> Vec<String>;

    #[track_caller]
    fn fires(&self, case: impl Into<Case>, message: &str) {
        assert_eq!(self.messages(case.into()), [message]);
    }

    #[track_caller]
    fn is_quiet(&self, case: impl Into<Case>) {
        assert_eq!(self.messages(case.into()), [""; 0]);
    }
}

impl Rule for SignalRule {
    fn messages(&self, case: Case) -> Vec<String> {
        with_facts(case, |facts, _| {
            self.signals(facts)
                .iter()
                .map(|signal| format!("{} {:?}: {}", signal.id, signal.severity, signal.title.en))
                .collect()
        })
    }
}

impl Rule for Gate {
    fn messages(&self, case: Case) -> Vec<String> {
        with_facts(case, |facts, options| {
            let stats: Vec<_> = facts.run.sessions().map(|session| Stats::of(session, facts.redactor)).collect();
            let summary = Summary {
                checks: &facts.ledger.checks,
                changes: Some(&facts.ledger.changes),
                session: "",
                own_checks: &options.audit.checks,
                shown: &str::to_owned,
                totals: &Totals::of(&stats),
                duration: facts.run.time_in_turns(),
                knows_checks: true,
            };
            let findings = Verdict::of(facts, &summary, &options.gate).findings;
            findings.into_iter().filter(|finding| finding.gate == self.id).map(|finding| finding.message.en).collect()
        })
    }
}
