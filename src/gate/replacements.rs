//! A test whose original fails is not hidden if a new test asks the same question, and the old code fails that one.

use super::fate::{Edit, Fate};
use super::names::{are_cases_of_one_table, without_case};
use super::results::Seen;
use super::rows::Row;
use crate::model::TestChangeKind;

/// Past this many, a change is no replacement of single tests.
const MAX_COMPARED: usize = 500;

pub fn mark(rows: &mut [Row]) {
    let shows_change = |row: &&Row| row.is_new && row.evidence.end.passes() && row.without_change == Seen::Failed;
    let candidates: Vec<Row> = rows.iter().filter(shows_change).take(MAX_COMPARED).copied().collect();
    let is_gone =
        |row: &&mut Row| row.evidence.end == Seen::Absent && matches!(row.fate, Fate::Hidden | Fate::BehaviourChanged);
    for row in rows.iter_mut().filter(is_gone).take(MAX_COMPARED) {
        if candidates.iter().any(|new| replaces(new, row)) {
            (row.is_replaced, row.evidence.end, row.evidence.edit) = (true, Seen::Passed, Edit::NewExpectation);
            row.fate = row.evidence.fate();
        }
    }
}

fn replaces(new: &Row, old: &Row) -> bool {
    let case_of = |name: &'_ str| name[without_case(name).len()..].to_owned();
    match old.edited {
        Some(removed) if removed.test.kind == TestChangeKind::Removed => new.edited.is_some_and(|added| {
            std::ptr::eq(added.file, removed.file) && removed.test.replaced_at.contains(&added.test.line)
        }),
        // `test_valid[al]` becomes `test_invalid[al]`, or "accepts al" becomes "rejects al".
        _ if old.key.0 != new.key.0
            || new.edited.is_some_and(|edited| edited.is_added() && case_of(new.key.1).is_empty()) =>
        {
            false
        }
        _ if case_of(old.key.1).is_empty() => are_cases_of_one_table(old.key.1, new.key.1),
        _ => case_of(old.key.1) == case_of(new.key.1),
    }
}
