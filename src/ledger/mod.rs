//! What was checked and what changed.

mod changes;
mod checks;

pub use changes::{Change, Changes};
pub use checks::{Check, CheckState, checks, state_of};
