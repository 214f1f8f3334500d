//! Secrets that nothing marks, guessed from how random they look.

use super::Span;

/// Long hex, of which a prefix stays so that a commit can be told, and runs that look random.
pub fn find(text: &str, spans: &mut Vec<Span>) {
    const SHORTEST: usize = 32;
    const HEX_PREFIX: usize = 8;
    const HARMLESS_PREFIXES: [&str; 5] = ["call_", "toolu_", "msg_", "sha256-", "sha512-"];
    for run in runs(text.as_bytes(), SHORTEST, |byte| byte.is_ascii_alphanumeric() || b"+/_-".contains(&byte)) {
        let word = &text[run.clone()];
        if HARMLESS_PREFIXES.iter().any(|prefix| word.starts_with(prefix)) {
            continue;
        }
        if looks_random(word.as_bytes()) {
            spans.push(run);
            continue;
        }
        for part in runs(word.as_bytes(), SHORTEST, |byte| byte.is_ascii_alphanumeric()) {
            let (bytes, start, end) = (&word.as_bytes()[part.clone()], run.start + part.start, run.start + part.end);
            if bytes.iter().all(u8::is_ascii_hexdigit) && bytes.iter().any(u8::is_ascii_digit) {
                spans.push(start + HEX_PREFIX..end);
            } else if looks_random(bytes) || scatters_digits(bytes) {
                spans.push(start..end);
            }
        }
    }
}

fn runs(bytes: &[u8], shortest: usize, belongs: impl Fn(u8) -> bool) -> impl Iterator<Item = Span> {
    let mut start = 0;
    bytes.split(move |byte| !belongs(*byte)).filter_map(move |run| {
        let span = start..start + run.len();
        start = span.end + 1;
        (run.len() >= shortest).then_some(span)
    })
}

/// A random word in one case of letters has digits all over it; a name has them in one or two places.
fn scatters_digits(word: &[u8]) -> bool {
    word.windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count() >= 6
}

/// Random base64 changes between digits, capitals and small letters at six places in ten; names and paths at three.
fn looks_random(word: &[u8]) -> bool {
    let share = |test: fn(&u8) -> bool| word.iter().filter(|byte| test(byte)).count() * 100 / word.len();
    let class = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let changes = word.windows(2).filter(|pair| class(pair[0]) != class(pair[1])).count();
    changes * 100 / word.len() >= 42
        && word.iter().any(u8::is_ascii_digit)
        && share(u8::is_ascii_uppercase) >= 20
        && share(u8::is_ascii_lowercase) >= 20
        && share(u8::is_ascii_alphanumeric) >= 90
}
