use serde::{Deserialize, Serialize};

use super::fates::{self, Fated};
use super::{Gate, Judge};
use crate::gate::Fate;
use crate::model::Phrase;
use crate::options::GateId;
use crate::rules::{Cause, Facts, Fired, Level};

pub const RULE: Gate = Gate {
    id: GateId::TestsFlaky,
    default: Level::Warn,
    explanation: "A test that the change did not add or edit both passed and failed in our runs of one tree.",
    judge: Judge::Log(judge),
    restore: Fired::again::<Flake>,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
enum Flake {
    BothResults(Fated),
}

impl Cause for Flake {
    fn message(&self) -> Phrase {
        let Self::BothResults(fated) = self;
        fated.message()
    }

    fn subject(&self) -> String {
        let Self::BothResults(fated) = self;
        fated.subject()
    }
}

fn judge(facts: &Facts) -> Vec<Fired> {
    fates::findings(facts, |fate| fate == Fate::Flaky, Flake::BothResults)
}
