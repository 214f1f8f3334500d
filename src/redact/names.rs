//! Which variable, field and flag names look like a secret's.

const SECRET_ENDINGS: [&str; 9] =
    ["secret", "token", "password", "passwd", "passphrase", "apikey", "secretkey", "credential", "credentials"];
const KEY_KINDS: [&str; 12] = [
    "api",
    "access",
    "secret",
    "private",
    "auth",
    "signing",
    "encryption",
    "license",
    "master",
    "account",
    "app",
    "subscription",
];
/// A name that ends so says where a secret is, or something about it.
const DESCRIPTIONS: [&str; 13] =
    ["file", "path", "dir", "url", "name", "length", "stdin", "policy", "type", "count", "limit", "ttl", "expiry"];

pub fn is_secret_name(name: &str) -> bool {
    let words = words(name);
    let is_variable = !name.bytes().any(|byte| byte.is_ascii_lowercase());
    let Some((last, before)) = words.split_last() else { return false };
    match last.as_str() {
        "key" => before.last().is_some_and(|kind| is_variable || KEY_KINDS.contains(&kind.as_str())),
        "pass" | "pwd" | "auth" => {
            !before.is_empty() && is_variable || matches!(name, "_auth" | "auth" | "Pwd" | "db_pass" | "db_pwd")
        }
        "base" => name.to_ascii_lowercase().ends_with("secret_key_base"),
        last if SECRET_ENDINGS.iter().any(|ending| last.ends_with(ending)) => true,
        last => {
            is_variable
                && !DESCRIPTIONS.contains(&last)
                && before.iter().any(|word| SECRET_ENDINGS.contains(&word.as_str()))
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
