//! The table of tests and their fates, as a function of what was measured. It knows no log and starts no process.

mod edits;
mod fate;
mod known;
mod names;
mod proof;
mod replacements;
mod results;
mod rows;
mod runs;
mod successors;
mod table;
mod trees;
mod whole;

pub use edits::Edited;
pub use fate::Fate;
pub use known::KnownFailures;
pub use names::{is_failure_of, without_case};
pub use proof::{Proof, ProofStatus, Showing, TestProof};
pub use results::{Key, Seen};
pub use rows::Row;
pub use runs::{NoEnd, Runs};
pub use table::{Checks, Obstacle, Table};
