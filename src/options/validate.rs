//! Checks a patch against the options' own JSON Schema, so that each error can say what its key accepts.

use std::fmt;
use std::sync::LazyLock;

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::{OptionError, Options};

/// The schema of [`Options`], with nothing behind a `$ref`.
pub fn schema() -> &'static Value {
    static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
        let generator = SchemaSettings::default().with(|settings| settings.inline_subschemas = true).into_generator();
        generator.into_root_schema_for::<Options>().to_value()
    });
    &SCHEMA
}

#[derive(Debug, PartialEq, Eq)]
pub struct UnknownKey {
    key: String,
    nearest: String,
    /// Without it the gate would ask less than its writer meant.
    pub concerns_gate: bool,
}

impl UnknownKey {
    fn new(key: String, nearest: String, value: &Value) -> Self {
        let is_under_gate = key.starts_with("gate.") || nearest.starts_with("gate.");
        let name = key.rsplit('.').next().unwrap_or_default();
        if !is_under_gate && (is_misspelling(name, "gate") || holds_gate(value)) {
            return Self { key, nearest: "gate".into(), concerns_gate: true };
        }
        Self { key, nearest, concerns_gate: is_under_gate }
    }
}

/// The word itself, or one slip away from it.
pub fn is_misspelling(typed: &str, word: &str) -> bool {
    let typed = typed.to_lowercase();
    typed.get(..1) == word.get(..1) && strsim::damerau_levenshtein(&typed, word) <= 1
}

/// Whether a gate, or a setting that only a gate has, lies in it at any depth.
pub fn holds_gate(value: &Value) -> bool {
    ["gate", "commands", "protect", "require_change", "send_back"].iter().any(|key| find_key(value, key).is_some())
}

pub fn find_key<'v>(value: &'v Value, key: &str) -> Option<&'v Value> {
    match value {
        Value::Object(fields) => fields.get(key).or_else(|| fields.values().find_map(|inner| find_key(inner, key))),
        Value::Array(items) => items.iter().find_map(|item| find_key(item, key)),
        _ => None,
    }
}

impl fmt::Display for UnknownKey {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "unknown option {}; did you mean {}?", self.key.escape_debug(), self.nearest)
    }
}

/// Checks a tool's arguments as strictly, and in the same words, as options.
pub fn check_arguments(schema: &Value, arguments: &mut Value) -> Result<(), String> {
    let mut unknown = Vec::new();
    let checked = check_at("", schema, arguments, &mut unknown)
        .and_then(|()| unknown.into_iter().next().map_or(Ok(()), |key| Err(OptionError::Unknown(key))));
    checked.map_err(|error| {
        error.to_string().replacen("option config", "the arguments", 1).replacen("option ", "argument ", 1)
    })
}

/// Removes and returns the unknown keys.
pub fn check(patch: &mut Value) -> Result<Vec<UnknownKey>, OptionError> {
    let mut unknown = Vec::new();
    if !patch.is_null() {
        check_at("", schema(), patch, &mut unknown)?;
    }
    Ok(unknown)
}

fn check_at(key: &str, schema: &Value, value: &mut Value, unknown: &mut Vec<UnknownKey>) -> Result<(), OptionError> {
    if has_decimal_comma(schema, value) {
        return Err(OptionError::Refused { key: key.into(), reason: "it has a decimal comma; write 0.5, not 0,5" });
    }
    let wrong = || OptionError::WrongValue {
        key: if key.is_empty() { "config".into() } else { key.into() },
        accepted: accepted(schema),
    };
    let schema = alternatives(schema).into_iter().find(|choice| fits(choice, value)).ok_or_else(wrong)?;
    let child = |name: &str| if key.is_empty() { name.to_owned() } else { format!("{key}.{name}") };
    match value {
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                check_at(&format!("{key}[{index}]"), &schema["items"], item, unknown)?;
            }
        }
        Value::Object(fields) => {
            for name in fields.keys().cloned().collect::<Vec<_>>() {
                match property(schema, &name) {
                    // YAML reads a section with nothing under it as null.
                    Some(inner) if fields[&name].is_null() && inner["type"] == "object" => {
                        drop(fields.shift_remove(&name))
                    }
                    Some(inner) => check_at(&child(&name), inner, &mut fields[&name], unknown)?,
                    None => {
                        let value = fields.shift_remove(&name).unwrap_or_default();
                        unknown.push(UnknownKey::new(child(&name), child(&nearest(schema, &name)), &value));
                    }
                }
            }
        }
        _ => {}
    }
    Ok(())
}

/// `0,5` is a text. Within braces YAML reads it as 0, and then a key `5` with no value.
fn has_decimal_comma(schema: &Value, value: &Value) -> bool {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    match value {
        Value::String(text) if has_type(schema, "number") => {
            text.split_once(',').is_some_and(|(whole, part)| is_digits(whole) && is_digits(part))
        }
        Value::Object(fields) if !names(schema).is_empty() => {
            fields.iter().any(|(name, value)| is_digits(name) && value.is_null())
        }
        _ => false,
    }
}

