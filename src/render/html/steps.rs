//! Which steps the page has room for, and the places in them that links lead to.

use std::collections::HashMap;

use super::MAX_ROWS;
use super::context::Chart;
use super::links::Links;
use super::marks::Marks;
use crate::analysis::At;
use crate::model::{StepId, ellipsized};
use crate::records::CheckState;
use crate::redact::one_line;
use crate::render::review::Review;
use crate::render::words::step_name;
use crate::report::{Report, Trace, TracedCall, TracedRequest};

/// In rows, one for a step and one for each call. This keeps the page small and quick.
const MAX_SHOWN_ROWS: usize = 1600;
/// Of each kind of step that a long run has many of, so that no kind crowds out the others.
const MAX_OF_A_KIND: usize = 150;
const LINKED_NAME_CHARS: usize = 32;

pub struct Step<'a> {
    pub lane: usize,
    pub id: StepId,
    pub seq: u64,
    pub requests: Vec<&'a TracedRequest>,
    pub calls: Vec<&'a TracedCall>,
    /// It is a finding's first evidence, so it starts open.
    pub decides: bool,
    pub shown: bool,
}

impl Step<'_> {
    pub fn failed(&self) -> bool {
        self.calls.iter().any(|call| has_failed(call)) || self.requests.iter().any(|request| request.failure.is_some())
    }

    pub fn edits(&self) -> bool {
        self.calls.iter().any(|call| !call.changed_code.is_empty())
    }
}

pub fn is_failure(state: CheckState) -> bool {
    matches!(state, CheckState::Failed | CheckState::Killed)
}

/// A pipe can hide a check's failure from its call.
pub fn has_failed(call: &TracedCall) -> bool {
    call.failure.is_some() || call.checks.iter().any(|check| is_failure(check.state))
}

/// `None` for the root's lane.
pub fn subagent_name(report: &Report, lane: usize) -> Option<String> {
    let subagent = report.subagents.get(lane.checked_sub(1)?)?;
    Some(one_line(subagent.label.as_ref().unwrap_or(&subagent.id)))
}

pub fn message_anchor(seq: u64) -> String {
    format!("message-{seq}")
}

pub fn is_next(before: StepId, after: StepId) -> bool {
    (after.turn, after.step) == (before.turn, before.step.saturating_add(1))
        || (after.turn, after.step) == (before.turn.saturating_add(1), 1)
}

pub fn anchor(lane: usize, seq: u64) -> String {
    format!("e{lane}-{seq}")
}

pub struct Steps<'a> {
    report: &'a Report,
    trace: &'a Trace,
    /// By lane, and then by seq.
    pub all: Vec<Step<'a>>,
    /// By lane, turn and step.
    by_number: HashMap<(usize, u32, u32), usize>,
}

impl<'a> Steps<'a> {
    fn of(report: &'a Report, trace: &'a Trace) -> Self {
        let mut all = Vec::new();
        for (lane, traced) in trace.lanes.iter().enumerate() {
            let empty =
                |id, seq| Step { lane, id, seq, requests: Vec::new(), calls: Vec::new(), decides: false, shown: false };
            let mut own: Vec<_> = traced.steps.iter().map(|(id, at)| empty(*id, at.seq)).collect();
            own.sort_by_key(|step| step.seq);
            let place = |own: &[Step], seq, id| {
                own.partition_point(|step| step.seq <= seq).checked_sub(1).filter(|at| own[*at].id == id)
            };
            for request in &traced.requests {
                if let Some(at) = place(&own, request.at.seq, request.step) {
                    own[at].requests.push(request);
                }
            }
            for call in &traced.calls {
                if let Some(at) = place(&own, call.at.seq, call.step) {
                    own[at].calls.push(call);
                }
            }
            all.append(&mut own);
        }
        let numbers = all.iter().map(|step| (step.lane, step.id.turn, step.id.step));
        let by_number = numbers.zip(0..).collect();
        Self { report, trace, all, by_number }
    }

    pub fn choose(report: &'a Report, review: &Review, trace: &'a Trace, marks: &Marks, charts: &[Chart]) -> Self {
        let mut steps = Self::of(report, trace);
        let mut room = MAX_SHOWN_ROWS;
        for at in steps.by_importance(review, marks, charts) {
            let Some(step) = steps.all.get_mut(at).filter(|step| !step.shown) else { continue };
            if let Some(left) = room.checked_sub(1 + step.calls.len()) {
                (step.shown, room) = (true, left);
            }
        }
        for finding in report.verdict.findings.iter().take(MAX_ROWS) {
            if let Some(at) = Links::of_finding(finding, report).all().next().and_then(|at| steps.holding(at)) {
                steps.all[at].decides = true;
            }
        }
        steps
    }

