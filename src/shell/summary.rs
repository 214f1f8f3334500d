//! The runners' own summaries. The formats come from their recorded output in `__test__/fixtures/runners`.

use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::model::CheckType;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Pytest,
    CargoTest,
    CargoBuild,
    Go,
    Jest,
    Vitest,
    Mocha,
    NodeTest,
    Tsc,
    Eslint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Summary {
    NoTests,
    Passed,
    Failed,
}

macro_rules! pattern {
    ($source:literal) => {{
        static REGEX: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(concat!("(?mR-u)", $source)).expect("a built-in pattern"));
        &*REGEX
    }};
}

impl Format {
    /// What a script or a make target of this type may print.
    pub fn for_type(check_type: CheckType) -> &'static [Self] {
        match check_type {
            CheckType::Test => {
                &[Self::Pytest, Self::CargoTest, Self::Go, Self::Jest, Self::Vitest, Self::Mocha, Self::NodeTest]
            }
            CheckType::Lint => &[Self::Eslint],
            CheckType::Typecheck | CheckType::Build => &[Self::Tsc],
        }
    }

    pub fn runner(self) -> &'static str {
        match self {
            Self::Pytest => "pytest",
            Self::CargoTest => "cargo test",
            Self::CargoBuild => "cargo build",
            Self::Go => "go test",
            Self::Jest => "jest",
            Self::Vitest => "vitest",
            Self::Mocha => "mocha",
            Self::NodeTest => "node --test",
            Self::Tsc => "tsc",
            Self::Eslint => "eslint",
        }
    }

    /// Prints a line for each part as it goes, so that output cut short looks like a pass.
    pub fn reports_in_parts(self) -> bool {
        matches!(self, Self::CargoTest | Self::Go)
    }

    /// One entry for each run that the output shows; at most one where runs cannot be told apart.
    pub fn read(self, output: &str) -> Vec<Summary> {
        // A word that every summary of the format has saves compiling its pattern.
        let (words, regex): (&[&str], fn() -> &'static Regex) = match self {
            Self::Pytest => (&["s =", "s\n", "s\r", "s ("], || {
                pattern!(
                    r"^(?:=+ )?(?:(?:\d+ [a-z]+(?: [a-z]+)?, )*\d+ (?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|rerun|subtests [a-z]+)|no tests ran) in [\d.]+s(?: \([\d:]+\))?(?: =+)?$"
                )
            }),
            Self::CargoTest => (&["test result: ", "error"], || {
                pattern!(
                    r"^(?:test result: \w+\. \d+ passed; \d+ failed|error: (?:could not compile|test failed|doctest failed|\d+ targets? failed))"
                )
            }),
            Self::CargoBuild => {
                (&["Finished ", "error: "], || pattern!(r"^(?: +Finished .*target\(s\) in|error: could not compile)"))
            }
            Self::Go => {
                (&["ok  \t", "FAIL", "?   \t"], || pattern!(r"^(?:ok  \t.*|\?   \t.*|FAIL(?:\t.*)?|--- FAIL: .*)$"))
            }
            Self::Jest => (&["Test Suites: ", "Tests:  ", "No tests found"], || {
                pattern!(
                    r"^(?:Test Suites: .*total\r?\nTests: .*total|(?:Test Suites|Tests): +\d+ failed.*total|No tests found.*)$"
                )
            }),
            Self::Vitest => (&[" Tests  ", "No test files found"], || {
                pattern!(
                    r"^(?: *Test Files  .*\r?\n +Tests  .*\r?\n(?: *(?:Type )?Errors  .*\r?\n)* +Start at| +Tests  \d+ failed.*|No test files found, )"
                )
            }),
            Self::Mocha => (&[" passing (", " failing", "No test files found"], || {
                pattern!(
                    r"^(?:  \d+ passing \(\w+\)(?:\r?\n  \d+ pending)?(?:\r?\n  \d+ failing)?$|  \d+ failing$|Error: No test files found)"
                )
            }),
            Self::NodeTest => (&[" fail "], || {
                pattern!(
                    r"^(?:(?:#|\xe2\x84\xb9) pass \d+\r?\n\S+ fail \d+\r?\n\S+ cancelled \d+|(?:#|\xe2\x84\xb9) fail [1-9]\d*)$"
                )
            }),
            Self::Tsc => (&["error TS", "Found "], || {
                pattern!(r"^(?:(?:\S.*(?:\(\d+,\d+\):|:\d+:\d+ -) )?error TS\d+: |Found [1-9]\d* errors?(?: in |\.))")
            }),
            Self::Eslint => (&[" problem"], || pattern!(r"^\xe2\x9c\x96 \d+ problems? \(\d+ errors?, ")),
        };
        if !(words.iter().any(|word| output.contains(word)) || self == Self::Pytest && output.ends_with('s')) {
            return Vec::new();
        }
        let summaries =
            regex().find_iter(output.as_bytes()).map(|found| self.judge(&String::from_utf8_lossy(found.as_bytes())));
        match self {
            Self::CargoTest | Self::Go | Self::Tsc => summaries.max().into_iter().collect(),
            _ => summaries.collect(),
        }
    }

    fn judge(self, summary: &str) -> Summary {
        let words: Vec<&str> =
            summary.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let counts = |words: &[&str], labels: &[&str]| {
            let is_counted =
                |label, count: &str| labels.contains(&label) && count.parse().is_ok_and(|count: u64| count > 0);
            words.windows(2).any(|pair| {
                if self == Self::NodeTest { is_counted(pair[0], pair[1]) } else { is_counted(pair[1], pair[0]) }
            })
        };
        // Jest and Vitest count files first; a file can pass with all of its tests skipped.
        let tests = &words[words.iter().rposition(|word| *word == "Tests").unwrap_or_default()..];
        match self {
            Self::Tsc => Summary::Failed,
            Self::Go if summary.starts_with('?') || summary.ends_with("[no tests to run]") => Summary::NoTests,
            Self::Go if summary.starts_with("ok") => Summary::Passed,
            Self::Go => Summary::Failed,
            _ if summary.starts_with("error: ")
                || counts(&words, &["failed", "failing", "fail", "cancelled", "error", "errors"]) =>
            {
                Summary::Failed
            }
            Self::CargoBuild | Self::Eslint => Summary::Passed,
            _ if counts(tests, &["passed", "passing", "pass", "xfailed", "xpassed"]) => Summary::Passed,
            _ => Summary::NoTests,
        }
    }
}

/// Signs that a runner failed after, or in spite of, its passing summary.
pub fn shows_failed_threshold(output: &str) -> bool {
    pattern!(
        r"^(?:ESLint found too many warnings|FAIL Required test coverage|ERROR: Coverage |Jest: .*coverage threshold|!+ (?:KeyboardInterrupt|_pytest\.outcomes\.Exit))"
    )
    .is_match(output.as_bytes())
}

/// What package managers and task runners say of a script that failed, and Prettier as its last step.
pub fn shows_failed_script(output: &str) -> bool {
    pattern!(
        r"^(?:npm (?:ERR!|error) |\S*make(?:\[\d+\])?: \*\*\* |error Command failed with |error: script .* exited with|\W*(?:ELIFECYCLE|ERR_PNPM_RECURSIVE|ERROR\W+run failed)|\[warn\] Code style issues found)"
    )
    .is_match(output.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_summary_counts_only_on_a_line_of_its_own() {
        assert_eq!(Format::Pytest.read("expected '3 passed in 0.1s'\n"), []);
        assert_eq!(
            Format::Pytest.read("2 passed, 1 warning in 61.20s (0:01:01)\r\n1 error in 0.1s"),
            [Summary::Passed, Summary::Failed]
        );
    }
}
