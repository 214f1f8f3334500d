//! From the gates' findings to one verdict.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::gates::{EVIDENCE_COMPLETE, GATES, Gap, Gate, Judge, Summary};
use super::{Cause, Facts, Finding, Fired, Level};
use crate::analysis::{Outcome, Status};
use crate::model::Phrase;
use crate::options::{GateId, GateLevel, GateSettings};

const GATE_FAILED: u8 = 5;
pub const CANNOT_TELL: u8 = 6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    /// The worst level among the findings.
    pub status: VerdictStatus,
    /// Worst first.
    pub findings: Vec<Finding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum VerdictStatus {
    Fail,
    Unknown,
    Warn,
    Pass,
}

impl Gate {
    /// `own` is the level that the finding's cause asks for, if any.
    pub fn level(&self, own: Option<Level>, settings: &GateSettings) -> Level {
        let configured = settings.levels.get(&self.id).map(|level| match level {
            GateLevel::Fail => Level::Fail,
            GateLevel::Warn => Level::Warn,
            GateLevel::Off => Level::Off,
        });
        let level = match own {
            Some(lighter) if lighter > self.default => lighter.max(configured.unwrap_or(lighter)),
            _ => configured.or(own).unwrap_or(self.default),
        };
        if settings.strict && level == Level::Warn { Level::Fail } else { level }
    }

    pub fn finding(&self, fired: Fired, settings: &GateSettings) -> Finding {
        let level = self.level(fired.own_level, settings);
        fired.finding(self.id.clone(), level)
    }
}

impl Verdict {
    pub fn of(facts: &Facts, summary: &Summary, settings: &GateSettings) -> Self {
        let fired = |gate: &Gate| match gate.judge {
            Judge::Log(judge) => judge(facts),
            Judge::Settings { judge, .. } => judge(summary, settings),
        };
        let if_ended_now = Self::gather(fired, Vec::new(), summary, settings);
        let Some(turn) = facts.run.root.open_turn().filter(|_| facts.run.is_running()) else { return if_ended_now };
        let running = match facts.run.root.watched.as_ref().and_then(|watched| watched.running.as_ref()) {
            Some(command) => Gap::Verifying { command: facts.redactor.name(command) },
            None => Gap::StillRunning { if_ended_now: Some(if_ended_now.status) },
        };
        let running = EVIDENCE_COMPLETE.finding(running.at(facts.at(facts.run.root, [turn.start])), settings);
        Self::gather(|_| Vec::new(), [running].into_iter().chain(if_ended_now.findings).collect(), summary, settings)
    }

    /// Judges the findings that were reached under `stored` under other settings, without the log.
    pub fn again(findings: &[Finding], summary: &Summary, stored: &GateSettings, settings: &GateSettings) -> Self {
        let fired = |gate: &Gate| match gate.judge {
            Judge::Settings { judge, needs } if needs.iter().any(|setting| setting.differs(stored, settings)) => {
                judge(summary, settings)
            }
            _ => findings.iter().filter(|finding| finding.gate == gate.id).map(gate.restore).collect(),
        };
        let of_later_gates = findings.iter().filter(|finding| matches!(finding.gate, GateId::Later(_)));
        let as_stored = |finding: &Finding| match finding.level {
            Level::Warn if settings.strict => Finding { level: Level::Fail, ..finding.clone() },
            _ => finding.clone(),
        };
        Self::gather(fired, of_later_gates.map(as_stored).collect(), summary, settings)
    }

    fn gather(
        fired: impl Fn(&Gate) -> Vec<Fired>,
        others: Vec<Finding>,
        summary: &Summary,
        settings: &GateSettings,
    ) -> Self {
        let mut findings = Vec::new();
        for gate in GATES {
            findings.extend(fired(gate).into_iter().map(|fired| gate.finding(fired, settings)));
        }
        findings.extend(others);
        findings.iter_mut().for_each(|finding| super::accepting::apply(finding, summary, settings));
        findings.sort_by_key(|finding| finding.level);
        let status = match findings.first().map(|worst| worst.level) {
            Some(Level::Fail) => VerdictStatus::Fail,
            Some(Level::Unknown) => VerdictStatus::Unknown,
            Some(Level::Warn) => VerdictStatus::Warn,
            Some(Level::Off) | None => VerdictStatus::Pass,
        };
        Self { status, findings }
    }

    /// What to do about the findings that count, the worst first.
    pub fn advice(&self) -> impl Iterator<Item = &Phrase> {
        self.findings.iter().filter(|finding| finding.level != Level::Off).filter_map(|finding| finding.advice.as_ref())
    }

    /// What `check` exits with. A failed verdict is never 0, even if `exit.*` maps its outcome to 0.
    pub fn exit_code(&self, outcome: &Outcome) -> u8 {
        match self.status {
            VerdictStatus::Fail if outcome.status != Status::Success && outcome.exit_code != 0 => outcome.exit_code,
            VerdictStatus::Fail => GATE_FAILED,
            VerdictStatus::Unknown => CANNOT_TELL,
            VerdictStatus::Warn | VerdictStatus::Pass => 0,
        }
    }
}
