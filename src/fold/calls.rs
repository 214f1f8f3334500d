//! Pairs tool calls with their results, and reads what a command did while its text is still at hand.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use super::excerpt;
use super::jobs::{Job, Jobs};
use super::saved::{self, SavedOutputs, Unread};
use super::suites::KnownSuites;
use crate::evidence::{LineEnding, LineReader};
use crate::model::{
    CallEnded, CallResult, CallStarted, ChangeKind, Denial, Dialect, Doubt, JobEnded, Millis, Process, Session,
    ShellFacts, Stamp, StepId, Text, ToolCall, ToolKind, path,
};
use crate::options::Options;
use crate::redact::Redactor;
use crate::source::no_sandbox_could_start;

const PREVIEW_CHARS: usize = 200;
/// Only the latest outputs are kept as evidence; they are the ones that decide a verdict.
const MAX_EXCERPTS: usize = 300;
/// Real steps have a few calls open at once. The oldest past this stay undelivered.
const MAX_PENDING: usize = 1024;

struct Pending {
    index: usize,
    command: Option<String>,
    job_id: Option<String>,
    changes: Vec<(Box<str>, ChangeKind)>,
    denial: Option<Denial>,
}

pub struct Calls {
    pub lines: LineReader,
    pub suites: KnownSuites,
    /// Whether to keep previews, and the excerpts that no report holds.
    keeps_evidence: bool,
    dir: Arc<str>,
    names: HashSet<Arc<str>>,
    pending: VecDeque<Pending>,
    approvals: HashMap<String, String>,
    /// Whether a refused approval is a person's answer, and not a policy's.
    pub asks_person: bool,
    jobs: Jobs,
    saved_outputs: SavedOutputs,
    /// Of calls with a check that did not pass. Kept apart, so that a report never depends on `keeps_evidence`.
    check_excerpts: VecDeque<usize>,
    other_excerpts: VecDeque<usize>,
}

impl Calls {
    pub fn new(workspace: &str, options: &Options, keeps_evidence: bool) -> Self {
        Self {
            lines: LineReader::new(options),
            suites: KnownSuites::default(),
            keeps_evidence,
            dir: workspace.into(),
            names: HashSet::new(),
            pending: VecDeque::new(),
            approvals: HashMap::new(),
            asks_person: false,
            jobs: Jobs::default(),
            saved_outputs: SavedOutputs::default(),
            check_excerpts: VecDeque::new(),
            other_excerpts: VecDeque::new(),
        }
    }

    pub fn change_directory(&mut self, dir: &str) {
        self.dir = path::resolve(&self.dir, dir).into();
    }

    pub fn start(
        &mut self,
        session: &mut Session,
        at: Stamp,
        step: StepId,
        call: &mut CallStarted,
        redactor: &Redactor,
    ) -> usize {
        let name = self.names.get(call.name.as_str()).cloned().unwrap_or_else(|| call.name.as_str().into());
        self.names.insert(name.clone());
        let command = call.command.take();
        let mut preview = Text::default();
        if self.keeps_evidence {
            let subject = command.as_deref().or(call
                .paths
                .first()
                .filter(|_| !matches!(call.kind, ToolKind::Other | ToolKind::Search))
                .map(|(_, path)| &**path));
            preview = subject.unwrap_or(&call.arguments.kept).into();
            redactor.cap(&mut preview, PREVIEW_CHARS);
        }
        session.calls.push(ToolCall {
            id: call.id.as_str().into(),
            name,
            kind: call.kind,
            nested: call.nested,
            logged_late: call.logged_late,
            at,
            step,
            arguments_hash: call.arguments_hash,
            command_hash: command.as_ref().map(|command| xxhash_rust::xxh3::xxh3_64(command.as_bytes())),
            dir: call
                .workdir
                .as_ref()
                .map_or_else(|| self.dir.clone(), |workdir| path::resolve(&self.dir, workdir).into()),
            preview,
            paths: std::mem::take(&mut call.paths).into(),
            shell: None,
            result: None,
        });
        let index = session.calls.len() - 1;
        let (job_id, changes) = (call.job_id.take(), std::mem::take(&mut call.changes));
        self.pending.push_back(Pending { index, command, job_id, changes, denial: None });
        if self.pending.len() > MAX_PENDING
            && let Some(oldest) = self.pending.pop_front()
        {
            self.leave_open(session, &oldest, redactor);
        }
        index
    }

