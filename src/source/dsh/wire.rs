//! The fields that we read from a row, borrowed from its text. All other fields are skipped.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::model;
pub use crate::source::json::Raw;

/// A row with its data read in the same pass. `D` is [`Data`], or [`IgnoredAny`] for a type that we do not read.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope<'a, D> {
    #[serde(rename = "type", borrow)]
    pub type_name: Cow<'a, str>,
    #[serde(alias = "seq0")]
    pub seq: Option<u64>,
    #[serde(alias = "time0")]
    pub time: Option<f64>,
    pub data: Option<D>,
    #[serde(borrow)]
    pub surface_op: Raw<'a>,
    #[serde(borrow)]
    pub source_event_seqs: Raw<'a>,
    /// A reader that does not know its type may pass over it.
    #[serde(borrow)]
    pub ignorable: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub id: String,
    pub version: Option<u32>,
    pub created_at: Option<f64>,
    pub cwd: Option<String>,
    pub parent_session: Option<String>,
    pub origin: Option<String>,
    pub delegation_depth: Option<u32>,
    pub agent_preset: Option<String>,
    pub seed_length: Option<u64>,
    #[serde(default)]
    pub is_seeded: bool,
}

/// The union of every event's `data`. A field whose shape differs between types stays raw.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Data<'a> {
    pub turn: Option<u32>,
    pub step: Option<u32>,
    pub chunk: Option<Box<Chunk<'a>>>,
    pub dt: Vec<f64>,
    #[serde(alias = "args")]
    pub texts: Option<Members>,
    pub stream: Vec<StreamEntry<'a>>,
    pub message: Option<Box<Message<'a>>>,
    pub content: Vec<Block<'a>>,
    #[serde(alias = "provenance")]
    pub source: Option<Box<Source<'a>>>,
    pub usage: Option<Usage>,
    pub interrupted: bool,
    #[serde(alias = "subCallId")]
    pub call_id: Option<String>,
    pub name: Raw<'a>,
    pub arguments: Raw<'a>,
    pub is_error: bool,
    #[serde(alias = "failure")]
    pub error: Raw<'a>,
    pub meta: Raw<'a>,
    pub reason: Raw<'a>,
    pub header: Option<Box<RequestHeader<'a>>>,
    pub provider: Raw<'a>,
    pub model: Raw<'a>,
    pub context_window: Option<u64>,
    pub todos: Vec<Todo>,
    pub title: Raw<'a>,
    pub label: Raw<'a>,
    pub child_id: Raw<'a>,
    pub mode: Raw<'a>,
    pub id: Raw<'a>,
    #[serde(alias = "decision")]
    pub outcome: Raw<'a>,
    pub point: Raw<'a>,
    pub cwd: Raw<'a>,
    pub inherited: bool,
    pub policy: Raw<'a>,
    pub active: bool,
    pub job_id: Raw<'a>,
    pub status: Raw<'a>,
    pub detail: Raw<'a>,
    pub cause: Raw<'a>,
}

/// The members of a packed run: how many, and the first that is not empty.
#[derive(Clone, Copy, Default)]
pub struct Members {
    pub count: u64,
    pub first_token: Option<usize>,
}

impl<'de> Deserialize<'de> for Members {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Counter;
        impl<'de> serde::de::Visitor<'de> for Counter {
            type Value = Members;
            fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str("a list of texts")
            }
            fn visit_seq<A: serde::de::SeqAccess<'de>>(self, mut texts: A) -> Result<Members, A::Error> {
                let mut members = Members::default();
                while members.first_token.is_none() {
                    let Some(text) = texts.next_element::<&RawValue>()? else { return Ok(members) };
                    members.first_token = has_text(Some(text)).then_some(members.count as usize);
                    members.count += 1;
                }
                while texts.next_element::<IgnoredAny>()?.is_some() {
                    members.count += 1;
                }
                Ok(members)
            }
        }
        deserializer.deserialize_seq(Counter)
    }
}

pub fn has_text(raw: Raw) -> bool {
    raw.is_some_and(|raw| raw.get() != r#""""#)
}

/// From format 2, one chunk or one packed run inside a message or an attempt.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct StreamEntry<'a> {
    #[serde(alias = "time0")]
    pub time: f64,
    pub chunk: Option<Box<Chunk<'a>>>,
    pub dt: Vec<f64>,
    #[serde(alias = "args")]
    pub texts: Option<Members>,
    pub name: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Chunk<'a> {
    #[serde(rename = "type")]
    pub type_name: &'a str,
    #[serde(alias = "argumentsDelta")]
    pub text: Raw<'a>,
    pub name: Raw<'a>,
    pub usage: Option<Usage>,
    pub reason: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub content: Vec<Block<'a>>,
    pub source: Option<Box<Source<'a>>>,
    pub tool_call_id: Option<String>,
    pub is_error: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Block<'a> {
    #[serde(rename = "type")]
    pub type_name: &'a str,
    pub text: Raw<'a>,
    /// Up to format 3, a result's blocks lie inside one `tool-result` block.
    pub content: Vec<Block<'a>>,
    pub tool_call_id: Option<String>,
    pub is_error: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Source<'a> {
    pub kind: String,
    pub plugin: Raw<'a>,
    pub provider: Raw<'a>,
    pub model: Raw<'a>,
    pub call_id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct RequestHeader<'a> {
    pub config: Option<Source<'a>>,
    pub system: Raw<'a>,
    pub tools: Raw<'a>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    input_tokens: Option<f64>,
    output_tokens: Option<f64>,
    cache_read_tokens: Option<f64>,
    cache_write_tokens: Option<f64>,
    reasoning_tokens: Option<f64>,
}

impl From<Usage> for model::Usage {
    fn from(usage: Usage) -> Self {
        let count = |tokens: Option<f64>| u64::from(tokens.unwrap_or_default() as u32);
        Self {
            input: count(usage.input_tokens),
            output: count(usage.output_tokens),
            cache_read: count(usage.cache_read_tokens),
            cache_write: count(usage.cache_write_tokens),
            reasoning: count(usage.reasoning_tokens),
        }
    }
}

/// Why a stream or a turn ended.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Reason<'a> {
    pub kind: String,
    #[serde(alias = "failure")]
    pub error: Option<Failure>,
    pub reason: Raw<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Failure {
    code: Option<String>,
    message: Option<String>,
    reason: Option<String>,
    name: Option<String>,
    status: Option<u16>,
}

impl From<Failure> for model::Failure {
    fn from(failure: Failure) -> Self {
        let message = failure.message.or(failure.reason).or(failure.name).unwrap_or_default();
        Self { code: failure.code, message: message.into(), status: failure.status }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Todo {
    pub content: String,
    pub status: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Meta {
    pub cwd: Option<String>,
    pub diffs: Option<Vec<Diff>>,
}

#[derive(Deserialize)]
pub struct Diff {
    pub path: String,
}
