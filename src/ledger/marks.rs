//! What the gate's settings make of the records. It works on a stored report too, as far as that shows its text.

use super::ran::resolved;
use super::reach::{Reach, covers};
use crate::gate::KnownFailures;
use crate::model::{ChangeKind, Failing, Scope};
use crate::options::GateSettings;
use crate::records::{Changes, Check};

pub fn apply(checks: &mut [Check], changes: Option<&mut Changes>, settings: &GateSettings, workspace: &str) {
    mark_known(checks, settings);
    let protected = settings.protect.in_workspace(workspace);
    for file in changes.into_iter().flat_map(|changes| &mut changes.files) {
        let path = file.unredacted_path.as_deref().unwrap_or(&file.path);
        // What a test run leaves in an ignored `tests/tmp` is no change to the tests.
        let is_left_by_check = file.by_product && file.kind == ChangeKind::Added;
        file.protected = protected.has(path) && !is_left_by_check;
    }
}

pub fn mark_known(checks: &mut [Check], settings: &GateSettings) {
    let known = KnownFailures::new(&settings.known_failures);
    for check in checks {
        let failing = check.failing_tests();
        let are_all_known = !failing.is_empty() && failing.iter().all(|failing| known.has(failing));
        let are_all_old = settings.allow_old_failures && check.only_old_failures;
        check.known = check.names_all && check.fresh && (are_all_known || are_all_old);
    }
}

impl Check {
    fn failing_tests(&self) -> Vec<Failing> {
        let text = |text: &Option<crate::redact::Redacted>| text.as_ref().map(ToString::to_string);
        match &self.unredacted {
            Some((_, failing)) => failing.clone(),
            None => self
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
        let own = self.unredacted.as_ref().map(|(scope, _)| scope).or(self.scope.as_ref());
        own.filter(|own| own.runner == wanted.runner && !self.outside)
    }

    /// It passed, or failed only in ways that are known.
    pub fn is_good(&self) -> bool {
        !self.outside && (self.last_ok || self.known)
    }
}
