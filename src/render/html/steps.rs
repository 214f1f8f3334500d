//! The list of steps, and the places in it that findings link to.

use std::collections::HashMap;

use maud::{Markup, html};

use super::{MAX_ROWS, Page};
use crate::analysis::At;
use crate::ledger::CheckState;
use crate::model::{Millis, StepId, duration, ellipsized, grouped, say, wire_name};
use crate::redact::printable;
use crate::report::{EventDetail, Report, Trace, TracedCall, TracedRequest};

/// In rows, one for a step and one for each call. This keeps the page small and quick.
const MAX_SHOWN_ROWS: usize = 1600;
const MAX_TEXT_CHARS: usize = 600;

struct Step<'a> {
    lane: usize,
    id: StepId,
    seq: u64,
    requests: Vec<&'a TracedRequest>,
    calls: Vec<&'a TracedCall>,
    /// A finding links to it, so it starts open.
    decides: bool,
    shown: bool,
}

impl Step<'_> {
    fn failed(&self) -> bool {
        self.calls.iter().any(|call| has_failed(call)) || self.requests.iter().any(|request| request.failure.is_some())
    }
}

/// A pipe can hide a check's failure from its call.
fn has_failed(call: &TracedCall) -> bool {
    call.failure.is_some()
        || call.checks.iter().any(|(_, state)| matches!(state, CheckState::Failed | CheckState::Killed))
}

/// By lane, and then by seq.
pub struct Steps<'a> {
    trace: &'a Trace,
    all: Vec<Step<'a>>,
}

impl<'a> Steps<'a> {
    /// Evidence first, then the latest failures, then both ends of the run.
    pub fn choose(report: &Report, trace: &'a Trace) -> Self {
        let mut steps = Self { trace, all: Vec::new() };
        for (lane, traced) in trace.lanes.iter().enumerate() {
            let first = steps.all.len();
            steps.all.extend(traced.steps.iter().map(|(id, at)| Step {
                lane,
                id: *id,
                seq: at.seq,
                requests: Vec::new(),
                calls: Vec::new(),
                decides: false,
                shown: false,
            }));
            let own = &mut steps.all[first..];
            own.sort_by_key(|step| step.seq);
            let place = |own: &[Step], seq, id| {
                own.partition_point(|step| step.seq <= seq).checked_sub(1).filter(|at| own[*at].id == id)
            };
            traced.requests.iter().for_each(|request| {
                place(own, request.at.seq, request.step).into_iter().for_each(|at| own[at].requests.push(request))
            });
            traced.calls.iter().for_each(|call| {
                place(own, call.at.seq, call.step).into_iter().for_each(|at| own[at].calls.push(call))
            });
        }
        let linked = |at: &[At]| at.iter().rev().take(4).filter_map(|at| steps.holding(at)).collect::<Vec<_>>();
        let deciding: Vec<_> =
            report.verdict.findings.iter().take(MAX_ROWS).flat_map(|finding| linked(&finding.at)).collect();
        let largest = report.context.iter().flat_map(|context| &context.largest_results).map(|result| &result.at);
        let others = report
            .checks
            .iter()
            .take(MAX_ROWS)
            .map(|check| &check.at)
            .chain(report.signals.iter().take(MAX_ROWS).map(|signal| &signal.at))
            .chain(largest);
        let (count, others) = (steps.all.len(), others.flat_map(|at| linked(at)).collect::<Vec<_>>());
        let failures: Vec<_> = (0..count).rev().filter(|at| steps.all[*at].failed()).take(MAX_SHOWN_ROWS / 4).collect();
        let mut room = MAX_SHOWN_ROWS;
        for at in
            deciding.iter().copied().chain(others).chain(failures).chain((0..count).flat_map(|at| [count - 1 - at, at]))
        {
            let step = &mut steps.all[at];
            if let Some(left) = room.checked_sub(1 + step.calls.len()).filter(|_| !step.shown) {
                (step.shown, room) = (true, left);
            }
        }
        deciding.into_iter().for_each(|at| steps.all[at].decides = true);
        steps
    }

    fn holding(&self, at: &At) -> Option<usize> {
        let lane = self.trace.lanes.iter().position(|lane| lane.session == at.session)?;
        let index = self
            .all
            .partition_point(|step| (step.lane, step.seq) <= (lane, at.seq))
            .checked_sub(1)
            .filter(|index| self.all[*index].lane == lane)?;
        // In a trimmed list, the step before a gap does not hold what lies in the gap.
        let is_listed = !self.trace.partial
            || index + 1 == self.all.len()
            || self.all[index].calls.iter().any(|call| call.at.seq == at.seq);
        is_listed.then_some(index)
    }

    /// The id of the call or step that shows an event, and a label for the link.
    pub fn find(&self, at: &At) -> Option<(String, String)> {
        let step = Some(&self.all[self.holding(at)?]).filter(|step| step.shown)?;
        let seq = if step.calls.iter().any(|call| call.at.seq == at.seq) { at.seq } else { step.seq };
        Some((
            anchor(step.lane, seq),
            format!("{}§{}.{}", if step.lane > 0 { "↳" } else { "" }, step.id.turn, step.id.step),
        ))
    }
}

