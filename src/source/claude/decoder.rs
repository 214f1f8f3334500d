//! Sorts rows into lanes, leaves out the copies, and carries news from one lane to another.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::files::is_uuid;
use super::lane::Lane;
use super::results::ToolResult;
use super::row::{Notice, Response, Row, Said, Subagent, Total};
use super::tools::Purpose;
use crate::model::{AbortCause, Body, EndReason, Header, JobEnded, Process, Time, TurnEnding, Unrecorded, Usage};
use crate::source::Emit;
use crate::source::transcript::LastAnswer;

/// Before this, the last response of a turn seldom has a stop reason.
const RECORDS_TURN_ENDS_SINCE: [u32; 3] = [2, 1, 60];
const BACKGROUND_WORK: Unrecorded =
    Unrecorded { what: "what a subagent did after it went to the background", decides: true };

#[derive(Default)]
pub struct Decoder {
    /// The session that the file is named after. A resumed one may begin with copies of another's rows.
    own_id: Option<String>,
    /// The subagents with a file of their own, which has more than what their parent relays.
    filed_agents: HashSet<String>,
    lanes: Vec<Lane>,
    root: Header,
    /// By the subagent's name: its id, or else that of the call or the row that began it.
    lane_of_agent: HashMap<String, usize>,
    lane_of_row: HashMap<u64, usize>,
    lane_of_response: foldhash::HashMap<u64, usize>,
    seen_rows: foldhash::HashSet<u64>,
    /// By the id of the call that started each.
    delegations: HashMap<String, Delegation>,
    agent_of_call: HashMap<String, String>,
    relayed_agents: HashSet<String>,
    /// By the subagent's name, with the time at which its parent heard of it.
    agent_endings: HashMap<String, (Time, TurnEnding)>,
    /// A subagent's job may be reported in its parent's file, which is read first.
    job_endings: HashMap<String, Process>,
    lane_of_job: HashMap<String, usize>,
    clock: Time,
    version: Option<String>,
    title: Option<String>,
    model: Arc<str>,
    reported_total: Usage,
}

struct Delegation {
    lane: usize,
    is_read_only: bool,
    is_in_background: bool,
    description: Option<String>,
}

/// For a file whose first message is this row. A subagent's own file names its session.
pub fn root_header(row: &Row, own_id: Option<String>) -> Header {
    let header = Header { created_at: row.time, cwd: row.cwd.clone(), ..Header::default() };
    match &row.subagent {
        Some(Subagent { id: Some(agent), started_by: None, .. }) if own_id.is_none() => {
            Header { id: session_name(agent), parent: row.session.clone(), is_subagent: true, ..header }
        }
        _ => Header { id: own_id.or(row.session.clone()).unwrap_or_default(), ..header },
    }
}

fn session_name(agent: &str) -> String {
    format!("agent-{agent}")
}

impl Decoder {
    pub fn new(own_id: Option<String>, filed_agents: HashSet<String>, first_time: Option<Time>) -> Self {
        Self { own_id, filed_agents, clock: first_time.unwrap_or_default(), ..Self::default() }
    }

    pub fn has_session(&self) -> bool {
        !self.lanes.is_empty()
    }

    /// A row of another log. If this one has it too, it is a copy.
    pub fn leave_out(&mut self, row: &Row) {
        self.seen_rows.extend(row.uuid);
    }

    pub fn take(&mut self, mut row: Row, emit: Emit) {
        if let Said::Title(title) = &mut row.said {
            self.title = Some(std::mem::take(title));
        }
        let can_be_placed = row.said.is_message() || self.has_session();
        if !can_be_placed || self.is_left_out(&row) {
            return;
        }
        // Older streams have no times, and their order must outlast the sorting of calls from several lanes.
        self.clock = row.time.unwrap_or(self.clock + Time::from(row.is_streamed));
        let index = self.lane(&row, emit);
        self.version = row.version.take().or(self.version.take());
        self.interpret(index, row);
        self.lanes[index].transcript.flush(index, emit);
    }