    /// What the page links to, then the turning points, the evidence's neighbours, prompts and answers, failures, edits, and both ends of the run.
    fn by_importance(&self, review: &Review, marks: &Marks, charts: &[Chart]) -> Vec<usize> {
        let (report, count) = (self.report, self.all.len());
        let findings =
            report.verdict.findings.iter().take(MAX_ROWS).flat_map(|one| Links::of_finding(one, report).all());
        let evidence = findings.chain(&report.overview.sent_back_at).chain(marks.calls());
        let evidence: Vec<_> = evidence.filter_map(|at| self.holding(at)).collect();
        let signals = report.signals.iter().take(MAX_ROWS).flat_map(|signal| Links::of_signal(signal, report).all());
        let files =
            review.changes.iter().flat_map(|changes| &changes.rows).take(MAX_ROWS).filter_map(|row| row.at.as_ref());
        let contexts = charts.iter().map(|chart| chart.context);
        let context = contexts
            .flat_map(|context| context.at.iter().chain(context.largest_results.iter().flat_map(|result| &result.at)));
        let latest = |is_wanted: &dyn Fn(usize) -> bool| {
            Vec::from_iter((0..count).rev().filter(|at| is_wanted(*at)).take(MAX_OF_A_KIND))
        };
        let starts_turn = |at: usize| self.all.get(at).is_none_or(|step| step.id.step <= 1);

        let mut order = evidence.clone();
        order.extend(context.chain(signals).chain(files).filter_map(|at| self.holding(at)));
        order.extend([0, count.saturating_sub(1)]);
        order.extend(report.turning_points.iter().filter_map(|point| self.holding(&point.at)));
        order
            .extend(charts.iter().flat_map(|chart| chart.named_steps().filter_map(|id| self.numbered(chart.lane, id))));
        order.extend(evidence.iter().take(MAX_OF_A_KIND).flat_map(|at| [at.saturating_sub(1), at + 1]));
        order.extend(latest(&|at| starts_turn(at) || starts_turn(at + 1)));
        order.extend(latest(&|at| self.all[at].failed()));
        order.extend(latest(&|at| self.all[at].edits()));
        order.extend((0..count).flat_map(|at| [count - 1 - at, at]));
        order
    }

    fn numbered(&self, lane: usize, id: StepId) -> Option<usize> {
        self.by_number.get(&(lane, id.turn, id.step)).copied()
    }

    pub fn holding(&self, at: &At) -> Option<usize> {
        let lane = self.trace.lanes.iter().position(|lane| lane.session == at.session)?;
        let index = self
            .all
            .partition_point(|step| (step.lane, step.seq) <= (lane, at.seq))
            .checked_sub(1)
            .filter(|index| self.all[*index].lane == lane)?;
        // In a trimmed list, the step before a gap does not hold what lies in the gap.
        let is_listed = !self.trace.partial
            || self.report.events_truncated.is_none()
            || self.report.events.binary_search_by_key(&at.seq, |event| event.seq).is_ok()
            || self.all[index].calls.iter().any(|call| call.at.seq == at.seq);
        is_listed.then_some(index)
    }

    /// The id of the call or step that shows an event, and a label for the link.
    pub fn find(&self, at: &At) -> Option<(String, String)> {
        let step = Some(&self.all[self.holding(at)?]).filter(|step| step.shown)?;
        let has_own_place = step.calls.iter().any(|call| call.at.seq == at.seq);
        let label = match subagent_name(self.report, step.lane) {
            Some(name) => format!("↳ {} {}", ellipsized(&name, LINKED_NAME_CHARS), step_name(step.id)),
            None => step_name(step.id),
        };
        Some((anchor(step.lane, if has_own_place { at.seq } else { step.seq }), label))
    }

    /// The link to a step, if it is shown.
    pub fn href_of(&self, lane: usize, id: StepId) -> Option<String> {
        let step = &self.all[self.numbered(lane, id)?];
        step.shown.then(|| format!("#{}", anchor(lane, step.seq)))
    }
}
