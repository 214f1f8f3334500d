//! The rule engine. A signal notes something about how the agent worked; a gate decides the verdict.
//! Each rule is one file with its explanation and its cases, and one line in a registry.

mod accepting;
mod finding;
pub mod gates;
mod measured;
pub mod send_back;
pub mod signals;
#[cfg(test)]
mod tester;
mod verdict;
pub mod words;

pub use finding::{Cause, Finding, Fired, Level};
pub use measured::Measured;
pub use signals::{Severity, Signal};
pub use verdict::{CANNOT_TELL, Verdict, VerdictStatus};

use crate::analysis::{At, Outcome, Run};
use crate::ledger::Ledger;
use crate::model::{Session, Stamp, ToolCall};
use crate::options::{GateSettings, Options, Thresholds};
use crate::records::Quoter;
use crate::redact::{Redacted, Redactor};

/// What rules look at. Text from the log reaches a message only through `redactor`.
pub struct Facts<'a> {
    pub run: &'a Run<'a>,
    pub outcome: Outcome,
    /// Of all sessions, in order.
    pub calls: Vec<(&'a Session, &'a ToolCall)>,
    /// Its checks are the agent's, weighed against ours, and then ours.
    pub ledger: Ledger<'a>,
    pub measured: Measured<'a>,
    pub thresholds: &'a Thresholds,
    pub gate: &'a GateSettings,
    pub redactor: &'a Redactor,
}

impl<'a> Facts<'a> {
    pub fn of(run: &'a Run<'a>, options: &'a Options, redactor: &'a Redactor) -> Self {
        let (calls, thresholds) = (run.calls(), &options.audit.thresholds);
        let mut ledger = Ledger::of(run.root, &calls, options, redactor);
        let measured = Measured::of(run.root.watched.as_deref(), &ledger, options, Quoter(redactor));
        measured.add_checks(&mut ledger, &options.gate);
        Self {
            run,
            outcome: Outcome::of_run(run, &options.exit, redactor),
            calls,
            ledger,
            measured,
            thresholds,
            gate: &options.gate,
            redactor,
        }
    }

    fn quoter(&self) -> Quoter<'a> {
        Quoter(self.redactor)
    }

    fn at(&self, session: &Session, events: impl IntoIterator<Item = Stamp>) -> Vec<At> {
        At::list(events.into_iter().map(|event| (session, event)), self.redactor)
    }

    fn at_calls<'c>(&self, calls: impl IntoIterator<Item = &'c ToolCall>) -> Vec<At> {
        self.at(self.run.root, calls.into_iter().map(|call| call.at))
    }

    /// A subagent by its task, or else by its id.
    fn name_of(&self, subagent: &Session) -> Redacted {
        subagent
            .label
            .as_ref()
            .map_or_else(|| self.redactor.name(&subagent.header.id), |label| self.redactor.line(label, 60))
    }

    /// The root's calls, in stretches within which no session changed a file.
    fn stretches_without_change(&self) -> Vec<Vec<&'a ToolCall>> {
        let mut changing = self.ledger.edits.made.iter().map(|change| change.moment.0).peekable();
        let mut stretches = vec![Vec::new()];
        for (index, (session, call)) in self.calls.iter().enumerate() {
            if let Some(stretch) = stretches.last_mut().filter(|_| std::ptr::eq(*session, self.run.root)) {
                stretch.push(*call);
            }
            if std::iter::from_fn(|| changing.next_if_eq(&index)).count() > 0 {
                stretches.push(Vec::new());
            }
        }
        stretches
    }
}