    fn is_left_out(&mut self, row: &Row) -> bool {
        let is_filed = |agent: &Subagent| agent.id.as_ref().is_some_and(|id| self.filed_agents.contains(id));
        if row.subagent.as_ref().is_some_and(|agent| agent.is_relayed && is_filed(agent)) {
            return true;
        }
        let names_other_session = |(id, own): (&str, &str)| id != own && is_uuid(id);
        let is_resumed_history = !self.has_session()
            && !row.is_streamed
            && row.session.as_deref().zip(self.own_id.as_deref()).is_some_and(names_other_session);
        // A response that is marked goes on to its lane, which drops the unmarked rows that belong to it.
        let is_marked = row.is_copy && !(self.has_session() && matches!(row.said, Said::Response(_)));
        is_resumed_history || is_marked || row.uuid.is_some_and(|uuid| !self.seen_rows.insert(uuid))
    }

    fn lane(&mut self, row: &Row, emit: Emit) -> usize {
        if !self.has_session() {
            self.root = root_header(row, self.own_id.clone());
            self.lanes.push(Lane::new(self.root.clone(), row.is_streamed));
            self.lanes[0].transcript.flush(0, emit);
            self.lane_of_agent.extend(self.root.id.strip_prefix("agent-").map(|agent| (agent.to_owned(), 0)));
        }
        let Some(subagent) = &row.subagent else { return 0 };
        let by_call = subagent.started_by.as_ref().map(|call| self.agent_of_call.get(call).unwrap_or(call));
        let name = subagent.id.as_ref().or(by_call).cloned();
        let is_linked_by_rows = name.is_none();
        let known = match &name {
            Some(name) => self.lane_of_agent.get(name),
            None => subagent.parent_row.and_then(|parent| self.lane_of_row.get(&parent)),
        };
        let index = match known {
            Some(index) => *index,
            None if row.said.is_message() => {
                let name = name.unwrap_or_else(|| format!("{:016x}", row.uuid.unwrap_or_default()));
                self.add_lane(name, row, subagent)
            }
            None => return 0,
        };
        if is_linked_by_rows {
            self.lane_of_row.extend(row.uuid.map(|uuid| (uuid, index)));
        }
        index
    }

    fn add_lane(&mut self, name: String, row: &Row, subagent: &Subagent) -> usize {
        let header = Header {
            id: session_name(&name),
            parent: Some(self.root.id.clone()),
            is_subagent: true,
            created_at: Some(self.clock),
            cwd: row.cwd.clone().or(self.root.cwd.clone()),
            ..Header::default()
        };
        self.lanes.push(Lane::new(header, false));
        self.agent_of_call.extend(subagent.started_by.clone().map(|call| (call, name.clone())));
        if subagent.is_relayed {
            self.relayed_agents.insert(name.clone());
        }
        self.lane_of_agent.insert(name, self.lanes.len() - 1);
        self.lanes.len() - 1
    }

