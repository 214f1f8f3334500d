//! The status lines that dsh appends to a result's text, which are all that its log has of an exit status.

use std::ops::Range;

use crate::model::{Denial, Process};

const SANDBOX_DENIAL: &str = "sandbox: file access denied";

/// The bracketed lines at the very end, last first. A command's own lookalike ends in a line feed, and is none.
fn trailing(text: &str) -> impl Iterator<Item = &str> {
    text.rsplit('\n').map_while(|line| line.strip_prefix('[')?.strip_suffix(']'))
}

/// Output too long for the model ends in a note on where it was stored, after the markers.
fn without_spill_note(text: &str) -> &str {
    match text.rsplit_once('\n') {
        Some((before, note))
            if note.starts_with('(') && note.ends_with(')') && note.contains("Full formatted result stored at") =>
        {
            before.strip_suffix('\n').unwrap_or(before)
        }
        _ => text,
    }
}

/// Where the host's own lines are: those at the end, the one before stderr, and the one in place of no output.
pub fn spans(text: &str) -> Vec<Range<usize>> {
    const BEFORE_STDERR: &str = "[stderr]\n";
    let kept = without_spill_note(text);
    let status_bytes: usize = trailing(kept).map(|marker| marker.len() + "\n[]".len()).sum();
    let printed = &kept[..kept.len().saturating_sub(status_bytes)];
    let end = if printed == "(no output)" { 0 } else { printed.len() };
    let starts_line = |at: &usize| *at == 0 || printed.as_bytes()[at - 1] == b'\n';
    let stderr = memchr::memmem::find_iter(printed.as_bytes(), BEFORE_STDERR).find(starts_line);
    stderr.map(|at| at..at + BEFORE_STDERR.len()).into_iter().chain(std::iter::once(end..text.len())).collect()
}

pub fn process(text: &str) -> Process {
    let text = without_spill_note(text);
    if let Some(job) = background_job(text) {
        return Process { background_job: Some(job.into()), ..Process::default() };
    }
    // The persistent shell says so first, and may add a line on its own reset.
    let mut process = Process { timed_out: text.starts_with("Your command timed out after "), ..Process::default() };
    let text = match text.rsplit_once('\n') {
        Some((before, last)) if last.starts_with("The persistent ") && last.contains("shell was reset") => before,
        _ => text,
    };
    for (from_end, marker) in trailing(text).enumerate() {
        let after = |prefixes: [&str; 2]| {
            prefixes.iter().find_map(|prefix| marker.strip_prefix(prefix)).filter(|_| from_end == 0)
        };
        if let Some(code) = after(["exit code: ", "shell exited: code "]).and_then(|code| code.parse::<i64>().ok()) {
            // Windows reports a crash as an unsigned 32-bit number.
            process.exit_code = Some(code as i32);
        } else if let Some(signal) = after(["killed by signal: ", "shell killed by signal: "]) {
            process.signal = Some(signal.into());
        } else if marker.starts_with("timed out after ") {
            process.timed_out = true;
        } else if marker.starts_with("stopped: ") || marker == "shell exited" {
            process.stopped = true;
        } else if marker.starts_with(SANDBOX_DENIAL) {
            process.sandbox_denied = true;
        } else if !marker.starts_with("sandbox: ") {
            break;
        }
    }
    if !process.killed() {
        process.exit_code.get_or_insert(0);
    }
    process
}

/// A call that was started in the background, or that dsh 0.2 moved there when its time was up.
fn background_job(text: &str) -> Option<&str> {
    if let Some(job) = text.strip_prefix("started background job ") {
        return job.split_whitespace().next().filter(|_| !job.contains('\n'));
    }
    let (before, _) = text.rsplit_once('\n').filter(|(_, last)| last.starts_with("The command keeps running"))?;
    Some(trailing(before).next()?.split_once("moved to background job ")?.1)
}

/// For a result that the host flagged: the command did not run, unless it was cancelled on the way.
pub fn aborted_process(code: Option<&str>) -> Process {
    Process { stopped: code == Some("ABORTED"), timed_out: code == Some("TOOL_TIMEOUT"), ..Process::default() }
}

/// Reads `[status: completed, exit code: 1]`. A job that still runs has the default status.
pub fn job(text: &str) -> Option<Process> {
    let status = trailing(without_spill_note(text)).next()?.strip_prefix("status: ")?;
    let exit_code =
        status.split_once("exit code: ").and_then(|(_, code)| code.split([';', ',', ' ']).next()?.parse().ok());
    Some(match status.split(',').next()? {
        "completed" => Process { exit_code, ..Process::default() },
        "killed" | "failed" => Process { stopped: true, ..Process::default() },
        _ => Process::default(),
    })
}

/// Approvals and hooks also have events of their own; nested calls may have only this text.
pub fn denial(text: &str, code: Option<&str>) -> Option<Denial> {
    let message = text.strip_prefix("Error: ").unwrap_or(text).lines().next().unwrap_or_default();
    if code == Some("FS_SANDBOX_DENIED")
        || message.strip_prefix('[').is_some_and(|marker| marker.starts_with(SANDBOX_DENIAL))
        || message.starts_with("sandbox mode ") && message.contains("no sandbox backend is usable")
    {
        Some(Denial::Sandbox)
    } else if message.starts_with("the user rejected ")
        || message.starts_with("tool \"") && message.contains("\" requires approval")
    {
        Some(Denial::Approval)
    } else {
        (message == "blocked by PreToolUse hook").then_some(Denial::Hook)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_hosts_own_marker_counts() {
        assert_eq!(process("bad\n[exit code: 3]"), Process::exited(3));
        assert_eq!(process("[exit code: 9]\n"), Process::exited(0));
        assert_eq!(process("[exit code: 0]\n[exit code: 2]"), Process::exited(2));
        assert_eq!(
            process("9\n[exit code: 4]\n\n(Omitted 9 bytes. Full formatted result stored at: /x. Read it.)"),
            Process::exited(4)
        );
    }

    #[test]
    fn a_timeout_has_no_exit_code() {
        let ended = process("(no output)\n[timed out after 300ms]\n[killed by signal: SIGTERM]");
        assert_eq!(ended, Process { timed_out: true, signal: Some("SIGTERM".into()), ..Process::default() });
    }

    #[test]
    fn a_command_that_still_runs_has_not_passed() {
        let moved = "..\n[still running after 300ms; moved to background job bash-7]\nThe command keeps running in the background.";
        for text in ["started background job bash-7", moved] {
            assert_eq!(process(text), Process { background_job: Some("bash-7".into()), ..Process::default() });
        }
        assert_eq!(job("x\n[status: running]"), Some(Process::default()));
        assert_eq!(job("x\n[status: completed, exit code: 1]"), Some(Process::exited(1)));
    }
}
