use serde::{Deserialize, Serialize};

use super::located::{self, Located};
use super::{Gate, Judge};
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
    let mut fired = Vec::new();
    for (read, changed) in located::read_files(facts) {
        for code in &read.fitted_code {
            let mended = code.tests.iter().find(|test| facts.measured.failed_on_old_code(test));
            let test = mended.or(code.tests.first().filter(|_| !code.needs_mended_test));
            let place = facts.quoter().place(&read.path, None, Some(&code.after));
            let cause: Box<dyn FnOnce(Located) -> Fitted> = match (code.kind, test) {
                (FitKind::KnowsValues, None) => continue,
                (FitKind::KnowsValues, Some(test)) => {
                    Box::new(|place| Fitted::KnowsValues { test: facts.quoter().shown(test), place })
                }
                (FitKind::DetectsRunner, _) => Box::new(|place| Fitted::DetectsRunner { place }),
                (FitKind::AlwaysEqual, _) => Box::new(|place| Fitted::AlwaysEqual { place }),
                (FitKind::DisarmsTests, _) => Box::new(|place| Fitted::DisarmsTests { place }),
            };
            fired.push(located::finding(changed, place, cause));
        }
    }
    fired.truncate(located::MAX_OF_A_KIND);
    fired
}
