//! Claude Code's tool results: how a call ended, and which parts of the text are the host's.

use super::row::Notice;
use super::tools::Purpose;
use super::wire::{self, Details};
use crate::model::{CallEnded, ChangeKind, Denial, JobOutput, JobReport, Process};
use crate::source::json::{Raw, is_true, read, string, word};
use crate::source::printed::{Printed, sandbox_did_not_start};

/// How the permission system's answers start.
const REFUSALS: [&str; 7] = [
    "Claude requested permissions to",
    "Permission to use ",
    "Permission for this action was denied",
    "This command requires approval",
    "This Bash command contains multiple operations",
    "Output redirection to '",
    "<tool_use_error>File is in a directory that is denied by your permission settings",
];
const DECLINED: &str = "The user doesn't want to";
/// A failed command's output is cut to its first 30,000 characters, and then this many are taken from the middle.
const MIDDLE_OF_A_CUT_OUTPUT: u64 = 20_000;

/// A result whose text is not yet read, since that depends on its call.
pub struct ToolResult {
    pub ended: CallEnded,
    /// The subagent has given its result, as opposed to having been started.
    pub has_returned: bool,
    pub only_read: bool,
    background_job: Option<String>,
    /// A search that found nothing is not flagged, and has this instead.
    said_no: bool,
    /// Whether `Read` stopped before the file's end, if the row tells.
    lacks_last_line: Option<bool>,
}

pub fn result(block: wire::Block, row: &wire::Row) -> ToolResult {
    let no_details = Details::default();
    let details = row.tool_use_result.objects().next().unwrap_or(&no_details);
    let mut ended =
        CallEnded { id: string(block.tool_use_id), is_error: is_true(block.is_error), ..CallEnded::default() };
    ended.content.append_text(block.content.into_words());
    let text = &ended.content.text.kept;
    if ended.is_error {
        ended.denial = denial(text, row);
    }
    ended.process.stopped = is_true(details.interrupted);
    ended.process.hides_failed_tests = word(details.hidden_run_failure) == "tests";
    ended.subagent = read::<String>(details.agent_id).map(Into::into);
    if let Some(file) = read::<String>(details.file_path) {
        let kind = if word(details.type_name) == "create" { ChangeKind::Added } else { ChangeKind::Modified };
        ended.changed.push((file.into(), kind));
    }
    let is_zero = |count: Raw| read::<u64>(count) == Some(0);
    let used_no_writer = |stats: &wire::ToolStats| {
        [stats.bash_count, stats.edit_file_count, stats.other_tool_count].into_iter().all(is_zero)
    };
    let was_only_started = details.status.is_some() || text.starts_with("Async agent launched");
    ToolResult {
        has_returned: word(details.status) == "completed" || !was_only_started,
        only_read: is_zero(details.total_tool_use_count) || details.tool_stats.objects().any(used_no_writer),
        background_job: read(details.background_task_id),
        said_no: details.return_code_interpretation.is_some(),
        lacks_last_line: details.file.objects().find_map(lacks_last_line),
        ended,
    }
}

fn lacks_last_line(lines: &wire::Lines) -> Option<bool> {
    let [start, count, total] = [lines.start_line, lines.num_lines, lines.total_lines].map(read::<u32>);
    Some(start?.saturating_add(count?) <= total?)
}

fn denial(text: &str, row: &wire::Row) -> Option<Denial> {
    let meta = row.result_meta.objects().next();
    let mut decisions =
        row.permission_decision.objects().chain(meta.into_iter().flat_map(|meta| meta.permission_decision.objects()));
    let rejected_by =
        decisions.find(|decision| word(decision.decision) == "reject").map(|decision| word(decision.source));
    let has_denial_kind =
        row.tool_denial_kind.is_some() || meta.is_some_and(|meta| word(meta.non_execution_kind).ends_with("rejected"));
    let is_disabled =
        text.starts_with("<tool_use_error>Error: No such tool") && text.contains(" is disabled for this session");
    if text.starts_with("Exit code ") {
        let (_, output) = text.split_once('\n')?;
        sandbox_did_not_start(output).then_some(Denial::Sandbox)
    } else if rejected_by == Some("hook") || text.starts_with("PreToolUse") || text.contains("blocked by hook") {
        Some(Denial::Hook)
    } else if text.starts_with(DECLINED) {
        // The kind is `user-rejected` even when nobody was there to ask.
        Some(if rejected_by == Some("config") { Denial::Approval } else { Denial::Declined })
    } else if rejected_by.is_some_and(|source| source.starts_with("user")) {
        Some(Denial::Declined)
    } else {
        let is_refusal = REFUSALS.iter().any(|refusal| text.starts_with(refusal));
        (is_refusal || is_disabled || has_denial_kind || rejected_by.is_some()).then_some(Denial::Approval)
    }
}

