//! What a file's content tells about whether it belongs to the tests.

use std::sync::LazyLock;

use regex::Regex;

use super::layout::folder_of;
use super::{ChangedPath, Workspace};
use crate::model::source_files::{is_likely_output, is_program};
use crate::model::{lists, path};
use crate::options::PathPatterns;
use crate::reading::{Language, decode, example_lines, group};

/// Of the files that could say that a page's examples are run.
const MAX_FILES_READ: usize = 100;

/// An old file is judged by what it was, so that no edit can change its role.
pub fn uses_test_framework(file: &ChangedPath) -> bool {
    let (Some(language), Some(change)) = (Language::of(file.path), file.content) else { return false };
    let content = change.before.filter(|before| !before.is_empty()).or(change.after).unwrap_or_default();
    language.tests.framework.matches(decode(content).trim_start_matches('\u{feff}'))
}

/// Whether the content agrees with a name such as `CartSpec.js` or `ab_test.py`. If it cannot be read, the name decides.
pub fn may_be_test(file: &ChangedPath) -> bool {
    static CHECKS_SOMETHING: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?mx-u) \b(assert|refute)\w*\s*[.(!] | ^\s*(assert|refute) | \bexpect\s*[({] | \.should\b | \sshould[A-Z]
            | \b(Assert\.|XCT|EXPECT_|ASSERT_) | ^\s*(x?it|test|describe|context)(\.\w+)*[\s(]+["'`]
            | ^\s*(async\s)?def\stest | ^\s*(@Test|\#\[(\w+::)*test|\[(Fact|Theory|Test)) | \buse\sTest::"#;
        Regex::new(pattern).expect("the pattern is tested")
    });
    let Some(change) = file.content else { return true };
    let texts: Vec<_> = change.before.into_iter().chain(change.after).map(decode).collect();
    // A file with a part for tests is code with its tests inside.
    let has_part_for_tests =
        Language::of(file.path).is_some_and(|language| language.tests.beside_code.matches(&texts.concat()));
    !has_part_for_tests && texts.iter().any(|text| CHECKS_SOMETHING.is_match(text))
}

/// Whether the file, or a folder around it, is declared as in `#[cfg(test)] mod properties;`.
pub fn is_test_module(file: &str, changed: &[ChangedPath], workspace: &Workspace) -> bool {
    let Some(patterns) = Language::of(file).map(|language| &language.tests) else { return false };
    let (Some(declaration), Some((stem, extension))) = (patterns.test_modules.regex(), file.rsplit_once('.')) else {
        return false;
    };
    let declares = |parent: String, name: &str| {
        let parent = format!("{parent}.{extension}");
        let before = changed.iter().find(|file| file.path == parent).and_then(|file| file.content?.before);
        let now = (workspace.read)(&parent);
        let mut found = before.into_iter().chain(now.as_deref()).flat_map(|text| declaration.captures_iter(text));
        found.any(|found| group(&found, "name") == Some(name))
    };
    let mut modules =
        std::iter::successors(Some(stem), |module| Some(folder_of(module))).take_while(|it| it.contains('/'));
    modules.any(|module| {
        let roots = patterns.module_roots.split(' ').map(|root| format!("{}/{root}", folder_of(module)));
        roots.chain([folder_of(module).to_owned()]).any(|parent| declares(parent, path::file_name(module)))
    })
}

/// Whether a `.gitignore` gains a line for source that stays in the project. Ruff and Prettier then pass over that.
pub fn hides_source(file: &ChangedPath, workspace: &Workspace) -> bool {
    let Some((folder, change)) = file.path.strip_suffix(".gitignore").zip(file.content) else { return false };
    let [before, after] = [change.before, change.after].map(|bytes| decode(bytes.unwrap_or_default()));
    let is_new_pattern = |line: &&str| !line.starts_with(['#', '!']) && !before.lines().any(|old| old == *line);
    let added: Vec<_> = after.lines().filter(is_new_pattern).map(str::to_owned).collect();
    let Ok(ignored) = PathPatterns::try_from(added).map(|added| added.in_workspace(workspace.root)) else {
        return false;
    };
    let mut below = workspace.paths.iter().filter_map(|path| path.strip_prefix(folder));
    below.any(|path| is_program(path) && !is_likely_output(path) && ignored.has(path))
}

/// Whether an example changed in a page whose examples the project runs.
pub fn changes_run_example(page: &ChangedPath, workspace: &Workspace, commands: &[String]) -> bool {
    let Some(change) = page.content else { return false };
    let [before, after] = [change.before, change.after].map(|bytes| decode(bytes.unwrap_or_default()));
    Language::all().iter().filter(|language| language.doc_tests.pages_run_if.is_set()).any(|language| {
        let patterns = &language.doc_tests;
        // An `include_str!` names its page, while a runner's option may have a glob.
        let runs_page = |line: &str| {
            let names_another =
                line.contains(".md\"") && !line.contains('*') && !line.contains(path::file_name(page.path));
            patterns.pages_run_if.matches(line) && !names_another
        };
        let settings = workspace.paths.iter().filter(|file| lists(&patterns.pages_named_in, path::file_name(file)));
        let mut settings = settings.take(MAX_FILES_READ).filter_map(|file| (workspace.read)(file));
        example_lines(&before, language) != example_lines(&after, language)
            && (commands.iter().any(|command| runs_page(command))
                || settings.any(|text| decode(&text).lines().any(runs_page)))
    })
}
