//! A record of one request, in the shape that dsh-request-flight-recorder published as schema 1.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::MissCause;
use crate::model::{FailureCode, Prefix, StepId, Time, Usage};

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub schema_version: u32,
    pub id: String,
    pub session_id: String,
    pub turn: u32,
    pub step: u32,
    pub attempt: u32,
    pub started_at: Time,
    pub request: RequestSummary,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt_assembly: Option<Assembly>,
    pub outcome: Outcome,
    pub evidence: Vec<Evidence>,
    pub omissions: Omissions,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_miss: Option<RecordedMiss>,
    #[serde(skip)]
    pub prefix: Prefix,
    /// Rebuilt from a log, which does not say what the request held.
    #[serde(skip)]
    pub derived: bool,
}

impl Record {
    /// The id comes from the request's place, so it is the same live and after a restart.
    pub fn at(session_id: &str, step: StepId, attempt: u32, provider: &str, model: &str) -> Self {
        let hex = format!(
            "{:032x}",
            xxhash_rust::xxh3::xxh3_128(format!("{session_id}/{}/{}/{attempt}", step.turn, step.step).as_bytes())
        );
        Self {
            schema_version: 1,
            id: [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-"),
            session_id: session_id.to_owned(),
            turn: step.turn,
            step: step.step,
            attempt,
            request: RequestSummary {
                provider: provider.to_owned(),
                model: model.to_owned(),
                ..RequestSummary::default()
            },
            ..Self::default()
        }
    }

    pub fn short_id(&self) -> &str {
        &self.id[..8]
    }

    pub fn usage(&self) -> Option<Usage> {
        self.outcome.settled()?.usage.map(Into::into)
    }
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestSummary {
    pub provider: String,
    pub model: String,
    #[serde(flatten)]
    pub settings: Settings,
    pub messages: Messages,
    pub system_characters: u64,
    pub tools: Vec<Tool>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning_effort: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<serde_json::Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_tokens: Option<serde_json::Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop_count: Option<u64>,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Messages {
    pub total: u64,
    pub by_role: IndexMap<String, u64>,
    pub by_source: IndexMap<String, u64>,
    pub by_block_type: IndexMap<String, u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tool {
    pub name: String,
    pub parameter_nodes: u64,
    #[serde(skip_serializing)]
    pub hash: u32,
    #[serde(skip_serializing)]
    pub truncated: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Assembly {
    pub sections: Vec<Contribution>,
    pub contexts: Vec<Contribution>,
    pub tools: Vec<String>,
    pub variables: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Contribution {
    pub name: String,
    pub characters: u64,
    #[serde(default, skip_serializing)]
    pub hash: u32,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Evidence {
    pub kind: &'static str,
    pub source: &'static str,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Omissions {
    pub request_tools: u64,
    pub prompt_tools: u64,
    pub prompt_sections: u64,
    pub prompt_contexts: u64,
    pub prompt_variables: u64,
    pub message_roles: u64,
    pub message_sources: u64,
    pub message_block_types: u64,
    pub oversized_names: u64,
    pub truncated_tool_schemas: u64,
}

impl Omissions {
    pub fn in_request(self) -> u64 {
        self.request_tools
            + self.message_roles
            + self.message_sources
            + self.message_block_types
            + self.truncated_tool_schemas
    }

    pub fn in_prompt(self) -> u64 {
        self.prompt_tools + self.prompt_sections + self.prompt_contexts + self.prompt_variables
    }

    pub fn any(self) -> bool {
        self.in_request() + self.in_prompt() + self.oversized_names > 0
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RecordedMiss {
    pub cause: MissCause,
    pub tokens: u64,
    /// The tool or prompt section that changed first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Since the previous request ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idle_ms: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OutcomeKind {
    Running,
    Finished,
    Threw,
    Incomplete,
}

#[derive(Clone, Debug, Default)]
pub enum Outcome {
    #[default]
    Running,
    Settled(Settled),
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Settled {
    #[serde(flatten)]
    pub ending: Ending,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_chunk_ms: Option<u64>,
    /// Unknown only for a derived record whose log stops inside it.
    pub total_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<TokenUsage>,
}

/// Each text is one of a fixed few, never one that came from outside.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Ending {
    Finished {
        finish: Kind,
    },
    Threw {
        error: Kind,
        #[serde(skip_serializing_if = "Option::is_none")]
        failure: Option<FailureCode>,
    },
    Incomplete {
        reason: &'static str,
    },
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Kind {
    pub kind: &'static str,
}

impl Ending {
    pub fn finished(kind: &'static str) -> Self {
        Self::Finished { finish: Kind { kind } }
    }

    pub fn threw(kind: &'static str, failure: Option<FailureCode>) -> Self {
        Self::Threw { error: Kind { kind }, failure: failure.filter(|failure| *failure != FailureCode::default()) }
    }
}

impl Outcome {
    pub fn settled(&self) -> Option<&Settled> {
        match self {
            Self::Running => None,
            Self::Settled(settled) => Some(settled),
        }
    }

    pub fn kind(&self) -> OutcomeKind {
        match self.settled().map(|settled| &settled.ending) {
            None => OutcomeKind::Running,
            Some(Ending::Finished { .. }) => OutcomeKind::Finished,
            Some(Ending::Threw { .. }) => OutcomeKind::Threw,
            Some(Ending::Incomplete { .. }) => OutcomeKind::Incomplete,
        }
    }

    pub fn failed(&self) -> bool {
        matches!(self.kind(), OutcomeKind::Threw | OutcomeKind::Incomplete)
    }
}

impl Serialize for Outcome {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Running => Kind { kind: "running" }.serialize(serializer),
            Self::Settled(settled) => settled.serialize(serializer),
        }
    }
}

/// As the provider reported it: a bucket that it left out stays out.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TokenUsage {
    input_tokens: u64,
    output_tokens: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_read_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_write_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    total_tokens: Option<u64>,
}

impl From<TokenUsage> for Usage {
    fn from(usage: TokenUsage) -> Self {
        let [cache_read, cache_write, reasoning] =
            [usage.cache_read_tokens, usage.cache_write_tokens, usage.reasoning_tokens].map(Option::unwrap_or_default);
        Self { input: usage.input_tokens, output: usage.output_tokens, cache_read, cache_write, reasoning }
    }
}

impl From<Usage> for TokenUsage {
    fn from(usage: Usage) -> Self {
        Self {
            input_tokens: usage.input,
            output_tokens: usage.output,
            cache_read_tokens: Some(usage.cache_read),
            cache_write_tokens: Some(usage.cache_write),
            reasoning_tokens: Some(usage.reasoning),
            total_tokens: None,
        }
    }
}
