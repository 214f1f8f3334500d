//! The facts in a tool call's arguments that mean the same for every agent.

use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::json::{canonical_hash, without_lone_surrogates};
use crate::model::{CallStarted, ToolKind};

const PATH_KEYS: [&str; 3] = ["file_path", "path", "notebook_path"];
/// Any short argument of an unknown tool may be a path: `fileReaderTools` can name it later.
const MAX_GUESSED_PATHS: usize = 4;
const MAX_PATH_BYTES: usize = 1024;

/// `kind_of` gets the parsed arguments, since one tool can both read and edit. They are returned too.
pub fn call(
    id: String,
    name: String,
    arguments: String,
    kind_of: impl FnOnce(&str, &Value) -> ToolKind,
) -> (CallStarted, Value) {
    let parsed = serde_json::from_str::<Value>(&without_lone_surrogates(&arguments)).ok();
    let arguments_hash = parsed.as_ref().map_or_else(|| xxh3_64(arguments.as_bytes()), canonical_hash);
    let parsed = parsed.unwrap_or_default();
    let kind = kind_of(&name, &parsed);
    let field = |key: &str| parsed[key].as_str().map(str::to_owned);
    let texts =
        parsed.as_object().into_iter().flatten().filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)));
    let paths = texts
        .filter(|(key, value)| match kind {
            ToolKind::Read | ToolKind::Edit => PATH_KEYS.contains(key),
            ToolKind::Search | ToolKind::Other => value.len() <= MAX_PATH_BYTES && key.len() <= MAX_PATH_BYTES,
            ToolKind::Shell(_) | ToolKind::JobOutput | ToolKind::Delegate => false,
        })
        .take(MAX_GUESSED_PATHS)
        .map(|(key, value)| (key.into(), value.into()))
        .collect();
    let takes_command = matches!(kind, ToolKind::Shell(_) | ToolKind::Other);
    let call = CallStarted {
        command: if takes_command { field("command") } else { None },
        workdir: field("workdir"),
        job_id: field("job_id"),
        arguments: arguments.into(),
        id,
        name,
        kind,
        arguments_hash,
        paths,
        ..CallStarted::default()
    };
    (call, parsed)
}
