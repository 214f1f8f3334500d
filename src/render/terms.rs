//! The words of outcomes and levels, for people.

use crate::model::Language;

/// `word` is as JSON has it. One that only the host knows stays as it is.
pub fn term(word: &str, language: Language) -> &str {
    let chinese = match word {
        "completed" => "已完成",
        "error" => "出错",
        "timeout" => "超时",
        "max-tokens" => "达到输出上限",
        "blocked" => "被阻止",
        "empty" => "空会话",
        "aborted" => "已中止",
        "interrupted" => "被中断",
        "incomplete" => "未结束",
        "unreadable" => "无法读取",
        "fail" => "未通过",
        "unknown" => "无法判定",
        "warn" => "警告",
        "off" => "已关闭",
        "test" => "测试",
        "build" => "构建",
        "lint" => "代码检查",
        "typecheck" => "类型检查",
        _ => word,
    };
    language.pick(word, chinese)
}
