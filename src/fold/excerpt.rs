//! The part of a command's output that is kept as evidence.

use crate::model::Attempt;
use crate::redact::Redactor;

const EXCERPT_BYTES: usize = 1500;
const FAILURE_BYTES: usize = 900;

/// The end of the output. Where that does not name a failing test, as after `jest --coverage`, the failure comes first.
pub fn excerpt(checks: &[Attempt], output: &str, redactor: &Redactor) -> String {
    let end = output.ceil_char_boundary(output.len().saturating_sub(EXCERPT_BYTES));
    let names = checks.iter().flat_map(|check| &check.results.failing).filter_map(|failing| failing.test.as_deref());
    let mentions: Vec<_> = names.take(20).filter_map(|name| output.rfind(last_part(name))).collect();
    let Some(first) = mentions.iter().min().filter(|_| mentions.iter().all(|at| *at < end)) else {
        return redactor.tail(output, EXCERPT_BYTES);
    };
    let line_start = |at: usize| output[..output.floor_char_boundary(at)].rfind('\n').map_or(0, |at| at + 1);
    let (start, stop) = (line_start(*first), line_start(first + FAILURE_BYTES));
    // It is cut at a line's end, so that no secret is cut in two.
    if stop <= *first || stop - start > EXCERPT_BYTES * 3 / 4 {
        return redactor.tail(output, EXCERPT_BYTES);
    }
    let failure = redactor.tail(&output[..stop], stop - start);
    format!("{failure}{}", redactor.tail(output, EXCERPT_BYTES - (stop - start)))
}

/// Runners print a test's suites on lines of their own.
fn last_part(name: &str) -> &str {
    ["::", " > ", " › "].iter().fold(name, |name, separator| name.rsplit(separator).next().unwrap_or(name))
}
