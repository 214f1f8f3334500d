//! Judges a stored report under other settings, and says where it does not hold what one of them needs.

use super::Report;
use crate::evidence::LineReader;
use crate::ledger::marks;
use crate::options::{CustomCheck, GateSettings, Options};
use crate::records::{Check, Ours};
use crate::redact::{HIDDEN, Redactor};
use crate::rules::gates::{EVIDENCE_COMPLETE, Gap, Summary, tests_prove};
use crate::rules::{Cause, Verdict, VerdictStatus};

impl Report {
    /// `given` has the settings and the prices, and the labels and the audit's options that the user has set now.
    pub fn judge_again(&mut self, given: &Options, redactor: &Redactor) {
        let shown = |text: &str| redactor.name(text).to_string();
        let mut settings = given.gate.masked(shown);
        let lacking = self.lacking(given, &settings, redactor);
        // A setting that cannot be applied stays as it was, so that it neither passes nor fails the run.
        for setting in &lacking {
            match *setting {
                "gate.commands" => settings.commands.clone_from(&self.gate.commands),
                "gate.verify" => (settings.verify, settings.commands) = (self.gate.verify, self.gate.commands.clone()),
                "gate.known_failures" => settings.known_failures.clone_from(&self.gate.known_failures),
                _ => {}
            }
            let gap = Gap::SettingNeedsLog { setting: (*setting).into() };
            self.verdict.findings.push(EVIDENCE_COMPLETE.finding(gap.at(Vec::new()), &settings));
        }
        let marking =
            |gate: &GateSettings| (gate.known_failures.clone(), gate.allow_old_failures, gate.protect.clone());
        if marking(&settings) != marking(&self.gate) {
            // A report does not show where its workspace was, and is mostly judged again in it.
            let here = std::env::current_dir().unwrap_or_default();
            marks::apply(&mut self.checks, self.changes.as_mut(), &settings, &here.to_string_lossy());
        }
        self.labels.extend(super::shown_labels(given, redactor));
        if given.prices != self.prices {
            self.prices = given.prices.clone();
            // What was found under the old prices no longer stands, so the limit counts as a new one.
            if self.gate.max_cost == settings.max_cost {
                self.gate.max_cost = None;
            }
        }
        self.totals.cost = super::cost_if_wanted(&self.stats, &self.subagents, given);
        self.judge_proof_again(&settings);
        let summary = Summary {
            checks: &self.checks,
            changes: self.changes.as_ref(),
            session: &self.session.id,
            totals: &self.totals,
            duration: self.working_time(),
            knows_checks: self.overview.knows_checks,
            own_checks: &self.audit.checks,
            shown: &shown,
        };
        self.verdict = Verdict::again(&self.verdict.findings, &summary, &self.gate, &settings);
        if self.verdict.status > VerdictStatus::Unknown && self.skipped_originals() {
            let gap = Gap::SettingNeedsRun.at(Vec::new());
            self.verdict.findings.push(EVIDENCE_COMPLETE.finding(gap, &settings));
            self.verdict = Verdict::again(&self.verdict.findings, &summary, &settings, &settings);
        }
        self.gate = settings;
    }

    /// After a failure at the end, the original tests are not run, so nothing says what else the change did.
    fn skipped_originals(&self) -> bool {
        let is_skipped = |ours: &Ours| !ours.judges.is_empty() && ours.originals.is_none();
        self.checks.iter().any(|check| check.went_wrong() && check.ours.as_ref().is_some_and(is_skipped))
    }

    fn judge_proof_again(&mut self, settings: &GateSettings) {
        if settings.require_proof != self.gate.require_proof {
            self.verdict.findings.retain(|finding| !tests_prove::is_requirement(finding));
            let has_own_runs = self.checks.iter().any(|check| check.ours.is_some());
            let lack = tests_prove::requirement(self.proof.as_ref(), has_own_runs, settings);
            self.verdict.findings.extend(lack.map(|fired| tests_prove::RULE.finding(fired, settings)));
        }
    }

    fn lacking(&self, given: &Options, new: &GateSettings, redactor: &Redactor) -> Vec<&'static str> {
        if !self.overview.knows_checks {
            return Vec::new();
        }
        let (old, changes) = (&self.gate, self.changes.as_ref());
        let lists_all_files = changes.is_some_and(|changes| changes.dropped == 0 && changes.watch_failure.is_none());
        let shows_paths = changes.is_some_and(|changes| changes.files.iter().all(|file| *file.path != *HIDDEN));
        let shows_scopes = changes.is_some() && self.checks.iter().all(|check| check.scope.is_some());
        let covers_workspace = |check: &Check| check.is_good() && !check.stale && *check.dir == *".";
        let has_only_partial_pass = |check_type: &_| {
            let of_type = || self.checks.iter().filter(|check| check.has_type(*check_type));
            of_type().any(|check| check.is_good() && !check.stale) && !of_type().any(covers_workspace)
        };
        // The run did not look for a command that it did not know, so its absence proves nothing.
        let was_not_looked_for = |line: &String| {
            let reader = LineReader::with_checks(&self.audit.checks, &old.commands);
            let ran = |own: &CustomCheck| {
                self.checks.iter().any(|check| check.command.contains(own.command.trim_start_matches("./")))
            };
            !reader.unknown_commands(line).iter().all(ran) || reader.overlooks_settings_of(line)
        };
        let has_new_check = super::AuditSettings::of(&given.audit, redactor)
            .checks
            .iter()
            .any(|check| !self.audit.checks.contains(check));
        let needs = [
            (
                "gate.require",
                new.require != old.require && !lists_all_files && new.require.iter().any(has_only_partial_pass),
            ),
            (
                "gate.commands",
                new.commands != old.commands
                    && !new.verify
                    && !new.commands.is_empty()
                    && (!shows_scopes || new.commands.iter().any(was_not_looked_for)),
            ),
            (
                "gate.protect",
                new.protect != old.protect && !new.protect.is_empty() && !(lists_all_files && shows_paths),
            ),
            ("gate.verify", new.verify && !(old.verify && new.commands.iter().all(|line| old.commands.contains(line)))),
            ("gate.code", new.code != old.code && old.verify),
            ("gate.tests", new.tests != old.tests && old.verify),
            ("gate.require_change", new.require_change && changes.is_none()),
            (
                "gate.known_failures",
                new.known_failures != old.known_failures && !shows_scopes && self.checks.iter().any(Check::went_wrong),
            ),
            ("audit.checks", has_new_check),
            ("audit.ignore_changes", given.audit.ignore_changes != self.audit.ignore_changes),
        ];
        needs.into_iter().filter(|(_, is_lacking)| *is_lacking).map(|(setting, _)| setting).collect()
    }
}
