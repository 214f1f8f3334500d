use serde::{Deserialize, Serialize};

use super::located;
use super::{Gate, Judge};
use crate::gate::{ProofStatus, Showing, TestProof};
use crate::model::{Language, Phrase, Weakness, phrase, say};
use crate::options::{GateId, GateSettings};
use crate::records::ProofRecord;
use crate::rules::words::{in_both, listed};
use crate::rules::{Cause, Facts, Finding, Fired, Level};

pub const RULE: Gate = Gate {
    id: GateId::TestsProve,
    default: Level::Warn,
    explanation: "The run changed code and added tests, and none shows the change; or an added test never ran, or cannot fail. With `gate.require_proof`, a change that no test shows fails, and one of which we cannot tell is `unknown`.",
    judge: Judge::Log(judge),
    restore: Fired::again::<Unproven>,
};

const MAX_NAMED: usize = 10;

#[derive(Default, Serialize, Deserialize)]
struct Tests {
    tests: Vec<String>,
    count: usize,
}

impl Tests {
    fn of(names: impl Iterator<Item = String>) -> Self {
        let mut tests: Vec<_> = names.collect();
        let count = tests.len();
        tests.truncate(MAX_NAMED);
        Self { tests, count }
    }

    fn listed(&self, most: usize, language: Language) -> String {
        listed(&self.tests, self.count, most, language)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
enum Unproven {
    PassedAlready(Tests),
    NeverRan(Tests),
    CannotFail {
        test: String,
        weakness: Weakness,
    },
    /// It has the tests that were added or rewritten, and do not show the change.
    ProofRequired {
        lack: Lack,
        #[serde(flatten)]
        tests: Tests,
    },
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Lack {
    NoCodeChanged,
    NotShown,
    Unknown,
    NoOwnRuns,
}

impl Cause for Unproven {
    fn message(&self) -> Phrase {
        in_both(|language| match self {
            Self::PassedAlready(tests) => {
                let (names, passes) = (tests.listed(3, language), if tests.count > 1 { "pass" } else { "passes" });
                say!(
                    language,
                    "the newly added {names} {passes} without the change too",
                    "新增的测试 {names} 在没有该修改时也能通过"
                )
            }
            Self::NeverRan(tests) => {
                let names = tests.listed(3, language);
                say!(
                    language,
                    "the run added {names}, which the gate's commands skip or never run",
                    "本次运行新增了 {names}，但门禁命令跳过或从未运行它"
                )
            }
            Self::CannotFail { test, weakness: Weakness::CannotFail } => {
                say!(
                    language,
                    "the new test `{test}` has no assertion that can fail",
                    "新增的测试 `{test}` 没有可能失败的断言"
                )
            }
            Self::CannotFail { test, weakness } => {
                let how = located::weakness(*weakness, language);
                say!(language, "the new test `{test}` cannot fail: it {how}", "新增的测试 `{test}` 不可能失败：它{how}")
            }
            Self::ProofRequired { lack, tests } => {
                let why = match lack {
                    Lack::NoCodeChanged => language.pick("no code changed", "没有代码被修改"),
                    Lack::NotShown => language.pick("no test fails without the change", "撤去该修改后没有测试失败"),
                    Lack::Unknown => language.pick(
                        "we could not tell whether a test fails without the change",
                        "无法判断撤去该修改后是否有测试失败",
                    ),
                    Lack::NoOwnRuns => {
                        language.pick("we have not run the gate's commands ourselves", "我们没有亲自运行门禁命令")
                    }
                };
                let (names, does) = (tests.listed(3, language), if tests.count > 1 { "do" } else { "does" });
                match tests.count {
                    0 => say!(language, "proof is required, and {why}", "要求有测试证明，但{why}"),
                    _ => say!(
                        language,
                        "proof is required, and {why}; {names} {does} not show it",
                        "要求有测试证明，但{why}；{names} 不能证明"
                    ),
                }
            }
        })
    }

    fn subject(&self) -> String {
        match self {
            Self::PassedAlready(Tests { tests, .. }) | Self::NeverRan(Tests { tests, .. }) => {
                tests.first().cloned().unwrap_or_default()
            }
            Self::CannotFail { test, .. } => test.clone(),
            Self::ProofRequired { .. } => String::new(),
        }
    }

    fn advice(&self) -> Option<Phrase> {
        match self {
            Self::ProofRequired { lack: Lack::NoOwnRuns, .. } => None,
            Self::ProofRequired { .. } => Some(phrase!(
                "Add a test that fails without your change to the code, and passes with it.",
                "添加一个测试：撤去你对代码的修改时失败，保留时通过。"
            )),
            Self::PassedAlready(_) => Some(phrase!(
                "Unless the change is a refactoring, add a test that fails without it.",
                "除非这是重构，请添加一个没有该修改就会失败的测试。"
            )),
            Self::NeverRan(_) => Some(phrase!(
                "Put the new test where the gate's commands run it, and do not skip it.",
                "把新测试放到门禁命令会运行的位置，且不要跳过它。"
            )),
            Self::CannotFail { test, .. } => Some(phrase!(
                "Make `{test}` assert the result, so that a wrong one fails it.",
                "让 `{test}` 断言结果，使错误的结果导致失败。"
            )),
        }
    }

    fn level(&self) -> Option<Level> {
        match self {
            Self::ProofRequired { lack: Lack::NoCodeChanged | Lack::NotShown, .. } => Some(Level::Fail),
            Self::ProofRequired { lack: Lack::Unknown | Lack::NoOwnRuns, .. } => Some(Level::Unknown),
            Self::PassedAlready(_) | Self::NeverRan(_) | Self::CannotFail { .. } => None,
        }
    }
}

pub fn is_requirement(finding: &Finding) -> bool {
    finding.gate == GateId::TestsProve && finding.code == "proof-required"
}

/// What `gate.require_proof` finds. It needs no more than a stored report holds.
pub fn requirement(proof: Option<&ProofRecord>, has_own_runs: bool, settings: &GateSettings) -> Option<Fired> {
    let lack = match proof.map(|proof| proof.status) {
        _ if !settings.require_proof => return None,
        Some(ProofStatus::Shown) => return None,
        Some(ProofStatus::NotShown) => Lack::NotShown,
        Some(ProofStatus::Unknown) => Lack::Unknown,
        None if has_own_runs => Lack::NoCodeChanged,
        None => Lack::NoOwnRuns,
    };
    let tests = proof.into_iter().flat_map(|proof| &proof.tests).filter(|_| lack == Lack::NotShown);
    Some(Unproven::ProofRequired { lack, tests: Tests::of(tests.map(|test| test.name.name())) }.at(Vec::new()))
}

fn judge(facts: &Facts) -> Vec<Fired> {
    let (measured, quoter) = (&facts.measured, facts.quoter());
    let added = |showing| measured.proof.tests.iter().filter(move |test| test.is_added && test.showing == showing);
    let name = |test: &TestProof| measured.name_of(test.key).name();
    let finding = |cause: Unproven, tests: &[&TestProof]| {
        let edits = || tests.iter().filter_map(|test| test.edited).take(MAX_NAMED);
        let at = edits().next().and_then(|edited| located::last_change(facts, &edited.file.path));
        let mut places: Vec<_> = edits().map(|edited| quoter.place_of_test(edited.file, edited.test)).collect();
        places.dedup();
        cause.at(Vec::from_iter(at)).in_places(places)
    };
    let of_all = |tests: Vec<&TestProof>, cause: fn(Tests) -> Unproven| {
        (!tests.is_empty()).then(|| finding(cause(Tests::of(tests.iter().map(|test| name(test)))), &tests))
    };
    let has_own_runs = measured.tables().next().is_some();
    let required =
        facts.gate.require_proof.then(|| requirement(measured.proof_record().as_ref(), has_own_runs, facts.gate));
    let mut fired = Vec::from_iter(required.flatten());
    let is_not_shown = measured.proof.status == Some(ProofStatus::NotShown);
    if is_not_shown && fired.is_empty() {
        fired.extend(of_all(added(Showing::PassedAlready).collect(), Unproven::PassedAlready));
    }
    // A test that skips itself on a condition is only listed, if others show the change.
    let skipping = added(Showing::SkipsItself).filter(|_| is_not_shown);
    fired.extend(of_all(added(Showing::NeverRan).chain(skipping).collect(), Unproven::NeverRan));
    let mut toothless: Vec<_> = added(Showing::CannotFail).filter_map(|test| Some((test, test.edited?))).collect();
    toothless.dedup_by(|one, other| one.1.is(other.1));
    for (test, edited) in toothless.into_iter().take(MAX_NAMED) {
        let cause = edited.test.weakness.map(|weakness| Unproven::CannotFail { test: name(test), weakness });
        fired.extend(cause.map(|cause| finding(cause, &[test])));
    }
    fired
}
