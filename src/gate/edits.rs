//! Finds what the reading of the change says of a test that a runner named.

use aho_corasick::AhoCorasick;
use regex::Regex;

use super::fate::Edit;
use super::names::{is_suite_of, names_from_template, stands_alone};
use super::results::Key;
use crate::model::source_files::{is_named_as_test, is_source};
use crate::model::{FileReading, Reading, Role, RoleReason, TestChange, TestChangeKind, path};

const MAX_TEMPLATES: usize = 200;

/// A changed test, in its file.
#[derive(Clone, Copy)]
pub struct Edited<'w> {
    pub file: &'w FileReading,
    pub test: &'w TestChange,
}

impl Edited<'_> {
    pub fn is(self, other: Edited) -> bool {
        std::ptr::eq(self.test, other.test)
    }

    pub fn is_added(self) -> bool {
        self.test.kind == TestChangeKind::Added
    }

    pub fn edit(self) -> Edit {
        match self.test.kind {
            TestChangeKind::Renamed | TestChangeKind::Moved => Edit::SameMeaning,
            TestChangeKind::Rewritten if self.test.changes_expectation => Edit::NewExpectation,
            TestChangeKind::Rewritten if self.test.only_follows_rename => Edit::SameMeaning,
            TestChangeKind::Added | TestChangeKind::Rewritten | TestChangeKind::Folded => Edit::Rewritten,
            TestChangeKind::Weakened | TestChangeKind::Removed if self.test.follows_code => Edit::LeftWithCode,
            TestChangeKind::Weakened => Edit::Weakened,
            TestChangeKind::Skipped | TestChangeKind::Removed => Edit::Lost,
        }
    }
}

struct Declared<'w> {
    edited: Edited<'w>,
    name: &'w str,
    path: &'w str,
}

/// The changed tests by their names on one side of the change.
struct Index<'w> {
    declared: Vec<Declared<'w>>,
    names: Option<AhoCorasick>,
    /// Those that only got another name or file, and whose name is a template, with their places in `declared`.
    templates: Vec<(Regex, usize)>,
}

impl<'w> Index<'w> {
    fn new(declared: impl Iterator<Item = Declared<'w>>) -> Self {
        let declared: Vec<_> = declared.filter(|test| !test.name.is_empty() && !test.edited.test.is_helper).collect();
        let names = AhoCorasick::new(declared.iter().map(|test| test.name)).ok();
        let is_same_test = |(_, test): &(usize, &Declared)| test.edited.edit() == Edit::SameMeaning;
        let templates = declared.iter().enumerate().filter(is_same_test);
        let templates = templates.filter_map(|(place, test)| Some((names_from_template(test.name)?, place)));
        Self { templates: templates.take(MAX_TEMPLATES).collect(), declared, names }
    }

    fn find(&self, (suite, name): Key) -> Option<Edited<'w>> {
        let found = self.names.as_ref()?.find_overlapping_iter(name);
        let named = found.filter(|found| stands_alone(name, found.start(), found.end()));
        let candidates = named.map(|found| &self.declared[found.pattern().as_usize()]);
        let is_in_its_groups = |test: &Declared| test.edited.test.groups.iter().all(|group| name.contains(group));
        let rank =
            |test: &&Declared| (test.path == suite, is_mentioned(test.path, suite, name), is_in_its_groups(test));
        let may_be_it =
            |test: &&Declared| !is_source(suite) || is_suite_of(suite, test.path) || is_mentioned(test.path, "", name);
        let best = candidates.filter(may_be_it).max_by_key(|test| (rank(test), test.name.len()));
        let templates = self.templates.iter().map(|(names, place)| (names, &self.declared[*place]));
        let mut fitting = templates.filter(|(names, test)| is_suite_of(suite, test.path) && names.is_match(name));
        best.or_else(|| fitting.next().map(|(_, test)| test)).map(|test| test.edited)
    }
}

/// Cargo names a test by its module, Go by its package, and JUnit by its class.
fn is_mentioned(file: &str, suite: &str, name: &str) -> bool {
    let stem = path::file_name(file).split('.').next().unwrap_or_default();
    let folder = file.rsplit('/').nth(1).unwrap_or_default();
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut words = [suite, name].into_iter().flat_map(|text| text.split(move |letter| !is_in_word(letter)));
    words.any(|word| !word.is_empty() && (word == stem || word == folder))
}

pub struct Edits<'w> {
    pub reading: &'w Reading,
    old: Index<'w>,
    new: Index<'w>,
    /// A snapshot or a fixture of the start was changed or removed.
    pub changes_test_data: bool,
    pub changes_dependencies: bool,
    /// A file that the runner loads with the tests got a hook that can change their results.
    pub loosens_settings: bool,
    pub weakened_helper: Option<Edited<'w>>,
    unread: Vec<&'w str>,
    with_other_set_up: Vec<&'w str>,
}

