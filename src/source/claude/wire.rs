//! The fields that we read from a row, borrowed from its text. All other fields are skipped.
//! The stream spells some of them in snake case.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::model;
use crate::source::json::{Raw, read, tokens};
use crate::source::shape::Shape;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Row<'a> {
    #[serde(rename = "type")]
    pub type_name: Raw<'a>,
    pub subtype: Raw<'a>,
    pub uuid: Raw<'a>,
    pub parent_uuid: Raw<'a>,
    pub timestamp: Raw<'a>,
    pub cwd: Raw<'a>,
    pub version: Raw<'a>,
    pub session_id: Raw<'a>,
    pub is_sidechain: Raw<'a>,
    #[serde(alias = "agent_id")]
    pub agent_id: Raw<'a>,
    #[serde(rename = "parent_tool_use_id", alias = "parentToolUseID")]
    pub parent_call: Raw<'a>,
    pub forked_from: Raw<'a>,
    pub request_session_id: Raw<'a>,

    pub message: Shape<Message<'a>>,
    pub request_id: Raw<'a>,
    #[serde(alias = "isSynthetic")]
    pub is_meta: Raw<'a>,
    pub is_compact_summary: Raw<'a>,
    #[serde(alias = "is_api_error_message")]
    pub is_api_error_message: Raw<'a>,
    #[serde(alias = "api_error_status", alias = "error_status")]
    pub api_error_status: Raw<'a>,
    pub error: Raw<'a>,

    #[serde(alias = "tool_use_result")]
    pub tool_use_result: Shape<Details<'a>>,
    pub tool_denial_kind: Raw<'a>,
    pub permission_decision: Shape<Decision<'a>>,
    #[serde(rename = "tool_result_meta")]
    pub result_meta: Shape<ResultMeta<'a>>,
    pub tool_ends_turn: Raw<'a>,

    pub data: Shape<Progress<'a>>,
    pub attachment: Shape<Attachment<'a>>,
    pub content: Raw<'a>,
    pub custom_title: Raw<'a>,
    pub ai_title: Raw<'a>,
    pub summary: Raw<'a>,

    #[serde(rename = "session_id")]
    pub stream_session_id: Raw<'a>,
    #[serde(rename = "task_id")]
    pub task_id: Raw<'a>,
    #[serde(rename = "tool_use_id")]
    pub tool_use_id: Raw<'a>,
    pub status: Raw<'a>,
    pub model: Raw<'a>,
    #[serde(rename = "is_error")]
    pub is_error: Raw<'a>,
    #[serde(rename = "terminal_reason")]
    pub terminal_reason: Raw<'a>,
    #[serde(rename = "stop_reason")]
    pub stop_reason: Raw<'a>,
    pub result: Raw<'a>,
    pub usage: Shape<Usage<'a>>,
    pub model_usage: Raw<'a>,
    #[serde(rename = "model_usage_since_last_result")]
    pub new_model_usage: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub id: Raw<'a>,
    pub model: Raw<'a>,
    pub stop_reason: Raw<'a>,
    pub usage: Shape<Usage<'a>>,
    pub content: Shape<Block<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Block<'a> {
    #[serde(rename = "type")]
    pub type_name: Raw<'a>,
    pub text: Raw<'a>,
    pub thinking: Raw<'a>,
    pub id: Raw<'a>,
    pub name: Raw<'a>,
    pub input: Raw<'a>,
    pub tool_use_id: Raw<'a>,
    pub is_error: Raw<'a>,
    pub content: Shape<Block<'a>>,
}

impl Shape<Block<'_>> {
    pub fn into_words(self) -> String {
        self.into_text(|block| read(block.text))
    }
}

/// The totals of a `result` row are in camel case.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Usage<'a> {
    #[serde(alias = "inputTokens")]
    input_tokens: Raw<'a>,
    #[serde(alias = "outputTokens")]
    output_tokens: Raw<'a>,
    #[serde(alias = "cacheReadInputTokens")]
    cache_read_input_tokens: Raw<'a>,
    #[serde(alias = "cacheCreationInputTokens")]
    cache_creation_input_tokens: Raw<'a>,
    pub iterations: Shape<Usage<'a>>,
    #[serde(rename = "type")]
    pub type_name: Raw<'a>,
    pub model: Raw<'a>,
}

impl From<&Usage<'_>> for model::Usage {
    fn from(usage: &Usage) -> Self {
        Self {
            input: tokens(usage.input_tokens),
            output: tokens(usage.output_tokens),
            cache_read: tokens(usage.cache_read_input_tokens),
            cache_write: tokens(usage.cache_creation_input_tokens),
            reasoning: 0,
        }
    }
}

pub fn sum_over_models(by_model: Raw) -> Option<model::Usage> {
    let by_model = read::<BTreeMap<String, Usage>>(by_model).filter(|by_model| !by_model.is_empty())?;
    Some(by_model.values().map(model::Usage::from).sum())
}

/// What a tool returned, besides the text that the model saw.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Details<'a> {
    #[serde(rename = "type")]
    pub type_name: Raw<'a>,
    pub file_path: Raw<'a>,
    pub file: Shape<Lines<'a>>,
    pub interrupted: Raw<'a>,
    pub background_task_id: Raw<'a>,
    pub return_code_interpretation: Raw<'a>,
    pub hidden_run_failure: Raw<'a>,
    pub agent_id: Raw<'a>,
    pub status: Raw<'a>,
    pub total_tool_use_count: Raw<'a>,
    pub tool_stats: Shape<ToolStats<'a>>,
}

/// The part of a file that `Read` gave.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Lines<'a> {
    pub start_line: Raw<'a>,
    pub num_lines: Raw<'a>,
    pub total_lines: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct ToolStats<'a> {
    pub bash_count: Raw<'a>,
    pub edit_file_count: Raw<'a>,
    pub other_tool_count: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Decision<'a> {
    pub decision: Raw<'a>,
    pub source: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ResultMeta<'a> {
    pub non_execution_kind: Raw<'a>,
    pub permission_decision: Shape<Decision<'a>>,
}

/// Of the type `agent_progress`, it holds a row of a subagent.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Progress<'a> {
    #[serde(rename = "type")]
    pub type_name: Raw<'a>,
    pub agent_id: Raw<'a>,
    pub message: Shape<Row<'a>>,
    pub hook_event: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Attachment<'a> {
    #[serde(rename = "type")]
    pub type_name: Raw<'a>,
    pub prompt: Shape<Block<'a>>,
    #[serde(rename = "hookEvent")]
    pub hook_event: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct RequestError<'a> {
    pub status: Raw<'a>,
}
