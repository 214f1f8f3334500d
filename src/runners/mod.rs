//! Test runners, linters, type checkers, build tools, formatters and launchers: how each is called, and what it prints.
//! The knowledge is in `runners/*/runner.yml`.

mod arguments;
pub mod banner;
mod catalog;
mod pattern;
mod reading;
mod recognise;
mod runner;
pub mod suites;
mod tasks;

pub use arguments::{ALL_PACKAGES, KEEPS_SNAPSHOTS};
pub use catalog::{Catalog, catalog};
pub use pattern::{Printed, Sieve};
pub use reading::{Reading, Summary, Verdict};
pub use recognise::{Invoked, Recognised, recognise, unnamed_check};
pub use runner::{Operands, Runner};
