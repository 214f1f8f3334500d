//! Command lines as agents write them, from the table beside this file.

use dsh_inquest::model::{AttemptOutcome, CheckAttempt, Dialect, Process, wire_name};
use dsh_inquest::shell::{Ending, analyse};

pub fn checks(line: &str, process: &Process, output: &str) -> Vec<CheckAttempt> {
    let (dialect, line) = line.strip_prefix("PS ").map_or((Dialect::Bash, line), |line| (Dialect::PowerShell, line));
    analyse(line, dialect, Ending::Ran { process, output }, &[]).checks
}

fn describe(check: &CheckAttempt) -> String {
    let outcome = match check.outcome {
        AttemptOutcome::Passed(evidence) => format!("passed/{}", wire_name(&evidence)),
        AttemptOutcome::Failed(evidence) => format!("failed/{}", wire_name(&evidence)),
        AttemptOutcome::Killed => "killed".into(),
        AttemptOutcome::Unknown(doubt) => wire_name(&doubt),
    };
    let dir = if check.dir.is_empty() { String::new() } else { format!(" @{}", check.dir) };
    let selection =
        if check.selection.is_empty() { String::new() } else { format!(" {{{}}}", check.selection.join(", ")) };
    format!("{} {outcome} {}{dir}{selection}", check.check_type.name(), check.command.kept)
}

#[test]
fn each_line_of_the_table_has_its_checks() {
    let rows: Vec<_> =
        include_str!("command_lines.txt").lines().filter(|row| !row.is_empty() && !row.starts_with('#')).collect();
    let mut wrong = Vec::new();
    for row in &rows {
        let columns: Vec<String> = row.split(" ⟹ ").map(|column| column.replace('⏎', "\n")).collect();
        let process = columns[1].parse().map_or(Process { timed_out: true, ..Process::default() }, Process::exited);
        let output = if columns.len() == 4 { format!("{}\n", columns[2]) } else { String::new() };
        let found = checks(&columns[0], &process, &output).iter().map(describe).collect::<Vec<_>>().join("; ");
        if found != columns[columns.len() - 1].trim_start_matches('-') {
            wrong.push(format!("{row}\n    found: {found}"));
        }
    }
    assert!(rows.len() >= 150);
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn a_line_past_the_limits_is_marked_and_not_guessed_at() {
    let deep = format!("{}npm test{}", "( ".repeat(5000), " )".repeat(5000));
    for line in [
        deep,
        "npm test && ".repeat(2000) + "true",
        format!("npm test {}", "x".repeat(1 << 20)),
        "npm $(".repeat(20_000) + &")".repeat(20_000),
    ] {
        let facts = analyse(&line, Dialect::Bash, Ending::Ran { process: &Process::exited(0), output: "" }, &[]);
        assert!(facts.too_complex && facts.checks.is_empty(), "{}", &line[..20]);
    }
}
