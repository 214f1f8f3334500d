//! The flight recorder. No type in it has a field that could hold a prompt, a message, an argument or an error's text.

mod cache;
mod command;
mod diff;
mod explain;
mod history;
mod projection;
mod record;
mod recorder;
mod stats;
#[cfg(test)]
mod tests;
mod text;

pub use cache::{CacheMiss, MissCause};
pub use command::{Command, HINT, SLASH_NAME, View};
pub use history::history;
pub use projection::Observation;
pub use record::{Ending, Outcome, OutcomeKind, Record, RecordedMiss, Settled, TokenUsage};
pub use recorder::{MissReason, Query, Recorder};
