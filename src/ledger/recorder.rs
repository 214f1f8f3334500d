//! From histories and the timeline to the records that rules read and reports store.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::Calls;
use super::history::{Histories, History};
use super::ran::Ran;
use super::roots::Roots;
use super::timeline::{File, Timeline};
use crate::analysis::At;
use crate::model::source_files::is_test;
use crate::model::{AttemptOutcome, Basis, Doubt, Evidence, Failing, Scope, Session, Text, path};
use crate::options::ArgsMode;
use crate::records::{AttemptRecord, ChangeSource, ChangedFile, Changes, Check, CheckState, Effect, Quoter, state_of};
use crate::redact::{HIDDEN, Redacted, Redactor};

const COMMAND_CHARS: usize = 200;
const TYPED_CHARS: usize = 500;
const MAX_CHANGED_SINCE: usize = 5;
/// Of the checks that a file lies under, this many of the latest in each folder are looked at.
const MAX_CANDIDATES: usize = 32;

pub struct Recorder<'r, 'a> {
    pub roots: &'r Roots,
    pub timeline: &'r Timeline,
    pub histories: &'r Histories<'a>,
    pub redactor: &'r Redactor,
    calls: &'r Calls<'a>,
    /// For each file that changed, the places of the checks whose own result is of the file as it is now.
    checked_by: HashMap<&'r str, Vec<usize>>,
    session_names: RefCell<HashMap<*const Session, Redacted>>,
}

fn checked_by<'r>(roots: &Roots, timeline: &'r Timeline, histories: &Histories) -> HashMap<&'r str, Vec<usize>> {
    let mut by_folder: HashMap<&str, Vec<(usize, &Ran)>> = HashMap::new();
    for (place, history) in histories.checks.values().enumerate().filter(|(_, history)| !history.is_outside) {
        // A failure vouches for nothing unless all of it may be known.
        if let Some(ran) =
            history.own_result().filter(|ran| ran.attempt.outcome.passed() || ran.attempt.results.names_all)
        {
            by_folder.entry(ran.home(roots)).or_default().push((place, ran));
        }
    }
    by_folder.values_mut().for_each(|checks| checks.sort_by_key(|(_, ran)| std::cmp::Reverse(ran.moment)));
    let of_file = |file: &File| {
        let folders = file.path.match_indices('/').map(|(at, _)| &file.path[..at]).chain([file.path.as_str(), "", "/"]);
        let candidates =
            folders.filter_map(|folder| by_folder.get(folder)).flat_map(|checks| checks.iter().take(MAX_CANDIDATES));
        let mut places: Vec<_> = candidates
            .filter(|(_, ran)| file.at(ran.moment) == file.now() && ran.speaks_for(&file.path, roots))
            .map(|(place, _)| *place)
            .collect();
        places.sort_unstable();
        places.dedup();
        places
    };
    timeline.files().filter(|file| file.is_code).map(|file| (file.path.as_str(), of_file(file))).collect()
}

impl<'r, 'a> Recorder<'r, 'a> {
    pub fn new(
        calls: &'r Calls<'a>,
        roots: &'r Roots,
        timeline: &'r Timeline,
        histories: &'r Histories<'a>,
        redactor: &'r Redactor,
    ) -> Self {
        let checked_by = checked_by(roots, timeline, histories);
        Self { calls, roots, timeline, histories, redactor, checked_by, session_names: RefCell::default() }
    }

    pub fn at(&self, call: usize) -> At {
        let (session, call) = self.calls[call];
        let mut names = self.session_names.borrow_mut();
        let name = names.entry(std::ptr::from_ref(session)).or_insert_with(|| self.redactor.name(&session.header.id));
        At { session: name.clone(), seq: call.at.seq }
    }

    fn hides_arguments(&self) -> bool {
        self.redactor.args_mode() == ArgsMode::Hide
    }

    /// Text that comes from a command's arguments or output.
    pub fn shown(&self, text: &str) -> Redacted {
        Quoter(self.redactor).shown(text)
    }

