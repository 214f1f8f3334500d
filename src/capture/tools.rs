//! The tools that the agent gets: their schemas, and the three that look at the capture itself.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Handle, Sessions};
use crate::analysis::Stats;
use crate::fold::{Entry, Fold};
use crate::model::{Body, Text};
use crate::options::{self, OptionError, Options, Patch, check_arguments, refuse_loosening};
use crate::render::json::text;
use crate::report::{EventDetail, EventRecord};

const SETTABLE: [&str; 5] = ["output", "redact", "artifacts", "events", "exit"];
const DEFAULT_EVENTS: usize = 200;
/// Past 50 kB the host would cut the result, and it would no longer be JSON.
const MAX_RESULT_BYTES: usize = 40_000;
/// Text gives way before events do.
const TEXT_CAPS: [usize; 4] = [4000, 1000, 200, 40];

fn object(properties: Value) -> Value {
    json!({"type": "object", "properties": properties, "additionalProperties": false})
}

/// The keys of a section, as short as a model can use them. Our own check is stricter.
fn keys_of(section: &Value) -> String {
    section["properties"].as_object().into_iter().flat_map(Map::keys).cloned().collect::<Vec<_>>().join(", ")
}

pub fn parameters(tool: &str) -> Value {
    let sections = &options::schema()["properties"];
    match tool {
        "output_events" => object(json!({
            "types": {"type": "array", "items": {"type": "string", "enum": EventDetail::KINDS}, "description": "Only events of these kinds."},
            "since": {"type": "integer", "minimum": 0, "description": "Only events with this seq or a later one."},
            "limit": {"type": "integer", "minimum": 1, "description": "The most events to return; 200 by default."},
        })),
        "set_options" => object(
            SETTABLE
                .iter()
                .map(|name| {
                    (
                        name.to_string(),
                        json!({"type": "object", "description": format!("Any of: {}.", keys_of(&sections[name]))}),
                    )
                })
                .collect(),
        ),
        "session_audit" => object(json!({
            "session_id": {"type": "string", "description": "A stored session's id or a unique prefix of it. By default, this session."},
            "compare_to": {"type": "string", "description": "Another session's id or a unique prefix: show what differs from that one to this one."},
            "format": {"type": "string", "enum": ["text", "markdown", "json"], "description": "text by default."},
            "list_sessions": {"type": "boolean", "description": "List the latest stored sessions, in place of an audit."},
            "thresholds": {"type": "object", "additionalProperties": {}, "description": format!("For this audit's signals, any of: {}.", keys_of(&sections["audit"]["properties"]["thresholds"]))},
        })),
        _ => object(json!({})),
    }
}

/// Each tool's name, description and parameters; none if tools are off.
pub fn definitions(options: &Options) -> Value {
    let tools = [
        (
            "output_status",
            "Show what has been captured of this session for its CI report: counts, tokens, pending tool calls and redaction settings.",
        ),
        (
            "output_events",
            "Return this session's captured events as a JSON array, oldest first, redacted as in the report. A long answer stops early; continue with `since`.",
        ),
        (
            "set_options",
            "Change this session's report options. You may add outputs and tighten redaction; loosening is refused unless the operator allows it.",
        ),
        (
            "session_audit",
            "Audit this session or a stored one: a verdict with reasons, which tests, lints and builds really passed, failed or repeated tool calls, and tokens.",
        ),
    ];
    let enabled = tools.into_iter().filter(|_| options.tools.enabled);
    enabled
        .map(|(name, description)| json!({"name": name, "description": description, "parameters": parameters(name)}))
        .collect()
}