    /// Reads the commands that still have no result. A result that comes later replaces that reading.
    pub fn settle(&self, session: &mut Session, redactor: &Redactor) {
        for pending in &self.pending {
            self.leave_open(session, pending, redactor);
        }
    }

    fn leave_open(&self, session: &mut Session, pending: &Pending, redactor: &Redactor) {
        if let Some(command) = &pending.command {
            self.analyse(&mut session.calls[pending.index], command, LineEnding::Open(Doubt::NoResult), redactor);
        }
    }

    pub fn end_turn(&mut self, session: &mut Session, redactor: &Redactor) {
        self.settle(session, redactor);
        self.pending.clear();
        self.approvals.clear();
    }

    pub fn ask_approval(&mut self, id: &str, call_id: &str) {
        self.approvals.insert(id.to_owned(), call_id.to_owned());
    }

    pub fn refuse_approval(&mut self, session: &Session, id: &str, was_answered: bool) {
        let call_id = self.approvals.remove(id).unwrap_or_default();
        if let Some(pending) = self.pending.iter_mut().rfind(|pending| *session.calls[pending.index].id == call_id) {
            pending.denial = Some(if was_answered && self.asks_person { Denial::Declined } else { Denial::Approval });
        }
    }

    pub fn block_newest(&mut self) {
        if let Some(pending) = self.pending.back_mut() {
            pending.denial = Some(Denial::Hook);
        }
    }

    /// Returns the index of the result's call, if it has one.
    pub fn end(&mut self, session: &mut Session, at: Stamp, ended: &CallEnded, redactor: &Redactor) -> Option<usize> {
        let has_id = |pending: &Pending| {
            *session.calls[pending.index].id == ended.id && session.calls[pending.index].nested == ended.nested
        };
        let by_seq = self
            .pending
            .iter()
            .position(|pending| has_id(pending) && Some(session.calls[pending.index].at.seq) == ended.call_seq);
        let pending = self.pending.remove(by_seq.or_else(|| self.pending.iter().rposition(has_id))?)?;
        if !ended.nested {
            session.timing.tool_ms =
                session.timing.tool_ms + Millis::between(session.calls[pending.index].at.time, at.time);
        }
        if ended.synthetic {
            self.leave_open(session, &pending, redactor);
            return Some(pending.index);
        }
        let printed = ended.output();
        let (call, output) = (&mut session.calls[pending.index], &*printed);
        let process = pending.command.is_some().then(|| ended.process.clone());
        let sandbox = process.as_ref().is_some_and(|process| process.sandbox_denied).then_some(Denial::Sandbox);
        let denial = pending.denial.filter(|_| ended.is_error).or(ended.denial).or(sandbox);
        session.lacks_sandbox |= denial == Some(Denial::Sandbox) && no_sandbox_could_start(&ended.content.text.kept);
        let went_through = !ended.is_error && denial.is_none() && !ended.process.failed();
        let changed = if ended.changed.is_empty() && went_through { pending.changes } else { ended.changed.clone() };
        let edited = call.paths.iter().filter(|_| call.kind == ToolKind::Edit).map(|(_, file)| &**file);
        for file in edited.chain(changed.iter().map(|(file, _)| &**file)) {
            self.saved_outputs.take_named_in(file);
        }
        call.result = Some(CallResult {
            at,
            is_error: ended.is_error,
            denial,
            process,
            output_bytes: ended.content.text.kept.len() as u64,
            changed: changed.into(),
            subagent: ended.subagent.clone(),
            excerpt: None,
        });
        if let Some(command) = pending.command {
            if let Some(cwd) = ended.cwd.as_deref().filter(|cwd| **cwd != *call.dir) {
                call.dir = path::resolve(&call.dir, cwd).into();
            }
            let ending = match &ended.process {
                Process { background_job: Some(_), .. } => LineEnding::Open(Doubt::Background),
                process if process.has_ended() => LineEnding::Ran { process, output },
                _ if ended.is_error => LineEnding::NeverRan,
                process => LineEnding::Ran { process, output },
            };
            self.analyse(call, &command, ending, redactor);
            self.read_saved_outputs(session, pending.index, &command, ending, redactor);
            if let Some(id) = &ended.process.background_job {
                self.jobs.start(Job::new(id, pending.index, command, output));
            }
        }
        let call = &session.calls[pending.index];
        if call.failed() || has_checks(call) {
            self.keep_excerpt(session, pending.index, output, redactor);
        }
        if let Some(id) = &ended.process.background_job {
            self.read_job(session, id, redactor);
        }
        if let (Some(id), Some(report)) = (pending.job_id, &ended.job)
            && self.jobs.report(&id, report, output)
        {
            self.read_job(session, &id, redactor);
        }
        Some(pending.index)
    }

