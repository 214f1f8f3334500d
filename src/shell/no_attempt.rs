//! The signs that a check never started, or had nothing to check.

use super::recognise::Check;
use super::script::Command;
use crate::model::CheckType;

/// Every complaint below has one of these, and most outputs have none.
const HINTS: &[&str] = &[
    "ot found",
    "No ",
    "no such",
    "no makefile",
    "no POM",
    "Missing script",
    "a script named",
    "recipe",
    "denied",
    "not recognized",
    "not installed",
    "package.json",
    "missing packages",
    "Failed to spawn",
    "Cargo.toml",
    "main module",
    "unrecognized arg",
];
const MAX_HINTED_LINES: usize = 50;

/// The check's program, script or output file was missing, so it never started.
pub fn could_not_start(command: &Command, check: &Check, output: &str) -> bool {
    let hinted = |text: &str| HINTS.iter().any(|hint| text.contains(hint));
    let names_it = |line: &str| {
        shell_refuses(command, line)
            || program_refuses(command, line)
            || check.script.as_deref().is_some_and(|script| lacks_script(script, line))
    };
    hinted(output) && output.lines().filter(|line| hinted(line)).take(MAX_HINTED_LINES).map(str::trim_end).any(names_it)
}

fn shell_refuses(command: &Command, line: &str) -> bool {
    let missing = |name: &String| {
        [": command not found", ": not found", ": No such file or directory", ": Permission denied"].iter().any(
            |ending| {
                line.strip_suffix(ending)
                    .and_then(|rest| rest.strip_suffix(name))
                    .is_some_and(|shell| shell.ends_with(": "))
            },
        ) || line.ends_with(&format!(": command not found: {name}"))
            || line.contains(&format!("'{name}' is not recognized"))
            || line.contains(&format!("'{name}': No such file"))
            || line.contains(&format!("‘{name}’: No such file"))
    };
    command.shown.first().into_iter().chain(command.words.first()).any(missing)
        || line.starts_with("bash: ") && command.writes.iter().any(missing)
}

/// A launcher does not find the program, or the program finds no project.
fn program_refuses(command: &Command, line: &str) -> bool {
    let (program, subcommand) = (command.program(), command.operands().next().unwrap_or_default());
    line.ends_with(&format!(": No module named {program}"))
        || line.contains(&format!("Failed to spawn: `{program}`"))
        || line == format!("Command not found: {program}")
        || line.contains(&format!("Command \"{program}\" not found"))
        || line.contains("npx canceled due to missing packages") && line.contains(program)
        || match program {
            "cargo" => {
                line.starts_with("error: could not find `Cargo.toml`")
                    || line.contains(&format!("no such command: `{subcommand}`"))
                    || line.starts_with(&format!("error: 'cargo-{subcommand}' is not installed"))
            }
            "go" => {
                line.starts_with("go: go.mod file not found")
                    || line.ends_with("does not contain main module or its selected dependencies")
            }
            "pytest" => {
                line.contains(": error: unrecognized arguments: ")
                    || line.starts_with("ERROR: file or directory not found")
            }
            _ => false,
        }
}

fn lacks_script(script: &str, line: &str) -> bool {
    let named = [
        format!("Missing script: \"{script}\""),
        format!("Missing script: {script}"),
        format!("Command \"{script}\" not found"),
        format!("Command \"{script}\" not found."),
        format!("Script not found \"{script}\""),
        format!("Couldn't find a script named \"{script}\"."),
        format!("No rule to make target '{script}'."),
        format!("No rule to make target `{script}'."),
        format!("does not contain recipe `{script}`"),
        format!("does not contain recipe `{script}`."),
    ];
    let no_project = [
        "no makefile found",
        "Could not read package.json",
        "ERR_PNPM_NO_IMPORTER_MANIFEST",
        "there is no POM in this",
    ];
    named.iter().any(|message| line.ends_with(message) || line.contains(&format!("{message} ")))
        || no_project.iter().any(|message| line.contains(message))
}

/// A script whose own program is missing prints its banner and the shell's complaint, and nothing else.
pub fn script_lacks_program(output: &str) -> bool {
    let is_banner = |line: &&str| {
        line.is_empty()
            || [">", "$", "[", "npm ", "Exit code "].iter().any(|start| line.starts_with(start))
            || line.contains("ELIFECYCLE")
    };
    output
        .lines()
        .find(|line| !is_banner(line))
        .is_some_and(|line| line.starts_with("sh: ") && line.ends_with("not found"))
}

/// Runners with no summary format here, and npm's placeholder script.
pub fn found_no_tests(output: &str) -> bool {
    const SIGNS: [&str; 5] = [
        "Ran 0 tests in ",
        "Error: no test specified",
        "No tests were found!!!",
        "0 examples, 0 failures",
        "error: no tests to run",
    ];
    output.lines().any(|line| SIGNS.iter().any(|sign| line.starts_with(sign)))
}

/// A task runner that succeeds when it has nothing to run. A build that is up to date is still a pass.
pub fn had_nothing_to_run(check: &Check, output: &str) -> bool {
    // In a project of several parts, one part with no tests says the same, beside the others' results.
    let only =
        |sign: &str, others: &[&str]| output.contains(sign) && !others.iter().any(|other| output.contains(other));
    let is_idle_target = |target: &str| {
        let says = |text: String| output.lines().any(|line| line.strip_prefix("make: ") == Some(&text));
        says(format!("'{target}' is up to date.")) || says(format!("Nothing to be done for '{target}'."))
    };
    let mut gradle_tests = output.lines().filter(|line| line.starts_with("> Task ") && line.contains(":test "));
    output.contains("No projects matched the filters in ")
        || output.contains("No tasks were executed as part of this run")
        || check.check_type != CheckType::Build && check.script.as_deref().is_some_and(is_idle_target)
        || check.check_type == CheckType::Test
            && (only("[INFO] No tests to run.", &["Tests run: ", "BUILD FAILURE"])
                || only("No test matches the given testcase filter", &["Passed!", "Failed!", "Total tests: "])
                || only(":test NO-SOURCE", &[":test\n", ":test\r", "BUILD FAILED"])
                    && gradle_tests.all(|line| line.ends_with("NO-SOURCE")))
}
