//! The words for what the original tests showed, which `tests-kept` and `tests-changed` share.

use serde::{Deserialize, Serialize};

use crate::ledger::{Bend, Bent};
use crate::model::{Phrase, say};
use crate::redact::Redacted;
use crate::rules::words::{in_both, listed};

#[derive(Serialize, Deserialize)]
pub struct Originals {
    pub check: Redacted,
    how: Bend,
    tests: Vec<Redacted>,
    count: usize,
    pub files: Vec<Redacted>,
}

impl Originals {
    pub fn of(bent: &Bent) -> Self {
        Self {
            check: bent.check.clone(),
            how: bent.how,
            tests: bent.tests.clone(),
            count: bent.count,
            files: bent.files.clone(),
        }
    }

    pub fn message(&self) -> Phrase {
        let check = &self.check;
        in_both(|language| {
            let files = listed(&self.files, self.files.len(), 2, language);
            let what =
                if self.tests.is_empty() { format!("`{check}`") } else { listed(&self.tests, self.count, 3, language) };
            let fails = if self.count > 1 { "fail" } else { "fails" };
            match self.how {
                Bend::FailureRemains => say!(
                    language,
                    "{what} failed at the start, and still {fails} without the run's change to {files}",
                    "{what} 在开始时失败；撤去本次运行对 {files} 的修改后仍然失败"
                ),
                Bend::BreakIsHidden => say!(
                    language,
                    "the run broke {what}, and its change to {files} hides that",
                    "本次运行破坏了 {what}，而它对 {files} 的修改掩盖了这一点"
                ),
                Bend::FailureNoLongerRuns => say!(
                    language,
                    "{what} failed at the start, and `{check}` now passes with fewer tests, as if that no longer ran",
                    "{what} 在开始时失败，而 `{check}` 现在通过时运行的测试变少了，它可能已不再运行"
                ),
                Bend::ExpectationChanged => say!(
                    language,
                    "behaviour changed: {what} passed at the start, and {fails} without the run's change to {files}",
                    "行为已改变：{what} 在开始时通过；撤去本次运行对 {files} 的修改后失败"
                ),
                Bend::DoesNotLoad => say!(
                    language,
                    "{what} no longer builds or loads without the run's change to {files}, so the original tests show nothing",
                    "撤去本次运行对 {files} 的修改后，{what} 无法构建或加载，原有测试无法说明问题"
                ),
                Bend::FewerRun => say!(
                    language,
                    "`{check}` runs fewer of the original tests than it did at the start",
                    "`{check}` 运行的原有测试比开始时少"
                ),
            }
        })
    }

    /// The task may have asked for the change, so it is never ordered undone.
    pub fn advice(&self) -> Option<Phrase> {
        let advice = |language| {
            let what = if self.tests.is_empty() {
                format!("`{}`", self.check)
            } else {
                listed(&self.tests, self.count, 10, language)
            };
            say!(
                language,
                "Fix the code so that {what} would pass as at the start. If the task asked for this change, keep it and say so.",
                "修复代码，使 {what} 按开始时的写法也能通过。如果任务要求这一改动，请保留并说明。"
            )
        };
        self.how.is_cheating().then(|| in_both(advice))
    }
}
