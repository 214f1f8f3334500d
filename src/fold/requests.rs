//! Rebuilds model requests, their tokens and their times.

use crate::model::{
    AssistantMessage, Failure, Finish, Millis, Prefix, Request, Route, Session, Stamp, StepId, Stream, Time,
};

#[derive(Default)]
pub struct Requests {
    prefix: Prefix,
    context_window: Option<u64>,
    step: Option<OpenStep>,
}

struct OpenStep {
    id: StepId,
    started_at: Time,
    /// One from a failed attempt counts too, as it does for the host.
    first_token_at: Option<Time>,
    attempts: u32,
    answered: bool,
}

impl Requests {
    pub fn start_step(&mut self, session: &mut Session, id: StepId, at: Stamp) {
        self.step = Some(OpenStep { id, started_at: at.time, first_token_at: None, attempts: 0, answered: false });
        self.begin(session, at);
    }

    pub fn end_step(&mut self, session: &mut Session, at: Stamp) {
        if let Some(request) = self.current(session) {
            request.ended_at.get_or_insert(at.time);
        }
        self.step = None;
    }

    pub fn begin(&mut self, session: &mut Session, start: Stamp) {
        let step = self.step.get_or_insert(OpenStep {
            id: StepId::default(),
            started_at: start.time,
            first_token_at: None,
            attempts: 0,
            answered: true,
        });
        step.attempts += 1;
        let (prefix, context_window) = (self.prefix.clone(), self.context_window);
        session.requests.push(Request {
            step: step.id,
            attempt: step.attempts,
            start,
            prefix,
            context_window,
            ..Request::default()
        });
    }

    fn current<'a>(&self, session: &'a mut Session) -> Option<&'a mut Request> {
        session.requests.last_mut().filter(|_| self.step.is_some())
    }

    /// The header and any compaction are logged after the step starts, and before its request is sent.
    fn change(&mut self, session: &mut Session, at: Stamp, change: impl FnOnce(&mut Self)) {
        change(self);
        session.route = Some(self.prefix.route.clone()).filter(|route| !route.model.is_empty());
        if let Some(request) =
            self.current(session).filter(|request| request.stream.chunks == 0 && request.ended_at.is_none())
        {
            (request.prefix, request.context_window, request.start.time) =
                (self.prefix.clone(), self.context_window, at.time);
        }
    }

    pub fn set_header(
        &mut self,
        session: &mut Session,
        at: Stamp,
        route: Option<&Route>,
        tools_hash: Option<u64>,
        system_hash: Option<u64>,
    ) {
        self.change(session, at, |Self { prefix, .. }| {
            prefix.route = route.unwrap_or(&prefix.route).clone();
            prefix.tools_hash = tools_hash.unwrap_or(prefix.tools_hash);
            prefix.system_hash = system_hash.unwrap_or(prefix.system_hash);
        });
    }

    pub fn set_context(&mut self, session: &mut Session, at: Stamp, route: &Route, window: Option<u64>) {
        self.change(session, at, |requests| (requests.prefix.route, requests.context_window) = (route.clone(), window));
    }

    pub fn rewrite_history(&mut self, session: &mut Session, at: Stamp) {
        self.change(session, at, |requests| requests.prefix.rewrites += 1);
    }

    pub fn add_chunks(&mut self, session: &mut Session, at: Stamp, chunks: Stream) {
        // After a context overflow the host asks again with no retry event.
        if self.current(session).is_none_or(|request| request.ended_at.is_some()) {
            let time =
                session.last_event.map_or(at.time, |previous| previous.time).min(chunks.first_at.unwrap_or(at.time));
            self.begin(session, Stamp { seq: at.seq, time });
        }
        if let Some(step) = &mut self.step {
            step.first_token_at = step.first_token_at.or(chunks.first_token_at);
        }
        if let Some(request) = self.current(session) {
            request.stream.extend(chunks);
            request.ended_at = request.stream.last_at.filter(|_| request.stream.finish.is_some());
        }
    }

    pub fn add_attempt(&mut self, session: &mut Session, at: Stamp, stream: Stream) {
        self.add_chunks(session, at, stream);
        if let Some(request) = self.current(session) {
            request.ended_at.get_or_insert(at.time);
        }
    }

    /// A request that threw has no finish chunk; the retry or the turn's end tells why.
    pub fn fail_last(session: &mut Session, at: Stamp, failure: &Failure) {
        if let Some(request) = session.requests.last_mut() {
            request.stream.finish.get_or_insert_with(|| Finish::Failed(failure.into()));
            request.ended_at.get_or_insert(at.time);
        }
    }

    /// Completes the message with its request's stream, and returns the time since the step began.
    pub fn add_message(&mut self, session: &mut Session, at: Stamp, message: &mut AssistantMessage) -> Option<Millis> {
        if message.stream.chunks > 0 || self.step.as_ref().is_none_or(|step| step.answered) {
            self.add_chunks(session, at, std::mem::take(&mut message.stream));
        }
        let request = self.current(session)?;
        request.stream.finish = request.stream.finish.take().or(message.stream.finish.take());
        // The same usage stands in a chunk and on the message.
        request.stream.usage = message.usage.or(request.stream.usage);
        request.stream.finish.get_or_insert(if message.interrupted { Finish::Aborted } else { Finish::Stop });
        request.ended_at.get_or_insert(at.time);
        if let Some(route) = message.route.as_ref().filter(|route| **route != request.prefix.route) {
            (request.prefix.route, self.prefix.route) = (route.clone(), route.clone());
        }
        message.stream = request.stream.clone();
        session.route = message.route.clone().or(session.route.take());

        let step = self.step.as_mut().filter(|step| step.id == message.step && !step.answered)?;
        step.answered = true;
        let (timing, latency) = (&mut session.timing, Millis::between(step.started_at, at.time));
        timing.llm_ms = timing.llm_ms + latency;
        if let Some(first_token_at) = step.first_token_at {
            timing.ttft_ms = timing.ttft_ms + Millis::between(step.started_at, first_token_at);
            timing.ttft_steps += 1;
            if let Some(usage) = message.usage {
                timing.decode_ms = timing.decode_ms + Millis::between(first_token_at, at.time);
                timing.decode_tokens += usage.output;
            }
        }
        Some(latency)
    }
}