impl ToolResult {
    /// Reads the text as its call's purpose asks. Returns false if a command failed with no exit code, and 1 was assumed.
    pub fn read_as(&mut self, purpose: &Purpose) -> bool {
        let text = std::mem::take(&mut self.ended.content.text.kept);
        let (mut printed, mut is_exact) = (Printed::of(&text), true);
        if printed.rest().trim_end().ends_with("</system-reminder>") {
            printed.drop_from("<system-reminder>");
        }
        let shows = |output, output_lacks_end| {
            Some(JobReport { status: Process { output_lacks_end, ..Process::default() }, output })
        };
        match purpose {
            Purpose::Command { shows_job, .. } => {
                is_exact = self.read_command(&mut printed);
                if *shows_job && !self.ended.is_error {
                    self.ended.job = shows(JobOutput::Whole, self.ended.process.output_lacks_end);
                }
            }
            _ if self.ended.is_error => {}
            Purpose::PollsJob { gives_all } => self.ended.job = poll(&mut printed, *gives_all),
            Purpose::ReadsJobFile { has_limit } if !text.starts_with("File unchanged") => {
                printed.drop_in_lines(line_number);
                self.ended.job = shows(JobOutput::Whole, self.lacks_last_line.unwrap_or(*has_limit));
            }
            Purpose::StopsJob => {
                self.ended.job = Some(JobReport { status: Process::stopped(), output: JobOutput::NotShown });
            }
            Purpose::Delegation { .. } if self.ended.subagent.is_none() => self.ended.subagent = named_agent(&text),
            _ => {}
        }
        if !matches!(purpose, Purpose::Proposal) {
            self.ended.changed.clear();
        }
        self.ended.markers = printed.markers();
        self.ended.content.text.kept = text;
        is_exact
    }

    fn read_command(&mut self, printed: &mut Printed) -> bool {
        let CallEnded { process, is_error, denial, .. } = &mut self.ended;
        let never_ran = denial.is_some() || printed.rest().starts_with("<tool_use_error>");
        let mut exit_code = None;
        if *is_error {
            let line = printed.take_first_line("Exit code ").or_else(|| printed.take_first_line("Error: Exit code "));
            exit_code = line.and_then(|code| code.parse::<i64>().ok()).map(|code| code as i32);
            process.timed_out = printed.take_first_line("Command timed out").is_some();
            process.stopped |= printed.rest().contains("[Request interrupted by user");
        }
        printed.take_last_line("Shell cwd was reset to ");
        let named_job = background_notice(printed);
        process.background_job = self.background_job.as_deref().or(named_job).map(Into::into);
        if matches!(
            printed.rest(),
            "(Bash completed with no output)" | "(PowerShell completed with no output)" | "(No content)"
        ) {
            printed.drop_all();
        }
        process.output_lacks_end = drop_cut_notes(printed);
        if never_ran || process.killed() || process.background_job.is_some() {
            return true;
        }
        process.exit_code = Some(exit_code.unwrap_or((*is_error || self.said_no).into()));
        exit_code.is_some() || !*is_error
    }
}

/// Drops the last line if it says that the command goes on in the background, and returns the job's id.
fn background_notice<'a>(printed: &mut Printed<'a>) -> Option<&'a str> {
    let starts = ["Command running in background", "Command did not complete", "Command was manually backgrounded"];
    let notice = starts.into_iter().find_map(|start| printed.take_last_line(start))?;
    notice.split_once("ID: ")?.1.split(['.', ')', ' ']).next()
}

/// Returns whether the output's end is gone.
fn drop_cut_notes(printed: &mut Printed) -> bool {
    if printed.rest().starts_with("<persisted-output>") {
        if !printed.drop_through("):\n") {
            printed.drop_all();
        }
        printed.take_last_line("</persisted-output>");
        printed.take_last_line("...");
        return true;
    }
    fn cut_amount(line: &str) -> Option<u64> {
        line.strip_prefix("... [")?.strip_suffix(" truncated] ...")?.split(' ').next()?.parse().ok()
    }
    let output = printed.rest().trim_end();
    if !output.contains(" truncated] ...") {
        return false;
    }
    printed.drop_lines(|line| cut_amount(line).is_some());
    output.lines().next_back().and_then(cut_amount).is_some()
        || output.lines().filter_map(cut_amount).any(|amount| amount >= MIDDLE_OF_A_CUT_OUTPUT)
}

