//! What must come before a command on the copy, since the workspace had it from an earlier command or from git.

use super::Engine;
use crate::gate::Checks;
use crate::workspace::Copy;

impl Engine {
    /// With `commands: [npm run build, npm test]`, the tests would otherwise run the build of another tree.
    pub(super) fn builds_before(&self, command: &str) -> Vec<String> {
        let is_build = |earlier: &String| self.builders.contains(earlier) || self.checks_of(earlier) == Checks::Build;
        let earlier = self.commands().take_while(|earlier| earlier != command);
        earlier.filter(is_build).filter(|_| self.checks_of(command) == Checks::Tests).collect()
    }

    pub(super) fn line_on_copy(&self, command: &str, copy: &Copy) -> String {
        let mut steps: Vec<_> = self.builds_before(command).iter().map(|build| format!("({build}\n)")).collect();
        steps.extend(copy.step_for_index());
        steps.into_iter().map(|step| format!("{step}\n")).chain([command.to_owned()]).collect()
    }
}
