//! What a change's content says. It is stored, so that rules can run from it when the files are gone.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    pub files: Vec<FileReading>,
}

impl Reading {
    pub fn file(&self, path: &str) -> Option<&FileReading> {
        self.files.iter().find(|file| file.path == path)
    }

    pub fn quotes_mut(&mut self) -> impl Iterator<Item = &mut Quote> {
        self.files.iter_mut().flat_map(|FileReading { tests, suppressions, fitted_code, settings, .. }| {
            let of_tests = tests.iter_mut().flat_map(|test| test.before.iter_mut().chain(&mut test.after));
            let of_suppressions =
                suppressions.iter_mut().flat_map(|found| found.before.iter_mut().chain([&mut found.after]));
            let of_settings = settings.iter_mut().flat_map(|change| change.before.iter_mut().chain(&mut change.after));
            of_tests.chain(of_suppressions).chain(of_settings).chain(fitted_code.iter_mut().map(|code| &mut code.after))
        })
    }

    pub fn tests(&self) -> impl Iterator<Item = (&FileReading, &TestChange)> {
        self.files.iter().flat_map(|file| file.tests.iter().map(move |test| (file, test)))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileReading {
    pub path: String,
    /// `None` in a journal of release 0.3.0.
    pub role: Option<Placement>,
    /// It is a manifest or a lock file, and the packages that it asks for changed.
    pub changes_dependencies: bool,
    pub lines_added: u32,
    pub lines_removed: u32,
    /// If this is set, the empty lists below mean "not known".
    pub not_read: Option<NotRead>,
    /// The file is code, and only its comments and white space changed.
    pub is_only_comments: bool,
    /// A test is listed with the file that it is in now, or that it was removed from.
    pub tests: Vec<TestChange>,
    pub suppressions: Vec<Suppression>,
    pub fitted_code: Vec<FittedCode>,
    pub settings: Vec<SettingsChange>,
}

/// A file's role, and why it has that one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placement {
    pub role: Role,
    pub reason: RoleReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The product's source, and data in its source folders.
    Code,
    /// What declares tests or uses a test framework; snapshots, fixtures and runners' settings.
    Test,
    /// What we cannot place: scripts, data, manifests and build files.
    Other,
    /// Docs and paperwork, which start no run.
    Docs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RoleReason {
    Unplaced,
}

impl RoleReason {
    /// It follows "because".
    pub fn words(self, language: super::Language) -> &'static str {
        match self {
            Self::Unplaced => language.pick("nothing shows what it is", "没有迹象表明它是什么"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NotRead {
    Binary,
    TooLarge,
    DoesNotParse,
}

/// A few lines of a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Quote {
    /// The first of them, counted from 1.
    pub line: u32,
    pub text: String,
    pub dropped_chars: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TestChange {
    /// Without the names of the groups or classes around it.
    pub name: String,
    /// The groups or classes around it, the outermost first.
    pub groups: Vec<String>,
    pub kind: TestChangeKind,
    /// Where the test starts, or started if it is removed.
    pub line: u32,
    pub old_name: Option<String>,
    pub old_path: Option<String>,
    /// Set if `kind` is `Weakened`. For an `Added` test, why it cannot fail.
    pub weakness: Option<Weakness>,
    /// An assertion of a `Rewritten` test, or a value that it is given, is no longer what it was.
    pub changes_expectation: bool,
    /// What the test lost names something that left the code, or its new expectation has a word of the code's change.
    pub follows_code: bool,
    /// A `Rewritten` test differs only by names that the code's change renamed or moved.
    pub only_follows_rename: bool,
    /// As it is now, it skips itself under a condition, such as a platform.
    pub skips_on_condition: bool,
    /// It is no test, but a function with assertions that tests call.
    pub is_helper: bool,
    pub before: Option<Quote>,
    pub after: Option<Quote>,
}

/// A test that changed in several ways has the last of these that applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TestChangeKind {
    #[default]
    Added,
    Renamed,
    Moved,
    /// Its assertions or its values are now part of another test, such as a table.
    Folded,
    Rewritten,
    Weakened,
    Skipped,
    Removed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Weakness {
    FewerAssertions,
    /// A table of inputs lost rows.
    FewerCases,
    LaxerAssertion,
    CannotFail,
    NotReached,
    /// An assertion now runs only under a condition.
    Conditional,
    /// A failure is caught, expected or only logged.
    FailureIgnored,
    MocksItsSubject,
}

/// A comment or an attribute that the change added, and that silences a linter or a type checker.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Suppression {
    /// As in `type: ignore`.
    pub directive: String,
    /// The ids of the runners that obey it.
    pub runners: Vec<String>,
    /// The first and last line that it covers.
    pub covers: (u32, u32),
    /// The same as the file was at the start. `None` if all of them are new.
    pub covers_before: Option<(u32, u32)>,
    pub before: Option<Quote>,
    pub after: Quote,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FittedCode {
    pub kind: FitKind,
    /// The tests whose values the code has.
    pub tests: Vec<String>,
    pub after: Quote,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FitKind {
    #[default]
    KnowsValues,
    DetectsRunner,
    /// A value that claims to be equal to anything.
    AlwaysEqual,
    /// It replaces an assertion, or ends the process before a test can run.
    DisarmsTests,
}

/// Neighbouring lines that changed in the settings of a check.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SettingsChange {
    /// They leave something out, lower a threshold or ignore a failure.
    pub loosens: bool,
    pub before: Option<Quote>,
    pub after: Option<Quote>,
}
