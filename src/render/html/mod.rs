//! Self-contained pages. A run's report has no script and loads nothing, so it opens from any CI artifact.

mod context;
mod scan;
mod steps;
mod timeline;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::audit::{reason, status_word};
use crate::analysis::At;
use crate::model::{Language, Millis, PLUGIN_NAME, duration, grouped, iso_time, wire_name};
use crate::redact::printable;
use crate::report::{Report, Trace};
use crate::rules::{Level, Severity, VerdictStatus};
pub use scan::{Way, scan};
use steps::Steps;

const MAX_ROWS: usize = 50;

/// `script_policy` is the `script-src` of a page that has a script.
pub(super) fn document(title: &str, language: Language, script_policy: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang=(language.pick("en", "zh")) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content={ "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src " (script_policy) };
                link rel="icon" href="data:,";
                title { (printable(title)) " · " (PLUGIN_NAME) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { (body) }
        }
    };
    page.into_string() + "\n"
}

/// A message, with its backticks as code.
pub(super) fn message(text: &str) -> Markup {
    html! { @for (index, part) in printable(text).split('`').enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } } }
}

pub(super) fn glyph(status: VerdictStatus) -> &'static str {
    match status {
        VerdictStatus::Fail => "✗",
        VerdictStatus::Unknown => "?",
        VerdictStatus::Warn => "!",
        VerdictStatus::Pass => "✓",
    }
}

struct Page<'a> {
    report: &'a Report,
    trace: &'a Trace,
    steps: Steps<'a>,
    language: Language,
}

pub fn html(report: &Report, language: Language) -> String {
    let from_events = if report.trace.is_none() { Trace::of_events(report) } else { Trace::default() };
    let trace = report.trace.as_ref().unwrap_or(&from_events);
    let page = Page { report, trace, steps: Steps::choose(report, trace), language };
    let title = format!(
        "{}: {}",
        status_word(report.verdict.status, language),
        report.overview.title.as_ref().unwrap_or(&report.session.id)
    );
    let body = html! { main { (page.verdict()) (page.checks()) (page.timeline()) (page.context()) (page.tools()) (page.signals()) (page.step_list()) } };
    document(&title, language, "'none'", body)
}

impl Page<'_> {
    fn say(&self, en: &'static str, zh: &'static str) -> &'static str {
        self.language.pick(en, zh)
    }

    /// The last few, which are the ones that decide.
    fn links(&self, at: &[At]) -> Markup {
        html! {
            @for at in &at[at.len().saturating_sub(4)..] {
                " "
                @if let Some((target, label)) = self.steps.find(at) { a href={ "#" (target) } { (label) } } @else { small { "seq " (at.seq) } }
            }
        }
    }

    fn more(&self, count: usize) -> Markup {
        html! { @if count > MAX_ROWS { p.soft { (count - MAX_ROWS) (self.say(" more are left out; report.json lists them.", " 项未显示，见 report.json。")) } } }
    }

    fn verdict(&self) -> Markup {
        let Report { verdict, overview, session, totals, .. } = self.report;
        let figures = [
            (self.say("Outcome", "结果"), self.report.outcome.reason.to_string()),
            (self.say("Time", "时长"), duration(overview.run_duration_ms)),
            (self.say("Steps", "步骤"), grouped(totals.steps)),
            (self.say("Tool calls", "工具调用"), grouped(totals.tool_calls)),
            (self.say("Failed calls", "失败的调用"), grouped(totals.tool_failures)),
            ("Tokens", if totals.tokens.total() > 0 { grouped(totals.tokens.total()) } else { "–".into() }),
        ];
        let about = [
            overview.title.as_deref().map(str::to_owned),
            overview.model.as_deref().map(str::to_owned),
            session.started_at.map(iso_time),
            Some(session.id.to_string()),
        ];
        html! {
            header class=(wire_name(&verdict.status)) {
                h1 { span.tone { (glyph(verdict.status)) " " (status_word(verdict.status, self.language)) } " " (message(&reason(self.report, self.language))) }
                p.soft { (printable(&about.into_iter().flatten().collect::<Vec<_>>().join(" · "))) }
                dl { @for (name, value) in figures { div { dt { (name) } dd { (printable(&value)) } } } }
                ul.rows #findings {
                    @for finding in verdict.findings.iter().take(MAX_ROWS) {
                        li {
                            span class={ "badge " (wire_name(&finding.level)) } { (wire_name(&finding.level)) " · " (wire_name(&finding.gate)) }
                            " " span.soft[finding.level == Level::Off] { (message(finding.message.get(self.language))) } (self.links(&finding.at))
                        }
                    }
                }
                (self.more(verdict.findings.len()))
                @if self.trace.partial {
                    p.soft { (self.say("Drawn from a stored report, which leaves out file changes, subagents' steps and any trimmed events. The session's log has them.", "本页来自已存储的报告，其中不含文件修改、子 Agent 的步骤和被裁剪的事件；会话日志中有完整内容。")) }
                }
            }
        }
    }

    fn tools(&self) -> Markup {
        let mut tools: Vec<_> = self.report.stats.by_tool.iter().collect();
        tools.sort_by(|a, b| b.1.latency_ms_total.0.total_cmp(&a.1.latency_ms_total.0));
        let Some(Millis(longest)) = tools.first().map(|(_, tool)| tool.latency_ms_total) else { return html! {} };
        html! {
            section {
                h2 { (self.say("Tools", "工具")) }
                table {
                    thead { tr { th { (self.say("Tool", "工具")) } th.number { (self.say("Calls", "调用")) } th.number { (self.say("Failed", "失败")) } th.number { (self.say("Time", "耗时")) } td.share style="border:0" {} } }
                    @for (name, tool) in tools.iter().take(MAX_ROWS) {
                        @let failed = *self.report.overview.failures_by_tool.get(name).unwrap_or(&tool.errors);
                        tr {
                            td { (printable(name)) }
                            td.number { (grouped(tool.calls)) }
                            td.number { @if failed > 0 { span.tone.fail { "✗ " (grouped(failed)) } } @else { "0" } }
                            td.number { (duration(tool.latency_ms_total)) }
                            td.share.tool { div style=(format!("width:{:.1}%", tool.latency_ms_total.0 * 100.0 / longest.max(1.0))) {} }
                        }
                    }
                }
                (self.more(tools.len()))
            }
        }
    }

    fn signals(&self) -> Markup {
        let signals = &self.report.signals;
        html! {
            @if !signals.is_empty() {
                section {
                    h2 { (self.say("Signals", "信号")) }
                    ul.rows {
                        @for signal in signals.iter().take(MAX_ROWS) {
                            li {
                                span class={ "badge " (if signal.severity == Severity::Warning { "warn" } else { "off" }) } { (wire_name(&signal.severity)) }
                                " " (message(signal.title.get(self.language))) " " small { (message(signal.detail.get(self.language))) } (self.links(&signal.at))
                            }
                        }
                    }
                    (self.more(signals.len()))
                }
            }
        }
    }
}
