//! One session's rows, in order. A file can hold a lane for the session and one for each subagent.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::results::ToolResult;
use super::row::{Input, Interruption, Origin, Response};
use super::tools::{Call, Purpose};
use crate::model::{AbortCause, Denial, EndReason, Failure, Header, Route, Time, TurnEnding, Unrecorded, Usage, path};
use crate::source::transcript::{LastAnswer, Transcript};

const NO_EXIT_CODE: Unrecorded =
    Unrecorded { what: "the exit code of some failed commands, which is shown as 1", decides: false };

pub struct Lane {
    pub transcript: Transcript,
    /// In a stream only a `result` row ends a turn.
    waits_for_outcome: bool,
    response_id: Option<u64>,
    billed_responses: HashSet<u64>,
    /// False while a response goes on whose earlier rows were billed with another step.
    is_billed: bool,
    advisors: Vec<(Arc<str>, Usage)>,
    /// How the turn ends, unless more of it comes.
    stop: Option<TurnEnding>,
    /// A Stop hook has just refused to let the turn end.
    is_held_open: bool,
    /// The last result was a person's no to a plan or an edit.
    was_declined: bool,
    open_calls: HashMap<String, Purpose>,
    copied_calls: HashSet<String>,
    /// The shell keeps its folder from call to call.
    cwd: Option<String>,
}

impl Lane {
    pub fn new(header: Header, waits_for_outcome: bool) -> Self {
        Self {
            cwd: header.cwd.clone(),
            transcript: Transcript::new(header),
            waits_for_outcome,
            response_id: None,
            billed_responses: HashSet::new(),
            is_billed: true,
            advisors: Vec::new(),
            stop: None,
            is_held_open: false,
            was_declined: false,
            open_calls: HashMap::new(),
            copied_calls: HashSet::new(),
        }
    }

    fn bill_advisors(&mut self) {
        self.advisors.drain(..).for_each(|(model, usage)| self.transcript.bill(model, usage));
    }

    fn end_if_stopped(&mut self) {
        self.bill_advisors();
        if let Some(ending) = self.stop.take() {
            self.transcript.end_turn(None, ending);
        }
    }

    pub fn end_turn(&mut self, time: Time, ending: TurnEnding) {
        self.stop = None;
        self.transcript.end_turn(Some(time), ending);
    }

    /// The host says that the turn is over. An ending that an earlier row gave is more exact.
    pub fn close_turn(&mut self, time: Time, otherwise: TurnEnding) {
        let ending = self.stop.take().unwrap_or(otherwise);
        self.end_turn(time, ending);
    }

    /// They run only when the model has finished.
    pub fn after_stop_hooks(&mut self, time: Time) {
        if !self.is_held_open {
            self.close_turn(time, EndReason::Completed.into());
        }
    }

    pub fn see_stop_hook(&mut self) {
        if self.transcript.has_answered() && !self.waits_for_outcome {
            self.stop.get_or_insert(EndReason::Completed.into());
        }
    }

    fn end_badly(&mut self, time: Time, ending: TurnEnding) {
        if self.waits_for_outcome {
            self.stop = Some(ending);
        } else {
            self.end_turn(time, ending);
        }
    }

    pub fn fail(&mut self, time: Time, failure: Failure) {
        self.end_if_stopped();
        self.end_badly(time, TurnEnding::failed(failure));
    }

    /// Saying no to a plan or an edit stops the turn in the same words as the escape key.
    pub fn interrupt(&mut self, time: Time, interruption: Interruption) {
        if self.was_declined && interruption == Interruption::AtCall {
            self.end_turn(time, EndReason::Completed.into());
        } else {
            self.end_badly(time, TurnEnding::aborted_by(AbortCause::User));
        }
    }

    pub fn input(&mut self, time: Time, Input { text, origin, .. }: Input) {
        let ran_out = self.stop.as_ref().is_some_and(|ending| ending.reason == EndReason::MaxTokens);
        if origin == Origin::StopHook || (origin == Origin::Meta && ran_out) {
            (self.stop, self.is_held_open) = (None, origin == Origin::StopHook);
            return self.transcript.go_on(time, text);
        }
        self.end_if_stopped();
        if origin == Origin::Person && self.transcript.has_answered() {
            self.transcript.end_turn(None, EndReason::Completed.into());
        }
        self.transcript.input(time, text, origin == Origin::Person);
    }

