//! The new tests that may stand for a removed one. The table believes it only of one that the old code fails.

use std::collections::HashSet;

use super::declarations::Test;
use super::file::Version;
use super::matching::Placed;
use super::surroundings::Surroundings;
use super::tokens::{self, Token};

/// The lines of the new tests in its file that call what it called, with all of its inputs or in its place.
pub fn lines_of(old: Placed, surroundings: &Surroundings) -> Vec<u32> {
    let new_tests = surroundings.new_tests_in(old.file.path);
    if new_tests.is_empty() {
        return Vec::new();
    }
    let is_outside = |token: &Token| !old.test.assertions.iter().any(|found| found.rows.contains(&token.row));
    let preparation: Vec<_> = old.test.body.iter().copied().filter(is_outside).collect();
    let operands = old.test.assertions.iter().flat_map(|found| &found.operands);
    let of_changed_code = tokens::calls(&old.test.body).filter(|(name, _)| surroundings.had_function(name));
    let subjects: Vec<_> = operands.flat_map(|operand| tokens::calls(operand)).chain(of_changed_code).collect();
    let inputs = tokens::literals(subjects.iter().flat_map(|(_, given)| *given).chain(&preparation));
    // With no input to go by, a call that only sets the test up says too little.
    let prepared = tokens::calls(&preparation).filter(|_| !inputs.is_empty());
    let called: HashSet<_> = subjects.iter().copied().chain(prepared).map(|(name, _)| name).collect();
    let in_its_place = written_in_place_of(old);
    let may_replace = |test: &&&Test| {
        let calls = || tokens::calls(&test.body).map(|(name, _)| name);
        let has_same_input =
            calls().any(|name| called.contains(name)) && inputs.is_subset(&tokens::literals(test.body.iter()));
        let has_same_subject = calls().any(|name| subjects.iter().any(|(subject, _)| *subject == name));
        has_same_input || has_same_subject && in_its_place.contains(&test.rows.start)
    };
    new_tests.iter().filter(may_replace).map(|test| test.rows.start + 1).collect()
}

/// The first rows of the new tests between the same two lasting ones. None if more tests went there than came.
fn written_in_place_of(old: Placed) -> Vec<u32> {
    let (before, after) = (&old.file.before, &old.file.after);
    let (went, came) = (gaps(before, after), gaps(after, before));
    let Some((previous, _)) = went.iter().find(|(_, row)| *row == old.test.rows.start) else { return Vec::new() };
    let in_that_gap = |gaps: &[(Option<&str>, u32)]| -> Vec<_> {
        gaps.iter().filter(|(other, _)| other == previous).map(|(_, row)| *row).collect()
    };
    Some(in_that_gap(&came)).filter(|came| came.len() >= in_that_gap(&went).len()).unwrap_or_default()
}

/// The first row of each test that `other` lacks, with the name of the last test above it that `other` has too.
fn gaps<'v>(version: &'v Version, other: &Version) -> Vec<(Option<&'v str>, u32)> {
    let lasting: HashSet<_> = other.declared.tests.iter().map(|test| &test.name).collect();
    let (mut previous, mut gaps) = (None, Vec::new());
    for test in version.declared.tests.iter().filter(|test| !test.is_helper && !test.is_doc_test) {
        match lasting.contains(&test.name) {
            true => previous = Some(test.name.as_str()),
            false => gaps.push((previous, test.rows.start)),
        }
    }
    gaps
}
