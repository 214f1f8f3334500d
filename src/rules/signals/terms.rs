//! Terms that signals share with the page.

use crate::flight::MissCause;
use crate::model::Language;

/// How a turn ended. A word that only the host knows stays as it is.
pub fn ending(reason: &str, language: Language) -> &str {
    let in_chinese = match reason {
        "completed" => "已完成",
        "error" => "出错",
        "max-tokens" => "输出 token 用尽",
        "blocked" => "被阻止",
        "aborted" => "已中止",
        "interrupted" => "因崩溃而中断",
        "forked" => "已分支",
        "incomplete" => "未结束",
        "empty" => "空会话",
        other => other,
    };
    language.pick(reason, in_chinese)
}

pub fn miss_cause(cause: MissCause, language: Language) -> &'static str {
    match cause {
        MissCause::Model => language.pick("the model changed", "模型变了"),
        MissCause::Tools => language.pick("the tools changed", "工具变了"),
        MissCause::System => language.pick("the system prompt changed", "系统提示词变了"),
        MissCause::History => language.pick("the history was rewritten", "历史被改写"),
        MissCause::None => {
            language.pick("the log shows no change, so the cache may have expired", "日志中没有变化，缓存可能已过期")
        }
    }
}