    fn interpret(&mut self, index: usize, row: Row) {
        let (time, lane) = (self.clock, &mut self.lanes[index]);
        match row.said {
            Said::Response(response) => self.respond(index, *response, row.is_copy, row.cwd),
            Said::Results { results, ends_turn, interruption } => {
                let relayed = row.subagent.is_some_and(|subagent| subagent.is_relayed);
                // A relayed row has the folder of the parent's shell.
                let cwd = if relayed { None } else { row.cwd.as_deref() };
                results.into_iter().for_each(|result| self.take_result(index, result, cwd));
                if ends_turn {
                    self.lanes[index].stop_after_results();
                }
                interruption.into_iter().for_each(|interruption| self.lanes[index].interrupt(time, interruption));
            }
            Said::Input(mut input) => {
                let notices = std::mem::take(&mut input.notices);
                lane.input(time, input);
                notices.into_iter().for_each(|notice| self.take_notice(notice));
            }
            Said::Interrupted(interruption) => lane.interrupt(time, interruption),
            Said::Error(failure) => lane.fail(time, failure),
            Said::Retry(failure) => lane.transcript.fail_attempt(time, failure),
            Said::TaskStarted { task, call } => _ = self.agent_of_call.entry(call).or_insert(task),
            Said::TaskEnded(notice) => self.take_notice(notice),
            Said::Compacted => lane.transcript.add(time, "compaction/summary", Body::Compaction(None)),
            Said::StopHookSeen => {
                lane.see_stop_hook();
                lane.transcript.note(row.type_name, Body::LogOnly);
            }
            Said::StopHooksRan => lane.after_stop_hooks(time),
            Said::TurnOver => lane.close_turn(time, EndReason::Completed.into()),
            // A stream leaves out the prompt. It has this row again before each turn that a notice starts.
            Said::Init { model } if self.model.is_empty() => {
                self.model = model;
                lane.transcript.input(time, String::new(), true);
                lane.transcript.take_inputs(time);
            }
            Said::Outcome { ending, total } => {
                lane.close_turn(time, ending);
                self.reported_total = match total {
                    Total::SinceLastResult(usage) => self.reported_total + usage,
                    Total::SinceStart(usage) => usage,
                };
            }
            Said::Init { .. } | Said::Title(_) | Said::Bookkeeping => {
                lane.transcript.note(row.type_name, Body::LogOnly)
            }
            Said::Unknown => lane.transcript.note(row.type_name, Body::Unknown),
        }
    }

    /// A side question, and a subagent that forks, replay their parent's responses.
    fn respond(&mut self, index: usize, response: Response, is_copy: bool, cwd: Option<String>) {
        let owner = response.fingerprint.map_or(index, |row| *self.lane_of_response.entry(row).or_insert(index));
        if is_copy || owner != index {
            self.lanes[index].skip(response);
        } else {
            self.lanes[index].respond(self.clock, cwd, response);
        }
    }

    fn take_result(&mut self, index: usize, mut result: ToolResult, cwd: Option<&str>) {
        let Some(purpose) = self.lanes[index].read_result(&mut result, cwd) else { return };
        let (call, has_returned) = (result.ended.id.clone(), result.has_returned);
        let is_error = result.ended.is_error;
        // A resumption that is refused leaves the subagent as it was.
        if let (Purpose::Resumption { agent }, false) = (&purpose, is_error) {
            self.take_return(agent.clone(), is_error, has_returned);
        }
        if let Purpose::Delegation { is_read_only, description } = purpose {
            let agent = self.agent_of_call.get(&call).map(String::as_str).or(result.ended.subagent.as_deref());
            let agent = agent.map(str::to_owned);
            result.ended.subagent = agent.as_deref().map(|agent| session_name(agent).into());
            self.agent_of_call.insert(call.clone(), agent.unwrap_or(call.clone()));
            let is_read_only = is_read_only || result.only_read;
            self.delegations.insert(
                call.clone(),
                Delegation { lane: index, is_read_only, is_in_background: !has_returned, description },
            );
        }
        if let Some(job) = &result.ended.process.background_job {
            self.lane_of_job.insert(job.to_string(), index);
        }
        self.lanes[index].transcript.result(self.clock, result.ended);
        if self.delegations.contains_key(&call)
            && let Some(agent) = self.agent_of_call.get(&call)
        {
            self.take_return(agent.clone(), is_error, has_returned);
        }
    }

    fn take_return(&mut self, agent: String, is_error: bool, has_returned: bool) {
        if is_error {
            self.end_agent(agent, TurnEnding::aborted_by(AbortCause::Parent));
        } else if has_returned {
            self.end_agent(agent, EndReason::Completed.into());
        }
    }

