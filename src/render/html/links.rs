//! Which events of a finding or a signal get a link, and the links themselves.

use maud::{Markup, html};

use super::Page;
use super::steps::message_anchor;
use crate::analysis::At;
use crate::options::GateId;
use crate::records::{Check, CheckState};
use crate::render::review::own_runs;
use crate::render::words::Tone;
use crate::report::{MessageRecord, Report};
use crate::rules::{Finding, Signal};

const MAX_LINKS: usize = 4;

pub struct Links<'a> {
    /// The attempt that a check's state comes from. Later attempts may have told nothing.
    pub deciding: Option<(&'a At, CheckState)>,
    /// The last first.
    others: Vec<&'a At>,
    /// For a finding of our own runs, the agent's last attempt at the same command.
    agents_attempt: Option<&'a At>,
}

impl<'a> Links<'a> {
    pub fn to(at: &'a [At]) -> Self {
        Self { deciding: None, others: at.iter().rev().take(MAX_LINKS).collect(), agents_attempt: None }
    }

    pub fn of_finding(finding: &'a Finding, report: &'a Report) -> Self {
        let links = match finding.gate {
            GateId::ChecksPassed | GateId::ChecksKnown => Self::to_attempts(&finding.at, report),
            _ => Self::to(&finding.at),
        };
        Self { agents_attempt: own_runs::attempt_behind(finding, report), ..links }
    }

    pub fn of_signal(signal: &'a Signal, report: &'a Report) -> Self {
        if signal.id.starts_with("verification-") {
            Self::to_attempts(&signal.at, report)
        } else {
            Self::to(&signal.at)
        }
    }

    fn to_attempts(at: &'a [At], report: &'a Report) -> Self {
        let has_these = |check: &&Check| !check.last_ok && !at.is_empty() && check.at.starts_with(at);
        let ends_here = |check: &Check| check.decided_at.as_ref() == at.last();
        let check = report.checks.iter().filter(has_these).max_by_key(|check| (ends_here(check), check.went_wrong()));
        let Some((decided_at, state)) = check.and_then(|check| Some((check.decided_at.as_ref()?, check.state))) else {
            return Self::to(at);
        };
        let others = at.iter().rev().filter(|other| *other != decided_at).take(MAX_LINKS - 1).collect();
        Self { deciding: Some((decided_at, state)), others, agents_attempt: None }
    }

    pub fn all(self) -> impl Iterator<Item = &'a At> {
        self.deciding.map(|(at, _)| at).into_iter().chain(self.others).chain(self.agents_attempt)
    }
}

impl Page<'_> {
    pub(super) fn link(&self, at: &At) -> Markup {
        let is_it = |message: &&MessageRecord| at.session == self.report.session.id && message.seq == at.seq;
        if let Some(MessageRecord { turn, .. }) = self.messages.iter().find(is_it) {
            return html! { a href={ "#" (message_anchor(at.seq)) } { "§" (turn) } };
        }
        match self.steps.find(at) {
            Some((target, label)) => html! { a href={ "#" (target) } { (label) } },
            None => html! { small { (self.say("event ", "事件 ")) (at.seq) } },
        }
    }

    pub(super) fn links(&self, links: &Links) -> Markup {
        // Links to several calls of one step would look alike.
        let mut others = links.others.clone();
        others.dedup_by_key(|at| self.steps.holding(at).ok_or(at.seq));
        html! {
            @if let Some((at, state)) = links.deciding {
                " "
                @let tone = Tone::from(state);
                @if let Some((target, label)) = self.steps.find(at) {
                    a class={ "deciding " (tone.class()) } href={ "#" (target) } { (tone.sign()) " " (label) (self.say(" decides", " 起决定作用")) }
                } @else { (self.link(at)) }
            }
            @for at in others { " " (self.link(at)) }
            @if let Some(at) = links.agents_attempt {
                " " small.attempt { (self.say("the agent's own attempt: ", "Agent 自己的尝试：")) (self.link(at)) }
            }
        }
    }
}
