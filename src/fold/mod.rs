//! The one fold: events in, a [`Session`] out. Live runs and logs both go through it.

mod artifacts;
mod calls;
mod entries;
mod excerpt;
mod jobs;
mod requests;
mod saved;
mod sequence;
mod suites;
mod window;

use std::sync::Arc;

use crate::model::{
    Body, Compaction, EndReason, Event, Header, Message, Millis, Problem, Session, Stamp, Step, StepId, Text, Turn,
    TurnEnding, Unrecorded, UserMessage, path,
};
use crate::options::Options;
use crate::redact::{KnownSecrets, Redactor};
use calls::Calls;
use entries::Entries;
pub use entries::Entry;
pub use excerpt::excerpt;
use requests::Requests;
use sequence::Sequence;
pub use window::Window;

const TITLE_CHARS: usize = 1000;
const TASK_AND_ANSWER_CHARS: usize = 2000;
/// A damaged log could otherwise name a new type in every row.
const MAX_EVENT_TYPES: usize = 500;
const NEWER_EVENTS: Unrecorded = Unrecorded {
    what: "its calls, turns or folders in events that this version knows; a newer dsh-inquest may read them",
    decides: true,
};

/// The text to keep besides the figures, which are always whole.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Keep {
    /// The events that a report lists, and the artifacts that they mention.
    pub events: bool,
    /// A preview of each call, and the output of checks and failures.
    pub evidence: bool,
}

impl Keep {
    pub const FIGURES: Self = Self { events: false, evidence: false };
    pub const EVENTS: Self = Self { events: true, evidence: false };
    pub const EVIDENCE: Self = Self { events: false, evidence: true };
    pub const ALL: Self = Self { events: true, evidence: true };
}

pub type Listener<'a> = &'a mut dyn FnMut(&Fold, &Entry);

pub struct Fold {
    session: Session,
    options: Arc<Options>,
    redactor: Redactor,
    keep: Keep,
    workspace: String,
    step: StepId,
    sequence: Sequence,
    requests: Requests,
    calls: Calls,
    entries: Entries,
    uncut_answer: Option<Text>,
}

impl Fold {
    pub fn new(header: Header, options: Arc<Options>, secrets: &KnownSecrets, keep: Keep) -> Self {
        let session = Session { header, ..Session::default() };
        let workspace = session.workspace();
        Self {
            redactor: Redactor::new(&options.redact, session.header.cwd.as_deref(), secrets),
            sequence: Sequence::starting_at(session.header.format_version.map(|_| 0)),
            calls: Calls::new(&workspace, &options, keep.evidence),
            entries: Entries::new(&options),
            requests: Requests::default(),
            step: StepId::default(),
            uncut_answer: None,
            session,
            options,
            keep,
            workspace,
        }
    }

    pub fn set_options(&mut self, options: Arc<Options>, secrets: &KnownSecrets) {
        self.redactor = Redactor::new(&options.redact, self.session.header.cwd.as_deref(), secrets);
        self.entries.resize(&options);
        self.calls.lines.set_options(&options);
        self.options = options;
    }

    pub fn options(&self) -> &Arc<Options> {
        &self.options
    }

    pub fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    /// Call [`Self::settle`] first to have the last answer, and the checks of calls that are still running.
    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn entries(&self) -> &Window<Entry> {
        &self.entries.window
    }

    pub fn set_watched(&mut self, watched: Arc<crate::model::Watched>) {
        self.session.watched = Some(watched);
    }

    /// For a run on this machine that is going on or has just ended: lets its `package.json` tell what a script runs.
    pub fn read_manifests(&mut self) {
        self.calls.suites.reads_manifests = true;
    }

    pub fn settle(&mut self) {
        self.calls.settle(&mut self.session, &self.redactor);
        if let Some(mut answer) = self.uncut_answer.take() {
            self.redactor.cap(&mut answer, TASK_AND_ANSWER_CHARS);
            self.session.answer = Some(answer);
        }
    }

    pub fn finish(mut self) -> (Session, Window<Entry>) {
        self.settle();
        (self.session, self.entries.window)
    }

    pub fn report(&mut self, problem: Problem) {
        self.session.quality.report(problem);
    }

    pub fn lack(&mut self, unrecorded: Unrecorded) {
        self.session.quality.unrecorded.insert(unrecorded);
    }

    /// For what may be made good later.
    pub fn set_lack(&mut self, unrecorded: Unrecorded, is_lacking: bool) {
        self.session.quality.unrecorded.remove(&unrecorded);
        if is_lacking {
            self.lack(unrecorded);
        }
    }

    pub fn tear(&mut self) {
        self.session.quality.torn_tail = true;
    }

