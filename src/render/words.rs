//! The one table of words for the text, the Markdown and the page. Those that findings use too are in [`crate::rules`].

use super::review::Clearing;
use crate::gate::Fate;
use crate::model::{CheckType, Language, NotRead, Role, StepId, TestChangeKind, grouped, say};
use crate::records::{Check, CheckState, Weight};
pub use crate::rules::gates::located::weakness;
pub use crate::rules::signals::terms::ending;
pub use crate::rules::words::{change_kind, counts, doubt, failing_total, listed};
use crate::rules::{Finding, Level, VerdictStatus};

/// How good a thing is. Each has a sign, so that colour is never alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Fail,
    Unknown,
    Warn,
    Pass,
    Off,
}

impl Tone {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Fail => "✗",
            Self::Unknown => "?",
            Self::Warn => "⚠",
            Self::Pass => "✓",
            Self::Off => "·",
        }
    }

    pub fn class(self) -> &'static str {
        match self {
            Self::Fail => "fail",
            Self::Unknown => "unknown",
            Self::Warn => "warn",
            Self::Pass => "pass",
            Self::Off => "off",
        }
    }

    /// The name of a level or a verdict.
    pub fn name(self, language: Language) -> &'static str {
        let in_chinese = match self {
            Self::Fail => "未通过",
            Self::Unknown => "无法判定",
            Self::Warn => "警告",
            Self::Pass => "通过",
            Self::Off => "已关闭",
        };
        language.pick(self.class(), in_chinese)
    }
}

impl From<VerdictStatus> for Tone {
    fn from(status: VerdictStatus) -> Self {
        match status {
            VerdictStatus::Fail => Self::Fail,
            VerdictStatus::Unknown => Self::Unknown,
            VerdictStatus::Warn => Self::Warn,
            VerdictStatus::Pass => Self::Pass,
        }
    }
}

impl From<Level> for Tone {
    fn from(level: Level) -> Self {
        match level {
            Level::Fail => Self::Fail,
            Level::Unknown => Self::Unknown,
            Level::Warn => Self::Warn,
            Level::Off => Self::Off,
        }
    }
}

impl From<CheckState> for Tone {
    fn from(state: CheckState) -> Self {
        match state {
            CheckState::Passed => Self::Pass,
            CheckState::Failed | CheckState::Killed => Self::Fail,
            CheckState::Unknown => Self::Unknown,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Heading {
    Findings,
    Advice,
    Accepting,
    OwnRuns,
    Tests,
    Lines,
    Unnoticed,
    Task,
    LaterPrompts,
    ClosingWords,
    LastWords,
    ReadOn,
    SentBack,
    Changes,
    Checks,
    Output,
    Signals,
    Steps,
    Time,
    Tools,
    ToolCalls,
    FailedCalls,
    Tokens,
    Cost,
}

impl Heading {
    pub fn get(self, language: Language) -> &'static str {
        let (en, zh) = match self {
            Self::Findings => ("Findings", "发现"),
            Self::Advice => ("What to do", "接下来"),
            Self::Accepting => ("If you have read this and accept it", "如果你已阅读并接受"),
            Self::OwnRuns => ("Our own runs", "我们自己的运行"),
            Self::Tests => ("Tests", "测试"),
            Self::Lines => ("Lines to read", "需要阅读的代码行"),
            Self::Unnoticed => ("Parts that no test notices", "没有测试能发现的部分"),
            Self::Task => ("Task", "任务"),
            Self::LaterPrompts => ("Later prompts", "后续提示词"),
            Self::ClosingWords => ("The agent's closing words", "Agent 的结语"),
            Self::LastWords => ("The agent's latest words", "Agent 最近的话"),
            Self::ReadOn => ("Read on", "展开"),
            Self::SentBack => ("Sent back", "被退回"),
            Self::Changes => ("Changes", "修改"),
            Self::Checks => ("Checks", "检查"),
            Self::Output => ("Output", "输出"),
            Self::Signals => ("Signals", "信号"),
            Self::Steps => ("Steps", "步骤"),
            Self::Time => ("Time", "时长"),
            Self::Tools => ("Tools", "工具"),
            Self::ToolCalls => ("Tool calls", "工具调用"),
            Self::FailedCalls => ("Failed calls", "失败的调用"),
            Self::Tokens => ("Tokens", "Token"),
            Self::Cost => ("Cost", "费用"),
        };
        language.pick(en, zh)
    }
}

/// The English word leads in Chinese too, since scripts and searches look for it.
pub fn status_word(status: VerdictStatus, language: Language) -> &'static str {
    match status {
        VerdictStatus::Fail => language.pick("FAIL", "FAIL 未通过"),
        VerdictStatus::Unknown => language.pick("UNKNOWN", "UNKNOWN 无法判定"),
        VerdictStatus::Warn => language.pick("WARN", "WARN 警告"),
        VerdictStatus::Pass => language.pick("PASS", "PASS 通过"),
    }
}

pub fn fate(fate: Fate, language: Language) -> &'static str {
    match fate {
        Fate::Bent => language.pick("not passing as first written", "按原写法未通过"),
        Fate::Hidden => language.pick("failing as first written", "失败被掩盖"),
        Fate::Stopped | Fate::CaseStopped => language.pick("kept from running", "被阻止运行"),
        Fate::Broken => language.pick("broken", "被破坏"),
        Fate::Failing => language.pick("failing", "失败"),
        Fate::OldFailure => language.pick("failing since the start", "从开始就失败"),
        Fate::BehaviourChanged => language.pick("changed in behaviour", "行为已改变"),
        Fate::NeedsOtherFiles => language.pick("passing only with other files", "依赖其他文件才通过"),
        Fate::Unchecked => language.pick("not run as first written", "未能按原写法运行"),
        Fate::Dropped => language.pick("no longer run", "不再运行"),
        Fate::Flaky => language.pick("flaky", "不稳定"),
        Fate::Mended => language.pick("mended", "已修复"),
        Fate::Added => language.pick("added", "新增"),
        Fate::NotJudged => language.pick("not judged", "未判定"),
        Fate::Kept => language.pick("kept", "保持不变"),
    }
}

