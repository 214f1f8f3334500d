//! The names and counts that the shim sends, held to the published limits.

use std::hash::{DefaultHasher, Hash, Hasher};

use indexmap::IndexMap;
use serde::Deserialize;

use super::record::{Assembly, Ending, Evidence, Messages, Omissions, Record, Settings, Settled, TokenUsage, Tool};
use crate::model::{FailureCode, Prefix, Route, StepId, Time};

pub struct Limits {
    pub name_characters: usize,
    pub tools: usize,
    /// Of sections, contexts and variables, each.
    pub prompt_parts: usize,
    pub message_counter_keys: usize,
}

pub const LIMITS: Limits = Limits { name_characters: 256, tools: 128, prompt_parts: 256, message_counter_keys: 64 };

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Projection {
    session_id: String,
    turn: u32,
    step: u32,
    attempt: u32,
    started_at: Time,
    provider: String,
    model: String,
    settings: Settings,
    messages: u64,
    roles: Vec<(String, u64)>,
    sources: Vec<(String, u64)>,
    block_types: Vec<(String, u64)>,
    system_characters: u64,
    system_hash: u32,
    /// How often this agent's history has failed to begin with that of its previous request.
    rewrites: u64,
    tools: Vec<Tool>,
    assembly: Option<Assembly>,
}

/// Keeps the first `limit` items with names that fit, and counts the others. `weight` is how often an item was seen.
fn bound<T>(
    items: &mut Vec<T>,
    limit: usize,
    name_and_weight: impl Fn(&T) -> (&str, u64),
    omitted: &mut u64,
    oversized: &mut u64,
) {
    let mut kept = 0;
    items.retain(|item| {
        let (name, weight) = name_and_weight(item);
        let is_oversized = name.len() > LIMITS.name_characters && name.encode_utf16().count() > LIMITS.name_characters;
        let fits = !is_oversized && kept < limit;
        kept += usize::from(fits);
        *omitted += if fits { 0 } else { weight };
        *oversized += if is_oversized { weight } else { 0 };
        fits
    });
}

impl From<Projection> for Record {
    fn from(mut seen: Projection) -> Self {
        let mut tools_hash = DefaultHasher::new();
        seen.tools.iter().for_each(|tool| tool.hash.hash(&mut tools_hash));
        let mut omissions = Omissions::default();
        let oversized = &mut omissions.oversized_names;
        let mut counters = |mut counts: Vec<(String, u64)>, omitted| -> IndexMap<_, _> {
            bound(&mut counts, LIMITS.message_counter_keys, |(name, count)| (name, *count), omitted, oversized);
            counts.into_iter().collect()
        };
        let messages = Messages {
            total: seen.messages,
            by_role: counters(seen.roles, &mut omissions.message_roles),
            by_source: counters(seen.sources, &mut omissions.message_sources),
            by_block_type: counters(seen.block_types, &mut omissions.message_block_types),
        };
        bound(&mut seen.tools, LIMITS.tools, |tool| (&tool.name, 1), &mut omissions.request_tools, oversized);
        omissions.truncated_tool_schemas = seen.tools.iter().filter(|tool| tool.truncated).count() as u64;
        let mut evidence =
            vec![Evidence { kind: "exact", source: "llm/stream" }, Evidence { kind: "exact", source: "agent/request" }];
        if let Some(assembly) = &mut seen.assembly {
            bound(
                &mut assembly.sections,
                LIMITS.prompt_parts,
                |part| (&part.name, 1),
                &mut omissions.prompt_sections,
                oversized,
            );
            bound(
                &mut assembly.contexts,
                LIMITS.prompt_parts,
                |part| (&part.name, 1),
                &mut omissions.prompt_contexts,
                oversized,
            );
            bound(&mut assembly.tools, LIMITS.tools, |name| (name, 1), &mut omissions.prompt_tools, oversized);
            bound(
                &mut assembly.variables,
                LIMITS.prompt_parts,
                |name| (name, 1),
                &mut omissions.prompt_variables,
                oversized,
            );
            evidence.push(Evidence { kind: "derived", source: "system-prompt/assemble" });
        }
        let mut record = Self::at(
            &seen.session_id,
            StepId { turn: seen.turn, step: seen.step },
            seen.attempt,
            &seen.provider,
            &seen.model,
        );
        let request = &mut record.request;
        (request.settings, request.messages, request.system_characters, request.tools) =
            (seen.settings, messages, seen.system_characters, seen.tools);
        let route = Route { provider: seen.provider.into(), model: seen.model.into() };
        let prefix = Prefix {
            route,
            tools_hash: tools_hash.finish(),
            system_hash: seen.system_hash.into(),
            rewrites: seen.rewrites,
        };
        Self { started_at: seen.started_at, prompt_assembly: seen.assembly, evidence, omissions, prefix, ..record }
    }
}

/// How the shim saw a stream end.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Observation {
    /// `finish`, `throw`, or one of the three reasons for `incomplete`.
    end: String,
    /// The finish reason, or the thrown error's class; absent if what was thrown is no error.
    name: Option<String>,
    code: Option<String>,
    status: Option<u16>,
    first_token_ms: Option<f64>,
    total_ms: f64,
    usage: Option<TokenUsage>,
}

const ERROR_KINDS: [(&str, &str); 9] = [
    ("TypeError", "type-error"),
    ("RangeError", "range-error"),
    ("SyntaxError", "syntax-error"),
    ("ReferenceError", "reference-error"),
    ("URIError", "uri-error"),
    ("EvalError", "eval-error"),
    ("AggregateError", "aggregate-error"),
    ("AbortError", "abort-error"),
    ("TimeoutError", "timeout-error"),
];

impl From<Observation> for Settled {
    fn from(seen: Observation) -> Self {
        let failure = Some(FailureCode::new(seen.code.as_deref(), seen.status));
        let ending = match (seen.end.as_str(), seen.name.as_deref()) {
            ("finish", Some("error" | "aborted")) => Ending::threw("error", failure),
            ("finish", Some("tool-calls")) => Ending::finished("tool-calls"),
            ("finish", Some("max-tokens")) => Ending::finished("max-tokens"),
            ("finish", _) => Ending::finished("stop"),
            ("throw", None) => Ending::threw("non-error-thrown", None),
            ("throw", Some(name)) => Ending::threw(
                ERROR_KINDS.iter().find(|(class, _)| *class == name).map_or("error", |(_, kind)| kind),
                failure,
            ),
            ("consumer-returned", _) => Ending::Incomplete { reason: "consumer-returned" },
            ("consumer-threw", _) => Ending::Incomplete { reason: "consumer-threw" },
            _ => Ending::Incomplete { reason: "stream-ended-without-finish" },
        };
        let rounded = |millis: f64| millis.round() as u64;
        Self {
            ending,
            first_chunk_ms: seen.first_token_ms.map(rounded),
            total_ms: Some(rounded(seen.total_ms)),
            usage: seen.usage,
        }
    }
}
