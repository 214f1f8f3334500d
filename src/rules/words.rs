//! Parts of sentences that several rules share.

use std::fmt::Display;

use crate::model::{ChangeKind, CheckType, Counts, Doubt, Language, Phrase, counted, grouped, say};
use crate::records::Check;

/// A list of failures that is at least this long may have been cut.
const LISTED_FAILURES: usize = 50;

/// A sentence from a function of the language.
pub fn in_both(sentence: impl Fn(Language) -> String) -> Phrase {
    Phrase { en: sentence(Language::En), zh: Some(sentence(Language::Zh)) }
}

/// `` `a`, `b` and 3 more ``, where `names` are the first of `total`.
pub fn listed(names: &[impl Display], total: usize, most: usize, language: Language) -> String {
    let quoted: Vec<_> = names.iter().take(most).map(|name| format!("`{name}`")).collect();
    let (comma, more) = (language.pick(", ", "、"), total.saturating_sub(quoted.len()));
    match quoted.split_last() {
        Some((last, first)) if more == 0 && !first.is_empty() => {
            format!("{}{}{last}", first.join(comma), language.pick(" and ", " 和 "))
        }
        _ if more == 0 => quoted.concat(),
        _ => quoted.join(comma) + &say!(language, " and {more} more", " 等 {total} 项"),
    }
}

/// How many failed, also of those that the check's list has no room for.
pub fn failing_total(check: &Check) -> usize {
    let failing = &check.failing;
    let may_be_cut = failing.len() >= LISTED_FAILURES && failing.iter().all(|failure| failure.test.is_some());
    let counted = check.counts.filter(|_| may_be_cut && check.check_type == CheckType::Test);
    check.failing_count().max(counted.map_or(0, |counts| counts.failed as usize))
}

/// `1 failed, 2 passed`, or `3 problems`.
pub fn counts(counts: Counts, check_type: CheckType, language: Language) -> String {
    let [passed, failed, skipped] = [counts.passed, counts.failed, counts.skipped].map(grouped);
    if check_type != CheckType::Test && counts.passed + counts.skipped == 0 {
        let problems = counted(counts.failed, "problem");
        return say!(language, "{problems}", "{failed} 个问题");
    }
    let parts = [
        (counts.failed > 0).then(|| say!(language, "{failed} failed", "{failed} 个失败")),
        Some(say!(language, "{passed} passed", "{passed} 个通过")),
        (counts.skipped > 0).then(|| say!(language, "{skipped} skipped", "{skipped} 个跳过")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(language.pick(", ", "，"))
}

/// Why a result is not known. `hidden_by` is the pipe or the flag to blame.
pub fn doubt(reason: Doubt, hidden_by: Option<&str>, language: Language) -> String {
    match (reason, hidden_by) {
        (Doubt::UnknownFlag, Some(flag)) => {
            say!(language, "`{flag}` may have left the failure out", "`{flag}` 可能排除了失败的部分")
        }
        (_, Some(pipe)) => say!(language, "`{pipe}` hid its result", "`{pipe}` 隐藏了结果"),
        (Doubt::Background, _) => say!(language, "it was left in the background", "在后台运行且未被收取"),
        (Doubt::NoResult, _) => say!(language, "its call never returned", "调用没有返回"),
        (Doubt::PutBack, _) => say!(language, "the code that it ran on was put back", "它所运行的代码已被还原"),
        (Doubt::Forbidden, _) => say!(language, "its sandbox did not let it start", "沙箱不允许它启动"),
        (Doubt::FailedChain, _) => say!(language, "it was in a chain of commands that failed", "所在的命令链失败"),
        (Doubt::StatusHidden | Doubt::UnknownFlag, _) => say!(language, "its exit status was hidden", "退出状态被隐藏"),
    }
}

pub fn change_kind(kind: ChangeKind, language: Language) -> &'static str {
    match kind {
        ChangeKind::Added => language.pick("added", "新增"),
        ChangeKind::Modified => language.pick("modified", "修改"),
        ChangeKind::Removed => language.pick("removed", "删除"),
    }
}
