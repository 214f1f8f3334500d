#![no_main]

use dsh_inquest::evidence::{LineEnding, LineReader};
use dsh_inquest::model::{Dialect, Process};

// Rows of the table in `__test__/rust/command_lines.txt`.
libfuzzer_sys::fuzz_target!(|row: &str| {
    let (line, output) = row.split_once('⟹').unwrap_or((row, ""));
    let (dialect, line) = line.strip_prefix("PS ").map_or((Dialect::Bash, line), |line| (Dialect::PowerShell, line));
    let process = &Process::exited(row.len() as i32 % 2);
    LineReader::default().facts(line, dialect, LineEnding::Ran { process, output });
});
