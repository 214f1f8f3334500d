//! Which variable, field and flag names look like a secret's.

use crate::model::lists;

/// Every name of a secret has one of these in it.
pub const STEMS: [&str; 11] = ["secret", "token", "pass", "pw", "psw", "_jwt", "_pat", "key", "cred", "auth", "salt"];

const SECRET_ENDINGS: &str = "secret token password passwords passwd passphrase passcode apikey secretkey accesskey authkey credential credentials storepass keypass requirepass masterauth sshpass";
/// The words before `key` that make it a secret, in any case of letters.
const KEY_KINDS: &str = "api access secret private auth signing encryption license master account app subscription admin service preshared shared openai deepseek anthropic stripe";
/// The words before `KEY` that make it something to look up by.
const LOOKUP_KINDS: &str = "cache sort partition primary foreign public storage idempotency routing config";
/// The words before `pass` and `pw` that make them a password.
const LOGINS: &str = "db database mysql pg redis smtp mail email ftp proxy admin root user ssh become auth";
/// A name that ends so says where a secret is, or something about it.
const DESCRIPTIONS: &str =
    "file path dir url name length stdin policy type count limit ttl expiry size bytes ms seconds minutes hours days";

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Secrecy {
    No,
    /// `pass` and `pwd` are more often a test's result and a folder.
    Doubtful,
    /// `DEPLOY_KEY`, `USE_AUTH`, `TOKEN_PROD`
    Likely,
    Certain,
}

pub fn is_secret_name(name: &str) -> bool {
    secrecy(name) >= Secrecy::Likely
}

pub fn secrecy(name: &str) -> Secrecy {
    let words = words(name);
    let Some((last, before)) = words.split_last() else { return Secrecy::No };
    let follows = |kinds: &str| before.last().is_some_and(|word| lists(kinds, word));
    let is_qualified_variable = is_variable(name) && !before.is_empty();
    let is_key = |pair: &[String]| pair[1] == "key" && lists(KEY_KINDS, &pair[0]);
    let has_secret_inside = || before.iter().any(|word| lists(SECRET_ENDINGS, word)) || before.windows(2).any(is_key);
    match last.as_str() {
        "key" | "keys" if follows(KEY_KINDS) => Secrecy::Certain,
        "key" if follows(LOOKUP_KINDS) => Secrecy::No,
        "tokens" | "secrets" if follows(KEY_KINDS) => Secrecy::Likely,
        "pass" | "pwd" | "pw" if follows(LOGINS) || name == "Pwd" => Secrecy::Certain,
        "pass" | "pwd" | "pw" | "psw" | "pat" if is_qualified_variable => Secrecy::Certain,
        "pass" | "pwd" | "pw" if before.is_empty() && name != "PASS" => Secrecy::Doubtful,
        "key" | "auth" | "salt" | "jwt" | "creds" if is_qualified_variable => Secrecy::Likely,
        // GitLab's `CI_JOB_JWT_V2`
        "v" if is_qualified_variable && follows("jwt") => Secrecy::Likely,
        "auth" if matches!(name, "_auth" | "auth") => Secrecy::Likely,
        "base" | "data" if follows("key") => Secrecy::Likely,
        last if SECRET_ENDINGS.split(' ').any(|ending| last.ends_with(ending)) => Secrecy::Certain,
        last if is_variable(name) && !lists(DESCRIPTIONS, last) && has_secret_inside() => Secrecy::Likely,
        _ => Secrecy::No,
    }
}

/// Whether a word says which kind of key, token or password the next one is, as in `API key` and `db.pass`.
pub fn qualifies(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    lists(KEY_KINDS, &word) || lists(LOGINS, &word)
}

/// In capitals, as an environment variable or a constant is.
pub fn is_variable(name: &str) -> bool {
    !name.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// Splits `apiKey2`, `API_KEY` and `--api-key` alike.
fn words(name: &str) -> Vec<String> {
    let mut words = Vec::<String>::new();
    let mut previous = ' ';
    for letter in name.chars() {
        let is_hump = letter.is_ascii_uppercase() && previous.is_ascii_lowercase();
        match words.last_mut() {
            _ if !letter.is_ascii_alphabetic() => {}
            Some(word) if previous.is_ascii_alphabetic() && !is_hump => word.push(letter.to_ascii_lowercase()),
            _ => words.push(letter.to_ascii_lowercase().into()),
        }
        previous = letter;
    }
    words
}
