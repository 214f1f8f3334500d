//! What the agent under review may not do to its own review.

use super::{JunitCases, OptionError, Options, PathsMode, Trim};

const LOOSENS: &str = "it would loosen redaction; the operator can allow that with tools.allow_loosening";
const MOVES: &str =
    "it would move, rename or turn off an output; the operator can allow that with tools.allow_loosening";
const HIDES: &str = "it would leave more out of the report; the operator can allow that with tools.allow_loosening";
const RECODES: &str = "it would change an exit code; the operator can allow that with tools.allow_loosening";

/// A limit as a number that can be compared, since 0 stands for none.
fn reach(limit: usize) -> usize {
    if limit == 0 { usize::MAX } else { limit }
}

pub fn refuse_loosening(old: &Options, new: &Options, serves_web: bool) -> Result<(), OptionError> {
    let (output, redact) = (&new.output, &new.redact);
    let turned_off = |was: bool, is: bool| was && !is;
    let changes = [
        ("output.enabled", MOVES, turned_off(old.output.enabled.is_on(serves_web), output.enabled.is_on(serves_web))),
        ("output.dir", MOVES, old.output.dir != output.dir),
        ("output.json", MOVES, turned_off(old.output.json, output.json)),
        ("output.junit", MOVES, turned_off(old.output.junit, output.junit)),
        ("output.ndjson", MOVES, turned_off(old.output.ndjson, output.ndjson)),
        ("output.html", MOVES, turned_off(old.output.html, output.html)),
        ("output.html_file", MOVES, old.output.html_file != output.html_file),
        ("output.json_file", MOVES, old.output.json_file != output.json_file),
        ("output.junit_file", MOVES, old.output.junit_file != output.junit_file),
        ("output.ndjson_file", MOVES, old.output.ndjson_file != output.ndjson_file),
        ("output.write_empty", MOVES, turned_off(old.output.write_empty, output.write_empty)),
        (
            "output.junit_cases",
            HIDES,
            old.output.junit_cases == JunitCases::All && output.junit_cases != JunitCases::All,
        ),
        ("redact.text_length", LOOSENS, reach(redact.text_length) > reach(old.redact.text_length)),
        ("redact.arg_length", LOOSENS, reach(redact.arg_length) > reach(old.redact.arg_length)),
        ("redact.args", LOOSENS, redact.args < old.redact.args),
        ("redact.paths", LOOSENS, old.redact.paths == PathsMode::Relative && redact.paths == PathsMode::Absolute),
        ("redact.secrets", LOOSENS, turned_off(old.redact.secrets, redact.secrets)),
        (
            "redact.secret_patterns",
            LOOSENS,
            old.redact.secret_patterns.iter().any(|kept| !redact.secret_patterns.contains(kept)),
        ),
        ("artifacts.collect", HIDES, turned_off(old.artifacts.collect, new.artifacts.collect)),
        ("artifacts.max_entries", HIDES, new.artifacts.max_entries < old.artifacts.max_entries),
        ("events.max_events", HIDES, reach(new.events.max_events) < reach(old.events.max_events)),
        ("events.trim", HIDES, old.events.trim == Trim::Balanced && new.events.trim == Trim::Head),
        ("events.include_log_only", HIDES, turned_off(old.events.include_log_only, new.events.include_log_only)),
        ("exit.success", RECODES, old.exit.success != new.exit.success),
        ("exit.error", RECODES, old.exit.error != new.exit.error),
        ("exit.timeout", RECODES, old.exit.timeout != new.exit.timeout),
        ("exit.blocked", RECODES, old.exit.blocked != new.exit.blocked),
        ("exit.empty", RECODES, old.exit.empty != new.exit.empty),
        ("exit.aborted", RECODES, old.exit.aborted != new.exit.aborted),
        ("exit.interrupted", RECODES, old.exit.interrupted != new.exit.interrupted),
    ];
    match changes.into_iter().find(|(_, _, changed)| *changed) {
        Some((key, reason, _)) => Err(OptionError::Refused { key: key.into(), reason }),
        None => Ok(()),
    }
}
