//! The list of steps, with the prompts between them and a mark wherever something is left out.

use std::collections::{HashMap, HashSet};

use maud::{Markup, html};

use super::Page;
use super::context::{miss_words, new_and_cached};
use super::steps::{Step, anchor, has_failed};
use super::story::quotation;
use super::words::{self, look, step_name};
use crate::model::{Millis, counted, duration, ellipsized, grouped, say};
use crate::redact::printable;
use crate::report::{EventDetail, Report, TracedCall, TracedRequest};
use crate::rules::words::counts;

const MAX_TEXT_CHARS: usize = 600;
const MAX_GIST_CHARS: usize = 100;
const MAX_EXCERPT_CHARS: usize = 4000;
const MAX_REQUESTS: usize = 20;

/// The words of one of the root's steps.
#[derive(Clone, Copy, Default)]
struct Said<'a> {
    /// The first input is the prompt; the host's own context follows it.
    input: Option<&'a str>,
    answer: Option<&'a str>,
    answered_at: Option<u64>,
}

/// What the report's events hold of the root's words.
#[derive(Default)]
struct Dialogue<'a> {
    by_step: HashMap<(u32, u32), Said<'a>>,
    /// By seq.
    sent_back: HashMap<u64, &'a str>,
    is_trimmed: bool,
    started: HashSet<u64>,
}

