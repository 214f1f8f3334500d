//! The status lines that dsh appends to a result's text, which are all that its log has of an exit status.

use std::ops::Range;

use crate::model::{Denial, JobEnded, JobOutput, JobReport, Process};
use crate::source::printed::Printed;

const SANDBOX_DENIAL: &str = "sandbox: file access denied";
const SANDBOX_FAILURE: &str = "sandbox: the sandbox runner itself failed";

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

/// Where the host's own words are: the status, the label of stderr, notes on cuts, and what stands for no output.
pub fn spans(text: &str) -> Vec<Range<usize>> {
    let mut printed = Printed::of(text);
    printed.keep_first(without_spill_note(text).len());
    if background_job(printed.rest()).is_some() {
        printed.take_last_line("");
    }
    printed.take_last_line("The persistent ");
    printed.take_first_line("Your command timed out after ");
    for _ in trailing(printed.rest()).take_while(|marker| is_status(marker)) {
        printed.take_last_line("[");
    }
    if matches!(printed.rest(), "(no output)" | "(no new output)") {
        printed.drop_all();
    }
    printed.drop_lines(|line| {
        const NOTES: [&str; 3] = ["[output truncated", "[some output was dropped ", "(Omitted "];
        matches!(line, "[stderr]" | "[...]") || NOTES.iter().any(|note| line.starts_with(note))
    });
    printed.markers()
}

fn is_status(marker: &str) -> bool {
    const STARTS: [&str; 9] = [
        "exit code: ",
        "shell exited",
        "killed by signal: ",
        "shell killed by signal: ",
        "timed out after ",
        "stopped: ",
        "sandbox: ",
        "status: ",
        "still running after ",
    ];
    STARTS.iter().any(|start| marker.starts_with(start))
}

pub fn process(text: &str) -> Process {
    let text = without_spill_note(text);
    if let Some(job) = background_job(text) {
        return Process::running_as(job);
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
        } else if marker.starts_with(SANDBOX_DENIAL) || marker.starts_with(SANDBOX_FAILURE) {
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

/// What `job_output` or `job_kill` says of its job.
pub fn job(text: &str) -> Option<JobReport> {
    if text.starts_with("requested cancellation of job ") && !text.contains('\n') {
        return Some(JobReport { status: Process::stopped(), output: JobOutput::NotShown });
    }
    let status = trailing(without_spill_note(text)).next()?.strip_prefix("status: ")?;
    Some(JobReport { status: status_line(status), output: JobOutput::New })
}

/// Reads `background job bash-1 (bash: npm test) finished [status: completed, exit code: 1]. …`.
pub fn job_notice(text: &str) -> Option<JobEnded> {
    let id = text.strip_prefix("background job ")?.split(' ').next()?;
    let (status, _) = text.rsplit_once("[status: ")?.1.split_once(']')?;
    Some(JobEnded { id: id.into(), status: status_line(status), output: None })
}

fn status_line(line: &str) -> Process {
    let (state, detail) = line.split_once(',').unwrap_or((line, ""));
    job_status(state, detail)
}

/// A job that still runs has the default status.
pub fn job_status(state: &str, detail: &str) -> Process {
    let exit_code =
        detail.split_once("exit code: ").and_then(|(_, code)| code.split([';', ',', ' ']).next()?.parse::<i64>().ok());
    match state {
        "completed" => Process { exit_code: exit_code.map(|code| code as i32), ..Process::default() },
        "killed" | "failed" => Process::stopped(),
        _ => Process::default(),
    }
}

/// Approvals and hooks also have events of their own; nested calls may have only this text.
pub fn denial(text: &str, code: Option<&str>) -> Option<Denial> {
    let message = text.strip_prefix("Error: ").unwrap_or(text).lines().next().unwrap_or_default();
    if matches!(code, Some("FS_SANDBOX_DENIED" | "SANDBOX_UNAVAILABLE"))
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
        let status = |text| job(text).map(|report| report.status);
        assert_eq!(status("x\n[status: running]"), Some(Process::default()));
        assert_eq!(status("x\n[status: completed, exit code: 1]"), Some(Process::exited(1)));
    }

    #[test]
    fn the_output_is_only_what_the_command_printed() {
        for (text, printed) in [
            ("(no output)\n[exit code: 1]", ""),
            ("(no new output)\n[status: running]", ""),
            ("started background job bash-7", ""),
            ("a\n[stderr]\nb\n[status: completed, exit code: 1]", "a\nb"),
            ("a\n[own words]\n[exit code: 1]", "a\n[own words]"),
            ("a\n[still running after 3ms; moved to background job b]\nThe command keeps running on.", "a"),
            (
                "a\n[...]\nb\n[output truncated; full output: /x]\n\n(Omitted 9. Full formatted result stored at: /y)",
                "a\nb\n",
            ),
        ] {
            let mut ended = crate::model::CallEnded { markers: spans(text), ..Default::default() };
            ended.content.text = text.into();
            assert_eq!(ended.output(), printed);
        }
    }
}
