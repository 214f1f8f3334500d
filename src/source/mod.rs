//! Files and live events in, [`Event`](crate::model::Event)s out. The only code that knows a vendor's fields.

mod arguments;
pub mod array;
pub mod claude;
pub mod codex;
pub mod dsh;
mod file;
pub mod json;
pub mod rows;
pub mod transcript;
mod walk;

pub use file::{Content, InputFile};
pub use walk::logs_under;
