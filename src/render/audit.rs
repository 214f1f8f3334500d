//! The review as text, and the audit, which adds the run's figures to it.

use std::collections::HashSet;

use super::document::{Document, Format, quoted};
use super::json;
pub use super::review::reason;
use super::review::{self, CheckRow, Output, Part, Review, own_runs};
pub use super::words::status_word;
use super::words::{self, Heading, Tone};
use crate::analysis::At;
use crate::model::{Language, ellipsized, grouped, iso_time, say, wire_name};
use crate::redact::one_line;
use crate::report::{Audit, Report};
use crate::rules::{Level, Severity};

/// dsh's web UI shows no more of a command's output until it is expanded. Markdown adds `## `.
const HEADLINE_CHARS: usize = 76;
/// `session-` and eight digits, which `/session-audit` takes as a prefix.
const SHORT_ID_CHARS: usize = 16;
const TASK_CHARS: usize = 200;
const TOP_TOOLS: usize = 8;
const MAX_LINES: usize = 30;
const MAX_OUTPUTS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Reader {
    /// The first line is whole there, and a failure's message is wanted.
    Terminal,
    Chat,
}

pub fn audit(report: &Report, format: Format, language: Language, colour: bool) -> String {
    match format {
        Format::Text => document(report, language).text(colour),
        Format::Markdown => document(report, language).markdown(),
        Format::Json => json::text(&Audit::of(report), true),
    }
}

/// The audit for dsh's web UI, where only the first line shows at first. A session that was asked for by id is named there.
pub fn folded(report: &Report, names_session: bool, format: Format, language: Language) -> String {
    let mut document = document(report, language);
    let mut status = status_word(report.verdict.status, language).to_owned();
    if names_session {
        status += &format!(" · {}", report.session.id.chars().take(SHORT_ID_CHARS).collect::<String>());
    }
    // The cut must not take away whether a test shows the change.
    let (start, proof) =
        (format!("{status}: {}", review::first_reason(report, language)), review::proof_clause(report, language));
    document.headline = ellipsized(&start, HEADLINE_CHARS.saturating_sub(proof.chars().count())) + &proof;
    // `/gate accept` is for the session that it is typed in.
    if let Some(accepting) = review::accepting(report, true, language).filter(|_| !names_session) {
        add_part(&mut document, &accepting, Reader::Chat, language);
    }
    match format {
        Format::Text => document.text(false),
        Format::Markdown => document.markdown(),
        Format::Json => audit(report, format, language, false),
    }
}

/// The verdict, and every attempt at a check. The audit's JSON has the same under each check's `history`.
pub fn explained(report: &Report, format: Format, language: Language, colour: bool) -> String {
    let mut document = opening(report, &Review::of(report, language), Reader::Chat, language);
    super::explain::add_roles(&mut document, report, language);
    super::explain::add_attempts(&mut document, report, language);
    match format {
        Format::Text => document.text(colour),
        Format::Markdown => document.markdown(),
        Format::Json => json::text(&Audit::explained(report), true),
    }
}

/// The verdict, and what the failed checks printed. An audit leaves that out, since it is pasted into chats and comments.
pub fn verdict_with_output(report: &Report, language: Language) -> Document {
    let review = Review::of(report, language);
    let mut document = opening(report, &review, Reader::Terminal, language);
    if let Some(accepting) = &review.accepting {
        add_part(&mut document, accepting, Reader::Terminal, language);
    }
    // A report that an earlier job left behind is told by its time.
    let (id, ended) = (&report.session.id, iso_time(report.generated_at));
    let session = say!(language, "{id}, last event at {ended}", "{id}，最后一个事件在 {ended}");
    let time = report.overview.own_runs_ms.map(|_| review.time.clone());
    document
        .section(language.pick("Session", "会话"), review.revision.clone().into_iter().chain([session]).chain(time));
    let of_agent =
        review.checks.iter().filter_map(|row| Some(Output::of(&row.check.name(), row.output?, true, language)));
    let of_agent: Vec<_> = of_agent.collect();
    let ours = review.evidence.iter().flat_map(|part| &part.rows).filter_map(|row| row.output.as_ref());
    // The checks of one command line share its output.
    let mut shown = HashSet::new();
    let outputs = ours.chain(of_agent.iter().take(MAX_OUTPUTS)).filter(|output| output.is_open);
    for output in outputs.filter(|output| shown.insert(&output.text)) {
        document.quote(&output.title, &output.text);
    }
    document
}

