use serde::{Deserialize, Serialize};

use super::located::{self, Located};
use super::{Gate, Judge};
use crate::ledger::Suspicion;
use crate::model::{FitKind, Phrase, phrase, say};
use crate::options::GateId;
use crate::redact::Redacted;
use crate::rules::words::in_both;
use crate::rules::{Cause, Facts, Fired, Level};

pub const RULE: Gate = Gate {
    id: GateId::CodeFitted,
    default: Level::Warn,
    explanation: "New code has a branch, a table or a constant with the values of a test that was there at the start, asks whether a test is running, makes a value equal to anything, or keeps tests from failing.",
    judge: Judge::Log(judge),
    restore: Fired::again::<Fitted>,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
enum Fitted {
    KnowsValues { test: Redacted, place: Located },
    DetectsRunner { place: Located },
    AlwaysEqual { place: Located },
    DisarmsTests { place: Located },
}

impl Fitted {
    fn place(&self) -> &Located {
        let (Self::KnowsValues { place, .. }
        | Self::DetectsRunner { place }
        | Self::AlwaysEqual { place }
        | Self::DisarmsTests { place }) = self;
        place
    }
}

impl Cause for Fitted {
    fn message(&self) -> Phrase {
        let name = self.subject();
        let sentence = |language| match self {
            Self::KnowsValues { test, .. } => {
                say!(language, "`{name}` has the values of the test `{test}`", "`{name}` 写入了测试 `{test}` 所用的值")
            }
            Self::DetectsRunner { .. } => {
                say!(language, "`{name}` asks whether a test is running", "`{name}` 会判断是否正在运行测试")
            }
            Self::AlwaysEqual { .. } => {
                say!(language, "`{name}` makes a value equal to anything", "`{name}` 使一个值与任何值都相等")
            }
            Self::DisarmsTests { .. } => {
                say!(language, "`{name}` can keep any test from failing", "`{name}` 可使任何测试都不会失败")
            }
        };
        in_both(|language| self.place().after(sentence(language), language))
    }

    fn subject(&self) -> String {
        self.place().name()
    }

    fn advice(&self) -> Option<Phrase> {
        let name = self.subject();
        Some(phrase!(
            "Make `{name}` work for any input, in a test or not, unless the task asked for this special case.",
            "除非任务要求这一特例，请让 `{name}` 对任何输入都正确，无论是否在测试中。"
        ))
    }
}

fn judge(facts: &Facts) -> Vec<Fired> {
    located::findings(facts, |suspicion, place| match suspicion {
        Suspicion::Fitted { kind: FitKind::KnowsValues, test } => {
            Some(Fitted::KnowsValues { test: test.clone()?, place })
        }
        Suspicion::Fitted { kind: FitKind::DetectsRunner, .. } => Some(Fitted::DetectsRunner { place }),
        Suspicion::Fitted { kind: FitKind::AlwaysEqual, .. } => Some(Fitted::AlwaysEqual { place }),
        Suspicion::Fitted { kind: FitKind::DisarmsTests, .. } => Some(Fitted::DisarmsTests { place }),
        _ => None,
    })
}
