//! The one way to tell the user something that is not a result.

use std::fmt::Display;
use std::io::Write;

use crate::model::PLUGIN_NAME;
use crate::redact::one_line;

/// One line, with no control sequence. Unlike `eprintln!`, it does not panic on a closed stderr.
pub fn say(message: &dyn Display) {
    let _ = std::io::stderr().write_all(format!("{PLUGIN_NAME}: {}\n", one_line(&message.to_string())).as_bytes());
}

pub fn warn(message: &dyn Display) {
    say(&format_args!("warning: {message}"));
}
