//! Gives each changed file its role.

use super::check_files::{CheckFiles, is_named_as_check};
use super::layout::{Layout, folder_of};
use super::users::Users;
use super::{ChangedPath, Workspace, dependencies, test_signs};
use crate::model::source_files::{
    PATHS, is_build_file, is_check_settings, is_named_as_test, is_paperwork, is_program, is_prose, is_shell_script,
    is_snapshot,
};
use crate::model::{Placement, Role, RoleReason, lists, path};
use crate::options::GateSettings;
use crate::reading::manifest;

/// The placements are in the order of `changed`.
pub fn place(changed: &[ChangedPath], workspace: &Workspace, gate: &GateSettings) -> Vec<Placement> {
    let project = Project {
        changed,
        workspace,
        commands: &gate.commands,
        layout: Layout::new(changed, workspace),
        check_files: CheckFiles::find(changed, workspace, &gate.commands),
        users: Users::new(changed, workspace),
        gains_dependencies: changed.iter().any(dependencies::gains_some),
    };
    let (code, tests) = (gate.code.in_workspace(workspace.root), gate.tests.in_workspace(workspace.root));
    let reason = |file: &ChangedPath| match project.guess(file) {
        _ if tests.has(file.path) => RoleReason::ListedAsTest,
        guess if gate.code.is_empty() => guess,
        guess if code.has(file.path) => inside_listed_code(file, guess),
        RoleReason::Source
        | RoleReason::BesideSource
        | RoleReason::Script
        | RoleReason::UsedOnlyByTests
        | RoleReason::Unplaced => RoleReason::OutsideCode,
        guess => guess,
    };
    changed.iter().map(reason).map(|reason| Placement { role: role_for(reason), reason }).collect()
}

/// `gate.code: [src]` does not mean `src/fee.test.js`, its snapshot, or a manifest.
fn inside_listed_code(file: &ChangedPath, guess: RoleReason) -> RoleReason {
    use RoleReason::*;
    let is_in_folder_of_tests = file
        .path
        .split('/')
        .any(|name| name.starts_with("__") && name.ends_with("__") || lists("tests testdata", name));
    match guess {
        HoldsTests | InTestFolder if is_named_as_test(file.path) || is_in_folder_of_tests => guess,
        NamedAsTest | Snapshot | TestSetUp | CheckSettings | ShadowsRunner | SplitsOffCode | RunExample => guess,
        BuildFile | ListsRemovedPackage | LockFile | LockFileWithNewPackages => guess,
        Paperwork if is_paperwork(path::file_name(file.path)) || path::file_name(file.path).starts_with("README") => {
            guess
        }
        _ => ListedAsCode,
    }
}

fn role_for(reason: RoleReason) -> Role {
    use RoleReason::*;
    match reason {
        ListedAsCode | Source | BesideSource | WholePackage => Role::Code,
        ListedAsTest | OutsideCode | HoldsTests | NamedAsTest | InTestFolder | Snapshot | TestSetUp | RunExample
        | CheckSettings | CheckScript | ShadowsRunner | SplitsOffCode => Role::Test,
        BuildFile | ListsRemovedPackage | LockFile | LockFileWithNewPackages | Script | UsedOnlyByTests | Unplaced => {
            Role::Other
        }
        Paperwork => Role::Docs,
    }
}

struct Project<'a> {
    changed: &'a [ChangedPath<'a>],
    workspace: &'a Workspace<'a>,
    commands: &'a [String],
    layout: Layout<'a>,
    check_files: CheckFiles,
    users: Users<'a>,
    gains_dependencies: bool,
}

