//! Tells a secret from what else stands after its name: a reference, code or prose.

use super::names::is_variable;
use crate::model::lists;

/// Literals, types and states.
const KEYWORDS: &str = "true false null none nil undefined string str number boolean bool int bytes any unknown await new yes no required optional set unset missing ok passed failed skipped read write description type value return continue";
/// The objects that code reads a setting from.
const RECEIVERS: &str = "this self process os env config cfg conf settings options opts args params props req request body data input user form ctx var local secrets";
/// The words that a sentence about a password starts with.
const OPENERS: &str = "the a an this that your it is must should can if use not at same see field input invalid too cannot expected ensure please";

const SHORTEST_PASSWORD: usize = 6;
const SHORTEST_KEY: usize = 8;

/// A reference to a secret, or a mask, rather than the secret itself.
pub fn is_placeholder(value: &str) -> bool {
    let only = |text: &str, allowed: fn(char) -> bool| !text.is_empty() && text.chars().all(allowed);
    let is_reference = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '(']) || only(name, |letter| letter.is_ascii_uppercase() || "_;".contains(letter))
    });
    let is_version_range = value
        .strip_prefix(['^', '~'])
        .is_some_and(|version| only(version, |letter| letter.is_ascii_digit() || letter == '.'));
    let is_blanked = only(value, |letter| "*.…-—}\\".contains(letter));
    let is_slot = [('<', '>'), ('{', '}'), ('[', ']')].into_iter().any(|(open, close)| {
        let inside = value.trim_end_matches(',').strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
        inside.is_some_and(|name| name.chars().all(|letter| letter.is_ascii_alphabetic() || "_- ".contains(letter)))
    });
    // What follows an escaped line break is judged once the escape is undone.
    let starts_otherwise = [super::MASK, "{{", r"\n", r"\r"].iter().any(|start| value.starts_with(start));
    is_reference || is_version_range || is_blanked || is_slot || starts_otherwise
}

pub fn is_keyword(value: &str) -> bool {
    lists(KEYWORDS, &without_punctuation(value).to_ascii_lowercase())
}

/// `auth: oauth2`
pub fn is_login_method(name: &str, value: &str) -> bool {
    const METHODS: &str =
        "oauth oauth1 oauth2 oidc saml ldap jwt basic bearer digest ntlm kerberos mtls anonymous apikey auth0";
    name.to_ascii_lowercase().ends_with("auth") && lists(METHODS, &without_punctuation(value).to_ascii_lowercase())
}

/// Has digits or symbols among its letters, as no word, number or path has.
pub fn looks_made_up(value: &str) -> bool {
    let word = without_punctuation(value);
    word.len() >= SHORTEST_PASSWORD
        && word.contains(|letter: char| letter.is_ascii_alphabetic())
        && word.contains(|letter: char| letter.is_ascii_digit() || "!@#$%^+=".contains(letter))
        && !word.starts_with(['/', '.', '~', '(', '['])
        && !word.contains("://")
}

/// Whether a word that only its place ties to a name is a secret. Beside `token`, a plain word is a parser's.
pub fn stands_alone(name: &str, value: &str) -> bool {
    if value.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return value.len() >= SHORTEST_PASSWORD && !is_keyword(value) && !lists("token Token auth", name);
    }
    looks_made_up(value)
}

/// Tells `token = next()`, `password: string` and "unexpected token: if" from a setting.
/// `value` has no quotes, and `rest` is the text after it.
pub fn is_code_or_prose(name: &str, separator: &str, value: &str, rest: &str) -> bool {
    let word = without_punctuation(value);
    if is_keyword(word) || word == name {
        return true;
    }
    if separator == "=" {
        return false;
    }
    let head = word.split(['(', '[', '<']).next().unwrap_or_default();
    let is_in_list = value.ends_with([',', ';']);
    // `mypassword;` may be the password itself.
    let has_parts = head.contains('_') || head.bytes().skip(1).any(|byte| byte.is_ascii_uppercase());
    let passes_a_variable = is_in_list && has_parts && names_a_secret(head);
    let is_macro = word.starts_with("vec![");
    if is_sized_type(head) || is_macro || reads_a_setting(head) || passes_a_variable {
        return true;
    }
    if !head.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_.:&{".contains(&byte)) {
        return false;
    }
    let is_call = head.len() < word.len();
    let is_password = name.to_ascii_lowercase().contains("pass");
    let is_field = separator.contains(':') && !name.eq_ignore_ascii_case("token");
    let is_setting = is_variable(name) || is_password || is_field || name.contains(' ');
    if is_call || word.len() < 2 || !is_setting {
        return true;
    }
    let is_chosen_by_a_person = is_password || name.to_ascii_lowercase().contains("secret");
    if word.contains('.') {
        return is_in_list || value.ends_with(')') || !is_chosen_by_a_person;
    }
    let words_follow = rest.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    let may_be_secret = is_chosen_by_a_person || is_variable(name) || word.len() >= SHORTEST_KEY;
    words_follow && (!may_be_secret || lists(OPENERS, &word.to_ascii_lowercase()))
}

fn without_punctuation(value: &str) -> &str {
    value.trim_end_matches([',', ';', ':', ')', '}', '.'])
}

/// `Uint8Array`, `u64`
fn is_sized_type(word: &str) -> bool {
    lists("Uint8Array u8 u32 u64 i32 i64 int32 int64 uint32 uint64", word)
}

/// `config.db`, `creds.password`
fn reads_a_setting(path: &str) -> bool {
    let Some((receiver, fields)) = path.trim_end_matches('!').split_once('.') else { return false };
    let is_object = receiver.starts_with(|letter: char| letter.is_ascii_lowercase());
    is_object && fields.split('.').all(is_identifier) && (lists(RECEIVERS, receiver) || names_a_secret(fields))
}

/// `refreshToken`, `signing_key`: a variable that holds the secret.
fn names_a_secret(word: &str) -> bool {
    let lower = word.to_ascii_lowercase();
    word.split('.').all(is_identifier)
        && ["key", "token", "secret", "password", "jwt"].iter().any(|end| lower.ends_with(end))
}

fn is_identifier(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
}
