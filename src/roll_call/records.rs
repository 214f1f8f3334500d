//! Reads what the scripts in `runners/` write: a file for each call of a runner, and a line for each fact.
//!
//! A line has up to five fields, with tabs between them: its kind, a suite, a name, an id and a message. The byte 0x1F
//! stands for a line break. The kinds are:
//!
//! - `began`, which makes the file count, and `ended`. A runner that began and did not end has crashed.
//! - `passed`, `failed` and `skipped`. A later line with the same suite, name and id is another try, and replaces the
//!   earlier. Tests with one name are numbered in the order of their ids, or of their lines where they have none.
//! - `not_loaded`, with a suite, and `stopped_early`.

use foldhash::{HashMap, HashMapExt};

use super::rows::Rows;
use crate::model::TestResult;

struct Record<'a> {
    suite: &'a str,
    name: &'a str,
    id: &'a str,
    result: TestResult,
    message: &'a str,
}

/// Whether a runner began.
pub fn read(text: &str, rows: &mut Rows) -> bool {
    let (mut has_begun, mut has_ended) = (false, false);
    let mut records = Vec::new();
    let mut places = HashMap::new();
    // A line with no end was cut short by a crash.
    for line in text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')) {
        let mut fields = line.splitn(5, '\t');
        let [kind, suite, name, id, message] = std::array::from_fn(|_| fields.next().unwrap_or_default());
        let result = match kind {
            "passed" => TestResult::Passed,
            "failed" => TestResult::Failed,
            "skipped" => TestResult::Skipped,
            other => {
                has_begun |= other == "began";
                has_ended |= other == "ended";
                rows.stopped_early |= other == "stopped_early";
                if other == "not_loaded" {
                    rows.add_not_loaded(suite);
                }
                continue;
            }
        };
        let record = Record { suite, name, id, result, message };
        let place =
            if id.is_empty() { records.len() } else { *places.entry((suite, name, id)).or_insert(records.len()) };
        match records.get_mut(place) {
            Some(earlier_try) => *earlier_try = record,
            None => records.push(record),
        }
    }
    records.sort_by_key(|record| (record.suite, record.id));
    for record in records {
        rows.add(record.suite, record.name, record.result, &record.message.replace('\x1f', "\n"));
    }
    rows.stopped_early |= has_begun && !has_ended;
    has_begun
}
