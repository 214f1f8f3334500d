//! What a report keeps of a changed file's content.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Quoter;
use crate::model::{FileReading, NotRead, Quote, TestChange, TestChangeKind, Text, Weakness};
use crate::redact::Redacted;

/// Of each list of a file.
const MAX_LISTED: usize = 30;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Content {
    pub lines_added: u32,
    pub lines_removed: u32,
    /// If this is set, nothing is known of its tests. Its lines are counted only if it does not parse.
    pub not_read: Option<NotRead>,
    /// It is code, and only its comments and white space changed.
    pub only_comments: bool,
    pub tests_added: usize,
    /// Rewritten, weakened or skipped.
    pub tests_changed: usize,
    pub tests_removed: usize,
    /// Up to 30, the gravest first.
    pub tests: Vec<ChangedTest>,
    /// The first 30 that the run added.
    pub suppressions: Vec<AddedSuppression>,
    /// The first 30 changes to the settings of a check.
    pub settings: Vec<ChangedSetting>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ChangedTest {
    pub name: Redacted,
    pub kind: TestChangeKind,
    /// Where it starts, or started if it is removed.
    pub line: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weakness: Option<Weakness>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_name: Option<Redacted>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_path: Option<Redacted>,
    /// It is rewritten, and wants another result or gives another input.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub changes_expectation: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AddedSuppression {
    /// As in `type: ignore`.
    pub directive: Redacted,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ChangedSetting {
    /// It leaves something out, lowers a threshold or ignores a failure.
    pub loosens: bool,
    pub before: Option<Excerpt>,
    pub after: Option<Excerpt>,
}

/// The lines behind a finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Place {
    pub path: Redacted,
    /// As the file was at the start.
    pub before: Option<Excerpt>,
    pub after: Option<Excerpt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Excerpt {
    /// Counted from 1.
    pub line: u32,
    /// Up to 4 lines from there. Null if arguments are hidden.
    pub text: Option<Redacted>,
}

impl Quoter<'_> {
    pub fn content(&self, file: &FileReading) -> Content {
        use TestChangeKind::*;
        let count = |kinds: &[_]| file.tests.iter().filter(|test| kinds.contains(&test.kind)).count();
        let mut tests: Vec<_> = file.tests.iter().collect();
        tests.sort_by_key(|test| std::cmp::Reverse((test.kind, test.changes_expectation)));
        let suppressions = file
            .suppressions
            .iter()
            .take(MAX_LISTED)
            .map(|found| AddedSuppression { directive: self.shown(&found.directive), line: found.after.line });
        let settings = file.settings.iter().take(MAX_LISTED).map(|change| ChangedSetting {
            loosens: change.loosens,
            before: change.before.as_ref().map(|quote| self.excerpt(quote)),
            after: change.after.as_ref().map(|quote| self.excerpt(quote)),
        });
        Content {
            lines_added: file.lines_added,
            lines_removed: file.lines_removed,
            not_read: file.not_read,
            only_comments: file.is_only_comments,
            tests_added: count(&[Added]),
            tests_changed: count(&[Rewritten, Weakened, Skipped]),
            tests_removed: count(&[Removed]),
            tests: tests.into_iter().take(MAX_LISTED).map(|test| self.changed_test(test)).collect(),
            suppressions: suppressions.collect(),
            settings: settings.collect(),
        }
    }

    fn changed_test(&self, test: &TestChange) -> ChangedTest {
        ChangedTest {
            name: self.shown(&test.name),
            kind: test.kind,
            line: test.line,
            weakness: test.weakness,
            old_name: test.old_name.as_deref().map(|name| self.shown(name)),
            old_path: test.old_path.as_deref().map(|path| self.shown(path)),
            changes_expectation: test.changes_expectation,
        }
    }

    pub fn excerpt(&self, quote: &Quote) -> Excerpt {
        let text = Text { kept: quote.text.clone(), dropped_chars: quote.dropped_chars };
        let is_shown = !self.hides_arguments() && !quote.text.is_empty();
        Excerpt { line: quote.line, text: is_shown.then(|| self.0.text(&text)) }
    }

    pub fn place(&self, path: &str, before: Option<&Quote>, after: Option<&Quote>) -> Place {
        let [before, after] = [before, after].map(|quote| quote.map(|quote| self.excerpt(quote)));
        Place { path: self.shown(path), before, after }
    }

    pub fn place_of_test(&self, file: &FileReading, test: &TestChange) -> Place {
        let mut place = self.place(&file.path, test.before.as_ref(), test.after.as_ref());
        if place.before.is_none() && place.after.is_none() {
            place.after = Some(Excerpt { line: test.line, text: None });
        }
        place
    }
}
