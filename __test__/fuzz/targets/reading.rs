#![no_main]

use dsh_inquest::reading::{FileChange, Side, read, with_tests_of};

// Samples as in `languages/*/samples.txt`: `--- path`, and then lines that start with `-`, `+` or a space.
libfuzzer_sys::fuzz_target!(|sample: &str| {
    let side = |lines: &str, other: char| -> String {
        lines.split_inclusive('\n').filter(|line| !line.starts_with(other)).filter_map(|line| line.get(1..)).collect()
    };
    let files = sample.split("\n--- ").filter_map(|file| file.split_once('\n'));
    let files: Vec<_> = files.map(|(path, lines)| (path, side(lines, '+'), side(lines, '-'))).collect();
    let changes: Vec<_> = files
        .iter()
        .map(|(path, before, after)| FileChange {
            path,
            before: Some(before.as_bytes()),
            after: Some(after.as_bytes()),
        })
        .collect();
    read(&changes, &[]);
    for change in &changes {
        with_tests_of(Side::Before, change);
        with_tests_of(Side::After, change);
    }
});
