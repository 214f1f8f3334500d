//! What the text of a script in code mode plainly says.

use std::sync::LazyLock;

use regex::Regex;

const LITERAL: &str = r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`"#;
/// How long `exec_command` waits for its command, unless the script says otherwise.
const USUAL_YIELD_MS: u64 = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    pub line: String,
    pub workdir: Option<String>,
}

/// Finds the values of a property, such as `cmd: "ls"`.
fn property(name: &str, value: &str) -> Regex {
    Regex::new(&format!(r#"(?s)[{{,]\s*["']?{name}["']?\s*:\s*({value})\s*[,}}]"#)).expect("a built-in pattern")
}

/// Those whose `cmd` is a plain string, each with the `workdir` of the same call.
pub fn commands(script: &str) -> Vec<Command> {
    static CMD: LazyLock<Regex> = LazyLock::new(|| property("cmd", LITERAL));
    static WORKDIR: LazyLock<Regex> = LazyLock::new(|| property("workdir", LITERAL));
    if !script.contains("exec_command") {
        return Vec::new();
    }
    let of_call = |call: &str| {
        let workdir = WORKDIR.captures(call).and_then(|found| string_value(&found[1]));
        let lines = CMD.captures_iter(call).filter_map(|found| string_value(&found[1]));
        lines.map(|line| Command { line, workdir: workdir.clone() }).collect::<Vec<_>>()
    };
    script.split("tools.exec_command").flat_map(of_call).collect()
}

/// Whether `commands` are all that it can run, and where.
pub fn names_every_command(script: &str, commands: &[Command]) -> bool {
    static QUOTED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!("(?s){LITERAL}")).expect("a built-in pattern"));
    let code = QUOTED.replace_all(script, |found: &regex::Captures| match &found[0] {
        key @ ("\"workdir\"" | "'workdir'") => key.to_owned(),
        template if template.starts_with('`') && template.contains("${") => template.to_owned(),
        _ => String::new(),
    });
    let placed = commands.iter().filter(|command| command.workdir.is_some()).count();
    code.matches("exec_command").count() == commands.len()
        && code.matches("workdir").count() == placed
        && !["tools[", "shell_command", "tools.shell"].iter().any(|other_way| code.contains(other_way))
}

/// It prints `r.output` as it is, and no slice of it.
pub fn prints_whole_output(script: &str) -> bool {
    static PRINTS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"text\(\s*[\w.\[\]]+\.output\s*(?:\)|\|\||\?\?)").expect("a built-in pattern"));
    PRINTS.is_match(script)
}

/// A command that takes longer is left running.
pub fn shortest_yield_ms(script: &str) -> u64 {
    static YIELD: LazyLock<Regex> = LazyLock::new(|| property("yield_time_ms", "[0-9_]+"));
    let given: Vec<u64> =
        YIELD.captures_iter(script).filter_map(|found| found[1].replace('_', "").parse().ok()).collect();
    let has_usual = given.len() < script.matches("tools.exec_command").count();
    // Codex waits 30 seconds at most.
    given.into_iter().chain([if has_usual { USUAL_YIELD_MS } else { 30_000 }]).min().unwrap_or_default()
}

/// The one job that it polls.
pub fn polled_job(script: &str) -> Option<String> {
    static SESSION: LazyLock<Regex> = LazyLock::new(|| property("session_id", "[0-9]+"));
    let is_only_poll = script.matches("write_stdin").count() == 1;
    SESSION.captures(script).filter(|_| is_only_poll).map(|found| found[1].to_owned())
}

/// `None` for a template, and for escapes that only an interpreter would get right.
fn string_value(literal: &str) -> Option<String> {
    if let Ok(value) = serde_json::from_str(literal) {
        return Some(value);
    }
    if literal.starts_with('`') && literal.contains("${") {
        return None;
    }
    let (mut value, mut letters) = (String::new(), literal[1..literal.len() - 1].chars());
    while let Some(letter) = letters.next() {
        value.push(match (letter == '\\').then(|| letters.next()) {
            None => letter,
            Some(Some('n')) => '\n',
            Some(Some('t')) => '\t',
            Some(escaped) => escaped.filter(char::is_ascii_punctuation)?,
        });
    }
    Some(value)
}

#[cfg(test)]
#[test]
fn only_commands_that_are_spelled_out_are_taken_from_a_script() {
    let script = r#"tools.exec_command({"cmd":"a \"b\""}); f({ tty: true, cmd: 'c\'d\n' }); f({cmd: `e`});
        f({cmd: `g ${h}`}); f({cmd: "i" + j}); f({cmd})"#;
    let lines: Vec<_> = commands(script).into_iter().map(|command| command.line).collect();
    assert_eq!(lines, ["a \"b\"", "c'd\n", "e"]);
    for (script, names_all) in [
        (r#"tools.exec_command({cmd: "rg exec_command", "workdir": "/a"})"#, true),
        (r#"tools.exec_command({cmd: "ls", workdir: folder})"#, false),
        ("lines.map((cmd) => tools.exec_command({cmd}))", false),
    ] {
        assert_eq!(names_every_command(script, &commands(script)), names_all, "{script}");
    }
}
