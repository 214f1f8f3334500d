//! The parts of a test's name, as runners print it: `Cart > adds`, `test_fee[200]`, `TestFee/zero`, `fee of 200`.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::source_files::{is_likely_output, is_source};
use crate::model::{Failing, path};

const GROUP_SEPARATORS: [&str; 3] = ["::", " > ", " › "];

/// Without its parameters or its subtest. A `/` in a sentence is a part of that sentence.
pub fn without_case(name: &str) -> &str {
    let plain = name.split(['[', '(']).next().filter(|plain| !plain.trim().is_empty()).unwrap_or(name).trim_end();
    match plain.split_once('/') {
        Some((parent, _)) if !parent.is_empty() && !parent.contains(' ') => parent,
        _ => plain,
    }
}

/// Without the groups around it.
pub fn without_groups(name: &str) -> &str {
    GROUP_SEPARATORS.iter().fold(name, |name, separator| name.rsplit(separator).next().unwrap_or(name))
}

pub fn groups_of(name: &str) -> &str {
    &name[..name.len() - without_groups(name).len()]
}

/// Whether one loop or table could have made both.
pub fn are_cases_of_one_table(one: &str, other: &str) -> bool {
    if without_case(one) == without_case(other) {
        return true;
    }
    let (one_own, other_own) = (without_groups(one), without_groups(other));
    let have_same_groups = groups_of(one) == groups_of(other);
    let (one_words, other_words): (Vec<_>, Vec<_>) = (one_own.split(' ').collect(), other_own.split(' ').collect());
    let is_value = |word: &str| word.contains(|letter: char| !letter.is_lowercase());
    let differing: Vec<_> = one_words.iter().zip(&other_words).filter(|(one, other)| one != other).collect();
    let differ_by_values =
        differing.len() == 1 || differing.iter().all(|(one, other)| is_value(one) && is_value(other));
    have_same_groups && one_words.len() == other_words.len() && differing.len() < one_words.len() && differ_by_values
}

/// Whether the declared name at this place in a printed one is all of that test's own name, and no part of a longer one.
pub fn stands_alone(printed: &str, start: usize, end: usize) -> bool {
    let is_in_word = |letter: Option<char>| letter.is_some_and(|letter| letter.is_alphanumeric() || letter == '_');
    let (before, after) = (&printed[..start], &printed[end..]);
    let goes_on = is_in_word(after.chars().next()) || after.starts_with(' ') && is_in_word(after.chars().nth(1));
    let is_a_parameter = before.matches('[').count() > before.matches(']').count();
    !is_in_word(before.chars().next_back()) && !goes_on && !is_a_parameter
}

/// The printed names that `fee of %i`, `fee of $amount` or `fee of ${amount}` makes. `None` if the name is no template.
pub fn names_from_template(name: &str) -> Option<Regex> {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"%[sdifjop#$]|\$\{[^}]*\}|\$[A-Za-z_][A-Za-z0-9_.]*").expect("the pattern is tested")
    });
    let parts: Vec<_> = PLACEHOLDER.split(name).map(regex::escape).collect();
    let says_enough = parts.len() > 1 && parts.iter().any(|part| part.contains(char::is_alphabetic));
    Regex::new(&format!("{}$", Some(parts).filter(|_| says_enough)?.join(".*"))).ok()
}

/// Whether the suite is this file, or what a compiler made of it, as `dist/fee.test.js` is of `test/fee.test.ts`.
/// Folders do not count: a compiler may start from any, and to miss a test's source is to miss what was done to it.
pub fn is_suite_of(suite: &str, file: &str) -> bool {
    let [built, source] = [suite, file].map(|path| path::file_name(path).rsplit_once('.').unwrap_or_default());
    let is_built = || built.1 != source.1 || is_likely_output(suite) && !is_likely_output(file);
    suite == file || built.0 == source.0 && is_source(suite) && is_source(file) && is_built()
}

/// Whether a failure that a runner printed is of the test that was declared under this name.
pub fn is_failure_of(failing: &Failing, name: &str) -> bool {
    let printed = failing.test.as_deref().unwrap_or_default();
    !name.is_empty() && printed.match_indices(name).any(|(start, _)| stands_alone(printed, start, start + name.len()))
}

#[cfg(test)]
#[test]
fn a_template_and_a_build_are_known_by_what_they_become() {
    let makes = |template, name| names_from_template(template).is_some_and(|names| names.is_match(name));
    assert!(makes("fee(%i) = %i", "Cart › fee(10) = 1") && makes("of $amount is ${want}", "of 10 is 1"));
    assert!(!makes("fee of %i is free", "fee of 10 is 1") && !makes("%s", "fee") && !makes("fee", "fee"));
    assert!(is_suite_of("dist/test/fee.test.js", "test/fee.test.ts") && is_suite_of("build/a.test.js", "a.test.js"));
    assert!(is_suite_of("compiled/test/fee.test.js", "ts/test/fee.test.ts"));
    assert!(!is_suite_of("web/fee.test.js", "api/fee.test.js"));
}

#[cfg(test)]
#[test]
fn cases_are_told_from_other_tests() {
    for (one, other) in [
        ("test_fee[200]", "test_fee[0]"),
        ("TestFee/zero", "TestFee/a_big_one"),
        ("fee of 200", "fee of -50"),
        ("Sum > adds 1 and 2", "Sum > adds 3 and 4"),
    ] {
        assert!(are_cases_of_one_table(one, other), "{one}");
    }
    for (one, other) in [
        ("test_fee", "test_label"),
        ("a fee is a tenth", "no fee on a refund"),
        ("Sum > adds 1", "Product > adds 2"),
        ("reads a/b quickly", "reads a/c"),
    ] {
        assert!(!are_cases_of_one_table(one, other), "{one}");
    }
}
