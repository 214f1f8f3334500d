//! The event types that dsh documents, over all formats.

/// What the decoder does with a type.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Chunk,
    PackedChunks,
    TurnStart,
    TurnEnd,
    StepStart,
    StepEnd,
    UserMessage,
    SystemMessage,
    DeveloperMessage,
    AssistantMessage,
    Attempt,
    Call,
    Result,
    NestedCall,
    NestedResult,
    RequestHeader,
    RequestContext,
    Retry,
    RetryStarted,
    Todos,
    Summary,
    Prune,
    EndSeed,
    Title,
    Descriptor,
    Child,
    JobSettled,
    ApprovalPolicy,
    PlanMode,
    ApprovalAsked,
    ApprovalDecided,
    HookResult,
    Directory,
    Root,
    Continued,
    LogOnly,
}

/// The commonest come first, since they are looked up in order.
const TYPES: &[(Kind, &[&str])] = &[
    (Kind::PackedChunks, &["tool-call-chunks", "reasoning-chunks", "text-chunks"]),
    (Kind::Chunk, &["assistant/chunk"]),
    (Kind::Call, &["tool/call"]),
    (Kind::Result, &["tool/result"]),
    (Kind::StepStart, &["step/start"]),
    (Kind::StepEnd, &["step/end"]),
    (Kind::AssistantMessage, &["assistant/message"]),
    (Kind::TurnStart, &["turn/start"]),
    (Kind::TurnEnd, &["turn/end"]),
    (Kind::UserMessage, &["user/message", "steering/message"]),
    (Kind::SystemMessage, &["system/message"]),
    (Kind::DeveloperMessage, &["developer/message"]),
    (Kind::Attempt, &["assistant/attempt"]),
    (Kind::NestedCall, &["tool/code-dispatch-start", "tool/ptc-dispatch-start"]),
    (Kind::NestedResult, &["tool/code-dispatch", "tool/ptc-dispatch"]),
    (Kind::RequestHeader, &["request/header"]),
    (Kind::RequestContext, &["request/context"]),
    (Kind::Retry, &["llm/retry"]),
    (Kind::RetryStarted, &["llm/retry-started"]),
    (Kind::Todos, &["todo/write"]),
    (Kind::Summary, &["compaction/summary", "compact/summary"]),
    (Kind::Prune, &["compaction/prune", "compact/prune", "image/offload"]),
    (Kind::EndSeed, &["session/end-seed"]),
    (Kind::Title, &["session/title"]),
    (Kind::Descriptor, &["subagent/descriptor"]),
    (Kind::Child, &["subagent/catalog", "tool-workflow/agent-start"]),
    (Kind::JobSettled, &["job/settled"]),
    (Kind::ApprovalPolicy, &["approval/policy"]),
    (Kind::PlanMode, &["plan/mode"]),
    (Kind::ApprovalAsked, &["approval/asked"]),
    (Kind::ApprovalDecided, &["approval/decided"]),
    (Kind::HookResult, &["hook/result"]),
    (Kind::Directory, &["working-directory/change"]),
    (Kind::Root, &["workspace-root/change"]),
    (Kind::Continued, &["agent/retry"]),
    (
        Kind::LogOnly,
        &[
            "action-cards/decision",
            "agent-preset/selected",
            "agent/inbox/spliced",
            "command/done",
            "command/run",
            "compact/end",
            "compact/start",
            "compaction/end",
            "compaction/start",
            "deliverables/presented",
            "feedback/message-delete",
            "feedback/message-put",
            "feedback/record",
            "goal/change",
            "hook/invoked",
            "job/registered",
            "model/selection",
            "permission/preset",
            "sandbox/mode",
            "schedule/change",
            "session-log-deepseek/delivery-accepted",
            "session/title-llm-request",
            "subagent-name/bound",
            "subagent/model-selection-policy",
            "team/member",
            "team/message/delivered",
            "team/message/queued",
            "team/task",
            "tool-workflow/agent-end",
            "tool-workflow/run-end",
            "tool-workflow/run-start",
            "web/deepseek-search-llm-request",
            "workspace/changes",
        ],
    ),
];

/// The kind, and the name that the type is counted under: a packed row counts as its members.
pub fn look_up(type_name: &str) -> Option<(Kind, &'static str)> {
    TYPES.iter().find_map(|(kind, names)| {
        let name = names.iter().find(|name| **name == type_name)?;
        Some((*kind, if *kind == Kind::PackedChunks { "assistant/chunk" } else { *name }))
    })
}

/// Whether a type that we do not know is of a family that tells what ran, where, or how it ended.
pub fn may_decide(type_name: &str) -> bool {
    let family = type_name.split('/').next().unwrap_or_default();
    crate::model::lists("tool turn job workspace-root working-directory", family)
}
