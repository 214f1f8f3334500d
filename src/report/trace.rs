//! Every request and call of a run on a time axis, for the outputs that draw or export it. It is never stored.

use std::collections::{HashMap, HashSet};

use super::{EventDetail, Report, ResultStatus};
use crate::analysis::{At, Context};
use crate::flight::CacheMiss;
use crate::model::{
    Attempt, CallResult, CheckType, Counts, FailureCode, Finish, Millis, Session, Stamp, StepId, Time, ToolCall, Usage,
};
use crate::options::ArgsMode;
use crate::records::{Check, CheckState, Effect, state_of};
use crate::redact::{HIDDEN, Redacted, Redactor};
use crate::rules::Facts;

const PREVIEW_CHARS: usize = 200;
const TYPED_CHARS: usize = 500;

/// The root's lane comes first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    pub lanes: Vec<Lane>,
    /// Made from a stored report's events, which may be trimmed and have nothing of subagents.
    pub partial: bool,
    /// A person branched the root from another session.
    pub is_branch: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lane {
    pub session: Redacted,
    pub task: Option<Redacted>,
    pub answer: Option<Redacted>,
    pub context: Option<Context>,
    pub steps: Vec<(StepId, Stamp)>,
    pub requests: Vec<TracedRequest>,
    pub calls: Vec<TracedCall>,
    pub compactions: Vec<(Stamp, Option<Usage>)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TracedRequest {
    pub at: Stamp,
    pub end: Time,
    pub step: StepId,
    pub is_retry: bool,
    pub provider: Redacted,
    pub model: Redacted,
    pub usage: Option<Usage>,
    pub failure: Option<FailureCode>,
    pub cache_miss: Option<CacheMiss>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TracedCall {
    pub at: Stamp,
    /// `None` if no result came.
    pub end: Option<Time>,
    pub step: StepId,
    pub id: Redacted,
    pub tool: Redacted,
    pub nested: bool,
    /// How it failed, in a word or two.
    pub failure: Option<String>,
    pub preview: Redacted,
    pub excerpt: Option<Redacted>,
    pub checks: Vec<TracedCheck>,
    pub changed_code: Vec<Redacted>,
    /// A stored report has neither its arguments nor its result.
    pub is_outline: bool,
}

/// One attempt at a check, of the several that a command line can hold.
#[derive(Clone, Debug, PartialEq)]
pub struct TracedCheck {
    pub typed: Redacted,
    pub check_type: CheckType,
    pub state: CheckState,
    pub counts: Option<Counts>,
}

impl TracedCheck {
    fn of(attempt: &Attempt, redactor: &Redactor) -> Self {
        let is_hidden = redactor.args_mode() == ArgsMode::Hide;
        Self {
            typed: if is_hidden { HIDDEN.into() } else { redactor.preview(&attempt.typed, TYPED_CHARS) },
            check_type: attempt.check_type,
            state: state_of(attempt.outcome),
            counts: attempt.results.counts,
        }
    }

    /// The root's attempts that a stored report holds, by the seq of their call.
    fn stored(report: &Report) -> HashMap<u64, Vec<Self>> {
        let mut by_call: HashMap<_, Vec<_>> = HashMap::new();
        for check in &report.checks {
            let typed = check.typed.as_ref().unwrap_or(&check.command);
            for (at, state, counts) in own_attempts(check) {
                if at.session == report.session.id {
                    let attempt = Self { typed: typed.clone(), check_type: check.check_type, state, counts };
                    by_call.entry(at.seq).or_default().push(attempt);
                }
            }
        }
        by_call
    }
}

/// A report of release 0.1.0 has only a check's final state, which is that of its last call.
fn own_attempts(check: &Check) -> Vec<(&At, CheckState, Option<Counts>)> {
    if check.history.is_empty() {
        return Vec::from_iter(check.at.last().map(|at| (at, check.state, None)));
    }
    let own = check.history.iter().filter(|entry| matches!(entry.effect, Effect::Decided | Effect::NothingChanged));
    own.map(|entry| (&entry.at, entry.state, entry.counts)).collect()
}

fn failure(is_error: bool, denied: bool, killed: bool, exit_code: Option<i32>) -> Option<String> {
    match exit_code.filter(|code| *code != 0) {
        _ if denied => Some("denied".into()),
        _ if killed => Some("killed".into()),
        Some(code) => Some(format!("exit {code}")),
        None => is_error.then(|| "error".into()),
    }
}

pub(super) fn failure_of(call: &ToolCall) -> Option<String> {
    let CallResult { is_error, denial, process, .. } = call.result.as_ref()?;
    let killed = process.as_ref().is_some_and(|process| process.killed());
    failure(*is_error, denial.is_some(), killed, process.as_ref().and_then(|process| process.exit_code))
}

/// The files of code that each call changed.
pub(super) fn changed_code(facts: &Facts, redactor: &Redactor) -> HashMap<*const ToolCall, Vec<Redacted>> {
    let mut changed: HashMap<_, Vec<_>> = HashMap::new();
    for change in facts.ledger.edits.made.iter().filter(|edit| edit.is_code) {
        changed.entry(std::ptr::from_ref(change.call)).or_default().push(redactor.argument_path(&change.path));
    }
    changed
}

impl Lane {
    /// Adds what a stored report knows of the root's turning points, among them those that its events leave out.
    fn add_turning_points(&mut self, report: &Report, mut attempts: HashMap<u64, Vec<TracedCheck>>) {
        let mut steps: HashSet<_> = self.steps.iter().map(|(id, _)| (id.turn, id.step)).collect();
        for point in report.turning_points.iter().filter(|point| point.at.session == self.session) {
            if let Some(call) = self.calls.iter_mut().find(|call| call.at.seq == point.at.seq) {
                call.changed_code.clone_from(&point.changed);
                continue;
            }
            let (at, step) =
                (Stamp { seq: point.at.seq, time: point.time }, StepId { turn: point.turn, step: point.step });
            if steps.insert((step.turn, step.step)) {
                self.steps.push((step, at));
            }
            let checks = attempts.remove(&at.seq).unwrap_or_default();
            let subject = checks.first().map(|check| &check.typed).or(point.changed.first());
            self.calls.push(TracedCall {
                at,
                step,
                tool: point.tool.clone(),
                failure: point.failure.clone(),
                preview: subject.cloned().unwrap_or_default(),
                changed_code: point.changed.clone(),
                is_outline: true,
                checks,
                ..TracedCall::default()
            });
        }
        self.calls.sort_by_key(|call| call.at.seq);
    }
}

impl Trace {
    pub(super) fn of_run(facts: &Facts, redactor: &Redactor) -> Self {
        let changed = changed_code(facts, redactor);
        let lane = |session: &Session| {
            let mut names: HashMap<String, Redacted> = HashMap::new();
            let mut name = |name: &str| names.entry(name.to_owned()).or_insert_with(|| redactor.name(name)).clone();
            let requests =
                session.requests.iter().zip(CacheMiss::of_each(&session.requests)).map(|(request, cache_miss)| {
                    TracedRequest {
                        at: request.start,
                        end: request.ended_at.or(request.stream.last_at).unwrap_or_default().max(request.start.time),
                        step: request.step,
                        is_retry: request.attempt > 1,
                        provider: name(&request.prefix.route.provider),
                        model: name(&request.prefix.route.model),
                        usage: request.stream.usage,
                        failure: if let Some(Finish::Failed(failure)) = &request.stream.finish {
                            Some(failure.clone())
                        } else {
                            None
                        },
                        cache_miss,
                    }
                });
            let requests = requests.collect();
            let calls = session.calls.iter().map(|call| TracedCall {
                at: call.at,
                end: call.result.as_ref().map(|result| result.at.time.max(call.at.time)),
                step: call.step,
                id: redactor.name(&call.id),
                tool: name(&call.name),
                nested: call.nested,
                failure: failure_of(call),
                preview: if redactor.args_mode() == ArgsMode::Hide {
                    HIDDEN.into()
                } else {
                    redactor.preview(&call.preview, PREVIEW_CHARS)
                },
                excerpt: call
                    .result
                    .as_ref()
                    .and_then(|result| result.excerpt.as_deref())
                    .map(|excerpt| redactor.ending(excerpt)),
                checks: call
                    .shell
                    .iter()
                    .flat_map(|shell| &shell.checks)
                    .map(|attempt| TracedCheck::of(attempt, redactor))
                    .collect(),
                changed_code: changed.get(&std::ptr::from_ref(call)).cloned().unwrap_or_default(),
                is_outline: false,
            });
            Lane {
                session: redactor.name(&session.header.id),
                task: session.task.as_ref().map(|task| redactor.text(task)),
                answer: session.answer.as_ref().map(|answer| redactor.text(answer)),
                context: Context::of(session, redactor),
                steps: session.steps.iter().map(|step| (step.id, step.start)).collect(),
                compactions: session.compactions.iter().map(|compaction| (compaction.at, compaction.usage)).collect(),
                calls: calls.collect(),
                requests,
            }
        };
        let header = &facts.run.root.header;
        let is_branch = header.parent.is_some() && !header.is_subagent;
        Self { lanes: facts.run.sessions().map(lane).collect(), partial: false, is_branch }
    }

    /// With an outline of each turning point that the events leave out.
    pub fn of_stored(report: &Report) -> Self {
        let mut trace = Self::of_events(report);
        trace.lanes[0].add_turning_points(report, TracedCheck::stored(report));
        trace
    }

    pub fn of_events(report: &Report) -> Self {
        let mut lane = Lane { session: report.session.id.clone(), context: report.context.clone(), ..Lane::default() };
        let mut attempts = TracedCheck::stored(report);
        let misses: HashMap<_, _> = report
            .requests
            .iter()
            .filter_map(|request| Some(((Some(request.turn), Some(request.step)), request.billed_miss()?)))
            .collect();
        for event in &report.events {
            let at = Stamp { seq: event.seq, time: event.time };
            let step_of = |turn: &Option<u32>, step: &Option<u32>| StepId {
                turn: turn.unwrap_or_default(),
                step: step.unwrap_or_default(),
            };
            match &event.detail {
                EventDetail::StepStart { turn, step } => lane.steps.push((StepId { turn: *turn, step: *step }, at)),
                EventDetail::AssistantMessage { turn, step, provider, model, latency_ms, usage, .. } => {
                    lane.requests.push(TracedRequest {
                        at: Stamp {
                            time: at.time.saturating_sub(latency_ms.map_or(0, |Millis(span)| span as Time)),
                            ..at
                        },
                        end: at.time,
                        step: step_of(turn, step),
                        provider: provider.clone().unwrap_or_default(),
                        model: model.clone().unwrap_or_default(),
                        usage: *usage,
                        cache_miss: misses.get(&(*turn, *step)).copied(),
                        ..TracedRequest::default()
                    })
                }
                EventDetail::ToolCall { turn, step, call_id, tool, args_summary, .. } => {
                    lane.calls.push(TracedCall {
                        at,
                        step: step_of(turn, step),
                        id: call_id.clone(),
                        tool: tool.clone(),
                        preview: args_summary.clone(),
                        checks: attempts.remove(&at.seq).unwrap_or_default(),
                        ..TracedCall::default()
                    });
                }
                EventDetail::ToolResult { call_id, status, text, exit_code, signal, timed_out, denied, .. } => {
                    if let Some(call) =
                        lane.calls.iter_mut().rev().take(1000).find(|call| call.id == *call_id && call.end.is_none())
                    {
                        call.end = Some(at.time.max(call.at.time));
                        call.failure = failure(
                            *status == ResultStatus::Error,
                            *denied,
                            *timed_out || signal.is_some(),
                            *exit_code,
                        );
                        call.excerpt = (call.failure.is_some() || !call.checks.is_empty()).then(|| text.clone());
                    }
                }
                _ => {}
            }
        }
        let is_branch = report.session.parent_session.is_some() && report.session.delegation_depth.unwrap_or(0) == 0;
        Self { lanes: vec![lane], partial: true, is_branch }
    }
}
