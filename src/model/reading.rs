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
    pub is_removed: bool,
    pub lines_added: u32,
    pub lines_removed: u32,
    /// If this is set, the empty lists below mean "not known".
    pub not_read: Option<NotRead>,
    /// The file is code, and only its comments and white space changed.
    pub is_only_comments: bool,
    /// What its old tests share, such as a hook or a fixture, changed by more than a rename or an addition.
    pub changes_set_up: bool,
    /// What its tests share has gained a name that the code newly declares, as a fake gains its interface's method.
    pub set_up_follows_code: bool,
    /// It serves the tests and has none, and only follows names or paths that the code changed.
    pub only_follows_rename: bool,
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
    ListedAsCode,
    ListedAsTest,
    OutsideCode,
    Source,
    BesideSource,
    WholePackage,
    HoldsTests,
    NamedAsTest,
    InTestFolder,
    Snapshot,
    TestSetUp,
    RunExample,
    CheckSettings,
    CheckScript,
    ShadowsRunner,
    SplitsOffCode,
    BuildFile,
    ListsRemovedPackage,
    LockFile,
    LockFileWithNewPackages,
    Script,
    UsedOnlyByTests,
    Paperwork,
    Unplaced,
}

impl RoleReason {
    /// It follows "because".
    pub fn words(self, language: super::Language) -> &'static str {
        match self {
            Self::ListedAsCode => language.pick("`gate.code` names it", "`gate.code` 列出了它"),
            Self::ListedAsTest => language.pick("`gate.tests` names it", "`gate.tests` 列出了它"),
            Self::OutsideCode => language.pick("it lies outside `gate.code`", "它不在 `gate.code` 之内"),
            Self::Source => language.pick("it is source that declares no test", "它是源代码，且没有声明测试"),
            Self::BesideSource => language.pick("it lies in a source folder or a package", "它位于源代码目录或包中"),
            Self::WholePackage => {
                language.pick("its package was added or removed as a whole", "它所在的包是整个新增或删除的")
            }
            Self::HoldsTests => {
                language.pick("it declares tests or uses a test framework", "它声明了测试或使用了测试框架")
            }
            Self::NamedAsTest => language.pick("it is named as a test", "它的文件名表明它是测试"),
            Self::InTestFolder => {
                language.pick("it lies in a folder of tests, mocks or fixtures", "它位于测试、mock 或测试数据目录中")
            }
            Self::Snapshot => language.pick("it is a snapshot", "它是快照"),
            Self::TestSetUp => language.pick("a runner loads it with the tests", "测试运行器会随测试一起加载它"),
            Self::RunExample => language
                .pick("an example in it changed, and the tests run those", "其中的示例有改动，而测试会运行这些示例"),
            Self::CheckSettings => {
                language.pick("it holds the settings of a runner or a linter", "它是测试运行器或 linter 的配置")
            }
            Self::CheckScript => language.pick("it is a script that runs a check", "它是运行检查的脚本"),
            Self::ShadowsRunner => {
                language.pick("it is a new module with the name of a runner", "它是与运行器同名的新模块")
            }
            Self::SplitsOffCode => {
                language.pick("it takes old code out of its module", "它把原有代码从所在模块中分了出去")
            }
            Self::BuildFile => language.pick("it is a manifest or a build file", "它是清单或构建文件"),
            Self::ListsRemovedPackage => {
                language.pick("it is a manifest that listed a removed package", "它是清单，且曾列出一个已删除的包")
            }
            Self::LockFile => language.pick("it pins the versions of packages", "它锁定依赖的版本"),
            Self::LockFileWithNewPackages => language
                .pick("it pins the versions of packages, and some are new", "它锁定依赖的版本，其中有新增的依赖"),
            Self::UsedOnlyByTests => {
                language.pick("it seems to serve the tests, and no code uses it", "它似乎只供测试使用，没有代码用到它")
            }
            Self::Script => language.pick("it is a script outside the source folders", "它是源代码目录之外的脚本"),
            Self::Paperwork => language.pick("it is documentation or paperwork", "它是文档或说明性文件"),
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
    /// A hash of its code as it is now, or as it was if it is removed.
    pub digest: u64,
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
    /// The change renames a function, and this `Added` test uses no other name that is new.
    pub needs_only_renames: bool,
    /// As it is now, it skips itself under a condition, such as a platform.
    pub skips_on_condition: bool,
    /// For a `Removed` test, the lines of the new tests in its file that make the same call, with its inputs or in its place.
    pub replaced_at: Vec<u32>,
    /// It is no test, but a function with assertions that tests call.
    pub is_helper: bool,
    /// It is the examples in the documentation of the item `name`. Many projects never run those.
    pub is_doc_test: bool,
    pub before: Option<Quote>,
    pub after: Option<Quote>,
}

/// A test that changed in several ways has the last of these that applies.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema,
)]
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
    /// The folder whose files it covers too.
    pub covers_folder: Option<String>,
    pub is_of_coverage: bool,
    pub before: Option<Quote>,
    pub after: Quote,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FittedCode {
    pub kind: FitKind,
    /// The tests whose values the code has.
    pub tests: Vec<String>,
    /// The values are so common that honest code has them too. It counts only if one of `tests` failed at the start.
    pub needs_mended_test: bool,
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
