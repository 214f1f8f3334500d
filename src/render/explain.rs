//! `audit --explain`: each changed file's role, and every attempt with its evidence, and why it did or did not settle its check.

use super::audit::places;
use super::document::Document;
use super::words::{self, check_state};
use crate::model::{Basis, CheckType, Doubt, Language, say};
use crate::records::{AttemptRecord, CheckState, Effect, Miss};
use crate::report::Report;

pub fn add_roles(document: &mut Document, report: &Report, language: Language) {
    let files = report.changes.iter().flat_map(|changes| &changes.files);
    let lines = files.filter_map(|file| {
        let (path, role, why) = (&file.path, words::role(file.role?, language), file.role_reason?.words(language));
        Some(say!(language, "`{path}`: {role}, because {why}", "`{path}`：{role}，因为{why}"))
    });
    document.section(language.pick("Roles of the changed files", "修改的文件的角色"), lines);
}

pub fn add_attempts(document: &mut Document, report: &Report, language: Language) {
    for check in report.checks.iter().filter(|check| check.ours.is_none()) {
        let (name, state) = (check.typed_name(), check_state(check, language).1);
        let mut lines: Vec<_> =
            check.history.iter().map(|attempt| line(attempt, check.check_type, report, language)).collect();
        let own =
            check.history.iter().filter(|attempt| matches!(attempt.effect, Effect::Decided | Effect::NothingChanged));
        if let more @ 1.. = check.attempts.saturating_sub(own.count() as u64) {
            lines.push(say!(language, "{more} more are only in the session's log", "另有 {more} 次只在会话日志中"));
        }
        document.section(&say!(language, "Attempts at `{name}`: {state}", "`{name}` 的尝试：{state}"), lines);
    }
    let uncounted = report.uncounted_attempts.iter().map(|attempt| line(attempt, CheckType::Test, report, language));
    document.section(language.pick("Attempts that count for no check", "不计入任何检查的尝试"), uncounted);
}

fn line(attempt: &AttemptRecord, check_type: CheckType, report: &Report, language: Language) -> String {
    let command = attempt.command.as_ref().map(|command| format!("`{command}` ")).unwrap_or_default();
    let counts =
        attempt.counts.map(|counts| format!(" ({})", words::counts(counts, check_type, language))).unwrap_or_default();
    let place = places(std::slice::from_ref(&attempt.at), report);
    let place = place.trim_matches([' ', '(', ')']);
    match attempt.effect {
        Effect::NothingToCheck => format!("· {place} {command}{}", effect(attempt.effect, language)),
        _ => {
            let (mark, result) = result(attempt, language);
            let why = attempt.missed_by.map(|missed| format!(" ({})", miss(missed, language))).unwrap_or_default();
            format!("{mark} {place} {command}{result}{counts} → {}{why}", effect(attempt.effect, language))
        }
    }
}

fn result(attempt: &AttemptRecord, language: Language) -> (&'static str, String) {
    let by = attempt.basis.map_or("", |basis| match basis {
        Basis::ExitStatus => language.pick("its exit status", "退出状态"),
        Basis::EchoedStatus => language.pick("what the line echoed", "命令行回显的内容"),
        Basis::OtherChecks => language.pick("the line's status and its other checks", "命令行的状态和其他检查"),
        Basis::Summary => language.pick("its summary", "其汇总"),
        Basis::FailureLines => language.pick("the failures that it printed", "其输出的失败"),
        Basis::Launcher => language.pick("its launcher", "其启动器"),
        Basis::Silence => language.pick("its silence", "其没有输出"),
    });
    match (attempt.state, &attempt.hidden_by) {
        (CheckState::Passed, _) => ("✓", say!(language, "passed, by {by}", "通过，依据{by}")),
        (CheckState::Failed, _) => ("✗", say!(language, "failed, by {by}", "失败，依据{by}")),
        (CheckState::Killed, _) => ("✗", say!(language, "timed out or was killed", "超时或被终止")),
        (CheckState::Unknown, pipe) => {
            let why = words::doubt(attempt.reason.unwrap_or(Doubt::StatusHidden), pipe.as_deref(), language);
            ("?", say!(language, "unknown: {why}", "未知：{why}"))
        }
    }
}

fn effect(effect: Effect, language: Language) -> &'static str {
    match effect {
        Effect::Decided => language.pick("sets the check's state", "决定该检查的状态"),
        Effect::NothingChanged => {
            language.pick("no code changed, so the result before it stands", "代码没有变化，沿用之前的结果")
        }
        Effect::AsWide => language.pick("clears it, being at least as wide", "范围不小于它，因此清除"),
        Effect::SameCounts => language.pick("clears it, having run as many tests", "运行了同样多的测试，因此清除"),
        Effect::RanFailingTests => {
            language.pick("clears it, having run what had failed", "运行了之前失败的部分，因此清除")
        }
        Effect::Narrower => language.pick("does not clear it, being narrower", "范围更窄，不能清除"),
        Effect::UnknownFlag => {
            language.pick("does not clear it: a flag may have narrowed it", "某个参数可能缩小了范围，不能清除")
        }
        Effect::Unreadable => {
            language.pick("leaves it unknown, since code changed after the failure", "失败之后代码有修改，结果变为未知")
        }
        Effect::ContentIsBack => language
            .pick("stands again, since the code is back to what it ran on", "代码已还原为它运行时的内容，重新生效"),
        Effect::PutBack => language.pick("ran on code that was put back", "所运行的代码已被还原"),
        Effect::Stashed => language.pick("ran while the changes were stashed", "运行时修改处于 stash 中"),
        Effect::Scratch => language.pick("ran a file that the run made and removed", "运行的是本次创建后又删除的文件"),
        Effect::NothingToCheck => language.pick("found nothing to check", "没有可检查的内容"),
        Effect::Reformatted => language.pick("checked files that were formatted later", "所检查的文件之后已被格式化"),
    }
}

fn miss(miss: Miss, language: Language) -> &'static str {
    match miss {
        Miss::OtherRunner => language.pick("it used another runner", "使用了另一个运行器"),
        Miss::OtherScript => language.pick("another script may find other tests", "另一个脚本找到的测试可能不同"),
        Miss::OtherFiles => language.pick("a failure is not in its files", "有失败不在它的文件中"),
        Miss::OtherNames => language.pick("its filter does not name a failing test", "它的过滤条件没有选中失败的测试"),
        Miss::OtherFlags => language.pick("its flags may leave a failing test out", "它的参数可能排除失败的测试"),
        Miss::LessStrict => language.pick("it lacks a stricter setting of the failure's", "缺少失败时使用的更严格设置"),
    }
}
