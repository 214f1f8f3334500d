//! The list of steps, with the prompts between them and a mark wherever something is left out.

use std::collections::{HashMap, HashSet};

use maud::{Markup, html};

use super::Page;
use super::context::{miss_words, new_and_cached};
use super::steps::{Step, anchor, has_failed, is_failure, is_next, message_anchor};
use crate::model::{Millis, counted, duration, ellipsized, grouped, say};
use crate::redact::printable;
use crate::render::words::{self, Heading, Tone, counts, step_name};
use crate::report::{EventDetail, MessageKind, MessageRecord, Report, TracedCall, TracedRequest};

const MAX_TEXT_CHARS: usize = 600;
const MAX_GIST_CHARS: usize = 100;
const MAX_EXCERPT_CHARS: usize = 4000;
const MAX_REQUESTS: usize = 20;

/// The words of one of the root's steps.
#[derive(Clone, Copy, Default)]
struct Said<'a> {
    /// The first thing that the host added, such as a subagent's notice.
    from_host: Option<&'a str>,
    answer: Option<&'a str>,
}

/// What the report's events hold of the root's words, besides its messages.
#[derive(Default)]
struct Dialogue<'a> {
    by_step: HashMap<(u32, u32), Said<'a>>,
    is_trimmed: bool,
    started: HashSet<u64>,
}

impl<'a> Dialogue<'a> {
    fn of(report: &'a Report, messages: &[MessageRecord]) -> Self {
        let mut all = Self { is_trimmed: report.events_truncated.is_some(), ..Self::default() };
        let key = |turn: &Option<u32>, step: &Option<u32>| (turn.unwrap_or_default(), step.unwrap_or(1));
        let seqs: HashSet<_> = messages.iter().map(|message| message.seq).collect();
        let prompts = messages.iter().filter(|message| message.kind == MessageKind::Prompt);
        let prompted: HashSet<_> = prompts.map(|prompt| key(&Some(prompt.turn), &prompt.step)).collect();
        let has_words = |text: &&str| !text.trim().is_empty();
        for event in &report.events {
            match &event.detail {
                EventDetail::StepStart { .. } => all.started.extend([event.seq]),
                // What a host adds to a prompt is its boilerplate.
                EventDetail::UserMessage { turn, step, text, .. }
                    if !seqs.contains(&event.seq) && !prompted.contains(&key(turn, step)) =>
                {
                    let said = all.by_step.entry(key(turn, step)).or_default();
                    said.from_host = said.from_host.or(Some(&**text).filter(has_words));
                }
                EventDetail::AssistantMessage { turn, step, text, .. } => {
                    let said = all.by_step.entry(key(turn, step)).or_default();
                    said.answer = said.answer.or(Some(&**text).filter(has_words));
                }
                _ => {}
            }
        }
        all
    }

    fn said(&self, step: &Step) -> Said<'a> {
        let of_root = (step.lane == 0).then(|| self.by_step.get(&(step.id.turn, step.id.step)));
        of_root.flatten().copied().unwrap_or_default()
    }

    fn lost_words_of(&self, step: &Step) -> bool {
        self.is_trimmed && step.lane == 0 && !self.started.contains(&step.seq)
    }
}

