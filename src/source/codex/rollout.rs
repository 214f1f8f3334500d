//! A rollout's rows, in order.

use std::collections::{HashMap, HashSet};

use super::calls::{Request, default_dialect};
use super::items::Item;
use super::results;
use super::row::{Meta, Phase, Row, Said, minted_at};
use super::scripts::{self, Scripts};
use super::tokens::Tokens;
use crate::model::{
    AbortCause, AssistantMessage, Body, Denial, Dialect, EndReason, Failure, Route, Time, ToolKind, TurnEnding,
    Unrecorded, Usage,
};
use crate::source::Emit;
use crate::source::patch::Changes;
use crate::source::transcript::{LastAnswer, Transcript};

const RETRIES: Unrecorded = Unrecorded { what: "requests that failed and were made again", decides: false };
/// A fork writes its parent's rows again in one burst, under new times.
const REPLAY_MS: Time = 1000;

/// How to tell where a fork's copy of its parent's rows ends.
struct Replay {
    first_own_ordinal: Option<u64>,
    minted_at: Option<Time>,
    written_at: Time,
    session: String,
    /// Otherwise it is a subagent, which may have a copy under the parent's own times, or none.
    is_surely_copied: bool,
}

impl Replay {
    fn is_over_at(&mut self, row: &Row, time: Time) -> bool {
        if let Said::Meta(meta) = &row.said {
            self.is_surely_copied |= meta.header.id != self.session;
            return false;
        }
        let copied_until = self.written_at + if self.is_surely_copied { REPLAY_MS } else { -REPLAY_MS };
        let by_ordinal = self.first_own_ordinal.zip(row.ordinal).map(|(first, ordinal)| ordinal >= first);
        let by_turn = self.minted_at.zip(row.turn_minted_at).map(|(fork, turn)| turn >= fork);
        by_ordinal.or(by_turn).unwrap_or(time > copied_until)
    }
}

#[derive(Default)]
pub struct Rollout {
    transcript: Transcript,
    replay: Option<Replay>,
    route: Route,
    context_window: Option<u64>,
    announced_context: Option<(Route, Option<u64>)>,
    cwd: String,
    is_unattended: bool,
    marks_turns: bool,
    /// The next thing from the model belongs to a new response.
    response_ended: bool,
    is_billed: bool,
    phase: Phase,
    error: Option<Failure>,
    tokens: Tokens,
    scripts: Scripts,
    /// The ids of the model's own calls. An item with another id is a script's.
    own_calls: HashSet<String>,
    script_calls: HashSet<String>,
    patch_calls: HashSet<String>,
    /// What the items of the model's own calls say was changed, until their results come.
    changes: HashMap<String, Changes>,
    /// The last result was a person's no to a patch.
    was_declined: bool,
    /// By the id of the call that left each running.
    jobs: HashMap<String, Box<str>>,
}

impl Rollout {
    pub fn new(first: &Row) -> Self {
        let unknown = Meta::default();
        let meta = if let Said::Meta(meta) = &first.said { meta } else { &unknown };
        let mut transcript = Transcript::new(meta.header.clone());
        transcript.lack(RETRIES);
        Self {
            transcript,
            replay: (meta.is_fork || meta.header.is_subagent).then(|| Replay {
                first_own_ordinal: meta.first_own_ordinal,
                minted_at: minted_at(&meta.header.id),
                written_at: first.time.unwrap_or_default(),
                session: meta.header.id.clone(),
                is_surely_copied: meta.is_fork,
            }),
            route: Route { provider: meta.provider.clone().unwrap_or("openai".into()), ..Route::default() },
            cwd: meta.header.cwd.clone().unwrap_or_default(),
            is_unattended: meta.is_unattended,
            scripts: Scripts::new(meta.has_items),
            ..Self::default()
        }
    }

