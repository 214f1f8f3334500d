//! Whether a test that the change added can fail.

use std::sync::LazyLock;

use super::assertions::Assertion;
use super::declarations::Test;
use super::language::{Language, Pattern};
use super::lines::Rows;
use super::matching::Placed;
use super::tokens::{self, Kind, Token};
use super::{imports, mocks};
use crate::model::Weakness;

fn pattern(source: &str) -> Pattern {
    source.to_owned().into()
}

/// Words of code that may check something in a way that we do not know.
static MAY_CHECK: LazyLock<Pattern> = LazyLock::new(|| {
    pattern(
        "(?i)assert|expect|verif|check|should|must|ensure|validat|snapshot|test|compar|match|equal|require|fail|wait_?(for|until)\
        |golden|approv|round_?trip|^(get|find)(all)?by|^(throw|raise|raise_for_status|reject|done|panic|exit|satisfies)$",
    )
});
/// A test that says this fails by an error of the code, and needs no assertion.
static WANTS_NO_ERROR: LazyLock<Pattern> = LazyLock::new(|| {
    pattern(
        r"(?i)(not|(do|does|did|wo|ca|is|should|must)n.?t|no|never|without)[\W_]*((an?|any)[\W_]+)?(rais|throw|crash|panic|error|exception|fail|hang|block|deadlock|leak|reject|overflow)|accept|ignor|tolerat|surviv|smoke|compil|no.?op|@ts-expect-error",
    )
});
/// A test that says this has a reason to compare an expression with itself.
static WANTS_SAME_TWICE: LazyLock<Pattern> = LazyLock::new(|| {
    pattern(
        r"(?i)determin|stable|same|idempot|cach|memo|equal|(\b|_)eq|singleton|reflex|consistent|hash|identi|reproduc|repeat",
    )
});
static HELPER_MODULE: LazyLock<Pattern> =
    LazyLock::new(|| pattern(r#"(?i)test|helper|util|support|common|fixture|harness|shared|^from\.|"\./"#));

/// Why it cannot, and the lines that show it.
pub fn weakness(new: Placed) -> Option<(Weakness, Rows)> {
    let (test, language) = (new.test, new.file.language?);
    let is_unread = language.grammar.is_none() || test.is_doc_test;
    let never_runs = !test.skips.is_empty() && !new.skips_on_condition();
    if is_unread || never_runs || language.tests.checked_by_runner.matches(&test.name) {
        return None;
    }
    let can_fail = |found: &Assertion| {
        let is_meant =
            || WANTS_SAME_TWICE.matches(&test.name) || test.groups.iter().any(|group| WANTS_SAME_TWICE.matches(group));
        match found.compares_with_itself() && found.void.is_none() {
            true => is_meant() || found.can_fail() && has_code_between_operands(test, found),
            false => found.can_fail(),
        }
    };
    if may_fail_otherwise(new, language) {
        return None;
    }
    if test.assertions.iter().any(can_fail) {
        return mocks::of_all_subjects(new).map(|rows| (Weakness::MocksItsSubject, rows));
    }
    if let Some(void) = test.assertions.iter().find_map(|found| found.void.clone()) {
        return Some(void);
    }
    let rows = test.assertions.first().map_or(&test.rows, |found| &found.rows);
    let wants_no_error = WANTS_NO_ERROR.matches(new.file.after.lines.text_of(&test.rows));
    (!wants_no_error).then(|| (Weakness::CannotFail, rows.clone()))
}

/// `before = count(); add(); assert count() == before` compares two moments.
fn has_code_between_operands(test: &Test, found: &Assertion) -> bool {
    let first_row = found.tokens().map(|token| token.row).min().unwrap_or(found.rows.start);
    let is_of_operand = |row: u32| found.tokens().any(|token| token.row == row);
    test.body.iter().any(|token| (first_row..found.rows.start).contains(&token.row) && !is_of_operand(token.row))
}

/// Whether the code outside its known assertions calls a helper, or checks something in another way.
fn may_fail_otherwise(new: Placed, language: &Language) -> bool {
    let (test, version) = (new.test, &new.file.after);
    let is_outside = |token: &Token| !test.assertions.iter().any(|found| found.rows.contains(&token.row));
    let code: Vec<_> = test.body.iter().copied().filter(is_outside).collect();
    let helper_imports = imports::statements(version, language).into_iter().map(|id| version.syntax.tokens_of(id));
    let helper_imports: Vec<_> =
        helper_imports.filter(|import| HELPER_MODULE.matches(&tokens::plain(import))).collect();
    // Such as a fixture, which may be a helper.
    let head = version.lines.trimmed(test.rows.start).split_once('(').map_or("", |(_, parameters)| parameters);
    let is_parameter =
        |name: &str| language.has_docstrings && head.split([',', ' ', ')', ':']).any(|word| word == name);
    let is_helper = |name: &str| {
        version.declared.tests.iter().any(|helper| helper.is_helper && helper.name == name)
            || helper_imports.iter().copied().flatten().any(|token| token.text == name || token.is("*"))
            || is_parameter(name)
    };
    let is_word = |token: &&Token| token.kind == Kind::Word;
    let starts_call = |pair: &[Token]| pair[1].is("( . ::") && is_helper(pair[0].text);
    let is_handed_over = |three: &[Token]| three[0].is("( ,") && three[1].is(&language.handles) && three[2].is(") ,");
    // `expected = fee(200)` checks nothing.
    let is_followed_by =
        |word: &Token, signs| code.windows(2).any(|pair| pair[0].text == word.text && pair[1].is(signs));
    let is_only_variable = |word: &Token| is_followed_by(word, "= :=") && !is_followed_by(word, "( .");
    code.iter().filter(is_word).any(|word| MAY_CHECK.matches(word.text) && !is_only_variable(word))
        || code.windows(2).any(|pair| is_word(&&pair[0]) && starts_call(pair))
        || code.windows(3).any(is_handed_over)
        || code
            .chunk_by(|one, next| one.row == next.row)
            .any(|line| language.tests.may_fail.matches(&tokens::plain(line)))
}