/// The review's opening, up to the lists of changes and checks.
fn opening(report: &Report, review: &Review, reader: Reader, language: Language) -> Document {
    let status = report.verdict.status;
    let mut document = Document::new(format!("{}: {}", status_word(status, language), review.reason));
    document.tone = Some(status);
    let meaning = review.meaning.filter(|_| reader == Reader::Terminal);
    document.section("", meaning.map(str::to_owned).into_iter().chain(review.tests_at_end.clone()));
    let findings = report.verdict.findings.iter().enumerate().map(|(place, finding)| {
        let is_headline = place == 0 && finding.level != Level::Off && reader == Reader::Terminal;
        let message = if is_headline { language.pick("as above", "同上") } else { finding.message.get(language) };
        let attempt = own_runs::attempt_behind(finding, report).filter(|_| finding.at.is_empty());
        let at = places(attempt.map_or(&finding.at[..], std::slice::from_ref), report);
        let (sign, gate) = (Tone::from(finding.level).sign(), wire_name(&finding.gate));
        format!("{sign} {} {gate}: {message}{at}", words::level(finding, language))
    });
    document.section(Heading::Findings.get(language), findings);
    add_part(&mut document, &review.advice, reader, language);
    if let Some(task) = &review.task {
        document.quote(&task.title, &ellipsized(&one_line(&task.opening), TASK_CHARS));
    }
    review.evidence.iter().for_each(|part| add_part(&mut document, part, reader, language));
    document
}

fn add_part(document: &mut Document, part: &Part, reader: Reader, language: Language) {
    let (title, summary) = (part.title, &part.summary);
    if part.rows.is_empty() {
        return document.section(title, Some(summary.clone()).filter(|summary| !summary.is_empty()));
    }
    let title =
        if summary.is_empty() { title.into() } else { say!(language, "{title}: {summary}", "{title}：{summary}") };
    let mut lines = Vec::new();
    for (place, row) in part.rows.iter().take(MAX_LINES).enumerate() {
        lines.push(one_line(&row.line()));
        let message = row.message.iter().filter(|_| reader == Reader::Terminal && place <= part.open_rows);
        lines.extend(row.diff.iter().chain(message).map(|line| quoted(line)));
    }
    lines.extend(left_out(part.rows.len(), language));
    lines.extend((part.unlisted > 0).then(|| words::unlisted(part.unlisted, language)));
    document.add(&title, lines);
}

/// The last few events, which are the ones that decide.
pub(super) fn places(at: &[At], report: &Report) -> String {
    let place = |at: &At| {
        if at.session == report.session.id {
            format!("seq {}", at.seq)
        } else {
            format!("{} seq {}", ellipsized(&at.session, 9), at.seq)
        }
    };
    let shown: Vec<_> = at[at.len().saturating_sub(3)..].iter().map(place).collect();
    if shown.is_empty() {
        String::new()
    } else {
        format!(" ({}{})", if at.len() > 3 { "…, " } else { "" }, shown.join(", "))
    }
}

fn left_out(total: usize, language: Language) -> Option<String> {
    let more = total.checked_sub(MAX_LINES).filter(|more| *more > 0)?;
    Some(say!(language, "… and {more} more, which report.json lists", "……另有 {more} 项，见 report.json"))
}

fn bounded(lines: Vec<String>, language: Language) -> Vec<String> {
    let more = left_out(lines.len(), language);
    lines.into_iter().take(MAX_LINES).chain(more).collect()
}

