//! A command line as bash or PowerShell would run it. Nothing here knows a test runner.

mod bash;
mod command;
pub mod flow;
mod powershell;
pub mod programs;
mod script;
pub mod skim;
mod wrappers;

pub use command::{Command, Dir};
pub use script::Script;
pub use wrappers::{DIRECTORY_FLAGS, is_python, program_name};
