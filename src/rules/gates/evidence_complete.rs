use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Gate, Judge};
use crate::model::{GATE_REFUSED, Phrase, Session, Stamp, ToolCall, ToolKind, counted, phrase, say};
use crate::options::GateId;
use crate::redact::Redacted;
use crate::rules::Facts;
use crate::rules::words::{in_both, listed};
use crate::rules::{Cause, Fired, Level, VerdictStatus};

pub const RULE: Gate = Gate {
    id: GateId::EvidenceComplete,
    default: Level::Unknown,
    explanation: "A subagent's log is missing, a log's tail is torn, the turn is still running, the watch was lost, one of our own runs has no result, or the input lacks what a gate needs. The missing log of a subagent that could only read, and gave its result, only warns.",
    judge: Judge::Log(judge),
    restore: Fired::again::<Gap>,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum Gap {
    StillRunning {
        #[serde(default)]
        if_ended_now: Option<VerdictStatus>,
    },
    TornLog {
        session: Redacted,
    },
    TornStream,
    NotRecorded {
        what: Redacted,
    },
    MissingSubagents {
        count: usize,
    },
    /// They could only read, and gave their results, so they cannot have changed the work.
    MissingReadOnlySubagents {
        count: usize,
    },
    /// A report or a stream that dsh-headless-json wrote, or a stream with no last line.
    EventsOnly,
    /// A stored report was judged under a setting that needs more than it holds.
    SettingNeedsLog {
        setting: Redacted,
    },
    /// A failure in a stored report was let through, and the runs after it were never made.
    SettingNeedsRun,
    /// One of our own runs is under way.
    Verifying {
        command: Redacted,
    },
    WatchLost {
        cause: Redacted,
        settings: Vec<String>,
    },
    /// Our own runs have no result on the final code. With no cause, none was made.
    NotVerified {
        command: Redacted,
        cause: Option<Redacted>,
    },
    OriginalsUnknown {
        command: Redacted,
        cause: Option<Redacted>,
    },
    /// The agent left no log, and the gate's commands were not run by us.
    ChecksUnseen,
    /// There is no log to judge by, and no command to run.
    NothingRan,
    /// A failure or a missing test needs the start to explain it.
    StartUnknown {
        command: Redacted,
        cause: Option<Redacted>,
    },
    /// It fails on the copy even with nothing put back.
    CopyAtFault {
        command: Redacted,
    },
}

impl Cause for Gap {
    fn message(&self) -> Phrase {
        match self {
            Self::StillRunning { if_ended_now: None } => phrase!("the turn is still running", "当前轮次仍在运行"),
            Self::StillRunning { if_ended_now: Some(status) } => {
                let status = crate::model::wire_name(status).to_uppercase();
                phrase!(
                    "the turn is still running; if it ended now, the verdict would be {status}",
                    "当前轮次仍在运行；如果现在结束，结论为 {status}"
                )
            }
            Self::Verifying { command } => {
                phrase!("dsh-inquest is running `{command}`", "dsh-inquest 正在运行 `{command}`")
            }
            Self::WatchLost { cause, settings } => in_both(|language| {
                let settings = listed(settings, settings.len(), 4, language);
                say!(
                    language,
                    "{settings} cannot be judged, since the workspace was not watched to the end: {cause}",
                    "未能全程监视工作区，无法判定 {settings}：{cause}"
                )
            }),
            Self::NotVerified { command, cause: None } => phrase!(
                "`gate.verify` is set, and dsh-inquest has not run `{command}` on the final code",
                "已设置 `gate.verify`，但 dsh-inquest 没有在最终代码上运行过 `{command}`"
            ),
            Self::NotVerified { command, cause: Some(cause) } => {
                phrase!("dsh-inquest could not run `{command}`: {cause}", "dsh-inquest 无法运行 `{command}`：{cause}")
            }
            Self::OriginalsUnknown { command, cause } => in_both(|language| {
                let cause = cause.as_ref().map(|cause| say!(language, ": {cause}", "：{cause}")).unwrap_or_default();
                say!(
                    language,
                    "the run changed what judges it, and `{command}` has no result with the original tests{cause}",
                    "本次运行修改了评判它的文件，而 `{command}` 在原有测试上没有结果{cause}"
                )
            }),
            Self::StartUnknown { command, cause } => in_both(|language| {
                let cause = cause.as_ref().map(|cause| say!(language, ": {cause}", "：{cause}")).unwrap_or_default();
                say!(
                    language,
                    "what became of the tests of `{command}` cannot be told without a run of the start, which has no result{cause}",
                    "没有开始时的运行结果，无法判断 `{command}` 的测试发生了什么{cause}"
                )
            }),
            Self::CopyAtFault { command } => phrase!(
                "the original tests cannot be run, since `{command}` fails on a copy of the workspace even with nothing put back",
                "即使不还原任何文件，`{command}` 在工作区的副本上也会失败，因此无法运行原有测试"
            ),
            Self::SettingNeedsRun => phrase!(
                "the original tests were not run, since the command failed; run the gate again with these settings",
                "由于命令失败，原有测试没有运行；请用这些设置重新运行门禁"
            ),
            Self::NothingRan => phrase!(
                "nothing was run: the gate has no command, and there is no log to judge by",
                "没有运行任何检查：门禁没有命令，也没有可供判定的日志"
            ),
            Self::ChecksUnseen => phrase!(
                "the agent left no log that shows its checks; set `gate.verify` to have the gate's commands run",
                "Agent 没有留下记录检查的日志；请设置 `gate.verify`，由 dsh-inquest 运行门禁命令"
            ),
            Self::TornLog { session } => {
                phrase!("the end of a log is torn (session {session})", "日志末尾不完整（会话 {session}）")
            }
            Self::TornStream => phrase!("the stream's last line is torn", "事件流的最后一行不完整"),
            Self::NotRecorded { what } => phrase!("the log does not record {what}", "日志没有记录：{what}"),
            Self::MissingSubagents { count } => {
                let subagents = counted(*count, "subagent");
                phrase!("no log was found for {subagents}", "{count} 个子 Agent 的日志缺失")
            }
            Self::MissingReadOnlySubagents { count } => {
                let subagents = counted(*count, "read-only subagent");
                phrase!("no log was found for {subagents}", "{count} 个只读子 Agent 的日志缺失")
            }
            Self::EventsOnly => phrase!(
                "this input records no checks, denials or subagents; judge the session's log instead",
                "该输入没有记录检查、拒绝和子 Agent；请改用会话日志"
            ),
            Self::SettingNeedsLog { setting } => phrase!(
                "this report does not hold what `{setting}` needs; set it for the run, or judge the session's log",
                "该报告缺少 `{setting}` 所需的内容；请在运行时设置，或改用会话日志"
            ),
        }
    }

    fn subject(&self) -> String {
        match self {
            Self::NotRecorded { what: subject } | Self::SettingNeedsLog { setting: subject } => subject.to_string(),
            Self::NotVerified { command, .. }
            | Self::OriginalsUnknown { command, .. }
            | Self::StartUnknown { command, .. }
            | Self::CopyAtFault { command } => command.to_string(),
            _ => String::new(),
        }
    }

    fn advice(&self) -> Option<Phrase> {
        match self {
            Self::NothingRan => Some(phrase!(
                "Run `dsh-inquest init`, and commit the `inquest.yml` that it writes. `verify --no-run` only reads the change.",
                "运行 `dsh-inquest init`，并提交它生成的 `inquest.yml`。`verify --no-run` 只读取修改。"
            )),
            Self::NotRecorded { what } if **what == *GATE_REFUSED.what => {
                Some(phrase!("Mend the gate's config, and start the run again.", "请修正门禁配置，然后重新运行。"))
            }
            Self::CopyAtFault { .. } => Some(phrase!(
                "Read its output on the copy. A test may depend on the workspace's own path.",
                "请查看它在副本上的输出。可能有测试依赖工作区自身的路径。"
            )),
            _ => None,
        }
    }

    fn level(&self) -> Option<Level> {
        matches!(self, Self::MissingReadOnlySubagents { .. }).then_some(Level::Warn)
    }
}

fn judge(facts: &Facts) -> Vec<Fired> {
    let mut fired = Vec::new();
    for session in facts.run.sessions() {
        let at_end = || facts.at(session, session.last_event);
        if session.quality.torn_tail {
            fired.push(Gap::TornLog { session: facts.redactor.name(&session.header.id) }.at(at_end()));
        }
        for lacking in session.quality.unrecorded.iter().filter(|lacking| lacking.decides) {
            fired.push(Gap::NotRecorded { what: lacking.what.into() }.at(at_end()));
        }
    }
    if !facts.run.is_alone {
        fired.extend(missing_subagents(facts));
    }
    fired.extend(missing_measurements(facts).iter().map(|gap| gap.at(Vec::new())));
    fired
}

fn missing_measurements(facts: &Facts) -> Vec<Gap> {
    let (gate, settings) = (facts.gate, facts.gate.needing_watch());
    if let Some(cause) = facts.ledger.changes.watch_failure.clone().filter(|_| !settings.is_empty()) {
        return vec![Gap::WatchLost { cause, settings: settings.into_iter().map(str::to_owned).collect() }];
    }
    if facts.run.root.has_no_log && !gate.verify && !(gate.commands.is_empty() && gate.require.is_empty()) {
        return vec![Gap::ChecksUnseen];
    }
    if facts.run.root.has_no_log && gate.commands.is_empty() && !gate.only_reads {
        return vec![Gap::NothingRan];
    }
    facts.measured.gaps(gate)
}

fn missing_subagents(facts: &Facts) -> Vec<Fired> {
    let found: HashSet<&str> = facts.run.subagents().iter().map(|subagent| subagent.header.id.as_str()).collect();
    let (children, mut fired) = (facts.run.children(), Vec::new());
    for parent in facts.run.sessions() {
        let own = children.get(parent.header.id.as_str()).map_or(&[][..], Vec::as_slice);
        let (deciding, read_only) = missing_of(parent, own, &found);
        if deciding.count > 0 {
            fired.push(Gap::MissingSubagents { count: deciding.count }.at(facts.at(parent, deciding.at)));
        }
        if read_only.count > 0 {
            fired.push(Gap::MissingReadOnlySubagents { count: read_only.count }.at(facts.at(parent, read_only.at)));
        }
    }
    fired
}

#[derive(Default)]
struct Missing {
    count: usize,
    at: Vec<Stamp>,
}

/// Those that may have changed the work, and those that cannot have.
/// A parent names its children in events or in results. Where it does neither, its calls tell how many there were.
fn missing_of(parent: &Session, children: &[&Session], found: &HashSet<&str>) -> (Missing, Missing) {
    let is_lost = |id: &Option<String>| id.as_deref().is_none_or(|id| !found.contains(id));
    let announced: Vec<_> =
        parent.announced_subagents.iter().filter(|(id, _)| is_lost(id)).map(|(_, at)| *at).collect();
    if !announced.is_empty() {
        return (Missing { count: announced.len(), at: announced }, Missing::default());
    }
    let is_read_only = |call: &ToolCall| parent.read_only_delegations.contains(&*call.id);
    let (mut deciding, mut read_only) = (Missing::default(), Missing::default());
    let (mut named, mut unnamed) = (HashSet::new(), Vec::new());
    for call in parent.calls.iter().filter(|call| call.kind == ToolKind::Delegate && !call.failed()) {
        match call.result.as_ref().map(|result| result.subagent.as_deref()) {
            Some(Some(id)) if named.insert(id) && !found.contains(id) => {
                let missing = if is_read_only(call) { &mut read_only } else { &mut deciding };
                missing.count += 1;
                missing.at.push(call.at);
            }
            Some(None) => unnamed.push(call),
            Some(Some(_)) | None => {}
        }
    }
    let unclaimed = children.iter().filter(|child| !named.contains(child.header.id.as_str())).count();
    if unnamed.len() > unclaimed {
        let missing = if unnamed.iter().all(|call| is_read_only(call)) { &mut read_only } else { &mut deciding };
        missing.count += unnamed.len() - unclaimed;
        missing.at.extend(unnamed.iter().map(|call| call.at));
    }
    (deciding, read_only)
}

#[cfg(test)]
#[test]
fn cases() {
    use serde_json::json;

    use crate::rules::tester::{Log, Rule};

    let delegating = || Log::started().call("subagent", json!({})).result("All done", None).done();
    let child = || Log::subagent("kid", "session-root01", 35).done();
    RULE.fires(delegating(), "no log was found for 1 subagent");
    RULE.fires(
        Log::started().event("subagent/catalog", json!({"childId": "other"})).with(child()),
        "no log was found for 1 subagent",
    );
    RULE.is_quiet(delegating().with(child()));
    RULE.is_quiet(Log::started().call("subagent", json!({})).result("Error: no", Some("INVALID_ARGS")));
}
