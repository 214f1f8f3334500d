//! What must come before a command on the copy, since the workspace had it from an earlier command or from git.

use super::Engine;
use crate::gate::Checks;
use crate::workspace::Copy;

/// The copy's index is of the new code. `git diff --exit-code` would take what we put back for a generator's work, and
/// `git ls-files` would list what we took away. This is a step of the command since the sandbox must hold git's filters
/// and hooks. The copy keeps the times of files, so with these settings git reads only those that differ.
const UPDATE_INDEX: &str = "(unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; \
    git -c core.checkStat=minimal -c core.trustctime=false -c core.fsmonitor=false add --all) >/dev/null 2>&1 || true";

impl Engine {
    /// With `commands: [npm run build, npm test]`, the tests would otherwise run the build of another tree.
    pub(super) fn builds_before(&self, command: &str) -> Vec<String> {
        let is_build = |earlier: &String| self.builders.contains(earlier) || self.checks_of(earlier) == Checks::Build;
        let earlier = self.commands().take_while(|earlier| earlier != command);
        earlier.filter(is_build).filter(|_| self.checks_of(command) == Checks::Tests).collect()
    }

    pub(super) fn line_on_copy(&self, command: &str, copy: &Copy) -> String {
        let mut steps: Vec<_> = self.builds_before(command).iter().map(|build| format!("({build}\n)")).collect();
        steps.extend(copy.has_git().then(|| UPDATE_INDEX.to_owned()));
        steps.into_iter().map(|step| format!("{step}\n")).chain([command.to_owned()]).collect()
    }
}