impl Page<'_> {
    pub(super) fn step_list(&self) -> Markup {
        let dialogue = Dialogue::of(self.report, &self.messages);
        let shown = self.steps.all.iter().filter(|step| step.shown).count() as u64;
        let (count, total) = (grouped(shown), grouped(self.report.totals.steps));
        html! {
            section #steps {
                h2 { (Heading::Steps.get(self.language)) }
                @if shown == 0 { p.soft { (self.say("There are no steps to show.", "没有可显示的步骤。")) } } @else {
                    @if self.trace.partial {
                        p.soft #stored { (self.say("Drawn from a stored report, which has no steps of subagents and no trimmed events. The session's log has them.", "本页来自已存储的报告，其中不含子 Agent 的步骤和被裁剪的事件；会话日志中有完整内容。")) }
                    }
                    @if count != total {
                        p.soft #shown { (say!(self.language, "{count} of {total} steps are shown. Each gap is marked.", "显示了 {total} 步中的 {count} 步，省略之处均有标记。")) }
                    }
                    input #failures type="checkbox"; " " label #failures-label for="failures" { (self.say("Only steps with a failure", "只看有失败的步骤")) }
                }
                @for (lane, steps) in self.lanes() {
                    @if self.trace.lanes.len() > 1 { h3 #{ "lane-" (lane) } { (self.lane_name(lane)) } }
                    (self.conversation(steps, if lane == 0 { &self.messages } else { &[] }, &dialogue))
                }
            }
        }
    }

    /// The root's comes first, even if it has only a prompt and no step.
    fn lanes(&self) -> impl Iterator<Item = (usize, &[Step<'_>])> {
        let (root, others) = self.steps.all.split_at(self.steps.all.partition_point(|step| step.lane == 0));
        [(0, root)].into_iter().chain(others.chunk_by(|a, b| a.lane == b.lane).map(|steps| (steps[0].lane, steps)))
    }

    /// Every message has its place, even among steps that are left out.
    fn conversation(&self, mut steps: &[Step], messages: &[MessageRecord], dialogue: &Dialogue) -> Markup {
        let mut parts = Vec::new();
        for message in messages {
            let reads_it = |step: &Step| (step.id.turn, Some(step.id.step)) == (message.turn, message.step);
            let (before, after) =
                steps.split_at(steps.partition_point(|step| step.seq < message.seq && !reads_it(step)));
            parts.extend([self.steps_and_gaps(before, dialogue), self.message(message)]);
            steps = after;
        }
        html! { @for part in parts { (part) } (self.steps_and_gaps(steps, dialogue)) }
    }

    fn steps_and_gaps(&self, steps: &[Step], dialogue: &Dialogue) -> Markup {
        html! {
            @for stretch in steps.chunk_by(|a, b| a.shown == b.shown) {
                @if stretch[0].shown { (self.stretch(stretch, dialogue)) } @else { (self.gap(stretch)) }
            }
        }
    }

    fn gap(&self, steps: &[Step]) -> Markup {
        let count = |is_so: fn(&Step) -> bool| steps.iter().filter(|step| is_so(step)).count();
        let edits = count(|step| step.edits());
        let (failed, length, in_words) = (count(|step| step.failed()), steps.len(), counted(steps.len(), "step"));
        let range = format!("{}–{}", step_name(steps[0].id), step_name(steps[length - 1].id));
        html! {
            p.gap.soft.fail[failed > 0] #{ "gap-" (anchor(steps[0].lane, steps[0].seq)) } {
                (say!(self.language, "⋯ {in_words} left out, {range}", "⋯ 省略了 {length} 步，{range}"))
                @if edits > 0 { (say!(self.language, " · {edits} with an edit", " · {edits} 步有修改")) }
                @if failed > 0 { (say!(self.language, " · {failed} with a failure", " · {failed} 步有失败")) }
            }
        }
    }

    fn stretch(&self, steps: &[Step], dialogue: &Dialogue) -> Markup {
        html! {
            @for (index, step) in steps.iter().enumerate() {
                @let follows_trimming = index > 0 && self.trace.partial && dialogue.is_trimmed && !is_next(steps[index - 1].id, step.id);
                @if follows_trimming {
                    p.gap.soft #{ "gap-" (anchor(step.lane, step.seq)) } { (self.say("⋯ steps that the stored report left out", "⋯ 已存储的报告省略的步骤")) }
                }
                (self.step(step, dialogue.said(step), dialogue.lost_words_of(step)))
            }
        }
    }

    fn lost_words(&self) -> Markup {
        html! { div.soft { (self.prose.markup(self.say("The words here are past `events.max_events`, and were not kept.", "此处的文字超出 `events.max_events`，未被保留。"))) } }
    }

    fn message(&self, message: &MessageRecord) -> Markup {
        let (id, turn) = (message_anchor(message.seq), message.turn);
        let words = self.quoted(&id, &message.text);
        match message.kind {
            MessageKind::SendBack => {
                html! { div.note.warn #(id) { b { "↩ " (Heading::SentBack.get(self.language)) } (words) } }
            }
            MessageKind::Prompt => {
                html! { div.note.model.prompt #(id) { b { (say!(self.language, "Turn {turn}", "第 {turn} 轮")) } (words) } }
            }
        }
    }

    fn step(&self, step: &Step, said: Said, has_lost_words: bool) -> Markup {
        let telling = step.calls.iter().find(|call| has_failed(call)).or(step.calls.first());
        let gist = telling.map(|call| format!("{} {}", call.tool, subject(call)));
        let gist = gist.or(said.answer.map(str::to_owned)).unwrap_or_default();
        let id = anchor(step.lane, step.seq);
        // A step that a stored report only outlines has the seq of its call, which has that id already.
        let starts_with_call = step.calls.first().is_some_and(|call| call.at.seq == step.seq);
        let spoken = |who: &str, text: &str| html! { div.said { small { (who) } " " (ellipsized(&printable(text), MAX_TEXT_CHARS)) } };
        html! {
            // A browser opens a `details` for a link into its content, and the reader can close it again.
            details.step.fail[step.failed()] #{ "step-" (id) } open[step.decides] {
                    summary {
                        b { (step_name(step.id)) } " "
                        @if step.failed() { span.badge { "✗ " (self.say("failure", "有失败")) } " " }
                        @if step.edits() { span.tone.model { "✎ " } }
                        (ellipsized(&printable(&gist), MAX_GIST_CHARS))
                        @if gist.is_empty() && has_lost_words { small { (self.say("words not kept", "文字未保留")) } }
                        @if step.calls.len() > 1 { " " small { "+" (step.calls.len() - 1) } }
                    }
                div.body id=[(!starts_with_call).then_some(&id)] {
                    @if has_lost_words { (self.lost_words()) }
                    @if let Some(input) = said.from_host { (spoken(self.say("From the host", "来自宿主"), input)) }
                    @if let Some(answer) = said.answer { (spoken("Agent", answer)) }
                    @for request in step.requests.iter().take(MAX_REQUESTS) { (self.request(request)) }
                    @for call in &step.calls { (self.call(step.lane, call)) }
                }
            }
        }
    }

    fn request(&self, request: &TracedRequest) -> Markup {
        html! {
            div.soft {
                (printable(&request.model)) " · " (duration(Millis::between(request.at.time, request.end)))
                @if let Some(usage) = request.usage {
                    " · " (new_and_cached(usage, self.language)) " → " (grouped(usage.output)) (self.say(" tokens", " token"))
                    @if let Some(miss) = request.cache_miss { " · " span.tone.warn { (miss_words(miss, self.language)) } }
                }
                @if let Some(failure) = &request.failure {
                    " " span.badge.fail { "✗ " (printable(failure.code.as_deref().unwrap_or(self.say("error", "出错")))) @if let Some(status) = failure.status { " " (status) } }
                }
            }
        }
    }

    fn call(&self, lane: usize, call: &TracedCall) -> Markup {
        html! {
            div #(anchor(lane, call.at.seq)) {
                b { @if call.nested { "↳ " } (printable(&call.tool)) } " " code { (ellipsized(&printable(&call.preview), MAX_TEXT_CHARS)) } " "
                @if let Some(failure) = &call.failure { span.badge.fail { "✗ " (words::failure(failure, self.language)) } " " }
                small {
                    @if let Some(end) = call.end { (duration(Millis::between(call.at.time, end))) " · " }
                    @else if !call.is_outline { (self.say("no result", "没有结果")) " · " }
                    (self.say("event ", "事件 ")) (call.at.seq)
                }
                @for check in &call.checks {
                    div {
                        span class={ "badge " (Tone::from(check.state).class()) } { (words::check_type(check.check_type, self.language)) " " (words::state(check.state, self.language)) }
                        @if check.typed != call.preview { " " code { (printable(&check.typed)) } }
                        @if let Some(counted) = check.counts { " " small { (counts(counted, check.check_type, self.language)) } }
                    }
                }
                @if let Some(excerpt) = call.excerpt.as_ref().filter(|excerpt| !excerpt.trim().is_empty()) { pre { (ellipsized(printable(excerpt).trim(), MAX_EXCERPT_CHARS)) } }
            }
        }
    }
}

/// A check can come long after the start of its command line, as it does after a heredoc.
fn subject(call: &TracedCall) -> &str {
    let check = call.checks.iter().find(|check| is_failure(check.state)).or(call.checks.first());
    match check {
        Some(check) if !ellipsized(&call.preview, MAX_GIST_CHARS / 2).contains(&*check.typed) => &check.typed,
        _ => &call.preview,
    }
}
