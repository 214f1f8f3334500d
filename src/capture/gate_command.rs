//! `/gate`, `/gate trust` and `/gate accept`. They are a person's, and no tool reaches them.

use serde_json::{Value, json};

use super::{Handle, Sessions, project};
use crate::analysis::Liveness;
use crate::load::SessionGate;
use crate::load::config::PROJECT_FILE;
use crate::model::{Language, say};
use crate::options::GateSettings;
use crate::redact::{Redactor, one_line};
use crate::render::audit::status_word;
use crate::report::Build;
use crate::rules::{Finding, Level, Verdict};
use crate::source::dsh::store::Store;

pub const GATE_HINT: &str = "[trust | accept ID]";

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

/// What the tab says above its page, if the session's gate is not all that its project asks.
pub fn gate_notice(store: &Store, session: &str, language: Language) -> Option<String> {
    let gate = SessionGate::read(store, session)?;
    if let Some(cause) = &gate.refusal {
        return Some(refused(cause, language));
    }
    let project = gate.project.as_ref().filter(|_| gate.lacks_trust)?;
    Some(match project::is_trusted(store, project) {
        true => say!(
            language,
            "The commands in {PROJECT_FILE} are trusted now, and run from the next turn on.",
            "{PROJECT_FILE} 中的命令已被信任，将从下一轮开始运行。"
        ),
        false => not_trusted(language),
    })
}

fn refused(cause: &str, language: Language) -> String {
    say!(language, "The gate is refused: {cause}", "门禁配置被拒绝：{cause}")
}

fn not_trusted(language: Language) -> String {
    say!(
        language,
        "This project's gate is not trusted, so the commands in its {PROJECT_FILE} are not run. /gate shows them, and /gate trust allows them.",
        "本项目的门禁尚未被信任，因此不会运行 {PROJECT_FILE} 中的命令。用 /gate 查看，用 /gate trust 允许。"
    )
}

impl Sessions {
    pub fn gate_command(&mut self, handle: Handle, input: &str, language: Language) -> Result<String, Refusal> {
        let not_captured = || Refusal(say!(language, "this session is not being captured", "本会话未被记录"));
        let root = self.members.get(&handle).ok_or_else(not_captured)?.root;
        let words: Vec<_> = input.split([' ', '\t', '\n', ',', '，', '`']).filter(|word| !word.is_empty()).collect();
        let answer = match words[..] {
            [] => self.show_gate(root, language).map(Ok),
            ["trust"] => self.trust_gate(root, language),
            ["accept", ref ids @ ..] if !ids.is_empty() => self.accept(root, ids, language),
            _ => Some(Err(Refusal(say!(language, "usage: /gate {GATE_HINT}", "用法：/gate {GATE_HINT}")))),
        };
        answer.ok_or_else(not_captured)?
    }

    fn verdict(&mut self, root: Handle) -> Option<Verdict> {
        self.with_run(root, Liveness::Running, |run, _, reader| {
            Build::of(&run, &reader.options, &reader.secrets).report().verdict
        })
    }

    /// The web UI folds the answer to its first line.
    fn show_gate(&mut self, root: Handle, language: Language) -> Option<String> {
        let has_turns = !self.fold(root)?.session().turns.is_empty();
        let verdict = self.verdict(root).filter(|_| has_turns);
        let (gate, fold) = (self.next_gate(root)?, self.fold(root)?);
        let open: Vec<_> = verdict.iter().flat_map(open_findings).collect();
        let (count, source) = (open.len(), source_of(&gate, language));
        let mut lines = vec![match &verdict {
            Some(verdict) => {
                let status = status_word(verdict.status, language);
                say!(
                    language,
                    "{status} · open findings: {count} · {source}",
                    "{status} · 未处理的发现：{count} · {source}"
                )
            }
            None => source,
        }];
        lines.extend(gate.refusal.as_ref().map(|cause| refused(cause, language)));
        lines.extend(open.iter().map(|finding| format!("{}  {}", finding.id, message_of(finding, language))));
        if !open.is_empty() {
            lines.push(say!(language, "To accept one: /gate accept ID", "接受某项发现：/gate accept ID"));
        }
        lines.extend(describe(settings_of(&gate.gate), fold.redactor()));
        if let Some(project) = gate.project.as_ref().filter(|_| gate.lacks_trust) {
            lines.push(say!(language, "Not run until /gate trust:", "在 /gate trust 之前不会运行："));
            lines.extend(describe(project::needing_trust(project), fold.redactor()));
        }
        let digest_on_disk = project::read(&fold.session().workspace()).map(|file| file.digest);
        if digest_on_disk != gate.project.map(|kept| kept.digest) {
            lines.push(say!(
                language,
                "{PROJECT_FILE} was changed during a turn, so this session keeps the gate that it had. A new session reads the file.",
                "{PROJECT_FILE} 在某一轮中被修改，因此本会话沿用原来的门禁。新会话会读取该文件。"
            ));
        }
        Some(lines.join("\n"))
    }

