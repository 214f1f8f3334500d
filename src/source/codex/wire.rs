//! The fields that we read from a row, borrowed from its text. All other fields are skipped.

use serde::Deserialize;

use crate::model;
use crate::source::json::{Raw, read, tokens};
use crate::source::shape::Shape;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Row<'a> {
    #[serde(rename = "type")]
    pub type_name: Raw<'a>,
    pub timestamp: Raw<'a>,
    pub ordinal: Raw<'a>,
    pub payload: Shape<Payload<'a>>,
}

/// The union of every row's payload. An event of `codex exec` has the same fields, with no row around it.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    #[serde(rename = "type")]
    pub type_name: Raw<'a>,
    pub id: Raw<'a>,
    pub thread_id: Raw<'a>,
    pub turn_id: Raw<'a>,
    pub cwd: Raw<'a>,
    pub source: Raw<'a>,
    pub parent_thread_id: Raw<'a>,
    pub forked_from_id: Raw<'a>,
    pub subagent_history_start_ordinal: Raw<'a>,
    pub history_mode: Raw<'a>,
    pub model_provider: Raw<'a>,
    pub model: Raw<'a>,
    pub model_context_window: Raw<'a>,

    pub role: Raw<'a>,
    pub phase: Raw<'a>,
    pub content: Shape<Block<'a>>,
    pub summary: Shape<Block<'a>>,
    pub message: Raw<'a>,
    pub text: Raw<'a>,
    pub last_agent_message: Raw<'a>,
    pub error: Shape<Payload<'a>>,
    pub codex_error_info: Raw<'a>,

    pub call_id: Raw<'a>,
    pub name: Raw<'a>,
    pub arguments: Raw<'a>,
    pub input: Raw<'a>,
    pub action: Raw<'a>,
    pub output: Shape<Block<'a>>,

    pub item: Shape<Payload<'a>>,
    pub started_at_ms: Raw<'a>,
    pub duration: Raw<'a>,
    pub command: Raw<'a>,
    pub process_id: Raw<'a>,
    pub status: Raw<'a>,
    pub exit_code: Raw<'a>,
    pub aggregated_output: Raw<'a>,
    pub changes: Raw<'a>,
    pub tool: Raw<'a>,

    pub info: Shape<Counts<'a>>,
    pub usage: Shape<Usage<'a>>,
    #[serde(alias = "compaction_response_id")]
    pub response_id: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Block<'a> {
    text: Raw<'a>,
    content: Raw<'a>,
}

impl Block<'_> {
    pub fn words(&self) -> Option<String> {
        read(self.text.or(self.content))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Counts<'a> {
    pub total_token_usage: Option<Usage<'a>>,
    pub last_token_usage: Option<Usage<'a>>,
    pub model_context_window: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Usage<'a> {
    input_tokens: Raw<'a>,
    cached_input_tokens: Raw<'a>,
    cache_write_input_tokens: Raw<'a>,
    output_tokens: Raw<'a>,
    reasoning_output_tokens: Raw<'a>,
}

/// Its input includes what was cached, and its output the reasoning.
impl From<&Usage<'_>> for model::Usage {
    fn from(usage: &Usage) -> Self {
        let (cache_read, cache_write) = (tokens(usage.cached_input_tokens), tokens(usage.cache_write_input_tokens));
        Self {
            input: tokens(usage.input_tokens).saturating_sub(cache_read + cache_write),
            output: tokens(usage.output_tokens),
            cache_read,
            cache_write,
            reasoning: tokens(usage.reasoning_output_tokens),
        }
    }
}

/// What was done to a file: under its path in a rollout, and with its path in `codex exec`'s output.
#[derive(Deserialize)]
pub struct Change {
    #[serde(rename = "type", alias = "kind")]
    pub kind: String,
    pub path: Option<String>,
    pub move_path: Option<String>,
}

#[derive(Deserialize)]
pub struct Duration {
    pub secs: u32,
    pub nanos: u32,
}