    pub fn take(&mut self, row: Row, emit: Emit) {
        let time = row.time.unwrap_or(self.transcript.latest());
        self.replay.take_if(|replay| replay.is_over_at(&row, time));
        match row.said {
            said if self.replay.is_none() => self.interpret(said, time),
            Said::Settings { model: Some(model), .. } => self.route.model = model,
            Said::Counted { total, last, .. } => _ = self.tokens.count(total, last),
            _ => {}
        }
        self.transcript.flush(0, emit);
    }

    pub fn finish(mut self, emit: Emit) {
        self.settle(self.transcript.latest());
        self.transcript.finish(match self.phase {
            Phase::FinalAnswer => LastAnswer::EndsTurn,
            Phase::Unstated if !self.marks_turns => LastAnswer::EndsTurn,
            Phase::Unstated | Phase::Commentary => LastAnswer::LeavesTurnOpen,
        });
        self.scripts.finish(&mut self.transcript);
        self.transcript.flush(0, emit);
    }

    fn interpret(&mut self, said: Said, time: Time) {
        match said {
            Said::Settings { model, cwd } => {
                self.route.model = model.unwrap_or(self.route.model.clone());
                if let Some(cwd) = cwd.filter(|cwd| *cwd != self.cwd) {
                    self.cwd = cwd.clone();
                    self.transcript.add(time, "working-directory/change", Body::DirectoryChanged(cwd));
                }
                self.announce_context(None, time);
            }
            Said::TurnStarted { context_window } => {
                self.settle(time);
                (self.marks_turns, self.error, self.context_window) =
                    (true, None, context_window.or(self.context_window));
                self.transcript.start_turn(time);
            }
            Said::TurnCompleted { error, has_answer } => {
                let unanswered = if has_answer { None } else { self.error.take() };
                self.end_turn(time, error.or(unanswered).map_or(EndReason::Completed.into(), TurnEnding::failed));
            }
            // Saying no to a patch stops the turn in the same words as the escape key.
            Said::TurnAborted if self.was_declined => self.end_turn(time, EndReason::Completed.into()),
            Said::TurnAborted => self.end_turn(time, TurnEnding::aborted_by(AbortCause::User)),
            Said::Error(failure) => self.error = Some(failure),
            Said::Prompt(text) => {
                self.bill_held(time);
                if !self.marks_turns && self.transcript.has_answered() {
                    self.transcript.end_turn(None, EndReason::Completed.into());
                }
                self.response_ended = true;
                self.transcript.input(time, text, true);
            }
            Said::HookPrompts(texts) => {
                self.response_ended = true;
                texts.into_iter().for_each(|text| self.transcript.go_on(time, text));
            }
            Said::Text { text, phase } => {
                self.response(time).content.append_text(text);
                self.phase = phase;
            }
            Said::Reasoning(text) => self.response(time).content.append_reasoning(text),
            Said::Call(request) => self.call(*request, time),
            Said::Output { call_id, blocks } => self.output(call_id, blocks, time),
            Said::Item(item) => self.item(*item, time),
            Said::Billed { response_id, usage } => {
                self.bill_held(time);
                self.tokens.record(response_id, usage);
            }
            Said::Counted { total, last, context_window } => {
                self.tokens.count(total, last).into_iter().for_each(|usage| self.bill(usage, time));
                self.announce_context(context_window, time);
            }
            Said::Compacted { summary, response_id } => self.compact(&summary, response_id.as_deref(), time),
            Said::Unknown(type_name) => self.transcript.note(type_name, Body::Unknown),
            Said::Meta(_) | Said::Bookkeeping => {}
        }
    }

    fn dialect(&self) -> Dialect {
        default_dialect(&self.cwd)
    }

    fn announce_context(&mut self, context_window: Option<u64>, time: Time) {
        self.context_window = context_window.or(self.context_window);
        let context = Some((self.route.clone(), self.context_window));
        if self.context_window.is_some() && self.announced_context != context {
            let (route, context_window) = (self.route.clone(), self.context_window);
            self.transcript.add(time, "request/context", Body::RequestContext { route, context_window });
            self.announced_context = context;
        }
    }

    fn settle(&mut self, time: Time) {
        self.bill_held(time);
        let dialect = self.dialect();
        self.scripts.abandon(&mut self.transcript, time, dialect);
    }

