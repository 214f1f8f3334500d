//! Signals: deterministic notes on how the agent worked. They never change the verdict.

mod cache_misses;
mod consecutive_tool_failures;
mod context_near_window;
mod costly_subagent;
mod denied_tool_calls;
mod duplicate_tool_call;
mod high_frequency_tool;
mod no_verification_detected;
mod open_turn;
mod repeated_file_read;
mod retried_requests;
pub mod terms;
mod tool_failure_rate;
mod turn_ending;
mod verification_failed;
mod verification_repeated_failure;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Facts;
use crate::analysis::At;
use crate::model::Phrase;

/// In the order that audits show them.
pub const SIGNALS: &[SignalRule] = &[
    verification_failed::RULE,
    verification_repeated_failure::RULE,
    denied_tool_calls::RULE,
    consecutive_tool_failures::RULE,
    tool_failure_rate::RULE,
    duplicate_tool_call::RULE,
    repeated_file_read::RULE,
    high_frequency_tool::RULE,
    retried_requests::RULE,
    context_near_window::RULE,
    cache_misses::RULE,
    costly_subagent::RULE,
    turn_ending::RULE,
    open_turn::RULE,
    no_verification_detected::RULE,
];

pub struct SignalRule {
    pub id: &'static str,
    /// For the rule reference.
    pub explanation: &'static str,
    find: fn(&Facts) -> Vec<Found>,
}

struct Found {
    /// Follows the rule's id after a colon, where one rule can fire more than once. Already redacted.
    subject: Option<String>,
    severity: Severity,
    title: Phrase,
    detail: Phrase,
    at: Vec<At>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Signal {
    pub id: String,
    /// The id up to its first colon.
    pub rule: String,
    pub severity: Severity,
    pub title: Phrase,
    pub detail: Phrase,
    pub at: Vec<At>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Warning,
    Info,
}

impl Severity {
    fn warning_if(is_serious: bool) -> Self {
        if is_serious { Self::Warning } else { Self::Info }
    }
}

impl SignalRule {
    pub(super) fn signals(&self, facts: &Facts) -> Vec<Signal> {
        let signal = |Found { subject, severity, title, detail, at }| {
            let id = subject.map_or_else(|| self.id.to_owned(), |subject| format!("{}:{subject}", self.id));
            Signal { id, rule: self.id.to_owned(), severity, title, detail, at }
        };
        (self.find)(facts).into_iter().map(signal).collect()
    }
}

/// Warnings first.
pub fn find(facts: &Facts) -> Vec<Signal> {
    let mut signals: Vec<_> = SIGNALS.iter().flat_map(|rule| rule.signals(facts)).collect();
    signals.sort_by_key(|signal| signal.severity);
    signals
}
