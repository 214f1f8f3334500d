//! From a folded run to its report.

use std::collections::BTreeMap;
use std::io::ErrorKind;

use super::{
    Artifact, ArtifactKind, DataQuality, EventRecord, MessageRecord, Overview, Plugin, ProblemRecord, Report,
    RequestRecord, SCHEMA_VERSION, SessionInfo, Subagent, Trace, Truncation, TurnRecord, TurningPoint,
};
use crate::analysis::{At, Context, ErrorDetail, Outcome, Run, Stats, Totals, shown_reason, work_span};
use crate::fold::{Entry, Window};
use crate::model::{Millis, PLUGIN_NAME, PLUGIN_VERSION, Session, path};
use crate::options::Options;
use crate::redact::{KnownSecrets, Redactor};
use crate::rules::gates::Summary;
use crate::rules::{Facts, Verdict, signals};
use crate::source::Source;
use crate::source::dsh::Dsh;

const TITLE_CHARS: usize = 200;

pub struct Build<'a> {
    pub run: &'a Run<'a>,
    /// The session's options, which its agent may have changed.
    pub options: &'a Options,
    /// The options that checks and the verdict are written under.
    pub operator: &'a Options,
    pub secrets: &'a KnownSecrets,
    /// `None` leaves `events`, `artifacts` and `requests` empty, for outputs that show none of them.
    pub listing: Option<Listing<'a>>,
    pub traces: bool,
    /// The agent that ran.
    pub source: &'static str,
}

pub struct Listing<'a> {
    pub entries: &'a Window<Entry>,
    pub looks_up_artifacts: bool,
}

impl<'a> Build<'a> {
    /// The figures and the verdict alone, all under the operator's options.
    pub fn of(run: &'a Run<'a>, operator: &'a Options, secrets: &'a KnownSecrets) -> Self {
        Self { run, options: operator, operator, secrets, listing: None, traces: false, source: Dsh.name() }
    }

