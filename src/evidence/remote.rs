//! What a line shows of the checks that a forge runs. Those ran on what was pushed, so their pass vouches for nothing here.

use crate::model::Remote;

/// The last news in a line.
pub fn news(line: &str, output: &str) -> Option<Remote> {
    // `gh pr checks` prints a name, a state and more, with tabs between them.
    let mut states = output.lines().filter_map(|row| row.split('\t').nth(1));
    let has_failed = if line.contains("gh pr checks") {
        // Under `--watch` it prints the table again and again, and a failure stays in it.
        states.any(|state| state == "fail")
    } else if line.contains("gh run watch") {
        output.contains("completed with 'failure'")
    } else {
        return line.contains("git push").then_some(Remote::NotKnownToFail);
    };
    Some(if has_failed { Remote::Failing } else { Remote::NotKnownToFail })
}