/// The same name one level down, or else the most similar one here. `comands` is a slip for one of the gate's.
fn nearest(schema: &Value, name: &str) -> String {
    let known = names(schema).into_iter();
    let below = known.clone().find(|section| names(&schema["properties"][section]).contains(&name));
    let of_gate =
        names(&schema["properties"]["gate"]).into_iter().find(|key| key.len() > 5 && is_misspelling(name, key));
    below.map(|section| format!("{section}.{name}")).or(of_gate.map(|key| format!("gate.{key}"))).unwrap_or_else(|| {
        known.min_by_key(|known| strsim::damerau_levenshtein(known, name)).unwrap_or_default().to_owned()
    })
}

fn alternatives(schema: &Value) -> Vec<&Value> {
    match schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        Some(choices) => choices.iter().flat_map(alternatives).collect(),
        None => vec![schema],
    }
}

fn has_type(schema: &Value, name: &str) -> bool {
    schema["type"] == name || schema["type"].as_array().is_some_and(|types| types.contains(&json!(name)))
}

fn property<'a>(schema: &'a Value, name: &str) -> Option<&'a Value> {
    schema["properties"].get(name).or(schema.get("additionalProperties").filter(|inner| inner.is_object()))
}

fn names(schema: &Value) -> Vec<&str> {
    schema["properties"].as_object().into_iter().flat_map(|fields| fields.keys().map(String::as_str)).collect()
}

fn strings(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

fn fits(schema: &Value, value: &Value) -> bool {
    match value {
        Value::Null => has_type(schema, "null"),
        Value::Bool(_) => has_type(schema, "boolean"),
        Value::Number(number) => {
            let (whole, number) = (number.is_u64(), number.as_f64().unwrap_or_default());
            (has_type(schema, "number") || whole && has_type(schema, "integer"))
                && schema["minimum"].as_f64().is_none_or(|least| number >= least)
                && schema["maximum"].as_f64().is_none_or(|most| number <= most)
        }
        Value::String(text) => {
            has_type(schema, "string")
                && schema["enum"].as_array().is_none_or(|words| words.contains(value))
                && !(text.trim().is_empty() && schema.get("minLength").is_some())
        }
        Value::Array(_) => has_type(schema, "array"),
        Value::Object(fields) => {
            has_type(schema, "object") && strings(&schema["required"]).iter().all(|name| fields.contains_key(*name))
        }
    }
}

/// What a key accepts, in words.
pub fn accepted(schema: &Value) -> String {
    let choices: Vec<_> = alternatives(schema).into_iter().filter(|choice| choice["type"] != "null").collect();
    let mut words: Vec<_> = choices.iter().flat_map(|choice| strings(&choice["enum"])).collect();
    if words.is_empty() {
        return choices.into_iter().map(accepted_type).collect::<Vec<_>>().join(", or ");
    }
    if choices.iter().any(|choice| has_type(choice, "boolean")) {
        words.extend(["true", "false"]);
    }
    format!("one of {}", words.join(", "))
}

fn accepted_type(schema: &Value) -> String {
    let range = match (schema.get("minimum"), schema.get("maximum")) {
        (Some(least), Some(most)) => format!(" from {least} to {most}"),
        (Some(least), None) => format!(", {least} or more"),
        _ => String::new(),
    };
    match ["boolean", "integer", "number", "string", "array"].into_iter().find(|name| has_type(schema, name)) {
        Some("boolean") => "true or false".into(),
        Some("integer") => format!("a whole number{range}"),
        Some("number") => format!("a number{range}"),
        Some("string") if schema.get("minLength").is_some() => "text that is not empty".into(),
        Some("string") => "text".into(),
        Some(_) => format!("a list, each item {}", accepted(&schema["items"])),
        None if schema.get("required").is_some() => {
            format!("an object with {}", strings(&schema["required"]).join(" and "))
        }
        None if names(schema).is_empty() => {
            format!("an object, each value {}", accepted(&schema["additionalProperties"]))
        }
        None => format!("an object with any of {}", names(schema).join(", ")),
    }
}

/// The names on a key's path. One that the user chooses, such as a model's, may have dots of its own.
pub fn names_in(key: &str) -> Vec<&str> {
    let Some((section, rest)) = key.split_once('.') else { return vec![key] };
    let Some(entry) = schema()["properties"][section].get("additionalProperties") else {
        return key.split('.').collect();
    };
    match rest.rsplit_once('.') {
        Some((name, field)) if names(entry).contains(&field) => vec![section, name, field],
        _ => vec![section, rest],
    }
}

/// Reads a command line's text as the type that `key` has. A list of words may be typed with commas.
pub fn read_typed(key: &str, text: &str) -> Value {
    let schema = names_in(key).into_iter().try_fold(schema(), property).unwrap_or(&Value::Null);
    let parsed = serde_json::from_str::<Value>(text).ok();
    let is_list = alternatives(schema).into_iter().any(|choice| has_type(choice, "array"));
    match parsed {
        // An unset variable in a CI job must not pass for an empty list.
        _ if schema["type"] == "string" || text.trim().is_empty() => json!(text),
        Some(value) if !is_list || value.is_array() || value.is_object() || value.is_null() => value,
        // A comma is a part of many regular expressions and globs.
        _ if is_list && (key.contains("pattern") || text.contains('{')) => json!([text]),
        _ if is_list => text.split(',').map(str::trim).filter(|word| !word.is_empty()).collect(),
        _ => json!(text),
    }
}