/// `Read` puts each line's number before it.
fn line_number(line: &str) -> Option<std::ops::Range<usize>> {
    let after_digits = line.trim_start_matches(' ').strip_prefix(|first: char| first.is_ascii_digit())?;
    let text = after_digits.trim_start_matches(|digit: char| digit.is_ascii_digit()).strip_prefix(['\t', '→'])?;
    Some(0..line.len() - text.len())
}

fn poll(printed: &mut Printed, gives_all: bool) -> Option<JobReport> {
    let text = printed.rest();
    let has_output = printed.drop_through(if gives_all { "<output>\n" } else { "<stdout>\n" })
        || (!gives_all && printed.drop_through("<stderr>\n"));
    let head = &text[..text.len() - if has_output { printed.rest().len() } else { 0 }];
    let mut status = job_status(tag(head, "status")?, tag(head, "exit_code").and_then(|code| code.parse().ok()));
    if !has_output {
        printed.drop_all();
    } else if gives_all {
        printed.drop_from("</output>");
    } else {
        printed.drop_from("<timestamp>");
        printed.drop_lines(|line| matches!(line, "</stdout>" | "<stderr>" | "</stderr>"));
    }
    printed.take_first_line("[Truncated. ");
    status.output_lacks_end = drop_cut_notes(printed) || text.starts_with("<persisted-output>");
    Some(JobReport { status, output: if gives_all { JobOutput::Whole } else { JobOutput::New } })
}

fn job_status(status: &str, exit_code: Option<i32>) -> Process {
    match status {
        "completed" => Process::exited(exit_code.unwrap_or(0)),
        "failed" => exit_code.map_or_else(Process::stopped, Process::exited),
        "killed" => Process::stopped(),
        _ => Process::default(),
    }
}

impl Notice {
    /// The summary quotes the command's description first, and gives the exit code last.
    pub fn process(&self) -> Process {
        let after_description = self.summary.rsplit('"').next().unwrap_or_default();
        let code = after_description.split_once("exit code ").map(|(_, code)| code);
        let digits = code.and_then(|code| code.split(|letter: char| !letter.is_ascii_digit()).next());
        job_status(&self.status, digits.and_then(|digits| digits.parse().ok()))
    }
}

/// A subagent's own rows have no details, so its subagent's id is only in the text.
fn named_agent(text: &str) -> Option<Box<str>> {
    text.rsplit_once("\nagentId: ")?.1.split_whitespace().next().map(Into::into)
}

/// The text in the first such tag.
pub fn tag<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0)
}

#[cfg(test)]
#[test]
fn the_output_is_only_what_the_command_printed() {
    use super::row::{Said, parse};

    let command = Purpose::Command { enters: Vec::new(), shows_job: false };
    let (all, new) = (Purpose::PollsJob { gives_all: true }, Purpose::PollsJob { gives_all: false });
    for (purpose, text, printed, lacks_end) in [
        (&command, "Exit code 2\na\nShell cwd was reset to /x", "a", false),
        (&command, "(Bash completed with no output)", "", false),
        (&command, "a\nCommand did not complete within its 1s timeout and was moved (ID: b1). More.", "a", false),
        (&command, "<persisted-output>\nToo large\n\nPreview (first 2KB):\na\n...\n</persisted-output>", "a", true),
        (&command, "Exit code 1\na\n... [90 characters truncated] ...\nb", "a\nb", false),
        (&command, "Exit code 1\na\n... [20012 characters truncated] ...\nb", "a\nb", true),
        (&command, "a\n<system-reminder>\nNote\n</system-reminder>", "a\n", false),
        (&all, "<status>failed</status>\n<output>\n<status>a</status>\n</output>", "<status>a</status>\n", false),
        (
            &new,
            "<status>running</status>\n<stdout>\na\n</stdout>\n<stderr>\nb\n</stderr>\n<timestamp>",
            "a\nb\n",
            false,
        ),
        (&Purpose::ReadsJobFile { has_limit: false }, "     1→a\n2\t3 b", "a\n3 b", false),
    ] {
        let block = serde_json::json!({"type": "tool_result", "content": text, "is_error": text.starts_with("Exit")});
        let row = serde_json::json!({"type": "user", "message": {"content": [block]}});
        let Said::Results { mut results, .. } = parse(&row.to_string()).unwrap().said else { panic!("{text}") };
        results[0].read_as(purpose);
        let ended = &results[0].ended;
        assert_eq!((&*ended.output(), ended.process.output_lacks_end), (printed, lacks_end));
    }
}