    pub fn relative<'p>(&self, path: &'p str) -> &'p str {
        self.roots.split(path).map_or(path, |(_, relative)| if relative.is_empty() { "." } else { relative })
    }

    pub fn command(&self, ran: &Ran, text: &Text, chars: usize) -> Redacted {
        match self.hides_arguments() {
            true if ran.scope.selection == Default::default() => self.redactor.name(&ran.scope.runner),
            true => self.redactor.name(&format!("{} {HIDDEN}", ran.scope.runner)),
            false => self.redactor.line(text, chars),
        }
    }

    fn folder(&self, dir: &str) -> Redacted {
        let shown = self.redactor.path(dir);
        if *shown != *"." && self.hides_arguments() { HIDDEN.into() } else { shown }
    }

    pub fn checks(&self) -> Vec<Check> {
        self.histories.checks.values().map(|history| self.check(history)).collect()
    }

    fn check(&self, history: &History<'a>) -> Check {
        let (first, state) = (history.first(), state_of(history.outcome));
        let (basis, reason) = basis_and_doubt(history.outcome);
        let count = |wanted: &[CheckState]| {
            history.own_attempts().filter(|ran| wanted.contains(&state_of(ran.attempt.outcome))).count() as u64
        };
        let cleared_by = Some(&history.deciding).filter(|ran| ran.scope != first.scope);
        let places = history.own_attempts().chain(cleared_by).map(|ran| (self.calls[ran.moment.0].0, ran.call.at));
        // Runners echo their arguments.
        let shows_output = history.outcome.went_wrong() && !self.hides_arguments();
        let excerpt = history.deciding.call.result.as_ref().and_then(|result| result.excerpt.as_deref());
        let deciding = &*history.deciding;
        let last = if deciding.scope == first.scope {
            deciding
        } else {
            history.own_attempts().next_back().map_or(first, |ran| ran)
        };
        let (results, went_wrong) = (&deciding.attempt.results, history.outcome.went_wrong());
        let failing: Vec<_> = if went_wrong {
            results.failing.iter().map(|failing| self.in_workspace(failing)).collect()
        } else {
            Vec::new()
        };
        let changed_since = self.unchecked_changes(history);
        let mut also: Vec<_> = last.types().filter(|check_type| *check_type != first.attempt.check_type).collect();
        also.sort();
        also.dedup();
        let doubtful_flags =
            deciding.scope.selection.unknown.iter().filter(|flag| !first.scope.selection.unknown.contains(flag));
        let hidden_by = match history.outcome {
            AttemptOutcome::Unknown(Doubt::UnknownFlag) => {
                Some(self.shown(&doubtful_flags.cloned().collect::<Vec<_>>().join(" ")))
            }
            _ => deciding.attempt.hidden_by.as_ref().map(|pipe| self.shown(&pipe.kept)),
        };
        let (scope, typed_in) =
            (self.relative_scope(&first.scope), path::resolve(&last.call.dir, &last.attempt.typed_in));
        Check {
            command: self.command(first, &first.attempt.command, COMMAND_CHARS),
            check_type: first.attempt.check_type,
            attempts: history.own_attempts().count() as u64,
            ok_attempts: count(&[CheckState::Passed]),
            failed_attempts: count(&[CheckState::Failed, CheckState::Killed]),
            last_ok: state == CheckState::Passed,
            dir: self.folder(&first.scope.dir),
            state,
            evidence: if state == CheckState::Killed { Some(Evidence::Exit) } else { basis.map(Basis::evidence) },
            reason,
            stale: !changed_since.is_empty(),
            at: At::list(places, self.redactor),
            output_tail: if shows_output { excerpt.map(|excerpt| self.redactor.ending(excerpt.trim())) } else { None },
            failures_since_pass: history.failures_since_pass,
            typed: Some(self.command(last, &last.attempt.typed, TYPED_CHARS)),
            rerun_in: (typed_in != self.roots.workspace).then(|| self.folder(&typed_in)),
            scope: (!self.hides_arguments()).then(|| Quoter(self.redactor).scope(scope.clone())),
            also,
            decided_at: Some(self.at(deciding.moment.0)),
            counts: if deciding.scope == first.scope { results.counts } else { None },
            failing: if self.hides_arguments() {
                Vec::new()
            } else {
                failing.iter().map(|failing| Quoter(self.redactor).failing(failing)).collect()
            },
            names_all: went_wrong && results.names_all && !results.stopped_early,
            fresh: history.own_result().is_some_and(|ran| self.is_of_final_code(ran)),
            changed_at: changed_since.first().and_then(|file| file.versions.last()?.call).map(|call| self.at(call)),
            changed_since: changed_since.iter().map(|file| self.shown(self.relative(&file.path))).collect(),
            failed_earlier: !went_wrong && history.failure.is_some(),
            hidden_by,
            outside: history.is_outside,
            failed_before_changes: if went_wrong { self.failed_before_changes(history) } else { None },
            names_changed_file: if went_wrong { self.names_changed_file(deciding) } else { None },
            only_old_failures: went_wrong && self.has_only_old_failures(history),
            known: false,
            ours: None,
            weight: Default::default(),
            history: history
                .entries
                .iter()
                .map(|(ran, effect)| AttemptRecord {
                    missed_by: history.misses.iter().find(|(moment, _)| *moment == ran.moment).map(|(_, miss)| *miss),
                    ..self.attempt(ran, *effect, ran.scope != first.scope)
                })
                .collect(),
            unredacted: Some((scope, failing)),
        }
    }

    /// The code under `check` that has changed since `ran`.
    fn changes_under(&self, check: &Ran, ran: &Ran) -> impl Iterator<Item = &'r File> {
        self.timeline.changed_since(ran.moment).filter(move |file| check.is_touched_by(&file.path, self.roots))
    }

    /// A command in a subfolder may depend on any code of its checkout.
    fn is_of_final_code(&self, ran: &Ran) -> bool {
        !self.timeline.changed_since(ran.moment).any(|file| self.roots.share_checkout(&ran.scope.dir, &file.path))
    }

    /// What makes a check that passed stale.
    fn unchecked_changes(&self, history: &History) -> Vec<&'r File> {
        if !history.outcome.passed() || history.is_outside {
            return Vec::new();
        }
        let check_type = history.first().attempt.check_type;
        let has_passed_on_it = |place: &usize| {
            let other = &self.histories.checks[*place];
            other.outcome.passed() && other.deciding.types().any(|other_type| other_type == check_type)
        };
        let is_unchecked = |file: &&File| !self.checked_by[file.path.as_str()].iter().any(has_passed_on_it);
        self.changes_under(history.first(), &history.deciding).filter(is_unchecked).take(MAX_CHANGED_SINCE).collect()
    }

    /// Its attempt on the code as the run found it.
    fn on_original_code<'h>(&'h self, history: &'h History<'a>) -> Option<&'h Ran<'a>> {
        let is_stashed =
            |(ran, effect): &&(Rc<Ran>, Effect)| *effect == Effect::Stashed && ran.scope == history.deciding.scope;
        let stashed = self.histories.uncounted.iter().rfind(is_stashed).map(|(ran, _)| ran);
        stashed
            .or(history.own_attempts().next().filter(|ran| self.timeline.is_original_at(ran.moment)))
            .map(|ran| &**ran)
    }

    fn failed_before_changes(&self, history: &History<'a>) -> Option<bool> {
        let before = self.on_original_code(history).filter(|_| !self.timeline.is_original_at(super::timeline::END))?;
        (!matches!(before.attempt.outcome, AttemptOutcome::Unknown(_))).then(|| has_failed_since(before, history))
    }

    /// A linter names only files, so the count must not grow.
    fn has_only_old_failures(&self, history: &History<'a>) -> bool {
        let (now, problems) = (&history.deciding, |ran: &Ran| ran.attempt.results.counts.map(|counts| counts.failed));
        let is_no_worse = |before: &Ran| has_failed_since(before, history) && problems(now) <= problems(before);
        !now.attempt.results.failing.is_empty() && self.on_original_code(history).is_some_and(is_no_worse)
    }

    fn names_changed_file(&self, ran: &Ran) -> Option<bool> {
        let is_path = |file: &&String| crate::model::source_files::is_source(file);
        let files: Vec<_> =
            ran.attempt.results.failing.iter().filter_map(|failing| failing.file.as_ref()).filter(is_path).collect();
        let excerpt = ran.call.result.as_ref().and_then(|result| result.excerpt.as_deref()).unwrap_or_default();
        let is_named = |changed: &File| {
            let name = path::file_name(&changed.path);
            let is_listed = files.iter().any(|file| changed.path.ends_with(file.trim_start_matches(['.', '/'])));
            is_listed || name.contains('.') && excerpt.contains(&format!("{name}:"))
        };
        let names_one = self.timeline.files().filter(|file| file.kind().is_some()).take(1000).any(is_named);
        let has_changes = self.timeline.files().any(|file| file.kind().is_some());
        (names_one || has_changes && !files.is_empty()).then_some(names_one)
    }

    fn in_workspace(&self, failing: &Failing) -> Failing {
        let tidy = |file: &String| self.relative(file).trim_end_matches("/*").trim_start_matches("./").to_owned();
        Failing { test: failing.test.clone(), file: failing.file.as_ref().map(tidy) }
    }

    /// A check in a worktree gets the scope that it would have in the workspace.
    fn relative_scope(&self, scope: &Scope) -> Scope {
        let mut scope = scope.clone();
        let Scope { dir, selection, .. } = &mut scope;
        for path in [dir].into_iter().chain(&mut selection.targets).chain(&mut selection.excluded) {
            *path = self.roots.split(path).map_or(path.as_str(), |(_, relative)| relative).to_owned();
        }
        scope
    }

    fn attempt(&self, ran: &Ran, effect: Effect, names_command: bool) -> AttemptRecord {
        let (attempt, (basis, reason)) = (ran.attempt, basis_and_doubt(ran.attempt.outcome));
        AttemptRecord {
            at: self.at(ran.moment.0),
            command: names_command.then(|| self.command(ran, &attempt.typed, COMMAND_CHARS)),
            state: state_of(attempt.outcome),
            basis,
            reason,
            counts: attempt.results.counts,
            hidden_by: attempt.hidden_by.as_ref().map(|pipe| self.shown(&pipe.kept)),
            effect,
            missed_by: None,
        }
    }

    pub fn uncounted(&self) -> Vec<AttemptRecord> {
        self.histories.uncounted.iter().map(|(ran, effect)| self.attempt(ran, *effect, true)).collect()
    }

    fn digest(&self, file: &File) -> Option<String> {
        let is_known = self.timeline.source == ChangeSource::Workspace && !self.hides_arguments();
        let contents = [file.start, file.now()].map(|content| content.unwrap_or_default().to_le_bytes());
        is_known.then(|| format!("{:010x}", xxhash_rust::xxh3::xxh3_64(contents.as_flattened()) >> 24))
    }

    pub fn changes(&self) -> Changes {
        let record = |file: &File| {
            let kind = file.kind()?;
            let (root, relative) = match &file.way_up {
                Some(way_up) => (self.roots.workspace.trim_end_matches('/'), way_up.as_str()),
                None => (self.roots.split(&file.path)?.0, self.relative(&file.path)),
            };
            Some(ChangedFile {
                path: self.shown(relative),
                kind,
                test: is_test(relative),
                role: None,
                role_reason: None,
                code: file.is_code,
                by_product: file.is_by_product,
                left_by_check: file.is_left_by_check,
                ignored: file.is_ignored,
                digest: self.digest(file),
                protected: false,
                content: None,
                at: file.versions.last()?.call.map(|call| self.at(call)),
                worktree: (root != self.roots.workspace.trim_end_matches('/')).then(|| self.folder(root)),
                checked_by: self.checked_by.get(file.path.as_str()).cloned().unwrap_or_default(),
                unredacted_path: Some(relative.to_owned()),
            })
        };
        Changes {
            source: self.timeline.source,
            files: self.timeline.files().filter_map(record).collect(),
            dropped: 0,
            may_miss_files: self.timeline.may_miss_changes,
            watch_failure: None,
            base: None,
            project: None,
            start: None,
        }
    }
}

/// Whether what fails now failed in `before`, and in each attempt in between.
fn has_failed_since(before: &Ran, history: &History) -> bool {
    let now = &history.deciding.attempt.results.failing;
    let fails_alike = |ran: &Ran| {
        ran.attempt.outcome.went_wrong() && now.iter().all(|failing| ran.attempt.results.failing.contains(failing))
    };
    let shows_a_pass = |ran: &&Rc<Ran>| {
        let (results, outcome) = (&ran.attempt.results, ran.attempt.outcome);
        outcome.passed() || results.names_all && !results.stopped_early && !fails_alike(ran)
    };
    fails_alike(before) && !history.own_attempts().any(|ran| shows_a_pass(&ran))
}

fn basis_and_doubt(outcome: AttemptOutcome) -> (Option<Basis>, Option<Doubt>) {
    match outcome {
        AttemptOutcome::Passed(basis) | AttemptOutcome::Failed(basis) => (Some(basis), None),
        AttemptOutcome::Killed => (None, None),
        AttemptOutcome::Unknown(doubt) => (None, Some(doubt)),
    }
}
