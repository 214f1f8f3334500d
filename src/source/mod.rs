//! Files and live events in, [`Event`](crate::model::Event)s out. The only code that knows a vendor's fields.

mod arguments;
pub mod array;
pub mod dsh;
mod file;
pub mod json;
pub mod rows;

pub use file::{Content, InputFile};