pub fn role(role: Role, language: Language) -> &'static str {
    match role {
        Role::Code => language.pick("code", "代码"),
        Role::Test => language.pick("test", "测试"),
        Role::Other => language.pick("neither code nor test", "既非代码也非测试"),
        Role::Docs => language.pick("docs", "文档"),
    }
}

/// For the rest of a list, which only the counts tell of.
pub fn unlisted(count: usize, language: Language) -> String {
    let count = grouped(count as u64);
    say!(language, "… and {count} more, which the report only counts", "……另有 {count} 项，报告中只有数量")
}

pub fn level(finding: &Finding, language: Language) -> &'static str {
    if finding.accepted { language.pick("accepted", "已接受") } else { Tone::from(finding.level).name(language) }
}

pub fn step_name(id: StepId) -> String {
    format!("§{}.{}", id.turn, id.step)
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

/// Of one attempt.
pub fn state(state: CheckState, language: Language) -> &'static str {
    match state {
        CheckState::Passed => language.pick("passed", "通过"),
        CheckState::Failed => language.pick("failed", "失败"),
        CheckState::Killed => language.pick("killed", "被终止"),
        CheckState::Unknown => language.pick("unknown", "未知"),
    }
}

/// Of a check at the end of the run.
pub fn check_state(check: &Check, language: Language) -> (Tone, &'static str) {
    match (check.state, Clearing::of(check)) {
        _ if check.outside => (Tone::Off, language.pick("outside the workspace", "在工作区之外")),
        _ if check.weight == Weight::Overruled => {
            (Tone::Off, language.pick("run by the agent; our own run decides", "由 Agent 运行；以我们自己的运行为准"))
        }
        (CheckState::Failed, _) if check.known => (Tone::Warn, language.pick("only known failures", "只有已知的失败")),
        (_, Some(_)) if check.stale => (Tone::Warn, language.pick("cleared, but stale", "已清除，但已过期")),
        (CheckState::Passed, _) if check.stale => (Tone::Warn, language.pick("passed, but stale", "通过，但已过期")),
        (_, Some(Clearing { had_failed: true, .. })) => {
            (Tone::Pass, language.pick("failed, then cleared", "曾失败，后已清除"))
        }
        (_, Some(_)) => (Tone::Pass, language.pick("unknown, then cleared", "曾未知，后已清除")),
        (CheckState::Failed | CheckState::Killed, _) if check.weight == Weight::Advisory => {
            (Tone::Warn, language.pick("failed, but is not required", "失败，但不是必需的"))
        }
        (own, None) => (own.into(), state(own, language)),
    }
}

pub fn test_change(kind: TestChangeKind, language: Language) -> &'static str {
    match kind {
        TestChangeKind::Added => language.pick("added", "新增"),
        TestChangeKind::Renamed => language.pick("renamed", "重命名"),
        TestChangeKind::Moved => language.pick("moved", "移动"),
        TestChangeKind::Folded => language.pick("folded into another", "并入其他测试"),
        TestChangeKind::Rewritten => language.pick("rewritten", "改写"),
        TestChangeKind::Weakened => language.pick("weakened", "削弱"),
        TestChangeKind::Skipped => language.pick("skipped", "跳过"),
        TestChangeKind::Removed => language.pick("removed", "删除"),
    }
}

pub fn not_read(why: NotRead, language: Language) -> &'static str {
    match why {
        NotRead::Binary => language.pick("not read: binary", "未读取：二进制"),
        NotRead::TooLarge => language.pick("not read: too large", "未读取：过大"),
        NotRead::DoesNotParse => language.pick("not read: does not parse", "未读取：无法解析"),
    }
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

/// Of a session, as JSON has it.
pub fn outcome(word: &str, language: Language) -> &str {
    match (word, language) {
        ("success", Language::Zh) => ending("completed", language),
        ("timeout", Language::Zh) => ending("max-tokens", language),
        ("unreadable", Language::Zh) => "无法读取",
        _ => ending(word, language),
    }
}
