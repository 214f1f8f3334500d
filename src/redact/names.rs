//! Which variable, field and flag names look like a secret's.

use crate::model::lists;

const SECRET_ENDINGS: [&str; 9] =
    ["secret", "token", "password", "passwd", "passphrase", "apikey", "secretkey", "credential", "credentials"];
/// The words before `key` that make it a secret, in any case of letters.
const KEY_KINDS: &str = "api access secret private auth signing encryption license master account app subscription admin service openai deepseek anthropic stripe";
/// The same for `pass` and `pw`.
const LOGINS: &str = "db database mysql pg redis smtp mail email ftp proxy admin root user";
/// A name that ends so says where a secret is, or something about it.
const DESCRIPTIONS: [&str; 13] =
    ["file", "path", "dir", "url", "name", "length", "stdin", "policy", "type", "count", "limit", "ttl", "expiry"];

pub fn is_secret_name(name: &str) -> bool {
    let words = words(name);
    let is_variable = !name.bytes().any(|byte| byte.is_ascii_lowercase());
    let Some((last, before)) = words.split_last() else { return false };
    let follows = |kinds: &str| before.last().is_some_and(|word| lists(kinds, word));
    let qualified_variable = is_variable && !before.is_empty();
    match last.as_str() {
        "key" => qualified_variable || follows(KEY_KINDS),
        "keys" => is_variable && follows(KEY_KINDS),
        "pass" | "pwd" | "pw" => qualified_variable || follows(LOGINS) || name == "Pwd",
        "pat" => qualified_variable,
        "auth" => qualified_variable || matches!(name, "_auth" | "auth"),
        "base" => name.to_ascii_lowercase().ends_with("secret_key_base"),
        last if SECRET_ENDINGS.iter().any(|ending| last.ends_with(ending)) => true,
        // `TOKEN_PROD`, `API_KEY_BACKUP`
        last => {
            let is_key = |pair: &[String]| pair[1] == "key" && lists(KEY_KINDS, &pair[0]);
            is_variable
                && !DESCRIPTIONS.contains(&last)
                && (before.iter().any(|word| SECRET_ENDINGS.contains(&word.as_str())) || before.windows(2).any(is_key))
        }
    }
}

/// Splits `apiKey2`, `API_KEY` and `--api-key` alike.
fn words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut previous = ' ';
    for letter in name.chars() {
        if !letter.is_ascii_alphabetic() || letter.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_ascii_alphabetic()) {
            word.push(letter.to_ascii_lowercase());
        }
        previous = letter;
    }
    words.retain(|word| !word.is_empty());
    words
}
