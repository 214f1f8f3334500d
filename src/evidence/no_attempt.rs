//! The signs that a check never started, or had nothing to check.

use super::inline;
use super::output::Shown;
use crate::model::{CheckType, lists, path};
use crate::runners::banner::is_launchers_line;
use crate::runners::{Printed, Reading, Runner, Verdict, catalog};
use crate::shell::{Command, Script, is_python};

/// These start a complaint with their own name, and name the file that it is about.
const FILE_TOOLS: &str = "sed gsed cp mv rm rmdir mkdir touch chmod ln cat ls head tail grep patch tar source";

/// The command whose complaint ends the output, so that what was chained after it never started:
/// `sed -i s/a/b/ gone.go && go test`.
pub fn last_to_complain(script: &Script, output: &str) -> Option<usize> {
    let last_line = output.trim_end().lines().next_back()?;
    let has_complained = |command: &Command| match command.program() {
        "git" => last_line.starts_with("fatal: ") && output.trim().lines().count() == 1,
        program if lists(FILE_TOOLS, program) => {
            let complaint = last_line.strip_prefix(program).and_then(|rest| rest.strip_prefix(": "));
            complaint.is_some_and(|complaint| command.operands().any(|file| file.len() > 1 && complaint.contains(file)))
        }
        program if is_python(program) => inline::program(command).is_some() && ends_in_inline_traceback(output),
        _ => false,
    };
    let mut suspects = (0..script.commands.len()).filter(|index| has_complained(&script.commands[*index]));
    suspects.next().filter(|_| suspects.next().is_none())
}

/// After the frames, which are indented, comes one line with the error.
fn ends_in_inline_traceback(output: &str) -> bool {
    let Some((_, frames)) = output.rsplit_once("Traceback (most recent call last):\n") else { return false };
    let is_inline = ["  File \"<stdin>\"", "  File \"<string>\""].iter().any(|start| frames.starts_with(start));
    is_inline && frames.trim_end().lines().filter(|line| !line.starts_with(' ')).count() == 1
}

/// Whether a name in a complaint is one that the command itself gave: its program, script, flag or output file.
fn is_own_word(command: &Command, name: &str) -> bool {
    let is_it = |word: &String| {
        let word = word.split('=').next().unwrap_or_default();
        word == name
            || path::file_name(word) == name
            || word.strip_prefix("--") == Some(name)
            || word.strip_prefix("--no-") == Some(name)
    };
    let typed = command.typed.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    command.shown.iter().chain(&command.writes).chain(&typed).any(is_it)
}

/// The runners whose complaints can be about this check.
fn speakers(shown: &Shown) -> Vec<&'static Runner> {
    let parts = shown.banner.runners.iter().map(|part| part.runner);
    [shown.check.runner, shown.check.launcher].into_iter().chain(parts).flatten().collect()
}

/// Its program or script was missing, or refused its arguments. `output` is the whole line's.
pub fn could_not_start(command: &Command, shown: &Shown, output: &str) -> bool {
    let ran_tests = |reading: &Reading| {
        reading.counts().is_some_and(|counts| counts.ran() > 0 && reading.runner.check_type == Some(CheckType::Test))
            || reading.failing.iter().any(|failing| failing.test.is_some())
    };
    if shown.readings.iter().any(ran_tests) {
        return shown.readings.iter().all(|reading| found_no_such_tests(command, shown, reading));
    }
    let refuses = |runner: &Runner, printed: &Printed, needs_name: bool| {
        let is_about_it = |name: Option<&str>| name.map_or(!needs_name, |name| is_own_word(command, name));
        printed.find(&runner.output.no_start).iter().any(|found| is_about_it(found.text("name")))
    };
    let own = shown.printed();
    let whole = if shown.text == output { shown.printed() } else { Printed::new(output) };
    // What a script's own runner refuses is a fault of the script, unless the command passed it arguments.
    let passes_arguments = shown.check.scope.selection != Default::default();
    let runners = if passes_arguments {
        speakers(shown)
    } else {
        [shown.check.runner, shown.check.launcher].into_iter().flatten().collect()
    };
    runners.iter().any(|runner| refuses(runner, &own, false))
        || refuses(catalog().common(), &own, false)
        || refuses(catalog().common(), &whole, true)
        || shown.check.script.is_some() && !shown.check.spans_workspaces() && script_lacks_program(&shown.text)
}

/// `python -m unittest tests.tset_cart` reports its mistyped name as one failed test.
fn found_no_such_tests(command: &Command, shown: &Shown, reading: &Reading) -> bool {
    let printed = shown.printed();
    let missing = printed.find(&reading.runner.output.no_such_test);
    let selected = missing.iter().filter(|found| {
        command.operands().any(|operand| {
            let is_its_module = |module: &str| format!("{operand}.").starts_with(&format!("{module}."));
            let is_its_part = |test: &str| operand.split('.').any(|part| part == test);
            found.text("file").is_some_and(is_its_module) || found.text("test").is_some_and(is_its_part)
        })
    });
    let selected = selected.count() as u64;
    selected > 0 && reading.counts().is_some_and(|counts| counts.ran() == selected)
}

/// A script whose own program is missing prints its banner and the shell's complaint, and nothing else.
fn script_lacks_program(output: &str) -> bool {
    let first = output
        .lines()
        .find(|line| !is_launchers_line(line) && !line.starts_with("npm ") && !line.contains("ELIFECYCLE"));
    first.is_some_and(|line| line.contains("sh: ") && line.ends_with("not found"))
}

/// It found no tests or files, or skipped every test. `has_failed`: its status is known, and not 0.
pub fn had_nothing_to_check(command: &Command, shown: &Shown, has_failed: bool) -> bool {
    let check = shown.check;
    if command.words.iter().any(|word| word == "--if-present") && shown.text.trim().is_empty() && shown.view.is_whole()
    {
        return true;
    }
    if shown.banner.runs_nothing && !has_failed && check.check_type == CheckType::Test {
        return true;
    }
    let is_of_tests =
        |reading: &&Reading| check.runner.is_some() || reading.runner.check_type == Some(check.check_type);
    let own: Vec<_> = shown.readings.iter().filter(is_of_tests).collect();
    // One package without tests says nothing of the others: of why they failed, or of what was cut.
    let has_parts = check.spans_workspaces() || own.iter().any(|reading| reading.runner.output.in_parts);
    if has_parts && (has_failed || !shown.view.is_whole()) {
        return false;
    }
    let printed = shown.printed();
    let says_so = |runner: &Runner| {
        // A build that is up to date has passed.
        let applies = runner.launches.is_none() || check.check_type != CheckType::Build;
        let is_about_it = |name: Option<&str>| name.is_none_or(|name| is_own_word(command, name));
        applies && printed.find(&runner.output.no_tests).iter().any(|found| is_about_it(found.text("name")))
    };
    let is_script_of_type = |runner: &&Runner| check.runner.is_none() && runner.check_type == Some(check.check_type);
    let is_said = speakers(shown).into_iter().chain(catalog().families().filter(is_script_of_type)).any(says_so);
    if is_said && check.check_type != CheckType::Test {
        return check.runner.is_some() || own.is_empty();
    }
    let skipped_all =
        |reading: &Reading| shown.view.is_whole() && reading.tally.is_some_and(|counts| counts.ran() == 0);
    let is_empty = |reading: &&Reading| reading.verdict() == Some(Verdict::NoTests) || skipped_all(reading);
    (is_said || !own.is_empty()) && own.iter().all(is_empty) && !shown.readings.iter().any(Reading::has_failed)
}
