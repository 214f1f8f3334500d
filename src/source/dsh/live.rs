//! What can be told of a live event without parsing it. dsh puts `type` first; any other order only costs time.

pub fn is_chunk(json: &str) -> bool {
    json.starts_with(r#"{"type":"assistant/chunk""#) || json.starts_with(r#"{"type":"text-chunks""#)
}

pub fn may_move_turn(json: &str) -> bool {
    json.strip_prefix(r#"{"type":""#).is_none_or(|name| name.starts_with("turn/"))
}
