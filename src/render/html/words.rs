//! The page's words for values that files hold in English.

use crate::ledger::CheckState;
use crate::model::{CheckType, Language, StepId};
use crate::rules::Level;

pub fn step_name(id: StepId) -> String {
    format!("§{}.{}", id.turn, id.step)
}

pub fn level(level: Level, language: Language) -> &'static str {
    match level {
        Level::Fail => language.pick("fail", "未通过"),
        Level::Unknown => language.pick("unknown", "无法判定"),
        Level::Warn => language.pick("warn", "警告"),
        Level::Off => language.pick("off", "已关闭"),
    }
}

pub fn check_type(check_type: CheckType, language: Language) -> &'static str {
    let in_chinese = match check_type {
        CheckType::Test => "测试",
        CheckType::Lint => "代码检查",
        CheckType::Typecheck => "类型检查",
        CheckType::Build => "构建",
    };
    language.pick(check_type.name(), in_chinese)
}

pub fn state(state: CheckState, language: Language) -> &'static str {
    match state {
        CheckState::Passed => language.pick("passed", "通过"),
        CheckState::Failed => language.pick("failed", "失败"),
        CheckState::Killed => language.pick("killed", "被终止"),
        CheckState::Unknown => language.pick("unknown", "未知"),
    }
}

/// Its class and its glyph, so that colour is never alone.
pub fn look(state: CheckState) -> (&'static str, &'static str) {
    match state {
        CheckState::Passed => ("pass", "✓"),
        CheckState::Failed | CheckState::Killed => ("fail", "✗"),
        CheckState::Unknown => ("unknown", "?"),
    }
}

pub fn is_failure(state: CheckState) -> bool {
    matches!(state, CheckState::Failed | CheckState::Killed)
}

/// Of a traced call.
pub fn failure(failure: &str, language: Language) -> String {
    let in_chinese = match failure {
        "denied" => "被拒绝".into(),
        "killed" => "被终止".into(),
        "error" => "出错".into(),
        exit => exit.replace("exit", "退出码"),
    };
    language.pick(failure.into(), in_chinese)
}