fn document(report: &Report, language: Language) -> Document {
    let (audit, review) = (Audit::of(report), Review::of(report, language));
    let mut document = opening(report, &review, Reader::Chat, language);
    if let Some(changes) = &review.changes {
        add_part(&mut document, changes, Reader::Chat, language);
    }
    let mut lines: Vec<_> = review.checks.iter().map(|check| check_line(check, language)).collect();
    if lines.is_empty() && report.overview.knows_checks && review.no_checks.is_some() {
        lines.push(say!(language, "No verification command was observed.", "未观察到验证命令。"));
    }
    // From here on the headings are those that dsh-session-audit's users know.
    document.section(language.pick("Verification", "验证"), bounded(lines, language));
    let signals = report.signals.iter().map(|signal| {
        format!("{} {}", if signal.severity == Severity::Warning { "⚠" } else { "ℹ" }, signal.title.get(language))
    });
    document.section(language.pick("Execution signals", "执行信号"), bounded(signals.collect(), language));
    document.section(language.pick("Session", "会话"), session_lines(&audit, &review, language));
    if let Some(no_log) = review.no_log {
        document.section(language.pick("Execution", "执行"), [no_log.to_owned()]);
        return document;
    }
    document.section(language.pick("Execution", "执行"), execution_lines(&audit, language));
    let cost = report
        .cost_text(language)
        .map(|cost| say!(language, "Cost, with subagents: {cost}", "费用（含子 Agent）：{cost}"));
    document.section(Heading::Tools.get(language), tool_lines(&audit, language));
    document.section(Heading::Tokens.get(language), [token_line(&audit, language)].into_iter().chain(cost));
    document.section(language.pick("Context", "上下文"), context_lines(report, language));
    document.section(language.pick("Subagents", "子 Agent"), bounded(subagent_lines(report, language), language));
    document.section(language.pick("Data quality", "数据质量"), bounded(quality_lines(report, language), language));
    document
}

fn check_line(CheckRow { check, tone, state, facts, .. }: &CheckRow, language: Language) -> String {
    let (sign, name, check_type) = (tone.sign(), check.name(), words::check_type(check.check_type, language));
    let colon = if facts.is_empty() { "" } else { language.pick(": ", "：") };
    format!("{sign} `{name}` [{check_type}] {state}{colon}{}", facts.join(" · "))
}

fn session_lines(Audit { session, .. }: &Audit, review: &Review, language: Language) -> Vec<String> {
    let (id, lasted) = (session.id, &review.time);
    let provider = session.provider.map(|provider| format!(" ({provider})")).unwrap_or_default();
    let lines = [
        Some(format!("ID: {id}")),
        review.revision.clone(),
        session.title.map(|title| say!(language, "Title: {title}", "标题：{title}")),
        session.model.map(|model| say!(language, "Model: {model}{provider}", "模型：{model}{provider}")),
        session.started_at.as_ref().map(|started| {
            say!(language, "Started: {started} · Duration: {lasted}", "开始：{started} · 时长：{lasted}")
        }),
    ];
    lines.into_iter().flatten().collect()
}

fn execution_lines(Audit { execution, .. }: &Audit, language: Language) -> Vec<String> {
    let (turns, steps, messages) = (execution.turns, execution.steps, execution.assistant_messages);
    let endings = execution
        .turn_end_reasons
        .iter()
        .map(|(reason, count)| format!("{}×{count}", words::ending(reason, language)))
        .collect::<Vec<_>>()
        .join(", ");
    let mut lines = vec![say!(
        language,
        "Turns: {turns} · Steps: {steps} · Assistant messages: {messages}",
        "轮次：{turns} · 步骤：{steps} · 助手消息：{messages}"
    )];
    lines.extend((!endings.is_empty()).then(|| say!(language, "Turn endings: {endings}", "轮次结束方式：{endings}")));
    lines
}

fn tool_lines(Audit { tools, .. }: &Audit, language: Language) -> Vec<String> {
    let (total, ok, failed, open, rate) = (
        tools.total_calls,
        tools.successful_calls,
        tools.failed_calls,
        tools.unresolved_calls,
        tools.failure_rate * 100.0,
    );
    let totals = say!(
        language,
        "Total calls: {total} · Succeeded: {ok} · Failed: {failed} · Unresolved: {open} · Failure rate: {rate:.1}%",
        "调用：{total} · 成功：{ok} · 失败：{failed} · 无结果：{open} · 失败率：{rate:.1}%"
    );
    let top = tools.by_tool.iter().take(TOP_TOOLS).map(|tool| match (tool.name, tool.calls, tool.failed) {
        (name, calls, 0) => format!("{name}: {calls}"),
        (name, calls, failed) => {
            say!(language, "{name}: {calls} ({failed} failed)", "{name}: {calls}（{failed} 次失败）")
        }
    });
    [totals].into_iter().chain(top).collect()
}

