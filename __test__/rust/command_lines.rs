//! Command lines as agents write them, from the table beside this file.

use dsh_inquest::evidence::{LineEnding, LineReader};
use dsh_inquest::model::{Attempt, AttemptOutcome, Basis, Dialect, Process, ShellFacts, wire_name};

pub fn facts(line: &str, process: &Process, output: &str) -> ShellFacts {
    let (dialect, line) = line.strip_prefix("PS ").map_or((Dialect::Bash, line), |line| (Dialect::PowerShell, line));
    LineReader::default().facts(line, dialect, LineEnding::Ran { process, output })
}

fn describe(check: &Attempt) -> String {
    let by = |basis| match basis {
        Basis::ExitStatus => "exit".to_owned(),
        other => wire_name(&other),
    };
    let outcome = match check.outcome {
        AttemptOutcome::Passed(basis) => format!("passed/{}", by(basis)),
        AttemptOutcome::Failed(basis) => format!("failed/{}", by(basis)),
        AttemptOutcome::Killed => "killed".into(),
        AttemptOutcome::Unknown(doubt) => wire_name(&doubt),
    };
    let dir = if check.scope.dir.is_empty() { String::new() } else { format!(" @{}", check.scope.dir) };
    let mut selection = check.scope.selection.clone();
    let lists = ["", "not ", "name ", "package ", "", "+", "?"].into_iter().zip(selection.lists_mut());
    let mut words: Vec<_> =
        lists.flat_map(|(sign, list)| list.iter().map(move |word| format!("{sign}{word}"))).collect();
    words.extend(selection.unknown_folder.map(|folder| format!("in {folder}")));
    let selection = if words.is_empty() { String::new() } else { format!(" {{{}}}", words.join(", ")) };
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
        let found = facts(&columns[0], &process, &output).checks.iter().map(describe).collect::<Vec<_>>().join("; ");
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
        let facts = facts(&line, &Process::exited(0), "");
        assert!(facts.too_complex && facts.checks.is_empty(), "{}", &line[..20]);
    }
}
