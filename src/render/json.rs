//! JSON and NDJSON.

use serde::Serialize;
use serde_json::{Value, json};

use crate::report::Report;

pub const SESSION_END: &str = "session_end";

/// With a line end. DEL and the C1 controls are escaped too, since a terminal would obey them,
/// and so is the bracket of `##[`, since a CI runner would.
pub fn text(value: &impl Serialize, pretty: bool) -> String {
    let json = if pretty { serde_json::to_string_pretty(value) } else { serde_json::to_string(value) };
    let mut json = json.expect("wire types have string keys and cannot fail to serialise");
    let is_bare_control = |letter: char| ('\u{7f}'..='\u{9f}').contains(&letter);
    if memchr::memchr2(0x7f, 0xc2, json.as_bytes()).is_some() && json.contains(is_bare_control) {
        let escaped = |part: &str| match part.char_indices().next_back().filter(|(_, last)| is_bare_control(*last)) {
            Some((at, control)) => format!("{}\\u{:04x}", &part[..at], u32::from(control)),
            None => part.to_owned(),
        };
        json = json.split_inclusive(is_bare_control).map(escaped).collect();
    }
    let mut json = crate::redact::escape_workflow_commands(json, |sign| format!("\\u{:04x}", u32::from(sign)));
    json.push('\n');
    json
}

/// The last line of `events.ndjson`: all of the report but its events, so that the stream alone can be judged.
pub fn session_end(report: &Report) -> String {
    let mut line = json!({ "kind": SESSION_END, "session_id": report.session.id });
    if let (Value::Object(line), Value::Object(mut fields)) =
        (&mut line, json!(Report { events: Vec::new(), ..report.clone() }))
    {
        fields.shift_remove("events");
        fields.shift_remove("events_truncated");
        line.extend(fields);
    }
    text(&line, false)
}
