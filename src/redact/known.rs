//! The values of this process's secret-looking environment variables.

use std::sync::Arc;

use memchr::memmem;

use super::Span;
use super::names::{Secrecy, secrecy};

/// A shorter value would mask ordinary words.
const SHORTEST: usize = 6;
/// Words that add up to this are a passphrase.
const SHORTEST_PASSPHRASE: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct KnownSecrets(Arc<[String]>);

impl KnownSecrets {
    pub fn among(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        let secrets = variables.into_iter().filter(|(name, value)| is_secret(name, value));
        // Each line by itself, since a tool may number or indent the lines that it shows.
        let lines = secrets.flat_map(|(_, value)| value.lines().map(|line| line.trim().to_owned()).collect::<Vec<_>>());
        Self(lines.filter(|line| line.len() >= SHORTEST).collect())
    }

    pub(super) fn find(&self, text: &str, spans: &mut Vec<Span>) {
        for secret in self.0.iter() {
            spans.extend(memmem::find_iter(text.as_bytes(), secret).map(|start| start..start + secret.len()));
        }
    }
}

/// A few words or numbers, such as `master` or `release-12`.
fn is_ordinary(value: &str) -> bool {
    let is_word = |part: &str| part.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    let is_number = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    value.len() < SHORTEST_PASSPHRASE && value.split(['-', '_', '.', '/']).all(|part| is_word(part) || is_number(part))
}

/// The names of this process's variables that look like secrets.
pub fn secret_variables() -> Vec<String> {
    let variables =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    variables.filter(|(name, value)| is_secret(name, value)).map(|(name, _)| name).collect()
}

fn is_secret(name: &str, value: &str) -> bool {
    match secrecy(name) {
        Secrecy::Certain => true,
        Secrecy::Likely => !is_ordinary(value),
        Secrecy::Doubtful | Secrecy::No => false,
    }
}