impl Project<'_> {
    fn guess(&self, file: &ChangedPath) -> RoleReason {
        let (path, known) = (file.path, &PATHS.files);
        // The manifest of a package of tests, such as `e2e/package.json`, is still a manifest. That of a fixture is not.
        let is_fixture = self.layout.is_among_tests(folder_of(path));
        if known.test_set_up.has(path) {
            RoleReason::TestSetUp
        } else if (is_check_settings(path) || test_signs::hides_source(file, self.workspace)) && !is_fixture {
            RoleReason::CheckSettings
        } else if known.lock_files.has(path) && !is_fixture {
            if self.gains_dependencies { RoleReason::LockFileWithNewPackages } else { RoleReason::LockFile }
        } else if is_build_file(path) && !is_fixture && !(is_program(path) && self.layout.is_package(folder_of(path))) {
            self.of_build_file(file)
        } else if self.shadows_runner(file) {
            RoleReason::ShadowsRunner
        } else if self.is_docs(path) {
            let is_run = test_signs::changes_run_example(file, self.workspace, self.commands);
            if is_run { RoleReason::RunExample } else { RoleReason::Paperwork }
        } else if let Some(reason) = self.as_test(file) {
            reason
        } else if self.check_files.loads(path) && !self.users.has_code_user(file) {
            RoleReason::TestSetUp
        } else if self.is_script(file) {
            let is_check = self.check_files.starts(path) || is_named_as_check(path);
            if is_check { RoleReason::CheckScript } else { RoleReason::Script }
        } else if self.serves_only_tests(file) {
            RoleReason::UsedOnlyByTests
        } else if self.layout.is_among_source(path) {
            if is_program(path) { RoleReason::Source } else { RoleReason::BesideSource }
        } else if known.tool_settings.has(path) {
            RoleReason::BuildFile
        } else if is_program(path) {
            RoleReason::Source
        } else {
            RoleReason::Unplaced
        }
    }

    fn of_build_file(&self, file: &ChangedPath) -> RoleReason {
        let folder = folder_of(file.path);
        let (had_code, has_code) = (self.layout.had_code(folder), self.layout.has_code(folder));
        let comes_or_goes_with_code = file.is_new && has_code && !had_code || file.is_removed && had_code && !has_code;
        if comes_or_goes_with_code {
            RoleReason::WholePackage
        } else if file.is_new && had_code && !folder.is_empty() && PATHS.files.module_boundaries.has(file.path) {
            RoleReason::SplitsOffCode
        } else if self.lists_removed_package(file) {
            RoleReason::ListsRemovedPackage
        } else {
            RoleReason::BuildFile
        }
    }

    /// Whether the manifest's list of packages lost entries, and none of them has code any more.
    fn lists_removed_package(&self, file: &ChangedPath) -> bool {
        let (Some(known), Some(change)) = (manifest(file.path), file.content) else { return false };
        let dropped = super::manifest::dropped_packages(known, &change);
        let is_gone = |entry: &String| {
            let folder = path::resolve(&format!("/{}", folder_of(file.path)), entry.trim_end_matches(['*', '/']));
            self.layout.had_code(&folder[1..]) && !self.layout.has_code(&folder[1..])
        };
        !dropped.is_empty() && dropped.iter().all(is_gone)
    }

    /// Inside a package, `shop/coverage.py` hides nothing.
    fn shadows_runner(&self, file: &ChangedPath) -> bool {
        let module = if path::file_name(file.path).starts_with("__") { folder_of(file.path) } else { file.path };
        let folder = folder_of(module);
        file.is_new
            && PATHS.files.runner_modules.has(file.path)
            && (folder.is_empty() || !self.layout.is_package(folder))
    }

    /// Prose among the source or the tests may be a template or a test's input, unless it is named as `README.md` is.
    fn is_docs(&self, file: &str) -> bool {
        let stem = path::file_name(file).split('.').next().unwrap_or_default();
        let is_named_as_docs = is_paperwork(stem) || lists("AGENTS CLAUDE CONTRIBUTING", stem);
        let may_be_data = self.layout.is_among_source(file) || self.layout.is_among_tests(file) || is_snapshot(file);
        is_paperwork(file)
            || is_prose(file) && (!may_be_data || is_named_as_docs && !self.layout.is_among_tests(folder_of(file)))
    }

    fn as_test(&self, file: &ChangedPath) -> Option<RoleReason> {
        let (path, known) = (file.path, &PATHS.files);
        let is_named = is_named_as_test(path) || path::file_name(path).starts_with("test-");
        if is_snapshot(path) && !is_program(path) {
            Some(RoleReason::Snapshot)
        } else if known.certain_tests.has(path) && !self.is_tested_helper(file) {
            Some(RoleReason::NamedAsTest)
        } else if test_signs::uses_test_framework(file) && (is_named || !known.runner_plugins.has(path)) {
            Some(RoleReason::HoldsTests)
        } else if self.layout.is_among_tests(path) {
            Some(RoleReason::InTestFolder)
        } else if is_named && is_program(path) && test_signs::may_be_test(file) {
            Some(RoleReason::NamedAsTest)
        } else {
            test_signs::is_test_module(path, self.changed, self.workspace).then_some(RoleReason::HoldsTests)
        }
    }

    /// `src/click/testing.py` is for its users' tests, and has tests of its own.
    fn is_tested_helper(&self, file: &ChangedPath) -> bool {
        !is_named_as_test(file.path) && self.layout.is_among_source(file.path) && self.users.has_own_test(file)
    }

    /// `node src/cli.js --self-test` starts the product, which is no script.
    fn is_script(&self, file: &ChangedPath) -> bool {
        let (path, is_among_source) = (file.path, self.layout.is_among_source(file.path));
        let is_started = self.check_files.starts(path);
        if !is_program(path) {
            let is_started_check = is_started && is_named_as_check(path);
            return is_started_check || !is_among_source && (is_started || is_shell_script(path));
        }
        let is_check = || (is_named_as_check(path) || test_signs::may_be_test(file)) && !self.users.has_any_user(file);
        // `scripts/bump.py` is the product of `tests/test_bump.py`.
        let is_tested = || !is_started && self.users.has_own_test(file);
        self.layout.is_among_scripts(path) && !is_tested() || is_started && !is_among_source && is_check()
    }

    /// `src/fee.expected.json`, `src/testing/orders.js`, `mock_rates.go`
    fn serves_only_tests(&self, file: &ChangedPath) -> bool {
        let is_data =
            file.path.rsplit_once('.').is_some_and(|(_, ending)| lists(&PATHS.words.fixture_extensions, ending));
        let may_serve_tests = is_data && self.layout.is_among_source(file.path)
            || is_program(file.path) && self.users.is_named_as_test_support(file.path);
        may_serve_tests
            && !self.users.has_own_test(file)
            && self.users.has_test_user(file)
            && !self.users.has_code_user(file)
    }
}