fn anchor(lane: usize, seq: u64) -> String {
    format!("e{lane}-{seq}")
}

impl Page<'_> {
    pub(super) fn step_list(&self) -> Markup {
        let mut said: HashMap<(u32, u32), Vec<(&str, &str)>> = HashMap::new();
        for event in &self.report.events {
            let (turn, step, who, text): (_, _, _, &str) = match &event.detail {
                EventDetail::UserMessage { turn, step, text, .. } => (*turn, *step, self.say("Input", "输入"), text),
                EventDetail::AssistantMessage { turn, step, text, .. } => {
                    (*turn, *step, self.say("Agent", "Agent"), text)
                }
                _ => continue,
            };
            let texts = said.entry((turn.unwrap_or_default(), step.unwrap_or(1))).or_default();
            // The first input is the prompt; the host's own context follows it.
            if !text.is_empty() && texts.iter().all(|(earlier, _)| *earlier != who) {
                texts.push((who, text));
            }
        }
        let shown: Vec<_> = self.steps.all.iter().filter(|step| step.shown).collect();
        let (count, total) = (grouped(shown.len() as u64), grouped(self.report.totals.steps));
        html! {
            section #steps {
                h2 { (self.say("Steps", "步骤")) }
                @if shown.is_empty() { p.soft { (self.say("There are no steps to show.", "没有可显示的步骤。")) } } @else {
                    @if count != total {
                        p.soft { (say!(self.language, "{count} of {total} steps are shown: the evidence, the latest failures, and both ends of the run. The others are left out.", "显示了 {total} 步中的 {count} 步：证据、最近的失败以及运行的首尾，其余已省略。")) }
                    }
                    input #failures type="checkbox"; " " label for="failures" { (self.say("Only steps with a failure", "只看有失败的步骤")) }
                }
                @for of_lane in shown.chunk_by(|a, b| a.lane == b.lane) {
                    @if self.trace.lanes.len() > 1 { h3 { (self.lane_name(of_lane[0].lane)) } }
                    @for step in of_lane { (self.step(step, said.get(&(step.id.turn, step.id.step)).filter(|_| step.lane == 0).map_or(&[], Vec::as_slice))) }
                }
            }
        }
    }

    fn step(&self, step: &Step, said: &[(&str, &str)]) -> Markup {
        let first_call = step.calls.first().map(|call| format!("{} {}", call.tool, call.preview));
        let gist = first_call.or(said.last().map(|(_, text)| (*text).to_owned())).unwrap_or_default();
        html! {
            details.fail[step.failed()] #(anchor(step.lane, step.seq)) open[step.decides] {
                summary {
                    b { "§" (step.id.turn) "." (step.id.step) } " "
                    @if step.failed() { span.badge { "✗ " (self.say("failure", "有失败")) } " " }
                    (ellipsized(&printable(&gist), 100))
                    @if step.calls.len() > 1 { " " small { "+" (step.calls.len() - 1) } }
                }
                @for (who, text) in said { div.said { small { (who) } " " (ellipsized(&printable(text), MAX_TEXT_CHARS)) } }
                @for request in step.requests.iter().take(20) {
                    div.soft {
                        (printable(&request.model)) " · " (duration(Millis::between(request.at.time, request.end)))
                        @if let Some(usage) = request.usage { " · " (grouped(usage.sent())) " → " (grouped(usage.output)) " tokens" }
                        @if let Some(failure) = &request.failure {
                            " " span.badge.fail { "✗ " (printable(failure.code.as_deref().unwrap_or("error"))) @if let Some(status) = failure.status { " " (status) } }
                        }
                    }
                }
                @for call in &step.calls { (self.call(step.lane, call)) }
            }
        }
    }

    fn call(&self, lane: usize, call: &TracedCall) -> Markup {
        html! {
            div #(anchor(lane, call.at.seq)) {
                b { @if call.nested { "↳ " } (printable(&call.tool)) } " " code { (ellipsized(&printable(&call.preview), MAX_TEXT_CHARS)) } " "
                @if let Some(failure) = &call.failure { span.badge.fail { "✗ " (failure) } " " }
                @for (check_type, state) in &call.checks {
                    span.badge.pass[*state == CheckState::Passed].unknown[*state == CheckState::Unknown].fail[matches!(state, CheckState::Failed | CheckState::Killed)] { (check_type.name()) " " (wire_name(state)) } " "
                }
                small { (call.end.map_or(self.say("no result", "没有结果").into(), |end| duration(Millis::between(call.at.time, end)))) " · seq " (call.at.seq) }
                @if let Some(excerpt) = call.excerpt.as_ref().filter(|excerpt| !excerpt.trim().is_empty()) { pre { (ellipsized(printable(excerpt).trim(), 4000)) } }
            }
        }
    }
}
