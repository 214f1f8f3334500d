//! dsh's session logs, formats 0 to 4, and its live events. One tolerant decoder reads them all.

mod decode;
pub mod live;
mod markers;
mod packed;
pub mod store;
mod tools;
mod types;
mod wire;

pub use decode::{Row, decode};

use crate::model::{Header, Problem, ProblemKind};

pub const NEWEST_FORMAT: u32 = 4;

/// A newer format is read as well as it can be, but what its events mean is not known.
pub fn version_problem(header: &Header) -> Option<Problem> {
    let version = header.format_version.filter(|version| *version > NEWEST_FORMAT)?;
    let message = format!(
        "log format {version} is unknown, and was read as format {NEWEST_FORMAT}; a newer dsh-inquest may know it"
    );
    Some(Problem { kind: ProblemKind::UnknownVersion, at: "line 1".into(), message })
}