    fn end_turn(&mut self, time: Time, ending: TurnEnding) {
        self.settle(time);
        self.was_declined = false;
        // A prompt that came too late for an answer belongs to this turn, and starts no other.
        if self.transcript.in_turn() {
            self.transcript.take_inputs(time);
        }
        self.transcript.end_turn(Some(time), ending);
    }

    fn response(&mut self, time: Time) -> &mut AssistantMessage {
        self.bill_held(time);
        self.was_declined = false;
        let is_new = std::mem::take(&mut self.response_ended);
        self.is_billed &= !is_new;
        let response = self.transcript.respond(time, is_new);
        response.route = Some(self.route.clone());
        response
    }

    fn bill_held(&mut self, time: Time) {
        self.tokens.release().into_iter().for_each(|usage| self.bill(usage, time));
    }

    fn bill(&mut self, usage: Usage, time: Time) {
        self.response_ended = true;
        // A count can come after its turn's end, and must not open another turn.
        if self.marks_turns && !self.transcript.in_turn() {
            return self.transcript.bill(self.route.model.clone(), usage);
        }
        let is_new = std::mem::replace(&mut self.is_billed, true);
        let response = self.transcript.respond(time.min(self.transcript.latest()), is_new);
        (response.usage, response.route) = (Some(usage), Some(self.route.clone()));
    }

    /// The request for the summary is no step.
    fn compact(&mut self, summary: &str, response_id: Option<&str>, time: Time) {
        let recorded = self.tokens.release_of(response_id);
        self.bill_held(time);
        let counted = self.transcript.withdraw_summary(summary);
        self.response_ended = true;
        self.transcript.add(time, "compaction/summary", Body::Compaction(recorded.or(counted)));
    }

    fn call(&mut self, Request { mut call, uses_default_shell }: Request, time: Time) {
        self.response(time).content.blocks.other += 1;
        if uses_default_shell {
            call.kind = ToolKind::Shell(self.dialect());
        }
        if call.name == "exec" {
            self.scripts.begin(time, &call.arguments.kept);
        }
        if matches!(call.name.as_str(), "exec" | "wait") {
            self.script_calls.insert(call.id.clone());
        }
        if call.kind == ToolKind::Edit {
            self.patch_calls.insert(call.id.clone());
        }
        self.own_calls.insert(call.id.clone());
        self.transcript.call(time, call);
    }

    fn output(&mut self, call_id: String, blocks: Vec<String>, time: Time) {
        self.bill_held(time);
        self.response_ended = true;
        if self.script_calls.remove(&call_id) {
            let dialect = self.dialect();
            self.scripts.end(&mut self.transcript, time, &blocks, dialect, self.is_unattended);
        }
        let mut ended = results::result(call_id, blocks.join("\n"), self.is_unattended);
        ended.changed = self.changes.remove(&ended.id).unwrap_or_default();
        let is_patch = self.patch_calls.remove(&ended.id);
        // A patch takes no time, so one that is aborted was waiting for its approval.
        if is_patch && ended.process.stopped && !self.is_unattended {
            (ended.is_error, ended.denial) = (true, Some(Denial::Declined));
        }
        self.was_declined = is_patch && ended.denial == Some(Denial::Declined);
        self.jobs.extend(ended.process.background_job.clone().map(|job| (ended.id.clone(), job)));
        self.transcript.result(time, ended);
    }

    fn item(&mut self, item: Item, time: Time) {
        if let Some(job) = self.jobs.remove(&item.call.id) {
            scripts::end_job(&mut self.transcript, &job, item);
        } else if !self.own_calls.contains(&item.call.id) {
            // A log that is not paginated can have items for patches, and none for commands.
            self.scripts.has_items |= item.call.command.is_some();
            self.scripts.take_item(&mut self.transcript, time, item);
        } else if item.call.kind == ToolKind::Edit && !item.ended.is_error {
            self.changes.insert(item.call.id, item.call.changes);
        }
    }
}