    pub fn report(&self) -> Report {
        let (run, root) = (self.run, self.run.root);
        let redactor_for = |options: &Options| Redactor::new(&options.redact, root.header.cwd.as_deref(), self.secrets);
        let (redactor, operator_redactor) = (&redactor_for(self.options), redactor_for(self.operator));
        let facts = Facts::of(run, self.operator, &operator_redactor);
        // Prices go by a model's name, which the agent must not be able to mask.
        let stats_of = |session| Stats {
            tokens_by_model: Stats::tokens_by_model(session, &operator_redactor),
            ..Stats::of(session, redactor)
        };
        let stats = stats_of(root);
        let subagents: Vec<_> =
            run.subagents().iter().map(|session| self.subagent(session, stats_of(session), redactor)).collect();
        let totals = Totals {
            cost: super::cost_if_wanted(&stats, &subagents, self.operator),
            ..Totals::of([&stats].into_iter().chain(subagents.iter().map(|subagent| &subagent.stats)))
        };
        let shown = |text: &str| operator_redactor.name(text).to_string();
        let session_id = operator_redactor.name(&root.header.id);
        let summary = Summary {
            checks: &facts.ledger.checks,
            changes: Some(&facts.ledger.changes),
            session: &session_id,
            totals: &totals,
            duration: run.time_in_turns(),
            knows_checks: !root.has_no_log || self.operator.gate.verify,
            own_checks: &self.operator.audit.checks,
            shown: &shown,
        };
        let listing = self.listing.as_ref();
        let requests = listing.map(|_| RequestRecord::list(root, &self.options.events, redactor));
        let mut report = Report {
            schema_version: SCHEMA_VERSION,
            plugin: Plugin { name: PLUGIN_NAME.into(), version: PLUGIN_VERSION.into() },
            generated_at: root.last_event.map(|last| last.time).or(root.header.created_at).unwrap_or_default(),
            source: Some(self.source.into()),
            labels: super::shown_labels(self.operator, &operator_redactor),
            session: session_info(root, redactor),
            outcome: Outcome::of_run(run, &self.options.exit, redactor),
            events: listing
                .iter()
                .flat_map(|listing| listing.entries.iter())
                .map(|entry| EventRecord::of(entry, root, redactor))
                .collect(),
            events_truncated: listing.and_then(|listing| Truncation::of(listing.entries)),
            dropped_errors: listing
                .iter()
                .flat_map(|listing| &listing.entries.set_aside)
                .map(|entry| EventRecord::of(entry, root, redactor))
                .collect(),
            artifacts: listing.map(|listing| self.artifacts(listing, redactor)).unwrap_or_default(),
            messages: Some(MessageRecord::list(root, redactor)),
            turning_points: listing.map(|_| TurningPoint::list(&facts, redactor)).unwrap_or_default(),
            turns: turns(root, redactor),
            overview: overview(run, redactor),
            context: Context::of(root, redactor),
            data_quality: data_quality(run, redactor),
            requests_truncated: requests.as_ref().and_then(Truncation::of),
            requests: requests.map(Window::into_vec).unwrap_or_default(),
            sent_back: root.sent_back.len() as u64,
            signals: signals::find(&facts),
            verdict: Verdict::of(&facts, &summary, &self.operator.gate),
            gate: self.operator.gate.masked(shown),
            audit: super::AuditSettings::of(&self.operator.audit, &operator_redactor),
            prices: self.operator.prices.clone(),
            trace: self.traces.then(|| Trace::of_run(&facts, redactor)),
            table: facts.measured.table_record(),
            proof: facts.measured.proof_record(),
            git: None,
            own_runs_file: None,
            own_runs_output: listing.and_then(|_| super::own_output::of(root, &self.operator.gate, &operator_redactor)),
            accepts_in_chat: false,
            checks: facts.ledger.checks,
            uncounted_attempts: facts.ledger.uncounted,
            changes: Some(facts.ledger.changes),
            stats,
            subagents,
            totals,
        };
        if let (Some(changes), most @ 1..) = (&mut report.changes, self.operator.events.max_events) {
            changes.truncate(most);
        }
        report
    }

    fn subagent(&self, session: &Session, stats: Stats, redactor: &Redactor) -> Subagent {
        Subagent {
            id: redactor.name(&session.header.id),
            parent: session.header.parent.as_deref().map(|parent| redactor.name(parent)),
            label: session.label.as_ref().map(|label| redactor.line(label, TITLE_CHARS)),
            outcome: Outcome::of_session(session, &self.options.exit, redactor),
            stats,
            turns: turns(session, redactor),
        }
    }

    fn artifacts(&self, listing: &Listing, redactor: &Redactor) -> Vec<Artifact> {
        let options = &self.options.artifacts;
        let listed = self.run.root.artifacts.iter().take(if options.collect { options.max_entries } else { 0 });
        let artifact = |(path, references): (&String, &u64)| {
            // On Windows, looking at a network path would contact a host that the model named.
            let may_look = listing.looks_up_artifacts && options.check_exists && !path.starts_with("//");
            let (kind, size) = match may_look.then(|| std::fs::metadata(path)) {
                Some(Ok(found)) if found.is_dir() => (ArtifactKind::Dir, None),
                Some(Ok(found)) => (ArtifactKind::File, Some(found.len())),
                Some(Err(error)) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                    (ArtifactKind::Missing, None)
                }
                Some(Err(_)) | None => (ArtifactKind::Unknown, None),
            };
            Artifact { path: redactor.path(path), kind, size, references: *references }
        };
        let mut artifacts: Vec<_> = listed.map(artifact).collect();
        artifacts.sort_by(|a, b| a.path.cmp(&b.path));
        artifacts
    }
}