    /// Skips the seqs that the caller left out on purpose, such as a live fork's inherited events.
    pub fn continue_at(&mut self, seq: u64) {
        self.sequence = Sequence::starting_at(Some(seq));
    }

    /// `listen` gets each event that a report could list, as it comes.
    pub fn apply(&mut self, event: Event, listen: Option<Listener>) {
        if !self.sequence.admit(&event, &mut self.session.quality)
            || event.at.seq < self.session.header.inherited_events
        {
            return;
        }
        self.count(&event);
        let mut entry = Entry { event, step: self.step, latency: None, call: None };
        if let Body::UserMessage(message) = &entry.event.body {
            self.keep_message(entry.event.at, message);
        }
        let is_listed = self.interpret(&mut entry);
        self.session.last_event =
            Some(Stamp { seq: entry.event.at.seq.saturating_add(entry.event.width - 1), time: entry.event.at.time });
        if let Body::Chunks(chunks) = &entry.event.body {
            self.session.last_event.iter_mut().for_each(|last| last.time = chunks.last_at.unwrap_or(last.time));
        } else if is_listed || self.options.events.include_log_only {
            if !is_listed {
                entry.event.body = Body::LogOnly;
            }
            self.list(entry, listen);
        }
    }

    fn list(&mut self, mut entry: Entry, listen: Option<Listener>) {
        self.session.listed_events += 1;
        if self.keep.events && self.options.artifacts.collect {
            let text = match &entry.event.body {
                Body::UserMessage(message) => message.content.text.kept.as_str(),
                Body::AssistantMessage(message) => &message.content.text.kept,
                Body::CallEnded(result) => &result.content.text.kept,
                _ => "",
            };
            artifacts::collect(
                &mut self.session.artifacts,
                text,
                &self.workspace,
                &self.options.artifacts,
                &self.redactor,
            );
        }
        if let Some(listen) = listen {
            entry.cap(&self.redactor, self.options.capture.text_cap);
            listen(self, &entry);
        }
        if self.keep.events {
            self.entries.push(entry, &self.redactor);
        }
    }

    fn keep_message(&mut self, at: Stamp, message: &UserMessage) {
        let sends_back = message.sends_back();
        let is_wanted_prompt = self.keep.events && message.from_person && has_words(&message.content.text);
        if sends_back || is_wanted_prompt {
            let mut text = message.content.text.clone();
            self.redactor.cap(&mut text, TASK_AND_ANSWER_CHARS.min(self.options.capture.text_cap));
            let step = self.session.steps.last().filter(|step| step.end.is_none()).map(|step| step.id.step);
            self.session.messages.push(Message { at, turn: self.step.turn, step, text, sends_back });
        }
    }

    fn count(&mut self, event: &Event) {
        let Session { events_by_type, quality, .. } = &mut self.session;
        if let Some(count) = events_by_type.get_mut(&event.type_name) {
            *count += event.width;
        } else if events_by_type.len() < MAX_EVENT_TYPES {
            events_by_type.insert(event.type_name.clone(), event.width);
        } else {
            return;
        }
        if matches!(event.body, Body::Unknown | Body::UnknownButDeciding) {
            *quality.unknown_event_types.entry(event.type_name.to_string()).or_default() += 1;
        }
    }