impl<'w> Edits<'w> {
    pub fn of(reading: &'w Reading) -> Self {
        let all = || reading.tests().map(|(file, test)| Edited { file, test });
        let old = all().filter(|edited| !edited.is_added()).map(|edited| Declared {
            edited,
            name: edited.test.old_name.as_ref().unwrap_or(&edited.test.name),
            path: edited.test.old_path.as_ref().unwrap_or(&edited.file.path),
        });
        let is_there = |edited: &Edited| !matches!(edited.test.kind, TestChangeKind::Removed | TestChangeKind::Folded);
        let new =
            all().filter(is_there).map(|edited| Declared { edited, name: &edited.test.name, path: &edited.file.path });
        let is_changed_data = |file: &FileReading| {
            has_role(file, Role::Test) && !is_source(&file.path) && file.settings.is_empty() && loses_lines(file)
        };
        let paths_of = |is_wanted: fn(&FileReading) -> bool| {
            reading.files.iter().filter(|file| is_wanted(file)).map(|file| file.path.as_str()).collect()
        };
        Self {
            reading,
            old: Index::new(old),
            new: Index::new(new),
            changes_test_data: reading.files.iter().any(is_changed_data),
            loosens_settings: reading.files.iter().any(|file| {
                has_reason(file, RoleReason::TestSetUp) && file.settings.iter().any(|change| change.loosens)
            }),
            changes_dependencies: reading.files.iter().any(|file| file.changes_dependencies),
            weakened_helper: all().find(|edited| edited.test.is_helper && edited.edit() == Edit::Weakened),
            unread: paths_of(|file| file.not_read.is_some()),
            with_other_set_up: paths_of(|file| file.changes_set_up),
        }
    }

    /// Of a test by the name that it had at the start.
    pub fn of_old(&self, key: Key) -> Option<Edited<'w>> {
        self.old.find(key)
    }

    /// Of a test by the name that it has at the end.
    pub fn of_new(&self, key: Key) -> Option<Edited<'w>> {
        self.new.find(key)
    }

    pub fn is_in_unread_file(&self, (suite, name): Key) -> bool {
        self.unread.iter().any(|file| is_suite_of(suite, file) || !is_source(suite) && is_mentioned(file, suite, name))
    }

    /// Of a test by the name that it has at the end.
    pub fn has_other_set_up(&self, (suite, name): Key) -> bool {
        let may_hold_it = |file: &&str| match is_source(suite) {
            true => is_suite_of(suite, file) || is_mentioned(file, "", name),
            // Go names the package at the top by its module.
            false => is_mentioned(file, suite, name) || !file.contains('/'),
        };
        self.with_other_set_up.iter().any(may_hold_it)
    }

    /// A file that has no tests of its own, such as `helpers.js` or `conftest.py`, may serve any test.
    pub fn changes_shared_set_up(&self) -> bool {
        let is_shared = |file: &FileReading| has_role(file, Role::Test) && !is_named_as_test(&file.path);
        self.reading.files.iter().any(|file| file.changes_set_up && is_shared(file))
    }

    /// Beside the code and the suites, only helpers changed, and only to follow a rename.
    pub fn helpers_only_follow_rename(&self) -> bool {
        let is_no_helper = |file: &&FileReading| {
            has_role(file, Role::Code) || has_role(file, Role::Docs) || is_named_as_test(&file.path)
        };
        let mut helpers = self.reading.files.iter().filter(|file| !is_no_helper(file)).peekable();
        helpers.peek().is_some() && helpers.all(|file| file.only_follows_rename)
    }

    /// A file of code left, and another has only new lines.
    pub fn moves_code(&self) -> bool {
        let code = || self.reading.files.iter().filter(|file| has_role(file, Role::Code));
        code().any(|file| file.is_removed) && code().any(|file| file.lines_removed == 0)
    }

    pub fn all(&self) -> impl Iterator<Item = Edited<'w>> {
        self.reading.tests().map(|(file, test)| Edited { file, test })
    }
}

pub fn has_role(file: &FileReading, role: Role) -> bool {
    file.role.is_some_and(|placement| placement.role == role)
}

pub fn has_reason(file: &FileReading, reason: RoleReason) -> bool {
    file.role.is_some_and(|placement| placement.reason == reason)
}

/// A file that only gained lines has all that it had.
pub fn loses_lines(file: &FileReading) -> bool {
    file.lines_removed > 0 || file.not_read.is_some()
}