    fn take_notice(&mut self, notice: Notice) {
        let status = notice.process();
        if !status.has_ended() {
            return;
        }
        if let Some(index) = self.lane_of_job.remove(&notice.task) {
            return self.lanes[index].transcript.end_job(JobEnded { id: notice.task.into(), status, output: None });
        }
        let ending = match notice.status.as_str() {
            "completed" => EndReason::Completed.into(),
            "failed" => EndReason::Error.into(),
            _ => TurnEnding::aborted_by(AbortCause::Parent),
        };
        self.job_endings.insert(notice.task.clone(), status);
        self.end_agent(notice.task, ending);
    }

    fn end_agent(&mut self, agent: String, ending: TurnEnding) {
        self.agent_endings.insert(agent, (self.clock, ending));
    }

    pub fn finish(mut self, emit: Emit) {
        self.report_late_news();
        let mut endings = vec![None; self.lanes.len()];
        for (agent, (time, ending)) in self.agent_endings.drain() {
            // A subagent can be given more work after it has returned.
            let lane = self.lane_of_agent.get(&agent).filter(|lane| self.lanes[**lane].transcript.latest() <= time);
            lane.into_iter().for_each(|lane| endings[*lane] = Some(ending.clone()));
        }
        let of_root = if self.root.is_subagent { LastAnswer::EndsTurn } else { last_answer(self.version.as_deref()) };
        for (index, (lane, ending)) in self.lanes.iter_mut().zip(endings).enumerate() {
            lane.finish(if index == 0 { of_root } else { LastAnswer::EndsTurn }, ending);
        }
        // A stream's own rows have only the first tokens of each response.
        let billed = self.lanes.iter().map(|lane| lane.transcript.billed()).sum();
        if let Some(root) = self.lanes.first_mut() {
            root.transcript.bill(self.model, self.reported_total.beyond(billed));
            self.title.into_iter().for_each(|title| root.transcript.note("session/title", Body::Title(title.into())));
        }
        self.lanes.iter_mut().enumerate().for_each(|(index, lane)| lane.transcript.flush(index, emit));
    }

    fn report_late_news(&mut self) {
        let mut jobs: Vec<_> = self.lane_of_job.drain().collect();
        jobs.sort();
        for (job, index) in jobs {
            if let Some(status) = self.job_endings.remove(&job) {
                self.lanes[index].transcript.end_job(JobEnded { id: job.into(), status, output: None });
            }
        }
        let mut delegations: Vec<_> = self.delegations.drain().collect();
        delegations.sort_by(|a, b| a.0.cmp(&b.0));
        for (call_id, delegation) in delegations {
            let Some(agent) = self.agent_of_call.get(&call_id) else { continue };
            if let Some((lane, description)) = self.lane_of_agent.get(agent).zip(delegation.description) {
                self.lanes[*lane].transcript.note("subagent/descriptor", Body::Label(description.into()));
            }
            let has_returned = self.agent_endings.get(agent).is_some_and(|(_, ending)| ending.completed());
            let transcript = &mut self.lanes[delegation.lane].transcript;
            if delegation.is_read_only && has_returned {
                transcript.note("subagent/returned", Body::ReadOnlySubagentReturned { call_id });
            } else if delegation.is_in_background && self.relayed_agents.contains(agent) {
                // Its rows stop where the relaying did, which does not show that it was cut off.
                transcript.lack(BACKGROUND_WORK);
                self.agent_endings.entry(agent.clone()).or_insert((Time::MAX, EndReason::Completed.into()));
            }
        }
    }
}

fn last_answer(version: Option<&str>) -> LastAnswer {
    let numbers = version.map(|version| version.split(['.', '-']).map_while(|number| number.parse::<u32>().ok()));
    let is_older = numbers.is_some_and(|numbers| numbers.lt(RECORDS_TURN_ENDS_SINCE));
    if is_older { LastAnswer::EndsTurn } else { LastAnswer::MayEndTurn }
}
