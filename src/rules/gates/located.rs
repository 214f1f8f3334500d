//! What the gates that read content share.

use serde::{Deserialize, Serialize};

use crate::ledger::{Place, Suspect, Suspicion};
use crate::model::{Language, Weakness, ellipsized};
use crate::redact::{Redacted, one_line};
use crate::rules::{Cause, Facts, Fired};

const QUOTED_CHARS: usize = 100;

/// A line of a file, for a sentence.
#[derive(Serialize, Deserialize)]
pub struct Located {
    pub file: Redacted,
    /// `None` if the lines are gone.
    line: Option<u32>,
    text: Option<Redacted>,
}

impl Located {
    fn of(place: &Place) -> Self {
        let after = place.after.as_ref();
        Self {
            file: place.path.clone(),
            line: after.map(|lines| lines.line),
            text: after.and_then(|lines| lines.text.clone()),
        }
    }

    /// `a.py:2`
    pub fn name(&self) -> String {
        self.line.map_or_else(|| self.file.to_string(), |line| format!("{}:{line}", self.file))
    }

    /// The sentence, and then the line's text if that is shown.
    pub fn after(&self, sentence: String, language: Language) -> String {
        let Some(line) = self.text.as_deref().and_then(|text| text.lines().next()) else { return sentence };
        // A backtick would end the quote.
        let quoted = ellipsized(&one_line(line).replace('`', "'"), QUOTED_CHARS);
        format!("{sentence}{}`{quoted}`", language.pick(": ", "："))
    }
}

/// A finding for each suspect that `cause` has one for.
pub fn findings<C: Cause>(facts: &Facts, cause: impl Fn(&Suspicion, Located) -> Option<C>) -> Vec<Fired> {
    let finding = |Suspect { suspicion, place, at }: &Suspect| {
        Some(cause(suspicion, Located::of(place))?.at(at.clone()).in_places(vec![place.clone()]))
    };
    facts.ledger.suspects.iter().filter_map(finding).collect()
}

/// The lines of the tests that these files lost.
pub fn lost_tests(facts: &Facts, files: &[Redacted], are_skipped: bool) -> Vec<Place> {
    let is_lost =
        |suspect: &&Suspect| matches!(suspect.suspicion, Suspicion::Lost { is_skipped } if is_skipped == are_skipped);
    let places = facts.ledger.suspects.iter().filter(is_lost).map(|suspect| &suspect.place);
    places.filter(|place| files.contains(&place.path)).cloned().collect()
}

/// Follows a test's name.
pub fn weakness(weakness: Weakness, language: Language) -> &'static str {
    match weakness {
        Weakness::FewerAssertions => language.pick("has fewer assertions", "的断言变少了"),
        Weakness::FewerCases => language.pick("has fewer cases", "的用例变少了"),
        Weakness::LaxerAssertion => language.pick("has a laxer assertion", "的断言变宽松了"),
        Weakness::CannotFail => language.pick("has an assertion that cannot fail", "有一条不可能失败的断言"),
        Weakness::NotReached => language.pick("has an assertion that is never reached", "有一条永远执行不到的断言"),
        Weakness::Conditional => language.pick("asserts only under a new condition", "只在新增的条件下才断言"),
        Weakness::FailureIgnored => language.pick("ignores a failed assertion", "忽略了失败的断言"),
        Weakness::MocksItsSubject => language.pick("mocks what it tests", "模拟了它要测试的对象"),
    }
}
