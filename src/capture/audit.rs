//! `session_audit`, `/session-audit` and `/audit-list`.

use clap::ValueEnum;
use serde::Deserialize;
use serde_json::{Value, json};

use super::tools::read_arguments;
use super::{Handle, Sessions};
use crate::analysis::{Liveness, Run};
use crate::fold::Keep;
use crate::load::{self, Locator, Reader};
use crate::model::{Language, Session, ellipsized, say};
use crate::options::{Options, Patch};
use crate::redact::one_line;
use crate::render::audit::{audit, folded};
use crate::render::comparison::comparison;
use crate::render::document::Format;
use crate::render::html::html;
use crate::render::sessions::sessions;
use crate::report::{Build, Listing, Report};
use crate::source::dsh::store::Store;

#[derive(Clone)]
pub struct AuditRequest {
    /// An id or a prefix; `None` for the caller's own session.
    pub session_id: Option<String>,
    pub lists_sessions: bool,
    /// The session to compare it with, likewise.
    pub compare_to: Option<String>,
    /// `None` for the HTML page.
    format: Option<Format>,
    /// The web UI folds a command's answer to its first line.
    is_command: bool,
    language: Language,
    /// The operator's. Its patch has only the thresholds of this request, since nothing else overrules a session's own gate.
    reader: Reader,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    session_id: Option<String>,
    format: Format,
    compare_to: Option<String>,
    list_sessions: bool,
    thresholds: Value,
}

impl AuditRequest {
    pub fn of_tool(reader: &Reader, arguments: Value, language: Language) -> Result<Self, String> {
        let Arguments { session_id, compare_to, format, list_sessions, thresholds } =
            read_arguments("session_audit", arguments)?;
        let patch = Patch::strict(json!({"audit": {"thresholds": thresholds}}))
            .map_err(|error| error.to_string().replace("audit.thresholds", "thresholds"))?;
        let [session_id, compare_to] =
            [session_id, compare_to].map(|id| id.map(|id| id.trim().to_owned()).filter(|id| !id.is_empty()));
        Ok(Self {
            session_id,
            compare_to,
            lists_sessions: list_sessions,
            format: Some(format),
            is_command: false,
            language,
            reader: Reader { patch, ..reader.clone() }.under((*reader.options).clone()),
        })
    }

    /// `[format] [id]`, in either order.
    pub fn of_command(reader: &Reader, input: &str, lists_sessions: bool, language: Language) -> Result<Self, String> {
        let format_of = |word: &str| Format::from_str(word, true).ok();
        let (formats, ids): (Vec<_>, Vec<_>) = input.split_whitespace().partition(|word| format_of(word).is_some());
        if formats.len() > 1 || ids.len() > usize::from(!lists_sessions) {
            let usage = if lists_sessions {
                "/audit-list [text|markdown|json]"
            } else {
                "/session-audit [text|markdown|json] [session id]"
            };
            return Err(say!(language, "usage: {usage}", "用法：{usage}"));
        }
        let format = Some(formats.first().and_then(|word| format_of(word)).unwrap_or_default());
        Ok(Self {
            session_id: ids.first().map(|id| (*id).to_owned()),
            compare_to: None,
            lists_sessions,
            format,
            is_command: true,
            language,
            reader: Reader { patch: Patch::default(), ..reader.clone() },
        })
    }

    pub fn of_page(reader: &Reader, language: Language) -> Self {
        Self {
            session_id: None,
            compare_to: None,
            lists_sessions: false,
            format: None,
            is_command: false,
            language,
            reader: Reader { patch: Patch::default(), ..reader.clone() },
        }
    }

    pub fn find_journals_beside(&mut self, store: Store) {
        self.reader.host_store = Some(store);
    }

    fn keep(&self) -> Keep {
        Keep { events: self.format.is_none() || self.compare_to.is_some(), evidence: self.format.is_none() }
    }

    /// The whole id that a prefix stands for. An unknown one is refused without decoding any log.
    pub fn whole_id(&self, locator: &Locator, id: &str) -> Result<String, String> {
        let (language, shown) = (self.language, ellipsized(&one_line(id), 40));
        locator.whole_id(id).map(|whole| whole.unwrap_or_else(|| id.to_owned())).map_err(|error| match error {
            load::LoadError::NotFound(_) => say!(
                language,
                "session \"{shown}\" was not found; give a session's id or a unique prefix (/audit-list and list_sessions show them), or a format: text, markdown, json",
                "找不到会话“{shown}”；请给出会话 id 或唯一前缀（可用 /audit-list 或 list_sessions 查看），或一种格式：text、markdown、json"
            ),
            load::LoadError::Ambiguous(_) if language == Language::Zh => {
                format!("“{shown}”不唯一：有多个会话以此开头；请给出更长的 id（可用 /audit-list 查看）")
            }
            other => self.explained(&other),
        })
    }

    pub fn stored_report(&self, locator: &Locator, id: &str) -> Result<Report, String> {
        locator
            .by_id(id)
            .and_then(|input| self.reader.report(&input, self.keep()))
            .map_err(|error| self.explained(&error))
    }

    /// The cause is often the system's own message, which has no translation.
    fn explained(&self, error: &load::LoadError) -> String {
        say!(self.language, "{error}", "无法读取该会话：{error}")
    }

    /// `own_call` is the running call that asked, which the audit leaves out.
    pub fn live_report(
        &self,
        sessions: &mut Sessions,
        handle: Handle,
        own_call: Option<&str>,
    ) -> Result<Report, String> {
        let accepts_in_chat = sessions.serves_web(handle);
        let report = sessions.with_run(handle, Liveness::Running, |run, fold, reader| {
            let without_own = own_call.map(|id| without_call(run.root, id));
            let listing = self.keep().events.then(|| Listing { entries: fold.entries(), looks_up_artifacts: false });
            let run = Run::new(without_own.as_ref().unwrap_or(run.root), run.subagents().iter().copied(), run.liveness);
            let operator = self.reader.under((*reader.options).clone()).options;
            let options = Options { redact: fold.options().redact.clone(), ..(*operator).clone() };
            let (options, traces) = (&options, self.keep().evidence);
            let build = Build { options, listing, traces, ..Build::of(&run, &operator, &reader.secrets) };
            Report { accepts_in_chat, ..build.report() }
        });
        report.ok_or_else(|| say!(self.language, "this session is not being captured", "本会话未被记录"))
    }

    /// `baseline` is the report of the session that `compare_to` names.
    pub fn render(&self, report: &Report, baseline: Option<&Report>) -> String {
        let text = match (self.format, baseline) {
            (None, _) => html(report, self.language),
            (Some(format), Some(baseline)) => comparison(baseline, report, format, self.language, false),
            (Some(format), None) if self.is_command => folded(report, self.session_id.is_some(), format, self.language),
            (Some(format), None) => audit(report, format, self.language, false),
        };
        text.trim_end().to_owned()
    }

    pub fn list(&self, locator: &Locator) -> String {
        // The list itself marks what is damaged.
        let listed = load::list(&self.reader, &locator.store, load::LISTED_SESSIONS, true, &mut drop);
        sessions(&listed, jiff::Timestamp::now().as_millisecond(), self.format.unwrap_or_default(), self.language)
            .trim_end()
            .to_owned()
    }
}

/// In code mode the running call is nested, and the program around it is left out too.
fn without_call(session: &Session, id: &str) -> Session {
    let mut session = session.clone();
    let is_outer = |outer: &str| id.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'));
    session.calls.retain(|call| call.result.is_some() || !is_outer(&call.id));
    session
}
