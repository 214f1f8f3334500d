//! Gives turns, steps and seqs to agents whose logs have only messages.

use std::borrow::Cow;

use serde_json::Value;

use crate::model::{
    AssistantMessage, Body, Content, Event, Finish, Header, Stamp, StepId, Time, TurnEnding, Unrecorded, UserMessage,
};

/// What a decoder gives for one of the sessions in its file. The first of a session is its header.
pub enum Piece {
    Header(Box<Header>),
    Event(Event),
    Unrecorded(Unrecorded),
}

/// Reads the rows of one file in order. `emit` gets an index for each session, from 0.
pub trait Decoder {
    fn row(&mut self, row: &Value, emit: &mut dyn FnMut(usize, Piece));
    fn finish(&mut self, emit: &mut dyn FnMut(usize, Piece));
}

pub const NO_STREAM: Unrecorded =
    Unrecorded { what: "stream chunks, first-token times and failed requests", decides: false };
const NO_TURN_END: Unrecorded = Unrecorded { what: "whether the last turn had ended", decides: true };

/// One model response, which may be spread over several rows with its calls' results between them.
struct Response {
    began_at: Time,
    time: Time,
    message: AssistantMessage,
    has_calls: bool,
    after: Vec<(Time, &'static str, Body)>,
}

pub struct Transcript {
    pub pieces: Vec<Piece>,
    is_subagent: bool,
    seq: u64,
    now: Time,
    step: StepId,
    in_turn: bool,
    /// Inputs wait for an answer, since a local command starts no turn.
    inputs: Vec<(Time, UserMessage)>,
    response: Option<Response>,
}

impl Transcript {
    pub fn new(header: Header) -> Self {
        let (is_subagent, now) = (header.is_subagent, header.created_at.unwrap_or_default());
        let pieces = vec![Piece::Header(Box::new(header)), Piece::Unrecorded(NO_STREAM)];
        Self {
            pieces,
            is_subagent,
            seq: 0,
            now,
            step: StepId::default(),
            in_turn: false,
            inputs: Vec::new(),
            response: None,
        }
    }

    /// A row's own time, or the last one known.
    pub fn time_of(&self, row: &Value) -> Time {
        timestamp(row).unwrap_or(self.now)
    }

    fn emit(&mut self, time: Time, name: impl Into<Cow<'static, str>>, body: Body) {
        self.pieces.push(Piece::Event(Event {
            at: Stamp { seq: self.seq, time },
            width: 1,
            type_name: name.into(),
            row_hash: self.seq,
            body,
        }));
        (self.seq, self.now) = (self.seq + 1, time);
    }

    pub fn add(&mut self, time: Time, name: &'static str, body: Body) {
        match &mut self.response {
            Some(response) => {
                response.has_calls |= matches!(body, Body::CallStarted(_));
                response.after.push((time, name, body));
            }
            None => self.emit(time, name, body),
        }
    }

    /// A row that changes no figure. It takes the last known time, so that it does not lengthen the session.
    pub fn note(&mut self, name: &str, body: Body) {
        self.emit(self.now, name.to_owned(), body);
    }

    pub fn input(&mut self, time: Time, text: String, from_person: bool) {
        if from_person && self.has_answered() {
            self.end_turn(None, ending("completed"));
        }
        let mut content = Content { text: text.into(), ..Content::default() };
        content.blocks.text = 1;
        self.inputs.push((time, UserMessage { content, from_person }));
    }

    pub fn start_turn(&mut self, time: Time) {
        self.close_step();
        (self.step, self.in_turn) = (StepId { turn: self.step.turn + 1, step: 0 }, true);
        self.emit(time, "turn/start", Body::TurnStart { turn: self.step.turn });
    }

    fn take_inputs(&mut self, time: Time) {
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
        }
        let began_at = self.now.min(time);
        let response = self.response.get_or_insert_with(|| Response {
            began_at,
            time,
            message: AssistantMessage::default(),
            has_calls: false,
            after: Vec::new(),
        });
        if response.after.is_empty() {
            response.time = time;
        }
        &mut response.message
    }

    fn has_answered(&self) -> bool {
        self.response.as_ref().is_some_and(|response| !response.has_calls && response.message.content.blocks.text > 0)
    }

    fn close_step(&mut self) {
        let Some(Response { began_at, time, mut message, has_calls, after }) = self.response.take() else { return };
        self.step.step += 1;
        message.step = self.step;
        message.stream.finish = has_calls.then_some(Finish::ToolCalls);
        self.emit(began_at, "step/start", Body::StepStart(self.step));
        self.emit(time, "assistant/message", Body::AssistantMessage(Box::new(message)));
        after.into_iter().for_each(|(time, name, body)| self.emit(time, name, body));
        self.emit(self.now, "step/end", Body::StepEnd(self.step));
    }

    pub fn end_turn(&mut self, time: Option<Time>, ending: TurnEnding) {
        if !ending.completed() {
            self.take_inputs(time.unwrap_or(self.now));
        }
        self.close_step();
        if std::mem::take(&mut self.in_turn) {
            self.emit(
                time.unwrap_or(self.now),
                "turn/end",
                Body::TurnEnd { turn: self.step.turn, ending: Box::new(ending) },
            );
        }
    }

    /// Without `marks_turn_ends`, a last answer with no call may be the end, or the log may have been cut there.
    pub fn finish(&mut self, marks_turn_ends: bool) {
        if self.inputs.iter().any(|(_, message)| message.from_person) {
            self.take_inputs(self.now);
        } else if self.has_answered() && !marks_turn_ends {
            self.end_turn(None, ending("completed"));
            self.pieces.extend((!self.is_subagent).then_some(Piece::Unrecorded(NO_TURN_END)));
        }
        self.close_step();
    }
}

pub fn ending(reason: &str) -> TurnEnding {
    TurnEnding { reason: reason.into(), cause: (reason == "aborted").then(|| "user".into()), error: None }
}

pub fn timestamp(row: &Value) -> Option<Time> {
    Some(row["timestamp"].as_str()?.parse::<jiff::Timestamp>().ok()?.as_millisecond().max(0))
}

pub fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

pub fn tokens(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default().min(u32::MAX.into())
}

/// A string, a block or a list of blocks, as text.
pub fn text_of(content: &Value) -> String {
    match content {
        Value::Array(blocks) => blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n"),
        Value::Object(block) => block.get("text").or(block.get("content")).map(text_of).unwrap_or_default(),
        other => string(other),
    }
}

impl Content {
    pub(super) fn append(&mut self, text: &str, is_reasoning: bool) {
        let (count, kept) = if is_reasoning {
            (&mut self.blocks.reasoning, &mut self.reasoning.kept)
        } else {
            (&mut self.blocks.text, &mut self.text.kept)
        };
        *count += 1;
        kept.extend([if kept.is_empty() { "" } else { "\n" }, text]);
    }
}
