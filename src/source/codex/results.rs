//! What the model is told of its own calls.

use serde::Deserialize;

use crate::model::{CallEnded, Denial, JobOutput, JobReport, Process};
use crate::source::printed::{Printed, sandbox_did_not_start};

const FAILURES: [&str; 8] = [
    "apply_patch verification failed",
    "failed to parse function arguments",
    "unsupported call",
    "unsupported custom tool call",
    "execution error",
    "exec_command failed",
    "write_stdin failed",
    "Script failed",
];

/// How older versions give a command's result.
#[derive(Deserialize)]
struct Wrapper {
    output: String,
    metadata: Metadata,
}

#[derive(Deserialize)]
struct Metadata {
    exit_code: Option<i64>,
}

#[derive(Deserialize)]
struct Spawned {
    agent_id: Box<str>,
}

/// The status is in a JSON wrapper, or in header lines before `Output:`. Without either it is unknown.
pub fn result(id: String, whole: String, is_unattended: bool) -> CallEnded {
    let wrapper = if whole.starts_with('{') { serde_json::from_str::<Wrapper>(&whole).ok() } else { None };
    let headed = whole.split_once("\nOutput:").filter(|(head, _)| head.contains("Wall time: "));
    let mut ended = match (wrapper, headed) {
        (Some(Wrapper { output, metadata }), _) => ran(metadata.exit_code, output),
        (None, Some((head, output))) => {
            let field = |name: &str| head.lines().find_map(|line| line.strip_prefix(name));
            let code = field("Exit code: ").or(field("Process exited with code "));
            let output = output.strip_prefix('\n').unwrap_or(output);
            let mut ended = ran(code.and_then(|code| code.trim().parse().ok()), output.to_owned());
            ended.process.background_job = field("Process running with session ID ").map(Box::from);
            ended
        }
        (None, None) => bare(whole, is_unattended),
    };
    if ended.process.has_ended() || ended.process.background_job.is_some() {
        let status = Process { background_job: None, ..ended.process.clone() };
        ended.job = Some(JobReport { status, output: JobOutput::New });
    }
    CallEnded { id, ..ended }
}

/// A command that was started, or at least handed to the sandbox.
pub fn ran(exit_code: Option<i64>, output: String) -> CallEnded {
    let mut ended = CallEnded::default();
    let has_failed = exit_code.is_some_and(|code| code != 0);
    let mut printed = Printed::of(&output);
    if has_failed && sandbox_did_not_start(&output) {
        (ended.is_error, ended.denial) = (true, Some(Denial::Sandbox));
    } else {
        ended.is_error = has_failed && output.starts_with("Failed to ");
        ended.process = Process {
            // Windows reports a crash as an unsigned 32-bit number, and a process that Codex killed has -1.
            exit_code: exit_code.filter(|code| *code != -1).map(|code| code as i32),
            stopped: exit_code == Some(-1),
            timed_out: printed.take_first_line("command timed out after ").is_some(),
            sandbox_denied: has_failed && was_denied_a_write(&output),
            ..Process::default()
        };
    }
    for header in ["Total output lines: ", "Warning: truncated output", "Total output lines: "] {
        printed.take_first_line(header);
    }
    printed.drop_in_lines(cut_note);
    ended.markers = printed.markers();
    ended.content.append_text(output);
    ended
}

/// Its sandbox mounts folders read-only, and adds no line of its own.
pub fn was_denied_a_write(output: &str) -> bool {
    output.starts_with("failed in sandbox") || output.contains(": Read-only file system")
}

/// What stands for the middle of a long output: `…120 tokens truncated…`, or a line such as `... 9 bytes omitted ...`.
fn cut_note(line: &str) -> Option<std::ops::Range<usize>> {
    let whole = line.trim_end();
    if (whole.starts_with("... ") && whole.ends_with(" bytes omitted ...")) || whole.starts_with("[... omitted ") {
        return Some(0..line.len());
    }
    let end = line.find(" truncated…")?;
    Some(line[..end].rfind('…')?..end + " truncated…".len())
}

/// Words of the host's own, or the result of a tool that runs no command.
fn bare(text: String, is_unattended: bool) -> CallEnded {
    let denial = refusal(&text, is_unattended);
    let mut ended = CallEnded {
        is_error: denial.is_some() || FAILURES.iter().any(|failure| text.starts_with(failure)),
        denial,
        subagent: serde_json::from_str::<Spawned>(&text).ok().map(|spawned| spawned.agent_id),
        ..CallEnded::default()
    };
    ended.process.stopped = text.lines().take(2).any(|line| line.starts_with("aborted"));
    ended.process.sandbox_denied = text.starts_with("failed in sandbox");
    ended.content.append_text(text);
    ended
}

/// Who refused, if this is the message of a call that was not let through.
pub fn refusal(message: &str, is_unattended: bool) -> Option<Denial> {
    let line = message.lines().next()?;
    let is_failure = FAILURES.iter().any(|failure| line.starts_with(failure));
    let is_rejection = ["patch rejected", "exec command rejected", "approval request failed", "approval policy is"]
        .iter()
        .any(|start| line.starts_with(start))
        || (is_failure && line.contains("Rejected("));
    let is_by_person = line.contains("rejected by user") && !line.contains("approval settings") && !is_unattended;
    let mut causes = line.match_indices(": ").map(|(at, _)| line[at + 2..].trim_start_matches('"'));
    if line.starts_with("Command blocked by PreToolUse hook")
        || line.starts_with("Tool call blocked by PreToolUse hook")
    {
        Some(Denial::Hook)
    } else if is_rejection {
        Some(if is_by_person { Denial::Declined } else { Denial::Approval })
    } else if is_failure
        && (line.contains("SandboxDenied") || line.contains("windows sandbox") || causes.any(sandbox_did_not_start))
    {
        Some(Denial::Sandbox)
    } else {
        None
    }
}

#[cfg(test)]
#[test]
fn the_output_is_only_what_the_command_printed() {
    for (text, printed) in [
        ("command timed out after 10 milliseconds\na", "a"),
        ("Total output lines: 9\na…12 tokens truncated…b", "ab"),
        ("Warning: truncated output (original token count: 9)\n... 9 bytes omitted ...\na", "a"),
    ] {
        let whole = format!("Exit code: 1\nWall time: 1 seconds\nOutput:\n{text}");
        assert_eq!(result(String::new(), whole, false).output(), printed);
    }
}
