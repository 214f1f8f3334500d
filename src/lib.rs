//! dsh-inquest: what did a coding agent really do?
//!
//! One event type, one fold into a session, and every output a pure function of that.
//! This crate is the inside of the npm package and of the command; it is no stable Rust API.

pub mod analysis;
pub mod capture;
pub mod cli;
pub mod engine;
pub mod evidence;
pub mod export;
mod files;
pub mod flight;
pub mod fold;
pub mod gate;
pub mod init;
pub mod ledger;
pub mod load;
pub mod model;
pub mod options;
mod parallel;
pub mod project;
pub mod reading;
pub mod records;
pub mod redact;
pub mod render;
pub mod report;
pub mod roll_call;
pub mod rules;
pub mod runners;
pub mod scan;
pub mod shell;
pub mod source;
pub mod standalone;
pub mod stderr;
pub mod workspace;

#[cfg(test)]
#[path = "../__test__/rust/log.rs"]
mod test_log;
