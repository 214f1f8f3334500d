//! Gives turns, steps and seqs to agents whose logs have only messages.

use std::borrow::Cow;
use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::rows::{Item, Parse};
use super::{Emit, Log, Piece};
use crate::model::{
    AssistantMessage, Body, CallEnded, CallStarted, Content, EndReason, Event, Failure, Finish, Header, JobEnded,
    Stamp, StepId, Time, TurnEnding, Unrecorded, Usage, UserMessage,
};

const NO_STREAM: Unrecorded = Unrecorded { what: "stream chunks and first-token times", decides: false };
const END_ASSUMED: Unrecorded =
    Unrecorded { what: "the end of the last turn, which is taken to be its closing answer", decides: false };
const END_MISSING: Unrecorded = Unrecorded { what: "whether the last turn had ended", decides: true };

/// Gives each good row to `take`, and reports damage for session 0.
pub fn each_row<T: Send>(log: &Log, parse: Parse<T>, emit: Emit, mut take: impl FnMut(T, Emit)) -> io::Result<()> {
    log.file.rows(log.threads, parse, &mut |item| {
        match item {
            Item::Row(row) => take(row, emit),
            Item::Problem(problem) => emit(0, Piece::Problem(problem)),
            Item::TornTail => emit(0, Piece::TornTail),
        }
        ControlFlow::Continue(())
    })
}

/// What to make of a log that stops after an answer with no call, and does not say that the turn ended.
#[derive(Clone, Copy, PartialEq)]
pub enum LastAnswer {
    /// This log would not have said so.
    EndsTurn,
    /// It usually would have, so it may have been cut there.
    MayEndTurn,
    /// It always would have.
    LeavesTurnOpen,
}

/// One model response, which may be spread over several rows with its calls' results between them.
struct Response {
    began_at: Time,
    time: Time,
    failed_attempts: Vec<(Time, Failure)>,
    message: AssistantMessage,
    has_calls: bool,
    after: Vec<(Time, &'static str, Body)>,
}

#[derive(Default)]
pub struct Transcript {
    pieces: Vec<Piece>,
    seq: u64,
    now: Time,
    step: StepId,
    in_turn: bool,
    /// Inputs wait for an answer, since a local command starts no turn.
    inputs: Vec<(Time, UserMessage)>,
    /// The host has told the model to go on, so its last answer is not the last.
    owes_answer: bool,
    failed_attempts: Vec<(Time, Failure)>,
    response: Option<Response>,
    billed: Usage,
}

impl Transcript {
    pub fn new(header: Header) -> Self {
        let now = header.created_at.unwrap_or_default();
        Self { pieces: vec![Piece::Header(Box::new(header)), Piece::Unrecorded(NO_STREAM)], now, ..Self::default() }
    }

    pub fn flush(&mut self, session: usize, emit: Emit) {
        self.pieces.drain(..).for_each(|piece| emit(session, piece));
    }

    pub fn in_turn(&self) -> bool {
        self.in_turn
    }

    /// A turn is open, or a prompt waits for one.
    pub fn is_working(&self) -> bool {
        self.in_turn || self.inputs.iter().any(|(_, message)| message.from_person)
    }

    /// The tokens of all steps that are over.
    pub fn billed(&self) -> Usage {
        self.billed
    }

    pub fn lack(&mut self, unrecorded: Unrecorded) {
        self.pieces.push(Piece::Unrecorded(unrecorded));
    }

    fn emit(&mut self, time: Time, name: impl Into<Cow<'static, str>>, body: Body) {
        let at = Stamp { seq: self.seq, time };
        self.pieces.push(Piece::Event(Event { at, width: 1, type_name: name.into(), row_hash: self.seq, body }));
        (self.seq, self.now) = (self.seq + 1, time);
    }

    pub fn add(&mut self, time: Time, name: &'static str, body: Body) {
        match &mut self.response {
            Some(response) => response.after.push((time, name, body)),
            None => self.emit(time, name, body),
        }
    }

    pub fn call(&mut self, time: Time, call: CallStarted) {
        if let Some(response) = &mut self.response {
            response.has_calls |= !call.nested;
        }
        let name = if call.nested { "tool/code-dispatch-start" } else { "tool/call" };
        self.add(time, name, Body::CallStarted(Box::new(call)));
    }

    pub fn result(&mut self, time: Time, result: CallEnded) {
        let name = if result.nested { "tool/code-dispatch" } else { "tool/result" };
        self.add(time, name, Body::CallEnded(Box::new(result)));
    }

    pub fn end_job(&mut self, ended: JobEnded) {
        self.add(self.latest(), "job/settled", Body::JobEnded(Box::new(ended)));
    }

    pub fn bill(&mut self, model: Arc<str>, usage: Usage) {
        if usage != Usage::default() {
            self.billed = self.billed + usage;
            self.add(self.latest(), "usage/other", Body::Billed { model, usage });
        }
    }

    /// The time of the last thing that happened.
    pub fn latest(&self) -> Time {
        let of_response = |response: &Response| response.after.last().map_or(response.time, |(time, ..)| *time);
        self.response.as_ref().map_or(self.now, of_response)
    }

    /// A row that changes no figure. It takes the last known time, so that it does not lengthen the session.
    pub fn note(&mut self, name: impl Into<Cow<'static, str>>, body: Body) {
        self.emit(self.now, name, body);
    }

    pub fn input(&mut self, time: Time, text: String, from_person: bool) {
        let mut message = UserMessage::default();
        message.content.append_text(text);
        message.from_person = from_person && !message.sends_back();
        self.owes_answer |= message.sends_back();
        self.inputs.push((time, message));
    }