fn token_line(audit: &Audit, language: Language) -> String {
    let Some(tokens) = &audit.tokens else {
        return say!(language, "Unavailable: the provider reported none.", "不可用：提供方没有上报。");
    };
    let parts = [
        (language.pick("Input: ", "输入："), tokens.input_tokens, true),
        (language.pick("Output: ", "输出："), tokens.output_tokens, true),
        (language.pick("Reasoning, within output: ", "推理（含在输出中）："), tokens.reasoning_tokens, false),
        (language.pick("Cache read: ", "缓存读取："), tokens.cache_read_tokens, false),
        (language.pick("Cache write: ", "缓存写入："), tokens.cache_write_tokens, false),
        (language.pick("Total: ", "合计："), tokens.total_tokens, true),
    ];
    parts
        .iter()
        .filter(|(_, count, always)| *always || *count > 0)
        .map(|(label, count, _)| format!("{label}{}", grouped(*count)))
        .collect::<Vec<_>>()
        .join(" · ")
}

fn context_lines(report: &Report, language: Language) -> Vec<String> {
    let Some(context) = &report.context else { return Vec::new() };
    let [peak, last, growth] = [context.peak_tokens, context.final_tokens, context.growth_per_step].map(grouped);
    let window = context.window.map(|window| format!(" / {}", grouped(window))).unwrap_or_default();
    let largest: Vec<_> = context
        .largest_results
        .iter()
        .take(3)
        .map(|result| format!("{} {} B{}", result.tool, grouped(result.bytes), places(&result.at, report)))
        .collect();
    let largest = largest.join(", ");
    let mut lines = vec![say!(
        language,
        "Peak: {peak}{window} tokens · Final: {last} · Growth per step: {growth}",
        "峰值：{peak}{window} token · 最终：{last} · 每步增长：{growth}"
    )];
    lines.extend(
        (!largest.is_empty()).then(|| say!(language, "Largest results: {largest}", "最大的工具结果：{largest}")),
    );
    lines
}

fn subagent_lines(report: &Report, language: Language) -> Vec<String> {
    let figures = |steps: u64, calls: u64, tokens: u64| {
        let tokens = grouped(tokens);
        say!(
            language,
            "Steps: {steps} · Calls: {calls} · Tokens: {tokens}",
            "步骤：{steps} · 调用：{calls} · Token：{tokens}"
        )
    };
    let all = figures(report.totals.steps, report.totals.tool_calls, report.totals.tokens.total());
    let each = report.subagents.iter().map(|subagent| {
        let (name, stats) = (subagent.label.as_ref().unwrap_or(&subagent.id), &subagent.stats);
        format!(
            "`{name}`: {} · {}",
            words::ending(&subagent.outcome.reason, language),
            figures(stats.steps, stats.tool_calls, stats.tokens.total())
        )
    });
    report
        .subagents
        .first()
        .map(|_| say!(language, "The whole run · {all}", "整次运行 · {all}"))
        .into_iter()
        .chain(each)
        .collect()
}

fn quality_lines(Report { data_quality: quality, .. }: &Report, language: Language) -> Vec<String> {
    let skipped = quality.skipped_rows;
    let torn = quality
        .torn_tail
        .then(|| say!(language, "The log's last row or frame is torn.", "日志的最后一行或最后一帧不完整。"));
    let unknown = quality
        .unknown_event_types
        .iter()
        .map(|(name, count)| say!(language, "Unknown event type `{name}` ×{count}", "未知事件类型 `{name}` ×{count}"));
    quality
        .problems
        .iter()
        .map(|problem| format!("{}: {}", problem.at, problem.message))
        .chain((skipped > 0).then(|| say!(language, "Skipped events: {skipped}", "跳过的事件：{skipped}")))
        .chain(torn)
        .chain(unknown)
        .chain(quality.not_recorded.iter().map(|what| say!(language, "Not recorded: {what}", "未记录：{what}")))
        .collect()
}