    fn trust_gate(&mut self, root: Handle, language: Language) -> Option<Result<String, Refusal>> {
        let (gate, tree, fold) = (self.next_gate(root)?, self.trees.get(&root)?, self.fold(root)?);
        let Some(project) = &gate.project else {
            let cause =
                say!(language, "this session has no {PROJECT_FILE} to trust", "本会话没有可信任的 {PROJECT_FILE}");
            return Some(Err(Refusal(cause)));
        };
        if let Some(cause) = &project.error {
            return Some(Err(Refusal(refused(cause, language))));
        }
        if let Err(error) = project::trust(&tree.store, project, &fold.session().workspace()) {
            return Some(Err(Refusal(say!(language, "the trust cannot be stored: {error}", "无法保存信任：{error}"))));
        }
        let headline = say!(
            language,
            "Trusted, from the next turn on and until {PROJECT_FILE} changes.",
            "已信任：从下一轮开始生效，直到 {PROJECT_FILE} 被修改。"
        );
        let lines: Vec<_> =
            [headline].into_iter().chain(describe(project::needing_trust(project), fold.redactor())).collect();
        Some(Ok(lines.join("\n")))
    }

    fn accept(&mut self, root: Handle, ids: &[&str], language: Language) -> Option<Result<String, Refusal>> {
        let before = self.verdict(root)?;
        if let Some(id) = ids.iter().find(|id| !before.findings.iter().any(|finding| finding.id == **id)) {
            let id = self.fold(root)?.redactor().name(id);
            let cause = say!(
                language,
                "this session has no finding with the id {id}; /gate lists them",
                "本会话没有 id 为 {id} 的发现；可用 /gate 查看"
            );
            return Some(Err(Refusal(cause)));
        }
        let accepted = &mut self.trees.get_mut(&root)?.gate.accepted;
        accepted.extend(ids.iter().map(|id| (*id).to_owned()));
        accepted.sort();
        accepted.dedup();
        self.store_gate(root);
        self.note_work(root);
        let after = self.verdict(root)?;
        let (status, count) = (status_word(after.status, language), open_findings(&after).count());
        let mut lines = vec![say!(
            language,
            "{status} · open findings: {count} · accepted:",
            "{status} · 未处理的发现：{count} · 已接受："
        )];
        let named = before.findings.iter().filter(|finding| ids.contains(&&*finding.id));
        lines.extend(named.map(|finding| format!("{}  {}", finding.id, message_of(finding, language))));
        Some(Ok(lines.join("\n")))
    }
}

fn open_findings(verdict: &Verdict) -> impl Iterator<Item = &Finding> {
    verdict.findings.iter().filter(|finding| finding.level != Level::Off)
}

fn message_of(finding: &Finding, language: Language) -> String {
    let message = &finding.message;
    one_line(language.pick(&message.en, message.zh.as_ref().unwrap_or(&message.en)))
}

fn source_of(gate: &SessionGate, language: Language) -> String {
    match &gate.project {
        Some(_) if gate.refusal.is_some() => say!(language, "the gate is refused", "门禁配置被拒绝"),
        Some(_) if gate.lacks_trust => say!(language, "{PROJECT_FILE} is not trusted yet", "{PROJECT_FILE} 尚未被信任"),
        Some(_) => say!(language, "the gate is from {PROJECT_FILE}", "门禁来自 {PROJECT_FILE}"),
        None if gate.gate.asks_anything() => say!(language, "the gate is from the profile", "门禁来自 profile"),
        None => say!(
            language,
            "this project has no gate; `dsh-inquest init` writes one",
            "本项目没有门禁；可用 `dsh-inquest init` 生成"
        ),
    }
}

/// Those that are not the default. `exit` means nothing in a chat.
fn settings_of(gate: &GateSettings) -> Vec<(String, Value)> {
    let defaults = json!(GateSettings::default());
    let all = json!(gate).as_object().cloned().unwrap_or_default();
    all.into_iter().filter(|(key, value)| key != "exit" && defaults[key] != *value).collect()
}

fn describe(settings: Vec<(String, Value)>, redactor: &Redactor) -> impl Iterator<Item = String> {
    settings.into_iter().map(|(key, value)| format!("  {key}: {}", one_line(&redactor.str(&value.to_string()))))
}
