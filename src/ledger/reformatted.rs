//! A formatter's complaint is over once it has rewritten those files: `cargo fmt --check` fails, and then `cargo fmt` runs.

use super::history::History;
use super::ran::Ran;
use super::{Calls, Moment};
use crate::model::{AttemptOutcome, CheckType, path};
use crate::runners::catalog;

struct Rewrite {
    moment: Moment,
    tool: Option<&'static str>,
    /// Resolved files or folders.
    paths: Vec<String>,
}

pub struct Rewrites(Vec<Rewrite>);

fn is_format_check(ran: &Ran) -> bool {
    let tool = ran.attempt.tool.and_then(|id| catalog().get(id));
    ran.attempt.check_type == CheckType::Lint && tool.is_some_and(|runner| runner.is_formatter())
}

impl Rewrites {
    pub fn of(calls: &Calls) -> Self {
        let mut all = Vec::new();
        for (index, (_, call)) in calls.iter().enumerate() {
            all.extend(call.shell.iter().flat_map(|facts| &facts.formatted).map(|formatted| Rewrite {
                moment: (index, formatted.position),
                tool: formatted.tool,
                paths: formatted.paths.iter().map(|file| path::resolve(&call.dir, file)).collect(),
            }));
        }
        Self(all)
    }

    /// Whether a check has only ever failed for its format, and every file at fault was formatted afterwards.
    pub fn have_mended(&self, history: &History) -> bool {
        let failure = &history.deciding;
        let mut failures = history.own_attempts().filter(|ran| ran.attempt.outcome.went_wrong());
        if !matches!(history.outcome, AttemptOutcome::Failed(_)) || !failures.all(|ran| is_format_check(ran)) {
            return false;
        }
        let later = self.0.iter().filter(|rewrite| {
            rewrite.moment > failure.moment && rewrite.tool.is_none_or(|tool| failure.attempt.tool == Some(tool))
        });
        let rewritten: Vec<_> = later.flat_map(|rewrite| &rewrite.paths).collect();
        at_fault(failure).iter().all(|file| rewritten.iter().any(|place| path::contains(place, file)))
    }
}

/// The files that it names, or else all that it was given.
fn at_fault(failure: &Ran) -> Vec<String> {
    let (results, scope) = (&failure.attempt.results, &failure.scope);
    let named: Option<Vec<_>> =
        results.failing.iter().map(|failing| Some(path::resolve(&scope.dir, failing.file.as_ref()?))).collect();
    match named {
        Some(files) if results.names_all => files,
        _ if scope.selection.targets.is_empty() => vec![scope.dir.clone()],
        _ => scope.selection.targets.clone(),
    }
}
