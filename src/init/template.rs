//! Puts words into commands and files.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Replaces each `{word}` that has a value, in one pass, so that a value is never taken for a template.
pub fn fill(template: &str, value_of: impl Fn(&str) -> Option<String>) -> String {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{([\w./]+)\}( ?)").expect("a valid pattern"));
    let replacement = |found: &Captures| match value_of(&found[1]) {
        Some(value) if value.is_empty() => value,
        Some(value) => value + &found[2],
        None => found[0].to_owned(),
    };
    WORD.replace_all(template, replacement).into_owned()
}

/// Replaces the line `# @mark` with `lines`, indented as it is.
pub fn insert(template: &str, mark: &str, lines: &str) -> String {
    let mut text = String::new();
    for line in template.lines() {
        match line.strip_suffix(&format!("# @{mark}")) {
            Some(indent) => {
                text.extend(lines.lines().map(|line| format!("{indent}{line}").trim_end().to_owned() + "\n"))
            }
            None => text.extend([line, "\n"]),
        }
    }
    text
}

/// A path as one word for the shell, which no program takes for a flag.
pub fn shell_path(path: &str) -> String {
    let path = if path.starts_with('-') { format!("./{path}") } else { path.to_owned() };
    let is_plain = path.chars().all(|letter| letter.is_alphanumeric() || "_-./@+".contains(letter));
    if is_plain { path } else { format!("'{}'", path.replace('\'', r"'\''")) }
}

/// A command or a path as YAML, quoted only where it must be.
pub fn yaml_text(text: &str) -> String {
    let reads_back = serde_saphyr::from_str::<serde_json::Value>(&format!("- {text}"))
        .is_ok_and(|read| read == serde_json::json!([text]));
    if reads_back && !text.contains(char::is_control) { text.to_owned() } else { serde_json::json!(text).to_string() }
}
