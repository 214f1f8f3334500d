//! What switches a test off, and whether it does so always.

use super::file::Version;
use super::language::Language;
use super::lines::Rows;
use super::matching::{Placed, without};
use super::tokens::{self, Kind, Token};

fn tokens_on<'v, 'a>(version: &'v Version<'a>, rows: &Rows) -> &'v [Token<'a>] {
    let tokens = &version.syntax.tokens;
    let start = tokens.partition_point(|token| token.row < rows.start);
    &tokens[start..start + tokens[start..].partition_point(|token| token.row < rows.end)]
}

/// `skipif(True)` and `if (true)` have no real condition.
fn is_conditional(skip: &[Token], language: &Language) -> bool {
    let condition = skip.iter().skip_while(|token| !token.is("( if")).find(|token| !token.is("( if"));
    let is_fixed = condition.is_some_and(|first| matches!(first.kind, Kind::Constant | Kind::Number));
    language.tests.skip_conditions.matches(&tokens::plain(skip)) && !is_fixed
}

impl Placed<'_, '_> {
    /// Of a test as it is now.
    pub fn skips_on_condition(self) -> bool {
        let Some(language) = self.file.language else { return false };
        let mut skips = self.test.skips.iter().map(|rows| tokens_on(&self.file.after, rows));
        !self.test.skips.is_empty() && skips.all(|skip| is_conditional(skip, language))
    }
}

/// A skip that is new, or whose condition is wider: `skipif(on_windows)` may become `skip`. Its reason may change freely.
pub fn new_skip(old: Placed, new: Placed) -> Option<Rows> {
    let language = new.file.language?;
    let keyed = |version: &Version, rows: &Rows| {
        let first_line = tokens_on(version, &(rows.start..rows.end.min(rows.start + 1)));
        let count = |signs| first_line.iter().filter(|token| token.is(signs)).count() as u64;
        // Another spelling of a condition has as many negations and alternatives.
        let key = match is_conditional(tokens_on(version, rows), language) {
            true => count("! not != !== skipUnless runIf") % 2 + 2 * count("|| or"),
            false => tokens::fingerprint(first_line.iter().filter(|token| token.kind == Kind::Word)) | 1 << 63,
        };
        (key, rows.clone())
    };
    let had = old.test.skips.iter().map(|rows| keyed(&old.file.before, rows));
    let has = new.test.skips.iter().map(|rows| keyed(&new.file.after, rows));
    without(has, had, |(key, _)| *key).pop().map(|(_, rows)| rows)
}