fn session_info(session: &Session, redactor: &Redactor) -> SessionInfo {
    let (header, name) = (&session.header, |name: &str| redactor.name(name));
    SessionInfo {
        id: name(&header.id),
        cwd: header.cwd.as_ref().map(|_| redactor.path(&session.workspace())),
        cwd_name: header.cwd.as_deref().map(path::file_name).map(name),
        created_at: header.created_at,
        started_at: work_span(session).map(|(start, _)| start),
        ended_at: work_span(session).map(|(_, end)| end),
        event_count: session.listed_events,
        parent_session: header.parent.as_deref().map(name),
        agent_preset: header.agent_preset.as_deref().map(name),
        delegation_depth: header.delegation_depth,
    }
}

fn turns(session: &Session, redactor: &Redactor) -> Vec<TurnRecord> {
    let records = session.turns.iter().map(|turn| {
        let end = turn.end.as_ref();
        TurnRecord {
            turn: turn.number,
            started_at: turn.start.time,
            latency_ms: end.map(|(at, _)| Millis::between(turn.start.time, at.time)),
            reason: end.map(|(_, ending)| shown_reason(ending, redactor)),
            error: end.and_then(|(_, ending)| ending.error.as_ref()).map(|error| ErrorDetail::of(error, redactor)),
        }
    });
    records.collect()
}

fn overview(run: &Run, redactor: &Redactor) -> Overview {
    let root = run.root;
    let closed: Vec<_> = root.steps.iter().filter(|step| step.end.is_some()).map(|step| step.id).collect();
    let mut with_usage: Vec<_> =
        root.requests.iter().filter(|request| request.stream.usage.is_some()).map(|request| request.step).collect();
    with_usage.dedup();
    let own_millis = root.watched.as_ref().map(|watched| watched.own_millis());
    Overview {
        title: root.title.as_ref().map(|title| redactor.line(title, TITLE_CHARS)),
        task: root.task.as_ref().map(|task| redactor.text(task)),
        answer: root.answer.as_ref().map(|answer| redactor.text(answer)),
        sent_back_at: At::list(root.sent_back.iter().map(|at| (root, *at)), redactor),
        provider: root.route.as_ref().map(|route| redactor.name(&route.provider)),
        model: root.route.as_ref().map(|route| redactor.name(&route.model)),
        closed_turns: closed.chunk_by(|a, b| a.turn == b.turn).count() as u64,
        closed_steps: closed.len() as u64,
        steps_with_usage: with_usage.len() as u64,
        failures_by_tool: Stats::per_tool(root, redactor, |failures: &mut u64, call| {
            *failures += u64::from(call.failed())
        }),
        run_duration_ms: run.duration(),
        turn_time_ms: Some(run.time_in_turns()),
        own_runs_ms: own_millis.filter(|millis| *millis > 0).map(|millis| Millis(millis as f64)),
        knows_checks: true,
    }
}

fn data_quality(run: &Run, redactor: &Redactor) -> DataQuality {
    let (mut unknown_event_types, mut problems) = (BTreeMap::new(), Vec::new());
    for session in run.sessions() {
        for (name, count) in &session.quality.unknown_event_types {
            *unknown_event_types.entry(redactor.name(name)).or_default() += count;
        }
        let whose =
            if std::ptr::eq(session, run.root) { String::new() } else { format!("subagent {}, ", session.header.id) };
        problems.extend(session.quality.problems.iter().map(|problem| ProblemRecord {
            kind: problem.kind,
            at: redactor.name(&format!("{whose}{}", problem.at)),
            message: redactor.name(&problem.message),
        }));
    }
    DataQuality {
        format_version: run.root.header.format_version,
        torn_tail: run.sessions().any(|session| session.quality.torn_tail),
        unknown_event_types,
        not_recorded: run
            .sessions()
            .flat_map(|session| &session.quality.unrecorded)
            .map(|lacking| lacking.what.into())
            .collect(),
        problems,
        skipped_rows: run.sessions().map(|session| session.quality.skipped_rows).sum(),
    }
}
