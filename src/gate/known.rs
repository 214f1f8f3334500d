//! `gate.known_failures`.

use globset::GlobSet;

use crate::model::Failing;
use crate::options::Globs;

pub struct KnownFailures<'a> {
    globs: &'a Globs,
    matcher: GlobSet,
}

impl<'a> KnownFailures<'a> {
    pub fn new(globs: &'a Globs) -> Self {
        Self { globs, matcher: globs.matcher() }
    }

    /// A glob can name a test in full, without its class, suite or parameters, or by its file.
    pub fn has(&self, failing: &Failing) -> bool {
        let mut names: Vec<String> = failing.file.iter().cloned().collect();
        if let Some(test) = &failing.test {
            let plain = test.split(['[', '/']).next().unwrap_or(test);
            let splits = ["::", " > ", " › ", "#"].iter().filter_map(|separator| plain.rsplit_once(separator));
            names.extend([test.as_str(), plain].into_iter().chain(splits.map(|(_, last)| last)).map(str::to_owned));
            names.extend(failing.file.iter().flat_map(|file| [format!("{file}::{test}"), format!("{file}::{plain}")]));
        }
        // Brackets in a test's name are meant as they stand.
        names.iter().any(|name| self.matcher.is_match(name) || self.globs.sources().any(|source| source == name))
    }
}