    pub fn end_job(&mut self, session: &mut Session, ended: JobEnded, redactor: &Redactor) {
        let id = ended.id.clone();
        if self.jobs.end(ended) {
            self.read_job(session, &id, redactor);
        }
    }

    /// Gives a job's result, if it has one, to the call that started it, so a check is as fresh as its start.
    fn read_job(&mut self, session: &mut Session, id: &str, redactor: &Redactor) {
        let Some((job, process)) = self.jobs.get(id).and_then(|job| Some((job, job.result()?))) else { return };
        let (index, output) = (job.call, job.output.clone());
        let ending = LineEnding::Ran { process: &process, output: &output };
        self.analyse(&mut session.calls[index], &job.command, ending, redactor);
        if has_checks(&session.calls[index]) {
            self.keep_excerpt(session, index, &output, redactor);
        }
    }

    /// Gives what this call shows of an earlier check's output to that check, and notes the outputs that it saves itself.
    fn read_saved_outputs(
        &mut self,
        session: &mut Session,
        index: usize,
        command: &str,
        ending: LineEnding,
        redactor: &Redactor,
    ) {
        let LineEnding::Ran { output, .. } = ending else { return };
        let facts = session.calls[index].shell.as_deref_mut();
        let only_shows = facts.as_deref().is_none_or(saved::only_shows);
        let own = facts.map(|facts| std::mem::take(&mut facts.saved_outputs)).unwrap_or_default();
        for unread in self.saved_outputs.take_named_in(command).into_iter().filter(|_| only_shows) {
            let Some(shown) = self.lines.read_saved(&unread.saved, command, ending) else {
                self.saved_outputs.keep(unread);
                continue;
            };
            let dir = session.calls[unread.call].dir.clone();
            let mut attempts = session.calls[unread.call].shell.iter_mut().flat_map(|facts| &mut facts.checks);
            if let Some(attempt) = attempts.find(|attempt| attempt.position == unread.saved.position) {
                saved::complete(attempt, shown);
                self.suites.revise(attempt, &dir);
                self.keep_excerpt(session, unread.call, output, redactor);
            }
        }
        own.into_iter().for_each(|saved| self.saved_outputs.keep(Unread { call: index, saved }));
    }

    fn analyse(&self, call: &mut ToolCall, command: &str, ending: LineEnding, redactor: &Redactor) {
        let dialect = if let ToolKind::Shell(dialect) = call.kind { dialect } else { Dialect::Bash };
        let mut facts = self.lines.read(command, dialect, ending, redactor);
        facts.checks.iter_mut().for_each(|attempt| self.suites.revise(attempt, &call.dir));
        call.shell = (facts != ShellFacts::default()).then(|| Box::new(facts));
    }

    fn keep_excerpt(&mut self, session: &mut Session, index: usize, output: &str, redactor: &Redactor) {
        let kept = match session.calls[index].shell.as_ref().is_some_and(|facts| !facts.all_passed()) {
            true => &mut self.check_excerpts,
            false if self.keeps_evidence => &mut self.other_excerpts,
            false => return,
        };
        let checks = session.calls[index].shell.as_ref().map_or(&[][..], |facts| &facts.checks);
        let excerpt = excerpt(checks, output, redactor);
        let mut set =
            |index: usize, excerpt| session.calls[index].result.as_mut().map(|result| result.excerpt = excerpt);
        set(index, Some(excerpt.into()));
        if !kept.contains(&index) {
            kept.push_back(index);
        }
        if kept.len() > MAX_EXCERPTS {
            kept.pop_front().and_then(|oldest| set(oldest, None));
        }
    }
}

fn has_checks(call: &ToolCall) -> bool {
    call.shell.as_ref().is_some_and(|facts| !facts.checks.is_empty())
}
