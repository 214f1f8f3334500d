//! What `gate.exit` makes of a run.

use crate::analysis::Status;
use crate::load::SessionGate;
use crate::model::{Language, say};
use crate::options::Options;
use crate::render::audit;
use crate::report::Report;
use crate::rules::{CANNOT_TELL, VerdictStatus};

#[derive(Clone)]
pub struct Exit {
    /// `None` leaves the host's own.
    pub code: Option<u8>,
    pub reason: String,
}

fn sets_code(gate: &SessionGate) -> bool {
    gate.gate.exit || gate.refusal.is_some()
}

impl Exit {
    /// When both we and the host call it a success, any other code is the host's own failure, and stands.
    pub fn of(report: &Report, gate: &SessionGate, language: Language) -> Option<Self> {
        let is_bad = report.exit_code() != 0 || report.outcome.status != Status::Success;
        let code = (is_bad && sets_code(gate)).then(|| report.exit_code());
        let is_worth_saying = gate.gate.asks_anything() && report.verdict.status != VerdictStatus::Pass;
        let status = audit::status_word(report.verdict.status, language);
        (code.is_some() || is_worth_saying)
            .then(|| Self { code, reason: format!("{status}: {}", audit::reason(report, language)) })
    }

    /// For a run that ended before its first turn, and has no report.
    pub fn before_work(signalled: bool, gate: &SessionGate, options: &Options) -> Option<Self> {
        let language = options.locale.language(None);
        let (code, status, reason) = if signalled {
            // As in `check`, an exit code that was set to 0 lets no run pass.
            let code = if options.exit.aborted == 0 { CANNOT_TELL } else { options.exit.aborted };
            (code, VerdictStatus::Fail, say!(language, "the run was aborted before it began", "运行在开始前被中止"))
        } else {
            (
                CANNOT_TELL,
                VerdictStatus::Unknown,
                say!(language, "dsh ended before the run began", "dsh 在运行开始前已退出"),
            )
        };
        sets_code(gate)
            .then(|| Self { code: Some(code), reason: format!("{}: {reason}", audit::status_word(status, language)) })
    }
}
