//! What the gate's settings make of the records. It works on a stored report too, as far as that shows its text.

use globset::GlobSet;

use super::ran::resolved;
use super::reach::{Reach, covers};
use super::{Changes, Check};
use crate::model::{ChangeKind, Failing, Scope};
use crate::options::{GateSettings, Globs};

pub fn apply(checks: &mut [Check], changes: Option<&mut Changes>, settings: &GateSettings, workspace: &str) {
    let known = settings.known_failures.matcher();
    for check in checks {
        let failing = check.failing_tests();
        let are_all_known =
            !failing.is_empty() && failing.iter().all(|failing| is_known(failing, &settings.known_failures, &known));
        let are_all_old = settings.allow_old_failures && check.detail.only_old_failures;
        check.detail.known = check.detail.names_all && check.detail.fresh && (are_all_known || are_all_old);
    }
    let protected = settings.protect.in_workspace(workspace);
    for file in changes.into_iter().flat_map(|changes| &mut changes.files) {
        let path = file.unredacted_path.as_deref().unwrap_or(&file.path);
        // What a test run leaves in an ignored `tests/tmp` is no change to the tests.
        let is_left_by_check = file.by_product && file.kind == ChangeKind::Added;
        file.protected = protected.has(path) && !is_left_by_check;
    }
}

/// A glob can name a test in full, without its class, suite or parameters, or by its file.
fn is_known(failing: &Failing, globs: &Globs, matcher: &GlobSet) -> bool {
    let mut names: Vec<String> = failing.file.iter().cloned().collect();
    if let Some(test) = &failing.test {
        let plain = test.split(['[', '/']).next().unwrap_or(test);
        let last =
            ["::", " > ", " › ", "#"].iter().filter_map(|separator| plain.rsplit_once(separator)).map(|(_, last)| last);
        names.extend([test.as_str(), plain].into_iter().chain(last).map(str::to_owned));
        names.extend(failing.file.iter().flat_map(|file| [format!("{file}::{test}"), format!("{file}::{plain}")]));
    }
    // Brackets in a test's name are meant as they stand.
    names.iter().any(|name| matcher.is_match(name) || globs.sources().any(|source| source == name))
}

impl Check {
    fn failing_tests(&self) -> Vec<Failing> {
        let text = |text: &Option<crate::redact::Redacted>| text.as_ref().map(ToString::to_string);
        match &self.detail.unredacted {
            Some((_, failing)) => failing.clone(),
            None => self
                .detail
                .failing
                .iter()
                .map(|stored| Failing { test: text(&stored.test), file: text(&stored.file) })
                .collect(),
        }
    }

    /// Whether it is the command that `wanted` stands for, and runs at least as much.
    pub fn is_as_wide_as(&self, wanted: &Scope) -> bool {
        let Some(own) = self.scope_of_runner(wanted) else { return false };
        let wanted = resolved(wanted, "");
        // A script of the same name in another folder is another script.
        (own.dir == wanted.dir || !wanted.selection.targets.is_empty()) && covers(own, &wanted) == Reach::BySpelling
    }

    /// Whether the command that `wanted` stands for runs all that this one does.
    pub fn is_part_of(&self, wanted: &Scope) -> bool {
        let wanted = resolved(wanted, "");
        self.scope_of_runner(&wanted)
            .is_some_and(|own| own.dir == wanted.dir && covers(&wanted, own) == Reach::BySpelling)
    }

    pub fn scope_of_runner(&self, wanted: &Scope) -> Option<&Scope> {
        let own = self.detail.unredacted.as_ref().map(|(scope, _)| scope).or(self.detail.scope.as_ref());
        own.filter(|own| own.runner == wanted.runner && !self.detail.outside)
    }

    /// It passed, or failed only in ways that are known.
    pub fn is_good(&self) -> bool {
        !self.detail.outside && (self.last_ok || self.detail.known)
    }
}
