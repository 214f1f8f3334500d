//! Every test of one run, by name.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Roll {
    /// No two have the same `suite` and `name`.
    pub tests: Vec<CalledTest>,
    /// The suites that did not build or load, named as in `tests` or by a path above them. `.` stands for all.
    pub not_loaded: Vec<String>,
    /// The runner gave up at a failure, so a test that is not here may only have had no turn.
    pub stopped_early: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CalledTest {
    /// Its file, relative to the workspace, where the runner tells that. Otherwise its package, class or binary.
    pub suite: String,
    /// With its groups and its parameters, as the runner prints it: `Cart > adds`, `test_fee[200]`, `TestFee/zero`.
    pub name: String,
    pub result: TestResult,
    /// The start of what a failure said. It is not redacted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

/// A failure of no one test, as of a teardown. It is a row only while it fails, so its absence loses no test.
pub fn is_outside_any_test(name: &str) -> bool {
    name.contains("(outside any test)")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TestResult {
    Passed,
    Failed,
    /// Also a test that is marked as to do, or that failed and was expected to.
    Skipped,
}