    /// An input with which the host keeps the turn going.
    pub fn go_on(&mut self, time: Time, text: String) {
        self.owes_answer = true;
        self.input(time, text, false);
    }

    /// The inputs that wait were answered in another session, and only copied to this one.
    pub fn forget_inputs(&mut self) {
        self.inputs.clear();
    }

    pub fn fail_attempt(&mut self, time: Time, failure: Failure) {
        self.failed_attempts.push((time, failure));
    }

    pub fn start_turn(&mut self, time: Time) {
        self.close_step();
        (self.step, self.in_turn) = (StepId { turn: self.step.turn + 1, step: 0 }, true);
        self.emit(time, "turn/start", Body::TurnStart { turn: self.step.turn });
    }

    pub fn take_inputs(&mut self, time: Time) {
        self.close_step();
        if !self.in_turn {
            self.start_turn(self.inputs.last().map_or(time, |(time, _)| *time));
        }
        for (time, message) in std::mem::take(&mut self.inputs) {
            self.emit(time.max(self.now), "user/message", Body::UserMessage(Box::new(message)));
        }
    }

    /// The response that a row at `time` belongs to: the open one, unless `is_new`.
    pub fn respond(&mut self, time: Time, is_new: bool) -> &mut AssistantMessage {
        if is_new || self.response.is_none() {
            self.take_inputs(time);
            self.owes_answer = false;
        }
        let response = self.response.get_or_insert_with(|| Response {
            began_at: self.now.min(time),
            time,
            failed_attempts: std::mem::take(&mut self.failed_attempts),
            message: AssistantMessage::default(),
            has_calls: false,
            after: Vec::new(),
        });
        if response.after.is_empty() {
            response.time = time;
        }
        &mut response.message
    }

    /// Takes the open response back if it only wrote the end of `summary`, and returns its tokens.
    pub fn withdraw_summary(&mut self, summary: &str) -> Option<Usage> {
        let wrote_it = |response: &mut Response| {
            let text = response.message.content.text.kept.trim();
            !response.has_calls && !text.is_empty() && summary.trim_end().ends_with(text)
        };
        let response = self.response.take_if(wrote_it)?;
        response.after.into_iter().for_each(|(time, name, body)| self.emit(time, name, body));
        response.message.usage
    }

    pub fn has_answered(&self) -> bool {
        let is_answer = |response: &Response| !response.has_calls && response.message.content.blocks.text > 0;
        !self.owes_answer && self.response.as_ref().is_some_and(is_answer)
    }

    fn open_step(&mut self, time: Time, failed_attempts: Vec<(Time, Failure)>) {
        self.step.step += 1;
        self.emit(time, "step/start", Body::StepStart(self.step));
        for (time, failure) in failed_attempts {
            self.emit(time, "llm/retry", Body::RetryScheduled(Some(Box::new(failure))));
            self.emit(time, "llm/retry-started", Body::RetryStarted);
        }
    }

    fn close_step(&mut self) {
        let Some(Response { began_at, time, failed_attempts, mut message, has_calls, after }) = self.response.take()
        else {
            return;
        };
        self.open_step(began_at, failed_attempts);
        message.step = self.step;
        message.stream.finish = has_calls.then_some(Finish::ToolCalls);
        self.billed = self.billed + message.usage.unwrap_or_default();
        self.emit(time, "assistant/message", Body::AssistantMessage(Box::new(message)));
        after.into_iter().for_each(|(time, name, body)| self.emit(time, name, body));
        self.emit(self.now, "step/end", Body::StepEnd(self.step));
    }

    pub fn end_turn(&mut self, time: Option<Time>, ending: TurnEnding) {
        if !ending.completed() {
            self.take_inputs(time.unwrap_or(self.now));
        }
        self.close_step();
        let (time, failed_attempts) = (time.unwrap_or(self.now), std::mem::take(&mut self.failed_attempts));
        if !std::mem::take(&mut self.in_turn) {
            return;
        }
        // The request that ended the turn gave no response.
        if ending.error.is_some() || !failed_attempts.is_empty() {
            self.open_step(self.now, failed_attempts);
            self.emit(time, "step/end", Body::StepEnd(self.step));
        }
        self.owes_answer = false;
        self.emit(time, "turn/end", Body::TurnEnd { turn: self.step.turn, ending: Box::new(ending) });
    }

    pub fn finish(&mut self, last_answer: LastAnswer) {
        if self.inputs.iter().any(|(_, message)| message.from_person || message.sends_back()) {
            self.take_inputs(self.now);
        } else if self.has_answered() && last_answer != LastAnswer::LeavesTurnOpen {
            self.end_turn(None, EndReason::Completed.into());
            self.lack(if last_answer == LastAnswer::EndsTurn { END_ASSUMED } else { END_MISSING });
        }
        self.close_step();
    }
}

impl Content {
    pub(super) fn append_text(&mut self, text: String) {
        self.blocks.text += 1;
        append(&mut self.text.kept, text);
    }

    pub(super) fn append_reasoning(&mut self, text: String) {
        self.blocks.reasoning += 1;
        append(&mut self.reasoning.kept, text);
    }

    pub(super) fn extend(&mut self, more: Self) {
        append(&mut self.text.kept, more.text.kept);
        append(&mut self.reasoning.kept, more.reasoning.kept);
        self.blocks.text += more.blocks.text;
        self.blocks.reasoning += more.blocks.reasoning;
        self.blocks.other += more.blocks.other;
    }
}

fn append(text: &mut String, more: String) {
    if text.is_empty() {
        *text = more;
    } else if !more.is_empty() {
        text.extend(["\n", &more]);
    }
}
