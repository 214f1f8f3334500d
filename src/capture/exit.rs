//! What `gate.exit` makes of a run.

use crate::analysis::Status;
use crate::model::Language;
use crate::render::audit;
use crate::report::Report;

#[derive(Clone)]
pub struct Exit {
    pub code: u8,
    pub reason: String,
}

impl Exit {
    /// When both we and the host call it a success, any other code is the host's own failure, and stands.
    pub fn of(report: &Report, language: Language) -> Option<Self> {
        let (code, status) = (report.exit_code(), audit::status_word(report.verdict.status, language));
        (code != 0 || report.outcome.status != Status::Success)
            .then(|| Self { code, reason: format!("{status}: {}", audit::reason(report, language)) })
    }
}
