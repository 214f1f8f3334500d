//! Who names a file: the product's code, or only its tests. An old file goes by the project as it was.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use regex::bytes::Regex;

use super::layout::folder_of;
use super::{ChangedPath, Workspace};
use crate::model::source_files::{
    PATHS, is_check_settings, is_named_as_test, is_program, is_project_file, is_source, is_test, mention_of,
    tested_module,
};
use crate::model::{lists, path};
use crate::reading::Language;

/// In a project with more source than this, the code is taken to use every file.
const MAX_BYTES: usize = 64 << 20;

struct User<'a> {
    path: &'a str,
    text: Vec<u8>,
    /// Where its tests begin: 0 in a file of tests, and at `#[cfg(test)]` in Rust's source.
    tests_from: usize,
    is_old: bool,
    is_current: bool,
}

pub struct Users<'a> {
    changed: &'a [ChangedPath<'a>],
    workspace: &'a Workspace<'a>,
    all: OnceCell<Option<Vec<User<'a>>>>,
    /// Each with whether one of its files of tests is old.
    tested_modules: OnceCell<HashMap<&'a str, bool>>,
}

/// Those of `mockRates`, `mock_rates` and `test-setup.js`, in small letters.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (letter, previous) in name.chars().zip(" ".chars().chain(name.chars())) {
        if letter.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(letter.to_ascii_lowercase());
    }
    spaced.split(|letter: char| !letter.is_alphabetic()).map(str::to_owned).collect()
}

fn has_support_word(name: &str) -> bool {
    words_of(name).iter().any(|word| lists(&PATHS.words.test_support_words, word))
}

