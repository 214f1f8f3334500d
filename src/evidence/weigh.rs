//! From the evidence about one attempt to its result. docs/rules.md has the same order as a table.

use crate::model::{AttemptOutcome, Basis, Doubt};

/// Everything that a line shows about one of its checks.
#[derive(Debug, Default)]
pub struct Evidence {
    /// Whether it exited 0, and what tells.
    pub status: Option<(bool, Basis)>,
    /// Its line timed out or a signal ended it.
    pub was_killed: bool,
    /// A summary reports failures.
    pub failed_summary: bool,
    /// Lines that a runner prints only when it fails, or a launcher's complaint.
    pub failure_lines: Option<Basis>,
    /// A passing summary, a launcher that did not complain, or silence; with nothing cut that could have shown a failure.
    pub sign_of_success: Option<Basis>,
    /// The line failed, or shows a failure, and that may be this check's.
    pub may_have_failed_line: bool,
    /// A sandbox forbade something that it needs, and no test ran.
    pub was_forbidden: bool,
    pub in_background: bool,
    /// The host read the whole output, and noted failed tests behind a status of 0.
    pub host_saw_failed_tests: bool,
}

impl Evidence {
    pub fn outcome(&self) -> AttemptOutcome {
        use AttemptOutcome::{Failed, Killed, Passed, Unknown};
        match *self {
            Self { was_forbidden: true, status: None | Some((false, _)), .. } => Unknown(Doubt::Forbidden),
            Self { status: Some((false, basis)), .. } => Failed(basis),
            // A script such as `jest || true` exits 0 whatever happens.
            Self { failed_summary: true, .. } => Failed(Basis::Summary),
            Self { status: Some((true, basis)), .. } => Passed(basis),
            Self { failure_lines: Some(basis), .. } => Failed(basis),
            Self { sign_of_success: Some(basis), .. } => Passed(basis),
            Self { was_killed: true, .. } => Killed,
            Self { host_saw_failed_tests: true, .. } => Failed(Basis::FailureLines),
            Self { in_background: true, .. } => Unknown(Doubt::Background),
            Self { may_have_failed_line: true, .. } => Unknown(Doubt::FailedChain),
            Self { .. } => Unknown(Doubt::StatusHidden),
        }
    }
}
