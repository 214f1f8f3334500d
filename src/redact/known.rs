//! Secrets whose values are known: those in this process's environment, in the workspace's `.env` files, and in failing tests.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use memchr::memmem;
use parking_lot::RwLock;
use percent_encoding::percent_decode_str;

use super::names::{Secrecy, secrecy};
use super::pattern::Pattern;
use super::values::is_placeholder;
use super::{Span, env_files, named, shapes, sources};
use crate::model::lists;

/// A shorter value would mask ordinary words.
const SHORTEST: usize = 6;
/// Words that add up to this are a passphrase.
const SHORTEST_PASSPHRASE: usize = 16;
/// What a developer's database is given, and a report about it is full of.
const STOCK_PASSWORDS: &str =
    "password postgres secret changeme example testing development mysql mariadb mongodb rabbitmq minioadmin";
/// `Server=db;Password=…`, and libpq's `host=db password=…`
static CONNECTION_PASSWORD: Pattern =
    Pattern::new(r#"(?i)\w=[^;]*[; ] ?(?:password|pwd|accountkey|sharedaccesskey)=["']?([^;\s"']+)"#);

#[derive(Clone, Debug, Default)]
pub struct KnownSecrets {
    of_variables: Arc<[String]>,
    /// Every clone shares these, so that each redactor of a run has them at once.
    of_tests: Arc<RwLock<BTreeSet<String>>>,
}

impl KnownSecrets {
    pub fn among(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        Self::default().with(variables)
    }

    pub fn with_env_files_in(&self, workspace: &Path) -> Self {
        let is_real = |(_, value): &(String, String)| !is_placeholder(value) && !is_stock_password(value);
        self.with(env_files::variables(workspace).into_iter().filter(is_real))
    }

    /// For what one of our runs printed in `folder`, before any of it is kept.
    pub fn learn_from_tests(&self, output: &str, folder: &Path) {
        let found = sources::secrets_behind(output, folder);
        self.of_tests.write().extend(found);
    }

    pub fn has_same_variables(&self, other: &Self) -> bool {
        self.of_variables == other.of_variables
    }

    fn with(&self, variables: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut secrets = self.of_variables.to_vec();
        for (name, value) in variables {
            if has_secret_name(&name, &value) {
                // Each line by itself, since a tool may number or indent the lines that it shows.
                secrets.extend(value.lines().map(|line| line.trim().to_owned()));
            }
            for part in secrets_inside(&name, &value).into_iter().filter(|part| !is_stock_password(part)) {
                secrets.extend([part.to_owned(), percent_decode_str(part).decode_utf8_lossy().into_owned()]);
            }
        }
        secrets.retain(|secret| secret.len() >= SHORTEST);
        secrets.sort();
        secrets.dedup();
        Self { of_variables: secrets.into(), of_tests: self.of_tests.clone() }
    }

    pub(super) fn find(&self, text: &str, spans: &mut Vec<Span>) {
        for secret in self.of_variables.iter().chain(self.of_tests.read().iter()) {
            spans.extend(memmem::find_iter(text.as_bytes(), secret).map(|start| start..start + secret.len()));
        }
    }
}

/// This process's variables, but for those that are not text.
pub fn environment() -> impl Iterator<Item = (String, String)> {
    std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
}

/// The names of this process's variables that look like secrets, or hold one.
pub fn secret_variables() -> Vec<String> {
    secret_names(environment())
}

pub(super) fn secret_names(variables: impl Iterator<Item = (String, String)>) -> Vec<String> {
    let secrets =
        variables.filter(|(name, value)| has_secret_name(name, value) || !secrets_inside(name, value).is_empty());
    let mut names: Vec<_> = secrets.map(|(name, _)| name).collect();
    // Git refuses to start if one of the settings that this counts is missing.
    if names.iter().any(|name| name.starts_with("GIT_CONFIG_")) {
        names.push("GIT_CONFIG_COUNT".into());
    }
    names.sort();
    names
}

fn has_secret_name(name: &str, value: &str) -> bool {
    if describes_package(name) || value.is_empty() || lists("true false 0 1", value) {
        return false;
    }
    let capitals = name.to_ascii_uppercase();
    let letters = capitals.replace('_', "");
    let is_connection_string = letters.contains("CONNECTIONSTRING") || letters.contains("CONNSTR");
    // In capitals, npm's `npm_config__auth` is a variable like any other.
    let either = [secrecy(name), secrecy(&capitals)];
    either.contains(&Secrecy::Certain)
        || (either.contains(&Secrecy::Likely) || is_connection_string) && !is_ordinary(value)
}

/// The password in a URL or a connection string, and a value that is a key by its shape.
fn secrets_inside<'v>(name: &str, value: &'v str) -> Vec<&'v str> {
    if describes_package(name) {
        return Vec::new();
    }
    let mut spans = Vec::new();
    shapes::find(value, &mut spans);
    if value.contains("://") && !value.contains('\n') {
        named::find(value, &mut spans);
    } else {
        // A folder on the `PATH` may be called `sk-learnproject`.
        spans.retain(|span| span.start == 0 || value.contains("@tcp("));
    }
    spans.extend(CONNECTION_PASSWORD.groups(value));
    spans.into_iter().filter_map(|span| value.get(span)).collect()
}

/// npm and yarn hand a script its `package.json`, as in `npm_package_dependencies_jsonwebtoken`.
fn describes_package(name: &str) -> bool {
    name.starts_with("npm_package_") || name.starts_with("npm_lifecycle_")
}

fn is_stock_password(value: &str) -> bool {
    lists(STOCK_PASSWORDS, &value.to_ascii_lowercase())
}

/// A few words or numbers, such as `master` or `release-12`.
fn is_ordinary(value: &str) -> bool {
    let is_word = |part: &str| part.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    let is_number = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    value.len() < SHORTEST_PASSPHRASE && value.split(['-', '_', '.', '/']).all(|part| is_word(part) || is_number(part))
}
