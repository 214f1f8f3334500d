//! The text of a first `inquest.yml`.

use super::advice::reason;
use super::template::yaml_text;
use super::{CodeFolders, Tried};
use crate::model::{Language, say};
use crate::options::GateSettings;
use crate::redact::one_line;

/// Where a project that depends on the package has the schema. Any other gets a copy, since an editor needs a path
/// that is the same for everybody.
pub const INSTALLED_SCHEMA: &str = "node_modules/dsh-inquest/js/schemas/options.json";
pub const COPIED_SCHEMA: &str = ".inquest.schema.json";
pub const SCHEMA: &str = include_str!("../../js/schemas/options.json");

pub struct GateFile<'a> {
    pub tried: &'a [Tried],
    pub code: &'a CodeFolders,
    pub protect: &'a [String],
    /// What the commands were tried with.
    pub settings: &'a GateSettings,
    pub schema: &'a str,
}

impl GateFile<'_> {
    pub fn text(&self, language: Language) -> String {
        let mut lines = vec![
            format!("# yaml-language-server: $schema=./{}", self.schema),
            "gate:".to_owned(),
            say!(
                language,
                "  # Each must pass on the changed code, and again with the tests as they were.",
                "  # 每条命令都必须在改动后的代码上通过，换回原来的测试后也必须通过。"
            ),
            "  commands:".to_owned(),
        ];
        for tried in self.tried {
            let command = yaml_text(&tried.command);
            lines.push(match tried.is_in_gate() {
                true => format!("    - {command}"),
                false => format!("    # - {command} # {}", one_line(&reason(&tried.outcome, language))),
            });
        }
        if self.tried.iter().any(|tried| tried.is_in_gate() && tried.is_red()) {
            lines.push(say!(
                language,
                "  # allow_old_failures: true # tests that failed before a change only warn",
                "  # allow_old_failures: true # 改动前就失败的测试只给出警告"
            ));
        }
        lines.extend(self.code_line(language));
        if !self.protect.is_empty() {
            let files = list(self.protect);
            lines.push(say!(language, "  protect: {files} # must not change", "  protect: {files} # 不得改动"));
        }
        if !self.settings.pass_env.is_empty() {
            lines.push(format!("  pass_env: {}", list(&self.settings.pass_env)));
        }
        if self.settings.verify_seconds != GateSettings::default().verify_seconds {
            lines.push(format!("  verify_seconds: {}", self.settings.verify_seconds));
        }
        lines.push(say!(
            language,
            "  require_change: true # a run that changes nothing fails\n  send_back: 2 # an agent's further tries in one turn\n",
            "  require_change: true # 没有任何改动的运行判为失败\n  send_back: 2 # 智能体在一轮中可以再试的次数\n"
        ));
        lines.join("\n")
    }

    fn code_line(&self, language: Language) -> Option<String> {
        // Without its slash, `src` would also mean `tests/fixtures/src`.
        let folders = list(&self.code.folders.iter().map(|folder| format!("/{folder}")).collect::<Vec<_>>());
        match self.code {
            CodeFolders { folders, .. } if folders.is_empty() => None,
            CodeFolders { covers_product: true, .. } => Some(say!(
                language,
                "  code: {folders} # all of the product; a file outside counts as a test",
                "  code: {folders} # 产品的全部代码；此外的文件都算作测试"
            )),
            CodeFolders { covers_product: false, .. } => Some(say!(
                language,
                "  # code: {folders} # only if that is all of the product; a file outside counts as a test",
                "  # code: {folders} # 仅当这就是产品的全部代码时使用；此外的文件都算作测试"
            )),
        }
    }
}

fn list(items: &[String]) -> String {
    let item = |text: &String| match text.contains([',', '[', ']', '{', '}']) {
        true => serde_json::json!(text).to_string(),
        false => yaml_text(text),
    };
    format!("[{}]", items.iter().map(item).collect::<Vec<_>>().join(", "))
}