    /// Returns whether the event is one that reports list by its own kind.
    fn interpret(&mut self, entry: &mut Entry) -> bool {
        let Self { session, requests, calls, redactor, .. } = self;
        let at = entry.event.at;
        let short = |text: &Text, chars| {
            let mut text = text.clone();
            redactor.cap(&mut text, chars);
            Some(text)
        };
        match &mut entry.event.body {
            Body::TurnStart { turn } => {
                calls.end_turn(session, redactor);
                session.turns.push(Turn { number: *turn, start: at, end: None, prompted: false });
                self.step = StepId { turn: *turn, step: 0 };
            }
            Body::TurnEnd { turn, ending } => {
                return self.end_turn(*turn, at, ending).inspect(|latency| entry.latency = *latency).is_some();
            }
            Body::StepStart(id) => {
                session.steps.push(Step { id: *id, start: at, end: None });
                requests.start_step(session, *id, at);
                self.step = *id;
            }
            Body::StepEnd(id) => {
                requests.end_step(session, at);
                let Some(step) = session.steps.last_mut().filter(|step| step.id == *id && step.end.is_none()) else {
                    return false;
                };
                step.end = Some(at);
                entry.latency = Some(Millis::between(step.start.time, at.time));
            }
            Body::UserMessage(message) if message.sends_back() => session.sent_back.push(at),
            Body::UserMessage(message) => {
                session.user_messages += 1;
                if message.from_person && session.task.is_none() && has_words(&message.content.text) {
                    session.task = short(&message.content.text, TASK_AND_ANSWER_CHARS);
                }
                if let Some(ended) = message.job.take() {
                    calls.end_job(session, ended, redactor);
                }
                if let Some(turn) = session.turns.last_mut().filter(|turn| turn.end.is_none()) {
                    turn.prompted |= message.from_person;
                }
            }
            Body::AssistantMessage(message) => {
                session.assistant_messages += 1;
                if has_words(&message.content.text) {
                    // Cutting looks for secrets, and of a stored log only the last answer is ever shown.
                    match self.keep.events {
                        true => session.answer = short(&message.content.text, TASK_AND_ANSWER_CHARS),
                        false => self.uncut_answer = Some(message.content.text.clone()),
                    }
                }
                entry.latency = requests.add_message(session, at, message);
            }
            Body::CallStarted(call) => {
                entry.call = Some(calls.start(session, at, self.step, call, redactor));
                return !call.nested;
            }
            Body::CallEnded(result) => {
                entry.call = calls.end(session, at, result, redactor);
                session.quality.skipped_rows += u64::from(entry.call.is_none() && !result.synthetic);
                entry.latency = entry.call.and_then(|call| session.calls[call].latency());
                return !result.nested && !result.synthetic;
            }
            Body::Todos(_) => {}
            Body::RequestContext { route, context_window } => requests.set_context(session, at, route, *context_window),
            unlisted => {
                match unlisted {
                    Body::Chunks(chunks) => requests.add_chunks(session, at, chunks.clone()),
                    Body::Attempt(stream) => requests.add_attempt(session, at, std::mem::take(stream)),
                    Body::RetryScheduled(failure) => {
                        Requests::fail_last(session, at, &failure.take().unwrap_or_default())
                    }
                    Body::RetryStarted => requests.begin(session, at),
                    Body::RequestHeader { route, tools_hash, system_hash } => {
                        requests.set_header(session, at, route.as_ref(), *tools_hash, *system_hash)
                    }
                    Body::ApprovalAsked { id, call_id } => calls.ask_approval(id, call_id),
                    Body::ApprovalRefused { id, was_answered } => calls.refuse_approval(session, id, *was_answered),
                    Body::PlanMode { is_on } => session.is_planning = *is_on,
                    Body::ApprovalPolicy { asks_person } => calls.asks_person = *asks_person,
                    Body::JobEnded(ended) => calls.end_job(session, (**ended).clone(), redactor),
                    Body::Billed { model, usage } => {
                        let sum = session.other_usage.entry(model.clone()).or_default();
                        *sum = *sum + *usage;
                    }
                    Body::ReadOnlySubagentReturned { call_id } => {
                        session.read_only_delegations.insert(std::mem::take(call_id));
                    }
                    Body::HookBlocked => calls.block_newest(),
                    Body::Compaction(usage) => {
                        session.compactions.push(Compaction { at, usage: *usage });
                        requests.rewrite_history(session, at);
                    }
                    Body::Pruning => requests.rewrite_history(session, at),
                    Body::Title(title) => session.title = short(title, TITLE_CHARS),
                    Body::Label(label) => session.label = short(label, TITLE_CHARS),
                    Body::SubagentAnnounced { id } => session.announced_subagents.push((id.take(), at)),
                    Body::DirectoryChanged(dir) => calls.change_directory(dir),
                    Body::RootMoved(dir) => {
                        calls.change_directory(dir);
                        session.later_roots.push(path::resolve(&self.workspace, dir));
                    }
                    Body::ContinuedByPerson => {
                        session.turns.last_mut().into_iter().for_each(|turn| turn.prompted = true)
                    }
                    Body::UnknownButDeciding => drop(session.quality.unrecorded.insert(NEWER_EVENTS)),
                    _ => {}
                }
                return false;
            }
        }
        true
    }

    /// The turn's latency, or `None` if the end is not this session's own.
    fn end_turn(&mut self, number: u32, at: Stamp, ending: &TurnEnding) -> Option<Option<Millis>> {
        self.calls.end_turn(&mut self.session, &self.redactor);
        self.requests.end_step(&mut self.session, at);
        let started = self.session.open_turn().is_some_and(|turn| turn.number == number);
        if !started && ending.reason == EndReason::Forked {
            return None;
        }
        if !started {
            self.session.turns.push(Turn { number, start: at, end: None, prompted: false });
        }
        let mut ending = ending.clone();
        if let Some(error) = &mut ending.error {
            Requests::fail_last(&mut self.session, at, error);
            self.redactor.cap(&mut error.message, self.options.capture.text_cap);
        }
        let turn = self.session.turns.last_mut()?;
        turn.end = Some((at, ending));
        Some(started.then(|| Millis::between(turn.start.time, at.time)))
    }
}

fn has_words(text: &Text) -> bool {
    !text.kept.trim().is_empty()
}
