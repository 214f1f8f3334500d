//! What the gates that read content share.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::analysis::At;
use crate::model::{FileReading, Language, Reading, TestChangeKind, Weakness, ellipsized};
use crate::records::{ChangedFile, Place};
use crate::redact::{Redacted, one_line};
use crate::rules::{Cause, Facts, Fired};

const QUOTED_CHARS: usize = 100;
/// Of the findings of one kind. Those past it are still counted in `changes`.
pub const MAX_OF_A_KIND: usize = 20;

/// A line of a file, for a sentence.
#[derive(Serialize, Deserialize)]
pub struct Located {
    pub file: Redacted,
    /// `None` if the lines are gone.
    line: Option<u32>,
    text: Option<Redacted>,
}

impl Located {
    pub fn of(place: &Place) -> Self {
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

/// What was read of each file that the agent changed, with its record.
pub fn read_files<'f>(facts: &'f Facts) -> Vec<(&'f FileReading, &'f ChangedFile)> {
    let is_agents = |file: &&ChangedFile| !file.by_product && !file.left_by_check && file.worktree.is_none();
    let changed = facts.ledger.changes.files.iter().filter(is_agents);
    let by_path: HashMap<_, _> = changed.filter_map(|file| Some((file.unredacted_path.as_ref()?, file))).collect();
    let files = reading(facts).into_iter().flat_map(|reading| &reading.files);
    files.filter_map(|read| Some((read, *by_path.get(&read.path)?))).collect()
}

pub fn reading<'f>(facts: &'f Facts) -> Option<&'f Reading> {
    facts.run.root.watched.as_ref()?.reading.as_deref()
}

/// A finding at one place in a file.
pub fn finding<C: Cause>(file: &ChangedFile, place: Place, cause: impl FnOnce(Located) -> C) -> Fired {
    cause(Located::of(&place)).at(Vec::from_iter(file.at.clone())).in_places(vec![place])
}

/// The call that last changed a file.
pub fn last_change(facts: &Facts, path: &str) -> Option<At> {
    facts.ledger.changes.files.iter().find(|file| file.unredacted_path.as_deref() == Some(path))?.at.clone()
}

/// The lines of the tests that these files lost in this way.
pub fn lost_tests(facts: &Facts, files: &[Redacted], how: TestChangeKind) -> Vec<Place> {
    let named = read_files(facts).into_iter().filter(|(_, changed)| files.contains(&changed.path));
    let tests = named.flat_map(|(read, _)| read.tests.iter().map(move |test| (read, test)));
    let lost = tests.filter(|(_, test)| test.kind == how && !(how == TestChangeKind::Removed && test.follows_code));
    lost.take(MAX_OF_A_KIND).map(|(read, test)| facts.quoter().place_of_test(read, test)).collect()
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
