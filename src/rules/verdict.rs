//! From the gates' findings to one verdict.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Facts;
use super::gates::{Fired, GATES, Gate, Judge, Summary};
use crate::analysis::{At, Outcome, Status};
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub gate: GateId,
    pub level: Level,
    pub message: Phrase,
    pub at: Vec<At>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Fail,
    Unknown,
    Warn,
    Off,
}

impl Gate {
    pub fn level(&self, settings: &GateSettings) -> Level {
        let level = settings.levels.get(&self.id).map_or(self.default, |level| match level {
            GateLevel::Fail => Level::Fail,
            GateLevel::Warn => Level::Warn,
            GateLevel::Off => Level::Off,
        });
        if settings.strict && level == Level::Warn { Level::Fail } else { level }
    }
}

impl Verdict {
    pub fn of(facts: &Facts, summary: &Summary, settings: &GateSettings) -> Self {
        Self::gather(summary, settings, |_, judge| judge(facts))
    }

    /// Judges stored findings under other settings, without the log.
    pub fn again(findings: &[Finding], summary: &Summary, settings: &GateSettings) -> Self {
        let stored = |id| {
            findings
                .iter()
                .filter(|finding| finding.gate == id)
                .map(|finding| (finding.message.clone(), finding.at.clone()))
                .collect()
        };
        Self::gather(summary, settings, |id, _| stored(id))
    }

    fn gather(
        summary: &Summary,
        settings: &GateSettings,
        from_log: impl Fn(GateId, fn(&Facts) -> Vec<Fired>) -> Vec<Fired>,
    ) -> Self {
        let mut findings = Vec::new();
        for gate in GATES {
            let fired = match gate.judge {
                Judge::Log(judge) => from_log(gate.id, judge),
                Judge::Settings(judge) => judge(summary, settings),
            };
            findings.extend(fired.into_iter().map(|(message, at)| Finding {
                gate: gate.id,
                level: gate.level(settings),
                message,
                at,
            }));
        }
        findings.sort_by_key(|finding| finding.level);
        let status = match findings.first().map(|worst| worst.level) {
            Some(Level::Fail) => VerdictStatus::Fail,
            Some(Level::Unknown) => VerdictStatus::Unknown,
            Some(Level::Warn) => VerdictStatus::Warn,
            Some(Level::Off) | None => VerdictStatus::Pass,
        };
        Self { status, findings }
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