impl<'a> Dialogue<'a> {
    fn of(report: &'a Report) -> Self {
        let mut all = Self { is_trimmed: report.events_truncated.is_some(), ..Self::default() };
        let key = |turn: &Option<u32>, step: &Option<u32>| (turn.unwrap_or_default(), step.unwrap_or(1));
        let sends_back = |seq| report.overview.sent_back_at.iter().any(|at| at.seq == seq);
        let has_words = |text: &&str| !text.trim().is_empty();
        for event in &report.events {
            match &event.detail {
                EventDetail::StepStart { .. } => all.started.extend([event.seq]),
                EventDetail::UserMessage { text, .. } if sends_back(event.seq) => {
                    all.sent_back.insert(event.seq, text);
                }
                EventDetail::UserMessage { turn, step, text, .. } => {
                    let said = all.by_step.entry(key(turn, step)).or_default();
                    said.input = said.input.or(Some(&**text).filter(has_words));
                }
                EventDetail::AssistantMessage { turn, step, text, .. } => {
                    let said = all.by_step.entry(key(turn, step)).or_default();
                    said.answer = said.answer.or(Some(&**text).filter(has_words));
                    said.answered_at.get_or_insert(event.seq);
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

fn is_next(before: &Step, after: &Step) -> bool {
    let (before, after) = (before.id, after.id);
    (after.turn, after.step) == (before.turn, before.step.saturating_add(1))
        || (after.turn, after.step) == (before.turn.saturating_add(1), 1)
}

impl Page<'_> {
    pub(super) fn step_list(&self) -> Markup {
        let dialogue = Dialogue::of(self.report);
        let shown = self.steps.all.iter().filter(|step| step.shown).count() as u64;
        let (count, total) = (grouped(shown), grouped(self.report.totals.steps));
        html! {
            section #steps {
                h2 { (self.say("Steps", "步骤")) }
                @if shown == 0 { p.soft { (self.say("There are no steps to show.", "没有可显示的步骤。")) } } @else {
                    @if self.trace.partial {
                        p.soft #stored { (self.say("Drawn from a stored report, which has no steps of subagents and no trimmed events. The session's log has them.", "本页来自已存储的报告，其中不含子 Agent 的步骤和被裁剪的事件；会话日志中有完整内容。")) }
                    }
                    @if count != total {
                        p.soft #shown { (say!(self.language, "{count} of {total} steps are shown. Each gap is marked.", "显示了 {total} 步中的 {count} 步，省略之处均有标记。")) }
                    }
                    input #failures type="checkbox"; " " label #failures-label for="failures" { (self.say("Only steps with a failure", "只看有失败的步骤")) }
                }
                @for of_lane in self.steps.all.chunk_by(|a, b| a.lane == b.lane) {
                    @if self.trace.lanes.len() > 1 { h3 #{ "lane-" (of_lane[0].lane) } { (self.lane_name(of_lane[0].lane)) } }
                    @for stretch in of_lane.chunk_by(|a, b| a.shown == b.shown) {
                        @if stretch[0].shown { (self.stretch(stretch, &dialogue)) } @else { (self.gap(stretch)) }
                    }
                }
            }
        }
    }

    fn gap(&self, steps: &[Step]) -> Markup {
        let count = |is_so: fn(&Step) -> bool| steps.iter().filter(|step| is_so(step)).count();
        let (turns, edits) = (count(|step| step.id.step == 1), count(|step| step.edits()));
        let (failed, length, in_words) = (count(|step| step.failed()), steps.len(), counted(steps.len(), "step"));
        let range = format!("{}–{}", step_name(steps[0].id), step_name(steps[length - 1].id));
        html! {
            p.gap.soft #{ "gap-" (anchor(steps[0].lane, steps[0].seq)) } {
                (say!(self.language, "⋯ {in_words} left out, {range}", "⋯ 省略了 {length} 步，{range}"))
                @if turns > 0 { (say!(self.language, " · {turns} with a prompt", " · {turns} 步有提示词")) }
                @if edits > 0 { (say!(self.language, " · {edits} with an edit", " · {edits} 步有修改")) }
                @if failed > 0 { (say!(self.language, " · {failed} with a failure", " · {failed} 步有失败")) }
            }
        }
    }

    fn stretch(&self, steps: &[Step], dialogue: &Dialogue) -> Markup {
        html! {
            @for (index, step) in steps.iter().enumerate() {
                @let follows_trimming = index > 0 && self.trace.partial && dialogue.is_trimmed && !is_next(&steps[index - 1], step);
                @if follows_trimming {
                    p.gap.soft #{ "gap-" (anchor(step.lane, step.seq)) } { (self.say("⋯ steps that the stored report left out", "⋯ 已存储的报告省略的步骤")) }
                }
                @let said = dialogue.said(step);
                @let (before, after): (Vec<_>, Vec<_>) = self.send_backs_in(step).partition(|seq| said.answered_at.is_none_or(|answer| *seq < answer));
                @if step.id.step == 1 { (self.prompt(step, dialogue)) }
                @for seq in before { (self.send_back(seq, dialogue)) }
                (self.step(step, said, dialogue.lost_words_of(step)))
                @for seq in after { (self.send_back(seq, dialogue)) }
            }
        }
    }

    fn send_backs_in(&self, step: &Step) -> impl Iterator<Item = u64> {
        let place = (step.lane, step.seq);
        let is_in = move |at: &&_| {
            self.steps.holding(at).is_some_and(|index| (self.steps.all[index].lane, self.steps.all[index].seq) == place)
        };
        self.report.overview.sent_back_at.iter().filter(is_in).map(|at| at.seq)
    }

    fn lost_words(&self) -> Markup {
        html! { div.soft { (self.prose.markup(self.say("The words here are past `events.max_events`, and were not kept.", "此处的文字超出 `events.max_events`，未被保留。"))) } }
    }

    fn send_back(&self, seq: u64, dialogue: &Dialogue) -> Markup {
        html! {
            div.note.warn #(anchor(0, seq)) {
                b { "↩ " (self.say("Sent back", "被退回")) }
                (dialogue.sent_back.get(&seq).map_or_else(|| self.lost_words(), |text| quotation(text)))
            }
        }
    }

    fn prompt(&self, step: &Step, dialogue: &Dialogue) -> Markup {
        let words = match dialogue.said(step).input {
            Some(input) => quotation(&ellipsized(input, MAX_TEXT_CHARS)),
            None if dialogue.lost_words_of(step) => self.lost_words(),
            None => return html! {},
        };
        let turn = step.id.turn;
        html! { div.note.model.prompt #{ "prompt-" (step.seq) } { b { (say!(self.language, "Turn {turn}", "第 {turn} 轮")) } (words) } }
    }

    fn step(&self, step: &Step, said: Said, has_lost_words: bool) -> Markup {
        let telling = step.calls.iter().find(|call| has_failed(call)).or(step.calls.first());
        let gist = telling.map(|call| format!("{} {}", call.tool, subject(call)));
        let gist = gist.or(said.answer.map(str::to_owned)).unwrap_or_default();
        let spoken = |who: &str, text: &str| html! { div.said { small { (who) } " " (ellipsized(&printable(text), MAX_TEXT_CHARS)) } };
        html! {
            div.step.fail[step.failed()] #(anchor(step.lane, step.seq)) {
                details open[step.decides] {
                    summary {
                        b { (step_name(step.id)) } " "
                        @if step.failed() { span.badge { "✗ " (self.say("failure", "有失败")) } " " }
                        @if step.edits() { span.tone.model { "✎ " } }
                        (ellipsized(&printable(&gist), MAX_GIST_CHARS))
                        @if gist.is_empty() && has_lost_words { small { (self.say("words not kept", "文字未保留")) } }
                        @if step.calls.len() > 1 { " " small { "+" (step.calls.len() - 1) } }
                    }
                }
                div.body {
                    @if has_lost_words { (self.lost_words()) }
                    @if step.id.step != 1 { @if let Some(input) = said.input { (spoken(self.say("Input", "输入"), input)) } }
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
                    @if let Some(miss) = request.cache_miss { " · " span.tone.warn { (miss_words(miss, usage, self.language)) } }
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
                small { (call.end.map_or(self.say("no result", "没有结果").into(), |end| duration(Millis::between(call.at.time, end)))) (self.say(" · event ", " · 事件 ")) (call.at.seq) }
                @for check in &call.checks {
                    div {
                        span class={ "badge " (look(check.state).0) } { (words::check_type(check.check_type, self.language)) " " (words::state(check.state, self.language)) }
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
    let check = call.checks.iter().find(|check| words::is_failure(check.state)).or(call.checks.first());
    match check {
        Some(check) if !ellipsized(&call.preview, MAX_GIST_CHARS / 2).contains(&*check.typed) => &check.typed,
        _ => &call.preview,
    }
}
