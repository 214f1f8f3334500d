//! Gathers a roll, with names that are the same in every folder and every run.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use foldhash::{HashMap, HashMapExt, HashSet};

use super::scratch::with_forward_slashes;
use super::settings::all_settings;
use crate::model::{CalledTest, Roll, TestResult, path};

const MAX_MESSAGES: usize = 200;
const MAX_MESSAGE_LINES: usize = 8;
const MAX_MESSAGE_BYTES: usize = 600;

pub struct Rows {
    /// The run's folder as it was given and with its links resolved, the longer first.
    folders: Vec<String>,
    relative_suites: HashMap<String, String>,
    tests: Vec<CalledTest>,
    message_count: usize,
    not_loaded: BTreeSet<String>,
    pub stopped_early: bool,
}

impl Rows {
    pub fn new(folder: &Path) -> Self {
        let spellings = [std::path::absolute(folder), folder.canonicalize()].into_iter().flatten();
        let mut folders: Vec<_> = spellings.map(|folder| path::resolve("", &with_forward_slashes(&folder))).collect();
        folders.sort_by_key(|folder| std::cmp::Reverse(folder.len()));
        folders.dedup();
        Self {
            folders,
            relative_suites: HashMap::new(),
            tests: Vec::new(),
            message_count: 0,
            not_loaded: BTreeSet::new(),
            stopped_early: false,
        }
    }

    pub fn add(&mut self, suite: &str, name: &str, result: TestResult, message: &str) {
        let wants_message = result == TestResult::Failed && self.message_count < MAX_MESSAGES;
        let message = wants_message.then(|| first_lines(&self.without_folder(message))).filter(|text| !text.is_empty());
        self.message_count += usize::from(wants_message);
        let (suite, name) = (self.relative_suite(suite), self.stable_name(name));
        self.tests.push(CalledTest { suite, name, result, message });
    }

    pub fn add_not_loaded(&mut self, suite: &str) {
        let suite = self.relative_suite(suite);
        self.not_loaded.insert(suite);
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.tests.iter().map(|test| test.name.as_str())
    }

    pub fn into_roll(mut self) -> Roll {
        self.tests.sort_by(|one, other| one.suite.cmp(&other.suite));
        for suite in self.tests.chunk_by_mut(|one, other| one.suite == other.suite) {
            number_twins(suite);
        }
        Roll { tests: self.tests, not_loaded: self.not_loaded.into_iter().collect(), stopped_early: self.stopped_early }
    }

    fn relative_suite(&mut self, suite: &str) -> String {
        if !path::is_absolute(suite) {
            return suite.strip_prefix("./").unwrap_or(suite).to_owned();
        }
        if let Some(known) = self.relative_suites.get(suite) {
            return known.clone();
        }
        let file = path::resolve("", suite);
        let ways = self.folders.iter().map(|folder| way_from(folder, &file));
        let shortest = ways.min_by_key(|way| way.matches("../").count()).unwrap_or(file);
        self.relative_suites.insert(suite.to_owned(), shortest.clone());
        shortest
    }

    fn without_folder<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(text);
        for folder in self.folders.iter().filter(|folder| folder.len() > 1) {
            if text.contains(folder.as_str()) {
                text = text.replace(&format!("{folder}/"), "").replace(folder.as_str(), ".").into();
            }
        }
        text
    }

    fn stable_name(&self, name: &str) -> String {
        let mut name = self.without_folder(name).replace(['\x1f', '\n'], " ");
        for pattern in all_settings().iter().flat_map(|settings| &settings.unstable.0) {
            if pattern.is_match(&name) {
                name = pattern.replace_all(&name, "${1}…").into_owned();
            }
        }
        name
    }
}

/// A package beside the folder is `../other`, in the workspace and on its copy alike.
fn way_from(folder: &str, file: &str) -> String {
    let [from, to] = [folder, file].map(|path| path.split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>());
    let shared = from.iter().zip(&to).take_while(|(one, other)| one == other).count();
    let parts: Vec<_> = std::iter::repeat_n("..", from.len() - shared).chain(to[shared..].iter().copied()).collect();
    if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
}

fn first_lines(message: &str) -> String {
    let lines: Vec<_> = message.lines().filter(|line| !line.trim().is_empty()).take(MAX_MESSAGE_LINES).collect();
    let text = anstream::adapter::strip_str(&lines.join("\n")).to_string();
    let text = text.trim();
    if text.len() <= MAX_MESSAGE_BYTES {
        return text.to_owned();
    }
    // The start of a secret would no longer be recognised and masked, so the cut falls between words.
    let start = &text[..text.floor_char_boundary(MAX_MESSAGE_BYTES)];
    start.trim_end_matches(|character: char| character.is_ascii_graphic()).trim_end().to_owned()
}

fn number_twins(suite: &mut [CalledTest]) {
    let taken: HashSet<&str> = suite.iter().map(|test| test.name.as_str()).collect();
    if taken.len() == suite.len() {
        return;
    }
    let mut last_numbers: HashMap<&str, usize> = HashMap::new();
    let mut renamed = Vec::new();
    for (index, test) in suite.iter().enumerate() {
        let number = last_numbers.entry(&test.name).or_default();
        *number += 1;
        while *number > 1 {
            let name = format!("{} #{number}", test.name);
            if !taken.contains(name.as_str()) {
                renamed.push((index, name));
                break;
            }
            *number += 1;
        }
    }
    for (index, name) in renamed {
        suite[index].name = name;
    }
}