impl<'a> Users<'a> {
    pub fn new(changed: &'a [ChangedPath<'a>], workspace: &'a Workspace<'a>) -> Self {
        Self { changed, workspace, all: OnceCell::new(), tested_modules: OnceCell::new() }
    }

    pub fn is_named_as_test_support(&self, file: &str) -> bool {
        // `ab_test.py` declares no test, and so is about something else.
        let has_ending_of_test = is_named_as_test(file) && !path::file_name(file).starts_with("test");
        !has_ending_of_test && file.rsplit('/').take(2).any(has_support_word)
    }

    /// Whether a file of tests is named after it. A new one does not make the product of an old helper.
    pub fn has_own_test(&self, file: &ChangedPath) -> bool {
        let module = path::file_name(file.path).rsplit_once('.').unwrap_or_default().0;
        let tested = self.tested_modules.get_or_init(|| self.find_tested_modules());
        tested.get(module).is_some_and(|has_old_test| *has_old_test || file.is_new)
    }

    fn find_tested_modules(&self) -> HashMap<&'a str, bool> {
        let new: HashSet<_> = self.changed.iter().filter(|file| file.is_new).map(|file| file.path).collect();
        let mut tested: HashMap<_, bool> = HashMap::new();
        for test in self.workspace.paths.iter().filter(|test| is_named_as_test(test)) {
            *tested.entry(tested_module(test)).or_default() |= !new.contains(test.as_str());
        }
        tested.retain(|module, _| !lists("test tests", module));
        tested
    }

    pub fn has_test_user(&self, file: &ChangedPath) -> bool {
        let mention = if is_program(file.path) { self.any_mention_of(file) } else { mention_of(file.path) };
        let (Some(mention), Some(mut users)) = (mention, self.of(file)) else { return false };
        users.any(|user| mention.is_match(&user.text[user.tests_from..]))
    }

    /// Test support that uses other test support is no code.
    pub fn has_code_user(&self, file: &ChangedPath) -> bool {
        let (Some(mention), Some(mut users)) = (self.any_mention_of(file), self.of(file)) else { return true };
        let is_beside_it = |user: &User| {
            folder_of(user.path) == folder_of(file.path) && has_support_word(path::file_name(folder_of(file.path)))
        };
        users.any(|user| !is_beside_it(user) && mention.is_match(&user.text[..user.tests_from]))
    }

    /// Whether any source imports it. A manifest that starts it does not.
    pub fn has_any_user(&self, file: &ChangedPath) -> bool {
        let (Some(mention), Some(mut users)) = (mention_of(file.path), self.of(file)) else { return true };
        users.any(|user| is_program(user.path) && mention.is_match(&user.text))
    }

    /// Code may also reach data by its folder or a pattern, and Go's source by the names that it declares.
    fn any_mention_of(&self, file: &ChangedPath) -> Option<Regex> {
        let mut patterns = vec![mention_of(file.path)?.as_str().to_owned()];
        let (name, folder) = (path::file_name(file.path), folder_of(file.path));
        let word = |word: &str| format!(r"\b{}\b", regex::escape(word));
        if is_program(file.path) {
            let text = String::from_utf8_lossy(file.content.and_then(|change| change.before.or(change.after))?);
            let names = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            let names: HashSet<_> = names.filter(|name| has_support_word(name) && words_of(name).len() > 1).collect();
            patterns.extend(names.into_iter().map(word));
            let module = path::file_name(folder);
            // `"shop.settings.test"`
            patterns.push(word(&format!("{module}.{}", name.split('.').next().unwrap_or_default())));
            patterns.extend(has_support_word(module).then(|| format!(r#"\w[/.]{}["'/. ]"#, regex::escape(module))));
        } else {
            let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
            patterns
                .extend([format!(r#"["'`/]{}["'`]"#, regex::escape(stem)), regex::escape(&format!("*.{extension}"))]);
            let holds_source = self.workspace.paths.iter().any(|other| is_source(other) && folder_of(other) == folder);
            patterns.extend((!holds_source).then(|| word(path::file_name(folder))));
        }
        Regex::new(&patterns.join("|")).ok()
    }

    /// The files that may name it. `None` if there are too many to read.
    fn of(&self, file: &ChangedPath) -> Option<impl Iterator<Item = &User<'a>>> {
        let users = self.all.get_or_init(|| self.read_all()).as_ref()?.iter();
        Some(users.filter(|user| user.path != file.path && if file.is_new { user.is_current } else { user.is_old }))
    }

    fn read_all(&self) -> Option<Vec<User<'a>>> {
        let changed: HashMap<_, _> = self.changed.iter().map(|file| (file.path, file)).collect();
        let old =
            changed.values().filter_map(|file| Some(User::new(file.path, file.content?.before?.to_vec(), true, false)));
        let may_name_files = |file: &str| is_project_file(file) && !PATHS.files.lock_files.has(file);
        let mut users: Vec<_> = old.filter(|user| may_name_files(user.path)).collect();
        let mut bytes = 0;
        for file in self.workspace.paths.iter().filter(|file| may_name_files(file)) {
            let text = (self.workspace.read)(file).unwrap_or_default();
            bytes += text.len();
            if bytes > MAX_BYTES {
                return None;
            }
            users.push(User::new(file, text, !changed.contains_key(file.as_str()), true));
        }
        Some(users)
    }
}

impl<'a> User<'a> {
    fn new(path: &'a str, text: Vec<u8>, is_old: bool, is_current: bool) -> Self {
        // `#[cfg(test)] mod tests;` may stand above the code.
        let opens_block = |start: &usize| text[*start..].iter().find(|sign| b"{;".contains(sign)) == Some(&b'{');
        let marks = Language::of(path).and_then(|language| language.tests.beside_code.regex());
        let inner_tests = || marks?.find_iter(&text).map(|found| found.start()).find(opens_block);
        let serves_tests = is_test(path) || is_check_settings(path) || PATHS.files.certain_tests.has(path);
        let tests_from = if serves_tests { 0 } else { inner_tests().unwrap_or(text.len()) };
        Self { path, text, tests_from, is_old, is_current }
    }
}