    /// A response that counts in another session, with the prompt before it and its results.
    pub fn skip(&mut self, response: Response) {
        self.transcript.forget_inputs();
        self.copied_calls.extend(response.calls.into_iter().map(|call| call.started.id));
    }

    pub fn respond(&mut self, time: Time, cwd: Option<String>, response: Response) {
        let is_new = response.id.is_none() || response.id != self.response_id;
        if is_new {
            self.end_if_stopped();
            self.is_billed = response.id.is_none_or(|id| self.billed_responses.insert(id));
            self.cwd = cwd.or(self.cwd.take());
        }
        (self.response_id, self.is_held_open, self.was_declined) = (response.id, false, false);
        if !self.waits_for_outcome
            && let Some(reason) = response.stop
        {
            self.stop = Some(reason.into());
        }
        let message = self.transcript.respond(time, is_new);
        message.route = response.model.map(|model| Route { provider: "anthropic".into(), model });
        message.content.extend(response.content);
        // The output grows from row to row.
        let has_grown = |usage: &Usage| message.usage.is_none_or(|earlier| usage.output >= earlier.output);
        if self.is_billed && response.usage.as_ref().is_some_and(has_grown) {
            (message.usage, self.advisors) = (response.usage, response.advisors);
        }
        for Call { mut started, purpose } in response.calls {
            started.workdir = self.cwd.clone();
            self.open_calls.insert(started.id.clone(), purpose);
            self.transcript.call(time, started);
        }
    }

    /// Reads the result and gives its call's purpose, unless the call was a copy. `cwd` is the folder after the call.
    pub fn read_result(&mut self, result: &mut ToolResult, cwd: Option<&str>) -> Option<Purpose> {
        let purpose = match self.open_calls.remove(&result.ended.id) {
            None if self.copied_calls.contains(&result.ended.id) => return None,
            purpose => purpose.unwrap_or_default(),
        };
        if !result.read_as(&purpose) {
            self.transcript.lack(NO_EXIT_CODE);
        }
        self.was_declined |= purpose == Purpose::Proposal && result.ended.denial == Some(Denial::Declined);
        if let Purpose::Command { enters, .. } = &purpose {
            // An earlier call of the same response may have moved the shell.
            result.ended.cwd = self.cwd.clone();
            self.cwd = cwd.map(str::to_owned).or_else(|| self.folder_after(enters, result));
        }
        Some(purpose)
    }

    /// A stream's rows name no folder. The shell stays where a command that succeeded has left it, unless it is reset.
    fn folder_after(&self, enters: &[String], result: &ToolResult) -> Option<String> {
        let last_line = result.ended.content.text.kept.lines().next_back().unwrap_or_default();
        if let Some(reset_to) = last_line.strip_prefix("Shell cwd was reset to ") {
            return Some(reset_to.to_owned());
        }
        let lasting = if result.ended.process.exit_code == Some(0) { enters } else { &[] };
        Some(lasting.iter().fold(self.cwd.clone()?, |folder, entered| path::resolve(&folder, entered)))
    }

    pub fn stop_after_results(&mut self) {
        self.stop = Some(EndReason::Completed.into());
    }

    /// `ended_from_outside` is what a subagent's parent knows of its end.
    pub fn finish(&mut self, last_answer: LastAnswer, ended_from_outside: Option<TurnEnding>) {
        self.bill_advisors();
        if self.waits_for_outcome {
            return self.transcript.finish(LastAnswer::LeavesTurnOpen);
        }
        if self.was_declined {
            self.stop_after_results();
        }
        self.end_if_stopped();
        if self.transcript.is_working()
            && let Some(ending) = ended_from_outside
        {
            self.transcript.take_inputs(self.transcript.latest());
            self.transcript.end_turn(None, ending);
        }
        self.transcript.finish(last_answer);
    }
}