/// Models often send null for an argument that they mean to leave out.
pub fn read_arguments<T: for<'de> Deserialize<'de>>(tool: &str, mut arguments: Value) -> Result<T, String> {
    match &mut arguments {
        Value::Object(fields) => fields.retain(|_, value| !value.is_null()),
        Value::Null => arguments = json!({}),
        _ => return Err("the arguments must be a JSON object".into()),
    }
    let schema = parameters(tool);
    if schema["properties"] == json!({}) && arguments != json!({}) {
        return Err(format!("{tool} takes no arguments"));
    }
    let thresholds = arguments
        .as_object_mut()
        .filter(|_| tool == "session_audit")
        .and_then(|fields| fields.shift_remove("thresholds"));
    check_arguments(&schema, &mut arguments)?;
    thresholds.into_iter().for_each(|thresholds| arguments["thresholds"] = thresholds);
    serde_json::from_value(arguments).map_err(|error| error.to_string())
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct EventQuery {
    types: Vec<String>,
    since: u64,
    limit: Option<usize>,
}

impl Sessions {
    /// Returns JSON text, or a refusal that names the key and the reason.
    pub fn call_tool(&mut self, handle: Handle, tool: &str, arguments: Value) -> Result<String, String> {
        let is_streaming = self.is_streaming(handle);
        let fold = self.fold(handle).ok_or("this session is not being captured")?;
        let result = match tool {
            "output_status" => {
                read_arguments::<Value>(tool, arguments).map(|_| text(&status(fold, is_streaming), false))?
            }
            "output_events" => events(fold, &read_arguments(tool, arguments)?),
            _ => {
                let options =
                    self.changed_options(handle, fold.options(), arguments).map_err(|error| error.to_string())?;
                let mut result = json!({"applied": true, "session_id": fold.session().header.id});
                let all = json!(options);
                SETTABLE.iter().for_each(|section| result[section] = all[section].clone());
                // The operator's patterns may spell out the very secrets that they mask.
                result["redact"]["secret_patterns"] = options
                    .redact
                    .secret_patterns
                    .iter()
                    .map(|pattern| json!(fold.redactor().name(pattern.source())))
                    .collect();
                self.set_options(handle, options);
                text(&result, false)
            }
        };
        Ok(result.trim_end().to_owned())
    }

    fn changed_options(&self, handle: Handle, current: &Options, arguments: Value) -> Result<Options, OptionError> {
        if !arguments.is_object() {
            return Err(OptionError::WrongValue {
                key: "arguments".into(),
                accepted: format!("an object with any of {}", SETTABLE.join(", ")),
            });
        }
        let patch = Patch::strict(arguments)?;
        if let Some(section) = patch.sections().find(|section| !SETTABLE.contains(section)) {
            return Err(OptionError::Refused {
                key: section.into(),
                reason: "only the operator can set it; a tool may set output, redact, artifacts, events and exit",
            });
        }
        let changed = current.patched(&patch)?;
        if !self.operator().tools.allow_loosening {
            refuse_loosening(current, &changed, self.serves_web(handle))?;
        }
        Ok(changed)
    }
}

fn status(fold: &Fold, is_streaming: bool) -> Value {
    let (session, redactor, redact) = (fold.session(), fold.redactor(), &fold.options().redact);
    let stats = Stats::of(session, redactor);
    let turn_began = session.open_turn().map_or(u64::MAX, |turn| turn.start.seq);
    let pending =
        session.top_level_calls().filter(|call| call.result.is_none() && call.at.seq > turn_began).count() as u64;
    json!({
        "active": true,
        "session_id": session.header.id,
        "cwd": redactor.path(&session.workspace()),
        "events": session.listed_events,
        "turns": stats.turns,
        "steps": stats.steps,
        "assistant_messages": stats.assistant_messages,
        "user_messages": stats.user_messages,
        "tool_calls": stats.tool_calls,
        "tool_errors": stats.tool_errors,
        "undelivered_tool_calls": stats.undelivered_tool_calls - pending,
        "pending_tool_calls": pending,
        "tokens": stats.tokens,
        "redact": {"text_length": redact.text_length, "args": redact.args, "paths": redact.paths, "secrets": redact.secrets},
        "ndjson": is_streaming,
    })
}

fn events(fold: &Fold, query: &EventQuery) -> String {
    let record = |entry: &Entry, cap: usize| {
        let mut entry = entry.clone();
        let is_own_result = entry.call.is_some_and(|call| *fold.session().calls[call].name == *"output_events");
        if let Body::CallEnded(result) = &mut entry.event.body
            && is_own_result
            && !result.is_error
        {
            result.content.text = Text::from("[an earlier output_events result]");
        }
        entry.cap(fold.redactor(), cap);
        json!(EventRecord::streamed(&entry, fold.session(), fold.redactor()))
    };
    let is_wanted = |entry: &&Entry| {
        entry.event.at.seq >= query.since
            && (query.types.is_empty() || query.types.iter().any(|kind| record(entry, 0)["kind"] == *kind))
    };
    let wanted: Vec<_> = fold.entries().iter().filter(is_wanted).take(query.limit.unwrap_or(DEFAULT_EVENTS)).collect();
    let mut lines = Vec::new();
    for cap in TEXT_CAPS {
        let mut bytes = 0;
        let fits = |line: &String| {
            bytes += line.len();
            bytes <= MAX_RESULT_BYTES
        };
        lines = wanted
            .iter()
            .map(|entry| text(&record(entry, cap), false).trim_end().to_owned())
            .take_while(fits)
            .collect();
        if lines.len() == wanted.len() {
            break;
        }
    }
    format!("[{}]", lines.join(","))
}
